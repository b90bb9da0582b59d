"""The numbers behind the pictures: both sides of a comparison along one variable, through a given point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite, nan

from verify.budget import Budget
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope, truth, value
from verify.evaluate.judgements import judge
from verify.evaluate.reals import ball_of
from verify.language.claims import Point, Problem
from verify.language.logic import COMPARISONS, conjuncts
from verify.language.terms import INT, REAL, App, Bind, Num, Term, Var, app

SAMPLES = 120
TRIAL_SAMPLES = 12  # for choosing among the variables
LARGEST = 1e100  # what a plot can scale


@dataclass(frozen=True)
class Axis:
    """A scalar variable, or one term of a sequence."""

    term: Term
    centre: float
    is_integer: bool
    moved: Callable[[Term], Point]


@dataclass(frozen=True)
class Slice:
    comparison: App
    axis: Axis
    positions: list[float]
    left: list[float]  # nan where there is no value
    right: list[float]
    outcomes: Sequence[str]  # of `judge`

    @property
    def interest(self) -> tuple[int, bool, int]:
        """Best is a slice that goes from holding to failing, then one whose sides part, inside the hypotheses."""
        gaps = [a - b for a, b, outcome in zip(self.left, self.right, self.outcomes) if outcome in ("holds", "fails")]
        varies = len({f"{gap:.6g}" for gap in gaps}) > 1
        return min(map(self.outcomes.count, ("holds", "fails"))), varies, len(gaps)


def number(term: Term, point: Point) -> float:
    with suppress(Undefined, Undecided, TypeError):
        rounded = float(ball_of(Scope.at(point).settled(term)))
        if abs(rounded) < LARGEST:
            return rounded
    return nan


def best_slice(problem: Problem, point: Point, budget: Budget) -> Slice | None:
    comparison = _comparison_at(problem.conclusion, point)
    if comparison is None:
        return None
    trials: list[Slice] = []
    for axis in _axes(problem, comparison, point):
        if trials and not budget.left:
            break
        trials.append(_slice(problem, comparison, axis, TRIAL_SAMPLES))
    best = max(trials, key=lambda trial: trial.interest, default=None)
    if best is None or all(len(set(filter(isfinite, side))) < 2 for side in (best.left, best.right)):
        return None
    return _slice(problem, comparison, best.axis, SAMPLES)


def _comparison_at(formula: Term, point: Point) -> App | None:
    """The comparison that fails at the point, or else the tightest."""
    found: list[App] = []
    for part in conjuncts(formula):
        match part:
            case App("implies", (_, inner)) | Bind("all", body=inner):
                found += filter(None, [_comparison_at(inner, point)])
            case App(op, _) if op in COMPARISONS and part.free <= point.keys():
                found.append(part)
    return min(found, key=lambda part: _slack(part, point), default=None)


def _slack(comparison: App, point: Point) -> float:
    with suppress(Undefined, Undecided):
        if not truth(comparison, point):
            return -1
    gap = abs(number(comparison.args[0] - comparison.args[1], point))
    return gap if isfinite(gap) else LARGEST


def _axes(problem: Problem, comparison: App, point: Point) -> Iterator[Axis]:
    lengths = {var for other in problem.variables for end in other.sort.bounds for var in end.free}
    for var in sorted(comparison.free - lengths, key=lambda var: (var.sort != REAL, var.name)):
        if var.sort in (REAL, INT):
            axes = [Axis(var, number(var, point), var.sort == INT, _setting(point, var))]
        elif (items := terms_of(var, point)) and var.sort.low:
            first = int(number(var.sort.low, point))
            ends = dict.fromkeys([0, len(items) // 2, len(items) - 1])
            axes = [
                Axis(
                    app("index", var, first + k), number(items[k], point), var.sort.item == INT, _setting(point, var, k)
                )
                for k in ends
            ]
        else:
            continue
        yield from (axis for axis in axes if isfinite(axis.centre))


def terms_of(var: Var, point: Point) -> Sequence[Term]:
    """The terms of a sequence of numbers; none for any other variable."""
    if var.sort.kind != "seq" or var.sort.chance or var.sort.item not in (REAL, INT, None):
        return ()
    return value(var, point).parts


def _setting(point: Point, var: Var, position: int | None = None) -> Callable[[Term], Point]:
    if position is None:
        return lambda new: point | {var: new}
    items = terms_of(var, point)
    return lambda new: point | {var: App("list", (*items[:position], new, *items[position + 1 :]))}


def _slice(problem: Problem, comparison: App, axis: Axis, samples: int) -> Slice:
    centre = Fraction(f"{axis.centre:.12g}")
    reach = max(abs(centre), Fraction(6)) if axis.is_integer else abs(centre) * Fraction(3, 2) or Fraction(2)
    positions = [centre + reach * Fraction(2 * k - samples, samples) for k in range(samples + 1)]
    if axis.is_integer:
        positions = sorted({Fraction(round(position)) for position in positions})
    points = [axis.moved(Num(position)) for position in positions]
    left, right = ([number(side, point) for point in points] for side in comparison.args)
    outcomes = [judge(problem, point).outcome for point in points]
    return Slice(comparison, axis, list(map(float, positions)), left, right, outcomes)
