"""The Gamma function at arguments that are whole or half steps apart."""

from __future__ import annotations

from fractions import Fraction
from itertools import product

from verify.kernel.laws import law
from verify.kernel.theorems import Theorem, explained
from verify.language.terms import Num, Term, is_call
from verify.prover import solver
from verify.prover.context import Context

MOST_HALF_STEPS = 6
_HALF = Num(Fraction(1, 2))


def by_half_steps(context: Context, goal: Term, level: int) -> Theorem | None:
    """Its recursion, and the convexity of its logarithm."""
    places = [atom.args[0] for atom in solver.connected_atoms(context, goal) if is_call(atom, "Gamma")]
    lemmas = [law("gamma_values"), *(law("gamma_factorial", place) for place in places)]
    for low, high in product(places, repeat=2):
        halves = context.algebra.value(2 * (high - low)).number
        if halves in range(1, MOST_HALF_STEPS + 1):
            between = [low + step * _HALF for step in range(int(halves or 0) + 1)]
            lemmas += [law("gamma_convex", place, place + 1) for place in between if int(halves or 0) % 2]
            lemmas += [law("Gamma", place) for place in between]
        elif low.order < high.order:
            lemmas.append(law("gamma_convex", low, high))
    theorem = context.deduce(goal, *lemmas, level=level)
    return theorem and explained(theorem, "by the recursion and the log-convexity of Gamma")
