"""A tactic, search or guesser that lies costs no more than an open claim."""

from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from verify.audits import sharpness
from verify.budget import Budget
from verify.checker import decisions
from verify.checker.evidence import certified
from verify.checker.options import Options
from verify.checker.verdicts import progress
from verify.derive import answers
from verify.derive.guesses import Guess
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import evident, normal_form
from verify.kernel.numerics import computed
from verify.kernel.rates import rules
from verify.kernel.rates.constants import Split
from verify.kernel.rates.expansion import NoValue
from verify.kernel.signs import inferred_sign
from verify.kernel.statements import cite, demand
from verify.kernel.theorems import Refused, assume, tautology
from verify.language.library import shelf
from verify.language.logic import eq, lt
from verify.language.reading import read_expression, read_text
from verify.language.terms import INT, INTS, ONE, TRUE, ZERO, Bind, IllSorted, Num, Var, app
from verify.prover import Attempt, prove, rates
from verify.prover.rates.guide import RateGuide
from verify.results import Coverage
from verify.search import Catch

X, A, K = Var("x"), Var("a"), Var("k", INT)


def checked(*lines, only=None):
    (claim,) = read_text("\n  ".join(["claim sample", *lines])).claims
    *_, result = progress(claim, Options(only=only, timeout=60))
    return result


def rate(text):
    return read_expression(f"{text} as n -> oo", let=["n: int"]).problem


@pytest.mark.parametrize(
    "finding",
    [
        Catch("fails", {X: Num(2)}),  # it holds there
        Catch("fails", {X: Num(-1)}),  # the hypothesis does not
        Catch("undefined", {X: Num(2)}),
        Catch("fails", {X: TRUE}),
        Catch("fails", {X: X + 1}),
        Catch("fails", {}),
        Catch("fails"),
        Catch("none", coverage=Coverage(exhaustive=True)),
        Catch("none", coverage=Coverage(cases=10**6), satisfiable={X: Num(-1)}),
    ],
)
def test_the_search_is_not_believed(monkeypatch, finding):
    monkeypatch.setattr(decisions, "search", lambda *_: finding)
    assert checked("assume x > 0", "show x^3 > 0", only="search").verdict == "unknown"


def test_a_point_shows_what_the_evaluator_finds_there(monkeypatch):
    monkeypatch.setattr(decisions, "search", lambda *_: Catch("fails", {X: ZERO}))
    assert checked("show x/x == 1", only="search").verdict == "undefined"


def test_a_point_said_to_meet_the_hypotheses_does_not_hide_their_clash(monkeypatch):
    monkeypatch.setattr(decisions, "search", lambda *_: Catch("none", satisfiable={X: ONE}))
    assert checked("assume x > 0 and x < 0", "show x > 5").verdict == "vacuous"


def test_an_audit_does_not_believe_the_search_about_equality(monkeypatch):
    problem = read_expression("x^2 >= 2*x - 1").problem
    for value, found in (Num(5), None), (ONE, {X: ONE}):
        monkeypatch.setattr(sharpness, "search", lambda *_, value=value, **__: Catch("fails", {X: value}))
        assert sharpness.equality_point(problem, Budget.of(60)) == found


def test_a_rate_is_refuted_only_by_the_kernel_and_for_this_problem(monkeypatch):
    true, honest = rate("n == O(n^2)"), rates.rate_failure(rate("n^3 == O(n^2)"), Budget.of(60))
    forged = SimpleNamespace(problem=true, point=(), limit=true.limit, path=(), undefined=None)
    for lie in honest, replace(honest, refutation=forged):
        monkeypatch.setattr(rates, "rate_failure", lambda *_, lie=lie: lie)
        assert checked("let n: int", "show n == O(n^2) as n -> oo", only="search").verdict == "unknown"
    with pytest.raises(ValueError, match="seal"):
        replace(honest.refutation, problem=true)


def test_a_refutation_at_other_values_does_not_confirm_a_counterexample_line():
    problem = rate("n^a == O(n)")
    elsewhere = rates.rate_failure(problem, Budget.of(60), at={A: Num(2)}).refutation
    assert decisions.refutes(elsewhere, problem, {A: Num(2)})
    assert not decisions.refutes(elsewhere, problem, {A: ZERO})


def test_a_look_alike_rate_theorem_proves_nothing():
    false = rate("n^2 == O(n)")
    forged = SimpleNamespace(problem=false, uses=(), citations=frozenset())
    assert certified(Attempt(forged), false).theorem is None
    vacuous = rates.prove_rate(replace(false, hypotheses=(lt(1, 0),)), Budget.of(60)).theorem
    assert vacuous and not hasattr(rules.Analysis, "theorem")
    assert certified(Attempt(vacuous), false).theorem is None
    with pytest.raises(Refused):
        rules.always(replace(false, conclusion=lt(1, 0)), forged)


def raising(error):
    def lie(*_):
        raise error

    return lie


def spoiling(binder, setting):
    """Tries to have the kernel's own expansion take the sum for 0."""
    with suppress(AttributeError):
        setting.case.decided[lt(0, A)] = False
    with suppress(AttributeError):
        setting.decided += ((lt(0, A), False),)
    return []


@pytest.mark.parametrize(
    "lies",
    [
        {"prove": raising(NoValue(ONE))},
        {"prove": raising(Split(lt(0, 1 / (A - A))))},
        {"pieces": raising(Split(lt(0, 1 / (A - A))))},
        {"pieces": raising(NoValue(ONE))},
        {"pieces": spoiling},
    ],
)
def test_a_guide_cannot_steer_the_expansion(lies):
    problem = read_expression("a*n == O(1) as n -> oo", ["sum(a*j/n for j in 1..n) > 1"], ["n: int"]).problem
    guide = RateGuide(problem, Budget.of(60))
    vars(guide).update(lies)
    assert rules.by_expansion(problem, guide)[0] is None


def test_a_claim_is_cited_only_as_it_stands():
    false = read_expression("1 < 0")
    disguised = replace(false, name=shelf("bounds.md")[0].name, place=shelf("bounds.md")[0].place)
    for claim in false, disguised:
        theorem = tautology(demand(false.conclusion.formula), cite(claim, {}))
        assert certified(Attempt(theorem), false.problem).theorem is None
        assert certified(Attempt(theorem), false.problem, [claim]).cites == (claim.key,)


def test_what_a_proof_uses_is_read_off_its_theorem():
    problem = read_expression("x > 0", ["y > 0", "x > 1"]).problem
    assert certified(replace(prove(problem, Budget.of(60)), uses=(0,)), problem).uses == (1,)


@pytest.mark.parametrize("value", [Num(3), Num(2), TRUE])
def test_a_closed_form_is_not_believed(monkeypatch, value):
    monkeypatch.setitem(answers._GUESSERS, "solving", lambda *_: iter([Guess(value, ())]))
    monkeypatch.setattr(answers, "search", lambda *_, **__: Catch("none"))
    monkeypatch.setattr(answers, "attempt", lambda *_: Attempt(tautology(TRUE)))
    result = checked("derive x solving x^2 == 4", "show x > 0")
    assert result.verdict in ("tested", "unknown") and not any(each.certified for each in result.derived)


def test_no_sum_over_all_the_integers_is_computed():
    with pytest.raises(IllSorted):
        computed(eq(Bind("sum", K, INTS, TRUE, app("if", eq(K, 0), 1, 0)), 0))


def test_what_the_algebra_hands_out_cannot_be_changed():
    algebra = Algebra()
    poly = algebra.value(X + 1)
    changes = [
        lambda: poly.terms.clear(),
        lambda: poly.atoms.clear(),
        lambda: poly.ordered.pop(),
        lambda: setattr(poly, "terms", {}),
        lambda: setattr(poly, "term", ZERO),
        lambda: setattr(poly.term, "args", (ZERO, ZERO)),
        lambda: setattr(algebra, "normal", lambda term: ZERO),
        lambda: setattr(assume(TRUE), "hypotheses", frozenset()),
    ]
    for change in changes:
        with pytest.raises(AttributeError):
            change()
    assert normal_form(algebra, X + 1).conclusion is eq(X + 1, X + 1)


def test_a_look_alike_algebra_or_sign_is_refused():
    careless = SimpleNamespace(formula=lambda term: TRUE, normal=lambda term: TRUE)
    forged = SimpleNamespace(conclusion=lt(0, X))
    for misuse in (
        lambda: evident(careless, lt(1, 0)),
        lambda: normal_form(careless, lt(1, 0)),
        lambda: type("Careless", (Algebra,), {}),
        lambda: inferred_sign(careless, X, X),
        lambda: Algebra.knowing([assume(lt(0, Var("_1")))]),
        lambda: Algebra(parent=careless),
        lambda: Algebra(lambda atom: forged).value(app("abs", X)),
        lambda: Algebra().rewrite(SimpleNamespace(conclusion=eq(X, 0))),
    ):
        with pytest.raises(Refused):
            misuse()
