"""`verify explain`, and the same in Python."""

import json

import verify
from verify.cli import main

SQUARE = ["explain", "-j", "1", "-e", "4*x - 4 <= x^2"]


def test_it_prints_a_block_or_a_document(capsys):
    assert main(SQUARE) == 0
    assert capsys.readouterr().out.splitlines() == [
        "# expression: this proof checks",
        "  proof",
        "    calc x^2 - (4*x - 4)",
        "      == (x - 2)^2",
        "      >= 0",
    ]
    assert main([*SQUARE, "--standalone"]) == 0
    page = capsys.readouterr().out
    assert page.startswith(r"\documentclass")
    assert r"= \left(x - 2\right)^{2} \ge 0" in page


def test_a_false_claim_fails(capsys):
    assert main(["explain", "-j", "1", "-e", "x <= x^2", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["explanations"] == []


def test_in_python():
    found = verify.explain("4*x - 4 <= x^2")
    assert "== (x - 2)^2" in found.block
    assert found.latex.startswith(r"\begin{proof}")
    false = verify.explain("x <= x^2")
    assert (bool(false), false.block, false.latex, false.result.verdict) == (False, "", "", "refuted")
