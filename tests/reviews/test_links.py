"""Small papers from end to end: what their links are read as, and what is never settled."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import displays, links_of
from verify.reviews.statuses import examine


@pytest.fixture
def links(tmp_path):
    def read(body):
        path = tmp_path / "paper.tex"
        path.write_text(
            f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\n\\end{{document}}\n"
        )
        found = list(links_of(read_paper(str(path))))
        assert not any("bug" in link.unread for link in found)
        return found

    return read


@pytest.fixture
def last(links):
    """The finding on the last link that is not a mere condition."""

    def find(prose, formula):
        found = links(f"{prose} We have\n\\[ {formula} \\]")
        link = next(link for link in reversed(found) if link.mood != "assumed")
        own = frozenset(other.number for other in found if other.chain == link.chain)
        start = Finding(0, "paper.tex", 0, "")
        return examine(link, start, own, 600) if link.readings else start

    return find


MATRICES = r"Let $A$, $B$ and $C$ be matrices. Let $x, y \in \mathbb{R}^d$."
VECTORS = r"Let $x, y, g \in \mathbb{R}^d$, and let $\eta > 0$."


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("", r"I(X;Y) + I(X ; Y) = 2 I\left(X;Y\right)"),
        (r"Let $T \ge 1$.", r"\sum_{t=1}^T (f(x_{t+1}) - f(x_t)) = f(x_{T+1}) - f(x_1)"),
        ("", r"\sum_{t=1}^T (N^j(t) + 1) - \sum_{s=1}^T N^j(s) = \sum_{t=1}^T 1"),
        ("", r"\sup_{x \in S} h(x) - \sup_{y \in S} h(y) = 0"),
        ("", r"\sum_{k \in S} (a_k + 2 b_k) = \sum_{j \in S} a_j + 2 \sum_{k \in S} b_k"),
        ("", r"\sum_{n=0}^\infty (a_n - b_n) = \sum_{n=0}^\infty a_n - \sum_{n=0}^\infty b_n"),
        ("", r"\int_0^1 (f(t) + 3 g(t)) \, dt = \int_0^1 f(s) \, ds + 3 \int_0^1 g(t) \, dt"),
        ("", r"\int_0^1 t f(t)^2 \, \mathrm{d}t \le \int_0^1 f(t)^2 \, \mathrm{d}t"),
        ("", r"\left| \int f \, d\mu \right| \le \int |f| \, d\mu"),
        (
            "",
            r"\mathbb{E}[X + 2 Y \mid \mathcal{F}] = \mathbb{E}[X \mid \mathcal{F}] + 2 \mathbb{E}[Y \mid \mathcal{F}]",
        ),
        ("", r"\mathbb{E}_\mu \left[ \sum_{t=1}^T r_t \right] = \sum_{t=1}^T \mathbb{E}_\mu [r_t]"),
        ("", r"\mathbb{P}(A \mid B) \le 1"),
        ("", r"\mathbb{P}(X \in S) \le 1 + \operatorname{Var}(Y) + \| f \|_{\psi_2}"),
        (VECTORS, r"\|x - \eta g\|_2^2 = \|x\|_2^2 - 2 \eta \langle g, x \rangle + \eta^2 \|g\|_2^2"),
        (VECTORS, r"(x - y)^\top (x + y) = x^T x - y^T y"),
        (VECTORS, r"\nabla f(x)^\top (x - y) = \langle x, \nabla f(x) \rangle - y^T \nabla f(x)"),
        (VECTORS, r"x \odot y + g - x \odot y = g"),
        (MATRICES, r"(A + 2) x = A x + 2 x"),
        (MATRICES, r"A^{-\top} A^\top B = B"),
        (r"Let $n \ge 1$.", r"\max_{1 \le i \le n} x_i \ge x_1"),
        (VECTORS, r"\|x - y\|_1 \le \|x - g\|_1 + \|y - g\|_1"),
        (r"Let $p \ge 1$.", r"\|x + y\|_p \le \|x\|_p + \|y\|_p"),
        (VECTORS, r"\|\eta x\|_\infty = \eta \|x\|_\infty"),
        (MATRICES, r"(A + B)(A - B) = A^2 - A B + B A - B^2"),
        (MATRICES, r"(A B)^T C = B^T A^T C"),
        (MATRICES, r"\operatorname{tr}(A B + 2 C) = \operatorname{tr}(B A) + 2 \operatorname{tr}(C)"),
        (MATRICES, r"\langle A x, y \rangle = x^\top A^\top y"),
        (MATRICES, r"\|A B\|_F \le \|A\|_2 \|B\|_F"),
        (MATRICES + " Suppose that $A B = C$.", r"x^T A B y = x^T C y"),
        (r"Let $V_t = 2 a_t + 1$.", r"\sum_{t=1}^T V_t = \sum_{t=1}^T (2 a_t + 1)"),
        (r"Let $h(u) = u^2 + 1$.", r"h(a + 1) = a^2 + 2 a + 2"),
        (r"Let $a, b > 0$.", r"f(a^2 - b^2) = f((a - b)(a + b))"),
        ("", r"x^2 \ge x \quad \text{for all } x \ge 1"),
        ("", r"x^2 \ge x \qquad \text{for every} \ x > 1."),
        ("", r"2 x + 1 \le 7 \implies x \le 3"),
        ("", r"2 x + 1 \le 7 \iff x \le 3"),
    ],
)
def test_proved(last, prose, formula):
    assert last(prose, formula).status == "proved"


@pytest.mark.parametrize(
    ("prose", "formula", "condition"),
    [
        ("", r"\operatorname{Cov}(X, Y \mid Z) = E[X Y \mid Z] - E[X \mid Z] E[Y \mid Z]", "$X$ is a real number"),
        ("", r"P Q = Q P", "$P$ is a real number"),
        ("", r"\mathbb{E}[c X] = c \, \mathbb{E}[X]", "$c$ is not random"),
        ("", r"\mathbb{E}[c X \mid Y] = c \, \mathbb{E}[X \mid Y]", "$c$ is constant under the mean or integral"),
        (
            "",
            r"\|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2",
            r"$\|\cdot\|$ is the norm of the inner product",
        ),
        (MATRICES, r"\|A B\| \le \|A\| \|B\|", r"$\|\cdot\|$ is submultiplicative"),
        (r"Let $z \in \mathbb{C}$.", r"\langle x, y \rangle = \langle y, x \rangle", "the vectors are real"),
        (
            "Let $N$ be the number of pulls.",
            r"\mathbb{E}[\sum_{i=1}^N X_i] = \sum_{i=1}^N \mathbb{E}[X_i]",
            "not random",
        ),
        ("", r"E[\sum_{s=1}^\tau X_s \mid Y] = \sum_{s=1}^\tau E[X_s \mid Y]", r"$\tau$ is constant"),
        (r"We have \[ a_{t+1} \le a_t + b_t. \]", r"\sum_{t=1}^T a_{t+1} \le \sum_{t=1}^T (a_t + b_t)", "each $t$"),
    ],
)
def test_a_type_in_doubt_is_a_listed_condition(last, prose, formula, condition):
    found = last(prose, formula)
    assert found.status == "conditional"
    assert any(condition in each.text for each in found.conditions)


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        # What does not commute, cancel or compare as numbers do
        (MATRICES, r"A B = B A"),
        ("", r"\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}"),
        (MATRICES, r"(A + B)^2 = A^2 + 2 A B + B^2"),
        (MATRICES, r"x^T A y = y^T A x"),
        (MATRICES, r"x y^T = y x^T"),
        (MATRICES, r"(A B)^{-1} = A^{-1} B^{-1}"),
        (MATRICES, r"e^{A + B} = e^A e^B"),
        (MATRICES, r"\operatorname{tr}(A B C) = \operatorname{tr}(B A C)"),
        (MATRICES, r"A^2 \ge 0"),
        (MATRICES, r"|A| \ge 0"),
        (MATRICES, r"\|A + B\|_2^2 + \|A - B\|_2^2 = 2 \|A\|_2^2 + 2 \|B\|_2^2"),
        (MATRICES, r"\|A B\|_F \le \|A\|_2 \|B\|_2"),
        (VECTORS, r"\|x + y\|_1^2 = \|x\|_1^2 + 2 \langle x, y \rangle + \|y\|_1^2"),
        (VECTORS, r"\|2 x\|_0 = 2 \|x\|_0"),
        (VECTORS, r"\langle x, y \rangle_H = \langle x, y \rangle"),
        (r"Let $S$ and $U$ be sets.", r"S + U - U = S"),
        (r"Let $X$ and $Y$ be random variables.", r"\mathbb{E}[X Y] = X \, \mathbb{E}[Y]"),
        ("", r"\mathbb{E}_{p(\beta)}[\beta \gamma] = \beta \, \mathbb{E}_{p(\beta)}[\gamma]"),
        ("", r"\mathbb{E}[X Y] = \mathbb{E}[X] \mathbb{E}[Y]"),
        (r"Let $X = Y + Z$.", r"\mathbb{E}[X^2] = \mathbb{E}[X]^2"),
        ("", r"\mathbb{E}_P[X] = \mathbb{E}_Q[X]"),
        ("", r"\mathbb{E}[X \mid Y] = \mathbb{E}[X \mid Z]"),
        ("", r"\int f \, d\mu = \int f \, d\nu"),
        ("", r"\int f g \, d\mu \int 1 \, d\mu = \int f \, d\mu \int g \, d\mu"),
        ("", r"\int_0^1 f(t)^2 \, dW_t \ge 0"),
        ("", r"\int_1^0 f(t)^2 \, dt \ge 0"),
        ("", r"i^2 \ge 0"),
        (r"We have \[ \mathbb{P}(A \mid B) = p. \]", r"\mathbb{E}^p[X] \le 1 + 0 \cdot \mathbb{P}(A \mid B)"),
        (r"We have \[ P(X > 1 \mid Y) = p. \]", r"P(x \mid y)^3 \le P(X > 1 \mid Y) + 343"),
        # What no condition may contradict
        (r"Write $z = x + i y$.", r"|z|^2 = z^2"),
        (r"Let $\Sigma \succ 0$ and $H \succeq 0$.", r"\Sigma H = H \Sigma"),
        (r"Let $P$ and $Q$ be orthogonal projections.", r"P Q P = P^2 Q"),
        (r"Let $A$ be a matrix.", r"\Delta A_i^+ - \Delta A_i^- \le \Delta A_i^+"),
        (r"Let $g, h \in G$, where $G$ is a group.", r"g h g^{-1} = h"),
        (r"Let $a, b \in \mathbb{F}_2$.", r"a^2 + b^2 + 1 \ne 0"),
        (r"Let $0 < p < 1$.", r"\|x + y\|_p \le \|x\|_p + \|y\|_p"),
        ("", r"\|x + y\|_{1/2} \le \|x\|_{1/2} + \|y\|_{1/2}"),
        (r"Let $\tau$ be a stopping time.", r"\mathbb{E}[\sum_{t=1}^\tau X_t] = \sum_{t=1}^\tau \mathbb{E}[X_t]"),
        (r"Let $X$ be a random variable. Let $Y = f(X)$.", r"\mathbb{E}[Y Z] = Y \mathbb{E}[Z]"),
        ("", r"\mathbb{E}_i[i \, x_i] = i \, \mathbb{E}_i[x_i]"),
        (r"We have \[ \mathbb{E}_\mu[X] = 3. \]", r"\mathbb{E}_\nu[2 X] = 6"),
        (r"Let $A$ be a skew-symmetric matrix.", r"A^\top = A"),
        ("All logarithms are to base $2$.", r"\log(e^2) = 2"),
        ("", r"\mathbb{E}[X \mid Y] = X"),
        (r"The Laplace operator is written $\Delta_g$.", r"(1 + \Delta_g^2)^{1/2} \ge 1"),
        # What is no product
        ("", r"u(t + h) - u(t - h) = 2 u(t + h - t)"),
        (r"We have $u(s) \le 2 u$.", r"u(a + b) = u a + u b"),
        (r"We have $B(U)(s) > 0$.", r"B(U)(a b) = B(U)(b a)"),
        # What is not one number
        ("Here $C$ is a constant whose value may vary.", r"C x - C x = 0"),
        ("", r"O(n) - O(n) = 0"),
        ("", r"x + o(1) - o(1) = x"),
        ("", r"(a \pm b) - (a \pm b) = 0"),
        ("", r"\infty - \infty = 0"),
        ("", r"(1 + x + \cdots) - (1 + x + \cdots) = 0"),
        ("", r"f(\cdot) - f(\cdot) = 0"),
        ("The constant $C$ may change from line to line.", r"C x - C x = 0"),
        # What only looks the same
        ("", r"f'(x) = f(x)"),
        ("", r"x' - x = 0"),
        ("", r"x^{(2)} = x^2"),
        ("", r"x^0 = 1"),
        ("", r"f^{(2)}(x) = f^2(x)"),
        ("", r"x_{(i)} = x_i"),
        ("", r"x_{1i} = x_i"),
        ("", r"a_{2i} = a_{i2}"),
        ("", r"f(a \times b) = f(a \ast b)"),
        ("", r"\mathcal{H}[X] = \mathbb{H}[X]"),
        ("", r"\frac{dy}{dx} = \frac{y}{x}"),
        ("", r"\sup_x f(x, x') = \sup_y f(y, y')"),
        ("", r"\sup_x f(x, y) = \sup_y f(y, y)"),
        ("", r"\sum_{k \in S} a_k = \sum_{k \in U} a_k"),
        (r"Let $n \ge 1$.", r"\sum_{t=1}^n f(x_t) = n f(x_t)"),
        (r"Let $t = 2$.", r"\sum_{t=1}^3 t = 3 t + 1"),
        (r"Let $n \ge 1$. Let $\eta = 1/t$.", r"\sum_{t=1}^n \eta = n \eta"),
        (r"Let $\pi$ be the prior.", r"\pi > 3"),
        # What is not an equation or an order
        ("", r"x \approx x + 1"),
        ("", r"x \approx x"),
        ("", r"A \preceq A"),
        ("", r"S \subseteq S"),
        ("", r"X + Y \overset{d}{=} Y + X"),
        ("", r"x = 3 \iff x^2 = 9"),
        # What is not a fact
        (r"We have \[ x \lesssim 7. \]", r"x^3 \le 343"),
        (r"We have \[ x > 5 \implies y > 7. \]", r"y^3 > 343"),
        (r"We have \[ y > 7 \quad \text{if } x > 5. \]", r"y^3 > 343"),
        (r"We have \[ y > 7 \text{ or } x > 5. \]", r"y^3 > 343"),
        (r"We have \[ a \] plus \[ + y = 7. \]", r"y^2 = 49"),
        (r"Let $\eta = 7$. Replacing $\eta$ by $2 \eta$ helps.", r"\eta^2 = 49"),
        (r"Set $\lambda = 7$. We now optimize over $\lambda$.", r"\lambda^2 = 49"),
        (r"Let $x = 7$ initially.", r"x^2 = 49"),
        (r"Let $k = 1, \dots, n$.", r"k^2 = 1"),
        (r"Let $x = 7$.", r"x^2 = 49 \quad \forall x"),
        (r"Let $a_{k+1} = a_k^2 + 7$.", r"a_k^3 \ge 343"),
    ],
)
def test_never_settled(last, prose, formula):
    assert not last(prose, formula).is_settled


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        ("Logarithms are in base two. We have", r"\log(2 x) = 1 + \log x"),
        ("We have", r"\sqrt{2} = 1.41"),
        ("To first order, we have", r"(1 + x)^2 = 1 + 2 x"),
        ("By symmetry,", r"\mathbb{E}[(a - Z)^2] = \mathbb{E}[(a + Z)^2]"),
        ("By stationarity,", r"\sum_{t=1}^T \mathbb{E}[X_t] = \sum_{t=1}^T \mathbb{E}[X_{t+1}]"),
        ("As the first term vanishes,", r"\sum_{t=0}^T a_t = \sum_{t=1}^T a_t"),
        (r"Since $X \ge Y$,", r"\operatorname{Var}(X) \ge \operatorname{Var}(Y)"),
    ],
)
def test_a_step_that_may_have_a_reason_is_no_suspect(links, sentence, formula):
    (link,) = links(rf"{sentence} \[ {formula} \]")
    assert examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600).status == "open"


def test_a_wrong_decimal_is_a_suspect(last):
    assert last("", r"\sqrt{2} = 1.43").status == "suspect"


def test_a_proof_says_that_it_takes_means_to_be_finite(last):
    for formula in r"\mathbb{E}[X + Y] = \mathbb{E}[X] + \mathbb{E}[Y]", r"\int 2 f \, d\mu = 2 \int f \, d\mu":
        assert any("converge" in each.text for each in last("", formula).assumptions)
    assert not last("", "x + x = 2 x").assumptions


def test_what_varies_under_a_sum_of_means_is_not_asked_to_be_constant(last):
    body = r"Y_t \mathbb{1}(A(t) = 1)"
    assert last("", rf"\mathbb{{E}}[\sum_{{t=1}}^T {body}] = \sum_{{t=1}}^T \mathbb{{E}}[{body}]").status == "proved"


def test_a_chain_of_numbers_has_no_link_between_vectors(links):
    found = links(r"Let $C$ be a matrix. We have \[ n \le C (a + a) = 2 C a \]")
    assert all("dim" not in str(link.readings[0].goal) for link in found)


def test_names_are_short_and_tell_phrases_apart(links):
    long = r"\lim_x f(x, \alpha, \beta, \gamma, \delta, \epsilon, \zeta, \eta, \theta, %s)"
    (link,) = links(rf"We have \[ {long % 'a'} \le C_{{op}} + {long % 'b'} \]")
    names = {var.name for var in link.readings[0].goal.free}
    assert len(names) == 3 and "C_op" in names and max(map(len, names)) < 60


def test_a_doubt_in_a_note_costs_no_link(links):
    macro = r"\ifnum\pdfshellescape=1 \def\it{1} \else \def\it{2} \fi "
    first, second = links(macro + r"We have \begin{align*} a &= b && \text{by rule \it} \\ &= c \end{align*}")
    assert first.readings and second.readings
    assert links(macro + r"We have \[ a = \it \]")[0].unread


def test_a_style_file_may_redefine_an_accent(links, tmp_path):
    (tmp_path / "own.sty").write_text(r"\renewcommand{\v}{\mathbf}")
    (link,) = links(r"\usepackage{own} We have \[ \v{x} = y \]")
    assert link.latex == r"\mathbf{x}=y"


def test_a_declared_alphabet_is_read_if_its_font_is_known(links):
    fonts = r"\DeclareMathAlphabet\bc{OMS}{cmsy}{b}{n} \DeclareMathAlphabet\odd{OT1}{pzc}{m}{it}"
    known, unknown = links(fonts + r"We have \[ \bc{W} = \mathcal{W} \] and \[ \odd{W} = W \]")
    assert known.readings and unknown.unread
    assert known.latex == r"\boldsymbol{\mathcal{W}}=\mathcal{W}"


def test_a_slip_inside_a_phrase_or_a_norm_is_a_suspect(last):
    formula = r"\|x - \eta g\|_2^2 = \|x\|_2^2 - 3 \eta \langle g, x \rangle + \eta^2 \|g\|_2^2"
    assert last(VECTORS, formula).status == "suspect"


@pytest.mark.parametrize(
    ("formula", "goals"),
    [
        (r"y = a/bc", {"y == a/b*c", "y == a/(b*c)"}),
        (r"y = \log n/n", {"y == log(n)/n", "y == log(n/n)"}),
        (r"y = a(b + c)", {"y == a*(b + c)", "y == a_of_b_plus_c"}),
        (
            r"y = \sum_{i=1}^n f(x_i) - f(z)",
            {"y == sum(f_of_x[i] for i in 1..n) - f_of_z", "y == sum(f_of_x[i] - f_of_z for i in 1..n)"},
        ),
        (r"y = \sum_{i=1}^n a_i + b_i", {"y == sum(a[i] + b[i] for i in 1..n)"}),
    ],
)
def test_each_reading_is_given(links, formula, goals):
    (link,) = links(rf"We have \[ {formula} \]")
    assert {str(reading.goal) for reading in link.readings} == goals


def test_an_unreadable_link_costs_no_other(links):
    found = links("We have\n\\begin{align*} a &= b \\\\\n &= (c \\\\\n &= d \\\\\n &\\le e_1 \\end{align*}")
    assert [(link.place.line, link.token) for link in found if link.unread] == [(4, "("), (5, "(")]
    assert [str(link.readings[0].goal) for link in found if link.readings] == ["a == b", "d <= e_1"]


def test_a_reason_in_brackets_does_not_break_a_chain(links):
    found = links(r"We have \begin{align*} a &\le b & (c = 2) \\ &\le d \end{align*}")
    assert [str(link.readings[0].goal) for link in found] == ["a <= b", "b <= d"]


def test_a_failure_in_one_display_costs_no_other(tmp_path, monkeypatch):
    def fail_once(*arguments):
        monkeypatch.undo()
        raise KeyError

    monkeypatch.setattr(displays, "readings_of", fail_once)
    (tmp_path / "paper.tex").write_text(r"We have \[ a = b \] and \[ c = d \]")
    first, second = links_of(read_paper(str(tmp_path / "paper.tex")))
    assert "KeyError" in first.unread
    assert second.readings


def test_a_definition_introduces_its_symbol(links):
    first, second, third = links(r"Define \[ V_t = a_t + 1. \] We have \[ W := a + b \le c. \]")
    assert (first.introduces, second.introduces, third.introduces) == ("V_{t}", "W", "")


def test_only_the_facts_that_bear_on_a_link_are_kept(links):
    (link,) = links(r"Let $a > 1$, $b > a$ and $c > 2$. We have \[ b^2 \ge 1. \]")
    assert {fact.text for fact in link.readings[0].facts} == {"$a>1$", "$b>a$"}


def test_a_fact_that_cannot_be_read_makes_its_symbols_loose(links):
    (link,) = links(r"Suppose that $a \ll 1$. We have \[ a^2 + b \le a + b. \]")
    assert {var.name for var in link.readings[0].loose} == {"a"}
