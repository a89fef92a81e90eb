import gc
import json
import socket

import pytest
from websockets.server import ServerProtocol
from websockets.sync.client import connect

from annae_server.operations.sockets import FreedHandshake
from tests.support.server import serve_in_thread, wait_until


def connections_in_memory():
    return sum(type(each) in (ServerProtocol, FreedHandshake) for each in gc.get_objects())


def test_a_message_may_come_in_fragments(app):
    frame = json.dumps({"type": "message", "id": "1", "text": "무릎이 아파요"})
    with serve_in_thread(app) as url, connect(f"ws{url[4:]}/ws/chat", proxy=None) as chat:
        chat.send([frame[:20], frame[20:]])
        assert json.loads(chat.recv())["to"] == "1"


@pytest.fixture
def no_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(
    "leave",
    [lambda chat: chat.close(), lambda chat: chat.socket.shutdown(socket.SHUT_RDWR)],
    ids=["close", "drop"],
)
def test_a_chat_that_ends_is_freed_without_a_collection(app, no_collections, leave):
    before = connections_in_memory()
    with serve_in_thread(app) as url, connect(f"ws{url[4:]}/ws/chat", proxy=None) as chat:
        chat.send(json.dumps({"type": "message", "id": "1", "text": "무릎이 아파요"}))
        chat.recv()
        assert connections_in_memory() == before + 1
        leave(chat)
        wait_until(lambda: connections_in_memory() == before, "the chat to be freed", seconds=30)
