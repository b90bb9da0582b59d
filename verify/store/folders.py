"""Where entries are kept, as JSON under their keys. Trouble with a file is never an error: the entry is just not there.

This module is light, so that the command can import it at once.
"""

from __future__ import annotations

import gzip
import hmac
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import Any, TypeAlias

Entry: TypeAlias = dict[str, Any]

FORMAT = 3  # part of every key, so that an entry of another format is never found, and in the end is dropped
VARIABLE, OFF = "LEMMACHECK_STORE", "off"
SHIPPED = Path(__file__).parent / "recorded"
KEY_LENGTH = 32
# A folder has 256 drawers, by the first two digits of a key. A writer keeps its own drawer within bounds, with no lock.
DRAWER_BYTES, DRAWER_ENTRIES = 1 << 20, 256
_SECRET_BYTES = 32
_OURS = re.compile(rf"[0-9a-f]{{{KEY_LENGTH}}}\.(json|[0-9a-f]+\.part)")


def as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def digest(*values: object) -> str:
    return sha256(as_json([FORMAT, *values]).encode()).hexdigest()[:KEY_LENGTH]


@dataclass(frozen=True)
class Folder:
    """Each file has a checksum, against accidents. Evidence needs no defence against forgery, since it is checked."""

    path: Path

    def _checksum(self, key: str, entry: Entry) -> str:
        return digest(key, entry)

    def _file(self, key: str) -> Path:
        return self.path / key[:2] / f"{key}.json"

    def read(self, key: str) -> Entry | None:
        file = self._file(key)
        with suppress(OSError, ValueError, TypeError, RecursionError):
            if not file.is_file() or file.stat().st_size > DRAWER_BYTES:
                return None
            checksum, entry = json.loads(file.read_bytes())
            if type(entry) is dict and checksum == self._checksum(key, entry):
                with suppress(OSError):
                    os.utime(file, follow_symlinks=False)  # what was used longest ago goes first
                return entry
        return None

    def write(self, key: str, entry: Entry) -> None:
        file = self._file(key)
        with suppress(OSError, ValueError):
            if len(text := as_json([self._checksum(key, entry), entry]) + "\n") > DRAWER_BYTES:
                return
            _put(file, text.encode("ascii"))
            _trim(file)


class PrivateFolder(Folder):
    """For what cannot be checked. An entry counts only if it was signed here, with a secret of the user's own.

    The signature covers the secret's inode and time of change, which no copy keeps. So a cache that was restored or
    unpacked from elsewhere cannot bring a secret of its own.
    """

    def _checksum(self, key: str, entry: Entry) -> str:
        file = self.path / "secret"
        if not _is_private(file):
            _put(file, os.urandom(_SECRET_BYTES), 0o600)
        if not _is_private(file):
            raise PermissionError(f"{file} cannot be kept from other users")
        status = file.stat()
        signed = as_json([status.st_ino, status.st_ctime_ns, key, entry])
        return hmac.new(file.read_bytes(), signed.encode(), sha256).hexdigest()


def _is_private(file: Path) -> bool:
    with suppress(FileNotFoundError):
        status = file.lstat()
        is_own = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
        return is_own and S_ISREG(status.st_mode) and status.st_size == _SECRET_BYTES
    return False


def _put(file: Path, content: bytes, mode: int = 0o666) -> None:
    """Under another name first, so that nobody reads half of it."""
    draft = file.with_suffix(f".{os.urandom(6).hex()}.part")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as opened:
            opened.write(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _trim(newest: Path) -> None:
    """Files that the store did not name are left alone."""
    others = []
    for found in os.scandir(newest.parent):
        with suppress(OSError):  # another run may have dropped it
            if found.name != newest.name and _OURS.fullmatch(found.name):
                others.append((found.stat().st_mtime_ns, found.stat().st_size, found.path))
    total = newest.stat().st_size
    for count, (_, size, path) in enumerate(sorted(others, reverse=True), 2):
        total += size
        if total > DRAWER_BYTES or count > DRAWER_ENTRIES:
            with suppress(OSError):
                os.unlink(path)


def unpacked(file: Path) -> str:
    with suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(file.read_bytes()).decode("ascii", errors="replace")
    return ""


@cache
def shipped_lines() -> dict[str, str]:
    """By their keys. Each is `[key, the name of a claim, entry]`, and is parsed only when it is wanted."""
    texts = map(unpacked, sorted(SHIPPED.glob("*.jsonl.gz")))
    return {line[2 : 2 + KEY_LENGTH]: line for text in texts for line in text.splitlines()}


@dataclass(frozen=True)
class Store:
    evidence: Folder | None  # proofs and witnesses
    failures: Folder | None  # of attempts. They cannot be checked, so they are never read from a folder that is shared.

    def shipped(self, key: str) -> Iterator[Entry]:
        with suppress(KeyError, ValueError, IndexError):
            yield json.loads(shipped_lines()[key])[2]

    def candidates(self, key: str) -> Iterator[Entry]:
        yield from self.shipped(key)
        if self.evidence and (entry := self.evidence.read(key)):
            yield entry

    def keep(self, key: str, entry: Entry) -> None:
        if self.evidence:
            self.evidence.write(key, entry)

    def offer(self, key: str, entry: Entry) -> None:
        """For the recorder: a search that found nothing."""

    def note_use(self, key: str, entry: Entry) -> None:
        """For the recorder, which ships only what has served."""


def chosen() -> Store | None:
    """The store that the environment asks for, as of now."""
    named = os.environ.get(VARIABLE, "")
    if named == OFF:
        return None
    home = os.environ.get("XDG_CACHE_HOME", "")
    cache = Path(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "lemmacheck")
    own, failures = (
        (Folder(cache / "proofs"), PrivateFolder(cache / "failures")) if cache.is_absolute() else (None, None)
    )
    return Store(Folder(Path(os.path.abspath(os.path.expanduser(named)))) if named else own, failures)


_current: Store | None = None


def current() -> Store | None:
    """A worker has that of the call in hand. Any other process has none."""
    return _current


@contextmanager
def using(store: Store | None) -> Iterator[None]:
    global _current
    before, _current = _current, store
    try:
        yield
    finally:
        _current = before
