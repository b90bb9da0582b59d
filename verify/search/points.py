"""From a case in floating point to exact points that are near it and still meet the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.evaluate import exact
from verify.evaluate.batch import Batch
from verify.evaluate.batch_forms import lowered
from verify.evaluate.batch_numbers import Array
from verify.evaluate.errors import Undecided, Undefined
from verify.language.claims import Point
from verify.language.functions import PI
from verify.language.logic import conjuncts
from verify.language.sorts import is_integer
from verify.language.terms import FALSE, TRUE, ZERO, App, Num, Sort, Term, Var, app, is_call, substitute, variables
from verify.search.cases import Builder, Individual
from verify.search.equations import solutions
from verify.search.expansion import Unroller, entry_variables
from verify.search.plans import Recipe, Step, axes, leaf
from verify.search.shapes import Shape

ROUNDING = 1e-13  # how far, relatively, a float may be from the simple number that it stands for
_MOST_DENOMINATOR = 10_000
_CONSTANTS = {np.pi: PI, 1 / np.pi: 1 / PI, np.e: App("e"), 1 / np.e: 1 / App("e")}
_SLACK = 1e-10
_UNROLLING_STEPS = 30_000
_STEP_WORK = 20_000  # what a step of exact arithmetic costs on the meter


def fraction_near(value: float) -> Fraction:
    """The simple fraction that a float was meant to be, or else the float to 14 digits."""
    if value.is_integer() and abs(value) < 1e15:
        return Fraction(int(value))
    simple = Fraction(value).limit_denominator(_MOST_DENOMINATOR)
    return simple if abs(simple - value) <= ROUNDING * abs(value) else Fraction(f"{value:.14g}")


def number_near(value: float) -> Term:
    """Likewise, but the root of a simple fraction, or a simple multiple of a constant, is written as one."""
    near = fraction_near(value)
    if near.denominator > _MOST_DENOMINATOR and 1e-2 < abs(value) < 1e2:
        for size, constant in _CONSTANTS.items():
            if (factor := fraction_near(value / size)).denominator <= 12:
                return constant if factor == 1 else factor * constant
        square = fraction_near(value**2)
        if square.denominator <= _MOST_DENOMINATOR:
            return app("sqrt", square) if value > 0 else -app("sqrt", square)
    return Num(near)


def exact_rows(shape: Shape, values: Array) -> list[Term]:
    pairs = zip(values.tolist(), shape.truths.tolist())
    return [(TRUE if value else FALSE) if is_truth else number_near(value) for value, is_truth in pairs]


def point_of(shape: Shape, rows: Sequence[Term]) -> Point:
    values: dict[Var, Term] = {var: Num(fraction_near(size)) for var, size in shape.sizes.items()}
    values |= {var: _value(shape, var.sort, table) for var, table in shape.tables(rows).items()}
    return shape.space.point(values)


def _value(shape: Shape, sort: Sort, entries: Array) -> Term:
    if sort.kind == "seq":
        return App("list", tuple(_value(shape, sort.item or Sort("real"), item) for item in entries))
    if sort.kind == "set":
        start = shape.number(sort.bounds[0])
        return App("set", tuple(Num(start + place) for place, held in enumerate(entries) if held is TRUE))
    return np.asarray(entries).item()


def readings(case: Individual, builder: Builder) -> Iterator[Point]:
    """The case rounded; then with what rounding broke solved exactly; then moved off its bounds; then put on them."""
    shape, rows = case.shape, exact_rows(case.shape, case.values)
    yield point_of(shape, rows)
    if shape.height <= 100 or any(rule.equation for group in case.plan for step in group for rule in step.rules):
        yield point_of(shape, mended(case, rows, builder))
    inside = builder.build(shape, case.plan, case.asked[:, None], slack=_SLACK).values[:, 0]
    if np.isfinite(inside).all():
        yield point_of(shape, mended(case, exact_rows(shape, inside), builder, only_equations=True))
    yield on_its_bounds(case, builder)


def on_its_bounds(case: Individual, builder: Builder) -> Point:
    return point_of(case.shape, mended(case, exact_rows(case.shape, case.values), builder, tighten=True))


def mended(
    case: Individual, rows: list[Term], builder: Builder, only_equations: bool = False, tighten: bool = False
) -> list[Term]:
    """Solve each condition that fails, exactly, for an entry of the variable that was built to meet it.

    To `tighten` is also to turn into an equation each inequality that is one but for rounding.
    """
    shape, entries = case.shape, entry_variables(case.shape)
    point = dict(zip(entries, rows))
    unroller = Unroller(shape, entries, _UNROLLING_STEPS, point)
    solved: list[Term] = []
    with suppress(Undecided):
        for group in case.plan:
            tasks = [task for step in group for task in _tasks(step, unroller, only_equations, tighten)]
            for _, step, rule, instance, own in sorted(tasks, key=lambda task: task.turn if len(group) > 1 else 0):
                unroller.steps -= instance.size // 4
                if rule.method == "stretch":
                    own.sort(key=lambda var: -abs(approximately(point[var])))
                if rule.method == "stretch" and rule.equation:  # an entry of an equation before must stay as it is
                    spare = [var for var in own if not any(var in each.free for each in solved)]
                    if not _solved(instance, spare[:2], point, tighten, True):
                        _scaled(instance, own, point)
                    solved.append(instance)
                else:
                    _solved(instance, own[:2], point, tighten, rule in step.rules)
    builder.meter.work += _STEP_WORK * (_UNROLLING_STEPS - unroller.steps)
    return list(point.values())


class _Task(NamedTuple):
    turn: int  # the index of the last unknown
    step: Step
    rule: Recipe
    instance: Term
    unknowns: list[Var]  # the last first


def _tasks(step: Step, unroller: Unroller, only_equations: bool, tighten: bool) -> Iterator[_Task]:
    """Each single comparison that the step's variable was built to meet."""
    if leaf(step.var.sort).kind == "bool":
        return
    places = {var: place for place, var in np.ndenumerate(unroller.tables[step.var])}
    start = [unroller.shape.number(low) for low, _ in axes(step.var.sort)]
    for rule in sorted(step.rules + step.wishes if tighten else step.rules, key=_urgency):
        if rule.equation or not (only_equations or rule.method == "lift"):
            for instance in conjuncts(unroller.term(rule.condition, {})):
                if own := sorted(instance.free & places.keys(), key=places.__getitem__, reverse=True):
                    yield _Task(start[0] + places[own[0]][0] if start else 0, step, rule, instance, own)


def _urgency(rule: Recipe) -> tuple[bool, bool]:
    """Equations first, and of those first the ones with a side of 0, which survive the scaling that mends others."""
    return not rule.equation, ZERO not in rule.comparison.parts


def _scaled(equation: Term, unknowns: list[Var], point: Point) -> None:
    """Where the two sides grow as different powers of the unknowns, multiply these all by one factor."""
    if len(equation.parts) != 2 or _holds(equation, point):
        return
    ratio = equation.parts[1] / equation.parts[0]
    for group in (unknowns, [var for var in variables(equation) if var.sort.kind == "real"]):
        once, twice = (approximately(substitute(ratio, point | {var: n * point[var] for var in group})) for n in (1, 2))
        degree = np.log2(np.divide(once, twice))
        if 0.1 < abs(degree) < 20:
            with suppress(Undefined, Undecided):
                factor = exact.value(ratio ** (1 / Fraction(degree).limit_denominator(12)), point)
                moved = {var: exact.value(point[var] * factor, {}) for var in group}
                if _holds(equation, point | moved):
                    point.update(moved)
                    return


def approximately(term: Term) -> float:
    return Batch(1).value(lowered(term)).item()


def _holds(formula: Term, point: Point) -> bool:
    try:
        return exact.truth(formula, point)
    except (Undefined, Undecided):
        return False


def _solved(instance: Term, unknowns: list[Var], point: Point, tighten: bool, required: bool) -> bool:
    """Change one of the unknowns in `point`, if the comparison needs it, and say whether one changed."""
    if not is_call(instance, "le", "lt", "eq"):
        return False
    broken = required and not _holds(instance, point)
    if not broken and (not tighten or instance.op == "lt"):
        return False
    for var in unknowns:
        now, found = approximately(point[var]), []
        for solution in solutions(instance.args[0] - instance.args[1], ZERO, var):
            beside = [solution * 2, solution / 2, solution + 1, solution - 1] if instance.op == "lt" else [solution]
            for each in beside:
                with suppress(Undefined, Undecided):
                    value = exact.value(each, point)
                    found.append((np.nan_to_num(abs(approximately(value) - now), nan=np.inf), value))
        for distance, value in sorted(found, key=lambda each: each[0]):
            if var.sort.kind == "int" and not is_integer(value):
                continue
            if (broken or distance <= 1e-11 * abs(now)) and _holds(instance, point | {var: value}):
                point[var] = value
                return True
    return False
