"""One worker process, seen from its parent: start it, call a function in it, kill it when it overruns."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen
from threading import Lock, Timer
from time import monotonic
from typing import Any

from lemmacheck.launch import command
from verify.runner.server import MEMORY_CAP
from verify.store.folders import chosen

START_SECONDS = 120
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # the same seed gives the same run
    "OMP_NUM_THREADS": "1",  # each worker has one core
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # Z3 takes megabytes for each query, which glibc would give back each time
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


@dataclass(frozen=True)
class Outcome:
    value: Any = None  # the last thing that the function returned or yielded, even if it failed later
    seconds: float = 0.0
    failure: str = ""  # why the call did not finish
    is_bug: bool = False
    is_late: bool = False


class Worker:
    def __init__(self, preload: Sequence[str]) -> None:
        self._preload = preload
        self._process: Popen[bytes] | None = None
        self._trouble = ""  # why the process could not start
        self._killed = False
        self._lock = Lock()

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def died_idle(self) -> bool:
        return self._process is not None and not self.is_alive and not self._killed

    def start(self) -> None:
        """Starts a new process and waits until it is ready. On Linux it dies with the thread that started it."""
        self.stop()
        try:
            with self._lock:
                if self._killed:
                    return
                process = self._process = Popen(
                    [*command("verify.runner.server"), *self._preload],
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=DEVNULL,
                    env=os.environ | _ENVIRONMENT,
                    start_new_session=True,  # Ctrl-C is the parent's to handle
                )
        except OSError as error:
            self._trouble = str(error)
            return
        with _killed_after(START_SECONDS, process):
            kind, text = _receive(process)
        if kind != "ready":
            self._trouble = text or _ending(process)
            self.stop()

    def call(self, function: str, arguments: bytes, seconds: float) -> Outcome:
        process, started, value = self._process, monotonic(), None
        if process is None:
            return Outcome(failure=f"its worker could not start: {self._trouble}", is_bug=True)
        with _killed_after(seconds, process):
            _send(process, (function, arguments, seconds, chosen()))
            while (reply := _receive(process))[0] == "value":
                value = reply[1]
        spent = monotonic() - started
        if reply[0] in ("memory", "dead") or spent >= seconds:
            self.stop()
        match reply:
            case ("done", _):
                return Outcome(value, spent)
            case ("error", text):
                return Outcome(value, spent, f"internal error: {text}", is_bug=True)
            case ("memory", _):
                return Outcome(value, spent, f"it needed more than the {MEMORY_CAP >> 30} GB that a worker may use")
        if spent >= seconds:
            return Outcome(value, spent, f"out of time: stopped after {spent:.1f} s", is_late=True)
        return Outcome(value, spent, f"its worker crashed: {_ending(process)}")

    def kill(self) -> None:
        """Ends the worker for good, and with it any call in progress. Any thread may call this."""
        with self._lock:
            self._killed = True
            if self._process:
                self._process.kill()

    def stop(self) -> None:
        """Ends the process and closes its pipes."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()


@contextmanager
def _killed_after(seconds: float, process: Popen[bytes]) -> Iterator[None]:
    timer = Timer(seconds, process.kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _send(process: Popen[bytes], request: tuple[Any, ...]) -> None:
    assert process.stdin
    with suppress(OSError):  # a dead worker shows in the reply
        pickle.dump(request, process.stdin)
        process.stdin.flush()


def _receive(process: Popen[bytes]) -> tuple[str, Any]:
    assert process.stdout
    try:
        return pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError):
        return "dead", None


def _ending(process: Popen[bytes]) -> str:
    status = process.wait()
    return f"exit status {status}" if status >= 0 else (signal.strsignal(-status) or f"signal {-status}").lower()
