"""The terms of a recursion, step by step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verify.language.printing import parameters_of
from verify.language.recursions import Recursion
from verify.language.terms import Num, Term, Var


def term_of(sequence: Term, count: int, scope: Any, given: Callable[[Any, Var, Any], Any]) -> Any:
    """After so many steps. The states are kept in the scope, and `given` makes a scope with one more variable."""
    recursion = Recursion.of(sequence)
    states = scope.known.setdefault((Recursion, *sequence.parts[1:]), [])
    if not states:
        states.append([scope.value(start) for start in recursion.starts])
    while len(states) <= count:
        now, values = scope.value(recursion.low + Num(len(states) - 1)), []
        for names, value in map(parameters_of, recursion.steps):
            inner = scope
            for name, each in zip(names, (now, *states[-1])):
                inner = given(inner, name, each)
            values.append(inner.value(value))
        states.append(values)
    return states[count][recursion.parts.index(sequence)]  # type: ignore[arg-type]
