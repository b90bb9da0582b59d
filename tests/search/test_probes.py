import numpy as np
import pytest
from problems import grid_comparison, problem

from benchmarks.mutants import mutants
from verify.evaluate.batch import TIE
from verify.evaluate.judgements import judge
from verify.search import probe, samples


@pytest.mark.parametrize(
    "false",
    [
        problem("assume x > 0; show log(x) <= x - 1.01"),
        problem("assume x > 0; show log(x) < x - 1"),
        problem("let X: random real; show E(X^2) <= E(X)^2"),
        problem("show 2 < 1"),
        grid_comparison(without="monotone"),
    ],
)
def test_a_probe_returns_a_confirmed_counterexample(false):
    assert judge(false, probe(false)).outcome == "fails"


@pytest.mark.parametrize(
    "claim",
    [
        "assume x > 0; show log(x) <= x - 1",
        "assume x > 0; show sqrt(x)^2 <= x",
        "assume x > 0; show exp(-x) > 0",
        "show 1/x != 0",
        "assume x > 0 and x < 0; show x == 1",
    ],
)
def test_a_probe_takes_neither_rounding_nor_a_missing_value_for_a_counterexample(claim):
    assert probe(problem(claim)) is None


def test_samples_meet_the_hypotheses_and_evaluate_terms():
    claim = problem("assume 0 < a < b and a + b == 1; show a*b < 1/4")
    cases = samples(claim.variables, claim.hypotheses)
    a, b = (cases.values(var) for var in claim.variables)
    assert len(cases) == len(a) > 100
    assert (a > 0).all() and (a < b).all() and np.allclose(a + b, 1)
    assert np.array_equal(cases.values(claim.conclusion.args[0]), a * b)
    assert (cases.margins(claim.conclusion) >= -TIE).all()


@pytest.mark.parametrize(
    "hypothesis",
    [
        "0 < 1/x",
        "1/x <= 0",
        "-2 < 1/(x - 5) < -1",
        "x^3 < -1000",
        "1000 < x^2 - 3*x < 1000.01",
        "x^(-2) > 10^6",
        "50 < x^2 < 50.001",
        "abs(abs(x) - 70) < 0.001",
        "7 < log2(x) < 7.0001",
        "99 < 3^x < 99.001",
        "floor(x/7) == 123",
        "max(x, 5) == 77.7",
        "x == 123.4 or x == -432.1",
        "y*x + 3*x == 1 + 2*y",
        "y > 0 and 0 <= y*log(x) + 4*t",
        "sum(x/k for k in 1..4) == 1000",
    ],
)
def test_a_bound_is_solved_for_rather_than_hit_by_luck(hypothesis):
    claim = problem(f"assume {hypothesis}; show x == x")
    assert len(samples(claim.variables, claim.hypotheses)) >= 400


def test_mutants_differ_from_their_claim_and_many_are_false():
    claim = problem("assume a > 0 and b > 0; show 2*sqrt(a*b) <= a + b")
    changed = list(mutants(claim))
    assert claim not in changed
    assert problem("assume a > 0 and b > 0; show 2*sqrt(a*b) < a + b") in changed
    assert sum(probe(each) is not None for each in changed) > len(changed) / 3
