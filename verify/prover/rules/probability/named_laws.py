"""Means and probabilities under a named law, and the laws of linear combinations of normal terms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import product

from verify.kernel import distributions
from verify.kernel.distributions import (
    MOST_POWER,
    law_exponential,
    law_moment,
    law_probability,
    law_support,
    taken_apart,
)
from verify.kernel.outcomes import mean
from verify.kernel.theorems import Theorem, explained
from verify.language.distributions import LAWS
from verify.language.functions import exp
from verify.language.logic import conjuncts, eq, forall, le
from verify.language.terms import ONE, REALS, ZERO, Bind, Num, Term, Var, is_call
from verify.prover.context import Context, parts
from verify.prover.elimination import linear_in
from verify.prover.indices import IndexUse, operators
from verify.prover.inference import apart, detached, first_proved, generalised, premise
from verify.prover.monomials import gaps, grouped, roots
from verify.prover.rules.probability.expectation import equal_means, here, plainly
from verify.prover.rules.probability.knowledge import by_knowledge, facts_with
from verify.prover.rules.probability.random_terms import event_of, exponent_of, fixed_places, integrand, varies

MOST_COUNTED = 5  # values of a count whose probabilities are added up


def laws_at(context: Context, places: list[IndexUse]) -> list[Theorem]:
    return [fact for fact in facts_with(context, "has_law", places) if is_call(fact.conclusion, "has_law")]


def _by_the_table(context: Context, rule: Theorem, law: Theorem) -> Theorem | None:
    needed = apart(context.knowing(law), premise(rule), plainly)
    return needed and detached(rule, needed)


def tabulated(context: Context, term: Term) -> Iterator[Theorem]:
    """What the table says of a power or an exponential: its mean, and that this is finite."""
    for law in laws_at(context, fixed_places(term)):
        value, op, _ = taken_apart(law.conclusion)
        rules = [law_moment(law.conclusion, k) for k in _degrees(context, term, value)]
        if exponent := exponent_of(context, term):
            if rate := multiple_in(context, exponent, value):
                rules.append(law_exponential(law.conclusion, rate))
            elif op == "normal law" and (rate := multiple_in(context, exponent, value**2)):
                rules.append(distributions.normal_square(law.conclusion, rate))
        yield from filter(None, (_by_the_table(context, rule, law) for rule in rules))


def multiple_in(context: Context, term: Term, value: Term) -> Term | None:
    """The nonrandom multiple of a value that has the term's random part."""
    mine, theirs = (grouped(context.algebra.value(each), varies) for each in (term, value))
    shared = [powers for powers in theirs if powers and powers in mine]
    ratio = context.normal(mine[shared[0]].term / theirs[shared[0]].term) if shared else None
    return ratio if ratio and not varies(context.normal(term - ratio * value)) else None


def _degrees(context: Context, term: Term, value: Term) -> list[int]:
    (powers,) = context.algebra.value(term).terms
    atoms = context.algebra.value(value).atoms
    is_power = bool(powers) and all(atom in atoms and isinstance(power, int) for atom, power in powers)
    return [degree] if is_power and 0 < (degree := int(sum(power for _, power in powers))) <= MOST_POWER else []


def by_the_law(context: Context, atom: Bind) -> Theorem | None:
    if "has_law" not in context.operators:
        return None
    term = integrand(atom)
    if event_of(term):
        equation = first_proved(_probability(context, atom, law) for law in laws_at(context, fixed_places(term)))
    else:
        equation = first_proved(_solved(context, atom, parts(known)[0]) for known in tabulated(context, term))
    return equation and explained(equation, "by its law")


def _solved(context: Context, atom: Term, equation: Theorem) -> Theorem | None:
    average, value = equation.conclusion.parts
    line = linear_in(context.algebra.value(average), atom)
    return line and context.deduce(eq(atom, (value - line[1].term) / line[0].term), equation)


def _probability(context: Context, atom: Bind, law: Theorem) -> Theorem | None:
    """An event, as a signed sum of those at its edges that the table has.

    Those of a normal law are left to Chernoff's method, unless the claim speaks of its distribution function.
    """
    term, (value, op, _) = integrand(atom), taken_apart(law.conclusion)
    if op == "normal law" and not context.recall(speaks_of_normal_tails, lambda: False):
        return None
    edges = (root for gap in gaps(context, term.parts[0]) for root in roots(context, gap, context.normal(value)))
    levels = [level for level in dict.fromkeys(edges) if not varies(level)][:2]
    if LAWS[op].mass and levels and isinstance(levels[0], Num) and 0 <= levels[0].value < MOST_COUNTED:
        levels = [Num(k) for k in range(-(op == "rademacher law"), int(levels[0].value) + 1)]
    rules = (_by_the_table(context, law_probability(law.conclusion, level), law) for level in levels)
    known = [[part for part in parts(rule) if is_call(part.conclusion, "eq")] for rule in rules if rule]
    support = [here(part) for part in parts(detached(law_support(law.conclusion), law))]
    if LAWS[op].mass:
        flat = [equations[0] for equations in known]
        choices = [[(sign, each) for each in some] for some in (flat[-1:], flat, flat[:-1]) for sign in (1, -1)]
    else:
        choices = [list(each) for each in product(*(list(product((1, -1, 0), equations)) for equations in known))]
        choices += [list(zip((1, -1), equations)) for equations in known]  # the level itself
    for start, choice in product((ZERO, ONE), filter(None, choices)):
        same, result = (
            reduce(Term.__add__, [start, *(sign * side(each.conclusion) for sign, each in choice)])
            for side in (lambda equation: integrand(equation.parts[0]), lambda equation: equation.parts[1])
        )
        if pointwise := context.deduce(eq(term, same), *support):
            return context.follows(
                eq(atom, result), equal_means(context, atom, pointwise), *(each for _, each in choice)
            )
    return None


def speaks_of_normal_tails(context: Context, goal: Term) -> bool:
    return context.recall(
        speaks_of_normal_tails, lambda: bool({"erf", "normal_cdf"} & (operators(goal) | context.operators))
    )


def consequences(context: Context, law: Theorem) -> Iterator[Theorem]:
    """Where the values lie; and for a normal law, its bound on every exponential moment."""
    if not is_call(law.conclusion, "has_law"):
        return
    yield from parts(detached(law_support(law.conclusion), law))
    if taken_apart(law.conclusion)[1] == "normal law":
        rate = context.fresh(Var("lam"))
        known = detached(law_exponential(law.conclusion, rate), law)
        value, _, (centre, variance) = taken_apart(law.conclusion)
        bound = context.follows(le(mean(exp(rate * (value - centre))), exp(rate**2 * variance / 2)), known)
        yield generalised(bound, forall(rate, REALS, bound.conclusion), rate)


def as_normal(context: Context, goal: Term, level: int) -> Theorem | None:
    """A linear combination of independent normal terms."""
    value, op, _ = taken_apart(goal)
    laws = [
        law for law in laws_at(context, fixed_places(value)) if taken_apart(law.conclusion)[1] == op == "normal law"
    ]
    groups, total = grouped(context.algebra.value(value), varies), None
    shift = groups.pop((), context.algebra.value(value - value)).term
    for law in laws:
        (powers, *others) = context.algebra.value(taken_apart(law.conclusion)[0]).terms
        if not others and powers in groups:
            image = detached(distributions.normal_image(law.conclusion, groups.pop(powers).term, shift), law)
            rule, shift = total and distributions.normal_sum(total.conclusion, image.conclusion), shift - shift
            if total and rule:
                if not (independent := by_knowledge(context, conjuncts(premise(rule))[-1])):
                    return None
                image = detached(rule, total, image, independent)
            total = image
    return total and context.deduce(goal, total)
