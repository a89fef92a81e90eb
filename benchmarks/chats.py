"""Thousands of open chats on one process, opening and closing, for ten minutes.

A patient types a complaint, then taps through the questions, departments, doctors and times, and leaves at
the form or an alarm. A turn is timed from when it was due, so a stalled server cannot slow the load down.
Meanwhile a time is booked every second, so the calendars keep changing.
"""

import asyncio
import gc
import random
import resource
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import median
from threading import Event

import click
import httpx
import uvloop
from websockets import WebSocketException

from benchmarks.clients import PATIENCE_SECONDS, Annae, RefusedError, open_chat, take_turn
from benchmarks.figures import cpu_seconds, header, percentile, resident_mb, row, verdicts
from benchmarks.messages import messages_option
from tests.support.load import free_starts, post_booking

ONWARD = ("answer:", "department:", "doctor:", "visit:", "time:")
PERIODS = 10


class Crowd:
    def __init__(self, server, messages, pause):
        self.server, self.messages, self.pause = server, messages, pause
        self.chance = random.Random(0)
        self.times, self.turns, self.errors = [], Counter(), Counter()
        self.open = self.opened = 0

    async def patients(self):
        """One after another, so that one chat is always open."""
        due = time.monotonic() + self.chance.uniform(0, self.pause)
        while True:
            try:
                async with open_chat(self.server) as socket:
                    self.open, self.opened = self.open + 1, self.opened + 1
                    try:
                        due = await self._converse(socket, due)
                    finally:
                        self.open -= 1
            except (OSError, RefusedError, WebSocketException) as error:
                self.errors[repr(error)] += 1
                await asyncio.sleep(self.pause)
                due = time.monotonic()

    async def _converse(self, socket, due):
        fields = {"text": self.chance.choice(self.messages)}
        while True:
            await asyncio.sleep(due - time.monotonic())
            # The event loop's timers may fire up to a millisecond early.
            began = min(due, time.monotonic())
            reply = await take_turn(socket, **fields)
            self.times.append(1000 * (time.monotonic() - began))
            self.turns[fields.get("choice", "typed").partition(":")[0]] += 1
            due += self.pause * self.chance.uniform(0.5, 1.5)
            offered = [choice["value"] for message in reply["messages"] for choice in message["choices"]]
            if not (onward := [value for value in offered if value.startswith(ONWARD)]):
                return due
            fields = {"choice": self.chance.choice(onward), "state": reply["state"]}


def keep_booking(server, errors, stop):
    """With each doctor in turn."""
    with httpx.Client(base_url=server.url, trust_env=False, timeout=PATIENCE_SECONDS) as http:
        calendars = {each["id"]: free_starts(http, each["id"]) for each in http.get("/api/doctors").json()}
        for doctor_id, starts in cycle(calendars.items()):
            if stop.wait(1):
                return
            if not (response := post_booking(http, doctor_id, next(starts))).is_success:
                errors[f"booking: {response.status_code}"] += 1


async def soak(crowd, chats, seconds):
    """After a period of warming up: every turn's milliseconds, and the memory at the end of each period."""
    process, period = crowd.server.process, seconds / PERIODS
    times, memory = [], []
    async with asyncio.TaskGroup() as group:
        tasks = []
        for _ in range(chats):
            tasks.append(group.create_task(crowd.patients()))
            await asyncio.sleep(0.001)
        header("period", "open chats", "messages a second", "median ms", "p99 ms", "server CPU %", "MB")
        for number in range(PERIODS + 1):
            crowd.times, before = [], cpu_seconds(process)
            await asyncio.sleep(period)
            latest, busy = crowd.times, 100 * (cpu_seconds(process) - before) / period
            memory.append(resident_mb(process))
            figures = (len(latest) / period, median(latest), percentile(latest, 99), busy, memory[-1])
            row(number or "warming up", crowd.open, *figures)
            times += latest if number else []
        for task in tasks:
            task.cancel()
    return times, memory


@click.command(help=__doc__)
@messages_option
@click.option("--chats", default=5000, type=click.IntRange(1, 10_000))
@click.option("--rate", default=500, type=click.IntRange(1), help="Messages a second.")
@click.option("--seconds", default=600, type=click.IntRange(10, 3600))
def main(messages, chats, rate, seconds):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # The client's own collections would be counted against the server.
    gc.disable()
    with Annae() as server, ThreadPoolExecutor() as pool:
        crowd = Crowd(server, messages, pause=chats / rate)
        booking = pool.submit(keep_booking, server, crowd.errors, stop := Event())
        try:
            times, memory = uvloop.run(soak(crowd, chats, seconds))
        finally:
            stop.set()
        booking.result()
    print(f"\n{crowd.opened:,} chats opened. Turns: {dict(crowd.turns)}. Errors: {dict(crowd.errors)}")
    p99, errors, growth = percentile(times, 99), crowd.errors.total(), memory[-1] - memory[0]
    verdicts(
        (f"{rate} messages a second answered", len(times) / seconds, len(times) >= 0.98 * rate * seconds),
        ("p99 within 25 ms", p99, p99 <= 25),
        ("no errors", errors, not errors),
        ("at most 500 MB", max(memory), max(memory) <= 500),
        ("flat once warm: MB gained within 2%", growth, growth <= 0.02 * memory[0]),
    )


if __name__ == "__main__":
    main()
