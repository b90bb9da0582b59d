"""Replacing the means of a goal, one by one, by bounds on them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.kernel.outcomes import field_of
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem
from verify.language.terms import app
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.monomials import strict_sign
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import has_means, is_of_means, is_plain_sum

MOST_STEPS, MOST_VISITED, MOST_TRIED = 4, 60, 3


def by_bounds(ledger: Ledger, level: int) -> Theorem | None:
    context, facts = ledger.context, [*ledger.given, *ledger.lemmas.values()]
    op, start = context.gap(ledger.goal) or ("eq", None)
    if start is None or op == "eq":
        return None
    known = [gap for fact in facts if has_means(fact.conclusion) and (gap := context.gap(fact.conclusion))]
    bounds = [*(poly for _, poly in known), *(-poly for kind, poly in known if kind == "eq")]
    tried = 0
    for poly in _eliminations(context, start, bounds):
        rest = app(op, 0, poly.term)
        scalars = ledger.about(rest, facts)
        has_sums = any(is_plain_sum(atom) and not has_means(atom) for atom in poly.atoms)
        if tried < MOST_TRIED and (has_sums or scalars.plausible(rest)):
            tried += 1
            with context.session.within(context.budget.share(0.6)):
                if theorem := scalars.prove(rest, level):
                    return ledger.nonrandom.deduce(ledger.goal, [theorem], 1)
    return None


def _eliminations(context: Context, start: Poly, bounds: list[Poly]) -> Iterator[Poly]:
    """Lower bounds on a polynomial in which no mean is left that could be bounded."""
    pending, seen = [(start, 0)], {start.term}
    for poly, steps in islice(pending, MOST_VISITED):
        lines = {atom: linear_in(poly, atom) for atom in poly.atoms if (is_of_means(atom) or field_of(atom))}
        free = [(atom, line) for atom, line in lines.items() if line and strict_sign(context, line[0])]
        if not free:
            yield poly
        elif steps < MOST_STEPS:
            atom, (slope, rest) = max(free, key=lambda pair: pair[0].order)
            for bound in bounds:
                theirs = linear_in(bound, atom) if atom in bound.atoms else None
                if theirs and strict_sign(context, slope) == strict_sign(context, theirs[0]):
                    lower = context.algebra.value(rest.term - slope.term / theirs[0].term * theirs[1].term)
                    if lower.term not in seen:
                        seen.add(lower.term)
                        pending.append((lower, steps + 1))
