import pytest

from verify import shipped
from verify.audits.stages import audit
from verify.checker.options import Options
from verify.evaluate.judgements import judge
from verify.language.reading import read_file, read_text

GENEROUS = Options(120)


def audited(*lines, before=""):
    *_, result = audit(read_text(before + "\n  ".join(["claim sample", *lines])).claims[-1], GENEROUS)
    return result


def statuses(hypotheses):
    return {hypothesis.label or hypothesis.text: hypothesis.status for hypothesis in hypotheses}


def test_each_hypothesis_and_each_part_has_a_status():
    found = audited("assume both: x > 0 and y > 0", "assume 0 <= z <= 5", "show x + y^2 + z^2 > 0").audit
    assert statuses(found.hypotheses) == {"both": "needed", "0 <= z <= 5": "redundant"}
    assert statuses(found.hypotheses[0].parts) == {"x > 0": "needed", "y > 0": "redundant"}


def test_a_witness_breaks_the_claim_without_its_hypothesis():
    (_, second) = audited("assume a >= 0", "assume b >= 1", "show a*b >= a").audit.hypotheses
    values = ", ".join(f"{name} = {value.text}" for name, value in second.witness.values.items())
    claim = read_text(f"claim c\n  assume a >= 0\n  show a*b >= a\n  counterexample {values}").claims[0]
    assert judge(claim.problem, claim.examples[0].values).outcome == "fails"


def test_a_hypothesis_that_keeps_the_conclusion_defined_is_needed():
    assert statuses(audited("assume x != 0", "show x/x == 1").audit.hypotheses) == {"x != 0": "needed"}


def test_a_conjunction_under_all_has_parts():
    lines = ["let n: int", "let p: seq(1..n)", "assume all(0 <= p[i] <= 1 for i in 1..n)"]
    (hypothesis,) = audited(*lines, "show all(p[i] >= -1 for i in 1..n)").audit.hypotheses
    assert [part.status for part in hypothesis.parts] == ["needed", "redundant"]


@pytest.mark.parametrize(
    ("hypotheses", "groups"),
    [
        (["x > 1", "x > 2", "x < 9"], (("x > 1", "x > 2"),)),
        (["x > 1", "x > 2", "x > 3"], (("x > 1", "x > 2", "x > 3"),)),
        (["x > 1", "x < 8", "x < 9"], ()),
    ],
)
def test_redundant_hypotheses_that_cannot_go_together(hypotheses, groups):
    assert audited(*(f"assume {each}" for each in hypotheses), "show x > 0").audit.not_together == groups


def test_nothing_is_redundant_on_the_word_of_a_false_lemma():
    lemma = "claim lemma\n  show sin(n) > -0.9999999999 or n not in ints\n"
    lines = ["let n: int", "assume 1 <= n <= 3", "show sin(n) > -0.9999999999", "proof"]
    *_, result = audit(
        read_text(lemma + "\n  ".join(["claim c", *lines, "  have sin(n) > -0.9999999999 by lemma"])).claims[1],
        Options(4),
    )
    assert result.audit.hypotheses[0].parts[1].status != "redundant"


def test_a_refuted_claim_gets_repairs_and_no_statuses():
    result = audited("assume x > 0", "show x + 1/x > 2")
    assert (result.audit.hypotheses, result.repairs[0].description) == ((), "holds with >= in place of >")


def test_the_grid_comparison_needs_one_sign_in_each_case():
    (claim,) = (each for each in read_file(shipped.folder() / "grid.md").claims if each.name == "grid_comparison")
    *_, result = audit(claim, GENEROUS)
    spare = [name for name, status in statuses(result.audit.hypotheses).items() if status != "needed"]
    needs = {step.text: set(step.uses) & {"risk_sign", "cost_sign"} for step in result.audit.steps}
    assert spare == ["factor_positive"]
    assert statuses(result.audit.hypotheses)["factor_positive"] == "redundant"
    assert (needs["case K >= 1"], needs["case K < 1"]) == ({"risk_sign"}, {"cost_sign"})


def test_a_step_needs_less_than_it_names():
    lines = ["assume a: x > 1", "assume b: y > 1", "show x*y > 1", "proof", "  have x^2 > 1 by a, b"]
    assert [step.uses for step in audited(*lines).audit.steps] == [("a",), ("a", "b")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["assume x >= 0 and u > 0", "show sqrt(2*u*x) <= x/2 + u"], "equality holds exactly where x == 2*u"),
        (["show exp(x) >= 1 + x"], "equality holds exactly where x == 0"),
        (["assume x > 0", "show log(x) <= x/2"], "it is loose: it holds with e in place of 2"),
        (["assume x > 0", "show x/(1 + x) < 1"], "it is nearly tight"),
        (
            ["let n: int", "let a: seq(1..n)", "assume n >= 1", "show a[1]*a[n] <= 3*(a[1]^2 + a[n]^2)"],
            "it is loose: it holds with 1/2 in place of 3",
        ),
    ],
)
def test_sharpness(lines, expected):
    assert any(sentence.startswith(expected) for sentence in audited(*lines).audit.sharpness)


def test_a_better_constant_that_is_only_tested_is_not_stated(monkeypatch):
    monkeypatch.setattr("verify.checker.decisions.Decision.prove", lambda *_: None)
    lines = ["let n: int", "let a: seq(1..n)", "assume n >= 1", "show a[1]*a[n] <= 3*(a[1]^2 + a[n]^2)"]
    result = audited(*lines)
    assert result.verdict == "tested" and not any("loose" in sentence for sentence in result.audit.sharpness)


def test_a_sharp_constant_is_not_called_loose():
    assert audited("show 2*a*b <= a^2 + b^2").audit.sharpness == ("equality holds exactly where a == b",)
