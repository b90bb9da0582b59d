"""Seeded random terms, and their values in the kernel's total semantics, as the exact evaluator finds them."""

from fractions import Fraction
from functools import cache

from verify.evaluate.errors import Undecided
from verify.evaluate.exact import truth
from verify.language.definedness import EXTREMA
from verify.language.functions import FUNCTIONS
from verify.language.logic import COMPARISONS, eq, exists, lt, member
from verify.language.reading import read_expression, read_term
from verify.language.signature import OPERATORS
from verify.language.terms import INT, INTS, TRUE, App, Bind, Num, Var, app, rebuild

x, y, n, k = Var("x"), Var("y"), Var("n", INT), Var("k", INT)
A = read_term("A[1]", ["A: seq(1..3)"]).args[0]
REAL_VALUES = [Fraction(text) for text in ("-2", "-1", "-1/2", "0", "0", "1/3", "1", "2", "9/4")]
EXPONENTS = [Num(Fraction(text)) for text in ("-2", "-1", "-1/2", "0", "1/3", "1/2", "3/2", "2", "3")]
TYPES = ["n, k: int", "A: seq(1..3)"]


def term(text):
    return read_term(text, TYPES)


def formula(text):
    return read_expression(text, let=TYPES).conclusion.formula


def random_point(rng):
    reals = {var: Num(rng.choice(REAL_VALUES)) for var in (x, y)}
    return reals | {n: Num(rng.randint(-2, 3)), A: app("list", *rng.choices(REAL_VALUES, k=3))}


def random_term(rng, depth, names=(x, y, n)):
    def part():
        return random_term(rng, depth - 1, names)

    if depth <= 0 or rng.random() < 0.1:
        return rng.choice([*names, *names, Num(rng.choice(REAL_VALUES)), app("index", A, names[-1])])
    match rng.choice(["ring", "ring", "ring", "div", "div", "power", "power", "call", "call", "other", "binder"]):
        case "ring":
            return app(rng.choice(["add", "sub", "mul", "mul"]), part(), part())
        case "div":
            return part() / part()
        case "power":
            return part() ** rng.choice([*EXPONENTS, *names, -names[0], names[-1] + 1])
        case "call":
            return app(rng.choice(["sqrt", "abs", "log", "neg", "floor", "ceil"]), part())
        case "binder":
            return random_binder(rng, depth, names, ["sum", "sum", "sum", "prod", *EXTREMA], random_term)
    return rng.choice(
        [
            app(rng.choice(["min", "max"]), part(), part()),
            app("if", random_formula(rng, depth - 1, names), part(), part()),
            app(rng.choice(["exp", "exp", "log2", "tanh", "tan", "factorial"]), random_term(rng, 1, names)),
        ]
    )


def random_formula(rng, depth, names=(x, y, n)):
    draw = rng.random()
    if depth > 0 and draw < 0.3:
        parts = [random_formula(rng, depth - 1, names) for _ in range(2)]
        return app(rng.choice(["and", "or", "implies", "chain"]), *parts) if draw < 0.25 else app("not", parts[0])
    if depth > 0 and draw < 0.45:
        return random_binder(rng, depth, names, ["all", "any"], random_formula)
    if draw > 0.9:
        return member(random_term(rng, depth, names), rng.choice([INTS, random_domain(rng, names)]))
    return app(rng.choice(COMPARISONS), random_term(rng, depth, names), random_term(rng, depth - 1, names))


def random_domain(rng, names):
    ranges = [(1, names[-1]), (n, 2), (n - 1, n + 1), (0, 2), (-2, 1), (2, 1)]
    squares = Bind("set", k, app("range", -1, 2), rng.choice([TRUE, lt(k, n)]), k * k)
    return rng.choice([*(app("range", *ends) for ends in ranges), app("set", 1, -1, 1), app("set", n, 1), squares])


def random_binder(rng, depth, names, ops, random_body):
    var = rng.choice([k, n])  # n hides the free variable of that name
    inside = (*names, var)
    condition = random_formula(rng, 0, inside) if rng.random() < 0.3 else TRUE
    return Bind(rng.choice(ops), var, random_domain(rng, names), condition, random_body(rng, depth - 1, inside))


@cache
def total(node):
    """A term that is defined everywhere, with the values that `kernel/theorems.py` gives to this one."""
    if isinstance(node, App) and node.op in FUNCTIONS and FUNCTIONS[node.op].definition:
        return total(FUNCTIONS[node.op].definition(*node.args))
    match node := rebuild(node, total):
        case App("sqrt", (a,)):
            return app("sqrt", app("abs", a))
        case App("log", (a,)):
            return app("if", eq(a, 0), 0, app("log", app("abs", a)))
        case App("pow", (a, b)):
            return app("if", OPERATORS["pow"].domain(a, b), node, app("if", eq(a, 0), 0, app("abs", a) ** b))
        case App(op, args) if OPERATORS[op].domain(*args) is not TRUE:
            return app("if", OPERATORS[op].domain(*args), node, 0)
        case Bind(op, var, domain, condition) if op in EXTREMA:
            return app("if", exists(var, domain, TRUE, condition), node, 0)
    return node


def is_true(statement, point):
    """In the total semantics. None where the evaluator cannot tell."""
    try:
        return truth(total(statement), point)
    except Undecided:
        return None


def nearly_equal(a, b, digits=20):
    """Unlike an equation between transcendental numbers, this can be decided."""
    return lt(app("abs", a - b), Fraction(1, 10**digits))


def loosened(statement):
    """The formula with `nearly_equal` for each equation."""
    if isinstance(statement, App) and statement.op == "eq":
        return nearly_equal(*statement.args)
    return rebuild(statement, loosened)
