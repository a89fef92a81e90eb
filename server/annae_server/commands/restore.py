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
    from annae_server.security.keys import read_key_file
    from annae_server.services import key_file
    from annae_server.settings import load_settings

    with plain_errors():
        before = read_key_file(key_file(settings := load_settings()))
        aside = restore_backup(settings, file, keys_from=keys, replace=replace)
    click.echo(f"Restored {file} into {settings.data_dir}.")
    if before and before != read_key_file(key_file(settings)):
        click.echo(f"It needed an older key as well. Save a new copy of {key_file(settings).resolve()}.")
    if aside:
        click.echo(f"The clinic that it replaced is in {aside}. Delete that once you no longer need it.")
