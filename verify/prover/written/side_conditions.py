"""Proving a step among many facts. The quantified ones that earlier steps left are costly, so easy parts go first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce

from verify.budget import Budget
from verify.kernel.algebra import allowed
from verify.kernel.binders import extreme_place, instance
from verify.kernel.theorems import Theorem, assume, tautology
from verify.language.logic import body_at, comparison, conj, conjuncts
from verify.language.terms import INTS, REALS, TRUE, Bind, Term, is_binder, is_call, subterms, variables
from verify.prover.attempts import Attempt, prove_formula
from verify.prover.inference import cut


def prove_among(setting: Sequence[Term], steps: Sequence[Term], goal: Term, budget: Budget, library: bool) -> Attempt:
    """`setting` is the claim's hypotheses and types, and `steps` all else that is known."""
    facts, time = _Facts(setting, steps), budget.share(0.4)
    *conditions, core = conjuncts(goal) or [TRUE]
    found = [facts.stated(part) or facts.side_condition(part, time) for part in conditions]
    found.append(facts.stated(core) or facts.example(core, time))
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
        for best in _optimisers(goal):
            if theorem := self._easily(conj(allowed(goal, best), body_at(goal, best)), budget):
                return tautology(goal, instance(goal, best), theorem)
        return None

    def _easily(self, goal: Term, budget: Budget) -> Theorem | None:
        attempt = prove_formula(self._lean, goal, budget, library=False, level=1)
        parts = filter(None, (self.stated(self._lean[place]) for place in attempt.uses))
        return attempt.theorem and reduce(cut, parts, attempt.theorem)


def _optimisers(some: Bind) -> Iterator[Term]:
    """For `f(x) == min(f(i) ...)` and `all(f(x) <= f(i) ...)`, the place where the extreme is attained."""
    for part in conjuncts(some.body):
        if is_call(part, "eq"):
            extrema = (side for side in part.args if is_binder(side, "min", "max"))
            yield from (extreme_place(side) for side in extrema if some.var not in side.free)
        elif is_binder(part, "all") and (order := comparison([TRUE, *conjuncts(part.body)][-1])):
            for op, other in (("argmax", order[1]), ("argmin", order[2])):
                place = Bind(op, part.var, part.domain, part.condition, other)
                if order[0] == "le" and some.var not in place.free and part.domain not in (REALS, INTS):
                    yield place


def _has_binder(formula: Term) -> bool:
    return any(isinstance(part, Bind) for part in subterms(formula))
