"""Getting an obligation proved: as it stands, or through instances of more general lemmas."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from verify.budget import Budget
from verify.kernel.lowering import plain
from verify.kernel.statements import certifies, demand, premises
from verify.kernel.theorems import Refused, Theorem, assume, instantiate, tautology
from verify.language.claims import Problem
from verify.language.definedness import Unsupported
from verify.language.logic import conjuncts
from verify.language.terms import Term, is_call
from verify.prover import Attempt, prove
from verify.prover.attempts import prove_formula
from verify.prover.inference import cut


class Lemma(NamedTuple):
    problem: Problem
    values: tuple[Term, ...]  # of its variables, in the instance that is wanted


def attempt(problem: Problem, budget: Budget, lemmas: Sequence[Lemma] = ()) -> Attempt:
    """The lemmas are only a hint. Each may rest on those before it, and the last leads to the conclusion."""
    if problem.limit:
        from verify.prover.rates import prove_rate

        return prove_rate(problem, budget)
    with suppress(Refused, Unsupported):
        if lemmas and certifies(theorem := _through(lemmas, problem, budget.share(0.6)), problem):
            return Attempt(theorem)
    return prove(problem, budget)


def _through(lemmas: Sequence[Lemma], problem: Problem, budget: Budget) -> Theorem:
    given, goal = premises(problem), demand(problem.conclusion)
    known = {part: tautology(part, assume(fact)) for fact in given for part in conjuncts(fact)}
    # An equation among the facts would be used to rewrite the identities, which hold without it.
    signs = [fact for fact in given if not any(is_call(part, "eq") for part in conjuncts(fact))]

    def proved(formula: Term, *facts: Term) -> Theorem:
        theorem = prove_formula(facts, formula, budget).theorem
        if not isinstance(theorem, Theorem):
            raise Refused(f"{formula} was not proved")
        return theorem

    def established(formula: Term) -> Theorem:
        known.update({part: proved(part, *signs) for part in conjuncts(formula) if part not in known})
        return tautology(formula, *(known[part] for part in conjuncts(formula)))

    for general, values in lemmas:
        theorem = proved(demand(general.conclusion), *premises(general))
        theorem = instantiate(theorem, dict(zip(general.variables, map(plain, values))))
        for assumed in sorted(theorem.hypotheses.difference(given), key=lambda formula: formula.order):
            theorem = cut(theorem, established(assumed))
        known[theorem.conclusion] = theorem
    if (wanted := conjuncts(goal)[-1]) not in known:
        known[wanted] = cut(proved(wanted, *signs, theorem.conclusion), theorem)
    return established(goal)
