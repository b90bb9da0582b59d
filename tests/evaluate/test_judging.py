from dataclasses import replace

import pytest

from verify.evaluate.exact import Scope
from verify.evaluate.judgements import judge
from verify.evaluate.witnesses import witness
from verify.language.reading import read_expression, read_text
from verify.language.terms import App, Num, Var, app

SEQUENCES = ["let n: int", "let A: seq(0..n)"]


def case(*lines):
    (claim,) = read_text("claim c\n" + "".join(f"  {line}\n" for line in lines)).claims
    return claim.problem, claim.examples[0].values


@pytest.mark.parametrize(
    ("outcome", "lines"),
    [
        ("holds", ["assume x > 0", "show log(x) < x", "example x = e"]),
        ("fails", ["assume x^2 == 2", "show x > 0", "example x = -sqrt(2)"]),
        ("excluded", ["assume x > 0", "show x > 1", "example x = 0"]),
        ("excluded", ["assume 1/x >= 0", "show x > 1", "example x = 0"]),
        ("undefined", ["show x/x == 1", "example x = 0"]),
        ("undecided", ["assume arctan(x) == pi/4", "show x > 2", "example x = 1"]),
        ("excluded", ["assume arctan(x) == pi/4", "assume x > 1", "show x > 2", "example x = 1"]),
        ("undecided", ["show x == o(n) as n -> oo", "example x = 1"]),
        ("holds", [*SEQUENCES, "show A[0] == 5 and A[n] == 7", "example n = 2, A = [5, 6, 7]"]),
        ("undefined", [*SEQUENCES, "show A[n + 1] > 0", "example n = 1, A = [5, 6]"]),
        ("holds", [*SEQUENCES, "show sum(A[n] for n in 0..0) == 5", "example n = 1, A = [5, 6]"]),
        ("holds", ["let p, q: bool", "show p and not q", "example p = True, q = False"]),
        ("fails", ["show all(k < x for k in 1..10^12)", "example x = 7"]),
        ("fails", ["show x > 0 implies all(k < 10^12 for k in 1..10^12)", "example x = 7"]),
        ("undecided", ["show all(k > x for k in 1..10^12)", "example x = 0"]),
        ("undecided", ["show not all(k < x for k in 1..10^12)", "example x = 7"]),
        ("undefined", ["show all(1/(k - x) < 2 for k in 1..10^12)", "example x = 7"]),
        ("excluded", ["assume all(k < x for k in 1..10^12)", "show x < 0", "example x = 7"]),
        ("fails", ["show all(all(k < x*g for k in 1..10^12) for g in {pi, e})", "example x = 7"]),
        ("fails", ["show all(log(1 + exp(y)) < x for y in reals)", "example x = 7"]),
        ("undecided", ["show arctan(x) != pi/4 and 1/(x - 1) > 0", "example x = 1"]),
        ("fails", ["assume all(y^2 + b*y + 1 >= 0 for y in reals)", "show b^2 < 4", "example b = 2"]),
    ],
)
def test_outcomes(outcome, lines):
    assert judge(*case(*lines)).outcome == outcome


def law(*parts):
    return app("law", *(Num(1) / 2 if part == "half" else part for part in parts))


@pytest.mark.parametrize(
    ("sort", "good", "bad"),
    [
        ("int", app("log2", 8), Num(1) / 2),
        ("real", Num(1) / 2, Num(1) / 0),
        ("real", Num(1), App("true")),
        ("bool", App("true"), Num(1)),
        ("seq(2..3)", app("list", 1, 2), app("list", 1, 2, 3)),
        ("seq(3..1)", app("list"), app("list", 1)),
        ("seq(1..1) of int", app("list", 1), app("list", App("e"))),
        ("seq(1..1) of seq(1..2)", app("list", app("list", 1, 2)), app("list", app("list", 1))),
        ("set(1..3)", app("set", 1, 3), app("set", 1, 4)),
        ("set(1..3)", app("range", 1, 2), app("set", Num(3) / 2)),
        ("random real", law("half", 0, "half", 1), law("half", 0)),
        ("random real", law(1, 0), law(1, 0, 0, 1)),
        ("random bool", law(1, App("true")), law(1, 1)),
        ("iid(1..2) of seq(1..1)", law(1, app("list", 1)), law(1, 1)),
    ],
)
def test_a_value_must_be_of_its_type(sort, good, bad):
    use = {"seq": "len(v) >= 0", "set": "len(v) >= 0", "iid": "E(v[1][1]) > 0"}.get(
        sort[:3], "v" if "bool" in sort else "v > 0"
    )
    problem = read_expression(f"True or {use}", let=[f"v: {sort}"]).problem
    (var,) = problem.variables
    assert judge(problem, {var: good}).outcome == "holds"
    assert judge(problem, {var: bad}).outcome == "excluded"


def test_random_variables_share_their_probabilities():
    problem = read_expression("E(X) == E(Y)", let=["X, Y: random real"]).problem
    x, y = problem.variables
    assert judge(problem, {x: law("half", 0, "half", 2), y: law("half", 1, "half", 1)}).outcome == "holds"
    assert judge(problem, {x: law("half", 0, "half", 2), y: law(1, 1)}).outcome == "excluded"
    uneven = law(Num(1) / 4, 1, Num(3) / 4, 1)
    assert judge(problem, {x: law("half", 0, "half", 2), y: uneven}).outcome == "excluded"


def test_a_missing_value_is_undecided():
    assert judge(read_expression("x > 0 or x <= 0").problem, {}).outcome == "undecided"


def test_a_point_may_suggest_an_instance():
    problem = read_expression("all(exp(k) != exp(321) and exp(k) != exp(1/2) for k in ints)").problem
    k = problem.conclusion.var
    assert [judge(problem, point).outcome for point in ({}, {k: Num(1) / 2}, {k: Num(321)})] == [
        "undecided",
        "undecided",
        "fails",
    ]


def test_a_suggested_real_instance():
    problem = read_expression("all(exp(y) != exp(1/7) for y in reals)").problem
    assert judge(problem, {problem.conclusion.var: Num(1) / 7}).outcome == "fails"


def test_prefix_sums_and_shared_terms_take_linear_work():
    claim = "all(sum(A[j] for j in 0..k) + sum(A[j] for j in k..n) <= 2*sum(A[j] for j in 0..n) for k in 0..n)"
    problem = read_expression(claim, let=["n: int", "A: seq(0..n)"]).problem
    n, sequence = problem.variables
    scope = Scope.at({n: Num(2999), sequence: app("list", *range(3000))})
    assert scope.holds(problem.conclusion) and scope.run.steps < 30 * 3000


def test_repeated_squaring_stays_within_memory():
    term = x = Var("x")
    for _ in range(60):
        term = term * term
    problem = replace(read_expression("x > 0 or x < 1").problem, conclusion=app("lt", term, 5))
    assert judge(problem, {x: Num(3)}).outcome == "fails"


def test_a_witness_shows_the_failing_index_and_both_sides():
    shown = witness(
        *case(
            *SEQUENCES,
            "assume n >= 1 and A[0] > 1/2",
            "show n > 0 and all(A[k] <= sqrt(k + 1) for k in 0..n)",
            "example n = 2, A = [1, 3/2, 0]",
        )
    )
    assert {name: value.text for name, value in shown.values.items()} == {"n": "2", "A": "[1, 3/2, 0]"}
    assert shown.evaluation == (
        "A[k] <= sqrt(k + 1) is false at k = 1",
        "left side: 3/2 (1.5)",
        "right side: sqrt(2) (about 1.41421)",
    )
    assert shown.hypotheses == ("n >= 1 and A[0] > 1/2 holds: 2 >= 1, 1 > 1/2",)


def test_a_witness_shows_the_term_with_no_value():
    shown = witness(*case("show sum(1/(k - x) for k in 1..3) > 0", "example x = 2"))
    assert shown.evaluation == ("1/(k - x) has no value where k = 2, k - x = 0",)


def test_a_witness_shows_enough_digits_to_tell_the_sides_apart():
    shown = witness(*case("show x <= 1.414213562373095048", "example x = sqrt(2)"))
    assert "1.4142135623730950488" in shown.evaluation[1]


def test_a_witness_shows_the_failing_outcome_and_each_alternative():
    shown = witness(*case("let X: random real", "show X < 0 or X > 2", "example X = law(1/2: 3, 1/2: 1)"))
    assert shown.evaluation == ("X < 0 or X > 2 is false at X = 1", "X < 0 is false: 1 < 0", "X > 2 is false: 1 > 2")


def test_a_witness_rounds_a_huge_value():
    shown = witness(*case("show 10^(10^x) <= 1", "example x = 4"))
    assert shown.evaluation[1] == "left side: about 1e+10000"


def test_a_witness_says_nothing_of_a_hypothesis_that_is_plain_truth():
    shown = witness(*case("assume True", "assume x > 0", "show x > 1", "example x = 1"))
    assert shown.hypotheses == ("x > 0 holds: 1 > 0",)
