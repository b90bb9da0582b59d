"""How well a grid covers the scales 1..M.

A grid covers with factor K if each scale m has a grid point g >= m with cost(g) <= K*cost(m). The cost need not be
monotone, so the best cover of m is the cheapest grid point at or above it, which is not always the nearest.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import floor, log, log1p

from flint import ctx, fmpq

from verify.audits.costs import Cost, CostSource, Quantity, number, refusal
from verify.evaluate import arithmetic
from verify.evaluate.arithmetic import HALF, ONE, ZERO, compare, divide, multiply, sign
from verify.evaluate.errors import Undecided
from verify.evaluate.reals import Number, ball_of
from verify.evaluate.values import to_term
from verify.language.typesetting import math
from verify.results import Math

MOST_SCALES = 10**7
ROUNDINGS = {
    "ceil": lambda x: -arithmetic.floor(arithmetic.negative(x)),
    "floor": arithmetic.floor,
    "nearest": lambda x: arithmetic.floor(arithmetic.add(x, HALF)),
}


@dataclass(frozen=True)
class Stretch:
    """The scales `first..last`, which share their best cover. `worst_scale` is the first of the cheapest among them."""

    first: int
    last: int
    cover: int
    worst_scale: int
    value: Number | None  # cost(cover)/cost(worst_scale); None if only the scale is free of cost

    @cached_property
    def ratio(self) -> Math | None:
        return None if self.value is None else math(to_term(self.value))


@dataclass(frozen=True)
class GridCoverage:
    scales: int
    grid: tuple[int, ...]
    cost: str
    factor: Math | None  # the least that works; None if none does, and then `message` says why
    approximately: float | None
    worst_scale: int  # the first that needs this factor, or that has no cover
    rows: tuple[Stretch, ...]
    message: str = ""


def cover(scales: int, grid: Iterable[int], cost: CostSource = "m") -> GridCoverage:
    """The least coverage factor of the grid, with the table that shows it."""
    points = _points(grid, _checked(scales))
    costs = Cost(cost, scales)
    with _exactly("cost"):
        rows = tuple(_rows(points, costs))[::-1]
        worst = rows[0]
        for row in rows:
            if worst.value is not None and (row.value is None or compare(row.value, worst.value) > 0):
                worst = row
    if worst.value is None:
        scale, reason = worst.worst_scale, "costs nothing, and no grid point at or above it is free"
    elif points[-1] < scales:
        scale, reason = points[-1] + 1, f"has no grid point at or above it: add {scales} to the grid"
    else:
        size = float(ball_of(worst.value))
        return GridCoverage(scales, points, str(costs), worst.ratio, size, worst.worst_scale, rows)
    return GridCoverage(scales, points, str(costs), None, None, scale, rows, f"scale {scale} {reason}")


def _rows(points: tuple[int, ...], costs: Cost) -> Iterator[Stretch]:
    """From the largest scales down. A grid point that is dearer than one above it covers nothing."""
    top, price = points[-1], costs.at(points[-1])
    for point in reversed(points[:-1]):
        own = costs.at(point)
        if compare(own, price) <= 0:
            yield _row(range(point + 1, top + 1), price, costs)
            top, price = point, own
    yield _row(range(1, top + 1), price, costs)


def _row(scales: range, price: Number, costs: Cost) -> Stretch:
    worst, least = scales[0], price if len(scales) == 1 else costs.at(scales[0])

    def least_so_far() -> Number:
        return least

    for scale in costs.perhaps_below(least_so_far, scales[1:]):
        cost = costs.at(scale)
        if compare(cost, least) < 0:
            worst, least = scale, cost
    if sign(price) == 0:
        return Stretch(scales[0], scales[-1], scales[-1], scales[0], ZERO)
    return Stretch(scales[0], scales[-1], scales[-1], worst, divide(price, least) if sign(least) else None)


def smallest_grid(scales: int, factor: Quantity, cost: CostSource = "m") -> list[int]:
    """A grid with the fewest points among those that cover with this factor.

    M must be in it. Going down, a scale joins when the last point taken no longer covers it. It is then cheaper than
    every scale above it, so no other choice would cover more of the rest.
    """
    costs = Cost(cost, _checked(scales))
    with _exactly("cost"):
        wanted, grid, price = number(factor, "factor"), [scales], costs.at(scales)
        if sign(wanted) <= 0 or (compare(wanted, ONE) < 0 < sign(price)):
            raise refusal("factor", f"no grid covers with the factor {to_term(wanted)}", "Ask for 1 or more.")

        def covered_down_to() -> Number:
            return divide(price, wanted)

        for scale in costs.perhaps_below(covered_down_to, range(scales - 1, 0, -1)):
            own = costs.at(scale)
            if compare(multiply(wanted, own), price) < 0:
                grid.append(scale)
                price = own
    return grid[::-1]


def rounded_powers(scales: int, ratio: Quantity, rounding: str = "ceil") -> list[int]:
    """The powers 1, q, q^2, ... below M, rounded exactly, and M itself."""
    _checked(scales)
    if rounding not in ROUNDINGS:
        raise refusal("rounding", f"the roundings are {', '.join(ROUNDINGS)}")
    with _exactly("ratio"):
        q = number(ratio, "ratio")
        excess = arithmetic.subtract(q, ONE)
        if sign(excess) <= 0:
            raise refusal("ratio", f"the ratio must be above 1, and it is {to_term(q)}")
        if compare(multiply(excess, fmpq(scales)), ONE) <= 0:
            return list(range(1, scales + 1))
        # While a step is shorter than 1, no integer is left out, so those powers need not be computed.
        step = min(1.0, float(ball_of(excess)))
        start = max(0, floor(-log(step) / log1p(step)) - 2)
        powers = _rounded(q, start, rounding, scales)
        return sorted({*range(1, next(powers, scales) + 1), *powers, scales})


def _rounded(q: Number, start: int, rounding: str, scales: int) -> Iterator[int]:
    """A ball settles nearly every power. Only one that is close to a jump of the rounding is computed exactly."""
    ball = ball_of(q)
    for exponent in count(start):
        near = ball**exponent
        if near > scales:
            return
        shifted = near + 0.5 if rounding == "nearest" else near
        whole = (shifted.ceil() if rounding == "ceil" else shifted.floor()).unique_fmpz()
        yield min(scales, int(ROUNDINGS[rounding](arithmetic.power(q, fmpq(exponent))) if whole is None else whole))


def _checked(scales: int) -> int:
    if not 1 <= operator.index(scales) <= MOST_SCALES:
        raise refusal("scales", f"the number of scales must be from 1 to {MOST_SCALES:,}")
    return scales


def _points(grid: Iterable[int], scales: int) -> tuple[int, ...]:
    points = tuple(sorted(set(map(operator.index, grid))))
    if not points:
        raise refusal("grid", "the grid is empty")
    if outside := [point for point in (points[0], points[-1]) if not 1 <= point <= scales]:
        raise refusal("grid", f"the grid point {outside[0]} is not among the scales 1..{scales}")
    return points


@contextmanager
def _exactly(what: str) -> Iterator[None]:
    try:
        with ctx.workprec(128):
            yield
    except Undecided as doubt:
        raise refusal(what, f"it cannot be evaluated exactly: {doubt}") from None
