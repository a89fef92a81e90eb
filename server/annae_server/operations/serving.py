"""One serving process, from start to graceful stop."""

import gc
import resource
import signal
import socket
import sys
from contextlib import closing, suppress

import click
import uvicorn
from starlette.types import ASGIApp

from annae_nlp.model import ModelError
from annae_nlp.triage import Triage
from annae_server.app import create_app
from annae_server.clinic.demo import install_demo
from annae_server.operations.data_directory import data_directory_lock
from annae_server.operations.jobs import background_jobs
from annae_server.operations.logs import configure_logging
from annae_server.operations.metrics import serve_metrics
from annae_server.operations.sockets import FreedHandshake, FreedSocket
from annae_server.services import open_services
from annae_server.settings import Settings, SetupError
from annae_server.staff.first_run import prepare

MAX_FRAME_BYTES = 128 * 1024
# uvloop accepts one connection for each listening descriptor in a round, and a busy server's rounds are long.
_ACCEPTS = 16


def server_config(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        # The application resolves forwarded addresses itself, from ANNAE_TRUSTED_PROXIES.
        proxy_headers=False,
        http=FreedHandshake,
        ws=FreedSocket,
        ws_max_size=MAX_FRAME_BYTES,
        # Thousands of waiting chats make pings costly. Proxies commonly drop a socket after 60 idle seconds.
        ws_ping_interval=40,
        # A compressor for each socket would take more memory than everything else.
        ws_per_message_deflate=False,
        # Longer than a load balancer keeps an idle connection (Google's: 600 s), so that it closes first.
        timeout_keep_alive=620,
        timeout_graceful_shutdown=20,
    )


def run(settings: Settings, host: str, port: int, *, demo: bool) -> None:
    configure_logging(settings.log_level)
    with _listen(host, port) as listener, data_directory_lock(settings, exclusive=False):
        services = open_services(settings)
        with closing(services.db):
            if demo:
                with services.db.write() as session:
                    install_demo(session)
            app = create_app(services, _load_triage(settings))
            serve_metrics(services)
            url = settings.origin or _local_url(listener)
            lines = [f"Patient chat:  {url}/", f"Staff console: {url}/staff", *prepare(services, url, demo)]
            click.echo("\n".join(lines))
            tune_process()
            # After its graceful shutdown uvicorn raises the signal again, which would skip our own.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with background_jobs(services), suppress(KeyboardInterrupt):
                uvicorn.Server(server_config(app)).run([listener.dup() for _ in range(_ACCEPTS)])


def _load_triage(settings: Settings) -> Triage:
    try:
        return Triage.load(settings.model_dir)
    except ModelError as error:
        raise SetupError(str(error)) from error


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        ) from error


def _local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def tune_process() -> None:
    # Each chat is a file descriptor. macOS refuses its own unlimited hard limit.
    with suppress(ValueError, OSError):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # The loaded libraries stay for good, so no later collection needs to look at them.
    gc.collect()
    gc.freeze()
    # A turn gives the interpreter up several times, and each time waits this long behind a busy thread.
    sys.setswitchinterval(0.0002)
