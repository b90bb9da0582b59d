"""Floating-point arithmetic on whole arrays that keeps track of its own rounding error. NaN stands for no value."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import erf, erfc, factorial, gamma, lgamma
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from verify.language.functions import FUNCTIONS

Array: TypeAlias = Any  # NumPy's own types say nothing of shapes, which is all that matters here
TOLERANCE = 1e-13  # a few hundred roundings
TINY = 1e-305  # what underflow may have taken


class Numbers(NamedTuple):
    value: Array
    spread: Array = None  # the error is below TOLERANCE times this; None if nothing has cancelled

    @property
    def size(self) -> Array:
        return np.abs(self.value) if self.spread is None else self.spread


def finite(values: Array) -> Array:
    return values + (values - values)


def add(a: Numbers, b: Numbers) -> Numbers:
    return Numbers(a.value + b.value, a.size + b.size)


def subtract(a: Numbers, b: Numbers) -> Numbers:
    return Numbers(a.value - b.value, a.size + b.size)


def multiply(a: Numbers, b: Numbers) -> Numbers:
    if a.spread is None or b.spread is None:
        return Numbers(a.value * b.value, None if a.spread is b.spread else a.size * b.size)
    return Numbers(a.value * b.value, a.spread * (np.abs(b.value) + TOLERANCE * b.spread) + np.abs(a.value) * b.spread)


def divide(a: Numbers, b: Numbers) -> Numbers:
    value = finite(a.value / b.value)
    if b.spread is None:
        return Numbers(value, None if a.spread is None else a.spread / b.size)
    return Numbers(value, (a.size + np.abs(value) * b.spread) / np.abs(b.value))


def power(a: Numbers, b: Numbers) -> Numbers:
    value = finite(a.value**b.value)
    if b.value.size == 1 and a.spread is None and 0 < abs(b.value.item()) <= 32:
        return Numbers(value)
    value = value + 0 * a.value + 0 * b.value  # NumPy gives 1 for nan**0 and 1**nan
    size = np.abs(value)
    moved = np.abs((np.abs(a.value) + TOLERANCE * a.size) ** b.value - size) / TOLERANCE
    return Numbers(value, moved + size * (1 + b.size * np.abs(np.log(np.abs(a.value) + TINY))))


def chosen(test: Array, a: Numbers, b: Numbers) -> Numbers:
    return Numbers(
        np.where(test, a.value, b.value), None if a.spread is b.spread is None else np.where(test, a.size, b.size)
    )


def _extreme(pick: np.ufunc) -> Callable[[Numbers, Numbers], Numbers]:
    def of_two(a: Numbers, b: Numbers) -> Numbers:
        value = pick(a.value, b.value)
        return Numbers(value, None if a.spread is b.spread is None else np.where(value == a.value, a.size, b.size))

    return of_two


def _whole(a: Numbers, rounding: np.ufunc | None) -> Array:
    """What is within rounding error of an integer is taken to be that integer."""
    nearest = np.rint(a.value)
    return np.where(np.abs(a.value - nearest) <= TOLERANCE * a.size, nearest, rounding(a.value) if rounding else np.nan)


@cache
def _factorials() -> tuple[Array, Array]:
    """Factorials as far as floats reach, and their logarithms much further. Each table ends in NaN."""
    values = [float(factorial(n)) for n in range(171)]
    return np.array([*values, np.nan]), np.array([*(lgamma(n + 1) for n in range(20_000)), np.nan])


def _looked_up(table: Array, n: Array) -> Array:
    return table[np.where((n >= 0) & (n < len(table)), n, -1).astype(np.intp)]


def _binomial(a: Numbers, b: Numbers) -> Numbers:
    n, k, logs = _whole(a, None), _whole(b, None), _factorials()[1]
    top = _looked_up(logs, n)
    value = np.rint(finite(np.exp(top - _looked_up(logs, k) - _looked_up(logs, n - k))))
    value = np.where((k > n) & (n >= 0), 0.0, value)
    return Numbers(value, value * (1 + top / 10))


def _smooth(ufunc: Callable[[Array], Array]) -> Callable[[Numbers], Numbers]:
    def applied(a: Numbers) -> Numbers:
        value = finite(ufunc(a.value))
        error = TOLERANCE * a.size
        moved = np.where(error < 1e-3, np.abs(ufunc(a.value + error) - value), np.maximum(np.abs(value), 1))
        return Numbers(value, np.abs(value) + moved / TOLERANCE)

    def monotone(a: Numbers) -> Numbers:
        value = finite(ufunc(a.value))
        return Numbers(value, np.abs(value) + np.abs(ufunc(a.value + TOLERANCE * a.size) - value) / TOLERANCE)

    return applied if ufunc in (np.sin, np.cos, np.tan) else monotone


_GAMMA = 1e-300, 171  # between these, its value is a float

OPERATIONS: dict[str, Callable[..., Numbers]] = {
    **{name: _smooth(getattr(np, function.numpy)) for name, function in FUNCTIONS.items() if function.numpy},
    "add": add,
    "sub": subtract,
    "mul": multiply,
    "div": divide,
    "pow": power,
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    "neg": lambda a: Numbers(-a.value, a.spread),
    "abs": lambda a: Numbers(np.abs(a.value), a.spread),
    "floor": lambda a: Numbers(_whole(a, np.floor)),
    "ceil": lambda a: Numbers(_whole(a, np.ceil)),
    "factorial": lambda a: Numbers(_looked_up(_factorials()[0], _whole(a, None))),
    "binomial": _binomial,
    "erf": _smooth(np.vectorize(erf, otypes=[float])),
    "normal_cdf": _smooth(np.vectorize(lambda x: erfc(-x / 2**0.5) / 2, otypes=[float])),
    "Gamma": _smooth(np.vectorize(lambda x: gamma(x) if _GAMMA[0] < x < _GAMMA[1] else np.nan, otypes=[float])),
    "pi": lambda: Numbers(np.array([np.pi])),
    "e": lambda: Numbers(np.array([np.e])),
}
