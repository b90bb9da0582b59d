"""Claims that some constant serves everywhere are refuted by a proof that none does."""

import pytest
from problems import problem

import verify
from verify.budget import Budget
from verify.checker.confirming import judge_by_proof
from verify.language.terms import app
from verify.prover import prove

UNIFORM = "let X: random real; assume X ~ uniform(0, 1)"
CHORD = "cosh(1/(1 + (t*x + (1 - t)*y)^2)) <= 2 - m*t*(1 - t)*(x - y)^2"


@pytest.mark.parametrize(
    "claim",
    [
        "show not any(all(exp(x) <= C*(1 + x^4) for x in reals) for C in reals)",
        "show not any(all(x*log(1/x) <= L*x for x in interval(0, 1) if x > 0) for L in reals)",
        f"show not any(m > 0 and all({CHORD} for t in interval(0, 1) for x in reals for y in reals) for m in reals)",
        "assume eps > 0; show any(k >= 2 and log(k)/sqrt(k) < eps for k in ints)",
        f"{UNIFORM}; show not any(P(X == q) > 0 for q in reals)",
        f"{UNIFORM}; show not any(all(P(X <= t) <= C*t^2 for t in interval(0, 1)) for C in reals)",
    ],
)
def test_a_quantifier_is_settled_far_out(claim):
    assert prove(problem(claim), Budget.of(4)).theorem


@pytest.mark.parametrize(
    "claim",
    [
        "show not any(all(log(1 + x^2) <= C*x^2 for x in reals) for C in reals)",
        "show not all(any(exp(x) <= C for C in reals) for x in reals)",
        "show any(all(exp(x) > C for C in reals) for x in reals)",
        "assume eps >= 0; show any(k >= 2 and log(k)/sqrt(k) < eps for k in ints)",
        f"{UNIFORM}; show not any(all(P(X <= t) <= C*t for t in interval(0, 1)) for C in reals)",
    ],
)
def test_a_false_neighbour_is_not(claim):
    assert not prove(problem(claim), Budget.of(1)).theorem


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("any(all(x^p <= C*log(2 + x) for x in reals if x > 0) for C in reals)", {"assume": ["p > 0"]}),
        ("any(P(X == q) > 0 for q in reals)", {"let": ["X: random real"]}),
    ],
)
def test_the_claim_is_refuted(show, given):
    assert verify.check(show, **given).verdict == "refuted"


def test_a_mean_is_not_taken_to_be_finite_under_a_named_law():
    claim = problem("let X: random real; show any(E(X^2) < -q^2 for q in reals)")
    point = {claim.variables[0]: app("pareto law", 1)}
    assert judge_by_proof(claim, point, Budget.of(1)).outcome == "undecided"
