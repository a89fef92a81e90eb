"""Work that a serving process repeats in the background. Every replica may run all of it at once."""

import gc
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from annae_server.database import DatabaseUnavailableError
from annae_server.notifications.sender import Sender
from annae_server.operations.metrics import JOB_FAILURES
from annae_server.operations.retention import apply_retention
from annae_server.services import Services

log = logging.getLogger(__name__)


@contextmanager
def background_jobs(services: Services) -> Iterator[None]:
    stop = threading.Event()
    jobs: list[tuple[str, Callable[[], object], float]] = [
        ("retention", lambda: apply_retention(services, stop), 3600),
        ("garbage", lambda: _sweep_young_objects(services.limits.open_chats), 0.2),
    ]
    if services.settings.texting:
        jobs.append(("texts", lambda: Sender(services).send_due(stop), 1))
    threads = [threading.Thread(target=_repeat, args=(*job, stop), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        # Long enough for a text that is on its way to be recorded as sent.
        for thread in threads:
            thread.join(8)


def _sweep_young_objects(open_chats: int) -> None:
    """Python waits for a net gain of objects, so chats that come and go would pile up for one long pause."""
    gc.collect(1)
    # Sweeping the old ones too takes longer with each open chat, and so is rarer.
    gc.set_threshold(700, 10, 10 + 2 * open_chats)


def _repeat(name: str, job: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            job()
        except DatabaseUnavailableError as error:
            JOB_FAILURES.labels(name).inc()
            log.warning("%s job: database unavailable: %s", name, error)
        except Exception:
            JOB_FAILURES.labels(name).inc()
            log.exception("%s job failed", name)
        stop.wait(seconds)
