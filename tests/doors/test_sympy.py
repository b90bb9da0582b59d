"""A formula from SymPy is checked as its author meant it, or refused."""

import math

import numpy as np
import pytest
import sympy
from sympy import Dummy, Eq, Rational, Sum, Symbol

import verify

a, b, c = sympy.symbols("a b c", positive=True)
x = Symbol("x", real=True)
k, n = sympy.symbols("k n", integer=True)


@pytest.mark.parametrize(
    ("formula", "options", "verdict"),
    [
        ((a * b) ** 0.5 <= 0.5 * (a + b), {}, "proved"),
        (Eq(0.1 * x, x / 10, evaluate=False), {}, "proved"),
        (Eq(2.0**-60 * x, x / 2**60, evaluate=False), {}, "proved"),
        (Symbol(r"\hat{\theta}") ** 3 >= 1, {"assume": r"$\hat{\theta} \ge 1$"}, "proved"),
        (Symbol("x_{t+1}") <= Symbol("x_{t-1}"), {}, "refuted"),
        (Symbol(r"\|w\|") > 0, {"assume": "w > 0"}, "refuted"),
        (Symbol(r"\pi") > 3, {}, "refuted"),
        (Dummy() <= Dummy(), {}, "refuted"),
        (Symbol("δ") ** 2 >= Symbol("δ"), {"let": "delta: int"}, "proved"),
        (Eq(Sum(k * Symbol("k"), (k, 1, 2)), 5), {}, "refuted"),
        (Eq(Sum(Symbol("δ") * Symbol("delta"), (Symbol("δ"), 1, 2)), 5), {}, "refuted"),
        (Eq(Sum(Symbol("e") * sympy.E, (Symbol("e"), 1, 2)), 5, evaluate=False), {}, "refuted"),
        (Eq(Sum(Sum(k * Symbol("k"), (k, 1, 2)), (Symbol("k"), 1, 2)), 9), {}, "proved"),
        ("x > 0  # plainly\n and x < 0", {"assume": "x > 1"}, "refuted"),
    ],
)
def test_the_meaning_is_kept(formula, options, verdict):
    assert verify.check(formula, **options).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ((a * b * c) ** (1 / 3) <= (a + b + c) / 3, {}, r"float 0.3333.*Rational\(1, 3\)"),
        (x * np.float32(1 / 3) <= 1, {}, "float 0.3333"),
        (x * sympy.Float(1 / 3, 30) <= 1, {}, "float 0.3333"),
        (x * (1 + 1e-15) <= x, {}, "float"),
        (x <= math.pi, {}, "float 3.14"),
        (Symbol("δ") <= Symbol("delta"), {}, "both named delta"),
        (Symbol(r"\delta") <= Symbol("delta"), {}, "both named delta"),
        (Dummy("x") <= Dummy("x"), {}, "both named x"),
        (Symbol("a") > 0, {"assume": a > 1}, "both named a"),
        (Symbol("z", complex=True) ** 2 >= 0, {}, "complex"),
        (Symbol("z", extended_real=True) > 0, {}, "infinite"),
        (Eq(Symbol("A", commutative=False), 1, evaluate=False), {}, "commutative=False"),
        (Symbol("p", prime=True) > 2, {}, "prime=True"),
        (Sum(k * x, (k, 5, 2)) >= 0, {}, "backwards"),
        ("a^3 > 0", {"assume": a > 0}, "already evaluated"),
        (x > 0, {"assume": {x > 1: False}}, "dictionary"),
    ],
)
def test_what_would_change_its_meaning_is_refused(formula, options, message):
    with pytest.raises(verify.InputError, match=message):
        verify.check(formula, **options)


def test_limits_that_may_cross_get_a_warning():
    with pytest.warns(verify.ClaimWarning, match="where n < 0, the range of k is empty"):
        verify.check(Sum(k**2, (k, 1, n)) >= x, only="search")


def test_a_closed_form_keeps_its_symbols_as_they_are():
    assert verify.closed_form(n, minimizing=(n - Rational(1, 3)) ** 2).value == 0
    estimate, truth = Symbol(r"\hat{\theta}"), Symbol("θ")
    assert verify.closed_form(estimate, minimizing=(estimate - truth) ** 2).value == truth
