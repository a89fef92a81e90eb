from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pydantic import SecretStr
from sqlalchemy import delete, select

from annae_server.booking.availability import Obstacle
from annae_server.booking.changes import cancel, move, set_status
from annae_server.booking.links import manage_path
from annae_server.notifications import sender
from annae_server.schema import (
    Booking,
    Clinic,
    Delivery,
    Doctor,
    Leave,
    OutboxMessage,
    Source,
    SpecialDay,
    Status,
)
from tests.support.bookings import NAME, PHONE, change, make_booking, seoul, set_columns, stored
from tests.support.provider import running_provider
from tests.support.server import free_port

pytestmark = pytest.mark.texting
FRIDAY = "2027-01-08 14:00"


@pytest.fixture
def provider(services):
    with running_provider() as provider:
        services.settings.solapi_url = provider.url
        yield provider


@pytest.fixture
def send(services, provider, clock):
    def send(*, at=None, after=timedelta()):
        clock.set((seoul(at) if at else clock.now()) + after)
        before = len(provider.accepted)
        sender.Sender(services).send_due()
        return [message["text"] for message in provider.accepted[before:]]

    return send


def first_message(services):
    with services.db.read() as session:
        return session.scalars(select(OutboxMessage).order_by(OutboxMessage.id)).first()


def test_a_confirmation_and_a_reminder_each_go_once(services, provider, send):
    set_columns(services, Clinic, 1, name="안내의원🏥")
    booking = make_booking(services, FRIDAY)
    (confirmation,) = send()
    assert confirmation.startswith("[안내의원] 1월 8일(금) 오후 2:00")
    assert f"http://testserver{manage_path(services, booking)}" in confirmation
    assert NAME not in confirmation
    assert "가정의학과" not in confirmation
    assert provider.accepted[0]["to"] == PHONE
    assert (first_message(services).delivery, first_message(services).text) == (Delivery.SENT, None)
    assert send(at="2027-01-07 09:59") == []
    assert len(send(at="2027-01-07 10:00")) == 1
    assert send(at="2027-01-08 10:00") == []


def test_a_moved_booking_is_reminded_of_its_new_time_only(services, send):
    change(services, move, make_booking(services, FRIDAY), seoul("2027-01-12 09:00"))
    assert ["변경되었습니다" in text for text in send()] == [True]
    assert send(at="2027-01-07 12:00") == []
    assert ["1월 12일(화) 오전 9:00" in text for text in send(at="2027-01-11 12:00")] == [True]


def test_a_move_that_keeps_the_time_says_that_the_doctor_changed(services, send):
    change(services, move, make_booking(services, FRIDAY), seoul(FRIDAY), doctor_id=2, desk=True)
    assert ["오후 2:00 예약의 담당 의료진이 바뀌었습니다" in text for text in send()] == [True]


def test_a_cancelled_booking_gets_no_reminder(services, send):
    change(services, cancel, make_booking(services, FRIDAY))
    assert ["취소되었습니다" in text for text in send(at="2027-01-07 12:00")] == [True]


def close_friday(session):
    session.add(SpecialDay(day=seoul(FRIDAY).date(), is_open=False))


def take_friday_off(session):
    session.add(Leave(doctor_id=1, starts_at=seoul("2027-01-08 14:20"), ends_at=seoul("2027-01-09 00:00")))


def drop_fridays(session):
    doctor = session.get(Doctor, 1)
    doctor.hours = [stretch for stretch in doctor.hours if stretch.weekday != 4]


def retire(session):
    session.get(Doctor, 1).active = False


@pytest.mark.parametrize("strand", [close_friday, take_friday_off, drop_fridays, retire])
def test_a_time_that_cannot_be_kept_gets_a_call_and_no_reminder(services, send, strand):
    booking = make_booking(services, FRIDAY)
    send()
    with services.db.write() as session:
        strand(session)
    assert send(at="2027-01-07 10:00") == []
    assert stored(services, booking).needs_call
    set_columns(services, Booking, booking.id, needs_call=False)
    assert send(at="2027-01-08 13:00") == send(at=FRIDAY) == []
    assert not stored(services, booking).needs_call


def test_a_held_reminder_goes_once_the_doctor_is_back(services, send):
    make_booking(services, FRIDAY)
    send()
    with services.db.write() as session:
        take_friday_off(session)
    for turn in range(sender.MOST_ATTEMPTS + 1):
        assert send(at="2027-01-07 10:00", after=sender.HOLD * turn) == []
    with services.db.write() as session:
        session.execute(delete(Leave))
    assert len(send(after=sender.HOLD)) == 1


def test_an_exception_made_on_purpose_is_reminded_with_the_clinics_present_phone(services, send):
    with services.db.write() as session:
        close_friday(session)
    make_booking(services, FRIDAY, source=Source.PHONE, overrides={Obstacle.CLOSED})
    send()
    set_columns(services, Clinic, 1, phone="02-000-1111")
    assert ["02-000-1111" in text for text in send(at="2027-01-07 10:00")] == [True]


def test_a_cancellation_undone_at_once_is_never_texted(services, send):
    booking = change(services, cancel, make_booking(services, FRIDAY), desk=True)
    assert send() == []
    change(services, set_status, booking, Status.BOOKED, version=None)
    assert ["확정되었습니다" in text for text in send(after=timedelta(minutes=5))] == [True]


@pytest.mark.parametrize("fault", [429, 500, "1030"])
def test_a_passing_fault_is_retried_after_a_pause(services, provider, send, fault):
    provider.faults.append(fault)
    booking = make_booking(services)
    assert send() == send(after=timedelta(seconds=14)) == []
    assert len(send(after=timedelta(seconds=1))) == 1
    assert not stored(services, booking).needs_call


def test_a_text_that_went_despite_a_server_error_is_not_repeated(services, provider, send):
    # The first look at the provider's list fails too.
    provider.faults += ["gateway timeout", 503]
    booking = make_booking(services, FRIDAY)
    assert len(send()) == 1
    assert send(after=timedelta(minutes=1)) == send(after=timedelta(minutes=1)) == []
    assert (first_message(services).delivery, stored(services, booking).needs_call) == (Delivery.SENT, False)


def test_another_text_to_the_same_phone_does_not_pass_for_a_lost_one(services, provider, send):
    make_booking(services, FRIDAY)
    send()
    provider.faults.append(500)
    assert send(at="2027-01-07 10:00") == []
    assert len(send(after=timedelta(minutes=1))) == 1


def test_an_unreachable_provider_is_retried(services, provider, send):
    services.settings.solapi_url = f"http://127.0.0.1:{free_port()}"
    make_booking(services, FRIDAY)
    assert send() == []
    services.settings.solapi_url = provider.url
    assert len(send(after=timedelta(minutes=1))) == 1


def test_a_text_that_keeps_failing_ends_in_a_call_and_keeps_the_booking(services, send, caplog):
    services.settings.solapi_api_secret = SecretStr("wrong")
    booking = make_booking(services, FRIDAY)
    for _ in range(sender.MOST_ATTEMPTS):
        assert not stored(services, booking).needs_call
        send(after=timedelta(hours=1))
    assert (stored(services, booking).needs_call, stored(services, booking).status) == (True, Status.BOOKED)
    assert "SignatureDoesNotMatch" in caplog.text


@pytest.mark.parametrize(("fault", "delivery"), [("1061", Delivery.FAILED), ("hang up", Delivery.UNKNOWN)])
def test_a_refused_or_unanswered_text_is_not_repeated(services, provider, send, fault, delivery):
    provider.faults.append(fault)
    booking = make_booking(services, FRIDAY)
    send()
    assert send(after=timedelta(hours=1)) == []
    assert (first_message(services).delivery, stored(services, booking).needs_call) == (delivery, True)


def test_a_text_whose_sender_died_is_not_repeated(services, send, monkeypatch):
    def die(*_):
        raise SystemExit

    booking = make_booking(services, FRIDAY)
    with monkeypatch.context() as patch:
        patch.setattr(sender, "send_text", die)
        with pytest.raises(SystemExit):
            send()
    assert send(after=sender.CLAIM) == []
    assert stored(services, booking).needs_call


def test_nothing_is_sent_after_the_visit(services, send):
    make_booking(services, FRIDAY)
    assert send(at=FRIDAY) == []


def test_many_senders_send_each_text_once(services, provider):
    phones = [f"010000000{doctor:02}" for doctor in range(1, 11)]
    for doctor, phone in enumerate(phones, 1):
        make_booking(services, FRIDAY, doctor_id=doctor, phone=phone)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: sender.Sender(services).send_due(), range(4)))
    assert sorted(message["to"] for message in provider.accepted) == phones
