from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the embedded database to FILE.

    This is safe while the clinic runs. The copy holds no keys.
    """
    from annae_server.operations.backups import back_up
    from annae_server.operations.console import existing_clinic, plain_errors
    from annae_server.services import key_file

    with plain_errors():
        back_up(settings := existing_clinic(), file)
    keys = "ANNAE_SECRET_KEYS" if settings.secret_keys else key_file(settings).resolve()
    click.echo(
        f"Wrote {file}.\nIt cannot be restored without {keys}: keep a copy of that, apart from the backups."
    )
