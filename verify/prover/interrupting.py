"""Counts the work of SymPy, which knows no budget, by its function calls, and stops it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from inspect import CO_GENERATOR
from types import FrameType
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
    calls, most, is_over, previous = 0, budget.left * TICKS / _CALL_TICKS, False, sys.gettrace()

    def count(frame: FrameType, *_: object) -> None:
        nonlocal calls, is_over
        calls += 1
        if calls % _CALLS_A_LOOK == 0:
            is_over = calls > most or budget.is_late
        if is_over and not _may_be_finaliser(frame):
            raise _Interrupt

    sys.settrace(count)
    try:
        return next(items)
    finally:
        sys.settrace(previous)


def _may_be_finaliser(frame: FrameType) -> bool:
    """Python drops what a finaliser raises, and nothing would count the calls after that."""
    code = frame.f_code
    return bool(code.co_flags & CO_GENERATOR) or code.co_name == "__del__" or code.co_filename.endswith("weakref.py")
