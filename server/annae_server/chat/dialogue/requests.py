"""What a patient asks for unprompted: to book, to change a booking, or to be told something."""

from annae_server.chat import wording
from annae_server.chat.dialogue import choosing, clinic, managing, naming, scheduling, stages
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing import answers, intents
from annae_server.chat.parsing.formulas import is_formula
from annae_server.chat.parsing.intents import Intent, Topic
from annae_server.chat.parsing.times import parse_wish
from annae_server.chat.state import Stage

BUTTONS = {Intent.CONSULT: "consult", Intent.ABOUT: "about", Intent.RESTART: "restart", Intent.BACK: "back"}
ERRANDS = (Intent.CANCEL, Intent.MOVE, Intent.VIEW)
# 예약 없이 가도 돼요 and 토요일에 진료 되나요 only ask; these may come with a wish to book.
_ASIDES = {Topic.PARKING, Topic.ADDRESS, Topic.SEVERAL}


def hear(turn: Turn, text: str, intent: Intent | None, topics: list[Topic]) -> bool:
    if intent in BUTTONS:
        stages.choose(turn, BUTTONS[intent])
    elif token := intents.parse_link_token(text):
        managing.open_link(turn, token)
    elif turn.is_drafting and intent is not Intent.MOVE and intents.asks_about_changing(text):
        turn.say(wording.MAY_CHANGE_LATER)
    elif intents.asks_for_a_swap(text):
        if turn.state.tokens and not turn.is_drafting:
            # Without this, the patient would leave with two bookings.
            turn.say(wording.BOOK_ANEW)
        return _hear_wish_to_book(turn, text, intent or Intent.BOOK)
    elif intent is Intent.LEAVE or (intent is Intent.CANCEL and _has_nothing_to_cancel(turn, text)):
        _leave(turn)
    elif intent in ERRANDS:
        clinic.answer(turn, [topic for topic in topics if topic is not Topic.PHONE])
        _hear_errand(turn, text, intent)
    elif topics:
        _answer(turn, text, topics)
        if intent is Intent.BOOK and _ASIDES.issuperset(topics):
            _hear_wish_to_book(turn, text, intent)
    elif intent is Intent.HELLO:
        turn.say(clinic.introduction(turn.clinic) if turn.state.stage is Stage.MENU else wording.HELLO)
    elif intent is Intent.WAIT:
        turn.say(wording.NO_HURRY)
    elif intent is Intent.THANKS:
        turn.say(wording.WELCOME)
    else:
        return _hear_wish_to_book(turn, text, intent)
    return True


def _answer(turn: Turn, text: str, topics: list[Topic]) -> None:
    particular = {Topic.HOURS: naming.show_doctors_hours, Topic.FLOOR: naming.show_location}
    clinic.answer(turn, [t for t in topics if not (t in particular and particular[t](turn, text))])


def _has_nothing_to_cancel(turn: Turn, text: str) -> bool:
    """예약은 안 할래요 turns down the departments on offer."""
    return turn.is_drafting or (turn.state.stage in (Stage.ADVICE, Stage.DEPARTMENT) and "취소" not in text)


def _leave(turn: Turn) -> None:
    if turn.state.changing:
        managing.keep(turn)
        return
    was_drafting = turn.is_drafting or turn.state.interrupted
    turn.drop_draft()
    turn.go(Stage.MENU)
    if was_drafting:
        turn.say(wording.ABANDONED)
    turn.ask(wording.ANYTHING_ELSE if was_drafting else wording.FAREWELL, clinic.MY_BOOKINGS, *clinic.MENU)


def _hear_errand(turn: Turn, text: str, intent: Intent) -> None:
    state = turn.state
    if intent is Intent.MOVE and (turn.is_drafting or state.changing):
        if state.slot or state.changing:
            turn.go(Stage.TIME)
    else:
        managing.begin(turn, intent, text)
    if intent is Intent.MOVE:
        scheduling.note_wish(turn, text)


def _hear_wish_to_book(turn: Turn, text: str, intent: Intent | None) -> bool:
    state = turn.state
    # 빨리요 by itself is no wish to book.
    may_choose = state.stage is Stage.ADVICE or "제일" in text
    is_easy = answers.wants_any_doctor(text) or (may_choose and answers.wants_soonest(text))
    asks = intent is not None or (is_easy and answers.is_only_about_the_visit(text))
    if state.stage in (Stage.MENU, Stage.DEPARTMENT) and is_formula(text, while_booking=False):
        # 내일 오후요 or 재진이에요, before any department, is no complaint.
        asks = asks or bool(parse_wish(text, turn.today) or answers.parse_visit(text))
    if state.stage is Stage.QUESTION:
        # Asking to book does not skip a question about danger.
        if asks:
            turn.say(wording.ANSWER_FIRST)
        return asks
    if naming.names_a_stranger(turn, text):
        turn.say(wording.NO_SUCH_DOCTOR)
        asks = True
    same_doctor = answers.wants_same_doctor(text) and choosing.pick_same_doctor(turn)
    if same_doctor or naming.hear_department_or_doctor(turn, text):
        stages.forget_settled_complaint(turn)
        return True
    if intent is Intent.DEPARTMENTS:
        stages.begin_booking(turn)
        return True
    if state.stage is Stage.ADVICE and _accept_suggestion(turn, text, asks):
        return True
    if asks and not turn.is_drafting:
        stages.begin_booking(turn)
        if scheduling.note_wish(turn, text):
            turn.say(wording.WISH_NOTED)
    elif intent is Intent.DOCTORS:
        turn.go(Stage.DOCTOR)
    return asks


def _accept_suggestion(turn: Turn, text: str, asks: bool) -> bool:
    """네, 예약할게요 or 내일 오후에 갈게요 takes the first choice."""
    first = next(iter(turn.state.offered), "")
    if not first.startswith(("resume", "department:")):
        return False
    wished = (asks or answers.is_only_about_the_visit(text)) and scheduling.note_wish(turn, text)
    if not (asks or wished or answers.accepts(text)):
        return False
    stages.choose(turn, first)
    if turn.state.stage is Stage.DOCTOR and answers.wants_any_doctor(text):
        choosing.pick_doctor(turn, None)
    return True
