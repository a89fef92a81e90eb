"""Finding the clinic's details, departments and doctors."""

from collections.abc import Collection

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, contains_eager, joinedload, selectinload

from annae_nlp.specialties import Specialty
from annae_server.schema import Clinic, Department, Doctor

# Built once, as building a statement takes longer than running it.
_DOCTORS = (
    select(Doctor)
    .join(Doctor.department)
    .where(Doctor.active, Department.active)
    .options(contains_eager(Doctor.department), joinedload(Doctor.hours))
    .order_by(Doctor.department_id, Doctor.id)
)
_DOCTORS_OF = _DOCTORS.where(Department.id.in_(bindparam("departments")))


def get_clinic(session: Session) -> Clinic:
    return session.get_one(Clinic, 1)


def departments(session: Session, specialty: Specialty | None = None) -> list[Department]:
    """Active departments, or those of them that take a specialty."""
    active = session.scalars(select(Department).where(Department.active).order_by(Department.id))
    return [department for department in active if specialty is None or specialty in department.specialties]


def doctors(
    session: Session, specialty: Specialty | None = None, *, department_id: int | None = None
) -> list[Doctor]:
    """Active doctors of active departments, with their weekly hours."""
    ids = None if specialty is None else [department.id for department in departments(session, specialty)]
    if department_id is not None:
        ids = [department_id] if ids is None or department_id in ids else []
    query, parameters = (_DOCTORS, {}) if ids is None else (_DOCTORS_OF, {"departments": ids})
    return list(session.scalars(query, parameters).unique())


def doctors_by_id(session: Session, ids: Collection[int] | None) -> dict[int, Doctor]:
    """These doctors (None: all), active or not, with their weekly hours."""
    chosen = select(Doctor).options(selectinload(Doctor.hours))
    if ids is not None:
        chosen = chosen.where(Doctor.id.in_(ids))
    return {doctor.id: doctor for doctor in session.scalars(chosen)}
