"""Normal forms as people would write them, for the account of a proof."""

from __future__ import annotations

from verify.kernel.polynomials import Poly
from verify.language.terms import App, Term, Var, is_call, subterms
from verify.prover.context import Context
from verify.prover.display import two_sided, with_powers
from verify.prover.rules.sequences.ground import Ground, ground


def spelt(context: Context, term: Term) -> Term:
    facts = ground(context, term)
    return _revealed(facts, facts.algebra.normal(facts.scalar(term)))


def sides(context: Context, formula: Term) -> Term:
    """`0 <= b - a` as `a <= b`."""
    if not (stated := context.gap(formula)):
        return two_sided(formula)
    facts = ground(context, formula)
    terms = facts.algebra.value(facts.scalar(stated[1].term)).terms.items()
    halves = (Poly((powers, sign * c) for powers, c in terms if sign * c > 0).term for sign in (-1, 1))
    return App(stated[0], tuple(_revealed(facts, half) for half in halves))


def summing_line(inner: Context, comparison: Term, index: Var, domain: Term) -> str:
    return f"add up {sides(inner, comparison)} for {index} in {two_sided(domain)}"


def _revealed(facts: Ground, scalar: Term) -> Term:
    powers = any(is_call(part, "exp") and is_call(atom, "log") for part in subterms(scalar) for atom in subterms(part))
    return two_sided(
        facts.context.abstraction.revealed(with_powers(facts.scalars.context, scalar) if powers else scalar)
    )
