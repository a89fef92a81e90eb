"""Each doctor's revision is both the lock on their calendar and the counter that live boards poll."""

from collections.abc import Iterable

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from annae_server.schema import Doctor

_DOCTORS = Doctor.__table__.c
_REVISIONS = (
    select(_DOCTORS.id, _DOCTORS.revision)
    .where((_DOCTORS.department_id == bindparam("department")) | (_DOCTORS.id == bindparam("doctor")))
    .order_by(_DOCTORS.id)
)


def lock_calendars(session: Session, doctor_ids: Iterable[int] | None = None) -> None:
    """Call before changing what these doctors (by default, all) have booked or can be booked for."""
    # A fixed order keeps two writers from each holding what the other needs.
    for doctor_id in sorted(set(session.scalars(select(Doctor.id)) if doctor_ids is None else doctor_ids)):
        session.execute(
            update(Doctor).where(Doctor.id == doctor_id).values(revision=Doctor.revision + 1),
            execution_options={"synchronize_session": False},
        )


def revision(session: Session) -> int:
    """Differs after any replica commits a change to any calendar."""
    return session.execute(select(func.coalesce(func.sum(Doctor.revision + 1), 0))).scalar_one()


def revisions(
    session: Session, department_id: int | None, doctor_id: int | None
) -> tuple[tuple[int, int], ...]:
    """Differs after a change to the calendar of this doctor or of any in this department."""
    rows = session.connection().execute(_REVISIONS, {"department": department_id, "doctor": doctor_id})
    return tuple((doctor, number) for doctor, number in rows.all())
