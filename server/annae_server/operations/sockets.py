"""The websocket protocol, made to free a closed connection at once."""

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol


class FreedSocket(WebSocketsSansIOProtocol):
    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # The parser and the error that ended it refer back to their owner. Left so, each closed chat
        # would stay in memory until a full garbage collection, which stops every open chat.
        self.conn.parser.close()
        self.conn.parser_exc = None
