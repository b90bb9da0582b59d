"""Norms, powers and step sizes as papers write them, each beside a near miss that must not be proved."""

import pytest

from verify.budget import Budget
from verify.language.reading import read_text
from verify.prover import prove

LET = """claim c
  let d, k, T: int
  let A: mat(d, d)
  let x, y, z, u: vec(d)
  let g: seq(1..T) of vec(d)
  let w: seq(1..T + 1) of vec(d)
  let a: seq(1..T)
  let f, h: vec(d) -> real
  let r: real -> real
"""
RUN = "T >= 1 and all(g[t] in subgrad(f, w[t]) and norm(g[t]) <= G and w[t + 1] == w[t] - {}*g[t] for t in 1..T)"
LEAST = "all(f(x) <= f(v) for v in vec(d)) and all(f(y) + h(y) <= f(v) + h(v) for v in vec(d))"

# A hypothesis, a conclusion, and a change of either that makes the claim false.
CLAIMS = [
    ("True", "norm(x - 2*u) <= norm(x - y) + norm(y - 2*z) + 2*norm(z - u)", ("+ 2*norm", "+ norm")),
    ("T >= 1 and all(norm(g[t]) <= G for t in 1..T)", "norm(sum(g[t] for t in 1..T)) <= T*G", ("T*G", "sqrt(T)*G")),
    ("pd(A) and dot(y - z, A @ (y - z)) <= 4", "dot(x, y) <= dot(x, z) + 2*sqrt(dot(x, inv(A) @ x))", ("<= 4", "<= 5")),
    (
        "psd(A)",
        "sqrt(dot(x - y, A @ (x - y))) <= sqrt(dot(x, A @ x)) + sqrt(dot(y, A @ y))",
        ("+ sqrt(dot(y, A @ y))", "+ sqrt(dot(y, y))"),
    ),
    (
        "T >= 1 and all(norm(g[t]) <= 1 and w[t + 1] == w[t] - g[t] for t in 1..T)",
        "norm(w[T + 1] - w[1]) <= T",
        ("]) <= T", "]) <= T - 1"),
    ),
    ("k >= 0", "A^(k + 1) @ x == A @ (A^k @ x)", ("A @ (", "transpose(A) @ (")),
    ("k == 0", "A^k @ x == x", ("k == 0", "k >= 0")),
    (
        "G > 0 and eta == 1/(G*sqrt(T)) and norm(w[1] - u) <= 1 and " + RUN.format("eta"),
        "sum(f(w[t]) - f(u) for t in 1..T) <= G*sqrt(T)",
        ("<= G*sqrt(T)", "<= G*sqrt(T)/3"),
    ),
    (
        "all(a[t] > 0 for t in 1..T) and " + RUN.format("a[t]"),
        "min(f(w[t]) for t in 1..T) - f(u) <= (norm(w[1] - u)^2 + G^2*norm(a)^2)/(2*sum(a))",
        ("min(", "max("),
    ),
    (f"strongly_convex(f, 2) and lipschitz(h, 1) and {LEAST}", "norm(x - y) <= 1", ("<= 1", "<= 1/3")),
    (
        "p <= q and continuous(r) and nonincreasing(r)",
        "(q - p)*r(q) <= integral(r(s) for s in interval(p, q))",
        ("*r(q)", "*r(p)"),
    ),
]


def problem(hypothesis, conclusion, change=("", "")):
    return read_text(LET + f"  assume {hypothesis}\n  show {conclusion}\n".replace(*change)).claims[0].problem


@pytest.mark.parametrize(("hypothesis", "conclusion", "change"), CLAIMS)
def test_it_is_proved_and_its_near_miss_is_not(hypothesis, conclusion, change):
    assert prove(problem(hypothesis, conclusion), Budget.of(4)).theorem
    assert not prove(problem(hypothesis, conclusion, change), Budget.of(0.7)).theorem
