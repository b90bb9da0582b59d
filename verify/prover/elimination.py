"""Using an equation to get rid of a variable: after `a + b == 1`, every `b` reads `1 - a`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.kernel.polynomials import Poly
from verify.kernel.signs import NONZERO
from verify.kernel.theorems import Theorem
from verify.language.logic import eq
from verify.language.sorts import is_integer
from verify.language.terms import Term, Var, is_binder, is_call, subterms

if TYPE_CHECKING:
    from verify.prover.context import Context


def eliminate(context: Context, fact: Theorem, atom: Term | None = None) -> None:
    """If the fact is an equation that can be solved for a variable, or for the given atom, rewrite by it."""
    if not (is_call(fact.conclusion, "eq") and (gap := context.gap(fact.conclusion))):
        return
    factors = [
        atom for atom, _ in context.algebra.factored(gap[1].term)[1] if not context.algebra.sign(atom) <= NONZERO
    ]
    poly = context.algebra.value(factors[0]) if len(factors) == 1 else gap[1]
    if atom is None and any(is_binder(part, "sum", "prod") for part in poly.atoms):
        return  # the tactics for sums need to see such a fact
    written_first = fact.conclusion.args[0]
    variables = sorted((a for a in poly.atoms if isinstance(a, Var)), key=lambda a: (a is written_first, a.name))
    for unknown in [atom] if atom else reversed(variables):
        if (value := solved_for(context, poly, unknown)) is None or (is_integer(unknown) and not value.is_integer):
            continue
        if equation := context.deduce(eq(unknown, value.term), fact):
            context.rewrite(equation)
            return


def solved_for(context: Context, poly: Poly, atom: Term) -> Poly | None:
    """The value of an atom at which a polynomial vanishes, if it is linear there with a slope known to be nonzero."""
    if (line := linear_in(poly, atom)) is None:
        return None
    slope, rest = line
    constant, powers = context.algebra.factored(slope.term)
    if not constant or not context.algebra.monomial_sign(powers) <= NONZERO:
        return None
    return context.algebra.value(-rest.term / slope.term)


def linear_in(poly: Poly, atom: Term) -> tuple[Poly, Poly] | None:
    """A polynomial as `slope*atom + rest`, where neither part mentions the atom."""
    if any(other is not atom and atom in subterms(other) for other in poly.atoms):
        return None
    if any(dict(powers).get(atom, 1) != 1 for powers in poly.terms):
        return None
    slope = Poly(
        (tuple(p for p in powers if p[0] is not atom), c) for powers, c in poly.terms.items() if (atom, 1) in powers
    )
    return slope, Poly(term for term in poly.terms.items() if (atom, 1) not in term[0])
