"""What only lays a formula out is set aside, and what is printed differently stays different."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.links import links_of


def links(formula, preamble=""):
    text = rf"\documentclass{{article}}{preamble}\begin{{document}}We have \begin{{align}}{formula}\end{{align}}"
    return list(links_of(read_paper("paper.tex", text)))


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"a \displaybreak[3] \\[\jot] = \smash[b]{b} \eqno(2)", "a = b"),
        (r"\color[rgb]{1,0,0} a = \textcolor[HTML]{00FF00}{b}\/ \footnote{As $c = 1$.}", "a = b"),
        (r"\resizebox{.9\hsize}{!}{$a = \scalebox{2}{$b$}$}", "a = b"),
        (r"x^{\text{\tiny T}} y = x^{\raisebox{\depth}{$\intercal$}} y", r"x^{\mathrm{T}} y = x^\top y"),
        (r"\mbox{\boldmath$x$} = \text{\small\sc{Loss}}", r"\mathbf{x} = \mathrm{Loss}"),
        (r"{\rm I\!E}[X] = 1\kern-.3em l\{x > 0\}", r"\mathbb{E}[X] = \mathbb{1}\{x > 0\}"),
        (r"D(p || q) = \parallel x \parallel", r"D(p \| q) = \|x\|"),
        (r"\big< x, y \big> = P(A \left| B \right.)", r"\langle x, y \rangle = P(A \mid B)"),
        (r"a \overset{\text{\tiny def}}{=} \sqrt[]{b}", r"a := \sqrt{b}"),
        (r"a \mathrel{\vcenter{\hbox{.}\hbox{.}}}= b", r"a \vcentcolon= b"),
    ],
)
def test_layout_is_set_aside(written, plain):
    (link,), (expected,) = links(written), links(plain)
    assert not link.unread and link.latex == expected.latex


@pytest.mark.parametrize(
    "formula",
    [
        r"C_{\ref{one}} = C_{\ref{two}}",
        r"x_{\text{\tiny A}} = x_{\text{\tiny B}}",
        r"x_{\text{\dag}} = x_{\text{\ddag}}",
        r"\varDelta = \Delta",
        r"\breve{x} = \acute{x}",
    ],
)
def test_what_is_printed_differently_is_different(formula):
    left, right = links(f"1 + {formula} + 1")[0].readings[0].goal.parts
    assert left.free and left.free.isdisjoint(right.free)


def test_a_macro_in_doubt_costs_only_the_links_beside_it():
    found = links(r"a &= b \\ &= \k \\ &= c \\ &= d", r"\ifmystery \def\k{2} \fi")
    assert [bool(link.unread) for link in found] == [False, True, True, False]
    assert {link.mood for link in found} == {"qualified"}


def test_a_conditional_in_doubt_costs_all_its_rows():
    found = links(r"a &= b \\ &= c \ifmystery \\ &= d \\ &= e \\ &= f \fi \\ &= g \\ &= h")
    assert [bool(link.unread) for link in found] == [False, True, True, True, True, True, False]
