"""What a typed message means. Danger is looked for first, whatever was asked."""

import re
from collections.abc import Callable

from annae_nlp.assessment import Kind, Urgency
from annae_server.chat import wording
from annae_server.chat.dialogue import (
    alarms,
    clinic,
    confirming,
    consulting,
    details,
    managing,
    naming,
    requests,
    scheduling,
    stages,
)
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing import answers, intents, people
from annae_server.chat.parsing.formulas import is_formula
from annae_server.chat.parsing.intents import Intent, Topic, letters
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

    if state.stage is not Stage.DETAILS:
        text = intents.respelled(text)
    meant = intents.without_fillers(answers.parse_correction(text) or text)
    intent, topics = intents.parse_intent(meant), intents.parse_topics(meant)
    has_booked = state.tokens and state.stage in (Stage.MENU, Stage.BOOKINGS)
    if has_booked:
        intent = intent or intents.parse_errand(meant)
    if has_booked and answers.wants_nothing_more(text):
        turn.go(Stage.MENU)
        clinic.ask_menu(turn, wording.FAREWELL)
    elif _holds_a_complaint(turn, text, intent):
        clinic.answer(turn, topics)
        _hear_complaint(turn, text)
    elif not (_hear_answer(turn, text, intent, topics) or requests.hear(turn, meant, intent, topics)):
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
    if not (more and _WORD.search(text)) or intent in requests.BUTTONS:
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
    if intent in requests.ERRANDS and (intent is not Intent.MOVE or "예약" in text or turn.is_drafting):
        return False
    if assessment.kind is not Kind.OFF_TOPIC and intents.hints_at_complaint(text):
        return True
    # With no question open, 스케일링 예약할게요 and 치과 다녀온 뒤 턱이 붓네요 are about health.
    kinds, enough = ((Kind.SYMPTOM, Kind.VAGUE), 2) if intent is Intent.BOOK else ((Kind.SYMPTOM,), 4)
    if turn.state.stage in _ANSWERS or assessment.kind not in kinds or more < enough:
        return False
    return not (
        intents.parse_link_token(text)
        or naming.names_something_here(turn, text)
        or naming.names_a_stranger(turn, text)
    )


def _hear_answer(turn: Turn, text: str, intent: Intent | None, topics: list[Topic]) -> bool:
    """Takes the text as an answer to what was asked, or as second thoughts about an earlier answer."""
    state = turn.state
    # 안 할래요 is a plain no to a consent or a change.
    declines = answers.parse_yes_no(text) is False and state.stage in (Stage.DETAILS, Stage.MOVE)
    leaves = intent in requests.BUTTONS or (
        intent in (Intent.CANCEL, Intent.LEAVE) and state.stage is not Stage.CANCEL and not declines
    )
    if leaves or Topic.HOURS in topics or intents.parse_link_token(text):
        return False
    left_the_details = state.stage is Stage.ADVICE and state.interrupted is Stage.DETAILS
    if left_the_details and (people.parse_phone(text) or people.parse_birth_date(text, turn.today)):
        consulting.resume(turn)
    if state.stage is Stage.DEPARTMENT and answers.is_unsure(text):
        turn.go(Stage.SYMPTOM)
        return True
    hear = _ANSWERS.get(state.stage)
    return (hear is not None and hear(turn, text)) or _hear_second_thoughts(turn, text)


def _hear_second_thoughts(turn: Turn, text: str) -> bool:
    """Once a time is chosen, it and each detail can be put right at any prompt."""
    stage = turn.state.stage
    if stage not in (Stage.DETAILS, Stage.REVIEW, Stage.CODE):
        return stage is Stage.MOVE and scheduling.hear_time(turn, text)
    if details.hear_correction(turn, text) or (stage is Stage.DETAILS and details.explain(turn, text)):
        return True
    # A mistyped birth date is no wish for another day.
    could_be_a_birth_date = details.missing(turn) == "birth_date" and "시" not in text
    return not could_be_a_birth_date and scheduling.hear_time(turn, text)


def _hear_anything_else(turn: Turn, text: str) -> None:
    stage, assessment = turn.state.stage, turn.assess(text)
    has_words = _WORD.search(text) is not None
    if stage is Stage.QUESTION and (has_words or any(map(str.isdigit, text))):
        _hear_complaint(turn, text)
    elif stage in _ANSWERS:
        adds = assessment.kind is Kind.VAGUE and consulting.changes_the_picture(turn, text)
        may_be_one = has_words and not text.isascii() and not is_formula(text, while_booking=stage.is_booking)
        if may_be_one and (assessment.kind is Kind.SYMPTOM or adds):
            _hear_complaint(turn, text)
        else:
            _admit_not_understanding(turn, text)
    elif (agrees := answers.parse_yes_no(text)) is not None:
        if agrees and stage is Stage.MENU:
            clinic.ask_menu(turn, wording.MENU)
    elif (
        (has_words and assessment.kind is not Kind.OFF_TOPIC)
        or consulting.changes_the_picture(turn, text)
        or (stage is Stage.ADVICE and answers.tells_since_when(text))
    ):
        _hear_complaint(turn, text)
    elif stage is Stage.ADVICE and answers.only_denies(text):
        turn.say(wording.NOTED)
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
