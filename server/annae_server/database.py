"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select
from sqlalchemy.orm import Session

from annae_server.schema.base import KEYRINGS
from annae_server.security.keys import Keyring
from annae_server.settings import Settings, SetupError

if TYPE_CHECKING:
    import psycopg

WAIT_SECONDS = 15


class DatabaseUnavailableError(Exception):
    """Down, full or too busy. A write that ends in this may or may not have been committed."""


def database_file(settings: Settings) -> Path:
    return settings.data_dir / "annae.sqlite3"


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(database_file(settings)))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise SetupError("ANNAE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    return url.set(drivername="postgresql+psycopg")


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url, hide_parameters=True, pool_size=8, max_overflow=-1, connect_args={"timeout": WAIT_SECONDS}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock before it reads, so what it checked still holds when it commits.
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
        )

    return engine


def _postgresql_engine(url: URL) -> Engine:
    patience = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "10"}
    engine = create_engine(
        url.update_query_dict({name: value for name, value in patience.items() if name not in url.query}),
        hide_parameters=True,
        pool_size=10,
        max_overflow=5,
        pool_timeout=WAIT_SECONDS,
        pool_pre_ping=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: "psycopg.Connection", _record: object) -> None:
        # A replica that freezes while it holds a calendar's lock must not stop the others for good.
        connection.execute(f"SET lock_timeout = '{WAIT_SECONDS}s'")
        connection.execute("SET idle_in_transaction_session_timeout = '5min'")
        connection.commit()

    return engine


class Database:
    """Open a transaction inside one synchronous function, and never one inside another."""

    def __init__(self, url: URL, keys: Keyring) -> None:
        self.is_embedded = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_embedded else _postgresql_engine(url)
        self._writer = self.engine.execution_options(writes=True)
        # SQLite's own waiting polls with growing sleeps, which starves writers under load.
        self._turn = threading.Semaphore(1 if self.is_embedded else 10)
        # When this process last ended a write, by the monotonic clock.
        self.written_at = time.monotonic()
        KEYRINGS[self.engine.dialect] = keys

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that commits nothing."""
        with _translated_errors(), Session(self.engine, autoflush=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A session that commits when the block ends, or rolls back if it raises."""
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise DatabaseUnavailableError("timed out waiting for other writers")
        try:
            with (
                _translated_errors(),
                Session(self._writer, expire_on_commit=False) as session,
                session.begin(),
            ):
                yield session
        finally:
            self.written_at = time.monotonic()
            self._turn.release()

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError) as error:
        raise DatabaseUnavailableError(str(error.orig).partition("\n")[0]) from error
    except exc.TimeoutError as error:
        raise DatabaseUnavailableError("timed out waiting for a connection") from error


def lock(session: Session, name: str) -> None:
    """Take turns with other writers that lock this name, until the transaction ends."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))
