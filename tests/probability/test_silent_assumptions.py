"""What the rules of probability must not take for granted."""

from fractions import Fraction

import pytest

from verify import InputError, check
from verify.evaluate.judgements import judge
from verify.kernel.algebra import Algebra
from verify.kernel.chance import are_apart
from verify.kernel.conditioning import coarser
from verify.kernel.lowering import plain
from verify.kernel.outcomes import generated
from verify.kernel.statements import goal_of
from verify.kernel.theorems import Refused
from verify.language.reading import read_text
from verify.language.terms import INT, TRUE, Bind, Num, Var, app, is_call, subterms

TYPES = ["X, Y: random real", "Z: iid(1..3) of real", "F: filtration(0..2)"]
K = Var("k", INT)


def source(*lines, types=TYPES):
    return "\n  ".join(["claim c", *(f"let {each}" for each in types), *lines])


def claim(*lines, types=TYPES):
    return read_text(source(*lines, types=types)).claims[0]


def term(text):
    return plain(claim(f"define it = {text}", "show True").definitions[0][1])


@pytest.mark.parametrize(
    ("assumed", "verdict"),
    [
        ("abs(lam) > 1 or E(exp(lam*X)) <= 2", "unknown"),  # a Laplace law of small scale has no such tail
        ("not (abs(lam) <= 1 and E(exp(lam*X)) > 2)", "unknown"),
        ("abs(lam) <= P(X > 0) implies E(exp(lam*X)) <= 2", "unknown"),
        ("abs(lam) > 99 or E(exp(lam*X)) <= 2", "proved"),
    ],
)
def test_a_guarded_mean_is_finite_only_where_it_is_read(assumed, verdict):
    lines = [
        f"assume all({assumed} for lam in reals)",
        "show any(all(P(X >= t) <= C*exp(-50*t) for t in reals) for C in reals)",
        "proof",
        "  take C in reals with C == E(exp(50*X))",
        "  for t in reals",
        "    have P(X >= t) <= E(exp(50*X))*exp(-50*t)",
        "    have P(X >= t) <= C*exp(-50*t)",
    ]
    assert check(source(*lines, types=["X: random real"]), only="prove").verdict == verdict


@pytest.mark.parametrize(("body", "is_by_value"), [("E(X given Y) != c", False), ("E(exp(c*X) given Y) <= 2", True)])
def test_only_a_conditional_mean_that_moves_is_taken_value_by_value(body, is_by_value):
    goal = goal_of(claim(f"show all({body} for c in reals)").problem)
    assert is_call(goal.body, "le") == is_by_value


@pytest.mark.parametrize("assumed", ["known(Z[1], F[1])", "all(known(X + Z[t], F[t]) for t in 1..2)", "known(X, Z)"])
def test_an_independent_variable_is_not_assumed_known_from_others(assumed):
    with pytest.raises(InputError, match="`Z` is independent of all else"):
        claim(f"assume {assumed}", "show True")


@pytest.mark.parametrize("assumed", ["known(X - E(Z[1]), F[1])", "known(X*Z[1], [F[1], Z[1]])"])
def test_what_may_be_known(assumed):
    assert claim(f"assume {assumed}", "show True").hypotheses


@pytest.mark.parametrize(
    ("shown", "law", "outcome"),
    [
        ("E(X*Y) != 0", "pareto(1)", "undecided"),
        ("E(X*Y) != 0", "pareto(2)", "fails"),
        ("E(min(X, 2)*Y) != 0", "pareto(1)", "fails"),
    ],
)
def test_a_symmetric_factor_does_not_hide_an_infinite_mean(shown, law, outcome):
    made = claim(f"show {shown}", f"example X = {law}, Y = normal(0, 1)", types=TYPES[:1])
    assert judge(made.problem, made.examples[0].values).outcome == outcome


@pytest.mark.parametrize(("length", "outcome"), [(2, "holds"), (3, "excluded")])
def test_a_value_made_of_named_laws_has_the_declared_length(length, outcome):
    types = ["X: random real", "n: int", "W: random seq(1..n)"]
    example = f"example n = {length}, X = rademacher(), W = [X, X]"
    made = claim("assume E(X) == 0", "show len(W) == n", example, types=types)
    assert judge(made.problem, made.examples[0].values).outcome == outcome


def test_parameters_that_give_no_law_are_no_example():
    made = claim("show E(X) == 0", "example X = normal(0, -1)", types=["X: random real"])
    assert judge(made.problem, made.examples[0].values).outcome == "excluded"


def test_a_sequence_reads_beyond_its_range():
    third = term("Z[3]")
    beyond = app("index", Bind("seq", K, app("range", 1, 2), TRUE, app("index", third.args[0], K)), 3)
    algebra = Algebra()
    assert algebra.normal(beyond) is third
    assert algebra.formula(are_apart(beyond, third)) is not TRUE
    with pytest.raises(Refused):
        coarser(generated(beyond), generated(term("X")))


def test_a_sequence_is_opened_only_at_an_integer():
    entry = app("index", Bind("seq", K, app("range", 1, 2), TRUE, K), Num(Fraction(1, 2)))
    assert any(isinstance(part, Bind) for part in subterms(Algebra().normal(entry)))
