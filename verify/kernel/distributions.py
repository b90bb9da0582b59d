"""What follows from `X ~ law`, by the table in `language/distributions.py`. Each rule takes that formula."""

from __future__ import annotations

from verify.kernel.conditioning import apart
from verify.kernel.outcomes import OUTCOME, fixed, generated, has_law, indicator, integrable, mean, surely
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.distributions import LAWS, Distribution, Where
from verify.language.functions import exp
from verify.language.logic import body_at, conj, eq, implies, le, lt
from verify.language.terms import App, Bind, Term, app

MOST_POWER = 16


def taken_apart(statement: Term) -> tuple[Term, str, tuple[Term, ...]]:
    """The random term, the law's operator, and its parameters."""
    match statement:
        case App("has_law", (Bind("distribution") as of, App(op, parameters))) if OUTCOME not in statement.free:
            return body_at(of, OUTCOME), op, parameters
    raise Refused(f"{statement} names no law")


def _row(statement: Term, *fixed_terms: Term) -> tuple[Term, Distribution, tuple[Term, ...]]:
    value, op, parameters = taken_apart(statement)
    if any(OUTCOME in term.free for term in fixed_terms):
        raise Refused("a parameter may not be random")
    return value, LAWS[op], parameters


def _means(statement: Term, where: Where, *terms: Term) -> Theorem:
    condition, value = where
    known = (conj(eq(mean(term), value), integrable(term)) for term in terms)
    return grant(implies(conj(statement, condition), conj(*known)))


@rule
def law_support(statement: Term) -> Theorem:
    value, law, parameters = _row(statement)
    known = conj(law.domain(*parameters), surely(law.support(value, *parameters)))
    return grant(implies(statement, known), owing=fixed(statement))


@rule
def law_moment(statement: Term, power: int) -> Theorem:
    value, law, parameters = _row(statement)
    if power not in range(1, MOST_POWER + 1):
        raise Refused(f"there is no moment {power}")
    return _means(statement, law.moment(power, *parameters), value**power)


@rule
def law_exponential(statement: Term, rate: Term) -> Theorem:
    value, law, parameters = _row(statement, rate)
    return _means(statement, law.generating(rate, *parameters), exp(rate * value))


@rule
def law_probability(statement: Term, level: Term) -> Theorem:
    """Of being below a level, for a law with no atom; and otherwise of being at it."""
    value, law, parameters = _row(statement, level)
    if law.mass:
        return _means(statement, law.mass(level, *parameters), indicator(eq(value, level)))
    assert law.below
    return _means(statement, law.below(level, *parameters), indicator(le(value, level)), indicator(lt(value, level)))


@rule
def normal_square(statement: Term, rate: Term) -> Theorem:
    value, (centre, variance) = _normal(statement, rate)
    room = 1 - 2 * rate * variance
    return _means(statement, (lt(0, room), exp(rate * centre**2 / room) / app("sqrt", room)), exp(rate * value**2))


@rule
def normal_image(statement: Term, scale: Term, shift: Term) -> Theorem:
    value, (centre, variance) = _normal(statement, scale, shift)
    law = app("normal law", scale * centre + shift, scale**2 * variance)
    return grant(implies(statement, has_law(scale * value + shift, law)))


@rule
def normal_sum(first: Term, second: Term) -> Theorem:
    (x, one), (y, other) = _normal(first), _normal(second)
    law = app("normal law", one[0] + other[0], one[1] + other[1])
    return grant(implies(conj(first, second, apart(generated(x), generated(y))), has_law(x + y, law)))


def _normal(statement: Term, *fixed_terms: Term) -> tuple[Term, tuple[Term, ...]]:
    value, law, parameters = _row(statement, *fixed_terms)
    if law is not LAWS["normal law"]:
        raise Refused(f"{statement} names no normal law")
    return value, parameters
