"""The named functions. Everything the checker knows or trusts about one is its entry here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from verify.language.logic import conj, disj, eq, implies, le, lt, member, ne
from verify.language.signature import Level, Operator, Spelling, call, declare
from verify.language.sorts import numbers
from verify.language.terms import INT, INTS, REAL, TRUE, App, Operand, Sort, Term, app

PI = App("pi")


@dataclass(frozen=True)
class Function:
    latex: str  # a format with one `{}` for each argument
    ball: str  # the method of `flint.arb`
    numpy: str  # the NumPy ufunc; empty if there is none
    sympy: str  # the SymPy function; empty if `definition` stands in for it
    arity: int = 1
    domain: Callable[..., Term] = lambda *_: TRUE
    definition: Callable[..., Term] | None = None  # in terms of the others; the kernel unfolds it
    derivative: Callable[[Term], Term] | None = None  # given only if the function is continuous on its whole domain
    smooth: Callable[[Term], Term] = lambda _: TRUE  # where in the domain the derivative exists
    laws: Callable[..., Term] = lambda *_: TRUE  # holds at all real arguments, so it guards itself
    result: Sort | None = REAL  # None if it gives an integer of integers
    increasing: bool = False  # weakly, on its whole domain

    def operator(self, name: str) -> Operator:
        """Its row of the signature."""
        latex = Spelling(self.latex, Level.ATOM if self.latex.startswith(r"\left") else Level.POWER)
        return Operator(numbers(self.arity, self.result), call(name)[0], latex, self.domain, ball=self.ball)


def exp(x: Operand) -> Term:
    return app("exp", x)


def log(x: Operand) -> Term:
    return app("log", x)


def sqrt(x: Operand) -> Term:
    return app("sqrt", x)


def sin(x: Operand) -> Term:
    return app("sin", x)


def cos(x: Operand) -> Term:
    return app("cos", x)


def floor(x: Operand) -> Term:
    return app("floor", x)


def factorial(n: Operand) -> Term:
    return app("factorial", n)


def gamma(x: Operand) -> Term:
    return app("Gamma", x)


def natural(*terms: Term) -> Term:
    return conj(*(conj(member(term, INTS), le(0, term)) for term in terms))


def same_sign(a: Term, b: Term) -> Term:
    return disj(conj(lt(a, 0), lt(b, 0)), conj(eq(a, 0), eq(b, 0)), conj(lt(0, a), lt(0, b)))


def _circle(x: Term) -> Term:
    return conj(
        eq(sin(x) ** 2 + cos(x) ** 2, 1),
        implies(eq(x, 0), eq(cos(x), 1)),
        implies(conj(lt(-PI, x), lt(x, PI)), same_sign(x, sin(x))),
        implies(conj(lt(-PI, x), lt(x, 3 * PI / 2), lt(-PI / 2, x)), same_sign(PI / 2 - x, cos(x))),
        implies(conj(le(-3 * PI / 2, x), le(x, -PI / 2)), le(cos(x), 0)),
    )


def _erf_laws(x: Term) -> Term:
    """It is odd, and tends to 1: what is left of the integral is between the bounds of Mills and Gordon."""
    value, density = app("erf", x), exp(-(x**2)) / sqrt(PI)
    tail = conj(lt(x * (1 - value), density), lt(2 * x * density, (2 * x**2 + 1) * (1 - value)))
    return conj(same_sign(x, value), eq(app("erf", -x), -value), lt(-1, value), lt(value, 1), implies(lt(0, x), tail))


def _binomial_laws(n: Term, k: Term) -> Term:
    value = app("binomial", n, k)
    inside = conj(eq(value * factorial(k) * factorial(n - k), factorial(n)), le(1, value))
    return implies(natural(n, k), conj(implies(le(k, n), inside), implies(lt(n, k), eq(value, 0))))


FUNCTIONS: dict[str, Function] = {
    "sqrt": Function(
        r"\sqrt{{{}}}", "sqrt", "sqrt", "sqrt",
        increasing=True,
        domain=lambda x: le(0, x),
        derivative=lambda x: 1 / (2 * sqrt(x)),
        smooth=lambda x: lt(0, x),
    ),
    "exp": Function(
        r"\exp\left({}\right)", "exp", "exp", "exp",
        increasing=True,
        derivative=exp,
        laws=lambda x: conj(lt(0, exp(x)), same_sign(x, exp(x) - 1)),
    ),
    "log": Function(
        r"\log\left({}\right)", "log", "log", "log",
        increasing=True,
        domain=lambda x: lt(0, x),
        derivative=lambda x: 1 / x,
        laws=lambda x: implies(lt(0, x), same_sign(x - 1, log(x))),
    ),
    "log2": Function(
        r"\log_2\left({}\right)", "", "log2", "",
        domain=lambda x: lt(0, x),
        definition=lambda x: log(x) / log(2),
    ),
    "log10": Function(
        r"\log_{{10}}\left({}\right)", "", "log10", "",
        domain=lambda x: lt(0, x),
        definition=lambda x: log(x) / log(10),
    ),
    "abs": Function(
        r"\left|{}\right|", "__abs__", "abs", "Abs",
        result=None,
        derivative=lambda x: app("abs", x) / x,
        smooth=lambda x: ne(x, 0),
    ),
    "floor": Function(
        r"\left\lfloor {}\right\rfloor", "floor", "floor", "floor",
        increasing=True,
        laws=lambda x: conj(le(floor(x), x), lt(x, floor(x) + 1)),
        result=INT,
    ),
    "ceil": Function(
        r"\left\lceil {}\right\rceil", "ceil", "ceil", "ceiling",
        increasing=True,
        laws=lambda x: conj(le(x, app("ceil", x)), lt(app("ceil", x), x + 1)),
        result=INT,
    ),
    "factorial": Function(
        r"\left({}\right)!", "fac", "", "factorial",
        domain=natural,
        laws=lambda n: implies(natural(n), conj(le(1, factorial(n)), implies(le(n, 1), eq(factorial(n), 1)))),
        result=INT,
    ),
    "binomial": Function(
        r"\binom{{{}}}{{{}}}", "", "", "binomial",
        arity=2,
        domain=natural,
        laws=_binomial_laws,
        result=INT,
    ),
    "sin": Function(r"\sin\left({}\right)", "sin", "sin", "sin", derivative=cos, laws=_circle),
    "cos": Function(r"\cos\left({}\right)", "cos", "cos", "cos", derivative=lambda x: -sin(x), laws=_circle),
    "tan": Function(
        r"\tan\left({}\right)", "tan", "tan", "tan",
        domain=lambda x: ne(cos(x), 0),
        definition=lambda x: sin(x) / cos(x),
    ),
    "arctan": Function(
        r"\arctan\left({}\right)", "atan", "arctan", "atan",
        increasing=True,
        derivative=lambda x: 1 / (1 + x**2),
        laws=lambda x: conj(same_sign(x, app("arctan", x)), lt(app("abs", app("arctan", x)), PI / 2)),
    ),
    "sinh": Function(
        r"\sinh\left({}\right)", "sinh", "sinh", "sinh",
        increasing=True,
        definition=lambda x: (exp(x) - exp(-x)) / 2,
    ),
    "cosh": Function(r"\cosh\left({}\right)", "cosh", "cosh", "cosh", definition=lambda x: (exp(x) + exp(-x)) / 2),
    "tanh": Function(
        r"\tanh\left({}\right)", "tanh", "tanh", "tanh",
        increasing=True,
        definition=lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
    ),
    "erf": Function(
        r"\operatorname{{erf}}\left({}\right)", "erf", "", "erf",
        increasing=True,
        derivative=lambda x: 2 * exp(-(x**2)) / sqrt(PI),
        laws=_erf_laws,
    ),
    "normal_cdf": Function(
        r"\Phi\left({}\right)", "", "", "",
        definition=lambda x: (1 + app("erf", x / sqrt(2))) / 2,
    ),
    "Gamma": Function(
        r"\Gamma\left({}\right)", "gamma", "", "gamma",
        domain=lambda x: lt(0, x),
        laws=lambda x: implies(lt(0, x), conj(lt(0, gamma(x)), eq(gamma(x + 1), x * gamma(x)))),
    ),
}  # fmt: skip
UNRESERVED = ("erf", "normal_cdf", "Gamma")  # with no bracket after it, each is a variable

declare({name: function.operator(name) for name, function in FUNCTIONS.items()})
