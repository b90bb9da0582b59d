"""An identity that makes an inequality plain: its gap as a product, or a sum of products, of signed factors."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice
from math import prod
from typing import Any

import sympy
from sympy import Expr

from verify.explanations.notation import MIRRORED
from verify.explanations.setting import Backdrop, weights
from verify.explanations.steps import Chained, ChainLink, Reason
from verify.language.logic import body_at, comparison, le
from verify.language.terms import ZERO, App, Bind, Term, app, is_call

_MOST_UNKNOWNS, _HIGHEST_DEGREE, _MOST_OPERATIONS = 6, 6, 150
_MOST_PRODUCTS, _MOST_FACTORS, _MOST_TERMS = 4000, 3, 7


def certificate(setting: Backdrop, goal: Term) -> Chained | None:
    sides = comparison(goal)
    if not sides or sides[0] not in ("le", "lt"):
        return None
    op, small, large = sides
    notation = setting.notation
    gap = _with_last_terms(setting, notation.gap(small, large))
    if sympy.count_ops(gap) > _MOST_OPERATIONS:
        return None
    squared, back = _without_roots(gap)
    factors: list[Expr] = []
    hard: list[Expr] = []
    for factor in sympy.Mul.make_args(sympy.factor(sympy.together(gap.xreplace(squared)))):
        base, exponent = factor.as_base_exp()
        if not exponent.is_odd or _is_nonnegative(setting, base.xreplace(back)):
            factors.append(factor)
        elif _is_nonnegative(setting, -base.xreplace(back)):
            factors += [(-base) ** exponent, sympy.S.NegativeOne]
        else:
            hard.append(factor)
    constant = sympy.Mul(*(factor for factor in factors if factor.is_Rational))
    factors = [factor for factor in factors if not factor.is_Rational]
    if hard:
        if any(factor.is_Pow for factor in hard):
            return None
        if (total := _sum_of_products(setting, constant * sympy.Mul(*hard), squared, back)) is None:
            return None
        factors, constant = [*factors, total], sympy.S.One
    if constant <= 0 or not hard and len(factors) == 1 and factors[0].is_Add:
        return None
    shown = notation.term(_product(constant, [factor.xreplace(back) for factor in factors]))
    if notation.length(shown) > 3 * notation.length(goal) + 30:
        return None
    why = Reason(
        f"since each {'term' if hard else 'factor'} is nonnegative" if op == "le" else "by the signs of its parts"
    )
    if not shown.free or is_call(shown, "pow") and op == "le":
        why = Reason()
    if large is ZERO:
        return Chained(small, (ChainLink("eq", -shown), ChainLink(op, ZERO, why)))
    difference = large if small is ZERO else large - small
    return Chained(difference, (ChainLink("eq", shown), ChainLink(MIRRORED[op], ZERO, why)))


def _with_last_terms(setting: Backdrop, gap: Expr) -> Expr:
    """`S(k) - S(k - 1)` for the last term of a sum S, where the gap has all three."""
    notation = setting.notation
    for total in (notation.term(symbol) for symbol in sorted(gap.free_symbols, key=str)):
        match total:
            case Bind("sum", var, App("range", (low, high)), condition, body):
                shorter = notation.expansion(Bind("sum", var, app("range", low, high - 1), condition, body))
                last = notation.expansion(body_at(total, high))
                if shorter.is_Symbol and gap.has(shorter) and gap.has(last) and last.free_symbols:
                    gap = gap.subs(last, notation.expansion(total) - shorter)
    return gap


def _without_roots(expr: Expr) -> tuple[dict[Expr, Expr], dict[Expr, Expr]]:
    """A change of variables that makes each square root a symbol, and the change back."""
    roots = (power for power in expr.atoms(sympy.Pow) if power.exp.is_Rational and power.exp.q == 2)
    squared: dict[Expr, Expr] = {}
    back: dict[Expr, Expr] = {}
    for base in sorted({power.base for power in roots}, key=lambda base: (sympy.count_ops(base), str(base))):
        radicand, root = base.xreplace(squared), sympy.Symbol(f"root of {base}", positive=True)
        for term in sorted(sympy.Add.make_args(radicand), key=str):
            c, symbol = term.as_coeff_Mul()
            if symbol.is_Symbol and not (radicand - term).has(symbol):
                change = {symbol: (root**2 - (radicand - term)) / c}
                squared = {old: new.xreplace(change) for old, new in squared.items()} | change
                back[root] = sympy.sqrt(base)
                break
    return squared, back


def _is_nonnegative(setting: Backdrop, expr: Expr) -> bool:
    """At a glance: the standard of what is routine would also pass a square that is multiplied out."""
    if expr.is_number:
        return bool(expr >= 0)
    terms = sympy.Add.make_args(expr)
    formula = le(0, setting.notation.term(expr))
    if not setting.shows(formula):
        return False
    if all(setting.shows(le(0, setting.notation.term(term))) for term in terms):
        return True
    return setting.is_routine(formula) if len(terms) <= 2 else len(terms) <= 3 and setting.is_linear(formula)


def _sum_of_products(setting: Backdrop, gap: Expr, squared: dict[Expr, Expr], back: dict[Expr, Expr]) -> Expr | None:
    """The gap as a combination of squares times hypotheses, by a linear program that prefers few and short terms."""
    try:
        unknowns = sympy.Poly(gap).gens
    except sympy.PolynomialError:
        return None
    given = [unknown for unknown in unknowns if setting.shows(le(0, setting.notation.term(unknown.xreplace(back))))]
    for op, small, large in filter(None, map(comparison, setting.facts)):
        fact = sympy.fraction(sympy.together(setting.notation.gap(small, large).xreplace(squared)))[0]
        if op != "ne" and not fact.is_number and setting.shows(le(0, setting.notation.term(fact.xreplace(back)))):
            given += [fact, -fact] if op == "eq" else [fact]
    ring = sympy.QQ[unknowns].ring
    signed = []
    for fact in dict.fromkeys(given):
        try:
            signed.append(ring.from_expr(sympy.expand(fact)))
        except ValueError:  # it has other unknowns
            continue
    target = ring.from_dict(sympy.Poly(gap).as_dict())
    if len(unknowns) > _MOST_UNKNOWNS or _degree(target) > _HIGHEST_DEGREE:
        return None
    products = list(islice(_products(ring, signed, target), _MOST_PRODUCTS))
    values = [prod(factors, start=root**2) for root, factors in products]
    costs = [1 + 0.1 * sum(map(len, factors)) for _, factors in products]
    if not products or (found := weights(target, *values, costs=costs)) is None:
        return None
    chosen = {at: Fraction(weight).limit_denominator(1000) for at, weight in enumerate(found) if weight > 1e-9}
    terms = []
    for at, weight in chosen.items():
        root, factors = products[at]
        parts = [*(factor.as_expr() for factor in factors), root.as_expr() ** 2]
        terms.append(_product(sympy.Rational(weight), [part.xreplace(back) for part in parts]))
    is_exact = (
        sum((values[at] * sympy.QQ(weight.numerator, weight.denominator) for at, weight in chosen.items()), ring.zero)
        == target
    )
    return sympy.Add(*terms, evaluate=False) if is_exact and len(terms) <= _MOST_TERMS else None


def _product(constant: Expr, factors: list[Expr]) -> Expr:
    """SymPy would multiply the constant into a sum."""
    rest = sympy.Mul(*factors)
    return sympy.Mul(constant, rest, evaluate=False) if rest.is_Add and constant != 1 else constant * rest


def _degree(poly: Any) -> int:
    return max(map(sum, poly), default=0)


def _products(ring: Any, signed: list[Any], target: Any) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Each is what is squared, and the signed factors. The simplest come first."""
    degree = _degree(target)
    is_homogeneous = len(set(map(sum, target))) == 1 and all(len(set(map(sum, each))) == 1 for each in signed)
    monomials = [
        prod(factors, start=ring.one)
        for size in range(degree // 2 + 1)
        for factors in combinations_with_replacement(ring.gens, size)
    ]
    pairs = list(combinations(monomials, 2))
    roots = [*monomials, *(b - a for a, b in pairs), *(a + b for a, b in pairs)]
    roots += (b - 2 * a for pair in pairs[:10] for a, b in (pair, pair[::-1]))
    roots += (2 * a - b - c for a in ring.gens for b, c in combinations(ring.gens, 2) if a not in (b, c))
    for count in range(_MOST_FACTORS + 1):
        for factors in combinations_with_replacement(signed, count):
            room = degree - sum(map(_degree, factors))
            for root in roots:
                fits = {2 * sum(powers) for powers in root} == {room} if is_homogeneous else 2 * _degree(root) <= room
                if fits:
                    yield root, factors
