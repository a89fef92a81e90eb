"""The `annae` command: every module of `commands` is the subcommand of that name."""

import os
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

from annae_server import commands

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


class Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="annae")
def main() -> None:
    """A Korean symptom-triage and booking chat for clinics."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap a subcommand's imports, so that a missing library names what to install."""
    # Otherwise TensorFlow opens with a screen of alarming lines about CUDA.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        yield
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"This needs the `{extra}` extra ({error.name} is missing). "
            f"In Annae's folder, run: pip install '.[{extra}]'"
        ) from error


@contextmanager
def using(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Report a file's faults under its name: a table's, the system's and any others that are listed."""
    from annae_tables import TableError

    worded: tuple[type[Exception], ...] = (TableError, *faults)
    try:
        yield
    except worded as error:
        raise click.ClickException(f"{path}: {error}") from error
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror or error}") from error


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} is named twice, and would be overwritten.")
        if not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent}.")
        taken.add(path.resolve())
