"""The terms of a recursion, step by step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verify.language.printing import parameters_of
from verify.language.recursions import Recursion
from verify.language.terms import Num, Term, Var


def term_of(sequence: Term, count: int, scope: Any, given: Callable[[Any, Var, Any], Any]) -> Any:
    """After so many steps. The terms are kept in the scope, and `given` makes a scope with one more variable."""
    recursion = Recursion.of(sequence)
    lags = recursion.lags(sequence)
    terms = scope.known.setdefault((Recursion, *sequence.parts[1:]), [[] for _ in recursion.starts])

    def next_term(place: int, steps: int) -> Any:
        if not steps:
            return scope.value(recursion.starts[place])
        (time, *state), value = parameters_of(recursion.steps[place])
        inner = given(scope, time, scope.value(recursion.low + Num(steps - 1)))
        for name, earlier in zip(state, terms):
            if name in value.free:
                inner = given(inner, name, earlier[steps - 1])
        return inner.value(value)

    for steps in range(min(len(terms[place]) for place in lags), count + 1):
        for place, lag in lags.items():
            if len(terms[place]) == steps <= count - lag:
                terms[place].append(next_term(place, steps))
    return terms[recursion.parts.index(sequence)][count]  # type: ignore[arg-type]
