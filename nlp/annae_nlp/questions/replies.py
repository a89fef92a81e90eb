"""Reads an answer that was typed instead of tapped."""

import re

from annae_nlp.questions.bank import NONE, UNSURE, Option, Purpose, Question
from annae_nlp.text import compact

_MARKS = re.compile(r"[\W_ᄀ-ᇿ]+")
_YES = re.compile(
    r"(?:(?:둘|전부|모두)?다|네|넵|예|응|맞아|맞습니다|맞네|그래|그렇습니다|있어|있습니다|있음|해당돼|요)+"
)
_NO = re.compile(
    r"(?:해당|사항|그런[거건게]는?|딱히|전혀|하나도|둘다|다|네)*"
    r"(?:아니오?|아뇨|아니에|아닙니다|아닌데|없어|없습니다|없음|없네|없는데|없고|없다|괜찮아|괜찮습니다|안그래|요)+"
)
_UNSURE = re.compile(
    r"(?:잘|그건|저도|음)*(?:모르|몰라|모름|모릅|몰겠|글쎄|기억이?안)[겠어요습니다네는데쎄나]*"
)
_OPENS_WITH_YES = re.compile(r"(?:네|넵|예|응|맞아요?)[ ,.]+(?!살|번|시간|달)")
_OPENS_WITH_NO = re.compile(r"아니[요오]|아뇨|없어요|없습니다|해당없|그런[거건게]는?없")
_DENIAL = re.compile(r"없|아니|않|괜찮|안[들듭]")
_ORDINAL = re.compile(
    r"(?:(?P<digit>[1-9])번?|(?P<word>첫|두|세|네)번)째?(?:거|것)?(?:이?요|입니다|[예에]요)?"
)
_LONGEST_BARE_AGE = 15
_LONGEST_HEDGE = 10


def typed_option(question: Question, cleaned: str) -> tuple[Option | None, bool]:
    """The option that the words choose, if any, and whether they say no more than that."""
    words = _letters(cleaned)
    for option in question.options:
        if words == _letters(option.label):
            return option, True
    if _UNSURE.fullmatch(words):
        return question.option(UNSURE), True
    # Asked for an age, 3 is an age.
    if not question.is_about_patient and (ordinal := _ORDINAL.fullmatch(words)):
        place = int(ordinal["digit"]) - 1 if ordinal["digit"] else "첫두세네".index(ordinal["word"])
        if place < len(question.options):
            return question.options[place], True
    if question.purpose is Purpose.DANGER:
        return _danger_option(question, cleaned, words)
    return _named_option(question, words), False


def _named_option(question: Question, words: str) -> Option | None:
    named = [option for option in question.options if any(word in words for word in option.words)]
    return named[0] if len(named) == 1 and not _DENIAL.search(words) else None


def age_phrases(cleaned: str) -> list[str]:
    """The reply, then what it means if it is a bare 50일 or 34."""
    if len(cleaned) > _LONGEST_BARE_AGE:
        return [cleaned]
    return [cleaned, f"생후 {cleaned}", f"{cleaned.rstrip('이요. ')}살"]


def _danger_option(question: Question, cleaned: str, words: str) -> tuple[Option, bool]:
    # Every listed sign is a danger, so a yes that names none is taken for the first.
    if _YES.fullmatch(words):
        return question.options[0], True
    if _NO.fullmatch(words):
        return question.option(NONE), True
    if _OPENS_WITH_NO.match(words):
        return question.option(NONE), False
    if _OPENS_WITH_YES.match(cleaned) and not _DENIAL.search(words):
        signs = [option for option in question.options if option.findings]
        return max(signs, key=lambda option: len(set(option.label) & set(words))), False
    # Words that answer something else are not a no.
    hedged = _named_option(question, words) if len(words) <= _LONGEST_HEDGE else None
    return hedged or question.option(UNSURE), False


def _letters(text: str) -> str:
    return _MARKS.sub("", compact(text))
