"""Why a derivation has no answer. That there is none is said only when it is proved; otherwise, that none was found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from verify.budget import Budget
from verify.derive.certificates import attempt
from verify.derive.guesses import Guess
from verify.kernel.derivations import obligations
from verify.language.claims import Derivation, Point, Problem
from verify.language.definedness import defined
from verify.language.logic import comparison, conj, conjuncts, eq, le, lt
from verify.language.sorts import is_number
from verify.language.terms import FALSE, TRUE, Term, fresh, substitute, variables
from verify.search import probe

Reason = tuple[str, list[Problem]]  # a way of having no answer, and what would show it

_MOST_POINTS = 4
_WANTED = {
    "solving": "unique solution",
    "minimizing": "unique minimiser",
    "maximizing": "unique maximiser",
    "least": "least value",
    "greatest": "greatest value",
}


@dataclass(frozen=True)
class Rejection:
    guess: Guess
    disqualified: bool = False  # it lacks the property at `point`; otherwise it has a rival there
    point: Point | None = None


def why_none(setting: Problem, derivation: Derivation, rejections: list[Rejection], budget: Budget) -> str:
    """There may be no answer at all, or none at the values at which a guess failed."""
    refuted = sorted((each for each in rejections if each.point is not None), key=lambda each: each.disqualified)
    for point in [{}, *(each.point or {} for each in refuted[:_MOST_POINTS])]:
        numbers = (var for var in setting.variables if is_number(var) and not var.sort.chance)
        pinned = {var: point[var] for var in numbers if var in point}
        region = _Region(
            replace(setting, hypotheses=(*setting.hypotheses, *map(eq, pinned, pinned.values()))), derivation
        )
        for reason, problems in region.reasons(rejections, pinned):
            plausible = all(problem.limit or probe(problem) is None for problem in problems)
            if plausible and all(attempt(problem, budget.share(0.3)).theorem for problem in problems):
                return f"{derivation.var} has no {_WANTED[derivation.kind]}{_at(pinned)}: {reason}"
    failures = {str(each.guess.value): each.point or {} for each in refuted}
    none_found = f"no closed form was found for {derivation.var}"
    if len(failures) == 1:
        ((value, point),) = failures.items()
        return f"{none_found}: the one candidate, {value}, fails{_at(point)}"
    return (
        f"{none_found}: each of the candidates {', '.join(list(failures)[:_MOST_POINTS])} fails"
        if failures
        else none_found
    )


def _at(values: Point) -> str:
    return " at " + ", ".join(f"{var} = {value}" for var, value in values.items()) if values else ""


@dataclass(frozen=True)
class _Region:
    setting: Problem
    derivation: Derivation

    def reasons(self, rejections: list[Rejection], pinned: Point) -> Iterator[Reason]:
        x, kind, side, target = self.derivation.var, self.derivation.kind, self.derivation.side, self.derivation.target
        for rejection in rejections:
            guess, point = rejection.guess, rejection.point
            if kind in ("least", "greatest"):
                yield from self.out_of_reach(guess)
            elif guess.value and point and not rejection.disqualified and point == {**pinned, x: point[x]}:
                yield self.rivals(guess.value, point[x])
        if kind in ("minimizing", "maximizing"):
            ends = [end for part in conjuncts(side) if comparison(part) and x in part.parts for end in part.parts]
            halfway = [(x + end) / 2 for end in ends if x not in end.free and x.sort.kind == "real"]
            for step in x + 1, x - 1, *halfway:
                better = conj(substitute(side, {x: step}), self.beats(step, strictly=True))
                yield f"{step} is always better than {x}", [self.always(better, side, defined(target))]
            return
        yield "no value has the property", [self.always(FALSE, side, target)]
        if side is TRUE:
            yield "every value has the property", [self.always(target)]

    def always(self, conclusion: Term, *conditions: Term) -> Problem:
        hypotheses = (*self.setting.hypotheses, *conjuncts(conj(*conditions)))
        return Problem((*self.setting.variables, self.derivation.var), hypotheses, conclusion)

    def beats(self, value: Term, strictly: bool) -> Term:
        target, order = self.derivation.target, lt if strictly else le
        there = substitute(target, {self.derivation.var: value})
        return order(there, target) if self.derivation.kind == "minimizing" else order(target, there)

    def rivals(self, value: Term, rival: Term) -> Reason:
        """The search has confirmed that the rival is as good as the value."""
        qualifies = obligations(self.setting, self.derivation, value).qualifies
        if self.derivation.kind == "solving":
            return f"both {value} and {rival} are solutions", [qualifies]
        optimal = self.always(self.beats(value, strictly=False), self.derivation.side, defined(self.derivation.target))
        return f"{value} and {rival} are equally good", [qualifies, optimal]

    def out_of_reach(self, guess: Guess) -> Iterator[Reason]:
        x, least = self.derivation.var, self.derivation.kind == "least"
        other = fresh(x, (*self.setting.variables, x, *variables(*guess.escape.values if guess.escape else ())))
        wider = replace(self.setting, variables=(*self.setting.variables, other))
        if guess.value is None:
            yield "no value has the property", [obligations(wider, self.derivation, other, guess.escape).unrivalled]
        elif x.sort.kind == "real" and not (guess.escape and guess.escape.limit):
            beyond = lt(guess.value, other) if least else lt(other, guess.value)
            owed = obligations(replace(wider, hypotheses=(*wider.hypotheses, beyond)), self.derivation, other)
            below = obligations(self.setting, self.derivation, guess.value, guess.escape).unrivalled
            itself = self.always(below.conclusion, eq(x, guess.value))
            reason = f"the values that have the property are those {'above' if least else 'below'} {guess.value}"
            yield reason, [owed.qualifies, below, itself]
