"""Functions and convex sets in what stands around a verdict: drawn values, pictures and the search."""

from dataclasses import replace

from hypothesis import given, settings

import verify
from verify.budget import Budget
from verify.evaluate.judgements import judge
from verify.language.reading import read_text
from verify.language.terms import TRUE
from verify.output.pictures import _sequences
from verify.search import search
from verify.search.convexity import example

LET = ["d: int", "f: vec(d) -> real", "x, y: vec(d)", "K: convex_set(d)"]


def problem(*lines):
    return read_text("\n  ".join(["claim c", *(f"let {each}" for each in LET), *lines])).claims[0].problem


@settings(max_examples=8, derandomize=True, database=None, deadline=None)
@given(verify.values("True", assume=["convex(f)", "f(x) < f(y)", "x in K"], let=LET))
def test_a_drawn_function_can_be_called(drawn):
    f, x, y = drawn["f"], drawn["x"], drawn["y"]
    assert f(x) < f(y) and 2 * f([(a + b) / 2 for a, b in zip(x, y)]) <= f(x) + f(y)
    assert drawn["K"][0] in ("box", "ball")


def test_a_convex_set_is_not_drawn_as_a_set_of_indices():
    stated = problem("assume d == 2", "show proj(K, x) == x")
    assert len(_sequences(stated, search(stated, Budget.of(4)).point).axes) == 1


def test_a_floor_under_a_function_is_drawn_tight():
    stated = problem("assume all(f(v) >= low for v in vec(d))", "show f(x) > low")
    drawn = [example(replace(stated, conclusion=TRUE), seed, 0) for seed in range(4)]
    (low,) = (var for var in stated.variables if var.name == "low")
    raised = [{**point, low: point[low] + 1} for point in drawn if point]
    assert raised and all(judge(stated, point).outcome == "excluded" for point in raised)
