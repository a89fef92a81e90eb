import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annae_server.cli import INPUT_FILE, OUTPUT_FILE, check_outputs, needs_extra, reading

if TYPE_CHECKING:
    from annae_analytics.records.cohort import Cohort
    from annae_analytics.records.evaluation import Trial
    from annae_analytics.records.patients import Records

_Command = Callable[..., Any]
_FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
_COMPARED = "default,logistic,forest,boosting,cnn,gru,bigru-attention,retain"

_events = click.argument("events", type=click.Path(exists=True, path_type=Path))
_saved = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
_csv = click.option("--out", type=OUTPUT_FILE, required=True, help="The CSV file to write.")
_html = click.option("--out", type=OUTPUT_FILE, required=True, help="The HTML file to write.")
_report = click.option("--report", type=OUTPUT_FILE, help="Also write an HTML report.")
_names = click.option("--names", type=INPUT_FILE, help="A table of code names.")


def _number(
    name: str, default: int | None, least: int, most: int, meaning: str
) -> Callable[[_Command], _Command]:
    return click.option(name, type=click.IntRange(least, most), default=default, help=meaning)


def _study(command: _Command) -> _Command:
    """The options that say what to predict, and how large a network is."""
    options = [
        click.option("--target", required=True, help="Code prefixes, such as icd9:585 or kcd:N18,N19."),
        _number("--gap-days", 0, 0, 3650, "Also drop the visits this close before the outcome."),
        click.option("--codes-only", is_flag=True, help="Leave out age, sex and length of stay."),
        _number("--width", 48, 2, 1024, "A network's width."),
        _number("--layers", 2, 1, 24, "Med-BERT's layers."),
        _number("--heads", 2, 1, 32, "Med-BERT's attention heads."),
        _number("--epochs", 20, 1, 1000, "The most that a network trains; it may stop sooner."),
        _number("--pretrain-epochs", 10, 1, 1000, "For Med-BERT, word2vec and Med2Vec."),
        _number("--max-codes", 256, 1, 1024, "A network reads a patient's latest codes, up to this many."),
        _number("--seed", 0, 0, 10**9, "For the split and for training."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Without these, TensorFlow opens with a screen of alarming lines about CUDA and oneDNN.
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
        with needs_extra("analytics"), _using(None):
            return super().invoke(ctx)


@click.group(cls=_Group, context_settings={"show_default": True})
def records() -> None:
    """Learn code embeddings and risk models from coded records.

    EVENTS is a table with one code a row, or a folder or zip file of OMOP CDM tables.
    """


@records.command()
@_events
@click.option("--out", type=_FOLDER, required=True, help="The folder to save the model in.")
@click.option(
    "--model",
    default="default",
    help="Or logistic, forest, boosting, cnn, gru, bigru-attention, retain, medbert or medbert-gru.",
)
@_study
@_number("--folds", 1, 0, 5, "Fifths of the patients to test on first, each in turn.")
def train(events: Path, out: Path, target: str, gap_days: int, folds: int, **options: Any) -> None:
    """Train a model of the risk that a code first appears."""
    from annae_analytics.records import evaluation, models, reports, store
    from annae_analytics.records.settings import Settings

    settings = Settings(**options)
    with _using(out):
        store.check_writable(out, models.KIND)
    cohort, trial = _cohort(events, target, gap_days), None
    if folds:
        trial = evaluation.evaluate(cohort, settings, [settings.model], folds=folds, say=_say)
        _show(trial)
    _say(f"Training on all {len(cohort.labels):,} patients")
    model = models.Trainer(cohort, settings.seed).fit(settings)
    with _using(out):
        model.save(out)
        (out / "report.html").unlink(missing_ok=True)
        if trial:
            reports.trial_report(cohort, trial).save(out / "report.html")
    click.echo(f"Saved the model in {out}")


@records.command()
@_saved
@_events
@_csv
@click.option(
    "--reasons", type=OUTPUT_FILE, help="Also write a CSV of the codes and visits behind each risk."
)
@_report
@_number("--top", 50, 1, 5000, "How many of the highest risks the report explains.")
@_names
def score(
    folder: Path,
    events: Path,
    out: Path,
    reasons: Path | None,
    report: Path | None,
    top: int,
    names: Path | None,
) -> None:
    """Give each patient in EVENTS a risk, by the model in FOLDER."""
    from annae_analytics.records.models import RiskModel
    from annae_analytics.records.reasons import explain
    from annae_tables.report import write_csv

    check_outputs([out, reasons, report], _files(folder, events, names))
    with _using(folder):
        model = RiskModel.load(folder)
    given = _read(events)
    known = given.names | _read_names(names)
    with _using(events):
        risks, notes = model.score(given)
    for note in notes:
        _say(f"Note: {note}")
    scored = list(zip(given.patients, risks.tolist(), strict=True))
    with _using(out):
        write_csv(out, ["patient_id", "risk"], ((patient.id, f"{risk:.6f}") for patient, risk in scored))
    if reasons or report:
        from annae_analytics.records import reports
    if reasons:
        with _using(reasons):
            reports.write_reasons(reasons, explain(model, given.patients), known, given.dated)
    if report:
        highest = [patient for patient, risk in sorted(scored, key=lambda pair: -pair[1]) if risk < 1][:top]
        explained = list(explain(model, highest))
        with _using(report):
            reports.risk_report(model, risks, explained, known, given.dated, notes).save(report)
    click.echo(f"Wrote the risks of {len(scored):,} patients to {out}")


@records.command()
@_events
@_csv
@_report
@click.option("--models", default=_COMPARED, help="A network may name its start, as in gru+med2vec.")
@click.option(
    "--sizes", default="all", help="Numbers of labelled patients to learn from, as in 500,2000,all."
)
@_study
@_number("--folds", 1, 1, 5, "Fifths of the patients to test on, each in turn.")
def compare(
    events: Path,
    out: Path,
    report: Path | None,
    models: str,
    sizes: str,
    target: str,
    gap_days: int,
    folds: int,
    **options: Any,
) -> None:
    """Test several models on the same patients."""
    from annae_analytics.records import evaluation, reports
    from annae_analytics.records.settings import Settings

    check_outputs([out, report], _files(events))
    chosen: list[Settings] = [Settings(model.strip(), **options) for model in models.split(",")]
    counts = [None if size.strip() == "all" else click.IntRange(10)(size) for size in sizes.split(",")]
    cohort = _cohort(events, target, gap_days)
    trial = evaluation.evaluate(cohort, chosen[0], [one.model for one in chosen], counts, folds, _say)
    _show(trial)
    with _using(out):
        reports.write_trial(out, trial)
    if report:
        with _using(report):
            reports.trial_report(cohort, trial).save(report)


@records.command()
@_saved
@_events
@click.option("--patient", required=True, help="The patient's id.")
@_html
@_names
def attention(folder: Path, events: Path, patient: str, out: Path, names: Path | None) -> None:
    """Show where FOLDER's network looks in one patient's history."""
    from annae_analytics.records.models import RiskModel
    from annae_analytics.records.reports import attention_report

    check_outputs([out], _files(folder, events, names))
    with _using(folder):
        model = RiskModel.load(folder)
    given = _read(events)
    found = next((one for one in given.patients if one.id == patient), None)
    if not found:
        raise click.ClickException(f"{events}: there is no patient '{patient}'")
    report = attention_report(model, found, given, given.names | _read_names(names))
    with _using(out):
        report.save(out)
    click.echo(f"Wrote {out}")


@records.command()
@_events
@click.option("--out", type=_FOLDER, required=True, help="The folder to save the vectors in.")
@_names
@click.option("--method", type=click.Choice(["skip-gram", "cbow", "med2vec"]), default="skip-gram")
@click.option("--sentence", type=click.Choice(["patient", "visit", "period"]), default="patient")
@_number("--period", 365, 1, 36_500, "A period's length in days, or in visits where they have no dates.")
@click.option("--systems", help="The code systems to use, as in kcd,drug. All by default.")
@_number("--min-count", 5, 1, 10**9, "Leave out codes that occur less often.")
@click.option("--drop-repeats", is_flag=True, help="Keep a code only once in a sentence.")
@click.option("--shuffle/--no-shuffle", default=True, help="Reorder each visit's codes for each epoch.")
@_number("--window", 10, 1, 1000, "How many codes on each side are context.")
@_number("--size", 100, 2, 1024, "The numbers in a vector.")
@_number("--epochs", 5, 1, 1000, "Passes over the records.")
@_number("--seed", 0, 0, 10**9, "For shuffling and training.")
def embed(events: Path, out: Path, names: Path | None, systems: str | None, **options: Any) -> None:
    """Learn a vector for each code."""
    from dataclasses import asdict

    from annae_analytics.records import embeddings, reports, store
    from annae_analytics.records.codes import parse_system
    from annae_analytics.records.names import name_of

    choices = embeddings.Choices(
        systems=tuple(map(parse_system, systems.split(",") if systems else ())), **options
    )
    with _using(out):
        store.check_writable(out, embeddings.KIND)
    named, given = _read_names(names), _read(events)
    vectors, known = embeddings.learn_vectors(given.patients, choices), given.names | named
    with _using(out):
        own = {code: name for code in vectors.codes if (name := name_of(code, known))}
        vectors.save(out, {"choices": asdict(choices)}, own)
        vectors.write_codes(out / "codes.csv", own)
    if agreement := vectors.chapter_agreement():
        click.echo(reports.agreement_text(agreement))
    click.echo(f"Saved the vectors of {len(vectors.codes):,} codes in {out}")


@records.command()
@_saved
@click.argument("query")
@_number("--count", 10, 1, 1000, "How many neighbours to list.")
@_names
def nearest(folder: Path, query: str, count: int, names: Path | None) -> None:
    """List the codes nearest to QUERY: a code, or part of a name."""
    from annae_analytics.records.embeddings import CodeVectors
    from annae_analytics.records.names import described, search

    with _using(folder):
        vectors, known = CodeVectors.load(folder)
    known |= _read_names(names)
    found = search(query, vectors.codes, known)
    if not found:
        raise click.ClickException(f"No code with a vector is, or is named, '{query}'.")
    if len(found) > 1:
        others = "; ".join(described(code, known) for code in found[1:6])
        _say(f"Note: {len(found):,} codes match, and this is the commonest. Others: {others}")
    click.echo(described(found[0], known))
    for code, cosine in vectors.nearest(found[0], count):
        click.echo(f"{cosine:7.3f}  {described(code, known)}")


@records.command("map")
@_saved
@_html
@_number("--count", 1000, 2, 10_000, "How many of the commonest codes to draw.")
@_names
def draw_map(folder: Path, out: Path, count: int, names: Path | None) -> None:
    """Draw the codes of FOLDER in two dimensions."""
    from annae_analytics.records.embeddings import CodeVectors
    from annae_analytics.records.reports import map_report

    check_outputs([out], _files(folder, names))
    with _using(folder):
        vectors, known = CodeVectors.load(folder)
    report = map_report(vectors, known | _read_names(names), count)
    with _using(out):
        report.save(out)
    click.echo(f"Wrote {out}")


@records.command()
@_saved
@_events
@_csv
def patients(folder: Path, events: Path, out: Path) -> None:
    """Give each patient in EVENTS the sum of their codes' vectors."""
    from annae_analytics.records.embeddings import CodeVectors

    check_outputs([out], _files(folder, events))
    with _using(folder):
        vectors, _ = CodeVectors.load(folder)
    given = _read(events)
    with _using(out):
        vectors.write_patients(out, given.patients)
    click.echo(f"Wrote the vectors of {len(given.patients):,} patients to {out}")


@contextmanager
def _using(path: Path | None) -> Iterator[None]:
    from annae_analytics.records.patients import RecordsError

    try:
        with reading(path) if path else nullcontext():
            yield
    except RecordsError as error:
        raise click.ClickException(f"{path}: {error}" if path else str(error)) from error


def _files(*paths: Path | None) -> list[Path]:
    """What an output must not replace: the inputs, and a saved folder's own two files."""
    own = ("manifest.json", "arrays.npz")
    return [file for path in filter(None, paths) for file in (path, *(path / name for name in own))]


def _say(line: str) -> None:
    click.echo(line, err=True)


def _read(events: Path) -> "Records":
    from annae_analytics.records.events import read_events
    from annae_analytics.records.omop import is_omop, read_omop

    with _using(events):
        given = read_omop(events) if is_omop(events) else read_events(events)
    for note in given.notes:
        _say(f"Note: {note}")
    return given


def _read_names(path: Path | None) -> dict[str, str]:
    from annae_analytics.records.names import read_names

    if not path:
        return {}
    with _using(path):
        return read_names(path)


def _cohort(events: Path, target: str, gap_days: int) -> "Cohort":
    from annae_analytics.records.codes import Target
    from annae_analytics.records.cohort import build_cohort

    wanted = Target.parse(target)
    with _using(events):
        cohort = build_cohort(_read(events), wanted, gap_days)
    _say(cohort.summary())
    return cohort


def _show(trial: "Trial") -> None:
    for run, (auroc, auprc, *_) in trial.estimates.items():
        click.echo(f"{run.model:24}{trial.sizes[run]:>9,} patients  AUROC {auroc}  AUPRC {auprc}")
