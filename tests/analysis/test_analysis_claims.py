"""Claims with integrals, series and suprema, from their text to their verdict."""

import pytest

import verify
from verify.language.errors import InputError

BOUNDED = "let r: seq(0..oo)\n  assume 0 < g < 1 and all(0 <= r[t] <= 2 for t in 0..oo)"
DESCENDING = "let u, v: seq(0..oo)\n  assume all(u[t] >= 0 and 0 <= v[t + 1] <= v[t] - u[t] for t in 0..oo)"
CONTINUOUS = "let f: real -> real\n  assume a <= b and continuous(f)"


def result(tmp_path, given, shown, only=None):
    lines = given if given.startswith("let") else f"assume {given}"
    (file := tmp_path / "a.claims").write_text(f"claim c\n  {lines}\n  show {shown}\n")
    return verify.check(verify.load(file)["c"], only=only)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("a > 0", "integral(exp(-a*x) for x in interval(0, oo)) == 1/a"),
        ("b > 0", "integral(exp(-abs(x)/b) for x in reals) == 2*b"),
        ("True", "integral(1/sqrt(x) for x in interval(0, 1)) == 2"),
        ("True", "integral(x for x in interval(1, 0)) == 0"),
        ("True", "integral(exp(-x^3) for x in interval(0, 1)) < 0.81"),
        ("0 < q < 1", "sum(q^k for k in 2..oo) == q^2/(1 - q)"),
        ("True", "1.19 < sum(1/k^3 for k in 1..oo) < 1.3"),
        (BOUNDED, "sum(g^t*r[t] for t in 0..oo) <= 2/(1 - g)"),
        (CONTINUOUS, "integral(f(x) for x in interval(a, b))^2 <= (b - a)*integral(f(x)^2 for x in interval(a, b))"),
        (BOUNDED, "sum(g^t*r[t] for t in 0..oo) == r[0] + g*sum(g^t*r[t + 1] for t in 0..oo)"),
        (DESCENDING, "sum(u[t] for t in 0..oo) <= v[0]"),
        ("0 < p < 1 and b > 0", "integral(1/x^p for x in interval(0, b)) lesssim b^(1 - p) depending on p"),
        ("v > 0", "sup(u*t - v*u^2 for u in reals) == t^2/(4*v)"),
        ("True", "inf(1/x for x in interval(1, oo)) == 0"),
        ("x > 0", "Gamma(x + 1/2) <= sqrt(x)*Gamma(x)"),
        ("x > 0", "Gamma(x + 1) == x*Gamma(x) and normal_cdf(x) > 1/2"),
    ],
)
def test_proved(tmp_path, given, shown):
    assert result(tmp_path, given, shown, "prove").verdict == "proved"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("a > 0", "integral(exp(-a*x) for x in interval(0, oo)) == a"),
        ("True", "integral(1 for x in interval(a, b)) == b - a"),
        ("True", "integral(exp(-x^3) for x in interval(0, 1)) < 0.8"),
        (BOUNDED, "sum(g^t*r[t] for t in 0..oo) <= 1/(1 - g)"),
        (CONTINUOUS, "integral(f(x) for x in interval(a, b))^2 <= integral(f(x)^2 for x in interval(a, b))"),
        (BOUNDED, "sum(g^t*r[t] for t in 0..oo) == g*sum(g^t*r[t + 1] for t in 0..oo)"),
        ("True", "sup(u*t for u in interval(0, 1)) == t"),
    ],
)
def test_refuted(tmp_path, given, shown):
    found = result(tmp_path, given, shown, "search")
    assert found.verdict == "refuted" and "is false" in found.witness.evaluation[0]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("True", "integral(1/x^2 for x in interval(-1, 1)) == -2"),
        ("True", "integral(x for x in reals) == 0"),
        ("True", "integral(sqrt(x) for x in interval(-1, 1)) >= 0"),
        ("True", "sum((-1)^k for k in 0..oo) <= 1"),
        ("True", "sum(1/(k*(k + 1)) for k in -3..oo) <= 5"),
        ("True", "sup(0 for x in interval(1, 0)) <= 0"),
    ],
)
def test_what_has_no_value_is_neither_true_nor_false(tmp_path, given, shown):
    assert result(tmp_path, given, shown).verdict in ("unknown", "undefined")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("True", "integral(1/x for x in interval(1, oo)) >= 0"),
        ("p > 0", "integral(x^(-p) for x in interval(0, 1)) > 0"),
        ("q > 1", "sum(q^k for k in 0..oo) == 1/(1 - q)"),
        ("True", "sum(1/k for k in 1..oo) >= 0"),
        ("True", "sup(x for x in reals) >= 0"),
    ],
)
def test_divergence_is_undefined(tmp_path, given, shown):
    assert result(tmp_path, given, shown, "search").verdict == "undefined"


@pytest.mark.parametrize(
    ("given", "shown", "cause"),
    [
        ("True", "integral(k for k in 1..3) > 0", "over an interval"),
        ("True", "max(x for x in interval(0, 1)) > 0", "`sup`"),
        ("True", "prod(k for k in 1..oo) > 0", "infinite"),
        ("True", "x in interval(oo, 1)", "not a value"),
        (BOUNDED, "len(r) > 0", "infinite"),
        (BOUNDED, "norm(r) > 0", "finite sequences"),
    ],
)
def test_bad_input(tmp_path, given, shown, cause):
    with pytest.raises(InputError, match=cause):
        result(tmp_path, given, shown)


def test_a_given_infinite_sequence_is_judged(tmp_path):
    given = "let x: seq(1..oo)\n  assume all(x[k] <= x[k + 1] for k in 1..oo)"
    found = result(tmp_path, given, "all(x[k] <= 0 for k in 1..oo)\n  counterexample x = seq(k - 3 for k in 1..oo)")
    assert found.verdict == "refuted" and not found.notes


def test_the_new_names_are_not_reserved(tmp_path):
    assert result(tmp_path, "Gamma > erf > sup > asymp", "Gamma > asymp").verdict == "proved"
