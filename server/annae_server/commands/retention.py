import click

from annae_server.cli import counted


@click.command()
def retention() -> None:
    """Erase personal data that is past its retention period."""
    from annae_server.operations.console import opened_services
    from annae_server.operations.retention import apply_retention

    with opened_services() as services:
        click.echo(f"Erased the personal data of {counted(apply_retention(services), 'booking')}.")
