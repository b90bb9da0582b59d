"""What a family of notation, such as entropies or suprema, may add to the meaning of a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

from verify.language.binders import Clause
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.terms import Term, Var
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.surroundings import Surroundings
from verify.reviews.links.words import Words


class Reader(Protocol):
    """What reads the formula, as a family sees it."""

    kinds: Kinds
    words: Words
    around: Surroundings
    clauses: list[Clause]  # of all the binders met so far, over which laws are closed
    outcomes: list[Var]  # of the integrals around, which do not name their variables

    def number(self, node: Node, scope: Scope) -> Term: ...

    def formula(self, node: Node, scope: Scope) -> Term: ...

    def quoted(self, node: Node, scope: Scope) -> Term:
        """A term that only tells this text from others."""

    def real(self, node: Node, scope: Scope, is_factor: bool = False) -> Term:
        """No vector or matrix. That a factor in doubt is none is a condition."""

    def atom(self, node: Node, scope: Scope, is_event: bool = False) -> Term:
        """A phrase as an unknown."""

    def plain(self, node: Node, scope: Scope) -> Term:
        """What the node means if no family reads it."""

    def state(self, *laws: Term) -> None:
        """These are true by the notation alone. Each is closed over the bound indices in it, and listed if used."""

    def offer(self, law: Term, name: str, *conditions: str) -> None:
        """A law that is tried only if the link needs it. Its conditions are named properties, listed if it is used."""

    def offer_reading(self, read: Callable[[], Term], name: str) -> None:
        """Offer this law, if it can be read, with all that is stated and supposed meanwhile."""

    def suppose(self, words: str) -> None:
        """A type or a named property, which is then a condition of the link."""


class Family:
    """One is made for each formula, so it may remember what it has met there."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def read(self, node: Node, scope: Scope) -> Term | None:
        """The meaning of a node of this family. It is not asked about the arguments of phrases."""
        return None

    def laws(self, formula: Term) -> Iterable[Term]:
        """What holds among all that was met, once the whole formula is read."""
        return ()
