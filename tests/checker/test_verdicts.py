from dataclasses import replace

import pytest

from verify.budget import Budget
from verify.checker import check, decisions, findings, verdicts, written_proofs
from verify.checker.options import Options
from verify.language.reading import read_expression, read_text
from verify.language.terms import TRUE
from verify.prover import Attempt, prove
from verify.prover.rates import prove_rate


def checked(*lines, **options):
    text = "claim c\n" + "".join(f"  {line}\n" for line in lines)
    return check(read_text(text).claims[-1], Options(**options))


def values(result):
    return {name: value.text for name, value in result.witness.values.items()}


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr(decisions, "prove", lambda *_: Attempt())
    monkeypatch.setattr(decisions, "FULL", 0.02)


def test_a_proved_claim_names_its_method_and_the_hypotheses_used_and_was_searched():
    result = checked("assume sign: x >= 0", "assume idle: y > 3 and y < 4", "show x^3 + 1 > 0")
    assert (result.verdict, result.uses, result.passed) == ("proved", ("sign",), True)
    assert result.method and result.coverage.cases > 0


def test_a_refuted_claim_has_exact_values():
    result = checked("assume x > 0", "show x + 4/x > 4")
    assert (result.verdict, values(result), result.passed) == ("refuted", {"x": "2"}, False)


def test_expect_never_steers_the_verdict():
    result = checked("show x^2 >= 0", "expect refuted")
    assert (result.verdict, result.passed) == ("proved", False)


def test_an_undefined_conclusion_names_the_term(no_prover):
    result = checked("show (x - 2)/(x - 2) == 1")
    assert (result.verdict, values(result)) == ("undefined", {"x": "2"})
    assert "(x - 2)/(x - 2) has no value" in result.witness.evaluation[0]


def test_a_counterexample_outranks_a_point_with_no_value():
    assert checked("show 1/x < 5", "example x = 0").verdict == "refuted"


def test_vacuous_names_just_the_hypotheses_that_clash():
    result = checked("assume big: x > 2", "assume y > x - 9", "assume small: x^2 < 1", "show y == 7")
    assert (result.verdict, result.uses) == ("vacuous", ("big", "small"))


def test_a_true_conclusion_under_clashing_hypotheses_is_vacuous_even_without_the_search():
    assert checked("assume x > 1 and x < 0", "show x^2 >= 0", only="prove").verdict == "vacuous"


def test_a_counterexample_line_settles_what_no_search_would_find():
    lines = "let n: int", "show n^3 != 970299^2*10^12 + 0*n", "counterexample n = 98010000"
    assert checked(*lines, only="prove").verdict == "refuted"


def test_an_example_that_breaks_the_conclusion_refutes_it():
    assert checked("show x <= 10^40", "example x = 10^41", only="prove").verdict == "refuted"


@pytest.mark.parametrize(
    ("line", "reason"),
    [("example x = -1", "breaks the hypothesis `sign`"), ("counterexample x = 3", "the conclusion holds")],
)
def test_a_wrong_example_line_is_a_flaw(line, reason):
    result = checked("assume sign: x > 0", "show x + 1 > 0", line)
    assert result.verdict == "flawed"
    assert result.message.startswith("line 4") and reason in result.message


def test_a_wrong_counterexample_line_does_not_hide_a_real_one():
    result = checked("show x^2 >= x", "counterexample x = 2")
    assert result.verdict == "refuted" and "line 3" in result.message


def test_an_undecidable_example_settles_nothing():
    result = checked("let n: int", "assume n >= 0", "show sum(0*k for k in 1..n) == 0 or n >= 0", "example n = 10^12")
    assert result.verdict != "flawed"
    assert any("could not be decided" in note for note in result.notes)


def test_only_runs_one_of_the_two():
    assert checked("show x^2 >= x", only="prove").verdict == "unknown"
    assert checked("show x^2 >= 0", only="search").verdict == "tested"


def test_tested_says_what_stayed_unproved(no_prover):
    result = checked("assume x > 1", "show x^2 > x")
    assert (result.verdict, result.remaining) == ("tested", "x^2 > x")
    assert result.coverage.cases > 100


def test_too_few_cases_are_unknown_and_blame_a_hypothesis(no_prover):
    result = checked("let a, b: int", "assume a >= 1 and b >= 1", "assume a^3 + b^3 == 2022^3", "show a < 0")
    assert (result.verdict, result.coverage.cases) == ("unknown", 0)
    assert "a^3 + b^3" in result.message


def test_a_closed_claim_that_holds_is_tested_on_its_one_case(no_prover):
    assert checked("show 2^10 > 1000").verdict == "tested"


def test_a_closed_claim_out_of_reach_says_why(no_prover):
    result = checked("show sum(1/k for k in 1..10^12) < 100")
    assert result.verdict == "unknown" and "could not be evaluated" in result.message


def test_a_proof_that_the_search_contradicts_is_an_internal_error():
    claim = read_text("claim c\n  show x > 0").claims[0]
    decision = decisions.Decision(claim.problem, Options())
    decision.attempt = prove(replace(claim.problem, conclusion=TRUE), Budget.of(60))
    decision.glance(Budget.of(60))
    result = findings.stated(claim, decision, findings.heading_of(claim))
    assert (result.verdict, result.internal_error, result.passed) == ("unknown", True, False)


def test_a_theorem_of_another_problem_proves_nothing(monkeypatch):
    monkeypatch.setattr(decisions, "prove", lambda problem, *rest: prove(replace(problem, conclusion=TRUE), *rest))
    assert checked("assume x < 5", "show x > 0", only="prove").verdict == "unknown"
    true, false = (read_expression(f"n^{power} == O(n) as n -> oo").problem for power in (1, 2))
    attempt = prove_rate(true, Budget.of(60))
    assert decisions.certified(attempt, true).theorem and not decisions.certified(attempt, false).theorem


def test_a_fact_passes_unproved_but_not_refuted(no_prover):
    true, false = read_text('fact a "x"\n  show x^2 + 1 > x\nfact b "x"\n  show x^2 > x').claims
    assert check(true, Options(60)).passed
    assert not check(false, Options(60)).passed


def test_a_derived_value_is_proved_or_refuted():
    lines = "assume a > 0", "derive x solving a*x == 1"
    assert checked(*lines, "show x*a^2 == a").verdict == "proved"
    assert checked(*lines, "show x == a").verdict == "refuted"


@pytest.mark.parametrize(("show", "verdict"), [("x*a^2 == a", "tested"), ("x == a", "unknown")])
def test_an_uncertified_closed_form_neither_proves_nor_refutes(monkeypatch, show, verdict):
    resolve = verdicts.resolved_in_turns
    guess = {"certified": False, "message": "guess"}
    monkeypatch.setattr(verdicts, "resolved_in_turns", lambda *given: replace(resolve(*given), **guess))
    assert checked("assume a > 0", "derive x solving a*x == 1", f"show {show}").verdict == verdict


def test_rates():
    assert checked("show log(n) == o(n) as n -> oo").verdict == "proved"
    assert values(checked("assume 1 <= a <= 2", "show n^a == o(n^2) as n -> oo")) == {"a": "2"}
    assert checked("assume n <= 10", "show n == O(1) as n -> oo").verdict == "vacuous"


def test_example_lines_of_a_rate():
    lines = "assume a > 0", "show n^a == O(n) as n -> oo"
    assert values(checked(*lines, "counterexample a = 7/2")) == {"a": "7/2"}
    assert checked("assume 0 < a <= 1", lines[1], "counterexample a = 1/2").verdict == "flawed"
    assert checked("assume 0 < a <= 1", lines[1], "example a = 5").verdict == "flawed"


def test_a_rate_that_fails_only_for_want_of_uniformity_says_so():
    result = checked("assume a > 0", "show a*n == O(n) as n -> oo uniformly in a")
    assert result.verdict == "refuted" and "not uniform" in result.message


def test_warnings_and_latex_as_understood_are_noted():
    notes = " ".join(checked("assume typo > 0", r"show $\frac{x^2}{2} \ge 0$").notes)
    assert "typo" in notes and "x^2/2 >= 0" in notes


def test_citing_a_derived_value_rests_on_what_certified_it(monkeypatch):
    resolve, key = written_proofs.resolve, ("library", "lemma")
    monkeypatch.setattr(written_proofs, "resolve", lambda *given: replace(resolve(*given), cites=(key,)))
    lemma = "claim half\n  derive x solving 2*x == 1\n  show x < 1\n"
    claim = read_text(lemma + "claim c\n  show 1/2 < 1\n  proof\n    have 1/2 < 1 by half").claims[-1]
    assert key in check(claim, Options(timeout=60)).cites
