"""A rate is refuted on the solution of a recurrence, but only if there is one, and within bounds that are proved."""

import pytest
from problems import problem

from verify.budget import Budget
from verify.kernel.rates.rules import Path, failure
from verify.language.analysis import interval
from verify.language.claims import Limit
from verify.language.terms import ONE, ZERO, Num, app
from verify.prover.rates import rate_failure
from verify.prover.rates.guide import RateGuide

STEADY = "C[1] == 1 and all(C[k] == C[floor(k/2)] for k in 2..n)"


def rate(given, shown="C[n] == o(1)", sort="seq(1..n)"):
    uniform = "" if "oo" in sort else " uniformly in C"
    return problem(f"let n: int; let C: {sort}; assume {given}; show {shown} as n -> oo{uniform}").in_longhand()


def fails_between(claim, low=ONE, high=ONE, point=None):
    n, sequence = claim.variables
    path = Path(Limit(n, "oo"), {sequence: interval(low, high)})
    return failure(claim, {sequence: point} if point else {}, path, RateGuide(claim, Budget.of(4))) is not None


@pytest.mark.parametrize(
    "claim",
    [
        rate("C[1] == 1 and all(C[k] == 4*C[floor(k/2)] + k for k in 2..n)", "C[n] == Omega(n^3)"),
        rate("c > 0 and C[1] <= c and all(C[k] <= C[floor(k/2)] + c for k in 2..n)", "C[n] == O(1)"),
        rate("C[1] == 1 and all(C[k] == 2*C[floor(k/2)] + 1 for k in 2..oo)", "C[n] == O(log(n))", "seq(1..oo)"),
    ],
)
def test_a_wrong_order_is_refuted(claim):
    assert rate_failure(claim, Budget.of(3)).outcome == "fails"


def test_the_right_order_is_not():
    claim = rate("C[1] == 1 and all(C[k] == 4*C[floor(k/2)] + k for k in 2..n)", "C[n] == Theta(n^2)")
    assert rate_failure(claim, Budget.of(3)) is None


def test_the_bounds_must_be_those_of_the_solution():
    assert fails_between(rate(STEADY))
    assert not fails_between(rate(STEADY, "C[n] <= 1"), Num(2), Num(3))
    assert not fails_between(rate(STEADY, "C[n] >= 1"), ZERO, ZERO)
    assert not fails_between(rate(STEADY, "C[n] >= 1"), ZERO, Num(2))


@pytest.mark.parametrize(
    "given",
    [
        f"{STEADY} and C[1] == 2",
        f"{STEADY} and C[2] == 2",
        f"{STEADY} and C[0] == 1",
        f"{STEADY} and C[n] < 0",
        f"{STEADY} and n <= 5000",
        f"{STEADY} and all(C[k] == 2 for k in 2..n)",
        "C[1] == 1 and all(C[k] == C[k] + 1 for k in 2..n)",
        "C[1] == 1 and all(C[k] == max(C) + 1 for k in 2..n)",
        "C[1] == 1 and all(C[k] == C[floor(k/2)] for k in 2..n + 1)",
        "C[1] == 1 and all(C[k] == C[floor(k/2)] + 0/(k - 7) for k in 2..n)",
        "C[1] == C[1] + 1 and all(C[k] == 1 for k in 2..n)",
    ],
)
def test_hypotheses_that_no_long_sequence_meets_refute_nothing(given):
    assert not fails_between(rate(given))


def test_a_sequence_of_integers_need_not_solve_its_recurrence():
    given = "C[1] == 1 and all(C[k] == 1/2 for k in 2..n)"
    assert fails_between(rate(given), ONE / 2, ONE / 2)
    assert not fails_between(rate(given, sort="seq(1..n) of int"), ONE / 2, ONE / 2)


def test_a_value_that_was_given_is_not_exchanged_for_the_solution():
    assert not fails_between(rate(STEADY), point=app("list", 0))


@pytest.mark.parametrize(
    "claim",
    [
        "assume 0 < a < 1; show sum(1/t^(1 + a) for t in 1..T) lesssim T^a",
        "assume 0 < q < 1; show sum(q^t for t in 0..T) lesssim sqrt(T)",
    ],
)
def test_a_parameter_may_close_in_on_its_end_as_the_sum_grows(claim):
    assert rate_failure(problem("let T: int; assume T >= 1", claim), Budget.of(3)).outcome == "fails"
