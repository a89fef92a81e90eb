"""A local stand-in for SOLAPI's send and list endpoints, with its signature check, replies and errors."""

import hmac
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

_CASH = {"requested": 0, "replacement": 0, "refund": 0, "sum": 0}
_SIGNED = re.compile(r"HMAC-SHA256 apiKey=(.+), date=(.+), salt=(.{12,64}), signature=(.+)", re.IGNORECASE)
_AFTER_TAKING = {"hang up": None, "gateway timeout": (504, {})}


def _group(failed):
    unused = dict.fromkeys(("sentTotal", "sentSuccess", "sentPending", "sentReplacement", "refund"), 0)
    return {
        "count": {
            "total": 1,
            "registeredFailed": int(failed),
            "registeredSuccess": int(not failed),
            **unused,
        },
        **{name: {} for name in ("countForCharge", "app", "price")},
        **dict.fromkeys(("masterAccountId", "dateCreated", "dateUpdated")),
        "balance": _CASH,
        "point": _CASH,
        "log": [],
        "status": "FAILED" if failed else "SENDING",
        "allowDuplicates": False,
        "isRefunded": False,
        "accountId": "1",
        "apiVersion": "4",
        "groupId": "G1",
    }


class Provider(ThreadingHTTPServer):
    """`faults` are used up one a request: an HTTP status, a message status code, or an `_AFTER_TAKING`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.accepted, self.faults = [], []

    def answer(self, authorization, respond, subject):
        key, date, salt, signature = _SIGNED.fullmatch(authorization).groups()
        if key != "test-key":
            return 403, {"errorCode": "InvalidAPIKey", "errorMessage": ""}
        if signature != hmac.new(b"test-secret", (date + salt).encode(), "sha256").hexdigest():
            return 403, {"errorCode": "SignatureDoesNotMatch", "errorMessage": ""}
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, int):
            return fault, {"errorCode": f"Status{fault}", "errorMessage": str(subject)}
        return respond(subject, fault)

    def listing(self, phone, _fault):
        theirs = [message | {"statusCode": "4000"} for message in self.accepted if message["to"] == phone]
        return 200, {"limit": 20, "messageList": {f"M{n}": message for n, message in enumerate(theirs)}}

    def take(self, message, fault):
        if not (message["to"] + message["from"]).isdecimal():
            fault = "1011"
        if any(not 0 < len(character.encode("euc_kr", "ignore")) <= 2 for character in message["text"]):
            fault = "1029"
        if fault in (None, *_AFTER_TAKING):
            self.accepted.append(message)
            return _AFTER_TAKING.get(
                fault, (200, {"failedMessageList": [], "groupInfo": _group(failed=False)})
            )
        details = {
            "type": "LMS",
            "statusCode": fault,
            "statusMessage": "",
            "messageId": "M1",
            "accountId": "1",
        }
        return 200, {"failedMessageList": [message | details], "groupInfo": _group(failed=True)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/messages/v4/send-many/detail"
        (message,) = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        self._reply(self.server.take, message)

    def do_GET(self):
        address = urlsplit(self.path)
        assert address.path == "/messages/v4/list-old"
        self._reply(self.server.listing, parse_qs(address.query)["to"][0])

    def _reply(self, respond, subject):
        if answer := self.server.answer(self.headers["Authorization"], respond, subject):
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
