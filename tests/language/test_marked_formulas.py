"""Ordinary writing in which the formula of a claim, or its macros, are easily mistaken."""

import pytest

from verify import loading
from verify.language.errors import InputError
from verify.language.reading import read_file, read_text

MARK = "\n%: claim c\n"
TRUE, FALSE = r"\[ x < x + 1 \]", r"\[ x < x - 1 \]"


def conclusions(text):
    return [claim.conclusion.text for claim in read_text(text, "paper.tex").claims]


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $x > 0$. Then {FALSE}",
        rf"We now bound $x$. For $x > 0$ (cf. Smith, Thm. 2), {FALSE}",
        rf"Assume that $x > 0$, so that {FALSE}",
        rf"\begin{{lemma}} {FALSE} for $x > 0$ and $y > 0$, where $c = 2$. \end{{lemma}}",
        rf"{FALSE} or equivalently {TRUE}",
        rf"Setting $t = 1$ gives {FALSE}",
        rf"There is an $x$ such that {FALSE}",
        rf"{FALSE} and so \[ -x > 1 - x \] whence \[ \le 2 \]",
        rf"{FALSE} Moreover \[ \forall y, y = y \]",
        r"Take $t = 1$. Then $x < x - 1$ for $x > 0$.",
    ],
)
def test_the_asserted_formula_is_found_among_conditions(text):
    assert conclusions(MARK + text) == ["x < x - 1"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rf"It is true for $x > 2$. Recall that {TRUE}", "no displayed formula"),
        (rf"The root is real if $x > 2.$ Also {TRUE}", "no displayed formula"),
        (rf"Suppose that {TRUE} Then {FALSE}", "supposed"),
        (rf"Assume that the iterates satisfy {TRUE} Then {FALSE}", "supposed"),
        (rf"It is not true that {TRUE}", "denied"),
        (rf"{TRUE} if and only if {FALSE}", "goes on"),
        (rf"{TRUE} implies {FALSE}", "goes on"),
        (rf"{FALSE} or {TRUE}", "goes on"),
        (rf"{TRUE} \[ \hskip 2cm \mathrel{{\phantom{{=}}}} - 2 \]", "goes on"),
        (rf"\begin{{lemma}} {TRUE} Moreover $x < x - 1$. \end{{lemma}}", "goes on"),
        (r"\begin{itemize} \item $x < x + 1$. \item $x < x - 1$. \end{itemize}", "goes on"),
        (rf"If {TRUE} then {FALSE}", "supposed"),
        ("The sum is negative, where $x = x$.", "no displayed formula"),
        ("The bound holds with $2 > 1$.", "no displayed formula"),
        ("We have $x +$ $1 < 2$.", "no displayed formula"),
        ("$x^2 > 4$ if and only if $x > 2$.", "may be of"),
        (rf"{TRUE} which, by convexity, is \[ \le x \]", "goes on"),
        (
            f"{TRUE} A remark.\n\nGoing on, " + r"\begin{align} \dots &\overset{\text{(a)}}{\le} x \end{align}",
            "goes on",
        ),
        (rf"{TRUE} \[ \begin{{aligned}} &\stackrel{{(a)}}{{=}} x \end{{aligned}} \]", "goes on"),
        (f"{TRUE}\n%: claim d from c\nHence $x < x - 1$.", "inherits"),
    ],
)
def test_a_formula_that_is_not_the_whole_assertion_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        conclusions(MARK + text)


@pytest.mark.parametrize(
    ("setup", "formula"),
    [
        (r"\pgfkeys{/rate/.store in=\k} \def\k{2} \pgfkeys{/rate=3}", r"\k"),
        (r"\tikzset{rate/.estore in = \k} \newcommand{\k}{2} \tikzset{rate=3}", r"\k"),
        (r"\makeatletter \define@key{my}{rate}{\def\k{#1}} \def\k{2} \setkeys{my}{rate=3}", r"\k"),
        (r"\AtBeginEnvironment{proof}{\renewcommand{\k}{3}} \newcommand{\k}{2} \begin{proof}", r"\k"),
        (r"\def\k{2} \title{On rates\gdef\k{3}}", r"\k"),
        (r"\def\ki{2} \expandafter\def\csname k\roman{section}\endcsname{3}", r"\ki"),
        (r"\def\ki{2} \csgdef{k\roman{section}}{3}", r"\ki"),
        (r"\usepackage{my-macros}", r"\log 2"),
        (r"\usepackage{dimnum}", r"\Pr(x > 0)"),
    ],
)
def test_a_macro_that_may_have_been_set_out_of_sight_is_refused(setup, formula):
    with pytest.raises(InputError, match="not known|missing|package"):
        conclusions(rf"{setup}{MARK}\[ x > {formula} \]")
    assert conclusions(rf"\def\one{{1}} {setup}{MARK}\[ x \le 1 \]") == ["x <= 1"]


@pytest.mark.parametrize(
    ("setup", "formula"),
    [
        (r"{\catcode`\-=\active \gdef-{+}}", "x < x - 1"),
        (r"\newunicodechar{≤}{<}", "x ≤ x - 1"),
        (r"\def\kk{2} \def\do#1{\csdef{#1}{1}} \docsvlist{jj, kk,}", r"x < x - \kk"),
    ],
)
def test_active_characters_and_loops_are_followed(setup, formula):
    assert conclusions(rf"{setup}{MARK}\[ {formula} \]") == ["x < x - 1"]


@pytest.mark.parametrize(
    "lines",
    [
        r"\begin{lemma} %: claim c",
        r"In 5\% of cases %: claim c",
        r"By \verb|sum|, %: claim c",
        r"So\\%: claim c",
        "% : claim c",
        "%: claim: c",
        "%: claim a\n%:   show x > 0\n\n%: Lemma b\n%:   assume x > 1",
    ],
)
def test_a_misplaced_or_misspelt_mark_is_not_skipped(tmp_path, lines):
    (tmp_path / "paper.tex").write_text(f"{lines}\n{FALSE}\n")
    (tmp_path / "other.claims").write_text("claim fine\n  show 1 > 0\n")
    assert [error.place.file for error in loading.load([tmp_path]).errors] == [str(tmp_path / "paper.tex")]


def test_a_quoted_mark_is_no_claim():
    assert conclusions("Write \\verb|%: claim c|\nor \\%: claim c\n") == []


def test_a_chapter_with_no_root_does_not_guess_its_logarithm(tmp_path):
    chapter = tmp_path / "chapter.tex"
    chapter.write_text(rf"\section{{Codes}}{MARK}\[ \log 2 < 1 \]")
    with pytest.raises(InputError, match="macros of its root"):
        read_file(chapter)


@pytest.mark.parametrize(
    "reading",
    [
        r"\usepackage{book} \chap{a}",
        r"\def\dir{parts} \input{\dir/a}",
        r"\makeatletter \def\input@path{{parts/}} \input{a}",
    ],
)
def test_a_chapter_that_is_read_through_a_macro_belongs_to_its_root(tmp_path, reading):
    root, chapter = tmp_path / "main.tex", tmp_path / "parts" / "a.tex"
    chapter.parent.mkdir()
    root.write_text(r"\documentclass{article} \let\old\log \def\log{\old_2}" + reading)
    (tmp_path / "book.sty").write_text(r"\newcommand{\chap}[1]{\input{parts/#1}}")
    chapter.write_text(rf"{MARK}\[ \log x < 1 \]")
    for path in (root, chapter):
        assert [claim.conclusion.text for claim in loading.claims_in(path, True)] == ["log2(x) < 1"]


def test_a_missing_chapter_is_not_skipped_in_silence():
    (claim,) = read_text(rf"{MARK}{TRUE} \input{{proofs}} \input{{plot.tikz}}", "paper.tex").claims
    assert [text for _, text in claim.warnings] == [
        "the paper's input `proofs` cannot be read, so no claim there is checked"
    ]


def test_a_character_that_quotes_leaves_the_formula_in_doubt():
    with pytest.raises(InputError, match="cannot be told"):
        conclusions(rf"\MakeShortVerb{{\|}}{MARK}|{TRUE}| {FALSE}")


@pytest.mark.parametrize(
    ("reading", "chapter", "words"),
    [
        (r"\foreach \name in {a} {\input{\name}}", "{}", "macros of its root"),
        (r"\input{a}", r"\documentclass{{article}} \begin{{document}} {} \end{{document}}", "typeset as both"),
    ],
)
def test_a_root_that_changes_the_logarithm_is_not_overlooked(tmp_path, reading, chapter, words):
    root = rf"\documentclass{{article}} \let\old\log \def\log{{\old_2}} \begin{{document}} {reading} \end{{document}}"
    (tmp_path / "main.tex").write_text(root)
    (tmp_path / "a.tex").write_text(chapter.format(rf"{MARK}\[ \log 2 < 1 \]"))
    (error,) = loading.load([tmp_path]).errors
    assert words in error.message


def test_a_root_may_end_in_ltx(tmp_path):
    (tmp_path / "main.ltx").write_text(r"\documentclass{article} \let\old\log \def\log{\old_2} \input{a}")
    (tmp_path / "a.tex").write_text(rf"{MARK}\[ \log x < 1 \]")
    assert read_file(tmp_path / "a.tex").claims[0].conclusion.text == "log2(x) < 1"
