"""A rate is a formula like any other: it can be cited, and a constant can be hidden by `lesssim`."""

import pytest

import verify
from verify.language.errors import InputError

WAVES = """
fact waves "an estimate of Weyl's kind"
  let n: int
  assume a > 0
  show sum(sin(a*k^2) for k in 1..n) == O(sqrt(n)*log(n)) as n -> oo
"""
SUM = "sum(sin(2*k^2) for k in 1..n)"


def verdict(tmp_path, text):
    (file := tmp_path / "a.claims").write_text(text)
    return verify.check(verify.load(file)["c"], only=None if "expect" in text else "prove").verdict


@pytest.mark.parametrize(
    ("shown", "step", "values", "is_proved"),
    [
        (f"{SUM}/n == O(n^(-1/3))", f"{SUM} == O(sqrt(n)*log(n))", "a = 2", True),
        ("sum(sin(2*k^2) for k in 1..2*n) == o(n)", "sum(sin(2*k^2) for k in 1..2*n) == o(n)", "a = 2, n = 2*n", True),
        (f"{SUM} == O(sqrt(n))", f"{SUM} == O(sqrt(n)*log(n))", "a = 2", False),
        ("sum(sin(k^2/n^2) for k in 1..n) == o(n)", "sum(sin(k^2/n^2) for k in 1..n) == o(n)", "a = 1/n^2", False),
    ],
    ids=["a weaker rate", "along another path", "a stronger rate", "a fixed variable that moves"],
)
def test_a_rate_is_cited_by_another(tmp_path, shown, step, values, is_proved):
    claim = f"claim c\n  let n: int\n  show {shown} as n -> oo\n  proof\n    have {step} by waves({values})\n"
    assert (verdict(tmp_path, WAVES + claim) == "proved") is is_proved


def test_a_rate_gives_a_threshold_to_a_plain_claim(tmp_path):
    late = "any(all(log(n) <= n^(1/100) for n in reals if n >= N) for N in reals if N > 0)"
    rate = "claim slow\n  assume a > 0\n  show log(n) <= n^a as n -> oo\n"
    assert verdict(tmp_path, f"{rate}claim c\n  show {late}\n  proof\n    have {late} by slow(a = 1/100)\n") == "proved"


@pytest.mark.parametrize(
    ("given", "shown", "expected"),
    [
        ("a >= 0 and b >= 0", "sqrt(a) + sqrt(b) asymp sqrt(a + b)", "proved"),
        ("x >= 0 and y >= 0 and x lesssim y and y lesssim z", "x lesssim z", "proved"),
        ("0 < p < 2 and x > 0", "x/(2 - p) lesssim x depending on p", "proved"),
        ("0 < p < 2 and x > 0", "x/(2 - p) lesssim x", "refuted"),
        ("a > 0 and n >= 1", "log(n) lesssim n^a", "refuted"),
        ("s > 0 and h > 0 and n > 0 and h lesssim 1/n", "h^s lesssim n^(-s) depending on s", "proved"),
        ("x > 0", "x lesssim -x", "refuted"),
        ("x > 0", "x gtrsim x^2", "refuted"),
        ("k > 0", "log(n)^k*sqrt(n) == Otilde(sqrt(n)) as n -> oo", "proved"),
        ("True", "exp(sqrt(log(n))) == Otilde(1) as n -> oo", "refuted"),
    ],
)
def test_hidden_constants(tmp_path, given, shown, expected):
    assert verdict(tmp_path, f"claim c\n  assume {given}\n  show {shown}\n  expect {expected}\n") == expected


@pytest.mark.parametrize("lines", ["show x <= 1 depending on x", "assume not x lesssim 1\n  show x > 0"])
def test_a_constant_out_of_place_is_refused(tmp_path, lines):
    with pytest.raises(InputError):
        verdict(tmp_path, f"claim c\n  {lines}\n")
