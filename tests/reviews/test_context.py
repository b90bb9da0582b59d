"""Each document has one display labelled `here`, and the test says what is known there."""

from random import Random

import pytest

from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.tex.document import Formula, walk
from verify.language.tex.paper import read_paper
from verify.reviews.context import settings
from verify.reviews.context.nouns import described
from verify.reviews.context.symbols import spelt

PREAMBLE = r"""\documentclass{article}\usepackage{amsmath,amsthm,thm-restate}
\newtheorem{lemma}{Lemma}\newtheorem{assumption}{Assumption}\newtheorem{definition}{Definition}
\newcommand{\R}{\mathbb{R}}\newcommand{\step}{\eta}
\begin{document}
"""
HERE = r"\[ x + y \le n + z \label{here} \]"


def setting(body, path="paper.tex"):
    text = PREAMBLE + body.replace("HERE", HERE) + "\n\\end{document}\n"
    (found,) = (found for formula, found in settings(read_paper(path, text)) if r"\label {here}" in formula.latex)
    return found


def written(tokens):
    return spelt(tokens).replace(" ", "").partition(r"\label")[0].rstrip(".,")


def facts(found):
    return {" -> ".join(written(part.tokens) for part in (*said.given, said)) for said in found.said}


def loose(found):
    return {token.text for mention in found.unexplained for token in mention.tokens}


def proof(text, statement="All is well."):
    return rf"\begin{{lemma}}\label{{main}} {statement} \end{{lemma}} \begin{{proof}} {text} \end{{proof}}"


def lemma(text, label="other"):
    return rf"\begin{{lemma}}\label{{{label}}} {text} \end{{lemma}}"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Let $x>0$ and $y<1$. Then HERE", {"x>0", "y<1"}),
        ("For all $x>0$, $y>1$ and $z>2$, we have HERE", {"x>0", "y>1", "z>2"}),
        ("We have HERE for all $x>0$.", {"x>0"}),
        ("We have HERE where $z = 2x$ and $x>1$.", {"z=2x", "x>1"}),
        ("We have HERE Here, $z = 2x$.", {"z=2x"}),
        ("Since $x>0$, HERE", {"x>0"}),
        ("Thus HERE since $x>0$.", {"x>0"}),
        ("Thus HERE where in the last step we used $x<y$.", {"x<y"}),
        ("If $x>0$, then HERE", {"x>0"}),
        ("Let $n$ be a positive integer. Then HERE", {"n>0"}),
        ("Let $x$ and $y$ be non-negative reals. Then HERE", {r"x\ge0", r"y\ge0"}),
        ("For any positive real $x$, HERE", {"x>0"}),
        ("Fix a step size $x>0$ such that $xy<1$. Then HERE", {"x>0", "xy<1"}),
        (r"Note that $x<y$. We also get \[ y<z. \] Hence HERE", {"x<y", "y<z"}),
        ("Let $z = u+1$, where $u>0$. Let $w>0$. Then HERE", {"z=u+1", "u>0"}),
        ("Without loss of generality $x<y$.\n\nThen HERE", {"x<y"}),
        ("Suppose that $x>0$. Then $y>0$. So HERE", {"x>0", "y>0"}),
        ("Case 1: $x>0$. All is clear. Case 2: $x<0$. Then HERE", {"x<0"}),
        ("For each $z>1$ we get $y<z$. Hence HERE", {"z>1", "y<z"}),
        ("Assume that $x<t$ for all $t>1$. Then HERE", {"t>1 -> x<t"}),
        ("If $x>0$ then $y>0$.\n\nNow HERE", {"x>0 -> y>0"}),
        (r"If $x>0$ then \[ y>0, \] and if $x<0$ then HERE", {"x<0", "x>0 -> y>0"}),
        ("Let $x=1$. Then $y>x$. Now let $x=2$. Then HERE", {"x=2"}),
        ("Let $u=1$ and $z=u+1$. Now let $u=2$. Then HERE", set()),
        ("Let $y$ be $z$-smooth for some $z>0$. Then HERE", {"z>0"}),
        ("We have HERE for every size $n>1$, step size $x>0$, and $y<1$.", {"n>1", "x>0", "y<1"}),
        ("Hence HERE and this is least when $x=y$.", set()),
        ("Assume that $x<t$, for all $t>1$. Then HERE", {"t>1 -> x<t"}),
        ("Let $y>0$, for all $x>1$ we have HERE", {"y>0", "x>1"}),
        ("Now consider the case where $x>0$. Then HERE", {"x>0"}),
        ("For the first term, clearly $x>0$. So HERE", {"x>0"}),
        (r"We have HERE where \[ z = 2x. \]", {"z=2x"}),
        (r"We have \[ y<z \] since HERE", set()),
        ("We denote by $z=2x$ the double. By the fact that $x>0$, HERE", {"z=2x", "x>0"}),
        ("Suppose that $n>2$, and the claim is known for $n-1$. Then HERE", {"n>2"}),
        ("Let $x>5$. Then for all $x$, HERE", set()),
        (r"Let $z=\sum_{i=1}^n a_i$. Then for all $i$, HERE", {r"z=\sum_i=1^na_i"}),
    ],
)
def test_what_a_proof_says(text, expected):
    assert facts(setting(proof(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We must show that $x>0$.",
        r"It suffices to show \[ x>0. \]",
        r"We claim that \[ x>0. \]",
        r"We need $x>y$. Squaring, this becomes \[ x^2>y^2. \]",
        "It is not true that $x>0$.",
        "The bound $x>0$ is false.",
        "If we had $x>0$, we would be done.",
        "For example, $x=3$ is fine.",
        "Is $x>0$?",
        "We have $y<1$ for some $x>0$.",
        "There is a number $x>0$ with $x<y$.",
        "Either $x>0$ or $y>0$.",
        "Hence $x>0$ or $y>0$.",
        "Now $x>0$ implies the rest.",
        "Then $x>0$ if and only if $y>0$.",
        "Then $x>0$ with probability $1/2$.",
        "Then $x>0$ for $n$ large enough.",
        "Let $S$ be the set of points with $x>0$.",
        "Let $f$ vanish at $x=0$.",
        "If $x>0$, we are done.",
        "Let $x=1$ with probability $p$.",
        "Set $x=0$ otherwise.",
        "Without loss of generality $x>0$ on the support.",
        "The case $x=0$ is trivial.",
        "Suppose that $x=0$. Then the claim is trivial.",
        r"The statement is equivalent to \[ x>0. \]",
        "To see that $x>0$, we use convexity.",
        "For convex functions, $x>0$.",
        "In the convex case, $x>0$.",
        "Under $H_0$, we have $x>0$.",
        "At the optimum, $x>0$.",
        r"Then $x>0$ as $n \to \infty$.",
        "Then $x>0$ unless $y=0$.",
        "If we have $x>0$, we are done.",
        "If it holds that $x>0$, we are done.",
        "If the arm is optimal, then $x>0$.",
        "Suppose for a contradiction that $x>0$. Then $y>0$, a contradiction.",
        "Suppose that $x>0$. This is easy.\n\n",
        "Suppose that $x>0$. Then $y>0$. In general, more is needed.",
        r"\begin{itemize} \item Let $x>0$. \item Let $x<0$. \end{itemize}",
        r"This is easy.\footnote{Let $x>0$.}",
        "Let $x$ be positive or zero.",
        "Set $x$ to be the first eigenvalue.",
        r"Apply \ref{main} with $x=2y$.",
        "For example, let $x=1$.",
        "We replace $y$ with $x=2$.",
        "Taking $x=0$ in the last bound is of no use.",
    ],
)
def test_what_does_not_hold_is_unexplained(text):
    found = setting(proof(f"{text} Now HERE"))
    assert facts(found) == set(), text
    assert "x" in loose(found), text


def test_what_is_understood_leaves_nothing_unexplained():
    found = setting(proof("We have HERE", r"Let $x, y \in \R$, and let $n$ be a positive integer. Then $x<z$."))
    assert loose(found) == set()


def test_what_follows_a_display_is_no_ground_for_it():
    assert facts(setting(proof("We have HERE and hence $x<z$. Let $y>0$."))) == set()


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Let $n$ be an even integer.", ("n", "integer", ("even",))),
        (r"Let $x \in \R^d$.", ("x", "vector", ())),
        (
            r"Let $x \in \R^{d \times d}$ be symmetric and positive definite.",
            ("x", "matrix", ("positive", "symmetric", "definite")),
        ),
        ("Let $y$ be $L$-smooth and convex.", ("y", None, ("smooth", "convex"))),
        (r"Consider a function $y : \R \to \R$.", ("y", "function", ())),
        ("Let $x$ be a Gaussian random variable.", ("x", "random", ("gaussian", "random"))),
        ("Let $z$ be a complex number.", ("z", "other", ("complex",))),
    ],
)
def test_types(text, expected):
    found = setting(f"{text} Then HERE")
    assert [(written(typed.symbol), typed.kind, typed.properties) for typed in found.typed] == [expected]
    assert facts(found) == set()


@pytest.mark.parametrize(
    "text, mood",
    [
        ("Hence HERE", "asserted"),
        ("By convexity, for all $x>0$, HERE which is not sharp.", "asserted"),
        ("To prove this, note that HERE", "asserted"),
        ("Choose $n$ so that HERE", "assumed"),
        ("Let $n=1$, so that HERE", "asserted"),
        ("One can show that HERE", "asserted"),
        ("If $x>0$, HERE", "asserted"),
        ("Suppose that HERE", "assumed"),
        ("Suppose that for all $x>0$, HERE", "assumed"),
        ("Suppose that for all $x$ we have HERE", "assumed"),
        ("If $x>0$ and we have HERE then we are done.", "assumed"),
        ("If HERE then we are done.", "assumed"),
        ("Choose $n$ such that HERE", "assumed"),
        ("Hence HERE which is a contradiction.", "assumed"),
        (r"Define \[ z = x + 1 \label{here} \]", "defined"),
        (r"We get \[ z := x + 1 \label{here} \]", "defined"),
        ("It remains to prove HERE", "goal"),
        ("We want to show that for all $x$, we have HERE", "goal"),
        ("With high probability, HERE", "qualified"),
        ("Hence HERE for $n$ large enough.", "qualified"),
        ("Hence HERE where $z$ is an absolute constant.", "qualified"),
        ("There exists $z$ such that HERE", "qualified"),
        ("On the event $A$, HERE", "qualified"),
        ("Suppose not. Then HERE", "qualified"),
        (r"So \[ x \le z \quad \text{for some } z \label{here} \]", "qualified"),
    ],
)
def test_moods(text, mood):
    assert setting(proof(text)).mood == mood


STATEMENT = r"Let $x>0$. Then for all $y>1$, \[ x<z. \label{goal} \]"


@pytest.mark.parametrize(
    "body",
    [
        proof(r"By \eqref{goal} and Lemma \ref{main}, HERE", STATEMENT),
        lemma(STATEMENT)
        + lemma("Let $x<0$. Then $z>0$.", "next")
        + r"\begin{proof}[Proof of Lemma \ref{other}] HERE \end{proof}",
        lemma(STATEMENT)
        + lemma("Let $x<0$. Then $z>0$.", "next")
        + r"\begin{proof}[Proof of Lemma 1] HERE \end{proof}",
        lemma(STATEMENT) + r"\section{More} Let $n=3$. \subsection{Proof of Lemma \ref{other}} So HERE",
        rf"\begin{{restatable}}{{lemma}}{{first}} {STATEMENT} \end{{restatable}}"
        + lemma("Let $x<0$. Then $z>0$.")
        + r"\first* \begin{proof} HERE \end{proof}",
        "As we shall see, the answer is simple. We have $x<z$. " + proof("HERE", STATEMENT),
        lemma("Let $n>2$. Then $z>n$.") + proof("HERE", STATEMENT),
    ],
)
def test_a_proof_has_the_hypotheses_of_its_own_statement_alone(body):
    found = setting(body)
    assert facts(found) == {"x>0", "y>1"}
    assert found.in_proof and found.statement.called == "Lemma"


@pytest.mark.parametrize(
    "statement, expected",
    [
        ("If $x>0$, then $y>0$.", {"x>0"}),
        ("For $x>0$, $y>0$.", {"x>0"}),
        ("For $x>0$, $y>x$. In particular, $z>x$.", {"x>0"}),
        ("For $x>0$, $y>x$. For $x<0$, $z>x$.", set()),
        ("For $x>0$, $y>x$. We always have $z>x$.", set()),
        ("The method has rate $z$, where $z=2y$.", set()),
        (r"Given $n>0$, the bound \[ y>0 \] holds for every $x>0$.", {"n>0", "x>0"}),
        (r"Let $x>0$. There is $z$, defined as a function of $x$, such that \[ y<z. \]", {"x>0"}),
        ("Let $x>0$. We can choose $z$ such that $y<z$.", {"x>0"}),
        ("We have $y>0$ if $x>0$, and $y<0$ if $x<0$.", set()),
        ("If $x>0$, then $y>0$. If $x<0$, then $y<0$.", set()),
        ("We have $y>0$ if and only if $x>0$.", set()),
        ("Let $x>0$. Then $y>0$. Suppose moreover that $n>1$. Then $z>0$.", {"x>0"}),
        (r"Assume the following. \begin{itemize} \item $x>0$. \item $y>0$. \end{itemize} Then $z>0$.", {"x>0", "y>0"}),
        (r"The following hold. \begin{itemize} \item $x>0$. \item If $y>0$ then $z>0$. \end{itemize}", set()),
    ],
)
def test_hypotheses_and_conclusions(statement, expected):
    assert facts(setting(proof("HERE", statement))) == expected


def test_a_proof_may_fix_a_symbol_of_its_statement():
    assert facts(setting(proof("Fix $x$. Then HERE", "For all $x>0$, $y>0$."))) == {"x>0"}
    assert facts(setting(proof("Fix $x$ as you like. Then HERE", "For all $x>0$, $y>0$."))) == set()


@pytest.mark.parametrize("value, role", [("1", "assumed"), ("2j", "defined")])
def test_a_value_at_a_chosen_index_defines_nothing_at_the_others(value, role):
    (said,) = setting(proof(f"Let $j$ be the first such index. Set $x_j = {value}$. Then HERE")).said
    assert said.role == role


def test_a_conclusion_is_a_goal():
    assert setting(lemma("Let $x>0$. Then HERE")).mood == "goal"


def test_a_proof_of_an_unknown_statement_leaves_all_unexplained():
    found = setting(lemma(STATEMENT) + r"\begin{proof}[Proof of the main theorem] HERE \end{proof}")
    assert facts(found) == set() and {"x", "n"} <= loose(found)


def test_a_cited_lemma_comes_with_its_hypotheses():
    cites = proof(r"By Lemma \ref{other}, HERE")
    assert facts(setting(lemma("Let $x>0$. Then $y<z$.") + cites)) == {"x>0 -> y<z"}
    found = setting(lemma("Let $x$ be the regret of our method. Then $y<z$.") + cites)
    assert facts(found) == set() and "y" in loose(found)


def test_a_cited_equation():
    earlier = "Hence \\begin{equation} y<z. \\label{old} \\end{equation} That is all.\n\n"
    assert facts(setting(earlier + proof("HERE"))) == set()
    assert facts(setting(earlier + proof(r"By \eqref{old}, HERE"))) == {"y<z"}
    assert facts(setting(earlier + proof(r"Let $y>9$. By \eqref{old}, HERE"))) == {"y>9"}
    assert facts(setting(proof(r"By \eqref{old}, HERE " + earlier))) == set()


def test_assumptions_stand_unless_a_statement_names_others():
    both = r"\begin{assumption}\label{a} We have $x>0$.\end{assumption}"
    both += r"\begin{assumption} $y>0$.\end{assumption} \section{B}"
    assert facts(setting(both + proof("HERE"))) == {"x>0", "y>0"}
    assert facts(setting(both + proof("HERE", r"Under Assumption \ref{a}, $z>0$."))) == {"x>0"}


def test_what_outlasts_a_section():
    text = r"\section{A} Throughout, we assume $n>1$. Let $x>0$. Define $z=2y$. We set $y=5$. \section{B}"
    assert facts(setting(text + proof("HERE"))) == {"n>1", "z=2y"}


def test_of_rival_definitions_none_outlasts_its_section():
    assert facts(setting(r"\section{A} Define $z=2y$. Or else define $z=3y$. \section{B}" + proof("HERE"))) == set()


def test_a_definition_goes_on_with_the_symbols_of_a_theorem():
    text = r"\begin{definition} Let $y<0$. Put $z = 2y$. We say that $x$ is good if $x>1$.\end{definition}"
    assert facts(setting(text + proof("HERE", "Let $y>0$. Then all is well."))) == {"y>0", "z=2y"}


def test_listings():
    listing = r"""\begin{algorithm}\begin{algorithmic} \State $z \gets 2y$ \State $n \gets n+1$
        \If{$y>0$} \State $x \gets 1$ \EndIf \end{algorithmic}\end{algorithm}"""
    found = setting(listing + proof("HERE"))
    assert facts(found) == {"z=2y"} and {"n", "x"} <= loose(found)
    assert facts(setting(listing + listing + proof("HERE"))) == set()


def test_marked_lines_win():
    body = "Let $x$ be the largest root. Let $z=1$. Let $n>7$.\n%: let x: positive real\n%: define $z = 2\\step$\n"
    found = setting(body + "%: assume y >= 3  # from the data\n%: let n: int\nLet $z=4$. So HERE")
    assert facts(found) == {"x>0", r"z=2\eta", r"y\ge3"}
    assert loose(found) == set()


def test_a_marked_line_ends_with_its_block():
    assert facts(setting(proof("\n%: assume $x>0$\n") + "So HERE")) == set()


def test_lines_beside_the_paper(tmp_path):
    (tmp_path / "paper.context").write_text("# ours\nassume $x > \\step$\n%: let n: int\n")
    found = setting(proof("HERE", "Let $x$ be real."), tmp_path / "paper.tex")
    assert facts(found) == {r"x>\eta"}
    assert [typed.kind for typed in found.typed if written(typed.symbol) == "n"] == ["integer"]


@pytest.mark.parametrize("line", ["let x: blue", "assume $x$", "assume x >", "define $x > 1$", "let $x+y$: real"])
def test_a_marked_line_that_cannot_be_read(line):
    with pytest.raises(InputError) as caught:
        setting(f"%: {line}\nHERE")
    assert caught.value.place.line == 5


def test_context_after_the_last_claim_is_passed_over_and_a_stray_line_of_it_is_not():
    claim = "%: claim square\n%:   show x^2 >= 0\n"
    text = f"%: assume x < 0\n\n{claim}\n%: let x: int\n"
    assert [each.text for each in read_text(text, "paper.tex").claims[0].hypotheses] == ["x < 0"]
    with pytest.raises(InputError):
        read_text(f"{claim}%: assume x < 0\n", "paper.tex")


def test_a_long_proof_gives_a_bounded_setting():
    found = setting(proof("Let $x>0$. " + "".join(f"Hence $x<y+{number}$. " for number in range(300)) + "So HERE"))
    assert "x<y+299" in facts(found) and "x>0" in facts(found) and len(found.said) < 50
    assert "y" in loose(found)


def test_every_display_of_any_text_gets_a_setting():
    pieces = r"""let suppose for all if then where such that since we have and , . ( ) - be a positive integer not
        or Case $x$ $x>0$ $y=x$ $$x<y$$ $\forall$ $_$ $=$ $f($ $x^$ $\hat$ $\sum_$ $\text$ $\overset$ $:=$ ${}$ \[\]
        \[x:=\] \par \item \ref{a} \label{a} \section{Proof} \begin{lemma} \end{lemma} \begin{proof} \end{proof}
        \begin{itemize} \end{itemize} \begin{algorithm} \end{algorithm} \footnote{$$x$$} \section{$$x$$}"""
    random = Random(0)
    for _ in range(150):
        text = " ".join(random.choices(pieces.split(), k=40))
        paper = read_paper("paper.tex", PREAMBLE + text)
        displays = [item for item, _ in walk(paper.body) if isinstance(item, Formula) and item.is_display]
        assert [formula for formula, _ in settings(paper)] == displays, text


@pytest.mark.parametrize(
    ("words", "properties"),
    [
        ("proper closed convex function", ("closed", "convex")),
        ("quasi convex function", ()),
        ("log concave", ()),
        ("bounded sub gaussian", ("bounded",)),
        ("block diagonal matrix", ()),
    ],
)
def test_an_unknown_word_may_change_the_sense_of_a_property(words, properties):
    assert described(words.split()).properties == properties
