"""Every page of the desk. The console includes this router behind its sign-in."""

from fastapi import APIRouter

from annae_server.desk import (
    affected,
    board,
    booking,
    callbacks,
    dashboard,
    editing,
    entry,
    keeping,
    leave,
    moving,
    search,
    statuses,
    times,
    views,
    week,
)
from annae_server.desk.exports import routes as exports

router = APIRouter()
# `entry` comes before `booking`, whose id would otherwise match "new".
for pages in (
    *(views, board, week, search, callbacks, times, entry, booking, statuses, editing, moving),
    *(leave, affected, keeping, exports, dashboard),
):
    router.include_router(pages.router)
