"""The options and readers that the commands of `annae records` share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annae_server import cli
from annae_server.cli import INPUT_FILE, OUTPUT_FILE

if TYPE_CHECKING:
    from annae_analytics.records.patients import Records

Command = Callable[..., Any]
OUTPUT_FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)

events_argument = click.argument("events", type=click.Path(exists=True, path_type=Path))
folder_argument = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
csv_out = click.option("--out", type=OUTPUT_FILE, required=True, help="The CSV file to write.")
html_out = click.option("--out", type=OUTPUT_FILE, required=True, help="The HTML file to write.")
names_option = click.option("--names", type=INPUT_FILE, help="A table of code names.")


def number_option(
    name: str, default: int | None, least: int, most: int, meaning: str
) -> Callable[[Command], Command]:
    return click.option(name, type=click.IntRange(least, most), default=default, help=meaning)


def using(path: Path) -> AbstractContextManager[None]:
    from annae_analytics.records.patients import RecordsError

    return cli.using(path, RecordsError)


def protected(*paths: Path | None) -> list[Path]:
    """What an output must not replace: the inputs, and a saved folder's own two files."""
    own = ("manifest.json", "arrays.npz")
    return [file for path in filter(None, paths) for file in (path, *(path / name for name in own))]


def say(line: str) -> None:
    click.echo(line, err=True)


def read_records(events: Path) -> "Records":
    from annae_analytics.records.events import read_events
    from annae_analytics.records.omop import is_omop, read_omop

    with using(events):
        given = read_omop(events) if is_omop(events) else read_events(events)
    for note in given.notes:
        say(f"Note: {note}")
    return given


def read_code_names(path: Path | None) -> dict[str, str]:
    from annae_analytics.records.names import read_names

    if not path:
        return {}
    with using(path):
        return read_names(path)
