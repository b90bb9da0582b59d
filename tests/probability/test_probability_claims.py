"""The prover alone on true and false claims about chance, and written proofs under randomness."""

import pytest
from problems import problem

from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.language.reading import read_text
from verify.prover import prove

ONE = "let X: random real"
TWO = "let X, Y: random real"
EVENTS = "let A, B: random bool"
MANY = "let n: int; let Z: random seq(1..n); assume n >= 1"
COPIES = "let n: int; let X: iid(1..n) of real; define mean = sum(X[i] for i in 1..n)/n; assume n >= 2"
VECTORS = "let n, M: int; let L: iid(1..n) of seq(1..M); assume n >= 1 and M >= 1"

# A setting, a true conclusion, and a false one that is close to it.
PAIRS = {
    "linearity": (TWO, "Var(X + Y) == Var(X) + Var(Y) + 2*Cov(X, Y)", "Var(X + Y) == Var(X) + Var(Y)"),
    "a conjunction of sure and fixed": (
        f"{ONE}; assume X >= 0 and E(X) > 0 and k > 0",
        "P(X >= k*E(X)) <= 1/k",
        "P(X >= k*E(X)) <= 1/k^2",
    ),
    "a threshold that may be 0": (f"{ONE}; assume X >= 0 and d > 0", "P(X > E(X)/d) <= d", "P(X >= E(X)/d) <= d"),
    "cantelli": (
        f"{ONE}; assume t > 0",
        "P(X - E(X) >= t) <= Var(X)/(Var(X) + t^2)",
        "P(abs(X - E(X)) >= t) <= Var(X)/(Var(X) + t^2)",
    ),
    "a good event": (f"{ONE}; assume 0 <= X <= b and t >= 0 and P(X > t) <= d", "E(X) <= t + b*d", "E(X) <= t"),
    "two events": (f"{EVENTS}; assume P(A) >= 0.9 and P(B) >= 0.9", "P(A and B) >= 0.8", "P(A and B) >= 0.81"),
    "jensen": (f"{ONE}; assume X > 0", "E(log(X)) <= log(E(X))", "E(log(X)) >= log(E(X))"),
    "a sure sign under a root": (f"{ONE}; assume X >= 0", "E(sqrt(X)) <= sqrt(E(X))", "E(sqrt(X)) <= E(X)"),
    "a chord": (f"{ONE}; assume 0 <= X <= 1", "E(exp(X)) <= 1 + (e - 1)*E(X)", "E(exp(X)) <= exp(E(X))"),
    "correlation": (TWO, "Cov(X, Y)^2 <= Var(X)*Var(Y)", "E(X*Y)^2 <= Var(X)*Var(Y)"),
    "an equation as a multiplier": (
        f"{TWO}; assume X > 0 and E(X) == 1",
        "E(X*Y) <= E(X*log(X)) + log(E(exp(Y)))",
        "E(X*Y) <= log(E(exp(Y)))",
    ),
    "a mean of zero": (f"{TWO}; assume Var(X) == 0", "X == E(X)", "Y == E(Y)"),
    "union": (
        f"{MANY}; assume all(P(Z[k] > t) <= p for k in 1..n)",
        "P(all(Z[k] <= t for k in 1..n)) >= 1 - n*p",
        "P(all(Z[k] <= t for k in 1..n)) >= 1 - p",
    ),
    "a chosen index": (
        f"{MANY}; assume v > 0 and all(E(Z[k]^2) <= v for k in 1..n)",
        "E(max(abs(Z[k]) for k in 1..n)) <= sqrt(n*v)",
        "E(max(abs(Z[k]) for k in 1..n)) <= sqrt(v)",
    ),
    "max of means": (
        MANY,
        "max(E(Z[k]) for k in 1..n) <= E(max(Z[k] for k in 1..n))",
        "max(E(Z[k]) for k in 1..n) >= E(max(Z[k] for k in 1..n))",
    ),
    "a tail for all t": (
        f"{ONE}; assume 0 < d < 1 and all(P(X > t) <= exp(-t) for t in reals if t > 0)",
        "P(X <= log(1/d)) >= 1 - d",
        "P(X <= log(1/d)) >= 1 - d/2",
    ),
    "a moment for all exponents": (
        f"{ONE}; assume t > 0 and all(E(exp(s*X)) <= exp(s^2/2) for s in reals)",
        "P(X >= t) <= exp(-t^2/2)",
        "P(X >= t) <= exp(-t^2)",
    ),
    "sample variance": (
        COPIES,
        "E(sum((X[i] - mean)^2 for i in 1..n)) == (n - 1)*Var(X[1])",
        "E(sum((X[i] - mean)^2 for i in 1..n)) == n*Var(X[1])",
    ),
    "a copy inside the mean": (COPIES, "Cov(X[1], mean) == Var(X[1])/n", "Cov(X[1], mean) == 0"),
    "weak law": (
        f"{COPIES}; assume t > 0",
        "P(abs(mean - E(X[1])) >= t) <= Var(X[1])/(n*t^2)",
        "P(abs(mean - E(X[1])) >= t) <= Var(X[1])/(n*t)^2",
    ),
    "hoeffding": (
        f"{COPIES}; assume 0 <= X[1] <= 1 and t > 0",
        "P(abs(mean - E(X[1])) >= t) <= 2*exp(-2*n*t^2)",
        "P(abs(mean - E(X[1])) >= t) <= exp(-2*n*t^2)/2",
    ),
    "hoeffding, numbered from 0": (
        "let n: int; let X: iid(0..n - 1) of real; assume n >= 1 and 0 <= X[0] <= 1 and t > 0",
        "P(sum(X[i] for i in 0..n - 1)/n - E(X[0]) >= t) <= exp(-2*n*t^2)",
        "P(sum(X[i] for i in 0..n - 1)/n - E(X[0]) >= t) <= exp(-2*n*t^2)/4",
    ),
    "bernstein": (
        f"{COPIES}; assume abs(X[1] - E(X[1])) <= 1 and t > 0 and Var(X[1]) <= s",
        "P(mean - E(X[1]) > sqrt(2*s*t/n) + t/(3*n)) <= exp(-t)",
        "P(mean - E(X[1]) > sqrt(2*s*t/n)) <= exp(-t)",
    ),
    "a sign among the facts about means": (
        f"{MANY}; let w: seq(1..n); assume all(w[k] > 0 and E(Z[k]) <= 1/w[k] for k in 1..n)",
        "E(sum(w[k]*Z[k] for k in 1..n)) <= n",
        "E(sum(Z[k] for k in 1..n)) <= n",
    ),
    "a dependent average": (
        f"{MANY}; assume all(Var(Z[k]) <= v for k in 1..n)",
        "Var(sum(Z[k] for k in 1..n)/n) <= v",
        "Var(sum(Z[k] for k in 1..n)/n) <= v/n",
    ),
    "a null event": (f"{ONE}; assume P(X < 0) == 0", "E(X) >= 0", "E(X) > 0"),
    "copies as indices": (
        "let n, d: int; let J: iid(1..n) of int; let g: seq(1..d); assume n >= 1 and 1 <= J[1] <= d",
        "Var(sum(g[J[i]] for i in 1..n)) == n*Var(g[J[1]])",
        "Var(sum(g[J[i]] for i in 1..n)) == Var(n*g[J[1]])",
    ),
    "all copies": (
        COPIES,
        "P(max(X[i] for i in 1..n) <= t) == P(X[1] <= t)^n",
        "P(min(X[i] for i in 1..n) <= t) == P(X[1] <= t)^n",
    ),
    "one copy speaks for all": (f"{COPIES}; assume X[1] >= 0", "mean >= 0", "mean >= X[1]/2"),
    "symmetry": (COPIES, "P(X[1] < X[2]) <= 1/2", "P(X[1] <= X[2]) <= 1/2"),
    "components are dependent": (
        "let L: iid(1..2) of seq(1..2)",
        "E(L[1][1]*L[2][2]) == E(L[1][1])*E(L[1][2])",
        "E(L[1][1]*L[1][2]) == E(L[1][1])*E(L[1][2])",
    ),
    "an index from the data": (
        "let X: iid(1..2) of real; let J: random int; assume 1 <= J <= 2; define top = argmax(X[i] for i in 1..2)",
        "E(X[top]) >= E(X[1])",
        "E(X[top]) == E(X[1])",
    ),
    "each, then the union": (
        f"{VECTORS}; assume t > 0 and all(Var(L[1][j]) <= v for j in 1..M);"
        "define off(j) = abs(sum(L[i][j] for i in 1..n)/n - E(L[1][j])) > t",
        "P(any(off(j) for j in 1..M)) <= M*v/(n*t^2)",
        "P(any(off(j) for j in 1..M)) <= v/(n*t^2)",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_true_claim_is_proved(name):
    setting, true, _ = PAIRS[name]
    assert prove(problem(setting, f"show {true}"), Budget.of(120)).theorem


@pytest.mark.parametrize("name", PAIRS)
def test_the_false_claim_is_not(name):
    setting, _, false = PAIRS[name]
    assert prove(problem(setting, f"show {false}"), Budget.of(0.5)).theorem is None


def test_hypotheses_that_no_law_meets():
    assert prove(problem(ONE, "assume 0 <= X <= 1 and Var(X) > 1/4; show False"), Budget.of(60)).theorem


def test_accounts_and_remaining_goals_read_in_e_and_p():
    attempt = prove(problem(ONE, "assume t > 0; show P(X >= t) <= E(X)/t"), Budget.of(0.5))
    assert str(attempt.remaining) == "P(X >= t) <= E(X)/t"
    method = " ".join(prove(problem(ONE, "assume X > 0; show E(1/X) >= 1/E(X)"), Budget.of(60)).method)
    assert "E(X)" in method and not set(method) & set("ωΩμ")


LEMMAS = """
claim square
  show 2*x <= x^2 + 1

claim tail
  let X: random real
  assume X >= 0 and t > 0
  show P(X >= t) <= E(X)/t
"""
SETTING = "claim c\n  let X, Y: random real\n  let Z: random seq(1..2)\n"


def checked(text):
    return check(read_text(LEMMAS + SETTING + text.strip("\n")).claims[-1], Options(timeout=60))


SOUND = {
    "a step holds at every outcome": """
  show 2*E(X) <= E(X^2) + 1
  proof
    have 2*X <= X^2 + 1 by square(x = X)
""",
    "cases at one outcome": """
  show E(X) <= E(abs(X))
  proof
    have X <= abs(X)
      case X >= 0
        have abs(X) == X
      case X < 0
        have abs(X) > 0
""",
    "a value taken at one outcome": """
  show Z[1] + Z[2] <= 2*max(Z[k] for k in 1..2)
  proof
    take j in 1..2 with Z[j] >= Z[1] and Z[j] >= Z[2]
    calc Z[1] + Z[2]
      <= 2*Z[j]
      <= 2*max(Z[k] for k in 1..2)
""",
    "for, and a random chain": """
  show all(E(Z[k]) <= E(Z[k]^2) + 1 for k in 1..2)
  proof
    for j in 1..2
      calc Z[j]
        <= (Z[j]^2 + 1)/2
        <= Z[j]^2 + 1
""",
    "a random term for a random variable": """
  show P((X - Y)^2 >= 4) <= E((X - Y)^2)/4
  proof
    have P((X - Y)^2 >= 4) <= E((X - Y)^2)/4 by tail(X = (X - Y)^2, t = 4)
""",
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_proof_is_proved(name):
    result = checked(SOUND[name])
    assert result.verdict == "proved" and all(step.verdict == "proved" for step in result.steps)


FLAWED = {
    "a case says nothing of the mean": (
        "have X >= 0 or X < 0\n      case X >= 0\n        have E(X) >= 0\n      case X < 0\n        have X < 1",
        "",
    ),
    "nor does a take": ("take j in 1..2 with Z[j] >= Z[1] and Z[j] >= Z[2]\n    have E(Z[j]) >= E(Z[1])", ""),
    "a random threshold": ("have P(X^2 >= 1 + Y^2) >= 0 by tail(X = X^2, t = 1 + Y^2)", "depends on the data"),
    "a threshold taken at random": (
        "take s in reals with s == 1 + Y^2\n    have s > 0 by tail(X = X^2, t = s)",
        "depends on the data",
    ),
}


@pytest.mark.parametrize("name", FLAWED)
def test_a_misuse_of_chance_is_flawed(name):
    steps, reason = FLAWED[name]
    result = checked(f"  show Var(X) >= 0\n  proof\n    {steps}")
    assert result.verdict == "flawed"
    assert any(step.verdict != "proved" and reason in step.message for step in result.steps)
