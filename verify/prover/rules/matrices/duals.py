"""Cauchy-Schwarz in the norms of a matrix and its inverse, at the vectors whose norms a claim writes."""

from __future__ import annotations

from itertools import islice, product

from verify.kernel.theorems import Theorem
from verify.language.logic import comparison
from verify.language.terms import TRUE, Bind, Term, is_call
from verify.prover.context import Context, parts
from verify.prover.indices import operators, sums_in
from verify.prover.inference import apart, at_level, consequence, detached, premise
from verify.prover.lemmas import comparisons, named_lemma
from verify.prover.rules.matrices.identities import calls, facts_for, inherited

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
            x, y = (Bind("seq", total.var, total.domain, TRUE, total.body.parts[0]) for total in (dual, primal))
            rule = named_lemma("norms", "abs_dot_le_dual_norms", d=dual.domain.parts[1], A=matrix, x=x, y=y)
            bound = _forms_in_bound(rule)
            if at_hand.issuperset(map(context.normal, bound)) and (met := _met(context, premise(rule))):
                found += parts(comparisons(detached(rule, met)))
    return context.deduce(goal, *facts, *found, level=1) if found else None


def _forms_in_bound(rule: Theorem) -> list[Bind]:
    return sums_in(consequence(rule).parts[-1].parts[1])


def _is_form(total: Bind) -> bool:
    """Whether it is written as `dot(x, A @ y)`."""
    return is_call(total.domain, "range") and is_call(total.body, "mul") and bool(sums_in(total.body.args[1]))


def _met(context: Context, hypotheses: Term) -> Theorem | None:
    return inherited(context, hypotheses, lambda: apart(context, hypotheses, at_level(1)))
