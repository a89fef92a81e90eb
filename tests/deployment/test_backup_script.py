import os
import re
import subprocess
import time

import psycopg
import pytest

from tests.support.postgres import binaries
from tests.support.programs import ROOT

pytestmark = pytest.mark.system


def script(name, url, argument):
    env = {"PATH": f"{binaries()}:{os.environ['PATH']}", "ANNAE_DATABASE_URL": url}
    return subprocess.run(["sh", ROOT / "k8s/base" / name, argument], env=env, capture_output=True, text=True)


def query(url, statement):
    with psycopg.connect(url) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def backups(tmp_path):
    for name, days in (("annae-old.dump", 14.1), ("annae-recent.dump", 13.9), ("notes.txt", 100)):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
    return tmp_path


def test_a_dump_restores_and_replaces_only_the_expired_ones(shared, postgres, postgres_url, backups):
    assert script("backup.sh", postgres_url, backups).returncode == 0
    dump, *kept = sorted(backups.iterdir())
    assert [path.name for path in kept] == ["annae-recent.dump", "notes.txt"]
    assert dump.stat().st_mode & 0o077 == 0

    shared.db.close()
    query(postgres_url, "UPDATE clinic SET is_demo = false RETURNING id")
    restored = script("restore.sh", f"{postgres_url}?sslmode=disable", dump)
    assert restored.returncode == 0, restored.stderr
    assert query(postgres_url, "SELECT is_demo FROM clinic") == [(True,)]
    replaced = postgres.url(re.search(r"database (\w+):", restored.stdout)[1])
    assert query(replaced, "SELECT is_demo FROM clinic") == [(False,)]


@pytest.mark.parametrize("fault", ["a damaged dump", "a running server"])
def test_a_failed_restore_changes_nothing(shared, postgres_url, tmp_path, fault):
    script("backup.sh", postgres_url, tmp_path)
    (dump,) = tmp_path.glob("*.dump")
    if fault == "a damaged dump":
        shared.db.close()
        dump.write_bytes(dump.read_bytes()[:-2000])
    databases = "SELECT oid, datname FROM pg_database ORDER BY oid"
    before = query(postgres_url, databases)
    refused = script("restore.sh", postgres_url, dump)
    assert refused.returncode != 0
    assert "Nothing was changed" in refused.stderr
    assert query(postgres_url, databases) == before


def test_a_failed_dump_leaves_the_folder_as_it_was(postgres, backups):
    before = sorted(backups.iterdir())
    assert script("backup.sh", postgres.url("absent"), backups).returncode != 0
    assert sorted(backups.iterdir()) == before
