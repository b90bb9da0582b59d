"""Closed forms that may answer a derivation, the likeliest first, each with its working. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import sympy
from sympy import Expr

from verify.derive.algebra import SignedSymbols
from verify.derive.places import CriticalPoint, bounds_in, clipped, edges, places
from verify.derive.roots import Root, roots
from verify.evaluate import exact
from verify.evaluate.errors import Undecided, Undefined
from verify.kernel.derivations import Escape
from verify.language.claims import Derivation, Problem
from verify.language.definedness import defined
from verify.language.logic import comparison, conjuncts, eq
from verify.language.sorts import is_integer
from verify.language.terms import App, Num, Term, app
from verify.symbolic import Untranslatable

Line: TypeAlias = tuple[str, Term | None]  # what is done, and the formula that results


@dataclass(frozen=True)
class Guess:
    value: Term | None  # None if every constant seems to fail, at `escape`
    working: tuple[Line, ...]
    escape: Escape | None = None


def solutions(setting: Problem, derivation: Derivation) -> Iterator[Guess]:
    var, target = derivation.var, derivation.target
    algebra = SignedSymbols(setting, [var], [derivation.side], [target])
    x = algebra.expression(var)
    for equation in conjuncts(target):
        if not (sides := comparison(equation)):
            continue
        left, right = map(algebra.expression, sides[1:])
        for root in roots(left - right, x):
            with suppress(Untranslatable):
                value = algebra.tidy(root.value)
                working = [("Solve", equation), *stages(algebra, root), ("So", eq(var, algebra.term(value)))]
                if left.has(x) and right.has(x):
                    common = min((algebra.tidy(side.subs(x, value)) for side in (left, right)), key=sympy.count_ops)
                    working.append(("Both sides are then", algebra.term(common)))
                yield from typed(var, algebra.term(value), working)


def optimisers(setting: Problem, derivation: Derivation) -> Iterator[Guess]:
    var, side, target = derivation.var, derivation.side, derivation.target
    algebra = SignedSymbols(setting, [var], [side, defined(target)], [target])
    x, function = algebra.expression(var), algebra.expression(target)
    bounds = bounds_in(algebra, side, defined(target))
    verb, noun = ("Minimise", "minimum") if derivation.kind == "minimizing" else ("Maximise", "maximum")

    def guess(value: Expr, *lines: Line) -> Iterator[Guess]:
        with suppress(Untranslatable):
            term = algebra.term(value)
            working = [(f"{verb} over {var}", target), *lines, ("So", eq(var, term))]
            if not is_integer(var) and not value.has(sympy.Min, sympy.Max, sympy.Piecewise):
                working.append((f"The {noun} is", algebra.term(algebra.tidy(function.subs(x, value)))))
            yield from typed(var, term, working)

    for part in conjuncts(side):
        match part:
            case App("in", (element, App("set", listed))) if element is var:
                for value in listed:
                    yield from guess(algebra.expression(value), ("Compare the listed values", None))
    found = []
    for place in places(algebra, function, x, bounds):
        if place.kind != "open":
            found.append(place)
            yield from guess(place.value, *finding(algebra, place, var))
    stationary = [place for place in found if place.kind == "stationary"]
    ends = [place for place in edges(algebra, x, bounds) if place.kind == "edge"]
    for place in stationary:
        for value in clipped(place.value, ends):
            yield from guess(value, *finding(algebra, place, var), ("Keep that point within the range", None))
    cases = [(place.value, _on_its_piece(place, x)) for place in stationary if place.needs]
    for place in found:
        if cases and place.kind != "stationary":
            lines = [line for each in stationary for line in finding(algebra, each, var)[:1]]
            note = ("Take the stationary point that lies on its own piece, or else the corner", None)
            yield from guess(sympy.Piecewise(*cases, (place.value, True)), *lines, note)


def _on_its_piece(place: CriticalPoint, x: sympy.Symbol) -> sympy.Basic:
    return sympy.And(*(sympy.factor(need.gap.subs(x, place.value)) > 0 for need in place.needs))


def finding(algebra: SignedSymbols, place: CriticalPoint, var: Term) -> list[Line]:
    """The working that leads to a place."""
    with suppress(Untranslatable):
        if place.root and place.slope is not None:
            slope = sympy.Add(*map(algebra.tidy, sympy.Add.make_args(place.slope)))
            return [(f"Set the derivative in {var} to zero", eq(algebra.term(slope), 0)), *stages(algebra, place.root)]
    if place.kind == "kink":
        return [(f"Take {var} at the corner between two smooth pieces", None)]
    return [(f"Take {var} at the end of its range", None)] if place.kind == "edge" else []


def stages(algebra: SignedSymbols, root: Root) -> list[Line]:
    with suppress(Untranslatable):
        return [("Rearrange", eq(*(algebra.term(algebra.tidy(side)) for side in stage))) for stage in root.stages]
    return []


def evaluated(term: Term) -> Term:
    """The number, if the term is plainly rational."""
    with suppress(Undefined, Undecided):
        if not term.free and isinstance(number := exact.value(term, {}), Num):
            return number
    return term


def typed(var: Term, value: Term, working: list[Line], escape: Escape | None = None) -> Iterator[Guess]:
    """The guess itself; for an integer, the integers beside it."""
    if is_integer(value) or not is_integer(var):
        yield Guess(value, tuple(working), escape)
        return
    for rounded in app("ceil", value), app("floor", value), app("floor", value) + 1, app("ceil", value) - 1:
        rounded = evaluated(rounded)
        yield Guess(rounded, (*working, (f"{var} is an integer", eq(var, rounded))), escape)
