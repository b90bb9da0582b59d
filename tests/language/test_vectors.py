"""Vector operators stay in the terms, and so in what the user is shown."""

import pytest

import verify
from verify.checker.wording import as_stated
from verify.kernel.lowering import plain
from verify.language.errors import InputError
from verify.language.printing import show
from verify.language.reading import read_text

HEAD = "claim c\n let d, T: int\n let x, y: vec(d)\n let g: seq(1..T) of vec(d)\n let Z: random vec(d)\n"


def claim(*lines):
    return read_text(HEAD + "".join(f" {line}\n" for line in lines)).claims[-1]


def checked(*lines):
    return verify.check(claim(*lines))


@pytest.mark.parametrize(
    "text",
    [
        "dot(x + 2*y, -x/a) <= norm(x*a - y)^2",
        "norm(x, 1) + norm(x, oo) <= norm(sum(g[t] for t in 1..T))",
        "x in simplex and E(Z) == y",
        "all(dot(u, x) >= 0 for u in vec(d))",
    ],
)
def test_it_prints_as_it_was_written(text):
    assert show(claim(f"show {text}").conclusion.formula) == text


def test_a_witness_keeps_the_names():
    result = checked("define gap = norm(x - y)", "define q(u) = dot(u, x)", "assume q(y) > 0", "show gap <= norm(x)")
    assert result.verdict == "refuted"
    assert result.witness.evaluation[0] == "gap <= norm(x) is false"
    assert result.witness.hypotheses[0].startswith("q(y) > 0 holds")


def test_a_remaining_goal_keeps_the_names():
    hard = claim("define gap = norm(x - y)", "show gap >= 0 and gap <= norm(x)")
    formula = hard.conclusion.formula
    assert as_stated(plain(formula).parts[1], [formula], hard.definitions) == "gap <= norm(x)"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (["show all(dot(u, x) <= norm(u)*norm(x) for u in vec(d))"], "proved"),
        (["show all(dot(u, x) <= norm(u) for u in vec(d))"], "refuted"),
        (["show all(norm(u) >= 0 for u in vec(d))", "proof", " for u in vec(d)", "  have norm(u) >= 0"], "proved"),
    ],
)
def test_verdicts(lines, verdict):
    assert checked(*lines).verdict == verdict


def test_a_longer_vector_is_cut_to_the_range_of_a_cited_claim():
    text = """
claim short
  let n: int
  let u: vec(n)
  assume n == 1
  show norm(u)^2 == u[1]^2
claim long
  let w: vec(2)
  show norm(w)^2 == w[1]^2
  proof
    have norm(w)^2 == w[1]^2 by short(n = 1, u = w)
"""
    assert verify.check(read_text(text).claims[-1]).verdict == "refuted"


@pytest.mark.parametrize("line", ["let u: vec(1..d)", "let u: vec(a)", "let u: mat(d)", "show x in vec(T)"])
def test_bad_sizes_are_refused(line):
    with pytest.raises(InputError):
        claim(line, *([] if line.startswith("show") else ["show True"]))
