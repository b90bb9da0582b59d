"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path

from lemmacheck.files import SUFFIXES
from verify.language.claims import Place
from verify.language.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[StringIO]:
    """Takes the new text, and puts it in the file's place if the block ends well. A bad path is refused first."""
    target = path.resolve()
    if trouble := _trouble(target):
        raise InputError(Place(str(path), 0), f"the report cannot be written here: {trouble}")
    yield (text := StringIO())
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text.getvalue())
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(Place(str(path), 0), f"the report was not written: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def _trouble(target: Path) -> str:
    if target.suffix.lower() in SUFFIXES:
        return "that is the name of a file of claims, and the report is HTML"
    if target.exists() and not target.is_file():
        return "it is not a regular file"
    if not target.parent.is_dir():
        return "its folder does not exist"
    return "" if os.access(target.parent, os.W_OK) else "its folder is read-only"
