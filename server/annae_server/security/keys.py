"""Secret keys. The first of a keyring encrypts and hashes; the others still decrypt and match."""

import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from annae_server.settings import SetupError

_FORMAT = b"\x01"
_HEADER_BYTES = 5
_NONCE_BYTES = 12
_KEY = re.compile(r"[A-Za-z0-9+/_=-]{43,}")


class DecryptionError(ValueError):
    """Forged, damaged, or encrypted under a key that this keyring lacks."""


def generate_key() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> bytes:
    """For random tokens, which need no key because they cannot be guessed."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Keyring:
    def __init__(self, text: str) -> None:
        self.keys = tuple(text.replace(",", " ").split())
        if not self.keys or not all(map(_KEY.fullmatch, self.keys)):
            raise SetupError(
                "A secret key must be at least 43 characters of base64 or hex. "
                "`annae keys generate` prints one."
            )
        self._headers = [_FORMAT + key[: _HEADER_BYTES - 1] for key in self.derive("key id")]
        self.ids = [header[1:].hex() for header in self._headers]
        self._ciphers = dict(zip(self._headers, map(AESGCM, self.derive("encryption")), strict=True))
        self._hash_keys = self.derive("keyed hash")

    def derive(self, purpose: str) -> list[bytes]:
        """A 32-byte key for this purpose from each key of the ring, the current one first."""
        return [HKDF(SHA256(), 32, None, purpose.encode()).derive(key.encode()) for key in self.keys]

    @property
    def header(self) -> bytes:
        """How everything encrypted under the current key begins."""
        return self._headers[0]

    def encrypt(self, purpose: str, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return self.header + nonce + self._ciphers[self.header].encrypt(nonce, plain, purpose.encode())

    def decrypt(self, purpose: str, sealed: bytes) -> bytes:
        header, body = sealed[:_HEADER_BYTES], sealed[_HEADER_BYTES:]
        try:
            return self._ciphers[header].decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], purpose.encode())
        except (KeyError, InvalidTag, ValueError):
            raise DecryptionError(purpose) from None

    def digest(self, purpose: str, value: str) -> bytes:
        """The keyed hash to store."""
        return self.digests(purpose, value)[0]

    def digests(self, purpose: str, value: str) -> list[bytes]:
        """The keyed hashes to search for, since rows may still carry an older key's."""
        message = f"{purpose}\0{value}".encode(errors="replace")
        return [hmac.digest(key, message, "sha256")[:16] for key in self._hash_keys]


def read_key_file(path: Path) -> list[str]:
    """No keys if there is no such file."""
    keys = path.read_text("utf-8-sig", "replace").replace(",", " ").split() if path.exists() else []
    if not all(map(_KEY.fullmatch, keys)):
        raise SetupError(f"{path} is not a key file: it should hold one key a line, and nothing else.")
    return keys


def write_key_file(path: Path, keys: Sequence[str]) -> None:
    """Replace the file in one step, readable by its owner alone, and on disk before any data needs it."""
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write("".join(f"{key}\n" for key in keys))
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    sync_directory(path.parent)


def sync_directory(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
