"""Means of products over independent copies, such as `E(exp(sum(...)))`, `P(all(...))` and `P(max(...) <= t)`."""

from __future__ import annotations

from functools import reduce

from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, instance, release
from verify.kernel.chance import COPY, independent_product, reads
from verify.kernel.outcomes import indicator
from verify.kernel.polynomials import Poly
from verify.kernel.sums import as_exponential, of_constants, taken_out
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.functions import exp
from verify.language.logic import body_at, conj, disj, eq, iff, implies, lt, negate
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, app, is_call, substitute
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.inference import for_each, needed
from verify.prover.monomials import strict_sign
from verify.prover.rules.probability.expectation import equal_means
from verify.prover.rules.probability.random_terms import (
    event_of,
    factors,
    integrand,
    is_plain_sum,
    over,
    samples,
    varies,
)
from verify.prover.schemas import by_schema


def quantified(context: Context, event: Term) -> Term:
    """An event with `max(...) > t` spelt as "some term exceeds t", and likewise for other bounds on an extremum."""
    op, gap = context.gap(event) or ("eq", Poly())
    if op == "eq":
        return event
    for atom in gap.atoms:
        if not (isinstance(atom, App | Bind) and atom.op in ("min", "max") and varies(atom)):
            continue
        if (line := linear_in(gap, atom)) and (sign := strict_sign(context, line[0])):
            some, test = (sign > 0) == (atom.op == "max"), app(op, 0, gap.term)
            if isinstance(atom, App):
                return (disj if some else conj)(*(substitute(test, {atom: arg}) for arg in atom.args))
            var = context.fresh(atom.var)
            return over(atom, var, "any" if some else "all", substitute(test, {atom: body_at(atom, var)}))
    return event


def _same_indicator(context: Context, event: Term, other: Term) -> Theorem:
    rule = by_schema(lambda a, b: implies(iff(a, b), eq(indicator(a), indicator(b))), event, other)
    return tautology(rule.conclusion.parts[1], rule, needed(context.prove(iff(event, other), 1)))


def split(context: Context, atom: Bind) -> Theorem | None:
    """An event about several copies, as one about each."""
    term = integrand(atom)
    if not samples(atom):
        return None
    for base, _ in factors(context, atom):
        match event := event_of(base):
            case App("and", args) if len({tuple(reads(arg).items()) for arg in args}) > 1:
                step = context.follows(eq(base, reduce(Term.__mul__, map(indicator, args))))
            case App() if (other := quantified(context, event)) is not event:
                step = _same_indicator(context, event, other)
            case _:
                continue
        value = substitute(term, {base: step.conclusion.parts[1]})
        return equal_means(context, atom, context.follows(eq(term, value), step))
    return None


def powered(context: Context, atom: Bind) -> Theorem | None:
    powers = factors(context, atom) if samples(atom) else []
    steps: list[Theorem] = []
    is_complement = False
    match powers:
        case [(Bind("prod") as product, power)] if power is ONE:
            pass
        case [(App("if", (Bind("any") as event, _, _)), _)] if _is_copy_by_copy(event):
            (product, steps), is_complement = _of_indicators(context, event), True
        case [_, *_] if all(is_call(base, "exp") and _sums_in(context, base.parts[0]) for base, _ in powers):
            product, steps = of_exponentials(context, reduce(Term.__add__, (p * base.parts[0] for base, p in powers)))
        case _:
            return None
    rule = independent_product(product)
    before, after = (1 - each if is_complement else each for each in (product, rule.conclusion.parts[1]))
    pointwise = equal_means(context, atom, context.follows(eq(integrand(atom), before), *steps))
    return explained(context.follows(eq(atom, after), pointwise, rule), "multiply over the independent copies")


def _is_copy_by_copy(event: Bind) -> bool:
    return not varies(event.condition) and all(read is eq(COPY, event.var) for read in reads(event.body).values())


def of_equals(product: Bind, var: Var, equation: Theorem) -> Theorem:
    """A product is a power, since its factor at a new variable equals one fixed number."""
    return for_each(of_constants(product, equation.conclusion.parts[1]), equation, var)


def _sums_in(context: Context, term: Term) -> list[Bind]:
    return [atom for atom in context.algebra.value(term).atoms if is_plain_sum(atom) and varies(atom)]


def of_exponentials(context: Context, exponent: Term) -> tuple[Bind, list[Theorem]]:
    exponent = context.normal(exponent)
    sums = _sums_in(context, exponent)
    var = context.fresh(sums[0].var)
    factor = exp(substitute(exponent, {total: body_at(total, var) for total in sums}))
    rule = as_exponential(product := Bind("prod", var, sums[0].domain, TRUE, factor))
    return product, [for_each(rule, context.follows(lt(0, factor)), var)]


def _of_indicators(context: Context, event: Bind) -> tuple[Bind, list[Theorem]]:
    """The product that is 0 if an `any` holds, and otherwise 1."""
    var, none = context.fresh(event.var), negate(event)
    product = over(event, var, "prod", 1 - indicator(body_at(event, var)))
    one = context.follows(eq(product.body, 1), instance(event, var), assume(none), assume(allowed(event, var)))
    zero = context.follows(implies(event, eq(product, 0)), choose(event, var), taken_out(product, var))
    return product, [discharge(of_equals(product, var, one), none), release(zero, event, var)]
