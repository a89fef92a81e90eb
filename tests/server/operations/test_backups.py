import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from annae_server.operations.data_directory import data_directory_lock
from annae_server.schema import Booking, Seat
from annae_server.services import key_file, open_services
from annae_server.settings import Settings
from tests.support.bookings import NAME, PHONE, count_rows, make_booking, stored

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def backup(annae, services, tmp_path):
    make_booking(services)
    assert "secret-keys" in annae("backup", tmp_path / "monday.backup").output
    return tmp_path / "monday.backup"


def bookings_in(data_dir):
    services = open_services(Settings(data_dir=data_dir))
    with closing(services.db):
        assert stored(services, Booking(id=1)).name == NAME
        assert count_rows(services, Seat) == 6 * count_rows(services, Booking)
        return count_rows(services, Booking)


def test_a_backup_made_during_bookings_restores_on_a_new_machine(annae, services, settings, tmp_path):
    make_booking(services)
    patients = threading.Thread(
        target=lambda: [make_booking(services, doctor_id=doctor) for doctor in range(2, 30)]
    )
    patients.start()
    annae("backup", backup := tmp_path / "live.backup")
    patients.join()
    assert key_file(settings).read_bytes().strip() not in backup.read_bytes()
    new = tmp_path / "new"
    assert "--keys" in annae("restore", backup, ANNAE_DATA_DIR=new).output
    assert annae("restore", backup, "--keys", key_file(settings), ANNAE_DATA_DIR=new).exit_code == 0
    assert bookings_in(new) >= 1


def test_a_restore_sets_the_present_clinic_aside_only_when_told_to(annae, services, settings, backup):
    make_booking(services, doctor_id=2)
    services.db.close()
    assert "--replace" in annae("restore", backup).output
    assert annae("restore", backup, "--replace").exit_code == 0
    assert bookings_in(settings.data_dir) == 1
    assert bookings_in(next(settings.data_dir.glob("replaced-*"))) == 2


def test_a_backup_from_before_a_rotation_still_restores(annae, services, settings, backup):
    services.db.close()
    assert annae("keys", "rotate").exit_code == 0
    assert "Save a new copy" in annae("restore", backup, "--replace").output
    assert bookings_in(settings.data_dir) == 1


def test_a_backup_kept_beside_a_lost_database_outlives_its_restore(annae, services, settings, backup):
    services.db.close()
    (settings.data_dir / "annae.sqlite3").unlink()
    beside = backup.rename(settings.data_dir / "annae.sqlite3-monday")
    assert annae("restore", beside).exit_code == 0
    assert beside.exists()


def test_keys_saved_by_notepad_restore_and_another_file_is_named(annae, settings, backup, tmp_path):
    saved, new = tmp_path / "keys.txt", tmp_path / "new"
    assert (
        f"{backup} is not a key file" in annae("restore", backup, "--keys", backup, ANNAE_DATA_DIR=new).output
    )
    saved.write_text(key_file(settings).read_text(), "utf-8-sig", newline="\r\n")
    assert annae("restore", backup, "--keys", saved, ANNAE_DATA_DIR=new).exit_code == 0
    assert bookings_in(new) == 1


@pytest.mark.parametrize("keep", [0, 10, 20_000])
def test_a_damaged_backup_changes_nothing(annae, settings, backup, keep):
    backup.write_bytes(backup.read_bytes()[:keep])
    assert "Nothing was changed" in annae("restore", backup, "--replace").output
    assert bookings_in(settings.data_dir) == 1


def test_damage_that_a_command_runs_into_is_named(annae, services, settings, backup):
    services.db.close()
    with closing(sqlite3.connect(path := settings.data_dir / "annae.sqlite3")) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'bookings'").fetchone()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert "malformed" in annae("erase", "--name", NAME, "--phone", PHONE).output


def test_a_running_clinic_is_neither_restored_over_nor_rekeyed(annae, settings, backup):
    with data_directory_lock(settings, exclusive=False):
        assert "Stop `annae serve`" in annae("restore", backup, "--replace").output
        assert "Stop `annae serve`" in annae("keys", "rotate").output


def test_a_backup_overwrites_nothing_and_invents_no_clinic(annae, backup, tmp_path):
    shutil.copy(backup, copy := tmp_path / "copy")
    assert "already exists" in annae("backup", copy).output
    assert "does not exist" in annae("backup", tmp_path / "typo" / "other").output
    assert "no clinic" in annae("backup", tmp_path / "other", ANNAE_DATA_DIR=tmp_path / "typo").output
