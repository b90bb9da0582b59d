"""Properties of functions, and convex sets: their rows of the signature, and what each means.

A property takes a function, perhaps a constant, and perhaps the interval or convex set on which it is asked.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from verify.language.claims import Problem
from verify.language.logic import conj, forall, le
from verify.language.mappings import (
    argument_sort,
    at,
    defined_near,
    defined_on,
    inner,
    is_function,
    is_real_valued,
    like_point,
    minus,
    plus,
    point_in,
    result_sort,
    size,
    space,
    square,
    takes,
    times,
)
from verify.language.signature import OPERATORS, Level, Operator, Spelling, call, declare, indices
from verify.language.sorts import element_sort, includes, is_integer, is_number, is_sequence, sort_of
from verify.language.terms import BOOL, REAL, REALS, TRUE, ZERO, App, Sort, Term, Var, app, is_call
from verify.language.vectors import termwise

# Those that take a constant, and those that do not. `rising` and `falling` are written as for sequences.
MEASURED = ("strongly_convex", "lipschitz", "smooth")
CURVED = ("convex", "strongly_convex", "concave")
PROPERTIES = (*MEASURED, "convex", "concave", "continuous", "differentiable", "rising", "falling")
SPELT = {"rising": "nondecreasing", "falling": "nonincreasing"}
SHAPES = ("ball", "box", "hull")
OF_FUNCTIONS: tuple[str, ...] = (*PROPERTIES, *SHAPES, "apply", "grad", "differentiable_at", "some_slope")
OF_FUNCTIONS += ("subgradient", "prox", "has_prox", "proj", "recursion")
VECTOR = Sort("seq", item=REAL)


class Property(NamedTuple):
    op: str
    function: Term
    constant: Term  # 0, if it takes none
    domain: Term

    @staticmethod
    def of(op: str, args: Sequence[Term]) -> Property:
        function, *rest = args
        constant = rest.pop(0) if op in MEASURED else ZERO
        return Property(op, function, constant, rest[0] if rest else space(argument_sort(function)))

    @property
    def formula(self) -> Term:
        return App(self.op, (self.function, *([self.constant] if self.op in MEASURED else []), self.domain))


def is_convex_set(term: Term) -> bool:
    sort = sort_of(term)
    return sort.kind == "set" and sort.infinite and includes(VECTOR, element_sort(sort))


@lru_cache(maxsize=1 << 14)
def mentions_functions(term: Term) -> bool:
    """Or convex sets."""
    sort: Sort | None = sort_of(term)
    while isinstance(term, Var) and sort:
        if sort.argument or sort.infinite:
            return True
        sort = sort.item
    return is_call(term, *OF_FUNCTIONS, "derivative") or any(map(mentions_functions, term.parts))


def has_functions(problem: Problem) -> bool:
    return any(map(mentions_functions, (*problem.variables, *problem.hypotheses, problem.conclusion)))


def convex_sets(point: Sort) -> Sort:
    return Sort("set", item=Sort("seq", point.low, point.high, REAL), infinite=True)


# Meanings


def between(x: Term, y: Term, weight: Term) -> Term:
    return plus(times(1 - weight, x), times(weight, y))


def below_chord(stated: Property, x: Term, y: Term, weight: Term) -> Term:
    """What convexity of any strength, or concavity, says at two points and a weight."""
    f = stated.function
    chord, value = (1 - weight) * at(f, x) + weight * at(f, y), at(f, between(x, y, weight))
    if stated.op != "strongly_convex":
        return le(value, chord) if stated.op == "convex" else le(chord, value)
    return le(value, chord - stated.constant / 2 * weight * (1 - weight) * square(minus(x, y)))


def meaning(stated: Property) -> Term | None:
    """The definition of a property, in terms of values and gradients. Continuity has none here."""
    op, f, constant, domain = stated
    x, y, weight = (point_in(*each, stated.formula) for each in ((domain, "x"), (domain, "y"), (REALS, "w")))
    match op:
        case "continuous":
            return None
        case "differentiable":
            return forall(x, domain, app("differentiable_at", f, x))
        case "lipschitz":
            pair = le(size(minus(at(f, x), at(f, y))), constant * size(minus(x, y)))
        case "smooth":
            pair = le(size(minus(app("grad", f, x), app("grad", f, y))), constant * size(minus(x, y)))
            return conj(app("differentiable", f, domain), forall(x, domain, forall(y, domain, pair)))
        case "rising" | "falling":
            low, high = (x, y) if op == "rising" else (y, x)
            return forall(x, domain, forall(y, domain, le(at(f, low), at(f, high)), le(x, y)))
        case _:
            pair = forall(weight, REALS, below_chord(stated, x, y, weight), conj(le(0, weight), le(weight, 1)))
    return forall(x, domain, forall(y, domain, pair))


def supports(slope: Term, function: Term, point: Term) -> Term:
    """The meaning of `slope in subgrad(function, point)`."""
    y = point_in(domain := space(like_point(point)), "y", slope, function, point)
    return forall(y, domain, le(at(function, point) + inner(slope, minus(y, point)), at(function, y)))


def prox_objective(function: Term, point: Term, step: Term, y: Term) -> Term:
    return step * at(function, y) + square(minus(y, point)) / 2


def in_shape(point: Term, shape: App) -> Term:
    """The meaning of membership in a ball or a box."""
    if shape.op == "ball":
        centre, radius = shape.args
        return le(square(minus(point, centre)), radius**2)
    return termwise("all", lambda x, low, high: conj(le(low, x), le(x, high)), point, *shape.args)


def is_inhabited(shape: str, *args: Term) -> Term:
    """Where a shape has a value."""
    if shape == "ball":
        return le(0, args[1])
    return termwise("all", le, *args) if shape == "box" else le(*indices(args[0]).args)


# Rows


def _property(op: str) -> Operator:
    count = 1 + (op in MEASURED)

    def sorting(args: Sequence[Term]) -> Sort | None:
        if len(args) not in (count, count + 1) or not is_function(args[0]) or not all(map(is_number, args[1:count])):
            return None
        function, source = args[0], argument_sort(args[0])
        may_be_vector = op in ("lipschitz", "continuous") and includes(VECTOR, result_sort(function))
        if not (is_real_valued(function) or may_be_vector) or (op in SPELT and source != REAL):
            return None
        domains = [sort_of(domain) for domain in args[count:]]
        fits = all(s.kind == "set" and s.infinite and s.item and s.item.kind == source.kind for s in domains)
        return BOOL if fits else None

    def needs(args: Sequence[Term], have_values: Sequence[Term]) -> Term:
        _, function, _, domain = Property.of(op, args)
        if op in ("differentiable", "smooth") and len(args) > count:
            x = point_in(domain, "x", function)
            near = defined_near(function, x)
            return conj(*have_values[1:], near if near is TRUE else forall(x, domain, near))
        return conj(*have_values[1:], defined_on(function, domain if len(args) > count else None))

    return Operator(sorting, *call(SPELT.get(op, op)), needs=needs)


def _when(fits: Callable[..., bool], count: int, result: Callable[..., Sort]) -> Callable[..., Sort | None]:
    return lambda args: result(*args) if len(args) == count and fits(*args) else None


def _is_point(term: Term) -> bool:
    return includes(VECTOR, sort_of(term))


def _is_proximal(function: Term, point: Term, step: Term) -> bool:
    return takes(function, point) and is_real_valued(function) and is_number(step)


def _is_closed(domain: Term, point: Term) -> bool:
    return is_convex_set(domain) and _is_point(point)


def _shape(name: str, fits: Callable[..., bool], count: int, point: Callable[[Term], Sort]) -> Operator:
    sorting = _when(fits, count, lambda first, *_: convex_sets(point(first)))
    return Operator(sorting, *call(name), partial(is_inhabited, name))


declare({op: _property(op) for op in PROPERTIES})
declare({
    "subgradient": Operator(
        _when(lambda g, f, x: takes(f, g) and takes(f, x) and is_real_valued(f), 3, lambda *_: BOOL),
        Spelling("{0} in subgrad({1}, {2})", Level.RELATION, (Level.RANGE, Level.IF)),
        Spelling(r"{0} \in \partial {1}\left({2}\right)", Level.RELATION, (Level.RANGE, Level.ATOM, Level.IF)),
    ),
    "has_prox": Operator(_when(_is_proximal, 3, lambda *_: BOOL), *call("has_prox")),
    "prox": Operator(
        _when(_is_proximal, 3, lambda f, x, step: like_point(x)),
        call("prox")[0],
        Spelling(r"\operatorname{{prox}}_{{{2} {0}}}\left({1}\right)", operands=(Level.ATOM, Level.IF, Level.PRODUCT)),
        lambda *args: App("has_prox", args),
    ),
    "proj": Operator(
        _when(_is_closed, 2, lambda domain, x: like_point(x)), call("proj")[0], Spelling(r"\Pi_{{{0}}}\left({1}\right)")
    ),
    "ball": _shape("ball", lambda centre, radius: _is_point(centre) and is_number(radius), 2, sort_of),
    "box": _shape("box", lambda *ends: all(map(_is_point, ends)), 2, sort_of),
    "hull": _shape(
        "hull",
        lambda points: is_sequence(points) and includes(VECTOR, element_sort(sort_of(points))),
        1,
        lambda points: element_sort(sort_of(points)),
    ),
    # For the kernel: a subgradient in Clarke's sense, if there is one.
    "some_slope": Operator(OPERATORS["grad"].sorting, *call("some_slope")),
    # For the kernel, whose variables carry no sizes: the set, if it is a nonempty closed convex one in so many
    # dimensions, and otherwise the whole space.
    "convex_set": Operator(
        _when(
            lambda domain, d: is_convex_set(domain) and is_integer(d),
            2,
            lambda domain, d: convex_sets(element_sort(sort_of(app("vec", d)))),
        ),
        Spelling("{0}"),
        Spelling("{0}"),
    ),
})  # fmt: skip
