from pathlib import Path

import click

from annae_server.cli import using


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Assess each line of this file; - is standard input.",
)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="ANNAE_MODEL_DIR",
    help="A folder written by `annae train`.",
)
def triage(words: tuple[str, ...], file: str | None, model: Path | None) -> None:
    """Assess a Korean message, and print a line of JSON.

    A line that cannot be assessed gives {"error": ...} in its place, and the exit status is then 1.
    """
    if bool(words) == (file is not None):
        raise click.UsageError("Give either TEXT or --file.")
    import orjson

    from annae_nlp.model import ModelError
    from annae_nlp.text import MessageError
    from annae_nlp.triage import Triage

    messages = [" ".join(words)] if file is None else _lines(file)
    try:
        assessor = Triage.load(model)
    except ModelError as error:
        raise click.ClickException(str(error)) from error

    refused = 0
    for number, message in enumerate(messages, 1):
        try:
            result = assessor.assess(message).to_json()
        except MessageError as error:
            refused += 1
            result = {"error": f"{error}; in an emergency, call 119"}
            if file:
                click.echo(f"line {number}: {result['error']}", err=True)
        click.echo(orjson.dumps(result))
    if refused:
        raise click.exceptions.Exit(1)


def _lines(file: str) -> list[str]:
    """Blank lines at the end are an editor's, not messages."""
    from annae_tables import text_lines

    with using(Path(file)), click.open_file(file, "rb") as source:
        text = "".join(text_lines(source.read())).rstrip()
    if not text:
        raise click.ClickException(f"{file} holds no message.")
    return text.split("\n")
