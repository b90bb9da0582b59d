"""Seeded fuzzing of both parsers. Set FUZZ_ROUNDS for a longer run."""

import os
import random
import re
from fractions import Fraction

import pytest

from verify.evaluate import exact
from verify.evaluate.errors import Undefined
from verify.language.errors import InputError
from verify.language.printing import show
from verify.language.reading import read_expression, read_text
from verify.language.terms import Num
from verify.language.typesetting import latex

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "360"))
LET = ["n, m: int", "A, B: seq(1..n)", "C: seq(0..n)", "G: set(1..n)", "X: random real", "ok: bool"]

CLAIMS = """
claim base "A title"
  let n: int
  let A, c: seq(1..n)
  let G: set(1..n)
  let X: iid(1..n) of real
  define J[m] = A[m] + lam*c[m]
  define f(x, y) = x/y if y != 0 else 0
  assume sign: n >= 1 and all(A[i] >= 0 for i in 1..n if i in G)
  derive least K such that all(x <= K for x in reals if x < 1)
  show min(J[g] for g in G) <= f(norm(A - c)^2, E(X[1])) implies P(X[1] > 0) <= K
  example n = 2, A = [1, 2], c = [1/k for k in 1..2], G = {1}, lam = 0.5, X = law(1/2: 0, 1/2: 1)
  expect tested
  proof
    take best in 1..n with J[best] >= 0 by sign
    for j in 1..n
      have each: A[j] >= 0 by helper(y = A[j], z = c)
    have all(k >= 1 for k in 1..n)
      induct on k from 1
    calc A[1]
      <= c[1] by each
      == 2
    case lam > 0
      have lam != 0
    case lam <= 0
claim helper
  let n: int
  let z: seq(1..n)
  show y^2 + dot(z, z) == O(t) as t -> oo uniformly in y
claim variant from base without sign
"""

PAPER = r"""
\newcommand{\ip}[2]{\langle #1, #2 \rangle} \def\eps{\varepsilon} \DeclareMathOperator*{\amin}{arg\,min}
\newcommand{\E}[1][X]{\mathbb{E}\left[#1\right]} \DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \let\la\lambda
%: claim chain
%:   let n: int
%:   let a, $\hat b$: seq(1..n)
%:   let X: random real
%:   let $f(x)$: real
%:   assume $n \ge 1, 0 < \eps \le 1/2$ and $\forall i \in [n]: a_i \in (0, 1]$
\begin{align}
  \sum_{i=1}^{n} a_i \hat b_i &= \ip{a}{\hat b} + \E^2 - f(x) \label{one} \\
  &\overset{(a)}{\le} \|a\|_2 \max_{1 \le j \le n} \abs*{a_j} && \text{by Cauchy} \\
  &\quad + \frac{\log n}{2\sqrt[3]{\la}} e^{-\eps} \Pr(X > 0) \mathbf{1}\{x > 0\} \\
  &< \binom{n}{2} + \begin{cases} n! & \text{if } x > 0 \\ \amin_{k} a_k & \text{otherwise} \end{cases}
  \quad \text{for all } y > 0.
\end{align}
"""
EXTRA = [
    *"()[]{}$|&^_,.:=<>!'\"#%-+*/\\\n\t 0²≤é\0",
    r"\\",
    r"\left",
    r"\right",
    r"\dots",
    r"\quad",
    r"\text",
    "..",
    "1e999999",
]


def mutated(text, rng):
    pieces = re.findall(r"\\?[a-zA-Z]+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        position = rng.randrange(len(pieces))
        new = rng.choice([[], [rng.choice(pieces)], [rng.choice(EXTRA)], [rng.choice(pieces), " "]])
        pieces[position : position + rng.choice([0, 1, 1, 2, 4])] = new
    return "".join(pieces)


def outcome(text, file):
    try:
        claims = read_text(text, file).claims
    except InputError as error:
        assert error.message and 1 <= error.place.line <= text.count("\n") + 1 and str(error)
        return "refused"
    for claim in claims:
        assert show(claim.conclusion.formula) and latex(claim.conclusion.formula)
        assert not any("#" in var.name for var in claim.variables)
        assert claim.conclusion.formula.free <= {*claim.variables, *(step.var for step in claim.derivations)}
    return "read"


@pytest.mark.parametrize(("text", "file"), [(CLAIMS, "a.claims"), (f"```claim{CLAIMS}```\n", "a.md"), (PAPER, "a.tex")])
def test_a_damaged_file_is_read_or_refused(text, file):
    assert outcome(text, file) == "read"
    rng = random.Random(file)
    assert {outcome(mutated(text, rng), file) for _ in range(ROUNDS // 2)} == {"read", "refused"}


def test_any_run_of_latex_tokens_is_read_or_refused():
    rng = random.Random(1)
    tokens = [*re.findall(r"\\[a-zA-Z]+|\\.|\S", PAPER.partition(r"\begin{align}")[2]), *EXTRA]
    tokens += [
        r"\forall",
        r"\exists",
        r"\in",
        r"\to",
        r"\infty",
        r"\implies",
        r"\wedge",
        r"\mathbb{E}",
        r"\min",
        r"\mid",
    ]
    head = PAPER.partition(r"\begin{align}")[0]
    formulas = (" ".join(rng.choices(tokens, k=rng.randint(1, 7))) for _ in range(ROUNDS))
    assert {outcome(f"{head}\\[ x < {formula} \\]", "a.tex") for formula in formulas} == {"read", "refused"}


def number(rng, depth, scalar=False):
    if depth <= 0:
        return rng.choice(["x", "y", "n", "2", "1/3", "-4", "0.25", "pi", "1e-9", "alpha"][: 10 if not scalar else 7])

    def inner():
        return f"({number(rng, depth - rng.choice([1, 2]), scalar)})"

    forms = [
        lambda: f"{inner()} {rng.choice('+-*/')} {inner()}",
        lambda: f"{inner()} {rng.choice('+-*/')} {inner()}",
        lambda: f"{inner()}^{rng.choice(['2', '3', '(-1)'])}",
        lambda: f"-{inner()}",
        lambda: f"{rng.choice(['abs', 'floor', 'ceil'])}(1 + {inner()})",
        lambda: f"{rng.choice(['min', 'max'])}({inner()}, {inner()})",
        lambda: f"{rng.choice(['sum', 'prod', 'max'])}(k*{inner()} for k in 1..n)",
        lambda: f"{inner()} if {inner()} < {inner()} else {inner()}",
    ]
    others = [
        lambda: f"{inner()}^{inner()} + A[{inner()}] + E(X*{inner()}) + Var(X + {inner()})",
        lambda: f"indicator({formula(rng, depth - 1)}) - P(X > 0 or ({formula(rng, depth - 1)}))",
        lambda: f"norm(A - {inner()}*B, {rng.choice(['1', '2', 'oo', 'x'])}) + (C + C)[m]",
        lambda: f"min(x*n*{inner()} for x in G for n in x..m if {formula(rng, depth - 2)})",
        lambda: f"[k*{inner()} for k in 0..m][1] + len({{{inner()}, 1}}) + [k for k in G][1]",
    ]
    return rng.choice(forms if scalar else forms + others)()


def formula(rng, depth):
    if depth <= 0:
        return rng.choice(["ok", "True", "x > 0", "m in G", "m not in 1..n", "A in simplex", "nonincreasing(C + C)"])
    return rng.choice(
        [
            lambda: (
                f"({formula(rng, depth - 1)}) {rng.choice(['and', 'or', 'implies', 'iff'])} ({formula(rng, depth - 1)})"
            ),
            lambda: f"not ({formula(rng, depth - 1)})",
            lambda: f" {rng.choice(['<', '<=', '==', '!='])} ".join(
                f"({number(rng, depth)})" for _ in range(rng.choice([2, 3]))
            ),
            lambda: f"{rng.choice(['all', 'any'])}(({formula(rng, depth - 1)}) for y in {rng.choice(['reals', 'G'])})",
        ]
    )()


def test_printed_formulas_read_back_as_themselves():
    rng = random.Random(2)
    for _ in range(ROUNDS // 3):
        term = read_expression(formula(rng, 3), let=LET).conclusion.formula
        assert read_expression(show(term), let=LET).conclusion.formula is term


def test_typeset_terms_read_back_with_the_same_value():
    def value(text):
        claim = read_expression(f"z == {text}", let=["n: int", "x, y: real"])
        at = {"x": Fraction(5, 3), "y": Fraction(-2, 7), "n": 3, "z": 0}
        try:
            return claim, exact.value(claim.conclusion.formula.args[1], {v: Num(at[v.name]) for v in claim.variables})
        except Undefined:
            return claim, None

    rng = random.Random(3)
    for _ in range(ROUNDS // 2):
        claim, expected = value(f"({number(rng, 3, scalar=True)})")
        assert value(f"${latex(claim.conclusion.formula.args[1])}$")[1] is expected
