"""The laws of functions and convex sets. Every other fact about them is proved from these, in the library or in place.

Each takes a property as the kernel states it, and terms for points. A vector is read within the property's dimension.
"""

from __future__ import annotations

from functools import partial

from verify.kernel.calculus import slope
from verify.kernel.lowering import plain
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.analysis import INTERVALS
from verify.language.convexity import (
    CURVED,
    PROPERTIES,
    Property,
    between,
    in_shape,
    is_inhabited,
    meaning,
    prox_objective,
    supports,
)
from verify.language.logic import body_at, conj, eq, exists, forall, iff, implies, le, lt, member
from verify.language.mappings import at, inner, minus, point_in, space, square, times
from verify.language.sorts import element_sort, is_number, sort_of
from verify.language.terms import REALS, TRUE, ZERO, App, Bind, Term, Var, app, fresh, is_binder, is_call
from verify.language.vectors import over

WHOLE = ("reals", "vec")
_CONVEX = (*WHOLE, *INTERVALS, "convex_set")


def _law(premise: Term, conclusion: Term) -> Theorem:
    return grant(plain(implies(premise, conclusion)))


def _stated(formula: Term, *ops: str) -> Property:
    if not (is_call(formula, *ops) and is_call((stated := Property.of(formula.op, formula.args)).domain, *_CONVEX)):
        raise Refused(f"{formula} is not one of {', '.join(ops)} on a convex set")
    return stated


def _points(domain: Term, *terms: Term) -> list[Term]:
    """As members of the space that the domain lies in."""
    if not is_call(domain, *_CONVEX):
        raise Refused(f"{domain} is no convex set")
    high = element_sort(sort_of(domain)).high
    if any(is_number(term) is (high is not None) for term in terms):
        raise Refused(f"a point is not of the space of {domain}")
    if high is None:
        return list(terms)
    return [over("seq", app("range", 1, high), partial(app, "index", term), term) for term in terms]


def _inside(domain: Term, *points: Term) -> Term:
    return TRUE if is_call(domain, *WHOLE) else conj(*(member(point, domain) for point in points))


def _above(stated: Property, gradient: Term, x: Term, y: Term) -> Term:
    """The first-order condition of convexity of any strength, or of concavity."""
    line = at(stated.function, x) + inner(gradient, minus(y, x))
    if stated.op == "concave":
        return le(at(stated.function, y), line)
    bend = stated.constant / 2 * square(minus(y, x))
    return le(line if stated.op == "convex" else line + bend, at(stated.function, y))


@rule
def definition(formula: Term) -> Theorem:
    """What a property means, or being a subgradient, or lying in a ball or a box."""
    match formula:
        case App("subgradient", (g, f, x)):
            if not is_number(x):
                _require_lists(space(sort_of(x)), g, x)
            found: Term | None = supports(g, f, x)
        case App("in", (x, App("convex_set", (App("ball" | "box" as op, args) as shape, _)) as domain)):
            _require_lists(domain, x, *(arg for arg in args if not is_number(arg)))
            return _law(is_inhabited(op, *args), iff(formula, in_shape(x, shape)))
        case _:
            found = meaning(_stated(formula, *PROPERTIES))
    if found is None:
        raise Refused(f"{formula} has no definition")
    return _law(TRUE, iff(formula, found))


def _require_lists(domain: Term, *points: Term) -> None:
    span = app("range", *element_sort(sort_of(domain)).bounds[:2])
    if not all(is_binder(point, "seq") and point.domain is span for point in points):
        raise Refused(f"a point is not of the space of {domain}")


@rule
def tangent(formula: Term, x: Term, y: Term) -> Theorem:
    """A convex function lies above its tangents, and a smooth one within a parabola of them."""
    stated = _stated(formula, *CURVED, "smooth")
    x, y = _points(stated.domain, x, y)
    f, inside = stated.function, _inside(stated.domain, x, y)
    if stated.op != "smooth":
        return _law(conj(formula, inside, app("differentiable_at", f, x)), _above(stated, app("grad", f, x), x, y))
    error, bend = at(f, y) - at(f, x) - inner(app("grad", f, x), minus(y, x)), stated.constant / 2 * square(minus(y, x))
    return _law(conj(formula, inside), conj(le(error, bend), le(-bend, error)))


@rule
def support(formula: Term, x: Term, y: Term, subgradient: Term | None = None) -> Theorem:
    """Likewise with a subgradient. On the whole space some slope serves at each point, even where no gradient does."""
    stated = _stated(formula, *CURVED)
    x, y = _points(stated.domain, x, y)
    if subgradient is None and is_call(stated.domain, *WHOLE):
        return _law(formula, _above(stated, app("some_slope", stated.function, x), x, y))
    if subgradient is None or stated.op == "concave":
        raise Refused(f"{formula} gives no support")
    (g,) = _points(stated.domain, subgradient)
    given = conj(formula, _inside(stated.domain, x, y), app("subgradient", g, stated.function, x))
    return _law(given, _above(stated, g, x, y))


@rule
def fermat(function: Term, domain: Term, g: Term, x: Term, y: Term) -> Theorem:
    """Where `f - dot(g, .)` is least on a convex set, it does not fall towards any point of the set."""
    g, x, y = _points(domain, g, x, y)
    z = point_in(domain, "z", function, g, x, y)
    least = forall(z, domain, le(at(function, x) + inner(g, minus(z, x)), at(function, z)))
    given = conj(least, _inside(domain, x, y), app("differentiable_at", function, x))
    return _law(given, le(0, inner(minus(app("grad", function, x), g), minus(y, x))))


@rule
def growth(formula: Term, part: Term, x: Term, y: Term) -> Theorem:
    """A strongly convex function grows quadratically from where it is least on a convex set."""
    stated = _stated(formula, "strongly_convex")
    x, y = _points(part, x, y)
    if part is not stated.domain and stated.domain is not space(element_sort(sort_of(part))):
        raise Refused(f"{formula} is not known on {part}")
    z = point_in(part, "z", formula, x, y)
    least = forall(z, part, le(at(stated.function, x), at(stated.function, z)))
    return _law(conj(least, formula, _inside(part, x, y)), _above(stated, times(ZERO, x), x, y))


@rule
def between_parabolas(formula: Term) -> Theorem:
    """A function is L-smooth if it and its negative both become convex with `L*norm(x)^2/2` added."""
    _, f, constant, whole = _stated(formula, "smooth")
    if not is_call(whole, *WHOLE):
        raise Refused(f"{whole} is no whole space")
    y = point_in(whole, "y", formula)
    sides = (f, Bind("fun", y, whole, TRUE, -at(f, y)))
    return _law(conj(*(app("strongly_convex", side, -constant, whole) for side in sides)), formula)


@rule
def segment_mean_value(formula: Term, x: Term, y: Term) -> Theorem:
    """The mean value theorem."""
    _, f, _, domain = _stated(formula, "differentiable")
    x, y = _points(domain, x, y)
    w = point_in(REALS, "w", formula, x, y)
    change = eq(at(f, y) - at(f, x), inner(app("grad", f, between(x, y, w)), minus(y, x)))
    return _law(conj(formula, _inside(domain, x, y)), exists(w, REALS, change, conj(lt(0, w), lt(w, 1))))


@rule
def continuity(formula: Term, part: Term) -> Theorem:
    """What makes a function continuous on a set, and so on any convex part of it."""
    stated = _stated(formula, "continuous", "differentiable", "smooth", "lipschitz", *CURVED)
    if stated.op in CURVED and not is_call(stated.domain, *WHOLE):
        raise Refused("a convex function may jump at the edge of a set")
    if not is_call(part, *_CONVEX) or element_sort(sort_of(part)) != element_sort(sort_of(stated.domain)):
        raise Refused(f"{part} is no convex set of that space")
    x = point_in(part, "x", formula)
    inside = _inside(stated.domain, x)
    within = TRUE if inside is TRUE else forall(x, part, inside)
    return _law(conj(formula, within), app("continuous", stated.function, part))


@rule
def jensen(formula: Term, weights: Bind, point: Term) -> Theorem:
    """Jensen's inequality, with the terms of the sum `weights`. The point depends on the variable of that sum."""
    stated = _stated(formula, "convex", "concave")
    (x,) = _points(stated.domain, point)
    if weights.op != "sum" or weights.var in formula.free:
        raise Refused(f"{weights} is no sum of weights")
    head, w = (weights.var, weights.domain, weights.condition), weights.body
    mean = Bind("sum" if is_number(x) else "vector_sum", *head, times(w, x))
    given = conj(formula, eq(weights, 1), Bind("all", *head, conj(le(0, w), _inside(stated.domain, x))))
    sides = at(stated.function, mean), Bind("sum", *head, w * at(stated.function, x))
    return _law(given, conj(_inside(stated.domain, mean), le(*sides[:: 1 if stated.op == "convex" else -1])))


@rule
def segment(domain: Term, x: Term, y: Term, weight: Term) -> Theorem:
    x, y = _points(domain, x, y)
    return _law(conj(_inside(domain, x, y), le(0, weight), le(weight, 1)), member(between(x, y, weight), domain))


@rule
def projection(domain: Term, x: Term, y: Term) -> Theorem:
    """The nearest point of a set lies in it, and sees `x` and any point of the set at an obtuse angle."""
    x, y = _points(domain, x, y)
    if not is_call(domain, "convex_set"):
        raise Refused(f"{domain} is no closed convex set")
    nearest = app("proj", domain, x)
    angle = le(inner(minus(x, nearest), minus(y, nearest)), 0)
    return _law(TRUE, conj(member(nearest, domain), implies(member(y, domain), angle)))


@rule
def proximal(function: Term, whole: Term, x: Term, step: Term, y: Term) -> Theorem:
    """A `prox` is a minimiser. That of a convex function exists, and the step to it is along a subgradient."""
    x, y = _points(whole, x, y)
    if not is_call(whole, *WHOLE):
        raise Refused(f"{whole} is no whole space")
    has, p = (app(op, function, x, step) for op in ("has_prox", "prox"))
    least = implies(has, le(*(prox_objective(function, x, step, point) for point in (p, y))))
    along = implies(lt(0, step), app("subgradient", times(1 / step, minus(x, p)), function, p))
    return _law(TRUE, conj(least, implies(conj(app("convex", function, whole), le(0, step)), conj(has, along))))


@rule
def written_derivative(function: Bind, x: Term, radius: Term) -> Theorem:
    """That of a real `fun`, by the rules of calculus, if they apply within some distance of the point."""
    if function.op != "fun" or function.var.sort.kind != "real" or not is_number(function.body):
        raise Refused(f"{function} is no real function")
    t = fresh(Var("t"), function.free | x.free | radius.free)
    derivative, continuous, smooth = slope(body_at(function, t), t)
    near = forall(t, REALS, conj(continuous, smooth), conj(lt(x - radius, t), lt(t, x + radius)))
    value = eq(app("grad", function, x), at(Bind("fun", t, REALS, TRUE, derivative), x))
    return _law(conj(lt(ZERO, radius), near), conj(app("differentiable_at", function, x), value))
