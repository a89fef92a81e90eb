"""Moving all stored data to the current key. It can be interrupted and run again."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from sqlalchemy import Column, LargeBinary, Table, bindparam, func, or_, select, type_coerce, update

from annae_server.booking.search import search_hashes
from annae_server.operations.data_directory import data_directory_lock, retired_keys_file
from annae_server.schema import Base, Booking, Installation
from annae_server.schema.base import Encrypted
from annae_server.security.keys import generate_key, read_key_file, write_key_file
from annae_server.services import Services, key_file, open_services
from annae_server.settings import Settings, SetupError

_BATCH = 500


def rotate_keys(settings: Settings) -> int:
    """Returns how many rows were rewritten. Keys kept in the data directory are replaced as well."""
    with data_directory_lock(settings, exclusive=True):
        services = open_services(settings)
        with closing(services.db):
            old_keys = services.keys.keys
            if settings.secret_keys:
                if len(old_keys) == 1:
                    raise SetupError("Put a new key before the old one in ANNAE_SECRET_KEYS: NEW,OLD.")
                return reencrypt(services)
        new_key = generate_key()
        write_key_file(key_file(settings), [new_key, *old_keys])
        services = open_services(settings)
        with closing(services.db):
            rows = reencrypt(services)
        write_key_file(retired_keys_file(settings), [*old_keys, *read_key_file(retired_keys_file(settings))])
        write_key_file(key_file(settings), [new_key])
        return rows


def reencrypt(services: Services) -> int:
    rows = sum(count for table in Base.metadata.sorted_tables for count in _reencrypt_table(services, table))
    with services.db.write() as session:
        session.get_one(Installation, 1).key_ids = services.keys.ids[:1]
    return rows


def _reencrypt_table(services: Services, table: Table) -> Iterator[int]:
    columns: list[Column[Any]] = [column for column in table.c if isinstance(column.type, Encrypted)]
    if not columns:
        return
    header = services.keys.header
    stale = or_(
        *(func.substr(type_coerce(column, LargeBinary), 1, len(header)) != header for column in columns)
    )
    batch = select(table.c.id, *columns).where(stale).order_by(table.c.id).limit(_BATCH).with_for_update()
    last_id = 0
    while True:
        with services.db.write() as session:
            rows = [dict(row) for row in session.execute(batch.where(table.c.id > last_id)).mappings()]
            if not rows:
                return
            for row in rows:
                last_id = row["row_id"] = row.pop("id")
                if table is Booking.__table__:
                    phone = row["guardian_phone"] or row["phone"]
                    row |= search_hashes(services.keys, row["name"], phone, row["chart_number"])
            session.execute(update(table).where(table.c.id == bindparam("row_id")), rows)
        yield len(rows)
