"""Links about events, means and entropies. Each that is settled has a near miss that is not."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine

MACROS = r"\newcommand{\E}{\mathbb{E}} \renewcommand{\P}{\mathbb{P}} \newcommand{\F}{\mathcal{F}}"
ENTROPY = "We write $H$ for the entropy."
SHANNON, DISCRETE = "Shannon's", "discrete"


@pytest.fixture
def found(tmp_path):
    def find(prose, formula):
        path = tmp_path / "paper.tex"
        path.write_text(f"{MACROS}\n\\begin{{document}}\n{prose} We have\n\\[ {formula} \\]\n\\end{{document}}\n")
        link = list(links_of(read_paper(str(path))))[-1]
        assert link.readings, link.unread
        return examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600)

    return find


@pytest.mark.parametrize(
    ("prose", "formula", "old", "new", "conditions"),
    [
        ("", r"\P(A \cup B) \le \P(A) + \P(B)", r"\le", "=", ()),
        ("", r"\P(A) = \P(A \cap B) + \P(A \setminus B)", r"A \setminus B", r"B \setminus A", ()),
        ("", r"P(A \cap B) \ge P(A) - P(B^c)", "^c", "", ()),
        ("", r"\Pr[X = 1] = 1 - \Pr[X \ne 1]", r"\ne 1", r"\ne 2", ()),
        ("", r"\Pr[X \in S] \le \Pr[X \in S, B] + \Pr[\neg B]", r"\neg", "", ()),
        ("", r"\P(\bigcup_{i=1}^n A_i) \le \sum_{i=1}^n \P(A_i)", r"sum_{i=1}", r"sum_{i=2}", ()),
        ("", r"\P(\exists k \in S : X_k > c) \le \sum_{k \in S} \P(X_k > c)", r"sum_{k \in S}", r"sum_{k \in U}", ()),
        ("", r"\P(\forall t \in [T], X_t \le c) \ge 1 - \sum_{t=1}^T \P(X_t > c)", r"\ge", r"\le", ()),
        ("", r"\P(\bar{G}) = 1 - \P(G)", "bar", "hat", ("complement",)),
        ("", r"\P_a(A) + \P_b(A^c) = 1 + \P_a(A) - \P_b(A)", r"- \P_b", r"- \P_a", ()),
        ("", r"\P(A \mid B) \P(B) = \P(A, B)", r"\P(B)", r"\P(A)", ()),
        ("", r"\E[R] = \E[R \mid G] \P(G) + \E[R \mid G^c] \P(G^c)", r"\P(G^c)", r"\P(G)", ()),
        ("", r"\E[\E[X \mid \F_t]^2] \le \E[X^2]", r"\le", "=", ()),
        ("Assume $X \\le Y$.", r"\E[X \mid \F] \le \E[Y \mid \F]", r"Y \mid \F", r"Y \mid Z", ()),
        (
            r"Assume $\E[g \mid \F] = h$.",
            r"\E \langle g, x \rangle = \E \langle h, x \rangle",
            "x",
            "g",
            (r"$x$ is determined by $\mathcal{F}$",),
        ),
        ("By independence.", r"\E[e^X e^Y] = \E[e^X] \E[e^Y]", "Y", "X", ("$X$ and $Y$ are independent",)),
        (
            "By independence.",
            r"\mathrm{Var}(\sum_{i=1}^n X_i) = \sum_{i=1}^n \mathrm{Var}(X_i)",
            "X_i",
            "X",
            ("are independent",),
        ),
        ("", r"\E \sum_{t=1}^T X_t Y_t = \sum_{t=1}^T \E X_t Y_t", r"\E X_t Y_t", r"\E X_t \cdot \E Y_t", ()),
        ("", r"P(A) + Q(A^c) = 1 + P(A) - Q(A)", "- Q", "- P", ()),
        (r"Let $\mu$ be a measure.", r"\mu(A \cup B) \le \mu(A) + \mu(B)", r"\le", "=", ()),
        ("", r"\P(B) = \sum_{k=1}^K \P(A_t = k, B)", "A_t", "A_k", ("in the range",)),
        ("", r"\P(B) \ge \sum_{a \in S} \P(A = a, B)", r"a \in S", "a, b", ()),
        ("", r"c_A = \sum_{k=1}^K c_k \mathbb{1}\{A = k\}", "c_A", "c_B", ("in the range",)),
        ("", r"\E_{x \sim p}[f(x)] = \sum_x p(x) f(x)", r"\sim p", r"\sim q", ("density",)),
        ("", r"\sum_a \pi(a | s) (u(a) - v) = \sum_a \pi(a | s) u(a) - v", "a | s", "s | a", ("density",)),
        ("", r"D_{KL}(p \| q) = \sum_x p(x) \log \frac{p(x)}{q(x)}", r"p \| q", r"q \| p", ("densities",)),
        ("", r"\mathrm{TV}(P, Q) \le \sqrt{\mathrm{KL}(P \| Q)/2}", "/2", "/3", ("half", "probability laws")),
        ("", r"\mathrm{kl}(a, 1/2) = \log 2 - h_2(a)", "a, 1/2", "1/2, a", ("divergence", "entropy")),
        (ENTROPY, r"H(Y^n | Z) = \sum_{i=1}^n H(Y_i | Y^{i-1}, Z)", "i=1", "i=2", (SHANNON, "superscript")),
        ("", r"\int_a^\infty x e^{-x^2/2} \, dx = e^{-a^2/2}", "a^2/2", "a^2/4", ()),
        ("Let $a > 0$.", r"\int_0^a 2 x \, dx = a^2", "_0^a", "_a^0", ()),
        ("", r"\int_0^c f(t) dt = \int_0^b f(s) ds + \int_b^c f(t) dt", "_b^c", "_c^b", ()),
        ("", r"\int_0^1 (f(t) + 2 t) dt = \int_0^1 f(t) dt + 1", "2 t", "t", ()),
        (r"Assume $X \ge 0$.", r"\E[X] = \int_0^\infty \P(X > t) \, dt", "X > t", "X > 2 t", ()),
        ("", r"\int (f - 1) \, d\mu = \int f \, d\mu - 1", r"\int ", r"\int_A ", ("probability measure",)),
        (r"Assume $f \le g$.", r"\int f \, d\mu \le \int g \, d\mu", r"g \, d\mu", r"g \, d\nu", ("each point",)),
        ("", r"\{X + Y > 2\} \subseteq \{X > 1\} \cup \{Y > 1\}", "subseteq", "supseteq", ()),
        (r"Let $G = \{X \le 1\} \cap B$.", r"\P(G^c) \le \P(X > 1) + \P(B^c)", "X > 1", "X > 2", ()),
        (ENTROPY, r"I(X; Y, Z) = I(X; Y) + I(X; Z | Y)", "Z | Y", "Z", (SHANNON,)),
        (ENTROPY, r"H(X | Y, Z) \le H(X | Y)", "Y, Z", "Y, Z = z", (SHANNON,)),
        (ENTROPY, r"H(X | Y) \le H(X)", "Y", "y", (SHANNON,)),
        (ENTROPY, r"H(X) \le H(X, Y)", "H", "h", (SHANNON, DISCRETE)),
        (ENTROPY, r"H(X + Y, Y) = H(X, Y)", ", Y) =", ", X - Y) =", (SHANNON, DISCRETE)),
        (ENTROPY, r"I(f(X); Y) \le I(X; Y)", "f", "M", (SHANNON, DISCRETE, "$f$ is a function")),
        (ENTROPY + " Assume $I(X; Z | Y) = 0$.", r"I(X; Z) \le I(X; Y)", "X; Y", "X; W", (SHANNON,)),
        (ENTROPY + " Assume $U + V + W = 0$.", r"H(U, V) = H(U, W)", "(U, W)", "(W)", (SHANNON, DISCRETE)),
        (ENTROPY + " Let $X, Y$ be independent variables.", r"H(X) \le H(X + Y)", "Y", "Z", (SHANNON, "independent")),
    ],
)
def test_a_step_is_settled_and_its_near_miss_is_not(found, prose, formula, old, new, conditions):
    finding = found(prose, formula)
    listed = [each.text for each in finding.conditions if "real number" not in each.text]
    assert finding.is_settled
    assert len(listed) == len(conditions) and all(any(words in each for each in listed) for words in conditions)
    assert old in formula and not found(prose, formula.replace(old, new)).is_settled


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("", r"\P(X \in A \cup B) \ge \P(B)"),
        ("", r"\P(\exists x \in [0,1] : Z = x) \le \sum_{x \in [0,1]} \P(Z = x)"),
        ("Suppose that $X$ and $Y$ are not independent.", r"\E[X Y] = \E[X] \E[Y]"),
        ("Let $X = Z^2$ and $Y = Z^3$, with $Z$ independent of $W$.", r"\E[X Y] = \E[X] \E[Y]"),
        ("Let $D$ be the Bregman divergence.", r"2 \mathrm{TV}(P, Q)^2 \le D(P \| Q)"),
        ("", r"\P(\{1, 2\}) \le \P(\{1\})"),
        ("", r"\mathbb{1}_{[S, T]} = \mathbb{1}_{[T, S]}"),
        ("", r"\mathbb{1}_{[a, b]} = \mathbb{1}_{(a, b)}"),
        ("", r"\P(X, Y > 0) \le \P(X)"),
        ("", r"\P(A \cup B \cap C) \le \P(C)"),
        ("", r"\P(\exists ! k \in [K] : X_k > 0) \ge \P(\exists k \in [K] : X_k > 0)"),
        ("", r"\P(\exists 0 \le x \le 1 : f(x) > 0) \le \P(f(0) > 0) + \P(f(1) > 0)"),
        ("", r"\E[X] = \E[\E[X \mid G^c]]"),
        ("", r"\E[\E[X \mid \F] X] = \E[X^2]"),
        (r"Let $G$ be an event. Assume $\E[X \mid G] \le 1$.", r"\E[2 X] \le 2"),
        (r"Assume $\E[g \mid \F] = 0$ and $y = x + g$.", r"\E[g y] = 0"),
        ("By independence.", r"\E[X Y] \le \E[X] \E[Y] + 1"),
        ("Entropy and independence.", r"H(X | Y) = H(X) + I(X; Y)"),
        ("Let $H$ be the differential entropy.", r"H(X) \le H(X, Y)"),
        ("Let $H$ be the von Neumann entropy.", r"H(A) \le H(A, B)"),
        ("Let $H$ be the Tsallis entropy.", r"H(X, Y) \le H(X) + H(Y)"),
        (ENTROPY, r"H(p, q) = H(q, p)"),
        (ENTROPY, r"I(X; Y | Z) \le I(X; Y)"),
        ("Let $H$ be the Hamiltonian.", r"H(X, Y) = H(Y, X)"),
    ],
)
def test_never_settled(found, prose, formula):
    assert not found(prose, formula).is_settled
