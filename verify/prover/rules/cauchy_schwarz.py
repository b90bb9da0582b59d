"""Cauchy-Schwarz, for sums and means alike: if `h^2 <= f*g`, with f and g nonnegative, then so it is for the totals."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verify.kernel.theorems import Theorem, instantiate, tautology
from verify.language.functions import sqrt
from verify.language.logic import conj, implies, le
from verify.language.terms import ONE, ZERO, Term, Var
from verify.prover.context import Context
from verify.prover.inference import detached
from verify.prover.schemas import by_schema


def premises(f: Term, g: Term, h: Term) -> Term:
    return conj(le(0, f), le(0, g), le(h**2, f * g))


def statement(f: Term, g: Term, h: Term) -> Term:
    root = sqrt(f) * sqrt(g)
    return conj(premises(f, g, h), le(h, root), le(-root, h))


def proof(
    context: Context,
    terms: Sequence[Term],
    known: Sequence[Theorem],
    total: Callable[[Term], Term],
    add_up: Callable[[Theorem], Theorem],
) -> Theorem:
    """`known` gives the premises of the terms f, g and h, and `add_up` takes `0 <= t` to `0 <= total(t)`.

    The total of `a^2*f - 2*a*b*h + b^2*g` is nonnegative, whatever a and b are.
    """
    a, b = context.fresh(Var("a")), context.fresh(Var("b"))
    whole, totals = add_up(detached(by_schema(_definite, a, b, *terms), *known)), list(map(total, terms))
    cases = [context.restated(_form(x, y, *totals), instantiate(whole, {a: x, b: y})) for x, y in _probes(*totals)]
    return tautology(statement(*totals), by_schema(_discriminant, *totals), *cases)


def _form(a: Term, b: Term, f: Term, g: Term, h: Term) -> Term:
    return le(0, a * a * f - 2 * a * b * h + b * b * g)


def _definite(a: Term, b: Term, f: Term, g: Term, h: Term) -> Term:
    return implies(premises(f, g, h), _form(a, b, f, g, h))


def _probes(f: Term, g: Term, h: Term) -> list[tuple[Term, Term]]:
    return [(g, h), (h, f), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)]


def _discriminant(f: Term, g: Term, h: Term) -> Term:
    return implies(conj(*(_form(a, b, f, g, h) for a, b in _probes(f, g, h))), statement(f, g, h))
