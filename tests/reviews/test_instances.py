"""Steps whose reason stands elsewhere in the paper, each with a near miss that must not be settled."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine

PREAMBLE = r"""\documentclass{report}\usepackage{amsmath,amsthm}
\newtheorem{lemma}{Lemma}\newtheorem{assumption}{Assumption}\newtheorem{definition}{Definition}
\begin{document}
"""


def finding(body):
    """On the first link of the display that is labelled `here`."""
    text = PREAMBLE + body.replace(r"\label{here}", "\\label{here}%\n", 1) + "\n\\end{document}\n"
    line = text[: text.index(r"\label{here}")].count("\n") + 2
    links = list(links_of(read_paper("paper.tex", text)))
    assert not any("bug" in link.unread for link in links)
    link = next(link for link in links if link.place.line == line)
    own = frozenset(other.number for other in links if other.chain == link.chain)
    return examine(link, Finding(0, "paper.tex", 0, ""), own, 600)


def lemma(statement, proof="Clear.", label="aid"):
    return rf"\begin{{lemma}}\label{{{label}}} {statement} \end{{lemma}} \begin{{proof}} {proof} \end{{proof}}" + "\n"


def step(formula, before="We have", after="", statement="All is well."):
    return lemma(statement, rf"{before} \[ \label{{here}} {formula} \] {after}", "main")


def conditions(found):
    return [each.text for each in found.conditions]


CHAIN = lemma(r"Let $\mu, \nu$ be measures and $K$ a kernel. Then $D(K \circ \mu, K \circ \nu) \le 2 D(\mu, \nu)$.")
SMOOTH = r"""\begin{assumption} For all $x, y \in \mathbb{R}^d$,
\[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + 3 \|y - x\|_2^2. \] \end{assumption}"""
RISK = r"Define $R(h) := 2 h(0) + h(1)$. "
LAPSED = r"\chapter{One} Define \[ W_a(m) := a^2 + m. \] \chapter{Two} "
CITED = r"By Lemma \ref{aid},"
BOUNDED = r"\begin{assumption} There is a constant $G > 0$ such that $|g_t| \le G$ for all $t$. \end{assumption}"
TERMS = lemma(r"Let $a_1, \dots, a_n$ be positive. Then $F(\sum_{i=1}^n a_i) \le \sum_{i=1}^n F(a_i)$.")
PAIRS = [
    (BOUNDED + step(r"g_s^2 \le G^@"), "2", "3"),
    (TERMS + step(r"F(\sum_{t=1}^T \|g_t\|^2) \le \sum_{t=1}^T F(\|g_@\|^2)", CITED), "t", "1"),
    (TERMS + step(r"F(\sum_{t=1}^T \|g_{t-1}\|) \le \sum_{t=1}^T F(\|g_{t@}\|)", CITED), "-1", "+1"),
    ("The gap is $D(x, y) = h(x) - 2h(y)$." + step(r"D(u, v) + D(v, u) = -h(u) @ h(v)"), "-", "+"),
    (step(r"\underbrace{g(u)}_{\le 2} + v \le @ + v"), "2", "1"),
    (step(r"T_1 \le @", r"We have \[ y = \underbrace{g(u)}_{=: T_1} + v \] and \[ g(u) \le 3. \] So"), "3", "2"),
    (step(r"g(u) + v \le @ + v \quad \text{since } g(u) \le 2"), "2", "1"),
    (step(r"g(u) + v \le @ + v", r"Observe that $g(u) \le 2$ implies that"), "2", "1"),
    (step(r"g(u) \le @", r"We get the estimate $g(u) \le 2$. So"), "2", "1"),
    (step(r"g(u) \le @", r"We get \begin{align} h(u) &= 0 \\ \implies g(u) &\le 2. \end{align} So"), "3", "1"),
    (step(r"g(u) \le @", r"We get \[ g(u) \le 2, \quad h(x) = 0. \] Let $x > 0$. Then"), "2", "1"),
    (step(r"\sum_{k \in S} g(k) \le \sum_{k \in S} @", r"Note that $g(k) \le h(k)$. So"), "h(k)", "h(k + 1)"),
    (CHAIN + step(r"D(M \circ (p + q), M \circ r) \le @ D(p + q, r)", CITED), "2", "1"),
    (CHAIN + step(r"D(M \circ p, M \circ q) \le 2 D(@)", CITED), "p, q", "q, p"),
    (CHAIN + step(r"D(M \circ p, @ \circ q) \le 2 D(p, q)", after=r"The last step uses Lemma \ref{aid}."), "M", "N"),
    (
        SMOOTH + step(r"f(u - g) \le f(u) - \langle \nabla f(u), g \rangle + @ \|g\|_2^2", "For vectors $u, g$,"),
        "3",
        "2",
    ),
    (RISK + step(r"R(\hat{g}) = 2 \hat{g}(0) + @(1)"), r"\hat{g}", "h"),
    (LAPSED + step(r"W_{b + 1}(n) = @ + n"), "(b + 1)^2", "b + 1^2"),
    (step(r"H[W] = H[X @ Y]", "Let $W := X + Y$. Then"), "+", "-"),
    (step(r"F(u) = F(v - @ g)", r"Let $v, g, w$ be vectors, $w = 2g$ and $u = v - w$. Then"), "2", "3"),
    (
        step(r"A(n) \le 1 + @", "By the induction hypothesis,", statement=r"We have $A(n + 1) \le B(n)$."),
        "B(n - 1)",
        "B(n)",
    ),
    (step(r"a \le @", r"With high probability, \[ a \le b. \] Since $b \le 1$,"), "1", "0"),
    (step(r"a c \le b c + @", "Let $c > 0$. Then", r"The last step uses $a \le b + 1$."), "c", "c/2"),
]


@pytest.mark.parametrize(("paper", "right", "wrong"), PAIRS)
def test_an_instance_settles_the_step_and_not_its_near_miss(paper, right, wrong):
    assert finding(paper.replace("@", right)).is_settled
    assert not finding(paper.replace("@", wrong)).is_settled


def test_hypotheses_in_words_are_listed_with_the_values():
    found = finding(CHAIN + step(r"D(K \circ p, K \circ \nu) \le 2 D(p, \nu)", CITED))
    quoted = r'("let $\mu, \nu$ be measures and $K$ a kernel. then ...")'
    assert conditions(found) == [rf"the hypotheses of the lemma at line 4 {quoted} hold with $p$ for $\mu$"]


def test_a_list_of_hypotheses_is_not_taken_for_its_ends():
    found = finding(TERMS + step(r"F(\sum_{i=1}^n a_i) \le \sum_{i=1}^n F(a_i)", "Let $a_1 > 0$, $a_n > 0$. " + CITED))
    assert any(r"let $a_1, \dots, a_n$ be positive" in each for each in conditions(found))


def test_a_slip_in_an_equation_is_shown_by_a_recalled_definition():
    found = finding(LAPSED + step(r"W_b(n) = b^3 + n"))
    assert (found.status, found.edit) == ("suspect", "with 2 in place of 3")


def test_a_bound_from_text_that_was_not_understood_is_no_slip():
    before = r"Let $c > 0$. The number $G$ is a fine ceiling on $g$. Then"
    assert finding(step(r"a + c g^2 \le a + c G^2", before)).status != "suspect"


def test_a_chain_goes_on_past_a_condition_at_the_end_of_a_row():
    text = PREAMBLE + r"\begin{align} a &= b + b \quad \forall 0 \le j \le n \\ &= 2b \end{align} \end{document}"
    assert list(links_of(read_paper("paper.tex", text)))[-1].latex == "b+b=2 b"


def test_a_hypothesis_in_symbols_is_proved_or_listed_or_bars_the_lemma():
    bound = lemma(r"Let $x \ge 5$. Then $G(x) \le 7$.")
    assert finding(bound + step(r"G(y^2 + 6) \le 7", CITED)).status == "proved"
    assert conditions(finding(bound + step(r"G(y) \le 7", CITED))) == ["y >= 5"]
    assert not finding(bound + step(r"G(y) \le 7", "Let $y < 1$. " + CITED)).is_settled


@pytest.mark.parametrize(
    "paper",
    [
        # Circles
        step(r"G(y) \le 7", r"By Lemma \ref{main},", statement=r"For all $x$, $G(x) \le 7$."),
        step(r"A(n) \le B(n)", "By the induction hypothesis,", statement=r"We have $A(n) \le B(n)$."),
        r"\begin{lemma}\label{big} For all $x$, $G(x) \le 7$. \end{lemma}"
        + step(r"G(y) \le 7")
        + r"\begin{proof}[Proof of Lemma \ref{big}] By the above. \end{proof}",
        step(r"a \le b", after=r"The last inequality gives $a \le b$."),
        # Another theorem's hypotheses, and definitions that are over
        lemma(r"Let $c = 2$. Then $c > 1$.") + step("c^2 = 4"),
        r"\chapter{A} Define $c := 2$. \chapter{B} Define $c := 3$. \chapter{C}" + step("c^2 = 4"),
        LAPSED + step(r"W_{b}(n) = b^2 + n", statement=r"Let $W_a(m) := a - m$. All is well."),
        # Letters that would be captured, or that something else depends on
        r"Define $S(c) := \sum_{i=1}^n c \, a_i$." + step(r"S(i) = \sum_{i=1}^n i \, a_i"),
        r"Define $N(x) := |x| + \sum_{i=1}^n x_i$." + step(r"N(u \circ v) = |u \circ v| + \sum_{i=1}^n x_i"),
        r"Define $V[X] := H[X] + H[\tilde{X}]$." + step(r"V[Y] = H[Y] + H[\tilde{X}]"),
        step(r"\sup_x g(x, y) = \sup_x g(0, y)", "Let $x = 0$. Then"),
        step(r"H[X] = H[Y]", r"Note that $X \overset{d}{=} Y + 1$. Then"),
        step(r"h(x) = 0", r"We get \[ g(u) \le 2, \quad h(x) = 0. \] Let $x > 0$. Then"),
        step(r"\sum_{t=1}^n a_t + \sum_{t=n+1}^m \underbrace{a_t}_{= 0} = 0"),
        step(r"g(u) \le 2", r"Observe that $g(u) \le 2$ implies that \[ v > 0. \] Now"),
        step(r"g(u) \le 2", r"We get \begin{align} g(u) &\le 2 \\ \implies v &> 0. \end{align} So"),
        r"\chapter{A} We have \[ K = 2. \] \chapter{B}" + step("K^2 = 4"),
        lemma(r"Let $\mu$ be a measure and $b \in (0, 1)$. Then $G_b(\mu) \le 7$.") + step(r"G_1(\nu) \le 7", CITED),
        r"\begin{assumption} For each $t$ there is $G$ such that $|g_t| \le G$. \end{assumption}"
        + step(r"|g_s| \le G"),
        "The wrong answer is $D(x) = 2h(x)$." + step("D(u) = 2h(u)"),
        step(r"g(u) \le 2", r"First, suppose $g(u) \le 1$. Then all is clear. On the other hand, fix $v$. Then"),
        # In another sense
        step(r"a \le 1", r"Approximately, with high probability, \[ a \le b. \] Since $b \le 1$,"),
    ],
)
def test_what_does_not_hold_here_settles_nothing(paper):
    assert not finding(paper).is_settled
