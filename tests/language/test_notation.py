"""No part of a formula is lost, assumed or mistaken: it is read as its author means it, or refused with the cause."""

import pytest

import verify
from verify.language.errors import InputError
from verify.language.latex import formulas
from verify.language.latex.context import FormulaContext, Usage, Vocabulary
from verify.language.latex.doubts import Doubt
from verify.language.latex.items import span_of, walk
from verify.language.latex.rows import display_of
from verify.language.printing import show
from verify.language.reading import read_text
from verify.language.source import Source, Span
from verify.language.syntax import printed
from verify.language.tex.paper import read_formula
from verify.language.typesetting import latex_name

SEQUENCE = "let n, m: int ;; let a: seq(1..n) ;; "


def paper(written):
    *lines, display = written.split(" ;; ")
    return "%: claim c\n" + "".join(f"%:   {line}\n" for line in lines) + f"\\begin{{align}}{display}\\end{{align}}\n"


def claim(written):
    return read_text(paper(written), "paper.tex").claims[0]


READ = {
    # conditions
    r"y \le 2y \quad \text{for } y \ge 0, \qquad y \ge 3y \text{ if } y < 0": (
        "(y >= 0 implies y <= 2*y) and (y < 0 implies y >= 3*y)"
    ),
    r"xy > 0 \text{ for } x > 0, y > 0": "x > 0 and y > 0 implies x*y > 0",
    r"x < 1 \mbox{ if } y > 0 \land x + y < 1": "y > 0 and x + y < 1 implies x < 1",
    r"\forall x > 0, \exists y: y > x": "x > 0 implies any(y > x for y in reals)",
    # notes
    r"x \le y \quad \text{by convexity} \quad \le z": "x <= y <= z",
    r"x &\overset{(c)}{\le} y \tag{By Markov} \\ \intertext{and hence} &\overset{(d)}{=} z": "x <= y == z",
    r"\underbrace{x}_{\text{bias}} \le y \quad \text{(by definition of $y$)}": "x <= y",
    r"assume x > 0 ;; x \le 2x \quad \text{(since $x > 0$)}": "x <= 2*x",
    r"x \phantom{+ 1} = y": "x == y",
    # ranges
    SEQUENCE + r"a_i > 0, \quad i = n, \dots, 1": "all(a[i] > 0 for i in 1..n)",
    SEQUENCE + r"a_i > 0, \quad i = n, n - 1, \dots, m": "all(a[i] > 0 for i in m..n)",
    SEQUENCE + r"a_i > 0, \quad i = m + 1, \dots, n": "all(a[i] > 0 for i in m + 1..n)",
    SEQUENCE + r"k < 1, \quad k = 0, -1, \dots, -n": "all(k < 1 for k in -n..0)",
    SEQUENCE + r"a_{\lceil x \rceil} > x \quad \forall 0 < x < 1": "0 < x < 1 implies a[ceil(x)] > x",
    # a quantifier's variable is its own
    r"let k: int ;; \forall k \in \mathbb{R}: k^2 \ge k": "all(k^2 >= k for k in reals)",
    r"define s = 1 ;; s \le 1 \quad \forall s > 0": "all(s <= 1 for s in reals if s > 0)",
    r"\forall \pi > 0: \pi > 3": "all(pi > 3 for pi in reals if pi > 0)",
    r"assume x > 5 ;; x > 1 \text{ for every } x > 0": "all(x > 1 for x in reals if x > 0)",
    r"assume x < 1 ;; x^2 < x \text{ for } x > 0": "x > 0 implies x^2 < x",
    # the claim shows that these are numbers
    r"assume $K > 0$ ;; K(A + c) > 0": "K*(A + c) > 0",
    r"assume $A, B > 0$ ;; AB^{-1} \le |A|": "A*B^(-1) <= abs(A)",
    r"let v, T: real ;; \mathbf{v}^T > 0": "v^T > 0",
    r"assume d > 0 ;; \sqrt{dx} \ge 2[x + 1]": "sqrt(d*x) >= 2*(x + 1)",
    # small notation
    r"x^{{}^{1}{\mskip -5mu/\mkern-3mu}_{3}} \ge 2 \mkern2mu x": "x^(1/3) >= 2*x",
    r"log(x) \le max(x, 1) + x^\frac12 + {\rm gap} + {\cal F}": "log(x) <= max(x, 1) + x^(1/2) + gap + Fcal",
    r"let n: int ;; n! = n (n-1)!": "factorial(n) == n*factorial(n - 1)",
    r"let $p(a \mid x)$, $I(X;Y)$: real ;; p(a|x) \le I(X; Y)": "p_of_a_given_x <= I_of_X_with_Y",
}

REFUSED = {
    "condition": [
        r"x^2 \ge x \text{ for } x \ge 1, \quad x \le 0",
        r"x^2 \ge x \text{ for } x \ge 1, x^2 \le 0",
        r"|x| = x \text{ if } x \ge 0 \text{ and } |x| = 7",
        r"x^2 &\ge x && \text{if } x \ge 1 \\ &\ge 5",
        r"x \le 1, \quad x^2 \le x \quad \text{for } 0 < x < 1",
        r"1 = 2, \quad x < 0 \implies x < 1",
        r"x > 0 \implies x^2 > 0 \text{ and } x < 0 \implies x^2 < 0",
        r"x < 0 \\ \forall y: y \le x",
        r"x > y \text{ if } x > 0 \quad \forall y < 0",
        r"define s = 1 ;; s \le 1 \text{ for } s > 0",
    ],
    "note": [
        *(
            rf"x \overset{{{note}}}{{=}} x"
            for note in ("d", "(d)", "p", "?", "!", "L^2", r"\text{a.s.}", r"\text{Law}")
        ),
        r"x \underset{n \to \infty}{=} x",
        r"x \le x \quad \text{by Jensen}, \quad x \le 0",
        r"x \le x \text{ by Jensen} - 5",
        r"x \le x \text{ by Jensen, so $x \le 0$}",
        r"x \le x \quad \text{by Jensen for even $x$}",
        r"x = 1 \quad \text{(mod 2)}",
        r"x \le x \tag{for $x > 0$}",
        r"x &\le x \\ \intertext{but it is not true that} x &\le x",
        r"\underbrace{x}_{= y} \le x",
        r"\underbrace{x \cdot x}_{n \text{ times}} = x^2",
    ],
    "range": [
        SEQUENCE + r"a_i > 0, \quad i = n, \dots, m",
        SEQUENCE + r"a_i > 0, \quad i = 1, 3, \dots, n",
        SEQUENCE + r"\prod_{i=n}^1 a_i = 1",
        r"let k: int ;; k^2 \ge k \quad \forall k \in [0, 1]",
    ],
    "application": [
        SEQUENCE + r"a_1(s+1) \ge a_1(s-1)",
        r"M_j(s+1) \ge M_j(s-1)",
        r"K(A + c) > 0",
        r"\pi(a + 1) > 0",
        r"H(x; y) > 0",
    ],
    "convention": [
        *(r"\exp^{(3)} x > 0", r"\mathbf{u} \le \mathbf{w}", "PQ = QP", "(P + Q)^T = 1", "Q^{-1} = 1", r"|S| \ge 0"),
        *("f' = g'", r"\Delta x = x", r"x\,dy = 0", r"\mathrm{d}x = 0", r"z \bar z = 1", r"i^2 \ge 0", "e_1 = e_2"),
        *("[x] = x", r"\{2x\} = 2x", "[x + 1] = x", r"u \times w = 0", "f * g = 0", r"\binom{x}{y} = 0", r"V^\pi > 0"),
        *("x^0 = 1", r"x^+ \ge 0", r"\operatorname{tr} x = 0", r"\delta_{jk} = 1"),
    ],
    "name": [
        r"let x: real ;; \mathbf{x} = \vec{x}",
        r"\mathcal{F} = \mathscr{F}",
        r"\mathsf{a} = a",
        r"x^* = x^\star",
        r"x_{1,2} = x_{12}",
        r"\hat x = \mathrm{xhat}",
        r"\forall \epsilon > 0: \varepsilon > 0",
        r"define $\phi = 1$ ;; \varphi = 1",
        r"assume varphi > 0 ;; \phi > 0",
        r"define y = x^2 ;; \sum_{x=1}^3 y = 14",
        r"assume l > 0 and n > 0 ;; ln(x + 1) > 0",
    ],
    "unknown": [r"\sum_{k = 1, \dots, 3}^5 k = 6", r"\begin{pmatrix} x \\ y \end{pmatrix} = 0", r"x =_d x"],
    "layout": [r"\max(1,000, x) \ge 1", r"(x \le y", "n!=1"],
}


@pytest.mark.parametrize(("written", "reading"), READ.items())
def test_what_is_read(written, reading):
    assert claim(written).conclusion.text == reading


@pytest.mark.parametrize(("kind", "written"), [(kind, text) for kind, texts in REFUSED.items() for text in texts])
def test_what_is_refused_and_the_kind_of_doubt(kind, written):
    with pytest.raises(Doubt) as caught:
        claim(written)
    assert caught.value.kind == kind and caught.value.items


def test_a_reason_that_states_a_formula_must_be_assumed():
    with pytest.raises(InputError, match="assume x > 0"):
        claim(r"x \le 2x \quad \text{since } x > 0")


@pytest.mark.parametrize("names", ["theta == vartheta", "φ == ϕ", "σ == ς", "𝐱 == x", "x̂ == xhat", "ℝ == R"])
def test_two_plain_symbols_are_never_one_name(names):
    with pytest.raises(InputError, match="would both be read"):
        read_text(f"claim c\n  show {names}")


def test_one_plain_symbol_may_be_typed_in_several_ways():
    (read,) = read_text("claim c\n  show δ + x₀ + ϵ + µ == delta + x_0 + epsilon + μ").claims
    assert len(read.variables) == 4


def test_an_implied_range_is_the_sequences_own():
    read = claim(SEQUENCE + r"define $g(n) = n \sum_j a_j$ ;; g(2) = 0")
    assert show(read.conclusion.formula) == "2*sum(a[j] for j in 1..n) == 0"


def test_an_indexed_phrase_stands_for_a_family():
    read = claim(r"let n: int ;; let F: seq(1..n) of seq(1..n) ;; define $A^j(t)$ = F[j][t] ;; A^1(n-1) = A^n(2)")
    assert show(read.conclusion.formula) == "F[1][n - 1] == F[n][2]"


@pytest.mark.parametrize("phrase", ["q(s,u')", "I(X;Y)", r"p(a \mid x)", "N^{j}(t+1)"])
def test_a_phrase_is_typeset_as_it_was_written(phrase):
    (var,) = claim(f"let ${phrase}$: real ;; {phrase} > 0").variables
    assert latex_name(var.name) == phrase


def test_the_formulas_limit_is_not_overruled():
    with pytest.raises(InputError, match="own limit"):
        claim(r"show as x -> 0+ ;; x = O(1) \quad \text{as } x \to \infty")


def test_a_token_that_the_reading_loses_is_refused(monkeypatch):
    whole = formulas.sum_of
    monkeypatch.setattr(formulas, "sum_of", lambda items, context: whole(items[:1], context))
    with pytest.raises(Doubt, match=r"`\+` is not understood here: it would be left out"):
        claim(r"x + 1 \le y")


def display(text):
    return display_of(read_formula(Span(Source("a.tex", text, text), 0, len(text))).tokens)


def test_links_are_found_without_names_and_an_unreadable_one_costs_no_other():
    links = list(
        display(
            r"""\int_0^1 f \,d\mu &\lesssim \begin{bmatrix} a & b \\ c & d \end{bmatrix} && \text{(by Fubini)} \\
            &= p(y | x)) \\
            &\overset{?}{\le} \left. g \right|_{t=0}"""
        ).links()
    )
    assert [(link.sign.kind, link.sign.span.place.line) for link in links] == [(r"\lesssim", 1), ("=", 2), ("<=", 3)]
    assert [any(item.kind == "fault" for item in walk(link.right)) for link in links] == [False, True, False]
    assert [[span_of(note.items).text for note in link.notes] for link in links] == [[r"\text{(by Fubini)}"], [], ["?"]]


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        ("a/bc", ["a/b*c", "a/(b*c)"]),
        (r"\log 2x", ["log(2)*x", "log(2*x)"]),
        (r"\log(1 + x)^2", ["log(1 + x)^2", "log((1 + x)^2)"]),
        (r"\prod_{k=1}^3 k / x", ["prod(k for k in 1..3)/x", "prod(k/x for k in 1..3)"]),
    ],
)
def test_a_caller_can_take_each_of_two_readings(written, readings):
    def read(choices):
        context = FormulaContext(Vocabulary(lambda name: None, Usage(), choices=choices), "part", formulas.formula)
        return printed(formulas.formula(display(written).formulas[0], context))

    with pytest.raises(Doubt) as caught:
        read({})
    assert [read({caught.value.choice: number}) for number in (0, 1)] == readings


def checked(tmp_path, written):
    (tmp_path / "paper.tex").write_text(paper(written))
    (result,) = verify.check_all(tmp_path / "paper.tex")
    return result


def test_links_on_one_line_are_separate_steps(tmp_path):
    assert [step.text for step in checked(tmp_path, "y - 2 < y - 1 < y").steps] == ["y - 2 < y - 1", "y - 1 < y"]


def test_the_witness_breaks_the_link_that_is_named(tmp_path):
    result = checked(tmp_path, "assume y >= 0 ;; y &\\le 5 \\\\\n &= y + 2")
    assert result.message.startswith("line 3") and result.witness.evaluation[0] == "y <= 5 is false"
