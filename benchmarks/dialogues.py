"""What follow-up questions add, in dialogues simulated from the corpus's dev rows.

    python -m benchmarks.dialogues

The simulated patient opens with the whole row, its first half, or only 몸이 안 좋아요, and then taps:
- a danger sign, if it fires a rule that the whole row's text also fires, else 해당 없어요. This patient knows
  only what the rules can read, so the gain in recall is a low estimate. The high one counts every dangerous
  row that was asked about danger at all;
- the age that the row states, else an adult's;
- for any other question an option that fits the row's specialty label, but one time in five 잘 모르겠어요 and
  one in ten any option. Real patients will answer less aptly, so the gain in accuracy is an optimistic one.
"""

import random

from annae_nlp.assessment import Kind
from annae_nlp.case import Case
from annae_nlp.findings import FindingReader
from annae_nlp.questions import UNSURE, Purpose, question
from annae_nlp.text import compact
from annae_nlp.training.examples import read_corpus
from annae_nlp.training.splits import is_dev
from annae_nlp.triage import Triage
from annae_nlp.urgency.rules import RuleBook
from benchmarks.urgency import share

READER, BOOK = FindingReader(), RuleBook()
OPENINGS = {
    "whole row": lambda text: text,
    "first half": lambda text: " ".join(text.split()[: (len(text.split()) + 1) // 2]),
    "vague": lambda _: "몸이 안 좋아요",
}


def alarms(facts):
    return {rule for rule in BOOK.fired(facts) if rule.alarms}


def tap(asked, row, findings, rng):
    if asked.purpose is Purpose.DANGER:
        held = [o for o in asked.options if alarms(READER.facts_of(o.findings)) & alarms(findings.facts)]
        return held[0].id if held else "none"
    if asked.purpose is Purpose.PATIENT:
        age = max(findings.ages, default=40 * 365)
        return min(asked.options[:-1], key=lambda option: abs(option.age_days - age) / (age + 1)).id
    fitting = [option for option in asked.options if row.specialties[0] in option.specialties]
    chance = rng.random()
    if chance < 0.1:
        return rng.choice(asked.options).id
    return rng.choice(fitting).id if fitting and chance >= 0.3 else UNSURE


def converse(triage, row, opening, rng):
    findings = READER.read(compact(row.text))
    case = Case().told(opening)
    first = last = triage.consult(case)
    while last.question:
        case = case.answered(last.question.id, tap(last.question, row, findings, rng))
        last = triage.consult(case)
    return first, last, [question(asked).purpose for asked, _ in case.answers]


def main():
    triage = Triage.load()
    rows = [row for row in read_corpus() if is_dev(row.text) and row.kind is Kind.SYMPTOM and row.specialties]
    print("| opening | measure | before questions | after |\n| --- | --- | --- | --- |")
    for name, open_with in OPENINGS.items():
        rng = random.Random(0)
        talks = [(row, *converse(triage, row, open_with(row.text), rng)) for row in rows]
        calm = [talk for talk in talks if not talk[0].is_dangerous]
        measures = {
            "first choice accepted": (
                calm,
                lambda r, c: c.assessment.specialties[0].specialty in r.specialties,
            ),
            "danger caught": ([talk for talk in talks if talk[0].is_dangerous], lambda _, c: c.alarm),
            "others alarmed": (calm, lambda _, c: c.alarm),
        }
        for measure, (group, holds) in measures.items():
            before = share([holds(row, first) for row, first, _, _ in group])
            after = share([holds(row, last) for row, _, last, _ in group])
            print(f"| {name} | {measure} | {before} | {after} |")
        reached = [last.alarm or Purpose.DANGER in asked for row, _, last, asked in talks if row.is_dangerous]
        print(f"| {name} | danger caught or asked about | | {share(reached)} |")
        print(f"| {name} | questions a dialogue | | {sum(len(talk[3]) for talk in talks) / len(talks):.2f} |")


if __name__ == "__main__":
    main()
