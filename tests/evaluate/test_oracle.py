"""The evaluator against mpmath at 400 digits, on random terms."""

from fractions import Fraction
from random import Random

import mpmath
import pytest

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope, truth, value
from verify.evaluate.identities import is_zero
from verify.evaluate.intervals import bounds
from verify.evaluate.reals import Real
from verify.evaluate.separation import separation_bits
from verify.language.functions import FUNCTIONS
from verify.language.terms import App, Num, Var, app

mp = mpmath.mp.clone()
mp.dps = 400
TINY = mp.mpf(10) ** -300
X, Y = Var("x"), Var("y")
NUMBERS = [Fraction(text) for text in ("0", "1", "-1", "2", "3", "4", "6", "8", "-2", "1/2", "1/3", "-3/2", "9/4")]
BINARY = ["add", "sub", "mul", "div", "pow", "min", "max", "binomial"]
UNARY = [name for name, function in FUNCTIONS.items() if function.arity == 1] + ["neg"]


class NoValue(Exception):
    pass


class OutOfReach(Exception):
    pass


def need(condition):
    if not condition:
        raise NoValue


def natural(x):
    need(mp.isint(x) and x >= 0)
    return int(x)


def oracle(term, point):
    if isinstance(term, Num | Var):
        number = point.get(term, term).value
        return mp.mpf(number.numerator) / number.denominator
    args = [oracle(arg, point) for arg in term.args]
    if any(abs(arg) > 60 for arg in args):
        raise OutOfReach
    result = apply(term.op, *args)
    if result and not 1e-20 < abs(result) < 1e20 and abs(result) > TINY:
        raise OutOfReach
    return mp.nint(result) if abs(result - mp.nint(result)) < TINY else result


def apply(op, x=None, y=None):
    match op:
        case "div":
            need(y != 0)
        case "pow":
            need(x > 0 or (x == 0 and y >= 0) or (x < 0 and mp.isint(y)))
            if x and abs(y * mp.log(abs(x))) > 100:
                raise OutOfReach
        case "sqrt":
            need(x >= 0)
        case "log" | "log2" | "log10" | "Gamma":
            need(x > 0)
        case "tan":
            need(abs(mp.cos(x)) > TINY)
        case "factorial":
            natural(x)
        case "binomial":
            natural(x), natural(y)
    plain = {"add": mp.fadd, "sub": mp.fsub, "mul": mp.fmul, "div": mp.fdiv, "pow": mp.power, "neg": mp.fneg}
    plain |= {"min": min, "max": max, "abs": abs, "arctan": mp.atan, "log2": lambda x: mp.log(x, 2)}
    plain |= {"normal_cdf": mp.ncdf, "Gamma": mp.gamma}
    return +(plain.get(op) or getattr(mp, op))(*(arg for arg in (x, y) if arg is not None))


def random_term(rng, depth, binary=BINARY, unary=UNARY):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([X, Y, X, Y, App("pi"), App("e"), *map(Num, rng.sample(NUMBERS, 5))])
    op = rng.choice(binary if rng.random() < 0.55 else unary)
    return app(op, *(random_term(rng, depth - 1, binary, unary) for _ in range(1 + (op in binary))))


def near(number, offset):
    return Num(Fraction(int(number * 10**100) + offset, 10**100))


def test_values_and_definedness_agree():
    rng, counts = Random(1), {"defined": 0, "undefined": 0, "undecided": 0}
    for _ in range(2500):
        term, point = random_term(rng, rng.randint(1, 4)), {X: Num(rng.choice(NUMBERS)), Y: Num(rng.choice(NUMBERS))}
        try:
            expected = oracle(term, point)
            assert truth(app("lt", near(expected, -2), term), point), (term, point)
            assert truth(app("gt", near(expected, 2), term), point), (term, point)
            assert abs(oracle(value(term, point), {}) - expected) < TINY, (term, point)
            counts["defined"] += 1
        except NoValue:
            with pytest.raises(Undefined):
                value(term, point)
            counts["undefined"] += 1
        except Undecided:
            counts["undecided"] += 1
        except OutOfReach:
            pass
    assert counts["defined"] > 1000 and counts["undefined"] > 300 and counts["undecided"] < 5


@pytest.mark.parametrize("unary", [["sqrt", "neg"], ["exp", "log", "sqrt"], ["sin", "cos", "exp", "log", "abs"]])
def test_the_rules_for_ties_call_only_equal_numbers_equal(unary):
    """The rules are asked directly: a ball would tell unequal numbers apart before they were needed."""
    rng, point, ties, found = Random(2), {X: Num(2), Y: Num(3)}, 0, 0
    terms = {}
    for _ in range(2500):
        term = random_term(rng, rng.randint(1, 3), BINARY[:5], unary)
        try:
            terms[term] = oracle(term, point)
        except (NoValue, OutOfReach):
            continue
    ordered = sorted(terms, key=lambda term: abs(terms[term]))
    for a, b in zip(ordered, ordered[1:]):
        difference, gap = Scope.at(point).value(a - b), abs(terms[a] - terms[b])
        if isinstance(difference, Real):
            if gap < TINY:
                ties += 1
                found += is_zero(difference)
            else:
                bits = separation_bits(difference)
                assert not is_zero(difference) and (bits is None or gap >= mp.mpf(2) ** -bits), (a, b)
    assert found > 0.95 * ties > 20


def test_enclosures_hold_every_value_and_imply_definedness():
    rng, enclosed = Random(3), 0
    for _ in range(2000):
        term = random_term(rng, rng.randint(1, 3))
        box = {var: tuple(sorted(rng.sample(NUMBERS, 2))) for var in (X, Y)}
        interval = bounds(term, box)
        if interval is None:
            continue
        enclosed += 1
        inside = {var: [*ends, *(n for n in NUMBERS if ends[0] < n < ends[1])] for var, ends in box.items()}
        for _ in range(6):
            try:
                expected = oracle(term, {var: Num(rng.choice(inside[var])) for var in box})
            except OutOfReach:
                continue
            low, high = (mp.ldexp(*map(int, end.man_exp())) for end in interval)
            assert low - TINY <= expected <= high + TINY, (term, box)
    assert enclosed > 900
