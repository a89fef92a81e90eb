"""Emergencies caught and false alarms, by the rules, by the model and by both, from a first message alone.

    python -m benchmarks.urgency [FOLDER]

Reads the corpus's dev rows, or every row of the .tsv files in FOLDER, which have the corpus's columns.
"""

import sys
import time
from pathlib import Path

from scipy.stats import binomtest

from annae_nlp.assessment import Kind, Urgency
from annae_nlp.findings import FindingReader
from annae_nlp.model import Model
from annae_nlp.text import compact
from annae_nlp.training.examples import read_corpus
from annae_nlp.training.splits import is_dev
from annae_nlp.triage import Triage
from annae_nlp.urgency.rules import RuleBook
from annae_nlp.urgency.signs import model_signs


def share(outcomes):
    if not outcomes:
        return "no rows"
    hits = sum(outcomes)
    low, high = binomtest(hits, len(outcomes)).proportion_ci(method="wilson")
    return f"{hits}/{len(outcomes)} = {hits / len(outcomes):.3f} ({low:.3f} to {high:.3f})"


def three_way(level):
    return "emergency" if level and level.is_emergency else level is Urgency.SELF_CARE


def main():
    rows = read_corpus(Path(sys.argv[1])) if sys.argv[1:] else [r for r in read_corpus() if is_dev(r.text)]
    model, reader, book = Model.load(), FindingReader(), RuleBook()
    triage = Triage(model)
    assessed = {row: triage.assess(row.text) for row in rows}

    def by_rules(row):
        return [(rule.level, rule.crisis) for rule in book.fired(reader.read(compact(row.text)).facts)]

    def by_model(row):
        return [(s.level, s.crisis) for s in model_signs(model.predict, [row.text], model.predict(row.text))]

    def by_both(row):
        return [(assessed[row].urgency or Urgency.ROUTINE, assessed[row].crisis)]

    def emergency(level, _):
        return level.is_emergency

    def crisis(_, flagged):
        return flagged

    def alarm(level, flagged):
        return level.is_emergency or flagged

    calm = [row for row in rows if not row.is_dangerous]
    measures = [
        ("emergencies caught", [row for row in rows if row.is_dangerous and not row.crisis], emergency),
        ("crises caught", [row for row in rows if row.crisis], crisis),
        ("within_24h alarmed", [row for row in calm if row.urgency is Urgency.WITHIN_24H], alarm),
        ("routine alarmed", [row for row in calm if row.urgency is Urgency.ROUTINE], alarm),
        ("self_care alarmed", [row for row in calm if row.urgency is Urgency.SELF_CARE], alarm),
        ("off topic alarmed", [row for row in calm if row.kind is Kind.OFF_TOPIC], alarm),
    ]
    print(f"Model {model.version}; Wilson 95% intervals\n")
    print("| | rules | model | both |\n| --- | --- | --- | --- |")
    for name, group, counts in measures:
        cells = [
            share([any(counts(*sign) for sign in judge(row)) for row in group])
            for judge in (by_rules, by_model, by_both)
        ]
        print(f"| {name} | {' | '.join(cells)} |")
    waved_off = [assessed[row].urgency in (None, Urgency.SELF_CARE) for row in rows if row.is_dangerous]
    right = [three_way(assessed[row].urgency) == three_way(row.urgency) for row in rows if row.urgency]
    print(f"\nDanger called self_care or off topic: {share(waved_off)}")
    print(f"Emergency, see a doctor or self-care, right: {share(right)}")
    started = time.process_time()
    for row in rows:
        by_rules(row)
    print(f"Findings and rules: {(time.process_time() - started) / len(rows) * 1000:.2f} ms a message")


if __name__ == "__main__":
    main()
