"""The steps of an explanation, each with its reason."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify.language.terms import TRUE, Term, Var, app


@dataclass(frozen=True)
class Reason:
    """Words that can stand before a formula or beside it, with a `{}` for each term."""

    words: str = ""
    terms: tuple[Term, ...] = ()

    @classmethod
    def quoting(cls, words: str) -> Reason:
        """For words that an author wrote, in which a brace or a dollar means nothing."""
        return cls(words.replace("{", "(").replace("}", ")").replace("$", ""))

    def __bool__(self) -> bool:
        return bool(self.words)


ROUTINE = Reason()
ASSUMED = Reason("by assumption")
COMBINED = Reason("by the above")
LEAP = Reason("by a computer-checked calculation")  # proved, but not broken into steps that a reader can follow


@dataclass(frozen=True)
class Stated:
    formula: Term
    reason: Reason = ROUTINE
    steps: tuple[Move, ...] = ()


@dataclass(frozen=True)
class ChainLink:
    op: str
    term: Term
    reason: Reason = ROUTINE


@dataclass(frozen=True)
class Chained:
    first: Term
    links: tuple[ChainLink, ...]


@dataclass(frozen=True)
class ForEach:
    var: Var
    domain: Term
    steps: tuple[Move, ...]
    condition: Term = TRUE


@dataclass(frozen=True)
class InCase:
    formula: Term
    steps: tuple[Move, ...]
    reason: Reason = ROUTINE  # for the goal, after the steps


@dataclass(frozen=True)
class ByInduction:
    var: Var
    start: Term
    steps: tuple[Move, ...]


@dataclass(frozen=True)
class Chosen:
    var: Var
    domain: Term
    formula: Term


@dataclass(frozen=True)
class Curve:
    """Names a function for the reasons that follow. In a block it is a comment."""

    var: Term
    value: Term
    slope: Term

    def at(self, point: Term, primes: str = "") -> Term:
        """Under a name that no author has. The writer gives it a letter."""
        return app("named", Var(f"curve {self.value}{primes}"), point)


Move: TypeAlias = Stated | Chained | ForEach | InCase | ByInduction | Chosen | Curve


@dataclass(frozen=True)
class Argument:
    """After the steps, the goal holds for the reason. With None, the last step is the goal."""

    steps: tuple[Move, ...] = ()
    reason: Reason | None = Reason()

    def stating(self, goal: Term) -> tuple[Move, ...]:
        if self.reason is None:
            return self.steps
        if self.steps and isinstance(self.steps[-1], InCase):
            return (Stated(goal, self.reason, self.steps),)
        return (*self.steps, Stated(goal, self.reason))

    def in_case(self, formula: Term) -> InCase:
        return InCase(formula, self.steps, self.reason or Reason())


def each_move(steps: Sequence[Move]) -> Iterator[Move]:
    for step in steps:
        yield step
        yield from each_move(getattr(step, "steps", ()))


def gaps(steps: Sequence[Move]) -> int:
    return sum(reason == LEAP for reason in _reasons(steps))


def _reasons(steps: Sequence[Move]) -> Iterator[Reason]:
    for step in each_move(steps):
        if isinstance(step, Chained):
            yield from (link.reason for link in step.links)
        elif isinstance(step, Stated | InCase):
            yield step.reason
