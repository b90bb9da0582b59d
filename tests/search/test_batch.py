"""The floating-point reading of a claim agrees with the exact one, wherever it is sure."""

import numpy as np
import pytest
from problems import problem

from verify.budget import Budget
from verify.evaluate.batch import TIE, Batch, TooLarge
from verify.evaluate.batch_forms import lowered
from verify.evaluate.judgements import judge
from verify.language.terms import Var
from verify.search.constructors import arrays
from verify.search.hunt import Hunt
from verify.search.sweeps import Sweeper

SEQUENCES = "let n, k: int; let A, B: seq(1..n); let G: set(1..n); let W: seq(0..n) of seq(1..n)"
RANDOM = "let X, Y: random real; let F: random seq(1..2) of bool"
IID = "let m, k: int; let X: iid(1..m) of real"
CLAIMS = [
    "show x/y + sqrt(z) < log(x + 3)",
    "show x^y <= abs(z)^(-1) + floor(x/3) - ceil(y)",
    "show x > 0 and log(x) < y or 1/y > z",
    "show x != 0 implies (1/x if x > y else sqrt(y)) >= min(x, y, z)",
    "let a, b: int; show binomial(a, b) < factorial(b) + 2",
    "let p, q: bool; show (p or not q) and indicator(p) + x > 1/2",
    "let a, b: int; assume abs(a) < 9 and abs(b) < 9; show sum(1/j for j in a..b) < prod(x + j for j in 0..b)",
    "show sum(g*x for g in {1, 2, 2, 5}) + len({floor(y), 0, 1}) < max(g for g in {x, y} if g < 2)",
    "let k: int; show [1, x, 3, y, 5][k] < 2 or k in {2*j for j in 0..3}",
    f"{SEQUENCES}; show A[k] <= B[k + 1] + W[k][1]",
    f"{SEQUENCES}; show len({{j + A[k] for j in 1..n}}) < x + 1",
    f"{SEQUENCES}; show [1/A[j] for j in 1..n][1] < [x, 1/y][1]",
    f"{SEQUENCES}; show argmin(A[i] for i in 1..n) <= argmax(B[g] for g in G)",
    f"{SEQUENCES}; show all(any(g >= m and A[g] <= x*A[m] for g in G) for m in 1..n)",
    f"{SEQUENCES}; show any(sum(A[j] for j in 1..i) > max(B[j] for j in i..n) + 1 for i in 1..n)",
    f"{SEQUENCES}; show sum(A[i]*B[j] for i in 1..n for j in 1..n if j < i) > len(G) - k",
    f"{SEQUENCES}; show nonincreasing(A) or norm(A - B) < dot(A, W[0])",
    f"{SEQUENCES}; show [A[g] for g in G][2] < x or k in G",
    f"{SEQUENCES}; show all(sum(W[t][i] for t in 0..s) < sum(W[s][j] for j in 1..i) + 2 for s in 0..n for i in 1..n)",
    f"{RANDOM}; show Cov(X, Y) < P(X > E(Y) or F[1]) - 1/2",
    f"{RANDOM}; show X < Y + 1 or F[2]",
    f"{RANDOM}; show P(X < 1) >= 1 - d",
    f"{IID}; show P(sum(X[i] for i in 1..m) > x) < E(max(X[i] for i in 1..m))",
    f"{IID}; show E(X[1]*X[k]) < E(prod(X[i] for i in 1..m)) + 1",
    f"{IID}; show E(X[2]*sum(X[i] for i in 1..m if X[i] > 0)) < 1",
    f"{IID}; show E(sum(i*X[i] for i in 1..m)^2) < 20",
    f"{IID}; show E(X[1 + indicator(sum(X[i] for i in 1..m) > 0)]) < x",
    f"{IID}; show all(X[i] < x + 1 for i in 1..m)",
    "let L: iid(1..2) of seq(1..2); define R[j] = E(L[1][j]); "
    "show E(R[argmin(L[1][j] + L[2][j] for j in 1..2)]) < R[1] + x",
]


@pytest.fixture(autouse=True)
def quiet_floats():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("claim", CLAIMS)
def test_margins_agree_with_exact_arithmetic(claim):
    hunt = Hunt(problem(claim), Budget.of(600), 0, 1)
    sweeper, seen = Sweeper(hunt), set()
    for length in (1, 3):
        shape = sweeper.even_shape(length, max(length, 2), 4)
        draws = hunt.builder.draws(shape, 60, arrays.SIMPLE_STYLES - 1)
        cases = hunt.builder.build(shape, sweeper.plan(), np.full(draws.shape, np.nan), draws)
        for column in np.flatnonzero(cases.valid & ~(np.abs(cases.conclusion) <= TIE)):
            margin, point = cases.conclusion[column], next(hunt.instances(cases.case(column)))
            outcome = judge(hunt.problem, point).outcome
            assert outcome == ("undefined" if np.isnan(margin) else "holds" if margin > 0 else "fails"), point
            seen.add(outcome)
    assert {"holds", "fails"} <= seen


def margins(claim, **values):
    batch = Batch(len(next(iter(values.values()))))
    batch.values |= {Var(name): np.array(column) for name, column in values.items()}
    return batch.margin(lowered(problem(claim).conclusion))


@pytest.mark.parametrize(
    "claim",
    [
        "show (1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)",
        "show exp(u) - 1 - u >= u^2/2",
        "show sqrt(u)^2 <= u",
        "show (1 + u)^(1/u) <= e",
        "show 1 - cos(u) <= u^2/2",
        "show exp(-1/u) > 0",
    ],
)
def test_rounding_error_is_never_a_sure_failure(claim):
    assert not (margins(claim, u=np.logspace(-200, 1, 3000)) < -TIE).any()


def test_a_small_true_gap_is_a_sure_failure():
    assert (margins("show u^2 <= u*u*(1 - 1e-11)", u=[1e-100, 1.0, 1e100]) < -TIE).all()


def test_a_batch_too_large_for_memory_is_refused():
    with pytest.raises(TooLarge):
        margins("show sum(abs(u - i*j) for i in 1..10^5 for j in 1..10^5) > 0", u=[1.0, 2.0])
