"""The trusted properties of functions. Each holds at all real arguments, so it guards itself.

Those of one function at one point are in its entry of `FUNCTIONS`; those that relate several values are here.
Everything else, such as Taylor bounds, is proved in the library.
"""

from __future__ import annotations

from collections.abc import Callable

from verify.kernel.theorems import Theorem, grant, rule
from verify.language.functions import FUNCTIONS, PI, cos, exp, factorial, gamma, log, natural, same_sign, sin
from verify.language.logic import conj, eq, implies, le, lt, member, ne
from verify.language.terms import INTS, ONE, Term, app


def _positive(*terms: Term) -> Term:
    return conj(*(lt(0, term) for term in terms))


def _power(x: Term, y: Term) -> Term:
    return conj(
        implies(lt(0, x), eq(x**y, exp(y * log(x)))),
        implies(conj(eq(x, 0), ne(y, 0)), eq(x**y, 0)),
        implies(eq(y, 0), eq(x**y, 1)),
        implies(eq(y, 1), eq(x**y, x)),
        implies(conj(member(x, INTS), natural(y)), member(x**y, INTS)),
    )


def _negative_base(x: Term, n: Term) -> Term:
    even = member(n / 2, INTS)
    signed = conj(implies(even, eq(x**n, (-x) ** n)), implies(app("not", even), eq(x**n, -((-x) ** n))))
    return implies(member(n, INTS), signed)


def _log_tangent(a: Term, b: Term) -> Term:
    line = b * (1 + (log(a) - log(b)))
    return implies(_positive(a, b), conj(le(line, a), implies(ne(a, b), lt(line, a))))


LAWS: dict[str, Callable[..., Term]] = {name: function.laws for name, function in FUNCTIONS.items()} | {
    "power": _power,
    "power_step": lambda x, n: implies(natural(n), eq(x ** (n + 1), x * x**n)),
    "power_of_negative": _negative_base,
    "log_monotone": lambda a, b: implies(_positive(a, b), same_sign(a - b, log(a) - log(b))),
    "log_ratio": lambda a, b: implies(_positive(a, b), eq(a, b * exp(log(a) - log(b)))),
    "log_tangent": _log_tangent,
    "factorial_step": lambda n: implies(natural(n), eq(factorial(n + 1), (n + 1) * factorial(n))),
    "gamma_values": lambda: conj(eq(gamma(1), 1), eq(gamma(ONE / 2) ** 2, PI), lt(0, gamma(ONE / 2))),
    "gamma_factorial": lambda x: implies(natural(x - 1), eq(gamma(x), factorial(x - 1))),
    "gamma_convex": lambda a, b: implies(_positive(a, b), le(gamma((a + b) / 2) ** 2, gamma(a) * gamma(b))),
    "sin_sum": lambda a, b: eq(sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
    "cos_sum": lambda a, b: eq(cos(a + b), cos(a) * cos(b) - sin(a) * sin(b)),
    "reflection": lambda a: conj(eq(sin(-a), -sin(a)), eq(cos(-a), cos(a))),
    "half_turn": lambda: conj(eq(sin(PI), 0), eq(cos(PI), -1), eq(sin(PI / 2), 1)),
}


@rule
def law(name: str, *args: Term) -> Theorem:
    return grant(LAWS[name](*args))
