"""Sequences that are given by their first terms and a rule for the next.

The term is `recursion(k, low, *starts, *steps)`: part `k` of a state that begins at `low`. Each step is a function
of the time and of the whole state, so sequences may use one another, and a rule may look several terms back.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from verify.language.definedness import defined
from verify.language.logic import conj, eq, forall, guarded, le
from verify.language.mappings import at, like_point
from verify.language.printing import parameters_of
from verify.language.signature import OPERATORS, Operator, call, declare
from verify.language.sorts import includes, is_integer, sort_of
from verify.language.terms import INT, REAL, TRUE, App, Num, Sort, Term, Var, app, fresh, is_call, substitute


class Recursion(NamedTuple):
    low: Term
    starts: Sequence[Term]
    steps: Sequence[Term]

    @staticmethod
    def of(term: Term) -> Recursion:
        _, low, *rest = term.parts
        return Recursion(low, rest[: len(rest) // 2], rest[len(rest) // 2 :])

    @property
    def parts(self) -> list[App]:
        return [app("recursion", k, self.low, *self.starts, *self.steps) for k in range(len(self.starts))]

    def following(self, t: Term) -> list[Term]:
        """The state after that at time t."""
        state = [app("index", part, t) for part in self.parts]
        return [reduce(at, [t, *state], step) for step in self.steps]

    def lags(self, sequence: Term) -> dict[int, int]:
        """The place of each part that the sequence draws on, and how many steps back it first does so."""
        places = [self.parts.index(sequence)]  # type: ignore[arg-type]
        found = {places[0]: 0}
        for place in places:
            (_, *state), value = parameters_of(self.steps[place])
            for other, name in enumerate(state):
                if name in value.free and other not in found:
                    found[other] = found[place] + 1
                    places.append(other)
        return found


def unrolled(element: Term) -> Term:
    """An element of a recursion in terms of those before it, for display."""
    sequence, t = element.parts
    recursion = Recursion.of(sequence)
    place = recursion.parts.index(sequence)  # type: ignore[arg-type]
    names, value = parameters_of(recursion.steps[place])
    state = [t - 1, *(app("index", part, t - 1) for part in recursion.parts)]
    return app("if", eq(t, recursion.low), recursion.starts[place], substitute(value, dict(zip(names, state))))


def _sorting(args: Sequence[Term]) -> Sort | None:
    count = len(args) // 2 - 1
    if len(args) % 2 or not isinstance(args[0], Num) or args[0].value not in range(count) or not is_integer(args[1]):
        return None
    starts, steps = args[2 : 2 + count], args[2 + count :]
    if not all(includes(REAL, sort_of(start)) or includes(Sort("seq", item=REAL), sort_of(start)) for start in starts):
        return None
    kinds = ["int", *(like_point(start).kind for start in starts)]
    for start, (names, value) in zip(starts, map(parameters_of, steps)):
        if [name.sort.kind for name in names] != kinds or not includes(like_point(start), sort_of(value)):
            return None
    return Sort("seq", args[1], None, like_point(starts[int(args[0].value)]))


def _reached(sequence: Term, index: Term) -> Term:
    """That every start and step which leads to the term at the index has a value."""
    if not is_call(sequence, "recursion"):
        return TRUE
    recursion, t = Recursion.of(sequence), fresh(Var("t", INT), sequence.free | index.free)
    state = [t, *(app("index", part, t) for part in recursion.parts)]
    whole, needed = index if is_integer(index) else app("floor", index), []
    for place, lag in recursion.lags(sequence).items():
        needed.append(guarded(le(recursion.low + lag, index) if lag else TRUE, defined(recursion.starts[place])))
        names, value = parameters_of(recursion.steps[place])
        if (step := substitute(defined(value), dict(zip(names, state)))) is not TRUE:
            needed.append(forall(t, app("range", recursion.low, whole - (lag + 1)), step))
    return conj(*needed)


_INDEX = OPERATORS["index"]

declare({
    "recursion": Operator(_sorting, *call("recursion"), needs=lambda args, have: have[1]),
    "index": replace(_INDEX, domain=lambda *args: conj(_INDEX.domain(*args), _reached(*args))),
})  # fmt: skip
