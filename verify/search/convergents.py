"""Pairs of integers whose ratio is as near as can be to a number, such as the solutions of Pell's equation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from verify.evaluate import exact
from verify.evaluate.errors import Undecided, Undefined
from verify.language.logic import comparison
from verify.language.terms import ZERO, Num, Term, Var, app, subterms
from verify.search.cases import Individual
from verify.search.equations import solutions
from verify.search.hunt import Hunt
from verify.search.points import exact_rows, point_of

_LARGEST = 10**30  # denominator
_FAR = _LARGEST**3  # at which the ratio is read, to more digits than those convergents depend on


def try_convergents(hunt: Hunt, case: Individual, until: float) -> None:
    """For each comparison of two integers alone: the convergents of their ratio, far out where it is tight."""
    start = point_of(case.shape, exact_rows(case.shape, case.values))
    free = {var for var in hunt.space.others if var.sort.kind == "int" and var not in hunt.space.range_ends}
    for part in subterms(*hunt.problem.hypotheses, hunt.problem.conclusion):
        if len(part.free) == 2 and part.free <= free & start.keys() and (sides := comparison(part)):
            for a, b in permutations(sorted(part.free, key=lambda var: var.name)):
                for top, bottom in (pair for far in _far_out(sides[1] - sides[2], a, b) for pair in _convergents(far)):
                    if hunt.progress >= until:
                        return
                    point = start | {a: Num(top), b: Num(bottom)}
                    hunt.record(hunt.verdict(point, case.shape), point)


def _far_out(gap: Term, a: Var, b: Var) -> Iterator[int]:
    for solution in solutions(gap, ZERO, a):
        with suppress(Undecided, Undefined):
            if isinstance(whole := exact.value(app("floor", solution), {b: Num(_FAR)}), Num):
                yield int(whole.value)


def _convergents(top: int, bottom: int = _FAR) -> Iterator[tuple[int, int]]:
    before, last = (0, 1), (1, 0)
    while bottom:
        whole, top, bottom = top // bottom, bottom, top % bottom
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        if max(map(abs, last)) > _LARGEST:
            return
        yield last
