"""Nothing but a hypothesis narrows a claim, and a rate holds fixed only what its author would."""

import pytest

from verify.checker import check
from verify.checker.options import Options
from verify.language.errors import InputError
from verify.language.reading import read_text


def read(text):
    return read_text("\n  ".join(["claim sample", *(line.removeprefix(" ") for line in text.split(";"))])).claims[0]


def checked(text, only=None):
    return check(read(text), Options(timeout=120, only=only))


PAIR = "let n: int; let a, b: seq(1..n); "


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("let A: seq(1..floor(1/0)); show 2 < 1; proof;   have len(A) >= 0", "type of `A`"),
        ("let A: seq(1..floor(sqrt(x))); show x >= 0; proof;   have len(A) >= 0", "type of `A`"),
        ("let A: seq(1..2) of set(1..floor(1/x)); show x != 0 or len(A) == 7", "type of `A`"),
        ("let A, B: seq(1..floor(log(x))); assume len(A) >= 0 and len(B) >= 0; show x > 0", "type of `A`"),
        (PAIR + "assume all(a[i - 1] < a[i] for i in 1..n); show sum(a) == 0", "a[i - 1]"),
        (PAIR + "assume sum(a[i] for i in 0..n) >= 0; show n < 0", "a[i]"),
        (PAIR + "assume all(a[i] < a[i + 1] for i in 1..n); assume all(b[i] < b[2*i] for i in 1..n); show n < 1", "a["),
        (PAIR + "let m: int; assume all(a[i] > 0 for i in 1..m); show m <= max(n, 0)", "1..m"),
        (PAIR + "assume all(a[i] <= 1/(i - 1) for i in 1..n); show n <= 0", "1/(i - 1)"),
        (PAIR + "assume x > 0 implies any(a[i + 1] > 0 for i in 1..n); show x <= 0 or n > 9", "any("),
        ("let n: int; let X: random seq(1..n); assume all(E(X[i + 1]) == 0 for i in 1..n); show n <= 0", "E(X"),
    ],
)
def test_a_type_or_a_hypothesis_that_removes_cases_is_a_fault(text, cause):
    result = checked(text)
    assert result.verdict == "undefined"
    assert cause in result.message and result.witness
    assert checked(text, only="prove").verdict != "proved"


@pytest.mark.parametrize(
    "text",
    [
        "let A: seq(1..ceil(log(1/x))); assume 0 < x and all(A[i] >= 0 for i in 1..ceil(log(1/x))); show sum(A) >= 0",
        PAIR + "assume n >= 2 and all(a[i] <= a[i + 1] for i in 1..n - 1); show a[1] <= a[2]",
        PAIR + "assume n >= 2 and all(a[i] <= a[i + 1] for i in 1..n if i < n); show a[1] <= a[2]",
        PAIR + "let m: int; assume all(a[i] > 0 for i in 1..m) and 1 <= m <= n; show a[m] > 0",
        PAIR + "assume n >= 1 and all(a[n + 1 - i] >= 1/i for i in 1..n); show n > 0",
        PAIR + "let A: seq(1..3) of int; assume all(a[A[t]] > 0 for t in 1..3); show a[A[2]] > 0",
    ],
)
def test_a_statement_that_stays_in_range_is_proved(text):
    assert checked(text).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("assume 0 <= S_n <= n^2; show S_n == O(n) as n -> oo", "refuted"),
        ("assume 0 <= S_n <= n^2; show S_n == O(n^2) as n -> oo", "proved"),
        ("show c_n/n == o(1) as n -> oo", "refuted"),
        ("let $f(n)$: real; show $f(n)$ == O(1) as n -> oo", "refuted"),
        ("show c_min/n == o(1) as n -> oo", "proved"),
        ("assume 1 <= d <= n; show d/n == O(1) as n -> oo", "proved"),
        ("assume 1 <= d <= n; show d/n == O(1/n^2) as n -> oo", "refuted"),
        ("assume 1 <= d <= n; show d/n == O(1/n) as n -> oo with d fixed", "proved"),
        ("assume 1 <= d <= n; show d/n == O(1/n) as n -> oo uniformly in d", "refuted"),
        ("assume 1 <= d <= n and 0 <= c <= d; show c/n == o(1) as n -> oo with d fixed", "proved"),
        ("assume 0 < h <= 1/n; show h*n^2 == O(1) as n -> oo with h fixed", "vacuous"),
    ],
)
def test_what_moves_with_the_limit(text, verdict):
    assert checked(text).verdict == verdict


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("assume 1 <= d <= n; show d/n == o(1) as n -> oo", "d"),
        ("assume h == 1/n; show h*n^2 == O(1) as n -> oo", "h"),
        ("assume 1 <= d <= n and c == 2*d; show c == O(1) as n -> oo uniformly in d", "c"),
        ("derive x solving x == 2*n; assume 0 <= c <= x; show c == O(1) as n -> oo", "c"),
        ("show a_nk/n == o(1) as n -> oo", "a_nk"),
    ],
)
def test_a_rate_that_turns_on_whether_a_variable_moves_is_refused(text, name):
    result = checked(text)
    assert (result.verdict, result.refused, result.passed) == ("unknown", True, False)
    assert f"with {name} fixed" in result.message and f"uniformly in {name}" in result.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("assume 0 < e < x; show x > 1", "`e` is the usual constant"),
        ("assume $\\pi \\in (0, 4)$; show pi > 3", "`pi` is the usual constant"),
        ("show Var(X) == 0", "nothing in `Var(X)` is random"),
        ("show P(X > 0) in {0, 1}", "is random"),
        ("let X: random real; show Cov(X, Y) == 0", "nothing in `Y` is random"),
        ("derive x solving x == d + 1; show x == O(1) as n -> oo uniformly in x", "`x` is derived"),
        ("derive x solving x == d + 1; show d == O(1) as x -> oo", "`x` is derived"),
        ("show n == O(1) as N -> oo", "nothing in the claim depends on `N`"),
        ("show d/n == o(1) as n -> oo uniformly in D", "no variable `D`"),
        ("show e^2 == o(e) as e -> 0+", "`e` is a constant"),
        ("show $R_{T+1} - R_T = O(1)$ as T -> oo", "terms of one sequence"),
        ("let J: seq(1..2) of seq(1..2); define J[t] = [0 for i in 1..t]; show len(J[1]) == t", "changes with its"),
        ("let J: seq(1..2) of seq(1..2); define J[t] = [0, 0, 0]; show len(J[1]) == 3", "declared range"),
        ("let n: int; show sum(a_i*a_i for i in 1..n)*n == sum(a_i for i in 1..n)^2", "does not vary with `i`"),
        ("define gap(t) = x_t - y; show gap(1) == gap(2)", "does not vary with `t`"),
        ("let n: int; let a: seq(1..n); assume n >= 1; show a_n <= max(a)", "not a term of `a`"),
        ("show x⁽²⁾ >= 0", "a power, an index or a derivative"),
        ("show x²^3 >= 0", "two ways"),
    ],
)
def test_a_statement_that_cannot_mean_what_it_says_is_bad_input(text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert message in caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        "let e: real; assume e > 1; show e^2 > e",
        "define x = pi; assume x > 0; show x^2 > 0",
        "assume x > e; show x > 2",
        "show x³⁻¹ == x^2 and x¹⁰ == x^10 and 2⁻¹ == 1/2 and x¹ ⁺ ¹ == x^2",
    ],
)
def test_the_same_notation_rightly_used_is_proved(text):
    assert checked(text).verdict == "proved"
