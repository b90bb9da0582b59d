from fractions import Fraction

import pytest

from verify.audits import repair
from verify.audits.thresholds import Bracket, bracket, narrowed
from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.language.reading import read_text


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr("verify.checker.decisions.Decision.prove", lambda *_: None)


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


def test_a_true_repair_is_not_offered_without_a_proof(no_prover):
    assert repairs("assume x >= 0", "show x^3 <= 2*x") == {}


def test_nor_is_one_that_rests_on_an_unproved_lemma(monkeypatch):
    lines = ["show exp(x) > 1 + x + x^2/2 + x^3/6"]
    assert "holds with >= in place of >" in repairs(*lines)
    monkeypatch.setattr("verify.audits.trials.library_claim", lambda _: read_text("claim c\n  show x > 0").claims[0])
    monkeypatch.setattr("verify.prover.Attempt.cites", (("library", "lemma"),))
    assert repairs(*lines) == {}


def test_a_condition_on_a_random_variable_holds_almost_surely():
    assert "holds if X >= 0" in repairs("let X: random real", "show E(abs(X)) <= E(X)")


def test_no_repair_empties_the_hypotheses_or_leaves_one_point():
    assert list(repairs("assume x <= 0", "show x^3 >= 0")) == ["holds with <= in place of >="]


def test_a_constant_that_only_outruns_the_search_is_not_offered():
    assert not any("in place of" in description for description in repairs("assume x >= 3", "show log(log(x)) <= 2"))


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
