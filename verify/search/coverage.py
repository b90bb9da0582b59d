"""Keeping count of what a search has looked at, so that `tested` can say what it means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from math import isclose

import numpy as np

from verify.evaluate.batch import TIE
from verify.evaluate.batch_numbers import Array
from verify.language.printing import show
from verify.language.sorts import is_integer
from verify.language.terms import App, Term, Var, is_call, subterms
from verify.results import Coverage
from verify.search.cases import Individual, Population
from verify.search.plans import leaf
from verify.search.simplicity import simplest
from verify.search.spaces import Space

_SHOWN = 8  # entries of a sequence in a line of text
_VISIBLE = 1e-4  # a relative gap that is plainly not a tie
_READABLE = 200  # the most numbers in a closest call


class Tally:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.exact = 0  # the points at which exact arithmetic found that the claim holds
        self.refusals: Counter[Term] = Counter()
        self.tie: Individual | None = (
            None  # a case of moderate numbers in which the conclusion holds with nothing to spare
        )
        self.nearest: Individual | None = None  # the case with the least margin that floats can see
        self._rounded = np.array([_is_computed_bound(each) for each in space.conditions], dtype=bool)
        self._had_room = np.zeros_like(self._rounded)
        self._least, self._tie_zeros = np.inf, _READABLE
        self._marks: list[Array] = []  # a hash of each case, so that none is counted twice
        self._values: dict[Var, tuple[float, float]] = {}
        self._lengths: dict[Var, tuple[float, float]] = {}

    def add(self, cases: Population) -> None:
        self.refusals.update(dict(zip(self.space.conditions, (cases.margins < 0).sum(axis=1).tolist())))
        counted = cases.valid & ~np.isnan(cases.conclusion)
        if counted.any() and cases.shape.height <= _READABLE:
            self._note_closest(cases, counted & (cases.conclusion > 0))
        # A computed bound that floats cannot tell from its other side may well be broken. One that has never had
        # room to spare is in effect an equation.
        is_clear = cases.margins > TIE
        self._had_room |= (is_clear & counted).any(axis=1)
        counted &= is_clear[self._rounded & self._had_room].all(axis=0)
        if counted.any():
            self._count(cases, counted)

    def _count(self, cases: Population, counted: Array) -> None:
        shape = cases.shape
        values = np.compress(counted, cases.values, axis=1)
        bits = values.view(np.uint64)
        weights = (2 * np.arange(1, len(bits) + 1, dtype=np.uint64) ** 3 + 1) * np.uint64(0x9E3779B97F4A7C15)
        self._marks.append(weights @ (bits ^ (bits >> 29)) + np.uint64(hash((*shape.sizes.values(),)) % 2**64))
        lows, highs = values.min(axis=1), values.max(axis=1)
        for var, size in shape.sizes.items():
            _widen(self._values, var, size, size)
        for var, rows in shape.rows.items():
            if shape.lengths[var]:
                _widen(self._lengths, var, shape.lengths[var][0], shape.lengths[var][0])
            if rows.stop > rows.start and leaf(var.sort).kind != "bool":
                _widen(self._values, var, lows[rows].min(), highs[rows].max())
        cases.batch.meter.charge(values.size, 8 + len(shape.rows))

    def _note_closest(self, cases: Population, holding: Array) -> None:
        tied = holding & (cases.conclusion <= TIE)
        if self._tie_zeros and tied.any():  # zeros make ties that say little
            zeros = (cases.values[~cases.shape.truths] == 0).sum(axis=0) + (cases.shape.height == 0)
            moderate = (np.abs(np.log10(np.abs(cases.values) + (cases.values == 0))) <= 1.5).all(axis=0)
            fewest = zeros[tied & moderate].min(initial=self._tie_zeros)
            for column in simplest(cases, tied & moderate & (zeros == fewest) & (zeros < self._tie_zeros))[:1]:
                if _is_real_tie(cases.case(column)):
                    self.tie, self._tie_zeros = cases.case(column), fewest
        margins = np.where(holding & ~tied, cases.batch.margin(self.space.conclusion, "ratio"), np.inf)
        margins = np.fmin(margins, np.inf)  # with no NaN
        if margins.min() < self._least:
            self.nearest, self._least = cases.case(int(margins.argmin())), margins.min()

    def coverage(self, cut_short: bool, is_confirmed: Callable[[Individual], bool]) -> Coverage:
        """A closest call is reported only if it `is_confirmed` to meet the hypotheses."""
        marks = np.sort(np.concatenate(self._marks)) if self._marks else np.array([])
        cases = max(self.exact, int(np.count_nonzero(np.diff(marks))) + bool(len(marks)))
        ranges = {var.name: text for var in self.space.problem.variables if (text := self._range(var))}
        calls = [self.tie, self.nearest if self.tie is None or self._least > _VISIBLE else None]
        closest = "; otherwise ".join(_described(call) for call in calls if call and is_confirmed(call))
        return Coverage(cases, ranges, closest, self.obstacle(), cut_short)

    def _range(self, var: Var) -> str:
        what = "subsets of {} integers" if var.sort.kind == "set" else "length {}"
        if law := self.space.laws.of.get(var):
            var, what = law.outcomes[var], "{} outcomes"
        parts = [what.format(_span(*self._lengths[var]))] if var in self._lengths else []
        parts += [("values " if parts else "") + _span(*self._values[var])] if var in self._values else []
        return ", ".join(parts)

    def obstacle(self) -> str:
        """The hypothesis that turned most cases away."""
        for condition, count in self.refusals.most_common():
            if count and (number := self.space.origins[condition]) is not None:
                return show(self.space.problem.hypotheses[number])
        return ""


def _is_computed_bound(condition: Term) -> bool:
    """Whether it is made of inequalities, one of which has a real side that is computed, and so rounded."""
    parts = list(subterms(condition))
    sides = [side for part in parts if is_call(part, "le", "lt") for side in part.args]
    is_computed = any(side.parts and not is_call(side, "index", "neg") and not is_integer(side) for side in sides)
    return is_computed and not any(is_call(part, "eq") and not is_integer(part.args[0]) for part in parts)


def _is_real_tie(case: Individual) -> bool:
    """Underflow makes false ones, and so does a rounding error that is larger than the sides."""
    try:
        with np.errstate(under="raise"):
            case.batch().margin(case.shape.space.conclusion)
    except FloatingPointError:
        return False
    sides = _nearest_sides(case)
    return sides is None or isclose(*sides, rel_tol=_VISIBLE, abs_tol=_VISIBLE**2)


def _nearest_sides(case: Individual) -> tuple[float, float] | None:
    """Of the comparison in the conclusion that came nearest to failing."""
    batch, aims = case.batch(), case.shape.space.aims
    live = [aim.formula for aim in aims if all(batch.margin(premise).item() > 0 for premise in aim.premises)]
    match min(live, key=lambda formula: np.fmin(batch.margin(formula).item(), np.inf), default=None):
        case App("lt" | "le" | "eq" | "ne", (a, b)):
            return batch.value(a).item(), batch.value(b).item()
    return None


def _widen(spans: dict[Var, tuple[float, float]], var: Var, low: float, high: float) -> None:
    old_low, old_high = spans.get(var, (low, high))
    spans[var] = min(low, old_low), max(high, old_high)


def _number(value: float, digits: int = 6) -> str:
    return f"{value:.0f}" if abs(value) < 1e6 and value == round(value) else f"{value:.{digits}g}"


def _span(low: float, high: float) -> str:
    return _number(low) if low == high else f"{_number(low, 3)} to {_number(high, 3)}"


def _described(case: Individual) -> str:
    """How near the conclusion came to failing in this case, and where."""
    space, batch = case.shape.space, case.batch()

    def text(var: Var) -> str:
        if law := space.laws.of.get(var):
            return f"{text(law.outcomes[var])} with probabilities {text(law.weights)}"
        values = batch.values[var][..., 0]
        if var.sort.kind == "set":
            return "{" + _listed(np.flatnonzero(values) + case.shape.number(var.sort.bounds[0]), False)[1:-1] + "}"
        return _listed(values, leaf(var.sort).kind == "bool")

    values = ", ".join(f"{var.name} = {text(var)}" for var in space.problem.variables)
    where = f" at {values}" if values else ""
    if sides := _nearest_sides(case):
        digits = next((n for n in (6, 9, 12) if _number(sides[0], n) != _number(sides[1], n)), 6)
        return f"{_number(sides[0], digits)} against {_number(sides[1], digits)}{where}"
    margin = batch.margin(space.conclusion).item()
    return ("equality" if margin <= TIE else f"a relative margin of {margin:.2g}") + where


def _listed(values: Array, truths: bool) -> str:
    if values.ndim == 0:
        return str(bool(values)) if truths else _number(float(values))
    more = ["..."] if len(values) > _SHOWN else []
    return "[" + ", ".join([_listed(item, truths) for item in values[:_SHOWN]] + more) + "]"
