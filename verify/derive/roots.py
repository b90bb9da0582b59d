"""Candidate roots of an expression. Some may be spurious and some may be missed: each is checked later.

Most equations of theory papers balance two terms, such as `lam^(2r)` and `lam^(-q)/n`. Those are solved by peeling
functions off the unknown, which is quick, copes with symbolic exponents and leaves working to show. The rest go to
`sympy.solve`.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol


@dataclass(frozen=True)
class Root:
    value: Expr
    stages: tuple[tuple[Expr, Expr], ...] = ()  # the sides of the simpler equations that lead to it


def roots(expression: Expr, x: Symbol) -> list[Root]:
    """Where `expression` may be zero."""
    if not expression.has(x):
        return []
    found = _peeled(expression, x)
    if found is None:
        factors = [part for part in sympy.Mul.make_args(_numerator(expression)) if part.has(x)]
        found = [root for part in factors for root in _of_factor(part, x)]
    real = (root for root in found if not root.value.has(sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo))
    return list({root.value: root for root in real}.values())


def _numerator(expression: Expr) -> Expr:
    return sympy.factor(sympy.numer(sympy.together(expression)))


def _of_factor(factor: Expr, x: Symbol) -> list[Root]:
    if (found := _peeled(factor, x)) is not None:
        return found
    try:
        return [
            Root(value) for value in sympy.solve(factor, x, check=False, simplify=False, cubics=False, quartics=False)
        ]
    except NotImplementedError:
        return []


def _peeled(expression: Expr, x: Symbol) -> list[Root] | None:
    """The roots of a sum of at most two kinds of term in x; None for anything else."""
    for form in (expression, sympy.expand(expression, multinomial=False, power_exp=False)):
        kinds: dict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
        for term in sympy.Add.make_args(form):
            coefficient, kind = term.as_independent(x, as_Add=False)
            kinds[sympy.powsimp(kind)] += coefficient
        match sorted(kinds.items(), key=lambda item: (item[0] == 1, sympy.default_sort_key(item[0]))):
            case [(kind, _)]:
                found = _inverted(kind, sympy.S.Zero, x)
            case [(first, a), (second, b)]:
                found = _inverted(sympy.powsimp(first / second), -b / a, x)
            case _:
                found = None
        if found is not None:
            return found
    return None


def _inverted(left: Expr, right: Expr, x: Symbol) -> list[Root] | None:
    """The solutions of `left == right`, where only the left side holds x."""
    if left == x:
        return [Root(right)]
    base, exponent = left.as_base_exp()
    if isinstance(left, sympy.log):
        inner, values = left.args[0], [sympy.exp(right)]
    elif isinstance(left, sympy.Abs):
        inner, values = left.args[0], [right, -right]
    elif not base.has(x):
        inner, values = exponent, [sympy.log(right) / sympy.log(base)]
    elif exponent == 1 or exponent.has(x):
        return None
    elif exponent.could_extract_minus_sign():
        return _inverted(base**-exponent, 1 / right, x)
    else:
        root = right ** (1 / exponent)
        if exponent.is_odd and not base.is_positive:
            root = sympy.Piecewise((-((-right) ** (1 / exponent)), right < 0), (root, True))
        inner, values = base, [root, -root] if exponent.is_even and not base.is_positive else [root]
    found = (root for value in values for root in ([Root(value)] if inner == x else roots(inner - value, x)))
    return [Root(root.value, ((left, right), *root.stages)) for root in found]
