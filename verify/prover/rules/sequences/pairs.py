"""A goal that is quadratic in sums is a double sum, whose terms at (i, j) and (j, i) can be compared together."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, le
from verify.language.terms import ZERO, Bind, Term, Var
from verify.prover.context import Context
from verify.prover.indices import sums_in
from verify.prover.monomials import grouped
from verify.prover.rules.sequences.accounts import sides
from verify.prover.rules.sequences.combinations import Mixer
from verify.prover.rules.sequences.ground import directly, ground, likely
from verify.prover.rules.sequences.summation import summed


def pair_by_pair(context: Context, goal: Term, level: int) -> Theorem | None:
    stated = context.gap(goal)
    if not stated or stated[0] != "le" or not (totals := sums_in(stated[1].term)):
        return None
    like = totals[0]
    mixer = Mixer(ground(context, goal), like)
    rows, i = context.inside(like)
    cells, j = rows.inside(like)
    for term in _paired(mixer, stated[1].term, i, j):
        if likely(cells, le(0, term)) and (each := directly(cells, le(0, term))):
            whole = summed(summed(each, j, like.domain, False), i, like.domain, False)
            if theorem := directly(context.knowing(whole), goal):
                return explained(theorem, f"add up {sides(cells, each.conclusion)} for all pairs {i}, {j}")
    return None


def _paired(mixer: Mixer, gap: Term, i: Var, j: Var) -> Iterator[Term]:
    """Terms of lower degree are multiplied by 1, in the form of the mean of some weights."""
    totals = mixer.variables(gap)
    poly = mixer.algebra.cleared(mixer.algebra.value(mixer.facts.scalar(gap)))
    products: list[tuple[Poly, list[Bind]]] = []
    for powers, coefficient in grouped(poly, lambda atom: not atom.free.isdisjoint(totals)).items():
        if not all(atom in totals and power in (1, 2) for atom, power in powers):
            return
        factors = [totals[atom] for atom, power in powers if isinstance(atom, Var) for _ in range(int(power))]
        products.append((coefficient, factors))
    if max((len(factors) for _, factors in products), default=0) != 2:
        return
    for constraint in mixer.constraints():
        weights = constraint.combination
        if constraint.exact and weights.rest.terms:
            unit = [-mixer.term(weights, index) / mixer.revealed(weights.rest.term) for index in (i, j)]
            term: Term = ZERO
            for coefficient, factors in products:
                (a, b), (c, d) = [*([body_at(total, i), body_at(total, j)] for total in factors), unit, unit][:2]
                term += mixer.revealed(coefficient.term) * (a * d + b * c)
            yield mixer.facts.context.normal(term)
