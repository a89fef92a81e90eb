"""A patient's details as people type them. Each parser raises InvalidDetailError with advice in Korean."""

import unicodedata
from datetime import date

import regex

from annae_nlp.text import clean
from annae_server.booking.errors import InvalidDetailError
from annae_server.security.masking import mask_resident_numbers

MAX_NAME_CHARACTERS = 50
OLDEST_AGE = 130
_PHONE = regex.compile(r"010[0-9]{8}|01[16-9][0-9]{7,8}|(02|0[3-7][0-9])[0-9]{7,8}|050[0-9]{8,9}")
_PHONE_PUNCTUATION = regex.compile(r"[\p{Pd} .()]")
_COUNTRY_CODE = regex.compile(r"^\+?820?")
_BIRTH_DATE = regex.compile(
    r"([0-9]{4}|[0-9]{2})(?:([0-9]{2})([0-9]{2})|[ ./년-]+([0-9]{1,2})[ ./월-]+([0-9]{1,2})[ .일]*) ?생?"
)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", clean(text))


def parse_name(text: str) -> str:
    name = mask_resident_numbers(clean(text))
    if len(name) > MAX_NAME_CHARACTERS or not any(map(str.isalpha, name)):
        raise InvalidDetailError(f"성함을 {MAX_NAME_CHARACTERS}자 이내의 글자로 입력해 주십시오.")
    return name


def name_key(name: str) -> str:
    """A name without spacing, width or case, for exact search."""
    return _plain(name).replace(" ", "").casefold()


def parse_phone(text: str) -> str:
    """Digits only, in the national form."""
    digits = _COUNTRY_CODE.sub("0", _PHONE_PUNCTUATION.sub("", _plain(text)))
    if not _PHONE.fullmatch(digits):
        raise InvalidDetailError("전화번호를 010-1234-5678처럼 입력해 주십시오.")
    return digits


def is_mobile(phone: str) -> bool:
    return phone.startswith("01")


def parse_birth_date(text: str, today: date) -> date:
    """Year first, in any usual spelling. A two-digit year is the latest that is not in the future."""
    try:
        if not (match := _BIRTH_DATE.fullmatch(_plain(text))):
            raise ValueError
        year, month, day = (int(part) for part in match.groups() if part)
        if len(match[1]) == 2:
            year += 2000 if (2000 + year, month, day) <= (today.year, today.month, today.day) else 1900
        born = date(year, month, day)
    except ValueError:
        raise InvalidDetailError("생년월일을 1985-03-09 또는 19850309처럼 입력해 주십시오.") from None
    check_birth_date(born, today)
    return born


def check_birth_date(born: date, today: date) -> None:
    if born > today or age(born, today) > OLDEST_AGE:
        raise InvalidDetailError("생년월일을 다시 확인해 주십시오.")


def age(born: date, today: date) -> int:
    """In completed years (만 나이)."""
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))


def needs_guardian(born: date, today: date) -> bool:
    return age(born, today) < 14
