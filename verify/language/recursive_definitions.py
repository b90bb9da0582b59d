"""Reading `define x[0] = ...` and `define x[t + 1] = ...` into a recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verify.language import function_calls
from verify.language.binding import bind
from verify.language.constants import difference, literal
from verify.language.kinds import placeholder
from verify.language.lookalikes import RECURSION
from verify.language.mappings import like_point
from verify.language.namespace import Definition
from verify.language.recursions import Recursion
from verify.language.sorts import is_random, sort_of
from verify.language.source import Node
from verify.language.terms import INT, INTS, TRUE, Num, Term, app

if TYPE_CHECKING:
    from verify.language.elaboration import Elaborator

_FORM = "Write `define x[0] = START` and `define x[t + 1] = RULE`."


@dataclass
class Rules:
    """The lines of one sequence."""

    starts: dict[int, Node] = field(default_factory=dict)
    rule: Node | None = None
    time: str = "t"
    ahead: int = 0  # the rule gives the term at `time + ahead`


class _Needs(Exception):
    """A rule uses a sequence that must be read together with it."""


class Recursions:
    def __init__(self, reader: Elaborator) -> None:
        self._reader = reader
        self._rules: dict[str, Rules] = {}
        self._terms: dict[str, Term] = {}
        self._reading: list[dict[str, Callable[[Term, Node], Term]]] = []  # each group uses the next

    def take(self, lines: Sequence[Node]) -> Iterator[Node]:
        """Enters the recursions among the `define` lines as definitions, and yields the other lines."""
        reader = self._reader
        names = {reader.name(line.parts[0]) for line in lines if line.find("step")}
        for line in lines:
            is_indexed = line.find("step") or len(line.inside("indices")) == 1
            if line.kind == "define" and is_indexed and (name := reader.name(line.parts[0])) in names:
                self._enter(self._rules.setdefault(name, Rules()), line)
            elif line.kind == "let" and (twice := [part for part in line.parts[0].parts if reader.name(part) in names]):
                raise twice[0].error(f"{twice[0].quoted} has both a `let` and a recursive `define`", RECURSION)
            else:
                yield line
        for name, rules in self._rules.items():
            line = rules.rule or next(iter(rules.starts.values()))
            first = min(rules.starts, default=0)
            if not rules.rule or sorted(rules.starts) != [*range(first, first + len(rules.starts))] or not rules.starts:
                raise line.error(f"`{name}` needs its first terms, with no gap, and a rule for the next", _FORM)
            body = Node("recursion", (Node("NAME", (), line.span, rules.time),), line.span, name)
            reader.names.definitions[name] = Definition(name, (rules.time,), True, line._replace(parts=(body,)), {})

    def _enter(self, rules: Rules, line: Node) -> None:
        *head, last = line.inside("step") or line.inside("indices")[0].parts
        number = literal(last) if last.kind == "NUMBER" else Num(0)
        if not isinstance(number, Num) or number.value.denominator != 1 or len(head) == 1:
            raise line.parts[1].error("this is no index of a recursion", _FORM)
        is_start = last.kind == "NUMBER" and not head
        if number.value in rules.starts if is_start else rules.rule:
            raise line.parts[1].error("this term is defined twice", "Remove one of the lines.")
        if is_start:
            rules.starts[int(number.value)] = line
        else:
            rules.rule, rules.time = line, self._reader.name(head[0] if head else last)
            rules.ahead = -int(number.value) if head and head[1].value == "-" else int(number.value)

    def term(self, name: str, index: Term, node: Node) -> Term:
        for depth, group in enumerate(self._reading):
            if name in group:
                if group is not self._reading[-1]:
                    raise _Needs(depth, [other for later in self._reading[depth + 1 :] for other in later])
                return group[name](index, node)
        names = [name]
        while name not in self._terms:
            depth = len(self._reading)
            try:
                self._read(names)
            except _Needs as needs:
                if needs.args[0] != depth:
                    raise
                names += needs.args[1]
            finally:
                del self._reading[depth:]
        return app("index", self._terms[name], index)

    def _read(self, names: list[str]) -> None:
        reader, rules = self._reader, self._rules
        low = min(rules[names[0]].starts)
        if other := next((name for name in names if min(rules[name].starts) != low), None):
            line = next(iter(rules[other].starts.values()))
            raise line.error(f"`{names[0]}` and `{other}` use each other, so they must start at one index")
        lines = {(name, k - low): rules[name].starts[k] for name in names for k in sorted(rules[name].starts)}
        starts: dict[tuple[str, int], Term] = {}

        def start(name: str, index: Term, node: Node) -> Term:
            key = name, int(difference(index, Num(low)) or 0)
            if not isinstance(index, Num) or index.value.denominator != 1 or key not in lines:
                raise node.error(f"a first term cannot use {node.quoted}", "Give it in terms of other first terms.")
            if key not in starts:
                with reader.names.resolving(f"{name}[{index}]", node):
                    starts[key] = _checked(reader.term(lines[key].parts[-1], {}), None, lines[key])
            return starts[key]

        self._reading.append({name: lambda index, node, name=name: start(name, index, node) for name in names})  # type: ignore[misc]
        firsts = [start(name, Num(low + back), line) for (name, back), line in lines.items()]
        t = placeholder("t", INT)
        state = {key: placeholder(key[0] + "'" * key[1], like_point(first)) for key, first in zip(lines, firsts)}

        def current(name: str, index: Term, node: Node) -> Term:
            own, lead = rules[name], difference(index, t)
            if isinstance(index, Num) and (name, index.value - low) in starts:
                return starts[name, int(index.value - low)]
            if lead is None or lead not in range(len(own.starts) + 1):
                remedy = "A rule may look back as many terms as have a first value. Otherwise use `let` and `assume`."
                raise node.error(f"the rule cannot use {node.quoted}", remedy)
            if lead < len(own.starts):
                return state[name, int(lead)]
            assert own.rule
            shift = len(own.starts) - own.ahead
            with reader.names.resolving(f"the next {name}", node):
                value = reader.term(own.rule.parts[-1], {own.time: t + shift if shift else t})
            return _checked(value, starts[name, 0], own.rule)

        self._reading[-1] = {name: lambda index, node, name=name: current(name, index, node) for name in names}  # type: ignore[misc]
        values = [current(name, t + (back + 1), line) for (name, back), line in lines.items()]
        steps = [function_calls.closed([*state.values()], value, line) for value, line in zip(values, lines.values())]
        recursion = Recursion(Num(low), firsts, [bind("fun", t, INTS, TRUE, step) for step in steps])
        self._terms |= {name: part for (name, back), part in zip(lines, recursion.parts) if not back}


def _checked(value: Term, like: Term | None, line: Node) -> Term:
    if is_random(value):
        raise line.error("a recursion cannot be random", "Declare the sequence with `let`, and `assume` its rule.")
    return function_calls.point(value, like_point(like) if like else sort_of(value), line.parts[-1])
