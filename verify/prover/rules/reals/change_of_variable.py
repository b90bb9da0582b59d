"""Changes of variable: a name for a repeated subterm, and `x = 1/u` or `x = log(u)` to bring infinity to `u = 0`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from verify.kernel.signs import POSITIVE, sign_formulas
from verify.kernel.theorems import Refused, Theorem, assume, explained
from verify.language.functions import exp, log
from verify.language.logic import lt
from verify.language.sorts import is_integer, is_number, sort_of
from verify.language.terms import App, Term, Var, is_call, substitute
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.inference import translated
from verify.prover.monomials import mentions, transcendentals
from verify.prover.numerical import cases, plausible
from verify.prover.rules.reals.curves import varying

DEEPEST = 8
FAR, FAR_EXPONENT = 1000, 20
NEAR = "u\N{PRIME}"  # names the new variable, which is not to be changed again


def renamed(
    context: Context, facts: Sequence[Term], goal: Term, meanings: Mapping[Var, Term], level: int, *lemmas: Theorem
) -> Theorem | None:
    """A goal in new variables, proved from facts in them, and read back. The facts must be plain in the old ones."""
    inner = context.only(map(assume, facts))
    theorem = inner.prove(goal, level) if plausible(inner, goal) else None
    return theorem and translated(theorem, meanings, lambda fact: context.deduce(substitute(fact, meanings), *lemmas))


def by_naming(context: Context, goal: Term, level: int) -> Theorem | None:
    """Forget all but the sign of each large term that occurs twice."""
    facts = [fact.conclusion for fact in solver.connected(context, goal)]
    repeated = list(_repeated(goal, facts))
    if not repeated or context.depth > DEEPEST:
        return None
    names = {term: context.fresh(Var("u", sort_of(term))) for term in repeated}
    signs = [sign_of(context, term) for term in repeated]
    hidden = [substitute(fact, names) for fact in (*facts, *filter(None, signs))]
    theorem = renamed(context, hidden, substitute(goal, names), {name: term for term, name in names.items()}, level - 1)
    return theorem and explained(theorem, "write " + ", ".join(f"{name} for {term}" for term, name in names.items()))


def sign_of(context: Context, term: Term) -> Term | None:
    return next(
        (sign for sign in sign_formulas(term).values() if plausible(context, sign) and context.deduce(sign)), None
    )


def _repeated(goal: Term, facts: Sequence[Term]) -> Iterator[Term]:
    def occurrences(term: Term) -> Iterator[Term]:
        yield term
        if isinstance(term, App):
            for part in term.args:
                yield from occurrences(part)

    def largest(term: Term) -> Iterator[Term]:
        if counts[term] > 1 and term.size > 4 and term.free and is_number(term):
            yield term
        elif isinstance(term, App):
            for part in term.args:
                yield from largest(part)

    if sum(formula.size for formula in (goal, *facts)) > 2000:
        raise Refused("too large to look through")
    counts = Counter(part for formula in (goal, *facts) for part in occurrences(formula))
    return iter(dict.fromkeys(largest(goal)))


def from_infinity(context: Context, goal: Term, level: int) -> Theorem | None:
    """A variable with no bound is replaced by one that tends to 0, where calculus may find an anchor."""
    if context.depth > DEEPEST or not transcendentals(context, goal) or _is_tight_far_out(context, goal) == (level > 2):
        return None
    normal, facts = context.algebra.formula(goal), [fact.conclusion for fact in context.normal_facts]
    for x in (x for x in varying(context, goal) if not (isinstance(x, Var) and x.name.startswith(NEAR))):
        u = context.fresh(Var(NEAR))
        for value, meaning in _ways_to_infinity(context, goal, x, u):
            new, *known = (substitute(formula, {x: value}) for formula in (normal, lt(0, u), *facts))
            with context.trying(0.5):
                if theorem := renamed(context, known, new, {u: meaning}, 2):
                    return context.deduce(goal, explained(theorem, f"put {x} = {value}"))
    return None


def _is_tight_far_out(context: Context, goal: Term) -> bool:
    numbers, atoms = cases(context, goal), varying(context, goal)
    far = np.abs(numbers.values(atoms[0])) > FAR if len(atoms) == 1 else np.zeros(numbers.count, bool)
    return bool((numbers.margins(context.algebra.formula(goal))[far] < 1 / FAR).any())


def _ways_to_infinity(context: Context, goal: Term, x: Term, u: Var) -> Iterator[tuple[Term, Term]]:
    """x in terms of u, and u in terms of x."""
    values = cases(context, goal).values(x)
    if any(is_call(atom, "exp") and atom.parts[0] is x for atom in context.atoms(goal)) and not is_integer(x):
        if (values > FAR_EXPONENT).any():
            yield -log(u), exp(-x)
        if (values < -FAR_EXPONENT).any():
            yield log(u), exp(x)
    elif (values > FAR).any() and context.algebra.sign(x) == POSITIVE:
        is_curved = any(mentions(atom, x) for atom in transcendentals(context, goal))
        if is_curved:
            yield 1 / u, 1 / x
