"""The runner, with a scripted job in place of the checker."""

from pathlib import Path

import pytest

from verify.checker.options import Options
from verify.language.claims import Citation, Claim, Have, Place, Statement
from verify.language.reading import read_file
from verify.language.terms import TRUE
from verify.results import Audit, Derived, HypothesisResult, Result
from verify.runner.citations import settle
from verify.runner.runs import Runner


def claim(name, outcome, *cited, is_fact=False):
    place = Place(str(Path("a.claims").resolve()), 1)
    show = Statement(TRUE, place, "True")
    proof = (Have(show, tuple(Citation(other.name, place, other) for other in cited)),)
    title = " ".join([outcome, *(other.name for other in cited)])
    return Claim(name, place, (), (), show, title=title, proof=proof, is_fact=is_fact, source=outcome)


def run(pool, *claims, **options):
    job = "worker_jobs:scripted"
    return list(Runner(pool, Options(**options), job, job).run(claims))


def test_mishaps_cost_only_their_own_claim(pool):
    outcomes = ["proved", "crash", "refuted", "hang", "raise", "proved"]
    results = run(pool, *(claim(f"c{k}", outcome) for k, outcome in enumerate(outcomes)), timeout=1.5)
    assert [result.verdict for result in results] == ["proved", "unknown", "refuted", "unknown", "unknown", "proved"]
    assert "crashed" in results[1].message and "out of time" in results[3].message and "KeyError" in results[4].message
    assert [result.internal_error for result in results] == [False] * 4 + [True, False]


@pytest.mark.parametrize(
    ("lemma", "is_fact", "verdict"),
    [
        ("proved", False, "proved"),
        ("tested", False, "tested"),
        ("crash", False, "tested"),
        ("flawed", False, "tested"),
        ("refuted", False, "flawed"),
        ("undefined", False, "flawed"),
        ("tested", True, "proved"),
        ("refuted", True, "flawed"),
        ("vacuous", True, "tested"),
        ("raise", True, "tested"),
    ],
)
def test_a_claim_is_no_better_than_what_it_cites(pool, lemma, is_fact, verdict):
    [result] = run(pool, claim("main", "proved", claim("lemma", lemma, is_fact=is_fact)))
    assert result.verdict == verdict
    assert verdict == "proved" or "lemma" in result.message


def test_doubt_passes_up_a_chain(pool):
    middle = claim("middle", "proved", claim("bottom", "refuted"))
    assert [result.verdict for result in run(pool, claim("top", "proved", middle), middle)] == ["tested", "flawed"]


def test_facts_are_named_however_far_down(pool):
    middle = claim("middle", "proved", claim("bernstein", "tested", is_fact=True))
    [result] = run(pool, claim("top", "proved", middle))
    assert (result.verdict, result.relies_on) == ("proved", ("bernstein",))


def test_an_unsearched_claim_is_not_called_tested(pool):
    [result] = run(pool, claim("main", "proved", claim("lemma", "unknown")), only="prove")
    assert result.verdict == "unknown"


def test_each_claim_is_checked_once_however_often_it_was_read(pool):
    first, second, third = (claim("lemma", "proved") for _ in range(3))
    results = run(pool, claim("one", "proved", first), claim("two", "proved", second), third)
    assert sorted(Path("calls").read_text().split()) == ["lemma", "one", "two"]
    assert [result.file for result in results] == ["a.claims"] * 3


def test_two_claims_of_one_name_are_kept_apart(pool):
    results = run(pool, claim("lemma", "proved"), claim("main", "proved", claim("lemma", "refuted")))
    assert [result.verdict for result in results] == ["proved", "flawed"]


def test_claims_that_rest_on_each_other_are_not_proved(pool):
    """The prover could come to this by itself, in a file of the library."""
    Path("a.claims").write_text('claim a "proved b"\n  show True\nclaim b "proved a"\n  show True\n')
    assert [result.verdict for result in run(pool, *read_file("a.claims").claims)] == ["tested", "tested"]


def test_a_long_chain_of_citations_is_settled(pool):
    chain = [claim("c0", "tested", is_fact=True)]
    for number in range(1, 1200):
        chain.append(claim(f"c{number}", "proved", chain[-1]))
    [result] = run(pool, chain[-1])
    assert (result.verdict, result.relies_on) == ("proved", ("c0",))


@pytest.mark.parametrize(
    ("verdict", "derived", "settled"),
    [("refuted", (), "refuted"), ("refuted", (Derived("K", None, (), True),), "unknown"), ("vacuous", (), "unknown")],
)
def test_other_verdicts_fall_only_if_they_rest_on_the_doubt(verdict, derived, settled):
    cited = {claim("lemma", ""): Result("lemma", "a.claims", 1, "tested")}
    assert settle(claim("main", ""), Result("main", "a.claims", 5, verdict, derived=derived), cited).verdict == settled


def test_no_hypothesis_is_called_redundant_on_the_word_of_a_doubtful_claim():
    audit = Audit((HypothesisResult("a", 2, "x > 0", "needed"), HypothesisResult("b", 3, "y > 0", "redundant")))
    cited = {claim("lemma", ""): Result("lemma", "a.claims", 1, "tested")}
    settled = settle(claim("main", ""), Result("main", "a.claims", 5, "proved", audit=audit), cited)
    assert [hypothesis.status for hypothesis in settled.audit.hypotheses] == ["needed", "open"]
