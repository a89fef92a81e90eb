"""What the operator's commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from sqlalchemy.exc import DatabaseError

from annae_server.database import DatabaseUnavailableError, database_file
from annae_server.operations.data_directory import data_directory_lock
from annae_server.services import Services, open_services
from annae_server.settings import Settings, SetupError, load_settings


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what the operator can fix into one line and a failing exit status."""
    try:
        yield
    except (SetupError, OSError) as error:
        raise click.ClickException(str(error)) from error
    except DatabaseUnavailableError as error:
        raise click.ClickException(f"The database is unavailable: {error}") from error
    except DatabaseError as error:
        # The lines after the first may quote a row.
        raise click.ClickException(f"Cannot use the database: {str(error.orig).splitlines()[0]}") from error


def existing_clinic() -> Settings:
    """The settings, where a mistyped data directory must be an error and not a new clinic."""
    settings = load_settings()
    if not (settings.database_url or database_file(settings).exists()):
        raise SetupError(f"There is no clinic in {settings.data_dir.resolve()}. Set ANNAE_DATA_DIR.")
    return settings


@contextmanager
def opened_services(*, create: bool = False) -> Iterator[Services]:
    with plain_errors():
        settings = load_settings() if create else existing_clinic()
        with data_directory_lock(settings, exclusive=False):
            services = open_services(settings)
            with closing(services.db):
                yield services
