"""Whether something that a tactic hands in is a proof of a problem. No verdict rests on a theorem that fails here."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from verify.kernel.algebra import standard_var
from verify.kernel.outcomes import surely
from verify.kernel.statements import certifies, demand, goal_of, premises, presumptions
from verify.kernel.theorems import Theorem
from verify.language.claims import Claim, Problem
from verify.language.library import library_claim
from verify.language.logic import conjuncts
from verify.language.terms import Bind, Term, rebuild, substitute


def proves(theorem: object, problem: Problem, claims: Iterable[Claim] = ()) -> bool:
    """Whether the problem is true, given claims that are all among `claims` or the library's, just as they stand."""
    return type(theorem) is Theorem and _is_of(theorem, problem) and _cites_truly(theorem, claims)


def used(theorem: Theorem, problem: Problem) -> tuple[int, ...]:
    """The places of the hypotheses that a proof of the problem rests on. Those that move in a limit all count."""
    if problem.limit:
        spare = set(premises(problem)) - theorem.hypotheses
        parts = [{surely(demand(part)) for part in conjuncts(each)} for each in problem.hypotheses]
        return tuple(place for place, own in enumerate(parts) if not own <= spare)
    given, assumed = premises(problem)[: len(problem.hypotheses)], set(map(canonical, theorem.hypotheses))
    return tuple(place for place, formula in enumerate(given) if canonical(formula) in assumed)


@lru_cache(maxsize=1 << 14)
def canonical(term: Term) -> Term:
    """With standard names for the bound variables, so that terms which differ only in those become one."""
    if not isinstance(term, Bind):
        return rebuild(term, canonical)
    var = standard_var(term)
    condition, body = (canonical(substitute(part, {term.var: var})) for part in (term.condition, term.body))
    return Bind(term.op, var, canonical(term.domain), condition, body)


def _is_of(theorem: Theorem, problem: Problem) -> bool:
    if certifies(theorem, problem):
        return True
    is_goal = canonical(theorem.conclusion) is canonical(goal_of(problem))
    allowed = set(map(canonical, [*premises(problem), *presumptions(problem)]))
    return is_goal and not theorem.debts and set(map(canonical, theorem.hypotheses)) <= allowed


def _is_same(a: Problem, b: Problem) -> bool:
    def renamed(problem: Problem) -> Problem:
        hypotheses, conclusion = tuple(map(canonical, problem.hypotheses)), canonical(problem.conclusion)
        return Problem(problem.variables, hypotheses, conclusion, problem.limit)

    return type(a) is type(b) is Problem and (a == b or renamed(a) == renamed(b))


def _cites_truly(theorem: Theorem, claims: Iterable[Claim]) -> bool:
    named = {claim.key: claim for claim in claims}
    for key, statement in theorem.citations:
        claim = named.get(key) or library_claim(key)
        if claim is None or claim.derivations or not _is_same(claim.problem, statement):
            return False
    return True
