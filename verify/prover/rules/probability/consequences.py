"""What the hypotheses say beyond their letter: at well-chosen real values, and of every copy of an iid variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from verify.kernel.algebra import allowed
from verify.kernel.calculus import slope
from verify.kernel.chance import reads
from verify.kernel.conditioning import tower
from verify.kernel.outcomes import OUTCOME, field_of, indicator, mean
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.functions import log
from verify.language.logic import comparison, conj, eq, forall, implies, le, member, negate
from verify.language.terms import (
    INT,
    ONE,
    REAL,
    REALS,
    App,
    Bind,
    Term,
    Var,
    is_binder,
    is_call,
    substitute,
    subterms,
    variables,
)
from verify.prover.context import Context, parts
from verify.prover.indices import operators
from verify.prover.inference import generalised, needed, specialised
from verify.prover.lemmas import matching_values
from verify.prover.monomials import grouped, roots
from verify.prover.rules.probability import named_laws
from verify.prover.rules.probability.conditional_means import under_the_mean
from verify.prover.rules.probability.exact_means import copies_fact, expand, traded
from verify.prover.rules.probability.expectation import averaged, everywhere, plainly, vanishing
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    fixed_places,
    has_chance,
    has_means,
    integrand,
    is_conditional,
    is_sure,
    matching,
    means,
    outer_means,
    over,
    readings,
    samples,
    varies,
)
from verify.prover.schemas import by_schema

MOST_VALUES = 4


def tuned(context: Context, fact: Theorem, goal: Term) -> Iterator[Theorem]:
    """A fact about means for all real t, such as a tail bound, at the values of t that suit the goal."""
    for part in parts(fact):
        statement = part.conclusion
        if not (has_means(statement) and is_binder(statement, "all")):
            yield part
        elif statement.domain is REALS:
            for value in list(dict.fromkeys(_values(context, statement, goal)))[:MOST_VALUES]:
                if inside := context.prove(allowed(statement, value), 1):
                    yield from tuned(context, specialised(part, value, inside), goal)
        else:
            for place in matching(statement, fixed_places(goal)):
                if inside := plainly(context, allowed(statement, place)):
                    yield from tuned(context, specialised(part, place, inside), goal)
            yield from at_each(context, part, lambda inner, example: tuned(inner, example, goal))


def _values(context: Context, statement: Bind, goal: Term) -> Iterator[Term]:
    t, averages = statement.var, list(outer_means(statement.body))
    yield from matching_values(context, statement, goal)
    yield from _rates(context, statement, goal)
    if any(event_of(integrand(average)) for average in averages):
        yield from _thresholds(goal)
        return
    yield from (var for var in variables(*means(goal)) if var.sort == REAL and var not in variables(*_thresholds(goal)))
    sides = [comparison(part) for part in subterms(statement.body)]
    for bound in (side[2] for side in sides if side and side[1] in averages):
        for threshold in _thresholds(goal):  # the best exponent for Chernoff's method
            with suppress(Refused):
                falling = slope(context.normal(log(bound) - t * threshold), t).derivative
                for root in roots(context, context.algebra.value(falling), t):
                    yield from (root, -root)


def _rates(context: Context, statement: Bind, goal: Term) -> Iterator[Term]:
    """Those at which an exponential moment in the statement has a part of one in the goal."""
    for own, wanted in product(_exponents(statement.body), _exponents(goal)):
        mine = grouped(context.algebra.value(wanted), varies)
        theirs = grouped(context.algebra.value(substitute(own, {statement.var: ONE})), varies)
        yield from (
            context.normal(mine[powers].term / theirs[powers].term) for powers in theirs if powers and powers in mine
        )


def _exponents(formula: Term) -> list[Term]:
    return [term.args[0] for term in map(integrand, means(formula)) if is_call(term, "exp")]


def _thresholds(goal: Term) -> list[Term]:
    """What the goal compares random terms with, or failing that, its means."""
    closed, pairs = set(closed_parts(goal)), [pair[1:] for part in subterms(goal) if (pair := comparison(part))]
    sides = [(a, b) for pair in pairs for a, b in (pair, pair[::-1]) if a in closed and not has_chance(a)]
    return [a for a, b in sides if varies(b)] or [a for a, b in sides if has_means(b)]


def mean_by_mean(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """From inequalities at `OUTCOME` for all indices, those between their means."""
    for part in parts(fact):
        statement = part.conclusion
        if is_binder(statement, "all") and varies(statement) and not varies(conj(*statement.parts[:2])):
            yield from at_each(context, part, mean_by_mean)
        elif varies(statement) and (sides := comparison(statement)) and sides[0] in ("lt", "le"):
            yield averaged(context.follows(le(0, sides[2] - sides[1]), part))


def unconditioned(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """The means of comparisons at `OUTCOME` that have conditional means in them."""
    for part in parts(fact):
        statement = part.conclusion
        if not (is_conditional(statement) and varies(statement)):
            continue
        if is_binder(statement, "all") and not varies(conj(*statement.parts[:2])):
            yield from at_each(context, part, unconditioned)
        elif is_call(statement, "eq") and (field := field_of(statement.args[0])) and varies(statement.args[1]):
            average, value = integrand(statement.args[0]), statement.args[1]
            steps = under_the_mean(part, None), tower(average, field)
            yield explained(context.follows(eq(mean(average), mean(value)), *steps), "by the tower rule")
        elif (sides := comparison(statement)) and sides[0] in ("lt", "le"):
            theorem = averaged(context.follows(le(0, sides[2] - sides[1]), part))
            if (field := field_of(sides[1])) and not is_conditional(sides[2]) and "sum" in operators(sides[1]):
                average = integrand(sides[1])  # a sum is dear to work out, and will be at the indices that matter
                bound = context.follows(le(mean(average), mean(sides[2])), theorem, tower(average, field))
                yield explained(bound, "by the tower rule")
                continue
            expand(context, theorem.conclusion)
            goal = le(*(context.normal(mean(side)) for side in sides[1:]))
            yield explained(context.restated(goal, theorem), "take the means of the conditional ones")


def of_named_laws(context: Context, fact: Theorem) -> Iterator[Theorem]:
    for part in parts(fact):
        if is_binder(part.conclusion, "all") and "has_law" in operators(part.conclusion):
            yield from at_each(context, part, of_named_laws)
        else:
            yield from named_laws.consequences(context, part)


def at_each(
    context: Context, fact: Theorem, derive: Callable[[Context, Theorem], Iterator[Theorem]]
) -> Iterator[Theorem]:
    """What follows from the body of an `all`, for all its indices."""
    statement = fact.conclusion
    assert isinstance(statement, Bind)
    var = context.fresh(statement.var)
    for each in derive(context.assuming(allowed(statement, var)), specialised(fact, var)):
        yield generalised(each, over(statement, var, "all", each.conclusion), var)


def never(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """An event of probability 0 does not happen, in whatever way the fact says so."""
    averages = list(dict.fromkeys(outer_means(fact.conclusion)))
    if not comparison(fact.conclusion) or len(averages) != 1 or varies(fact.conclusion):
        return
    if (happens := event_of(integrand(averages[0]))) and fact.conclusion.free <= averages[0].free:
        for event in (happens, negate(happens)):
            if null := context.only([fact]).deduce(le(mean(indicator(event)), 0)):
                yield everywhere(_absent(event, null))


def _absent(event: Term, null: Theorem) -> Theorem:
    """From `P(event) <= 0`, that the event fails at `OUTCOME`."""
    rule = by_schema(lambda a: conj(le(0, indicator(a)), implies(eq(indicator(a), 0), negate(a))), event)
    return tautology(negate(event), rule, vanishing(tautology(le(0, indicator(event)), rule)), null)


def for_every_copy(context: Context, fact: Theorem, goal: Term) -> Iterator[Theorem]:
    """What surely holds of one copy holds of each, if the goal reads any other."""
    if not is_sure(fact.conclusion):
        return
    here = specialised(fact, OUTCOME)
    for sample in samples(here.conclusion):
        match reads(here.conclusion).get(sample), copies_fact(context, sample):
            case App("eq", (_, one)), Theorem() as copies if not varies(one):
                if any(place.slot == (sample, 1) and place.at is not one for place in readings(goal)):
                    yield _spread(context, here, sample, one, copies.conclusion.parts[0])


def _spread(context: Context, here: Theorem, sample: Var, one: Term, span: Term) -> Theorem:
    var, fails = context.fresh(Var("i", INT)), indicator(negate(here.conclusion))
    equation = needed(traded(context.assuming(member(var, span)), fails, sample, one, var))
    other = integrand(equation.conclusion.parts[1])
    first = averaged(context.follows(le(0, -fails), here))
    null = context.follows(le(mean(other), 0), first, equation)
    theorem = _absent(other.parts[0], null)
    sure = everywhere(generalised(theorem, forall(var, span, theorem.conclusion), var))
    return explained(sure, f"the copies of {sample.name} have one law")
