"""Refuting a rate: values of the fixed variables, and a path of the others, along which the kernel proves it fails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import Literal

from verify.budget import Budget, OutOfTime
from verify.kernel.lowering import plain
from verify.kernel.rates.recurrences import definition, start_of
from verify.kernel.rates.rules import Analysis, Path, Refutation, failure, readings
from verify.kernel.rates.sums import FAR, Sums
from verify.kernel.statements import demand
from verify.kernel.theorems import Refused, assume
from verify.language.analysis import interval, is_analytic
from verify.language.claims import Limit, Point, Problem
from verify.language.definedness import Unsupported
from verify.language.functions import PI, exp, floor, log, sqrt
from verify.language.logic import comparison, conjuncts, eq, forall, lt
from verify.language.orders import far_out, fixed_variables
from verify.language.sorts import is_integer, is_number
from verify.language.terms import (
    FALSE,
    INT,
    ONE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    substitute,
    subterms,
    variables,
)
from verify.prover.attempts import closed_value
from verify.prover.context import Context, Session
from verify.prover.rates.guide import RateGuide
from verify.prover.rates.leading_terms import behaviours
from verify.prover.rulebook import GENERAL
from verify.prover.rules.sequences.halving import order_of_solution
from verify.search import BRIEF, search

MOST_PATHS = 400
_ROOM = 100  # the factor by which the solution of a recurrence may differ from its order
_FRACTIONS = ("1", "2", "1/2", "0", "3", "3/2", "1/4", "3/4", "-1", "10", "1/100")
_NUMBERS = (*(Num(Fraction(text)) for text in _FRACTIONS), PI / 2, PI, App("e"))


@dataclass(frozen=True)
class Failure:
    refutation: Refutation
    remarks: tuple[str, ...] = ()  # how the two sides behave, for people

    @property
    def outcome(self) -> Literal["fails", "undefined"]:
        return "undefined" if self.refutation.undefined else "fails"

    @property
    def point(self) -> Point:
        return dict(self.refutation.point)


def rate_failure(problem: Problem, budget: Budget, seed: int = 0, at: Point | None = None) -> Failure | None:
    """Fixed values at which the claim provably fails, or else has no value. `at` gives the only ones to try."""
    guide, undefined, seen = RateGuide(problem, budget), None, []
    with suppress(OutOfTime, Unsupported, Refused):
        for point, path in _solutions(problem, guide, seed) if at is None else ():
            if found := failure(problem, point, path, guide):
                return Failure(found[0])
        for values in _points(problem, guide, seed) if at is None else [at]:
            point = {var: values[var] for var in fixed_variables(problem) if var in values}
            if point in seen:
                continue
            seen.append(point)
            simpler = _in_closed_form(problem, point, budget)
            for path in islice(_paths(problem, point), MOST_PATHS):
                if simpler and not failure(simpler, point, path, guide):
                    continue
                if found := failure(problem, point, path, guide):
                    refutation, expansion = found
                    if not refutation.undefined:
                        return Failure(refutation, _remarks(refutation, expansion))
                    undefined = undefined or Failure(refutation)
                    break
    return undefined


def failure_along(problem: Problem, point: Point, path: Path, budget: Budget) -> Failure | None:
    """For values and a path that are known to have served."""
    if not (found := failure(problem, point, path, RateGuide(problem, budget))):
        return None
    return Failure(found[0], () if found[0].undefined else _remarks(*found))


def _in_closed_form(problem: Problem, point: Point, budget: Budget) -> Problem | None:
    """Paths are tried much faster on it."""
    assert problem.limit
    if not is_analytic(problem.conclusion):
        return None
    values = readings(problem, point)
    parts = [part for each in problem.hypotheses for part in conjuncts(each)] + [far_out(problem.limit, Num(FAR))]
    given = [demand(substitute(part, values)) for part in parts]
    closed = closed_value(given, plain(substitute(problem.conclusion, values)), budget.share(0.3))
    return replace(problem, conclusion=closed) if closed else None


def _points(problem: Problem, guide: RateGuide, seed: int) -> Iterator[Point]:
    """Simple values first; then some for each case of the fixed variables in which the claim does not hold."""
    fixed, analysis = tuple(fixed_variables(problem)), Analysis(problem, guide)

    def meeting(conditions: tuple[Term, ...], effort: float) -> Iterator[Point]:
        wanted = Problem(fixed, (*analysis.facts, *conditions), FALSE)
        if (point := search(wanted, guide.budget.share(0.3), seed, effort).point) is not None:
            yield point

    first = list(meeting((), BRIEF)) if fixed else [{}]
    yield from first
    for order, low, high in filter(
        None, map(comparison, analysis.facts if problem.limit and problem.limit.is_implicit else ())
    ):
        if order == "le":  # a constant often grows without bound towards an end, and is lost there
            yield from meeting((eq(low, high),), BRIEF)
    unsettled: list[Point] = []
    for leaf in analysis.leaves() if fixed else ():
        if leaf.outcome not in ("holds", "excluded"):
            found = list(meeting(leaf.conditions, BRIEF if leaf.outcome == "unsettled" else 10 * BRIEF))
            yield from found
            unsettled += found or first
    for point, number, var in product(unsettled, _NUMBERS, fixed):  # with values, an expansion may get further
        yield point | {var: number}


def _solutions(problem: Problem, guide: RateGuide, seed: int) -> Iterator[tuple[Point, Path]]:
    """For a sequence with a recurrence: values of the other variables, and bounds by the order of its solution."""
    assert problem.limit
    n, parts = problem.limit.var, [part for each in problem.hypotheses for part in conjuncts(each)]
    for sequence in (var for var in variables(problem.conclusion) if var.sort.kind == "seq"):
        if not (solved := definition(sequence, n, [part for part in parts if sequence in part.free])):
            continue
        fixed = tuple(var for var in fixed_variables(problem) if var is not sequence)
        facts = [part for part in parts if part.free <= set(fixed)]
        wanted = Problem(fixed, (*facts, *(lt(0, var) for var in fixed if is_number(var))), FALSE)
        if (point := search(wanted, guide.budget.share(0.3), seed, BRIEF).point if fixed else {}) is None:
            continue
        rule = substitute(solved.equations[-1], point)
        if is_binder(rule, "all") and (order := _order(rule, n, guide.budget)):
            for low in ZERO, order / _ROOM:
                yield point, Path(replace(problem.limit, uniform=()), {sequence: interval(low, _ROOM * order)})


def _paths(problem: Problem, point: Point) -> Iterator[Path]:
    limit = problem.limit
    assert limit is not None
    if not all(map(is_number, limit.uniform)):
        return
    choices = [_courses(var, problem, point) for var in limit.uniform]
    ranks = islice(product(*(range(len(each)) for each in choices)), MOST_PATHS**2)
    for rank in sorted(ranks, key=sum):
        courses = {var: each[at] for var, each, at in zip(limit.uniform, choices, rank)}
        for _ in limit.uniform:  # one may follow another
            courses = {var: substitute(course, courses) for var, course in courses.items()}
        yield Path(replace(limit, uniform=()), courses)
    if not limit.uniform:
        yield from _subsequences(problem, limit)


def _order(rule: Bind, n: Var, budget: Budget) -> Term | None:
    finite = plain(forall(rule.var, app("range", start_of(rule) or ONE, n), rule.body))
    return order_of_solution(Context(Session(budget, False, {n}), GENERAL, [assume(finite)]), n)


def _courses(var: Var, problem: Problem, point: Point) -> list[Term]:
    """What a uniform variable may do: sit at a bound, close in on it, run off, or stay put."""
    assert problem.limit is not None
    n = problem.limit.var if problem.limit.target == "oo" else 1 / problem.limit.var
    large = [n, log(n), n**2, exp(n), sqrt(n), exp(exp(n))]
    values = readings(problem, point)
    ends: list[tuple[Term, int]] = []
    for part in (part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)):
        if sides := comparison(part):
            pairs = (sides[1], sides[2], 1), (sides[2], sides[1], -1)
            ends += [(substitute(end, values), way) for end, own, way in pairs if own is var and var not in end.free]
    courses = [end for end, _ in ends]
    for size in large:
        if not is_integer(var):  # which cannot close in on anything
            courses += [1 / size if (end, way) == (ZERO, 1) else end + way / size for end, way in ends] or [1 / size]
        courses.append(size)
    courses += [Num(1), Num(2), Num(Fraction(1, 2)), Num(0), Num(-1), -n, 1 / n, *(end / 2 for end, _ in ends)]
    return list(dict.fromkeys(floor(each) if is_integer(var) and not is_integer(each) else each for each in courses))


def _subsequences(problem: Problem, limit: Limit) -> Iterator[Path]:
    """Values of the limit's variable at which a wave, a sign or a rounding stands still."""
    ops = {term.op for term in subterms(problem.conclusion) if isinstance(term, App) and limit.var in term.free}
    k = fresh(Var("k", INT), problem.variables)
    courses: list[Term] = []
    if ops & {"sin", "cos", "tan"}:
        courses += [2 * PI * k + quarters * PI / 2 for quarters in (1, 0, 2, 3)] + [2 * PI * k + 1]
    if ops & {"pow", "floor", "ceil", "sin", "cos", "if", "factorial", "binomial"}:
        courses += [2 * k, 2 * k + 1, 2 * k + Fraction(1, 2), k**2, floor(Num(2) ** k), 3 * Num(2) ** k]
    for course in courses:
        yield Path(Limit(k, "oo"), {limit.var: course if limit.target == "oo" else 1 / course})


def _remarks(refutation: Refutation, expansion: Sums) -> tuple[str, ...]:
    values = readings(refutation.problem, dict(refutation.point))
    courses = {var: course for var, course in refutation.path if is_number(var)}
    shown = substitute(substitute(refutation.problem.conclusion, values), courses)
    with suppress(OutOfTime):
        return tuple(behaviours(shown, expansion))
    return ()
