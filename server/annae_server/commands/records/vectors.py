"""Learning code vectors, and looking into them."""

from pathlib import Path
from typing import Any

import click

from annae_server.cli import check_outputs
from annae_server.commands.records.shared import (
    OUTPUT_FOLDER,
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


@click.command()
@events_argument
@click.option("--out", type=OUTPUT_FOLDER, required=True, help="The folder to save the vectors in.")
@names_option
@click.option("--method", type=click.Choice(["skip-gram", "cbow", "med2vec"]), default="skip-gram")
@click.option("--sentence", type=click.Choice(["patient", "visit", "period"]), default="patient")
@number_option(
    "--period", 365, 1, 36_500, "A period's length in days, or in visits where they have no dates."
)
@click.option("--systems", help="The code systems to use, as in kcd,drug. All by default.")
@number_option("--min-count", 5, 1, 10**9, "Leave out codes that occur less often.")
@click.option("--drop-repeats", is_flag=True, help="Keep a code only once in a sentence.")
@click.option("--shuffle/--no-shuffle", default=True, help="Reorder each visit's codes for each epoch.")
@number_option("--window", 10, 1, 1000, "How many codes on each side are context.")
@number_option("--size", 100, 2, 1024, "The numbers in a vector.")
@number_option("--epochs", 5, 1, 1000, "Passes over the records.")
@number_option("--seed", 0, 0, 10**9, "For shuffling and training.")
def embed(events: Path, out: Path, names: Path | None, systems: str | None, **options: Any) -> None:
    """Learn a vector for each code."""
    from dataclasses import asdict

    from annae_analytics.records import embeddings, reports, store
    from annae_analytics.records.codes import parse_system
    from annae_analytics.records.names import name_of

    choices = embeddings.Choices(
        systems=tuple(map(parse_system, systems.split(",") if systems else ())), **options
    )
    with using(out):
        store.check_writable(out, embeddings.KIND)
    named, given = read_code_names(names), read_records(events)
    vectors, known = embeddings.learn_vectors(given.patients, choices), given.names | named
    with using(out):
        own = {code: name for code in vectors.codes if (name := name_of(code, known))}
        vectors.save(out, {"choices": asdict(choices)}, own)
        vectors.write_codes(out / "codes.csv", own)
    if agreement := vectors.chapter_agreement():
        click.echo(reports.agreement_text(agreement))
    click.echo(f"Saved the vectors of {len(vectors.codes):,} codes in {out}")


@click.command()
@folder_argument
@click.argument("query")
@number_option("--count", 10, 1, 1000, "How many neighbours to list.")
@names_option
def nearest(folder: Path, query: str, count: int, names: Path | None) -> None:
    """List the codes nearest to QUERY: a code, or part of a name."""
    from annae_analytics.records.embeddings import CodeVectors
    from annae_analytics.records.names import described, search

    with using(folder):
        vectors, known = CodeVectors.load(folder)
    known |= read_code_names(names)
    found = search(query, vectors.codes, known)
    if not found:
        raise click.ClickException(f"No code with a vector is, or is named, '{query}'.")
    if len(found) > 1:
        others = "; ".join(described(code, known) for code in found[1:6])
        say(f"Note: {len(found):,} codes match, and this is the commonest. Others: {others}")
    click.echo(described(found[0], known))
    for code, cosine in vectors.nearest(found[0], count):
        click.echo(f"{cosine:7.3f}  {described(code, known)}")


@click.command("map")
@folder_argument
@html_out
@number_option("--count", 1000, 2, 10_000, "How many of the commonest codes to draw.")
@names_option
def draw_map(folder: Path, out: Path, count: int, names: Path | None) -> None:
    """Draw the codes of FOLDER in two dimensions."""
    from annae_analytics.records.embeddings import CodeVectors
    from annae_analytics.records.reports import map_report

    check_outputs([out], protected(folder, names))
    with using(folder):
        vectors, known = CodeVectors.load(folder)
    report = map_report(vectors, known | read_code_names(names), count)
    with using(out):
        report.save(out)
    click.echo(f"Wrote {out}")


@click.command()
@folder_argument
@events_argument
@csv_out
def patients(folder: Path, events: Path, out: Path) -> None:
    """Give each patient in EVENTS the sum of their codes' vectors."""
    from annae_analytics.records.embeddings import CodeVectors

    check_outputs([out], protected(folder, events))
    with using(folder):
        vectors, _ = CodeVectors.load(folder)
    given = read_records(events)
    with using(out):
        vectors.write_patients(out, given.patients)
    click.echo(f"Wrote the vectors of {len(given.patients):,} patients to {out}")
