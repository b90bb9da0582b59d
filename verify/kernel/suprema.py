"""The rules for a supremum over an infinite domain. Of one that has no value nothing is known."""

from __future__ import annotations

from verify.kernel.algebra import allowed
from verify.kernel.integrals import FAR, LATE, eventually, tends
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.analysis import is_bounded
from verify.language.logic import body_at, conj, exists, forall, implies, le
from verify.language.terms import TRUE, Bind, Term, Var, app, fresh, substitute


@rule
def upper_bound(supremum: Bind, value: Term) -> Theorem:
    given = conj(is_bounded(_checked(supremum)), allowed(supremum, value))
    return grant(implies(given, le(body_at(supremum, value), supremum)))


@rule
def least_bound(supremum: Bind, bound: Term) -> Theorem:
    x = fresh(_checked(supremum).var, supremum.free | bound.free)
    condition = substitute(supremum.condition, {supremum.var: x})
    below = forall(x, supremum.domain, le(body_at(supremum, x), bound), condition)
    inhabited = exists(supremum.var, supremum.domain, TRUE, supremum.condition)
    return grant(implies(below, conj(is_bounded(supremum), implies(inhabited, le(supremum, bound)))))


@rule
def approached(supremum: Bind, path: Term, n: Var, limit: Term) -> Theorem:
    """It is at least the limit of its body along a path, as `n` grows."""
    if n not in (FAR, LATE) or n in _checked(supremum).free | limit.free:
        raise Refused(f"{n} is not the variable of a limit")
    along = conj(allowed(supremum, path), tends(body_at(supremum, path), limit))
    return grant(implies(conj(is_bounded(supremum), eventually(along, n)), le(limit, supremum)))


@rule
def unbounded(supremum: Bind, path: Term, n: Var) -> Theorem:
    if n not in (FAR, LATE) or n in _checked(supremum).free:
        raise Refused(f"{n} is not the variable of a limit")
    return grant(implies(eventually(escapes(supremum, path), n), app("not", is_bounded(supremum))))


def escapes(supremum: Bind, path: Term) -> Term:
    body = body_at(supremum, path)
    return conj(allowed(supremum, path), le(0, body), app("o", 1, body))


def _checked(supremum: Bind) -> Bind:
    if supremum.op != "sup":
        raise Refused(f"{supremum} is no supremum")
    return supremum
