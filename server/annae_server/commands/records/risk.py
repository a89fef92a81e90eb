"""Training, testing and using risk models."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annae_server.cli import OUTPUT_FILE, check_outputs
from annae_server.commands.records.shared import (
    OUTPUT_FOLDER,
    Command,
    csv_out,
    events_argument,
    folder_argument,
    html_out,
    names_option,
    number_option,
    protected,
    read_code_names,
    read_records,
    say,
    using,
)

if TYPE_CHECKING:
    from annae_analytics.records.cohort import Cohort
    from annae_analytics.records.evaluation import Trial

_COMPARED = "default,logistic,forest,boosting,cnn,gru,bigru-attention,retain"
_report = click.option("--report", type=OUTPUT_FILE, help="Also write an HTML report.")


def _study(command: Command) -> Command:
    """The options that say what to predict, and how large a network is."""
    options = [
        click.option("--target", required=True, help="Code prefixes, such as icd9:585 or kcd:N18,N19."),
        number_option("--gap-days", 0, 0, 3650, "Also drop the visits this close before the outcome."),
        click.option("--codes-only", is_flag=True, help="Leave out age, sex and length of stay."),
        number_option("--width", 48, 2, 1024, "A network's width."),
        number_option("--layers", 2, 1, 24, "Med-BERT's layers."),
        number_option("--heads", 2, 1, 32, "Med-BERT's attention heads."),
        number_option("--epochs", 20, 1, 1000, "The most that a network trains; it may stop sooner."),
        number_option("--pretrain-epochs", 10, 1, 1000, "For Med-BERT, word2vec and Med2Vec."),
        number_option(
            "--max-codes", 256, 1, 1024, "A network reads a patient's latest codes, up to this many."
        ),
        number_option("--seed", 0, 0, 10**9, "For the split and for training."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _sizes(ctx: click.Context, option: click.Parameter, value: str) -> list[int | None]:
    return [None if size == "all" else click.IntRange(10)(size) for size in map(str.strip, value.split(","))]


@click.command()
@events_argument
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder to save the model in.")
@click.option(
    "--model",
    default="default",
    help="Or logistic, forest, boosting, cnn, gru, bigru-attention, retain, medbert or medbert-gru.",
)
@_study
@number_option("--folds", 1, 0, 5, "Fifths of the patients to test on first, each in turn.")
def train(events: Path, out: Path, target: str, gap_days: int, folds: int, **options: Any) -> None:
    """Train a model of the risk that a code first appears."""
    from annae_analytics.records import evaluation, models, reports, store
    from annae_analytics.records.settings import Settings

    settings = Settings(**options)
    with using(out):
        store.check_writable(out, models.KIND)
    cohort, trial = _cohort(events, target, gap_days), None
    if folds:
        trial = evaluation.evaluate(cohort, settings, [settings.model], folds=folds, say=say)
        _show(trial)
    say(f"Training on all {len(cohort.labels):,} patients")
    model = models.Trainer(cohort, settings.seed).fit(settings)
    with using(out):
        model.save(out)
        (out / "report.html").unlink(missing_ok=True)
        if trial:
            reports.trial_report(cohort, trial).save(out / "report.html")
    click.echo(f"Saved the model in {out}")


@click.command()
@folder_argument
@events_argument
@csv_out
@click.option(
    "--reasons", type=OUTPUT_FILE, help="Also write a CSV of the codes and visits behind each risk."
)
@_report
@number_option("--top", 50, 1, 5000, "How many of the highest risks the report explains.")
@names_option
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

    check_outputs([out, reasons, report], protected(folder, events, names))
    with using(folder):
        model = RiskModel.load(folder)
    given = read_records(events)
    known = given.names | read_code_names(names)
    with using(events):
        risks, notes = model.score(given)
    for note in notes:
        say(f"Note: {note}")
    scored = list(zip(given.patients, risks.tolist(), strict=True))
    with using(out):
        write_csv(out, ["patient_id", "risk"], ((patient.id, f"{risk:.6f}") for patient, risk in scored))
    if reasons or report:
        from annae_analytics.records import reports
    if reasons:
        with using(reasons):
            reports.write_reasons(reasons, explain(model, given.patients), known, given.dated)
    if report:
        highest = [patient for patient, risk in sorted(scored, key=lambda pair: -pair[1]) if risk < 1][:top]
        explained = list(explain(model, highest))
        with using(report):
            reports.risk_report(model, risks, explained, known, given.dated, notes).save(report)
    click.echo(f"Wrote the risks of {len(scored):,} patients to {out}")


@click.command()
@events_argument
@csv_out
@_report
@click.option("--models", default=_COMPARED, help="A network may name its start, as in gru+med2vec.")
@click.option(
    "--sizes",
    default="all",
    callback=_sizes,
    help="Numbers of labelled patients to learn from, as in 500,2000,all.",
)
@_study
@number_option("--folds", 1, 1, 5, "Fifths of the patients to test on, each in turn.")
def compare(
    events: Path,
    out: Path,
    report: Path | None,
    models: str,
    sizes: list[int | None],
    target: str,
    gap_days: int,
    folds: int,
    **options: Any,
) -> None:
    """Test several models on the same patients."""
    from annae_analytics.records import evaluation, reports
    from annae_analytics.records.settings import Settings

    check_outputs([out, report], protected(events))
    chosen: list[Settings] = [Settings(model.strip(), **options) for model in models.split(",")]
    cohort = _cohort(events, target, gap_days)
    trial = evaluation.evaluate(cohort, chosen[0], [one.model for one in chosen], sizes, folds, say)
    _show(trial)
    with using(out):
        reports.write_trial(out, trial)
    if report:
        with using(report):
            reports.trial_report(cohort, trial).save(report)


@click.command()
@folder_argument
@events_argument
@click.option("--patient", required=True, help="The patient's id.")
@html_out
@names_option
def attention(folder: Path, events: Path, patient: str, out: Path, names: Path | None) -> None:
    """Show where FOLDER's network looks in one patient's history."""
    from annae_analytics.records.models import RiskModel
    from annae_analytics.records.reports import attention_report

    check_outputs([out], protected(folder, events, names))
    with using(folder):
        model = RiskModel.load(folder)
    given = read_records(events)
    found = next((one for one in given.patients if one.id == patient), None)
    if not found:
        raise click.ClickException(f"{events}: there is no patient '{patient}'")
    report = attention_report(model, found, given, given.names | read_code_names(names))
    with using(out):
        report.save(out)
    click.echo(f"Wrote {out}")


def _cohort(events: Path, target: str, gap_days: int) -> "Cohort":
    from annae_analytics.records.codes import Target
    from annae_analytics.records.cohort import build_cohort

    wanted = Target.parse(target)
    with using(events):
        cohort = build_cohort(read_records(events), wanted, gap_days)
    say(cohort.summary())
    return cohort


def _show(trial: "Trial") -> None:
    for run, (auroc, auprc, *_) in trial.estimates.items():
        click.echo(f"{run.model:24}{trial.sizes[run]:>9,} patients  AUROC {auroc}  AUPRC {auprc}")
