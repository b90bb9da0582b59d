"""The state of one search, and the only way to a result: a candidate that exact arithmetic has confirmed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from verify.budget import Budget, spend
from verify.evaluate.batch import TIE, Meter
from verify.evaluate.batch_numbers import Array
from verify.evaluate.judgements import judge
from verify.language.claims import Point, Problem
from verify.language.terms import TRUE, Bind, Term, is_call, subterms
from verify.search.cases import Builder, Individual, Population
from verify.search.coverage import Tally
from verify.search.points import on_its_bounds, readings
from verify.search.shapes import Shape
from verify.search.simplicity import shrunk, simplest
from verify.search.sizes import Sizer
from verify.search.spaces import Space

_WORK_A_TICK = 1000
_JUDGING_WORK = 5_000  # on the meter, for each value that exact arithmetic computes
_UNDECIDED_WORK = 40_000_000  # exact arithmetic tries hard before it gives up
_SIMPLE_WORK = 20_000_000  # doubts are settled on the simplest cases first, on one more for each such stretch of work
_ALLOWANCE = 1_000_000  # the work that each kind of doubt may take at the very start
_SOLVER_RANGE = 1e6  # beyond it, or under its inverse, Z3 takes seconds over a statement about every vector


class Refuted(Exception):
    def __init__(self, point: Point) -> None:
        self.point = point


@dataclass
class CloseCall:
    """A kind of case that exact arithmetic must settle, and the share of all work that its false alarms may take."""

    test: Callable[[Array], Array]  # of the conclusion's margin
    share: float
    spent: int = 0

    def among(self, cases: Population) -> Array:
        return cases.valid & self.test(cases.conclusion)


class Hunt:
    def __init__(self, problem: Problem, budget: Budget, seed: int, work: float) -> None:
        self.problem, self.budget, self.work = problem, budget, work
        self.space = Space(problem)
        self.meter = Meter()
        self.rng = np.random.default_rng(abs(seed))
        self.builder = Builder(self.rng, self.meter)
        self.sizer = Sizer(self.space, self.builder)
        self.tally = Tally(self.space)
        self.cut_short = False
        self._ticks = 0  # that the budget has been charged
        self.satisfiable: Point | None = None
        self.undefined: Point | None = None
        self.typical: Individual | None = None  # a simple case that meets the hypotheses
        self._judged: dict[tuple[Term, ...], str] = {}
        binders = (part for part in subterms(*problem.hypotheses, problem.conclusion) if isinstance(part, Bind))
        self._asks_solver = any(is_call(binder.domain, "vec", "mat") for binder in binders)
        self._shapes_seen: set[tuple[float, ...]] = set()
        self._failing = CloseCall(lambda margin: margin < -TIE, 0.3)
        self._barely_holding = CloseCall(lambda margin: (margin > 0) & (margin <= TIE), 0.04)
        tied, valueless = CloseCall(lambda margin: (margin < 0) & (margin >= -TIE), 0.06), CloseCall(np.isnan, 0.05)
        self._doubts = [self._failing, tied, valueless, self._barely_holding]
        self._valid = CloseCall(lambda _: True, 0.1)

    @property
    def progress(self) -> float:
        """The share of its work that the search has done. Raises `OutOfTime`."""
        ticks = self.meter.work // _WORK_A_TICK
        spend(ticks - self._ticks)
        self._ticks = ticks
        self.budget.check()
        return self.meter.work / self.work

    @property
    def batch_work(self) -> int:
        """The work so far, less what went on following up candidates."""
        return self.meter.work - sum(doubt.spent for doubt in (*self._doubts, self._valid))

    def look(self, cases: Population) -> None:
        """Count a batch, and follow up whatever in it may be a counterexample. Raises `Refuted`."""
        self.tally.add(cases)
        # Empty sequences make one case of their own, which must not wait behind the false alarms of other shapes.
        is_new_edge = cases.shape.has_empty_sequence and cases.shape.key not in self._shapes_seen
        self._shapes_seen.add(cases.shape.key)
        for doubt in self._doubts if self.typical else (*self._doubts, self._valid):
            if doubt.spent > _ALLOWANCE + doubt.share * self.meter.work and not is_new_edge:
                continue
            chosen = doubt.among(cases)
            if self._asks_solver:
                sizes = np.abs(np.where(cases.values == 0, 1, cases.values))
                chosen &= (np.maximum(sizes, 1 / sizes) < _SOLVER_RANGE).all(axis=0)
            if doubt is not self._failing and chosen.any():
                chosen &= self._affordable(cases, doubt.share * (self.work / 2 + 100 * _ALLOWANCE))
            if chosen.any():
                before = self.meter.work
                self._follow(cases, simplest(cases, chosen), doubt)
                doubt.spent += self.meter.work - before

    def _follow(self, cases: Population, columns: list[int], doubt: CloseCall) -> None:
        if doubt is self._valid:
            case = cases.case(columns[0])
            if (point := next(self.instances(case), None)) is not None:
                self.typical, self.satisfiable = case, point
        elif doubt is self._failing:
            self._pursue(cases.case(columns[0]), doubt, "fails")
        else:
            for column in dict.fromkeys(
                [columns[0], *self.rng.choice(columns[: 4 + self.meter.work // _SIMPLE_WORK], 2).tolist()]
            ):
                outcome, _ = self._settle(cases.case(column), tied=doubt is not self._barely_holding)
                if outcome == "fails" or (outcome == "undefined" and self.undefined is None):
                    self._pursue(cases.case(column), doubt, outcome)

    def _pursue(self, case: Individual, doubt: CloseCall, outcome: str) -> None:
        """Shrink, trusting floats where they are sure, and then confirm the simplest case that can be confirmed."""

        def wanted(cases: Population) -> Array:
            return doubt.among(cases) | (cases.valid & (cases.conclusion < 0) & (outcome == "fails"))

        def accepted(cases: Population, column: int) -> bool:
            return cases.conclusion[column] < -TIE or self._settle(cases.case(column), tied=True)[0] == outcome

        trail = shrunk(case, wanted, accepted, self.builder, self.sizer)
        for place in sorted({len(trail) - 1, len(trail) * 3 // 4, len(trail) // 2, 0}, reverse=True):
            self.record(*self._settle(trail[place], tied=True))

    def record(self, outcome: str, point: Point) -> None:
        if outcome == "fails":
            raise Refuted(point)
        if outcome == "undefined" and self.undefined is None:
            self.undefined = point

    def _settle(self, case: Individual, tied: bool) -> tuple[str, Point]:
        for point in readings(case, self.builder):
            if (outcome := self.verdict(point, case.shape)) != "excluded":
                break
        if outcome == "holds" and tied and np.isinf(case.asked).any():
            point = on_its_bounds(case, self.builder)
            outcome = self.verdict(point, case.shape)
        return outcome, point

    def _judging_work(self, shape: Shape) -> int:
        return _JUDGING_WORK * (30 + sum(self.sizer.cells(shape)) + 3 * shape.height)

    def _affordable(self, cases: Population, most: float) -> Array:
        """A hypothesis may have pushed the end of a range far beyond the shape's reach."""
        shape = cases.shape
        ends = [cases.values[rows] for var, rows in shape.rows.items() if var in self.space.range_ends]
        overshoot = np.abs(np.vstack(ends)).max(axis=0) / (2 * shape.reach) if ends else 1
        return self._judging_work(shape) * np.maximum(overshoot, 1) <= most

    def verdict(self, point: Point, shape: Shape) -> str:
        key = tuple(point.values())
        if key not in self._judged:
            self.budget.check()
            outcome = self._judged[key] = judge(self.problem, point).outcome
            self.meter.work += self._judging_work(shape) + (_UNDECIDED_WORK if outcome == "undecided" else 0)
            self.tally.exact += outcome == "holds"
            if self.satisfiable is None and outcome in ("holds", "fails", "undefined"):
                self.satisfiable = point
        self.meter.charge(1000 * shape.height, 5)
        return self._judged[key]

    def instances(self, case: Individual) -> Iterator[Point]:
        """Exact points at or beside the case that are confirmed to meet the hypotheses."""
        for point in readings(case, self.builder):
            self.meter.work += self._judging_work(case.shape)
            if judge(replace(self.problem, conclusion=TRUE), point).outcome == "holds":
                yield point
