"""Remembers what `check` has worked out, so that a re-run judges only what changed.

An entry is a line of JSON, signed together with its key and the code's fingerprint by a secret that is
kept outside the cache. So only what this user's own kernel has said is believed: an entry that is damaged,
forged, or copied from elsewhere is a miss. Nothing here raises, since the cache only saves time.
"""

import hashlib
import hmac
import json
import os
import secrets
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_MOST_BYTES = 32 * 2**20  # A file that has grown beyond this starts afresh.
_VERSIONS_KEPT = 4
_SECRET_BYTES = 32
_KEY = 64  # The length of a key, and of a signature.


def _folder(variable: str, unix: str, mac: str, windows: str) -> Path:
    if os.path.isabs(named := os.environ.get(variable, "")):
        return Path(named, "derivations")
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home(), "derivations", windows)
    return Path.home() / (mac if sys.platform == "darwin" else unix) / "derivations"


@cache
def fingerprint() -> str:
    """Changes with any line of the code that makes a verdict, and with the libraries that it trusts."""
    digest, home = hashlib.sha256(sys.version.encode()), Path(__file__).parents[2]
    for package in ("derivations", "numeric"):
        for path in sorted((home / package).rglob("*.py")):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    for module in ("z3", "flint", "sympy", "numpy"):
        if (found := find_spec(module)) and found.origin:
            installed = Path(found.origin).parents[1].glob(f"*{module}*.dist-info")
            digest.update(" ".join(sorted(path.name for path in installed)).encode())
    return digest.hexdigest()[:32]


def _secret() -> bytes:
    path = _folder("XDG_STATE_HOME", ".local/state", "Library/Application Support", "State") / "cache-key"
    with suppress(OSError):
        if len(secret := path.read_bytes()) == _SECRET_BYTES:
            return secret
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.unlink(missing_ok=True)
    secret = secrets.token_bytes(_SECRET_BYTES)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secret)
    return secret


class Cache:
    """Values that JSON can hold, by a key that must cover all that they depend on but the code."""

    def __init__(self, *, enabled: bool = True) -> None:
        self._path: Path | None = None
        self._secret = b""
        self._lines: dict[bytes, bytes] = {}
        if enabled:
            with suppress(OSError, RuntimeError):  # RuntimeError: there is no home folder
                self._open()

    def _open(self) -> None:
        folder = _folder("XDG_CACHE_HOME", ".cache", "Library/Caches", "Cache")
        self._secret = _secret() + fingerprint().encode()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._path = path = folder / f"check-{fingerprint()}.log"
        if path.is_file() and path.stat().st_size <= _MOST_BYTES:
            self._lines = {line[:_KEY]: line[_KEY:] for line in path.read_bytes().split(b"\n")}
            return
        path.unlink(missing_ok=True)
        for old in sorted(folder.glob("check-*.log"), key=os.path.getmtime)[: 1 - _VERSIONS_KEPT]:
            old.unlink()

    def _signature(self, name: bytes, value: bytes) -> bytes:
        return hmac.new(self._secret, name + value, "sha256").hexdigest().encode()

    def get(self, key: str) -> Any:
        """The value, or None."""
        name = _name(key)
        line = self._lines.get(name, b"")
        signature, value = line[:_KEY], line[_KEY:]
        return json.loads(value) if hmac.compare_digest(signature, self._signature(name, value)) else None

    def put(self, key: str, value: Any) -> None:
        """Each entry is written at once, so an interrupted run loses nothing."""
        if self._path is not None:
            name, text = _name(key), json.dumps(value, separators=(",", ":")).encode()
            with suppress(OSError), self._path.open("ab", buffering=0) as file:
                file.write(b"\n" + name + self._signature(name, text) + text)


def _name(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest().encode()
