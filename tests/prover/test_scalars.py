"""Each scalar tactic proves its own kind of claim, however spelt, and no false neighbour of it."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from problems import problem

from benchmarks.mutants import mutants
from verify.budget import TICKS, Budget, spent
from verify.kernel.statements import demand, premises
from verify.kernel.theorems import assume
from verify.language.logic import conjuncts
from verify.language.terms import App, rebuild
from verify.prover import numerical, prove
from verify.prover.context import Context, Session
from verify.prover.rulebook import GENERAL
from verify.prover.rules.logic import connectives, relevance
from verify.prover.rules.reals import (
    am_gm,
    boxes,
    branches,
    change_of_variable,
    concavity,
    derivatives,
    dominance,
    equivalents,
    monotonicity,
    orthants,
    polynomial,
    special_functions,
    tangents,
)
from verify.prover.strategy import Strategy
from verify.search import probe

SPECIMENS = [
    (polynomial.by_evaluation, 0, "show exp(pi) >= pi^e"),
    (polynomial.by_arithmetic, 1, "assume a > 0 and b > 0; show 2/(1/a + 1/b) <= sqrt(a*b)"),
    (orthants.by_subdivision, 2, "assume x > 0 and y > 0 and z > 0; show x^5/y + y^5/z + z^5/x >= x*y*z*(x + y + z)"),
    (orthants.by_subdivision, 2, "assume x > 0 and y > 0 and z > 0 and x*y*z == 1; show x^4 + y^4 + z^4 >= x + y + z"),
    (orthants.by_subdivision, 2, "assume 0 <= p <= 1 and 0 <= q <= 1; show p^3 + q^3 <= 1 + p^2*q^2"),
    (orthants.by_subdivision, 2, "assume x > 0 and y > 0; show sqrt(x^2 + 3*x*y) + sqrt(y^2 + 3*x*y) <= 2*(x + y)"),
    (orthants.by_subdivision, 2, "assume x > 0 and y > 0 and x + y == 2; show sqrt(1 + x) + sqrt(1 + y) <= sqrt(8)"),
    (orthants.by_subdivision, 2, "assume x >= 0 and y >= 0; show sqrt(x*y)*(x + y) <= x^2 + y^2"),
    (orthants.by_subdivision, 2, "assume x > 0 and y > 0 and x*y >= 4; show x^3 + y^3 >= 4*(x + y)"),
    (orthants.by_subdivision, 2, "show x^4 + y^4 >= x^3*y + x*y^3"),
    (monotonicity.part_by_part, 1, "assume 1 <= k <= K and 0 < d < 1; show sqrt(log(k/d)/2) <= sqrt(log(K/d)/2)"),
    (relevance.on_plain_facts, 2, "assume x >= 0 and log(y) > x; show sin(x) <= x"),
    (relevance.at_ordinary_sizes, 1, "assume 0 < x <= 10^(-20); show exp(x) > 1 + x"),
    (branches.at_zero, 1, "assume 0 <= x <= y and p > 0; show x^p <= y^p"),
    (branches.by_branches, 2, "assume abs(x) <= 1/2; show abs(log(1 + x)) <= 2*abs(x)"),
    (connectives.of_curves, 2, "show x < 0 or exp(x) >= 1 + x + x^2/2"),
    (connectives.by_contraposition, 3, "assume x >= 0 and exp(x) <= 1 + x + c; show x^2 <= 2*c"),
    (special_functions.by_identities, 1, "show cos(2*x) == 1 - 2*sin(x)^2"),
    (
        special_functions.by_unfolding,
        2,
        "let n: int; assume n >= 1; show log(factorial(n)) == log(factorial(n - 1)) + log(n)",
    ),
    (special_functions.by_library_bounds, 1, "let n: int; assume n >= 1; show log(factorial(n)) >= n*log(n) - n"),
    (special_functions.by_library_bounds, 1, "let n: int; assume n >= 0; show factorial(n) <= factorial(2*n)"),
    (equivalents.by_cancellation, 2, "assume c > 0 and x >= 0; show c*log(1 + x) >= c*x - c*x^2/2"),
    (equivalents.by_logarithms, 1, "assume n >= 1 and 0 < a <= b; show n^(-b) <= n^(-a)"),
    (equivalents.by_squaring, 2, "show sqrt((a + 1)^2 + (b + 2)^2) <= sqrt(a^2 + b^2) + sqrt(5)"),
    (am_gm.by_weighted_mean, 1, "assume h > 0 and n > 0 and s > 0; show h^s + 1/(n*h) >= n^(-s/(s + 1))"),
    (tangents.by_tangents, 1, "assume x > 0 and y > 0; show x*log(x/y) >= x - y"),
    (tangents.by_tangents, 3, "assume x > 0; show log(x) <= x/3 + 1/10"),
    (dominance.by_dominant_terms, 2, "assume n >= 1 and 1 <= a <= b; show n^a + n^(a - 1)*2^(1 - a) <= 2*n^b"),
    (change_of_variable.by_naming, 2, "show exp(x^2*y + y) >= 1 + (x^2*y + y)"),
    (change_of_variable.from_infinity, 2, "assume x > 1; show log((x + 1)/(x - 1)) >= 2/x"),
    (derivatives.by_derivative, 2, "assume x >= 0; show log(1 + x) <= x - x^2/2 + x^3/3"),
    (derivatives.by_derivative, 2, "assume x > 0 and a > 0; show x^a*exp(-x) <= (a/e)^a"),
    (derivatives.by_derivative, 2, "assume x != 0; show cosh(x) > 1 + x^2/2"),
    (concavity.between_ends, 2, "assume 0 <= x <= 1; show 2^x <= 1 + x"),
    (boxes.by_enumeration, 2, "let n: int; assume 1 <= n <= 80; show floor(log2(2^n - 1)) == n - 1"),
    (boxes.by_balls, 3, "assume 0 <= x <= 6; show sin(x) + cos(2*x) >= -2.01"),
]
each_specimen = pytest.mark.parametrize(
    ("tactic", "level", "claim"), SPECIMENS, ids=[tactic.__name__ for tactic, _, _ in SPECIMENS]
)


def alone(tactic, level, claimed, work):
    """The tactic's theorem for the conclusion, whose definedness it may take for granted."""
    *conditions, goal = conjuncts(demand(claimed.conclusion))
    session = Session(Budget.of(work), True, set(claimed.variables))
    rule = next(rule for rule in reversed(GENERAL.rules) if rule.method is tactic)
    with session.within(session.budget):
        context = Context(session, GENERAL, map(assume, premises(claimed) + conditions))
        return Strategy((replace(rule, levels=(level,), share=1),)).search(context, goal, level)
    return None


def turned(term):
    opposite = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt", "eq": "eq", "add": "add", "mul": "mul"}
    term = rebuild(term, turned)
    return App(opposite[term.op], term.args[::-1]) if isinstance(term, App) and term.op in opposite else term


@each_specimen
def test_a_tactic_proves_its_kind_in_either_spelling(tactic, level, claim):
    claimed = problem(claim)
    respelt = type(claimed)(claimed.variables, tuple(map(turned, claimed.hypotheses)), turned(claimed.conclusion))
    assert alone(tactic, level, claimed, 120)
    assert alone(tactic, level, respelt, 120)


@each_specimen
def test_a_tactic_proves_no_false_mutant_even_when_the_numbers_mislead_it(tactic, level, claim, monkeypatch):
    false = list(islice((mutant for mutant in mutants(problem(claim)) if probe(mutant) is not None), 0, 12, 3))
    before = spent()
    assert alone(tactic, level, problem(claim), 120)
    enough = 0.1 + 1.5 * (spent() - before) / TICKS  # more than the true claim takes
    monkeypatch.setattr(numerical.TrialPoints, "several", lambda self, marked: False)
    assert false
    assert not any(alone(tactic, level, mutant, enough) for mutant in false)


@pytest.mark.parametrize(
    "claim",
    [
        "show x/x == 1",
        "assume x >= 0; show x*log(x) >= x - 1",
        "show sqrt(x)^2 == x",
        "assume x*y > 0; show log(x*y) == log(x) + log(y)",
        "assume k >= 0 and c > 0; show sqrt(k)*(exp(c/sqrt(k)) - 1) >= 0",
        "assume x != 0; show x <= 1 or 1/x >= 1",
        "assume x >= 0 and p >= 0; show x^p <= 1 + x",
        "let n: int; assume n >= 2; show n^(-1) <= 0",
        "assume 0 < x < 3; show tan(x) >= x",
        "assume x <= 1.8; show exp(x) <= 1 + x + x^2",
    ],
)
def test_what_is_false_or_undefined_somewhere_stays_unproved(claim):
    assert not prove(problem(claim), Budget.of(1)).theorem


@pytest.mark.parametrize(
    "claim",
    [
        "assume p > 1 and 1/p + 1/q == 1; show (p - 1)*(q - 1) == 1 and 2^(1/p)*2^(1/q) == 2",
        "assume b > 1 and x >= 1; show x <= b^ceil(log(x)/log(b))",
        "assume x >= 0 and y >= 0 and z > 0 and x^z <= y^z; show x <= y",
        "assume v > 0 and b > 0 and L > 0 and t == sqrt(2*v*L) + 2*b*L; show exp(-t^2/(2*v + 2*b*t)) <= exp(-L)",
        "assume 0 <= p <= 1; show log(1 - p + p*exp(s)) <= p*s + s^2/4",
        "let t: int; assume 0 < g < 1 and 0 < eps < 1 and t >= log(1/eps)/(1 - g); show g^t <= eps",
        "show log(1 + x^2 + exp(x)) >= x",
    ],
)
def test_rounding_in_the_guiding_numbers_costs_no_proof(claim):
    assert prove(problem(claim), Budget.of(120)).theorem


def test_a_proof_names_only_the_hypotheses_that_it_used():
    attempt = prove(problem("assume y > 5; assume x > 0; assume z < 1; show log(x) < x"), Budget.of(120))
    assert attempt.uses == (1,)
    assert any("tangent" in line for line in attempt.method)


def test_the_goal_that_remains_is_the_part_that_failed():
    attempt = prove(problem("assume x > 0; show x^2 > 0 and log(x) > 0"), Budget.of(1))
    assert repr(attempt.remaining) == "log(x) > 0"


def test_the_library_is_cited_only_where_that_is_allowed():
    claimed = problem("let n, k: int; assume 1 <= k <= n; show log(binomial(n, k)) <= k*log(e*n/k)")
    assert {Path(file).name for file, _ in prove(claimed, Budget.of(120)).cites} == {"bounds.md"}
    assert not prove(claimed, Budget.of(1), library=False).cites


def test_hypotheses_that_clash_only_through_exp_are_found_out():
    assert prove(problem("assume y > 0; assume exp(x) < x; show False"), Budget.of(120)).uses == (1,)
