"""WS /ws/chat: one reply to every frame, and no memory between frames."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from annae_server.chat import wording
from annae_server.chat.dialogue import Context, Event, Step, Tapped, Typed, Unreadable, step
from annae_server.chat.dialogue.turn import RETRY
from annae_server.chat.directory import current_directory
from annae_server.chat.performing import perform
from annae_server.chat.protocol import Form, Frame, Message, MessageId
from annae_server.chat.state import Stage, State, new_state, seal, unseal
from annae_server.long_messages import without_stalling
from annae_server.web import client_address, public_origin, services_of

log = logging.getLogger(__name__)

_MESSAGE_ID: TypeAdapter[str | int] = TypeAdapter(MessageId)


@dataclass(frozen=True)
class _Received:
    id: str | int | None
    state: object
    event: Event


_UNREADABLE = _Received(None, None, Unreadable())


class ChatRoute:
    """A middleware, as an open socket keeps a frame of every layer above it: a dozen more for a router's."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and scope["path"] == "/ws/chat":
            await _chat(WebSocket(scope, receive, send))
        else:
            await self._app(scope, receive, send)


async def _chat(socket: WebSocket) -> None:
    limits, address, origin = services_of(socket).limits, client_address(socket), public_origin(socket)
    with limits.chat(address) as admitted, suppress(WebSocketDisconnect):
        await socket.accept()
        if not admitted:
            await socket.send_text(_refusal(_UNREADABLE, wording.CROWDED))
            await socket.close(WS_1013_TRY_AGAIN_LATER)
            return
        while await _take_turn(socket, address, origin):
            pass


async def _take_turn(socket: WebSocket, address: str, origin: str) -> bool:
    """False once the socket has closed. A function, so that a waiting chat holds nothing of its last turn."""
    frame = await socket.receive()
    if frame["type"] != "websocket.receive":
        return False
    received = _parse(frame.get("text"))
    try:
        allowed = services_of(socket).limits.allow_message(address)
        reply = await _answer(socket, received, origin) if allowed else _refusal(received, wording.TOO_FAST)
    except Exception:
        # Closing would only make the page send the same message again.
        log.exception("a chat turn failed")
        reply = _refusal(received, wording.FAILED)
    await socket.send_text(reply)
    return True


def _parse(text: str | None) -> _Received:
    try:
        # Not orjson: it refuses the lone surrogate that half an emoji leaves in an otherwise good message.
        fields = json.loads(text or "")
    except (ValueError, RecursionError):
        return _UNREADABLE
    if not isinstance(fields, dict):
        return _UNREADABLE
    message_id: str | int | None = None
    event: Event = Unreadable()
    with suppress(ValidationError):
        message_id = _MESSAGE_ID.validate_python(fields.get("id"))
    with suppress(ValidationError):
        frame = Frame.model_validate(fields)
        if frame.text or (frame.choice is None and frame.form is None):
            event = Typed(frame.text or "")
        else:
            event = frame.form or Tapped(frame.choice or "")
    return _Received(message_id, fields.get("state"), event)


async def _answer(socket: WebSocket, received: _Received, origin: str) -> str:
    if received is _UNREADABLE:
        # Its state is unknown, and a fresh one in the reply would wipe the client's.
        return _refusal(received, wording.MALFORMED)
    services, clinic = services_of(socket), await current_directory(socket)
    now, shared = services.clock.now(), socket.app.state
    context = Context(now, shared.triage, clinic, services.settings.texting, origin)
    state = unseal(services.keys, received.state, now) if received.state else None
    lost = state is None and bool(received.state)

    first = last = await _step(state or new_state(), received.event, context)
    messages = list(first.messages)
    while last.effect:
        outcome = shared.calendars.kept(last.effect) or await run_in_threadpool(
            perform, services, shared.calendars, last.effect, client_address(socket)
        )
        last = await _step(last.state, outcome, context)
        messages += last.messages
    if lost and last.state.stage is not Stage.ALARM:
        messages.insert(0, Message(wording.STATE_LOST))
    more = {"echo": first.masked} if first.masked else {}
    return _reply(received.id, seal(services.keys, last.state, now), messages, **more)


async def _step(state: State, event: Event, context: Context) -> Step:
    typed = event.text if isinstance(event, Typed) else repr(event) if isinstance(event, Form) else ""
    characters = len(typed) + sum(map(len, state.case.messages))
    return await without_stalling(lambda: step(state, event, context), characters)


def _refusal(received: _Received, text: str) -> str:
    """Leaves the conversation where it was."""
    state = received.state if isinstance(received.state, str) and received.state.isascii() else None
    return _reply(received.id, state, [Message(text, (RETRY,))])


def _reply(to: str | int | None, state: str | None, messages: list[Message], **more: Any) -> str:
    written = [message.to_json() for message in messages]
    return orjson.dumps({"type": "reply", "to": to, "state": state, "messages": written, **more}).decode()
