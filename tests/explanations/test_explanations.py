"""Explanations say what a textbook would, and a block is offered only if it checks."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import verify.prover
from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.explanations.landmarks import METHODS
from verify.explanations.leaves import settled
from verify.explanations.notation import Notation
from verify.explanations.setting import Backdrop
from verify.explanations.steps import Reason, Stated
from verify.explanations.telling import checked, explanation
from verify.explanations.wording import Writer
from verify.language.errors import InputError
from verify.language.reading import read_expression, read_file, read_text, with_proof
from verify.output.explanations import document, proof_environment
from verify.output.report import notebook_cards
from verify.results import Result

CLAIMS = {
    claim.name: claim
    for claim in read_text("""
claim squares
  assume a >= 0 and b >= 0
  show a^2*b + a*b^2 <= a^3 + b^3

claim tangent
  assume x > 0 and y > 0
  show x - y <= x*log(x/y)

claim slope
  assume x >= 0
  show x - x^2/2 <= log(1 + x)

claim decay
  let T: int
  let gap: seq(0..T)
  assume T >= 0 and 0 < q < 1
  assume all(gap[t + 1] <= q*gap[t] for t in 0..T - 1)
  show gap[T] <= q^T*gap[0]

claim weighted
  let m: int
  let w, loss: seq(1..m)
  define worst = max(loss[h] for h in 1..m)
  assume m >= 1 and all(w[h] >= 0 for h in 1..m) and sum(w[h] for h in 1..m) == 1
  show sum(w[h]*loss[h] for h in 1..m) <= worst

claim tail "50% of <b>X</b> & $y_{1}$"
  let X: random real
  assume X >= 0 and c > 0 and E(X) <= mu
  show P(X >= c) <= mu/c

claim roots
  assume y > 0 and z > 0
  show z/sqrt(y + 2*z) <= sqrt(y + 2*z) - sqrt(y)

claim denied
  let m: int
  let w: seq(1..m)
  assume m >= 1
  show sum(w[h] for h in 1..m) <= sqrt(m)*sqrt(sum(w[h]^2 for h in 1..m))

claim mine
  assume small: 0 < x < 1
  show x^3 < x
  proof
    calc x^3
      < x^2 by small
      < x
""").claims
}


@cache
def explained(name):
    return explanation(CLAIMS[name], Options())


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("squares", ["(a - b)^2", "# since each factor is nonnegative"]),
        ("tangent", ["# since log(u) >= 1 - 1/u"]),
        ("slope", ["f'(x) == x^2/(x + 1)", "since f(0) == 0 and f'(x) >= 0 for x >= 0"]),
        ("decay", ["induct on t from 0", "# by the inductive hypothesis"]),
        ("weighted", ["for h in 1..m", "worst*w[h]", "# summing over h"]),
        ("roots", ["(sqrt(y) - sqrt(y + 2*z))^2"]),
        ("tail", ["have indicator(X >= c) <= X/c", "<= E(X)/c  # taking expectations"]),
    ],
)
def test_a_block_has_the_idea_of_the_proof(name, parts):
    found = explained(name)
    assert [part for part in parts if part not in found.block] == [], found.block
    assert not found.gaps
    assert found.block.count("\n") <= 8


def test_a_proof_by_contradiction_is_not_told_as_cases_on_the_goal():
    block = explained("denied").block
    assert "Cauchy-Schwarz" in block
    assert "case" not in block


def test_a_block_checks_where_it_is_pasted():
    pasted = CLAIMS["weighted"].source + "\n  " + explained("weighted").block.replace("\n", "\n  ")
    result = check(read_text(pasted).claims[0], Options())
    assert (result.verdict, {step.verdict for step in result.steps}) == ("proved", {"proved"})


def test_a_false_step_is_left_out_and_the_gap_is_owned():
    claim = CLAIMS["squares"]
    false = read_expression("a^2*b <= a^3").conclusion.formula
    steps = [Stated(false, Reason("by magic")), Stated(claim.conclusion.formula, Reason("by the above"))]
    found = checked(claim, Notation(claim), steps, Options())
    assert found.block == "proof\n  have a^2*b + a*b^2 <= a^3 + b^3  # by a computer-checked calculation"
    assert found.gaps == 1


def test_no_block_is_offered_for_a_false_claim():
    claim = read_expression("x <= x^2")
    found = checked(claim, Notation(claim), [Stated(claim.conclusion.formula)], Options())
    assert (found.block, found.passages) == ("", ())


def test_a_block_is_not_checked_against_a_claim_that_has_changed(tmp_path):
    file = tmp_path / "a.claims"
    file.write_text("claim a\n  show x^2 >= 0\n")
    (claim,) = read_file(file).claims
    file.write_text("claim a\n  show x^4 >= 0\n")
    with pytest.raises(InputError, match="no longer"):
        with_proof(claim, "proof\n  have x*x >= 0")


def test_a_written_proof_is_typeset_as_it_stands():
    found = explained("mine")
    assert not found.block
    assert [row.reason for row in found.passages[0].rows] == ["by small", ""]


def result_of(name):
    return Result(name, "<text>", 1, "proved", title=CLAIMS[name].title)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_tex_compiles_it(tmp_path):
    (tmp_path / "a.tex").write_text(document([proof_environment(result_of(name), explained(name)) for name in CLAIMS]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout


def test_the_report_typesets_it():
    page = notebook_cards([(CLAIMS["tail"], result_of("tail"))], explained("tail"))
    proof = page.partition('<div class="proof">')[2].partition("<details>")[0]
    assert "taking expectations" in proof
    assert "<mfrac>" in proof
    assert "$" not in proof


def test_the_prover_still_says_the_words_that_methods_are_known_by():
    source = "".join(file.read_text(encoding="utf-8") for file in Path(verify.prover.__path__[0]).rglob("*.py"))
    assert [words for words in METHODS if words not in source] == []


def test_a_case_on_a_random_sign_leaves_the_mean_alone():
    claim = read_expression("2*E(abs(X))*abs(X) <= X^2 + E(abs(X))^2", let=["X: random real"])
    notation = Notation(claim)
    steps = settled(Backdrop.of(notation, Budget.of(8)), claim.conclusion.formula).steps
    lines = [text for text, _ in Writer(notation, steps).block()]
    assert any("E(abs(X))" in line for line in lines)
    assert not any("E(X)" in line or "E(-X)" in line for line in lines)
