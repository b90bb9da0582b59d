"""The rules for integrals, series and suprema: where a side condition fails, so does the premise that states it."""

from fractions import Fraction

import mpmath
import pytest

from verify.budget import Budget
from verify.evaluate.exact import value
from verify.evaluate.quadrature import integral
from verify.kernel import integrals, suprema
from verify.kernel.lowering import plain
from verify.kernel.theorems import Refused
from verify.language.analysis import ends
from verify.language.claims import Limit, Problem
from verify.language.reading import read_expression
from verify.language.terms import INT, ONE, ZERO, Num, Var, app, substitute
from verify.prover.attempts import prove_formula
from verify.prover.rates import prove_rate

X = Var("x")


def term(text):
    return plain(read_expression(f"{text} > 0", []).problem.conclusion.parts[0])


def over(body, ends):
    return term(f"integral({body} for x in interval({ends}))")


def series(body, start=1):
    return term(f"sum({body} for k in {start}..oo)")


def applies(rule):
    """Whether the premise can be proved. Each false one here is false by arithmetic alone."""
    return prove_formula([], rule.conclusion.parts[0], Budget.of(3), level=1).theorem is not None


@pytest.mark.parametrize(
    ("body", "primitive", "ends", "sign", "holds"),
    [
        ("1/x^2", "-1/x", "1, 2", 1, True),
        ("1/x^2", "-1/x", "-1, 1", 1, False),  # a pole inside
        ("1/x^2", "-1/x", "0, 1", 1, False),  # a pole at an end
        ("1", "x", "2, 1", 1, False),  # reversed ends
        ("x", "x^2/2", "-1, 1", 1, False),  # two signs, and not known to be integrable
        ("0", "abs(x)/x", "-1, 1", 1, False),  # a jump of the primitive
        ("x", "x^2", "0, 1", 1, False),
    ],
)
def test_the_fundamental_theorem(body, primitive, ends, sign, holds):
    assert applies(integrals.antiderivative(over(body, ends), over(primitive, ends), (None, None), sign)) is holds


def test_an_infinite_end_needs_a_limit_and_a_primitive_no_floor():
    with pytest.raises(Refused):
        integrals.antiderivative(over("1", "0, oo"), over("x", "0, oo"), (None, None), 1)
    with pytest.raises(Refused):
        integrals.antiderivative(over("0", "0, 2"), over("floor(x)", "0, 2"), (None, None), 1)


@pytest.mark.parametrize(
    ("body", "ends", "holds"),
    [("1/x", "1, 2", True), ("floor(x)", "0, 2", True), ("1/x", "0, 1", False), ("1/(x - 1)", "0, 2", False)],
)
def test_only_what_is_bounded_is_properly_integrable(body, ends, holds):
    assert applies(integrals.proper(over(body, ends), ())) is holds


def test_nothing_is_integrable_by_boundedness_on_an_infinite_interval_or_with_an_unknown_function():
    with pytest.raises(Refused):
        integrals.proper(over("1", "0, oo"), ())
    f = Var("f", plain(read_expression("continuous(fun(y: y))", []).problem.conclusion.parts[0]).value_sort)
    unknown = substitute(over("y", "0, 1"), {Var("y"): ZERO})
    unknown = type(unknown)("integral", X, unknown.domain, unknown.condition, app("apply", f, X))
    for attempt in (lambda: integrals.proper(unknown, ()), lambda: integrals.majorised(unknown, over("1", "0, 1"), ())):
        with pytest.raises(Refused):
            attempt()


def test_totals_combine_only_over_one_domain_and_only_if_they_have_values():
    with pytest.raises(Refused):
        integrals.positive(((ONE, over("1", "0, 1")), (-ONE, over("1", "0, 2"))))
    assert not applies(integrals.positive(((ONE, series("1")),)))
    assert applies(integrals.positive(((ONE, over("x", "0, 1")),)))


def test_a_cut_lies_between_the_ends():
    assert applies(integrals.divided(over("x", "0, 1"), ONE / 2))
    assert not applies(integrals.divided(over("x", "0, 1"), Num(2)))
    assert not applies(integrals.divided(series("1/k^2"), ZERO))


def test_bounded_partial_sums_do_not_make_a_series_of_two_signs_converge():
    assert not applies(integrals.partial_sums(series("(-1)^k"), ONE, True))


@pytest.mark.parametrize(
    ("total", "is_small", "is_large"),
    [
        (series("1/k^2"), True, False),
        (series("1/k"), False, True),
        (series("(-1)^k/k"), False, False),  # it converges, but only by cancelling
        (over("1/x^2", "1, oo"), True, False),
        (over("sin(x)/x", "1, oo"), False, False),
        (over("1/sqrt(1 - x)", "0, 1"), True, False),
        (over("1/(1 - x)", "0, 1"), False, True),
    ],
)
def test_the_tests_of_convergence_and_divergence(total, is_small, is_large):
    def holds(formula, n):
        return prove_rate(Problem((), (), formula, Limit(n, "oo")), Budget.of(5), may_guess=False).theorem is not None

    if total.op == "series":
        assert holds(integrals.is_small_late(total), integrals.LATE) is is_small
    else:
        assert holds(integrals.is_small_near(total, ends(total.domain)[1], 1), integrals.FAR) is is_small
    assert (
        any(holds(*integrals.is_large_near(total, side)) for side in (1, -1, 0)[: 3 if total.op == "series" else 1])
        is is_large
    )


def test_a_coefficient_is_not_captured():
    rule = integrals.positive(((X, over("x", "0, 1")),))
    assert not applies(rule)


def test_an_unbounded_supremum_bounds_nothing():
    assert not applies(suprema.upper_bound(term("sup(x for x in reals)"), ONE))
    assert not applies(suprema.upper_bound(term("sup(x for x in interval(0, 1))"), Num(2)))
    with pytest.raises(Refused):
        suprema.approached(term("sup(-x^2 for x in reals)"), ZERO, Var("n", INT), ZERO)


@pytest.mark.parametrize(
    ("body", "exact"),
    [
        ("exp(-x^3)", lambda x: mpmath.exp(-(x**3))),
        ("abs(x - 1/2)*sin(x)", lambda x: abs(x - 0.5) * mpmath.sin(x)),
        ("sqrt(1 + x^3)*log(2 + x)", lambda x: mpmath.sqrt(1 + x**3) * mpmath.log(2 + x)),
        ("min(x, 1/2)^2*normal_cdf(x)", lambda x: min(x, 0.5) ** 2 * mpmath.ncdf(x)),
    ],
)
def test_an_enclosure_holds_the_integral(body, exact):
    ball = integral(term(body), X, ZERO, Num(2))
    assert abs(float(ball.mid()) - mpmath.quad(exact, [0, 0.5, 2])) <= float(ball.rad()) + 1e-13 < 1e-6


@pytest.mark.parametrize(("body", "ends"), [("1/x", (-1, 1)), ("x", (1, 0)), ("floor(x)", (0, 2))])
def test_no_enclosure_across_a_pole_or_a_jump_or_backwards(body, ends):
    assert integral(term(body), X, *map(Num, ends)) is None


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("exp", lambda: mpmath.nsum(lambda k: 2.5**k / mpmath.factorial(k), [0, mpmath.inf])),
        ("basel", lambda: mpmath.nsum(lambda k: 1 / k**2, [1, mpmath.inf])),
        ("gamma", lambda: mpmath.quad(lambda t: t**1.5 * mpmath.exp(-t), [0, mpmath.inf])),
    ],
)
def test_the_classical_values(name, exact):
    stated = integrals.classical(name, Num(Fraction(5, 2))).conclusion
    closed = (stated.parts[1] if name == "gamma" else stated).parts[1].parts[1]
    assert value(app("floor", closed * 10**8), {}) is Num(int(mpmath.floor(exact() * 10**8)))
