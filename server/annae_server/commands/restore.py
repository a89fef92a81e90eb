from pathlib import Path

import click

from annae_server.cli import INPUT_FILE


@click.command()
@click.argument("file", type=INPUT_FILE)
@click.option("--keys", type=INPUT_FILE, help="A copy of the clinic's secret-keys file, on a new machine.")
@click.option("--replace", is_flag=True, help="Set aside the clinic that is in the data directory.")
def restore(file: Path, keys: Path | None, replace: bool) -> None:
    """Restore the embedded database from a backup FILE."""
    from annae_server.operations.backups import restore_backup
    from annae_server.operations.console import plain_errors
    from annae_server.settings import load_settings

    with plain_errors():
        aside = restore_backup(settings := load_settings(), file, keys_from=keys, replace=replace)
    click.echo(f"Restored {file} into {settings.data_dir}.")
    if aside:
        click.echo(f"The clinic that it replaced is in {aside}. Delete that once you no longer need it.")
