"""Working out means by conditioning. Each function gives an equation for a mean, plain or conditional, at `OUTCOME`.

What is known comes out of a conditional mean, and a conditional mean inside another mean gives way to its integrand.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations

from verify.kernel import conditioning
from verify.kernel.chance import same_mean
from verify.kernel.conditioning import known_factor, tower, unaffected, within
from verify.kernel.outcomes import field_of, generated, mean
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.logic import eq, lt, ne
from verify.language.terms import ONE, ZERO, App, Bind, Num, Term, is_call, subterms
from verify.prover.context import Context
from verify.prover.elimination import solved_for
from verify.prover.indices import IndexUse
from verify.prover.inference import by_cases, detached, first_proved, needed
from verify.prover.rules.probability.expectation import everywhere, here, plainly
from verify.prover.rules.probability.knowledge import by_knowledge, facts_with, is_known, met
from verify.prover.rules.probability.random_terms import factors, fixed_places, integrand, varies

Powers = Sequence[tuple[Term, Num]]


def product_of(powers: Powers) -> Term:
    each: list[Term] = [base**power for base, power in powers if power is not ZERO]
    return reduce(Term.__mul__, each) if each else ONE


def _applied(context: Context, rule: Theorem) -> Theorem:
    return here(needed(met(context, rule)))


def _as_value(context: Context, atom: Term, value: Term, why: str, *steps: Theorem) -> Theorem:
    return explained(context.follows(eq(atom, value), *steps), why)


def under_the_mean(equation: Theorem, field: Term | None) -> Theorem:
    """From `a == b` at `OUTCOME`, the same of their means."""
    a, b = equation.conclusion.parts
    return detached(same_mean(a, b, field), everywhere(equation))


def without_what_is_known(context: Context, atom: Bind) -> Theorem | None:
    field, powers = field_of(atom), factors(context, atom)
    known = [power for power in powers if field and is_known(context, power[0], field)]
    if not (field and known):
        return None
    step = _applied(context, known_factor(product_of(known), product_of([p for p in powers if p not in known]), field))
    return _as_value(context, atom, step.conclusion.parts[1], "take out what is known", step)


def _towered(context: Context, known: Term, term: Term, fine: Term, coarse: Term | None) -> Theorem | None:
    """That the mean of `known*E(term given fine)` is that of `known*term`."""
    if not is_known(context, known, fine) or (coarse and not by_knowledge(context, within(coarse, fine))):
        return None
    inside = under_the_mean(_applied(context, known_factor(known, term, fine)), coarse)
    goal = eq(mean(known * mean(term, fine), coarse), mean(known * term, coarse))
    return context.follows(goal, inside, _applied(context, tower(known * term, fine, coarse)))


def by_the_tower(context: Context, atom: Bind) -> Theorem | None:
    powers = factors(context, atom)
    for base, power in powers:
        if (fine := field_of(base)) and power.value >= 1 and power.value.denominator == 1:
            rest = product_of([(each, Num(times.value - (each is base))) for each, times in powers])
            if step := _towered(context, rest, integrand(base), fine, field_of(atom)):
                return _as_value(context, atom, step.conclusion.parts[1], "by the tower rule", step)
    return None


def as_reweighted(context: Context, atom: Bind) -> Theorem | None:
    """A term over its own conditional mean, as in importance weighting, gives way to that mean."""
    powers = factors(context, atom)
    for base, _ in powers:
        match base:
            case App("pow", (average, Num(-1))) if fine := field_of(average):
                own = factors(context, average)
                rest = product_of([power for power in powers if power not in own])
                if set(own) <= set(powers) and (
                    step := _towered(context, rest, integrand(average), fine, field_of(atom))
                ):
                    return _as_value(context, atom, step.conclusion.parts[0], "by the tower rule", step)
    return None


def _assumed(context: Context, atom: Term) -> Iterator[tuple[Term, Theorem]]:
    """The conditional means that hypotheses give the values of, near the indices that an atom reads."""
    places = fixed_places(atom)
    places += [
        IndexUse(None, part.args[1])
        for part in subterms(integrand(atom))
        if is_call(part, "eq") and not varies(part.args[1])
    ]
    places += [
        IndexUse(None, var)
        for var in sorted(atom.free, key=lambda var: var.name)
        if var.sort.kind == "int" and not places
    ]
    for fact in facts_with(context, "conditioned", places):
        gap = context.gap(fact.conclusion)
        averages = [part for part in gap[1].atoms if field_of(part)] if gap and gap[0] == "eq" else []
        for average in sorted(averages, key=lambda each: each.order)[-1:]:
            value = gap and solved_for(context, gap[1], average)
            if value and (equation := context.deduce(eq(average, value.term), fact)):
                yield average, equation


def as_assumed(context: Context, atom: Bind) -> Theorem | None:
    """A hypothesis gives the conditional mean of some factors, and the others are known by then."""
    powers = factors(context, atom)
    for average, equation in list(_assumed(context, atom)):
        if average is atom:
            return equation
        own, fine = factors(context, average), needed_field(average)
        if all(power in powers for power in own):
            rest = product_of([power for power in powers if power not in own])
            if step := _towered(context, rest, integrand(average), fine, field_of(atom)):
                value = rest * equation.conclusion.parts[1]
                inside = under_the_mean(context.follows(eq(rest * average, value), equation), field_of(atom))
                return _as_value(context, atom, mean(value, field_of(atom)), "by the tower rule", step, inside)
    return None


def needed_field(average: Term) -> Term:
    field = field_of(average)
    assert field
    return field


def as_orthogonal(context: Context, atom: Bind) -> Theorem | None:
    """Of two increments at different times, the earlier is known when the later is drawn."""

    def vanishes(inner: Context, goal: Term) -> Theorem | None:
        equation = as_assumed(inner, atom)
        return equation and inner.deduce(goal, equation)

    pairs = ((a.at, b.at) for a, b in combinations(fixed_places(atom), 2) if a.slot == b.slot)
    distinct = (pair for pair in pairs if "conditioned" in context.operators and plainly(context, ne(*pair)))
    return first_proved(by_cases(context, eq(atom, 0), [lt(*pair)], vanishes) for pair in distinct)


def by_independence(context: Context, atom: Bind) -> Theorem | None:
    """What a hypothesis makes independent of the condition, or of the other factors."""
    if field := field_of(atom):
        step = met(context, unaffected(integrand(atom), field))
        return step and _as_value(context, atom, mean(integrand(atom)), "the condition is independent", here(step))
    powers = factors(context, atom) if "apart" in context.operators else []
    for first, rest in splits(powers):
        if known := by_knowledge(context, conditioning.apart(generated(first), generated(rest))):
            step = tautology(
                eq(mean(first * rest), mean(first) * mean(rest)), conditioning.factors_apart(first, rest), known
            )
            return _as_value(context, atom, mean(first) * mean(rest), "multiply the means of independent factors", step)
    return None


def splits(powers: Powers) -> Iterator[tuple[Term, Term]]:
    for size in range(1, len(powers) // 2 + 1):
        for some in combinations(powers, size):
            yield product_of(some), product_of([power for power in powers if power not in some])
