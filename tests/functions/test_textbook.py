"""The prover and the search, each alone, on true statements and on false variants of them."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings

import strategies
from verify.budget import Budget
from verify.evaluate.judgements import judge
from verify.language.reading import read_text
from verify.output.graphs import graphs_of
from verify.prover import prove
from verify.search import search
from verify.store.replay import recorded, replayed

CLAIMS = {claim.name: claim for claim in read_text(Path(__file__).with_name("textbook.claims").read_text()).claims}
TRUE = [name for name, claim in CLAIMS.items() if claim.expected == "proved"]
FALSE = [name for name in CLAIMS if name not in TRUE]


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_proved(name):
    assert prove(CLAIMS[name].problem, Budget.of(6)).theorem


@pytest.mark.parametrize("name", FALSE)
def test_a_false_one_is_refuted_and_not_proved(name):
    problem = CLAIMS[name].problem
    assert judge(problem, search(problem, Budget.of(6)).point).outcome == "fails"
    assert not prove(problem, Budget.of(1.5)).theorem


def test_a_proof_about_a_run_is_replayed():
    problem = CLAIMS["prox_point"].problem
    theorem = prove(problem, Budget.of(6)).theorem
    assert replayed(recorded(theorem), problem, Budget.of(20)).conclusion is theorem.conclusion


def test_the_graph_of_a_witness_passes_through_its_points():
    lines = ["let f: vec(1) -> real", "let x: vec(1)", "show f(x) < 0", "counterexample f = fun(y: y[1]^2), x = [3]"]
    (claim,) = read_text("\n  ".join(["claim c", *lines])).claims
    ((name, graph),) = graphs_of(claim.variables[0], claim.examples[0].values)
    assert (name, graph.marks) == ("f", {"x": [(3, 9)]})
    assert graph.heights == pytest.approx(graph.grid[0] ** 2)


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(strategies.convex_functions(2, 3, Fraction(1, 2)))
def test_a_drawn_function_lies_between_its_two_parabolas(f):
    x, y = [Fraction(-3), Fraction(1, 2)], [Fraction(5), Fraction(2)]
    excess = f(y) - f(x) - sum(g * (b - a) for g, a, b in zip(f.grad(x), x, y))
    distance = sum((b - a) ** 2 for a, b in zip(x, y))
    assert distance / 4 <= excess <= 3 * distance / 2 and f(f.minimiser) == 0
