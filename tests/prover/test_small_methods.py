"""Methods for one narrow kind of claim each. They prove their own, and not a false neighbour."""

import pytest
from problems import problem

from verify.budget import Budget
from verify.prover import prove

COINS = "assume 0 < p < 1 and 0 < q < 1 and p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) <= c"
# What is known, a true conclusion, and a false one.
ROWS = {
    "masses": ("let X: random real; assume P(X == 1) == 1/4 and P(X == 3) == 3/4", "E(X^2) == 7", "E(X^2) == 5"),
    "masses with a parameter": (
        "let X: random real; assume P(X == a) == p and P(X == -a) == 1 - p and a > 0",
        "Var(X) == 4*a^2*p*(1 - p)",
        "Var(X) == a^2",
    ),
    "the mass of a point": ("let X: random real; assume X ~ uniform(0, 2)", "P(X == 1) == 0", "P(X == 1) == 1/2"),
    "factorials": ("let n: int; assume n >= 1", "factorial(2*n) >= 2^n*factorial(n)", "factorial(2*n) >= 3^n"),
    "an inverted divergence": (COINS, "q <= p + sqrt(2*p*c) + 2*c", "q <= p + sqrt(2*p*c)"),
    "a threshold": (
        "let n: int; assume 0 <= x <= n",
        "sum(indicator(k <= x) for k in 1..n) == floor(x)",
        "sum(indicator(k < x) for k in 1..n) == floor(x)",
    ),
    "a kink": (
        "let n, m: int; assume 0 <= m <= n",
        "sum(min(k, m) for k in 1..n) == m*(m + 1)/2 + m*(n - m)",
        "sum(min(k, m) for k in 1..n) == m*(m - 1)/2 + m*(n - m)",
    ),
}


@pytest.mark.parametrize(("given", "true", "false"), ROWS.values(), ids=ROWS)
def test_it_proves_what_is_true_and_no_more(given, true, false):
    assert prove(problem(given, f"show {true}"), Budget.of(6)).theorem
    assert not prove(problem(given, f"show {false}"), Budget.of(1)).theorem


def test_masses_that_fall_short_of_1_pin_no_mean():
    given = "let X: random real; assume P(X == 1) == 1/4 and P(X == 3) == 1/2"
    assert not prove(problem(given, "show E(X^2) == 19/4"), Budget.of(1)).theorem
