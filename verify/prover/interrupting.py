"""Counts the work of SymPy, which knows no budget, by its function calls, and stops it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from verify.budget import TICKS, Budget, OutOfTime, spend

Item = TypeVar("Item")
_CALL_TICKS = 1
_ITEM_TICKS = 50_000
_CALLS_A_LOOK = 4096


class _Interrupt(BaseException):
    """Not an `Exception`, since SymPy catches those here and there."""


def within(items: Iterator[Item], budget: Budget) -> Iterator[Item]:
    """The items that are ready before the budget runs out, or before SymPy fails.

    SymPy's caches make its calls vary a little. So they only decide when to give up, and each item has one price.
    """
    with suppress(OutOfTime):
        while True:
            budget.check()
            try:
                item = _next(items, budget)
            except _Interrupt:
                spend(round(budget.left * TICKS) + 1)
                continue
            except Exception:  # SymPy raises errors of every type, and a lost guess is harmless
                return
            spend(_ITEM_TICKS)
            yield item


def _next(items: Iterator[Item], budget: Budget) -> Item:
    calls, most, previous = 0, budget.left * TICKS / _CALL_TICKS, sys.gettrace()

    def count(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % _CALLS_A_LOOK == 0 and (calls > most or budget.is_late):
            raise _Interrupt

    sys.settrace(count)
    try:
        return next(items)
    finally:
        sys.settrace(previous)
