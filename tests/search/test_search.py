"""What the search finds, what it reports when it finds nothing, and what it never does."""

import os
import subprocess
import sys
from fractions import Fraction

import pytest
from problems import grid_comparison, problem

from verify.budget import Budget
from verify.evaluate.judgements import judge
from verify.language.printing import show
from verify.search import BRIEF, search

SEQUENCE = "let n: int; let x: seq(1..n); assume n >= 1"
SAMPLE = "let m: int; let X: iid(1..m) of real"
FALSE = {
    "a tie in a strict bound": "assume a > 0 and b > 0; show a/b + b/a > 2",
    "a narrow window": "assume 0 < x < 1; show x*(1 - x)^2 < 0.148148",
    "a narrow peak": "show exp(-10^6*(x - 3.71)^2 - 10^6*(y + 0.57)^2) < 1/2",
    "an irrational point": "show (x^2 - 2*x - 1)^2 > 0",
    "a point on a curve": "assume p > 1 and 1/p + 1/q == 1 and a > 0; show a <= 0.999*(a^p/p + 1/q)",
    "two equations": "assume x^2 + y^2 + z^2 == 1 and x + y + z == 0; show x*y*z <= 0.136",
    "a gap below rounding": "assume x > 0; show x + 1/x >= 2 + 10^(-40)",
    "a tiny confidence level": "assume 0 < delta < 1; show log(1/delta) <= 10*sqrt(log(1/delta))",
    "past the largest float": "assume n >= 3; show log(log(n)) <= 8",
    "past the smallest float": "assume 0 < x < 1; show x^(1/2000) > 1/3",
    "far past any float": "assume n >= 3; show log(n)^3 >= n^(1/1000)",
    "an overflowing factorial": "let n: int; assume n >= 300; show factorial(n) <= sqrt(2*pi*n)*(n/e)^n",
    "a long sum": "let n: int; assume n >= 1; show sum(1/k for k in 1..n) <= 8",
    "a length in the thousands": f"{SEQUENCE}; show norm(x, 1) <= 35*norm(x)",
    "a smooth profile": f"{SEQUENCE}; show sum((sum(x[j] for j in 1..k)/k)^2 for k in 1..n) <= 2.2*norm(x)^2",
    "a recursion at its bound": f"{SEQUENCE}; assume x[1] == 1 and all(x[t + 1] <= x[t] + 1/t for t in 1..n - 1); "
    "show x[n] < 5",
    "two coupled recursions": "let n: int; let x, y: seq(0..n); assume n >= 1 and x[0] == 1 and y[0] == 0; "
    "assume all(x[t + 1] == x[t] - h*y[t] and y[t + 1] == y[t] + h*x[t] for t in 0..n - 1) and 0 < h < 1; "
    "show x[n]^2 + y[n]^2 <= 100",
    "a recursion of vectors": "let n, d: int; let x, g: seq(0..n) of seq(1..d); assume d >= 2 and norm(x[0]) <= 1; "
    "assume all(x[t + 1] == x[t] - g[t] for t in 0..n - 1) and all(norm(g[t]) <= 1 for t in 0..n); "
    "show norm(x[n]) <= 7",
    "a sequence of sets": "let S: seq(1..3) of set(1..4); assume all(i in S[i] for i in 1..3); show len(S[1]) < 4",
    "a multiple of pi": "assume 0 < x < 3; show sin(x) < 1",
    "a hypothesis past the largest float": "assume x > 10^400; show x > 10^401",
    "a normalised sum": f"{SEQUENCE}; assume x in simplex; show max(x[i] for i in 1..n) >= 1/20",
    "a centred unit vector": f"{SEQUENCE}; assume sum(x[i] for i in 1..n) == 0 and norm(x) == 1; show x[1] <= 0.93",
    "a matrix": "let n: int; let W: seq(1..n) of seq(1..n); assume n >= 1 and all(W[i] in simplex for i in 1..n); "
    "show sum(W[i][1] for i in 1..n) <= 5",
    "a permutation": "let s: seq(1..5) of int; assume all(s[i] in 1..5 for i in 1..5); "
    "assume all(s[i] != s[j] for i in 1..5 for j in 1..i - 1); show sum(i*s[i] for i in 1..5) > 35",
    "integers": "let a, b, c, d: int; assume 0 < a < c <= d < b; show a^2 + b^2 != c^2 + d^2",
    "a quantifier in the conclusion": "assume a > 0; show all(a*x^2 + x >= -1/(4.1*a) for x in reals)",
    "a quantifier in a hypothesis": "assume all(x^2 + b*x + c >= 0 for x in reals); show b^2 <= 3.9*c",
    "a skewed law": "let X: random real; assume E(X) == 0 and Var(X) == 1; show E(X^3) <= 30",
    "dependent events": "let X, Y, Z: random real; assume P(X > Y) > 0.6 and P(Y > Z) > 0.6; show P(Z > X) <= 0.6",
    "many disjoint events": "let M: int; let B: random seq(1..M) of bool; assume all(P(B[j]) <= p for j in 1..M); "
    "assume M >= 1; show P(any(B[j] for j in 1..M)) <= 6*p",
    "a sample of dozens": f"{SAMPLE}; assume m >= 40 and E(X[1]) == 0 and Var(X[1]) > 0 and t > 0; "
    "show P(sum(X[i] for i in 1..m) >= t) <= exp(-t^2/(2*m*Var(X[1])))",
    "one copy among dozens": f"{SAMPLE}; assume m >= 30; show E(X[1]*sum(X[i] for i in 1..m)) == m*E(X[1])^2",
    "no variables": "show exp(pi) < pi^e",
}
TRUE = [
    "assume u >= 0; show (1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)",
    "assume x > 0; show exp(-1/x) > 0 and log(exp(x)) == x",
    "assume x == 0.1 and y == 0.2; show x + y == 0.3",
    f"{SEQUENCE}; assume x in simplex; show norm(x)^2 >= 1/n",
    f"{SAMPLE}; assume m >= 1; show Var(sum(X[i] for i in 1..m)) == m*Var(X[1])",
]


def find(claim, effort=1.0, seed=0):
    return search(problem(claim) if isinstance(claim, str) else claim, Budget.of(600), seed, effort)


def shown(point):
    return {var.name: show(value) for var, value in point.items()}


@pytest.mark.parametrize("claim", FALSE.values(), ids=FALSE)
def test_a_false_claim_is_refuted(claim):
    finding = find(claim, effort=2)
    assert finding.outcome == "fails"
    assert judge(problem(claim), finding.point).outcome == "fails"


@pytest.mark.parametrize("claim", TRUE)
def test_rounding_error_refutes_nothing(claim):
    finding = find(claim, effort=0.2)
    assert finding.outcome == "none"
    assert judge(problem(claim), finding.satisfiable).outcome == "holds"


@pytest.mark.parametrize("seed", range(4))
def test_negative_costs_come_back_with_two_scales_and_small_numbers(seed):
    point = find(grid_comparison(without="cost_sign"), BRIEF, seed).point
    values = shown(point)
    assert values["M"] == "2"
    numbers = [Fraction(text) for name in ("A", "c", "K", "lam") for text in values[name].strip("[]").split(",")]
    assert all(abs(number.numerator) <= 10 and number.denominator <= 10 for number in numbers), values


def test_a_long_witness_is_as_short_and_plain_as_it_can_be():
    values = shown(find(f"{SEQUENCE}; show sum(x[i] for i in 1..n)^2 <= 24*norm(x)^2").point)
    assert values == {"n": "25", "x": str([1] * 25)}


def test_a_witness_that_only_exact_arithmetic_sees_is_shrunk_too():
    assert shown(find("assume x > 0 and y > 0; show x^2 + y^2 >= (2 + 10^(-30))*x*y").point) == {"x": "1", "y": "1"}


def test_a_pole_is_found_where_nothing_fails():
    finding = find("assume x > 0; show (7*x - 26)/(7*x - 26) == 1", effort=0.1)
    assert (finding.outcome, shown(finding.point)) == ("undefined", {"x": "26/7"})


def test_a_counterexample_outranks_a_point_with_no_value():
    assert find("show log(x) < 30", effort=0.1).outcome == "fails"


def test_coverage_gives_the_cases_the_ranges_and_the_closest_call():
    claim = (
        "let n: int; let x: seq(1..n); assume 2 <= n <= 9 and all(1 <= x[i] <= 3 for i in 1..n); show x[1] < x[2] + 5"
    )
    finding = find(claim, effort=0.1)
    assert finding.coverage.cases > 5000
    assert finding.coverage.ranges == {"n": "2 to 9", "x": "length 2 to 9, values 1 to 3"}
    assert finding.coverage.closest.startswith("3 against 6 at n = ")
    assert ", x = [3, 1" in finding.coverage.closest
    assert not finding.coverage.cut_short


def test_the_closest_call_is_a_point_of_equality_if_there_is_one():
    assert find("assume x > 0; show x + 4/x >= 4", BRIEF).coverage.closest.split(";")[0] == "4 against 4 at x = 2"


def test_a_case_counts_once():
    assert find("let k: int; assume 1 <= k <= 7; show k^2 < 50", BRIEF).coverage.cases == 7


def test_the_degenerate_covering_is_reached():
    assert find(grid_comparison("assume K < 1 and M >= 4"), 0.05).coverage.cases > 100


def test_covered_problems_are_built_at_twenty_scales():
    assert find(grid_comparison("assume M == 20"), 0.05).coverage.cases > 1000


@pytest.mark.parametrize(
    ("claim", "obstacle"),
    [
        ("assume y > 0; assume sin(x) > 2; show x < y", "sin(x) > 2"),
        ("let a, b: int; assume 4*a + 6*b == 7; show a < b", "4*a + 6*b == 7"),
        ("let n: int; let x: seq(1..n); assume n^2 == 7; show x[1] > 0", "n^2 == 7"),
    ],
)
def test_with_no_cases_the_hypothesis_in_the_way_is_named(claim, obstacle):
    finding = find(claim, BRIEF)
    assert (finding.coverage.cases, finding.satisfiable, finding.coverage.obstacle) == (0, None, obstacle)


def test_a_run_that_the_clock_stops_says_so():
    assert search(problem("show x^2 >= 0"), Budget.of(0)).coverage.cut_short


@pytest.mark.parametrize("types", ["let n: int; let x: seq(1..n + 10^9)", "let G: set(1..5); let x: seq(1..len(G))"])
def test_shapes_out_of_reach_are_passed_over(types):
    finding = find(f"{types}; show x[1] > 0", 0.05)
    assert (finding.outcome, finding.coverage.cases) == ("none", 0)


PROGRAM = """
import sys
from problems import grid_comparison, problem
from verify.budget import Budget
from verify.search import BRIEF, search
print(search(grid_comparison(without="cost_sign"), Budget.of(600), 5, BRIEF))
assert not {"z3", "hypothesis"} & set(sys.modules)
print(search(problem("let n: int; let x: seq(1..n); show norm(x) <= norm(x, 1)"), Budget.of(600), 5, 0.4))
assert {"z3", "hypothesis"} <= set(sys.modules)
"""


def test_runs_repeat_exactly_load_solvers_late_and_write_nothing(tmp_path):
    def run(hash_seed):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": hash_seed}
        environment.pop("HYPOTHESIS_STORAGE_DIRECTORY", None)
        return subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment)

    assert run("1") == run("2")
    assert not list(tmp_path.iterdir())
