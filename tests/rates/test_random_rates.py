"""A rate about random variables presumes finite only the means that its own statement writes."""

from dataclasses import replace

import pytest

from verify import check
from verify.kernel.limits import CONSTANT, THRESHOLD, TOLERANCE
from verify.kernel.rates.rules import weakened
from verify.kernel.theorems import Refused
from verify.language.logic import le
from verify.language.reading import read_expression
from verify.language.terms import FALSE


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


@pytest.mark.parametrize("own", [CONSTANT, THRESHOLD, TOLERANCE])
def test_a_lemma_may_not_name_what_a_limit_binds(own):
    problem = replace(read_expression("n > 0 as n -> oo", [], []).problem, conclusion=FALSE)
    with pytest.raises(Refused):
        weakened(problem, (le(own, 1 + 0 * problem.limit.var),))
