"""The web application."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.middleware.gzip import GZipMiddleware
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from annae_nlp.triage import Triage
from annae_server import triage_api
from annae_server.booking import routes as booking
from annae_server.chat.calendars import Calendars
from annae_server.chat.routes import ChatRoute
from annae_server.operations import health
from annae_server.operations.observer import Observer
from annae_server.patient import routes as patient
from annae_server.refusals import Refusal, add_refusal_handlers, refuse_unexpected
from annae_server.security.edge import Edge
from annae_server.services import Services
from annae_server.staff import routes as staff
from annae_server.templating import VersionedFiles


def create_app(services: Services, triage: Triage) -> FastAPI:
    # The interactive documentation pages load their scripts from another host.
    app = FastAPI(
        title="Annae",
        version=version("annae"),
        docs_url=None,
        redoc_url=None,
        # These would hand paths and exception messages to any OpenTelemetry agent in the process.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.services = services
    app.state.triage = triage
    app.state.calendars = Calendars(services)
    for router in (triage_api.router, booking.router, health.router):
        app.include_router(router, responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}})
    for router in (patient.router, staff.router):
        app.include_router(router, include_in_schema=False)
    app.mount("/static/v-{version}", VersionedFiles())
    app.mount("/static", VersionedFiles())
    add_refusal_handlers(app)
    # Added again inside the edge, so that a failure's page carries the same headers as any other.
    app.add_middleware(ServerErrorMiddleware, handler=refuse_unexpected)
    app.add_middleware(GZipMiddleware, minimum_size=1024, compresslevel=6)
    app.add_middleware(ChatRoute)
    app.add_middleware(Edge, services=services)
    app.add_middleware(Observer)
    if proxies := services.settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=list(map(str, proxies)))
    return app
