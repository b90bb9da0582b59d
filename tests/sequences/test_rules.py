"""The kernel's rules for binders, against the exact evaluator on random sums, and where they must refuse."""

import random
from fractions import Fraction

import pytest

from verify.evaluate.exact import truth
from verify.kernel import binders, sums
from verify.kernel.theorems import Refused, assume, discharge, tautology
from verify.language.logic import eq, exists, forall, le, lt, member, ne
from verify.language.terms import INT, INTS, ONE, REALS, TRUE, Bind, IllSorted, Num, Sort, Var, app

i, j, a, b, c = (Var(name, INT) for name in "ijabc")
x, G = Var("x"), Var("G", Sort("set", item=INT))
SPAN, TAIL = app("range", a, b), app("range", i, b)


def fold(rng, op, var=i, domains=(SPAN, G, TAIL)):
    """The free `i` and `j` of some of these are there to be captured by a careless rule."""
    body = rng.choice([var, var * var + 1, (var - c) ** 2, x * var - j, app("abs", var - i) + x * x, ONE])
    condition = rng.choice([TRUE, TRUE, le(c, var), ne(var, j)])
    return Bind(op, var, rng.choice(domains), condition, body)


def number(rng):
    return rng.choice([a, b, c, i, j + 1, Num(0), a - 1])


def point(rng):
    values = {var: Num(rng.randint(-3, 4)) for var in (i, j, a, b, c)}
    members = rng.sample(range(-3, 5), rng.randint(0, 4))
    return values | {x: Num(Fraction(rng.randint(-4, 4), 2)), G: app("set", *members)}


def either(rng):
    return rng.choice(["sum", "prod"])


def double(rng):
    outer = fold(rng, "sum")
    return Bind("sum", i, outer.domain, outer.condition, fold(rng, "sum", j, (SPAN, G, app("range", j, c))))


def extremum(rng):
    return Bind(rng.choice(["min", "max", "argmin", "argmax"]), i, app("range", -2, 3), TRUE, fold(rng, "sum").body)


def quantifier(rng, op):
    model = fold(rng, "sum")
    return Bind(op, i, model.domain, model.condition, le(model.body, c))


RULES = {
    "nonnegative": lambda rng: sums.nonnegative(fold(rng, "sum")),
    "empty": lambda rng: sums.empty(fold(rng, either(rng))),
    "taken_out": lambda rng: sums.taken_out(fold(rng, either(rng)), rng.choice([number(rng), x])),
    "split": lambda rng: sums.split(fold(rng, either(rng), domains=(SPAN, TAIL)), number(rng)),
    "reindexed": lambda rng: sums.reindexed(fold(rng, either(rng), domains=(SPAN,)), number(rng), rng.random() < 0.5),
    "widened": lambda rng: sums.widened(fold(rng, either(rng)), rng.choice([G, app("range", -3, i), SPAN])),
    "swapped": lambda rng: sums.swapped(double(rng)),
    "as_exponential": lambda rng: sums.as_exponential(fold(rng, "prod")),
    "instance of a quantifier": lambda rng: binders.instance(quantifier(rng, rng.choice(["all", "any"])), number(rng)),
    "instance of an extremum": lambda rng: binders.instance(extremum(rng), number(rng)),
    "attained": lambda rng: binders.attained(extremum(rng)),
    "induction": lambda rng: binders.induction(quantifier(rng, "all"), number(rng)),
    "congruence": lambda rng: binders.congruence(fold(rng, either(rng)), {c: (number(rng), number(rng))}),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_holds_at_random_values(name):
    rng = random.Random(name)
    for _ in range(150):
        theorem, values = RULES[name](rng), point(rng)
        assert not theorem.hypotheses
        assert truth(theorem.conclusion, values), (theorem.conclusion, values)


@pytest.mark.parametrize("rule", [sums.split, sums.reindexed])
def test_a_cut_or_shift_by_a_real_number_asks_that_it_be_whole(rule):
    theorem = rule(Bind("sum", i, SPAN, TRUE, i), x)
    assert truth(theorem.conclusion, {a: Num(0), b: Num(3), x: Num(Fraction(1, 2))})
    assert member(x, INTS) in (theorem.conclusion.parts[0], *theorem.conclusion.parts[0].parts)


TOTAL = Bind("sum", i, SPAN, TRUE, i)
MISUSES = {
    "a sum over the integers": lambda: sums.nonnegative(Bind("sum", i, INTS, TRUE, i)),
    "a sum over an image of the reals": lambda: sums.empty(Bind("sum", x, Bind("set", x, REALS, TRUE, x), TRUE, x)),
    "padding to the integers": lambda: sums.widened(TOTAL, INTS),
    "the signs of a product as of a sum": lambda: sums.nonnegative(Bind("prod", i, SPAN, TRUE, i)),
    "a sum as an exponential": lambda: sums.as_exponential(TOTAL),
    "splitting a maximum": lambda: sums.split(Bind("max", i, SPAN, TRUE, i), c),
    "splitting a set": lambda: sums.split(Bind("sum", i, G, TRUE, i), c),
    "swapping a triangle": lambda: sums.swapped(
        Bind("sum", j, SPAN, TRUE, Bind("sum", i, app("range", a, j), TRUE, i))
    ),
    "swapping with a product": lambda: sums.swapped(Bind("sum", j, SPAN, TRUE, Bind("prod", i, SPAN, TRUE, i + j))),
    "a least real": lambda: binders.attained(Bind("min", x, REALS, lt(0, x), x)),
    "an instance of a sum": lambda: binders.instance(TOTAL, c),
    "induction on the reals": lambda: binders.induction(forall(x, REALS, le(0, x)), Num(0)),
    "an integer witness for a real": lambda: binders.choose(exists(x, REALS, eq(2 * x, 1)), i),
}


@pytest.mark.parametrize("name", MISUSES)
def test_a_rule_refuses(name):
    with pytest.raises((Refused, IllSorted)):
        MISUSES[name]()


def test_a_witness_cannot_outlive_its_choice():
    some = exists(i, SPAN, le(c, i))
    about_witness = tautology(le(c, j), binders.choose(some, j), assume(some))
    with pytest.raises(Refused):
        binders.release(about_witness, some, j)


def test_a_variable_with_a_hypothesis_is_not_arbitrary():
    every, special = forall(i, INTS, le(c, i)), assume(le(c, j))
    wrongly = tautology(every, special, binders.choose(every, j))
    with pytest.raises(Refused):
        binders.release(wrongly, every, j)
    with pytest.raises(Refused):
        binders.release(discharge(wrongly, le(c, j)), every, j)
