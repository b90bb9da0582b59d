"""The oracle that the algebra asks about the signs of atoms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.kernel.arithmetic import Countermodel, evident
from verify.kernel.polynomials import is_compound
from verify.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Sign, sign_formulas
from verify.kernel.theorems import Theorem
from verify.language.convexity import mentions_functions
from verify.language.terms import Term, Var, is_call, subterms
from verify.prover import numerical, solver

if TYPE_CHECKING:
    from verify.prover.context import Context

WORK = 0.5  # units
LARGEST, LARGEST_CURVED = 80, 18  # nodes, and with exp or log; the sign of a larger atom is a goal in its own right


def find(context: Context, atom: Term) -> Theorem | None:
    """The algebra asks only once, so the answer must not depend on how much work the asking rule has left."""
    with context.session.within(context.budget.renewed(WORK)):
        return _strongest(context, atom)
    return None


def _strongest(context: Context, atom: Term) -> Theorem | None:
    """The strongest sign that the facts plainly give the atom."""
    context.unsigned.add(atom)
    if context.parent and atom in context.parent.unsigned and not _news_of(context, atom):
        return None
    formulas, linked = sign_formulas(atom), solver.connected(context, atom) if atom.free else []
    if (isinstance(atom, Var) and not linked) or atom.size > LARGEST:
        return None
    if mentions_functions(atom) and is_compound(atom) and not any(map(mentions_functions, context.formulas)):
        return None  # as under a norm, whose sign the facts about parameters cannot give
    own = [fact for fact in linked if fact.conclusion.free <= atom.free]
    if theorem := evident(context.algebra, formulas[POSITIVE], own):
        return theorem
    likely = list(formulas)
    if context.is_complete and atom.free:
        numbers = numerical.cases(context, atom)
        likely = [sign for sign in likely if numbers.holds(formulas[sign])]
    curved = any(is_call(part, "exp", "log") and bool(part.free) for part in subterms(atom))

    def proves(sign: Sign) -> Theorem | None:
        if sign not in likely:
            return None
        if theorem := evident(context.algebra, formulas[sign], own):
            return theorem
        if curved and atom.size > LARGEST_CURVED or sign == NONZERO and len(likely) == 3:
            return None
        for facts in [own, linked] if len(linked) > len(own) + 6 else [linked]:
            outcome = solver.attempt(context, formulas[sign], solver.described(context, atom, facts), 0)
            if outcome and not isinstance(outcome, Countermodel):
                return outcome
        return None

    if theorem := proves(POSITIVE) or proves(NONNEGATIVE):
        return theorem
    if theorem := proves(NONPOSITIVE):
        return proves(NEGATIVE) or theorem
    return proves(NONZERO)


def _news_of(context: Context, atom: Term) -> bool:
    """Whether what this context adds to its parent's facts may bear on the atom."""
    near = atom.free.union(*(fact.conclusion.free for fact in context.facts if fact.conclusion.free & atom.free))
    return any(near & fact.conclusion.free for fact in context.added)
