"""Cauchy-Schwarz and the triangle inequality in the norm of a matrix, at the vectors whose norms a claim writes."""

from __future__ import annotations

from itertools import combinations, islice, product

from verify.kernel.theorems import Theorem
from verify.language.logic import comparison
from verify.language.terms import Bind, Term, is_binder, is_call
from verify.prover.context import Context, parts
from verify.prover.indices import operators, sums_in
from verify.prover.inference import apart, at_level, consequence, detached, premise
from verify.prover.lemmas import comparisons, named_lemma
from verify.prover.rules.matrices.identities import as_array, calls, facts_for, inherited

MOST_PAIRS = 8


def by_dual_norms(context: Context, goal: Term, level: int) -> Theorem | None:
    if not context.session.library or context.session.is_citing or not comparison(goal):
        return None
    facts = [fact for fact in facts_for(context, goal) if comparison(fact.conclusion)]
    written = [total for total in sums_in(goal, *(fact.conclusion for fact in facts)) if _is_form(total)]
    at_hand, found = set(map(context.normal, written)), []
    plain = [total for total in written if "inv" not in operators(total)]
    for dual, primal in islice(product([total for total in written if total not in plain], plain), MOST_PAIRS):
        for (matrix,) in (inverse.args for inverse in calls("inv", dual)):
            x, y = (as_array([total], total.body.parts[0]) for total in (dual, primal))
            rule = named_lemma("norms", "abs_dot_le_dual_norms", d=dual.domain.parts[1], A=matrix, x=x, y=y)
            bound = _forms_in_bound(rule)
            if at_hand.issuperset(map(context.normal, bound)) and (met := _met(context, premise(rule))):
                found += parts(comparisons(detached(rule, met)))
    return context.deduce(goal, *facts, *found, level=1) if found else None


def by_weighted_triangles(context: Context, goal: Term, level: int) -> Theorem | None:
    if not context.session.library or context.session.is_citing or not comparison(goal):
        return None
    facts = [fact for fact in context.facts if comparison(fact.conclusion)]
    written = [total for total in sums_in(goal, *(fact.conclusion for fact in facts)) if _is_form(total)]
    wanted, found = set(map(context.normal, sums_in(goal))), []
    for (one, other), sign in islice(product(combinations(written, 2), (1, -1)), 2 * MOST_PAIRS):
        row = one.body.parts[1]
        if is_binder(row, "sum") and is_call(row.body, "mul") and row.domain is one.domain is other.domain:
            matrix = as_array([one, row], row.body.args[0])
            x, y = (as_array([total], c * total.body.parts[0]) for total, c in ((one, 1), (other, sign)))
            rule = named_lemma("norms", "weighted_norm_add_le", d=one.domain.parts[1], A=matrix, x=x, y=y)
            (whole,) = sums_in(consequence(rule).parts[-1].parts[0])
            if context.normal(whole) in wanted and (met := _met(context, premise(rule))):
                found += parts(comparisons(detached(rule, met)))
    return context.deduce(goal, *found, level=1) if found else None


def _forms_in_bound(rule: Theorem) -> list[Bind]:
    return sums_in(consequence(rule).parts[-1].parts[1])


def _is_form(total: Bind) -> bool:
    """Whether it is written as `dot(x, A @ y)`."""
    return is_call(total.domain, "range") and is_call(total.body, "mul") and bool(sums_in(total.body.args[1]))


def _met(context: Context, hypotheses: Term) -> Theorem | None:
    return inherited(context, hypotheses, lambda: apart(context, hypotheses, at_level(1)))
