"""The trusted laws of the primitive operators on matrices. Everything else about them is proved in the library.

They are written as claims, so that the tests can try each on exact values. No hypothesis may lack a value.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from verify.kernel.lowering import plain, without_ranges
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.claims import Claim
from verify.language.logic import conj
from verify.language.reading import read_text
from verify.language.sorts import includes, sort_of
from verify.language.terms import Term, app, substitute

_VARIABLES = """
  let d, n, k: int
  let A, B: mat(d, d)
  let G: mat(d, n)
  let H: mat(n, d)
  let x, y: vec(d)
"""

# Each is a hypothesis and a conclusion.
_LAWS = {
    "inverse": ("det(A) != 0", "A @ inv(A) == identity(d) and inv(A) @ A == identity(d)"),
    "inverse_symmetric": ("det(A) != 0 and symmetric(A)", "symmetric(inv(A))"),
    "cancel_vector": ("det(A) != 0 and A @ x == 0*x", "x == 0*x"),
    "cancel_left": ("det(A) != 0 and A @ G == 0*G", "G == 0*G"),
    "cancel_right": ("det(A) != 0 and H @ A == 0*H", "H == 0*H"),
    "rayleigh_bound": ("True", "rayleigh_min(A)*norm(x)^2 <= dot(x, A @ x)"),
    "rayleigh_empty": ("d <= 0", "rayleigh_min(A) == 0"),
    "rayleigh_attained": (
        "True",
        "any(rayleigh_min(A) == dot(v, A @ v) and norm(v)^2 == indicator(d >= 1) for v in vec(d))",
    ),
    "det_of_equals": ("A == B", "det(A) == det(B)"),
    "det_definite": ("psd(A)", "det(A) >= 0 and (rayleigh_min(A) > 0 or d <= 0 implies det(A) > 0)"),
    "det_product": ("True", "det(A @ B) == det(A)*det(B)"),
    "det_transpose": ("True", "det(transpose(A)) == det(A)"),
    "det_diagonal": ("True", "det(diag(x)) == prod(x)"),
    "det_rank_one": ("True", "det(identity(d) + outer(x, y)) == 1 + dot(x, y)"),
    "det_order_1": ("d == 1", "det(A) == A[1][1]"),
    "det_order_2": ("d == 2", "det(A) == A[1][1]*A[2][2] - A[1][2]*A[2][1]"),
    "det_order_3": (
        "d == 3",
        "det(A) == A[1][1]*(A[2][2]*A[3][3] - A[2][3]*A[3][2]) - A[1][2]*(A[2][1]*A[3][3] - A[2][3]*A[3][1])"
        " + A[1][3]*(A[2][1]*A[3][2] - A[2][2]*A[3][1])",
    ),
    "null_vector": ("det(A) == 0", "any(A @ v == zeros(d) and norm(v)^2 == 1 for v in vec(d))"),
    "spectral": (
        "symmetric(A)",
        "any(any(transpose(U) @ U == identity(d) and U @ transpose(U) == identity(d)"
        " and A == U @ diag(w) @ transpose(U) for w in vec(d)) for U in mat(d, d))",
    ),
    "power": ("k >= 0", "A^(k + 1) == A @ A^k and (k == 0 implies A^k == identity(d))"),
}


@cache
def laws() -> dict[str, Claim]:
    text = "".join(f"claim {name}{_VARIABLES}  assume {law[0]}\n  show {law[1]}\n" for name, law in _LAWS.items())
    return {claim.name: claim for claim in read_text(text, "<the laws of matrices>").claims}


@rule
def matrix_law(name: str, values: Mapping[str, Term]) -> Theorem:
    """`hypothesis implies conclusion`, with terms of the kernel's for its variables, by name."""
    problem = laws()[name].problem
    given = {without_ranges(var): values[var.name] for var in problem.variables}
    if not all(includes(var.sort, sort_of(value)) for var, value in given.items()):
        raise Refused(f"a value for `{name}` is not of its type")
    return grant(plain(substitute(plain(app("implies", conj(*problem.hypotheses), problem.conclusion)), given)))
