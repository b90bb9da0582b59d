"""The values of a term at many points at once, in floating point. Nothing here is trusted: it only finds candidates.

Cases lie along the last axis of every array, and each open binder adds an axis in front. Terms must be `lowered`.
A formula's value is its *margin*: positive where it holds, negative where it fails, NaN where it has no value or a
float overflowed. A margin within `TIE` of zero comes from two sides that rounding error cannot tell apart.
Call it under `numpy.errstate(all="ignore")`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any, Literal, TypeAlias

import numpy as np

from verify.evaluate import batch_matrices
from verify.evaluate.batch_forms import indexing
from verify.evaluate.batch_numbers import OPERATIONS, TINY, TOLERANCE, Array, Numbers, chosen
from verify.language.sorts import is_integer
from verify.language.terms import INTS, TRUE, App, Bind, Num, Term, Var

Gauge: TypeAlias = Literal["", "terms", "ratio", "orders", "units"]  # how to measure the gap between two sides
TIE = 2 * TOLERANCE
MOST_CELLS = 16_000_000  # numbers that one binder's subterms may hold together, which bounds the memory in use
_LONGEST_RANGE = 200_000
_OVERHEAD = 4000  # the cost of an operation, in array cells
_SOME_INTEGERS = np.array([0.0, 1, -1, 2, -2, 3, -3, 4, 5, 7, 10, -10, 100, -100, 1e4, -1e4])
_SOME_REALS = np.array([*_SOME_INTEGERS, 1 / 2, -1 / 2, 1 / 4, 3 / 4, 3 / 2, 0.1, -0.1, 0.9, 1.1, 1e-3, -1e-3])
_REDUCERS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0.0),
    "prod": (np.multiply, 1.0),
    "min": (np.minimum, np.inf),
    "max": (np.maximum, -np.inf),
    "all": (np.minimum, 1.0),
    "any": (np.maximum, -1.0),
}

# Operators that take more than numbers. Each gets the batch and the term, or an entry of it if it gives a sequence.
# A formula's value is (1 + margin)/2. Each theory adds its own with one line.
WHOLE: dict[str, Callable[[Batch, App], Numbers]] = {
    **batch_matrices.VALUES,
}


class TooLarge(Exception):
    """The batch would not fit in memory."""


@dataclass
class Meter:
    """Counts the work done, as a clock that reads the same in every run."""

    work: int = 0

    def charge(self, cells: int, operations: int = 1) -> None:
        self.work += operations * (_OVERHEAD + cells)


def as_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.nan


@lru_cache(maxsize=1 << 12)
def _constant(number: Num) -> Numbers:
    return Numbers(np.array([as_float(number.value)]))


class Batch:
    """Values for some variables. A batch made from another adds one, and shares what its parent has computed."""

    def __init__(self, count: int, meter: Meter | None = None, longest: int = 64) -> None:
        self.count = count
        self.meter = meter or Meter()
        self.longest = longest  # a case is given up if its range is this much longer than the others'
        self.values: dict[Var, Array] = {}
        self.parent: Batch | None = None
        self.axes = 1
        self.cells = 1
        self._known: dict[Any, Any] = {}

    def given(self, var: Var, value: Array) -> Batch:
        child = Batch(self.count, self.meter, self.longest)
        child.values[var], child.parent, child.axes, child.cells = value, self, self.axes, self.cells
        return child

    def along(self, var: Var, value: Array, weight: int = 1) -> Batch:
        """Give `var` a new axis, the first of `value`."""
        child = self.given(var, value)
        child.axes += 1
        child.cells *= len(value)
        if child.cells * self.count * min(weight, 200) > MOST_CELLS:
            raise TooLarge
        return child

    def column(self, values: Array) -> Array:
        """A flat array, laid along the next new axis."""
        return values.reshape((-1,) + (1,) * self.axes)

    def _home(self, free: frozenset[Var]) -> Batch:
        """The outermost batch that has all of these variables."""
        while self.parent and free.isdisjoint(self.values):
            self = self.parent
        return self

    def array(self, var: Var) -> Array:
        while var not in self.values and self.parent:
            self = self.parent
        return self.values[var]

    def value(self, term: Term) -> Array:
        return self.numbers(term).value

    def numbers(self, term: Term) -> Numbers:
        if isinstance(term, Num):
            return _constant(term)
        home = self._home(term.free)
        found = home._known.get(term)
        if found is None:
            found = home._known[term] = home._compute(term)
            self.meter.charge(found.value.size)
        return found

    def once(self, term: Term, compute: Callable[[Batch], Numbers]) -> Numbers:
        """The value of a term that is no number, from the outermost batch that has its variables."""
        home = self._home(term.free)
        if term not in home._known:
            home._known[term] = compute(home)
        found: Numbers = home._known[term]
        return found

    def margin(self, formula: Term, gauge: Gauge = "") -> Array:
        """With a gauge, the margin is one to steer by: a tie counts as far from turning, for rounding explains it."""
        home = self._home(formula.free)
        found = home._known.get((formula, gauge))
        if found is None:
            found = home._known[formula, gauge] = home._weigh(formula, gauge)
            self.meter.charge(found.size)
        return found

    def _compute(self, term: Term) -> Numbers:
        match term:
            case Var():
                return Numbers(self.values[term])
            case App("index") if isinstance(root := indexing(term)[0], App):
                return WHOLE[root.op](self, term)
            case App(op) if op in WHOLE:
                return WHOLE[op](self, term)
            case App("index"):
                return Numbers(self._entries(term))
            case App("if", (condition, a, b)):
                test = self.margin(condition)
                value, spread = chosen(test > 0, self.numbers(a), self.numbers(b))
                return Numbers(value + 0 * test, spread)
            case App("min" | "max" as op, args):
                return reduce(OPERATIONS[op], map(self.numbers, args))
            case App(op, args):
                return OPERATIONS[op](*map(self.numbers, args))
        assert isinstance(term, Bind)
        return self._total(term)

    def _entries(self, term: Term) -> Array:
        root, indices = indexing(term)
        assert isinstance(root, Var)
        array, sort, places, inside = self.array(root), root.sort, list[Array](), np.array([True])
        for index, length in zip(indices, array.shape):
            assert sort.low
            place = self.value(index) - self.value(sort.low).flat[0]
            inside = inside & (place >= 0) & (place < length)
            if not is_integer(index):
                inside = inside & (np.abs(place - np.rint(place)) < 1e-9)
                place = np.rint(place)
            places.append(place)
            sort = sort.item or sort
        if not inside.any():
            return np.full(inside.shape, np.nan)
        whole = inside.all()
        places = [(place if whole else np.where(inside, place, 0)).astype(np.intp) for place in places]
        if inside.shape[-1] == 1:
            found = array[tuple(place[..., 0] for place in places)]
        else:
            found = array[(*places, np.arange(array.shape[-1]))]
        return found if whole else np.where(inside, found, np.nan)

    def _weigh(self, formula: Term, gauge: Gauge) -> Array:
        match formula:
            case App("lt" | "le" | "eq" | "ne" as op, (a, b)):
                return _compare(op, self.numbers(a), self.numbers(b), is_integer(a) and is_integer(b), gauge)
            case App("true" | "false" as op):
                return np.array([1.0 if op == "true" else -1.0])
            case App("not", (inner,)):
                return -self.margin(inner, gauge)
            case App("and", parts):
                return reduce(_both, (self.margin(part, gauge) for part in parts))
            case App("or", parts):
                return -reduce(_both, (-self.margin(part, gauge) for part in parts))
            case App("implies", (premise, conclusion)):
                return -_both(self.margin(premise, gauge), -self.margin(conclusion, gauge))
            case App("if", (condition, a, b)):
                test = self.margin(condition)
                return np.where(test > 0, self.margin(a, gauge), self.margin(b, gauge)) + 0 * test
            case Bind(op, body=body):
                return self._reduced(formula, lambda inner: inner.margin(body, gauge), *_REDUCERS[op])
        return 2 * self._compute(formula).value - 1

    def _total(self, binder: Bind) -> Numbers:
        combine, neutral = _REDUCERS[binder.op]
        scope = self._running(binder) or self.opened(binder)
        value = self._reduced(binder, lambda inner: inner.value(binder.body), combine, neutral, scope)
        body = scope.batch.numbers(binder.body)
        if binder.op == "sum":
            return Numbers(value, self._reduced(binder, lambda _: body.size, np.add, 0.0, scope))
        if binder.op == "prod":
            ratios = self._reduced(binder, lambda _: body.size / (np.abs(body.value) + TINY), np.add, 0.0, scope)
            return Numbers(value, np.abs(value) * (1 + ratios))
        value = np.where(value == neutral, np.nan, value)
        if body.spread is None:
            return Numbers(value)
        sign = np.sign(neutral)  # the winner's error is what counts: see how far the errors can move the result
        moved = self._reduced(binder, lambda _: body.value - sign * TOLERANCE * body.spread, combine, neutral, scope)
        return Numbers(value, np.abs(value) + np.abs(moved - value) / TOLERANCE)

    def _reduced(
        self,
        binder: Bind,
        body: Callable[[Batch], Array],
        combine: np.ufunc,
        neutral: float,
        scope: OpenBinder | None = None,
    ) -> Array:
        scope = scope or self._running(binder) or self.opened(binder)
        cells = scope.spread_over(body(scope.batch), neutral)
        self.meter.charge(cells.size)
        if scope.lengths is None:
            return combine.reduce(cells, axis=0, initial=neutral)
        running = np.empty((len(cells) + 1, *cells.shape[1:]))
        running[0], running[1:] = neutral, cells
        if len(running) < cells[:1].size:  # many short rows: NumPy's own loop would be much slower
            for place in range(1, len(running)):
                combine(running[place - 1], running[place], out=running[place])
        else:
            combine.accumulate(running, axis=0, out=running)
        lost = np.isnan(scope.lengths)
        places = np.where(lost, 0, scope.lengths).astype(np.intp)
        others = np.indices(running.shape[1:], sparse=True)
        found = running[places[..., 0]] if running.ndim == 2 and places.shape[-1] == 1 else running[(places, *others)]
        return np.where(lost, np.nan, found) if lost.any() else found

    def _lengths(self, low: Term, high: Term) -> tuple[Array, int]:
        """How many indices a range has in each case, and the most."""
        lengths = np.maximum(self.value(high) - self.value(low) + 1, 0)
        if lengths.shape[-1] > 1:
            lengths = np.where(
                lengths <= np.fmin.reduce(lengths, axis=-1, keepdims=True) + self.longest, lengths, np.nan
            )
        most = np.fmax.reduce(lengths, axis=None, initial=0)
        if most > _LONGEST_RANGE:
            raise TooLarge
        return lengths, int(most)

    def opened(self, binder: Bind) -> OpenBinder:
        """The batch in which the binder's variable runs over its domain."""
        match binder.domain:
            case App("range", (low, high)):
                lengths, most = self._lengths(low, high)
                steps = self.column(np.arange(most, dtype=float))
                inner = self.along(binder.var, self.value(low) + steps, binder.size)
                return _admitted(
                    inner, binder, None if lengths.size == 1 and lengths == most else lengths - steps - 0.5
                )
        some = _SOME_INTEGERS if binder.domain is INTS else _SOME_REALS
        return _admitted(self.along(binder.var, self.column(some), binder.size), binder, None)

    def _running(self, binder: Bind) -> OpenBinder | None:
        """Where only one end moves, as in a partial sum, one running total serves every place of that end."""
        if not binder.domain.parts:
            return None
        inside = (binder.body.free | binder.condition.free) - {binder.var}
        for start, direction in zip(binder.domain.parts, (1, -1)):
            home = self._home(start.free | inside)
            if home.axes < self.axes and home.value(start).size == 1:
                lengths, most = self._lengths(*binder.domain.parts)
                steps = home.column(direction * np.arange(most, dtype=float))
                inner = home.along(binder.var, home.value(start) + steps, binder.size)
                return OpenBinder(inner, binder.var, _admitted(inner, binder, None).passes, lengths)
        return None


@dataclass(frozen=True)
class OpenBinder:
    """An open binder."""

    batch: Batch
    var: Var
    passes: Array  # the margin by which each index is in the domain and passes the `if`; None if all do
    lengths: Array = None

    @cached_property
    def gaps(self) -> bool:
        return bool(np.isnan(self.passes.sum()))

    def spread_over(self, values: Array, neutral: float) -> Array:
        """`values` at each index that counts, and `neutral` at the others."""
        if self.passes is not None:
            values = np.where(self.passes > 0, values, neutral + 0 * self.passes if self.gaps else neutral)
        length = len(self.batch.values[self.var])
        if values.ndim == self.batch.axes and len(values) == length:
            return values
        values = values.reshape((1,) * (self.batch.axes - values.ndim) + values.shape)
        return np.broadcast_to(values, (length, *values.shape[1:]))


def _admitted(inner: Batch, binder: Bind, in_range: Array) -> OpenBinder:
    if binder.condition is TRUE:
        return OpenBinder(inner, binder.var, in_range)
    passes = inner.margin(binder.condition)
    return OpenBinder(inner, binder.var, passes if in_range is None else _both(in_range, passes))


def _both(first: Array, second: Array) -> Array:
    """`and`: where the first fails, the second needs no value."""
    least = np.minimum(first, second)
    return np.where(first < 0, np.fmin(first, second), least) if np.isnan(second.sum()) else least


def _compare(op: str, a: Numbers, b: Numbers, integers: bool, gauge: Gauge) -> Array:
    gap = b.value - a.value
    if op in ("eq", "ne"):
        gap = np.abs(gap) if op == "ne" else -np.abs(gap)
    lean = 1 if op in ("le", "eq") else -1  # which way a tie falls
    if integers:
        gap = gap + lean / 2
    size = a.size + (b.size + 1 if integers else b.size)
    margin = gap / size
    if np.fmin.reduce(size, axis=None, initial=1) < TINY:
        margin = np.where(size < TINY, 0.0, margin)
    margin += lean * TOLERANCE
    if not gauge:
        return margin
    steered = margin
    if gauge == "units":
        steered = gap / (1 + np.abs(gap))
    elif gauge != "terms" and not integers:
        first, second = np.log(np.abs(a.value)), np.log(np.abs(b.value))
        apart = np.abs(second - first)
        # Comparing orders leads to where the sides are huge or tiny, and constant factors count for little.
        apart = apart / (1 + apart) if gauge == "ratio" else (1 + apart) / (1 + np.abs(first) + np.abs(second))
        steered = np.where(np.sign(a.value) * np.sign(b.value) > 0, np.copysign(apart, margin), margin)
    return np.where(np.abs(margin) <= TIE, np.sign(margin), steered)
