"""Proving a step among many facts. The quantified ones that earlier steps left are costly, so easy parts go first."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import islice

from verify.budget import Budget
from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.outcomes import OUTCOME, OUTCOMES
from verify.kernel.theorems import Theorem, assume, tautology
from verify.language.logic import body_at, conj, conjuncts
from verify.language.sorts import is_integer, is_number
from verify.language.terms import TRUE, Bind, Term, Var, is_binder, subterms, variables
from verify.prover.attempts import Attempt, prove_formula
from verify.prover.inference import cut, specialised
from verify.prover.rules.sequences.witnesses import extreme_places

MOST_PLACES = 2  # that are tried as a witness
MOST_OPENED = 3  # nested quantifiers, in looking for a goal among their instances


def prove_among(setting: Sequence[Term], steps: Sequence[Term], goal: Term, budget: Budget, library: bool) -> Attempt:
    """`setting` is the claim's hypotheses and types, and `steps` all else that is known."""
    facts, early = _Facts(setting, steps), budget.share(0.4)
    *conditions, core = conjuncts(goal) or [TRUE]
    found = [facts.stated(part) or facts.side_condition(part, early) for part in conditions]
    found.append(facts.stated(core) or facts.example(core, early) or facts.special_case(core, early))
    done = [theorem for theorem in found if theorem]
    if rest := [part for part, theorem in zip([*conditions, core], found) if not theorem]:
        attempt = prove_formula([*steps, *setting], conj(*rest), budget, library)
        if attempt.theorem is None:
            return attempt
        done.append(attempt.theorem)
    return Attempt(tautology(goal, *done))


class _Facts:
    def __init__(self, setting: Sequence[Term], steps: Sequence[Term]) -> None:
        self._owners = {part: whole for whole in (*steps, *setting) for part in conjuncts(whole)}
        given = {part for whole in setting for part in conjuncts(whole)}
        self._lean = [part for part in self._owners if part in given or not _has_binder(part)]

    def stated(self, goal: Term) -> Theorem | None:
        return tautology(goal, assume(self._owners[goal])) if goal in self._owners else None

    def side_condition(self, goal: Term, budget: Budget) -> Theorem | None:
        is_worth_it = _has_binder(goal) and len(self._lean) < len(self._owners)
        return self._easily(goal, budget) if is_worth_it else None

    def example(self, goal: Term, budget: Budget) -> Theorem | None:
        """An `any` whose body was shown word for word of some variable, or that asks for a minimiser or maximiser."""
        if not isinstance(goal, Bind) or goal.op != "any" or goal.body is TRUE:
            return None
        for var in (var for var in variables(*self._lean) if var.sort == goal.var.sort):
            shown = [self.stated(part) for part in conjuncts(body_at(goal, var))]
            if all(shown) and (inside := self._easily(allowed(goal, var), budget)):
                return tautology(goal, instance(goal, var), inside, *filter(None, shown))
        for best in islice(extreme_places(goal), MOST_PLACES if is_number(goal.var) else 0):
            if theorem := self._easily(conj(allowed(goal, best), body_at(goal, best)), budget):
                return tautology(goal, instance(goal, best), theorem)
        return None

    def special_case(self, goal: Term, budget: Budget) -> Theorem | None:
        """An `all` that a fact gives word for word at some of its integers. Taking it apart would lose the match."""
        if not is_binder(goal, "all"):
            return None
        places = [var for var in variables(goal) if is_integer(var) or var is OUTCOME]
        for fact in self._owners:
            if is_binder(fact, "all") and (path := _path_to(goal, fact, places)):
                theorem = self.stated(fact)
                for every, place in path:
                    inside = theorem and self._easily(allowed(every, place), budget)
                    theorem = theorem and inside and specialised(tautology(every, theorem), place, inside)
                return theorem and tautology(goal, theorem)
        return None

    def _easily(self, goal: Term, budget: Budget) -> Theorem | None:
        attempt = prove_formula(self._lean, goal, budget, library=False, level=1)
        parts = filter(None, (self.stated(self._lean[place]) for place in attempt.uses))
        return attempt.theorem and reduce(cut, parts, attempt.theorem)


def _path_to(goal: Term, every: Bind, places: Sequence[Var], depth: int = MOST_OPENED) -> list[tuple[Bind, Var]]:
    """The `all`s to open, and the values at which, to come to the goal."""
    for place in places if depth and every.size > goal.size else ():
        if (place is OUTCOME) is (every.domain is OUTCOMES) and (place is OUTCOME or is_integer(every.var)):
            for part in conjuncts(body_at(every, place)):
                if part is goal:
                    return [(every, place)]
                if is_binder(part, "all") and (rest := _path_to(goal, part, places, depth - 1)):
                    return [(every, place), *rest]
    return []


def _has_binder(formula: Term) -> bool:
    return any(isinstance(part, Bind) for part in subterms(formula))
