"""Linear algebra in LaTeX: what is read, what is refused, and that what is printed reads back."""

import pytest

from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.typesetting import latex
from verify.language.unfolding import unfolded

HEAD = """claim c
  let d, T, t: int
  let A, B: mat(d, d)
  let x, y, p, q: vec(d)
  let a: seq(1..T) of vec(d)
  let lambda: real
  define V[s] = A + sum(outer(a[j], a[j]) for j in 1..s)
"""


def read(text):
    return read_text(f"{HEAD}  show {text}\n").claims[0].conclusion.formula


READINGS = {
    r"x^\top A B y \ge 2 x^\top y": "dot(x, A @ B @ y) >= 2*dot(x, y)",
    r"A^\top (B + A) x = \lambda x": "transpose(A) @ (B + A) @ x == lambda*x",
    r"A (x - y) = x y^\top x": "A @ (x - y) == x*dot(y, x)",
    r"\lambda I + \sum_{j=1}^T a_j a_j^\top \succ 0": "pd(lambda*identity(d) + sum(outer(a[j], a[j]) for j in 1..T))",
    r"0 \preceq A \preceq B - I_d": "psd(A) and psd(B - identity(d) - A)",
    r"\|a_t\|_{V_{t-1}^{-1}} \le 1": "sqrt(dot(a[t], inv(V[t - 1]) @ a[t])) <= 1",
    r"(x - y)^\top V_t (x - y) \ge 0": "dot(x - y, V[t] @ (x - y)) >= 0",
    r"\log\det(A) \le \operatorname{tr}(A^{-1} B)": "log(det(A)) <= trace(inv(A) @ B)",
    r"\lambda_{\min}(A) \le \|A\|_2 \|B\|_F^2": "eig_min(A) <= opnorm(A)*frobenius(B)^2",
    r"\mathrm{KL}(p \| q) \ge D_{\mathrm{KL}}(q \,\|\, p)": "kl(p, q) >= kl(q, p)",
    r"d_{TV}(p, q) \le H(p)": "tv(p, q) <= entropy(p)",
    r"p \in \Delta": "p in simplex",
}  # fmt: skip


@pytest.mark.parametrize(("written", "meant"), READINGS.items())
def test_it_is_read_and_printed(written, meant):
    term = read(meant)
    assert unfolded(read(f"${written}$")) is unfolded(term)
    assert unfolded(read(f"${latex(term)}$")) is unfolded(term)


@pytest.mark.parametrize(
    "written", [r"x y \ge 0", r"x A = x", r"A^T = B", r"\|A\| \le 1", r"A \preceq 1", r"x^\top = y"]
)
def test_what_has_no_one_meaning_is_refused(written):
    with pytest.raises(InputError):
        read(f"${written}$")
