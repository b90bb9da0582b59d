"""When a claim that holds for every law with finitely many outcomes holds for every law.

By Richter's theorem, a law can be replaced by a finite one that keeps finitely many means, inside any event of
probability 1. So a claim that depends on only finitely many means has a finite counterexample if it has any.
"""

from __future__ import annotations

from verify.kernel.theorems import Theorem, grant, rule
from verify.language.claims import Problem
from verify.language.sorts import is_finite, is_random
from verify.language.terms import TRUE, App, Bind, Sort, Term, Var, variables
from verify.language.unfolding import unfolded

LAW_IS_FINITE = Var("the law has finitely many outcomes", Sort("bool", chance="random"))


@rule
def under_a_finite_law(theorem: Theorem) -> Theorem:
    """There every term is bounded, and every null event is avoided."""
    return grant(theorem.conclusion, [theorem], assuming=[LAW_IS_FINITE], carrying=lambda _: TRUE)


def finite_laws_suffice(problem: Problem) -> bool:
    """The new law would not keep copies independent and alike, so no variable may be `iid`."""
    if any(var.sort.chance == "iid" for var in variables(*problem.variables, *problem.hypotheses, problem.conclusion)):
        return False
    formulas = [*map(unfolded, problem.hypotheses), *_at_one_value(unfolded(problem.conclusion))]
    return all(_has_few_means(formula, frozenset()) for formula in formulas)


def _at_one_value(conclusion: Term) -> list[Term]:
    """Its parts. If a nonrandom `all` fails, it fails at one value."""
    match conclusion:
        case App("and", parts):
            return [each for part in parts for each in _at_one_value(part)]
        case App("implies", (premise, consequence)) if not is_random(premise):
            return [premise, *_at_one_value(consequence)]
        case Bind("all", _, domain, condition, body) if not is_random(conclusion):
            return [domain, condition, *_at_one_value(body)]
    return [conclusion]


def _has_few_means(term: Term, roaming: frozenset[Var]) -> bool:
    """Whether no mean depends on a variable that may take infinitely many values."""
    match term:
        case App("E" | "P") if term.free & roaming:
            return False
        case Bind(_, var, domain) if domain.free & roaming or not _is_within_a_finite_set(domain):
            roaming |= {var}
    return all(_has_few_means(part, roaming) for part in term.parts)


def _is_within_a_finite_set(domain: Term) -> bool:
    match domain:
        case App("set", (Bind("argmin" | "argmax", _, among, condition),)) if condition is TRUE:
            return _is_within_a_finite_set(among)
    return is_finite(domain) and not is_random(domain)
