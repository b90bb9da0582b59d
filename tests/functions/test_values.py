"""What the exact evaluator says of definite functions and sets."""

import pytest
from problems import problem

from verify.budget import Budget
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.language.errors import InputError
from verify.language.reading import read_expression, read_text
from verify.search import search

HUBER = "fun(s: s^2/2 if abs(s) <= 1 else abs(s) - 1/2)"
TRUE = [
    f"convex({HUBER}) and smooth({HUBER}, 1) and lipschitz({HUBER}, 1) and differentiable({HUBER})",
    f"not smooth({HUBER}, 99/100) and not lipschitz({HUBER}, 99/100) and not strongly_convex({HUBER}, 1/1000)",
    f"derivative({HUBER}, 1) == 1 and derivative({HUBER}, -1/2) == -1/2 and prox({HUBER}, 3, 1) == 2",
    "convex(exp) and nondecreasing(exp) and smooth(sin, 1) and not convex(sin)",
    "concave(log, interval(1, oo)) and lipschitz(log, 1, interval(1, oo))",
    "convex(fun(y: log(exp(y[1]) + exp(y[2]))), vec(2))",
    "convex(fun(s: s^3), interval(0, 1)) and not convex(fun(s: s^3), interval(-1/1000, 1))",
    "convex(fun(s: 1 if s == 0 else 0), interval(0, 1)) and not convex(fun(s: 1 if s == 0 else 0))",
    "continuous(abs) and not differentiable(abs) and not smooth(abs, 1000)",
    "differentiable(fun(s: s*abs(s))) and derivative(fun(s: s^4), 2, 3) == 48",
    "not differentiable(fun(s: s + 1 if s > 0 else s))",
    "smooth(fun(s: 3*s), 0) and not smooth(fun(s: 3*s), -1) and not lipschitz(fun(s: 0*s), -1)",
    "lipschitz(fun(y: 1), -1, vec(0)) and smooth(fun(y: 1), -1, vec(0))",
    "lipschitz(fun(y: [y[2], -y[1]]), 1, vec(2)) and not lipschitz(fun(y: [y[1] + y[2], 0]), 7/5, vec(2))",
    "1 in subgrad(abs, 0) and not 2 in subgrad(abs, 0) and not 0 in subgrad(fun(s: -s^2), 0)",
    "grad(fun(y: y[1]*y[2]^2), [2, 3]) == [9, 12] and prox(fun(y: abs(y[1]) + abs(y[2])), [3, 1/2], 1) == [2, 0]",
    "proj(ball([0, 0], 1), [3, 4]) == [3/5, 4/5] and proj(box([0, 0], [1, 1]), [2, -1]) == [1, 0]",
    "proj(hull([[0, 0], [2, 0], [0, 2]]), [2, 2]) == [1, 1] and not [2, 1] in hull([[0, 0], [2, 0], [0, 2]])",
    "all(y[1] + y[2] <= 2 for y in hull([[0, 0], [2, 0], [0, 2]])) and any(y[1] + y[2] > 7/5 for y in ball([0, 0], 1))",
]
WITHOUT_VALUE = [
    "derivative(abs, 0) == 0",
    "derivative(fun(s: s*abs(s)), 0, 2) == 0",
    "grad(fun(y: max(y[1], y[2])), [1, 1]) == [1, 0]",
    "convex(fun(s: 1/s))",
    "concave(log, interval(0, 1))",
    "[0] in ball([0], -1)",
    "[0] in box([1], [0])",
]


def value_of(formula):
    return truth(read_expression(formula).conclusion.formula, {})


@pytest.mark.parametrize("formula", TRUE)
def test_a_true_formula(formula):
    assert value_of(formula)


@pytest.mark.parametrize("formula", WITHOUT_VALUE)
def test_a_formula_with_no_value(formula):
    with pytest.raises((Undefined, Undecided) if ", 2)" in formula else Undefined):
        value_of(formula)


@pytest.mark.parametrize("formula", ["continuous(floor)", "prox(fun(s: -s^2/2), 0, 1) == 0"])
def test_what_is_out_of_reach_is_not_guessed(formula):
    with pytest.raises(Undecided):
        value_of(formula)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("show f(u) > 0", "needs a `seq"),
        ("show f(1) > 0", "needs a `seq"),
        ("show f > 0", "is a function"),
        ("show nondecreasing(f)", "needs a function of `real -> real`"),
        ("show convex(f, 1..d)", "is no convex set"),
        ("show convex(f, vec(n))", "mixes"),
        ("show convex(fun(y: dot(y, y)))", "may be a"),
        ("show derivative(exp, 0, n) == 1", "the order of a derivative"),
        ("let g: int -> real\n  show g(1) > 0", "is not a type"),
        ("let K: random convex_set(d)\n  show x in K", "cannot be random"),
        ("define a[0] = 1\n  show a[0] == 1", "a rule for the next"),
        ("define a[0] = 1\n  define a[t + 2] = a[t]\n  show a[0] == 1", "the rule cannot use"),
        ("define a[0] = 1\n  define a[t + 1] = a[t + 1]\n  show a[0] == 1", "in terms of itself"),
        ("define a[0] = x\n  define a[t + 1] = u\n  show a[1] == x", "needs a `seq"),
    ],
)
def test_bad_input_is_refused(lines, message):
    with pytest.raises(InputError) as error:
        read_text(f"claim c\n  let d, n: int\n  let f: vec(d) -> real\n  let x: vec(d)\n  let u: vec(n)\n  {lines}")
    assert message in error.value.message


@pytest.mark.parametrize(
    "lines",
    [
        "let f: vec(1000) -> real; assume convex(f); show f(zeros(1000)) >= 0",
        "define a[0] = 1; define a[t + 1] = a[t]^2 + 1; show a[10^9] <= 0",
    ],
)
def test_the_search_leaves_alone_what_is_too_long(lines):
    assert search(problem(lines), Budget.of(0.1)).point is None
