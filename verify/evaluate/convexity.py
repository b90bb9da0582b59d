"""Definite functions and convex sets: their values, gradients and projections, and what holds of them everywhere."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, cycle, islice
from typing import TYPE_CHECKING, Any

from verify.evaluate.coordinates import NEAR, Coordinates, entrywise, flat, total
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.pieces import joins, pieces, regular, slope
from verify.evaluate.semialgebraic import suspect
from verify.evaluate.values import Closure, ConvexSet, Sequence, Value, fraction, to_term
from verify.language.analysis import INTERVALS
from verify.language.convexity import PROPERTIES, SHAPES, Property, is_inhabited, prox_objective
from verify.language.definedness import defined, guarded
from verify.language.logic import body_at, conj, disj, eq, forall, implies, le, lt, member
from verify.language.mappings import at, minus, point_in, space, square
from verify.language.sorts import sort_of
from verify.language.terms import (
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    variables,
)
from verify.language.unfolding import longhand

if TYPE_CHECKING:
    from verify.evaluate.exact import Scope

_NUDGE, _LONGEST = Num(Fraction(1, 2**60)), 2**24  # a guess at a minimiser is this close, and has such a denominator
# For where the solver's values are no true ones.
_TRIALS: list[Term] = [Num(Fraction(text)) for text in ("0", "1", "-1", "2", "1/2", "-3", "5", "-1/3")]


# Statements about every point


def is_valid(scope: Scope, formula: Term) -> bool:
    """Of a formula in coordinates that has a value everywhere. It is false only at values that are evaluated."""
    if (values := suspect(formula)) is None:
        return True
    names = variables(formula)
    trials = (dict(zip(names, islice(cycle(_TRIALS), n, None, n % 3 + 1))) for n in range(2 * len(_TRIALS)))
    for point in (values, *trials):
        with suppress(Undefined, Undecided):
            if not type(scope).at(point).value(formula):
                return False
    raise Undecided("a statement about every point was not settled")


def holds_everywhere(scope: Scope, formula: Term, sign: bool = True) -> bool:
    """Whether the formula, which has a value, is as true as the sign."""
    coordinates = Coordinates.at(scope)
    expanded = coordinates.expanded(formula, sign)
    found = is_valid(scope, expanded if sign else app("not", expanded))
    if not found and coordinates.strengthened:
        raise Undecided(f"{coordinates.strengthened[0]} was not settled at every point")
    return found


def require_values(scope: Scope, binder: Bind) -> None:
    """That the body and the condition have values throughout an infinite domain."""
    needs = conj(defined(binder.condition), guarded(binder.condition, defined(binder.body)))
    if needs is not TRUE and not holds_everywhere(scope, forall(binder.var, binder.domain, needs)):
        raise Undefined(binder)


def quantified(scope: Scope, binder: Bind) -> bool:
    if binder.var.sort.kind != "real" and not is_call(binder.domain, "vec", "mat"):
        scope.value(binder.domain)
    require_values(scope, binder)
    is_all = binder.op == "all"
    return holds_everywhere(scope, binder, is_all) is is_all


def has_property(scope: Scope, term: App) -> bool:
    stated = Property.of(term.op, term.args)
    op, f, constant, domain = stated
    scope.value(constant)
    x = point_in(domain, "x", term)
    if is_binder(f, "fun"):
        require_values(scope, forall(x, domain, eq(square(at(f, x)), 0)))
    else:
        scope.value(f)
    for part in domain.parts if is_call(domain, "reals", "vec", *INTERVALS) else [domain]:
        scope.value(part)
    if (
        op in ("differentiable", "smooth")
        and (needed := defined(term)) is not TRUE
        and len(term.args) > 1 + (op == "smooth")
    ):
        _require(scope.value(defined(f)) is True or scope.value(needed) is True, "values around a set")
    inner = Coordinates.at(scope)
    inner = inner.given(x, inner.unknown(x.sort))
    with suppress(Undecided):
        value, names = inner.of(at(f, x)), flat(inner.of(x))
        sufficient = _by_derivatives(op, flat(value), names, inner.of(constant), inner)
        if suspect(implies(inner.of(member(x, domain)), sufficient)) is None:
            return True
    if op not in ("continuous", "differentiable"):
        return holds_everywhere(scope, stated.formula)
    if op == "differentiable":  # where the pieces seem not to join
        values = suspect(implies(inner.of(member(x, domain)), joins(value, names, smoothly=True))) or {}
        point = entrywise(lambda name: scope.value(values.get(name, ZERO)), inner.of(x))
        there = scope.inner({x: point})
        if there.value(member(x, domain)) and not there.value(app("differentiable_at", f, x)):
            return False
    raise Undecided(f"{term} was not settled")


def _require(is_shown: bool, what: str) -> None:
    if not is_shown:
        raise Undecided(f"{what} cannot be evaluated")


def _by_derivatives(op: str, values: list[Term], names: list[Var], constant: Term, inner: Coordinates) -> Term:
    """If this holds throughout a convex set, so does the property."""
    if op in ("continuous", "differentiable"):
        return conj(*(joins(value, names, smoothly=op == "differentiable") for value in values))
    _require(all(len(pieces(value)) == 1 for value in values), "a second derivative")
    direction = [inner.unknown(REAL) for _ in names]
    length = total([step**2 for step in direction])

    def along(value: Term) -> Term:
        return total([slope(value, name) * step for name, step in zip(names, direction)])

    match op:
        case "lipschitz":
            bound = conj(le(0, constant), le(total([along(value) ** 2 for value in values]), constant**2 * length))
        case "rising" | "falling":
            bound = le(0, slope(values[0] if op == "rising" else -values[0], names[0]))
        case "smooth":
            bound = le(app("abs", along(along(values[0]))), constant * length)
        case _:
            bound = le(constant * length, along(along(-values[0] if op == "concave" else values[0])))
    return conj(*map(regular, values), bound)


# Functions at a point


def closure(scope: Scope, term: Term) -> Closure:
    """A `fun` that need not have a value everywhere."""
    return Closure(term, scope) if is_binder(term, "fun") else scope.value(term)  # type: ignore[no-any-return]


def total_function(scope: Scope, binder: Bind) -> Closure:
    require_values(scope, binder)
    return Closure(binder, scope)


def _apply(scope: Scope, term: App) -> Value:
    binder, home = closure(scope, term.args[0])
    return home.inner({binder.var: scope.value(term.args[1])}).value(binder.body)


def _gradient(scope: Scope, term: App) -> Value | None:
    """None if there surely is none."""
    f, point = term.args
    scope.value(at(f, point))
    if is_binder(f, "fun"):
        y = point_in(f.domain, "y", term)
        needs = defined(body_at(f, y))
        near = forall(y, f.domain, needs, lt(square(minus(y, point)), NEAR**2))
        _require(needs is TRUE or holds_everywhere(scope, near), "values around a point")
    value, names, place = Coordinates.at(scope).generic(f, point)
    there = type(scope).at(place)
    with suppress(Undefined):
        if there.value(joins(value, flat(names), smoothly=True)):
            return entrywise(lambda name: there.value(slope(value, name)), names)
    for name in flat(names):
        sides = [side for sign in (1, -1) for side in islice(_beside(there, value, name, sign, place), 1)]
        differences = [*(side - value for side in sides), *(slope(sides[0] - side, name) for side in sides[1:])]
        if not there.value(conj(*(eq(difference, 0) for difference in differences))):
            return None
    raise Undecided(f"whether {term} exists was not settled")


def _beside(there: Scope, value: Term, name: Var, sign: int, place: dict[Var, Term]) -> Iterator[Term]:
    """The piece that holds just to one side of a point, if it is smooth at the point itself."""
    step = Var("step")
    moved = {**place, name: place[name] + sign * step}
    for tests, piece in pieces(value):
        reached = implies(conj(lt(0, step), lt(step, NEAR)), substitute(conj(*tests), moved))
        if suspect(reached) is None and there.value(regular(piece)):
            yield piece


def _grad(scope: Scope, term: App) -> Value:
    if (found := _gradient(scope, term)) is None:
        raise scope.undefined(term, term.args[1])
    return found


def _prox(scope: Scope, term: App) -> Value:
    f, point, step = term.args
    for arg in term.args:
        scope.value(arg)
    inner, y = Coordinates.at(scope), point_in(space(sort_of(point)), "y", term)
    best, other = (inner.unknown(y.sort) for _ in range(2))
    names = flat(best)
    low, high = (inner.given(y, each).of(longhand(prox_objective(f, point, step, y))) for each in (best, other))
    is_only = disj(conj(*map(eq, flat(best), flat(other))), lt(low, high))
    moves = [{x: x + sign * _NUDGE} for x in names for sign in (1, -1)]
    moves += [{**a, **b} for a, b in combinations(moves, 2) if a.keys() != b.keys()]
    near = suspect(app("not", conj(*(le(low, substitute(low, move)) for move in moves)))) or {}
    values = {x: Num(fraction(scope.value(near.get(x, ZERO))).limit_denominator(_LONGEST)) for x in names}
    _require(suspect(substitute(is_only, values)) is None, "this `prox`")
    return entrywise(lambda name: scope.value(values[name]), best)


def _subgradient(scope: Scope, term: App) -> bool:
    for arg in term.args:
        scope.value(arg)
    return holds_everywhere(scope, term)


# Convex sets


def _shape(scope: Scope, term: App) -> ConvexSet:
    args = tuple(map(scope.value, term.args))
    if not scope.value(is_inhabited(term.op, *term.args)):
        raise scope.undefined(term, *term.args)
    return ConvexSet(term.op, args)


def projection(scope: Scope, domain: Term, point: Term) -> Sequence:
    inner = Coordinates.at(scope)
    scope.value(domain), scope.value(point)
    (op, args), x = inner.of(domain), inner.of(point)
    if op == "box":
        nearest = entrywise(lambda a, low, high: app("min", app("max", a, low), high), x, *args)
    elif op == "ball":
        centre, radius = args
        distance = app("sqrt", total(flat(entrywise(lambda a, c: (a - c) ** 2, x, centre))))
        nearest = (
            x
            if scope.value(le(distance, radius))
            else entrywise(lambda a, c: c + radius / distance * (a - c), x, centre)
        )
    else:
        nearest, is_inside = inner.mixture(args[0].items)
        angles = (total(flat(entrywise(lambda a, p, v: (a - p) * (v - p), x, nearest, v))) for v in args[0].items)
        is_nearest = conj(is_inside, *(le(angle, 0) for angle in angles))
        weights = suspect(app("not", is_nearest))
        _require(weights is not None and type(scope).at(weights).value(is_nearest) is True, "this projection")
        nearest = entrywise(lambda entry: substitute(entry, weights or {}), nearest)
    return entrywise(scope.value, nearest)  # type: ignore[no-any-return]


def contains(scope: Scope, point: Term, domain: Term) -> Value:
    nearest = projection(scope, domain, point)
    return scope.value(conj(*(eq(to_term(a), to_term(b)) for a, b in zip(nearest.items, scope.value(point).items))))


OPERATORS: dict[str, Callable[[Scope, App], Any]] = {
    **dict.fromkeys(PROPERTIES, has_property),
    **dict.fromkeys(SHAPES, _shape),
    "apply": _apply,
    "grad": _grad,
    "differentiable_at": lambda scope, term: _gradient(scope, term) is not None,
    "subgradient": _subgradient,
    "prox": _prox,
    "has_prox": lambda scope, term: _prox(scope, term) is not None,
    "proj": lambda scope, term: projection(scope, *term.args),
}
