"""Keeping, as an exception, a booking that no longer fits the calendar."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking.changes import begin_change
from annae_server.booking.conflicts import open_conflicts
from annae_server.schema import Booking
from annae_server.staff.access_log import Action
from annae_server.staff.guard import StaffDep
from annae_server.staff.pages import RowId, get_or_404, redirect
from annae_server.web import ServicesDep

router = APIRouter(prefix="/staff/conflicts")


@router.post("/{booking_id}/keep")
def keep(
    request: Request,
    services: ServicesDep,
    staff: StaffDep,
    booking_id: RowId,
    version: Annotated[int, Form()],
) -> Response:
    with services.db.write() as session:
        booking = get_or_404(session, Booking, booking_id)
        begin_change(session, booking, version)
        for conflict in open_conflicts(session, services.clock.now(), [booking.doctor_id]):
            if conflict.booking_id == booking.id:
                booking.overrides = sorted(conflict.overrides | conflict.obstacles)
                booking.updated_at = services.clock.now()
                detail = f"그대로 진료: {', '.join(conflict.reasons)}"
                staff.record(session, Action.CHANGE, detail, booking_id=booking.id)
    return redirect(request, "/staff/conflicts", f"{booking.name} 님의 예약을 예외로 그대로 둡니다.")
