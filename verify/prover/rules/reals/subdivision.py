"""Finding a subdivision of the orthant in each of whose cells a polynomial has no negative coefficient."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from verify.budget import Budget
from verify.kernel.copositivity import Polynomial, Step, negatives, shifted

DEEPEST = 24  # it never ends around a zero that is no corner, such as an irrational one


def subdivision(polynomial: Polynomial, places: Sequence[int], budget: Budget) -> list[Step] | None:
    """Only the variables at these places are compared. Each cut is the one that leaves fewest negative terms."""
    steps: list[Step] = []
    cells = [(polynomial, 0)]
    while cells:
        cell, depth = cells.pop()
        if not negatives(cell):
            steps.append(())
            continue
        present = [place for place in places if cell.degrees()[place] > 0]
        if depth > DEEPEST or len(present) < 2 or _is_negative_somewhere(cell):
            return None
        cuts = {}
        for i, j in combinations(present, 2):
            budget.check()
            cuts[i, j] = shifted(cell, j, i), shifted(cell, i, j)
        best = min(cuts, key=lambda cut: sum(negatives(part) / len(part) for part in cuts[cut]))
        steps.append(best)
        cells += [(part, depth + 1) for part in cuts[best]]
    return steps


def _is_negative_somewhere(cell: Polynomial) -> bool:
    """At the point (1, ..., 1), or towards a corner."""
    coefficients = cell.coeffs()
    return bool(sum(coefficients) < 0 or coefficients[0] < 0 or coefficients[-1] < 0)
