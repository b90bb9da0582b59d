"""When a claim that holds for every law with finitely many outcomes holds for every law.

By Richter's theorem, a law can be replaced by a finite one that keeps finitely many means, inside any event of
probability 1. So a claim that depends on only finitely many means has a finite counterexample if it has any.
"""

from __future__ import annotations

from verify.kernel.theorems import Theorem, grant, rule
from verify.language.claims import Problem
from verify.language.sorts import is_finite, is_random
from verify.language.terms import TRUE, App, Bind, Sort, Term, Var, is_call, subterms, variables
from verify.language.unfolding import unfolded

LAW_IS_FINITE = Var("the law has finitely many outcomes", Sort("bool", chance="random"))


@rule
def under_a_finite_law(theorem: Theorem) -> Theorem:
    """There every term is bounded, and every null event is avoided."""
    return grant(theorem.conclusion, [theorem], assuming=[LAW_IS_FINITE], carrying=lambda _: TRUE)


def finite_laws_suffice(problem: Problem) -> bool:
    """The theorem serves for one independent source after another, and for the conditional laws along one filtration.

    The new law would not keep copies alike, nor a named law, nor an independence that is only assumed.
    """
    chances = {var.sort.chance for var in variables(*problem.variables, *problem.hypotheses, problem.conclusion)}
    hypotheses = [unfolded(hypothesis) for hypothesis in problem.hypotheses]
    formulas = [*hypotheses, *_at_one_value(unfolded(problem.conclusion))]
    parts = list(
        subterms(*(part for each in hypotheses for part in _but_what_is_known(each)), unfolded(problem.conclusion))
    )
    if "iid" in chances or any(is_call(part, "known", "independent", "follows") for part in parts):
        return False
    parts = list(subterms(*hypotheses, unfolded(problem.conclusion)))
    bound = {part.var for part in parts if isinstance(part, Bind)}
    chains = {_chain(part.args[1]) for part in parts if is_call(part, "given", "known")}
    if len(chains) > 1 or any("independent" in chances or chain.free & bound or _conditions(chain) for chain in chains):
        return False
    moving = frozenset((problem.limit.var, *problem.limit.uniform) if problem.limit else ())
    return all(_has_few_means(formula, moving) for formula in formulas)


def _but_what_is_known(hypothesis: Term) -> list[Term]:
    """Its parts, but for those that say outright that something is known. A law inside the old one keeps these."""
    match hypothesis:
        case App("known", fields):
            return list(fields)
        case App("and", parts):
            return [each for part in parts for each in _but_what_is_known(part)]
        case Bind("all", _, domain, condition, body):
            return [domain, condition, *_but_what_is_known(body)]
    return [hypothesis]


def _conditions(field: Term) -> bool:
    return any(is_call(part, "given", "known", "independent", "follows") for part in subterms(field))


def _chain(field: Term) -> Term:
    """The filtration of which a field is one time, or else the field."""
    match field:
        case App("information", (App("history", (whole, time)),)) if not is_random(time):
            return whole
    return field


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
        case App("E" | "P" | "given" | "known") if term.free & roaming:
            return False
        case Bind(_, var, domain) if domain.free & roaming or not _is_within_a_finite_set(domain):
            roaming |= {var}
    return all(_has_few_means(part, roaming) for part in term.parts)


def _is_within_a_finite_set(domain: Term) -> bool:
    match domain:
        case App("set", (Bind("argmin" | "argmax", _, among, condition),)) if condition is TRUE:
            return _is_within_a_finite_set(among)
    return is_finite(domain) and not is_random(domain)
