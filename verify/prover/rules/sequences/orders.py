"""Which index comes before which: shortest paths among the known bounds on differences of integers."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem
from verify.language.terms import App, Term

Step = tuple[Term, Term, int]  # (a, b, c) says that a <= b + c
Path = tuple[int, tuple[Theorem, ...]]

LONGEST = 6


class Orders:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._steps: list[tuple[Step, Theorem]] = []
        self._paths: dict[Term, dict[Term, Path]] = {}

    def learn(self, fact: Theorem) -> None:
        if steps := _steps(self._algebra, fact.conclusion):
            self._steps += [(step, fact) for step in steps]
            self._paths.clear()

    def reasons(self, formula: Term) -> list[Theorem] | None:
        """Facts from which a normal comparison of integers follows."""
        match formula:
            case App("not", (App("eq", (zero, gap)),)):
                sides = (self.reasons(self._algebra.formula(App("lt", pair))) for pair in ((zero, gap), (gap, zero)))
                return next((found for found in sides if found is not None), None)
        if not (steps := _steps(self._algebra, formula)):
            return None
        found: list[Theorem] = []
        for start, end, most in steps:
            path = self._from(start).get(end)
            if path is None or path[0] > most:
                return None
            found += path[1]
        return found

    def least(self, var: Term) -> int | None:
        """The greatest number known to be at most this variable."""
        path = self._from(Poly().term).get(var)
        return path and -path[0]

    def _from(self, start: Term) -> dict[Term, Path]:
        if start not in self._paths:
            paths = self._paths[start] = {start: (0, ())}
            for _ in range(LONGEST):
                before = dict(paths)
                for (a, b, length), fact in self._steps:
                    if a in paths and (b not in paths or paths[a][0] + length < paths[b][0]):
                        paths[b] = paths[a][0] + length, (*paths[a][1], fact)
                if paths == before:
                    break
        return self._paths[start]


@lru_cache(maxsize=1 << 12)
def _steps(algebra: Algebra, formula: Term) -> list[Step]:
    match formula:
        case App("lt" | "le" | "eq" as op, (_, gap)) if (poly := algebra.value(gap)).is_integer:
            above, below = (
                Poly((powers, sign * c) for powers, c in poly.terms.items() if powers and sign * c > 0).term
                for sign in (1, -1)
            )
            slack = int(poly.terms.get((), 0)) - (op == "lt")
            return [(below, above, slack), (above, below, -slack)] if op == "eq" else [(below, above, slack)]
    return []
