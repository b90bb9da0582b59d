"""A term at a point, with some variables left open, as plain terms in their real coordinates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.pieces import joins, slope
from verify.evaluate.values import Closure, ConvexSet, Sequence, Value, to_term
from verify.language.convexity import PROPERTIES, Property, below_chord, between, in_shape, meaning, supports
from verify.language.functions import FUNCTIONS
from verify.language.logic import conj, disj, eq, forall, implies, le, member
from verify.language.mappings import at, minus, point_in, square
from verify.language.sorts import is_finite, is_formula, is_number, sort_of
from verify.language.terms import (
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    is_call,
    substitute,
)
from verify.language.unfolding import definition_of

if TYPE_CHECKING:
    from verify.evaluate.exact import Scope

Sign = bool | None  # whether a formula stands where it is wanted true, wanted false, or either
NEAR = Num(Fraction(1, 2**20))  # how far around a point is looked
HALF = Num(Fraction(1, 2))


@dataclass(frozen=True)
class Coordinates:
    """A result is a term, or a `Sequence` or `Closure` of such. Where the term has no value it is anything.

    An `all` that is wanted true leaves its variable open. Where `any` or `differentiable_at` is wanted true, a
    sufficient condition stands for it.
    """

    scope: Scope
    opened: Mapping[Var, Any]
    serials: Iterator[int]
    strengthened: list[Term]  # the formulas for which a sufficient condition stands

    @staticmethod
    def at(scope: Scope) -> Coordinates:
        return Coordinates(scope, {}, count(), [])

    def unknown(self, sort: Sort) -> Any:
        if sort.kind == "seq":
            span = self.scope.span(sort)
            return Sequence(span.start, tuple(self.unknown(sort.item or Sort("real")) for _ in span))
        if sort.kind != "real":
            raise Undecided("only real numbers can be left open")
        return Var(f"coordinate {next(self.serials):04}")

    def given(self, var: Var, value: Any) -> Coordinates:
        return replace(self, opened={**self.opened, var: value})

    def of(self, term: Term, sign: Sign = None) -> Any:
        self.scope.run.spend(1)
        if term in self.opened:
            return self.opened[term]  # type: ignore[index]
        if isinstance(term, Bind) and term.op == "fun":
            return Closure(term, self)
        if term.free.isdisjoint(self.opened):
            try:
                return self._lifted(self.scope.value(term))
            except Undefined:
                raise Undecided(f"{term} has no value, though it may not be needed") from None
        return self.expanded(term, sign)

    def _lifted(self, value: Value) -> Any:
        match value:
            case Sequence(low, items):
                return Sequence(low, tuple(map(self._lifted, items)))
            case Closure(binder, scope):
                return Closure(binder, replace(self, scope=scope, opened={}))
            case ConvexSet(op, args):
                return ConvexSet(op, tuple(map(self._lifted, args)))
        return to_term(value)

    def expanded(self, term: Term, sign: Sign) -> Any:
        if (definition := definition_of(term)) is not None:
            return self.of(definition, sign)
        if isinstance(term, Bind):
            return self._fold(term, sign) if is_finite(term.domain) else self._quantifier(term, sign)
        assert isinstance(term, App)
        op, args, opposite = term.op, term.args, None if sign is None else not sign
        match op:
            case "and" | "chain" | "or":
                return App(op, tuple(self.of(arg, sign) for arg in args))
            case "not":
                return app(op, self.of(args[0], opposite))
            case "implies":
                return app(op, self.of(args[0], opposite), self.of(args[1], sign))
            case "if":
                test = self.of(args[0])
                if not test.free:
                    return self.of(args[1] if self.scope.value(test) else args[2], sign)
                return entrywise(lambda a, b: app("if", test, a, b), *(self.of(arg, sign) for arg in args[1:]))
            case "list":
                return Sequence(1, tuple(map(self.of, args)))
            case "index" if args[1].free.isdisjoint(self.opened):
                sequence, place = self.of(args[0]), self.scope.value(args[1])
                if isinstance(place, fmpq) and place.q == 1 and 0 <= place - sequence.low < len(sequence.items):
                    return sequence.items[int(place) - sequence.low]
            case "apply":
                return self.applied(self.of(args[0]), self.of(args[1]))
            case "grad" | "differentiable_at" if op == "grad" or sign:
                value, names, values = self.generic(args[0], args[1])
                if op == "grad":
                    return entrywise(lambda x: substitute(slope(value, x), values), names)
                self.strengthened.append(term)
                return substitute(joins(value, flat(names), smoothly=True), values)
            case "in":
                return self._membership(args[0], args[1], sign)
            case "subgradient":
                return self.of(supports(*args), sign)
            case _ if op in PROPERTIES:
                return self.of(in_values(Property.of(op, args)), sign)
            case _ if op in FUNCTIONS and (longer := FUNCTIONS[op].definition) and op != "abs":
                return self.of(longer(*args))
            case _ if (is_number(term) or is_formula(term)) and all(map(is_number, args)) and op not in ("E", "P"):
                return App(op, tuple(map(self.of, args)))
        raise Undecided(f"{term} is out of reach at an open point")

    def applied(self, function: Closure, point: Any) -> Any:
        return function.scope.given(function.binder.var, point).of(function.binder.body)

    def generic(self, function: Term, point: Term) -> tuple[Any, Any, dict[Var, Term]]:
        """The function's value at new coordinates; those; and what they are at the point."""
        place = self.of(point)
        names = entrywise(lambda _: self.unknown(Sort("real")), place)
        return self.applied(self.of(function), names), names, dict(zip(flat(names), flat(place)))

    def _membership(self, element: Term, domain: Term, sign: Sign) -> Term:
        if domain is REALS or is_call(domain, "vec", "mat"):
            return TRUE
        if not is_number(element) and isinstance(shape := self.of(domain), ConvexSet) and shape.op != "hull":
            parts = [Var(f"part {n}", sort_of(element) if isinstance(arg, Sequence) else Sort("real"))
                     for n, arg in enumerate(shape.args)]  # fmt: skip
            inner = replace(self, opened={**self.opened, **dict(zip(parts, shape.args))})
            return inner.of(in_shape(element, App(shape.op, tuple(parts))), sign)  # type: ignore[no-any-return]
        raise Undecided(f"membership in {domain} is out of reach at an open point")

    def _quantifier(self, term: Bind, sign: Sign) -> Term:
        if sign and term.op == "any" and term.domain is REALS:  # as for the radius within which a `fun` has values
            self.strengthened.append(term)
            return self.given(term.var, NEAR**2).of(conj(term.condition, term.body), sign)  # type: ignore[no-any-return]
        if sign is not (term.op == "all") or term.op not in ("all", "any"):
            raise Undecided("`all` and `any` alternate over infinite domains")
        is_set = not (term.domain is REALS or is_call(term.domain, "vec", "mat") or is_number(term.var))
        if is_set and (shape := self.of(term.domain)).op == "hull":
            point, guard = self.mixture(shape.args[0].items)
            inner = self.given(term.var, point)
        else:
            inner = self.given(term.var, self.unknown(term.var.sort))
            guard = inner.of(member(term.var, term.domain))
        guard = conj(guard, inner.of(term.condition, False))
        return (implies if sign else conj)(guard, inner.of(term.body, sign))

    def mixture(self, corners: tuple[Any, ...]) -> tuple[Any, Term]:
        """Any point of a hull, and what must hold of its weights."""
        weights = [self.unknown(Sort("real")) for _ in corners]
        point = entrywise(lambda *values: total([w * value for w, value in zip(weights, values)]), *corners)
        return point, conj(*(le(0, weight) for weight in weights), eq(total(weights), 1))

    def _fold(self, term: Bind, sign: Sign) -> Any:
        if not term.domain.free.isdisjoint(self.opened):
            raise Undecided(f"the range of {term} is open")
        outer = {var: value for var, value in self.opened.items() if var is not term.var}
        domain = self.scope.value(term.domain)
        self.scope.run.spend(len(domain))
        members = map(fmpq, domain) if isinstance(domain, range) else domain
        inners = [replace(self, scope=self.scope.inner({term.var: each}), opened=outer) for each in members]
        if not term.condition.free.isdisjoint(outer):
            raise Undecided(f"the condition of {term} is open")
        bodies = [inner.of(term.body, sign) for inner in inners if inner.scope.value(term.condition)]
        match term.op:
            case "seq":
                return Sequence(domain.start, tuple(bodies))
            case "sum":
                return total(bodies)
            case "prod":
                return reduce(Term.__mul__, [ONE, *bodies])
            case "all" | "any":
                return (conj if term.op == "all" else disj)(*bodies)
            case "min" | "max" if bodies:
                return App(term.op, tuple(bodies))
        raise Undecided(f"{term} is out of reach at an open point")


def total(terms: list[Term]) -> Term:
    return reduce(Term.__add__, terms) if terms else ZERO


def entrywise(combine: Any, *values: Any) -> Any:
    if isinstance(values[0], Sequence):
        return Sequence(values[0].low, tuple(entrywise(combine, *row) for row in zip(*(v.items for v in values))))
    if isinstance(values[0], Closure | ConvexSet):
        raise Undecided("a function or a set that depends on an open point")
    return combine(*values)


def flat(value: Any) -> list[Any]:
    return [part for item in value.items for part in flat(item)] if isinstance(value, Sequence) else [value]


def in_values(stated: Property) -> Term:
    """The meaning, in a form that is easier to decide. Any function that can be written is measurable.

    So convexity at midpoints is convexity, and on the whole space L-smoothness is convexity of `L*|x|^2/2 ± f`.
    """
    op, f, constant, domain = stated
    x, y = (point_in(domain, name, stated.formula) for name in "xy")
    distance = square(minus(x, y))
    if op in ("convex", "concave", "strongly_convex"):
        pair = below_chord(stated, x, y, HALF)
    elif op == "lipschitz":
        pair = conj(
            disj(le(0, constant), eq(distance, 0)), le(square(minus(at(f, x), at(f, y))), constant**2 * distance)
        )
    elif op == "smooth" and (domain is REALS or is_call(domain, "vec")):
        pair = le(app("abs", at(f, x) + at(f, y) - 2 * at(f, between(x, y, HALF))), constant * distance / 4)
    elif (definition := meaning(stated)) is not None:
        return definition
    else:
        raise Undecided("continuity is out of reach at an open point")
    return forall(x, domain, forall(y, domain, pair))
