import click

from annae_server.cli import counted


@click.group()
def keys() -> None:
    """Generate and rotate the keys that encrypt personal data."""


@keys.command()
def generate() -> None:
    """Print a new key for ANNAE_SECRET_KEYS."""
    from annae_server.security.keys import generate_key

    click.echo(generate_key())


@keys.command()
def rotate() -> None:
    """Re-encrypt everything under a new key.

    With keys in the data directory, this makes the new key itself. With ANNAE_SECRET_KEYS, first run
    every server with NEW,OLD.
    """
    from annae_server.operations.console import existing_clinic, plain_errors
    from annae_server.operations.rotation import rotate_keys
    from annae_server.services import key_file

    with plain_errors():
        rows = rotate_keys(settings := existing_clinic())
    click.echo(f"Re-encrypted {counted(rows, 'row')}.")
    if settings.secret_keys:
        click.echo("Only the first key is needed now. Keep the others for as long as you keep older backups.")
    else:
        click.echo(f"Save a new copy of {key_file(settings).resolve()}. Older backups need the old copy.")
