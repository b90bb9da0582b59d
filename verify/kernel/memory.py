"""Remembering results together with the theorems that they rest on.

A result is kept only while all that it looked at stays the same. So it depends on what is known, and not on the order
in which that became known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

from verify.kernel.theorems import Refused, Theorem
from verify.language.terms import Term

Answer = TypeVar("Answer")
Method = TypeVar("Method", bound=Callable[..., Any])
Doubt: TypeAlias = tuple[
    Term, frozenset[int]
]  # an atom, and the several signs that it could have when it was looked at
Reasons: TypeAlias = dict[Theorem | Doubt | None, None]  # an ordered set; None says that there is some doubt in it


class Memory:
    __slots__ = ("_answers", "_changes", "_outdated", "_reasons")  # so no method can be replaced on an instance

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith("verify.kernel."):
            raise Refused("only the kernel's algebra gives normal forms")

    def __init__(self, parent: Memory | None = None) -> None:
        inherited = parent._answers.items() if parent else ()
        self._answers: dict[Any, tuple[Any, Reasons]] = {key: kept for key, kept in inherited if None not in kept[1]}
        self._reasons: Reasons = {}
        self._outdated: set[Doubt] = set()
        self._changes = 0  # how often something was learnt

    def _rest_on(self, reasons: Iterable[Theorem | Doubt | None]) -> None:
        self._reasons.update(dict.fromkeys(reasons))

    def traced(self, compute: Callable[[], Answer]) -> tuple[Answer, list[Theorem]]:
        """The result of a computation, and the theorems that it used."""
        answer, reasons = self._apart(compute)
        return answer, [reason for reason in reasons if isinstance(reason, Theorem)]

    def steadily(self, compute: Callable[[], Answer]) -> Answer:
        """The result of a run during which nothing was learnt."""
        while True:
            changes, answer = self._changes, compute()
            if changes == self._changes:
                return answer

    def _apart(self, compute: Callable[[], Answer]) -> tuple[Answer, Reasons]:
        outer, self._reasons = self._reasons, {}
        try:
            return compute(), self._reasons
        finally:
            self._reasons = outer


def remembered(method: Method) -> Method:
    @wraps(method)
    def recall(self: Memory, *args: Any) -> Any:
        key = (method.__name__, *args)
        kept = self._answers.get(key)
        if kept is None or (None in kept[1] and not self._outdated.isdisjoint(kept[1])):
            kept = self._answers[key] = self._apart(lambda: method(self, *args))
        self._reasons.update(kept[1])
        return kept[0]

    return cast(Method, recall)
