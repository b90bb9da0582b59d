"""In Python, a witness's values are numbers."""

import copy
import pickle
from fractions import Fraction

import pytest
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


def test_subs_takes_the_witness_and_each_of_its_values():
    x, y = sympy.Symbol("x", negative=True), sympy.Symbol(r"\delta", negative=True)
    gap = x**2 + y**2 - 3 * x * y
    witness = verify.check(gap >= 0).witness
    a, b = witness["x"], witness[y]
    assert gap.subs(witness) == gap.subs(x, a).subs(y, b) == a**2 + b**2 - 3 * a * b < 0
    assert dict(witness) == dict(witness.items()) == {"x": a, "delta": b}
    assert x in witness and "z" not in witness
    assert gap.subs(pickle.loads(pickle.dumps(witness))) == gap.subs(witness)


@pytest.mark.parametrize("assumed", [{}, {"real": True}, {"positive": True}, {"integer": True, "positive": True}])
def test_subs_takes_the_witness_of_a_text(assumed):
    n = sympy.Symbol("n", **assumed)
    assert (2**n - n**2).subs(verify.check("2^n >= n^2", assume="n >= 1", let="n: int").witness) == -1


@pytest.mark.parametrize("first", [-1, 0, 1, 3])
def test_a_sequence_keeps_its_indices_in_sympy(first):
    a, i = sympy.IndexedBase("a"), sympy.Symbol("i", integer=True)
    total = sympy.Sum(i * a[i], (i, first, first + 2)) + a[first]
    pinned = [sympy.Eq(a[first + place], 10**place) for place in range(3)]
    result = verify.check(total < -1000, pinned, f"a: seq({first}..{first + 2})")
    assert result.witness["a"] == (1, 10, 100)
    assert total.subs(result.witness).doit() == total.subs(result.substitution(total)).doit() == 111 * first + 211


def test_subs_passes_over_a_law():
    witness = verify.check("E(X) <= c", let="X: random real").witness
    assert sympy.Symbol("c").subs(witness) == witness["c"]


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
