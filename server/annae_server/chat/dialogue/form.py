"""The page's form, which answers all the questions of `details` at once."""

from collections.abc import Callable

from annae_nlp.text import MAX_CHARACTERS, clean
from annae_server.booking import patients
from annae_server.booking.errors import ConsentRequiredError, GuardianRequiredError, InvalidDetailError
from annae_server.chat import wording
from annae_server.chat.dialogue import alarms, details
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing import people
from annae_server.chat.protocol import Form
from annae_server.chat.state import Details, Stage
from annae_server.security.masking import mask_resident_numbers


def submit(turn: Turn, form: Form) -> None:
    state = turn.state
    values = {
        name: clean(mask_resident_numbers(clean(value[:MAX_CHARACTERS])))[:MAX_CHARACTERS]
        if isinstance(value, str)
        else value
        for name, value in form
    }
    for text in (str(values[name]) for name in details.QUESTIONS):
        # What the case holds already has had its alarm.
        if (
            any(map(str.isalpha, text))
            and text not in state.case.messages
            and alarms.sounds_for_any_text(turn, state.case, text)
        ):
            return
    if state.stage is not Stage.DETAILS:
        turn.say(wording.STALE_CHOICE)
        return

    found, errors = _parse(turn, Form.model_validate(values))
    state.details = Details()
    # Even a form with mistakes may reveal an infant's age.
    details.record(turn, found)
    if errors and state.stage is Stage.DETAILS:
        state.earlier, state.details = state.details, Details()
        turn.ask("\n".join(errors.values()), card=details.form_card(turn, values, errors))


def _parse(turn: Turn, form: Form) -> tuple[dict[str, object], dict[str, str]]:
    found: dict[str, object] = {}
    errors: dict[str, str] = {}

    def take(name: str, text: str, parse: Callable[[str], object]) -> None:
        try:
            found[name] = parse(text)
        except InvalidDetailError as error:
            explanation = error.message if text else details.QUESTIONS[name]
            errors[name] = wording.MASKED if people.has_masked_number(text) else explanation

    take("name", form.name, patients.parse_name)
    take("birth_date", form.birth_date, lambda text: patients.parse_birth_date(text, turn.today))
    take("phone", form.phone, lambda text: details.reachable_phone(turn, text))
    born = Details.model_validate(found).birth_date
    if born and patients.needs_guardian(born, turn.today):
        take("guardian_name", form.guardian_name, patients.parse_name)
        if not form.guardian_name:
            errors["guardian_name"] = GuardianRequiredError.message
        if form.guardian_phone or "phone" in found:
            take(
                "guardian_phone",
                form.guardian_phone or form.phone,
                lambda text: details.reachable_phone(turn, text),
            )
    if form.personal:
        found["personal"] = True
    else:
        errors["personal"] = ConsentRequiredError.message
    if turn.state.case.messages:
        found |= {"health": form.health, "training": form.training}
        if form.training and not form.health:
            errors["training"] = wording.TRAINING_NEEDS_HEALTH
    return found, errors
