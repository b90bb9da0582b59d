"""SymPy's answers in the form that a person would write. The result is a guess like any other, and is checked."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Expr


def tidy(expression: Expr, is_negative: Callable[[Expr], bool]) -> Expr:
    """The shortest of a few equal forms. Each sum and logarithm in it is written so that it is positive."""
    if expression.is_Atom or expression.has(sympy.Piecewise):
        return expression
    tidier = _Tidier(is_negative)
    plain = tidier.visit(expression)
    merged = tidier.visit(sympy.powsimp(sympy.expand(plain, log=False)))
    cancelled = tidier.oriented(sympy.factor(plain)) if plain.is_rational_function() else plain
    return min(plain, merged, cancelled, key=sympy.count_ops)


class _Tidier:
    def __init__(self, is_negative: Callable[[Expr], bool]) -> None:
        self.is_negative = is_negative

    def visit(self, node: Expr) -> Expr:
        if node.is_Atom:
            return node
        node = node.func(*map(self.visit, node.args))
        if node.is_Add:
            return min(self.factored(node), node, key=sympy.count_ops)
        if node.is_Mul:
            return self.product(sympy.powsimp(self.oriented(node), combine="exp"))
        if node.is_Pow and not node.exp.is_Integer:
            base = self.oriented(sympy.factor(node.base) if node.base.is_rational_function() else node.base)
            if base.is_Add or not base.could_extract_minus_sign():
                return self.product(base, node.exp)
        if isinstance(node, sympy.log):
            inner = self.oriented(sympy.factor(node.args[0])) if node.args[0].is_Mul else node.args[0]
            fraction = sympy.denom(inner) != 1
            return -sympy.log(1 / inner) if fraction and self.is_negative(node) else sympy.log(inner)
        if isinstance(node, sympy.Abs):
            return next((-inner for inner in (node.args[0], -node.args[0]) if self.is_negative(inner)), node)
        return node

    def factored(self, total: Expr) -> Expr:
        if total.is_rational_function():
            return self.oriented(sympy.factor(total))
        first, *others = total.args
        if any(not power.exp.is_Number for power in first.atoms(sympy.Pow)):  # at an optimum, the terms are alike
            ratios = [self.visit(other / first) for other in others]
            if all(ratio.is_rational_function() for ratio in ratios):
                return first * self.oriented(sympy.factor(1 + sum(ratios)))
        return self.oriented(sympy.together(total))

    def product(self, product: Expr, exponent: Expr = sympy.S.One) -> Expr:
        return sympy.Mul(*(self.power(factor, exponent) for factor in sympy.Mul.make_args(product)))

    def power(self, factor: Expr, exponent: Expr) -> Expr:
        if factor.is_Rational and factor.q != 1 and not exponent.is_Integer:
            return self.power(sympy.Integer(factor.p), exponent) * self.power(sympy.Integer(factor.q), -exponent)
        base, inner = factor.as_base_exp()
        if inner.is_even and not exponent.is_Integer and not self.is_negative(-base):
            return factor**exponent
        return base ** self.oriented(sympy.factor(inner * exponent))

    def oriented(self, product: Expr) -> Expr:
        if not product.is_Mul and not product.is_Pow:
            return product
        sign, factors = 1, []
        for factor in sympy.Mul.make_args(product):
            base, exponent = factor.as_base_exp()
            if base.is_Add and exponent.is_Integer and self.is_negative(base):
                sign, factor = sign * (-1) ** exponent, (-base) ** exponent
            factors.append(factor)
        sums = [factor for factor in factors if factor.is_Add and not self.is_negative(-factor)]
        if sums and sympy.Mul(sign, *factors).as_coeff_Mul()[0] < 0:  # a sum of either sign can take the minus
            sign, factors[factors.index(sums[0])] = -sign, -sums[0]
        return sympy.Mul(sign, *factors)
