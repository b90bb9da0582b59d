"""Taking a goal apart: `and` part by part, `implies` by assuming, `all` at an arbitrary value, and proof by cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, Self, TypeAlias, TypeVar

from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, release
from verify.kernel.numerics import computed
from verify.kernel.theorems import Theorem, discharge, tautology
from verify.language.logic import body_at, conjuncts, negate
from verify.language.terms import TRUE, App, Bind, Term, Var
from verify.prover.context import Context

Prover: TypeAlias = Callable[[Context, Term], Theorem | None]


class _Assuming(Protocol):
    def assuming(self, *formulas: Term) -> Self: ...


Setting = TypeVar("Setting", bound=_Assuming)


def apart(context: Context, goal: Term, leaf: Prover) -> Theorem | None:
    """The goal, with `leaf` proving what has no outer `and`, `implies` or `all`."""

    def inner(context: Context, goal: Term) -> Theorem | None:
        return apart(context, goal, leaf)

    if known := next((fact for fact in context.facts if fact.conclusion is goal), None):
        return known
    match goal:
        case App("and"):
            return each(context, goal, inner)
        case App("implies", (premise, conclusion)):
            theorem = inner(context.assuming(premise), conclusion)
            return theorem and discharge(theorem, premise)
        case Bind("all") as every:
            return computed(goal) or for_all(context, every, lambda context, var: inner(context, body_at(every, var)))
    return tautology(goal) if goal is TRUE else leaf(context, goal)


def all_proved(attempts: Iterable[Theorem | None]) -> list[Theorem] | None:
    """The theorems, or None at the first attempt that fails. Pass a generator, so that no later one is made."""
    theorems = []
    for theorem in attempts:
        if not theorem:
            return None
        theorems.append(theorem)
    return theorems


def each(context: Context, goal: Term, prover: Prover) -> Theorem | None:
    """A conjunction, in order. The parts that are proved serve the later ones."""
    proved: list[Theorem] = []
    for part in conjuncts(goal):
        if proved and _is_worth_knowing(proved[-1]):
            context = context.knowing(proved[-1])
        if not (theorem := prover(context, part)):
            return None
        proved.append(theorem)
    return tautology(goal, *proved)


def _is_worth_knowing(theorem: Theorem) -> bool:
    """What took no method to prove can be proved again, and would only crowd the facts."""
    return bool(theorem.account)


def for_all(context: Context, goal: Bind, prover: Callable[[Context, Var], Theorem | None]) -> Theorem | None:
    """An `all`, given a way to prove its body at a new variable that is assumed to be in its domain."""
    var = context.fresh(goal.var)
    theorem = prover(context.assuming(allowed(goal, var)), var)
    return theorem and generalised(theorem, goal, var)


def cut(theorem: Theorem, lemma: Theorem) -> Theorem:
    """The theorem, resting on the lemma where it assumed what that says."""
    if lemma.conclusion not in theorem.hypotheses:
        return theorem
    return tautology(theorem.conclusion, discharge(theorem, lemma.conclusion), lemma)


def generalised(theorem: Theorem, statement: Bind, var: Var) -> Theorem:
    """An `all`, from its body at a variable of which only membership is assumed."""
    example = discharge(theorem, allowed(statement, var))
    return release(tautology(statement, example, choose(statement, var)), statement, var)


def by_cases(
    context: Setting, goal: Term, tests: Sequence[Term], prover: Callable[[Setting, Term], Theorem | None]
) -> Theorem | None:
    """The goal where the first test holds, where it fails and the second holds, and so on until all fail."""
    branches = []
    for place in range(len(tests) + 1):
        assumed = [*map(negate, tests[:place]), *tests[place : place + 1]]
        if not (theorem := prover(context.assuming(*assumed), goal)):
            return None
        for formula in assumed:
            theorem = discharge(theorem, formula)
        branches.append(theorem)
    return tautology(goal, *branches)


def split(context: Context, goal: Term, level: int) -> Theorem | None:
    """The tactic that takes apart a subgoal of another tactic."""
    if not (isinstance(goal, App | Bind) and goal.op in ("and", "implies", "all")):
        return None
    return apart(context, goal, lambda context, part: context.prove(part, level))
