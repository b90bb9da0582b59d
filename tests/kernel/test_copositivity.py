"""The rule that proves a rational function nonnegative by the signs of its coefficients."""

import random
from fractions import Fraction
from functools import reduce
from operator import add, mul

import pytest

from verify.budget import Budget, OutOfTime
from verify.evaluate.exact import truth
from verify.kernel.copositivity import copositive, sign_polynomial
from verify.kernel.theorems import Refused
from verify.language.logic import conj, eq, implies, le, ne
from verify.language.terms import Num, Var, app
from verify.prover.rules.reals.subdivision import subdivision

x, y, h = Var("x"), Var("y"), Var("z")
HALVES = [(0, 1), (), ()]


def test_it_states_its_conditions():
    term = (x**2 - x * y + y**2) / (x + y)
    assert copositive(term, [], HALVES).conclusion is implies(conj(le(0, x), le(0, y), ne(x + y, 0)), le(0, term))


def test_a_unit_evens_out_the_degrees_and_is_a_condition():
    term = x**2 + y**2 - Num(Fraction(1, 2))
    theorem = copositive(term, [(x + y, (x, y))], [()])
    assert theorem.conclusion is implies(conj(le(0, x), le(0, y), eq(x + y, 1)), le(0, term))


@pytest.mark.parametrize(
    ("term", "units", "steps"),
    [
        (x**2 - x * y + y**2, [], [()]),
        (x**2 - x * y + y**2, [], [(0, 1), ()]),
        (x - y, [], [(0, 1), ()]),
        (x - y, [], HALVES),
        (x - y, [], [(0, 0), (), ()]),
        (x - y, [], [(0, -2), (), ()]),
        (x - y, [], []),
        (x / (y - x), [], [()]),
        (-((x - y) ** 2), [], [()]),
        ((x - y) ** 3, [], [()]),
        (x / (y - y), [], [()]),
        (x ** Num(Fraction(1, 2)), [], [()]),
        (app("log", x), [], [()]),
        (x - 2, [(x, (x,))], [()]),
        (x - 1, [((x - y) ** 2 / (x - y - 3), (x, y))], [()]),
    ],
    ids=str,
)
def test_misuses_are_refused(term, units, steps):
    with pytest.raises(Refused):
        copositive(term, units, steps)


def test_what_it_grants_is_true_at_rational_points():
    rng, granted = random.Random(3), 0

    def polynomial():
        rows = ([Num(rng.randint(-2, 5)), *rng.choices([x, y], k=rng.randint(0, 3))] for _ in range(3))
        return reduce(add, (reduce(mul, row) for row in rows))

    for _ in range(400):
        term, units = polynomial() / polynomial() + polynomial(), [(h, (x, y, h))]
        if on_line := rng.random() < 0.5:
            units.insert(0, ((x + 2 * y) / 4, (x, y)))
        try:
            sign = sign_polynomial(term, units)
            steps = subdivision(sign, range(sign.context().nvars()), Budget.of(0.02))
        except (Refused, OutOfTime):
            continue
        if steps is None:
            continue
        granted += 1
        statement = copositive(term, units, steps).conclusion
        for _ in range(8):
            second = Fraction(rng.randint(0, 16), 8)
            first = 4 - 2 * second if on_line else Fraction(rng.randint(0, 40), rng.randint(1, 8))
            assert truth(statement, {x: Num(first), y: Num(second), h: Num(1)}), statement
    assert granted > 100
