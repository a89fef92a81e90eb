"""All that a conversation remembers. The client carries it, sealed."""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum, auto
from typing import Annotated

from pydantic import BaseModel, Field, PlainSerializer, PlainValidator

from annae_nlp.assessment import Urgency
from annae_nlp.case import Case
from annae_server.chat.parsing.intents import Intent
from annae_server.chat.parsing.times import Wish
from annae_server.schema import Visit
from annae_server.security.keys import Keyring

LIFETIME = timedelta(hours=12)
MAX_SEALED_CHARACTERS = 64_000
# The format's version is part of what is authenticated: another version does not open.
_PURPOSE = "chat state 1"


class Stage(StrEnum):
    """What Annae last asked."""

    MENU = auto()
    SYMPTOM = auto()
    QUESTION = auto()
    ADVICE = auto()
    ALARM = auto()

    DEPARTMENT = auto()
    DOCTOR = auto()
    VISIT = auto()
    TIME = auto()
    DETAILS = auto()
    REVIEW = auto()
    CODE = auto()

    BOOKINGS = auto()
    CANCEL = auto()
    MOVE = auto()
    RECOVERY_PHONE = auto()
    RECOVERY_CODE = auto()

    @property
    def is_booking(self) -> bool:
        return self in (Stage.DOCTOR, Stage.VISIT, Stage.TIME, Stage.DETAILS, Stage.REVIEW, Stage.CODE)


@dataclass(frozen=True)
class Slot:
    doctor_id: int
    start: datetime


class Details(BaseModel, frozen=True):
    """None is not yet asked."""

    name: str | None = None
    phone: str | None = None
    birth_date: date | None = None
    guardian_name: str | None = None
    guardian_phone: str | None = None
    personal: bool | None = None
    health: bool | None = None
    training: bool | None = None

    @property
    def contact_phone(self) -> str:
        return self.guardian_phone or self.phone or ""


@dataclass(frozen=True)
class Misreading:
    """An alarm that the patient set aside. With their health consent, the desk calls them back."""

    words: str
    urgency: Urgency
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Held:
    """A booking that this conversation may change."""

    token: str
    start: datetime


def _case(stored: object) -> Case:
    return stored if isinstance(stored, Case) else Case.from_json(stored)


class State(BaseModel):
    """Fields are replaced, never changed in place, so a shallow copy is a snapshot."""

    # Makes this conversation's idempotency keys unguessable.
    secret: str
    saved_at: datetime | None = None
    stage: Stage = Stage.MENU
    # The labels of the open choices, by value. No other choice is accepted.
    offered: dict[str, str] = Field(default_factory=dict)

    case: Annotated[Case, PlainValidator(_case), PlainSerializer(Case.to_json)] = Case()
    # A settled case still counts towards danger, but the next complaint starts a new one.
    settled: bool = False
    question: str | None = None
    urgent: bool = False
    misreading: Misreading | None = None
    # Where a booking stood when a symptom broke in.
    interrupted: Stage | None = None

    department_id: int | None = None
    # None is any doctor of the department.
    doctor_id: int | None = None
    visit: Visit | None = None
    wish: Wish | None = None
    day: date | None = None
    slot: Slot | None = None
    details: Details = Details()
    # What the patient gave before, offered again when they correct it or book for a relative.
    earlier: Details = Details()
    code: str | None = None

    booked: int = 0
    # The booking just made: the next may be for the same patient, or with the same doctor.
    last_patient: Details = Details()
    last_slot: Slot | None = None
    tokens: tuple[str, ...] = ()
    errand: Intent = Intent.VIEW
    # What was typed about the errand, which may name the patient meant.
    errand_words: str = ""
    changing: Held | None = None
    recovery_phone: str | None = None


def new_state() -> State:
    return State(secret=secrets.token_urlsafe(16))


def seal(keys: Keyring, state: State, now: datetime) -> str:
    plain = state.model_copy(update={"saved_at": now}).model_dump_json(exclude_defaults=True)
    return urlsafe_b64encode(keys.encrypt(_PURPOSE, plain.encode())).decode()


def unseal(keys: Keyring, sealed: object, now: datetime) -> State | None:
    """None for anything forged, damaged, expired or from another version."""
    if not isinstance(sealed, str) or len(sealed) > MAX_SEALED_CHARACTERS:
        return None
    try:
        state = State.model_validate_json(keys.decrypt(_PURPOSE, urlsafe_b64decode(sealed)))
    except ValueError:
        return None
    return state if state.saved_at and now - state.saved_at <= LIFETIME else None
