from pathlib import Path

import click

from annae_server.cli import INPUT_FILE, OUTPUT_FILE, needs_extra, using

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("table", type=INPUT_FILE)
@click.option("--out", required=True, type=OUTPUT_FILE, help="The HTML report.")
@click.option(
    "--train",
    metavar="NAME[:FOLDS],...",
    help="Models to cross-validate: naive_bayes, linear, lstm, lstm_attention, fasttext_lstm, "
    "fasttext_lstm_attention, bert; or none.  [default: all; with --score, none]",
)
@click.option("--folds", type=click.IntRange(2, 100), default=10, help="Folds to split the table into.")
@click.option("--network-folds", type=click.IntRange(1), default=1, help="How many the LSTMs and BERT run.")
@click.option(
    "--score",
    type=click.Choice(["dev", "all"]),
    help="Score a trained model: on the dev rows of a table that it was trained on, or on all of a new one.",
)
@click.option("--model", type=_FOLDER, help="The folder to score.  [default: the shipped model]")
@click.option("--keep-duplicates", is_flag=True, help="Keep rows that repeat an earlier one exactly.")
@click.option("--drop-short", is_flag=True, help="Drop texts of two words or fewer.")
@click.option("--tagger", type=click.Choice(["mecab", "okt"]), default="mecab", help="Okt needs Java.")
@click.option(
    "--vectors", type=INPUT_FILE, help="FastText's .vec or .bin.  [default: train them with gensim]"
)
@click.option("--embedding", type=click.IntRange(1, 8192), default=2048, help="An LSTM's embedding width.")
@click.option("--cells", type=click.IntRange(1, 2048), default=256, help="An LSTM's cells.")
@click.option("--batch", type=click.IntRange(1), default=1000, help="An LSTM's batch size.")
@click.option("--bert", metavar="NAME", help="A Hugging Face name or folder.  [default: multilingual MiniLM]")
@click.option("--epochs", type=click.IntRange(1, 100), help="[default: at most 30 for an LSTM, 4 for BERT]")
@click.option("--bfloat16", is_flag=True, help="Faster on processors that have it, slower on others.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
@click.option("--font", type=INPUT_FILE, help="A Korean font for the word cloud.  [default: any installed]")
@click.option("--cache", type=_FOLDER, help="Where finished folds are kept.  [default: OUT.cache]")
def evaluate(
    table: Path,
    out: Path,
    train: str | None,
    folds: int,
    network_folds: int,
    score: str | None,
    model: Path | None,
    keep_duplicates: bool,
    drop_short: bool,
    tagger: str,
    vectors: Path | None,
    embedding: int,
    cells: int,
    batch: int,
    bert: str | None,
    epochs: int | None,
    bfloat16: bool,
    seed: int,
    font: Path | None,
    cache: Path | None,
) -> None:
    """Compare the paper's models on TABLE, or score a trained one.

    TABLE is CSV or xlsx with the columns `text` and `specialty`. A stopped run resumes at its last fold.
    """
    import sys
    from contextlib import redirect_stdout

    from annae_nlp.model.folder import SHIPPED, ModelError
    from annae_nlp.training.study import StudyError
    from annae_nlp.training.study.cleaning import read_cleaned
    from annae_nlp.training.study.options import TITLES, LstmShape, Options, parse_plan

    if model and not score:
        raise click.UsageError("--model needs --score dev or --score all.")
    if out.suffix.lower() not in {".html", ".htm"} or not out.parent.is_dir():
        raise click.BadParameter("name an .html file in a folder that exists", param_hint="--out")
    train = train or ("none" if score else ",".join(TITLES))
    try:
        plan = {} if train == "none" else parse_plan(train, folds, network_folds)
    except StudyError as error:
        raise click.BadParameter(str(error), param_hint="--train") from error
    shape = LstmShape(embedding=embedding, cells=cells, batch=batch)
    options = Options(folds, seed, epochs, bfloat16, shape, tagger, vectors, bert)
    with using(table):
        cleaned = read_cleaned(table, keep_duplicates=keep_duplicates, drop_short=drop_short)

    try:
        # Keras prints its progress, and standard output is for the figures.
        with needs_extra("train"), redirect_stdout(sys.stderr):
            from annae_nlp.training.study.corpus_report import describe_corpus, korean_font
            from annae_nlp.training.study.crossvalidation import cross_validate
            from annae_nlp.training.study.model_report import compare_models, describe_model
            from annae_nlp.training.study.trained import score_trained
            from annae_tables.report import Report

            font, results = korean_font(font), []
            if score:
                results.append(score_trained(model or SHIPPED, cleaned.examples, dev_only=score == "dev"))
            if plan:
                cache = cache or out.with_name(f"{out.name}.cache")
                results += cross_validate(cleaned.examples, plan, options, cache, click.echo)
            report = Report(f"Specialty routing on {table.name}")
            if results:
                compare_models(report, results)
            describe_corpus(report, cleaned, tagger, font)
            for result in results:
                describe_model(report, result)
            report.save(out)
    except (StudyError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error
    for result in results:
        figures = ", ".join(f"{name} {value:.4f}" for name, value in result.figures._asdict().items())
        click.echo(f"{result.title} ({result.scope}): {figures}")
    click.echo(f"The report is in {out}", err=True)
