"""The values of the matrix operators: exact ones against NumPy, and float batches against exact ones."""

import numpy as np
import pytest

import verify
from verify.evaluate.batch import Batch
from verify.evaluate.batch_forms import lowered
from verify.evaluate.errors import Undefined
from verify.evaluate.exact import truth, value
from verify.language.errors import InputError
from verify.language.reading import read_expression, read_term, read_text


def approximately(term):
    with np.errstate(all="ignore"):
        return Batch(1).value(lowered(term)).item()


def exactly(text):
    return approximately(value(read_term(text), {}))


REFERENCES = {
    "det(A)": np.linalg.det,
    "trace(A @ transpose(A))": lambda a: np.trace(a @ a.T),
    "opnorm(A)": lambda a: np.linalg.norm(a, 2),
    "frobenius(A)": np.linalg.norm,
    "eig_min(A + transpose(A))": lambda a: np.linalg.eigvalsh(a + a.T)[0],
    "eig_max(A + transpose(A))": lambda a: np.linalg.eigvalsh(a + a.T)[-1],
    "inv(A + 20*identity(D))[1][D]": lambda a: np.linalg.inv(a + 20 * np.eye(len(a)))[0, -1],
    "(A^9)[D][1] + (A^2)[1][D]": lambda a: np.linalg.matrix_power(a, 9)[-1, 0] + (a @ a)[0, -1],
    "(ones(D) @ A @ diag(diag(A)))[D]": lambda a: (a.sum(axis=0) * np.diag(a))[-1],
}


@pytest.mark.parametrize("text", REFERENCES)
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_both_evaluators_agree_with_numpy(text, order):
    matrix = np.random.default_rng(order).integers(-3, 4, (order, order))
    filled = text.replace("A", str(matrix.tolist())).replace("D", str(order))
    expected = pytest.approx(REFERENCES[text](matrix), abs=1e-9)
    assert exactly(filled) == expected
    assert approximately(read_term(filled)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "psd([[1, 1], [1, 1]]) and not pd([[1, 1], [1, 1]]) and not psd([[1, 1], [0, 1]])",
        "psd([[1, sqrt(2)], [sqrt(2), 2]]) and not psd([[1, sqrt(2)], [sqrt(2), 2 - 1e-40]])",
        "det(identity(0)) == 1 and opnorm(identity(0)) == 0 and frobenius(identity(0)) == 0 and pd(identity(0))",
        "sum(outer([1, 2], [k, 1]) for k in 1..0) == [[0, 0], [0, 0]]",
        "opnorm([[3, 4]]) == 5 and opnorm([[3], [4]]) == 5",
        "[[1, 1], [0, 1]]^-7 == [[1, -7], [0, 1]] and [[0, 0], [0, 0]]^0 == identity(2)",
        "entropy([1, 0]) == 0 and kl([0, 1], [1/2, 1/2]) == log(2) and kl([0, 1], [0, 1]) == 0",
        "tv([1, 0], [1/4, 3/4]) == 3/4",
    ],
)
def test_edge_cases(text):
    assert truth(read_expression(text).conclusion.formula, {})


@pytest.mark.parametrize(
    "text",
    [
        "trace(inv([[1, 2], [2, 4]]))",
        "trace([[1, 2], [2, 4]]^-1)",
        "eig_min([[1, 1], [0, 1]])",
        "eig_max(identity(0))",
        "kl([1/2, 1/2], [1, 0])",
        "entropy([1/2, 1/4])",
        "trace([[1, 1/0], [0, 1]])",
    ],
)
def test_what_has_no_value(text):
    with pytest.raises(Undefined):
        value(read_term(text), {})


LET = ["m, n: int", "A: mat(m, n)", "S: mat(n, n)", "x: vec(n)"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A @ A", "m by n times m by n"),
        ("x @ A", "sizes"),
        ("det(A)", "square"),
        ("A + S", "one index range"),
        ("S*S", "A @ B"),
        ("S + 1", "cannot combine"),
        ("norm(S)", "opnorm"),
        ("x @ transpose(x)", "outer"),
        ("2 @ S", "`*`"),
        ("S^(1/2)", "integer"),
    ],
)
def test_sizes_that_may_differ_are_bad_input(text, words):
    with pytest.raises(InputError) as caught:
        read_term(text, LET)
    assert words in str(caught.value)


def test_the_new_words_are_not_reserved():
    assert read_term("trace + det").free == read_term("det*trace").free
    assert read_term("inv[1]", ["inv: seq(1..2)"]).op == "index"


@pytest.mark.parametrize(
    ("assume", "show"),
    [
        ("psd(A) and psd(B)", "psd(A @ B + B @ A)"),
        ("pd(A) and psd(B - A)", "psd(inv(B) - inv(A))"),
        ("psd(A - mu*identity(d)) and psd(L*identity(d) - A) and 0 < mu < L", "opnorm(identity(d) - A/L) <= mu/L"),
        ("all(pd(C[t]) for t in 1..2)", "det(C[1] + C[2]) <= det(C[1]) + det(C[2])"),
        ("det(A) != 0", "opnorm(inv(A))*opnorm(A) == 1"),
        ("d >= 3 and symmetric(A)", "eig_max(A) <= max(A[i][i] for i in 1..d) + 100*abs(det(A)) + abs(A[1][2])"),
    ],
)
def test_a_small_matrix_is_found(assume, show):
    lets = "let d: int\n let A, B: mat(d, d)\n let C: seq(1..2) of mat(d, d)"
    (claim,) = read_text(f"claim c\n {lets}\n assume {assume}\n show {show}\n").claims
    result = verify.check(claim, only="search")
    assert result.verdict == "refuted"
    assert int(result.witness.values["d"].text) <= 3
