"""A link: two sides of a display and the relation between them, with what is known where it stands."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from verify.language.claims import Place, Problem
from verify.language.terms import Term, Var, variables

Mood: TypeAlias = Literal["asserted", "assumed", "defined", "goal", "qualified"]


@dataclass(frozen=True)
class Fact:
    formula: Term
    text: str  # for people: the author's LaTeX between dollars, or words
    place: Place
    role: Literal["assumed", "defined", "derived", "cited", "law"] = "assumed"
    link: int | None = None  # the number of the earlier link that it is, if it is one
    typings: tuple[str, ...] = ()  # what had to be supposed of a type: conditions of any proof that uses it
    is_spare: bool = False  # it is tried only if the link is not settled without, and never bears on a suspect


@dataclass(frozen=True)
class Reading:
    """One way to understand a link. It is sent to a worker, so it holds no tokens or spans."""

    goal: Term  # a comparison with the left side first, perhaps under `all`
    facts: tuple[Fact, ...] = ()  # those that bear on the goal, nearest first
    typings: tuple[str, ...] = ()  # what had to be supposed of a type, such as "$A$ and $B$ commute"
    opaque: frozenset[Var] = frozenset()  # each stands for a phrase that the language lacks
    loose: frozenset[Var] = frozenset()  # text that was not understood may tie these down
    vectors: frozenset[Var] = frozenset()  # sequences whose last index is a coordinate
    spellings: Mapping[str, str] = field(default_factory=dict)  # the author's LaTeX for each variable, by name
    laws: tuple[Term, ...] = ()  # true of the phrases by their nature: a norm is nonnegative, f(x) is f(y) if x is y
    absorbed: tuple[Fact, ...] = ()  # stated, and used in writing its terms: `A^T` is `A` if that is symmetric
    has_integrals: bool = False  # or means or infinite sums, which are presupposed to be finite
    choice: str = ""  # where there are several readings, what tells this one from the others

    def problem(self, hypotheses: Iterable[Term], goal: Term | None = None) -> Problem:
        """The hypotheses come first, in their order, and then the laws."""
        given, conclusion = (*hypotheses, *self.laws), goal or self.goal
        free = variables(conclusion, *given)
        return Problem(tuple(sorted(free, key=lambda var: len(var.free))), given, conclusion)


@dataclass(frozen=True)
class Link:
    """It has readings, or it introduces a symbol, or it is unread."""

    number: int  # from 0, in the order of the text
    place: Place  # of the relation sign
    latex: str  # both sides and the sign, with macros expanded
    display: int  # its place among the paper's displays, in the order of `walk(paper.items)`
    sign: int  # the place of the relation sign among the display's tokens
    chain: int  # the number of the first link of its chain
    mood: Mood = "asserted"
    readings: tuple[Reading, ...] = ()  # the likeliest first
    introduces: str = ""  # the LaTeX of the symbol that it defines
    unread: str = ""  # why, as a sentence
    token: str = ""  # that stopped the reader
