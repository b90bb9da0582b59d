"""Each method for sequences proves claims of its kind, and none of their false neighbours."""

from dataclasses import replace

import pytest
from problems import grid_comparison, problem

from benchmarks.mutants import mutants
from verify.budget import TICKS, Budget, spent
from verify.prover import prove, rulebook
from verify.prover.lemmas import Library
from verify.prover.rules.logic import connectives
from verify.prover.rules.sequences import (
    auxiliaries,
    ground,
    induction,
    pairs,
    products,
    recursions,
    reductions,
    series,
    termwise,
    witnesses,
)
from verify.search import probe

SETTING = "let n: int; let x, y, w: seq(1..n); let u: seq(0..n); let K: seq(1..n) of seq(1..n); let G: set(1..n)"


def claim(hypotheses, conclusion):
    """`@` stands for `for i in 1..n`."""
    lines = [*(f"assume {each}" for each in ["n >= 1", *hypotheses.split(";")] if each), f"show {conclusion}"]
    return problem(SETTING, *(line.replace("@", "for i in 1..n") for line in lines))


# The methods that play, besides instances; hypotheses; a true conclusion; and a false one close to it.
ROWS = {
    "minimiser of an estimate": (
        [],
        "all(abs(x[i] - y[i]) <= d @)",
        "x[argmin(y[i] @)] <= min(x[i] @) + 2*d",
        "x[argmin(y[i] @)] <= min(x[i] @) + d",
    ),
    "least index among ties": (
        [],
        "x[1] == x[n] and n >= 2",
        "argmin(x[i] @) != n",
        "argmin(x[i] @) != 1",
    ),
    "one term of a sum": ([], "all(x[i] >= 0 @)", "x[n] <= sum(x)", "x[n] < sum(x)"),
    "ends of a recursion": (
        [ground.widely],
        "all(u[i] <= u[i - 1]/2 @); all(u[t] <= 2 for t in 0..n)",
        "u[n] <= 1",
        "u[0] <= 1",
    ),
    "tangent under weights": (
        [termwise.term_by_term],
        "w in simplex",
        "dot(w, x)^2 <= sum(w[i]*x[i]^2 @)",
        "dot(w, x)^2 <= sum(w[i]^2*x[i]^2 @)",
    ),
    "two normalisations": (
        [termwise.term_by_term],
        "all(x[i] > 0 and y[i] > 0 @); sum(x) == 1 and sum(y) == 1",
        "sum(x[i]*log(y[i]) @) <= sum(x[i]*log(x[i]) @)",
        "sum(x[i]*log(y[i]) @) < sum(x[i]*log(x[i]) @)",
    ),
    "telescoping a descent": (
        [termwise.term_by_term],
        "u[n] >= 0; all(u[i] <= u[i - 1] - x[i]^2 @)",
        "min(x[i]^2 @) <= u[0]/n",
        "max(x[i]^2 @) <= u[0]/n",
    ),
    "a subset": ([termwise.term_by_term], "w in simplex", "sum(w[i] for i in G) <= 1", "sum(w[i] for i in G) < 1"),
    "a gradient step": (
        [connectives.of_sums, termwise.term_by_term],
        "",
        "norm(x - a*w - y)^2 == norm(x - y)^2 - 2*a*dot(w, x - y) + a^2*norm(w)^2",
        "norm(x - a*w - y)^2 == norm(x - y)^2 - a*dot(w, x - y) + a^2*norm(w)^2",
    ),
    "swapping sums": (
        [connectives.of_sums, termwise.term_by_term],
        "w in simplex; all(sum(K[i][j] for j in 1..n) == 1 @)",
        "sum(w[i]*K[i][j] for j in 1..n @) == 1",
        "sum(w[j]*K[i][j] for j in 1..n @) == 1",
    ),
    "a triangle": (
        [connectives.of_sums, termwise.term_by_term, induction.by_induction],
        "all(x[i] >= 0 @)",
        "sum(x[j] @ for j in 1..i) <= n*sum(x)",
        "sum(x[j] @ for j in 1..i) <= (n - 1)*sum(x)",
    ),
    "norms": (
        [auxiliaries.with_lemmas, termwise.term_by_term],
        "norm(x) <= a and norm(y - w) <= b",
        "dot(x, y - w) <= a*b",
        "dot(x, y + w) <= a*b",
    ),
    "pigeonhole": ([auxiliaries.with_lemmas], "sum(x) >= n", "any(x[i] >= 1 @)", "any(x[i] > 1 @)"),
    "similarly ordered": (
        [pairs.pair_by_pair],
        "nondecreasing(x) and nonincreasing(y)",
        "n*dot(x, y) <= sum(x)*sum(y)",
        "n*dot(x, y) >= sum(x)*sum(y)",
    ),
    "a product that may vanish": (
        [products.by_logarithms, termwise.term_by_term],
        "all(x[i] >= -1 @)",
        "prod(1 + x[i] @) <= exp(sum(x))",
        "prod(1 + x[i] @) <= 1 + sum(x)",
    ),
    "an integral": ([series.by_series], "", "sum(1/i^3 @) <= 1.21", "sum(1/i^3 @) <= 1.2"),
    "a closed form": (
        [series.by_series],
        "all(0 <= x[i] <= 1 @)",
        "sum(i*x[i]/3^i @) <= 3/4",
        "sum(i*x[i]/3^i @) <= 0.74",
    ),
    "a recursion": (
        [induction.by_induction],
        "u[0] == 0; all(u[i] <= u[i - 1]/2 + 1 @)",
        "u[n] <= 2 - 2/2^n",
        "u[n] <= 2 - 4/2^n",
    ),
    "two steps back": (
        [induction.by_induction],
        "u[0] == 1 and u[1] == 1; all(u[t] == u[t - 1] + u[t - 2] for t in 2..n)",
        "u[n] <= 2^n",
        "u[n] <= (3/2)^n",
    ),
    "a term replaced by its bound": (
        [induction.by_induction],
        "all(u[t] <= 1 + sum(u[j] for j in 0..t - 1) for t in 0..n)",
        "u[n] <= 2^n",
        "u[n] <= n + 1",
    ),
    "a recursion that the goal does not name": (
        [recursions.by_adding_up],
        "a > 0 and u[0] == 0; all(u[i] >= u[i - 1] + a @); u[n]^2 <= n",
        "n*a^2 <= 1",
        "n*a^2 < 1",
    ),
    "monotony from steps": ([], "all(u[i] <= u[i - 1] @)", "nonincreasing(u)", "nondecreasing(u)"),
    "a sum in bars": (
        [reductions.by_branches, termwise.term_by_term],
        "",
        "abs(sum(x)) <= norm(x, 1)",
        "abs(sum(x)) >= norm(x, 1)",
    ),
    "weights that cannot all vanish": (
        [reductions.positive_sum],
        "w in simplex; all(x[i] > 0 @)",
        "dot(w, x) > 0",
        "dot(w, x) > x[1]*w[1]",
    ),
    "a power of a sum that may be 0": (
        [reductions.at_zero, termwise.term_by_term],
        "w in simplex and p >= 1; all(x[i] >= 0 @)",
        "dot(w, x)^p <= sum(w[i]*x[i]^p @)",
        "dot(w, x)^p <= sum(w[i]^p*x[i]^p @)",
    ),
    "norms on a subset": (
        [auxiliaries.with_lemmas],
        "",
        "sum(x[i] for i in G)^2 <= len(G)*norm(x)^2",
        "sum(x)^2 <= len(G)*norm(x)^2",
    ),
    "a rounded witness": (
        [witnesses.by_witness],
        "0 <= a <= n",
        "any(k - 1 < a <= k for k in 0..n)",
        "any(k - 1 < a < k for k in 0..n)",
    ),
    "a first crossing": (
        [witnesses.by_witness, ground.widely],
        "u[0] < 0 <= u[n]",
        "any(u[i - 1] < 0 <= u[i] @)",
        "any(u[i - 1] < 0 < u[i] @)",
    ),
    "a minimiser": (
        [witnesses.by_witness],
        "",
        "any(all(x[j] <= x[i] @) for j in 1..n)",
        "any(all(x[j] < x[i] @ if i != j) for j in 1..n)",
    ),
    "a function's argument": (
        [witnesses.at_matches],
        "all(factorial(k) <= a*k^k for k in ints if 1 <= k <= n)",
        "n >= 3 implies factorial(n - 2) <= a*(n - 2)^(n - 2)",
        "factorial(n + 1) <= a*(n - 1)^n",
    ),
    "the best step size": (
        [witnesses.by_special_case],
        "a > 0 and b > 0; all(c <= a/s + b*s for s in reals if s > 0)",
        "c <= 2*sqrt(a*b)",
        "c <= sqrt(2*a*b)",
    ),
    "the library": (
        [Library(("sequences",), "sum", written=True), termwise.term_by_term],
        "a > 0",
        "sum(6*a/(pi*i)^2 @) <= a",
        "sum(6.1*a/(pi*i)^2 @) <= a",
    ),
}
# A false claim may take all its time, and can only fail to be proved if it is given too little.
PATIENT, BRIEF = 120, 0.3


@pytest.fixture
def only(monkeypatch):
    def restrict(methods):
        playing = [ground.nearby, *methods]
        rules = tuple(rule for rule in rulebook.SEQUENCES.rules if rule.method in playing)
        monkeypatch.setattr(rulebook, "SEQUENCES", replace(rulebook.SEQUENCES, rules=rules))

    return restrict


@pytest.mark.parametrize("name", ROWS)
def test_a_method_proves_its_kind_but_no_false_neighbour(name, only):
    methods, hypotheses, true, false = ROWS[name]
    only(methods)
    before = spent()
    assert prove(claim(hypotheses, true), Budget.of(PATIENT)).theorem
    enough = max(BRIEF, 2 * (spent() - before) / TICKS)  # twice what the true one took
    assert not prove(claim(hypotheses, false), Budget.of(enough)).theorem


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row[0]][::4])
def test_no_refutable_mutant_is_proved(name, only):
    methods, hypotheses, true, _ = ROWS[name]
    only(methods)
    false = [mutant for mutant in mutants(claim(hypotheses, true)) if probe(mutant)][-4:]
    assert false
    assert not any(prove(mutant, Budget.of(BRIEF)).theorem for mutant in false)


def test_the_grid_comparison_holds_for_every_size():
    assert prove(grid_comparison(), Budget.of(PATIENT)).theorem


@pytest.mark.parametrize("label", ["risk_sign", "cost_sign", "monotone"])
def test_the_grid_comparison_needs(label):
    assert not prove(grid_comparison(without=label), Budget.of(BRIEF)).theorem


def test_only_the_hypotheses_used_are_reported():
    attempt = prove(claim("all(y[i] > 5 @); all(x[i] <= a @)", "sum(x) <= n*a"), Budget.of(PATIENT))
    assert attempt.uses == (0, 2)
    assert attempt.method == ("add up x[k] <= a for k in 1..n",)


def test_the_library_is_cited_only_if_allowed():
    budget = claim("", "sum(1/i^2 @) <= pi^2/6")
    assert [name for _, name in prove(budget, Budget.of(PATIENT)).cites] == ["sum_inv_sq_le"]
    assert not prove(budget, Budget.of(BRIEF), library=False).theorem


def test_hypotheses_on_sums_can_clash():
    assert prove(claim("all(x[i] <= 1 @); sum(x) > n", "False"), Budget.of(PATIENT)).theorem


def test_the_witness_of_a_fact_may_be_the_length_of_a_sum():
    given = "any(m >= n and sum(i/m for i in 1..m) == a for m in ints)"
    assert prove(claim(given, "a > 0"), Budget.of(PATIENT)).theorem
