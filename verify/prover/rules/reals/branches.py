"""Case splits that remove an awkward atom, and goals made of `or`, `==` and `!=`."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.signs import NONNEGATIVE, NONZERO
from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.logic import conj, eq, implies, le, lt, negate
from verify.language.terms import App, Num, Term, is_call, substitute
from verify.prover import elimination, solver
from verify.prover.context import Context, OnlyWay
from verify.prover.inference import by_cases
from verify.prover.monomials import transcendentals
from verify.prover.numerical import plausible, screened
from verify.prover.schemas import by_schema

DEEPEST = 14


@screened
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
    return explained(theorem, f"treat the case {vanishes} by itself")


@screened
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
    theorem = by_cases(context, goal, [test], lambda branch, goal: branch.prove(goal, level))
    return theorem and explained(theorem, f"by cases on {test}")


def _choices(context: Context, goal: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Atoms that equal one of a few values. If the goal holds at each, nothing need be assumed about which."""
    for atom in context.atoms(goal):
        match atom:
            case App("abs", (inner,)):
                yield atom, (inner, -inner)
            case App("min" | "max", values) if len(values) < 4:
                yield atom, values


def _tests(context: Context, goal: Term) -> Iterator[Term]:
    for atom in reversed(context.atoms(goal)):  # the innermost first
        match atom:
            case App("abs", (inner,)):
                yield le(0, inner)
            case App("min" | "max", (a, b, *_)):
                yield le(a, b)
            case App("if", (test, _, _)):
                yield test
            case App("pow", (base, Num())):
                yield eq(base, 0)
    for fact in context.normal_facts:
        options = fact.conclusion.parts if is_call(fact.conclusion, "or") and fact.conclusion.free & goal.free else ()
        if options and not any(plausible(context, option) for option in options):
            yield options[0]


def _is_open(context: Context, test: Term) -> bool:
    return not any(fact.conclusion in (test, negate(test)) for fact in context.facts)


@screened
def connectives(context: Context, goal: Term, level: int) -> Theorem | None:
    if not transcendentals(context, goal, *(fact.conclusion for fact in solver.connected(context, goal))):
        return None
    match normal := context.algebra.formula(goal):
        case App("and"):
            return context.restated(goal, context.prove(normal, level))
        case App("or", options):
            return context.restated(goal, _one_of(context, normal, options, level))
        case App("eq", (_, gap)):
            both = context.prove(conj(le(0, gap), le(gap, 0)), level)
            step = by_schema(lambda u: implies(conj(le(0, u), le(u, 0)), eq(0, u)), gap)
            return both and context.restated(goal, tautology(normal, both, step))
        case App("not", (App("eq", (_, gap)),)):
            for strict in (lt(0, gap), lt(gap, 0)):
                if plausible(context, strict) and (theorem := context.prove(strict, level)):
                    return context.deduce(goal, theorem)
    return None


def _one_of(context: Context, goal: Term, options: tuple[Term, ...], level: int) -> Theorem | None:
    for option in options:
        if plausible(context, option) and (theorem := context.prove(option, level)):
            return tautology(goal, theorem)
    for option in sorted(options, key=lambda option: -len(transcendentals(context, option)))[:2]:
        others = conj(*(negate(other) for other in options if other is not option))
        if theorem := context.assuming(others).prove(option, level):
            return tautology(goal, discharge(theorem, others))
    return None


@screened
def by_contraposition(context: Context, goal: Term, level: int) -> Theorem | None:
    """Deny the goal and refute a fact that has exp or log in it, where calculus has more to work on."""
    if context.depth > 3:
        return None
    denial = negate(context.algebra.formula(goal))
    for fact in context.normal_facts:
        if context.gap(fact.conclusion) and transcendentals(context, fact.conclusion):
            others = context.only(other for other in context.normal_facts if other is not fact).assuming(denial)
            with context.session.portion(0.6):
                if theorem := others.prove(negate(fact.conclusion), level - 1):
                    whole = tautology(context.algebra.formula(goal), discharge(theorem, denial), fact)
                    return context.restated(goal, explained(whole, "by contraposition"))
    return None
