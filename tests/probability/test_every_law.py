"""What holds for finite laws alone is not proved, and the rules for moments hold for heavy tails."""

from fractions import Fraction
from itertools import product

import pytest

from verify import check
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident
from verify.kernel.binders import choose, release
from verify.kernel.chance import exchange, independence, independent_product, null_mean, positivity
from verify.kernel.finite_laws import finite_laws_suffice
from verify.kernel.integrability import composed, dominated, is_measurable, weighs
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOME, OUTCOMES, copies, indicator, integrable, mean
from verify.kernel.statements import certifies, cite
from verify.kernel.theorems import Refused, assume, discharge, instantiate, paid, tautology
from verify.language.logic import conjuncts, eq, forall, le
from verify.language.reading import read_text
from verify.language.terms import INT, ONE, REALS, TRUE, Bind, IllSorted, Num, Var, app

TYPES = ["X, Y: random real", "Z: iid(1..2) of real", "N: random int"]


def claim(*lines):
    return read_text("\n  ".join(["claim c", *(f"let {each}" for each in TYPES), *lines])).claims[0]


def term(text):
    return plain(claim(f"define it = {text}", "show True").definitions[0][1])


X, c = term("X"), Var("c")

ONLY_FOR_FINITE_LAWS = {
    "an exponential tail": """
  show any(all(P(X >= t) <= C*exp(-t) for t in reals) for C in reals)
  proof
    take C in reals with C == E(exp(X))
    for t in reals
      have P(X >= t) <= E(exp(X))*exp(-t)
      have P(X >= t) <= C*exp(-t)""",
    "a second moment": """
  show any(all(t^2*P(X >= t) <= C for t in reals if t > 0) for C in reals)
  proof
    take C in reals with C == E(X^2)
    for t in reals if t > 0
      have t^2*P(X >= t) <= E(X^2)
      have t^2*P(X >= t) <= C""",
    "an atom": """
  assume all(P(X == c) == 0 for c in reals)
  show E(X) == 7
  proof
    take c in reals with c == X
    have P(X == c) == 0""",
    "sure events together": """
  assume all(P(X != c) == 1 for c in reals)
  show E(X) == 7
  proof
    take c in reals with c == X
    have P(X != c) == 1""",
    "a cited lemma": """
  show any(all(t*P(abs(X) >= t) <= C for t in reals if t > 0) for C in reals)
  proof
    take C in reals with C == E(abs(X))
    for t in reals if t > 0
      have P(abs(X) >= t) <= E(abs(X))/t by markov(X = abs(X))
      have t*P(abs(X) >= t) <= C""",
}


@pytest.mark.parametrize("name", ONLY_FOR_FINITE_LAWS)
def test_a_proof_that_needs_a_finite_law_is_not_accepted(name):
    result = check("use probability\nclaim c\n  let X: random real" + ONLY_FOR_FINITE_LAWS[name], only="prove")
    assert result.verdict == "unknown"


def test_the_same_proof_stands_once_the_mean_is_written():
    proof = ONLY_FOR_FINITE_LAWS["an exponential tail"]
    assert check("claim c\n  let X: random real\n  assume E(exp(X)) <= 2" + proof, only="prove").verdict == "proved"


@pytest.mark.parametrize(
    ("formula", "suffice"),
    [
        ("E(X*Y) <= Var(X)", True),
        ("all(P(X > t) <= 1/t for t in reals if t > 0)", True),
        ("all(X <= t or X > t for t in reals)", True),
        ("sum(E(X^k) for k in 1..9) > 0", True),
        ("any(P(X == t) > 0 for t in reals)", False),
        ("not all(P(N == k) > 0 for k in ints)", False),
        ("any(sum(P(N == k) for k in -n..n) == 1 for n in ints)", False),
        ("all(X != t or P(X == t) > 0 for t in reals)", False),
        ("all(P(X == t) > 0 for t in {X})", False),
        ("E(sum(1/P(N == k) for k in N..N)) > 0", False),
        ("P(Z[1] == Z[2]) > 0", False),
    ],
)
def test_finite_laws_suffice_only_for_finitely_many_means(formula, suffice):
    assert finite_laws_suffice(claim(f"show {formula}").problem) == suffice


def test_a_hypothesis_for_all_reals_has_infinitely_many_means():
    assert not finite_laws_suffice(claim("assume all(P(X > t) > 0 for t in reals)", "show False").problem)


@pytest.mark.parametrize("op", ["max", "argmax", "sum", "set"])
def test_the_outcomes_cannot_be_gone_through(op):
    with pytest.raises(IllSorted):
        Bind(op, OUTCOME, OUTCOMES, TRUE, X)


def test_probability_one_means_surely_only_for_countably_many_events():
    assert OUTCOMES in term("all(P(N != k) == 1 for k in ints)").free
    assert OUTCOMES not in term("all(P(X != t) == 1 for t in reals)").free
    assert OUTCOMES not in term("all(all(P(X != t + k) == 1 for k in 1..2) for t in reals)").free


def test_each_rule_beyond_linearity_owes_integrability():
    first, second = term("Z[1]"), term("Z[2]")
    assert positivity(X).debts == {integrable(X)}
    assert null_mean(indicator(eq(X, c))).debts == {integrable(indicator(eq(X, c))), app("fixed", c)}
    assert independence(first, X).debts == {integrable(first), integrable(X)}
    assert exchange(first, first.parts[0].parts[0], ONE, Num(2)).debts == {integrable(second)}
    (debt,) = independent_product(term("prod(Z[i] for i in 1..2)")).debts
    assert debt.body.op == "finite_mean"


def test_a_citation_owes_the_means_that_the_claim_writes():
    cited = claim("show Var(X) >= 0")
    assert cite(cited, {cited.variables[0]: term("exp(Y)")}).debts >= {integrable(term("exp(Y)"))}


def test_a_debt_follows_its_variable():
    theorem = positivity(X * c)
    assert instantiate(theorem, {c: ONE}).debts == {integrable(X * ONE)}
    every = forall(c, REALS, theorem.conclusion)
    general = release(tautology(every, theorem, choose(every, c)), every, c)
    assert general.debts == {forall(c, REALS, integrable(X * c))}
    assert all(debt.parts[0] is le(0, c) for debt in discharge(theorem, le(0, c)).debts)


def test_a_theorem_with_a_debt_proves_nothing():
    problem = claim("show E(X^2) == E(X^2)").problem
    sound = evident(Algebra(), term("E(X^2) == E(X^2)"))
    owing = tautology(sound.conclusion, sound, positivity(X**4))
    assert certifies(sound, problem) and not certifies(owing, problem)
    assert not certifies(paid(owing, assume(integrable(X**4))), problem)
    assert paid(owing, tautology(TRUE)).debts == owing.debts


def growth(part):
    """The least g such that the size of the term is at most about `X^g`, for a large positive X."""
    if OUTCOME not in part.free or part is X:
        return Fraction(part is X)
    if part.op == "pow":
        return growth(part.args[0]) * part.args[1].value
    if part.op == "exp":
        return 99 * growth(part.args[0])
    sizes = [growth(arg) for arg in part.args]
    return sum(sizes) if part.op == "mul" else max(sizes)


def holds_for_a_pareto_law(formula, shape):
    return all(
        growth(part.body) < shape if part.op == "finite_mean" else not growth(part.body) for part in conjuncts(formula)
    )


@pytest.mark.parametrize("text", ["X + X^2", "X*X^2", "X^3", "X^2/3", "max(X, 1)", "abs(X^2)", "exp(X)", "(X^2)^2"])
def test_moments_compose_as_they_do_for_a_pareto_law(text):
    weights, granted = [Fraction(k, 6) for k in range(7)], 0
    for weight, share, shape in product(weights, weights, [Fraction(k, 2) for k in range(1, 26, 2)]):
        if share <= weight:
            needed, shown = composed(term(text), weight, share).conclusion.parts
            granted += holds_for_a_pareto_law(needed, shape)
            assert holds_for_a_pareto_law(shown, shape) or not holds_for_a_pareto_law(needed, shape)
    assert granted or text == "exp(X)"


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: composed(1 / X, Fraction(1)),
        lambda: composed(app("log", X), Fraction(1)),
        lambda: composed(term("sum(1 for k in 1..N)"), Fraction(1)),
        lambda: composed(X * X, Fraction(1), Fraction(2)),
        lambda: dominated(X, X, Fraction(1, 2), Fraction(1)),
    ],
)
def test_a_moment_that_may_be_infinite_is_refused(misuse):
    with pytest.raises(Refused):
        misuse()


def test_a_mean_at_a_random_real_parameter_is_not_taken_to_be_measurable():
    k = Var("k", INT)
    at_real, at_integer = (
        instantiate(assume(le(0, mean(X * var))), {var: value}) for var, value in [(c, X), (k, term("N"))]
    )
    assert not is_measurable(at_real.conclusion) and is_measurable(at_integer.conclusion)


def test_a_debt_is_shown_in_the_claims_notation():
    assert [str(weighs(X, Fraction(weight))) for weight in ("1", "1/2", "0")] == [
        "E(abs(X)) < oo",
        "E(abs(X)^2) < oo",
        "bounded(X)",
    ]
    assert str(app("in", ONE, copies(Var("Z")))) == "1 in indices(Z)"
