"""Words and signs that change what a step means. Each has a twin without them, which is settled."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine


@pytest.fixture
def last(tmp_path):
    def find(prose, formula):
        path = tmp_path / "paper.tex"
        proof = f"\\begin{{proof}}\n{prose} Then\n\\[ {formula} \\]\\end{{proof}}"
        path.write_text(f"\\documentclass{{article}}\\begin{{document}}{proof}\\end{{document}}")
        *_, link = links_of(read_paper(str(path)))
        assert link.readings, link.unread
        return examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600)

    return find


@pytest.mark.parametrize(
    ("prose", "is_power"),
    [
        ("", True),
        ("Let $x^k$ be the iterates.", False),
        (r"Consider $\{x^k\}_{k \ge 0}$.", False),
        ("Let $x^{t+1} = x^t - g(x^t)$.", False),
        ("We bound $|x^k - x^*|$.", False),
    ],
)
def test_an_iterate_is_no_power(last, prose, is_power):
    assert last(f"{prose} Let $x > 0$.", "x^{k+1} = x x^k").is_settled == is_power


@pytest.mark.parametrize(
    ("prose", "holds"),
    [
        (r"Now let $y \to 0$.", True),
        (r"Now let $x \to 0$.", False),
        (r"Letting $y \to 0$ and $x \downarrow y$, we go on.", False),
        ("Now decrease $x$.", False),
        ("We let $x$ tend to zero.", False),
    ],
)
def test_what_was_said_of_a_symbol_ends_when_it_moves(last, prose, holds):
    assert (last(rf"Let $x \ge 1$. {prose}", r"x^2 \ge x").status == "proved") == holds


@pytest.mark.parametrize(("limit", "holds"), [("0", True), (r"\infty", False)])
def test_bounds_from_different_limits_do_not_combine(last, limit, holds):
    prose = rf"We study $x \to 0$. We have $f(x) = O(x)$. We turn to $x \to {limit}$. We have $g(x) = O(x)$."
    assert last(prose, "f(x) + g(x) = O(x)").is_settled == holds


@pytest.mark.parametrize(
    ("prose", "order", "holds"),
    [
        (r"Let $s \ge 1$.", "s", True),
        ("Let $0 < s < 1$.", "s", False),
        (r"Let $0 < \theta < 1$.", r"\theta", False),
        (r"Let $p \ge 1$.", "p/2", False),
        ("", "2/3", False),
    ],
)
def test_the_triangle_inequality_needs_an_order_of_at_least_one(last, prose, order, holds):
    assert last(prose, r"\|x + y\|_{@} \le \|x\|_{@} + \|y\|_{@}".replace("@", order)).is_settled == holds


@pytest.mark.parametrize(("letter", "holds"), [("P", True), ("Q", False)])
def test_a_letter_is_a_probability_only_by_its_own_events(last, letter, holds):
    assert last("", rf"P(A \cap B) {letter}(A) \le 1").is_settled == holds


def test_a_stated_symmetry_is_listed(last):
    found = last("Let $A$ be a symmetric matrix, and let $x, y$ be vectors.", r"x^\top A y = y^\top A x")
    assert found.status == "proved"
    assert [(each.text, each.line) for each in found.assumptions] == [("$A$ is symmetric", 2)]


@pytest.mark.parametrize(
    ("prose", "is_offered"),
    [
        (r"Fix $i$. We have $a_i \ge 1$.", True),
        (r"Let $i = \arg\max_j a_j$. We have $a_i \ge 1$.", False),
        (r"Let $i \in \arg\max_j a_j$. We have $a_i \ge 1$.", False),
        (r"Let $i$ be the index of the largest entry. We have $a_i \ge 1$.", False),
        (r"Choose $i$ such that $a_i \ge 1$.", False),
    ],
)
def test_what_holds_of_a_chosen_index_is_not_supposed_of_all(last, prose, is_offered):
    found = last(prose, r"\sum_{i=1}^n a_i \ge n")
    assert found.status != "proved"
    assert any("holds for each" in each.text for each in found.conditions) == is_offered


RESPACED = r"""\let\oldleft\left \let\oldright\right
\renewcommand{\left}{\mathopen{}\mathclose\bgroup\oldleft} \renewcommand{\right}{\aftergroup\egroup\oldright}"""
WRAPPED = r"""\makeatletter \let\plain@begin\begin \let\plain@end\end
\def\begin#1{\@ifundefined{own@#1}{\plain@begin{#1}}{\csname own@#1\endcsname}}
\def\end#1{\@ifundefined{own@#1}{\plain@end{#1}}{}} \makeatother"""


@pytest.mark.parametrize(("preamble", "prose"), [(RESPACED, ""), (WRAPPED, ""), ("", r"It costs \$ 5, or \$\$.")])
def test_layout_and_prices_cost_no_link(tmp_path, preamble, prose):
    path = tmp_path / "paper.tex"
    body = prose + r"Let $x > 0$. Then \begin{equation} 2\left(x + 1\right) = 2x + 2 \end{equation}"
    head = r"\documentclass{article}\usepackage{unknown}" + preamble
    path.write_text(rf"{head}\begin{{document}}{body}\end{{document}}")
    (link,) = links_of(read_paper(str(path)))
    assert examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600).status == "proved"


def test_an_index_that_is_off_by_one_in_a_sum_of_norms(last):
    found = last("", r"\sum_{s=1}^t (\|x_s - u\|_2^2 - \|x_{s+1} - u\|_2^2) = \|x_1 - u\|_2^2 - \|x_t - u\|_2^2")
    assert (found.status, found.edit) == ("suspect", "with an index moved by 1")


def test_no_sign_in_an_event_makes_a_symmetry_a_slip(last):
    halved = r"\frac{1}{P(|\sum_{t=1}^n r_t| \ge k)} = \frac{1}{2 P(\sum_{t=1}^n r_t \ge k)}"
    assert last("Let $r_t$ be random.", halved).status == "open"


@pytest.mark.parametrize(("pages", "is_power"), [(3, True), (0, False)])
def test_a_square_is_one_again_far_from_an_iterate(last, pages, is_power):
    assert last("Start from $x^0$. " + "All is well. " * 300 * pages, r"x^2 \ge 0").is_settled == is_power


@pytest.mark.parametrize(("nearest", "holds"), [("convex", True), ("nonconvex", False)])
def test_of_a_course_on_both_kinds_of_function_the_nearest_sentence_counts(last, nearest, holds):
    survey = r"We study convex $f$. We also study convex $f$ with noise. We then study nonconvex $f$. \section{Next}"
    found = last(rf"{survey} This is about {nearest} $f$.", r"f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle")
    assert found.is_settled == holds


@pytest.mark.parametrize(("value", "holds"), [("2", True), ("3", False)])
def test_a_letter_that_runs_between_limits_is_no_measure(last, value, holds):
    assert last("", rf"\int_0^1 \gamma \, d\gamma = \frac{{1}}{{{value}}}").is_settled == holds


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("Let $h$ be $O(1)$-Lipschitz.", r"|h(x) - h(y)| \le |h(x)| + |h(y)|"),
        (r"We have \[ a(t) \ge \sum_{i=T}^{t-1} b(i). \]", r"\sum_{t > T} a(t) + 1 \ge \sum_{t > T} a(t)"),
    ],
)
def test_a_fact_that_cannot_be_used_costs_no_link(last, prose, formula):
    assert last(prose, formula).is_settled


@pytest.mark.parametrize(("prose", "holds"), [(r"Let $\eta > 0$.", True), (r"Let $\eta(x) > 0$.", False)])
def test_brackets_between_two_superscripts_hold_no_argument(last, prose, holds):
    assert last(prose, r"\eta (b^*)^2 + \eta (c^*)^2 = \eta ((b^*)^2 + (c^*)^2)").is_settled == holds


@pytest.mark.parametrize(
    "bound",
    [r"\|x + z\|_2 + \|z\|_2^2 \le \|x + z\|_2 + 1", r"p (1/p - 1)^2 A^2 + (1 - p) A^2 \preceq A^2 / p"],
)
def test_a_bound_with_an_unseen_reason_is_not_mended_into_a_triviality(last, bound):
    assert last(r"Let $p > 0$, and let $A$ be a matrix.", bound).status != "suspect"


def test_a_value_that_is_taken_anew_is_no_slip(tmp_path):
    path = tmp_path / "paper.tex"
    proof = r"\begin{proof} We get \[ u = 2 v. \] Now taking \[ u = 3 v, \] we are done. \end{proof}"
    path.write_text(rf"\documentclass{{article}}\begin{{document}}{proof}\end{{document}}")
    assert [link.introduces for link in links_of(read_paper(str(path)))] == ["", "u"]


@pytest.mark.parametrize(("before", "holds"), [(r"\[ u = 2 a b \]", True), (r"\[ u = 3 a b \]", False)])
def test_a_chain_goes_on_in_the_next_display(last, before, holds):
    assert last(before, r"\le a^2 + b^2").is_settled == holds


@pytest.mark.parametrize(("factor", "status"), [("2", "proved"), ("3", "suspect")])
def test_a_sign_is_repeated_where_a_display_breaks(last, factor, status):
    assert last(r"\[ (a + b)^2 = \]", f"= a^2 + {factor} a b + b^2").status == status


@pytest.mark.parametrize(("argument", "is_real"), [("u_{[i]}", True), ("i u", False)])
def test_an_i_that_is_an_index_makes_nothing_complex(last, argument, is_real):
    assert last(rf"We have $g_1({argument}) = 2 i k$.", r"2 g_1(v) \le g_1(v)^2 + 1").is_settled == is_real
