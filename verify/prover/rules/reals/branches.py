"""Case splits that remove an awkward atom."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.signs import NONNEGATIVE, NONZERO
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import conj, eq, lt, negate
from verify.language.terms import Num, Term, is_call, substitute
from verify.prover import elimination, solver
from verify.prover.context import Context
from verify.prover.display import two_sided
from verify.prover.indices import branches
from verify.prover.inference import at_level, by_cases
from verify.prover.monomials import transcendentals
from verify.prover.numerical import plausible
from verify.prover.strategy import OnlyWay

DEEPEST = 14


def at_zero(context: Context, goal: Term, level: int) -> Theorem | None:
    """A power whose base may be 0, or negative, obeys no laws until that is settled."""
    atoms = solver.connected_atoms(context, goal)
    bases = [atom.parts[0] for atom in atoms if is_call(atom, "pow") and not isinstance(atom.parts[1], Num)]
    factors = (atom for base in bases for atom, _ in context.algebra.factored(base)[1])
    doubtful = next((atom for atom in factors if not context.algebra.sign(atom) <= NONZERO), None)
    if doubtful is None or context.depth > DEEPEST:
        return None
    while is_call(doubtful, "abs"):
        doubtful = doubtful.parts[0]
    vanishes = eq(doubtful, 0)
    if any(fact.conclusion is vanishes for fact in context.facts):
        return None
    tests = [vanishes] if context.algebra.sign(doubtful) <= NONNEGATIVE else [vanishes, lt(0, doubtful)]

    def prover(branch: Context, goal: Term) -> Theorem | None:
        for fact in branch.facts:
            if fact.conclusion is vanishes and is_call(doubtful, "index"):
                elimination.eliminate(branch, fact, doubtful)
        return branch.prove(goal, level)

    if not (theorem := by_cases(context, goal, tests, prover)):
        raise OnlyWay
    return explained(theorem, f"treat the case {two_sided(vanishes)} by itself")


def by_branches(context: Context, goal: Term, level: int) -> Theorem | None:
    """Split on an `abs`, `min`, `max` or `if`, so that calculus can go on."""
    if context.depth > DEEPEST or not (level > 2 or transcendentals(context, goal)):
        return None
    for atom, values in _choices(context, goal):
        goals = [substitute(context.algebra.formula(goal), {atom: value}) for value in values]
        if all(plausible(context, each) for each in goals):
            theorem = context.prove(conj(*goals), level)
            return theorem and context.deduce(goal, theorem, level=1)
    if not (test := next((test for test in _tests(context, goal) if _is_open(context, test)), None)):
        return None
    theorem = by_cases(context, goal, [test], at_level(level))
    return theorem and explained(theorem, f"by cases on {two_sided(test)}")


def _choices(context: Context, goal: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Atoms that equal one of two values. If the goal holds at each, nothing need be assumed about which."""
    for atom in context.atoms(goal):
        if not is_call(atom, "if") and (found := branches(atom)):
            yield atom, found[1:]


def _tests(context: Context, goal: Term) -> Iterator[Term]:
    for atom in reversed(context.atoms(goal)):  # the innermost first
        if found := branches(atom):
            yield found[0]
        elif is_call(atom, "pow") and isinstance(atom.args[1], Num):
            yield eq(atom.args[0], 0)
    for fact in context.normal_facts:
        options = fact.conclusion.parts if is_call(fact.conclusion, "or") and fact.conclusion.free & goal.free else ()
        if options and not any(plausible(context, option) for option in options):
            yield options[0]


def _is_open(context: Context, test: Term) -> bool:
    return not any(fact.conclusion in (test, negate(test)) for fact in context.facts)
