"""Every trusted property of a function, against the exact evaluator, on and off its domain."""

import random
from fractions import Fraction
from inspect import signature
from itertools import product

import mpmath
import pytest
from semantics import is_true, loosened, nearly_equal, random_point, random_term, term, x, y

from verify.evaluate.errors import Undefined
from verify.evaluate.exact import truth, value
from verify.kernel.calculus import slope
from verify.kernel.laws import LAWS, law
from verify.kernel.theorems import Refused
from verify.language.functions import FUNCTIONS
from verify.language.logic import conj
from verify.language.terms import INT, INTS, TRUE, Num, app, substitute

RATIONALS = [term(text) for text in ("-5", "-3", "-2", "-1", "-1/2", "0", "1/3", "1", "3/2", "2", "3", "4", "5")]
ANGLES = [term(f"{quarters}*pi/2") for quarters in range(-4, 5) if quarters]
STEP = Fraction(1, 10**30)


def arity(name):
    return FUNCTIONS[name].arity if name in FUNCTIONS else len(signature(LAWS[name]).parameters)


def having(field):
    return [name for name, function in FUNCTIONS.items() if getattr(function, field)]


@pytest.mark.parametrize("name", [name for name in LAWS if LAWS[name](*[x, y][: arity(name)]) is not TRUE])
def test_a_law_holds_at_all_arguments(name):
    points = RATIONALS + ANGLES if arity(name) == 1 else RATIONALS
    for args in product(points, repeat=arity(name)):
        stated = law(name, *args).conclusion
        found = is_true(stated, {})
        assert is_true(loosened(stated), {}) if found is None else found, args


@pytest.mark.parametrize("name", having("definition"))
def test_a_definition_is_of_the_function_so_named(name):
    """The evaluator unfolds definitions too, so mpmath is the judge."""
    named = {"log2": lambda a: mpmath.log(a, 2), "normal_cdf": mpmath.ncdf}.get(name) or getattr(mpmath, name)
    for point in RATIONALS:
        if truth(FUNCTIONS[name].domain(point), {}):
            with mpmath.workdps(40):
                wanted = Fraction(str(named(mpmath.mpf(point.value.numerator) / point.value.denominator)))
            assert truth(nearly_equal(FUNCTIONS[name].definition(point), Num(wanted)), {}), point


@pytest.mark.parametrize("name", having("definition"))
def test_a_definition_has_a_value_just_on_the_domain(name):
    for point in RATIONALS + ANGLES:
        if truth(FUNCTIONS[name].domain(point), {}):
            value(FUNCTIONS[name].definition(point), {})
        else:
            with pytest.raises(Undefined):
                value(FUNCTIONS[name].definition(point), {})


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if function.result is INT])
def test_an_integer_function_has_integer_values(name):
    for args in product(RATIONALS, repeat=arity(name)):
        assert is_true(app("in", app(name, *args), INTS), {}), args


def slope_is_right(function, point):
    """Continuity and the derivative, from each side, where they are claimed. Returns whether both were."""
    derivative, continuous, smooth = slope(function, x)
    checked = False
    for step in (STEP, -STEP):
        moved, continues = (substitute(part, {x: x + step}) for part in (function, continuous))
        if is_true(conj(continuous, continues), point):
            assert is_true(nearly_equal(moved, function, 2), point) is not False, (function, point)
            if is_true(smooth, point):
                checked = is_true(nearly_equal((moved - function) / step, derivative, 8), point)
                assert checked is not False, (function, point)
    return bool(checked)


@pytest.mark.parametrize("name", having("derivative") + having("definition"))
def test_the_derivative_of_a_function(name):
    assert sum(slope_is_right(app(name, x), {x: point}) for point in RATIONALS + ANGLES) >= 10


@pytest.mark.parametrize("text", ["x^y", "y^x", "x^x", "x^0", "x^(-1)", "x^(1/2)", "abs(x)^y", "y/x", "sqrt(x^2)"])
def test_the_derivative_of_a_power(text):
    points = [{x: a, y: b} for a, b in product(RATIONALS[3:8], repeat=2)]
    assert sum(slope_is_right(term(text), point) for point in points) >= 10


def test_the_derivatives_of_random_terms():
    rng, checked = random.Random(0), 0
    while checked < 150:
        function = random_term(rng, 3)
        try:
            checked += x in function.free and slope_is_right(function, random_point(rng))
        except Refused:
            continue


@pytest.mark.parametrize(
    "text",
    [
        *("floor(x)", "ceil(x)", "factorial(x)", "binomial(x, 2)", "max(x, 0)", "1 if x > 0 else 0", "A[x]"),
        *("sum(k for k in 1..floor(x))", "sum(k for k in 1..3 if k < x)", "min(k*x for k in -1..1)"),
    ],
)
def test_what_may_jump_or_bend_has_no_derivative(text):
    with pytest.raises(Refused):
        slope(term(text), x)
