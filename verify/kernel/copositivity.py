"""A rational function of nonnegative variables is nonnegative if, in each cell of a subdivision, its coefficients are.

`x^2 - x*y + y^2` is `x^2 + x*y + y^2` after `x := x + y`, which covers `x >= y`, and likewise after `y := y + x`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

from flint import fmpz_mpoly_ctx

from verify.budget import spend
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.logic import conj, eq, implies, le, ne
from verify.language.sorts import is_number
from verify.language.terms import App, Num, Term, Var, is_call, subterms, variables

Polynomial: TypeAlias = Any  # FLINT's, with integer coefficients
Step: TypeAlias = tuple[int, ...]  # () ends a cell, and (i, j) splits it along `x[i] == x[j]`
Unit: TypeAlias = tuple[Term, tuple[Term, ...]]  # a term that equals 1, and the variables whose degree it evens out

MOST_TERMS, MOST_PRODUCTS, MOST_EXPONENT = 40_000, 20_000_000, 64


@rule
def copositive(term: Term, units: Sequence[Unit], steps: Sequence[Step]) -> Theorem:
    """The steps list the subdivision, each cell before its parts."""
    cells = [sign_polynomial(term, units)]
    for step in steps:
        if not cells or len(set(step)) != len(step) or not set(step) <= set(range(cells[-1].context().nvars())):
            raise Refused("this is no subdivision")
        cell = cells.pop()
        match step:
            case () if negatives(cell) == 0:
                pass
            case (i, j):
                cells += [shifted(cell, j, i), shifted(cell, i, j)]
            case _:
                raise Refused("a coefficient is negative")
    if cells:
        raise Refused("the subdivision leaves out a cell")
    return grant(implies(conj(*conditions(term, units)), le(0, term)))


def conditions(term: Term, units: Sequence[Unit]) -> list[Term]:
    ones = [unit for unit, _ in units]
    return [*(le(0, var) for var in variables(term, *ones)), *divisible(term, *ones), *(eq(one, 1) for one in ones)]


def divisible(*terms: Term) -> Iterator[Term]:
    """That no divisor is 0."""
    for part in subterms(*terms):
        if is_call(part, "div") and not (isinstance(part.args[1], Num) and part.args[1].value):
            yield ne(part.args[1], 0)


def sign_polynomial(term: Term, units: Sequence[Unit]) -> Polynomial:
    """Under the conditions, the term is nonnegative where this is."""
    names = variables(term, *(unit for unit, _ in units))
    result = _sign_of(*fraction(term, names))
    for unit, scaled in units:
        above, below = fraction(unit, names)
        if negatives(below):
            raise Refused("the denominator of a unit must be plainly positive")
        result = _evened(result, above, below, [place for place, var in enumerate(names) if var in scaled])
    return _sign_of(result) if units else result


def fraction(term: Term, names: Sequence[Var]) -> tuple[Polynomial, Polynomial]:
    """The numerator and denominator, in lowest terms. The latter is not 0 where no divisor is."""
    ring = fmpz_mpoly_ctx.get(("x", max(len(names), 1)), "lex")

    @cache
    def reduced(part: Term) -> tuple[Polynomial, Polynomial]:
        above, below = unreduced(part)
        if below.is_zero():
            raise Refused("a divisor is always 0")
        spend(10 + 2 * (len(above) + len(below)))
        common = above.gcd(below) * (1 if below.leading_coefficient() > 0 else -1)
        return above / common, below / common

    def unreduced(part: Term) -> tuple[Polynomial, Polynomial]:
        match part:
            case Num(value):
                return ring.constant(value.numerator), ring.constant(value.denominator)
            case Var() if is_number(part) and not part.sort.chance:
                return ring.gen(names.index(part)), ring.constant(1)
            case App("neg", (inner,)):
                a, b = reduced(inner)
                return -a, b
            case App("pow", (base, Num(n))) if n.denominator == 1 and 1 <= n <= MOST_EXPONENT:
                a, b = reduced(base)
                return _product(*[a] * int(n)), _product(*[b] * int(n))
            case App("add" | "sub" | "mul" | "div" as op, (left, right)):
                (a, b), (c, d) = reduced(left), reduced(right)
                if op in ("mul", "div"):
                    return (_product(a, c), _product(b, d)) if op == "mul" else (_product(a, d), _product(b, c))
                return _product(a, d) + _product(c if op == "add" else -c, b), _product(b, d)
        raise Refused(f"{part} is no rational function of variables")

    return reduced(term)


def _product(first: Polynomial, *rest: Polynomial) -> Polynomial:
    for factor in rest:
        spend(len(first) * len(factor) // 50)
        if len(first) * len(factor) > MOST_PRODUCTS or len(first := first * factor) > MOST_TERMS:
            raise Refused("a polynomial is too large")
    return first


def _sign_of(*polynomials: Polynomial) -> Polynomial:
    """Their product, less its squares and the factors that are plainly nonnegative."""
    kept = [polynomials[0].context().constant(1)]
    for polynomial in polynomials:
        spend(10 * len(polynomial))
        constant, factors = polynomial.factor_squarefree()
        kept[0] *= (constant > 0) - (constant < 0)
        kept += [factor for factor, times in factors if times % 2 and negatives(factor)]
    return _product(*kept)


def _evened(polynomial: Polynomial, above: Polynomial, below: Polynomial, places: list[int]) -> Polynomial:
    """Where `above == below > 0`, any term may be multiplied by `above` and the others by `below`."""

    def degree(exponents: Sequence[int]) -> int:
        return sum(int(exponents[place]) for place in places)

    ring, gain = polynomial.context(), degree(above.monomial(0)) - degree(below.monomial(0)) if above else 0
    if not gain:
        raise Refused("a unit must have a degree")
    spend(3 * len(polynomial))
    layers: defaultdict[int, dict[tuple[int, ...], Any]] = defaultdict(dict)
    for exponents, coefficient in polynomial.terms():
        layers[degree(exponents) // gain][exponents] = coefficient
    low, high = min(layers, default=0), max(layers, default=0)
    padded = (_product(ring.from_dict(layers[n]), *[above] * (high - n), *[below] * (n - low)) for n in layers)
    return sum(padded, ring.constant(0))


def negatives(polynomial: Polynomial) -> int:
    spend(5 + len(polynomial) // 6)
    return sum(coefficient < 0 for coefficient in polynomial.coeffs())


def shifted(polynomial: Polynomial, i: int, j: int) -> Polynomial:
    """After `x[i] := x[i] + x[j]`, which covers `x[i] >= x[j]`."""
    images = list(polynomial.context().gens())
    images[i] += images[j]
    image = polynomial.compose(*images)
    spend(30 + len(image) * (10 + int(max(0, polynomial.degrees()[i]))) // 40)
    if len(image) > MOST_TERMS:
        raise Refused("a polynomial is too large")
    return image
