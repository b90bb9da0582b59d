"""Holding a record to the annotations of what it calls.

The kernel's rules take their arguments' types for granted. Given a term where it expects the sign 1 or -1, a rule could
capture a variable and grant something false.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache
from inspect import Parameter, signature
from types import UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

from verify.kernel.theorems import Refused

Test: TypeAlias = Callable[[Any], bool]


def checked_call(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    tests, rest = tests_of(function)
    for place, argument in enumerate(arguments):
        test = tests[place] if place < len(tests) else rest
        if not (test and test(argument)):
            raise Refused(f"argument {place + 1} of `{function.__name__}` is not of its type")
    return function(*arguments)


@cache
def tests_of(function: Callable[..., Any]) -> tuple[list[Test], Test | None]:
    """One for each parameter, and one for any further arguments."""
    hints, tests = get_type_hints(function), list[Test]()
    for name, parameter in signature(function).parameters.items():
        if parameter.kind is Parameter.VAR_POSITIONAL:
            return tests, _test(hints[name])
        tests.append(_test(hints[name]))
    return tests, None


def _test(hint: Any) -> Test:
    """A record holds every sequence as a tuple, and every mapping as a dict."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return lambda value: any(type(value) is type(part) and value == part for part in parts)
    tests = [_test(part) for part in parts if part is not ...]
    if origin in (Union, UnionType):
        return lambda value: any(test(value) for test in tests)
    if origin in (Mapping, dict):
        return lambda value: type(value) is dict and all(map(tests[0], value)) and all(map(tests[1], value.values()))
    if origin in (Sequence, Collection, list) or (origin is tuple and ... in parts):
        return lambda value: type(value) is tuple and all(map(tests[0], value))
    if origin is tuple:
        return lambda value: type(value) is tuple and _each_passes(value, tests)
    if hint is Fraction:
        return lambda value: type(value) in (Fraction, int)
    if hint is int:
        return lambda value: type(value) is int
    if origin is None and isinstance(hint, type) and hint not in (Any, object):
        return lambda value: isinstance(value, hint)
    raise TypeError(f"a record cannot hold a {hint}")


def _each_passes(values: tuple[Any, ...], tests: Sequence[Test]) -> bool:
    return len(values) == len(tests) and all(test(value) for test, value in zip(tests, values))
