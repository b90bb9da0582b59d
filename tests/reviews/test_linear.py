"""Links about vectors, matrices and functions. Each law has a step that it settles, and a near miss too."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine

VECTORS = r"Let $x, y, z, g \in \mathbb{R}^d$, and let $\eta > 0$."
MATRICES = VECTORS + " Let $A$, $B$ and $Q$ be matrices."
WORDY = "We ask if $B$ is symmetric, or if $Q$ is orthogonal or a projection. " + MATRICES
DEFINITE = VECTORS + " Let $A$ be a positive definite matrix."
SMOOTH = VECTORS + r" Let $L > 0$. Let $f$ be convex and $L$-smooth."
STRONG = VECTORS + r" Let $\mu > 0$. Suppose that $f$ is $\mu$-strongly convex."
CONVEX = VECTORS + " Let $f$ be a convex function."
TANGENT = r"f(x) + \nabla f(x)^\top (y - x)"

# The prose, a step, its conditions, and the change that makes it false.
STEPS = [
    (WORDY, r"\langle A x, y \rangle = \langle x, A y \rangle", ["$A$ is symmetric"], ("x, A y", "x, B y")),
    (WORDY, r"(A B)^\top x = B A x", ["$B$ is symmetric", "$A$ is symmetric"], ("B A x", "A B x")),
    (DEFINITE, r"(x + y)^T A (x + y) = x^T A x + 2 x^T A y + y^T A y", [], ("+ 2", "+ 3")),
    (WORDY, r"(Q x)^T Q A y = x^T A y", ["$Q$ has orthonormal columns"], ("Q A y", "A Q y")),
    (WORDY, r"(I - Q)(I - Q) x = x - Q x", ["$Q$ is a projection"], ("x - Q x", "x + Q x")),
    (MATRICES, r"(A B)^{-1} x = B^{-1} A^{-1} x", ["$A$ is invertible"], ("B^{-1} A^{-1}", "A^{-1} B^{-1}")),
    (MATRICES, r"A^{1/2} A^{-1} A^{1/2} x = x", [], ("A^{-1}", "B^{-1}")),
    (MATRICES, r"(A + \eta I)^{-1} A x = x - \eta (A + \eta I)^{-1} x", [], ("x - ", "x + ")),
    (MATRICES, r"\operatorname{tr}(A x y^\top) = y^\top A x", [], (r"y^\top A x", r"x^\top A y")),
    (MATRICES, r"z^\top (A + x x^\top) z = z^\top A z + (x^\top z)^2", [], ("z)^2", "x)^2")),
    (MATRICES, r"\|A\|_F^2 = \operatorname{tr}(A^\top A)", [], (r"A^\top A", "A A")),
    (MATRICES + " Let $B = A Q$.", r"\operatorname{tr}(B A) = \operatorname{tr}(Q A A)", [], ("Q A A", "Q Q A")),
    (MATRICES + " Let $u = x + y$.", r"u^T A u = (x + y)^T A (x + y)", [], ("A (x +", "A (x -")),
    (MATRICES, r"\det(A B) = \det(B) \det A", ["the factors of each determinant are square"], ("A B", "A + B")),
    (DEFINITE, r"\det(A + x x^T) = \det(A) (1 + \|x\|_{A^{-1}}^2)", [], ("{A^{-1}}", "A")),
    (
        VECTORS + r" Let $n \ge 1$.",
        r"\|x - y\|_2^2 = \sum_{i=1}^n (x_i - y_i)^2",
        ["the sum from 1 to $n$ is over all the coordinates of $x$, $y$"],
        ("- y_i", "+ y_i"),
    ),
    (VECTORS, r"\|x - \eta G\|_2^2 = \|x\|_2^2 - 2 \eta G^T x + \eta^2 \|G\|_2^2", ["$G$ is a vector"], ("- 2", "+ 2")),
    (DEFINITE, r"X^T A X \le 2 X^T A X", ["$X$ is a vector"], ("2 X", "X^T X")),
    (CONVEX + r" Let $g \in \partial f(x)$.", r"f(x) - f(y) \le g^T (x - y)", [], ("g^T", "z^T")),
    (MATRICES, r"\|A^\top A\|_2 = \|A\|_2^2", [], ("_2", "_F")),
    (MATRICES, r"\|x x^\top\|_F = \|x\|_2^2", [], ("x x", "x y")),
    (MATRICES, r"\|x^\top A\|_2^2 = x^\top A A^\top x", [], (r"A A^\top", r"A^\top A")),
    (MATRICES, r"Q (A + \exp(B)) = Q A + Q \exp(B)", [], (r"Q \exp(B)", r"\exp(B) Q")),
    (MATRICES + r" Suppose that $A \preceq B$.", r"Q^\top A Q \preceq Q^\top B Q", [], ("B Q", "B")),
    (VECTORS, r"2 x \cdot (y + z) = 2 y \cdot x + 2 x^\top z", [], ("2 y", "2 z")),
    ("", r"\|X Y\|_2 \le \|X\|_2 \|Y\|_2", ["the norms are the usual ones of matrices"], (r"\|Y", r"\|X")),
    (r"Let $S \in \mathbb{R}^{n \times n}$ be a diagonal matrix.", r"S^\top S = S S^\top", [], ("S S^", "S B^")),
    (MATRICES, r"x^\top A y \le \|A\|_2 \|x\|_2 \|y\|_2", [], (r"\|y", r"\|x")),
    (MATRICES, r"\operatorname{tr}(A B) \le \|A\|_F \|B\|_F", [], (r"B\|_F", r"B\|_2")),
    (
        MATRICES,
        r"\operatorname{tr}(A B) \le \|A\|_2 \operatorname{tr}(B)",
        ["$B$ is positive semidefinite"],
        ("(A B)", "(A A B)"),
    ),
    (VECTORS, r"\|x\|_1 \le \sqrt{d} \|x\|_2", ["the vectors have $d$ coordinates"], ("_2", r"_\infty")),
    ("", r"f(s) - h(s) \le \|f - h\|_\infty", [], ("h(s)", "h(t)")),
    ("", r"\|\mathbb{E}[g]\| \le \mathbb{E}[\|g\|]", [], (r"\le", r"\ge")),
    (
        VECTORS + " Let $T$ be $L$-Lipschitz.",
        r"\|T(x) - T(y)\| \le L \|x - y\|",
        [r"$T$ is $L$-Lipschitz in $\|\cdot\|$"],
        ("x - y", "x + y"),
    ),
    (
        SMOOTH,
        r"\|\nabla f(x) - \nabla f(y)\| \le L \|x - y\|",
        [r"$f$ is $L$-smooth in $\|\cdot\|$"],
        ("x - y", "x - z"),
    ),
    (
        SMOOTH + r" Let $u = x - g/L$.",
        r"\mathbb{E}[f(u)] \le \mathbb{E}[f(x) - \nabla f(x)^T g / L] + \frac{1}{2L} \mathbb{E}[\|g\|_2^2]",
        ["$L$ is not random"],
        ("2L", "3L"),
    ),
    (MATRICES + " Suppose that $x - y = A z$.", r"\|y - x\|_2 \le \|A\|_2 \|z\|_2", [], ("y - x", "y + x")),
    (MATRICES, r"\|\sum_{i=1}^n A v_i\|_2 \le \sum_{j=1}^n \|A\|_2 \|v_j\|_2", [], (r"\|A\|_2 ", "")),
    (WORDY, r"\|Q A\|_2 = \|A\|_2", ["$Q$ is orthogonal"], ("Q A", "Q + A")),
    (DEFINITE, r"\|x + y\|_A^2 = \|x\|_A^2 + 2 x^\top A y + \|y\|_A^2", [], (r"\top A y", r"\top y")),
    (DEFINITE, r"x^\top y \le \|x\|_A \|y\|_{A^{-1}}", [], ("{A^{-1}}", "A")),
    (DEFINITE, r"\|x - y\|_A^2 \ge \lambda_{\min}(A) \|x - y\|_2^2", [], ("min", "max")),
    (DEFINITE, r"\|x\|_{A^{-1}}^2 \le \|x\|_2^2 / \lambda_{\min}(A)", [], ("min", "max")),
    (WORDY, r"y^\top y + x^\top A x \ge y^\top y", ["$A$ is positive semidefinite"], ("A x", "A y")),
    (MATRICES, r"A + x x^\top \succeq A", [], ("succeq", "preceq")),
    (MATRICES + r" Suppose that $A \preceq B$.", r"x^\top A x \le x^\top B x", [], (r"\le", r"\ge")),
    (VECTORS, r"\langle g, x - y \rangle \le \|g\|_\infty \|x - y\|_1", [], ("_1", r"_\infty")),
    (VECTORS, r"g^\top x \le \|g\|_* \|x\|", [r"$\|\cdot\|_{*}$ is the dual norm"], (r"\|x\|", r"\|x\|_*")),
    (VECTORS, r"g^\top (x - y) \le \|g\|_2 \|x - y\|_2", [], ("- y)", "+ y)")),
    (VECTORS, r"\|x\|_\infty \le \|x\|_1", [], (r"\le", r"\ge")),
    (VECTORS, r"\|x - \eta g\| \le \|x\| + \eta \|g\|", [], (r"\| + ", r"\| - ")),
    (VECTORS, r"\|\sum_{i=1}^n c_i v_i\| \le \sum_{i=1}^n |c_i| \|v_i\|", [], (r"\le", r"\ge")),
    (MATRICES, r"\|A x + y\|_2 \le \|A\|_2 \|x\|_2 + \|y\|_2", [], (r"\|A\|_2 ", "")),
    (VECTORS + r" Let $u = x - \eta g$.", r"\|u - y\| = \|x - y - \eta g\|", [], (r"y - \eta", r"y + \eta")),
    (VECTORS + r" Let $u = x - \eta g$.", r"\|u - y\| \le \|x - y\| + \eta \|g\|", [], (r"\|x - y", r"\|x + y")),
    (CONVEX, rf"f(y) \ge {TANGENT}", [], (r"\ge", r"\le")),
    ("Convexity helps. " + VECTORS, rf"f(y) \ge {TANGENT}", ["$f$ is convex"], ("y - x", "x - y")),
    (SMOOTH, rf"f(y) \le {TANGENT} + \frac{{L}}{{2}} \|y - x\|_2^2", [], ("{L}{2}", "{L}{3}")),
    (SMOOTH + r" Let $u = x - \nabla f(x)/L$.", r"f(u) \le f(x) - \frac{1}{2L} \|\nabla f(x)\|_2^2", [], ("2L", "L")),
    (SMOOTH, r"\|\nabla f(x) - \nabla f(y)\|_2 \le L \|x - y\|_2", [], ("x - y", "x + y")),
    (STRONG, rf"f(y) \ge {TANGENT} + \frac{{\mu}}{{2}} \|y - x\|_2^2", [], ("{2}", "{1}")),
    (VECTORS + " Let $f$ be $G$-Lipschitz.", r"f(x) - f(y) \le G \|x - y\|_2", [], ("x - y", "x - z")),
    (CONVEX + r" Let $0 < t < 1$.", r"f(t x + (1 - t) y) \le t f(x) + (1 - t) f(y)", [], ("1 - t", "2 - t")),
    (
        CONVEX + r" Let $n \ge 1$.",
        r"f(\frac1n \sum_{i=1}^n v_i) \le \frac1n \sum_{i=1}^n f(v_i)",
        [],
        ("frac1n", "frac2n"),
    ),
    (
        CONVEX + r" Let $n \ge 1$. Let $u = \frac1n \sum_{i=1}^n v_i$.",
        r"f(u) \le \frac1n \sum_{i=1}^n f(v_i)",
        [],
        (r"\le", r"\ge"),
    ),
    (
        CONVEX,
        r"\sum_{t=1}^T (f(v_t) - f(y)) \le \sum_{t=1}^T \langle \nabla f(v_t), v_t - y \rangle",
        [],
        ("v_t - y", "y - v_t"),
    ),
    (r"Let $h$ be an increasing function. Let $0 < a < b$.", r"h(a) \le h(2 b)", [], (r"\le", r"\ge")),
    (
        VECTORS + r" We use the projection. Let $u = \Pi_K(y)$.",
        r"\|u - x^*\|_2^2 \le \|y - x^*\|_2^2",
        [r"$\Pi_{K}$ is the projection onto a convex set", r"$x^{*}$ is in the set of $\Pi_{K}$"],
        (r"\le", r"\ge"),
    ),
]


@pytest.fixture
def last(tmp_path):
    def find(prose, formula):
        path = tmp_path / "paper.tex"
        path.write_text(
            f"\\documentclass{{article}}\\begin{{document}}\n{prose} We have\n\\[ {formula} \\]\\end{{document}}"
        )
        *_, link = links_of(read_paper(str(path)))
        assert link.readings, link.unread
        return examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600)

    return find


@pytest.mark.parametrize(("prose", "step", "conditions", "change"), STEPS)
def test_a_step_is_settled_and_its_near_miss_is_not(last, prose, step, conditions, change):
    found = last(prose, step)
    assert found.is_settled
    assert {each.text for each in found.conditions} == {*conditions}
    assert change[0] in step
    assert not last(prose, step.replace(*change)).is_settled


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (r"Let $w$ be a primitive $n$-th root of unity.", r"|w|^2 = w^2"),
        (r"Let $\omega = e^{2 \pi i / n}$.", r"|\omega|^2 = \omega^2"),
        (VECTORS + r" Let $\langle \cdot, \cdot \rangle$ be an indefinite form.", r"\langle x, x \rangle \ge 0"),
        ("", r"\bar{x} - \overline{x} = 0"),
        # No condition is the link itself, and none contradicts the paper or another condition.
        (WORDY, r"A^\top = A"),
        (WORDY, r"Q^\top Q = I"),
        (WORDY, r"A \succeq 0"),
        ("Convex or concave. " + VECTORS, rf"f(y) = {TANGENT}"),
        ("Convexity helps. Let $f$ be concave. " + VECTORS, rf"f(y) \ge {TANGENT}"),
        (VECTORS + " Let $A$ be a negative definite matrix.", r"x^T A x + y^T y \ge y^T y"),
        (CONVEX + r" Suppose that $\nabla f$ is $L$-Lipschitz.", r"f(y) - f(x) \le L \|y - x\|_2"),
        ("Let $f$ be a non-convex function. " + VECTORS, rf"f(y) \ge {TANGENT}"),
        ("Let $f$ be smooth, but not necessarily convex. " + VECTORS, rf"f(y) \ge {TANGENT}"),
        (VECTORS + " Let $A$ be a non-symmetric matrix.", r"x^\top A y = y^\top A x"),
        (VECTORS + " Let $A$ be a symmetric indefinite matrix.", r"x^T A x + y^T y \ge y^T y"),
        ("Let $x^*$ be a maximiser of $f$, and no minimum.", r"f(x^*) + \|x\|_2 \le f(x) + \|x\|_2"),
        ("Let $f$ be a function.", r"\|f\|_\infty \le \|f\|_2"),
        ("Let $f$ be convex, with an $L$-Lipschitz Hessian.", r"f(y) - f(x) \le L \|y - x\|_2"),
        ("Let $f$ be a convex and $L$-Lipschitz differentiable function.", r"f(y) - f(x) \le L \|y - x\|_2"),
        # The notation of matrices, for something else.
        ("", r"\|f g\|_2 \le \|f\|_2 \|g\|_2"),
        ("Let $X$ and $Y$ be random variables.", r"\|X Y\|_2 \le \|X\|_2 \|Y\|_2"),
        (MATRICES, r"\|A x\|_* \le \|A\|_2 \|x\|_*"),
        (r"Let $S \in \mathbb{R}^{m \times n}$ be a diagonal matrix.", r"S^\top S = S S^\top"),
        ("Let $x$ be a symmetric random vector.", r"x x^\top = x^\top x"),
        ("Let $I$ be the Fisher information matrix.", r"x^\top I x = \|x\|_2^2"),
        (MATRICES + " We write $A^{-1}$ for the pseudo-inverse.", r"A^{-1} A x = x"),
        (r"Let $x \in \mathbb{C}^n$.", r"\|x\|_2^2 = x^\top x"),
        (r"Let $x \in \mathbb{F}_2^n$.", r"\langle x, x \rangle \ge 0"),
        (DEFINITE + " Let $A^{1/2}$ be its Cholesky factor.", r"A^{1/2} A^{1/2} = A"),
        (
            VECTORS + r" Let $A$ be symmetric, and $\lambda_{\min}(A)$ its least nonzero eigenvalue.",
            r"x^\top A x \ge \lambda_{\min}(A) \|x\|_2^2",
        ),
        ("", r"\|2 A\|_{2,0} = 2 \|A\|_{2,0}"),
        (r"Write $\|x\|$ for the distance from $x$ to the nearest integer.", r"\|2 x\| = 2 \|x\|"),
        (r"Let $U \in \mathbb{R}^{n \times k}$ have orthonormal columns.", r"U U^\top x = x"),
        (r"Let $U \in \mathbb{R}^{n \times k}$ be orthonormal.", r"\|U^\top X\|_F = \|X\|_F"),
        # A paper that never names a property is not asked for it.
        (MATRICES, r"x^\top A y = y^\top A x"),
        (VECTORS, rf"f(y) \ge {TANGENT}"),
        (WORDY + " Let $C$ be a matrix.", r"x^\top C y = y^\top C x"),
        ("The columns of $A$ are nearly orthogonal. " + MATRICES, r"\|x\|_2^2 \le 2 \|A x\|_2^2"),
        (VECTORS, r"\Pi_{\mathcal{K}}(x + y) = \Pi_{\mathcal{K}} x + \Pi_{\mathcal{K}} y"),
        # What is known of one vector is not known of all.
        (MATRICES + r" We have \[ x^\top A x \le x^\top B x. \]", r"A \preceq B"),
        (MATRICES, r"A \prec A"),
        (CONVEX + r" Let $g \in \partial f(x)$ and $z \in \partial f(x)$.", r"g^\top y = z^\top y"),
    ],
)
def test_never_settled(last, prose, formula):
    assert not last(prose, formula).is_settled


@pytest.mark.parametrize(
    "prose",
    [
        "Let $h$ be $L$-smooth. Let $f$ be convex.",
        "Let $f$ be $L$-smooth with respect to some norm.",
        "If $f$ is $L$-smooth, then all is well.",
        "Let $f$ be $L$-smooth in the weak sense.",
        "Let $f$ be convex and $L$-smooth on average.",
        r"Let $f$ be convex and $L$-smooth in $\|\cdot\|_1$.",
        "Suppose that $f$ is not $L$-smooth.",
    ],
)
def test_a_constant_that_is_not_plainly_stated_is_never_taken_for_granted(last, prose):
    found = last(f"{VECTORS} {prose}", rf"f(y) \le {TANGENT} + \frac{{L}}{{2}} \|y - x\|_2^2")
    assert found.status != "proved"


def test_a_stated_property_is_listed_with_its_line(last):
    (said,) = last(CONVEX, rf"f(y) \ge {TANGENT}").assumptions
    assert (said.text, said.line, said.role) == ("$f$ is convex", 2, "assumed")
