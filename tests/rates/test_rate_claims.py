"""Each true claim is proved and not refuted, and each false one is refuted and not proved."""

from dataclasses import replace

import pytest

from verify.budget import Budget
from verify.checker.evidence import rate_witness
from verify.language.printing import show
from verify.language.reading import read_expression
from verify.language.terms import FALSE, Num, app
from verify.prover.rates import prove_rate, rate_failure


def problem(text):
    """`hypothesis => conclusion`. The limit is n -> oo unless one is given, and N, k and M are integers."""
    *given, shown = (part.strip() for part in text.split("=>"))
    if " as " not in shown:
        shown += " as N -> oo" if "N" in shown else " as n -> oo"
    return read_expression(shown, given, ["N, k, M: int"]).problem


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


TRUE = lines("""
    log(n)^50 == o(n^(1/50)) and n^50 == o(exp(log(n)^2)) and log(log(n)) == o(log(n))
    0 < a < 1 => n^(-a) + log(n)/n == Theta(n^(-a))
    a > 0 and b > 0 => n^(-a) + n^(-b) == Theta(n^(-min(a, b)))
    s > 0 => n^(1/(s + 1/log(n))) == Theta(n^(1/s))
    a*n + 1 == O(n) and 0 == o(0*n) and n - n == O(0)
    c > 0 and 0 < a < 1 => exp(-c*n^a) <= n^b
    sqrt(n^2 + n) - n - 1/2 == Theta(1/n) and (1 + 1/n)^n < e and n^(1/n) > 1
    c > 0 => (1 - c*log(n)/n)^n == Theta(n^(-c))
    (-n)^3 < 0 and (1 - n)^(-2) > 0 and 0^n == 0 and (n - n)^0 == 1 and abs(1 - n) == n - 1
    (n if n > 5 else 1/0) == n and (n < 0 implies log(-n) > 0) and (n < 0 or n > 1) and not n != n
    all(n^k >= n for k in 1..3) and not any(n < k for k in 1..3) and prod(n + k for k in 1..3) == Theta(n^3)
    s > 0 => floor(n^s)^(-2) + ceil(n^s)^2/n^(4*s) == Theta(n^(-2*s))
    2^ceil(log2(n)) == Theta(n) and floor(2 - 1/n) == 1 and floor(2 + 1/n) == 2 and ceil(1/n) == 1
    (2 + sin(n))*n == Theta(n) and n*cos(n) == O(n) and max(sin(n), 1/2) == Theta(1) and abs(sin(n)) < 2
    (-1)^N/N == Theta(1/N) and sin(2*pi*N) == 0 and (-1)^(2*N + 1) == -1 and floor(N + 1/2) == N
    (1 if sin(n) > 0 else 2) == Theta(1) and sin(n)^2 == O(1)
    a > 0 => log(sqrt(a*n)) == log(a*n)/2 and sum(n^g for g in {1, 2}) == Theta(n^2)
    binomial(N, N - 2) == Theta(N^2) and factorial(min(N, 3)) == 6 and binomial(N, N) > 0
    1 - cos(x) - x^2/2 == Theta(x^4) and tan(x) - arctan(x) == Theta(x^3) as x -> 0+
    arctan(1 + x) - arctan(1) - x/2 == Theta(x^2) and arctan(-1/x) + pi/2 - x == O(x^3) as x -> 0+
    sin(y + x) - sin(y) - x*cos(y) == O(x^2) and x*log(x) == o(sqrt(x)) as x -> 0+
    factorial(N) - sqrt(2*pi*N)*(N/e)^N*(1 + 1/(12*N)) == O(factorial(N)/N^2)
    k >= 0 => binomial(N, k) == Theta(N^k) and binomial(k, N) == 0
    sum(N for k in 3..N) - N^2 + 2*N == o(1) and prod(2 for k in 3..N)/2^N - 1/4 == o(1)
    max(k^2 for k in 1..N) - N^2 == o(1) and max(1 - k for k in 2..N) + 1 == o(1)
    sum(N + k for k in 2..N) - 3*N^2/2 + N/2 + 1 == o(1)
    sum(k for k in N..2*N) - 3*N^2/2 - 3*N/2 == o(1)
    sum(-1/k^2 for k in 1..N) < 0 and sum(1/(N + 1 - k) for k in 1..N) - log(N) == O(1)
    prod(k - 5/2 for k in 1..N) > 0 and prod(k - 3/2 for k in 1..N) < 0 and prod(k - 2 for k in 1..N) == 0
    cos(1 + x) - cos(1) + x*sin(1) == O(x^2) as x -> 0+
    binomial(N, floor(N/2)) == Theta(2^N/sqrt(N))
    a > -1 => sum(j^a for j in 1..N) == Theta(N^(a + 1))
    a > 1 => sum(j^(-a) for j in 1..N) == Theta(1) and sum(j^(-a) for j in N..2*N) == Theta(N^(1 - a))
    sum(1/(j*log(j)) for j in 2..N) - log(log(N)) == O(1) and sum(j for j in 2*N..N) == 0
    0 < r < 1 => sum(r^j for j in 0..N) - 1/(1 - r) == Theta(r^N)
    sum(-1/factorial(j) for j in 0..N) < 0 and sum(exp(sqrt(j)) for j in 1..N) == Theta(sqrt(N)*exp(sqrt(N)))
    sum(sum(1/i for i in 1..j) for j in 1..N) == Theta(N*log(N)) and sum(N for j in 3..N) == N^2 - 2*N
    sum(sqrt(2^j) for j in 0..ceil(log2(n))) == Theta(sqrt(n))
    c > 0 => prod(1 + c/j for j in 1..N) == Theta(N^c) and prod(1 - c/j for j in 1..N) == O(N^(-c))
    prod(1 - 5/(2*j) for j in 1..N) == Theta(N^(-5/2)) and prod(2 for j in 1..N) == Theta(2^N)
    sum(1/(1 + j^2/N) for j in 1..N) == Theta(sqrt(N))
    sum(1/(j*(N - j)) for j in 1..N - 1) == Theta(log(N)/N)
    sum((1/2)^(N - j)/j for j in 1..N) == Theta(1/N) and sum(log(N/j) for j in 1..N) == Theta(N)
    sum(j*exp(-j^2/N) for j in 1..N) == Theta(N)
    b > 1 => sum(min(1/N, j^(-b)) for j in 1..N) == Theta(N^(1/b - 1))
    sum(floor(N/j) for j in 1..N) == Theta(N*log(N))
    sum(1/j for j in 1..N if j > N/2) == Theta(1)
    min(1/j + j/N for j in 1..N) == Theta(1/sqrt(N)) and max(j/N for j in 1..N) == Theta(1)
    0 < low <= r <= high => log(n)/n == o(n^(-r/(r + 1))) as n -> oo uniformly in r
    1 <= d <= sqrt(n) => d*log(n)/n == o(1) as n -> oo uniformly in d
    1 <= d <= n => sqrt(d/n) + d/n == Theta(sqrt(d/n)) as n -> oo uniformly in d
    a > 0 and y >= 0 => a*y/(n + y*n) == O(1/n) as n -> oo uniformly in y
    y >= 1 => 1/(n*y) == o(1) as n -> oo uniformly in y
    a > 0 and n^a >= n => n == O(n^a)
    N in 1..N and N in N..2*N and not N in 1..N - 1 and not N < N and not N > N and N <= N
    abs(sin(n)) <= 1 and n - 2 < floor(n) <= n <= ceil(n)
    a < 0 => log(a^2*n) - log(n) == 2*log(-a) and log(-a*n) - log(n) == log(-a)
""")

FALSE_CLAIMS = lines("""
    0 < a <= 1 => n^(-a) + log(n)/n == O(n^(-a))
    a >= 0 => log(n) == o(n^a)
    (a^2 - 3)*n + 1 == Omega(n)
    (x*n + 1)/(x*n + 2) - 1 == o(1)
    a > 0 and b > 0 => exp(-a*n) + exp(-b*n) == O(exp(-b*n))
    s > 0 => n^(1/(s - 1/sqrt(log(n)))) == O(n^(1/s))
    2*n == o(n)
    1/n == O(0*n)
    (1 + 1/n)^n >= e
    floor(2 - 1/n) == 2
    n - floor(n) == o(1)
    sin(pi*n) == 0
    n*sin(n) == Omega(n)
    n*cos(n) == o(n)
    (1 + (-1)^N)*N == Theta(N)
    2^(2^ceil(log2(n))) == O(2^n)
    sin(1/x) == o(1) as x -> 0+
    0 < p < 1 => log(1 - p + p*exp(x)) - p*x - p*(1 - p)*x^2/2 == Theta(x^3) as x -> 0+
    factorial(N) == O((N/e)^N)
    k >= 0 => binomial(N, k) == O(N^3)
    a >= -1 => sum(j^a for j in 1..N) == O(N^(a + 1))
    sum(1/j^2 for j in 1..N) == o(1)
    sum(1/j^2 for j in N..2*N) == Omega(1)
    0 < r <= 1 => sum(r^j for j in 0..N) == O(1)
    c > 0 => prod(1 - c/j for j in 1..N) == Theta(N^(-c))
    sum(1/(N - j + 1) for j in 1..N) == O(1)
    min(1/j + j/N for j in 1..N) == O(1/N)
    0 < a < 1 => n^(-a) == o(1) as n -> oo uniformly in a
    0 < d < 1 => log(1/d)/n == O(1/n) as n -> oo uniformly in d
    0 <= v <= 1 => sqrt(v/n) + 1/n == Theta(1/sqrt(n)) as n -> oo uniformly in v
    1 <= k <= n => k == o(n) as n -> oo uniformly in k
    y > 0 => x/y == o(1) as x -> 0+ uniformly in y
    n^a >= sqrt(n) => n == O(n^a)
    sin(n) < 1
    sin(n) > -1
    floor(n) < n
    floor(n) >= n
    y <= 2 => y == O(1) as n -> oo uniformly in y
    y >= 2 => y == O(1) as n -> oo uniformly in y
    0 < a and y <= 2 => y == O(1) as n -> oo uniformly in y
    a < 0 and y >= 2 => y == O(1) as n -> oo uniformly in y
    z <= y <= 1 => y == O(1) as n -> oo uniformly in y, z
    1 <= y <= z => y == O(1) as n -> oo uniformly in y, z
""")

UNDEFINED = lines("""
    log(1 - n) == O(n)
    a >= 0 => 1/(a*n) == O(1/n)
    sqrt(1/n - 1/sqrt(n)) == O(1)
    (n - n)^(-1/2) > 0
    (-2)^n == O(2^n)
    (-1)^(N/2) == O(1)
    binomial(N, N + 1/2) == 0
    binomial(-N, N) == 0
    log(factorial(n)) == O(n*log(n))
""")

# Beyond the rules, and each would be easy to get wrong.
NOT_PROVED = lines("""
    n in 1..floor(2*n)
    sum(max(0, 3 - j) for j in 1..N) == o(1)
    sum((j - 2)/2^j for j in 1..N) > 0
    sum(1/j^2 for j in -N..N) == O(1)
    sum(1/(j - 1)^2 for j in 1..N) == O(1)
    prod(j - 3 for j in 1..min(N, 2)) == 0
    max(j/N for j in 1..N if j < 3) == Theta(1)
    arctan(1/2 + exp(n - floor(n))/4) > 3/2
    argmin(n*j for j in 1..3) > 5
    sum(indicator(j == O(1)) for j in 1..N) == 0
    all(j + 0*n == o(1) for j in 1..M)
    all(x == o(1) for x in reals)
    sum(1/(j - 5)^2 for j in 1..N) == O(1)
    prod(1 + 1/(j - 5)^2 for j in 1..N) == O(1)
    sum((j - 2)/2^j for j in 1..N) == Theta(1)
    1/(n - floor(n)) == Omega(1)
    1 == O(1 + sin(n))
    exp(n + sin(n)*sqrt(n)) == O(exp(n))
    (1 if log(sin(n)) > 0 else 2) == O(1)
    min(j for j in 2*N..N) == O(N)
""")
NOT_REFUTED = lines("""
    max(j/N for j in 1..N if j < 3) == o(1)
    all(j + 0*n == O(1) for j in 1..M)
    factorial((N^2 + N)/2) > 0
    n <= 100 => n == O(1)
    a > n => n == O(1)
    not (n*sin(n) == O(1))
    y >= 0 => not (y*n == O(1)) as n -> oo uniformly in y
    sum((j - 2)/2^j for j in 1..N) == o(1)
    abs(sin(N)) > 0
    n*sin(n) == O(1) implies n < 0
    floor(n) == n => n == O(1)
    1 <= y <= 2 => y == O(1) as n -> oo uniformly in y
""")


@pytest.mark.parametrize("text", TRUE)
def test_true(text):
    assert prove_rate(problem(text), Budget.of(120)).theorem
    assert rate_failure(problem(text), Budget.of(0.15)) is None


@pytest.mark.parametrize("text", FALSE_CLAIMS)
def test_false(text):
    assert rate_failure(problem(text), Budget.of(120)).outcome == "fails"
    assert prove_rate(problem(text), Budget.of(0.3)).theorem is None


@pytest.mark.parametrize("text", UNDEFINED)
def test_undefined(text):
    assert rate_failure(problem(text), Budget.of(120)).outcome == "undefined"
    assert prove_rate(problem(text), Budget.of(0.3)).theorem is None


@pytest.mark.parametrize("text", NOT_PROVED)
def test_not_proved(text):
    assert prove_rate(problem(text), Budget.of(0.6)).theorem is None


@pytest.mark.parametrize("text", NOT_REFUTED)
def test_not_refuted(text):
    assert rate_failure(problem(text), Budget.of(0.6)) is None


@pytest.mark.parametrize(("text", "clash"), [("n <= 100", True), ("a > n", True), ("a < n", False), ("n^a > n", False)])
def test_hypotheses_that_fail_far_enough_out(text, clash):
    attempt = prove_rate(replace(problem(f"{text} => n > 0"), conclusion=FALSE), Budget.of(120))
    assert bool(attempt.theorem) is clash


def test_a_clash_that_shows_only_past_the_leading_term():
    claim = read_expression("h*n^2 == O(1) as n -> oo with h fixed", ["h == 1/n"]).problem
    assert prove_rate(replace(claim, conclusion=FALSE), Budget.of(120)).theorem


def test_the_hypotheses_used_and_the_case_that_remains():
    claim = read_expression("1/n == O(n^(-a)) as n -> oo", ["b > 0", "a < 1"]).problem
    attempt = prove_rate(claim, Budget.of(120))
    assert attempt.uses == (1,) and "the left side ~ 1/n" in attempt.method[1]
    remaining = prove_rate(replace(claim, hypotheses=()), Budget.of(120)).remaining
    assert show(remaining) == "0 < a - 1 implies 1/n == O(n^(-a))"


def test_only_the_given_values_are_tried():
    claim = read_expression("w[1]*n == O(1) as n -> oo", ["w[0] > 0"], ["w: seq(0..1)"]).problem
    w = next(var for var in claim.variables if var.name == "w")
    found = [rate_failure(claim, Budget.of(120), at={w: app("list", *items)}) for items in ((1, 2), (1, 0), (0, 2))]
    assert [bool(each) for each in found] == [True, False, False]


def test_a_witness_names_the_path():
    found = rate_failure(problem("d > 0 and c > 1 => c*d/n == o(1) as n -> oo uniformly in d"), Budget.of(120))
    assert list(found.point.values()) == [Num(2)]
    assert rate_witness(found.refutation, found.remarks).evaluation == (
        "c*d/n == o(1) is false as n -> oo along d = n",
        "the left side ~ 2, and the right side ~ 1",
    )
