"""Adding up a recursion over its whole range, so that all but the ends of a potential cancel."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, conjuncts, implies, le
from verify.language.terms import TRUE, Bind, Term, Var, is_binder, substitute, subterms
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.indices import ends, recurring, sums_in
from verify.prover.inference import as_binder, specialised
from verify.prover.rules.sequences.accounts import summing_line
from verify.prover.rules.sequences.ground import Ground, directly
from verify.prover.rules.sequences.summation import summed
from verify.prover.rules.sequences.telescopes import newest, telescope


def by_telescoping(context: Context, goal: Term, level: int) -> Theorem | None:
    """For a hypothesis on `F(t + 1) - F(t)`, where F has a sum in it and the goal speaks of F at the end."""
    for fact, index, gap in _steps(context):
        earlier = context.algebra.value(substitute(gap.term, {index: index - 1})).terms
        last = {index: fact.conclusion.parts[0].parts[1] + 1}
        potential = -Poly((powers, c) for powers, c in gap.terms.items() if earlier.get(powers) == -c).term
        ending = sums_in(context.normal(substitute(potential, last)))
        if index in potential.free and ending and set(ending) <= set(sums_in(context.normal(goal))):
            inner = context.without(fact).knowing(*_totals(context, fact, gap, potential))
            own = [part for part in subterms(context.normal(goal)) if isinstance(part, Bind)]
            if theorem := Ground(inner, [context.normal(goal)], only=own).prove(goal, 0) or directly(inner, goal):
                return theorem
    return None


def by_adding_up(context: Context, goal: Term, level: int) -> Theorem | None:
    """For a goal that needs several recursions at once."""
    lemmas: list[Theorem] = []
    for fact, index, gap in _steps(context):
        if recurring(fact.conclusion) and (ahead := newest(context, gap, index)):
            lemmas += _totals(context, fact, gap, substitute(ahead.term, {index: index - 1}))
    return context.knowing(*lemmas).prove(goal, 1) if lemmas else None


def _steps(context: Context) -> Iterator[tuple[Theorem, Var, Poly]]:
    """What the facts make nonnegative, or zero, at each index of a range."""
    for fact in context.normal_facts:
        every = fact.conclusion
        if is_binder(every, "all") and ends(every.domain) and every.condition is TRUE:
            index = context.inside(every)[1]
            stated = map(context.gap, conjuncts(body_at(every, index)))
            yield from ((fact, index, gap) for _, gap in filter(None, stated))


def _totals(context: Context, fact: Theorem, gap: Poly, potential: Term) -> Iterator[Theorem]:
    every = as_binder(fact.conclusion)
    (inner, index), (low, high) = context.inside(every), every.domain.parts
    others = context.normal(gap.term - substitute(potential, {index: index + 1}) + potential)
    change = substitute(potential, {index: high + 1}) - substitute(potential, {index: low})
    step = specialised(fact, index)
    for sign in (1, -1):
        if isinstance(each := solver.attempt(inner, le(0, sign * gap.term), [step], 0), Theorem):
            steps = summed(each, index, every.domain, False), telescope(context, potential, index, low, high)
            total = le(0, sign * (change + Bind("sum", index, every.domain, TRUE, others)))
            theorem = context.follows(implies(le(low - 1, high), total), *steps)
            yield explained(theorem, summing_line(inner.only([]), each.conclusion, index, every.domain))
