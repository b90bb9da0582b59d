"""A proof as plain data, and back. Nothing here is trusted: reading a record only applies the kernel's rules again.

A record is `{"format": 1, "nodes": [...]}`, fit for JSON. A node is a string, an integer, a truth value, None, or else
`[kind, place, place, ...]`, made of the earlier nodes at those places. The last node is the theorem.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from fractions import Fraction
from typing import Any

from verify.budget import Budget, OutOfTime
from verify.kernel import (  # noqa: F401  (for their rules)
    arithmetic,
    binders,
    calculus,
    chance,
    conditioning,
    convexity,
    distributions,
    finite_laws,
    integrability,
    integrals,
    laws,
    matrices,
    networks,
    numerics,
    recursions,
    sums,
    suprema,
)
from verify.kernel.algebra import Algebra
from verify.kernel.certificates import proves
from verify.kernel.rates.constants import Split
from verify.kernel.rates.rules import Answers, by_constant, by_expansion
from verify.kernel.rates.sums import Piece
from verify.kernel.signs import Knowledge, inferred_sign
from verify.kernel.theorems import RULES, Refused, Theorem
from verify.language.claims import Claim, Limit, Problem
from verify.language.terms import App, Bind, Num, Sort, Term, Var

FORMAT = 1
_MORE_STEPS = 20  # Z3 gets the facts that it needed without the others, which can lead it another way
_STRUCTURES = (Sort, Limit, Problem, Piece)


def recorded(theorem: Theorem) -> dict[str, Any]:
    """Each distinct part is written once. There is no recursion, since proofs are deep."""
    nodes: list[Any] = []
    places: dict[Any, int] = {}  # of nodes, by their contents
    written: dict[int, tuple[Any, int]] = {}  # by the address of a value, which is kept so that it is not used again
    pending: list[tuple[Any, tuple[Any, ...] | None]] = [(theorem, None)]
    node: Any
    key: Any
    while pending:
        value, taken_apart = pending.pop()
        if id(value) in written:
            continue
        if value is None or isinstance(value, bool | int | str):
            node, key = value, (type(value), value)
        elif taken_apart is None:
            taken_apart = _taken_apart(value)
            pending += [(value, taken_apart), *((part, None) for part in reversed(taken_apart[1:]))]
            continue
        else:
            key = (taken_apart[0], *(written[id(part)][1] for part in taken_apart[1:]))
            node = list(key)
        if key not in places:
            places[key] = len(nodes)
            nodes.append(node)
        written[id(value)] = value, places[key]
    return {"format": FORMAT, "nodes": nodes}


def _taken_apart(value: Any) -> tuple[Any, ...]:
    """The kind of a node, and its parts."""
    match value:
        case Theorem():
            return value.inference.rule, *value.inference.arguments
        case Term():
            return type(value).__name__, *(getattr(value, name) for name in value.__match_args__)
        case Knowledge(parts) | Answers(parts):
            return type(value).__name__, *parts
        case Fraction():
            return "Fraction", value.numerator, value.denominator
        case Budget():
            return ("Budget",)
        case Mapping():
            return "mapping", *value.items()
        case tuple() | list():
            return "tuple", *value
        case _ if isinstance(value, _STRUCTURES):
            return type(value).__name__, *(getattr(value, field.name) for field in fields(value))
    raise TypeError(f"a proof cannot hold a {type(value).__name__}")


def replayed(record: Any, problem: Problem, budget: Budget, claims: Iterable[Claim] = ()) -> Theorem:
    """A theorem of the problem, which may cite the library and `claims`. Any other record is `Refused`."""
    makers = _makers(budget)
    values: list[Any] = []
    try:
        if record["format"] != FORMAT:
            raise Refused("it is of another format")
        for node in record["nodes"]:
            budget.check()
            values.append(_made(node, values, makers))
    except OutOfTime:
        raise
    except Exception as error:  # a rule that is handed nonsense may fail in any way
        raise Refused(f"the record cannot be replayed at node {len(values)}: {error}") from error
    if not (values and proves(values[-1], problem, claims)):
        raise Refused("the record is no proof of this problem")
    return values[-1]


def _made(node: Any, earlier: list[Any], makers: Mapping[str, Callable[..., Any]]) -> Any:
    if node is None or type(node) in (bool, int, str):
        return node
    kind, *places = node
    if kind not in makers or not all(type(place) is int and 0 <= place < len(earlier) for place in places):
        raise Refused("there is no such node")
    value = makers[kind](*(earlier[place] for place in places))
    if value is None or isinstance(value, arithmetic.Countermodel):
        raise Refused(f"`{kind}` proves nothing here")
    return value


def _makers(budget: Budget) -> dict[str, Callable[..., Any]]:
    """All that a record can call: constructors of plain values, and rules."""

    def solved(algebra: Algebra, goal: Term, facts: Any, engine: Any, steps: int, lumped: Any) -> Any:
        return arithmetic.solved(algebra, goal, facts, engine, _MORE_STEPS * steps, budget, lumped)

    return {
        **RULES,
        **{rule.__name__: rule for rule in (arithmetic.normal_form, arithmetic.evident, inferred_sign, solved)},
        "by_constant": by_constant,
        "by_expansion": lambda problem, guide: by_expansion(problem, guide)[0],
        **{kind.__name__: kind for kind in (Num, Var, App, Bind, *_STRUCTURES)},
        "Fraction": lambda top, bottom: Fraction(top, bottom),
        "tuple": lambda *parts: parts,
        "mapping": lambda *pairs: dict(pairs),
        "Budget": lambda: budget,
        "Knowledge": lambda *theorems: Algebra.knowing(theorems),
        "Answers": lambda *answers: _Echo(iter(answers), budget),
    }


class _Echo:
    """The guide of a rate, saying again what it once said."""

    def __init__(self, answers: Iterator[Any], budget: Budget) -> None:
        self.answers, self.budget = answers, budget

    def prove(self, problem: Problem) -> Theorem | None:
        return next(self.answers, None)

    def proposals(self, *_: object) -> Iterator[Any]:
        while (answer := next(self.answers, None)) is not None:
            if isinstance(answer, Term):
                raise Split(answer)
            yield answer

    primitives = pieces = least = values = proposals
