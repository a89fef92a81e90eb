"""Slot lists, booking and the desk's pages over HTTP, in a hospital at one size and at a tenth of it."""

import random
import time
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from itertools import product
from statistics import median

import click
from sqlalchemy import event

from annae_server.operations.serving import tune_process
from benchmarks.figures import header, percentile, row, verdicts
from benchmarks.hospital import A_DAY, DAYS_AHEAD, DOCTORS, TODAY, hospital
from tests.support.bookings import booking_body
from tests.support.postgres import Postgres

REPEATS = 100
DATABASES = ("sqlite", "postgresql")


def pages(client):
    def search(words):
        return client.post("/staff/search", data={"q": words}, follow_redirects=False).headers["location"]

    paths = {
        "poll": "/staff/revision",
        "board": "/staff",
        "board, one department": "/staff?department=7",
        "week": "/staff/week",
        "week, one doctor": "/staff/week?doctor=70",
        "search, common name": search("김민준"),
        "search, last four": search("1234"),
        "search, name and last four": search("김민준 1234"),
        "search, code": search("B0012345"),
        "callbacks": "/staff/callbacks",
    }
    return {name: partial(client.get, path) for name, path in paths.items()}


def booking_requests(client):
    """Each call is about another doctor and day."""
    days = [TODAY + timedelta(days=offset) for offset in range(1, DAYS_AHEAD)]
    calendars = random.Random(0).sample(list(product(range(1, DOCTORS + 1), days)), REPEATS + 2)

    def slots(doctor, day):
        return client.get(f"/api/doctors/{doctor}/slots?date={day}")

    def book(number, doctor, start):
        body = booking_body(start, doctor_id=doctor, phone=f"0109{number:07}")
        return client.post("/api/bookings", json=body, headers={"Idempotency-Key": f"timing {number}"})

    listed = iter(calendars)
    wanted = iter(
        [(n, doctor, slots(doctor, day).json()[0]["start"]) for n, (doctor, day) in enumerate(calendars)]
    )
    return {"slot list": lambda: slots(*next(listed)), "booking": lambda: book(*next(wanted))}


def reports(client):
    """The slow pages, each run once. The first includes importing its library."""
    return {
        "dashboard, first": lambda: client.get("/staff/dashboard"),
        "dashboard, again": lambda: client.get("/staff/dashboard"),
        "printable list, 5,000": lambda: client.get("/staff/print"),
        "stranded bookings": lambda: client.get("/staff/leave/affected"),
    }


def seconds(request):
    started = time.perf_counter()
    request().raise_for_status()
    return time.perf_counter() - started


def print_plans(services, request):
    engine, seen = services.db.engine, []

    def note(_connection, _cursor, statement, parameters, *_):
        seen.append((statement, parameters))

    event.listen(engine, "before_cursor_execute", note)
    request()
    event.remove(engine, "before_cursor_execute", note)
    explain = "EXPLAIN QUERY PLAN " if services.db.is_embedded else "EXPLAIN "
    with engine.connect() as connection:
        for statement, parameters in seen:
            if "FROM bookings" in statement:
                steps = [row[-1] for row in connection.exec_driver_sql(explain + statement, parameters)]
                print(
                    "   ",
                    "; ".join(
                        s.split("  (")[0].strip(" ->") for s in steps if "scan" in s.lower() or "SEARCH" in s
                    ),
                )


def compare(database, counts, hospitals, plans):
    small, large = (booking_requests(client) | pages(client) for _, client in hospitals)
    header(f"{database}, ms", *(f"{figure} at {count:,}" for count in counts for figure in ("median", "p95")))
    worst = growth = 0.0
    for name in large:
        # The two sizes take turns, after one request each to warm up.
        _, *pairs = ([1000 * seconds(each[name]) for each in (small, large)] for _ in range(REPEATS + 1))
        fewer, more = zip(*pairs, strict=True)
        row(name, median(fewer), percentile(fewer, 95), median(more), percentile(more, 95))
        worst = max(worst, percentile(more, 95))
        growth = max(growth, percentile(more, 95) / percentile(fewer, 95))
        if plans:
            print_plans(hospitals[1][0], large[name])
    verdicts(
        ("every p95 within 50 ms", worst, worst <= 50),
        ("and within twice the smaller's", growth, growth <= 2),
    )


@click.command(help=__doc__)
@click.option("--bookings", default=1_000_000, type=click.IntRange(10 * DOCTORS * A_DAY * DAYS_AHEAD))
@click.option("--database", "databases", type=click.Choice(DATABASES), multiple=True, default=DATABASES)
@click.option("--plans", is_flag=True, help="Also print how each query reads the bookings.")
def main(bookings, databases, plans):
    counts = (bookings // 10, bookings)
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if "postgresql" in databases else None
        filled = {
            database: [
                stack.enter_context(
                    hospital(count, None if database == "sqlite" else postgres.create_database())
                )
                for count in counts
            ]
            for database in databases
        }
        tune_process()
        for database, hospitals in filled.items():
            compare(database, counts, hospitals, plans)
        _, client = filled[databases[0]][1]
        header(f"{databases[0]}, once each", "seconds")
        for name, request in reports(client).items():
            row(name, seconds(request))


if __name__ == "__main__":
    main()
