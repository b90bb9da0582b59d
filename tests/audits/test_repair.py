from fractions import Fraction

import pytest

from verify.audits import repair
from verify.audits.thresholds import Bracket, bracket, narrowed
from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.language.reading import read_text
from verify.search import Finding


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr("verify.checker.deciding.Decision.prove", lambda *_: None)


def repairs(*lines):
    claim = read_text("\n  ".join(["claim sample", *lines])).claims[0]
    found = repair.repairs(claim, check(claim, Options(60)), Budget.of(60))
    return {each.description: each.verdict for each in found}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["show (a + b)^2 < 2*(a^2 + b^2)"], "holds with <= in place of <"),
        (["show sqrt(a*b) <= (a + b)/2"], "holds if a >= 0 and b >= 0"),
        (["assume 0 < K < 1", "show K*c <= c"], "holds if c >= 0"),
        (["assume x > 0", "show x + 1/x >= 2.1"], "holds with 2 in place of 2.1: x + 1/x >= 2"),
        (["show (a + b)^2 <= a^2 + b^2"], "holds with a factor 2 on the right: (a + b)^2 <= 2*(a^2 + b^2)"),
        (
            ["assume abs(x - y) <= u and abs(y - z) <= u", "show x <= z + u"],
            "holds with a factor 2 on u: x <= z + 2*u",
        ),
        (["show (a - b)^2 == a^2 + 2*a*b + b^2"], "holds with the other sign: (a - b)^2 == a^2 - 2*a*b + b^2"),
        (["let n: int", "assume n >= 1", "show 1/(n - 1) > 0"], "fails only at n = 1: holds if n != 1"),
        (["assume x >= 0", "show x^3 <= 2*x"], "holds for x <= 1.41"),
        (["assume x > 0", "show x^2 < x"], "holds for x < 1"),
        (["let n: int", "assume n >= 0", "show n^2 >= 30*n + 7"], "holds for n >= 31"),
        (["show all(x^2 <= 3*x for x in reals if x >= 0)"], "holds for x <= 3"),
    ],
)
def test_the_repair_is_offered_and_proved(lines, expected):
    assert repairs(*lines).get(expected) == "proved"


def test_a_repair_that_is_not_proved_says_tested(no_prover):
    assert repairs("assume x >= 0", "show exp(x) <= 1 + x + x^2")["holds for x <= 1.79"] == "tested"


def test_a_condition_on_a_random_variable_holds_almost_surely():
    assert "holds if X >= 0" in repairs("let X: random real", "show E(abs(X)) <= E(X)")


def test_no_repair_empties_the_hypotheses_or_leaves_one_point():
    assert list(repairs("assume x <= 0", "show x^3 >= 0")) == ["holds with <= in place of >="]


def test_a_repair_must_survive_the_claims_own_counterexample(no_prover):
    needle = "sin(n) > -0.9999999999"  # it fails only at rare integers
    found = repairs("let n: int", "assume n >= 1", f"show {needle}", "counterexample n = 1719612")
    assert "holds with >= in place of >" not in found


def test_excluding_the_one_known_counterexample_is_no_repair(no_prover, monkeypatch):
    monkeypatch.setattr(repair, "search", lambda *_, **__: Finding("none"))
    assert repairs("let n: int", "show n != 5", "counterexample n = 5") == {}


def test_a_constant_that_only_outruns_the_search_is_not_offered(no_prover):
    assert not any("in place of" in description for description in repairs("assume x >= 3", "show log(log(x)) <= 2"))


def test_nor_is_a_range_that_only_hides_the_counterexamples(no_prover):
    assert not any("holds for" in each for each in repairs("assume u > 0", "show 2*a*b <= u*a^2 + b^2/(2*u)"))


def test_a_true_claim_gets_no_repair():
    assert repairs("show x^2 >= 0") == {}


@pytest.mark.parametrize(("threshold", "good"), [("1.7933", "1.79"), ("0.0012345", "0.00123"), ("-4321", "-4330")])
def test_a_threshold_is_found_to_three_digits_on_the_safe_side(threshold, good):
    def is_false(value):
        return value > Fraction(threshold)

    assert narrowed(is_false, bracket(is_false, Fraction(5), -1), 3).good == Fraction(good)


def test_only_a_telling_fraction_counts_as_exact():
    assert Bracket(Fraction("0.333"), Fraction("0.334")).simple == Fraction(1, 3)
    assert Bracket(Fraction("1.8"), Fraction("1.79")).simple is None
