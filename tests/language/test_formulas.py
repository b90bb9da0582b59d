"""What formulas mean once they are read."""

from fractions import Fraction

import pytest

from verify.language.constants import constant
from verify.language.errors import InputError
from verify.language.printing import show, show_sort
from verify.language.reading import read_term, read_text
from verify.language.terms import App, Num, Var, app
from verify.language.typesetting import latex
from verify.language.unfolding import longhand, unfolded

HEAD = """claim c
  let n, m, i: int
  let u, v: seq(1..n)
  let w: seq(0..n)
  let L: seq(1..m) of seq(1..n)
  let G: set(1..n)
  let p, q: bool
  let X, Y: random real
  let Z: random seq(1..n)
"""
x, y, z = Var("x"), Var("y"), Var("z")


def read(formula, *lines):
    return read_text(HEAD + "".join(f"  {line}\n" for line in (*lines, f"show {formula}"))).claims[0].conclusion.formula


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("x - y - z", (x - y) - z),
        ("x/y*z", (x / y) * z),
        ("x^y**z", x ** (y**z)),
        ("-x^2", -(x**2)),
        ("-x*y", (-x) * y),
        ("x^-y*z", x ** (-y) * z),
        ("-2^2", -(Num(2) ** 2)),
        ("x/x", x / x),
        ("0.1", Num(Fraction(1, 10))),
        ("1e-1", Num(Fraction(1, 10))),
        ("-3/6", Num(Fraction(-1, 2))),
        ("1/0", app("div", 1, 0)),
        ("ln(x)", app("log", x)),
        ("e^pi", App("e") ** App("pi")),
        ("δ₁ + ε + lambda + I", Var("delta_1") + Var("epsilon") + Var("lambda") + Var("I")),
        ("case + by*as", Var("case") + Var("by") * Var("as")),
        ("−x² · y × z⁻¹", -(x**2) * y * z**-1),
    ],
)
def test_arithmetic(text, term):
    assert read_term(text) is term


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("not p and q or p implies q implies p", "(((not p) and q) or p) implies (q implies p)"),
        ("i in 0..n - 1", "i in 0..(n - 1)"),
        ("i in 2^m + 1..2^n", "i in ceil(2^m + 1)..floor(2^n)"),
        ("not x = y", "not (x == y)"),
        ("x ≤ y ≠ z", "x <= y != z"),
        ("p if q else x > 0 implies p", "p if q else (x > 0 implies p)"),
        ("p == q", "(p implies q) and (q implies p)"),
        ("i not in G", "not (i in G)"),
        ("L[1, i] > u(i)", "L[1][i] > u[i]"),
        ("indicator(p) > 0", "(1 if p else 0) > 0"),
        ("Var(X) > Cov(X, Y)", "E((X - E(X))^2) > E((X - E(X))*(Y - E(Y)))"),
        ("dot(u, 2*v - u) > 0", "sum(u[i]*(2*v[i] - u[i]) for i in 1..n) > 0"),
        ("norm(u)^2 > norm(u)", "sum(u[i]^2 for i in 1..n) > sqrt(sum(u[i]^2 for i in 1..n))"),
        ("norm(u, 1) > norm(u, x)", "sum(abs(u[i]) for i in 1..n) > sum(abs(u[i])^x for i in 1..n)^(1/x)"),
        ("norm(u, oo) > 0", "(max(abs(u[i]) for i in 1..n) if 1 <= n else 0) > 0"),
        ("(u - x*v)[m] > 0", "u[m] - x*v[m] > 0"),
        ("norm(u[i]*v, 1) > 0", "sum(abs(u[i]*v[i1]) for i1 in 1..n) > 0"),
        ("w in simplex", "all(w[i] >= 0 for i in 0..n) and sum(w[i] for i in 0..n) == 1"),
        ("u == v", "all(u[i] == v[i] for i in 1..n)"),
        ("w == [5, 6]", "len(w) == 2 and w[0] == 5 and w[1] == 6"),
        ("sum(L[t] for t in 1..m)[1] > 0", "[sum(L[t][i] for t in 1..m) for i in 1..n][1] > 0"),
        ("norm(E(Z), 1) > max(G)", "sum(abs(E(Z[i])) for i in 1..n) > max(k for k in G)"),
        ("len([w[k] for k in 0..n]) > 0", "len([w[k - 1] for k in 1..n + 1]) > 0"),
        ("sum(j*k for j in G for k in 1..j if k > 2) > 0", "sum(sum(j*k for k in 1..j if k > 2) for j in G) > 0"),
        ("min(j*k for j in G for k in 1..n) > 0", "min(min(j*k for k in 1..n) for j in G) > 0"),
        (
            "min(j*k for j in G for k in j..n) > 0",
            "min(min(j*k for k in j..n) for j in G if any(True for k in j..n)) > 0",
        ),
        ("x == y + O(z) as z -> 0+", "x - y == O(z) as z -> 0+"),
        ("x <= O(z) as z -> oo", "max(x, 0) == O(z) as z -> oo"),
    ],
)
def test_shorthands_and_precedence(short, long):
    assert unfolded(read(short)) is unfolded(read(long))


def test_a_chain_is_not_an_and():
    assert read("x < y <= z") is App("chain", (app("lt", x, y), app("le", y, z)))


def test_an_index_is_not_pushed_past_a_term_that_may_be_undefined():
    assert show(read("[1/u[k] for k in 1..n][1] > 0")) == "[1/u[k] for k in 1..n][1] > 0"


def test_a_declared_name_hides_a_constant_or_a_function():
    assert read("e > E[1]", "let e: real", "let E: seq(1..n)").args[0] is Var("e")


@pytest.mark.parametrize(
    ("definitions", "use", "expanded"),
    [
        (["f(x) = sum(x*k for k in 1..3)"], "f(k)", "sum(k*k1 for k1 in 1..3)"),
        (["s = k + 1"], "k + sum(s*k for k in 1..3)", "k + sum((k + 1)*k1 for k1 in 1..3)"),
        (["J[m] = u[m] + K", "K = 2"], "J[1] + J(m)", "u[1] + 2 + (u[m] + 2)"),
        (["f(a) = 1"], "f(1/x)", "1 if 1/x == 1/x else 1"),
        (["f(a) = a if p else 0"], "f(x)", "x if p else 0"),
        (["f(a) = 2*a"], "f(1/x)", "2*(1/x)"),
        (["f(a) = norm(a)^2"], "f(u - v)", "sum((u[i] - v[i])^2 for i in 1..n)"),
        (["f(a) = norm(a)^2"], "f(L[m])", "sum(L[m][i]^2 for i in 1..n)"),
        (["f(a) = 1"], "f(u/x)", "1 if 1/x == 1/x else 1"),
        (["spread(A) = E(A^2) - E(A)^2"], "spread(X + Y)", "E((X + Y)^2) - E(X + Y)^2"),
    ],
)
def test_definitions_take_their_arguments_by_value(definitions, use, expanded):
    assert longhand(read(f"0 < ({use})", *(f"define {line}" for line in definitions))) is read(f"0 < ({expanded})")


@pytest.mark.parametrize("head", ["R[j]", "R(j)"])
def test_a_random_index_is_held_while_the_mean_is_taken(head):
    formula = read("R[pick] > 0", f"define {head} = E(Z[j])", "define pick = argmin(Z[k] for k in 1..n)")
    assert show(formula) == "sum(E(Z[j]) for j in {argmin(Z[k] for k in 1..n)}) > 0"


def test_a_list_over_a_random_range_keeps_its_index_out_of_the_mean():
    formula = read("[E(Z[k]) for k in N..n][1] > 0", "let N: random int")
    assert "sum(E(Z[k]) for k in {k - 1 + N})" in show(formula).replace("k1", "k")


def test_a_random_argument_that_could_be_held_or_averaged_is_refused():
    with pytest.raises(InputError, match="two ways"):
        read("mgf(Y) > 0", "define mgf(s) = E(exp(s*X))")


def test_a_list_takes_the_range_that_is_declared_for_it():
    assert show(read("A[0] > 0", "let A: seq(0..1)", "define A = [5, 6]")) == "seq([5, 6][i + 1] for i in 0..1)[0] > 0"


def test_a_long_sum_is_not_deep():
    term = read_term(" - ".join(str(k) for k in range(1, 2001)))
    assert term.depth < 100 and constant(term) == 2 - sum(range(1, 2001))


@pytest.mark.parametrize(
    "text",
    [
        "x - (y - z)",
        "x/(y*z)",
        "(x^y)^z",
        "(-x)^2",
        "-x*y",
        "x*(1/2)",
        "(-1)^x",
        "x + (-1/2)",
        "1e-50",
        "3e40",
        "(1/2)^x",
    ],
)
def test_printing_keeps_just_the_brackets_that_matter(text):
    assert show(read_term(text)) == text


def test_a_number_too_long_for_str_prints_and_reads_back():
    number = Num(Fraction(7**9000, 3))
    assert read_term(show(number)) is number


@pytest.mark.parametrize("text", ["int", "seq(1..n)", "set(0..n)", "random seq(1..n) of bool", "iid(1..n) of real"])
def test_types_print_as_written(text):
    claim = read_text(f"claim c\n let n: int\n let A: {text}\n show A == A").claims[0]
    assert show_sort(claim.variables[-1].sort) == text


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("sqrt(2*lam)/x_0 <= Jhat^2", r"\frac{\sqrt{2 \lambda}}{x_{0}} \le \hat{J}^{2}"),
        ("sum(L[1][k] for k in 1..n) > gap*2", r"\sum_{k=1}^{n} L_{1,k} > \mathit{gap} \cdot 2"),
        ("f_of_x_t_plus_1 < grad_f_of_xstar", r"f(x_{t+1}) < \nabla f(x^{\star})"),
        ("P(X > 0) == (x/y)^2", r"\Pr\left(X > 0\right) = \left(\frac{x}{y}\right)^{2}"),
    ],
)
def test_typesetting(text, typeset):
    assert latex(read(text)) == typeset
