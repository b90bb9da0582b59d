"""Terms with functions in them, in floating point, for a batch of cases with the same sizes.

A formula's value is a margin, at least `-TIE` where it holds. A variable over an infinite domain takes a few probes,
along an axis of its own.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from verify.budget import spend
from verify.evaluate.coordinates import entrywise, flat, in_values
from verify.evaluate.errors import Undecided
from verify.evaluate.recursions import term_of
from verify.evaluate.values import Closure, ConvexSet, Sequence
from verify.language.analysis import INTERVALS, ends
from verify.language.convexity import PROPERTIES, SHAPES, Property, supports
from verify.language.definedness import Unsupported
from verify.language.functions import FUNCTIONS
from verify.language.logic import comparison
from verify.language.sorts import is_finite, is_formula
from verify.language.terms import App, Bind, Num, Term, Var, is_call, subterms
from verify.language.unfolding import definition_of

TIE, STEP = 1e-7, 2.0**-18
_LINE = np.array([0, 1e-3, -1e-3, 0.125, -0.125, 0.5, -0.5, 1, -1, 2, -2, 3, -3, 10, -10, 100, -100])
_PLANE = np.array([(a * r, b * r) for r in (0.01, 0.5, 4) for a in (0, 1, -1) for b in (0, 1, -1) if a or b or r == 4])
_HALVINGS, _NODES = 32, 64
_MOST_STEPS = 10_000  # of a recursion
_NUMPY: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg")},
    **{name: getattr(np, function.numpy) for name, function in FUNCTIONS.items() if function.numpy},
    "div": lambda a, b: np.where(np.abs(b) < TIE**2, np.nan, np.divide(a, b)),
    "pow": lambda a, b: np.power(np.asarray(a, float), b),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "pi": lambda: np.pi,
    "e": lambda: np.e,
    "true": lambda: 1.0,
    "false": lambda: -1.0,
    "not": lambda margin: -margin - 2 * TIE,
    "chain": lambda *margins: reduce(np.minimum, margins),
    "list": lambda *items: Sequence(1, items),
    "range": lambda low, high: range(whole(low), whole(high) + 1),
    "len": lambda value: float(len(value.items if isinstance(value, Sequence) else value)),
}


class Cell(NamedTuple):
    """A variable, or an element of one."""

    var: Var
    path: tuple[int, ...]


def whole(value: Any) -> int:
    if np.ndim(value) or not float(value).is_integer():
        raise Unsupported("an index that differs from case to case")
    return int(value)


def length(vector: Any) -> Any:
    return np.sqrt(sum(entry**2 for entry in flat(vector)))


def nearest(shape: ConvexSet, point: Any) -> Any:
    if shape.op in ("box", "interval"):
        return entrywise(lambda x, low, high: np.minimum(np.maximum(x, low), high), point, *shape.args)
    if shape.op != "ball":
        raise Unsupported("the projection on a hull")
    centre, radius = shape.args
    scale = np.minimum(1, radius / np.maximum(length(entrywise(operator.sub, point, centre)), TIE))
    return entrywise(lambda x, c: c + scale * (x - c), point, centre)


def _moved(point: Any, place: int, step: Any) -> Any:
    if not isinstance(point, Sequence):
        return point + step
    return Sequence(point.low, tuple(x + step if at == place else x for at, x in enumerate(point.items)))


def applied(function: Closure, point: Any) -> Any:
    return function.scope.inner(function.binder.var, point).value(function.binder.body)


def gradient(function: Closure, point: Any) -> Any:
    """NaN at a kink."""
    here, slopes = applied(function, point), []
    for place in range(len(flat(point))):
        after, before = (applied(function, _moved(point, place, step)) for step in (STEP, -STEP))
        is_kink = np.abs(after - 2 * here + before) > STEP / 20
        slopes.append(np.where(is_kink, np.nan, (after - before) / (2 * STEP)))
    return Sequence(1, tuple(slopes)) if isinstance(point, Sequence) else slopes[0]


def _prox(function: Closure, point: Any, step: Any) -> Any:
    """By bisection along each coordinate."""
    best = point
    for place, target in enumerate(flat(point)):
        for halving in range(_HALVINGS):
            after, before = (applied(function, _moved(best, place, h)) for h in (STEP**1.5, -(STEP**1.5)))
            slope = step * (after - before) / (2 * STEP**1.5) + flat(best)[place] - target
            best = _moved(best, place, -np.sign(slope) * 2.0 ** (6 - halving))
    return best


class Floats:
    """`cells` gives the claim's variables: its `read(cell)`, and `margin(scope, property)` if it knows that at once."""

    def __init__(self, cells: Any, outer: Floats | None = None, axes: int = 1) -> None:
        self.cells, self.outer, self.axes = cells, outer, axes
        self.bound: dict[Var, Any] = dict(outer.bound) if outer else {}
        self.own: Var | None = None
        self.known: dict[Term, Any] = {}

    def inner(self, var: Var, value: Any, axes: int = 0) -> Floats:
        scope = Floats(self.cells, self, self.axes + axes)
        scope.own, scope.bound[var] = var, value
        return scope

    def _home(self, term: Term) -> Floats:
        scope = self
        while scope.outer and scope.own not in term.free:
            scope = scope.outer
        return scope

    def value(self, term: Term) -> Any:
        scope = self._home(term)
        if term not in scope.known:
            spend(5)
            scope.known[term] = scope._new(term)
        return scope.known[term]

    def cell(self, term: Term) -> Cell | None:
        if isinstance(term, Var):
            return None if term in self.bound else Cell(term, ())
        outer = self.cell(term.args[0]) if is_call(term, "index") else None
        return outer and Cell(outer.var, (*outer.path, whole(self.value(term.parts[1]))))

    def _new(self, term: Term) -> Any:
        if isinstance(term, Num):
            return float(term.value)
        if cell := self.cell(term):
            return self.cells.read(cell)
        if isinstance(term, Var):
            return self.bound[term]
        is_probed = isinstance(term, Bind) and is_call(term.domain, *INTERVALS)
        if not (is_probed or is_call(term, *_OF_VALUES)) and (definition := definition_of(term)) is not None:
            return self.value(definition)
        if isinstance(term, Bind):
            return Closure(term, self) if term.op == "fun" else self._binder(term)
        if sides := comparison(term):
            gap = self.value(sides[2]) - self.value(sides[1])
            return {"le": gap, "lt": gap - 2 * TIE, "eq": -abs(gap), "ne": abs(gap) - 2 * TIE}[sides[0]]
        assert isinstance(term, App)
        return self._special(term) if term.op not in _NUMPY else _NUMPY[term.op](*map(self.value, term.args))

    def _special(self, term: App) -> Any:
        op, args = term.op, term.args
        match op:
            case "and":
                first = self.value(args[0])
                if not args[1:] or np.all(first < -TIE):
                    return first
                return np.where(first < -TIE, first, np.minimum(first, self.value(App("and", args[1:]))))
            case "or" | "implies":
                denied = [App("not", (arg,)) for arg in args]
                return self.value(App("not", (App("and", (args[0], denied[1]) if op == "implies" else tuple(denied)),)))
            case "if":
                chosen = self.value(args[0]) >= -TIE
                if not np.ndim(chosen):
                    return self.value(args[1] if chosen else args[2])
                return entrywise(lambda a, b: np.where(chosen, a, b), *map(self.value, args[1:]))
            case "index" if is_call(args[0], "recursion"):
                count = whole(self.value(args[1] - args[0].args[1]))
                if count > _MOST_STEPS:
                    raise Unsupported("a term too far along a recursion")
                return term_of(args[0], count, self._home(args[0]), Floats.inner) if count >= 0 else np.nan
            case "index":
                sequence = self.value(args[0])
                if not 0 <= (place := whole(self.value(args[1])) - sequence.low) < len(sequence.items):
                    raise Unsupported("an index out of range")
                return sequence.items[place]
            case "in" if is_call(args[1], "reals", "vec", "mat"):
                return 1.0
            case "in":
                point, domain = map(self.value, args)
                if isinstance(domain, ConvexSet):
                    return -length(entrywise(operator.sub, point, nearest(domain, point)))
                return 1.0 if whole(point) in domain else -1.0
            case "subgradient":
                return self.value(supports(*args))
            case "differentiable_at":
                return np.where(np.isnan(length(gradient(*map(self.value, args)))), -1.0, 1.0)
            case _ if op in INTERVALS:
                sides = zip(ends(term), (-np.inf, np.inf))
                return ConvexSet("interval", tuple(self.value(end) if end else far for end, far in sides))
            case _ if op in SHAPES:
                return ConvexSet(op, tuple(map(self.value, args)))
            case _ if op in _OF_VALUES:
                return _OF_VALUES[op](*map(self.value, args))
            case _ if op in FUNCTIONS and (definition := FUNCTIONS[op].definition):
                return self.value(definition(*args))
            case _ if op in PROPERTIES:
                stated = Property.of(op, args)
                if (margin := self.cells.margin(self, stated)) is not None:
                    return margin
                try:
                    return self.value(in_values(stated))
                except Undecided:
                    return 1.0
        raise Unsupported(f"{op} in floating point")

    def _binder(self, term: Bind) -> Any:
        if not is_finite(term.domain):
            return self._probed(term)
        domain = self.value(term.domain)
        scopes = [self.inner(term.var, float(each)) for each in domain]
        if is_formula(term):
            body = App("implies" if term.op == "all" else "and", (term.condition, term.body))
            margins = [scope.value(body if term.condition.parts else term.body) for scope in scopes]
            return reduce(np.minimum, margins, 1.0) if term.op == "all" else reduce(np.maximum, margins, -1.0)
        bodies = [scope.value(term.body) for scope in scopes if whole(scope.value(term.condition) >= -TIE)]
        match term.op:
            case "seq" | "list":
                return Sequence(domain.start if term.op == "seq" else 1, tuple(bodies))
            case "sum" | "prod":
                return sum(bodies, 0.0) if term.op == "sum" else reduce(operator.mul, bodies, 1.0)
            case "min" | "max":
                return _NUMPY[term.op](*bodies) if bodies else np.nan
        raise Unsupported(f"{term.op} in floating point")

    def _probed(self, term: Bind) -> Any:
        def along(row: np.ndarray) -> np.ndarray:
            return row.reshape(-1, *[1] * self.axes)

        domain = None if is_call(term.domain, "reals", "vec") else self.value(term.domain)
        if term.op == "integral" and isinstance(domain, ConvexSet):
            low, high = domain.args
            body = self.inner(term.var, low + (high - low) * along((np.arange(_NODES) + 0.5) / _NODES), 1).value(
                term.body
            )
            return (body + along(np.zeros(_NODES))).mean(axis=0) * np.maximum(high - low, 0)
        if not is_formula(term) or term.var.sort.kind == "int":
            raise Unsupported(f"{term.op} over an infinite domain")
        probes: Any = along(_LINE)
        if term.var.sort.high:
            size = whole(self.value(term.var.sort.high))
            probes = Sequence(1, tuple(along(_LINE if size == 1 else _PLANE[:, k % 2]) for k in range(size)))
        centres = (
            p.args[1]
            for p in subterms(term.body)
            if is_call(p, "apply") and p.args[1].value_sort == term.var.value_sort
        )
        if centre := next((each for each in centres if each.free <= term.free - self.bound.keys()), None):
            probes = entrywise(operator.add, probes, self.value(centre))
        scope = self.inner(term.var, nearest(domain, probes) if domain else probes, 1)
        margin = scope.value(App("implies" if term.op == "all" else "and", (term.condition, term.body)))
        if domain and domain.op == "interval":
            margin = np.where(domain.args[0] <= domain.args[1], margin, 1.0 if term.op == "all" else -1.0)
        if np.ndim(margin) <= self.axes:
            return margin
        spend(np.size(margin) * term.body.size // 200)
        return margin.min(axis=0) if term.op == "all" else margin.max(axis=0)


def _opnorm(matrix: Sequence) -> Any:
    entries = np.broadcast_arrays(*flat(matrix), 0.0)[:-1]
    if not entries:
        return 0.0
    stacked = np.stack(entries, axis=-1).reshape(*entries[0].shape, len(matrix.items), -1)
    return np.linalg.norm(np.nan_to_num(stacked), 2, axis=(-2, -1))


_OF_VALUES: dict[str, Callable[..., Any]] = {"apply": applied, "grad": gradient, "prox": _prox, "proj": nearest}
_OF_VALUES["opnorm"] = _opnorm
