"""Trying many variants of one problem. A counterexample to one is kept, since it often breaks the next."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from verify.audits.edits import WrittenConstant
from verify.budget import Budget, unmetered
from verify.checker import check
from verify.checker.decisions import Decision
from verify.checker.options import Options
from verify.checker.wellposed import first_unmet
from verify.evaluate.judgements import judge
from verify.language.claims import Claim, Point, Problem
from verify.language.definedness import holds
from verify.language.library import library_claim
from verify.language.logic import eq, implies, negate
from verify.language.sorts import is_random
from verify.language.steps import cited_claims
from verify.language.terms import TRUE, Num, Term, app
from verify.search import BRIEF, probe
from verify.store.searches import search

_MOST_KEPT = 12
_PROVING_WORK = 1.0  # for each variant: with less, the share of each method is too thin for a routine proof


def is_counterexample(problem: Problem, point: Point) -> bool:
    return judge(problem, point).outcome in ("fails", "undefined")


def stand(cites: Iterable[tuple[str, str]], named: Iterable[Claim] = ()) -> bool:
    """Whether what a proof took on trust is proved in turn. Of the claims `named` in it, facts stay on trust."""
    own = {claim.key: claim for claim in named}
    lemmas = [own.get(key) or library_claim(key) for key in dict.fromkeys([*own, *cites])]
    return all(lemma and ((lemma.is_fact and lemma.key in own) or _is_proved(lemma)) for lemma in lemmas)


@lru_cache(maxsize=256)
def _is_proved(lemma: Claim) -> bool:
    with unmetered():
        result = check(lemma, Options(only="prove"))
    return result.verdict == "proved" and stand(result.cites, cited_claims(lemma))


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
        if any(is_counterexample(problem, point) for point in (*self._found, *self.given)):
            return True
        # With the condition in the conclusion, the cases that `probe` has built for the hypotheses serve again.
        guarded = implies(_surely(variant.condition), holds(variant.conclusion))
        point = probe(replace(self.problem, conclusion=guarded))
        if point is None and self.is_possible(variant.condition):
            point = search(problem, self.budget, effort=BRIEF).point
        return self._keep(point)

    def breaks_with(self, constant: WrittenConstant, value: Fraction) -> bool:
        return self.breaks(Variant(constant.put(Num(value))))

    def proves(self, variant: Variant) -> bool:
        """Whether the variant is proved, from proved lemmas alone, and confirmed values meet its hypotheses."""
        if self.breaks(variant):
            return False
        decision = Decision(self.posed(variant), Options())
        decision.glance(self.budget)
        if self._keep(decision.point) or decision.satisfiable is None:
            return False
        decision.prove(self.budget.renewed(_PROVING_WORK))
        is_proved = decision.verdict == "proved" and stand(decision.attempt.cites)
        return is_proved and first_unmet(decision.problem, Options(), self.budget) is None

    def _keep(self, point: Point | None) -> bool:
        if point is None:
            self.budget.check()
            return False
        self._found = [point, *self._found[: _MOST_KEPT - 1]]
        return True


def _surely(condition: Term) -> Term:
    return eq(app("P", condition), 1) if is_random(condition) else condition
