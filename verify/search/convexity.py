"""Looking for a definite function, with points and steps, that breaks a claim."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from verify.budget import Budget, OutOfTime
from verify.evaluate.judgements import judge
from verify.language.claims import Point, Problem
from verify.language.convexity import PROPERTIES, Property
from verify.language.definedness import Unsupported
from verify.language.logic import conjuncts
from verify.language.sorts import is_finite
from verify.language.terms import TRUE, Bind, Sort, Term, Var, is_binder, is_call, subterms
from verify.results import Coverage
from verify.search.cells import Cells
from verify.search.floats import TIE, Cell

CASES, PROBED = 400, 24  # in a batch; and of those, tried on the hypotheses about every point
FEWEST_BATCHES, MOST_BATCHES = 6, 500
FULL_WORK, LEAST_WORK = 4.0, 0.4  # units
_DIMENSIONS, _LENGTHS = (1, 1, 2, 1, 2, 2, 1, 2, 2, 3, 0), (1, 2, 3, 2, 1, 4, 6, 0, 10, 3, 20, 40)


def search_functions(problem: Problem, budget: Budget, seed: int, effort: float) -> tuple[Any, ...]:
    """The fields of a `Finding`."""
    hunt, rng = _Hunt(problem), np.random.default_rng(seed + int(effort * MOST_BATCHES))
    own = budget.at_most(max(LEAST_WORK, effort * FULL_WORK))
    with np.errstate(all="ignore"), suppress(OutOfTime):
        for number in range(max(FEWEST_BATCHES, int(effort * MOST_BATCHES))):
            own.check()
            with suppress(Unsupported):
                hunt.batch(rng, number)
            if hunt.outcome == "fails":
                break
    coverage = Coverage(cases=hunt.cases if hunt.satisfiable is not None else 0)
    return hunt.outcome, hunt.point, coverage, hunt.satisfiable


def example(problem: Problem, seed: int, variety: int) -> Point | None:
    """Values that are confirmed to meet the hypotheses. With more `variety`, sizes and functions are less simple."""
    hunt, rng = _Hunt(problem), np.random.default_rng(seed)
    with np.errstate(all="ignore"):
        for _ in range(FEWEST_BATCHES):
            with suppress(Unsupported):
                hunt.batch(rng, variety)
            if hunt.satisfiable is not None:
                break
    return hunt.satisfiable


def _is_costly(formula: Term) -> bool:
    """Whether it takes probes."""
    return any(
        is_call(part, "subgradient")
        or (isinstance(part, Bind) and not is_finite(part.domain) and part.op != "fun")
        or (is_call(part, *PROPERTIES) and not _is_everywhere(part))
        for part in subterms(formula)
    )


def _is_everywhere(formula: Term) -> bool:
    """Whether it is a property of a variable's function on the whole space."""
    if not is_call(formula, *PROPERTIES):
        return False
    stated = Property.of(formula.op, formula.args)
    return (
        is_call(stated.domain, "reals", "vec")
        and not is_binder(stated.function, "fun")
        and not is_call(stated.function, "apply")
    )


def _dimensions(sort: Sort | None) -> frozenset[Var]:
    if sort is None:
        return frozenset()
    own = (
        part.high.free for part in (sort.argument, sort.item) if part and part.high and (sort.argument or sort.infinite)
    )
    return _dimensions(sort.item).union(*own)


class _Hunt:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.cases = problem, 0
        self.outcome = "none"
        self.point: Point | None = None
        self.satisfiable: Point | None = None
        parts = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
        self.parts = sorted(parts, key=lambda part: not any(is_call(each, *PROPERTIES) for each in subterms(part)))
        self.dimensions = frozenset[Var]().union(*(_dimensions(var.sort) for var in problem.variables))
        self.wanted: dict[Var, list[str]] = {}
        for part in parts:
            for stated in filter(_is_everywhere, conjuncts(part.body) if is_binder(part, "all") else [part]):
                for var in stated.parts[0].free:
                    self.wanted.setdefault(var, []).append(stated.op)  # type: ignore[attr-defined]

    def batch(self, rng: np.random.Generator, number: int) -> None:
        def size(var: Var) -> int:
            ladder = _DIMENSIONS if var in self.dimensions else _LENGTHS
            return ladder[rng.integers(min(len(ladder), 1 + number // 2))]

        sizes = {var: size(var) for var in self.problem.variables if var.sort.kind == "int"}
        cells = Cells(sizes, CASES, rng, min(1, number / 30))
        cells.wanted = self.wanted
        if not self._met(cells, [part for part in self.parts if part.free <= sizes.keys()]).any():
            return
        for part in self.parts:
            cells.meet(cells.root, part)
            if _is_costly(part) and is_binder(part, "all") and not is_finite(part.domain):
                cells.zeros = 0.7  # it may well speak of a minimiser, which most families have at 0
                for var in sorted(part.free, key=lambda var: var.name):
                    cells.read(Cell(var, ()))
                cells.zeros = 0.15
        for var in self.problem.variables:
            cells.read(Cell(var, ()))
        valid = self._met(cells, [part for part in self.parts if not _is_costly(part)])
        numbers = [np.broadcast_to(row, CASES) for row in cells.values.values()]
        rank = sum(
            (np.abs(np.log2(np.abs(row) + (row == 0))) + (row != 0) + 2 * (row % 1 != 0) for row in numbers),
            np.zeros(CASES),
        )
        if not _is_costly(self.problem.conclusion):
            rank += np.where(self._met(cells, [self.problem.conclusion]), 1e6, 0)
        order = np.flatnonzero(valid)[np.argsort(rank[valid], kind="stable")]
        if not len(order):
            return
        cells.only(order[: PROBED * 4 if rank[order[0]] < 1e6 and not _is_costly(self.problem.conclusion) else PROBED])
        valid = self._met(cells, self.parts)
        self.cases += int(valid.sum())
        margins = np.broadcast_to(cells.root.value(self.problem.conclusion), cells.count)
        is_tie = (margins < -TIE) & (margins > -3 * TIE)
        failing = np.flatnonzero(valid & ((margins < -1e-4) | is_tie))
        undefined = np.flatnonzero(valid & np.isnan(margins))[: self.outcome == "none"]
        for case in (*failing[:2], *undefined):
            outcome = judge(self.problem, point := cells.point(self.problem.variables, case)).outcome
            if outcome in ("fails", "undefined"):
                self.outcome, self.point, self.satisfiable = outcome, point, point
                return
        if self.satisfiable is None and valid.any():
            point = cells.point(self.problem.variables, int(np.argmax(valid)))
            if judge(replace(self.problem, conclusion=TRUE), point).outcome == "holds":
                self.satisfiable = point

    def _met(self, cells: Cells, formulas: list[Term]) -> np.ndarray:
        return reduce(np.logical_and, (cells.root.value(each) >= -TIE for each in formulas), np.ones(cells.count, bool))
