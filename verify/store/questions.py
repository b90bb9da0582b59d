"""A question that was put to the prover or the search before, and what may be taken from its answer.

An answer is charged the work that it first took. So a run that remembers asks what the first run asked, and no more.
"""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any, ClassVar, Generic, TypeVar

import flint
import z3

from verify import shipped
from verify.budget import TICKS, Budget, charge, shortfalls, spent, unmetered
from verify.store.folders import Entry, Store, current, digest
from verify.store.replay import Sources, rebuilt, recorded

Answer = TypeVar("Answer")

_REPLAY_WORK = 100.0  # units
_REPLAY_SECONDS = 30.0  # of the processor; a backstop, since no rule checks the budget while it works
_WORTH_KEEPING = 3000  # ticks; a failure that took less is found again as fast as it is read


@dataclass
class Question(Generic[Answer]):
    """A subclass says how its answers are written, and above all how they are checked when they are read."""

    asked: tuple[Any, ...]  # terms, problems and plain values; evidence is kept under these alone
    sources: Sources
    may_recall: bool = field(default=True, kw_only=True)  # or else new evidence replaces what is stored
    ships_failures: ClassVar[bool] = False  # of the shipped claims, which the project's tests search afresh

    def is_evidence(self, answer: Answer) -> bool:
        """Or else it is a failure."""
        raise NotImplementedError

    def written(self, answer: Answer) -> object:
        raise NotImplementedError

    def read(self, value: Any, budget: Budget) -> Answer | None:
        """From anything at all. It may raise any exception to refuse it."""
        raise NotImplementedError

    @cached_property
    def _key(self) -> str:
        return _key_of(type(self).__name__, self.asked)

    def recalled(self, budget: Budget) -> Answer | None:
        """Evidence from the store, checked anew."""
        store = current() if self.may_recall else None
        return self._first(store, self._key, store.candidates(self._key), budget, True) if store and self._key else None

    def answered(self, budget: Budget, find: Callable[[], Answer], may_skip: bool, means: object = ()) -> Answer:
        """`may_skip` lets an earlier failure stand, if it had the same code, allowance and other `means`."""
        if not (store := current()) or not self._key or not budget.left:
            return find()
        if (answer := self.recalled(budget)) is not None:
            return answer
        failures = store.failures if may_skip else None
        attempt = _key_of(self._key, means) if failures or self.ships_failures else ""
        own_key = digest(attempt, code_version(), f"{budget.left:.2g}") if failures else ""
        entries: list[Entry | None] = [*store.shipped(attempt)] if self.ships_failures else []
        entries.append(failures.read(own_key) if failures else None)
        if attempt and (answer := self._first(store, attempt, filter(None, entries), budget, False)):
            return answer
        ticks, cuts = spent(), shortfalls()
        answer = find()
        ticks, is_starved = spent() - ticks, shortfalls() > cuts
        with suppress(TypeError):  # something that no record can hold
            if self.is_evidence(answer):
                store.keep(self._key, {"work": ticks, "nodes": self._nodes(answer)})
            elif attempt and ticks >= _WORTH_KEEPING and not (budget.is_late or budget.origin.was_late):
                entry = {"work": ticks, "starved": is_starved, "nodes": self._nodes(answer)}
                if failures:
                    failures.write(own_key, entry)
                if self.ships_failures:
                    store.offer(attempt, entry)
        return answer

    def _first(
        self, store: Store, key: str, entries: Iterable[Entry], budget: Budget, needs_evidence: bool
    ) -> Answer | None:
        for entry in entries:
            answer = self._checked(entry, budget)
            if answer is not None and self.is_evidence(answer) == needs_evidence:
                store.note_use(key, entry)
                _charge(entry, budget)
                return answer
        return None

    def _nodes(self, answer: Answer) -> list[Any]:
        return recorded(self.written(answer), self.sources.given)

    def _checked(self, entry: Entry, budget: Budget) -> Answer | None:
        with unmetered(), suppress(Exception, _Overrun), _within(_REPLAY_SECONDS):
            own = Budget.of(_REPLAY_WORK, budget.seconds_left)
            return self.read(rebuilt(entry["nodes"], own, self.sources), own)
        return None


def _key_of(*values: object) -> str:
    """It is empty if no record can hold them."""
    with suppress(TypeError):
        return digest(recorded(values))
    return ""


def _charge(entry: Entry, budget: Budget) -> None:
    """Whatever the entry says, no more than a little beyond the allowance, as an attempt may overrun it."""
    ticks = entry.get("work")
    most = (1.1 * budget.left + 0.05) * TICKS
    charge(int(min(max(0, ticks), most, 1 << 40)) if type(ticks) is int else 0, entry.get("starved") is True)


class _Overrun(BaseException):
    """Not an `Exception`, so that no rule takes it for a failure of its own."""


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "SIGVTALRM") or current_thread() is not main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _Overrun

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@cache
def code_version() -> str:
    """Of all that a failure may be owed to: our code, the library, and the solvers."""
    package = Path(__file__).parents[1]
    files = [*package.rglob("*.py"), *package.parent.glob("strategies/*.py"), *shipped.folder().glob("library/*")]
    total = sha256(f"{z3.get_version_string()} {flint.__version__}".encode())
    for file in sorted(files):
        with suppress(OSError):
            total.update(file.read_bytes())
    return total.hexdigest()
