"""Handing one text to SOLAPI, and what its answer means."""

from typing import Any, NamedTuple

from annae_server.schema import Delivery, OutboxMessage
from annae_server.settings import Settings

# Refusals that are no fault of the message: a server error, no balance, an unregistered sender.
_PASSING_CODES = {"1024", "2024", "1030", "2230", "1062", "2062"}
# Waiting at SOLAPI, or with the carrier, whatever then became of it.
_TAKEN_CODES = ("2000", "3", "4")
# The SDK's name for any 5xx reply, which may come after the text was taken.
_IN_DOUBT = "UnknownError"


class Outcome(NamedTuple):
    """PENDING means that the text may be tried again."""

    delivery: Delivery
    error: str | None = None


def send_text(settings: Settings, message: OutboxMessage) -> Outcome:
    from solapi import SolapiMessageService

    assert settings.solapi_api_key and settings.solapi_api_secret and settings.solapi_sender  # noqa: PT018
    service = SolapiMessageService(
        settings.solapi_api_key.get_secret_value(), settings.solapi_api_secret.get_secret_value()
    )
    service.base_url = str(settings.solapi_url).rstrip("/")
    if message.last_error == _IN_DOUBT and (earlier := _earlier_attempt(service, message)):
        return earlier
    return _send(service, settings.solapi_sender, message)


def _tag(message: OutboxMessage) -> str:
    # The id alone comes round again after a restore.
    return f"{message.id}-{message.created_at.timestamp():.0f}"


def _earlier_attempt(service: Any, message: OutboxMessage) -> Outcome | None:
    """SOLAPI has no idempotency key, so the phone's latest texts are searched for this one's tag."""
    from solapi.model.request.messages.get_messages import GetMessagesRequest

    try:
        listed = service.get_messages(GetMessagesRequest(to=message.phone)).message_list.values()
    except Exception:
        return Outcome(Delivery.PENDING, _IN_DOUBT)
    codes = [
        each.status_code or "" for each in listed if _tag(message) in (each.custom_fields or {}).values()
    ]
    return Outcome(Delivery.SENT) if any(code.startswith(_TAKEN_CODES) for code in codes) else None


def _send(service: Any, sender: str, message: OutboxMessage) -> Outcome:
    import httpx
    from solapi.error.MessageNotReceiveError import MessageNotReceivedError
    from solapi.model import RequestMessage

    request = {
        "from": "".join(filter(str.isdecimal, sender)),
        "to": message.phone,
        # One character outside EUC-KR, such as an emoji in the clinic's name, would have the text refused.
        "text": "".join(each for each in message.text or "" if 0 < len(each.encode("euc_kr", "ignore")) <= 2),
        "customFields": {"annae": _tag(message)},
    }
    try:
        service.send(RequestMessage.model_validate(request))
    except MessageNotReceivedError as error:
        code = error.failed_messages[0].status_code
        return Outcome(Delivery.PENDING if code in _PASSING_CODES else Delivery.FAILED, code)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return Outcome(Delivery.PENDING, type(error).__name__)
    except Exception as error:
        # The SDK reports an error status as a bare Exception(code, message).
        if type(error) is Exception and len(error.args) == 2:
            return Outcome(Delivery.PENDING, str(error.args[0]))
        return Outcome(Delivery.UNKNOWN, type(error).__name__)
    return Outcome(Delivery.SENT)
