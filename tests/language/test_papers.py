"""Claims in `.tex` files: displays, rows and macros."""

import pytest

from verify.language.errors import InputError
from verify.language.printing import show
from verify.language.reading import read_file, read_text


def claim(display, preamble=""):
    return read_text(f"{preamble}\n%: claim c\n{display}\n", "paper.tex").claims[0]


@pytest.mark.parametrize(
    "display",
    [
        r"\[ x \le y + 1. \]",
        r"$$x \leq y+1,$$",
        r"We have $x$, so\\[2pt] % \[ x > y \]" + "\n" + r"\begin{equation*}\label{eq:a_b} x \le y + 1 \end{equation*}",
        r"\begin{alignat}{2} x &\le \Bigl( y \Bigr) + 1 &\quad& \text{(Jensen)} \tag{$*$} \end{alignat}",
        r"\begin{eqnarray} x &\le& y \nonumber \\ && {} + 1 \end{eqnarray}",
        r"\[ \begin{split} x \le {} & \left( y \right. \\[1ex] & \left. + 1 \right) \end{split} \]",
        r"\begin{multline} x \\ \le y + \\ 1 \qquad \text{by Lemma~\ref{lem:a}.} \\ \end{multline}",
        r"\be x \le y + 1 \ee",
    ],
)
def test_the_next_display_is_the_conclusion(display):
    preamble = r"\newcommand{\be}{\begin{equation}}" + "\n" + r"\def\ee{\end{equation}}"
    assert show(claim(display, preamble).conclusion.formula) == "x <= y + 1"


def test_each_link_of_a_chain_is_a_step_at_its_own_line():
    read = claim(r"""\begin{align}
      a &= b % first
        + 1 \\
        &\le c \\
        &\quad - d < h, \\
      -u &= v.
    \end{align}""")
    assert show(read.conclusion.formula) == "a == b + 1 <= c - d < h and -u == v"
    steps = [(step.statement.place.line, show(step.statement.formula)) for step in read.proof]
    assert steps == [(4, "a == b + 1"), (6, "b + 1 <= c - d"), (7, "c - d < h"), (8, "-u == v")]
    assert [(place.line, *texts) for place, *texts in read.understood][1] == (6, r"&\le c \\", "b + 1 <= c - d")


def test_a_condition_after_a_chain_covers_every_link():
    read = claim(r"\[ 0 < x \le 2x \quad \text{for all } x > 0 \]")
    assert [step.statement.text for step in read.proof] == ["x > 0 implies 0 < x", "x > 0 implies x <= 2*x"]


@pytest.mark.parametrize(
    ("preamble", "formula", "reading"),
    [
        (r"\newcommand{\sq}[1]{\left(#1\right)^2}", r"\sq{x+y} + \sq x", "(x + y)^2 + x^2"),
        (r"\newcommand\pw[2][2]{#2^{#1}}", r"\pw{x} + \pw[3]{y}", "x^2 + y^3"),
        (r"\def\half#1{\frac{#1}{2}} \let\h\half", r"\h{x}", "x/2"),
        (r"\newcommand{\s}{x+y}", r"2\s", "2*x + y"),
        (r"\newcommand{\s}{x} \renewcommand{\s}{y} \providecommand{\s}{z} % \renewcommand{\s}{w}", r"\s", "y"),
        (r"\let\epsilon\varepsilon \let\old\log \renewcommand{\log}{\old_2}", r"\log \epsilon", "log2(epsilon)"),
        (r"\DeclareMathOperator*{\argmax}{arg\,max}", r"\argmax_{k \in [3]} k", "argmax(k for k in 1..3)"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x} + \abs[\big]{y}", "abs(x) + abs(y)"),
    ],
)
def test_macros(preamble, formula, reading):
    assert claim(rf"\[ 0 < {formula} \]", preamble).conclusion.text == f"0 < {reading}"


def test_a_macro_means_what_it_does_at_the_formula():
    assert claim(r"\[ \s > 0 \] \renewcommand{\s}{y}", r"\newcommand{\s}{x}").conclusion.text == "x > 0"


def test_macros_come_from_files_that_the_paper_inputs(tmp_path):
    (tmp_path / "notation.tex").write_text(r"\newcommand{\s}{x} \input{paper}")
    (tmp_path / "paper.tex").write_text("\\input{notation}\n%: claim c\n%:   assume $\\s > 1$\n\\[ \\s > 0 \\]")
    (read,) = read_file(tmp_path / "paper.tex").claims
    assert [reading for _, _, reading in read.understood] == ["x > 1", "x > 0"]


def test_a_show_line_may_give_only_the_limit():
    assert claim("%:   show as n -> oo\n\\[ \\log n = o(n) \\]").limit.target == "oo"


def test_which_claims_that_extend_another_take_a_display():
    text = r"""
%: claim first
%:   assume sign: x > 0
\[ x > -1 \]
%: claim weaker from first without sign
Some prose.
\[ y > 0 \]
%: claim second from first
Therefore
\[ x > -2 \]
%: claim again from first
"""
    assert [c.conclusion.text for c in read_text(text, "a.tex").claims] == ["x > -1", "x > -1", "x > -2", "x > -1"]


@pytest.mark.parametrize(
    ("preamble", "display", "line", "words"),
    [
        (r"\newcommand{\s}{\s\s}", r"\[ \s > 0 \]", 3, "expand to itself"),
        (r"\def\s{\s}", r"\[ \s > 0 \]", 3, "expand to itself"),
        (r"\NewDocumentCommand\s{v}{#1}", r"\[ \s|x| > 0 \]", 3, "definition of `\\s` is not understood"),
        ("", "\\[ x > 0 \\\\\n > \\foo \\]", 4, "unknown command `\\foo`"),
        ("", "\\begin{gather} a = b \\\\\n -c = d \\end{gather}", 4, "two ways"),
        ("", "\\begin{align} a &= b \\\\\n & c \\end{align}", 4, "two ways"),
        ("", r"\begin{align} x &\le y && \text{for large $x$} \end{align}", 3, "not understood"),
        ("", "\\begin{align} a &= b \\\\\n &\\quad (c + d) < 1 \\end{align}", 4, "two ways"),
        ("", "\\begin{align} a &= b & c &= d \\\\\n &< 1 & &< 2 \\end{align}", 4, "two ways"),
        ("", r"\[ x \le y \quad -1 < x \]", 3, "two ways"),
        ("", r"\[ \left\frac12 \right) > 0 \]", 3, "needs a bracket"),
        ("", r"\[ x \le y", 3, "never closed"),
        ("", "No display, only $x$.", 2, "no displayed formula"),
        (r"\begin{align} x &= y \\", r"&= z \end{align} \[ x > 0 \]", 2, "inside a display"),
    ],
)
def test_refusals_name_the_line_of_the_paper(preamble, display, line, words):
    with pytest.raises(InputError) as caught:
        claim(display, preamble)
    assert caught.value.place.line == line and words in str(caught.value)
