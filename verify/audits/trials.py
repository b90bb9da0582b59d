"""Trying many variants of one problem. A counterexample to one is kept, since it often breaks the next."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from verify.budget import Budget
from verify.checker.deciding import MODERATE, Decision
from verify.checker.options import Options
from verify.evaluate.judging import judge
from verify.language.claims import Point, Problem
from verify.language.definedness import holds
from verify.language.logic import eq, implies, negate
from verify.language.sorts import is_random
from verify.language.terms import TRUE, Num, Term, app, is_call, subterms
from verify.search import BRIEF, probe, search

_MOST_KEPT = 12
_HUGE, _LONG = 10**9, 100  # a number, and a sequence


@dataclass(frozen=True)
class Variant:
    """A conclusion to be shown under the problem's hypotheses and one condition more."""

    conclusion: Term
    condition: Term = TRUE


@dataclass
class Trials:
    """Its methods raise `OutOfTime`, so that a search that was cut short never passes for one that found nothing."""

    problem: Problem
    budget: Budget
    given: tuple[Point, ...] = ()  # counterexamples that the search may not find again
    _found: list[Point] = field(default_factory=list)

    def posed(self, variant: Variant) -> Problem:
        added = () if variant.condition is TRUE else (variant.condition,)
        return replace(self.problem, hypotheses=(*self.problem.hypotheses, *added), conclusion=variant.conclusion)

    def is_possible(self, condition: Term) -> bool:
        """Whether a quick look finds values that meet the hypotheses and the condition."""
        return condition is TRUE or probe(replace(self.problem, conclusion=negate(_surely(condition)))) is not None

    def breaks(self, variant: Variant) -> bool:
        """Whether there is a confirmed counterexample, among those known or after a brief search."""
        self.budget.check()
        problem = self.posed(variant)
        if any(judge(problem, point).outcome in ("fails", "undefined") for point in (*self._found, *self.given)):
            return True
        # With the condition in the conclusion, the cases that `probe` has built for the hypotheses serve again.
        guarded = implies(_surely(variant.condition), holds(variant.conclusion))
        point = probe(replace(self.problem, conclusion=guarded))
        if point is None and self.is_possible(variant.condition):
            point = search(problem, self.budget, effort=BRIEF).point
        return self._keep(point)

    def standing(self, variant: Variant) -> Literal["proved", "tested"] | None:
        """How far a variant is confirmed. One whose hypotheses no known values meet is not."""
        if self.breaks(variant):
            return None
        decision = Decision(self.posed(variant), Options())
        decision.glance(self.budget)
        if decision.satisfiable is None:
            return None
        decision.prove(self.budget.share(0.25))
        if decision.is_open:
            decision.search(self.budget.share(0.6), MODERATE)
        if self._keep(decision.point):
            return None
        return "proved" if decision.verdict == "proved" else "tested" if decision.verdict == "tested" else None

    @property
    def is_at_the_horizon(self) -> bool:
        """Whether the latest counterexample is so far out that worse ones may lie beyond the search's reach."""
        values = subterms(*self._found[0].values()) if self._found else ()
        return any(
            len(v.parts) > _LONG or (isinstance(v, Num) and abs(v.value) > _HUGE) or is_call(v, "pow") for v in values
        )

    def _keep(self, point: Point | None) -> bool:
        if point is None:
            self.budget.check()
            return False
        self._found = [point, *self._found[: _MOST_KEPT - 1]]
        return True


def _surely(condition: Term) -> Term:
    return eq(app("P", condition), 1) if is_random(condition) else condition
