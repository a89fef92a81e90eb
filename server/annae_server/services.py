"""What every feature needs, opened once a process."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from annae_server import migrations
from annae_server.clock import Clock
from annae_server.database import Database, DatabaseUnavailableError, database_file, database_url
from annae_server.schema import Clinic, Installation
from annae_server.security.keys import DecryptionError, Keyring, generate_key, read_key_file, write_key_file
from annae_server.security.limits import Limits
from annae_server.settings import Settings, SetupError


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    keys: Keyring
    db: Database
    limits: Limits
    link_secret: bytes = field(repr=False)


def key_file(settings: Settings) -> Path:
    return settings.data_dir / "secret-keys"


def load_keys(settings: Settings) -> Keyring:
    """Keys are generated only for an embedded database that does not exist yet."""
    if settings.secret_keys:
        return Keyring(settings.secret_keys.get_secret_value())
    if settings.database_url:
        raise SetupError(
            "With PostgreSQL, set ANNAE_SECRET_KEYS to the same value on every replica. "
            "`annae keys generate` prints a key for a new clinic."
        )
    path = key_file(settings)
    if not read_key_file(path):
        if database_file(settings).exists():
            raise SetupError(
                f"{path} is missing or empty, and the database beside it cannot be read without it. "
                "Put the file back or set ANNAE_SECRET_KEYS."
            )
        write_key_file(path, [generate_key()])
    return Keyring(",".join(read_key_file(path)))


def open_services(settings: Settings, clock: Clock | None = None) -> Services:
    """Create or migrate the database and check the keys against it. Close with `services.db.close()`."""
    url = database_url(settings)
    with nullcontext() if settings.database_url else _one_at_a_time(settings.data_dir):
        keys = load_keys(settings)
        if not settings.database_url and not database_file(settings).exists():
            database_file(settings).touch(mode=0o600)
        db = Database(url, keys)
        try:
            link_secret = _prepare(db, keys)
        except SetupError:
            db.close()
            raise
    return Services(settings, clock or Clock(), keys, db, Limits(settings), link_secret.encode())


@contextmanager
def _one_at_a_time(directory: Path) -> Iterator[None]:
    """Two first starts at once would each generate a key, and one would replace the other's."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _prepare(db: Database, keys: Keyring) -> str:
    try:
        with db.write() as session:
            migrations.upgrade(session)
            if (installation := session.get(Installation, 1)) is None:
                installation = Installation(link_secret=secrets.token_urlsafe(32), key_ids=[])
                session.add_all([installation, Clinic()])
            if not set(installation.key_ids) <= set(keys.ids):
                raise DecryptionError
            installation.key_ids = sorted({*installation.key_ids, keys.ids[0]})
            return installation.link_secret
    except DecryptionError:
        raise SetupError(
            "This database was encrypted with a key that is not among the secret keys. Nothing was changed. "
            "Supply it in ANNAE_SECRET_KEYS or the data directory's secret-keys file."
        ) from None
    except DatabaseUnavailableError as error:
        raise SetupError(f"Cannot open the database: {error}") from error
    except DatabaseError as error:
        raise SetupError(f"Cannot use the database: {error.orig}") from error
