"""Finds a name, a phone number or a birth date in a sentence, as people type or dictate it."""

import re
import unicodedata
from datetime import date

from annae_server.booking import patients
from annae_server.booking.errors import InvalidDetailError
from annae_server.security.masking import MASK

_SPOKEN_DIGITS = str.maketrans("공영일이삼사오육륙칠팔구", "001234566789")
_SPOKEN_PHONE = re.compile(r"[공영] ?일(?:[ -]{0,3}[0-9공영일이삼사오육륙칠팔구]){8,9}")
_PHONE = re.compile(r"(?<!\d)(?:\+82[ .-]?0?|\(?0)[1-7]\d{0,2}[ .)‐-―-]{0,3}\d{3,4}[ .‐-―-]{0,3}\d{4}(?!\d)")
_BIRTH_DATE = re.compile(
    r"(?<!\d)(?:\d{4}|\d\d)(?:[ ./년-]{1,3}\d\d?[ ./월-]{1,3}\d\d?|\d{4})(?!\d)(?: ?일)?(?: ?생)?"
)
_CODE = re.compile(r"\D*(\d[\d ]{2,14}\d)\D*")

_RELATIVE = (
    "본인|가족|환자|보호자|엄마|아빠|어머[니님]|아버[지님]|할머니|할아버지|남편|아내|아이|아기|아들|딸"
    "|애|첫째|둘째|막내"
)
_INTRODUCTION = re.compile(
    rf"^(?:(?:제|내|저희|우리|{_RELATIVE}) ?){{0,2}}(?:이름|성함|성명)[은이을]? ?:? ?"
    rf"|^(?:저는|나는) "
    rf"|^(?:(?:제가?|저희|우리) ?)?(?:{_RELATIVE})(?:예요|이에요|입니다|인데요?|이고요?|고요?)?[ ,.]+"
)
_COPULA = re.compile(r" ?(?:이?라고 ?(?:합니다|해요)|입니다|이에요|이예요|이요|예요|에요|요)$")
_NAME = re.compile(r"[^\W\d_]+(?:[ .'’·-]{1,2}[^\W\d_]+){0,4}")
_NOT_A_NAME = re.compile(
    r"아파|아프|아픈|몰라|모르|싫|없|있|왜|뭐|어디|언제|어떻|잠깐|잠시|아니|감사|고맙|예약|취소|이름|성함|"
    r"선생님|괜찮|맞아|그냥|내일|요일|[ㄱ-ㅣ]|(?:니다|니까|[을할될]까|[줘져워옴됨돼혀])$|[외내안치]과$|"
    rf"(?:^| )(?:{_RELATIVE})(?:$| )|^(?:동의|안녕|그래|오[전후])"
)
# 김나래 and 김나래예요 are names; 할래요 is not.
_VERB = re.compile(r"[세게래데네어]요$|죠$")
_BARE_ENDING = re.compile(r"(?<![이예에해])요$")
# 김영수고 전화는 010…; 산티아고 keeps its last syllable, as 산 is no surname.
_AND = re.compile(r"이?(?:고요?|구요)$")
_LABEL = re.compile(
    r"(?:^|(?<=[ ,/]))(?:(?:전화|휴대폰|핸드폰) ?(?:번호)?|번호|연락처|생년월일|생일"
    r"|\d{1,3}[세살]|[남여][자성])[은는]?:?(?=$|[ ,/])"
)
_INSTEAD = re.compile(r"^.*(?:아니[라고] ?|말고 ?|(?:아니[요오]?|아뇨)[ ,.]+)")
_CHANGE_TO = re.compile(r"으?로 ?(?:바[꾸꿔꿀]|고[치쳐칠]|수정|변경|해 ?[주줘]).*")
_ATTEMPT = re.compile(r"\d[\d년월생공영일삼사오육칠팔구십]*")
_AROUND_DIGITS = re.compile(r"생년월일|생일|전화|휴대폰|번호|입니다|[은는이에예요]|\W")
# Only the commonest surnames, and no particle at the end: 소아과 선생님 and 이번에 선생님 name nobody.
_DOCTORS_NAME = re.compile(
    r"(?<![가-힣])[김이박최정강조윤장임한오서신권황안송][가-힣]{2}(?<![과에는은도로])"
    r" ?(?:선생|원장|교수)님?"
)
_KOREAN_NAME = re.compile(
    "(?:남궁|황보|제갈|사공|선우|서문|독고|[김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노"
    "하곽성차주우구민진나지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용예"
    "경봉사부라])[가-힣]{1,2}"
)


def parse_phone(text: str) -> str | None:
    found = _PHONE.search(_with_digits(text))
    try:
        return patients.parse_phone(found[0]) if found else None
    except InvalidDetailError:
        return None


def parse_birth_date(text: str, today: date) -> date | None:
    found = _BIRTH_DATE.search(_PHONE.sub(" ", _with_digits(text).replace("양력", "")))
    try:
        return patients.parse_birth_date(found[0], today) if found else None
    except InvalidDetailError:
        return None


def parse_name(text: str) -> str | None:
    """The name in 제 이름은 홍길동이에요, or in 홍길동 010-1234-5678."""
    words = _without_numbers(text)
    name = _COPULA.sub("", _INTRODUCTION.sub("", words)).strip(" ,/")
    if len(bare := _AND.sub("", name)) == 3 and is_usual_korean_name(bare):
        name = bare
    if not 2 <= len(name) <= patients.MAX_NAME_CHARACTERS or _NOT_A_NAME.search(name) or _VERB.search(words):
        return None
    if is_usual_korean_name(unspaced := name.replace(" ", "")):
        return unspaced
    # 김하나요 is a name, and 꼭 적어야 하나요 is not.
    return name if _NAME.fullmatch(name) and not _BARE_ENDING.search(words) else None


def says_whose(text: str) -> bool:
    """저희 어머니요 or 본인이에요, with no name."""
    whose = _COPULA.sub("", text.rstrip(" .~!"))
    return re.fullmatch(f"(?:(?:제|저희|우리) ?)?(?:{_RELATIVE})|[저나]|접니다", whose) is not None


def is_several_names(text: str) -> bool:
    names = re.split(r"(?:이?랑|하고)?[ ,]+", _COPULA.sub("", _INTRODUCTION.sub("", text)))
    return len(names) > 1 and all(len(name) == 3 and is_usual_korean_name(name) for name in names)


def correct_part(text: str) -> str:
    """김안나예요, in 이름이 김안내가 아니라 김안나예요; 이름을 김안나, in 이름을 김안나로 바꿔 주세요."""
    return _CHANGE_TO.sub("", _INSTEAD.sub("", text))


def without_doctors_name(text: str) -> str:
    return _DOCTORS_NAME.sub("", text)


def is_usual_korean_name(name: str) -> bool:
    return _KOREAN_NAME.fullmatch(name) is not None


def is_only_details(text: str, *, named: bool = True) -> bool:
    """Nothing but a phone number, a birth date or, if `named`, an ordinary name of over two syllables."""
    name = (named and parse_name(text)) or ""
    if len(name) > 2 and is_usual_korean_name(name):
        return True
    return not _AROUND_DIGITS.sub("", _without_numbers(text))


def is_meant_as_a_number(text: str) -> bool:
    return _ATTEMPT.fullmatch(_AROUND_DIGITS.sub("", _with_digits(text))) is not None


def has_masked_number(text: str) -> bool:
    # A mask is no longer than the number that it hides, which has at least 13 digits.
    return MASK[:13] in text


def parse_code(text: str) -> str | None:
    """The digits of a texted code."""
    found = _CODE.fullmatch(_with_digits(text))
    return found[1].replace(" ", "") if found else None


def _without_numbers(text: str) -> str:
    words = _BIRTH_DATE.sub(" ", _PHONE.sub(" ", _with_digits(text)))
    return _LABEL.sub("", words).strip(" ,./~!*-")


def _with_digits(text: str) -> str:
    """Full-width digits and a dictated 공일공 become ASCII."""
    narrow = re.sub(r"[\uff01-\uff5e]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return _SPOKEN_PHONE.sub(lambda spoken: spoken[0].translate(_SPOKEN_DIGITS).replace(" ", ""), narrow)
