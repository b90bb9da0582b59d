"""Stochastic methods over a whole run, stopping times, and the mistakes that are made with them."""

import pytest

from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.kernel.conditioning import coarser
from verify.kernel.lowering import plain
from verify.language.reading import read_text
from verify.prover import prove
from verify.search import search

RUN = """let d, T: int; let f: vec(d) -> real; let F: filtration(0..T); let x0, z: vec(d)
    let x: random seq(0..T) of vec(d); let g: random seq(1..T) of vec(d)
    assume T >= 1 and eta > 0 and x[0] == x0 and all(x[t] == x[t - 1] - eta*g[t] for t in 1..T)"""
ADAPTED = "assume all(known(g[t], F[t]) for t in 1..T)"
ORACLE = "assume all(E(g[t] given F[t - 1]) == grad(f, x[t - 1]) and E(norm(g[t])^2 given F[t - 1]) <= v for t in 1..T)"
SMOOTH = "assume L > 0 and smooth(f, L) and all(f(y) >= 0 for y in vec(d))"
GRADIENTS = "show eta*sum(E(norm(grad(f, x[t]))^2) for t in 0..T - 1) <= f(x0)"
GAME = """let T: int; let F: filtration(0..T); let M: random seq(0..T); let tau: random int
    assume 0 <= tau <= T and all(E(M[t] given F[t - 1]) <= M[t - 1] for t in 1..T)"""


def claim(*lines):
    statements = [each.strip() for line in lines for each in line.replace("\n", ";").split(";")]
    text = "\n  ".join(["claim sample", *statements]).replace(">>", "  ")
    return read_text(text).claims[0]


def is_proved(*lines, work=4):
    return bool(prove(claim(*lines).problem, Budget.of(work)).theorem)


def test_a_smooth_run_adds_up():
    assert is_proved(RUN, ADAPTED, ORACLE, SMOOTH, GRADIENTS + " + L*eta^2*v*T/2")


def test_without_the_noise_it_is_refuted_and_not_proved():
    problem = claim(RUN, ADAPTED, ORACLE, SMOOTH, GRADIENTS).problem
    assert search(problem, Budget.of(4)).outcome == "fails"
    assert not prove(problem, Budget.of(2)).theorem


def test_the_average_of_a_convex_run():
    goal = "show E(f(sum(x[t] for t in 0..T - 1)/T)) - f(z) <= norm(x0 - z)^2/(2*eta*T) + eta*v/2"
    assert is_proved(RUN, ADAPTED, ORACLE, "assume convex(f) and differentiable(f)", goal)


def test_a_strongly_convex_run_contracts():
    curved = "assume v >= 0 and 0 < mu <= 1/eta and strongly_convex(f, mu) and differentiable(f)"
    goal = "show E(norm(x[T] - z)^2) <= (1 - eta*mu)^T*norm(x0 - z)^2 + eta*v/mu"
    assert is_proved(RUN, ADAPTED, ORACLE, curved, "assume all(f(z) <= f(y) for y in vec(d))", goal)


@pytest.mark.parametrize(("time", "holds"), [("t", True), ("t - 1", False)])
def test_an_iterate_is_known_in_time_and_no_sooner(time, holds):
    assert is_proved(RUN, ADAPTED, f"show all(known(x[t], F[{time}]) for t in 1..T)", work=1) is holds


@pytest.mark.parametrize("value", ["grad(f, u)", "proj(K, u)"])
@pytest.mark.parametrize(("time", "holds"), [(1, True), (0, False)])
def test_an_entry_of_a_value_is_known_with_its_point(value, time, holds):
    types = "let d: int; let f: vec(d) -> real; let K: convex_set(d); let F: filtration(0..1); let u: random vec(d)"
    given = "assume d >= 1 and differentiable(f) and known(u, F[1])"
    assert is_proved(types, given, f"show known({value}[1], F[{time}])", work=1) is holds


def test_a_random_entry_of_a_gradient_needs_its_index_to_be_known():
    types = "let f: vec(2) -> real; let F: filtration(0..1); let u: vec(2); let J: random int"
    formula, needed = (
        plain(claim(types, f"show known({term}, F[0])").problem.conclusion) for term in ("grad(f, u)[J]", "J")
    )
    assert coarser(*formula.args).conclusion.args[0] is needed


@pytest.mark.parametrize(
    ("event", "time", "holds"), [("tau <= t", "t", True), ("tau == t", "t", True), ("tau <= t - 1", "t", False)]
)
def test_optional_stopping_needs_a_stopping_time(event, time, holds):
    decided = f"assume all(known({event}, F[{time}]) for t in 0..T)"
    assert is_proved(GAME, decided, "show E(M[tau]) <= E(M[0])", work=1.5) is holds


def test_a_weight_that_is_known_too_late_is_named():
    types = "let T: int; let F: filtration(0..T); let D, W: random seq(1..T)"
    given = "assume all(known(W[t], F[t]) and known(D[t], F[t]) and E(D[t] given F[t - 1]) == 0 for t in 1..T)"
    proof = "proof; >>for t in 1..T; >>>>have E(W[t]*D[t]) == 0"
    result = check(claim(types, given, "show sum(E(W[t]*D[t]) for t in 1..T) == 0", proof), Options())
    assert "`W[t]` as if it were known given `F[t - 1]`" in result.message


def test_a_witness_may_be_taken_from_an_endless_range():
    result = check(claim("show x < x + 1", "proof; >>take n in 1..oo with n > 2 and n < 4"), Options(only="prove"))
    assert result.verdict == "proved"


def test_a_bound_that_cancels_the_series_leaves_plain_arithmetic():
    given = "let x: seq(1..oo); assume c > 0 and sum(x[j] for j in 1..oo) <= exp(c) - 1"
    assert is_proved(given, "show sum(x[j] for j in 1..oo) <= c*exp(c)")


@pytest.mark.parametrize(("power", "holds"), [(1, True), (2, False)])
def test_an_importance_weight_has_mean_one(power, holds):
    given = "let X, W: random real; assume E(W given X) > 0"
    assert is_proved(given, f"show E(W/E(W given X)^{power}) == 1", work=1) is holds


def test_a_tail_given_a_nearer_one():
    given = "let X: random real; assume s >= 0 and X ~ exponential(2)"
    assert is_proved(given, "show P(X > s + 1 given X > s) == exp(-2)")
