"""What the methods of analysis share: proving the premises of a rule, limits, and one sample of the variables."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from verify.budget import shortfalls
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.kernel.algebra import allowed
from verify.kernel.integrals import eventually
from verify.kernel.limits import TOLERANCE
from verify.kernel.theorems import Refused, Theorem, tautology
from verify.language.analysis import is_analytic
from verify.language.claims import Limit, Point, Problem
from verify.language.convexity import PROPERTIES
from verify.language.logic import comparison, conjuncts, le, lt, ne
from verify.language.sorts import includes, is_number, sort_of
from verify.language.terms import FALSE, ONE, Bind, Term, Var, is_binder, is_call, subterms, variables
from verify.prover.context import Context, parts
from verify.prover.indices import is_opaque
from verify.prover.inference import apart, at_level, consequence, cut, needed, premise, specialised
from verify.prover.numerical import plausible
from verify.search import probe

Option = TypeVar("Option")
Found = TypeVar("Found")


@dataclass
class Work:
    context: Context
    level: int  # of the subgoals

    def show(self, goal: Term) -> Theorem:
        """If it is not proved, the attempt at hand ends."""
        return needed(apart(self.context, goal, self._leaf))

    def _leaf(self, context: Context, goal: Term) -> Theorem | None:
        """Of an unknown term with no stated property, all that is known is what the facts say at its arguments."""
        unknowns = self.unknowns(goal)
        is_plain = all(is_call(part, "index", "apply") for part in unknowns) and context.operators.isdisjoint(
            PROPERTIES
        )
        if unknowns and is_plain and comparison(goal):
            places = dict.fromkeys(part.args[1] for part in subterms(*unknowns) if is_call(part, "index", "apply"))
            lemmas = [lemma for fact in context.facts for lemma in _instances(context, fact, list(places))]
            if theorem := context.deduce(goal, *lemmas):
                return theorem
            if not plausible(context.knowing(*lemmas), goal):
                return None
        return context.prove(goal, self.level)

    def follows(self, goal: Term, *steps: Theorem) -> Theorem:
        """By a little arithmetic. The facts come in only if the steps alone will not do."""
        with suppress(Refused):
            return self.context.follows(goal, *steps)
        return needed(self.context.deduce(goal, *steps, level=1))

    def quickly(self, goal: Term) -> Theorem | None:
        return apart(self.context, goal, at_level(0))

    def using(self, rule: Theorem, *known: Theorem) -> Theorem:
        """The consequence of a rule. Its premises are proved, but for those that are known."""
        if not is_call(rule.conclusion, "implies"):
            return rule
        given = {part for theorem in known for part in conjuncts(theorem.conclusion)}
        shown = [self.show(part) for part in conjuncts(premise(rule)) if part not in given]
        return tautology(consequence(rule), rule, *known, *shown)

    def first(
        self, attempt: Callable[[Option], Found | None], options: Iterable[Option], share: float = 0.5
    ) -> Found | None:
        for option in options:
            with self.context.trying(share):
                if found := attempt(option):
                    return found
        return None

    def one_of(self, *attempts: Callable[[], Found | None], share: float = 0.6) -> Found | None:
        return self.first(lambda attempt: attempt(), attempts, share)

    def remembered(self, key: Hashable, find: Callable[[], Theorem | None]) -> Theorem | None:
        """A failure is kept only if more work would not have helped."""
        kept: dict[Hashable, Theorem | None] = self.context.recall(Work.remembered, dict)
        if kept.get(key) or (key, self.level) in kept:
            return kept.get(key)
        before, kept[key, self.level] = shortfalls(), None  # finding it may come back to it
        try:
            kept[key] = find()
        finally:
            if shortfalls() > before:
                del kept[key, self.level]
        return kept[key]

    def limit(self, formula: Term, n: Var) -> Theorem:
        """That a formula, which may have rates, holds as `n` grows."""
        from verify.kernel.rates.rules import by_expansion
        from verify.prover.rates.guide import RateGuide  # whose side conditions are goals for these very rules

        facts = tuple(fact for fact in self.scalar_facts if TOLERANCE not in fact.free)  # which a limit binds
        problem = Problem(tuple(variables(formula, *facts)), facts, formula, Limit(n, "oo"))
        theorem = needed(by_expansion(problem, RateGuide(problem, self.context.budget))[0])
        if theorem.conclusion is not eventually(formula, n):
            raise Refused("it is of another limit")
        for assumed in sorted(theorem.hypotheses, key=lambda each: each.order):
            theorem = cut(theorem, self.show(assumed))
        return theorem

    @cached_property
    def scalar_facts(self) -> list[Term]:
        return [fact for fact in self.context.formulas if comparison(fact) and not self.unknowns(fact)]

    @staticmethod
    def unknowns(term: Term) -> list[Term]:
        """The outermost parts that are no elementary functions of numbers."""
        if is_opaque(term):
            return [term]
        return list(dict.fromkeys(found for part in term.parts for found in Work.unknowns(part)))

    @cached_property
    def sample(self) -> Point:
        """Values that meet the facts about numbers, off their boundaries if that can be."""
        names = tuple(var for var in variables(*self.context.formulas) if is_number(var) and not var.sort.chance)
        sides = filter(None, map(comparison, self.scalar_facts))
        strict = [ne(low, high) for order, low, high in sides if order == "le"]
        wishes: tuple[list[Term], ...] = ([*strict, *(lt(0, var) for var in names)], strict, [])
        points = (probe(Problem(names, (*self.scalar_facts, *wish), FALSE)) for wish in wishes)
        return next((point for point in points if point is not None), {})

    def seems(self, formula: Term) -> bool | None:
        """Whether it holds at the sample, if that can be told."""
        with suppress(Undecided, Undefined):
            return truth(formula, dict.fromkeys(formula.free, ONE) | self.sample)
        return None

    def seems_positive(self, var: Var) -> bool:
        return is_number(var) and self.quickly(le(0, var)) is not None


def _instances(context: Context, fact: Theorem, places: list[Term]) -> Iterator[Theorem]:
    if not is_binder(every := fact.conclusion, "all") or is_analytic(every):
        return
    for place in places:
        if includes(every.var.sort, sort_of(place)) and (inside := apart(context, allowed(every, place), at_level(0))):
            for part in parts(specialised(fact, place, inside)):
                yield from _instances(context, part, places) if is_binder(part.conclusion, "all") else [part]


def outer(ops: tuple[str, ...], *terms: Term) -> list[Bind]:
    """The binders of these kinds that stand under no other."""
    found = (part for term in terms for part in Work.unknowns(term))
    return list(dict.fromkeys(part for part in found if isinstance(part, Bind) and part.op in ops))
