"""What is known at one place in an explanation, and what follows there with no idea."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import sympy
from scipy.optimize import linprog

from verify.budget import Budget, spend
from verify.explanations.notation import Notation
from verify.explanations.steps import ASSUMED, Reason
from verify.grading.moves import MOVES
from verify.grading.situation import Situation
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOMES
from verify.kernel.statements import background
from verify.kernel.theorems import Theorem, assume
from verify.language.logic import admits, body_at, comparison, conj, conjuncts, le
from verify.language.terms import REALS, Bind, Term, Unsupported, Var, is_binder, is_call, subterms
from verify.prover.context import Context, Session
from verify.prover.rulebook import GENERAL

_QUESTION_WORK = 0.4  # units
_GRADING_TICKS = 20_000
_MOST_INSTANCES = 30
_SHORT = 24  # characters of a hypothesis that is quoted as a reason


@dataclass(frozen=True)
class Backdrop:
    notation: Notation
    context: Context
    facts: tuple[Term, ...]  # in the claim language
    indices: tuple[tuple[Var, Term], ...] = ()  # those that the explanation has brought in, with their domains
    unsaid: tuple[Term, ...] = ()  # lemmas in the kernel's language that go without saying
    telling: tuple[Theorem, ...] = ()  # the theorems that this place is within the proofs of
    point: Term | None = None  # stands for the point of the mean value theorem
    inductive: tuple[Term, Term, Term] | None = None  # the hypothesis of an induction, its range, and the next index

    @classmethod
    def of(cls, notation: Notation, budget: Budget) -> Backdrop:
        problem = notation.claim.problem
        types = map(assume, background(problem))
        context = Context(Session(budget, False, set(problem.variables)), GENERAL, types)
        setting = cls(notation, context, ()).assuming(*problem.hypotheses)
        chances = (part for part in notation.written if is_call(part, "P") and setting.has(part))
        setting = setting.granting(*(plain(each) for part in chances for each in (le(0, part), le(part, 1))))
        notation.holds = cache(lambda formula: setting.has(formula) and setting.shows(formula))
        return setting

    def assuming(self, *formulas: Term) -> Backdrop:
        parts = conjuncts(conj(*formulas))
        return self if not parts else replace(self.granting(*map(plain, parts)), facts=(*self.facts, *parts))

    def granting(self, *lowered: Term) -> Backdrop:
        """With formulas of the kernel's that need no mention, such as signs."""
        return replace(self, context=self.context.assuming(*lowered))

    def within(self, var: Var, domain: Term, condition: Term) -> Backdrop:
        return replace(
            self.assuming(admits(Bind("all", var, domain, condition, condition), var)),
            indices=(*self.indices, (var, domain)),
        )

    @cached_property
    def variables(self) -> list[Var]:
        return [*self.notation.claim.variables, *(var for var, _ in self.indices)]

    def name_in(self, binder: Bind) -> Term | None:
        """What stands here for the member of its domain that a derivation fixes."""
        if binder.op == "any":
            return self.point if binder.domain is REALS else None
        places: list[tuple[Term, Term]] = list(self.indices)
        if self.inductive:
            places.append((self.inductive[2], self.inductive[1]))
        if not places or OUTCOMES in binder.domain.free:
            return None
        key, domain = self.notation.key, self.notation.lifted(binder.domain)
        return next((value for value, own in reversed(places) if key(own) == key(domain)), None)

    def reason_for(self, fact: Term, quoting: bool = True) -> Reason:
        if self.inductive and fact is self.inductive[0]:
            return Reason("by the inductive hypothesis")
        return Reason("since {}", (fact,)) if quoting and self.notation.length(fact) <= _SHORT else ASSUMED

    def has(self, term: Term) -> bool:
        """Whether a reader knows all of its variables."""
        return term.free <= set(self.variables)

    def grounds(self, goal: Term, lemmas: Sequence[Term] = ()) -> frozenset[Term] | None:
        """What arithmetic needs of the facts and the lemmas to show the goal, all in the kernel's language."""
        session = self.context.session
        session.budget.check()
        with session.within(session.budget.at_most(_QUESTION_WORK)):
            theorem = self.context.deduce(goal, *map(assume, [*lemmas, *self.unsaid]), level=1)
            return theorem.hypotheses if theorem else None
        return None

    def shows(self, formula: Term, lemmas: Sequence[Term] = ()) -> bool:
        return self.grounds(plain(formula), lemmas) is not None

    def is_linear(self, formula: Term) -> bool:
        """Whether it is a sum of multiples of the facts."""
        return self._graded(formula, ())

    def is_combination(self, formula: Term) -> bool:
        """Or is so once sums and means are opened, and what an equation gives is put in."""
        if not (wanted := comparison(formula)) or wanted[0] not in ("le", "lt"):
            return False
        spend(_GRADING_TICKS)
        facts = [(op, self.notation.gap(a, b)) for op, a, b in filter(None, map(comparison, self.facts)) if op != "ne"]
        gaps = [self.notation.gap(*wanted[1:]), sympy.S.One, *(gap for _, gap in facts)]
        for equation in (gap for op, gap in facts if op == "eq"):
            match equation.as_coeff_Add():
                case constant, rest if (unknown := rest.as_coeff_Mul()[1]).is_Symbol:
                    gaps = [gap.xreplace({unknown: -constant / rest.as_coeff_Mul()[0]}) for gap in gaps]
                case _:
                    gaps.append(-equation)
        return weights(*(gap.as_coefficients_dict() for gap in gaps)) is not None and self.shows(formula)

    def is_routine(self, formula: Term) -> bool:
        """Or is so after one move, such as multiplying both sides, by the standard that exercises are graded by."""
        return self._graded(formula, MOVES)

    def _graded(self, formula: Term, moves: Iterable[Callable[[Situation], bool]]) -> bool:
        spend(_GRADING_TICKS)
        facts = [fact for fact in self.facts if not isinstance(fact, Bind)]
        for lowered in self.unsaid:
            with suppress(Unsupported):
                if comparison(lowered) and self.has(fact := self.notation.lifted(lowered)):
                    facts.append(fact)
        with self.context.session.within(self.context.budget):
            here = Situation(formula, facts)
            return here.shows(here.goal) or any(move(here) for move in moves)
        return False

    def at(self, places: Sequence[Term]) -> Backdrop:
        """With the quantified facts at these places."""
        found = [each for fact in self.facts for each in self._instances(fact, places) if each not in self.facts]
        return self.assuming(*found[:_MOST_INSTANCES])

    def _instances(self, fact: Term, places: Sequence[Term], guards: tuple[Term, ...] = ()) -> Iterator[Term]:
        if is_call(fact, "in_simplex", "nonincreasing", "nondecreasing"):
            fact = self.notation.lifted(plain(fact))
        for part in conjuncts(fact):
            if is_binder(part, "all"):
                for place in places:
                    if part.var.sort.kind in (place.value_sort.kind, "real") and place.value_sort.kind in (
                        "int",
                        "real",
                    ):
                        yield from self._instances(body_at(part, place), places, (*guards, admits(part, place)))
            elif not guards or self.shows(conj(*guards)):
                yield part


def weights(target: Mapping[Any, Any], *parts: Mapping[Any, Any], costs: Sequence[float] = ()) -> list[float] | None:
    """The cheapest nonnegative ones with which the parts add up to the target. Each is given by its coefficients."""
    rows = {key: at for at, key in enumerate(dict.fromkeys(key for each in (target, *parts) for key in each))}
    matrix = np.zeros((len(rows), len(parts) + 1))
    for column, part in enumerate([*parts, target]):
        for key, c in part.items():
            matrix[rows[key], column] = float(c)
    found = linprog(costs or [1] * len(parts), A_eq=matrix[:, :-1], b_eq=matrix[:, -1], method="highs-ds")
    return None if found.status else list(found.x)


def places_in(*terms: Term) -> list[Term]:
    """The indices at which these read sequences."""
    return [part.args[1] for part in subterms(*terms) if is_call(part, "index")]
