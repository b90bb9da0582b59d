"""Lemmas and quantified hypotheses apply up to normal form, with no code of their own."""

import pytest
from problems import problem

from benchmarks.respellings import RESPELLINGS
from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.kernel.lowering import plain
from verify.language.reading import read_text
from verify.language.terms import Var
from verify.prover import lemmas, prove
from verify.prover.matches import Matcher

QUICKLY = 1  # unit of work


def side(text):
    return plain(problem("let n: int; let v: seq(0..n)", f"show {text} >= 0").conclusion).args[0]


@pytest.mark.parametrize(
    ("pattern", "target", "value"),
    [
        ("exp(u*y)", "e^(y + y) + 1", "2"),
        ("sqrt(u + 1)", "z*(3 + y)^(1/2)", "y + 2"),
        ("log(1 + u)*u", "log(y^2)", "y^2 - 1"),
        ("sum(1/k^u for k in 1..n + 1)", "sum(1/(j + 1)^y for j in 0..n)", "y"),
        ("exp(u*y)", "log(y)", None),
        ("sum(exp(u*k) for k in 0..n)", "sum(exp(v[k]) for k in 0..n)", None),  # no value may name the index
    ],
)
def test_an_unknown_is_solved_for(pattern, target, value):
    found = Matcher([side(target)]).matches([Var("u")], side(pattern))
    assert [str(match.values[Var("u")].term) for match in found] == ([value] if value else [])


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("sum_inv_sq_le", "let n: int; assume n >= 1 and d > 0; show sum(6*d/(pi*(k + 1))^2 for k in 0..n - 1) <= d"),
        ("binomial_sum", "let n: int; assume n >= 0; show sum(binomial(n, k) for k in 0..n) == 2^n"),
        ("hoeffding_lemma", "let Y: random real; assume 0 <= Y <= 2; show E(e^(s*Y - s*E(Y))) <= e^(s^2/2)"),
        (
            "pinsker",
            "let n: int; let u, v: seq(0..n); assume all(u[i] > 0 and v[i] > 0 for i in 0..n);"
            "assume sum(u) == 1 and sum(v) == 1; show norm(u - v, 1)^2/2 <= sum(u[i]*log(u[i]/v[i]) for i in 0..n)",
        ),
    ],
)
def test_a_lemma_of_the_library_applies_in_another_spelling(name, claim):
    assert [cited for _, cited in prove(problem(claim), Budget.of(4)).cites] == [name]


def test_a_new_lemma_needs_no_code(monkeypatch):
    claim = problem("let m: int; assume m >= 0; show sum(sin(k) for k in 1..2*m) <= 2")
    assert not prove(claim, Budget.of(QUICKLY)).theorem
    new = "claim sines\n  let n: int\n  show sum(sin(j) for j in 1..n) <= 2\n  proof\n    have 0 < 1"
    monkeypatch.setattr(lemmas, "proved_on", lambda *shelves: read_text(new).claims)
    assert [name for _, name in prove(claim, Budget.of(QUICKLY)).cites] == ["sines"]


def test_a_hypothesis_for_all_reals_applies_at_a_number():
    given = "let Z: random real; assume all(E(exp(c*Z)) <= cosh(c) for c in reals)"
    assert prove(problem(given, "show E(e^(-3*Z)) <= cosh(3)"), Budget.of(QUICKLY)).theorem


def test_a_potential_with_a_sum_in_it_telescopes():
    claim = problem(
        "let m: int; let a, b: seq(0..m); define F(t) = log(1 + sum(a[s]^2 for s in 0..t))",
        "assume m >= 1 and all(F(t) <= F(t - 1) + b[t] for t in 1..m)",
        "show F(m) <= F(0) + sum(b[t] for t in 1..m)",
    )
    assert prove(claim, Budget.of(QUICKLY)).theorem


LEMMA = "claim lemma\n  assume u > 0 and v > 0\n  show u*log(u/v) - u + v >= 3*(u - v)^2/(2*(u + 2*v))\n"


def test_a_citation_finds_the_values_that_it_is_not_given():
    step = "p^2*log(p^2/q) + q >= p^2 + 3*(p^2 - q)^2/(2*p^2 + 4*q)"
    text = f"{LEMMA}claim c\n  assume p > 0 and q > 0\n  show {step}\n  proof\n    have {step} by lemma"
    result = check(read_text(text).claims[-1], Options())
    assert (result.verdict, result.steps[0].uses[-1]) == ("proved", "lemma")


def test_a_match_that_breaks_the_hypotheses_is_not_taken():
    lemma = "claim lemma\n  assume u >= 0\n  show exp(u) >= 1\n"
    text = f"{lemma}claim c\n  assume p < 0\n  show exp(p) > 0\n  proof\n    have exp(p) > 0 by lemma"
    result = check(read_text(text).claims[-1], Options())
    assert result.verdict == "flawed" and "is given no value for u" in result.message


@pytest.mark.parametrize("respell", RESPELLINGS)
def test_a_respelling_keeps_the_proof(respell):
    claim = problem(
        "let n: int; let x: seq(1..n); assume c > 0; assume n >= 1; assume all(x[i] >= 1 for i in 1..n)",
        "show sum(sqrt(x[i])*exp(c) for i in 1..n) > n*(1 + c)",
    )
    assert respell(claim) != claim
    assert prove(respell(claim), Budget.of(4)).theorem
