import pytest

from verify.budget import Budget
from verify.checker import check
from verify.checker.options import Options
from verify.derive import answers, resolve
from verify.derive.certificates import attempt
from verify.derive.guesses import Guess
from verify.derive.powers import power_argument
from verify.kernel.derivations import obligations
from verify.language.reading import read_term, read_text
from verify.prover import Attempt
from verify.prover.interrupting import within

GENEROUS = 60


def claim_of(*lines):
    return read_text("\n  ".join(["claim sample", *lines])).claims[0]


def derived(assume, derivation, let=()):
    lines = [*(f"let {each}" for each in let), f"assume {assume}", f"derive {derivation}", "show True"]
    return resolve(claim_of(*lines), Budget.of(GENEROUS))


@pytest.mark.parametrize(
    ("assume", "derivation", "expected"),
    [
        ("r > 0 and q > 0 and n >= 1", "x solving x^(2*r) == x^(-q)/n where x > 0", "n^(-1/(2*r + q))"),
        ("r > 0 and q > 0 and n >= 1", "x minimizing x^(2*r) + x^(-q)/n where x > 0", "(q/(2*r*n))^(1/(2*r + q))"),
        (
            "q >= 1 and alpha > 0",
            "least K such that all(g^alpha <= K*m^alpha for m in reals for g in reals if 0 < m <= g <= q*m)",
            "q^alpha",
        ),
        (
            "v > 0 and t > 0 and m > 0",
            "least C such that all(sqrt(2*v*x*t/m) <= x/2 + C for x in reals if x >= 0)",
            "v*t/m",
        ),
        ("a > 0 and b > 0 and n >= 1", "h minimizing a*h^4 + b/(n*h) where h > 0", "(b/(4*a*n))^(1/5)"),
        ("n >= 1 and d >= 1", "k minimizing 1/k + (k/n)^(2/d) where k > 0", "n^(2/(d + 2))*(d/2)^(d/(d + 2))"),
        ("N >= 2 and T >= 1", "eta minimizing log(N)/eta + eta*T/8 where eta > 0", "sqrt(8*log(N)/T)"),
        ("a > 0 and b > 0 and L > 0", "x minimizing a/x + b*x where 0 < x <= 1/L", "min(sqrt(a/b), 1/L)"),
        ("0 < mu < L", "x minimizing max(abs(1 - x*mu), abs(1 - x*L))", "2/(mu + L)"),
        ("t > 0 and s > 0", "x minimizing exp(-x*t + x^2*s^2/2) where x > 0", "t/s^2"),
        ("0 < p < a < 1", "x maximizing x*a - log(1 - p + p*exp(x))", "log(a*(1 - p)/(p*(1 - a)))"),
        ("u > 0", "least C such that all(a*b <= u*a^2 + C*b^2 for a in reals for b in reals)", "1/(4*u)"),
        (
            "p > 1 and y > 0",
            "least C such that all(x*y <= x^p/p + C for x in reals if x >= 0)",
            "y^(p/(p - 1))*(p - 1)/p",
        ),
        ("True", "greatest c such that all(1 - exp(-x) >= c*x for x in reals if 0 <= x <= 1)", "1 - 1/e"),
        ("True", "least C such that all(log(1 + x) <= C*x for x in reals if x >= 0)", "1"),
        ("True", "greatest c such that all((n + 1)/n >= c for n in ints if n >= 1)", "1"),
        ("a < b", "least C such that all(x^2 <= C for x in reals if a <= x <= b)", "max(a^2, b^2)"),
        ("u > 0 and 0 < delta < 1", "least n such that 2*exp(-2*n*u^2) <= delta", "log(2/delta)/(2*u^2)"),
        ("True", "least K such that all(any(g >= m and g <= K*m for g in {1, 2, 4, 8}) for m in 1..8)", "8/5"),
        ("True", "g minimizing 16/g + g where g in {1, 2, 5, 8}", "5"),
        ("True", "x solving x^3 == a", "-(-a)^(1/3) if a < 0 else a^(1/3)"),
        ("u > 0", "x minimizing (x - y)^2/2 + u*abs(x)", "y - u if y - u > 0 else y + u if y + u < 0 else 0"),
    ],
)
def test_the_closed_form_is_found_and_certified(assume, derivation, expected):
    resolved = derived(assume, derivation)
    assert (resolved.derived[0].value.text, resolved.certified) == (expected, True)


@pytest.mark.parametrize(
    ("let", "assume", "derivation", "expected"),
    [
        (["m: int"], "True", "m minimizing 17/m + m where m >= 1", "4"),
        (["n: int"], "u > 0", "least n such that 1/n <= u where n > 0", "ceil(1/u)"),
        (["X: random real"], "True", "c minimizing E((X - c)^2)", "E(X)"),
        (
            ["n: int", "x: seq(1..n)"],
            "n >= 1",
            "c minimizing sum((x[i] - c)^2 for i in 1..n)",
            "sum(x[i] for i in 1..n)/n",
        ),
    ],
)
def test_integers_sums_and_means(let, assume, derivation, expected):
    resolved = derived(assume, derivation, let)
    assert (resolved.derived[0].value.text, resolved.certified) == (expected, True)


@pytest.mark.parametrize(
    ("assume", "derivation", "reason"),
    [
        ("a > 0", "x solving x^2 == a", "no unique solution at a = 1: both"),
        ("True", "x solving x^2 == -1", "no value has the property"),
        ("True", "x minimizing (x^2 - 1)^2", "equally good"),
        ("True", "x minimizing 1/x where x > 0", "x + 1 is always better"),
        ("True", "x minimizing x^3 - 3*x", "no closed form was found"),
        ("True", "least C such that all(x^2 <= C*x for x in reals if x > 0)", "no value has the property"),
        ("True", "least C such that all(x < C for x in reals if 0 <= x <= 1)", "those above 1"),
        ("0 < q < 1", "least K such that all(g <= K for g in reals if 1 <= g <= q)", "every value has the property"),
        ("a > 0", "x solving x*exp(x) == a", "no closed form was found"),
    ],
)
def test_a_derivation_without_an_answer_says_so(assume, derivation, reason):
    resolved = derived(assume, derivation)
    assert resolved.claim is None
    assert reason in resolved.message


def test_a_random_value_is_no_answer():
    assert derived("True", "x solving x == X", ["X: random real"]).claim is None


def test_the_working_leads_to_the_answer():
    (found,) = derived("a > 0", "x minimizing a/x + x where x > 0").derived
    formulas = [formula.text for _, formula in found.working if formula]
    assert formulas == ["a/x + x", "1 - a/x^2 == 0", "x^2 == a", "x == sqrt(a)", "2*sqrt(a)"]


def test_show_does_not_steer_the_answer():
    claim = claim_of("assume a > 0", "derive x minimizing a/x + x where x > 0", "show x == a")
    result = check(claim, Options(GENEROUS))
    assert (result.verdict, result.derived[0].value.text) == ("refuted", "sqrt(a)")


def test_later_lines_see_the_closed_form():
    lines = ["assume a > 0", "derive x solving x^2 == a where x > 0", "derive y solving y == x^4", "assume z > y"]
    claim = claim_of(*lines, "show z > a^2", "proof", "  have y == a^2")
    assert check(claim, Options(GENEROUS)).verdict == "proved"


def test_a_hypothesis_about_the_derived_name_cannot_choose_it():
    claim = claim_of("derive x solving x^2 == 1", "assume x > 0", "show x == 1")
    assert check(claim, Options(GENEROUS)).verdict == "unknown"


def test_a_derivation_in_a_rate_holds_far_enough_out():
    claim = claim_of("derive h solving h^2 == 1/(n*h) where h > 0", "show h == Theta(n^(-1/3)) as n -> oo")
    assert check(claim, Options(GENEROUS)).verdict == "proved"


@pytest.mark.parametrize("conclusion", ["x == 1", "x == 2"])
def test_a_guess_without_a_certificate_settles_nothing(monkeypatch, conclusion):
    monkeypatch.setattr(answers, "attempt", lambda *_: Attempt())
    result = check(claim_of("derive x minimizing (x - 1)^2", f"show {conclusion}"), Options(GENEROUS))
    assert result.verdict in ("tested", "unknown")
    assert not result.derived[0].certified


def test_a_wrong_guess_is_not_accepted(monkeypatch):
    nearly = Guess(read_term("1 + 10^(-40)"), ())
    monkeypatch.setitem(answers._GUESSERS, "minimizing", lambda *_: iter([nearly]))
    assert not derived("True", "x minimizing (x - 1)^2").certified


def test_a_lemma_whose_hypotheses_do_not_hold_proves_nothing():
    claim = claim_of("assume a > 0", "derive x minimizing x^a + 1/x where x > 0", "show a > 0")
    (derivation,), wrong = claim.derivations, read_term("a")
    lemmas = power_argument(claim.problem, derivation, wrong)
    assert lemmas
    assert attempt(obligations(claim.problem, derivation, wrong).unrivalled, Budget.of(3), lemmas).theorem is None


def test_a_guesser_that_hangs_is_stopped():
    def hanging():
        yield 1
        while True:
            (lambda: None)()

    assert list(within(hanging(), Budget.of(0.5))) == [1]
