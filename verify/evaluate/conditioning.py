"""Conditional means, what is known, and independence, for laws with finitely many outcomes."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from verify.evaluate.arithmetic import ZERO, add, as_integer, combine, compare, divide, multiply
from verify.evaluate.reals import Number, Real
from verify.evaluate.values import Sequence, Value
from verify.language.conditioning import information
from verify.language.terms import App, Term

if TYPE_CHECKING:
    from verify.evaluate.exact import Scope

Row = tuple[Number, Value, Value]  # a probability, and the values of two terms


def are_equal(a: Value, b: Value) -> bool:
    if isinstance(a, Sequence):
        return a.low == b.low and are_equal(a.items, b.items)
    if isinstance(a, fmpq | Real):
        return compare(a, b) == 0
    if isinstance(a, tuple | range):
        return len(a) == len(b) and all(map(are_equal, a, b))
    return bool(a) == bool(b)


def _rows(scope: Scope, first: Term, second: Term) -> list[Row]:
    both = information(first, second)
    key = scope.key_of(both)
    if key not in scope.run.means:
        cases = scope.outcomes(both)
        scope.run.means[key] = [(chance, inner.value(first), inner.value(second)) for chance, inner in cases]
    rows: list[Row] = scope.run.means[key]
    return rows


def _chance(scope: Scope, rows: list[Row], happens: Callable[[Value, Value], bool]) -> Number:
    scope.run.spend(len(rows))
    return combine(add, [chance for chance, *values in rows if happens(*values)], ZERO)


def _distinct(scope: Scope, values: list[Value]) -> list[Value]:
    found: list[Value] = []
    for value in values:
        scope.run.spend(len(found))
        if not any(are_equal(value, other) for other in found):
            found.append(value)
    return found


def _given(scope: Scope, term: App) -> Number:
    rows, seen = _rows(scope, *term.args), scope.value(term.args[1])
    scope.run.spend(len(rows))
    cell = [(chance, value) for chance, value, field in rows if are_equal(field, seen)]
    total = combine(add, [multiply(*pair) for pair in cell], ZERO)
    return divide(total, combine(add, [chance for chance, _ in cell], ZERO))


def _known(scope: Scope, term: App) -> bool:
    pairs = _distinct(scope, [(value, field) for _, value, field in _rows(scope, *term.args)])
    return len(pairs) == len(_distinct(scope, [field for _, field in pairs]))


def _independent(scope: Scope, term: App) -> bool:
    rows = _rows(scope, *term.args)

    def multiply_at(a: Value, b: Value) -> bool:
        first, second = (
            _chance(scope, rows, lambda x, _: are_equal(x, a)),
            _chance(scope, rows, lambda _, y: are_equal(y, b)),
        )
        return compare(_chance(scope, rows, lambda x, y: are_equal((x, y), (a, b))), multiply(first, second)) == 0

    firsts, seconds = _distinct(scope, [x for _, x, _ in rows]), _distinct(scope, [y for _, _, y in rows])
    return all(multiply_at(a, b) for a, b in product(firsts, seconds))


def _history(whole: Sequence, time: Number) -> Value:
    last = as_integer(time)
    return None if last is None or not 0 <= last - whole.low < len(whole.items) else whole.items[: last - whole.low + 1]


VALUES: dict[str, Callable[..., Value]] = {"information": lambda *parts: parts, "history": _history}
AVERAGES: dict[str, Callable[[Scope, App], Value]] = {"given": _given, "known": _known, "independent": _independent}
