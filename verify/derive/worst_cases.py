"""`derive least C such that ... always`: the best number for all functions and all values that meet the hypotheses.

Counterexamples push a guess along a ladder of simple fractions. The prover shows that the last guess serves, and exact
arithmetic that at one worst case no better number does.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from verify.budget import Budget
from verify.derive.answers import Answer
from verify.derive.certificates import attempt
from verify.derive.guesses import Line
from verify.evaluate.judgements import judge
from verify.kernel.certificates import proves
from verify.kernel.derivations import uniform_obligations
from verify.language.claims import Derivation, Point, Problem
from verify.language.printing import show
from verify.language.sorts import is_integer
from verify.language.terms import Num, Term
from verify.search import search

LARGEST = 64
_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 32)
_EFFORT = 0.1  # of each search
_HAIR = Fraction(1, 1000)  # a case that fails so near the best number is likely to be a worst one


def best_number(setting: Problem, derivation: Derivation, budget: Budget) -> Answer:
    var, point = derivation.var, None
    for value in _ladder(derivation):
        owed = uniform_obligations(setting, derivation, Num(value))
        if point is not None and judge(owed.qualifies, point).outcome == "fails":
            continue
        if (found := search(owed.qualifies, budget, effort=_EFFORT).point) is None:
            return _certified(setting, derivation, value, point, budget)
        point = found
    return Answer(None, message=f"no number from {-LARGEST} to {LARGEST} was found that always serves as {var}")


def _ladder(derivation: Derivation) -> Iterator[Fraction]:
    """Those that `where` allows, the best first."""
    denominators = (1,) if is_integer(derivation.var) else _DENOMINATORS
    sizes = {Fraction(p, q) for q in denominators for p in range(LARGEST + 1)}
    allowed = Problem((derivation.var,), (), derivation.side)
    for value in sorted({*sizes, *(-size for size in sizes)}, reverse=derivation.kind == "greatest"):
        if judge(allowed, {derivation.var: Num(value)}).outcome not in ("fails", "undefined"):
            yield value


def _certified(setting: Problem, derivation: Derivation, value: Fraction, last: Point | None, budget: Budget) -> Answer:
    var, owed = derivation.var, uniform_obligations(setting, derivation, Num(value))
    worst = next(
        (each for each in _near_misses(setting, derivation, value, last, budget) if _fails(owed.unrivalled, each)), None
    )
    theorem = attempt(owed.qualifies, budget).theorem
    serves = theorem is not None and proves(theorem, owed.qualifies)
    better = "smaller" if derivation.kind == "least" else "larger"
    at = ", ".join(f"{name} = {show(term)}" for name, term in (worst or {}).items())
    results = {
        "it always has the property": serves,
        f"no {better} value has{f', at {at}' if at else ''}": worst is not None,
    }
    working: list[Line] = [(f"Move {var} past each counterexample, until none is found", None)]
    working += [(f"{'Proved' if is_shown else 'Not proved'} that {what}", None) for what, is_shown in results.items()]
    missing = " and that ".join(what for what, is_shown in results.items() if not is_shown)
    message = f"{var} = {value} is a guess: it was not proved that {missing}" if missing else ""
    cites = tuple(sorted(theorem.cites)) if theorem and serves else ()
    number: Term = Num(value)
    return Answer(number, tuple(working), not missing, message, cites)


def _near_misses(
    setting: Problem, derivation: Derivation, value: Fraction, last: Point | None, budget: Budget
) -> Iterator[Point]:
    if last is not None:
        yield last
    step = 1 if is_integer(derivation.var) else _HAIR
    bolder = Num(value - step if derivation.kind == "least" else value + step)
    found = search(uniform_obligations(setting, derivation, bolder).qualifies, budget.share(0.3), effort=3 * _EFFORT)
    if found.point is not None:
        yield found.point


def _fails(problem: Problem, point: Point) -> bool:
    return judge(problem, point).outcome == "fails"
