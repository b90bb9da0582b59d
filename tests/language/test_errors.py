"""Bad input is refused at its line, with its cause and a remedy."""

import pickle

import pytest

from verify.language.claims import Place
from verify.language.errors import InputError
from verify.language.reading import read_term, read_text


def refusal(text, file="a.claims"):
    with pytest.raises(InputError) as caught:
        read_text(text, file)
    return caught.value


def test_an_error_shows_its_place_and_survives_pickling():
    error = pickle.loads(pickle.dumps(refusal("claim c\n  show 2x > 0\n")))
    assert str(error).split("\n") == [
        "a.claims:2:9: an operator is missing between `2` and `x`",
        "    show 2x > 0",
        "          ^",
        "Write `2*x` for a product.",
    ]


@pytest.mark.parametrize(("text", "column"), [("m^^2", 3), ("", 1), ("m > 0", 1), ("m as m -> oo", 3)])
def test_a_fault_in_a_bare_term_is_placed_in_that_term(text, column):
    with pytest.raises(InputError) as caught:
        read_term(text, ["m: int"], "--cost")
    assert (caught.value.place, caught.value.source_line) == (Place("--cost", 1, column), text)


def test_control_characters_never_reach_a_message():
    assert "\x1b" not in str(refusal("claim c\n  show x \x1b[31m > 0]"))


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("show x > 0,5", 2, "Write `0.5`"),
        ("asume x > 0", 2, "Did you mean `assume`"),
        ("Show x > 0", 2, "Did you mean `show`"),
        ("show x > 0 adn y > 0", 2, "Did you mean `and`"),
        ("show log x > 0", 2, "`log(x)`"),
        ("show |x| > 0", 2, "abs(x)"),
        ("show x > 0 +\n 1", 2, "brackets"),
        ("show (x > 0\n expect proved", 2, "never closed"),
        ("show (x > 0]", 2, "does not match"),
        ("show x > 0, y > 0", 2, "`and`"),
        ("show x ≈ y", 2, "almost equal to"),
        ("show eˣ > 0", 2, "modifier letter small x"),
        ("show $eˣ > 0$", 2, "unexpected `ˣ`"),
        ("show $x²³ > 0$", 2, "two scripts"),
        ("show x + 1", 2, "a formula is needed"),
        ("show (x > 0) + 1 > 0", 2, "indicator"),
        ("show sqr(x) > 0", 2, "Did you mean `sqrt`"),
        ("show x(1 - x) > 0", 2, "`x*(...)`"),
        ("show (x + 1)(x - 1) > 0", 2, "is not a function"),
        ("show log(x, 2) > 0", 2, "log(x)/log(b)"),
        ("show A[1] > 0", 2, "let x: seq"),
        ("show sum(k for k in 1..n) > 0", 2, "let n: int"),
        ("show sum(k for k in reals) > 0", 2, "which is infinite"),
        ("show argmin(j*k for j in 1..2 for k in 1..2) > 0", 2, "only one `for`"),
        ("show n == O(n)", 2, "as n -> oo"),
        ("show O(n) == n as n -> oo", 2, "f == O(g)"),
        ("show n > 0 as n -> 1", 2, "`oo` or `0+`"),
        ("let u: seq(1..2)\n let v: seq(0..1)\n show dot(u, v) > 0", 4, "1..2 and 0..1"),
        ("let u: seq(1..2)\n show u*u == u", 3, "dot(x, y)"),
        ("let u: seq(1..2)\n show u_1 > 0", 3, "`u[1]`"),
        ("let n: itn\n show n > 0", 2, "Did you mean `int`"),
        ("let n: int\n let n: real\n show n > 0", 3, "repeated"),
        ("define a = b\n define b = a + 1\n show a > 0", 3, "a -> b -> a"),
        ("define f(x) = f(x - 1)\n show f(1) > 0", 2, "in terms of itself"),
        ("define f(x) = sqr(x)\n show f(1) > 0", 2, "Did you mean `sqrt`"),
        ("define f(x) = x\n show f(1, 2) > 0", 3, "takes 1 argument, not 2"),
        ("assume a: x > 0\n assume a: x > 1\n show x > 0", 3, "repeated"),
        ("assume x > 0", 1, "no `show`"),
        ("show x > 0\n show x > 1", 3, "only one"),
        ("show x > 0\n expect true", 3, "not a verdict"),
        ("show x > y\n example x = 1", 3, "no value for y"),
        ("show x > 0\n example x = 1, z = 2", 3, "no such variable"),
        ("show x > 0\n example x = 0,5", 3, "Write `0.5`"),
        ("let n: int\n show n > 0\n example n = 1/2", 4, "integers"),
        ("let A: seq(1..2)\n show A[1] > 0\n example A = [1]", 4, "length 2"),
        ("let X: random real\n show X > 0\n example X = law(1/2: 0, 1/3: 1)", 4, "add up to 1"),
        ("let X, Y: random real\n show X > Y\n example X = law(1: 0), Y = law(1/2: 0, 1/2: 1)", 4, "different prob"),
        ("show x > 0\n have x > 1", 3, "not in a proof"),
        ("show x > 0\n proof\n  have x > 0 by later\n  have later: x > 1", 4, "no claim, fact or earlier label"),
        ("show x > 0\n proof\n  case x > 1\n   have a: x > 0\n  case x <= 1\n   have x > 0 by a", 7, "named `a`"),
        ("show x > 0\n proof\n  for j in 1..2\n   have j > 0\n  have j > 0", 6, "block that has ended"),
        ("show x > 0\n proof\n  case x > 1\n  have x > 0", 5, "ends its block"),
        ("show x > 0\n proof\n    have x > 1\n   have x > 0", 5, "lines up with none"),
        ("show x > 0\n proof\n  calc x\n   <= y\n   >= z", 4, "one way"),
        ("show x > 0\n proof\n  induct on x from 1", 4, "let x: int"),
        ("show x > 0\n proof\n  have x > 0 by d(y = 1)\nclaim d\n show x > 0", 4, "no variable `y`"),
        ("show x > 0\n proof\n  have x > 0 by d(n = x)\nclaim d\n let n: int\n show n > 0", 4, "must be an integer"),
        ("show x > 0\nclaim c\n show x > 1", 3, "line 1 already has it"),
        ("show x > 0\nclaim d from c without sign", 3, "no hypothesis labelled"),
        ("show x > 0\nclaim d from f\nclaim f from d", 4, "cycle: d from f from d"),
        ("show x > 0\nshow x > 1", 3, "belongs to no claim"),
        (
            "show x > 0\n proof\n  have x > 0 by d\nclaim d\n show x > 0\n proof\n  have x > 0 by c",
            8,
            "c is proved by d, which is proved by c",
        ),
    ],
)
def test_the_cause_is_named(lines, line, words):
    error = refusal(f"claim c\n {lines}\n")
    assert error.place.line == line and words in f"{error.message} {error.remedy}"


DOUBLING = "define f0(x) = x + 1\n" + "".join(f" define f{k + 1}(x) = f{k}(x) + f{k}(x + 1)\n" for k in range(60))
MATRIX = "let A: mat(2, 2)\n show "


def nested(form, core, times):
    return nested(form, form.replace("#", core), times - 1) if times else core


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("show 9^9^9^9 > 0", "too large"),
        ("show 1e999999999 > 0", "digits"),
        ("show " + "(" * 50_000 + "x" + ")" * 50_000 + " > 0", "nested more than"),
        ("show " + "-" * 50_000 + "x > 0", "nested more than"),
        ("show " + "x^" * 50_000 + "x > 0", "nested more than"),
        ("show " + "x*" * 5_000 + "x > 0", "nested more than"),
        ("show x" + "[1]" * 5_000 + " > 0", "nested more than"),
        ("show $" + "{" * 9_000 + "x" + "}" * 9_000 + " > 0$", "nests too deeply"),
        ("show $" + r"\log " * 5_000 + "x > 0$", "nested more than"),
        ("show $" + "(" * 50_000 + "x > 0$", "tokens"),
        (DOUBLING + " show f60(x) > 0", "expand"),
        ("".join(f"define a{k} = a{k + 1}*a{k + 1}\n " for k in range(30)) + "show a0 > 0", "parts"),
        ("".join(f"define a{k} = a{k + 1}\n " for k in range(2_000)) + "show a0 > 0", "nested too deeply"),
        ("let A: seq(1..10^9)\n show A[1] > 0\n example A = [k for k in 1..10^9]", "parts"),
        ("show x > 0\n proof\n" + "".join(f"{' ' * k}have x > 0\n" for k in range(2, 40)), "nested more than"),
        ("let x: vec(10^9)\n show norm(x) >= 0", "the size `10^9` is more than 1,000"),
        ("show det(identity(1001)) > 0", "the size `1001`"),
        (MATRIX + "trace(" + " @ ".join("A" * 25) + ") > 0", "more than 24 matrices"),
        (MATRIX + "trace(" + nested("transpose(#)^6", "A", 9) + ") > 0", "more than 24 matrices"),
        (MATRIX + nested("opnorm(#*A)", "1", 40) + " > 0", "sums and entries, this has more than 200,000 parts"),
        (MATRIX + "trace(" + nested("inv(#)", "A", 90) + ") > 0", "sums and entries, this is nested more than 150"),
        ("let X: random real\n show " + nested("Var(#*X)", "1", 7) + " > 0", "means and probabilities are nested"),
        ("show " + nested("sup(#/t for t in interval(1, 2))", "1", 7) + " > 0", "are nested more than 6 deep"),
        ("show " + nested("derivative(fun(t: #/t), 1, 8)", "1", 7) + " > 0", "are nested more than 6 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_input_past_a_limit_is_refused(lines, words):
    error = refusal(f"claim c0\n {lines}\n")
    assert words in error.message and len(str(error)) < 600
    assert error.place.file == "a.claims" and error.place.line > 0


@pytest.mark.parametrize(
    "lines",
    [
        "let x: vec(1000)\n show norm(x) >= 0",
        MATRIX + "trace((A^6)^4) + trace(A^1000) > 0",
        "let X: random real\n show " + nested("Var(#*X)", "1", 6) + " > 0",
        "show " + nested("integral(#/t for t in interval(1, 2))", "1", 6) + " > 0",
    ],
    ids=lambda text: text[:20],
)
def test_input_at_a_limit_is_read(lines):
    assert read_text(f"claim c0\n {lines}\n").claims
