"""Questions about one reading of a link, put to the checker. Each is tried on numbers before the prover is asked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from verify.audits.trials import stand
from verify.budget import Budget, OutOfTime
from verify.checker.decisions import MODERATE, Decision
from verify.checker.options import Options
from verify.language.claims import Point, Problem
from verify.language.definedness import holds
from verify.language.logic import lt
from verify.language.requirements import requirements
from verify.language.sorts import is_integer
from verify.language.terms import FALSE, TRUE, Term, is_call, subterms, variables
from verify.reviews.links.link import Fact, Reading
from verify.search import probe

_PROOF_WORK = 1.0  # units for one attempt
_CLASH_WORK = 0.3
_MOST_ENDS = 3
_FEW_FACTS = 3


@dataclass(frozen=True)
class Proof:
    problem: Problem  # with only the hypotheses that were used
    facts: tuple[Fact, ...]
    conditions: tuple[Term, ...]
    laws: tuple[Term, ...]


@dataclass
class Inquiry:
    """Its methods raise `OutOfTime`, so that a search that was cut short never passes for one that found nothing."""

    reading: Reading
    budget: Budget
    own_chain: frozenset[int] = frozenset()  # values must meet these links, but no proof may use them
    _decisions: dict[Problem, Decision] = field(default_factory=dict)

    @contextmanager
    def trying(self, share: float) -> Iterator[None]:
        """What is asked inside may use this share of the work that is left, and then ends quietly."""
        whole, self.budget = self.budget, self.budget.share(share)
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self.budget = whole

    def posed(self, facts: Sequence[Fact], conditions: Sequence[Term], goal: Term) -> Problem:
        return self.reading.problem([*(fact.formula for fact in facts), *conditions], goal)

    def searched(self, problem: Problem) -> Decision:
        if problem not in self._decisions:
            decision = Decision(problem, Options())
            decision.glance(self.budget)
            self.budget.check()
            self._decisions[problem] = decision
        return self._decisions[problem]

    def is_possible(self, facts: Sequence[Fact], conditions: Sequence[Term] = ()) -> bool:
        """Whether confirmed values meet them all."""
        problem = self.posed(facts, conditions, FALSE)
        return not problem.hypotheses or probe(problem) is not None or self.searched(problem).point is not None

    @cached_property
    def context(self) -> tuple[Fact, ...]:
        """The facts, less any that clash, and as far as values were found for them."""
        facts = self.reading.facts
        while not self.is_possible(facts):
            decision = Decision(self.posed(facts, (), TRUE), Options())
            decision.seek_clash(self.budget.at_most(_CLASH_WORK))
            clashing = {place for place in decision.clash.uses if place < len(facts)}
            if not clashing:
                decision.search(self.budget, MODERATE)
                return facts if decision.satisfiable is not None else self._nearest_possible(facts)
            facts = tuple(fact for place, fact in enumerate(facts) if place not in clashing)
        return facts

    def _nearest_possible(self, facts: Sequence[Fact]) -> tuple[Fact, ...]:
        kept: tuple[Fact, ...] = ()
        for fact in facts:
            if self.is_possible((*kept, fact)):
                kept = (*kept, fact)
        return kept

    @cached_property
    def citable(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.context if fact.link not in self.own_chain)

    def breaks(self, goal: Term, conditions: Sequence[Term] = (), facts: Sequence[Fact] | None = None) -> bool:
        """Whether the goal is false or has no value somewhere, as far as a brief search can tell."""
        self.budget.check()
        problem = self.posed(self.citable if facts is None else facts, conditions, goal)
        if probe(replace(problem, conclusion=holds(goal))) is not None or self.searched(problem).failure:
            return True
        return self._uneven_point(problem) is not None

    def _uneven_point(self, problem: Problem) -> Point | None:
        """A brief search gives all sequences one length, so each order of two ends of sums is tried by itself."""
        spans = (part for part in subterms(problem.conclusion) if is_call(part, "range"))
        ends = [var for var in variables(*spans) if var in problem.variables and var not in self.reading.vectors]
        orders = (lt(*pair) for pair in permutations([end for end in ends if is_integer(end)][:_MOST_ENDS], 2))
        points = (probe(replace(problem, hypotheses=(*problem.hypotheses, order))) for order in orders)
        return next((point for point in points if point is not None), None)

    def counterexample(self, goal: Term, conditions: Sequence[Term]) -> Point | None:
        """Simple values that meet the whole context, at which the goal is false."""
        decision = self.searched(self.posed(self.context, conditions, goal))
        if decision.failure == "refuted":
            return decision.point
        point = probe(decision.problem)
        return self._uneven_point(decision.problem) if point is None else point

    def proof(self, goal: Term, conditions: Sequence[Term] = ()) -> Proof | None:
        for facts in self._ever_more_facts(goal):
            if not self.breaks(goal, conditions, facts):
                fewest = self._fewest(goal, conditions, facts)
                for some in (fewest, facts) if facts == self.citable else (fewest,):
                    if proof := self.proof_from(some, conditions, goal):
                        return proof
        return None

    def _fewest(self, goal: Term, conditions: Sequence[Term], facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        """Less those that numbers show to be idle. Of random variables too few cases are drawn to tell."""
        if len(facts) <= _FEW_FACTS or any(var.sort.chance for var in self.posed(facts, conditions, goal).variables):
            return facts
        for fact in sorted(facts, key=lambda fact: -fact.formula.size):
            if not self.breaks(goal, conditions, rest := tuple(other for other in facts if other is not fact)):
                facts = rest
        return facts

    def _ever_more_facts(self, goal: Term) -> Iterator[tuple[Fact, ...]]:
        """Facts that a proof does not need slow the prover down, and would be listed if it happened to use them."""
        yield ()
        own = tuple(fact for fact in self.citable if fact.formula.free <= goal.free)
        stated = tuple(fact for fact in self.citable if fact.role in ("assumed", "defined"))
        yield from (facts for facts in dict.fromkeys([own, stated, self.citable]) if facts)

    def proof_from(self, facts: Sequence[Fact], conditions: Sequence[Term], goal: Term) -> Proof | None:
        decision = self.searched(self.posed(facts, conditions, goal))
        if not decision.attempt.theorem and not decision.attempt.remaining:
            decision.prove(self.budget.at_most(_PROOF_WORK))
        if decision.verdict != "proved":
            return None
        uses = decision.attempt.uses
        used = tuple(fact for place, fact in enumerate(facts) if place in uses)
        needed = tuple(condition for place, condition in enumerate(conditions, len(facts)) if place in uses)
        if decision.satisfiable is None and not self.is_possible(used, needed):
            return None
        problem = self.posed(used, needed, goal)
        # A fact that reads outside its sequence would silently leave cases out.
        if any(self.searched(requirement.problem).failure for requirement in requirements(problem)):
            return None
        laws = tuple(law for place, law in enumerate(self.reading.laws, len(facts) + len(conditions)) if place in uses)
        return Proof(problem, used, needed, laws) if stand(decision.attempt.cites) else None
