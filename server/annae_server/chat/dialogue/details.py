"""Who the patient is and what they consent to, asked one question at a time."""

from collections.abc import Sequence

from annae_nlp.assessment import Kind, Urgency
from annae_server.booking import patients
from annae_server.booking.consents import TITLES
from annae_server.booking.errors import InvalidDetailError
from annae_server.chat import wording
from annae_server.chat.dialogue import alarms, confirming, consulting, scheduling
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing import answers, intents, people
from annae_server.chat.parsing.times import parse_wish
from annae_server.chat.protocol import Choice, FormCard
from annae_server.chat.state import Details, Stage
from annae_server.korean import dashed_phone
from annae_server.schema import ConsentKind

QUESTIONS = {
    "name": wording.ASK_NAME,
    "phone": wording.ASK_PHONE,
    "birth_date": wording.ASK_BIRTH_DATE,
    "guardian_name": wording.ASK_GUARDIAN_NAME,
    "guardian_phone": wording.ASK_GUARDIAN_PHONE,
}
_MISTAKES = {"phone": wording.WRONG_PHONE, "birth_date": wording.WRONG_BIRTH_DATE}


def missing(turn: Turn) -> str | None:
    """The field of `Details` to ask for next."""
    details = turn.state.details
    needed = ["name", "phone", "birth_date"]
    if details.birth_date and patients.needs_guardian(details.birth_date, turn.today):
        needed += ["guardian_name", "guardian_phone"]
    needed.append("personal")
    if turn.state.case.messages:
        needed += ["health", "training"] if details.health else ["health"]
    return next((name for name in needed if getattr(details, name) is None), None)


def _is_asking_who(turn: Turn) -> bool:
    return missing(turn) in QUESTIONS


def ask_detail(turn: Turn) -> None:
    name = missing(turn)
    if name is None:
        turn.go(Stage.REVIEW)
        confirming.ask_review(turn)
    elif name == "name":
        known = _as_typed(turn.state.earlier) | _as_typed(turn.state.details)
        last = turn.state.last_patient.name
        again = [Choice(wording.SAME_PATIENT.format(name=last), "same_patient")] if last else []
        turn.ask(wording.ASK_NAME, *again, card=form_card(turn, known, {}))
    elif name in QUESTIONS:
        turn.ask(QUESTIONS[name], *_same_as_before(turn, name))
    else:
        kind = ConsentKind(name)
        text = wording.ASK_CONSENT.format(title=TITLES[kind], wording=turn.clinic.consent(kind))
        turn.ask(text, Choice(wording.AGREE, "consent:yes"), Choice(wording.DISAGREE, "consent:no"))


def _as_typed(details: Details) -> dict[str, str | bool]:
    values = details.model_dump(exclude_none=True)
    values |= {name: dashed_phone(values[name]) for name in ("phone", "guardian_phone") if name in values}
    return values | ({"birth_date": f"{details.birth_date:%Y%m%d}"} if details.birth_date else {})


def _same_as_before(turn: Turn, name: str) -> list[Choice]:
    before = _as_typed(turn.state.earlier).get(name)
    if name == "guardian_phone":
        before = before or dashed_phone(turn.state.details.phone)
    # The form shows an earlier name already.
    return [Choice(str(before), f"same:{before}")] if before and name != "name" else []


def take_last_patient(turn: Turn) -> None:
    """Each booking has consents of its own."""
    turn.state.details = Details()
    record(turn, turn.state.last_patient.model_dump(exclude_none=True))


def form_card(turn: Turn, values: dict[str, str | bool], errors: dict[str, str]) -> FormCard:
    fourteen_years_ago = f"{turn.today.year - 14}{turn.today:%m%d}"
    return FormCard(wording.FORM, values, errors, bool(turn.state.case.messages), fourteen_years_ago)


def hear_detail(turn: Turn, text: str) -> bool:
    """Takes whatever the text holds, so that 홍길동 010-1234-5678 19550309 answers three questions."""
    asked = missing(turn) or ""
    if asked not in QUESTIONS:
        agrees = answers.parse_yes_no(text)
        if agrees is not None:
            consent(turn, agrees)
        elif answers.accepts(text):
            turn.say(wording.SAY_IF_AGREED)
        elif answers.asks_about_consent(text):
            turn.say(wording.ABOUT_CONSENT.format(origin=turn.context.origin))
        else:
            return False
        return True

    unusual = next((value for value in turn.state.offered if value.startswith("name:")), "")
    if unusual and (agrees := answers.parse_yes_no(text)) is not None:
        if agrees:
            take_name(turn, unusual.removeprefix("name:"))
        return True
    if "same_patient" in turn.state.offered and answers.says_the_same(text):
        take_last_patient(turn)
        return True
    if asked == "name" and people.is_several_names(text):
        turn.say(wording.ONE_NAME)
        return True
    if (same := _same_as_before(turn, asked)) and (answers.says_the_same(text) or answers.parse_yes_no(text)):
        text = same[0].label
    return _take_answers(turn, asked, people.correct_part(text))


def _take_answers(turn: Turn, asked: str, text: str) -> bool:
    prefix = "guardian_" if asked.startswith("guardian_") else ""
    found: dict[str, object] = {}
    name = _name_in(turn, text) if asked.endswith("name") else None
    if name and (people.is_usual_korean_name(name) or name.isascii()):
        found[asked] = name
    if phone := people.parse_phone(text):
        try:
            found[f"{prefix}phone"] = reachable_phone(turn, phone)
        except InvalidDetailError as error:
            turn.say(error.message)
    if not prefix and (born := people.parse_birth_date(text, turn.today)):
        found["birth_date"] = born
    record(turn, found)
    if turn.state.stage is Stage.DETAILS and asked not in found:
        if name:
            # Any few words could be a name from abroad, so only the patient can tell.
            right = Choice(wording.NAME_IS_RIGHT, f"name:{name}", primary=True)
            turn.ask(wording.CHECK_NAME.format(name=name), right, Choice(wording.NAME_IS_WRONG, "retry"))
        elif found:
            turn.say(wording.NOTED)
    return bool(found or phone or name)


def take_name(turn: Turn, name: str) -> None:
    record(turn, {missing(turn) or "name": name})


def hear_correction(turn: Turn, text: str) -> bool:
    """번호가 틀렸어요, or the right detail itself: 010-9876-5432예요, 이름은 김안나예요."""
    named, meant = answers.details_named(text), people.correct_part(text)
    given = {
        "name": named == ["name"] and people.is_usual_korean_name(people.parse_name(meant) or ""),
        "phone": people.parse_phone(meant),
        # 27년 1월 13일 is more likely a day to come than a birth in 1927.
        "birth_date": ("birth_date" in named or not parse_wish(meant, turn.today))
        and people.parse_birth_date(meant, turn.today),
    }
    fields = [name for name, value in given.items() if value]
    if fields == ["phone"] and "보호자" in text and turn.state.details.guardian_phone:
        fields = ["guardian_phone"]
    if not (fields or answers.wants_other_details(text)):
        return False
    edit(turn, fields or named)
    if fields:
        hear_detail(turn, meant)
    return True


def explain(turn: Turn, text: str) -> bool:
    """Says what was wrong with a number, or why the details are asked for."""
    mistake = _MISTAKES.get((missing(turn) or "").removeprefix("guardian_"))
    if _is_asking_who(turn) and answers.asks_about_details(text):
        turn.say(wording.ABOUT_DETAILS)
    elif _is_asking_who(turn) and people.says_whose(text):
        turn.say(wording.NOTED)
    elif mistake and people.is_meant_as_a_number(text):
        turn.say(mistake)
    else:
        return False
    return True


def _name_in(turn: Turn, text: str) -> str | None:
    name = people.parse_name(text)
    if name is None or intents.parse_intent(text) or intents.parse_topics(text):
        return None
    if people.is_usual_korean_name(name) or name.isascii():
        return name
    assessment = turn.assess(text)
    is_symptom = assessment.kind is Kind.SYMPTOM and assessment.specialties[0].probability >= 0.5
    return None if is_symptom else name


def reachable_phone(turn: Turn, text: str) -> str:
    phone = patients.parse_phone(text)
    if turn.context.texting and not patients.is_mobile(phone):
        raise InvalidDetailError(wording.NEEDS_MOBILE)
    return phone


def consent(turn: Turn, agrees: bool) -> None:
    kind = ConsentKind(missing(turn) or "")
    if kind is ConsentKind.PERSONAL and not agrees:
        turn.say(wording.CONSENT_NEEDED)
        turn.drop_draft()
        turn.state.details = turn.state.earlier = Details()
        turn.go(Stage.MENU)
    else:
        record(turn, {kind: agrees})


def record(turn: Turn, found: dict[str, object]) -> None:
    """A birth date may turn a mild complaint into an emergency."""
    state = turn.state
    state.details = state.details.model_copy(update=found)
    if "birth_date" not in found or not state.details.birth_date:
        return
    state.case = state.case.aged((turn.today - state.details.birth_date).days)
    if not state.case.messages or alarms.sounds(turn, state.case):
        return
    consultation = turn.consult(state.case)
    if consultation.assessment.urgency is Urgency.WITHIN_24H and not state.urgent:
        consulting.show_urgency(turn, consultation)
        if state.slot and not scheduling.is_soon(turn, state.slot.start):
            turn.say(f"{wording.CHOSE_LATE} {wording.GO_ELSEWHERE}")


def edit(turn: Turn, fields: Sequence[str] = ()) -> None:
    """Asks again for these fields, or for all. Another name may be another person, who consents anew."""
    state = turn.state
    if "phone" in fields and state.details.guardian_phone == state.details.phone:
        # Texts go to the guardian, whose number was a copy of the wrong one.
        fields = [*fields, "guardian_phone"]
    wrong = dict.fromkeys(fields)
    state.earlier = state.earlier.model_copy(update=state.details.model_dump(exclude_none=True) | wrong)
    kept = state.details.model_dump(exclude=set(fields)) if fields and "name" not in fields else {}
    if "birth_date" in fields:
        kept |= {"guardian_name": None, "guardian_phone": None}
    state.details, state.code = Details.model_validate(kept), None
    turn.go(Stage.DETAILS)
