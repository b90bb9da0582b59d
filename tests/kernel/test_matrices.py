"""The trusted laws of matrices against exact values, and the rules for networks used rightly and wrongly."""

import random
from itertools import permutations

import numpy as np
import pytest

from verify.evaluate.exact import truth, value
from verify.evaluate.judgements import judge
from verify.kernel.lowering import plain
from verify.kernel.matrices import laws, matrix_law
from verify.kernel.networks import arbitrary_weight, by_all_weights, network, rearranged, weighted, weighted_gap
from verify.kernel.theorems import Refused, assume, grant
from verify.language.definedness import defined
from verify.language.logic import conj, eq
from verify.language.reading import read_expression, read_term
from verify.language.terms import App, Num, Var
from verify.prover.rules.matrices.graphs import as_term

EXISTENTIAL = ("rayleigh_attained", "null_vector", "spectral")


def closed(array):
    return App("list", tuple(map(closed, array))) if isinstance(array, list) else Num(array)


def square(rng, d):
    """Often singular, symmetric or semidefinite."""
    a = rng.integers(-2, 3, (d, d)) * (rng.random((d, 1)) < 0.85)
    return [a, a + a.T, a @ a.T, a.T][rng.integers(4)]


def points(problem):
    rng = np.random.default_rng(0)
    for d in [-1, 0, *[1, 2, 3] * 25]:
        size, n, k = max(d, 0), int(rng.integers(0, 3)), int(rng.integers(-1, 9))
        a, scale = square(rng, size), int(rng.random() < 0.6)
        given = {"d": d, "n": n, "k": k, "A": a, "B": a if rng.random() < 0.3 else square(rng, size)}
        shapes = {"G": (size, n), "H": (n, size), "x": size, "y": size}
        given |= {name: scale * rng.integers(-2, 3, shape) for name, shape in shapes.items()}
        yield {var: closed(np.asarray(given[var.name]).tolist()) for var in problem.variables}


@pytest.mark.parametrize("name", [name for name in laws() if name not in EXISTENTIAL])
def test_a_law_holds_at_exact_values(name):
    problem = laws()[name].problem
    outcomes = [judge(problem, point).outcome for point in points(problem)]
    assert "holds" in outcomes and set(outcomes) <= {"holds", "excluded"}


@pytest.mark.parametrize("name", laws())
def test_the_hypothesis_of_a_law_always_has_a_value(name):
    problem = laws()[name].problem
    assert all(truth(defined(conj(*problem.hypotheses)), point) for point in points(problem))


@pytest.mark.parametrize("name", EXISTENTIAL)
def test_numpy_finds_what_a_law_says_there_is(name):
    problem, met = laws()[name].problem, 0
    (matrix,) = (var for var in problem.variables if var.name == "A")
    for point in points(problem):
        if not all(truth(hypothesis, point) for hypothesis in problem.hypotheses):
            continue
        a, met = np.array([[float(x.value) for x in row.args] for row in point[matrix].args]), met + 1
        a = a.reshape(len(a), len(a))
        w, u = np.linalg.eigh((a + a.T) / 2)
        if name == "spectral":
            assert np.allclose(u @ np.diag(w) @ u.T, a) and np.allclose(u @ u.T, np.eye(len(a)))
        elif name == "null_vector":
            assert len(a) and np.allclose(a @ np.linalg.svd(a)[2][-1], 0)
        else:
            least = Num(round(1e9 * (u[:, 0] @ a @ u[:, 0])) if len(a) else 0) / 10**9
            gap = App("abs", (App("rayleigh_min", (matrix,)) - least,))
            assert truth(App("le", (gap, Num(1) / 10**8)), point)
    assert met > 10


def test_a_law_takes_only_values_of_its_types():
    with pytest.raises(Refused):
        matrix_law("rayleigh_empty", {"d": Var("x"), "A": Var("x")})


LET = ["m, n: int", "A, B: mat(n, n)", "X: mat(m, n)", "x, y: vec(n)"]


def term(text):
    return plain(read_term(text, LET))


def equation(text):
    return plain(read_expression(text, let=LET).conclusion.formula)


def rearrangements(a, b, symmetries=()):
    for first in permutations(range(len(network(a).ranges))):
        try:
            yield rearranged(a, b, (first, range(len(network(b).ranges))), symmetries)
        except Refused:
            continue


@pytest.mark.parametrize(
    ("a", "b", "are_equal"),
    [
        ("trace(A @ B)", "trace(B @ A)", True),
        ("dot(A @ x, y)", "dot(x, transpose(A) @ y)", True),
        ("dot(x, identity(n) @ y)", "dot(x, y)", True),
        ("trace(outer(x, y) @ A)", "dot(y, A @ x)", True),
        ("dot(x, A @ y)", "dot(y, A @ x)", False),
        ("trace(A @ B)", "trace(A @ transpose(B))", False),
        ("trace(A @ B)", "trace(A)*trace(B)", False),
        ("dot(x, y)", "sum(x[i]*y[i] for i in 1..m)", False),
        ("dot(x, y)", "sum(x[i]*y[j]*indicator(i == j) for i in 1..n for j in 1..m)", False),
        ("sum(x[i]*x[j] for i in 1..n for j in 1..i)", "sum(x[i]*x[j] for j in 1..n for i in 1..n)", False),
        ("sum(x[i]^2 for i in 1..n)", "sum(x[i] for i in 1..n)^2", False),
    ],
)
def test_only_one_network_is_rearranged(a, b, are_equal):
    assert any(rearrangements(term(a), term(b))) == are_equal


def test_a_symmetry_is_a_premise_and_serves_only_on_its_range():
    a, b = term("dot(x, A @ y)"), term("dot(y, A @ x)")
    matrix = term("A[1][1]").parts[0].parts[0]
    (theorem,) = rearrangements(a, b, ((matrix, a.domain),))
    assert str(theorem.conclusion.parts[0]) == "all(all(A[i][j] == A[j][i] for j in 1..n) for i in 1..n)"
    assert not any(rearrangements(a, b, ((matrix, term("trace(X @ transpose(X))").domain),)))


def test_a_network_has_the_value_of_its_term():
    rng = random.Random(0)
    factors = [
        "v[i]",
        "v[j]^2",
        "M[i][j]",
        "M[k][j]",
        "indicator(i == j)",
        "indicator(k == 2)",
        "indicator(j == k + 1)",
    ]
    factors += ["1/v[k]", "sum(M[i][l] for l in 1..2)^2", "sum(v[l] for l in 1..j)", "3"]
    for _ in range(60):
        body = "*".join(f"({factor})" for factor in rng.choices(factors, k=4))
        ranges = " ".join(f"for {index} in {rng.choice(['1..3', '1..3', '2..3', '1..0'])}" for index in "ijk")
        text = f"sum({body} {ranges})".replace("v[", "[2, -3, 5, 7][").replace(
            "M[", "[[1, 2, 3], [4, 5, 7], [8, 9, 6]]["
        )
        total = plain(read_term(text))
        assert value(as_term(*network(total)), {}) is value(total, {}), text


def test_the_weights_must_be_arbitrary():
    same = equation("A == B")
    vanishing = eq(weighted_gap(same, arbitrary_weight(same)[1]), 0)
    for theorem in (assume(vanishing), assume(eq(weighted_gap(same, Num(1)), 0))):
        with pytest.raises(Refused):
            by_all_weights(same, theorem)


def test_no_debt_may_speak_of_the_weights():
    same = equation("A == B")
    vanishing = eq(weighted_gap(same, arbitrary_weight(same)[1]), 0)
    with pytest.raises(Refused):
        by_all_weights(same, grant(vanishing, owing=[vanishing]))


@pytest.mark.parametrize("text", ["all(x[i] <= y[i] for i in 1..n)", "all(x[i] == y[i] for i in 1..n if i > 1)"])
def test_only_an_equation_at_every_index_is_weighted(text):
    with pytest.raises(Refused):
        weighted(equation(text), Num(1))
