"""The files of an embedded clinic, and the lock that keeps them from being replaced under a server."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annae_server.settings import Settings, SetupError


@contextmanager
def data_directory_lock(settings: Settings, *, exclusive: bool) -> Iterator[None]:
    if settings.database_url:
        yield
        return
    if settings.data_dir.is_file():
        raise SetupError(f"ANNAE_DATA_DIR must name a folder, and {settings.data_dir} is a file.")
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (settings.data_dir / "lock").open("a") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            advice = (
                "Stop `annae serve` first." if exclusive else "Wait for the restore or key rotation to end."
            )
            raise SetupError(f"{settings.data_dir} is in use. {advice}") from None
        yield


def retired_keys_file(settings: Settings) -> Path:
    """Keys that only older backups need."""
    return settings.data_dir / "retired-keys"
