"""Wrong uses of the rules. The kernel refuses each, or else grants only what is true."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest
from problems import problem
from semantics import A, formula, is_true, k, n, term, x, y

from verify.budget import Budget
from verify.evaluate.exact import truth
from verify.kernel import sums
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident, normal_form
from verify.kernel.binders import attained, choose, congruence, induction, instance, release
from verify.kernel.calculus import mean_value
from verify.kernel.derivations import Escape, obligations
from verify.kernel.laws import law
from verify.kernel.numerics import computed, enclosure, positive_on
from verify.kernel.outcomes import OUTCOMES
from verify.kernel.statements import certifies, cite, demand, premises
from verify.kernel.theorems import Refused, Theorem, assume, discharge, explained, instantiate, tautology
from verify.language.claims import Limit
from verify.language.logic import eq, exists, forall, le, lt
from verify.language.reading import read_expression, read_text
from verify.language.terms import BOOL, FALSE, INT, INTS, ONE, REALS, TRUE, ZERO, Bind, IllSorted, Num, Sort, Var, app

HALF = Num(Fraction(1, 2))
SOME_POSITIVE = exists(x, REALS, lt(0, x))
UNIT_BOX = {x: (Fraction(0), Fraction(1))}
RECORD = {"hypotheses": frozenset(), "conclusion": FALSE, "citations": frozenset(), "account": ()}


class Impostor(Theorem):
    def __init__(self):
        for name, value in RECORD.items():
            object.__setattr__(self, name, value)


def test_a_theorem_cannot_be_made_or_changed():
    with pytest.raises(Refused):
        Theorem(object(), *RECORD.values())
    with pytest.raises(AttributeError):
        assume(FALSE).hypotheses = frozenset()
    with pytest.raises(TypeError):
        replace(assume(FALSE), hypotheses=frozenset())


@pytest.mark.parametrize("forged", [SimpleNamespace(**RECORD), Impostor()])
@pytest.mark.parametrize(
    "use",
    [
        lambda forged: tautology(FALSE, forged),
        lambda forged: discharge(forged, TRUE),
        lambda forged: explained(forged, "by magic"),
        lambda forged: instantiate(forged, {}),
        lambda forged: evident(Algebra(), FALSE, [forged]),
        lambda forged: certifies(forged, problem("show False")),
    ],
)
def test_a_look_alike_is_no_theorem(use, forged):
    with pytest.raises(Refused):
        use(forged)


def _assuming_too(theorem, hypothesis):
    return tautology(theorem.conclusion, theorem, assume(hypothesis))


def _derivation_escaping(escape):
    claim = read_text("claim c\n  derive least C such that all(x <= C for x in reals)\n  show C == 0").claims[0]
    return obligations(claim.problem, claim.derivations[0], ZERO, escape)


REFUSED = {
    "a converse": lambda: tautology(lt(0, x), assume(le(0, x))),
    "a sign of another atom": lambda: normal_form(Algebra(lambda _: assume(lt(0, y))), term("abs(x)")),
    "a theorem that is no sign": lambda: normal_form(Algebra(lambda _: tautology(TRUE)), term("x/x")),
    "rewriting by an inequality": lambda: Algebra().rewrite(assume(le(x, y))),
    "rewriting a bound variable": lambda: Algebra().rewrite(assume(eq(Var("_1", n.sort), 0))),
    "a real for an int": lambda: instantiate(assume(le(0, n)), {n: HALF}),
    "a quotient for an int": lambda: instantiate(assume(le(0, n)), {n: k / 2}),
    "a negative power for an int": lambda: instantiate(assume(le(0, n)), {n: k**-1}),
    "a formula for a number": lambda: instantiate(assume(le(0, x)), {x: TRUE}),
    "a number for a formula": lambda: instantiate(assume(TRUE), {Var("p", BOOL): ONE}),
    "formulas for numbers": lambda: instantiate(assume(TRUE), {A: app("list", TRUE)}),
    "all integers for a finite set": lambda: instantiate(assume(TRUE), {Var("G", Sort("set", item=INT)): INTS}),
    "another probability space": lambda: instantiate(assume(TRUE), {OUTCOMES: app("set", 1)}),
    "assuming a number": lambda: assume(ONE),
    "a law of formulas": lambda: law("exp", TRUE),
    "a witness in the conclusion": lambda: release(choose(SOME_POSITIVE, y), SOME_POSITIVE, y),
    "a witness in a hypothesis": lambda: release(
        _assuming_too(tautology(TRUE, choose(SOME_POSITIVE, y)), lt(y, 0)), SOME_POSITIVE, y
    ),
    "a witness in its own binder": lambda: release(
        tautology(TRUE, choose(above := exists(x, REALS, lt(y, x)), y)), above, y
    ),
    "an int as a real witness": lambda: choose(SOME_POSITIVE, n),
    "a witness of a sum": lambda: choose(term("sum(k for k in 1..3)"), k),
    "a number for a bound sequence": lambda: instance(forall(A, REALS, TRUE), ONE),
    "an instance of a sum": lambda: instance(term("sum(k for k in 1..3)"), ONE),
    "the least real": lambda: instance(Bind("min", x, REALS, TRUE, x), ZERO),
    "the least of an image": lambda: instance(Bind("min", x, Bind("set", y, REALS, TRUE, y), TRUE, x), ZERO),
    "the greatest integer": lambda: attained(Bind("max", k, app("if", TRUE, INTS, INTS), TRUE, k)),
    "an infinite sum": lambda: sums.taken_out(Bind("sum", k, INTS, TRUE, ONE), ZERO),
    "induction over the reals": lambda: induction(forall(x, REALS, eq(x, 0), le(0, x)), ZERO),
    "induction for an any": lambda: induction(exists(k, INTS, FALSE), ZERO),
    "equal formulas as numbers": lambda: congruence(le(0, x), {x: (TRUE, FALSE)}),
    "a mean value over the integers": lambda: mean_value(n * n, n, ZERO, ONE),
    "a mean value across a jump": lambda: mean_value(term("floor(x)"), x, ZERO, ONE),
    "citing with a set for a sequence": lambda: cite(
        read_expression("A[1] == A[1]", let=["A: seq(1..3)"]), {A: app("set", 1)}
    ),
    "an escape with a variable of its own": lambda: _derivation_escaping(Escape((term("A[1]"),))),
    "an escape by integers to 0": lambda: _derivation_escaping(Escape((1 / n,), Limit(n, "0+"))),
}


@pytest.mark.parametrize("misuse", REFUSED)
def test_a_misuse_is_refused(misuse):
    with pytest.raises((Refused, IllSorted)):
        REFUSED[misuse]()


def test_an_arbitrary_variable_is_released():
    assert release(tautology(TRUE, choose(SOME_POSITIVE, y)), SOME_POSITIVE, y).hypotheses == set()


def test_instantiation_reaches_the_hypotheses():
    assert instantiate(assume(lt(0, x)), {x: -ONE}).hypotheses == {lt(0, -ONE)}


def test_an_oracle_that_assumes_a_sign_is_held_to_it():
    theorem = evident(Algebra(lambda atom: assume(lt(0, atom))), formula("x/x == 1"))
    assert theorem.hypotheses == {lt(0, x)}


def test_an_int_variable_takes_no_fraction():
    assert is_true(instance(forall(k, app("range", 0, 1), FALSE), HALF).conclusion.parts[1], {})


@pytest.mark.parametrize(
    ("text", "regular"),
    [("1/x", False), ("x^(-2)", False), ("abs(x)", False), ("sqrt(x^2)", False), ("log(x^2)", False), ("x^3", True)],
)
def test_the_mean_value_theorem_asks_about_every_point_between(text, regular):
    conditions = mean_value(term(text), x, -ONE, ONE).conclusion.parts[0].args
    at_zero = [instance(condition, ZERO).conclusion.parts[1] for condition in conditions]
    assert all(truth(condition, {}) for condition in at_zero) == regular


@pytest.mark.parametrize("ends", [(ZERO, ONE), (-ONE, ZERO)])
def test_the_mean_value_theorem_asks_for_continuity_at_each_end(ends):
    continuous, _ = mean_value(1 / x, x, *ends).conclusion.parts[0].args
    assert not truth(instance(continuous, ZERO).conclusion.parts[1], {})


def test_the_mean_value_does_not_capture_an_end():
    somewhere = mean_value(x * x, x, x, x + 1).conclusion.parts[1].parts[1]
    assert somewhere.var is not x and x in somewhere.free


@pytest.mark.parametrize(
    "statement",
    [
        *map(formula, ["0*(1/0) == 0", "sqrt(-1) >= 0", "x == x", "sqrt(2)^2 < 2", "1/3 == 0.3333333333333333"]),
        Num(2),
    ],
)
def test_evaluation_grants_nothing_false_undefined_or_ill_typed(statement):
    assert computed(statement) is None


def test_an_enclosure_holds_its_constant():
    for text in ("pi", "-exp(50)", "log(2)/3", "1/3", "sqrt(2) - 1.41421356237"):
        assert truth(enclosure(term(text), 24).conclusion, {})
    assert enclosure(term("log(0)"), 24) is None
    assert enclosure(TRUE, 24) is None


@pytest.mark.parametrize(
    ("text", "positive"),
    [("x^2 - x + 0.26", True), ("x^2 - x + 0.25", False), ("(x - 1/3)^2", False), ("x", False), ("1 + 1/x", False)],
)
def test_positive_on_a_box(text, positive):
    assert bool(positive_on(term(text), UNIT_BOX, 400, Budget.of(60))) == positive


def test_a_box_says_nothing_of_what_is_outside_it():
    theorem = positive_on(term("(x + 0.1)*(1.1 - x)"), UNIT_BOX, 400, Budget.of(60))
    assert all(truth(theorem.conclusion, {x: Num(outside)}) for outside in (-1, 2))


@pytest.mark.parametrize("text", ["all(k > 0 for k in 1..3)", "sum(k for k in 1..3) == 6", "[k > 1 for k in 1..3][2]"])
def test_evaluation_grants_what_is_true(text):
    assert computed(formula(text)).conclusion is formula(text)


def test_an_oracle_is_not_believed_about_a_bound_variable():
    credulous = Algebra(lambda atom: assume(lt(0, atom)))
    assert evident(credulous, formula("all(abs(x) == x for x in reals)")) is None


def test_only_the_very_problem_is_certified():
    stated = problem("assume x > 0 and y > 0; show x > 0")
    theorem = tautology(demand(stated.conclusion), *map(assume, premises(stated)))
    assert certifies(theorem, stated)
    assert not certifies(_assuming_too(theorem, lt(y, x)), stated)
    assert not certifies(theorem, replace(stated, hypotheses=()))
    assert not certifies(theorem, replace(stated, conclusion=lt(1, x)))
    assert not certifies(theorem, replace(stated, limit=Limit(x, "oo")))


def test_a_conclusion_is_not_certified_without_its_definedness():
    stated = problem("show 0*(1/x) == 0")
    assert not certifies(evident(Algebra(), stated.conclusion), stated)


def test_a_citation_stays_on_the_record():
    claim = read_expression("False")
    theorem = explained(instantiate(discharge(tautology(FALSE, cite(claim, {})), TRUE), {x: ONE}), "by a false claim")
    assert theorem.cites == {claim.key}


def test_citing_an_integer_claim_at_a_real_asks_for_an_integer():
    claim = read_expression("n^2 >= n", let=["n: int"])
    assert truth(cite(claim, {n: HALF}).conclusion, {})
