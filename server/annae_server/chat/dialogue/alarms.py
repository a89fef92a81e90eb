"""Emergencies and crises: they stop whatever else is going on."""

from dataclasses import replace

from annae_nlp.assessment import Assessment, Urgency, most_urgent
from annae_nlp.case import Case, FullCaseError
from annae_server.chat import wording
from annae_server.chat.dialogue.turn import RESTART, Turn
from annae_server.chat.parsing.answers import says_misread
from annae_server.chat.parsing.formulas import is_formula
from annae_server.chat.parsing.intents import Intent, parse_intent
from annae_server.chat.parsing.people import is_only_details
from annae_server.chat.protocol import Choice, Link, UrgencyCard
from annae_server.chat.state import Misreading, Stage

_CALL_119 = Link(wording.CALL_119, "tel:119")
_CALL_109 = Link(wording.CALL_109, "tel:109")
_BOOK_ANYWAY = Choice(wording.BOOK_ANYWAY, "misread:book")


def with_message(turn: Turn, case: Case, text: str) -> Case:
    """A full case forgets its oldest messages, never the new one."""
    kept = case
    while True:
        try:
            grown = kept.told(text)
            break
        except FullCaseError:
            kept = replace(kept, messages=kept.messages[1:], dismissed=())
    if kept is case or not case.dismissed:
        return grown
    # Signs name messages by position, so those that were dismissed have new names.
    return grown.dismissing(turn.consult(kept).signs)


def sounds(turn: Turn, case: Case) -> bool:
    """Raises the alarm if this case, which may hold more than the state's, calls for it."""
    if not case.messages or not turn.consult(case).alarm:
        return False
    turn.state.case, turn.state.settled = case, False
    # Nothing comes before an alarm.
    turn.messages.clear()
    interrupt(turn, Stage.ALARM)
    return True


def sounds_for_any_text(turn: Turn, case: Case, text: str) -> bool:
    """The check on a message that may be a mere name or time. Rules over the whole case always count.

    The model reads the message alone. Such words can tip its reading of the joined messages either way, so
    that reading waits until the message proves to be about health.
    """
    if text in case.messages and turn.state.stage is Stage.DETAILS and is_only_details(text):
        # It has alarmed and been dismissed: 심정지 is also a name, and its bearer must be able to book.
        return False
    grown = with_message(turn, case, text)
    alone = Case((text,))
    if not _says_nothing_of_health(turn, text) and (grown == alone or turn.consult(alone).alarm):
        return sounds(turn, grown)
    return turn.context.triage.breaks_a_rule(grown) and sounds(turn, grown)


def _says_nothing_of_health(turn: Turn, text: str) -> bool:
    """To the model, 취소하고 싶어요 may sound like 죽고 싶어요, and a name like anything."""
    state = turn.state
    if is_formula(text, while_booking=state.stage.is_booking):
        return True
    if state.stage is not Stage.DETAILS:
        return False
    # 하혈중 is shaped like a name too.
    return is_only_details(text, named=not turn.context.triage.has_findings(text))


def interrupt(turn: Turn, stage: Stage) -> None:
    if turn.is_drafting:
        turn.state.interrupted = turn.state.stage
    turn.go(stage)


def show_alarm(turn: Turn) -> None:
    assessment = turn.consult(turn.state.case).assessment
    turn.show(_card(assessment), assessment)
    choices = [Choice(wording.MISREAD, "misread"), RESTART]
    if assessment.urgency and not assessment.urgency.is_emergency:
        choices.insert(0, _BOOK_ANYWAY)
    turn.ask(f"{wording.NOBODY_READS} {wording.IF_MISREAD}", *choices)


def _card(assessment: Assessment) -> UrgencyCard:
    level = assessment.urgency or Urgency.ROUTINE
    title, advice = wording.LEVELS[level]
    if level is Urgency.CALL_119 and assessment.crisis:
        advice = f"{advice}\n{wording.CRISIS}"
        return UrgencyCard(level, title, advice, assessment.reasons, links=(_CALL_119, _CALL_109))
    if level is Urgency.CALL_119:
        return UrgencyCard(level, title, advice, assessment.reasons, links=(_CALL_119,))
    if level is Urgency.EMERGENCY_ROOM and assessment.crisis:
        advice = f"{wording.CRISIS} {wording.CRISIS_IN_DANGER}"
        return UrgencyCard("crisis", wording.CRISIS_TITLE, advice, links=(_CALL_119, _CALL_109))
    if level is Urgency.EMERGENCY_ROOM:
        watch_for = (wording.ON_THE_WAY, wording.ALWAYS_DANGEROUS)
        links = (_CALL_119, Link(wording.FIND_EMERGENCY_ROOM, wording.E_GEN))
        return UrgencyCard(level, title, advice, assessment.reasons, watch_for, links)
    return UrgencyCard("crisis", wording.CRISIS_TITLE, wording.CRISIS, links=(_CALL_109, _CALL_119))


def hear(turn: Turn, text: str) -> bool:
    """While the alarm stands, only "you misread me" leads on. Returns False to let a restart through."""
    state = turn.state
    dismissed = state.case.dismissing(turn.consult(state.case).signs)
    if sounds_for_any_text(turn, dismissed, text):
        return True
    intent = parse_intent(text)
    if says_misread(text) or (intent is Intent.BOOK and _BOOK_ANYWAY.value in state.offered):
        dismiss(turn)
    return intent is not Intent.RESTART


def dismiss(turn: Turn) -> None:
    state = turn.state
    consultation = turn.consult(state.case)
    assessment, before = consultation.assessment, state.misreading
    reasons = (
        wording.DISMISSED,
        *(before.reasons if before else ()),
        *assessment.reasons,
        *([wording.CRISIS_REASON] if assessment.crisis else []),
    )
    state.misreading = Misreading(
        state.case.messages[-1],
        most_urgent(assessment.urgency or Urgency.ROUTINE, before.urgency if before else Urgency.WITHIN_24H),
        tuple(dict.fromkeys(reasons)),
    )
    state.case, state.urgent = state.case.dismissing(consultation.signs), True
    turn.say(wording.GOING_ON.format(numbers=wording.NUMBERS_IN_A_CRISIS if assessment.crisis else "119"))
    turn.go(state.interrupted or Stage.ADVICE)
    state.interrupted = None
