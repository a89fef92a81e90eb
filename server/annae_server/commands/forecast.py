from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annae_server.cli import INPUT_FILE, OUTPUT_FILE, check_outputs, needs_extra, using

if TYPE_CHECKING:
    from annae_analytics.forecast.visits import Series, Visits
    from annae_analytics.forecast.weather import Weather

_WEATHER_HELP = "Daily weather by station or province."
_counts = click.argument("counts", type=INPUT_FILE)
_weather = click.option("--weather", type=INPUT_FILE, help=_WEATHER_HELP)
_out = click.option("--out", type=OUTPUT_FILE, required=True, help="The CSV file to write.")
_report = click.option("--report", type=OUTPUT_FILE, help="Also write an HTML report with charts.")
_absent = click.option("--absent-is-zero", is_flag=True, help="A date without a row had no visits.")
_steps = click.option(
    "--lstm-steps",
    type=click.IntRange(1),
    default=1500,
    show_default=True,
    help="Batches the LSTM learns from.",
)


@click.group()
def forecast() -> None:
    """Forecast weekly visits from history, holidays and weather."""


@forecast.command()
@_counts
@_out
@_report
@_weather
@_absent
@click.option("--weeks", type=click.IntRange(1, 4), default=4, show_default=True, help="How far ahead.")
def predict(
    counts: Path, out: Path, report: Path | None, weather: Path | None, absent_is_zero: bool, weeks: int
) -> None:
    """Forecast the weeks after the last complete one in COUNTS."""
    check_outputs([out, report], [counts, weather])
    with needs_extra("forecast"):
        from annae_analytics.forecast import reports, runs
    visits, readings, notes = _read(counts, weather, absent_is_zero)
    with _using(counts):
        run = runs.predict(visits, weeks, readings)
    notes += _told(run.notes)
    with using(out):
        run.save(out)
    if report:
        with using(report):
            reports.prediction_report(run, notes).save(report)
    click.echo(f"Wrote the weeks of {visits.week(run.weeks[0])} to {visits.week(run.weeks[-1])} to {out}")


@forecast.command()
@_counts
@click.option("--test-year", type=click.IntRange(1990, 2079), required=True, help="The year to forecast.")
@_out
@_report
@_weather
@_absent
@click.option("--horizon", type=click.IntRange(1, 4), default=1, show_default=True, help="Weeks ahead.")
@click.option("--paper", is_flag=True, help="Add the paper's GEE and LSTM; needs --weather.")
@_steps
def backtest(
    counts: Path,
    test_year: int,
    out: Path,
    report: Path | None,
    weather: Path | None,
    absent_is_zero: bool,
    horizon: int,
    paper: bool,
    lstm_steps: int,
) -> None:
    """Forecast a past year, and score the models.

    Each week is forecast from what was known before it.
    """
    if paper and not weather:
        raise click.UsageError("The paper's models learn from weather: give --weather.")
    check_outputs([out, report], [counts, weather])
    with needs_extra("forecast"):
        from annae_analytics.forecast import reports, runs
    visits, readings, notes = _read(counts, weather, absent_is_zero)
    with _using(counts):
        run = runs.backtest(visits, test_year, horizon, readings)
        if paper and readings:
            with needs_extra("analytics"):
                runs.add_paper_models(run, horizon, readings, lstm_steps)
    notes += _told(run.notes)
    with using(out):
        run.save(out)
    if report:
        with using(report):
            reports.backtest_report(run, horizon, notes).save(report)
    for model, error, coverage in reports.scores(run):
        covered = f", interval coverage {coverage:.1%}" if coverage >= 0 else ""
        remark = " (not a forecast)" if model.endswith(runs.OBSERVED) else ""
        click.echo(
            f"{model:26}" + (f"error {error:.2%}{covered}{remark}" if error >= 0 else "nothing to score")
        )


@forecast.command()
@click.argument("visits", type=INPUT_FILE)
@click.option(
    "--disease", required=True, help="Code prefixes of the disease of interest, such as J or J45,J46."
)
@click.option("--weather", type=INPUT_FILE, required=True, help=_WEATHER_HELP)
@_out
@_report
@_steps
def patients(
    visits: Path, disease: str, weather: Path, out: Path, report: Path | None, lstm_steps: int
) -> None:
    """Run the paper's per-patient study.

    VISITS has a row for each visit.
    """
    prefixes = tuple(disease.replace(",", " ").split())
    if not prefixes:
        raise click.UsageError("--disease names no code.")
    check_outputs([out, report], [visits, weather])
    from annae_analytics.forecast.paper.claims import OF_INTEREST, STATES, read_panel

    with _using(visits):
        panel, notes = read_panel(visits, prefixes)
    _told(notes)
    if OF_INTEREST not in panel.states:
        raise click.ClickException(f"{visits}: no code starts with {' or '.join(prefixes)}")
    readings = _read_weather(weather, panel.groups, panel.first_week, panel.states.shape[1], notes)
    with needs_extra("analytics"):
        from annae_analytics.forecast.paper.patients import study
        from annae_analytics.forecast.reports import study_report
        from annae_analytics.forecast.scores import criteria
    with _using(visits):
        result = study(panel, readings, lstm_steps)
    with using(out):
        result.save(out)
    if report:
        with using(report):
            study_report(result, STATES, notes).save(report)
    for model, counts in result.predicted.items():
        values = (
            f"C{number} {value:,.0f}" for number, value in enumerate(criteria(result.actual, counts), 1)
        )
        click.echo(f"{model:26}{'  '.join(values)}")


def _using(path: Path) -> AbstractContextManager[None]:
    from annae_analytics.forecast.visits import ForecastError

    return using(path, ForecastError)


def _told(notes: list[str]) -> list[str]:
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    return notes


def _read(
    counts: Path, weather: Path | None, absent_is_zero: bool
) -> tuple["Visits", "Weather | None", list[str]]:
    from annae_analytics.forecast.counts import read_visits

    with _using(counts):
        visits, notes = read_visits(counts, absent_is_zero=absent_is_zero)
    _told(notes)
    if not weather:
        return visits, None, notes
    return visits, _read_weather(weather, visits.series, visits.first_week, visits.week_count, notes), notes


def _read_weather(
    path: Path, series: Sequence["Series"], first_week: date, weeks: int, notes: list[str]
) -> "Weather":
    from annae_analytics.forecast.weather import read_weather

    with _using(path):
        weather, found = read_weather(path, [one.region for one in series], first_week, weeks)
    notes += _told(found)
    return weather
