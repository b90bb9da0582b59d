"""Standard output and standard error, either of which may be full or closed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import TextIOWrapper

TYPE_CHECKING = False  # importing `typing` would slow `verify --help`
if TYPE_CHECKING:
    from typing import Any, TextIO


class OutputLost(BaseException):
    """It is no `OSError`, which argparse and rich would swallow, and no fault of the input."""


class _Output:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._watched():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._watched():
            self._stream.flush()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            _discard(self._stream)
            raise OutputLost(error.strerror) from None


@contextmanager
def watched_output() -> Iterator[None]:
    """Raises `OutputLost` if what is printed inside does not arrive."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - or `print` would send errors to standard output
    if sys.stdout is None:
        raise OutputLost("it is closed")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Greek name must not stop an ASCII terminal
    with redirect_stdout(_Output(sys.stdout)) as output:
        try:
            yield
        finally:
            output.flush()


def tell(text: str) -> None:
    """Writes a line to standard error, if that can be done."""
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Without this, Python would fail to flush the stream on exit, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
