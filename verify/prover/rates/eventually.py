"""Joining the steps of a rate's proof. What holds far enough out may be assumed far enough out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.budget import Budget
from verify.kernel.rates.rules import cut
from verify.language.claims import Problem
from verify.language.logic import has_rate
from verify.language.terms import Term
from verify.prover.rates import RateAttempt, prove_rate


def by_lemmas(problem: Problem, lemmas: Sequence[Term], budget: Budget) -> RateAttempt:
    """The rate, with the help of those lemmas that can be proved in turn."""
    proved = []
    for lemma in [each for each in lemmas if each.free <= set(problem.variables) and not has_rate(each)]:
        if theorem := prove_rate(replace(problem, conclusion=lemma), budget.share(0.5)).theorem:
            proved.append(theorem)
            problem = replace(problem, hypotheses=(*problem.hypotheses, lemma))
    attempt = prove_rate(problem, budget)
    whole = attempt.theorem
    for theorem in reversed(proved):
        whole = whole and cut(theorem, whole)
    return replace(attempt, theorem=whole)
