"""The facts that bear on one goal, sorted by what they speak of."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.binders import extreme_place
from verify.kernel.outcomes import OUTCOME, OUTCOMES
from verify.kernel.theorems import Refused, Theorem
from verify.language.definedness import EXTREMA
from verify.language.logic import member
from verify.language.sorts import is_integer
from verify.language.terms import REALS, Bind, Term, Var, is_binder, is_call, subterms, variables
from verify.prover.context import Context, parts
from verify.prover.indices import Place, ends
from verify.prover.rules.probability.consequences import for_every_copy, never, tuned
from verify.prover.rules.probability.exact_means import first_copy
from verify.prover.rules.probability.expectation import DRAWN, here, instances
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    fixed_places,
    has_chance,
    has_means,
    samples,
    varies,
)


class Facts:
    def __init__(self, outer: Context, goal: Term) -> None:
        general = outer.recall(_general, lambda: _general(outer))
        self.goal, self.context = goal, general.knowing(*_implied(general, goal))
        self.local = [fact for fact in outer.facts if _is_local(fact)]  # true at the goal's own outcome only
        self.given: list[Theorem] = []  # nonrandom, with instances in place of what is said of all indices
        self.sure: list[Theorem] = []  # the same, at `OUTCOME`
        self.families: list[Theorem] = []  # about a mean at each index
        formulas = [fact.conclusion for fact in (*self.context.facts, *self.local)]
        stated = [formula for formula in formulas if not isinstance(formula, Bind)]
        named = variables(goal, *(fact.conclusion for fact in self.local))
        self.outcomes = [var for var in named if is_integer(var) and member(var, OUTCOMES) in stated]
        self._places = self._places_read(stated) or self._some_place(formulas)
        for fact in (part for whole in self.context.facts for part in parts(here(whole))):
            if isinstance(fact.conclusion, Bind) and has_means(fact.conclusion):
                self.families.append(fact)
            for each in self.at_places(fact):
                (self.sure if varies(each.conclusion) else self.given).append(each)

    def at_places(self, fact: Theorem, outcome: Var = OUTCOME) -> list[Theorem]:
        if not has_chance(fact.conclusion):
            return [fact]
        found = instances(self.context, here(fact, outcome), self._places)
        return [each for each in found if not _is_guard(each.conclusion)]

    def _places_read(self, stated: list[Term]) -> list[Place]:
        firsts = [Place((var, 1), first) for var in samples(self.goal) if (first := first_copy(self.context, var))]
        extrema = [part for part in closed_parts(self.goal) if is_binder(part, *EXTREMA) and not varies(part)]
        best = [Place(None, extreme_place(extremum)) for extremum in extrema]
        return list(dict.fromkeys([*fixed_places(self.goal, *stated), *firsts, *best]))

    def _some_place(self, formulas: list[Term]) -> list[Place]:
        """A goal such as `v >= 0` may follow from `E(Z[k]^2) <= v` at any one index."""
        span = next(filter(None, map(ends, subterms(*formulas))), None)
        return [Place(None, span[0])] if span and not has_means(self.goal) else []


def _general(context: Context) -> Context:
    """A new context with the facts that do not speak of one outcome. It keeps what signs it can, which are dear."""
    base: Context | None = context
    while base and any(map(_is_local, base.facts)):
        base = base.parent
    return Context(context.session, (fact for fact in context.facts if not _is_local(fact)), base)


def _implied(context: Context, goal: Term) -> Iterator[Theorem]:
    for fact in context.facts:
        with suppress(Refused):
            yield from never(context, fact)
            yield from for_every_copy(context, fact, goal)
            if has_means(fact.conclusion) and REALS in subterms(fact.conclusion):
                yield from tuned(context, fact, goal)


def _is_local(fact: Theorem) -> bool:
    return any(varies(formula) and formula is not DRAWN for formula in (fact.conclusion, *fact.hypotheses))


def _is_guard(formula: Term) -> bool:
    return is_call(formula, "in") and (has_chance(formula.parts[1]) or not has_chance(formula))
