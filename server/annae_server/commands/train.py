from pathlib import Path

import click

from annae_server.cli import INPUT_FILE, check_outputs, needs_extra, using


@click.command()
@click.argument("tables", nargs=-1, type=INPUT_FILE)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The model's folder.")
@click.option("--family", type=click.Choice(["bilstm", "bert"]), default="bilstm", show_default=True)
@click.option(
    "--bert",
    metavar="NAME",
    help="A Hugging Face name or folder: the BERT to fine-tune, or a BiLSTM's teacher.",
)
@click.option(
    "--teacher-weights",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A *.weights.h5 file that keeps the fine-tuned teacher, so that a later run need not train it.",
)
@click.option(
    "--small-talk",
    type=INPUT_FILE,
    help="Everyday chat in a column `Q` or `text`, to learn what is off topic.",
)
@click.option("--epochs", type=click.IntRange(1, 100), help="[default: 8 for a BiLSTM, 4 for a BERT]")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@click.option("--check", is_flag=True, help="Only read the tables, and count their rows by specialty.")
def train(
    tables: tuple[Path, ...],
    out: Path | None,
    family: str,
    bert: str | None,
    teacher_weights: Path | None,
    small_talk: Path | None,
    epochs: int | None,
    seed: int,
    check: bool,
) -> None:
    """Train a model on Annae's own corpus and on TABLES.

    A table is CSV or xlsx with the columns `text` and `specialty` (an id or a Korean name).
    """
    import json
    from collections import Counter

    from annae_nlp.training.examples import read_corpus, read_labelled

    if teacher_weights and not teacher_weights.name.endswith(".weights.h5"):
        raise click.BadParameter("its name must end in .weights.h5", param_hint="--teacher-weights")
    if teacher_weights and not (bert and family == "bilstm"):
        raise click.UsageError("--teacher-weights keeps a BiLSTM's teacher, which --bert names.")
    if bert and family == "bilstm" and not tables:
        raise click.UsageError("A teacher learns from TABLES: give one, or leave out --bert.")
    check_outputs([teacher_weights], tables)
    table = []
    for path in tables:
        with using(path):
            table += read_labelled(path)
    if check:
        click.echo(json.dumps(Counter(row.specialties[0] for row in table), indent=2, sort_keys=True))
        return
    if out is None:
        raise click.UsageError("Give --out, or --check.")
    with using(out):
        out.mkdir(parents=True, exist_ok=True)  # Now, so that a wrong path does not cost a training run.

    with needs_extra("train"):
        from annae_nlp.training import recipe
        from annae_nlp.training.small_talk import read_small_talk
    corpus, chat = read_corpus(), []
    if small_talk:
        with using(small_talk):
            chat = read_small_talk(small_talk, corpus)
    click.echo(f"Training on {len(table):,} rows of tables and {len(corpus):,} of the corpus.", err=True)
    try:
        record = recipe.train(
            recipe.Data(table, corpus, chat), recipe.Options(family, epochs, seed, bert, teacher_weights), out
        )
    except OSError as error:  # Also what transformers raises for a name that it cannot load.
        raise click.ClickException(str(error)) from error
    click.echo(json.dumps(record, indent=2))
    click.echo(f"To serve it, set ANNAE_MODEL_DIR={out}", err=True)
