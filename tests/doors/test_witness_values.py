"""In Python, a witness's values are numbers."""

import copy
import pickle
from fractions import Fraction

import sympy

import verify
from verify.api.witness_values import as_value
from verify.language.reading import read_term
from verify.language.terms import FALSE, Num, app
from verify.language.typesetting import math


def test_a_counterexample_can_be_put_back_in():
    x, y = sympy.symbols("x δ", positive=True)
    claim = x**2 + y**2 >= 3 * x * y
    result = verify.check(claim)
    witness = result.witness
    a, b = witness.values["x"], witness.values["delta"]
    assert a**2 + b**2 < 3 * a * b
    assert Fraction(a.text) == a
    assert claim.subs(result.substitution(claim)) is sympy.false
    assert sympy.sympify("x**2 + delta**2 - 3*x*delta").subs(witness.values) < 0


def test_each_kind_of_value():
    third, root = (as_value(math(read_term(text))) for text in ("-1/3", "sqrt(2)"))
    assert (third * 3, float(third), third.latex) == (-1, -1 / 3, r"-\frac{1}{3}")
    assert sympy.sympify(third) == sympy.Rational(-1, 3)
    assert (sympy.Symbol("x") ** 2).subs("x", root) == 2
    assert root == 2**0.5
    assert as_value(math(read_term("10^500"))) == 10**500
    row = as_value(math(app("list", 2, Num(Fraction(1, 2)))))
    assert (sum(row), list(range(row[0])), row.text) == (Fraction(5, 2), [0, 1], "[2, 1/2]")
    assert not as_value(math(FALSE))
    for value in (third, root, row):
        assert pickle.loads(pickle.dumps(value)).text == copy.deepcopy(value).text == value.text
