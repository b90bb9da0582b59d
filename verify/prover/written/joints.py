"""Rules derived from the kernel's, with which the theorems of the steps are joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import TypeAlias

from verify.budget import Budget, unmetered
from verify.kernel.algebra import allowed
from verify.kernel.binders import congruence
from verify.kernel.lowering import plain, without_ranges
from verify.kernel.theorems import Refused, Theorem, assume, discharge, instantiate, tautology
from verify.language.logic import body_at, conj, conjuncts, eq, implies, member
from verify.language.terms import INTS, REALS, App, Bind, Term, Var, app, fresh, names_in
from verify.prover.attempts import prove_formula
from verify.prover.inference import cut, inducted

Proof: TypeAlias = Callable[[], Theorem]  # to be called once every obligation has its theorem
Closer: TypeAlias = Callable[[Theorem], Theorem]  # takes what one step made known out of a theorem's hypotheses

_ROUTINE_WORK = 5.0


def cutting(given: Term, proof: Proof) -> Closer:
    return lambda theorem: cut(theorem, proof()) if given in theorem.hypotheses else theorem


def closed(theorem: Theorem, closers: Sequence[Closer]) -> Theorem:
    for close in reversed(closers):
        theorem = close(theorem)
    return theorem


def binder(op: str, var: Var, domain: Term, condition: Term, body: Term) -> Bind:
    """An `all` or `any` over a domain of the claim language. The condition and the body are the kernel's already."""
    if isinstance(domain, Bind):
        numbers = INTS if var.sort.kind == "int" else REALS
        return Bind(op, var, numbers, conj(plain(member(var, domain)), condition), body)
    return Bind(op, without_ranges(var), plain(domain), condition, body)


def routine(goal: Term, *facts: Term) -> Theorem:
    """A small piece of arithmetic, assuming the facts."""
    if theorem := prove_formula(facts, goal, Budget.of(_ROUTINE_WORK), library=False).theorem:
        return theorem
    raise Refused(f"{goal} was not proved")


def chained(goal: Term, links: Sequence[tuple[Term, Term]]) -> Theorem:
    """What a `calc` gives. Each link is what is assumed, and the comparisons in that."""
    steps = (tautology(part, assume(given)) for given, link in links for part in conjuncts(link))
    ends = (assume(links[place][0]) for place in (0, -1))  # they say that the first and the last term are defined
    return tautology(goal, reduce(_transitive, steps), *ends)


def _transitive(first: Theorem, second: Theorem) -> Theorem:
    """From `a R b` and `b S c`, the strongest comparison of `a` and `c`."""
    match first.conclusion, second.conclusion:
        case App(one, (a, b)), App(other, (_, c)):
            rule = instantiate(_transitivity(one, other), dict(zip(_ENDS, (a, b, c))))
            return tautology(rule.conclusion.parts[1], rule, first, second)
    raise Refused("a link is no comparison")


_ENDS = Var("a"), Var("b"), Var("c")


@cache
@unmetered()
def _transitivity(one: str, other: str) -> Theorem:
    a, b, c = _ENDS
    joined = next(op for op in ("lt", "gt", "le", "ge", "eq") if op in (one, other))
    return routine(implies(conj(app(one, a, b), app(other, b, c)), app(joined, a, c)))


def by_steps(statement: Bind, start: Term, index: Var, base: Theorem, step: Theorem) -> Theorem:
    """An `all` over the integers from `start`.

    `base` assumes that `start` is in the domain.
    `step` assumes that `index` and `index + 1` are, and the body at `index`.
    """
    now = fresh(index, [index, *names_in(statement, start, *base.hypotheses, *step.hypotheses)])
    previous, template = now - 1, body_at(statement, index)
    for assumed in (template, allowed(statement, index + 1), allowed(statement, index)):
        step = discharge(step, assumed)
    guard = conj(allowed(statement, previous), allowed(statement, previous + 1), eq(previous + 1, now))
    step = tautology(
        implies(guard, implies(body_at(statement, previous), body_at(statement, now))),
        instantiate(step, {index: previous}),
        congruence(template, {index: (previous + 1, now)}),
    )
    bases = {start: discharge(base, allowed(statement, start))}
    return inducted(statement, bases, now, step, [now - 1], lambda goal, fact: routine(goal, fact.conclusion))
