"""What a term or a claim silently depends on: a range under a binder, the steps of a recursion, and standing lines."""

import pytest

from verify.evaluate.errors import Undefined
from verify.evaluate.exact import truth
from verify.kernel.lowering import plain
from verify.language.definedness import defined
from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.terms import INT, Num, Var


def shown(*lines):
    (claim,) = read_text("claim c\n" + "".join(f"  {line}\n" for line in lines)).claims
    return claim.conclusion.formula


def test_lowering_keeps_a_test_of_a_range_whose_end_is_bound_anew():
    formula = shown("let d: int", "show sum(sum(fun(s: s)(1) if i in 1..d else 0 for d in 1..1) for i in 1..d) == 1")
    assert truth(plain(formula), {Var("d", INT): Num(3)})


def test_sets_of_two_dimensions_cannot_be_compared():
    with pytest.raises(InputError, match="one index range"):
        shown("let K: convex_set(2)", "let M: convex_set(3)", "show K != M")


TWO_BACK = ("define x[0] = 1", "define x[1] = 0", "define x[t + 2] = x[t]/x[t + 1]")
LATE_START = ("define x[0] = 0", "define x[1] = 1/0", "define x[t + 2] = x[t] + x[t + 1]")
COUPLED = ("define x[0] = 1", "define y[0] = 0", "define x[t + 1] = y[t]", "define y[t + 1] = x[t]/y[t]")


@pytest.mark.parametrize(("rules", "last"), [(TWO_BACK, 1), (LATE_START, 0), (COUPLED, 1)])
def test_a_term_of_a_recursion_needs_no_later_one(rules, last):
    good, bad = (shown(*rules, f"show x[{index}] == 0") for index in (last, last + 1))
    assert truth(good, {}) and truth(defined(good), {})
    assert not truth(defined(bad), {})
    with pytest.raises(Undefined):
        truth(bad, {})


def test_a_first_term_is_at_an_integer():
    with pytest.raises(InputError, match="first term cannot use"):
        shown("define x[0] = 1", "define y[0] = x[1/2]", *COUPLED[2:], "show x[0] == 1")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("assume Gamma > 0\nclaim c\n  show Gamma > 1", ["Gamma > 0"]),
        ("assume $x_0 > 0$\nclaim c\n  show x_0 > 1", ["x_0 > 0"]),
        ("define kappa = L/mu\nassume kappa >= 1\nclaim c\n  show mu <= L", ["L/mu >= 1"]),
        ("let L: real\ndefine k = 2*L\nassume k >= 1\nclaim c\n  let L: int\n  show k > 0", []),
        ("assume q > 0\nclaim c\n  define q = a*b\n  show q > 0", []),
        ("assume n > 0\nclaim c\n  let n: int\n  show n >= 1", ["n > 0"]),
        ("let r: real\nassume r > 0 and s > 0\nclaim c\n  let r: int\n  show r + s > 0", ["s > 0"]),
        ("let f, g: real -> real\nassume convex(f) and x > pi\nclaim c\n  show convex(g) or pi > 3", []),
        ("assume pos: z > 0\nclaim a\n  show z > 0\nclaim b from a without pos\nclaim c from b", []),
        ("let n: int\nclaim a\n  show n > 0\nassume n >= 5\nclaim c from a", ["n >= 5"]),
        ("let n: int\nassume n >= 5\nclaim a\n  show n > 0\nclaim c from a", ["n >= 5"]),
    ],
)
def test_the_standing_hypotheses_of_a_claim(text, expected):
    assert [str(each.formula) for each in read_text(text).claims[-1].hypotheses] == expected


def test_an_infinite_sequence_can_be_declared_and_defined():
    assert truth(plain(shown("let a: seq(1..oo)", "define a[k] = 1/k", "show a[2] == 1/2")), {})


def test_a_real_function_takes_a_sum():
    assert truth(plain(shown("show fun(s: s^2)(sum(k for k in 1..3)) == 36")), {})
