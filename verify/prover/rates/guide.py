"""What the kernel's rate rules ask for along the way: side conditions, antidifferences, and cuts of a range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from verify.budget import Budget
from verify.kernel.lowering import plain
from verify.kernel.rates.constants import Constant, Region, Unsettled
from verify.kernel.rates.rules import Analysis
from verify.kernel.rates.series import Monomial, Scale, logarithm
from verify.kernel.rates.sums import FAR, ExpansionData, Piece, Sums
from verify.kernel.statements import certifies, demand, premises
from verify.kernel.theorems import Theorem, discharge, instantiate, tautology
from verify.language.claims import Problem
from verify.language.functions import exp
from verify.language.logic import implies, le, lt
from verify.language.orders import far_out, fixed_variables
from verify.language.terms import ZERO, App, Bind, Num, Term, Var, substitute, subterms
from verify.prover.attempts import closed_value, prove, prove_formula
from verify.prover.rates import summand_bounds
from verify.prover.rates.leading_terms import monomial_term, times
from verify.search import probe

SHARE = 0.4  # of the time left, for one side condition
DEEPEST_LOGARITHM = 4


@dataclass
class _Memory:
    """What is known of the side conditions of one claim. Its cases, its proof and its refutation ask much the same."""

    theorems: dict[Term, list[Theorem]] = field(default_factory=dict)  # by goal
    refuted: set[Problem] = field(default_factory=set)


@lru_cache(maxsize=8)
def _memory(claim: Problem, origin: object) -> _Memory:
    return _Memory()


@dataclass
class RateGuide:
    claim: Problem
    budget: Budget
    library: bool = False
    unproved: set[tuple[Term, ...]] = field(default_factory=set)

    def prove(self, problem: Problem) -> Theorem | None:
        self.budget.check()
        memory = _memory(self.claim, self.budget.origin)
        known = memory.theorems.setdefault(problem.conclusion, [])
        if theorem := next(
            (each for each in known if (self.library or not each.cites) and certifies(each, problem)), None
        ):
            return theorem
        # A bound on a summand that was too hard in one case of the fixed variables is too hard in the next.
        fixed = set(fixed_variables(self.claim))
        formulas = (problem.conclusion, *problem.hypotheses)
        gist = formulas if problem.conclusion.free <= fixed else tuple(f for f in formulas if not f.free <= fixed)
        if problem in memory.refuted or gist in self.unproved:
            return None
        if probe(problem) is not None:
            memory.refuted.add(problem)
            return None
        budget = self.budget.share(SHARE)
        theorem = self.by_lemma(problem, budget.share(0.5)) or prove(problem, budget, self.library).theorem
        if theorem is None:
            self.unproved.add(gist)
            return None
        known.append(theorem)
        return theorem

    def by_lemma(self, problem: Problem, budget: Budget) -> Theorem | None:
        goal = demand(problem.conclusion)
        for lemma in self.lemmas(problem, budget):
            if theorem := prove_formula([*premises(problem), lemma.conclusion], goal, budget, False, level=0).theorem:
                return tautology(goal, discharge(theorem, lemma.conclusion), lemma)
        return None

    def lemmas(self, problem: Problem, budget: Budget) -> Iterator[Theorem]:
        """What a bound on a summand came from: which side of a `min` or `max` counts, or exp(-u) <= (k/u)^k."""
        if not (isinstance(problem.conclusion, App) and problem.conclusion.op == "le"):
            return
        u, smaller = Var("u"), set(subterms(problem.conclusion.args[0]))
        for term in subterms(problem.conclusion):
            match term:
                case App("min" | "max", (a, b)) if term.free <= set(problem.variables):
                    orders = (self.prove(replace(problem, conclusion=order)) for order in (le(a, b), le(b, a)))
                    yield from filter(None, orders)
                case App("exp", (exponent,)) if term in smaller:
                    for k in summand_bounds.DECAYS:
                        decay = implies(lt(0, u), le(exp(-u) * u**k, k**k))
                        if general := prove_formula([], decay, budget, library=False).theorem:
                            yield instantiate(general, {u: -exponent})

    def expansion(self, setting: ExpansionData) -> Sums:
        """One like the kernel's, to try things in."""
        case = Region(setting.fixed, setting.facts, dict(setting.decided), Analysis(self.claim, self).is_theorem)
        case.numbers, case.ranges = set(setting.numbers), dict(setting.ranges)
        sums = Sums(Scale(case, setting.order, self.budget), setting.limit, self)
        sums.spans = dict(setting.spans)
        return sums

    def primitives(self, summand: Term, setting: ExpansionData, /) -> Iterable[tuple[Term, Term]]:
        """Takes the summand's leading terms away one by one, each by a monomial whose differences match it."""
        far = self.expansion(setting)
        main: Term = ZERO
        for left in range(far.scale.order - 3, -1, -1):
            rest, known = far.scale.stripped(far.series(summand - far.step(main)))
            if rest.top is None:
                return [(main, ZERO)]
            integral, slope = _integral(rest.top, far)
            if not (left and known and far.case.is_steady(factor := far.case.term(rest.terms[0][0] / slope))):
                break
            main = times(factor, integral) if main is ZERO else main + times(factor, integral)
        return [(main, integral)]

    def pieces(self, binder: Bind, near: ExpansionData) -> Iterable[list[Piece]]:
        return summand_bounds.pieces(binder, self.expansion(near))

    def values(self, binder: Bind, near: ExpansionData) -> Iterable[tuple[Term]]:
        ranges = (fact for _, facts in near.ranges for fact in facts)
        given = [demand(fact) for fact in (*near.facts, *ranges, far_out(near.limit, Num(FAR)))]
        return [(value,)] if (value := closed_value(given, plain(binder), self.budget.share(SHARE))) else []

    def least(self, binder: Bind, near: ExpansionData) -> Iterable[tuple[Term, Term]]:
        return summand_bounds.least(binder, self.expansion(near))


def _integral(monomial: Monomial, far: Sums) -> tuple[Term, Constant]:
    """A term whose differences are, in the limit, a constant times the monomial; and that constant."""
    for candidate in _integrals(monomial, far):
        with suppress(Unsettled):
            slope, size, _ = far.scale.nonzero(far.series(far.step(candidate)))
            if far.scale.compare(size, monomial) == 0:
                return candidate, slope
    raise Unsettled


def _integrals(monomial: Monomial, far: Sums) -> Iterator[Term]:
    scale, exponent = far.scale, logarithm(monomial)
    growth = scale.stripped(exponent)[0].top
    if growth is not None and scale.compare(growth, 0) >= 0:  # geometric, or steeper
        yield (term := monomial_term(monomial, far))
        yield substitute(term, {far.limit.var: far.limit.var + 1})
        return
    if growth is not None and scale.compare(growth, 1) > 0:  # as exp(sqrt(j))
        exponent = scale.add(exponent, -logarithm(growth))
    for level in range(DEEPEST_LOGARITHM):
        exponent = scale.add(exponent, logarithm(level))
        yield monomial_term(exponent, far)
