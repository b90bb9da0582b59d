"""The rules for `all`, `any`, `min`, `max`, `argmin` and `argmax`, induction, and equals for equals."""

from __future__ import annotations

from collections.abc import Mapping

from verify.kernel.algebra import allowed
from verify.kernel.theorems import Refused, Theorem, assume, grant, rule
from verify.language.definedness import EXTREMA
from verify.language.logic import body_at, conj, eq, equal, exists, forall, implies, le, lt
from verify.language.sorts import common, universe
from verify.language.terms import TRUE, Bind, Term, Var, fresh, substitute


@rule
def instance(binder: Bind, value: Term) -> Theorem:
    """What a binder says of one value of its variable."""
    guard, body = allowed(binder, value), body_at(binder, value)
    if binder.op == "all":
        return grant(implies(binder, implies(guard, body)))
    if binder.op == "any":
        return grant(implies(conj(guard, body), binder))
    place = extreme_place(binder)
    best = body_at(binder, place) if binder is place else binder
    better, worse = (best, body) if place.op == "argmin" else (body, best)
    first = implies(lt(value, place), lt(better, worse)) if binder is place else TRUE
    return grant(implies(guard, conj(le(better, worse), first)))


@rule
def attained(binder: Bind) -> Theorem:
    """A `min` or `max` over something is the value at its `argmin` or `argmax`, which is in the domain."""
    return grant(implies(exists(binder.var, binder.domain, TRUE, binder.condition), _attained(binder)))


def extreme_place(binder: Bind) -> Bind:
    if binder.op not in EXTREMA:
        raise Refused(f"{binder} is no extremum")
    return Bind("arg" + binder.op.removeprefix("arg"), binder.var, binder.domain, binder.condition, binder.body)


def _attained(binder: Bind) -> Term:
    place = extreme_place(binder)
    return conj(allowed(binder, place), TRUE if binder is place else eq(binder, body_at(binder, place)))


@rule
def choose(binder: Bind, var: Var) -> Theorem:
    """Assume that `var` is an example for an `any`, or a counterexample for an `all`, if there is one."""
    return assume(_choice(binder, var))


@rule
def release(theorem: Theorem, binder: Bind, var: Var) -> Theorem:
    """Drop what `choose` assumed. Some value of `var` makes it true, so nothing else may speak of `var`."""
    choice = _choice(binder, var)
    if choice not in theorem.hypotheses:
        return theorem
    if any(var in formula.free for formula in (binder, theorem.conclusion, *theorem.hypotheses - {choice})):
        raise Refused(f"{var} is not arbitrary")

    def for_every_value(debt: Term) -> Term:
        return forall(var, universe(var.sort), debt) if var in debt.free else debt

    return grant(theorem.conclusion, [theorem], dropping=[choice], carrying=for_every_value)


def _choice(binder: Bind, var: Var) -> Term:
    if binder.op not in ("all", "any") or var.sort != binder.var.sort or var.sort.chance:
        raise Refused(f"{var} cannot be chosen for {binder}")
    guard, body = allowed(binder, var), body_at(binder, var)
    return implies(implies(guard, body), binder) if binder.op == "all" else implies(binder, conj(guard, body))


@rule
def induction(binder: Bind, start: Term) -> Theorem:
    """An `all` over integers from `start` on holds if each case follows from all the earlier ones."""
    if binder.op != "all" or binder.var.sort.kind != "int":
        raise Refused(f"{binder} is no statement about integers")
    now = fresh(binder.var, binder.free | start.free)
    before = fresh(binder.var, binder.free | {now})

    def condition(var: Var) -> Term:
        return substitute(binder.condition, {binder.var: var})

    earlier = forall(before, binder.domain, body_at(binder, before), conj(condition(before), lt(before, now)))
    bounded = forall(now, binder.domain, le(start, now), condition(now))
    step = forall(now, binder.domain, implies(earlier, body_at(binder, now)), condition(now))
    return grant(implies(bounded, implies(step, binder)))


@rule
def congruence(template: Term, pairs: Mapping[Var, tuple[Term, Term]]) -> Theorem:
    """If the two terms of each pair are equal, it is all one which of them stands for its variable."""
    pairs = dict(pairs)
    if not all(isinstance(var, Var) and common([var, *pair]) for var, pair in pairs.items()):
        raise Refused("a term is not of the sort of its variable")
    left, right = (substitute(template, {var: pair[side] for var, pair in pairs.items()}) for side in (0, 1))
    return grant(implies(conj(*(equal(*pair) for pair in pairs.values())), equal(left, right)))
