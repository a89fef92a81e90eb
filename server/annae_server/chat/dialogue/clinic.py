"""The menu, and questions about the clinic."""

from collections.abc import Sequence

from annae_server.chat import wording
from annae_server.chat.cards import call_links
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.directory import Directory
from annae_server.chat.parsing.intents import Topic
from annae_server.chat.protocol import Choice, Link, Message, Option, OptionsCard, SummaryCard

MENU = (
    Choice(wording.CONSULT, "consult"),
    Choice(wording.BOOK, "book"),
    Choice(wording.DOCTORS, "doctors"),
    Choice(wording.ABOUT, "about"),
)
MY_BOOKINGS = Choice(wording.MY_BOOKINGS, "bookings")
_SAYINGS = {
    Topic.BRING: wording.WHAT_TO_BRING,
    Topic.SEVERAL: wording.ONE_AT_A_TIME,
    Topic.WHO_ANSWERS: wording.WHO_ANSWERS,
    Topic.MEDICAL: wording.NO_MEDICAL_ADVICE,
}


def greeting(clinic: Directory) -> list[Message]:
    """The page shows this before any socket is open; its choices need no state."""
    tiles = [Option(choice.label, choice.value, note=wording.MENU_NOTES[choice.label]) for choice in MENU]
    return [
        Message(introduction(clinic)),
        Message(wording.MENU, (*MENU, MY_BOOKINGS), OptionsCard(wording.MENU, tiles, tiles=True)),
    ]


def introduction(clinic: Directory) -> str:
    text = wording.GREETING.format(clinic=clinic.name or wording.UNNAMED_CLINIC)
    return f"{text}\n{wording.DEMO}" if clinic.is_demo else text


def ask_menu(turn: Turn, after_booking: str = wording.ANYTHING_ELSE) -> None:
    if turn.state.tokens:
        relative = Choice(wording.FOR_A_RELATIVE, "relative")
        turn.ask(after_booking, MY_BOOKINGS, relative, *MENU[:2])
    else:
        turn.ask(wording.MENU, *MENU)


def ask_desk(turn: Turn) -> str:
    phone = turn.clinic.phone
    return wording.ASK_DESK.format(phone=phone) if phone else wording.ASK_DESK_WITHOUT_PHONE


def facts(clinic: Directory) -> dict[Topic, tuple[str, str]]:
    """A heading and an answer for each topic that the clinic's settings cover."""
    holidays = [wording.CLOSED_ON_HOLIDAYS] if clinic.hours and clinic.closed_on_holidays else []
    rows = {
        Topic.HOURS: (wording.HOURS, "\n".join([*clinic.hours, *holidays])),
        Topic.ADDRESS: (wording.ADDRESS, clinic.address),
        Topic.PARKING: (wording.PARKING, clinic.parking),
        Topic.PHONE: (wording.PHONE, clinic.phone),
    }
    return {topic: row for topic, row in rows.items() if row[1]}


def answer(turn: Turn, topics: Sequence[Topic]) -> None:
    if not topics:
        return
    known, sayings = facts(turn.clinic), _SAYINGS | {Topic.TEXTS: wording.TEXTS[turn.context.texting]}
    if rows := [known[topic] for topic in topics if topic in known]:
        _show(turn, rows, turn.clinic.notices if Topic.HOURS in topics else "")
    for topic in topics:
        if topic in sayings:
            turn.say(sayings[topic])
    if not all(topic in known or topic in sayings for topic in topics):
        turn.say(ask_desk(turn))


def about(turn: Turn) -> None:
    note = "\n".join(filter(None, (turn.clinic.introduction, turn.clinic.notices)))
    _show(turn, list(facts(turn.clinic).values()), note, Link(wording.PRIVACY, "/privacy"))


def _show(turn: Turn, rows: list[tuple[str, str]], note: str, *links: Link) -> None:
    title = turn.clinic.name or wording.UNNAMED_CLINIC
    turn.show(SummaryCard(title, rows, note, (*call_links(turn.clinic.phone), *links)))
