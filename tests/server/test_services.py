import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from annae_nlp.assessment import Urgency
from annae_server.booking.links import link_token
from annae_server.booking.requests import Intake
from annae_server.clinic.demo import install_demo
from annae_server.schema import Base, Clinic
from annae_server.security.keys import generate_key
from annae_server.services import key_file, open_services
from annae_server.settings import Settings, SetupError, load_settings
from tests.support.bookings import BORN, NAME, PHONE, make_booking, set_columns


def test_a_first_start_makes_files_that_only_their_owner_reads(tmp_path):
    with closing(open_services(Settings(data_dir=tmp_path / "new")).db):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes.pop("new") == 0o700
    assert set(modes.values()) == {0o600}
    assert {"secret-keys", "annae.sqlite3"} <= set(modes)


def test_first_starts_at_once_agree_on_one_key(tmp_path):
    def start(_):
        services = open_services(Settings(data_dir=tmp_path))
        services.db.close()
        return services.keys.keys[0]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(start, range(4))) == {(tmp_path / "secret-keys").read_text().strip()}


def test_a_missing_key_stops_the_start_and_is_not_replaced(tmp_path):
    settings = Settings(data_dir=tmp_path)
    open_services(settings).db.close()
    key_file(settings).unlink()
    with pytest.raises(SetupError, match="secret-keys is missing"):
        open_services(settings)
    assert not key_file(settings).exists()


def test_a_wrong_key_stops_the_start(services, settings):
    with pytest.raises(SetupError, match="not among the secret keys"):
        open_services(Settings(**dict(settings) | {"secret_keys": generate_key()}))
    open_services(settings).db.close()


def test_postgresql_never_gets_generated_keys(tmp_path):
    with pytest.raises(SetupError, match="ANNAE_SECRET_KEYS"):
        open_services(Settings(data_dir=tmp_path, database_url="postgresql://annae@database.invalid/annae"))


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("ANNAE_RATE_LIMITS", "perhaps", "ANNAE_RATE_LIMITS"),
        ("ANNAE_TRUSTED_PROXIES", "*", "ANNAE_TRUSTED_PROXIES"),
        ("ANNAE_TRUSTED_PROXIES", "10.0.0.1/24", "host bits"),
        ("ANNAE_DATABSE_URL", "hidden", "Did you mean ANNAE_DATABASE_URL"),
        ("ANNAE_SECRET_KEY", "hidden", "Did you mean ANNAE_SECRET_KEYS"),
        ("ANNAE_SOLAPI_API_KEY", "hidden", "ANNAE_PUBLIC_URL"),
        ("ANNAE_PUBLIC_URL", "https://example.org/hidden", "no path"),
        ("ANNAE_DATABASE_URL", "mysql://annae:hidden@database.invalid/annae", "postgresql://"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, name, value, advice):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=advice) as refusal:
        open_services(load_settings())
    assert "hidden" not in str(refusal.value)


def test_the_demo_is_never_added_to_a_real_clinic(empty_services):
    set_columns(empty_services, Clinic, 1, name="우리의원")
    with pytest.raises(SetupError, match="real clinic"), empty_services.db.write() as session:
        install_demo(session)


@pytest.mark.texting
def test_nothing_personal_is_stored_in_the_clear(services):
    booking = make_booking(
        services, intake=Intake(text="소변이 따가워요", urgency=Urgency.ROUTINE), note="휠체어"
    )
    with services.db.read() as session:
        rows = [
            row
            for name in Base.metadata.tables
            for row in session.connection().exec_driver_sql(f"SELECT * FROM {name}")
        ]
    raw = b" ".join(
        value if isinstance(value, bytes) else str(value).encode() for row in rows for value in row
    )
    assert booking.code.encode() in raw
    for secret in (NAME, PHONE, str(BORN), "따가워요", "휠체어", link_token(services, booking)):
        assert secret.encode() not in raw
