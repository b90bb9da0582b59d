"""What the reading of one formula knows and has seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from verify.language.functions import FUNCTIONS
from verify.language.latex import trees
from verify.language.latex.doubts import Doubt, doubt
from verify.language.latex.items import Item, split
from verify.language.source import Node
from verify.language.terms import Term

Role: TypeAlias = Literal["conclusion", "hypothesis", "part"]


class Meaning(NamedTuple):
    """What a declared, defined or bound name is."""

    kind: str  # number, formula, set, sequence or function
    ranges: tuple[Term | None, ...] = ()  # one for each index or argument that it takes; None where there is no range
    is_variable: bool = False  # of the claim
    is_integer: bool = False
    is_local: bool = False
    depends: frozenset[str] = frozenset()  # the variables in its definition or its type
    is_random: bool = False
    arguments: int = 0  # how many of the `ranges`, at their end, are those of a function


class Extent(NamedTuple):
    """The range of one index of a sequence."""

    range: Term
    sequence: str
    depth: int


@dataclass
class Usage:
    """What the claim's formulas show of its undeclared names."""

    numbers: set[str] = field(default_factory=set)  # used outside LaTeX, compared in size, or the limit of a sum
    operands: set[str] = field(default_factory=set)  # seen where they are applied to nothing
    ordered: set[str] = field(default_factory=set)  # seen in a side of an inequality, and not between bars
    indices: set[str] = field(default_factory=set)  # seen in a subscript


@dataclass
class Vocabulary:
    """The names of the claim around the formula."""

    meaning: Callable[[str], Meaning | None]
    usage: Usage
    plain: Collection[str] = ()  # those that the claim uses outside LaTeX
    known: Collection[str] = ()  # those, and the ones in the formulas read so far
    assumed: Collection[str] = ()  # those of which a hypothesis speaks
    spellings: dict[tuple[str, int | None], str] = field(default_factory=dict)  # by name, and by number of indices
    phrases: Mapping[str, Sequence[Item]] = field(default_factory=dict)  # LaTeX that is declared to be one name
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of the phrases that have any
    choices: Mapping[int, int] = field(default_factory=dict)  # the reading to take at each `Doubt.choice`
    sizes: Mapping[str, Node] = field(default_factory=dict)  # those of the claim's `vec` and `mat` types, by their text
    filtrations: Collection[str] = ()
    has_normal_law: bool = False  # without which `\Phi` is as likely to be a potential
    axes_of: Callable[[str], int] = lambda _: 0  # of what a definition gives, once it has its arguments
    # Asked first at each factor. It takes what it knows off the end of the reversed list, as a declaration would.
    operand: Callable[[list[Item], FormulaContext], Node | None] = lambda *_: None


@dataclass
class FormulaContext:
    vocabulary: Vocabulary
    role: Role
    formula: Callable[[Sequence[Item], FormulaContext], Node]  # the whole grammar, for what is inside brackets
    bound: list[str] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # each use of a name, less those of closed binders
    indexing: dict[str, list[Extent | None]] = field(default_factory=lambda: defaultdict(list))  # what each indexes
    conditions: list[Node] = field(default_factory=list)  # must be among the hypotheses

    def meaning(self, name: str) -> Meaning | None:
        return Meaning("number", is_local=True) if name in self.bound else self.vocabulary.meaning(name)

    def is_declared(self, name: str) -> bool:
        """Whether the claim language, and not just the LaTeX, says what the name is."""
        return self.meaning(name) is not None or name in self.vocabulary.plain

    def is_number(self, name: str) -> bool:
        """Whether the claim shows that it is no matrix, set or function, or else declares what it is."""
        return self.is_declared(name) or name in self.vocabulary.usage.numbers

    def is_operand(self, name: str) -> bool:
        """Whether the claim shows that it is no operator."""
        return self.is_number(name) or name in self.vocabulary.usage.operands

    def read(self, items: Sequence[Item], owner: Item) -> Node:
        """The contents of a bracket, a script or a command, or a side of a connective. They stand for it too."""
        if not items:
            raise doubt("layout", [owner], f"something is missing next to or inside {owner.quoted}")
        return trees.citing(self.formula(items, self), owner.shell)

    def conjunction(self, items: Sequence[Item], owner: Item) -> Node:
        """A formula in which a comma can only mean `and`."""
        count = len(self.conditions)
        node = self.read(items, owner)
        del self.conditions[count:]
        return node

    def listed(self, owner: Item) -> list[Node]:
        """What is between the commas of a bracket."""
        return [self.read(part, owner) for part in split(owner.parts, [","])[0]]

    def call(self, name: str, owner: Item, *arguments: Node) -> Node:
        if name == "log" and "ln" in owner.value and self.meaning("log"):
            name = "ln"
        is_named = owner.kind == "\\" + name and name in FUNCTIONS  # so it may have been redefined
        if (meaning := self.meaning(name)) and not (is_named and meaning.kind == "function"):
            message = f"{owner.quoted} needs the built-in `{name}`, but the claim declares that name"
            raise doubt("name", [owner], message, "Rename it.")
        return trees.citing(trees.tree("call", trees.name(name, owner.span), *arguments), owner.shell)

    def takes_second(self, place: Item, refusal: Callable[[], Doubt]) -> bool:
        """Which of two readings the caller has chosen at this item. Without a choice, it is refused."""
        key = min(trees.tokens_in(place))
        if key in self.vocabulary.choices:
            return self.vocabulary.choices[key] == 1
        undecided = refusal()
        undecided.choice = key
        raise undecided
