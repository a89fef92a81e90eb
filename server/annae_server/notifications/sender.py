"""Emptying the outbox. A message is claimed, and the claim committed, before the provider hears of it."""

import logging
from datetime import timedelta
from threading import Event

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from annae_server.booking.changes import begin_change
from annae_server.booking.conflicts import stranded
from annae_server.notifications.outbox import text_for
from annae_server.notifications.provider import Outcome, send_text
from annae_server.operations.metrics import TEXTS
from annae_server.schema import Booking, Delivery, MessageKind, OutboxMessage
from annae_server.services import Services

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 9
FIRST_RETRY = timedelta(seconds=15)
CLAIM = timedelta(minutes=2)
HOLD = timedelta(minutes=15)
_HELD = Outcome(Delivery.PENDING, "Stranded")
_NEWS = (MessageKind.CONFIRMATION, MessageKind.CHANGE, MessageKind.NEW_DOCTOR, MessageKind.CANCELLATION)


class Sender:
    def __init__(self, services: Services) -> None:
        self._services = services

    def send_due(self, stop: Event | None = None) -> None:
        while not (stop and stop.is_set()) and (claim := self._claim()):
            message, outcome = claim
            if outcome is _HELD:
                self._hold(message)
            else:
                self._settle(message, outcome or send_text(self._services.settings, message))

    def _due(self) -> Select[OutboxMessage]:
        return (
            select(OutboxMessage)
            .where(
                OutboxMessage.delivery.in_([Delivery.PENDING, Delivery.SENDING]),
                OutboxMessage.due_at <= self._services.clock.now(),
            )
            # Someone is waiting for a code, and a morning's reminders all fall due at once.
            .order_by(OutboxMessage.kind != MessageKind.CODE, OutboxMessage.due_at, OutboxMessage.id)
            .limit(1)
        )

    def _claim(self) -> tuple[OutboxMessage, Outcome | None] | None:
        """The next message, with its outcome if it must not be sent."""
        with self._services.db.read() as session:
            if session.scalar(self._due()) is None:
                return None
        with self._services.db.write() as session:
            if (message := session.scalar(self._due().with_for_update(skip_locked=True))) is None:
                return None
            now, outcome = self._services.clock.now(), None
            if message.delivery is Delivery.SENDING:
                outcome = Outcome(Delivery.UNKNOWN, "SenderStopped")
            elif message.expires_at <= now:
                outcome = Outcome(Delivery.FAILED, "Expired")
            elif message.kind is MessageKind.REMINDER:
                booking = session.get_one(Booking, message.booking_id)
                if stranded(session, now, [booking]):
                    message.due_at = now + HOLD
                    return message, _HELD
                # It may have waited for months, while the clinic's phone or web address changed.
                message.text = text_for(self._services, session, booking, message.kind)
            message.delivery, message.due_at = Delivery.SENDING, now + CLAIM
            message.attempts += 1
            return message, outcome

    def _hold(self, reminder: OutboxMessage) -> None:
        """It waits until the desk has settled the booking. The first time, the desk is asked to phone."""
        if reminder.last_error == _HELD.error:
            return
        with self._services.db.write() as session:
            booking = _locked_booking(session, reminder)
            message = session.get(OutboxMessage, reminder.id, with_for_update=True)
            if message and message.delivery is Delivery.PENDING:
                message.last_error, booking.needs_call = _HELD.error, True

    def _settle(self, claimed: OutboxMessage, outcome: Outcome) -> None:
        delivery, now = outcome.delivery, self._services.clock.now()
        if delivery is Delivery.PENDING and claimed.attempts >= MOST_ATTEMPTS:
            delivery = Delivery.FAILED
        TEXTS.labels(delivery).inc()
        if outcome.error:
            log.warning("text %d is %s: %s", claimed.id, delivery, outcome.error)
        with self._services.db.write() as session:
            # The calendar is locked before the message, in the same order as by a change of booking.
            unheard = delivery in (Delivery.FAILED, Delivery.UNKNOWN) and claimed.kind in _NEWS
            booking = _locked_booking(session, claimed) if unheard else None
            message = session.get(OutboxMessage, claimed.id, with_for_update=True)
            if message is None or (
                message.delivery is not Delivery.SENDING and delivery is not Delivery.SENT
            ):
                return
            message.delivery, message.last_error = delivery, outcome.error
            if delivery is Delivery.PENDING:
                message.due_at = now + FIRST_RETRY * 2 ** (message.attempts - 1)
                return
            message.phone = message.text = None
            message.sent_at = now if delivery is Delivery.SENT else None
            if booking and booking.starts_at > now:
                booking.needs_call = True


def _locked_booking(session: Session, message: OutboxMessage) -> Booking:
    booking = session.get_one(Booking, message.booking_id)
    begin_change(session, booking, None)
    return booking
