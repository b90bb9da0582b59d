"""The named laws, and what the kernel takes as known of each. The evaluator has its own account of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import comb, factorial, prod
from typing import TypeAlias

from verify.language.functions import exp
from verify.language.logic import conj, disj, eq, le, lt, member
from verify.language.terms import INTS, ONE, TRUE, ZERO, Term, app

Where: TypeAlias = tuple[Term, Term]  # a condition, and a value where it holds


@dataclass(frozen=True)
class Distribution:
    """Each function takes the parameters last."""

    arity: int
    domain: Callable[..., Term]
    support: Callable[..., Term]  # what a value surely meets
    moment: Callable[..., Where]  # E(X^k), for a natural number k
    generating: Callable[..., Where]  # E(exp(lam*X))
    below: Callable[..., Where] | None = None  # P(X <= t), where no value has positive probability
    mass: Callable[..., Where] | None = None  # P(X == k)


def _total(*terms: Term) -> Term:
    return reduce(Term.__add__, terms)


def _about(k: int, centre: Term, even: Callable[[int], Term]) -> Where:
    """Of a symmetric law, from its even central moments."""
    return TRUE, _total(*(comb(k, j) * centre ** (k - j) * even(j) for j in range(0, k + 1, 2)))


def _of_counts(k: int, falling: Callable[[int], Term]) -> Where:
    """From the means of X(X - 1)...(X - j + 1), by Stirling's numbers of the second kind."""
    stirling = [sum((-1) ** (j - i) * comb(j, i) * i**k for i in range(j + 1)) // factorial(j) for j in range(k + 1)]
    return TRUE, _total(*(count * falling(j) for j, count in enumerate(stirling)))


def _either(test: Term, then: Term, otherwise: Term | int) -> Term:
    return app("if", test, then, otherwise)


def _is_count(x: Term, least: int) -> Term:
    return conj(le(least, x), member(x, INTS))


def _is_chance(p: Term) -> Term:
    return conj(le(0, p), le(p, 1))


DISTRIBUTIONS = {
    "normal": Distribution(
        2,
        lambda m, v: le(0, v),
        lambda x, m, v: TRUE,
        lambda k, m, v: _about(k, m, lambda j: prod(range(1, j, 2)) * v ** (j // 2)),
        lambda lam, m, v: (TRUE, exp(lam * m + lam**2 * v / 2)),
        lambda t, m, v: (lt(0, v), app("normal_cdf", (t - m) / app("sqrt", v))),
    ),
    "uniform": Distribution(
        2,
        lt,
        lambda x, a, b: conj(lt(a, x), lt(x, b)),
        lambda k, a, b: (TRUE, _total(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1)),
        lambda lam, a, b: (TRUE, _either(eq(lam, 0), ONE, (exp(lam * b) - exp(lam * a)) / (lam * (b - a)))),
        lambda t, a, b: (TRUE, app("max", 0, app("min", 1, (t - a) / (b - a)))),
    ),
    "exponential": Distribution(
        1,
        lambda rate: lt(0, rate),
        lambda x, rate: lt(0, x),
        lambda k, rate: (TRUE, factorial(k) / rate**k),
        lambda lam, rate: (lt(lam, rate), rate / (rate - lam)),
        lambda t, rate: (TRUE, 1 - exp(-rate * app("max", t, 0))),
    ),
    "laplace": Distribution(
        2,
        lambda m, b: lt(0, b),
        lambda x, m, b: TRUE,
        lambda k, m, b: _about(k, m, lambda j: factorial(j) * b**j),
        lambda lam, m, b: (lt(b**2 * lam**2, 1), exp(lam * m) / (1 - b**2 * lam**2)),
        lambda t, m, b: (TRUE, _either(le(m, t), 1 - exp((m - t) / b) / 2, exp((t - m) / b) / 2)),
    ),
    "pareto": Distribution(
        1,
        lambda shape: lt(0, shape),
        lambda x, shape: lt(1, x),
        lambda k, shape: (lt(k, shape), shape / (shape - k)),
        lambda lam, shape: (eq(lam, 0), ONE),
        lambda t, shape: (TRUE, 1 - app("max", t, 1) ** -shape),
    ),
    "bernoulli": Distribution(
        1,
        _is_chance,
        lambda x, p: disj(eq(x, 0), eq(x, 1)),
        lambda k, p: (TRUE, p if k else ONE),
        lambda lam, p: (TRUE, 1 - p + p * exp(lam)),
        mass=lambda k, p: (TRUE, _either(eq(k, 1), p, _either(eq(k, 0), 1 - p, 0))),
    ),
    "rademacher": Distribution(
        0,
        lambda: TRUE,
        lambda x: disj(eq(x, -1), eq(x, 1)),
        lambda k: (TRUE, ZERO if k % 2 else ONE),
        lambda lam: (TRUE, (exp(lam) + exp(-lam)) / 2),
        mass=lambda k: (TRUE, _either(eq(k**2, 1), ONE / 2, 0)),
    ),
    "binomial": Distribution(
        2,
        lambda n, p: conj(_is_count(n, 0), _is_chance(p)),
        lambda x, n, p: conj(_is_count(x, 0), le(x, n)),
        lambda k, n, p: _of_counts(k, lambda j: reduce(Term.__mul__, (n - i for i in range(j)), p**j)),
        lambda lam, n, p: (TRUE, (1 - p + p * exp(lam)) ** n),
        mass=lambda k, n, p: (
            conj(_is_count(k, 0), le(k, n), lt(0, p), lt(p, 1)),
            app("binomial", n, k) * p**k * (1 - p) ** (n - k),
        ),
    ),
    "poisson": Distribution(
        1,
        lambda rate: lt(0, rate),
        lambda x, rate: _is_count(x, 0),
        lambda k, rate: _of_counts(k, lambda j: rate**j),
        lambda lam, rate: (TRUE, exp(rate * (exp(lam) - 1))),
        mass=lambda k, rate: (_is_count(k, 0), exp(-rate) * rate**k / app("factorial", k)),
    ),
    "geometric": Distribution(
        1,
        lambda p: conj(lt(0, p), le(p, 1)),
        lambda x, p: _is_count(x, 1),
        lambda k, p: _of_counts(k, lambda j: factorial(j) * (1 - p) ** (j - 1) / p**j if j else ONE),
        lambda lam, p: (lt((1 - p) * exp(lam), 1), p * exp(lam) / (1 - (1 - p) * exp(lam))),
        mass=lambda k, p: (conj(_is_count(k, 1), lt(p, 1)), p * (1 - p) ** (k - 1)),
    ),
}
LAWS = {f"{name} law": row for name, row in DISTRIBUTIONS.items()}  # by their operators, since `binomial` is a function
