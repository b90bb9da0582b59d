"""Points that are drawn whole, from a few simple numbers and named laws."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random

from verify.budget import spend
from verify.evaluate.judgements import judge
from verify.language.claims import Point, Problem
from verify.language.constants import small_constant
from verify.language.definedness import Unsupported
from verify.language.logic import body_at, conjuncts
from verify.language.sorts import element_sort
from verify.language.terms import FALSE, TRUE, App, Bind, Num, Sort, Term, Var, app, is_call, substitute

LONGEST, MOST_DRAWS = 12, 40
_FEW = 4
_JUDGING_TICKS = 400
_REALS = [
    Fraction(each)
    for each in [
        "1",
        "2",
        "1/2",
        "0",
        "-1",
        "1/4",
        "3",
        "1/10",
        "4",
        "1/16",
        "3/2",
        "9/10",
        "10",
        "1/100",
        "-1/2",
        "-3",
        "100",
        "1/1000",
    ]
]
_INTEGERS = [Fraction(each) for each in (1, 2, 0, 3, 4, -1, 6)]
_CONTINUOUS = [
    app("uniform law", 0, 1),
    app("exponential law", 1),
    app("normal law", 0, 1),
    app("uniform law", -1, 1),
    app("pareto law", 3),
    app("laplace law", 0, 1),
]
_COUNTS = [app("geometric law", Fraction(1, 2)), app("poisson law", 1)]
_COINS = [app("rademacher law"), app("bernoulli law", Fraction(1, 2)), app("bernoulli law", Fraction(1, 10))]


def indices_of(sort: Sort) -> range:
    low, high = (small_constant(end) if end else None for end in (sort.low, sort.high))
    if low is None or high is None or high - low > LONGEST:
        raise Unsupported("a long sequence")
    return range(int(low), int(high) + 1)


def filled(sort: Sort, scalar: Callable[[Sort], Term]) -> Term:
    if sort.kind == "seq":
        return App("list", tuple(filled(element_sort(sort), scalar) for _ in indices_of(sort)))
    if sort.kind not in ("real", "int", "bool"):
        raise Unsupported(f"a {sort.kind} cannot be drawn")
    return scalar(sort)


def holds(formulas: Sequence[Term], point: Point) -> bool:
    """Of those formulas that the point gives all the variables of."""
    settled = tuple(formula for formula in formulas if formula.free <= point.keys())
    spend(_JUDGING_TICKS * len(settled))
    return judge(Problem((), settled, TRUE), point).outcome == "holds"


def with_named_laws(problem: Problem, rng: Random, turn: int) -> Point | None:
    """A variable has the law that a hypothesis names for it, or else a usual one. Later turns draw odder numbers."""
    parts = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
    breadth = 3 + turn // 3

    def scalar(sort: Sort) -> Term:
        if sort.kind == "bool":
            return rng.choice((TRUE, FALSE))
        return Num(rng.choice((_INTEGERS if sort.kind == "int" else _REALS)[: breadth + tries]))

    point: Point = {}
    for var in (var for var in problem.variables if not var.sort.chance):
        for tries in range(MOST_DRAWS):  # noqa: B007
            sort = var.sort.mapped(lambda end: substitute(end, point))
            point[var] = next(_equated(parts, var, point), None) or filled(sort, scalar)
            if holds(parts, point):
                break
        else:
            return None
    numbers = {var: value for var, value in point.items() if var.sort.kind != "seq" or var.sort.low is Num(1)}
    for var in (var for var in problem.variables if var.sort.chance):
        sort = var.sort if var.sort.chance == "random" else element_sort(var.sort)
        if sort.kind not in ("real", "int"):
            raise Unsupported("no named law has such values")
        usual = [*(_CONTINUOUS if sort.kind == "real" else _COUNTS), *_COINS][:breadth]
        copies = indices_of(var.sort.mapped(lambda end: substitute(end, numbers))) if sort is not var.sort else [1]
        laws = [next(_named_for(parts, var, Num(copy)), None) or rng.choice(usual) for copy in copies or [1]]
        point[var] = substitute(App("list", tuple(laws)) if var.sort.chance == "independent" else laws[0], numbers)
        if point[var].free:
            return None
    return point


def simple_points(problem: Problem, seed: int) -> list[Point]:
    """A few that meet the hypotheses."""
    rng, found = Random(seed), list[Point]()
    for turn in range(MOST_DRAWS):
        point = with_named_laws(problem, rng, turn // 2)
        if point is not None and point not in found and holds(problem.hypotheses, point):
            found.append(point)
        if len(found) == _FEW:
            break
    return found


def _equated(formulas: Sequence[Term], var: Var, point: Point) -> Iterator[Term]:
    numbers = {other: value for other, value in point.items() if other is not var and other.sort.kind != "seq"}
    for formula in formulas:
        if is_call(formula, "eq") and formula.args[0] is var and formula.args[1].free <= numbers.keys():
            yield substitute(formula.args[1], numbers)


def _named_for(formulas: Sequence[Term], var: Var, copy: Term) -> Iterator[Term]:
    for formula in formulas:
        match formula:
            case App("follows", (value, law)) if value is var:
                yield law
            case App("follows", (App("index", (sequence, at)), law)) if sequence is var:
                if at is copy or var.sort.chance == "iid":
                    yield law
            case Bind("all") if var in formula.free and formula.var.sort.kind == "int":
                yield from _named_for(conjuncts(body_at(formula, copy)), var, copy)
