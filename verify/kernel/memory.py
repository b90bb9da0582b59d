"""Remembering results together with the theorems that they rest on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

from verify.kernel.theorems import Theorem

Answer = TypeVar("Answer")
Method = TypeVar("Method", bound=Callable[..., Any])
Reasons: TypeAlias = dict[Theorem | None, None]  # an ordered set; None marks a question that more facts might settle


class Memory:
    __slots__ = ("_answers", "_reasons")  # so no method can be replaced on an instance

    def __init__(self, parent: Memory | None = None) -> None:
        inherited = parent._answers.items() if parent else ()
        self._answers: dict[Any, tuple[Any, Reasons]] = {key: kept for key, kept in inherited if None not in kept[1]}
        self._reasons: Reasons = {}

    def rest_on(self, reasons: Iterable[Theorem | None]) -> None:
        self._reasons.update(dict.fromkeys(reasons))

    def traced(self, compute: Callable[[], Answer]) -> tuple[Answer, list[Theorem]]:
        """The result of a computation, and the theorems that it used."""
        answer, reasons = self._apart(compute)
        return answer, [reason for reason in reasons if reason]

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
        if kept is None:
            kept = self._answers[key] = self._apart(lambda: method(self, *args))
        self._reasons.update(kept[1])
        return kept[0]

    return cast(Method, recall)
