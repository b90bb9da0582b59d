"""Each of these fails if one condition of a rule is lost. benchmarks/faults.py showed that no other test would."""

import random
from fractions import Fraction

import pytest
from semantics import A, formula, is_true, k, n, nearly_equal, random_point, term, x

from verify.budget import Budget
from verify.evaluate.exact import truth
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident, normal_form, solved
from verify.kernel.calculus import mean_value
from verify.kernel.chance import exchange, independence, independent_product
from verify.kernel.lowering import plain
from verify.kernel.numerics import enclosure, positive_on
from verify.kernel.outcomes import OUTCOME, OUTCOMES, copies, surely
from verify.kernel.statements import cite
from verify.kernel.theorems import Refused, Theorem, assume
from verify.language.logic import conj, conjuncts, eq, forall, lt, member
from verify.language.reading import read_term, read_text
from verify.language.terms import ONE, TRUE, ZERO, Bind, Num, app

POINTS = [random_point(random.Random(seed)) for seed in range(40)]
X = plain(read_term("X[1]", ["X: iid(1..3) of real"])).parts[0].parts[0]


def copy(index):
    return app("index", app("index", X, OUTCOME), index)


@pytest.mark.parametrize(
    "text",
    [
        "abs((-2 if y > x else 3)*(x if n > 0 else y))",
        "abs(log(1/2)) + abs(log(2))",
        "ceil(n + 1/2) + floor(n - 1/2) + floor(1/n)",
        "sum(1 for k in 1..n) + sum(k for k in -n..n)",
        "sum(v for v in {x, 1}) + sum(v for v in {k for k in 1..3 if k != n})",
        "min(k*x for k in 1..3 if k != n)",
        "x^2/(x + 1) + x*y/(x*y + 2)",
        " + ".join(f"x^{power}" for power in range(30)),
    ],
)
def test_a_number_equals_its_normal_form(text):
    equation = normal_form(Algebra(), term(text)).conclusion
    assert False not in [is_true(nearly_equal(*equation.args), point) for point in POINTS]


@pytest.mark.parametrize(
    "text",
    [
        "any(x > 0 for k in 1..n if k > 1)",
        "any(x > 0 for k in 1..n)",
        "any(x > 0 for v in {k for k in 1..n})",
        "all(v > 1 for v in {2*k for k in -1..n if k != 0} if v > -2)",
        "sum(v for v in {x} if v > 0) < 0 or y > 0",
        "0 < x < 1",
    ],
)
def test_a_formula_keeps_its_truth_when_lowered_and_normalised(text):
    lowered = plain(formula(text))
    equivalence = normal_form(Algebra(), lowered).conclusion
    for point in POINTS:
        assert is_true(lowered, point) == truth(formula(text), point) and is_true(equivalence, point)


def test_z3_giving_up_is_no_proof():
    fact, goal = formula("x^5 + y^7*x == 3 and x*y > 1/9"), formula("x^3*y^2 + y^5 != 2")
    assert solved(Algebra(), goal, [assume(fact)], "nlsat", 1, Budget.of(60)) is None


def test_z3_takes_no_other_power_for_a_reciprocal():
    answer = solved(Algebra(), formula("x^(1/3)*x == 1"), [assume(lt(0, x))], "nlsat", 10**5, Budget.of(60))
    assert not isinstance(answer, Theorem)


def test_positive_on_a_box_says_nothing_outside_it():
    theorem = positive_on(x * (3 - x), {x: (Fraction(1), Fraction(2))}, 100, Budget.of(60))
    assert all(truth(theorem.conclusion, {x: Num(value)}) for value in range(-1, 5))


def test_an_enclosure_holds_an_exact_constant():
    assert truth(enclosure(Num(2), 30).conclusion, {})


@pytest.mark.parametrize(("text", "low", "high"), [("x", -2, -1), ("x", 1, 1), ("abs(x)", -1, 1)])
def test_the_mean_value_theorem_is_true(text, low, high):
    regular, somewhere = mean_value(term(text), x, Num(low), Num(high)).conclusion.args
    assert not truth(regular, {}) or truth(somewhere, {})


def test_a_citation_asks_for_the_hypotheses_and_the_types():
    signed, bounded = read_text(
        "claim signed\n  assume x > 0\n  show x^3 > 0\nclaim bounded\n  let G: set(1..3)\n  show all(g <= 3 for g in G)"
    ).claims
    assert truth(cite(signed, {x: -ONE}).conclusion, {})
    assert truth(cite(bounded, {bounded.variables[0]: app("set", 4)}).conclusion, {})


def test_a_conjunction_holds_surely_if_each_part_does():
    parts = [lt(0, copy(1)), lt(0, copy(2))]
    assert surely(conj(*parts)) is conj(*(forall(OUTCOME, OUTCOMES, part) for part in parts))


def test_only_a_probability_of_one_is_certainty():
    half = plain(eq(app("P", lt(0, read_term("Y", ["Y: random real"]))), Fraction(1, 2)))
    assert half.op == "eq" and evident(Algebra(), half) is None


def test_both_copies_that_trade_places_must_exist():
    needed = exchange(copy(1), X, ONE, n).conclusion.args[0]
    assert conjuncts(needed) == [member(ONE, copies(X)), member(n, copies(X))]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: independent_product(Bind("sum", k, app("range", 1, 3), TRUE, copy(k))),
        lambda: independent_product(Bind("prod", k, app("range", 1, 3), lt(ZERO, copy(1)), copy(k))),
        lambda: independence(copy(1), OUTCOME),
        lambda: independence(app("index", A, OUTCOME), copy(1)),
        lambda: exchange(copy(1) + app("len", app("index", X, OUTCOME)), X, ONE, Num(2)),
    ],
)
def test_a_rule_of_chance_refuses_what_it_does_not_cover(misuse):
    with pytest.raises(Refused):
        misuse()


def test_a_set_may_be_empty():
    some = plain(Bind("any", k, read_term("len(G)", ["G: set(1..3)"]).parts[0], TRUE, TRUE))
    assert evident(Algebra(), some) is None
