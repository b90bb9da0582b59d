r"""Random documents, read by our interpreter and by pdfLaTeX: the same displays must be live, with the same contents.

Every macro ends in uses of `\leaf{...}`. For us that is an unknown command, which stays in the formula. For pdfLaTeX it
is defined on the command line, to write its argument to a file.
"""

import os
import random
import re
import shutil
import subprocess
from itertools import count

import pytest

from verify.language.tex.document import Formula, walk
from verify.language.tex.paper import read_paper

PASSAGES = int(os.environ.get("TEX_PASSAGES", "150"))
OBSERVER = (
    r"\newwrite\seen\immediate\openout\seen=seen.out"
    r"\protected\def\leaf#1{\csname ifmeasuring@\endcsname\else\immediate\write\seen{#1}\fi x}\input{main}"
)
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,ifthen,verbatim}
\usepackage[second]{local}
\newtheorem{lemma}{Lemma}
\newcommand{\ignore}[1]{}
\newcommand{\keep}[1]{#1}
\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}}
\newcommand{\eq}[1]{\[#1\]}
\def\bal#1\eal{\begin{align}#1\end{align}}
\newenvironment{shown}{\begin{equation}}{\end{equation}}
\newenvironment{changed}[1][\leaf{default}]{\renewcommand{\ma}{#1}}{}
\NewDocumentEnvironment{dropped}{+b}{}{}
\NewDocumentEnvironment{whole}{b}{\begin{gather}#1\end{gather}}{}
\newif\ifsa \newif\ifsb \newboolean{sc}
\def\level{1}
\def\ma{\leaf{a}} \def\mb{\leaf{b}} \def\mc{\leaf{c}}
\newcommand{\optional}[2][\ma]{#2#1}
\def\delimited#1,#2;{#2#1#2}
\NewDocumentCommand{\specified}{s o m}{\IfBooleanTF{#1}{\mb}{\mc}\IfValueT{#2}{#2}#3}
\AtBeginDocument{\def\mc{\leaf{late}}}
\includeonly{%s}
\begin{document}
"""
PACKAGE = r"""\ProvidesPackage{local}
\DeclareOption{first}{\def\local@leaf{\leaf{first}}}
\DeclareOption{second}{\def\local@leaf{\leaf{second}}}
\ExecuteOptions{first}\ProcessOptions\relax
\newcommand{\starred}{\@ifstar{\local@leaf}{\@ifnextchar+{\ma}{\mb}}}
\endinput
\def\starred{\leaf{never}}
"""


class Writer:
    def __init__(self, seed, folder, with_unknowns):
        self.random, self.folder, self.with_unknowns = random.Random(seed), folder, with_unknowns
        self.numbers = count()
        self.included = []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def macro(self):
        return self.pick(r"\ma", r"\mb", r"\mc")

    def leaf(self):
        return rf"\leaf{{{next(self.numbers)}}}"

    def use(self):
        one, other = self.macro(), self.macro()
        return self.pick(
            *(one, one, rf"\csname {one[1:]}\endcsname", rf"\ensuremath{{{one}}}"),
            *(rf"\optional{{{one}}}", rf"\optional [{other}]{one}", rf"\delimited{one},{{{other}}};"),
            *(rf"\specified*{one}", rf"\specified[{one}]{{{other}}}", r"\starred*", r"\starred +", r"\starred y"),
            rf"\ifmmode{one}\else{other}\fi",
            rf"{{\def{one}{{{self.leaf()}}}{one}}}{one}",
            f"% {one}\n{other}",
        )

    def display(self):
        opener, closer = self.pick(
            *((r"\[", r"\]"), ("$$", "$$"), (r"\be", r"\ee"), (r"\eq{", "}"), (r"\bal", r"\eal")),
            *((rf"\begin{{{name}}}", rf"\end{{{name}}}") for name in ("equation*", "align", "shown", "whole")),
        )
        return rf"text {opener}\leaf{{display{next(self.numbers)}}} {self.use()} {self.use()} {closer}"

    def definition(self):
        name, leaf = self.macro(), self.leaf()
        scope, switch = self.pick("", "", r"\global"), self.pick("sa", "sb", "sc")
        return self.pick(
            *(rf"\renewcommand{{{name}}}{{{leaf}}}", rf"\providecommand{name}{{{leaf}}}", rf"\gdef{name}{{{leaf}}}"),
            *(rf"{scope}\def{name}{{{leaf}}}", rf"{scope}\let{name}={self.macro()} "),
            rf"\{self.pick('edef', 'xdef')}{name}{{{self.macro()}}}",
            rf"\expandafter\def\csname {name[1:]}\endcsname{{{leaf}}}",
            rf"\expandafter\def\expandafter{name}\expandafter{{{self.macro()}}}",
            *(rf"{scope}\{switch}true ", rf"{scope}\{switch}false ", rf"\def\level{{{self.pick(0, 1, 2)}}}"),
            *(rf"{scope}\def\maybe{{}}", rf"{scope}\let\maybe\undefined "),
        )

    def conditional(self, depth):
        tests = [r"\iftrue", r"\iffalse", r"\ifsa", r"\ifsb", r"\unless\ifsc", r"\ifdefined\maybe", r"\ifmmode"]
        tests += [r"\ifx\maybe\undefined", r"\ifnum\level>0", r"\ifnum 1=\level\relax", r"\ifodd\level\relax"]
        choices = [r"\ifthenelse{\boolean{sc}}", r"\ifthenelse{\equal{\level}{1}}", r"\ifthenelse{\not\level<2}"]
        if self.with_unknowns:
            tests += [r"\ifdim 1pt>2pt", r"\ifdim 2pt>1pt", r"\ifnum\value{page}>0"]
            choices += [r"\ifthenelse{\lengthtest{1pt<2pt}}", r"\ifthenelse{\lengthtest{1pt>2pt}}"]
        yes, no = self.text(depth, True), self.text(depth, True)
        return self.pick(
            *(rf"{self.pick(*tests)} {yes}\else {no}\fi ", rf"{self.pick(*tests)} {yes}\fi "),
            *(rf"\ifcase\level\relax {yes}\or {no}\fi ", f"{self.pick(*choices)}{{{yes}}}{{{no}}}"),
        )

    def file(self, depth, ending=""):
        name = f"part{next(self.numbers)}"
        (self.folder / f"{name}.tex").write_text(f"{self.text(depth, False)}\n{ending}")
        return name

    def piece(self, depth, in_argument):
        if not depth or self.random.random() < 0.55:
            return self.pick(self.display, self.definition, self.definition)
        depth -= 1
        environment = self.pick("lemma", "center", "changed")
        pieces = [
            lambda: f"{{{self.text(depth, in_argument)}}}",
            lambda: rf"\begingroup {self.text(depth, in_argument)}\endgroup ",
            lambda: rf"\begin{{{environment}}} text {self.text(depth, in_argument)}\end{{{environment}}}",
            lambda: rf"\begin{{dropped}}{self.text(depth, True)}\end{{dropped}}",
            lambda: rf"\{self.pick('ignore', 'keep')}{{{self.text(depth, True)}}}",
            lambda: rf"\input{{{self.file(depth)}}}",
            lambda: r"\input{" + self.file(depth, rf"\endinput {self.definition()}" + "\n" + self.display()) + "}",
            lambda: self.conditional(depth),
            lambda: self.conditional(depth),
        ]
        if not in_argument:
            hidden = self.pick("comment", "verbatim")
            pieces.append(lambda: f"\\begin{{{hidden}}}\n{self.display()} }} \\fi\n\\end{{{hidden}}}\n")
        return self.pick(*pieces)

    def text(self, depth, in_argument):
        return "\n".join(self.piece(depth, in_argument) for _ in range(self.random.randint(1, 3))) + "\n"

    def passage(self):
        fresh = r"\gdef\ma{\leaf{a}}\gdef\mb{\leaf{b}}\gdef\mc{\leaf{c}}\gdef\level{1}\global\let\maybe\undefined"
        fresh += r"\global\safalse\global\sbtrue\global\scfalse"
        if self.random.random() < 0.1:
            self.included.append(self.file(2))
            return rf"\include{{{self.included[-1]}}} {self.display()}"
        return f"{self.text(3, False)}{self.display()}\n{fresh if self.with_unknowns else ''}\n"

    def write(self):
        body = "\n".join(self.passage() for _ in range(PASSAGES))
        ending = f"\n\\end{{document}}\n{self.display()}"
        (self.folder / "main.tex").write_text(PREAMBLE % ",".join(self.included[::2]) + body + ending)
        (self.folder / "local.sty").write_text(PACKAGE)


def typeset(folder):
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("REQUIRE_TEX") else pytest.skip)("needs pdflatex on PATH")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "-jobname=main", OBSERVER]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return [display.split() for display in (folder / "seen.out").read_text().split("display")[1:]]


def read(folder):
    """The leaves of each display, and whether it is in doubt."""
    formulas = [item for item, _ in walk(read_paper(folder / "main.tex").items) if isinstance(item, Formula)]
    return [(re.findall(r"\\leaf \{(?:display)?(\w+)\}", each.latex), bool(each.doubts)) for each in formulas]


@pytest.mark.parametrize("seed", [0, 1])
def test_the_same_displays_are_live_and_mean_the_same(tmp_path, seed):
    Writer(seed, tmp_path, with_unknowns=False).write()
    expected = typeset(tmp_path)
    assert len(expected) > PASSAGES
    assert read(tmp_path) == [(leaves, False) for leaves in expected]


def test_what_depends_on_an_unknown_conditional_is_in_doubt_and_the_rest_is_right(tmp_path):
    Writer(2, tmp_path, with_unknowns=True).write()
    expected, found = typeset(tmp_path), read(tmp_path)
    doubtful = {leaves[0] for leaves, is_doubtful in found if is_doubtful}
    assert 0 < len(doubtful) < len(found) / 2
    sure = [leaves for leaves, is_doubtful in found if not is_doubtful]
    assert sure == [leaves for leaves in expected if leaves[0] not in doubtful]
