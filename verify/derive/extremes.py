"""Guesses at a `least` or `greatest` constant: isolate it, then push the other side as far as it goes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import sympy
from sympy import Expr, Symbol

from verify.derive.algebra import SignedSymbols
from verify.derive.finite_ranges import over_finite_ranges
from verify.derive.guesses import Guess, Line, finding, stages, typed
from verify.derive.places import CriticalPoint, Inequality, bounds_in, clipped, edges, places
from verify.derive.roots import roots
from verify.kernel.derivations import Escape
from verify.language.claims import Derivation, Limit, Problem
from verify.language.definedness import defined
from verify.language.logic import admits, body_at, comparison, conjuncts, eq, le, lt
from verify.language.sorts import is_integer
from verify.language.terms import INT, REAL, App, Bind, Term, Var, app, fresh
from verify.symbolic import Untranslatable


@dataclass(frozen=True)
class Demand:
    """One comparison in a property, with the variables and conditions of the `all`s around it."""

    variables: tuple[Var, ...]
    conditions: tuple[Term, ...]
    comparison: Term


@dataclass(frozen=True)
class Peak:
    """What is asked of the constant at a point, or in the limit along a path."""

    height: Expr
    point: dict[Symbol, Expr]
    working: tuple[Line, ...]


def constants(setting: Problem, derivation: Derivation) -> Iterator[Guess]:
    taken = (*setting.variables, derivation.var)
    found: list[Guess] = []
    for demand in _demands(derivation.target, taken, Demand((), (), derivation.target)):
        with suppress(Untranslatable):
            for guess in _Pushing(setting, derivation, demand).guesses():
                found.append(guess)
                yield guess
    yield from over_finite_ranges(setting, derivation)
    yield from _ends_of_range(setting, derivation)
    yield from _worse_of_two(derivation, found)


def _demands(formula: Term, taken: tuple[Var, ...], around: Demand) -> Iterator[Demand]:
    for part in conjuncts(formula):
        match part:
            case Bind("all"):
                var = fresh(part.var, (*taken, *around.variables))
                inside = Demand((*around.variables, var), (*around.conditions, admits(part, var)), part)
                yield from _demands(body_at(part, var), taken, inside)
            case App("implies", (premise, conclusion)):
                yield from _demands(conclusion, taken, replace(around, conditions=(*around.conditions, premise)))
            case _ if comparison(part):
                yield replace(around, comparison=part)


def _ends_of_range(setting: Problem, derivation: Derivation) -> Iterator[Guess]:
    var = derivation.var
    algebra = SignedSymbols(setting, [var], [derivation.side], [])
    for place in edges(algebra, algebra.expression(var), bounds_in(algebra, derivation.side)):
        with suppress(Untranslatable):
            yield from typed(var, algebra.term(place.value), finding(algebra, place, var))


def _worse_of_two(derivation: Derivation, guesses: list[Guess]) -> Iterator[Guess]:
    """Which place asks the most may depend on the parameters."""
    attained = {guess.value: guess for guess in reversed(guesses) if guess.escape and not guess.escape.limit}
    op = "max" if derivation.kind == "least" else "min"
    for first, second in combinations(reversed(attained.values()), 2):
        if first.value and second.value and first.escape and second.escape:
            value = app(op, first.value, second.value)
            pairs = zip(first.escape.values, second.escape.values)
            point = tuple(a if a is b else app("if", eq(value, first.value), a, b) for a, b in pairs)
            working = (*dict.fromkeys(first.working + second.working), ("Both bind", eq(derivation.var, value)))
            yield Guess(value, working, Escape(point))


class _Pushing:
    def __init__(self, setting: Problem, derivation: Derivation, demand: Demand) -> None:
        self.var, self.least, self.demand = derivation.var, derivation.kind == "least", demand
        unknowns = (self.var, *demand.variables)
        whole = any(map(is_integer, demand.variables))
        self.far = fresh(Var("t", INT if whole else REAL), (*setting.variables, *unknowns))  # goes to infinity
        conditions = [derivation.side, *demand.conditions, defined(demand.comparison)]
        self.algebra = SignedSymbols(
            setting, [*unknowns, self.far], [*conditions, lt(0, self.far)], [demand.comparison]
        )
        self.bounds = bounds_in(self.algebra, *(each for each in conditions if self.var not in each.free))

    def guesses(self) -> Iterator[Guess]:
        algebra, variables = self.algebra, self.demand.variables
        smaller, larger = map(algebra.expression, self.demand.comparison.parts)
        for root in roots(larger - smaller, algebra.expression(self.var)):
            threshold = algebra.tidy(root.value)
            for peak in self.peaks(threshold, list(variables), self.bounds):
                with suppress(Untranslatable):
                    asked = algebra.term(threshold)
                    isolated = le(asked, self.var) if self.least else le(self.var, asked)
                    working = [("The property asks", self.demand.comparison), *stages(algebra, root)]
                    yield from self.guess(peak, [*working, (f"Isolate {self.var}", isolated), *peak.working])

    def guess(self, peak: Peak, working: list[Line]) -> Iterator[Guess]:
        values = tuple(self.algebra.term(peak.point[self.algebra.expression(var)]) for var in self.demand.variables)
        escape = Escape(values, Limit(self.far, "oo") if any(self.far in value.free for value in values) else None)
        if peak.height == (sympy.oo if self.least else -sympy.oo):
            yield Guess(None, tuple(working), escape)
            return
        value = self.algebra.term(peak.height)
        yield from typed(self.var, value, [*working, ("So", eq(self.var, value))], escape)

    def peaks(self, height: Expr, variables: list[Var], bounds: list[Inequality]) -> Iterator[Peak]:
        """Fix the variables from the innermost out, so that each place may depend on those further out."""
        if not variables:
            yield Peak(height, {}, ())
            return
        *outer, var = variables
        x = self.algebra.expression(var)
        for value, there, lines in self.choices(height, var, bounds):
            left = [bound.at(x, value) for bound in bounds]
            if there.has(sympy.nan, sympy.zoo) or any(_is_broken(bound) for bound in left):
                continue
            for peak in self.peaks(there, outer, left):
                point = {**peak.point, x: self.algebra.tidy(value.subs(peak.point))}
                yield Peak(peak.height, point, (*lines, *peak.working))

    def choices(self, height: Expr, var: Var, bounds: list[Inequality]) -> Iterator[tuple[Expr, Expr, list[Line]]]:
        """Values of one variable, each with the height there and its working."""
        algebra, x = self.algebra, self.algebra.expression(var)
        if not height.has(x):
            ends = list(edges(algebra, x, bounds))
            inside = [(a.value + b.value) / 2 for a, b in combinations(ends, 2)] + [
                end.value + end.side for end in ends
            ]
            closed = [end.value for end in ends if end.kind == "edge"]
            yield from ((value, height, []) for value in dict.fromkeys([sympy.S.One, *closed, *inside]))
            return
        found = []
        for place in places(algebra, height, x, bounds):
            found.append(place)
            with suppress(Untranslatable):
                if place.kind == "open":
                    yield from self.approached(height, var, place)
                    continue
                rounded = is_integer(var) and place.kind != "edge"
                for value in (sympy.floor(place.value), sympy.ceiling(place.value)) if rounded else (place.value,):
                    yield self.reached(height, var, value, finding(algebra, place, var))
        ends = [place for place in found if place.kind == "edge"]
        for place in found:
            for value in clipped(place.value, ends) if place.kind == "stationary" else ():
                with suppress(Untranslatable):
                    yield self.reached(height, var, value, finding(algebra, place, var))

    def reached(self, height: Expr, var: Var, value: Expr, lines: list[Line]) -> tuple[Expr, Expr, list[Line]]:
        algebra = self.algebra
        there = algebra.tidy(height.subs(algebra.expression(var), value))
        lines = [*lines, ("That is", eq(var, algebra.term(value)))]
        return value, there, [*lines, ("There the bound is", algebra.term(there))]

    def approached(self, height: Expr, var: Var, place: CriticalPoint) -> Iterator[tuple[Expr, Expr, list[Line]]]:
        algebra, far = self.algebra, self.algebra.expression(self.far)
        path = -place.side * far if place.value.is_infinite else place.value + place.side / far
        with suppress(NotImplementedError):
            there = sympy.limit(height.subs(algebra.expression(var), path), far, sympy.oo)
            end = place.value if place.value.is_infinite else algebra.term(place.value)
            if there.has(sympy.oo, -sympy.oo):
                sign = -1 if algebra.is_negative(there.subs({sympy.oo: 1, -sympy.oo: -1})) else 1
                yield path, sign * sympy.oo, [(f"The bound is unlimited as {var} -> {end}", None)]
            else:
                there = algebra.tidy(there)
                yield path, there, [(f"As {var} -> {end} the bound tends to", algebra.term(there))]


def _is_broken(bound: Inequality) -> bool:
    return bool(bound.gap.is_negative or (bound.strict and bound.gap.is_zero))
