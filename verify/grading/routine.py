"""Routine reasoning: linear arithmetic over what was stated, after at most one move.

Nothing here is trusted. The kernel must prove each step anyway, and the question is only whether it is a small one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from verify.grading.moves import MOVES
from verify.grading.situation import Situation
from verify.grading.squares import is_sum_of_squares
from verify.language.claims import Problem
from verify.language.logic import admits, body_at, comparison, conjuncts, eq, exists, forall, implies, le
from verify.language.sorts import is_number
from verify.language.terms import App, Bind, Term, fresh, is_binder, is_call, substitute, subterms, variables

_MOST_RENAMED = 4  # variables; every way to rename them is tried


@dataclass
class Routine:
    """What a reader accepts without more words, in a proof of this claim."""

    claim: Problem

    def follows(self, goal: Term, facts: Sequence[Term]) -> bool:
        match goal:
            case App("and" | "chain", parts):
                return all(self.follows(part, [*facts, *parts[:at]]) for at, part in enumerate(parts))
            case App("implies", (premise, conclusion)):
                return self.follows(conclusion, [*facts, premise])
            case Bind("all", var) if goal not in facts:
                var = fresh(var, variables(goal, *facts))
                return self.follows(body_at(goal, var), [*facts, admits(goal, var)])
        here = Situation(goal, facts)
        return (
            here.shows(here.goal)
            or any(move(here) for move in MOVES)
            or (_is_well_known(here) and not self._restates(here.algebra.formula(goal)))
            or self._compares_parts(here)
            or self._holds_in_each_case(goal, facts)
        )

    @cached_property
    def _start(self) -> Situation:
        return Situation(self.claim.conclusion, self.claim.hypotheses)

    def _restates(self, goal: Term) -> bool:
        """Whether this is the conclusion, rearranged or with other letters. That is never taken as well known."""
        normal = self._start.algebra.formula
        claimed = conjuncts(normal(self.claim.conclusion))
        own, theirs = (list(filter(is_number, variables(each))) for each in (goal, self.claim.conclusion))
        renamings = permutations(theirs, len(own)) if len(theirs) <= _MOST_RENAMED else [tuple(own)]
        return any(normal(substitute(goal, dict(zip(own, names)))) in claimed for names in renamings)

    def _compares_parts(self, here: Situation) -> bool:
        """Two sums, means or probabilities are ordered as their terms are. A union has at most the sum of chances."""
        in_goal = set(subterms(here.goal))
        wholes = [term for term in here.written if is_call(term, "P", "E", "if") or is_binder(term, "sum")]
        lemmas = []
        for small, large in permutations(wholes, 2):
            reason = _reason_for_order(small, large, in_goal)
            # Leaving out the facts that name the two terms makes the recursion end.
            others = [fact for fact in here.facts if {small, large}.isdisjoint(subterms(fact))]
            if reason and self.follows(reason, others):
                is_partition = is_call(small, "P") and is_binder(large, "sum") and is_call(here.goal, "eq")
                lemmas.append(eq(small, large) if is_partition else le(small, large))
        return here.shows(here.goal, lemmas)

    def _holds_in_each_case(self, goal: Term, facts: Sequence[Term]) -> bool:
        """Of the last thing stated, if that lists cases."""
        if not facts or not is_call(facts[-1], "or"):
            return False
        return all(self.follows(goal, [*facts[:-1], case]) for case in facts[-1].parts)


def _reason_for_order(small: Term, large: Term, in_goal: set[Term]) -> Term | None:
    if in_goal.isdisjoint((small, large)):
        return None
    match small, large:
        case App("P", (event,)), App("P", (other,)):
            return implies(event, other)
        case App("E", (value,)), App("E", (other,)):
            return le(value, other)
        case _ if not in_goal.issuperset((small, large)):
            return None
        case App("P" | "if" as op, (event, *_)), Bind("sum", var, domain, test, App(same, (other, *_))) if same == op:
            return implies(event, exists(var, domain, other, test))
        case Bind("sum", var) as first, Bind("sum") as second if admits(first, var) is admits(second, var):
            return forall(var, first.domain, le(first.body, body_at(second, var)), first.condition)
    return None


def _is_well_known(here: Situation) -> bool:
    """A comparison of numbers, or a square multiplied out."""
    match comparison(here.goal):
        case "le" | "lt", small, large if here.goal.free:
            return is_sum_of_squares(here.algebra.value(large - small), here.algebra)
    return not here.goal.free
