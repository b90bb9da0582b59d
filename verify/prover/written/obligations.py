"""What a written proof knows at each line, and what it must show there.

Each formula is held twice: in the claim language, for the search and for people, and in the kernel's, for the prover.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal, TypeAlias

from verify.budget import Budget
from verify.kernel.outcomes import OUTCOME, surely
from verify.kernel.statements import demand
from verify.kernel.theorems import Theorem
from verify.language.claims import Citation, Definitions, Problem
from verify.language.definedness import Unsupported
from verify.language.logic import conj, implies
from verify.language.terms import BOOL, Term, Var, substitute, subterms, variables
from verify.prover.attempts import Attempt
from verify.prover.rules.probability.expectation import everywhere
from verify.prover.written.joints import Closer, Proof, cutting
from verify.prover.written.side_conditions import prove_among

# `outside` is the goal of an `induct`, at the indices that the induction does not reach.
Role: TypeAlias = Literal["step", "take", "cover", "base", "inductive", "outside", "citation", "conclusion"]

_FEW = 16  # a step is first tried with this many of the earliest and of the latest things known
_MENTIONS = 3  # and with so many of the latest that share each of its terms


def lowered(formula: Term) -> Term:
    """The kernel's formula. What is beyond the kernel becomes a blank, so that the step can still be searched."""
    try:
        return demand(formula)
    except Unsupported:
        return Var(str(formula), BOOL)


@dataclass(frozen=True, eq=False)
class Known:
    formula: Term
    given: Term  # in the kernel's language
    label: str | None = None
    hypothesis: int | None = None  # its place among the claim's hypotheses
    always_seen: bool = False  # under `by`, even if it has a label
    pinned: bool = False  # it is known at one outcome only
    number: int = 0  # how many things were known before it
    before: Known | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Goal:
    formula: Term
    wanted: Term  # in the kernel's language
    line: int
    text: str
    depth: int
    role: Role = "step"
    said: str = ""  # the formula as the user wrote it, if they did


@dataclass
class StepsInSight:
    """The things known in one block. They form a list shared with the outer blocks, so a line costs constant time."""

    background: tuple[Term, ...]  # what the types of the claim's variables say
    places: dict[Var, int]  # every variable so far, in the order of introduction
    last: Known | None = None
    earliest: tuple[Known, ...] = ()
    labels: ChainMap[str, Known] = field(default_factory=ChainMap)
    mentions: ChainMap[Term, tuple[Known, ...]] = field(default_factory=ChainMap)
    named: tuple[Known, ...] = ()  # by the innermost `by`
    hides: int = 0  # how many things were known at that `by`
    meanings: Mapping[Term, Term] = field(default_factory=dict)  # under `induct`, its variable is the running index
    spellings: Mapping[Term, Var] = field(default_factory=dict)  # and for people that index gets the name back
    pinned: bool = False  # since a `case` or `take` on something random, the steps speak of one outcome
    definitions: Definitions = ()

    @property
    def count(self) -> int:
        return self.last.number + 1 if self.last else 0

    def inner(self, by: Sequence[Citation] | None = None) -> StepsInSight:
        scope = replace(self, labels=self.labels.new_child(), mentions=self.mentions.new_child())
        if by is not None:
            scope.named, scope.hides = tuple(self.labels[each.name] for each in by if not each.claim), self.count
        return scope

    def read(self, term: Term) -> Term:
        return substitute(term, self.meanings)

    def introduce(self, var: Var) -> None:
        self.places.setdefault(var, len(self.places))

    def learn(self, known: Known) -> Known:
        self.pinned |= OUTCOME in known.given.free
        self.last = known = replace(known, pinned=self.pinned, number=self.count, before=self.last)
        if len(self.earliest) < _FEW:
            self.earliest += (known,)
        if known.label:
            self.labels[known.label] = known
        for term in subterms(known.formula):
            first, *later = *self.mentions.get(term, ()), known
            self.mentions[term] = (first, *later[-_MENTIONS:])
        return known

    def establish(self, known: Known, proof: Proof) -> Closer:
        """Learn what a step shows. If nothing was assumed of the outcome, it holds at every one."""
        if self.pinned:
            return cutting(self.learn(known).given, proof)
        return cutting(self.learn(replace(known, given=surely(known.given))).given, lambda: everywhere(proof()))

    def backwards(self) -> Iterator[Known]:
        known = self.last
        while known:
            yield known
            known = known.before

    def since(self, count: int) -> list[Known]:
        return list(islice(self.backwards(), self.count - count))[::-1]

    def sees(self, known: Known) -> bool:
        return not known.label or known.always_seen or known.number >= self.hides or known in self.named

    def near(self, goal: Term) -> list[Known]:
        """A bounded choice of what the goal sees. It is all of it in a short proof."""
        terms = (term for term in subterms(goal, *(known.formula for known in self.named)) if term.free)
        related = (known for term in terms for known in self.mentions.get(term, ()))
        chosen = {*self.earliest, *islice(self.backwards(), _FEW), *self.named, *related}
        return sorted(filter(self.sees, chosen), key=lambda known: known.number)


class Obligation:
    """One thing to show."""

    def __init__(
        self, goal: Goal, scope: StepsInSight, plainly: Term | None = None, citation: Citation | None = None
    ) -> None:
        self.goal, self.wanted, self.role = goal.formula, goal.wanted, goal.role
        self.line, self.text, self.depth = goal.line, goal.text, goal.depth
        self.said = goal.said if goal.role in ("step", "conclusion") else ""
        self.plainly = plainly or goal.formula  # the goal without the guards that keep it defined
        self.citation, self.definitions = citation, scope.definitions
        self.near = scope.near(goal.formula)
        self.refusal = ""  # why the line is wrong whatever the values
        self.theorem: Theorem | None = None
        self._scope = replace(scope)

    @cached_property
    def everything(self) -> list[Known]:
        """What it would see without a `by`."""
        return self._scope.since(0)

    @cached_property
    def known(self) -> list[Known]:
        """What it sees."""
        return list(filter(self._scope.sees, self.everything))

    @property
    def is_short(self) -> bool:
        """Whether `near` is all that it sees."""
        return self._scope.count <= 2 * _FEW

    def prove(self, known: Sequence[Known], budget: Budget, library: bool) -> Attempt:
        """Keeps the theorem, if there is one. The attempt's `uses` are places in `known`."""
        setting = [*(each.given for each in known if each.hypothesis is not None), *self._scope.background]
        steps = [each.given for each in known if each.hypothesis is None]
        attempt = prove_among(setting, steps, self.wanted, budget, library)
        return self.settle(attempt.theorem, known) if attempt.theorem else attempt

    def is_shown_by(self, theorem: Theorem, known: Sequence[Known]) -> bool:
        allowed = {*(each.given for each in known), *self._scope.background}
        return theorem.conclusion is self.wanted and theorem.hypotheses <= allowed

    def settle(self, theorem: Theorem, known: Sequence[Known]) -> Attempt:
        """As `prove`, with a theorem from elsewhere."""
        if not self.is_shown_by(theorem, known):
            return Attempt()
        self.theorem = theorem
        return Attempt(theorem, tuple(place for place, each in enumerate(known) if each.given in theorem.hypotheses))

    def spelt(self, term: Term) -> Term:
        """The term as it stands in `problem`."""
        return substitute(term, self._scope.spellings)

    def problem(self, known: Iterable[Known], goal: Term | None = None) -> Problem:
        known = list(known)
        hypotheses = [each.formula for each in known if not each.pinned]
        conclusion = implies(conj(*(each.formula for each in known if each.pinned)), goal or self.goal)
        free = _in_order(variables(*hypotheses, conclusion, self.goal), self._scope.places)
        names = tuple(var for var in map(self.spelt, free) if isinstance(var, Var))
        return Problem(names, tuple(map(self.spelt, hypotheses)), self.spelt(conclusion), None, self.definitions)


def _in_order(free: Collection[Var], places: Mapping[Var, int]) -> list[Var]:
    return sorted(free, key=lambda var: places.get(var, len(places)))
