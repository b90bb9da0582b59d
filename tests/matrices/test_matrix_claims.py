"""Claims about matrices as a textbook states them, each beside a slip that the prover alone must not accept."""

import pytest

import verify
from verify.budget import Budget
from verify.language.reading import read_text
from verify.prover import prove

LET = """claim c
  let d, n, T: int
  let A, B: mat(d, d)
  let X: mat(n, d)
  let x, y, p, q: vec(d)
  let a: seq(1..T) of vec(d)
  let z: seq(0..T) of vec(d)
  let w: seq(1..T)
"""
RIDGE = "inv(transpose(X) @ X + lam*identity(d))"
KERNEL = "inv(X @ transpose(X) + lam*identity(n))"
DESIGN = "sum(w[t]*outer(a[t], a[t]) for t in 1..T)"
STEPS = "all(z[t + 1] == A @ z[t] for t in 0..T - 1)"
LAWS = "p in simplex and q in simplex and all(q[i] > 0 for i in 1..d)"

# A hypothesis, a conclusion, and a change of either that makes the claim false.
CLAIMS = [
    ("lam > 0", f"{RIDGE} @ transpose(X) == transpose(X) @ {KERNEL}", ("lam*identity(n", "identity(n")),
    ("det(A) != 0 and det(B) != 0", "inv(A @ B) == inv(B) @ inv(A)", ("inv(B) @ inv(A)", "inv(A) @ inv(B)")),
    ("symmetric(A)", "dot(x, A @ y) == dot(y, A @ x)", ("symmetric(A)", "symmetric(B)")),
    ("pd(A)", "2*dot(x, y) <= dot(x, A @ x) + dot(y, inv(A) @ y)", ("2*", "3*")),
    ("psd(A)", "psd(X @ A @ transpose(X))", ("psd(X", "pd(X")),
    ("d >= 1 and symmetric(A) and symmetric(B)", "eig_min(A + B) >= eig_min(A) + eig_min(B)", (") >= eig", ") <= eig")),
    ("True", "norm(X @ x) <= opnorm(X)*norm(x)", ("<=", "<")),
    ("psd(A) and psd(B)", "trace(A @ B) >= 0", ("psd(B)", "symmetric(B)")),
    ("pd(A)", "det(A + outer(x, x)) == det(A)*(1 + dot(x, inv(A) @ x))", ("inv(A)", "A")),
    ("all(w[t] >= 0 for t in 1..T)", f"psd({DESIGN})", (">= 0", ">= -1")),
    (f"d >= 0 and pd(A) and A == {DESIGN}", "sum(w[t]*dot(a[t], inv(A) @ a[t]) for t in 1..T) == d", ("== d", "== 1")),
    ("symmetric(A) and A @ A == A", "norm(A @ x) <= norm(x)", ("symmetric(A) and ", "")),
    ("d >= 1 and psd(A)", "A[1][1] >= 0", ("] >= 0", "] > 0")),
    (f"T >= 0 and opnorm(A) <= r and {STEPS}", "norm(z[T]) <= r^T*norm(z[0])", ("r^T", "r^(T + 1)")),
    (LAWS, "tv(p, q) <= sqrt(kl(p, q)/2)", ("/2", "/4")),
]  # fmt: skip


def claim(hypothesis, conclusion, change=("", "")):
    return read_text(LET + f"  assume {hypothesis}\n  show {conclusion}\n".replace(*change)).claims[0]


@pytest.mark.parametrize(("hypothesis", "conclusion", "_"), CLAIMS)
def test_it_is_proved_for_every_dimension(hypothesis, conclusion, _):
    assert prove(claim(hypothesis, conclusion).problem, Budget.of(4)).theorem


@pytest.mark.parametrize(("hypothesis", "conclusion", "change"), CLAIMS)
def test_the_slip_is_refuted_and_not_proved(hypothesis, conclusion, change):
    slip = claim(hypothesis, conclusion, change)
    assert verify.check(slip, only="search").verdict == "refuted"
    assert not prove(slip.problem, Budget.of(1)).theorem


@pytest.mark.parametrize(("bound", "is_true"), [(1, True), (2, False)])
def test_what_is_known_of_every_vector_is_used_at_an_eigenvector(bound, is_true):
    stated = claim("d >= 1 and all(dot(u, A @ u) >= norm(u)^2 for u in vec(d))", f"rayleigh_min(A) >= {bound}")
    assert bool(prove(stated.problem, Budget.of(2)).theorem) == is_true
