"""The kernel's rate rules refuse wrong proposals, and its series agree with exact values far out."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from verify.budget import Budget
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth, value
from verify.kernel.rates.constants import Region, Unsettled
from verify.kernel.rates.expansion import Expansion, NoValue
from verify.kernel.rates.rules import Path, always, by_constant, by_expansion, failure, weakened
from verify.kernel.rates.series import Scale
from verify.kernel.rates.sums import Piece
from verify.kernel.statements import certifies, demand
from verify.kernel.theorems import Refused, assume, tautology
from verify.language.claims import Limit
from verify.language.definedness import Unsupported
from verify.language.logic import le
from verify.language.reading import read_expression
from verify.language.terms import INT, ONE, ZERO, Num, Sort, Var, app
from verify.prover.rates.guide import RateGuide
from verify.prover.rates.leading_terms import monomial_term

N, K, Y = Var("n", INT), Var("k", INT), Var("y")
RANDOM = Var("X", Sort("real", chance="random"))


def problem(text, *given, uniform=""):
    return read_expression(f"{text} as n -> oo {uniform and 'uniformly in ' + uniform}", given, ["n: int"]).problem


def guide(claim, **lies):
    made = RateGuide(claim, Budget.of(120))
    vars(made).update(lies)
    return made


@pytest.mark.parametrize(
    ("text", "lies"),
    [
        ("n^a == O(n)", {"prove": lambda asked: assume(demand(asked.conclusion))}),
        ("sum(1/j for j in 1..n) == O(1)", {"primitives": lambda f, far: [(ZERO, 1 / far.limit.var)]}),
        ("sum(1/j for j in 1..n) == O(1)", {"primitives": lambda f, far: [(ZERO, Num(-1) ** far.limit.var)]}),
        ("sum(1/j for j in 1..n) == Omega(n)", {"primitives": lambda f, far: [(far.limit.var, ONE)]}),
        ("sum(j/n for j in 1..n) == O(1)", {"pieces": lambda *_: [[Piece(N, (), ((1 / N, ONE),))]]}),
        ("sum(j/n for j in 1..n) == O(1)", {"pieces": lambda *_: [[Piece(ONE, (), ((ONE, ONE),))]]}),
        ("sum(j/n^2 for j in 1..n) == Omega(n)", {"pieces": lambda *_: [[Piece(N, ((ONE, ONE),), ((Num(2), ONE),))]]}),
        (
            "sum(j/n for j in 1..n) == Omega(n^5)",
            {"pieces": lambda *_: [[Piece(2 * N, (), ((Num(2), ONE),)), Piece(N, *[((-(N**5), ONE),)] * 2)]]},
        ),
        ("sum(n/j for j in 1..n) == O(n)", {"pieces": lambda binder, _: [[Piece(N, *[((binder.body, ONE),)] * 2)]]}),
        ("sum(n/j for j in 1..n) == O(n)", {"pieces": lambda binder, _: [[Piece(N, *[((ONE, binder.body),)] * 2)]]}),
        ("sum(j/n for j in 1..n) == O(1)", {"pieces": lambda *_: [[]]}),
        ("min(j/n for j in 1..n) == Omega(1)", {"least": lambda *_: [(N, ONE)]}),
        ("min(1/j for j in 1..n) == O(1/n^2)", {"least": lambda *_: [(N**2, ZERO)]}),
        ("min(j/n for j in 1..n) == O(1/n^2)", {"least": lambda *_: [(ZERO, ZERO)]}),
        ("min((2*j - 1)^2/n for j in 0..n) == O(1/n^2)", {"least": lambda *_: [(Num(Fraction(1, 2)), ZERO)]}),
    ],
)
def test_a_lying_guide_proves_nothing(text, lies):
    claim = problem(text)
    assert by_expansion(claim, guide(claim, **lies))[0] is None


@pytest.mark.parametrize(("constant", "late"), [(Y, ()), (N, ()), (RANDOM, ()), (ONE, (le(Y, N),))])
def test_a_constant_or_threshold_may_not_move(constant, late):
    claim = problem("y/n == O(1)", "y >= 0", uniform="y")
    claim = replace(claim, variables=(*claim.variables, RANDOM))
    with pytest.raises(Refused):
        by_constant(claim, constant, late, guide(claim))


@pytest.mark.parametrize(
    ("text", "proved"),
    [
        ("y*n == Theta(n)", False),
        ("n/y == Theta(n)", False),
        ("1/y == O(1) and y == O(1)", False),
        ("y == O(1) and 1/y == O(1)", False),
        ("n + n/y == Theta(n) and y == Omega(1)", True),
    ],
)
def test_a_constant_must_serve_each_direction_and_each_part(text, proved):
    claim = problem(text, "y >= 1", uniform="y")
    assert bool(by_constant(claim, Num(5), (), guide(claim))) is proved


def test_a_path_must_give_each_uniform_variable_a_value_of_its_type():
    claim = read_expression("sin(pi*k) == 0 as n -> oo uniformly in k", let=["k: int"]).problem
    assert failure(claim, {}, Path(replace(claim.limit, uniform=()), {K: Num(Fraction(1, 2))}), guide(claim)) is None


def test_a_threshold_must_hold_far_enough_out():
    claim = problem("n == O(1)", "n > 0")
    assert by_constant(claim, Num(5), (le(N, 5),), guide(claim)) is None


def test_a_little_o_is_not_settled_by_one_constant():
    claim = problem("n == o(n)")
    assert by_constant(claim, Num(5), (), guide(claim)) is None


@pytest.mark.parametrize("text", ["not 2*n == O(n)", "2*n == O(n) implies n < 0"])
def test_a_denied_rate_is_not_written_out(text):
    claim = problem(text, "n > 0")
    with pytest.raises(Unsupported):
        by_constant(claim, ONE, (), guide(claim))


@pytest.mark.parametrize(
    ("text", "course"),
    [("1/n == o(1)", ONE), ("1/n == o(1)", 1 / K), ("n > 0", -K), ("sin(pi*n) == 0", K + Fraction(1, 2))],
)
def test_a_path_must_reach_the_limit_through_values_of_the_right_type(text, course):
    claim = problem(text)
    assert failure(claim, {}, Path(Limit(K, "oo"), {N: course}), guide(claim)) is None


def test_a_lemma_may_be_assumed_only_if_it_holds_far_enough_out():
    lemma = problem("n^y > n", "y > 1")
    main = replace(lemma, conclusion=le(1, 2 * Y))
    helped = replace(main, hypotheses=(*main.hypotheses, lemma.conclusion))
    proved, other = (by_expansion(each, guide(each))[0] for each in (lemma, helped))
    rule = weakened(main, (lemma.conclusion,))
    assert certifies(tautology(rule.conclusion.parts[1], rule, proved, other), main)
    with pytest.raises(Refused):
        tautology(rule.conclusion.parts[1], rule, other)


def test_a_rate_is_not_assumed_as_a_lemma():
    with pytest.raises(Refused):
        weakened(problem("n > 0"), (problem("1/n == o(1)").conclusion,))


def test_what_is_assumed_of_one_value_does_not_hold_far_enough_out():
    claim = problem("n <= 5")
    with pytest.raises(Refused):
        always(claim, assume(claim.conclusion))


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([N, N, 1 / N, 1 / N, ONE, Num(2), Num(-1), Num(Fraction(1, 2))])
    op = rng.choice(["add", "sub", "sub", "mul", "div", "pow", "min", "max"])
    if rng.random() < 0.55:
        return app(op, random_term(rng, depth - 1), random_term(rng, rng.randrange(depth)))
    op = rng.choice(["exp", "log", "sqrt", "abs", "neg", "sin", "cos", "arctan", "tanh", "floor", "ceil", "factorial"])
    return app(op, random_term(rng, depth - 1))


def test_what_a_series_leaves_out_is_of_the_order_of_its_error():
    rng, checked, far = Random(1), 0, {N: Num(10**40 + 1)}
    for _ in range(1500):
        term, case = random_term(rng, rng.randint(1, 3)), Region((), (), {}, lambda *_: False)
        expansion = Expansion(Scale(case, rng.choice([1, 2, 4]), Budget.of(120)), Limit(N, "oo"))
        try:
            series = expansion.series(term)
            kept = sum((case.term(constant) * monomial_term(size, expansion) for constant, size in series.terms), ZERO)
            error = ZERO if series.error is None else monomial_term(series.error, expansion)
            assert truth(le(app("abs", term - kept), 1000 * error), far), term
            checked += 1
        except NoValue:
            with pytest.raises((Undefined, Undecided)):
                value(term, far)
        except (Unsettled, Undecided):
            continue
    assert checked > 900
