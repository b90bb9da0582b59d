"""Simpler forms of a comparison: without its positive factors, divided through, or between logarithms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from verify.kernel.laws import law
from verify.kernel.polynomials import Poly, monomial, raised
from verify.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.functions import log, same_sign
from verify.language.logic import conj, implies, le, lt
from verify.language.terms import Term, app, is_call
from verify.prover.context import Context
from verify.prover.monomials import (
    TRANSCENDENTAL,
    by_exponentials,
    grouped,
    has_exp,
    sides,
    strict_sign,
    transcendentals,
)
from verify.prover.numerical import plausible
from verify.prover.schemas import by_schema
from verify.prover.strategy import OnlyWay


class Equivalent(NamedTuple):
    """`0 op gap`, and how the goal follows from it."""

    op: str
    gap: Term
    lift: Callable[[Theorem], Theorem | None]

    @property
    def goal(self) -> Term:
        return app(self.op, 0, self.gap)

    def proved(self, context: Context, level: int) -> Theorem | None:
        theorem = context.prove(self.goal, level) if plausible(context, self.goal) else None
        return theorem and self.lift(theorem)


def as_stated(context: Context, goal: Term) -> Equivalent | None:
    found = context.gap(goal)
    return found and Equivalent(found[0], found[1].term, lambda theorem: context.restated(goal, theorem))


def without_factors(context: Context, form: Equivalent, weak: bool = True) -> Equivalent | None:
    """Drop the factors whose sign is known. With `weak`, also those that may be 0, which asks for more."""
    constant, powers = context.algebra.factored(form.gap)
    doubtful = (NONNEGATIVE, NONPOSITIVE) if weak and form.op == "le" else ()
    signs = {power: context.algebra.monomial_sign((power,)) for power in powers}
    dropped = tuple(power for power in powers if signs[power] in (POSITIVE, NEGATIVE, *doubtful))
    if not dropped or not constant:
        return None
    flips = sum(signs[power] <= NONPOSITIVE for power in dropped)
    factor = Poly.of(dropped).scaled(abs(constant) * (-1) ** flips)
    rest = Poly.of(monomial(powers + raised(dropped, -1))).scaled(constant / abs(constant) * (-1) ** flips)
    return _multiple(context, form, factor.term, context.normal(rest.term))


def divided(context: Context, form: Equivalent, divisor: Poly) -> Equivalent | None:
    if divisor.number is not None or not (sign := strict_sign(context, divisor)):
        return None
    factor = (divisor if sign > 0 else -divisor).term
    return _multiple(context, form, factor, context.normal(form.gap / factor))


def _multiple(context: Context, form: Equivalent, factor: Term, rest: Term) -> Equivalent:
    sign = le if form.op == "le" else lt

    def lift(theorem: Theorem) -> Theorem | None:
        step = by_schema(
            lambda a, b: implies(conj(sign(0, a), app(form.op, 0, b)), app(form.op, 0, a * b)), factor, rest
        )
        if not (positive := signed(context, sign(0, factor))):
            return None
        whole = context.deduce(form.goal, tautology(app(form.op, 0, factor * rest), step, positive, theorem))
        return whole and form.lift(whole)

    return Equivalent(form.op, rest, lift)


def signed(context: Context, formula: Term) -> Theorem | None:
    """`0 < p` or `0 <= p`, by polynomial arithmetic."""
    return context.deduce(formula, level=1)


def in_logarithms(context: Context, form: Equivalent) -> Equivalent | None:
    """Take the logarithm of two positive products, if one has an exponential in it."""
    poly = context.algebra.value(form.gap)
    if not has_exp(poly) or not (pair := sides(context, poly)):
        return None
    a, b = pair

    def lift(theorem: Theorem) -> Theorem | None:
        def schema(gap: Term, logs: Term) -> Term:
            return implies(conj(same_sign(gap, logs), app(form.op, 0, logs)), app(form.op, 0, gap))

        steps = [
            signed(context, lt(0, a)),
            signed(context, lt(0, b)),
            context.restated(app(form.op, 0, log(a) - log(b)), theorem),
        ]
        if not all(steps):
            return None
        known = [law("log_monotone", a, b), by_schema(schema, a - b, log(a) - log(b)), *filter(None, steps)]
        whole = context.restated(form.goal, tautology(app(form.op, 0, a - b), *known))
        return whole and form.lift(explained(whole, "take logarithms"))

    return Equivalent(form.op, context.normal(log(a) - log(b)), lift)


def squared(context: Context, form: Equivalent) -> Equivalent | None:
    """Square two nonnegative sides, to be rid of a root."""
    poly = context.algebra.value(form.gap)
    if form.op == "eq" or not any(power.denominator == 2 and atom.free for row in poly.terms for atom, power in row):
        return None
    rooted = Poly(term for term in poly.ordered if any(power.denominator == 2 for _, power in term[0]))
    positive = Poly(term for term in rooted.ordered if term[1] > 0)
    for a, b in ((positive, positive - poly), (poly - rooted + positive, positive - rooted)):
        larger, smaller = a.term, b.term
        if (
            a.terms
            and b.terms
            and plausible(context, le(0, larger))
            and plausible(context, app(form.op, smaller**2, larger**2))
        ):
            break
    else:
        return None

    def lift(theorem: Theorem) -> Theorem | None:
        def schema(u: Term, v: Term) -> Term:
            return implies(conj(le(0, u), app(form.op, 0, u * u - v * v)), app(form.op, 0, u - v))

        steps = [
            context.prove(le(0, larger), 1),
            context.restated(app(form.op, 0, larger * larger - smaller * smaller), theorem),
        ]
        if not all(steps):
            return None
        whole = tautology(app(form.op, 0, larger - smaller), by_schema(schema, larger, smaller), *filter(None, steps))
        restated = context.restated(form.goal, explained(whole, "square both sides"))
        return restated and form.lift(restated)

    return Equivalent(form.op, context.normal(larger * larger - smaller * smaller), lift)


def isolations(context: Context, form: Equivalent, depends: Callable[[Term], bool]) -> Iterator[Equivalent]:
    """The form divided by the coefficient of a logarithm, or by an exponential, so that a derivative removes it."""
    poly = context.algebra.value(form.gap)
    for powers, coefficient in grouped(poly, lambda atom: is_call(atom, "log", "arctan") and depends(atom)).items():
        if powers and depends(coefficient.term) and (result := divided(context, form, coefficient)):
            yield result
    for powers, coefficient in grouped(poly, lambda atom: is_call(atom, "exp") and depends(atom)).items():
        if powers and (result := divided(context, form, Poly.of(powers))):
            yield result
        if powers and depends(coefficient.term) and (result := divided(context, form, coefficient)):
            yield result


def by_cancellation(context: Context, goal: Term, level: int) -> Theorem | None:
    """Divide by the positive factors, if that leaves fewer variables."""
    form = as_stated(context, goal)
    lighter = form and without_factors(context, form, weak=False)
    if not form or not lighter or not lighter.gap.free < form.gap.free or not transcendentals(context, goal):
        return None
    if theorem := lighter.proved(context, level):
        return theorem
    raise OnlyWay


def by_logarithms(context: Context, goal: Term, level: int) -> Theorem | None:
    """Prove the goal without its positive factors, and between logarithms."""
    if not (form := as_stated(context, goal)):
        return None
    lighter = without_factors(context, form)
    factors = [atom for atom, power in context.algebra.factored(form.gap)[1] if power > 0 and atom.free]
    simpler = in_logarithms(context, lighter or form) or (lighter if len(factors) > 1 else None)
    of_a_sum = len(by_exponentials(context.algebra.value(form.gap))) > 2  # its logarithm is seldom simpler
    return simpler and simpler.proved(context, level - of_a_sum)


def by_squaring(context: Context, goal: Term, level: int) -> Theorem | None:
    form = as_stated(context, goal)
    bare = form and any(is_call(atom, *TRANSCENDENTAL) and atom.free for atom in context.algebra.value(form.gap).atoms)
    square = form and not bare and squared(context, form)
    if not form or not square:
        return None
    return square.proved(context, level if _roots(context, square) < _roots(context, form) else level - 1)


def _roots(context: Context, form: Equivalent) -> int:
    return sum(any(power.denominator == 2 for _, power in row) for row in context.algebra.value(form.gap).terms)
