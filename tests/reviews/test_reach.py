"""How far what the prose says reaches. Each step is proved after one wording, and not after the other."""

import pytest

from tests.reviews.test_instances import CITED, finding, lemma, step

SQUARE, CUBES = r"x \le x^2", r"a^3 \le b^3"
BOUND = r"Let $x > 0$. Then $g(x) \le x$."
ITEMS = r"\begin{enumerate} \item $g(1) \ge 1$. \item $h(1) \ge 1$. \end{enumerate}"
# A paper, what may stand for its `@`, and what may not.
WORDINGS = [
    *(
        (step(SQUARE, r"Suppose $x \ge 1$. Then all is clear. @"), "Hence", words)
        for words in ("On the other hand,", "Alternatively,", "Without this assumption,", r"($\Leftarrow$) We have")
    ),
    *(
        (step(SQUARE, r"Let $x \ge 1$. Then all is clear. @"), "On the other hand,", words)
        for words in ("Conversely,", "For the second claim,", "In the general case,", r"\paragraph{The rest.} Now")
    ),
    *(
        (step(CUBES, r"@ $a \le b$. We have"), "We assume", words)
        for words in ("We do not assume", "Earlier works assume", "Never mind those who assume")
    ),
    *(
        (step(CUBES, r"Let $a \le b$ @. We have"), "hold", words)
        for words in ("up to constants", "in the weak sense", "modulo $p$", "almost surely on $A$")
    ),
    *(
        (step(CUBES, statement=r"Assume that all is in order@ $a \le b$. Then all is well."), words, other)
        for words, other in [
            (", i.e.,", ", e.g.,"),
            (", that is,", ". Then all is clear, that is,"),
            (" in the sense that", " or that"),
            (":", " in one of these cases:"),
        ]
    ),
    (step(CUBES, r"@ an order ($a \le b$). We have"), "Assume", "Do not assume"),
    (step(CUBES, r"@ that all is in order: $a \le b$. We have"), "Assume", "Consider"),
    *(
        (step(CUBES, statement=r"@ $a \le b$. Also all is well."), words, other)
        for words, other in [
            ("Suppose the step size satisfies", "Suppose the data are clean, and the method satisfies"),
            ("Assume that the step satisfies", "If the step is small the method satisfies"),
            ("Assume in addition that", "Assume nothing about whether"),
            ("Let $a$ be small enough that", "Let $a$ be too small for"),
        ]
    ),
    *(
        (step(CUBES, r"@ $a \le b$, we have"), words, other)
        for words, other in [
            ("Applying the inequality", "Applying the converse of"),
            ("Our choice ensures that", "No choice ensures that"),
            ("It is well known that", "It is not known that"),
        ]
    ),
    (step("u_{t+1} = 2 u_t", r"Let $u_t$ be generated @ $u_{t+1} = u_t + u_t$. We have"), "by", "unlike"),
    (step("g(2) = 0", statement=r"Let $@$ be defined by $g(r) = r - r$. Then all is well."), "g", "r"),
    (step("u + 1 = v + 1", r"@ the update rule $u = v$, we have"), "By", "Without"),
    (step("u + 1 = v + 1", r"Substituting $u = v$@ we have"), ",", " in the first term only,"),
    *(
        (step(CUBES, r"Assume that @. We have"), "$a$ is at most $b$", words)
        for words in (
            "$a$ is at least $b$",
            "$a$ is not at most $b$",
            "$c$ minus $a$ is at most $b$",
            "the norm of $a$ is at most $b$",
            "the gap between $c$ and $a$ is at most $b$",
            "$a$ is at most $b$ times $c$",
        )
    ),
    (step(r"a^2 \le b^2", r"Let $b$ be @ bound on $|a|$. We have"), "an upper", "a lower"),
    (step("g(2) = 2", r"Define $g(x) = x$, $x \in [0, @]$. We have"), "3", "1"),
    (step("g(2) = 2", r"Define $g(x) = x$ @. We have"), "", "near the origin"),
    (step("a_2 = 2", r"Define $a_n = n$ @. We have"), "", "($n$ odd)"),
    (step("g(2) = 2 + y", r"Let $g(x) = x + y$, where $y = @^2$. We have"), "z", "x"),
    (step(r"g(@) = \mathbb{P}(Z \le @)", r"Let $t > 0$ and $g(x) = \mathbb{P}(Z \le x)$. We have"), "2", "Z"),
    (step(r"x^\top A_k y = y^\top A_k x", "@ $A_j$ is symmetric. We have"), "Suppose", "Fix $j$ such that"),
    (step(r"\|A\|_F^2 = \operatorname{tr}(A^\top A)", r"Let $A \in \mathbb{@}^{n \times n}$. We have"), "R", "C"),
    (step("y_{t+1} = x_{t+1}^2", r"Fix $t$ and set $y_t = x_t^2$, and let $@_s = 0$ for $s \ne t$. Then"), "z", "y"),
    (step(SQUARE, r"Let $x \ge 1$. @ Hence"), "Small values are all clear to us; conversely so.", "Conversely."),
    *(
        (step("a + c = b + c", r"We have \[ a = b \] @. So"), "too", words)
        for words in ("in distribution", "modulo $p$", "up to sign", "to first order", "on the boundary")
    ),
    (step(r"a + 1 \le b + 1", r"@ \[ a \le b. \] Indeed,"), "We have", "We are done once"),
    (lemma(BOUND, r"By Lemma \ref{@}.") + step(r"g(2) \le 2", CITED), "other", "main"),
    (
        rf"\begin{{lemma}}\label{{aid}} {BOUND} \end{{lemma}} \begin{{lemma}}[@] All is well. \end{{lemma}}"
        + r"\begin{proof} By Lemma \ref{aid}, \[ \label{here} g(2) \le 2 \] \end{proof}",
        "Another",
        r"Lemma \ref{aid}, restated",
    ),
    (lemma(BOUND) + step(r"g(2) \le 2", "Let $@$ be any function. We have"), "h", "g"),
    (rf"\begin{{lemma}} {BOUND} \end{{lemma}} @" + step(r"g(2) \le 2"), r"\begin{proof} Clear. \end{proof}", ""),
    (
        rf"\newtheorem{{aid}}{{@}} \begin{{aid}}\label{{aid}} {BOUND} \end{{aid}}" + step(r"g(2) \le 2", CITED),
        "Proposition",
        "Conjecture",
    ),
]


@pytest.mark.parametrize(("paper", "plain", "other"), WORDINGS)
def test_one_wording_proves_a_step_and_the_other_does_not(paper, plain, other):
    assert finding(paper.replace("@", plain)).status == "proved"
    assert finding(paper.replace("@", other)).status != "proved"


@pytest.mark.parametrize(
    ("lead_in", "is_settled"),
    [("The following hold.", True), ("The following are equivalent.", False), ("One of the following holds:", False)],
)
def test_alternatives_are_not_asserted(lead_in, is_settled):
    assert finding(lemma(f"{lead_in} {ITEMS}") + step(r"2 g(1) \ge 2", CITED)).is_settled == is_settled


def test_hypotheses_in_words_are_quoted_and_only_of_a_cited_lemma():
    stated = lemma(r"Let $x$ be a minimiser of $g$. Then $g(x) \le 0$.")
    (condition,) = finding(stated + step(r"g(x) \le 1", CITED)).conditions
    assert condition.text == 'the hypotheses of the lemma at line 4 ("let $x$ be a minimiser of $g$. then ...") hold'
    assert not finding(stated + step(r"g(x) \le 1")).is_settled


def test_a_lemma_about_one_value_is_not_moved_to_another():
    stated = lemma(r"The step size satisfies $g(\eta) \le \eta$.")
    assert finding(stated + step(r"2 g(\eta) \le 2 \eta", CITED)).is_settled
    assert not finding(stated + step(r"g(2 \eta) \le 2 \eta", CITED)).is_settled


def test_a_vector_of_another_section_may_be_a_number_here():
    vector, bound = r"Let $x \in \mathbb{R}^d$.", step(r"1 + x \le \exp(x)")
    assert [each.text for each in finding(rf"{vector} \section{{Next}} {bound}").conditions] == ["$x$ is a real number"]
    assert not finding(f"{vector} {bound}").is_settled
