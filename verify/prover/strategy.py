"""Rules as data, and the one loop that tries them on a goal.

A method is a function of a context, a goal and a level of effort that returns a theorem of that goal, or None. It asks
for subgoals at its own level at most.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from verify.kernel.theorems import Theorem, tautology
from verify.language.terms import Bind, Term, is_call
from verify.prover.indices import operators
from verify.prover.numerical import plausible

if TYPE_CHECKING:
    from verify.prover.context import Context

Method: TypeAlias = Callable[["Context", Term, int], Theorem | None]


class OnlyWay(Exception):
    """A method has failed by a step that every proof must take, so the others need not try at its level."""


@dataclass(frozen=True, eq=False)
class Rule:
    method: Method
    levels: tuple[int, ...]
    share: float  # of the work that is left
    goal: tuple[str, ...] = ()  # the goal must have one of these operators
    anywhere: tuple[str, ...] = ()  # the goal or some fact must have one of these
    screened: bool = False  # the goal must be taken apart already, and hold on numbers
    reentrant: bool = True  # whether it plays on its own subgoals

    def fits(self, context: Context, goal: Term) -> bool:
        if self.screened and (isinstance(goal, Bind) or is_call(goal, "and", "implies")):
            return False
        if self.goal or self.anywhere:
            own = operators(goal) | operators(context.normal(goal))
            if self.goal and own.isdisjoint(self.goal):
                return False
            if self.anywhere and (own | context.operators).isdisjoint(self.anywhere):
                return False
        return not self.screened or plausible(context, goal)


@dataclass(frozen=True)
class Strategy:
    """Rules in their order of play.

    If it `deepens`, all the rules of one level play before any of the next. Otherwise each plays once, at the level
    that is asked for, if that is at least its own.
    """

    rules: tuple[Rule, ...]
    deepens: bool = False
    describe: Callable[[Context, Term], Iterable[Theorem]] = lambda context, atom: ()  # the plainest facts of an atom

    @property
    def for_subgoals(self) -> Strategy:
        return replace(self, rules=tuple(rule for rule in self.rules if rule.reentrant))

    def search(self, context: Context, goal: Term, level: int) -> Theorem | None:
        for rule, own in self._turns(level):
            task = goal, own, context.scalar_level
            if (rule, task) in context.failures or (OnlyWay, task) in context.failures:
                continue
            with context.trying(rule.share):
                try:
                    if rule.fits(context, goal) and (theorem := rule.method(context, goal, own)):
                        return theorem if theorem.conclusion is goal else tautology(goal, theorem)
                except OnlyWay:
                    context.failures.add((OnlyWay, task))
            context.failures.add((rule, task))
        return None

    def _turns(self, level: int) -> Iterator[tuple[Rule, int]]:
        if self.deepens:
            return ((rule, own) for own in range(level + 1) for rule in self.rules if own in rule.levels)
        return ((rule, level) for rule in self.rules if min(rule.levels) <= level)
