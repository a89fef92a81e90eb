"""The grounds for a level of urgency: what the rules and the model each make of a case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from annae_nlp.assessment import Urgency
from annae_nlp.known import Known
from annae_nlp.model import Prediction
from annae_nlp.text import compact
from annae_nlp.urgency import learned
from annae_nlp.urgency.rules import RuleBook


@dataclass(frozen=True, slots=True)
class Sign:
    # Names the message that it rests on, so that a dismissed sign alarms again when it is said again.
    id: str
    level: Urgency
    crisis: bool = False
    reason: str | None = None

    @property
    def alarms(self) -> bool:
        return self.crisis or self.level.is_emergency


def rule_signs(rules: RuleBook, known: Known) -> Iterator[Sign]:
    fired = rules.fired(known.facts)
    if len(known.told) > 1 or known.given:
        # Nothing said elsewhere can silence a rule that one message fired.
        for facts in known.told:
            fired = rules.fired(facts | known.given) | fired
    for label, facts in known.confirmed.items():
        for rule in rules.fired(facts):
            if rule.alarms:
                fired.pop(rule, None)
                yield Sign(f"{rule.id}@answer", rule.level, rule.crisis, label)
    for rule, grounds in fired.items():
        latest = max((n for n, facts in enumerate(known.told) if not facts.isdisjoint(grounds)), default=0)
        reason = None if rule.level is Urgency.ROUTINE else rule.reason
        yield Sign(f"{rule.id}@{latest}", rule.level, rule.crisis, reason)


def model_signs(
    predict: Callable[[str], Prediction], messages: Sequence[str], whole: Prediction
) -> Iterator[Sign]:
    worded = [(n, message) for n, message in enumerate(messages) if not learned.is_bare(compact(message))]
    if worded and len(messages) > 1:
        yield from _alarms("model", whole, learned.IN_A_CONVERSATION, learned.IN_A_CONVERSATION)
    for n, message in worded:
        alone = whole if len(messages) == 1 else predict(message)
        yield from _alarms(f"model@{n}", alone, *learned.thresholds(alone))
        if not learned.doubts(alone, learned.DOUBT_FOR_PIECES):
            continue
        for piece in learned.pieces(compact(message)):
            yield from _alarms(
                f"model@{n}", predict(piece), learned.EMERGENCY_IN_A_PIECE, learned.CRISIS_IN_A_PIECE
            )


def _alarms(sign_id: str, prediction: Prediction, emergency: float, crisis: float) -> Iterator[Sign]:
    if learned.emergency(prediction.urgency) >= emergency:
        yield Sign(sign_id, learned.emergency_level(prediction.urgency))
    if prediction.crisis >= crisis:
        yield Sign(f"{sign_id}:crisis", Urgency.WITHIN_24H, crisis=True)
