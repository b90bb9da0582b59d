"""`let`, `define` and `assume` outside any claim."""

import pytest

from verify.language.errors import InputError
from verify.language.reading import read_text

FILE = """
claim before
  show n > 0
let n: int
let x: vec(n)
assume n >= 1
assume small: delta < 1
define top = max(x)
claim through_a_definition
  show top > 0
claim apart
  show y > 0
claim own_meaning
  let n: real
  show n + delta > 0
claim in_latex
  show $\\delta < 2$
claim fewer from in_latex without small
"""


def test_a_claim_gets_the_earlier_lines_that_share_its_names():
    found = {claim.name: [each.text for each in claim.hypotheses] for claim in read_text(FILE).claims}
    assert found == {
        "before": [],
        "through_a_definition": ["n >= 1"],
        "apart": [],
        "own_meaning": ["delta < 1"],
        "in_latex": ["delta < 1"],
        "fewer": [],
    }


def test_a_line_that_no_claim_follows_is_an_error():
    with pytest.raises(InputError, match="belongs to no claim"):
        read_text("claim c\n  show x > 0\nassume x > 1")


def test_a_paper_has_them_too(tmp_path):
    text = "%: assume $x > 1$\n%: let A: positive definite matrix\n\nText.\n%: claim c\n\\[ x > 0 \\]\n"
    (claim,) = read_text(text, str(tmp_path / "paper.tex")).claims
    assert [str(each.formula) for each in claim.hypotheses] == ["x > 1"]


def test_a_built_in_function_can_be_redefined():
    (claim,) = read_text("define log(u) = log2(u)\nclaim c\n  show $\\log x = \\ln x$").claims
    assert str(claim.conclusion.formula) == "log2(x) == log(x)"
