"""What the names of one claim stand for: its `let` and `define` lines, in any order, and the undeclared reals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from verify.language.claims import Place
from verify.language.lookalikes import RECURSION
from verify.language.source import Node, Span
from verify.language.terms import Term, Var


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    parameters: tuple[str, ...]
    is_indexed: bool  # written `J[m]`, not `f(x)`
    line: Node
    scope: Scope

    @property
    def body(self) -> Node:
        return self.line.parts[-1]

    @property
    def head(self) -> str:
        inside = ", ".join(self.parameters)
        return self.name + (f"[{inside}]" if self.is_indexed else f"({inside})" if inside else "")


Scope: TypeAlias = Mapping[str, Term | Definition]  # the local names: bound variables, parameters, a proof's own


@dataclass
class Namespace:
    types: dict[str, Node] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    derived: set[str] = field(default_factory=set)
    values: dict[str, Term] = field(default_factory=dict)  # the names resolved so far, in order
    undeclared: dict[str, dict[tuple[Place, int], Span]] = field(default_factory=lambda: defaultdict(dict))
    ended: set[str] = field(default_factory=set)  # variables of proof blocks that have closed
    shadowed: dict[str, Node] = field(default_factory=dict)  # by variable, a use of a definition under its namesake
    _open: list[str] = field(default_factory=list)

    def declares(self, name: str) -> bool:
        return name in self.types or name in self.definitions or name in self.derived

    def real(self, name: str, node: Node) -> Term:
        """An undeclared name."""
        if name in self.ended and name not in self.values:
            raise node.error(f"`{name}` belongs to a block that has ended", "Indent this step, or use `all` or `any`.")
        self.undeclared[name][node.span.place, node.span.start] = node.span
        return self.values.setdefault(name, Var(name))

    @contextmanager
    def resolving(self, name: str, node: Node) -> Iterator[None]:
        if name in self._open:
            between = self._open[self._open.index(name) + 1 :]
            cycle = f", in the cycle {' -> '.join([name, *between, name])}" if between else ""
            raise node.error(f"`{name}` is defined in terms of itself{cycle}", RECURSION)
        self._open.append(name)
        try:
            yield
        finally:
            self._open.pop()

    def is_open(self, name: str) -> bool:
        return name in self._open

    @property
    def is_resolving(self) -> bool:
        return bool(self._open)
