"""Reading a paper as TeX does: which formula a claim gets, what its macros mean, and the model of the document."""

import random

import pytest

from verify import loading
from verify.language import limits
from verify.language.errors import InputError
from verify.language.reading import read_file, read_text
from verify.language.tex.document import Block, Break, Formula, Label, Reference, Text, walk
from verify.language.tex.paper import read_paper

MARK = "\n%: claim c\n"
TRUE, FALSE = r"\[ x < x + 1 \]", r"\[ x < x - 1 \]"


def conclusion(text):
    (claim,) = read_text(text, "paper.tex").claims
    return claim.conclusion.text


def formulas(text):
    return [item for item, _ in walk(read_paper("paper.tex", text).items) if isinstance(item, Formula)]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / "paper" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def document(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", rf"\iffalse {TRUE} \fi {FALSE}"),
        (r"\newcommand{\hide}[1]{}", rf"\hide{{ {TRUE} }} {FALSE}"),
        (r"\excludecomment{old}", f"\\begin{{old}}\n{TRUE}\n\\end{{old}} {FALSE}"),
        (r"\NewEnviron{old}{}", rf"\begin{{old}} {TRUE} \end{{old}} {FALSE}"),
        (r"\newenvironment{old}{\comment}{\endcomment}", f"\\begin{{old}}\n{TRUE}\n\\end{{old}} {FALSE}"),
        (r"\newtoggle{long}", rf"\iftoggle{{long}}{{ {TRUE} }}{{ {FALSE} }}"),
        ("", rf"\verb|{TRUE}| \url{{a%b}} {FALSE}"),
        (r"\newenvironment{eq}{\equation}{\endequation}", rf"\begin{{eq}} x < x - 1 \end{{eq}} {TRUE}"),
        (r"\NewEnviron{eq}{\begin{align}\BODY - 1\end{align}}", rf"\begin{{eq}} x < x \end{{eq}} {TRUE}"),
        (r"\def\[#1\]{\begin{align}#1 - 1\end{align}}", r"\[ x < x \]"),
        ("", rf"\begin{{subequations}} {FALSE} \end{{subequations}} Next, {TRUE}"),
        ("", rf"$x < x - 1$. Unrelated: {TRUE}"),
        ("", rf"\begin{{lemma}} For $x > 0$ we have \(x < x - 1\). \end{{lemma}} {TRUE}"),
        ("", rf"For all $x > 0$ and $y > 0$, the bound on $P(X > t)$ and $\sum_{{i=1}}^n a_i$ is {FALSE}"),
        ("", rf"\section{{On $y$}} {FALSE}"),
    ],
)
def test_a_claim_gets_the_formula_that_follows_it_in_print(before, after):
    assert conclusion(before + MARK + after) == "x < x - 1"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rf"{MARK} We have $x < x - 1$, and so {TRUE}", "may be of"),
        (rf"{MARK} Both $x < x + 1$ and $x < x - 1$ hold.", "may be of"),
        (rf"{MARK} $x < x + 1$ $- 2$.", "goes on"),
        (rf"{MARK} \begin{{subequations}} {TRUE} {FALSE} \end{{subequations}}", "goes on"),
        (rf"{MARK} \begin{{lemma}} {TRUE} and {FALSE} \end{{lemma}}", "goes on"),
        (rf"{MARK} {TRUE} \[ \le x \]", "goes on"),
        (rf"\newcommand{{\two}}{{{TRUE} and {FALSE}}} {MARK} \two", "goes on"),
        (rf"\begin{{lemma}} {MARK} It holds. \end{{lemma}} {TRUE}", "no displayed formula"),
        (rf"{MARK} \begin{{lemma}} It holds. \end{{lemma}} \begin{{proof}} {TRUE} \end{{proof}}", "no displayed"),
        (f"{MARK} $x$ is less than $x - 1$.\n\nAlso {TRUE}", "no displayed formula"),
        (rf"{MARK} We have $\neg(x < x + 1)$, and {TRUE}", "may be of"),
        (rf"{MARK} {TRUE} \label{{a}} \begin{{align}} \label{{b}} \phantom{{x}} & \; - 2 \end{{align}}", "goes on"),
        (f"{MARK} $x < x + 1$ minus $2$.", "goes on"),
        (f"{MARK} $x$ < $x - 1$. Also {TRUE}", "not in a formula"),
        (rf"{MARK} It holds. \section{{Next}} {TRUE}", "no displayed formula"),
        (rf"{MARK} So\footnote{{ {TRUE} }} {FALSE}", "stands apart"),
        (rf"{MARK} \begin{{mystery}} x < x - 1 \end{{mystery}} {TRUE}", "environment `mystery`"),
        (rf"{MARK} \mystery{{ {TRUE} }} {FALSE}", r"what `\mystery` does"),
        (rf"{MARK} \beq x < x - 1 \eeq {TRUE}", r"what `\beq` does"),
        (rf"{MARK} \ifmystery {TRUE} \else {FALSE} \fi", r"conditional `\ifmystery`"),
        (rf"{MARK} \input{{absent}} {TRUE}", "`absent`"),
        (f"{MARK}{FALSE}\n%:   expect proved\n{TRUE}", "among the lines"),
        (rf"\iffalse {MARK} {FALSE} \fi {TRUE}", "does not typeset"),
        (rf"\newcommand{{\hide}}[1]{{}} \hide{{ {MARK} {FALSE} }} {TRUE}", "does not typeset"),
        (f"\\begin{{comment}}{MARK}{FALSE}\n\\end{{comment}}", "does not typeset"),
        (document("", "") + MARK + FALSE, "does not typeset"),
        (rf"\ifmystery {MARK} {FALSE} \fi", "conditional"),
        (f"Then %: claim c\n{FALSE}", "would be skipped"),
        (f"{MARK}%:   show $x < 5% - 9$", "hides the rest"),
    ],
)
def test_a_claim_whose_formula_cannot_be_told_is_refused(text, words):
    with pytest.raises(InputError) as caught:
        conclusion(text)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "setup",
    [
        r"\def\k{2} \begin{proof}\renewcommand{\k}{3}\end{proof}",
        r"\def\k{3} {\gdef\k{2}}",
        r"\newif\iflong \longtrue \iflong \def\k{2} \else \def\k{3} \fi",
        r"\def\k{2} \iffalse \def\k{3} \ifpdf \fi \def\k{3} \fi",
        r"\def\j{2} \edef\k{\j} \def\j{3}",
        r"\def\k{2} \begin{verbatim} \def\k{3} \end{verbatim}",
        r"\def\k{2} \newcommand{\unused}{\def\k{3}}",
        r"\def\k{3} \newcommand{\set}[1]{\def\k{#1}} \set2",
        "\\usepackage{hyperref} % \\def\\draft{}\n\\ifdefined\\draft \\def\\k{3} \\else \\def\\k{2} \\fi",
        r"\makeatletter \@ifundefined{sin}{\def\k{3}}{\def\k{2}} \makeatother",
        r"\newcommandx\j[2][usedefault, 1=2]{#1} \def\k{\j[]{3}}",
        r"\newglossaryentry{a}{name={3}, nonumberlist, text = {\ensuremath{2}}, sort={3, 4}} \def\k{\gls{a}}",
        r"\newglossaryentry{a}{description={3}, name=2} \newglossaryentry{b}{name=3} \def\k{\gls*[hyper=false]{a}}",
        r"\def\k{2} \ifmystery \def\other{3} \fi",
        r"\def\k{2} \begin{figure} \input{absent} \end{figure}",
        r"\input{absent} \def\k{2}",
        r"\def\k{3} \def\s{\def\k{2}} {\aftergroup\s}",
        r"\newcount\n \n=1 \advance\n by 4 {\n=0} \ifnum\n=5 \def\k{2} \else \def\k{3} \fi",
        r"\newcount\n \loop \advance\n 1 \edef\k{\the\n} \ifnum\n<2 \repeat",
        r"\makeatletter \@tfor\j:=3{4}2\do{\let\k\j} \makeatother",
        r"\makeatletter \@for\j:=3,2\do{\let\k\j} \makeatother",
        r"\ifcat\noexpand\alpha\relax \ifcat a1 \def\k{3} \else \def\k{2} \fi \else \def\k{3} \fi",
        r"\def\k{2} \catcode`\>=12 \catcode`\^^M=5 ",
    ],
)
def test_a_macro_has_the_meaning_that_tex_gives_it_there(setup):
    (claim,) = read_text(rf"{setup}{MARK}%:   assume $x > \k$" + "\n" + r"\[ x > \k \] \def\k{4}", "a.tex").claims
    assert claim.conclusion.text == claim.hypotheses[0].text == "x > 2"


@pytest.mark.parametrize(
    ("setup", "formula", "words"),
    [
        (r"\def\k{2} \ifmystery \def\k{3} \fi", r"\k", "conditional"),
        (r"\def\k{2} \newif\ifa \ifdim1pt>2pt \atrue \fi \ifa \def\k{3} \fi", r"\k", "conditional"),
        (r"\def\k{2} \ifmystery \def\s{\def\k{3}} \else \def\s{} \fi \s", r"\k", "conditional"),
        (r"\def\k{2} \ifmystery \expandafter\first \else \expandafter\second \fi{\def\k{3}}{}", r"\k", "conditional"),
        (r"\usepackage{mystery} \ifdefined\flag \def\k{3} \else \def\k{2} \fi", r"\k", "conditional"),
        (r"\def\k{2} \mystery{\def\k{3}}", r"\k", r"\mystery"),
        (r"\def\k{2} \IfFormatAtLeastTF{2020/01/01}{\def\k{3}}{}", r"\k", "IfFormat"),
        ("", r"1 \csname mystery\endcsname", r"\mystery"),
        (r"\def\k{2} \FPeval\k{1+2}", r"\k", "FPeval"),
        (r"\def\k{2} \StrLen{abc}[\k]", r"\k", "StrLen"),
        (r"\def\k{2} \only<1>{\def\k{3}}", r"\k", "only"),
        (r"\def\k{2} \newtoks\t \t={\def\k{3}} \the\t", r"\k", "toks"),
        (r"\def\k{2} \begin{tabular}{cc} \def\k{3} &", r"\k", "may end"),
        (r"\def\k{2} \appto\k{+1}", r"\k", r"\appto"),
        (r"\def\k{2} \ExplSyntaxOn \cs_set:Npn \k {3} \ExplSyntaxOff", r"\k", "expl3"),
        (r"\newcommand{\k}{2} \newcommand{\k}{3}", r"\k", "defined twice"),
        (r"\def\k{2} \input{absent}", r"\k", "`absent`"),
        (r"\input{absent}", r"\log 2", "`absent`"),
        (r"\usepackage{physics}", r"\log[2](x)", "physics"),
        (r"\newcount\n \ifmystery \n=1 \fi \ifnum\n=0 \def\k{2} \fi", r"\k", "conditional"),
        (r"\newcount\n \mystery\n \ifnum\n=0 \def\k{2} \fi", r"\k", "conditional"),
        (r"\newcount\n \multiply\n 2 \ifnum\n=2 \def\k{2} \fi", r"\k", "conditional"),
        (r"\newcounter{n} \ifnum\value{n}=0 \def\k{2} \fi", r"\k", "conditional"),
        (r"\def\k{1} \loop \edef\k{\k+1} \ifmystery \repeat", r"\k", "conditional"),
        (r"\catcode`\+=13", "1 + 1", "catcode"),
        ("", "1 \ufffd", "UTF-8"),
    ],
)
def test_what_depends_on_something_unknown_is_refused_and_the_rest_is_kept(setup, formula, words):
    with pytest.raises(InputError) as caught:
        conclusion(rf"{setup}{MARK}\[ x > {formula} \]")
    assert words in str(caught.value)
    assert conclusion(rf"{setup} \[ x > {formula} \]{MARK}\[ x \le 1 \]") == "x <= 1"


@pytest.mark.parametrize(
    ("preamble", "formula", "expanded"),
    [
        (r"\DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1,#2}", r"\ip*{a}{b}", r"\left \langle a,b\right \rangle"),
        (r"\providecommand{\log}{x} \let\old\le \def\le{y}", r"\log \old \le", r"\log \le y"),
        (r"\NewDocumentCommand\f{D(){0} t' m}{#1\IfBooleanT{#2}{+}#3}", r"\f(a(b))'c \f d", "a(b)+c 0d"),
        (r"\def\n{\ensuremath{n}}", r"\n\text{ if \n}", r"n\text { if $n$}"),
        (r"\usepackage{refstyle} \newref{lem}{}", r"\eqlabel{a}\lemref{b}", r"\label {eq:a}\ref {lem:b}"),
        (r"\usepackage{stackengine}", r"\ensurestackMath{\stackon[1pt]{=}{a}}", r"\overset {a}{=}"),
        (r"\NewDocumentCommand\f{e{^_} g}{#1#2\IfValueT{#3}{(#3)}}", r"\f_a^{b}{c} \f^d_e", "ba(c) de"),
        (r"\def\t{\mathpalette\u a} \def\u#1#2{#1#2}", r"\t\mathchoice bcde", r"{\displaystyle a}{b}"),
        (r"\let\\\mystery", r"a\\b", r"a\\b"),
        (r"\usepackage{commath}", r"\sbr[2]{a}", r"\left [a\right ]"),
        (r"\usepackage{physics}", r"\qty(a)\qty{b}", r"(a)\left \{b\right \}"),
        (r"\newcommand\f{a} \newcommand\f{b}", r"\f \refstepcounter{equation}", "a"),
        (r"\renewmathcommand{\c}[1]{\mathcal #1}", r"\c X", r"\mathcal X"),
    ],
)
def test_expansions(preamble, formula, expanded):
    assert [each.latex for each in formulas(rf"{preamble}\[{formula}\]")] == [expanded]


@pytest.mark.parametrize(
    "loop",
    [
        r"\foreach \x in {A,...,C,Z} {\make\x}",
        r"\usepackage{forloop} \newcounter{n} \forLoop{1}{26}{n}{\make{\Alph{n}}}",
        r"\usepackage{forloop} \newcounter{n} \forloop{n}{1}{\value{n}<27}{\make{\Alph{n}}}",
    ],
)
def test_a_loop_defines_a_macro_for_each_letter(loop):
    make = r"\def\make#1{\expandafter\xdef\csname set#1\endcsname{\noexpand\mathcal{#1}}}"
    (formula,) = formulas(document(make + loop, r"\[\setB\setZ\]"))
    assert (formula.latex, formula.doubts) == (r"\mathcal {B}\mathcal {Z}", [])


@pytest.mark.parametrize("name", ["house.cls", "house.sty"])
@pytest.mark.parametrize(
    "code",
    [
        r"\def\small{\@setsize\small{9pt}\ixpt\@ixpt}",
        r"\DeclareOldFontCommand{\rm}{\normalfont}{\mathrm} \def\rm{\house@warn\house@rm}",
        r"\ifmystery \renewenvironment{equation}{\house@open}{\house@close} \fi",
        r"\gdef\endequation{\eqno\hbox{\@eqnnum}$$}",
        r"\cspreto{equation}{\linenomath} \everymath{\displaystyle}",
    ],
)
def test_a_house_style_leaves_formulas_as_they_are(write, name, code):
    write(name, code)
    body = r"\small \begin{equation}\displaystyle{\rm a}\text{\small b}\end{equation}"
    text = document(r"\usepackage{house}", body).replace("article", "house")
    (formula,) = (item for item, _ in walk(read_paper(write("main.tex", text)).items) if isinstance(item, Formula))
    assert (formula.latex, formula.doubts) == (r"\displaystyle {\rm a}\text {\small b}", [])


def test_an_input_after_the_end_of_the_document_is_switched_off(write):
    proofs, _ = write("proofs.tex", ""), write("draft.tex", "")
    paper = read_paper(write("main.tex", document("", "") + "\\input{proofs}\n% \\input{draft}"))
    assert paper.left_out == [str(proofs)]


@pytest.mark.parametrize(
    "trouble",
    [
        r"\def\s{\s} $\s$ \s",
        r"\def\s#1{\s{#1#1}} \[ \s x \]",
        r"\def\s{{\s}} \s",
        r"\def\s{\csname\s\endcsname} \s",
        r"\def\s{x\s} \edef\t{\s}",
        r"\def\s{\ifnum\s} \s",
        r"\def\s{\ifmystery\s\fi} \s",
        r"\def\s#1\stop{} \s",
        r"\loop \iftrue \repeat",
        "$x\n\n",
        r"\[ x",
        r"} \fi \end{lemma} \] \newcommand",
    ],
)
def test_trouble_costs_only_its_own_place(trouble):
    last = formulas(rf"{trouble} {{}} {{}} Text. \[ y \]")[-1]
    assert (last.latex, last.doubts) == ("y", [])


def test_no_jumble_of_commands_breaks_the_reader():
    pieces = [*read_paper("paper.tex", "%:").items[0].meanings, r"\a", r"\ifa", r"\newa", "\\", "{document}", "{a}"]
    marks = [*"{{{}}}[]$#1*=&x\n", "{}", r"{\a}", "#1", MARK, r"\a"]
    generator = random.Random(0)
    for _ in range(1500):
        text = " ".join(generator.choice(generator.choice([pieces, marks, marks])) for _ in range(12))
        assert all(item.span.end <= len(text) for item, _ in walk(read_paper("paper.tex", text).items))


def test_the_work_on_a_paper_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "PAPER_WORK", 1000)
    with pytest.raises(InputError, match="more than 1,000 steps"):
        formulas(r"\def\s{x}" + r"\s" * 1000)


def test_the_model_of_a_document():
    text = r"""\newtheorem{lem}[theorem]{Key Lemma} \declaretheorem[name=Assumption]{hyp} \def\who{H\"older}
\section{Bounds}\label{sec}
\begin{lem}[\who] Let $x$ be \emph{real}\footnote{Or not.}, see~\cref{a,b}.

\begin{align} a &= b \label{one} \\ &< c \tag{\ref{sec}} \end{align}
\end{lem}
\begin{hyp} \begin{enumerate} \item[(i)] So. \end{enumerate} \end{hyp} \input{absent}"""
    paper = read_paper("paper.tex", text)
    entries = list(walk(paper.items))
    blocks = {item.name: item for item, _ in entries if isinstance(item, Block)}
    assert [(name, block.called) for name, block in blocks.items()] == [
        *((r"\section", ""), ("lem", "Key Lemma"), (r"\footnote", ""), ("hyp", "Assumption")),
        *(("enumerate", ""), (r"\item", "")),
    ]
    words = " ".join(item.text for item, _ in entries if isinstance(item, Text))
    assert words == "Bounds Hölder Let be real Or not . , see . ( i ) So ."
    assert [item.text for item in blocks["lem"].title] == ["Hölder"]
    *_, reference, _, pause, display = blocks["lem"].items
    assert isinstance(reference, Reference) and reference.keys == ("a", "b") and isinstance(pause, Break)
    assert (display.environment, display.span.place.line) == ("align", 5)
    assert [label.key for label in display.labels] == ["one"] and display.references[0].keys == ("sec",)
    assert [item.key for item, _ in entries if isinstance(item, Label)] == ["sec"]
    assert [(warning.place.line, warning.message) for warning in paper.warnings] == [
        (7, "the file `absent` is missing")
    ]


CHAPTER = "%: claim {}\n\\[ \\log x < \\coef \\]\n"
NOTATION = r"\def\coef{2} \let\old\log \def\log{\old_2}"


def found(*paths):
    loaded = loading.load(paths)
    assert not loaded.errors
    return sorted((claim.name, claim.place.line, claim.conclusion.text) for claim in loaded.claims)


def test_the_claims_of_every_part_are_read_once_with_the_macros_of_the_root(write):
    body = r"\input{parts/a} \include{parts/b} \subfile{parts/c} \import{parts/}{d} \include{parts/f} % \input{parts/g}"
    root = write("main.tex", document(r"\usepackage{notation} \includeonly{parts/b}", body))
    write("notation.sty", NOTATION)
    parts = [write(f"parts/{name}.tex", CHAPTER.format(name)) for name in "abf"]
    subfile = "\\documentclass[../main]{subfiles} \\def\\coef{3} \\begin{document}\n%s\\end{document}"
    parts.append(write("parts/c.tex", subfile % CHAPTER.format("c")))
    write("parts/d.tex", r"\subimport{deeper/}{e}")
    parts.append(write("parts/deeper/e.tex", CHAPTER.format("e")))
    expected = [(name, 1 + (name == "c"), "log2(x) < 2") for name in "abcef"]
    assert found(root) == found(root.parent) == found(*parts) == found(*parts, root) == expected
    assert sorted(claim.place.file for claim in loading.claims_in(root, True)) == sorted(map(str, parts))
    assert found(write("parts/g.tex", CHAPTER.format("g"))) == [("g", 1, "log2(x) < 2")]


def test_a_claim_in_an_included_file_of_another_kind_is_not_skipped(write):
    write("part.inc", CHAPTER.format("a"))
    (error,) = loading.load([write("main.tex", document(NOTATION, r"\input{part.inc}"))]).errors
    assert "would be skipped" in error.message


def test_a_chapter_that_is_switched_off_is_checked_with_a_warning_unless_its_macros_vary(write):
    write("a.tex", CHAPTER.format("a"))
    root = write("main.tex", document(NOTATION, r"\iffalse \input{a} \fi"))
    (claim,) = loading.claims_in(root, True)
    assert claim.conclusion.text == "log2(x) < 2" and "does not typeset" in str(claim.warnings)
    write("main.tex", document(NOTATION, r"\iffalse \input{a} \fi \def\coef{3}"))
    with pytest.raises(InputError, match="changes `.coef` on the way"):
        loading.claims_in(root, True)


def test_a_chapter_names_its_root_or_says_that_it_needs_one(write):
    write("elsewhere/far/main.tex", document(NOTATION, ""))
    with pytest.raises(InputError, match="macros of its root"):
        read_file(write("a.tex", CHAPTER.format("a")))
    with pytest.raises(InputError, match="macros of its root"):
        read_file(write("a.tex", "% !TEX root = absent.tex\n" + CHAPTER.format("a")))
    named = write("a.tex", "% !TEX root = elsewhere/far/main.tex\n" + CHAPTER.format("a"))
    assert found(named) == [("a", 2, "log2(x) < 2")]


def test_a_chapter_that_is_typeset_in_two_ways_is_refused(write):
    write("short.tex", document(r"\def\coef{2}", r"\input{a}"))
    write("long.tex", document(r"\def\coef{3}", r"\input{a}"))
    with pytest.raises(InputError, match="typeset as both"):
        read_file(write("a.tex", CHAPTER.format("a")))


def test_bookmarks_and_quoted_claims_are_no_claims():
    bookmarks = "%:Introduction\nText.\n%:fig:plot\n%:Claim 1\n"
    assert read_text(bookmarks + "%:the proof\n", "a.tex").claims == ()
    quoted = f"\\begin{{verbatim}}{MARK}\\end{{verbatim}}"
    assert conclusion(f"{bookmarks}{quoted}{MARK}{FALSE}\n%:Main theorem") == "x < x - 1"


def test_encodings(write):
    assert found(write("a.tex", f"Théorème.{MARK}{FALSE}".encode("latin-1"))) == [("c", 2, "x < x - 1")]
    for name in ("b.tex", "b.md", "b.claims"):
        with pytest.raises(InputError, match=f"{name}: .*NUL"):
            read_file(write(name, MARK.encode("utf-16")))
