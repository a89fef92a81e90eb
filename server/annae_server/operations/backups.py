"""Backups of the embedded database: one SQLite file, whose personal columns stay encrypted."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from annae_server.database import database_file
from annae_server.operations.data_directory import data_directory_lock, retired_keys_file
from annae_server.security.keys import Keyring, read_key_file, sync_directory, write_key_file
from annae_server.services import key_file
from annae_server.settings import Settings, SetupError


def _require_embedded(settings: Settings) -> None:
    if settings.database_url:
        raise SetupError("This is for the embedded database. With PostgreSQL, use pg_dump and pg_restore.")


def _copy_database(source: Path, target: Path) -> list[str]:
    """Make a consistent, checked copy, even of a database in use. Returns the ids of the keys it needs."""
    target.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(target)) as copy,
        ):
            original.backup(copy)
            # Out of WAL mode, the copy is whole in its one file.
            copy.execute("PRAGMA journal_mode=DELETE")
            if (verdict := copy.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            key_ids: list[str] = json.loads(copy.execute("SELECT key_ids FROM installation").fetchone()[0])
    except sqlite3.Error as error:
        raise SetupError(
            f"Cannot copy {source} as an Annae database: {error}. Nothing was changed."
        ) from error
    return key_ids


def back_up(settings: Settings, target: Path) -> None:
    _require_embedded(settings)
    if target.exists():
        raise SetupError(f"{target} already exists. Choose a new name.")
    if not target.parent.is_dir():
        raise SetupError(f"The folder {target.parent} does not exist.")
    with TemporaryDirectory(dir=target.parent) as scratch:
        _copy_database(database_file(settings), partial := Path(scratch, "partial"))
        partial.replace(target)
    sync_directory(target.parent)


def restore_backup(settings: Settings, source: Path, *, keys_from: Path | None, replace: bool) -> Path | None:
    """Returns the folder that the replaced clinic was moved to, if there was one."""
    _require_embedded(settings)
    database = database_file(settings)
    with data_directory_lock(settings, exclusive=True), TemporaryDirectory(dir=settings.data_dir) as scratch:
        if database.exists() and not replace:
            raise SetupError(f"{settings.data_dir} already holds a clinic. Add --replace to set it aside.")
        key_ids = _copy_database(source, restored := Path(scratch, "restored"))
        keys = _keys_for(settings, key_ids, keys_from)
        aside = _set_aside(settings) if database.exists() else None
        # A log left behind by a deleted database would be replayed into the restored one.
        for leftover in _database_files(settings):
            leftover.unlink()
        if not settings.secret_keys:
            write_key_file(key_file(settings), keys)
        restored.replace(database)
        sync_directory(settings.data_dir)
    return aside


def _keys_for(settings: Settings, key_ids: Sequence[str], keys_from: Path | None) -> list[str]:
    """The keys to run with: those in use now, then any others that the backup needs."""
    if settings.secret_keys:
        current, others = list(Keyring(settings.secret_keys.get_secret_value()).keys), []
    else:
        current = read_key_file(key_file(settings))
        others = [
            *(read_key_file(keys_from) if keys_from else []),
            *read_key_file(retired_keys_file(settings)),
        ]
    keys = list(dict.fromkeys([*current, *(key for key in others if Keyring(key).ids[0] in key_ids)]))
    if not set(key_ids) <= {Keyring(key).ids[0] for key in keys}:
        advice = (
            "Add it to ANNAE_SECRET_KEYS"
            if settings.secret_keys
            else "Name the clinic's key file with --keys"
        )
        raise SetupError(f"This backup needs a key that is not here. {advice}. Nothing was changed.")
    return keys


def _database_files(settings: Settings) -> list[Path]:
    paths = (Path(f"{database_file(settings)}{ending}") for ending in ("", "-wal", "-shm", "-journal"))
    return [path for path in paths if path.exists()]


def _set_aside(settings: Settings) -> Path:
    aside = settings.data_dir / f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
    aside.mkdir(mode=0o700)
    if keys := read_key_file(key_file(settings)):
        write_key_file(aside / key_file(settings).name, keys)
    for path in _database_files(settings):
        path.replace(aside / path.name)
    return aside
