"""The export page. Every file needs a reason and a password, and is logged before it leaves."""

from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum, auto

from fastapi import APIRouter
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import defer, selectinload
from starlette.requests import Request
from starlette.responses import Response

from annae_server.clinic import directory
from annae_server.desk.exports import corrections, fhir, files, spreadsheet
from annae_server.desk.views import show
from annae_server.schema import Booking, Department
from annae_server.services import Services
from annae_server.staff.access_log import Action
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.guard import StaffDep
from annae_server.staff.passwords import weakness
from annae_server.web import ServicesDep

router = APIRouter(prefix="/staff/export")

MOST_BOOKINGS = 50_000
_MEDIA_TYPES = {"xlsx": files.XLSX_TYPE, "zip": "application/zip"}


class Kind(StrEnum):
    BOOKINGS = auto()
    FHIR = auto()
    CORRECTIONS = auto()


_TITLES = {Kind.BOOKINGS: "예약 명단", Kind.FHIR: "FHIR 번들", Kind.CORRECTIONS: "진료과 정정 자료"}


@router.get("")
def export_page(request: Request, services: ServicesDep) -> Response:
    today = services.clock.today()
    return _page(request, services, Form({"kind": Kind.BOOKINGS, "first": today, "last": today}))


@router.post("")
def export(request: Request, services: ServicesDep, staff: StaffDep, form: FormDep) -> Response:
    kind = form.choice("kind", {kind.value: kind for kind in Kind})
    first, last = form.day("first", required=True), form.day("last", required=True)
    reason, password = form.text("reason", 200, required=True), _read_password(form, staff.username)
    if first and last and last < first:
        form.fail("last", "시작일보다 앞설 수 없습니다.")
    with services.db.read() as session:
        departments = {found.id: found.name for found in session.scalars(select(Department))}
        department = form.choice("department", {"": None} | {str(key): key for key in departments})
        if form.errors or not (kind and first and last):
            return _page(request, services, form, 422)
        chosen = _chosen(kind, first, last, department)
        count = session.execute(select(func.count()).where(chosen)).scalar_one()
        if not 0 < count <= MOST_BOOKINGS:
            too_many = f"{count:,}건입니다. 한 번에 {MOST_BOOKINGS:,}건까지 되도록 기간을 나누어 주십시오."
            form.fail("", too_many if count else "이 조건으로 내보낼 자료가 없습니다.")
            return _page(request, services, form, 422)
        query = select(Booking).where(chosen).options(selectinload(Booking.doctor))
        if kind is Kind.BOOKINGS:
            query = query.options(defer(Booking.intake, raiseload=True))
        bookings = session.scalars(
            query.order_by(Booking.starts_at, Booking.id), execution_options={"yield_per": 500}
        )
        suffix, content = _file(kind, bookings, departments, password, services.clock.now())
    with services.db.write() as session:
        whose = departments[department] if department else "전체"
        staff.record(
            session, Action.EXPORT, f"{_TITLES[kind]} {first} ~ {last} {whose} {count}건", reason=reason
        )
    disposition = f'attachment; filename="annae-{kind}-{first}-{last}.{suffix}"'
    return Response(content, media_type=_MEDIA_TYPES[suffix], headers={"Content-Disposition": disposition})


def _read_password(form: Form, username: str) -> str:
    password = form.raw("file_password")
    # Archive programs disagree on how to encode anything else, and the file would not open.
    if not (password.isascii() and password.isprintable()):
        form.fail("file_password", "영문, 숫자, 기호만 쓸 수 있습니다.")
    elif problem := weakness(password, username):
        form.fail("file_password", problem)
    elif password != form.raw("repeated"):
        form.fail("repeated", "두 비밀번호가 서로 다릅니다.")
    return password


def _chosen(kind: Kind, first: date, last: date, department: int | None) -> ColumnElement[bool]:
    chosen = Booking.day.between(first, last) & Booking.erased_at.is_(None)
    if department:
        chosen &= Booking.department_id == department
    return chosen & corrections.MAY_TRAIN if kind is Kind.CORRECTIONS else chosen


def _file(
    kind: Kind, bookings: Iterable[Booking], departments: dict[int, str], password: str, now: datetime
) -> tuple[str, bytes]:
    match kind:
        case Kind.BOOKINGS:
            return "xlsx", files.locked_workbook(
                spreadsheet.bookings_workbook(bookings, departments), password
            )
        case Kind.FHIR:
            return "zip", files.locked_zip("bundle.json", fhir.bundle(bookings, departments, now), password)
        case Kind.CORRECTIONS:
            # In an archive, because training reads only a workbook that has no password of its own.
            table = corrections.corrections_workbook(bookings)
            return "zip", files.locked_zip("corrections.xlsx", [table], password)


def _page(request: Request, services: Services, form: Form, status_code: int = 200) -> Response:
    with services.db.read() as session:
        departments = {department.id: department.name for department in directory.departments(session)}
    return show(request, "export", {"form": form, "departments": departments}, status_code=status_code)
