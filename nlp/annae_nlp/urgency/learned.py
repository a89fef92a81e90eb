"""Turns the model's probabilities into a level. A missed emergency costs more than a false alarm."""

import re
from collections.abc import Mapping
from functools import cache

from annae_nlp.assessment import Kind, Urgency
from annae_nlp.findings.language import load_tables
from annae_nlp.findings.spelling import Notation
from annae_nlp.model import Prediction
from annae_nlp.specialties import Specialty

EMERGENCY = 0.35
CRISIS = 0.15
# Less will do when the likeliest specialty, emergency medicine or psychiatry, points the same way.
EMERGENCY_SECONDED = 0.2
CRISIS_SECONDED = 0.05
# A piece of a long message lacks its context, and each piece is one more chance of a false alarm.
EMERGENCY_IN_A_PIECE = 0.7
CRISIS_IN_A_PIECE = 0.5
# Danger that a piece would show leaves at least this trace in the whole.
DOUBT_FOR_PIECES = 0.01
# Each message is also read alone, and a name or a time added to it should not tip the balance.
IN_A_CONVERSATION = 0.6
WITHIN_24H = 0.45
SELF_CARE = 0.45
# With this much doubt the chat asks about danger signs.
DOUBT = 0.1
# With this much a message is not off topic.
DOUBT_OF_OFF_TOPIC = 0.15
# The model is least sure of crises that are only hinted at, so a trace of one counts for more.
_CRISIS_WEIGHT = 2
# Telling someone to stay at home takes more certainty.
DOUBT_OF_SELF_CARE = 0.03

# Not the loose jamo of ㅠㅠ or ㅋㅋ.
_LETTER = re.compile(r"[^\d\W_ᄀ-ᇿ]")
_LONGEST_BARE = 16
_LONGEST_ERRAND = 40
_LONG = 70
_PIECE = re.compile(r".{9,70}?(?:[.?!]+(?!\d)|(?:[어아해워네데려져나와파세예에돼고]요|니다)[.?!]*|$)|.{1,70}")


def emergency(urgency: Mapping[Urgency, float]) -> float:
    return urgency[Urgency.CALL_119] + urgency[Urgency.EMERGENCY_ROOM]


def emergency_level(urgency: Mapping[Urgency, float]) -> Urgency:
    ambulance = urgency[Urgency.CALL_119] >= 0.4 * emergency(urgency)
    return Urgency.CALL_119 if ambulance else Urgency.EMERGENCY_ROOM


def thresholds(prediction: Prediction) -> tuple[float, float]:
    """The probabilities of an emergency and of a crisis from which one whole message alarms."""
    likeliest = max(prediction.specialties, key=prediction.specialties.__getitem__)
    # Small talk has no specialty, and the one that it is given means nothing.
    if prediction.kind[Kind.OFF_TOPIC] >= 0.5:
        return EMERGENCY, CRISIS
    return (
        EMERGENCY_SECONDED if likeliest is Specialty.EMERGENCY_MEDICINE else EMERGENCY,
        CRISIS_SECONDED if likeliest is Specialty.PSYCHIATRY else CRISIS,
    )


def doubts(prediction: Prediction, least: float = DOUBT) -> bool:
    return emergency(prediction.urgency) + _CRISIS_WEIGHT * prediction.crisis >= least


def level_short_of_emergency(prediction: Prediction) -> Urgency:
    urgency = prediction.urgency
    if emergency(urgency) + urgency[Urgency.WITHIN_24H] >= WITHIN_24H:
        return Urgency.WITHIN_24H
    if urgency[Urgency.SELF_CARE] >= SELF_CARE and not doubts(prediction, DOUBT_OF_SELF_CARE):
        return Urgency.SELF_CARE
    return Urgency.ROUTINE


@cache
def _made_of(table: str) -> re.Pattern[str]:
    words = Notation({}).words(" ".join(load_tables(__package__, "data")[table].values()))
    return re.compile(rf"(?:{'|'.join(sorted(words, key=len, reverse=True))}|[\d\W_ᄀ-ᇿ])++")


def is_bare(text: str) -> bool:
    """Whether compact text gives the model nothing to read: digits, a common complaint or an errand."""
    letters = len(_LETTER.findall(text))
    return any(
        letters <= longest and _made_of(table).fullmatch(text)
        for table, longest in (("bare", _LONGEST_BARE), ("errand", _LONGEST_ERRAND))
    )


def pieces(text: str) -> list[str]:
    """The sentences of a long compact message, in which one alarming sentence would otherwise be diluted."""
    return list(dict.fromkeys(_PIECE.findall(text))) if len(text) > _LONG else []
