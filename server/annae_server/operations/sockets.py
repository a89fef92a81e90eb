"""Uvicorn's protocols, made to free a connection's parsers when they are done.

A parser refers back to its owner. Left so, each chat would stay in memory until a full garbage collection,
which stops every open chat.
"""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame


class FreedHandshake(HttpToolsProtocol):
    def handle_websocket_upgrade(self) -> None:
        super().handle_websocket_upgrade()
        del self.parser


class FreedSocket(WebSocketsSansIOProtocol):
    def handle_text(self, event: Frame) -> None:
        super().handle_text(event)
        # The parser holds its last frame until the next, and thousands of those fragment the heap.
        event.data = b""

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.conn.parser.close()
        self.conn.parser_exc = None
