"""What a typed message means. Danger is looked for first, whatever was asked."""

import re
from collections.abc import Callable

from annae_nlp.assessment import Kind, Urgency
from annae_server.chat import wording
from annae_server.chat.dialogue import (
    alarms,
    choosing,
    clinic,
    confirming,
    consulting,
    details,
    managing,
    naming,
    scheduling,
    stages,
)
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing import answers, intents, people
from annae_server.chat.parsing.formulas import is_formula
from annae_server.chat.parsing.intents import Intent, Topic, letters
from annae_server.chat.parsing.times import parse_wish
from annae_server.chat.state import Stage

_ANSWERS: dict[Stage, Callable[[Turn, str], bool]] = {
    Stage.DOCTOR: naming.hear_doctor,
    Stage.VISIT: scheduling.hear_visit,
    Stage.TIME: scheduling.hear_time,
    Stage.DETAILS: details.hear_detail,
    Stage.REVIEW: confirming.hear_review,
    Stage.CODE: confirming.hear_code,
    Stage.BOOKINGS: managing.hear_whose,
    Stage.CANCEL: managing.hear_change,
    Stage.MOVE: managing.hear_change,
    Stage.RECOVERY_PHONE: managing.hear_recovery_phone,
    Stage.RECOVERY_CODE: managing.hear_recovery_code,
}
_BUTTONS = {Intent.CONSULT: "consult", Intent.ABOUT: "about", Intent.RESTART: "restart", Intent.BACK: "back"}
_ERRANDS = (Intent.CANCEL, Intent.MOVE, Intent.VIEW)
# Not ㅠㅠ, ㅋㅋ, digits or marks.
_WORD = re.compile(r"[^\W\d_ㄱ-ㅣ]")


def handle(turn: Turn, text: str) -> None:
    state = turn.state
    if value := _offered_value(turn, text):
        stages.choose(turn, value)
        return
    if state.stage is Stage.ALARM:
        if not alarms.hear(turn, text):
            stages.restart(turn)
        return
    # Bare digits at a prompt for digits say nothing of health.
    may_alarm = state.stage not in _ANSWERS or any(map(str.isalpha, text))
    if may_alarm and alarms.sounds_for_any_text(turn, state.case, text):
        return

    meant = answers.parse_correction(text) or text
    intent, topics = intents.parse_intent(meant), intents.parse_topics(meant)
    if state.stage is Stage.MENU and state.tokens and answers.wants_nothing_more(text):
        clinic.ask_menu(turn, wording.FAREWELL)
    elif _holds_a_complaint(turn, text, intent):
        clinic.answer(turn, topics)
        _hear_complaint(turn, text)
    elif not (_hear_answer(turn, text, intent, topics) or _hear_request(turn, meant, intent, topics)):
        _hear_anything_else(turn, text)


def _offered_value(turn: Turn, text: str) -> str | None:
    offered = turn.state.offered
    if not offered:
        return None
    position = answers.parse_position(text)
    # At a question, 3번 may be the answer itself: three times.
    if (
        position is not None
        and position < len(offered)
        and turn.state.stage not in (Stage.QUESTION, Stage.ALARM)
    ):
        return list(offered)[position]
    words = letters(text)
    return next((value for value, label in offered.items() if words and letters(label) == words), None)


def _holds_a_complaint(turn: Turn, text: str, intent: Intent | None) -> bool:
    """오늘 아침부터 배가 아파요 wishes for no morning visit, and 무릎이 아픈데 주차 되나요 is two things."""
    more = len(intents.beyond_request(text))
    if not (more and _WORD.search(text)) or intent in _BUTTONS:
        return False
    if is_formula(text, while_booking=turn.state.stage.is_booking) or (
        turn.state.stage is Stage.DETAILS
        and people.is_only_details(text)
        and details.missing(turn) in ("name", "guardian_name")
    ):
        return False
    assessment = turn.assess(text)
    if assessment.urgency is Urgency.WITHIN_24H and assessment.reasons:
        return True
    if intent in _ERRANDS and (intent is not Intent.MOVE or "예약" in text or turn.is_drafting):
        return False
    if assessment.kind is not Kind.OFF_TOPIC and intents.hints_at_complaint(text):
        return True
    # With no question open, 스케일링 예약할게요 and 치과 다녀온 뒤 턱이 붓네요 are about health.
    kinds, enough = ((Kind.SYMPTOM, Kind.VAGUE), 2) if intent is Intent.BOOK else ((Kind.SYMPTOM,), 4)
    if turn.state.stage in _ANSWERS or assessment.kind not in kinds or more < enough:
        return False
    return not (intents.parse_link_token(text) or naming.names_something_here(turn, text))


def _hear_answer(turn: Turn, text: str, intent: Intent | None, topics: list[Topic]) -> bool:
    """Takes the text as an answer to what was asked, or as second thoughts about an earlier answer."""
    state = turn.state
    # 안 할래요 is a plain no to a consent or a change.
    declines = answers.parse_yes_no(text) is False and state.stage in (Stage.DETAILS, Stage.MOVE)
    leaves = intent in _BUTTONS or (
        intent is Intent.CANCEL and state.stage is not Stage.CANCEL and not declines
    )
    if leaves or Topic.HOURS in topics or intents.parse_link_token(text):
        return False
    if state.stage is Stage.ADVICE and state.interrupted is Stage.DETAILS and people.parse_phone(text):
        consulting.resume(turn)
    if hear := _ANSWERS.get(state.stage):
        # 아니 김안내요 is a name, but 아니요, 그대로 둘게요 must not lose its no.
        meant = answers.parse_correction(text) if state.stage is Stage.DETAILS else None
        if hear(turn, text) or (meant and details.is_asking_who(turn) and hear(turn, meant)):
            return True
    if state.stage in (Stage.DETAILS, Stage.REVIEW, Stage.CODE) and answers.wants_other_details(text):
        details.edit(turn, answers.details_named(text))
        details.hear_correction(turn, text)
        return True
    time_is_chosen = state.stage in (Stage.DETAILS, Stage.REVIEW, Stage.CODE, Stage.MOVE)
    # A mistyped birth date is no wish for another day.
    could_be_a_birth_date = state.stage is Stage.DETAILS and details.missing(turn) == "birth_date"
    return (
        time_is_chosen
        and not (could_be_a_birth_date and "시" not in text)
        and scheduling.hear_time(turn, text)
    )


def _hear_request(turn: Turn, text: str, intent: Intent | None, topics: list[Topic]) -> bool:
    if intent in _BUTTONS:
        stages.choose(turn, _BUTTONS[intent])
    elif token := intents.parse_link_token(text):
        managing.open_link(turn, token)
    elif intent in _ERRANDS:
        clinic.answer(turn, [topic for topic in topics if topic is not Topic.PHONE])
        _hear_errand(turn, text, intent)
    elif topics:
        if not (Topic.HOURS in topics and naming.show_doctors_hours(turn, text)):
            clinic.answer(turn, topics)
    elif intent is Intent.HELLO:
        turn.say(clinic.introduction(turn.clinic) if turn.state.stage is Stage.MENU else wording.HELLO)
    elif intent is Intent.WAIT:
        turn.say(wording.NO_HURRY)
    elif intent is Intent.THANKS:
        turn.say(wording.WELCOME)
    else:
        return _hear_wish_to_book(turn, text, intent)
    return True


def _hear_errand(turn: Turn, text: str, intent: Intent) -> None:
    state = turn.state
    if turn.is_drafting and intent is Intent.CANCEL:
        turn.drop_draft()
        turn.go(Stage.MENU)
        turn.say(wording.ABANDONED)
        turn.ask(wording.ANYTHING_ELSE, clinic.MY_BOOKINGS, *clinic.MENU)
        return
    if intent is Intent.MOVE and (turn.is_drafting or state.changing):
        if state.slot or state.changing:
            turn.go(Stage.TIME)
    else:
        managing.begin(turn, intent, text)
    if intent is Intent.MOVE:
        scheduling.note_wish(turn, text)


def _hear_wish_to_book(turn: Turn, text: str, intent: Intent | None) -> bool:
    state = turn.state
    asks = intent is not None or (answers.wants_any_doctor(text) and answers.is_only_about_the_visit(text))
    if state.stage in (Stage.MENU, Stage.DEPARTMENT) and is_formula(text, while_booking=False):
        # 내일 오후요 or 재진이에요, before any department, is no complaint.
        asks = asks or bool(parse_wish(text, turn.today) or answers.parse_visit(text))
    if state.stage is Stage.QUESTION:
        # Asking to book does not skip a question about danger.
        if asks:
            turn.say(wording.ANSWER_FIRST)
        return asks
    if naming.hear_department_or_doctor(turn, text):
        stages.forget_settled_complaint(turn)
        return True
    if intent is Intent.DEPARTMENTS:
        stages.begin_booking(turn)
        return True
    if state.stage is Stage.ADVICE and _accept_suggestion(turn, text, asks):
        return True
    if asks and not turn.is_drafting:
        stages.begin_booking(turn)
        scheduling.note_wish(turn, text)
    elif intent is Intent.DOCTORS:
        turn.go(Stage.DOCTOR)
    return asks


def _accept_suggestion(turn: Turn, text: str, asks: bool) -> bool:
    """네, 예약할게요 or 내일 오후에 갈게요 takes the first choice."""
    first = next(iter(turn.state.offered), "")
    if not first.startswith(("resume", "department:")):
        return False
    wished = (asks or answers.is_only_about_the_visit(text)) and scheduling.note_wish(turn, text)
    if not (asks or wished or answers.parse_yes_no(text)):
        return False
    stages.choose(turn, first)
    if turn.state.stage is Stage.DOCTOR and answers.wants_any_doctor(text):
        choosing.pick_doctor(turn, None)
    return True


def _hear_anything_else(turn: Turn, text: str) -> None:
    stage, assessment = turn.state.stage, turn.assess(text)
    has_words = _WORD.search(text) is not None
    if stage is Stage.QUESTION and (has_words or any(map(str.isdigit, text))):
        _hear_complaint(turn, text)
    elif stage in _ANSWERS:
        adds = assessment.kind is Kind.VAGUE and consulting.changes_the_picture(turn, text)
        if has_words and (assessment.kind is Kind.SYMPTOM or adds):
            _hear_complaint(turn, text)
        else:
            _admit_not_understanding(turn, text)
    elif answers.parse_yes_no(text) is not None:
        return
    elif (has_words and assessment.kind is not Kind.OFF_TOPIC) or consulting.changes_the_picture(turn, text):
        _hear_complaint(turn, text)
    elif has_words:
        turn.say(wording.OFF_TOPIC.format(desk=clinic.ask_desk(turn)), assessment)
        if text.isascii():
            turn.say(wording.KOREAN_ONLY)
    else:
        _admit_not_understanding(turn, text)


def _admit_not_understanding(turn: Turn, text: str) -> None:
    # A masked resident number gets an explanation of its own.
    if not people.has_masked_number(text):
        turn.say(wording.NOT_UNDERSTOOD.format(desk=clinic.ask_desk(turn)))


def _hear_complaint(turn: Turn, text: str) -> None:
    at_question = turn.state.stage is Stage.QUESTION
    if not at_question and alarms.sounds(turn, alarms.with_message(turn, turn.state.case, text)):
        return
    if answers.takes_back(text) and consulting.correct(turn, answers.parse_correction(text) or text):
        return
    if at_question:
        consulting.hear_answer(turn, text)
    else:
        consulting.add_complaint(turn, text)
