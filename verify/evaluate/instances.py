"""The values at which to try a formula that is quantified over all reals or all integers.

Where the formula compares piecewise rational functions of the variable, its truth and its definedness can change only
at the roots of some polynomials. Those roots and a value in each gap between them then stand for every value.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key
from itertools import combinations, pairwise, product
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from verify.evaluate import arithmetic
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.reals import Number
from verify.evaluate.values import Value
from verify.language.logic import COMPARISONS
from verify.language.terms import INTS, REALS, App, Bind, Term, Var

Ratio: TypeAlias = tuple[fmpq_poly, fmpq_poly]

MAX_DEGREE = 40
MAX_PIECES = 64
_ONE = fmpq_poly([1])
_SIZES = [fmpq(n) for n in (1, 2, 3, 4, 5, 10, 100, 10**6)]
_FRACTIONS = [fmpq(1, 2), fmpq(3, 2), fmpq(1, 10), fmpq(1, 1000)]


def instances(binder: Bind, evaluate: Callable[[Term], Value]) -> tuple[list[Number], bool]:
    """Values of the binder's variable, and whether they stand for all."""
    if binder.domain not in (REALS, INTS):
        return [], False
    whole = binder.domain is INTS
    breaks = _Breaks(binder.var, evaluate)
    for formula in binder.condition, binder.body:
        breaks.pieces(formula)
    roots = sorted(breaks.roots(), key=cmp_to_key(arithmetic.compare)) or [arithmetic.ZERO]
    values: list[Number]
    if whole:
        values = [arithmetic.floor(root) + step for root in roots for step in (0, 1, -1)]
    else:
        middles = [arithmetic.multiply(arithmetic.add(a, b), arithmetic.HALF) for a, b in pairwise(roots)]
        values = [arithmetic.floor(roots[0]) - 1, arithmetic.floor(roots[-1]) + 1, *middles, *roots]
    if not breaks.complete:
        sizes = _SIZES if whole else _SIZES + _FRACTIONS
        values = [arithmetic.ZERO, *sizes, *(-size for size in sizes), *values]
    return list(dict.fromkeys(values)), breaks.complete


class _Breaks:
    """Collects polynomials such that, where none of them changes sign, each term is one of its pieces throughout."""

    def __init__(self, var: Var, evaluate: Callable[[Term], Value]) -> None:
        self.var, self.evaluate = var, evaluate
        self.polynomials: list[fmpq_poly] = []
        self.complete = True
        self.known: dict[Term, list[Ratio]] = {var: [(fmpq_poly([0, 1]), _ONE)]}

    def pieces(self, term: Term) -> list[Ratio]:
        if term not in self.known:
            try:
                found = self.split(term) if self.var in term.free else self.constant(term)
                if len(found) > MAX_PIECES or any(part.degree() > MAX_DEGREE for ratio in found for part in ratio):
                    raise Undecided
            except Undecided:
                found, self.complete = [], False
            self.known[term] = found
        return self.known[term]

    def constant(self, term: Term) -> list[Ratio]:
        try:
            value = self.evaluate(term)
        except Undefined:
            return []
        if not isinstance(value, fmpq | bool):
            raise Undecided
        return [(fmpq_poly([value]), _ONE)] if isinstance(value, fmpq) else []

    def split(self, term: Term) -> list[Ratio]:
        if not isinstance(term, App):
            raise Undecided
        parts = [self.pieces(arg) for arg in term.args]
        match term.op, parts:
            case "not" | "and" | "or" | "implies" | "chain", _:
                return []
            case "if", [_, then, otherwise]:
                return then + otherwise
            case op, _ if op in (*COMPARISONS, "min", "max"):
                for first, second in combinations(parts, 2):
                    self.polynomials += [a * d - c * b for (a, b), (c, d) in product(first, second)]
                return [] if op in COMPARISONS else [ratio for part in parts for ratio in part]
            case "neg", [inner]:
                return [(-a, b) for a, b in inner]
            case "abs", [inner]:
                self.polynomials += [a for a, _ in inner]
                return inner + [(-a, b) for a, b in inner]
            case "add" | "sub", [left, right]:
                sign = 1 if term.op == "add" else -1
                return [(a * d + sign * c * b, b * d) for (a, b), (c, d) in product(left, right)]
            case "mul", [left, right]:
                return [(a * c, b * d) for (a, b), (c, d) in product(left, right)]
            case "div", [left, right]:
                self.polynomials += [c for c, _ in right]
                return [(a * d, b * c) for (a, b), (c, d) in product(left, right)]
            case "pow", [base, [(power, _)]] if self.var not in term.args[1].free and power[0].q == 1:
                count = int(power[0].p)
                if abs(count) <= MAX_DEGREE:
                    self.polynomials += [a for a, _ in base if count < 0]
                    return [(a**count, b**count) if count >= 0 else (b**-count, a**-count) for a, b in base]
        raise Undecided

    def roots(self) -> list[Number]:
        factors = {
            tuple(factor.coeffs()): factor for each in self.polynomials if each for factor, _ in each.factor()[1]
        }
        return [root for factor in factors.values() for root in self.real_roots(factor)]

    def real_roots(self, irreducible: fmpq_poly) -> list[Number]:
        match irreducible.coeffs():
            case [b, a]:
                return [-b / a]
            case [c, b, a]:
                middle = -b / (2 * a)
                if middle**2 < c / a:
                    return []
                radius = arithmetic.call("sqrt", middle**2 - c / a)
                return [arithmetic.subtract(middle, radius), arithmetic.add(middle, radius)]
        roots: list[Any] = irreducible.numer().complex_roots()  # with multiplicities, which the stubs leave out
        real = [root.real for root, _ in roots if root.imag.contains(0)]
        self.complete &= not real  # such roots have no closed form here, but values beside them are worth a try
        return [fmpq((root.mid().fmpq() * 1024).floor(), 1024) for root in real]
