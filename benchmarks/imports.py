"""Time and memory of imports and exports on SQLite, at the usual size and at ten times it."""

import time
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import closing, contextmanager
from datetime import time as time_of_day
from datetime import timedelta
from functools import partial
from itertools import islice
from multiprocessing import get_context
from os import getpid
from pathlib import Path
from shutil import copytree
from statistics import median
from tempfile import TemporaryDirectory

import click
import psutil
from starlette.testclient import TestClient

from annae_server.app import create_app
from annae_server.booking.availability import Availability
from annae_server.clinic import directory
from annae_server.clinic.demo import install_demo
from annae_server.clock import SEOUL, seoul_instant
from annae_server.operations.serving import tune_process
from annae_server.services import open_services
from annae_server.settings import Settings
from benchmarks.figures import Cost, header, in_proportion, resident_mb, row, verdicts
from benchmarks.hospital import A_DAY, DAYS_AHEAD, DOCTORS, TODAY, fill
from tests.support.clock import FixedClock
from tests.support.staff import hidden_values, sign_in

USUAL_IMPORT, USUAL_EXPORT = 500, DOCTORS * A_DAY
IMPORT = "/staff/setup/import/appointments"


def opened(folder):
    settings = Settings(data_dir=Path(folder), database_url=None, rate_limits=False)
    return open_services(settings, FixedClock(seoul_instant(TODAY, time_of_day(8))))


def appointments(services, count):
    with services.db.read() as session:
        availability, doctors = Availability(session, services.clock.now()), directory.doctors(session)
        days = (TODAY + timedelta(days=offset) for offset in range(2, 60))
        openings = (each for day in days for doctor in doctors for each in availability.openings(doctor, day))
        rows = (
            f"{opening.start.astimezone(SEOUL):%Y-%m-%d,%H:%M},{opening.doctor.name},환자{number},010{number:08}"
            for number, opening in enumerate(islice(openings, count))
        )
        return "\n".join(["날짜,시간,의료진,환자 이름,전화번호", *rows]).encode()


def preview(client, services, count):
    upload = {"file": ("appointments.csv", appointments(services, count))}
    return partial(client.post, f"{IMPORT}/preview", files=upload)


def save(client, services, count):
    rows = hidden_values(preview(client, services, count)(), "rows")
    return partial(client.post, IMPORT, data={"rows": rows})


def close_a_date(client, services, count):
    save(client, services, count)()
    fields = {"day": str(TODAY + timedelta(days=200 + count % 7)), "state": "closed"}
    return partial(client.post, "/staff/setup/calendar", data=fields)


def export(kind, client, _services, count):
    last, password = TODAY + timedelta(days=DAYS_AHEAD - 1), "purple-otter-93-lamp"
    period = {"first": last - timedelta(days=max(count // USUAL_EXPORT, 1) - 1), "last": last}
    fields = {"kind": kind, "reason": "timing", "file_password": password, "repeated": password}
    # One department's day is enough to warm up.
    department = {"department": 1} if count < USUAL_EXPORT else {}
    return partial(client.post, "/staff/export", data=fields | period | department)


def timed(job, folder, count):
    """Runs in a process of its own, which first does the same job on one row."""
    services = opened(folder)
    with closing(services.db), TestClient(create_app(services, None), follow_redirects=False) as client:
        sign_in(client, services)
        job(client, services, 1)()
        tune_process()
        idle_mb = resident_mb(psutil.Process())
        request = job(client, services, count)
        started, cpu_started = time.perf_counter(), time.process_time()
        response = request()
        assert response.status_code in (200, 303), response.text
        return time.perf_counter() - started, time.process_time() - cpu_started, idle_mb


def measure(job, clinic, count):
    """The peak includes the steps that lead up to a job, such as the preview before saving."""
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        copytree(clinic, folder, dirs_exist_ok=True)
        worker, peak_mb = psutil.Process(pool.submit(getpid).result()), 0.0
        running = pool.submit(timed, job, folder, count)
        while wait([running], timeout=0.005).not_done:
            peak_mb = max(peak_mb, resident_mb(worker))
        seconds, cpu_seconds, idle_mb = running.result()
        return seconds, cpu_seconds, peak_mb, max(peak_mb - idle_mb, 0.0)


def add_demo(services):
    with services.db.write() as session:
        install_demo(session)


@contextmanager
def prepared(fill_in):
    with TemporaryDirectory() as folder:
        services = opened(folder)
        with closing(services.db):
            fill_in(services)
        yield folder


@click.command(help=__doc__)
@click.option("--repeats", default=3, type=click.IntRange(1), help="The median of this many runs is given.")
def main(repeats):
    targets = []
    with prepared(add_demo) as demo, prepared(partial(fill, count=10 * USUAL_EXPORT)) as hospital:
        jobs = {
            "previewing an import": (preview, demo, USUAL_IMPORT),
            "saving it": (save, demo, USUAL_IMPORT),
            "closing a date afterwards": (close_a_date, demo, USUAL_IMPORT),
            "xlsx export": (partial(export, "bookings"), hospital, USUAL_EXPORT),
            "FHIR export": (partial(export, "fhir"), hospital, USUAL_EXPORT),
        }
        header("work", "bookings", "seconds", "CPU seconds", "peak MB, without the model", "MB above idle")
        for name, (job, clinic, usual) in jobs.items():
            costs = []
            for count in (usual, 10 * usual):
                runs = [measure(job, clinic, count) for _ in range(repeats)]
                *cost, growth = map(median, zip(*runs, strict=True))
                row(name, count, *cost, growth)
                costs.append(Cost(*cost))
            targets += [(f"{name}: {target}", *rest) for target, *rest in in_proportion(*costs)]
    verdicts(*targets)


if __name__ == "__main__":
    main()
