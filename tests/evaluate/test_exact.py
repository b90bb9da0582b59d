import pytest

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth, value
from verify.language.printing import show
from verify.language.reading import read_expression


def formula(text):
    return read_expression(text).conclusion.formula


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


TRUE = lines("""
    0.1 + 0.2 == 0.3 and 7/-2 == -3.5 and 1 - 3 < 0 <= 0 and 2 != 3 and 3 > 2 >= 2
    0^0 == 1 and 0^2 == 0 and 0^(1/2) == 0 and 0^pi == 0 and (-2)^3 == -8 and (-2)^(-2) == 1/4 and 5^1 == 5
    (-2)^(sqrt(2)^2) == 4 and (-sqrt(2))^(-3) < 0 and (-1)^(10^30 + 1) == -1 and 0^(log(6) - log(2) - log(3)) == 1
    (27/8)^(2/3) == 9/4 and (27/8)^(-1/3) == 2/3 and 1.25 < 2^(1/3) < 1.26 and (4/3)^(1/2) != 2
    floor(-1/2) == -1 and ceil(-1/2) == 0 and floor(pi) == 3 and ceil(e) == 3 and floor(-e) == -3
    floor(log10(10^40 - 1)) == 39 and ceil(log(125)/log(5)) == 3 and floor(log(216)/log(6)) == 3
    (-1)^floor(10^20*pi) == 1 and binomial(floor(exp(50)), 1) > 0 and ceil(exp(-10^9)) == 1
    floor(exp(200)) < exp(200) < floor(exp(200)) + 1
    abs(-pi) == pi and abs(2 - e) == e - 2 and min(pi, e, 3) == e and max(pi, e, 3) == pi
    factorial(0) == 1 and factorial(5) == 120 and binomial(5, 2) == 10 and binomial(2, 5) == 0 and binomial(0, 0) == 1
    binomial(10^20, 2) == 10^20*(10^20 - 1)/2 and binomial(3, 4) == 0 and factorial(log2(8)) == 6
    factorial(10^7) > 10^(10^7) and 2^(10^7)/10^4 < binomial(10^7, 5*10^6) < 2^(10^7)/10^3
    9^9^9 > 8^9^9 and 2^(-10^12) > 0 and (2^200000*3^100000)*2^200000 > 2^558000
    sqrt(2)^2 == 2 and sqrt(8) == 2*sqrt(2) and sqrt(5 + 2*sqrt(6)) == sqrt(2) + sqrt(3)
    (sqrt(5) + 2)^(1/3) - (sqrt(5) - 2)^(1/3) == 1 and 1/(sqrt(2) - 1) == sqrt(2) + 1
    1/(1 - sqrt(2)) == -1 - sqrt(2)
    exp(log(7)) == 7 and log(exp(pi)) == pi and log(8)/log(2) == 3 and 10^log10(3) == 3 and log(e) == 1
    exp(1/2)*exp(1/3) == e^(5/6) and 2^pi*3^pi == 6^pi and (2^sqrt(2))^sqrt(2) == 4 and log(1/e^2) == -2
    log((1 + e)^2) == 2*log(1 + e) and exp(log(1 + pi)) == 1 + pi and sqrt(1 + e)^2 == 1 + e
    sin(pi) == 0 and cos(pi/3) == 1/2 and tan(pi/4) == 1 and sin(-5*pi/2) == -1 and sin(1)^2 + cos(1)^2 == 1
    sin(2) == 2*sin(1)*cos(1) and cosh(3)^2 - sinh(3)^2 == 1 and arctan(2) + 1 == 1 + arctan(2) and arctan(0) == 0
    sqrt(2) != 1.41421356237309504880168872420969807856967187537694807317667973799073247846210703885038753432764157
    sqrt(10^400 + 1) > 10^200 and log(1 + exp(1000)) > 1000 and sin(pi + 10^(-300)) < 0
    not all(x > -50 for x in reals) and any(x^(1/2) == 2 for x in reals if x >= 0)
    any(1/(x/7) == 1/9 for x in reals if x != 0) and any((x + 1)/(5/x) == 6 for x in reals if x > 0)
    (pi - pi*1) + (1 + e)^(-2)*(1 + e)^2 == 1 and 0*pi/e == 0 and (log(6) - log(2) - log(3))^2 == 0
    2^(10^6) == 4^(5*10^5) and sqrt(4^300000)*(2^60 + 1) == 2^300000*(2^60 + 1) and pi in reals
    any(-x == 155/2 for x in reals) and any(abs(x) == x + 155 for x in reals)
    2^(10^6)*(2^60 + 1) == 4^(5*10^5)*(2^60 + 1)
    True or 1/0 > 0
    not (False and 1/0 > 0)
    False implies log(0) > 0
    (1 if 1 < 2 else 1/0) == 1 and (1/0 if 2 < 1 else 2) == 2 and indicator(1 < 2) == 1
    sum(1/0 for k in 1..0) == 0 and prod(k for k in 3..2) == 1
    all(False for k in 1..0) and not any(True for k in 1..0)
    sum(1/k for k in 0..3 if k != 0) == 11/6 and prod(k for k in 1..5) == 120
    sum(sum(j for j in 1..k) for k in 0..4) == 20 and sum(prod(j for j in k..4) for k in 2..6) == 42
    sum(sum(j for j in k..2*k) for k in 1..3) == 30 and sum(sum(j*k for j in 1..k) for k in 1..3) == 25
    sum(sum(k for k in 1..k) + k for k in 1..3) == 16
    argmin(abs(k) for k in -1..1 if k != 0) == -1 and argmax(k^2 for k in -2..2) == -2
    argmax(-k^2 for k in -2..2) == 0
    min(k^2 - 3*k for k in 0..4) == -2 and max(1/k for k in {2, 3}) == 1/2
    len({1, 2, 2, log2(4), sqrt(2)}) == 3 and len({k^2 for k in -2..2}) == 3 and len([0, 0]) == 2
    sum(g for g in {3, 1, 3}) == 4 and [g for g in {3, 1, 2}][1] == 1 and [k^2 for k in 3..5][2] == 16
    2 in {1, 2} and not 3 in {1, 2} and not 3/2 in {1, 2} and log2(8) in 1..3 and not 1/2 in 0..1 and not 4 in 1..3
    sqrt(4) in ints and not sqrt(2) in ints and 10^30 in 1..10^40
    nonincreasing([3, 3, 1]) and not nonincreasing([1, 2]) and nondecreasing([1, 1, e]) and not nondecreasing([2, 1])
    all(x^2 - 2*x + 1 >= 0 for x in reals) and not all(x^2 - 2*x + 1 > 0 for x in reals)
    any(x^2 == 2 for x in reals) and not any(k^2 == 2 for k in ints) and all(k^2 >= k for k in ints)
    not all(x^2 >= x for x in reals) and any(7.31 < x < 7.32 for x in reals) and any(3*k == 111 for k in ints)
    all(abs(x) + max(x, 1) >= 1 for x in reals) and any(abs(x - 77) < 1/9 for x in reals)
    all(x + 1/x >= 2 for x in reals if x > 0) and all(x^4 + 1 > 0 for x in reals)
    any(x^(-2) == 49 for x in reals if x != 0)
    any(min(x - 20, 21 - x) > 0 for x in reals) and any((x if x > 30 else 0) == 31 for x in reals)
    any(1000 < k < 1002 for k in ints) and not all(k > -1000 for k in ints) and not all(x < 1000 for x in reals)
    not all(exp(x) > 2 for x in reals) and any(log(x) > 1 for x in reals if x > 0)
    not (arctan(1) == pi/4 and 1 > 2) and (arctan(1) == pi/4 or 2 > 1) and any(arctan(k) >= pi/4 for k in 1..2)
    max(arctan(1), pi/4) > 0.78 and min(arctan(1), pi/4) < 0.79 and abs(arctan(1) - pi/4) < 1e-9
""")

UNDEFINED = lines("""
    1/0 > 0
    0/(sqrt(2)^2 - 2) == 0
    0*log(0) == 0
    log2(-1) < 0
    sqrt(2 - e) >= 0
    (-8)^(1/3) == -2
    (1 - e)^(1/2) >= 0
    (-1)^pi != 0
    0^(-1) == 0
    0^(-sqrt(2)) == 0
    (1/0)^0 == 1
    tan(3*pi/2) > 0
    factorial(1/2) > 0
    factorial(-1) > 0
    binomial(3, -1) == 0
    binomial(5/2, 1) > 0
    [1, 2][0] > 0
    [1, 2][3] > 0
    [1, 2][3/2] > 0
    [1, 1/0][1] == 1
    min(k for k in 1..0) > 0
    argmax(k for k in 1..3 if k > 3) > 0
    1/0 > 0 or True
    True and 1/0 > 0
    2 < 1 < 1/0
    all(1/k > 0 for k in -1..0)
    any(1/k < 0 for k in -1..0)
    sum(1 for k in 0..1 if 1/k > 0) == 1
    any(1/(x - 17) > 0 for x in reals)
    any(sqrt(x) == 2 for x in reals)
    1/0 in {}
""")

UNDECIDED = lines("""
    exp(exp(exp(exp(9)))) > 1
    sum(1/k for k in 1..10^12) > 1
    max(k for k in 1..10^30) > 1
    len([2^(k + 10^5) for k in 1..2000]) > 0
    binomial(floor(9^9^9), 2) > 0
    abs(arctan(1) - pi/4) > 0
    sum(j*k for j in 1..10^5 for k in 1..10^5) > 0
    arctan(1) == pi/4
    arctan(1) != pi/4
    not arctan(1) <= pi/4
    1/(arctan(1) - pi/4) > 0
    arctan(1) != pi/4 and 1/0 > 0
    log(1 + exp(10^6)) == 10^6
    floor(9^9^9/2) == 9^9^9/2
    all(exp(x) > 0 for x in reals)
    any(x^3 == 2 for x in reals)
    all(x^2 != pi for x in reals)
    all(2^x != 2^77 for x in reals)
    any(sqrt(x + 10^9) > 1 for x in reals)
    any(x > 1 for x in reals if sqrt(x + 10^9) > 1)
    any([[1, 2], [3]][1][1] > exp(x) for x in reals)
    any(log(abs(exp(x) - 7)) > 0 for x in reals)
""")


@pytest.mark.parametrize("text", TRUE)
def test_true(text):
    assert truth(formula(text), {}) is True
    assert truth(formula(f"not ({text})"), {}) is False


@pytest.mark.parametrize("text", UNDEFINED)
def test_undefined(text):
    with pytest.raises(Undefined):
        truth(formula(text), {})


@pytest.mark.parametrize("text", UNDECIDED)
def test_undecided_with_a_reason(text, monkeypatch):
    monkeypatch.setattr("verify.evaluate.exact.MAX_STEPS", 50_000)
    with pytest.raises(Undecided, match=r"\w+ \w+"):
        truth(formula(text), {})


@pytest.mark.parametrize(
    ("text", "shown"),
    [("sqrt(9/4) + 1", "5/2"), ("sqrt(1 + 1)*1", "sqrt(2)"), ("0 - exp(1)", "-e"), ("log(1) + cos(0)", "1")],
)
def test_values_are_closed_terms(text, shown):
    assert show(value(formula(f"{text} > 0").args[0], {})) == shown


def test_the_term_with_no_value_is_named():
    with pytest.raises(Undefined) as caught:
        truth(formula("1 + log(2 - 2) > 0"), {})
    assert show(caught.value.term) == "log(2 - 2)"
