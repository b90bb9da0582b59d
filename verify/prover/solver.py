"""Handing a goal to Z3: which facts go with it, which engine runs, and for how long."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from verify.kernel.arithmetic import Countermodel, Engine, evident, solved
from verify.kernel.theorems import Theorem
from verify.language.sorts import is_integer, is_number
from verify.language.terms import Term

if TYPE_CHECKING:
    from verify.prover.context import Context

STEPS = (20_000, 150_000, 600_000, 2_500_000, 100_000_000)  # by Z3's own count, which a busy machine does not change
_FIRST: list[tuple[Engine, int]] = [("smt", STEPS[0]), ("nlsat", STEPS[0])]
_SECOND: list[tuple[Engine, int]] = [*_FIRST, ("nlsat", STEPS[1]), ("smt", STEPS[1])]
_THIRD: list[tuple[Engine, int]] = [*_SECOND, ("nlsat", STEPS[2]), ("smt", STEPS[2])]
# By level. On hard goals about reals alone, nlsat is by far the quicker.
SLICES: tuple[list[tuple[Engine, int]], ...] = (
    _FIRST,
    _SECOND,
    _THIRD,
    [*_THIRD, ("nlsat", STEPS[3]), ("smt", STEPS[3])],
    [("nlsat", STEPS[4])],
)


def deduce(context: Context, goal: Term, lemmas: Sequence[Theorem], level: int) -> Theorem | None:
    context.budget.check()
    if theorem := evident(context.algebra, goal, [*lemmas, *context.facts]):
        return theorem
    outcome = attempt(context, goal, described(context, goal, [*lemmas, *connected(context, goal, lemmas)]), level)
    return outcome if isinstance(outcome, Theorem) else None


def attempt(
    context: Context, goal: Term, facts: Sequence[Theorem], level: int, lumped: Collection[Term] = ()
) -> Theorem | Countermodel | None:
    """Try each engine in turn on just these facts, in ever longer slices."""
    countermodel = None
    for engine, steps in SLICES[level]:
        if engine == "nlsat" and countermodel:
            continue
        if engine == "smt" and steps > STEPS[1] and not _has_integers(context, goal, facts):
            continue
        outcome = solved(context.algebra, goal, facts, engine, steps, context.budget, lumped)
        if isinstance(outcome, Countermodel) and engine == "nlsat" and _has_integers(context, goal, facts):
            countermodel = outcome  # its values need not be integers
        elif outcome:
            return outcome
    return countermodel


def _has_integers(context: Context, goal: Term, facts: Sequence[Theorem]) -> bool:
    atoms = context.atoms(goal, *(fact.conclusion for fact in facts))
    return any(is_number(atom) and atom.free and is_integer(atom) for atom in atoms)


def connected(context: Context, goal: Term, lemmas: Sequence[Theorem] = ()) -> list[Theorem]:
    """The facts linked to the goal by shared variables. A goal with no variable may need any of them."""
    named = [atom.free for atom in context.atoms(goal)]
    if not any(named):
        return context.facts
    reached = set(goal.free).union(*named, *(lemma.conclusion.free for lemma in lemmas))
    chosen: dict[Theorem, None] = {}
    while more := [
        f
        for f in context.facts
        if f not in chosen and not (f.conclusion.free.isdisjoint(reached) and f.conclusion.free)
    ]:
        chosen.update(dict.fromkeys(more))
        reached.update(*(fact.conclusion.free for fact in more))
    return [fact for fact in context.facts if fact in chosen]


def connected_atoms(context: Context, goal: Term) -> list[Term]:
    """The atoms of the goal and of the facts linked to it."""
    return context.atoms(goal, *(fact.conclusion for fact in connected(context, goal)))


def described(context: Context, goal: Term, facts: Sequence[Theorem]) -> list[Theorem]:
    """The facts, with the descriptions of their atoms and the goal's, and of the atoms that those bring in."""
    known = dict.fromkeys(facts)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    for _ in range(2):
        more = [fact for atom in context.atoms(*formulas) for fact in context.described(atom) if fact not in known]
        known.update(dict.fromkeys(more))
        formulas = [fact.conclusion for fact in more]
    return list(known)
