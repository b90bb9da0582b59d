"""The kernel's table of named laws, and the evaluator's integrals, against each other and against quadrature."""

from fractions import Fraction

import mpmath
import pytest

from verify import check
from verify.budget import Budget
from verify.evaluate.errors import Undecided
from verify.evaluate.exact import Scope, truth
from verify.evaluate.reals import ball_of
from verify.language.distributions import LAWS
from verify.language.logic import eq, le
from verify.language.reading import read_text
from verify.language.terms import Num, app
from verify.prover import prove

INFINITY = mpmath.inf
# The density or mass of each law, and the points between which it is smooth, or else its first value.
REFERENCE = {
    "normal(1/2, 2)": (lambda x: mpmath.npdf(x, 0.5, mpmath.sqrt(2)), [-INFINITY, INFINITY]),
    "uniform(-1, 3)": (lambda x: 0.25, [-1, 3]),
    "exponential(2)": (lambda x: 2 * mpmath.exp(-2 * x), [0, INFINITY]),
    "laplace(1, 1/2)": (lambda x: mpmath.exp(-2 * abs(x - 1)), [-INFINITY, INFINITY]),
    "pareto(7/2)": (lambda x: 3.5 * x**-4.5, [1, INFINITY]),
    "poisson(3/2)": (lambda k: mpmath.exp(-1.5) * 1.5**k / mpmath.factorial(k), 0),
    "geometric(1/2)": (lambda k: 0.5**k, 1),
    "binomial(3, 1/4)": (lambda k: mpmath.binomial(3, k) * 0.25**k * 0.75 ** (3 - k), 0),
    "bernoulli(1/4)": (lambda k: {0: 0.75, 1: 0.25}.get(k, 0), 0),
    "rademacher()": (lambda k: 0.5 * (abs(k) == 1), -1),
}


def at(text, values, types="X, Y: random real"):
    source = f"claim c\n  let {types}\n  show {text} > 0\n  example {values}"
    (claim,) = read_text(source).claims
    return claim.conclusion.formula.args[0], claim.examples[0].values


def number(term, point):
    return float(ball_of(Scope.at(point).value(term)))


def reference(law, function):
    density, where = REFERENCE[law]
    if isinstance(where, int):
        return float(sum(function(k) * density(k) for k in range(where, 170)))
    points = sorted({*where, *(point for point in (0, 1, 2) if where[0] < point < where[1])})
    return float(mpmath.quad(lambda x: function(x) * density(x), points))


@pytest.mark.parametrize("law", REFERENCE)
def test_the_table_agrees_with_quadrature(law):
    average, point = at("E(X)", f"X = {law}")
    (x,), (named,) = average.args, point.values()
    row, third = LAWS[named.op], Num(Fraction(1, 3))
    cases = [(row.moment(k, *named.args), lambda x, k=k: x**k) for k in (1, 2, 3)]
    cases.append((row.generating(third, *named.args), lambda x: mpmath.exp(x / 3)))
    for level in 0, 1, 2:
        formula, test = (row.mass, lambda x, t=level: x == t) if row.mass else (row.below, lambda x, t=level: x <= t)
        cases.append((formula(Num(level), *named.args), test))
    for (condition, value), function in cases:
        if truth(condition, {}):
            assert number(value, {}) == pytest.approx(reference(law, function), abs=1e-7)
    assert truth(
        eq(app("P", le(0, 1) if law.startswith(("poisson", "geometric")) else row.support(x, *named.args)), 1), point
    )


@pytest.mark.parametrize("law", REFERENCE)
@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("E(X^3)", lambda x: x**3),
        ("E(abs(X - 1))", lambda x: abs(x - 1)),
        ("P(X >= 1)", lambda x: x >= 1),
        ("P(X == 1 or X > 2)", lambda x: x == 1 or x > 2),
        ("E(X^2*indicator(0 < X < 2))", lambda x: x**2 * (0 < x < 2)),
        ("E(max(X, 2)*exp(X/3))", lambda x: max(x, 2) * mpmath.exp(x / 3)),
    ],
)
def test_an_integral_agrees_with_quadrature(law, text, function):
    if law.startswith("pareto") and "exp" in text:
        return
    assert number(*at(text, f"X = {law}")) == pytest.approx(reference(law, function), abs=1e-7)


@pytest.mark.parametrize(
    ("text", "law", "wanted"),
    [
        ("P(U[1] == U[2])", "uniform(0, 1)", 0),
        ("P(U[1] < U[2] < U[3])", "laplace(0, 1)", Fraction(1, 6)),
        ("E(max(U[i] for i in 1..3))", "exponential(1)", Fraction(11, 6)),
        ("P(sum(U[i] for i in 1..3) <= 1)", "uniform(0, 1)", Fraction(1, 6)),
        ("E(abs(U[1] - U[2]))", "uniform(0, 1)", Fraction(1, 3)),
        ("Var(U[1]*U[2])", "normal(0, 2)", 4),
    ],
)
def test_copies_are_integrated_exactly(text, law, wanted):
    term, point = at(text, f"U = {law}", "U: iid(1..3) of real")
    assert truth(eq(term, wanted), point)


@pytest.mark.parametrize(
    ("text", "law"),
    [
        ("E(X^2)", "pareto(2)"),
        ("E(exp(X/9))", "pareto(9)"),
        ("E(exp(X))", "exponential(1)"),
        ("E(exp(X))", "geometric(1/2)"),
    ]
    + [("E(exp(-2*X))", "laplace(0, 1)"), ("E(1/X)", "uniform(0, 1)"), ("E(exp(X^2))", "normal(0, 1)")],
)
def test_an_infinite_mean_has_no_value_in_the_table_or_the_evaluator(text, law):
    with pytest.raises(Undecided):
        number(*at(text, f"X = {law}"))


def test_the_table_has_no_infinite_mean():
    assert not truth(LAWS["pareto law"].moment(2, Num(2))[0], {})
    for op, rate, parameters in (
        ("pareto", 1, [9]),
        ("exponential", 1, [1]),
        ("laplace", -1, [0, 1]),
        ("geometric", 1, [Fraction(1, 2)]),
    ):
        assert not truth(LAWS[f"{op} law"].generating(Num(rate), *map(Num, parameters))[0], {})


def is_proved_plainly(*lines):
    (claim,) = read_text("\n  ".join(["claim c", "let X, Y: random real", *lines])).claims
    return prove(claim.problem, Budget.of(60), library=False, level=1).theorem


def verdict(*lines, **options):
    return check("\n  ".join(["claim c", "let X, Y: random real", *lines]), **options).verdict


@pytest.mark.parametrize(
    "lines",
    [
        ["assume X ~ exponential(r)", "show Var(X) == 1/r^2"],
        ["assume X ~ uniform(0, 2)", "show P(X > 1/2) == 3/4"],
        ["assume X ~ normal(0, 1) and t > 0", "show P(X >= t) <= exp(-t^2/2)"],
        ["assume X ~ normal(m, v)", "show E(exp(X)) == exp(m + v/2)"],
        ["assume X ~ normal(0, 1) and Y ~ normal(1, 2) and independent(X, Y)", "show 2*X - Y ~ normal(-1, 6)"],
        ["assume X ~ laplace(0, b) and t >= 0", "show P(abs(X) > t) == exp(-t/b)"],
    ],
    ids=lambda lines: lines[-1],
)
def test_a_true_claim_is_proved(lines):
    assert verdict(*lines) == "proved"


@pytest.mark.parametrize(
    "lines",
    [
        ["assume X ~ exponential(r)", "show Var(X) == 1/r"],
        ["assume X ~ normal(0, 1) and Y ~ normal(0, 1)", "show X + Y ~ normal(0, 1)"],
        ["assume X ~ pareto(3)", "show P(X > 10) <= exp(-10)"],
        ["assume X ~ poisson(2)", "show P(X < 1) == P(X <= 1)"],
        ["assume X ~ normal(0, 1)", "show abs(X) <= 100"],
    ],
    ids=lambda lines: lines[-1],
)
def test_a_false_claim_is_refuted_and_never_proved(lines):
    assert verdict(*lines, only="search") == "refuted"
    assert not is_proved_plainly(*lines)


def test_dependent_normal_terms_need_not_have_a_normal_sum():
    lines = "assume X ~ normal(0, 1) and Y ~ normal(0, 1)", "show X + Y ~ normal(0, 2)"
    assert not is_proved_plainly(*lines)
    assert verdict(*lines, "counterexample X = normal(0, 1), Y = -X", "expect refuted", only="search") == "refuted"


def test_a_normal_vector_has_its_covariances_and_no_others():
    lines = "let d: int", "let G: random vec(d)", "let S: mat(d, d)", "assume d >= 2 and G ~ normal(zeros(d), S)"
    assert is_proved_plainly(*lines, "show E(G[1]*G[2]) == S[1][2]")
    assert not is_proved_plainly(*lines, "show E(G[1]*G[2]) == 0")
