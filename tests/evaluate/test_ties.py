"""The two rules for ties, asked directly. In use, a ball tells unequal numbers apart before they are needed."""

import pytest

from verify.evaluate.exact import Scope
from verify.evaluate.identities import is_zero
from verify.evaluate.reals import refine
from verify.evaluate.separation import separation_bits
from verify.language.reading import read_expression


def number(text):
    return Scope.at({}).value(read_expression(f"{text} > 0").conclusion.formula.args[0])


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(log(2)^2) - log(2)",
        "(e + 1)/(1 - e) + (e + 1)/(e - 1)",
        "log(e/(1 + pi)) + log(1 + pi) - 1",
        "log((1 + e)*(1 + pi)) - log(1 + e) - log(1 + pi)",
        "(1 + e)^3 - e^3 - 3*e^2 - 3*e - 1",
        "1/(1 + e)^2 + e/(1 + e)^2 - 1/(1 + e)",
        "sin(pi/12)*cos(pi/12) - 1/4",
        "sin(1 + pi/2) - cos(1)",
        "log(3^200*7) - 200*log(3) - log(7)",
    ],
)
def test_identities_that_hold(text):
    assert is_zero(number(text))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(log(log(2))^2) - log(log(2))",
        "sqrt(log(e - 2)^2) - log(e - 2)",
        "sqrt(arctan(-1)^2) - arctan(-1)",
        "sqrt((1 - e)^2) - (1 - e)",
        "sqrt(cos(2)^2) - cos(2)",
        "log((1 - e)*(-pi + 1)) - log(e - 1) + log(pi - 1)",
        "1/(1 - e) - 1/(e - 1)",
        "(1 + e)^(-2) - (1 + e)^2",
        "exp(log(2)^2) - 2",
        "exp(log(2)*log(3)) - 6",
        "sin(pi/5) - sin(pi/6)",
        "arctan(2) - arctan(3)",
        "(1 + e + pi + log(2) + log(3))^60 - 1",
    ],
)
def test_identities_that_do_not(text):
    assert not is_zero(number(text))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(10^40 + 1) - 10^20",
        "(10^30 + 1)^(1/3) - 10^10",
        "(sqrt(2) - 1)^40",
        "(sqrt(2) + 1)^(-40)",
        "1/(sqrt(2)*10^30)",
        "sqrt(2)/10^30*(sqrt(3)/10^30)",
        "sqrt(1/10^41) - sqrt(1/(10^41 + 1))",
        "sqrt(10^12 + 2) + sqrt(10^12) - 2*sqrt(10^12 + 1)",
    ],
)
def test_a_small_algebraic_number_keeps_its_distance(text):
    small = number(text)
    assert abs(refine(small, 1000)) * 2 ** separation_bits(small) > 1


@pytest.mark.parametrize(
    "form",
    [
        "{p} - {q}*sqrt(2)",
        "sqrt(2*{q}^2) - {p}",
        "sqrt(2)/(1/{q}) - {p}",
        "{p}/{q} - sqrt(2)",
        "sqrt(2) - {p}/{q}",
        "sqrt(2*{q}^2/{p}^2) - 1",
        "1 - {p}/{q}/sqrt(2)",
        "(1/(2*{q}^2))^(-1/2) - {p}",
        "(2*{q}^2)^(-1/2) - 1/{p}",
        "1/{p} - sqrt(1/(2*{q}^2))",
        "(sqrt(2) + 1/{q})*{q} - ({p} + 1)",
        "(1/{q} + sqrt(2))*{q} - ({p} + 1)",
        "(sqrt(2)*{q})*(sqrt(2)*{q}*sqrt(2)) - 2*{p}*{q}",
    ],
)
def test_the_best_approximations_keep_their_distance(form):
    p, q = 1, 1
    for _ in range(60):
        p, q = p + 2 * q, p + q  # p^2 - 2 q^2 is 1 or -1
    small = number(form.format(p=p, q=q))
    assert abs(refine(small, 1000)) * 2 ** separation_bits(small) > 1


@pytest.mark.parametrize("text", ["sqrt(2) - e", "2^sqrt(2) - 1"])
def test_other_numbers_have_no_such_bound(text):
    assert separation_bits(number(text)) is None
