"""A rate about random variables presumes finite only the means that its own statement writes."""

from dataclasses import replace

import pytest

from verify import check
from verify.budget import Budget
from verify.kernel.limits import CONSTANT, THRESHOLD, TOLERANCE
from verify.kernel.outcomes import OUTCOME, OUTCOMES, copies
from verify.kernel.rates.rules import Analysis, weakened
from verify.kernel.statements import goal_of
from verify.kernel.theorems import Refused
from verify.language.logic import le, lt
from verify.language.reading import read_expression
from verify.language.sorts import is_finite
from verify.language.terms import FALSE, ONE, REAL, Num, Sort, Var, app
from verify.prover.rates.guide import RateGuide


def verdict(shown, steps, assumed="True"):
    lines = ["claim c", "let X: random real", f"assume {assumed}", f"show {shown} as t -> oo", "proof"]
    return check("\n  ".join(lines) + "".join(f"\n    have {step}" for step in steps), only="prove").verdict


@pytest.mark.parametrize(
    ("shown", "steps", "moment"),
    [
        ("t*P(X >= t) == O(1)", ["abs(t*P(X >= t)) <= E(abs(X))"], "E(abs(X)) <= 5"),
        ("P(abs(X) >= t) == O(1/t^2)", ["abs(P(abs(X) >= t)) <= E(X^2)/t^2"], "E(X^2) <= 5"),
        ("P(X >= t) <= 1/t", ["P(X >= t) <= E(X^2)/t^2", "E(X^2)/t^2 <= 1/t"], "E(X^2) <= 5"),
    ],
)
def test_a_step_does_not_make_a_moment_finite(shown, steps, moment):
    """Each fails for `pareto(1/2)`."""
    assert verdict(shown, steps) == "unknown"
    assert verdict(shown, steps, moment) == "proved"


@pytest.mark.parametrize("own", [CONSTANT, THRESHOLD, TOLERANCE, OUTCOME])
def test_a_lemma_may_not_name_what_a_limit_binds(own):
    problem = replace(read_expression("n > 0 as n -> oo", [], []).problem, conclusion=FALSE)
    with pytest.raises(Refused):
        weakened(problem, (le(own, 1 + 0 * problem.limit.var),))


def test_a_foreign_type_is_not_assumed():
    """No sequence ends at 1/2, so its type would prove anything."""
    problem = read_expression("n > 0 as n -> oo", [], []).problem
    entry = app("index", Var("a", Sort("seq", ONE, Num(1) / 2, REAL)), 1)
    assert not Analysis(problem, RateGuide(problem, Budget.of(5))).is_theorem((), lt(entry, entry))
    with pytest.raises(Refused):
        weakened(problem, (le(entry, entry),))


@pytest.mark.parametrize("shown", ["P(X != n) == 1", "X != n", "E(1/(X - n)) <= 1"])
@pytest.mark.parametrize(("kind", "is_sure"), [("real", False), ("int", True)])
def test_only_countably_many_null_events_are_avoided(shown, kind, is_sure):
    problem = read_expression(f"{shown} as n -> oo", [], ["X: random real", f"n: {kind}"]).problem
    assert (OUTCOMES in goal_of(problem).free) == is_sure
    assert (OUTCOMES in goal_of(replace(problem, hypotheses=(problem.conclusion,), conclusion=FALSE)).free) == is_sure


def test_a_sample_may_grow_without_end():
    assert not is_finite(copies(Var("X")))
