"""A recorded proof is made again by the kernel, and a corrupt record proves nothing false."""

import ast
import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from inspect import signature
from pathlib import Path
from random import Random
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

import verify.kernel
from verify.budget import Budget, OutOfTime
from verify.checker import evidence
from verify.checker.options import Options
from verify.checker.verdicts import progress
from verify.kernel.algebra import Algebra, allowed
from verify.kernel.arithmetic import evident, normal_form
from verify.kernel.binders import instance
from verify.kernel.certificates import canonical, proves, used
from verify.kernel.integrals import staircase
from verify.kernel.lowering import plain
from verify.kernel.statements import cite, demand, goal_of, premises
from verify.kernel.theorems import RULES, Refused, Theorem, assume, tautology
from verify.language.claims import Limit, Problem
from verify.language.logic import body_at, eq, forall, lt
from verify.language.reading import read_expression, read_file, read_text
from verify.language.terms import INT, ONE, REALS, TRUE, ZERO, App, Bind, Num, Sort, Term, Var, app
from verify.prover.attempts import prove_formula
from verify.store import annotations
from verify.store.replay import Sources, makers, rebuilt, recorded, replayed

LEMMAS = Path(__file__).parents[2] / "benchmarks" / "lemmas"
x, y = Var("x"), Var("y")

FRESH_PROCESS = """
import json, sys
from verify.budget import Budget
from verify.store.replay import replayed
from verify.language.reading import read_file
from verify.language.steps import cited_claims

file, records = json.load(sys.stdin)
claims = {claim.name: claim for claim in read_file(file).claims}
for name, record in records.items():
    replayed(record, claims[name].problem, Budget.of(60), cited_claims(claims[name]))
    print(name)
assert not any(module.startswith(("verify.prover", "verify.search", "sympy", "numpy")) for module in sys.modules)
"""


def proof_of(claim):
    """The theorem that the checker accepts, or None."""
    accepted = {}

    def noting(theorem, problem, claims=()):
        accepted[problem] = theorem
        return proves(theorem, problem, claims)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "proves", noting)
        *_, result = progress(claim, Options(only="prove"))
    return accepted[claim.problem] if result.verdict == "proved" else None


def claim_of(lines):
    return read_text("\n  ".join(["claim sample", *lines.split("; ")])).claims[0]


def record_of(claim):
    return json.loads(json.dumps(recorded(proof_of(claim))))


def replay_elsewhere(file, theorems):
    records = json.dumps([str(file), {name: recorded(theorem) for name, theorem in theorems.items()}])
    run = subprocess.run([sys.executable, "-c", FRESH_PROCESS], input=records, capture_output=True, text=True)
    assert (run.stderr, run.stdout.split()) == ("", list(theorems))


@pytest.mark.parametrize("name", ["scalars", "sequences", "probability", "mixed"])
def test_a_sample_of_lemmas_is_replayed_in_a_fresh_process(name):
    file = LEMMAS / f"{name}.claims"
    proofs = {claim.name: proof_of(claim) for claim in Random(0).sample(read_file(file).claims, 5)}
    assert any(proofs.values())
    replay_elsewhere(file, {name: theorem for name, theorem in proofs.items() if theorem})


TRUE_AND_FALSE = {
    "assume x > 0 and y > 0; show log(x*y) - log(y) <= x - 1": ("x - 1", "x - 2"),
    "let n: int; let a: seq(1..n); assume all(a[i] >= 1 for i in 1..n); show sum(a[i] for i in 1..n) >= n": (
        ">= n",
        ">= n + 1",
    ),
    "let X: random real; show E(X)^2 <= E(X^2)": ("<=", "<"),
    "let n: int; assume a > 0; show sum(j^a for j in 1..n) == O(n^(a + 1)) as n -> oo": ("a + 1", "a"),
    "let n: int; show sum(min(j, sqrt(n)) for j in 1..n) == Theta(n^(3/2)) as n -> oo": ("3/2", "2"),
    "assume y >= 1; show n + n/y == Theta(n) as n -> oo uniformly in y": (">= 1", "> 0"),
}


@pytest.mark.parametrize("text", TRUE_AND_FALSE)
def test_no_corruption_of_a_record_proves_a_false_neighbour(text):
    true, false = claim_of(text), claim_of(text.replace(*TRUE_AND_FALSE[text]))
    record, rng, refusals = record_of(true), Random(text), 0
    assert recorded(replayed(record, true.problem, Budget.of(60)))[-1][0] == record[-1][0]
    with pytest.raises(Refused, match="no proof of this problem"):
        replayed(record, false.problem, Budget.of(60))
    for _ in range(12):
        corrupt = corrupted(record, rng)
        with pytest.raises(Refused):
            replayed(corrupt, false.problem, Budget.of(60))
        try:
            assert proves(replayed(corrupt, true.problem, Budget.of(60)), true.problem)
        except Refused:
            refusals += 1
    assert refusals >= 6


def corrupted(nodes, rng):
    at = rng.randrange(1, len(nodes))
    match nodes[at]:
        case [kind, *places] if places and rng.random() < 0.7:
            places[rng.randrange(len(places))] = rng.randrange(1, at + 1)
            node = [kind, *places]
        case int(number):
            node = number + 1
        case _:
            node = rng.choice(nodes)
    return [*nodes[:at], node, *nodes[at + 1 :]]


@pytest.mark.parametrize(("old", "new"), [("le", "lt"), (2, 3), ("gt", "ne")])
def test_a_record_that_is_reworded_throughout_is_refused(old, new):
    """Its statement is then the false one, so only the rules stand in the way."""
    text = "assume x > 0; show 2 <= x + 1/x"
    false = claim_of(text.replace(*{"le": ("<=", "<"), 2: ("2", "3"), "gt": (">", "!=")}[old]))
    record = record_of(claim_of(text))
    spelt = {old: new, f":{old}": f":{new}"}
    record = [[spelt.get(node[0], node[0]), *node[1:]] if type(node) is list else node for node in record]
    record = [new if node == old else node for node in record]
    with pytest.raises(Refused, match="cannot be replayed"):
        replayed(record, false.problem, Budget.of(60))


@pytest.mark.parametrize(
    "nodes",
    [
        [],
        [[]],
        [0.5],
        [[":false"]],
        [[":false"], ["assume", 1]],
        [[":false"], ["tautology", 1]],
        [[":false"], ["computed", 1]],
        [[":false"], ["grant", 1]],
        [[":false"], ["tuple"], ["Theorem", 1, 1, 2]],
        [[":false"], ["tautology", 1, 0]],
        [[":false"], ["tautology", 1, -1]],
        [[":false"], ["tautology", 1, 2]],
        [0, ["given", 1]],
        ["print(1)", ["eval", 1]],
        ["../grid.md", "negative_costs", ["mapping"], ["cited", 3, 2, 1]],
        {"nodes": []},
        None,
    ],
)
def test_nonsense_is_refused(nodes):
    with pytest.raises(Refused):
        replayed(nodes, claim_of("show False").problem, Budget.of(60))


def applied(rule, *arguments):
    """The record of a rule at any arguments at all."""
    *parts, (_, *steps) = recorded(arguments)
    return rebuilt([*parts, [rule, *steps]], Budget.of(60), Sources())


def test_a_term_is_not_taken_for_a_sign():
    """With the variable of integration for its sign, the rule would say that 0 <= x times 1, of every x."""
    k = Var("k", INT)
    total, steps = (
        Bind("integral", x, app("interval", 0, 1), TRUE, ONE),
        Bind("sum", k, app("range", 0, ONE - 1), TRUE, ZERO),
    )
    assert x not in applied("staircase", total, steps, 1).conclusion.free
    assert x in staircase(total, steps, x).conclusion.free
    with pytest.raises(Refused, match="argument 3 of `staircase` is not of its type"):
        applied("staircase", total, steps, x)


def test_the_constant_of_a_rate_may_not_depend_on_the_law():
    false = claim_of("let X: random real; show E(X^2) lesssim 1").problem
    goal = goal_of(false)
    constant = app("abs", plain(false.conclusion.args[0])) + 1
    late = body_at(goal, constant)
    every = body_at(late, ONE)
    facts = [allowed(goal, constant), allowed(late, ONE), every]
    shown = [prove_formula(premises(false), fact, Budget.of(4)).theorem for fact in facts]
    forged = tautology(goal, instance(goal, constant), instance(late, ONE), *shown)
    assert proves(forged, false)
    with pytest.raises(Refused, match="no proof of this problem"):
        replayed(recorded(forged), false, Budget.of(60))


def test_two_rates_with_the_same_answers_each_get_them():
    problems = [claim_of(f"let n: int; assume a > 0; show {size} == O(n^a) as n -> oo") for size in ("1", "2")]
    theorems = [proof_of(claim) for claim in problems]
    assert theorems[0].inference.arguments[-1].said
    again = rebuilt(recorded(theorems), Budget.of(60), Sources())
    assert [each.conclusion for each in again] == [each.conclusion for each in theorems]


def classes_in(hint):
    if get_origin(hint) is not Literal:
        yield from (each for part in get_args(hint) for each in classes_in(part)) if get_origin(hint) else [hint]


@pytest.mark.parametrize("name", sorted(makers().keys() & RULES.keys()))
def test_a_record_can_hold_the_arguments_of_every_rule(name):
    plain_values = {int, bool, str, Fraction, type(None), ...}
    recordable = plain_values | {Term, App, Bind, Num, Var, Sort, Limit, Problem, Theorem, Budget}
    hints = get_type_hints(RULES[name])
    assert {
        each for parameter in signature(RULES[name]).parameters for each in classes_in(hints[parameter])
    } <= recordable
    assert annotations.tests_of(RULES[name]) != ([], None) or not signature(RULES[name]).parameters


def test_a_replay_keeps_to_its_budget():
    claim = claim_of("show x^2 >= 0")
    with pytest.raises(OutOfTime):
        replayed(record_of(claim), claim.problem, Budget.of(0))


def test_a_record_falls_when_a_claim_that_it_cites_changes():
    lemma = read_expression("1 < 0")
    record = recorded(tautology(demand(lemma.conclusion.formula), cite(lemma, {})))
    assert replayed(record, lemma.problem, Budget.of(60), [lemma]).cites == {lemma.key}
    with pytest.raises(Refused):
        replayed(record, lemma.problem, Budget.of(60), [replace(lemma, conclusion=read_expression("0 < 1").conclusion)])


def test_the_names_of_bound_variables_do_not_matter():
    text = next(text for text in TRUE_AND_FALSE if "seq" in text)
    renamed = claim_of(text.replace("[i]", "[k]").replace("for i ", "for k ")).problem
    assert used(replayed(record_of(claim_of(text)), renamed, Budget.of(60)), renamed) == (0,)


def test_a_standard_name_captures_nothing():
    free = Var("_1")
    assert canonical(forall(x, REALS, lt(x, free))) is not canonical(forall(x, REALS, lt(x, x)))


def test_a_normal_form_does_not_depend_on_what_was_asked_before_a_sign_was_known():
    term = app("abs", x) + y

    def oracle(atom):
        algebra.normal(term)  # while the sign is still open
        return assume(lt(0, atom)) if atom is x else None

    algebra = Algebra(oracle)
    algebra.sign(x)
    theorem = normal_form(algebra, term)
    assert theorem.conclusion is normal_form(Algebra.knowing([assume(lt(0, x))]), term).conclusion
    assert evident(Algebra(), eq(theorem.conclusion.parts[1], x + y))


def test_every_rule_records_itself():
    for file in Path(verify.kernel.__file__).parent.rglob("*.py"):
        granting = {"grant"}
        functions = ast.parse(file.read_text(encoding="utf-8")).body
        for function in sorted(functions, key=lambda function: not getattr(function, "name", "").startswith("_")):
            calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
            for call in (call for call in calls if ast.unparse(call.func) in granting):
                marks = [*map(ast.unparse, function.decorator_list), *(keyword.arg for keyword in call.keywords)]
                if not {"rule", "by"} & set(marks):
                    assert function.name.startswith("_"), (file.name, function.name)
                    granting.add(function.name)  # so its callers must record
