"""Magnitudes and differences that no float can hold, tried in exact and ball arithmetic alone."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import log10

from verify.language.terms import Num, Term, app
from verify.search.cases import Individual
from verify.search.hunt import Hunt
from verify.search.points import exact_rows, mended, point_of

_EXPONENTS = (20, 60, 200, 500, 1000, 10**4, 10**5, 10**9)
_MOST_DIGITS = 1000  # beyond this a size is written with exp, which is never multiplied out
_MOST_ROWS = 12


def try_extremes(hunt: Hunt, case: Individual, until: float) -> None:
    """Send the case's numbers ever further in one direction after another, while the hypotheses can follow."""
    for path in _paths(hunt, case):
        for rows in path:
            if hunt.progress >= until:
                return
            point = point_of(case.shape, rows)
            outcome = hunt.verdict(point, case.shape)
            if outcome == "excluded":
                point = point_of(case.shape, mended(case, rows, hunt.builder))
                outcome = hunt.verdict(point, case.shape)
            hunt.record(outcome, point)
            if outcome != "holds":
                break


def _paths(hunt: Hunt, case: Individual) -> Iterator[Iterator[list[Term]]]:
    shape, start = case.shape, exact_rows(case.shape, case.values)
    free = [
        row
        for var, rows in shape.rows.items()
        if var not in hunt.space.range_ends
        for row in range(rows.start, rows.stop)
        if not shape.truths[row]
    ][:_MOST_ROWS]

    def path(powers: dict[int, float], nudge: int = 0) -> Iterator[list[Term]]:
        for exponent in _EXPONENTS:
            rows = list(start)
            for row, power in powers.items():
                order, value = round(exponent * power), case.values[row]
                if exponent <= _MOST_DIGITS:
                    size, near = Fraction(10) ** order, Fraction(value).limit_denominator(100)
                    rows[row] = Num(near + nudge * size if nudge else -size if value < 0 else size)
                elif nudge or shape.integers[row]:
                    return
                else:
                    rows[row] = -app("exp", order) if value < 0 else app("exp", order)
            yield rows

    orders = {row: log10(abs(case.values[row])) for row in free if case.values[row]}
    if far := {row: order for row, order in orders.items() if abs(order) > 8}:  # where a climb ran out of floats
        yield path({row: order / max(map(abs, far.values())) for row, order in far.items()})
    for row in free:
        yield path({row: 1})
        if not shape.integers[row]:
            yield path({row: -1})
    for row in free:
        if not shape.integers[row]:
            yield from (path({row: -1}, nudge) for nudge in (1, -1))
