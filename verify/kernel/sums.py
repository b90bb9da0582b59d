"""The rules for finite sums and products. That sums are linear is part of the algebra."""

from __future__ import annotations

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.functions import exp, log
from verify.language.logic import body_at, conj, disj, eq, exists, forall, implies, le, lt, member
from verify.language.sorts import is_integer
from verify.language.terms import INTS, ONE, TRUE, ZERO, App, Bind, Term, app, fresh, substitute


@rule
def nonnegative(total: Bind) -> Theorem:
    """A sum of nonnegative terms is nonnegative, and no less than any of them."""
    own = _checked(total, ("sum",))
    return grant(implies(_every(own, le(0, own.body)), conj(le(0, total), _every(own, le(own.body, total)))))


@rule
def empty(fold: Bind) -> Theorem:
    """A sum of no terms is 0, and a product of none is 1."""
    own = _checked(fold, ("sum", "prod"))
    return grant(disj(exists(own.var, own.domain, TRUE, own.condition), eq(fold, ZERO if fold.op == "sum" else ONE)))


@rule
def taken_out(fold: Bind, value: Term) -> Theorem:
    """One term, if there is one at this value, and the others."""
    own = _checked(fold, ("sum", "prod"), value)
    others = Bind(own.op, own.var, own.domain, conj(own.condition, app("ne", own.var, value)), own.body)
    term = app("if", allowed(own, value), body_at(own, value), ZERO if own.op == "sum" else ONE)
    return grant(eq(fold, _joined(own, term, others)))


@rule
def split(fold: Bind, middle: Term) -> Theorem:
    """The terms up to `middle`, and those after it."""
    own = _checked(fold, ("sum", "prod"), middle)
    low, high = _ends(own)
    early, late = (_over(own, app("range", *ends)) for ends in ((low, middle), (middle + 1, high)))
    inside = conj(_whole(low, middle, high), le(low - 1, middle), le(middle, high))
    return grant(implies(inside, eq(fold, _joined(own, early, late))))


@rule
def reindexed(fold: Bind, offset: Term, backwards: bool = False) -> Theorem:
    """The same terms, with the variable replaced by `offset` plus itself, or minus itself."""
    own = _checked(fold, ("sum", "prod"), offset)
    low, high = _ends(own)
    ends = (offset - high, offset - low) if backwards else (low - offset, high - offset)
    old = offset - own.var if backwards else offset + own.var
    moved = Bind(own.op, own.var, app("range", *ends), substitute(own.condition, {own.var: old}), body_at(own, old))
    return grant(implies(_whole(offset), eq(fold, moved)))


@rule
def widened(fold: Bind, domain: Term) -> Theorem:
    """The same terms, picked out of a domain that has them all."""
    own = _checked(fold, ("sum", "prod"), domain)
    wide = Bind(own.op, own.var, domain, conj(member(own.var, own.domain), own.condition), own.body)
    return grant(implies(_every(own, member(own.var, domain)), eq(fold, wide)))


@rule
def swapped(total: Bind) -> Theorem:
    """A sum of sums, in the other order. Only the inner condition and body may depend on the outer variable."""
    outer = _checked(total, ("sum",))
    if not isinstance(outer.body, Bind) or outer.var in outer.body.domain.free:
        raise Refused(f"the order of {total} cannot be changed")
    inner = _checked(outer.body, ("sum",), outer.var, *outer.free)
    first = Bind("sum", outer.var, outer.domain, conj(outer.condition, inner.condition), inner.body)
    return grant(eq(total, Bind("sum", inner.var, inner.domain, TRUE, first)))


@rule
def as_exponential(product: Bind) -> Theorem:
    """A product of positive factors is the exponential of the sum of their logarithms."""
    own = _checked(product, ("prod",))
    logs = Bind("sum", own.var, own.domain, own.condition, log(own.body))
    return grant(implies(_every(own, lt(0, own.body)), eq(product, exp(logs))))


@rule
def of_constants(product: Bind, value: Term) -> Theorem:
    """A product of equal factors is a power."""
    own = _checked(product, ("prod",), value)
    count = Bind("sum", own.var, own.domain, own.condition, ONE)
    return grant(implies(_every(own, eq(own.body, value)), eq(product, value**count)))


def _checked(fold: Bind, ops: tuple[str, ...], *others: Term) -> Bind:
    """A sum or product, under a variable that neither it nor the other terms have free."""
    if fold.op not in ops:
        raise Refused(f"{fold} is no {' or '.join(ops)}")
    var = fresh(fold.var, fold.free.union(*(term.free for term in others)))
    return Bind(fold.op, var, fold.domain, substitute(fold.condition, {fold.var: var}), body_at(fold, var))


def _ends(fold: Bind) -> tuple[Term, ...]:
    if not (isinstance(fold.domain, App) and fold.domain.op == "range"):
        raise Refused(f"{fold} is not over a range")
    return fold.domain.args


def _whole(*numbers: Term) -> Term:
    return conj(*(member(number, INTS) for number in numbers if not is_integer(number)))


def _every(fold: Bind, formula: Term) -> Term:
    return forall(fold.var, fold.domain, formula, fold.condition)


def _over(fold: Bind, domain: Term) -> Bind:
    return Bind(fold.op, fold.var, domain, fold.condition, fold.body)


def _joined(fold: Bind, a: Term, b: Term) -> Term:
    return a + b if fold.op == "sum" else a * b
