"""Work is counted, so a verdict depends on neither the clock nor what the process did before."""

import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest

from verify import budget
from verify.checker import check, options, written_proofs
from verify.checker.options import Options
from verify.language.reading import read_text
from verify.results import OUT_OF_TIME

CLAIMS = """
claim parts
  assume 0 < k <= K and d > 0 and k >= d
  show sqrt(log(k/d)/2) <= sqrt(log(K/d)/2)
claim slope
  assume x >= 0
  show log(1 + x) >= x - x^2/2
claim sums
  let n: int
  let x: seq(1..n)
  assume n >= 1
  show sum(x)^2 <= n*sum(x[i]^2 for i in 1..n)
claim chance
  let X: random real
  assume X >= 0 and t > 0
  show P(X >= t) <= E(X)/t
claim rate
  assume a > 0
  show log(n) == o(n^a) as n -> oo
claim false
  assume x > 0
  show x^x >= 3/4
"""
PROGRAM = """
import sys
from dataclasses import replace
from verify.budget import spent
from verify.checker import check, verdicts
from verify.checker.options import Options
from verify.language.reading import read_text

for claim in read_text(sys.argv[1]).claims[:: int(sys.argv[2])] * 2:
    before, result = spent(), check(claim, Options())
    print(spent() - before, replace(result, seconds=0))
"""
NEEDS_WORK = "claim c\n  assume x >= 0\n  show log(1 + x) >= x - x^2/2"


def checked(text, **settings):
    return check(read_text(text).claims[-1], Options(**settings))


def test_results_and_their_cost_are_the_same_in_any_order_and_process():
    def run(step):
        return set(subprocess.check_output([sys.executable, "-c", PROGRAM, CLAIMS, step], text=True).splitlines())

    forwards = run("1")
    assert len(forwards) == CLAIMS.count("claim ") and forwards == run("-1")


def test_a_slow_clock_changes_nothing(monkeypatch):
    quick = checked(NEEDS_WORK)
    monkeypatch.setattr(budget, "monotonic", count(step=0.01).__next__)
    assert quick.verdict == "proved" and replace(checked(NEEDS_WORK), seconds=quick.seconds) == quick


def test_more_effort_proves_what_less_gives_up_and_then_the_same(monkeypatch):
    monkeypatch.setattr(options, "_FIRST_TURN", 0.003)
    least, *more = (checked(NEEDS_WORK, only="prove", effort=effort) for effort in (1, 5, 6))
    assert (least.verdict, least.stop) == ("unknown", "effort") and "--effort" in least.message
    assert {(result.verdict, result.stop) for result in more} == {("proved", "")}
    assert more[0].method == more[1].method


def test_a_prover_that_has_tried_everything_says_so():
    result = checked("claim c\n  show x^2 >= x", only="prove")
    assert result.stop == "methods" and "--effort" not in result.message


@pytest.mark.parametrize("proof", ["", "\n  proof\n    have log(1 + x) >= x - x^2/2"])
def test_out_of_time_is_not_blamed_on_the_proof(proof, monkeypatch):
    monkeypatch.setattr(budget, "monotonic", count().__next__)
    result = checked(NEEDS_WORK + proof, timeout=5)
    assert (result.stop, result.message) == ("time", OUT_OF_TIME)


def test_a_stuck_step_starves_no_other(monkeypatch):
    monkeypatch.setattr(options, "_FIRST_TURN", 0.05)
    monkeypatch.setattr(written_proofs, "_FIRST_WORK", 0.2)
    stuck = "have (a^5*b + b^5*c + c^5*a)^3 <= (a^6 + b^6 + c^6)^3"
    heading = "claim c\n  let a, b, c: real\n  assume x >= 0\n  show x >= -1"
    text = f"{heading}\n  proof\n    {stuck}\n    have log(1 + x) >= x - x^2/2"
    assert [step.verdict for step in checked(text, only="prove").steps] == ["unknown", "proved"]
