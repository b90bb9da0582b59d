"""Proving a rate: by its leading terms, or else as a plain inequality with a guessed constant and threshold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import permutations

from verify.budget import Budget, OutOfTime
from verify.kernel import lowering
from verify.kernel.certificates import used
from verify.kernel.limits import TOLERANCE
from verify.kernel.rates.rules import Analysis, Leaf, by_constant, by_expansion
from verify.kernel.statements import demand, premises
from verify.kernel.theorems import Refused, Theorem, explained
from verify.language.analysis import is_analytic
from verify.language.claims import Problem
from verify.language.definedness import Unsupported
from verify.language.functions import log
from verify.language.logic import comparison, conj, conjuncts, implies, le, lt, ne
from verify.language.orders import far_out, fixed_variables, written_out
from verify.language.printing import show
from verify.language.sorts import is_number, is_random
from verify.language.terms import FALSE, ONE, ZERO, Bind, Num, Term, app, subterms, variables
from verify.prover.attempts import Attempt, closed_value
from verify.prover.rates.guide import RateGuide
from verify.prover.rates.leading_terms import behaviours
from verify.prover.rates.monomial_bounds import constant_as_stated, constant_by_bounds
from verify.search import BRIEF, search

HIDDEN = "constant"  # how the name of a variable starts, if it is the constant of a lemma
_HIDDEN_NAME = re.compile(rf"({HIDDEN} |C)\d+")  # or that of a hypothesis
_LARGE = Num(1000)
MOST_CASES_TOLD = 4
MOST_COMPARED = 7  # terms whose sizes are compared for the plain inequality


def attempt_of(theorem: Theorem, problem: Problem, account: Sequence[str] = ()) -> Attempt:
    for line in reversed(account):
        theorem = explained(theorem, line)
    return Attempt(theorem, used(theorem, problem))


def prove_rate(problem: Problem, budget: Budget, may_guess: bool = True) -> Attempt:
    """With the conclusion `False`, this proves that the hypotheses cannot hold far enough out."""
    remaining = problem.conclusion
    with suppress(OutOfTime, Unsupported, Refused):
        theorem, leaves = by_expansion(problem, RateGuide(problem, budget.share(0.7)))
        if theorem:
            return attempt_of(theorem, problem, _account(problem, leaves))
        remaining = implies(conj(*leaves[-1].conditions), problem.conclusion)
        if leaves[-1].outcome != "unsettled" or problem.conclusion is FALSE:
            return Attempt(remaining=remaining)
    with suppress(OutOfTime, Unsupported, Refused):
        if attempt := may_guess and _with_constant(problem, RateGuide(problem, budget, library=True)):
            return attempt
    return Attempt(remaining=remaining)


def _account(problem: Problem, leaves: list[Leaf]) -> list[str]:
    held = [leaf for leaf in leaves if leaf.outcome == "holds"]
    if not held:
        return ["the hypotheses fail far enough out"]
    told: dict[str, list[Term]] = {}
    with suppress(OutOfTime):
        for leaf in held:
            told.setdefault("; ".join(behaviours(problem.conclusion, leaf.expansion)), []).append(
                conj(*leaf.conditions)
            )
    heading = "by comparing leading terms" + (f", in {len(held)} cases of the fixed variables" if held[1:] else "")
    lines = [f"where {show(cases[0])}: {line}" if len(told) > 1 else line for line, cases in told.items() if line]
    return [heading, *lines[:MOST_CASES_TOLD]]


def _with_constant(problem: Problem, guide: RateGuide) -> Attempt | None:
    assert problem.limit is not None
    sizes = list(_sizes(problem, guide))
    tried = set()
    for late in _thresholds(problem, sizes, guide):
        hypotheses = (*(part for each in problem.hypotheses for part in conjuncts(each)), lt(0, TOLERANCE), *late)
        for constant in sizes:
            goal = written_out(problem.conclusion, problem.limit, constant, TOLERANCE)
            plain = Problem(tuple(dict.fromkeys((*problem.variables, *variables(*hypotheses)))), hypotheses, goal)
            if plain in tried or _seems_false(plain, guide.budget):
                continue
            tried.add(plain)
            if proof := guide.prove(plain):
                needed = tuple(fact for fact in late if demand(fact) in proof.hypotheses)
                theorem = by_constant(problem, constant, needed, guide)
                account = [
                    f"as the plain statement {show(goal)}",
                    *(f"given {show(each)} far enough out" for each in needed),
                ]
                return attempt_of(theorem, problem, account) if theorem else None
            if constant.free or constant is _LARGE:  # it seems true, so a larger constant would hardly help
                break
    return None


def _seems_false(problem: Problem, budget: Budget) -> bool:
    if is_analytic(problem.conclusion):
        closed = closed_value(premises(problem), lowering.plain(problem.conclusion), budget.share(0.3))
        problem = replace(problem, conclusion=closed or problem.conclusion)
    return search(problem, budget.share(0.1), effort=2 * BRIEF).point is not None


def _sizes(problem: Problem, guide: RateGuide) -> Iterator[Term]:
    """Ever larger positive constants."""
    analysis = Analysis(problem, guide)
    steady = [var for var in fixed_variables(problem) if is_number(var) and not is_random(var)]
    hidden = reduce(Term.__mul__, [1 + var for var in steady if _HIDDEN_NAME.fullmatch(var.name)] or [ONE])
    if stated := constant_as_stated(problem):
        yield stated
    if hidden is not ONE and not is_analytic(problem.conclusion) and (exact := constant_by_bounds(problem)):
        yield exact
    yield from (Num(4), _LARGE) if hidden is ONE else (4 * hidden, 4 * hidden**2, 1000 * hidden**2)
    total: Term = Num(2)
    for order, low, high in filter(None, map(comparison, analysis.facts)):
        if order == "lt" and ZERO not in (low, high) and not is_random(high - low):
            total += 1 / (high - low)  # a constant may grow without bound towards an end that is left out
    for var in steady:
        size = var if analysis.is_theorem(analysis.facts, le(0, var)) else app("abs", var)
        total += size + 1 / size if analysis.is_theorem(analysis.facts, ne(var, 0)) else size
    if steady:
        yield from (4 * total, 4 * total**2, Num(4) ** total)


def _thresholds(problem: Problem, sizes: list[Term], guide: RateGuide) -> Iterator[tuple[Term, ...]]:
    """Sets of facts that hold far enough out."""
    assert problem.limit is not None
    if problem.limit.is_implicit:
        yield ()
        return
    start = (far_out(problem.limit, Num(20)),)
    facts = tuple(_comparisons(problem, guide))
    yield (*start, *facts)
    yield start
    if sizes[-1].free:
        yield (*start, far_out(problem.limit, sizes[2]), *facts)


def _comparisons(problem: Problem, guide: RateGuide) -> Iterator[Term]:
    """How the largest parts of the conclusion that name no uniform variable compare, far enough out."""
    assert problem.limit is not None
    allowed = {*fixed_variables(problem), problem.limit.var}

    def is_plain(term: Term) -> bool:
        return term.free <= allowed and is_number(term) and not is_random(term)

    def is_eventual(formula: Term) -> bool:
        return by_expansion(replace(problem, conclusion=formula), guide)[0] is not None

    mixed = [term for term in subterms(problem.conclusion) if not is_plain(term) and not isinstance(term, Bind)]
    parts = [part for term in mixed for part in term.parts if is_plain(part) and problem.limit.var in part.free]
    parts = [part for part in dict.fromkeys(parts) if is_eventual(lt(0, part))]
    yield from (lt(0, part) for part in parts)
    inside_logarithms = frozenset().union(*(subterms(term) for term in mixed if getattr(term, "op", "") == "log"))
    pool = dict.fromkeys([ONE, *parts, *(log(part) for part in parts if part in inside_logarithms)])
    is_strict = TOLERANCE in written_out(problem.conclusion, problem.limit, ONE, TOLERANCE).free
    for a, b in permutations(list(pool)[:MOST_COMPARED], 2):
        if is_strict and is_eventual(conj(lt(0, b), app("o", a, b))):
            yield le(1000 * a, TOLERANCE * b)
        yield from next(([bound] for bound in (le(a, b), le(a, 2 * b)) if is_eventual(bound)), [])
