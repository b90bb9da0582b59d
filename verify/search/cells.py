"""Cases for a claim with functions. A number is drawn when it is first read, unless a hypothesis gives it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from verify.evaluate.coordinates import entrywise, flat
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import value
from verify.evaluate.values import Sequence
from verify.language.claims import Point
from verify.language.convexity import MEASURED, Property
from verify.language.definedness import Unsupported
from verify.language.logic import comparison, conjuncts
from verify.language.mappings import space
from verify.language.sorts import element_sort, is_finite
from verify.language.terms import (
    FALSE,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    rebuild,
    substitute,
)
from verify.language.unfolding import definition_of
from verify.search.families import Measures, ShapeFamily, families, measures
from verify.search.floats import TIE, Cell, Floats, gradient, nearest, whole

_LONGEST = 100
_NUMBERS = np.array([1, 1, 1, 2, 2, 1 / 2, 1 / 2, 3, 4, 1 / 4, 3 / 2, 5, 3 / 4, 8, 1 / 8, 10, 20])
_SHARES = np.array([1, 1, 1, 1 / 2, 1 / 2, 3 / 4, 1 / 4, 9 / 10, 1 / 10, -1])  # of an upper bound


class Cells:
    def __init__(self, sizes: Mapping[Var, int], count: int, rng: np.random.Generator, variety: float) -> None:
        """`variety`, from 0 to 1, says how far to go from the simplest functions."""
        self.count, self.rng, self.variety = count, rng, variety
        self.values: dict[Cell, Any] = {Cell(var, ()): float(size) for var, size in sizes.items()}
        self.wanted: dict[Var, list[str]] = {}  # the properties that each function is assumed to have everywhere
        self.written: dict[Cell, Term] = {}  # each function and set, in its parameters
        self.measured: dict[Term, tuple[Measures, Cell, list[Cell]]] = {}  # with its scale and its tilts
        self.equations: list[tuple[Cell, Term]] = []  # in the order in which they were solved
        self.zeros = 0.15  # the chance that an entry is 0
        self.root = Floats(self)

    def only(self, cases: np.ndarray) -> None:
        self.values = {cell: row[cases] if np.ndim(row) else row for cell, row in self.values.items()}
        self.count, self.root = len(cases), Floats(self)

    def sort(self, cell: Cell) -> Sort:
        sort = cell.var.sort
        for index in cell.path:
            if index not in self.span(sort):
                raise Unsupported("an index out of range")
            sort = element_sort(sort)
        return sort

    def span(self, sort: Sort) -> range:
        if sort.high is None:
            raise Unsupported("an infinite sequence")
        span: range = self.root.value(app("range", *sort.bounds[:2]))
        if span[_LONGEST:]:
            raise Unsupported("a long sequence")
        return span

    def read(self, cell: Cell) -> Any:
        if cell in self.values:
            return self.values[cell]
        sort = self.sort(cell)
        if sort.kind == "seq":
            span = self.span(sort)
            return Sequence(span.start, tuple(self.read(Cell(cell.var, (*cell.path, k))) for k in span))
        if sort.argument or sort.infinite:
            if cell not in self.written:
                self.written[cell] = self._function(cell.var, sort) if sort.argument else self._set(sort)
            return self.root.value(self.written[cell])
        if sort.kind not in ("real", "bool"):
            raise Unsupported("a finite set, or a sequence of integers")
        self.values[cell] = self._drawn(
            0.35 if cell.path or sort.kind == "bool" else 0.15, self.zeros if cell.path or self.zeros > 0.5 else 0.08
        )
        return self.values[cell]

    def _drawn(self, negatives: float, zeros: float) -> np.ndarray:
        signs = self.rng.choice(
            [0, -1, 1], self.count, p=[zeros, (1 - zeros) * negatives, (1 - zeros) * (1 - negatives)]
        )
        return signs * self.rng.choice(_NUMBERS, self.count)  # type: ignore[no-any-return]

    def _parameter(self, values: np.ndarray) -> Var:
        var = Var(f"parameter {len(self.values)}")
        self.values[Cell(var, ())] = values
        return var

    # Functions and sets

    def _function(self, var: Var, sort: Sort) -> Term:
        points: list[Var] = []
        coordinates: list[Term] = []
        while sort.argument:
            own = sort.argument.mapped(lambda end: Num(whole(self.root.value(end))))
            points.append(point := Var("yzw"[len(points) % 3] + "'" * (len(points) // 3), own))
            coordinates += [app("index", point, k) for k in self.span(own)] if own.high else [point]
            sort = element_sort(sort)
        count = len(self.span(sort)) if sort.high else None
        family = self._family(var, len(coordinates), count is None)
        plain = 1 - 0.4 * self.variety
        scale = self._parameter(np.where(self.rng.random(self.count) < 0.6, 1, self.rng.choice(_NUMBERS, self.count)))
        shifted = [x - self._parameter(self._drawn(0.5, 0.4 if var.sort.kind == "seq" else plain)) for x in coordinates]
        entries = [scale * entry for entry in family.value(shifted, count)]
        tilts = [self._parameter(self._drawn(0.5, plain)) for _ in coordinates if count is None]
        entries = [reduce(Term.__add__, [entry, *map(Term.__mul__, tilts, coordinates)]) for entry in entries]
        entries = [entry + self._parameter(self._drawn(0.5, 0.7)) for entry in entries]
        body = entries[0] if count is None else App("list", tuple(entries))
        for point in reversed(points):
            body = Bind("fun", point, space(point.sort), TRUE, body)
        if coordinates and len(points) == 1:
            found = measures(family, len(coordinates), count is None)
            self.measured[body] = found, Cell(scale, ()), [Cell(tilt, ()) for tilt in tilts]
        return body

    def _family(self, var: Var, coordinates: int, is_number: bool) -> ShapeFamily:
        def fits(family: ShapeFamily) -> bool:
            found = measures(family, coordinates, is_number)
            return all(_margin(op, found, _EASIEST.get(op, 0.0), 1.0, []) >= -TIE for op in self.wanted.get(var, ()))

        every = families(coordinates, is_number)
        fitting = [family for family in every[: int(7 + self.variety * len(every))] if fits(family)] or every
        return fitting[self.rng.integers(len(fitting))]

    def _set(self, sort: Sort) -> Term:
        span = self.span(element_sort(sort))
        low = App("list", tuple(self._parameter(self._drawn(0.7, 0.5)) for _ in span))
        if len(span) > 1 and self.rng.random() < 0.3:
            return app("ball", low, self._parameter(self._drawn(0, 0)))
        ends = (self.root.value(end) + self._drawn(0, 0.1) for end in low.args)
        return app("box", low, App("list", tuple(map(self._parameter, ends))))

    def _measures(self, scope: Floats, stated: Property) -> tuple[Measures, Any, list[Any]] | None:
        found = self.measured.get(scope.value(stated.function).binder)
        if found is None or not is_call(stated.domain, "reals", "vec"):
            return None
        return found[0], self.values[found[1]], [self.values[tilt] for tilt in found[2]]

    def margin(self, scope: Floats, stated: Property) -> Any:
        found = self._measures(scope, stated)
        return found and _margin(stated.op, found[0], scope.value(stated.constant), *found[1:])

    # Meeting hypotheses

    def meet(self, scope: Floats, formula: Term) -> None:
        """Gives values that make the formula true to what is still free in it, where that is easy."""
        match formula:
            case App("and" | "chain", parts):
                for part in parts:
                    self.meet(scope, part)
            case Bind("all", var, domain, condition, body) if is_finite(domain) and condition is TRUE:
                bounds = [
                    sides
                    for part in conjuncts(body)
                    if (sides := comparison(part)) and self._is_free(scope, sides[2], var)
                ]
                scopes = [scope.inner(var, float(k)) for k in scope.value(domain)]
                shared = {large for op, _, large in bounds if op == "le"}
                for inner in scopes:
                    for part in conjuncts(body):
                        if shared.isdisjoint(part.parts):
                            self.meet(inner, part)
                for _, small, large in bounds:
                    if large in shared and scopes and self._is_free(scope, large):
                        self._give(
                            scope, large, _rounded_up(reduce(np.maximum, [inner.value(small) for inner in scopes]))
                        )
            case Bind("all") if not is_finite(formula.domain):
                self._meet_uniform_bound(scope, formula)
            case App(op, args) if op in MEASURED:
                self._meet_constant(scope, Property.of(op, args))
            case App("subgradient", (g, f, x)):
                point = entrywise(
                    lambda a: a + 2.0**-14 * self.rng.choice([-1, 1], self.count) * self.rng.uniform(1, 2, self.count),
                    scope.value(x),
                )
                self._give(scope, g, entrywise(_snapped, gradient(scope.value(f), point)))
            case App("in", (x, domain)) if not is_call(domain, "reals", "vec", "ints") and not is_finite(domain):
                if self._is_free(scope, x) and (cell := scope.cell(x)):
                    drawn = self.read(cell)
                    for each in self._cells(cell):
                        del self.values[each]
                    self._give(scope, x, nearest(scope.value(domain), drawn))
            case _ if definition := definition_of(formula):
                self.meet(scope, definition)
            case _ if sides := comparison(formula):
                self._meet_comparison(scope, *sides)

    def _meet_uniform_bound(self, scope: Floats, every: Term) -> None:
        """A diameter, or a floor under a function, is made as tight as the probes allow."""
        body = every
        while is_binder(body, "all"):
            body = body.body
        op, small, large = comparison(body) or ("", ZERO, ZERO)
        for bound, other, sign in ((large, small, 1), (small, large, -1)):
            if op == "le" and bound in every.free - other.free and self._is_free(scope, bound):
                self._give(scope, bound, sign * _rounded_up(-scope.value(substitute(every, {bound: ZERO}))))

    def _meet_constant(self, scope: Floats, stated: Property) -> None:
        if not (found := self._measures(scope, stated._replace(domain=space(Sort("real"))))):
            return
        if stated.op == "strongly_convex":
            best = found[0].least_curvature * found[1]
            self._give(
                scope, stated.constant, np.floor(best * 8 + 0.01) / 8 * self.rng.choice([1, 1, 1 / 2], self.count)
            )
            return
        best = _rounded_up(-_margin(stated.op, found[0], 0.0, *found[1:]))
        if np.all(np.isfinite(best)):
            self._give(
                scope, stated.constant, np.where(best > 0, best, 1) * self.rng.choice([1, 1, 1, 2, 4], self.count)
            )

    def _meet_comparison(self, scope: Floats, op: str, small: Term, large: Term) -> None:
        if op == "eq":
            for target, source in ((small, large), (large, small)):
                if self._is_free(scope, target):
                    if self._give(scope, target, scope.value(source)) and (cell := scope.cell(target)):
                        steps = {var: Num(int(k)) for var, k in scope.bound.items()}
                        self.equations.append((cell, substitute(source, steps)))
                    return
            self.zeros, before = 0.7, self.zeros
            scope.value(small - large)
            self.zeros = before
        elif op != "ne" and isinstance(large, Var) and small.parts and self._is_free(scope, large):
            self._give(scope, large, _rounded_up(scope.value(small)))
        elif op != "ne" and large is not ZERO and self._is_free(scope, small):
            self._give(scope, small, scope.value(large) * self.rng.choice(_SHARES, self.count))

    def _cells(self, cell: Cell) -> list[Cell]:
        sort = self.sort(cell)
        return [Cell(cell.var, (*cell.path, k)) for k in self.span(sort)] if sort.kind == "seq" else [cell]

    def _is_free(self, scope: Floats, term: Term, apart_from: Var | None = None) -> bool:
        cell = None if apart_from in term.free else scope.cell(term)
        return cell is not None and not any(each in self.values for each in self._cells(cell))

    def _give(self, scope: Floats, term: Term, given: Any) -> bool:
        if not (self._is_free(scope, term) and (cell := scope.cell(term))):
            return False
        self.values |= {each: np.broadcast_to(row, self.count) for each, row in zip(self._cells(cell), flat(given))}
        return True

    # Exact values

    def point(self, variables: tuple[Var, ...], case: int) -> Point:
        """What an equation gave is computed again, exactly."""
        exact: dict[Cell, Term] = {}

        def term(cell: Cell) -> Term:
            sort, found = self.sort(cell), self.read(cell)
            if sort.kind == "seq":
                return App("list", tuple(map(term, self._cells(cell))))
            if cell in self.written:
                written = self.written[cell]
                return _simplified(substitute(written, {var: term(Cell(var, ())) for var in written.free}))
            number = float(found[case] if np.ndim(found) else found)
            if sort.kind == "bool":
                return TRUE if number >= 0 else FALSE
            return exact.get(cell) or Num(Fraction(number if np.isfinite(number) else 0).limit_denominator(1000))

        point = {var: term(Cell(var, ())) for var in variables}
        for cell, source in self.equations:
            with suppress(Undefined, Undecided):
                exact[cell] = value(source, point)
                point[cell.var] = term(Cell(cell.var, ()))
        return point


_EASIEST = {"strongly_convex": 0.01, "smooth": 1e3, "lipschitz": 1e3}


def _margin(op: str, found: Measures, constant: Any, scale: Any, tilts: list[Any]) -> Any:
    match op:
        case "convex" | "strongly_convex":
            return scale * found.least_curvature - constant
        case "concave":
            return -found.most_curvature
        case "smooth":
            return constant - scale * max(found.most_curvature, -found.least_curvature)
        case "lipschitz":
            return constant - scale * found.steepness - np.sqrt(sum(tilt**2 for tilt in tilts))
        case "rising":
            return scale * found.least_slope + sum(tilts)
        case "falling":
            return -scale * found.most_slope - sum(tilts)
    return -1.0 if (found.has_kink if op == "differentiable" else found.has_jump) else 1.0


def _rounded_up(bound: Any) -> Any:
    return np.ceil(bound * 8 - 1e-4) / 8


def _snapped(slope: Any) -> Any:
    """A slope that was measured just beside a point."""
    return np.round(slope * 240) / 240


def _simplified(term: Term) -> Term:
    match term := rebuild(term, _simplified):
        case App("add" | "sub", (a, Num(0))) | App("add", (Num(0), a)) | App("mul", (Num(1), a)):
            return a
        case App("mul", (Num(0), _) | (_, Num(0))):
            return ZERO
        case App("add" | "sub" as op, (a, Num(number))) if number < 0:
            return app("sub" if op == "add" else "add", a, -number)
        case App("mul", (Num(-1), a)):
            return -a
    return term
