from textwrap import dedent

import pytest

from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.kernel.statements import certifies
from verify.kernel.theorems import assume, tautology
from verify.language.reading import read_text
from verify.language.terms import TRUE
from verify.prover.written import outline


def claim_of(text, file="<text>"):
    return read_text(dedent(text).strip("\n"), file).claims[-1]


def checked(text, **options):
    return check(claim_of(text), Options(**options))


LEMMA = """
    claim lemma
      assume a > 0
      show a + 1/a >= 2
"""

SOUND = {
    "calc": """
        claim c
          assume 0 < x < 1
          show x^3 < 1
          proof
            calc x^3
              == x*x^2
              < x^2
              <= x
              < 1
    """,
    "calc downwards": """
        claim c
          assume x > 2
          show x^2 > 4
          proof
            calc big: x^2 >= 2*x
              > 4
    """,
    "take and cases": """
        claim c
          let n: int
          let A: seq(1..n)
          assume some: any(A[i]^2 > 4 for i in 1..n)
          show max(abs(A[i]) for i in 1..n) > 2
          proof
            take k in 1..n with A[k]^2 > 4 by some
            case up: A[k] >= 0
              have A[k] > 2 by up
            case A[k] < 0
              have A[k] < -2
    """,
    "take where the formula may have no value": """
        claim c
          let A: seq(1..3)
          assume A[2] == 1/3
          show max(A[i] for i in 1..3) > 0
          proof
            take k in 1..3 with 1/A[k] > 2
            have A[k] > 0
    """,
    "take a minimiser or a maximiser": """
        claim c
          let n: int
          let A: seq(1..n)
          assume n >= 1
          show any(A[i] <= A[j] for i in 1..n for j in 1..n)
          proof
            take low in 1..n with all(A[low] <= A[i] for i in 1..n)
            take high in 1..n with all(A[high] >= A[i] for i in 1..n)
            take top in 1..n with A[top]^2 == max(A[i]^2 for i in 1..n)
            have A[low] <= A[high]
    """,
    "for": """
        claim c
          let n: int
          let A: seq(1..n)
          assume big: all(A[i] >= 1 for i in 1..n)
          show all(A[i]^3 >= 1 for i in 1..n if i >= 2)
          proof
            for j in 1..n if j >= 2
              have square: A[j]^2 >= 1 by big
              have cube: A[j]^3 >= 1 by big, square
            have all(A[i]^3 >= 1 for i in 2..n) by cube
    """,
    "a value taken inside for": """
        claim c
          let n: int
          let A: seq(1..n)
          assume beaten: all(any(A[j] >= A[i] + 2 or i == j for j in 1..n) for i in 1..n)
          show all(any(A[j] >= A[i] for j in 1..n) for i in 1..n)
          proof
            for i in 1..n
              take j in 1..n with A[j] >= A[i] + 2 or i == j by beaten
              have above: A[j] >= A[i]
            have all(any(A[j] >= A[i] for j in 1..n) for i in 1..n) by above
    """,
    "induction on a variable of the claim": """
        claim c
          let n: int
          let x: seq(0..n)
          assume n >= 0 and x[0] == 0 and all(x[k + 1] <= x[k]/2 + 1 for k in 0..n - 1)
          show x[n] <= 2
          proof
            induct on n from 0
              have x[n + 1] <= x[n]/2 + 1
    """,
    "induction under have": """
        claim c
          let n: int
          assume n >= 1
          show sum(1/k^2 for k in 1..n) <= 2
          proof
            have sum(1/k^2 for k in 1..n) <= 2 - 1/n
              induct on n from 1
                have 1/(n + 1)^2 <= 1/n - 1/(n + 1)
    """,
    "induction over all integers from a start": """
        claim c
          assume x >= -1
          show all((1 + x)^k >= 1 + k*x for k in ints if k >= 1)
          proof
            induct on k from 1
              have (1 + x)^(k + 1) >= (1 + x)*(1 + k*x)
    """,
    "induction with a hypothesis that smaller indices lack": """
        claim c
          let n: int
          assume n >= 1 and x <= n
          show x <= n^2
          proof
            induct on n from 1
    """,
    "citation": LEMMA
    + """
    claim c
      assume x > 1
      show x - 1 + 1/(x - 1) >= 2
      proof
        have x - 1 + 1/(x - 1) >= 2 by lemma(a = x - 1)
    """,
    "citation under a premise": LEMMA
    + """
    claim c
      show x > 0 implies x + 1/x > 1
      proof
        have x > 0 implies x + 1/x >= 2 by lemma(a = x)
    """,
    "citation of a claim with a derivation": """
        claim root
          assume a > 0
          derive x solving a*x == 1
          show a*x^2 > 0
        claim c
          assume b > 0
          show b*(1/b)^2 >= 0
          proof
            have b*(1/b)^2 > 0 by root(a = b)
    """,
    "rate": """
        claim c
          show log(n)^2 == O(n) as n -> oo
          proof
            have log(n) <= sqrt(n)
            have log(n)^2 == o(n)
    """,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_proof_is_proved_line_by_line(name):
    result = checked(SOUND[name])
    assert (result.verdict, result.message) == ("proved", "")
    assert result.steps and all(step.verdict == "proved" for step in result.steps)


WRONG = {
    "a false step": ("show x^2 + 1 > 0", ["have x^2 >= 0", "have x^2 + x + 2 == 7", "have x == 9"], 5, "step is false"),
    "a missed case": ("show abs(x) >= x", ["case x > 1", "case x < 1"], 4, "a case is missed"),
    "nothing to take": ("show x^2 >= 0", ["take k in 1..3 with k > x"], 4, "no such value to take"),
    "division by zero": ("show x^2 >= 0", ["have (x - 1)/(x - 1) == 1"], 4, "divides by zero: `x - 1`"),
    "a logarithm": ("show x^2 >= 0", ["have log(x^2) <= x^2"], 4, "logarithm of `x^2`"),
    "cancelling zero": (
        "show x*y == x*z implies x*y^2 == x*z^2",
        ["case x*y == x*z", "  have y == z", "case True"],
        5,
        "cancels `x`",
    ),
    "a lost sign": ("show y^2 + 1 > 0", ["have x*y^2 <= x*(y^2 + 1)"], 4, "holds if `x` is positive"),
    "squaring": ("show x - abs(x) <= 1", ["have (x - abs(x))^2 <= 1"], 4, "squares both sides"),
    "strictness": ("show x^2 + 1 > 0", ["have x^2 > 0"], 4, "can be equal"),
    "direction": ("show x^2 + 1 > 0", ["have x^2 + 1 <= x"], 4, "points the wrong way"),
    "a lost factor": ("show x^2 >= 0", ["have 4*x*y <= x^2 + y^2"], 4, "factor of 2"),
    "no base": ("show 1 > 0", ["have all(k^2 >= 2*k for k in 1..9)", "  induct on k from 1"], 5, "has no base"),
    "no inductive step": (
        "show 1 > 0",
        ["have all(k <= 5 for k in 1..9)", "  induct on k from 1"],
        5,
        "inductive step",
    ),
    "a late start": ("show 1 > 0", ["have all(2^k >= 2 for k in 0..9)", "  induct on k from 1"], 4, "starts too late"),
    "square roots": ("show 1 > 0", ["case x^2 <= y^2", "  have x <= y", "case True"], 5, "takes square roots"),
    "inside for": ("show 1 > 0", ["for j in 1..9", "  have j^2 < 60"], 5, "step is false"),
    "a step of a rate": ("show log(n) == O(n) as n -> oo", ["have log(n) == O(1)"], 4, "however far out"),
}


@pytest.mark.parametrize("name", WRONG)
def test_the_first_wrong_line_is_named_with_its_mistake(name):
    show, steps, line, words = WRONG[name]
    result = checked(f"claim c\n  {show}\n  proof\n" + "".join(f"    {step}\n" for step in steps))
    assert result.verdict == "flawed"
    assert result.message.startswith(f"line {line}: ") and words in result.message
    assert result.witness is not None
    assert next(step.line for step in result.steps if step.verdict != "proved") == line


SCOPED = """
    claim c
      assume first: x > 0
      assume second: y > x
      assume idle: z > y + 1
      assume y < 9
      show y^2 > 0
      proof
        have 0 < y < 10 by {}
"""


def test_a_step_sees_what_it_names_and_what_has_no_label():
    result = checked(SCOPED.format("first, second"))
    assert (result.verdict, result.steps[0].uses) == ("proved", ("first", "second"))


def test_a_step_that_needs_a_hypothesis_it_did_not_name_is_told_which():
    result = checked(SCOPED.format("second"))
    assert result.verdict == "flawed"
    assert "needs `first`, which" in result.message


def test_the_steps_of_one_case_are_not_known_in_the_next():
    result = checked("""
        claim c
          show x^2 >= 0
          proof
            case x > 0
              have x^3 > 0
            case x <= 0
              have x^5 > 0
    """)
    assert result.verdict == "flawed" and result.message.startswith("line 7")


def test_a_cited_claim_is_listed_and_its_hypotheses_must_hold():
    citing = LEMMA + "    claim c\n      assume x > 0\n      show x > -1\n      proof\n        have x > -1 by lemma{}"
    assert [name for _, name in checked(citing.format("(a = x)")).cites] == ["lemma"]
    assert "needs `a > 0`, but `x - 1 > 0` can fail" in checked(citing.format("(a = x - 1)")).message
    assert "no value for a" in checked(citing.format("")).message


def test_a_cited_sequence_must_be_long_enough():
    result = checked("""
        claim lemma
          let n: int
          let x: seq(1..n)
          show sum(x[i]^2 for i in 1..n) >= 0
        claim c
          let A: seq(1..4)
          show A[1]^2 >= 0
          proof
            have A[1]^2 >= 0 by lemma(x = A, n = 5)
    """)
    assert result.verdict == "flawed" and "needs a `seq(1..n)` for x" in result.message


def test_a_bound_cited_at_an_index_that_depends_on_the_data_is_refused_with_values():
    result = checked("""
        claim fixed
          let j: int
          let X: random seq(1..2)
          assume j in 1..2 and E(X[1]) <= 0 and E(X[2]) <= 0
          show E(X[j]) <= 0
        claim c from fixed
          show E(X[1]) <= 1
          proof
            have E(X[argmax(X[k] for k in 1..2)]) <= 0 by fixed(j = argmax(X[k] for k in 1..2))
    """)
    assert result.verdict == "flawed" and "depends on the data" in result.message
    assert result.witness.values["X"].text.startswith("law(")


def test_a_false_claim_that_follows_from_a_false_lemma_is_refuted_and_no_internal_error():
    result = checked("""
        claim wrong
          show x^2 > 0
        claim c
          show 2*y^2 > 0
          proof
            have y^2 > 0 by wrong(x = y)
    """)
    assert (result.verdict, result.internal_error) == ("refuted", False)


def test_a_fact_serves_no_step_but_the_one_that_cites_it():
    text = """
        fact wrong "nobody"
          show x == 1
        claim c
          show x^2 >= 0
          proof
            have x^2 >= 0 by wrong
            have x == 1
    """
    assert [step.verdict for step in checked(text).steps] == ["proved", "refuted"]


def test_a_false_conclusion_is_refuted_and_the_first_false_step_still_named():
    result = checked("claim c\n  show x^2 >= x\n  proof\n    have x^2 >= 0\n    have x^2 - x >= 0")
    assert result.verdict == "refuted" and "line 5" in result.message


def test_a_false_link_of_a_chain_is_not_assumed_for_the_later_ones():
    paper = "%: claim c\n\\begin{align}\n x^2 &\\le x^2 - 1 \\\\\n &\\le x^2 \\\\\n &\\le x\n\\end{align}"
    result = check(claim_of(paper, "paper.tex"), Options(60))
    assert [(step.line, step.verdict) for step in result.steps] == [(3, "refuted"), (4, "proved"), (5, "refuted")]


def test_a_claim_is_not_proved_while_a_step_is_open():
    result = checked("claim c\n  show x^2 >= 0\n  proof\n    have x^2 + 1 > 0", only="search")
    assert result.verdict == "tested"


def proved_outline(name):
    written = outline(claim_of(SOUND[name]))
    for obligation in written.obligations:
        assert obligation.prove(obligation.known, Budget.of(60), library=False).theorem
    return written


@pytest.mark.parametrize("name", ["calc", "take and cases", "for", "induction on a variable of the claim"])
def test_the_kernel_certifies_the_whole_and_refuses_a_forged_part(name):
    written = proved_outline(name)
    assert certifies(written.attempt(Budget.of(20)).theorem, written.problem)
    last = written.obligations[-1]
    for forged in (assume(last.wanted), tautology(TRUE), None):
        last.theorem = forged
        if last.wanted not in [known.given for known in last.known] or forged is None:
            assert written.attempt(Budget.of(20)).theorem is None


def test_a_long_proof_gives_each_step_a_bounded_context():
    links = "".join(f"    have x + {k} > {k - 1}\n" for k in range(1, 200))
    written = outline(claim_of(f"claim c\n  assume x > 0\n  show x > -1\n  proof\n{links}"))
    assert max(len(obligation.near) for obligation in written.obligations) <= 40
