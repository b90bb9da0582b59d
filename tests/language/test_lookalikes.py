"""An error for what a newcomer types names the construct to use."""

import pytest

from verify.language import lookalikes
from verify.language.builtins import NAMES
from verify.language.errors import InputError
from verify.language.reading import read_text

DECLARED = "let n: int\nlet v, w: vec(n)\nlet A: mat(n, n)\nlet X, Y: random real\n"


def remedy(lines):
    with pytest.raises(InputError) as caught:
        read_text("claim c\n  " + (DECLARED + lines).replace("\n", "\n  "))
    return caught.value.remedy


@pytest.mark.parametrize(
    ("lines", "construct"),
    [
        ("let x: seq(0..n)\ndefine x[0] = 1\ndefine x[t + 1] = x[t]/2\nshow x[3] <= 1", "with no `let` for it"),
        ("define x[t] = 1 if t == 0 else x[t - 1]/2\nshow x[3] <= 1", "`define x[t + 1] = RULE`"),
        ("let x: seq\nshow x[1] > 0", "`seq(1..n)`"),
        ("let k: nat\nshow k >= 0", "`assume n >= 0`"),
        ("let f: function\nshow f(1) > 0", "`real -> real`"),
        ("let Z: random\nshow E(Z^2) >= 0", "`random real`"),
        ("let x = 2\nshow x > 0", "`define x = EXPR`"),
        ("let x > 0\nshow x > 0", "`assume`"),
        ("suppose x > 0\nshow x > 0", "`assume FORMULA`"),
        ("show x^2 >= 0\nproof\n  by induction", "`induct on n from START`"),
        ("show forall x: x^2 >= 0", "`all("),
        ("show exists x: x > 0", "`any("),
        ("show v[i] >= 0 for i in 1..n", "`all("),
        ("show choose(n, 2) >= 0", "`binomial(n, k)`"),
        ("show sum(v[i] for i in range(n)) >= 0", "`1..n`"),
        ("show sign(x)*x >= 0", "`indicator("),
        ("show ||v|| >= 0", "`norm(x)`"),
        ("show <v, w> <= 1", "`dot(u, v)`"),
        ("show trace(A.T) >= 0", "`transpose(A)`"),
        ("show P(X > 1 | Y > 0) <= 1", "`P(A given B)`"),
        ("show E[X^2] >= 0", "`E(...)`"),
        ("assume x in [0, 1]\nshow x <= 1", "`a <= x <= b`"),
        ("assume x in (0, 1)\nshow x <= 1", "`0 < x <= 1`"),
        ("show n // 2 <= n", "`floor(a/b)`"),
        ("show np.exp(x) > 0", "`exp(x)`"),
        ("show if x > 0 then x >= 0", "`A implies B`"),
        ("show g(x) > 0", "`let g: real -> real`"),
    ],
)
def test_the_construct_is_named(lines, construct):
    assert construct in remedy(lines)


def test_a_familiar_form_elsewhere_on_the_line_does_not_take_over():
    assert remedy("show exists + 1 >= 2x") == "Write `2*x` for a product."


def test_no_advice_is_about_a_function_that_exists():
    assert not set(lookalikes.CALLS) & set(NAMES)
