"""The lemmas about means that have been gathered for one goal, and proving more at one outcome."""

from __future__ import annotations

from collections.abc import Iterable

from verify.kernel.outcomes import mean
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import implies, le, lt
from verify.language.terms import TRUE, Bind, Term, is_binder, is_call
from verify.prover.context import Context
from verify.prover.rules.probability.consequences import mean_by_mean
from verify.prover.rules.probability.exact_means import expand
from verify.prover.rules.probability.expectation import everywhere, here, on_event, vanishing
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    has_means,
    integrand,
    is_mean,
    means,
    varies,
)
from verify.prover.rules.probability.scalars import Names, Scalars
from verify.prover.rules.probability.sorting import Facts


class Bench(Facts):
    def __init__(self, outer: Context, goal: Term) -> None:
        super().__init__(outer, goal)
        self.level = 1  # of the proofs at one outcome
        self.lemmas: dict[Term, Theorem] = {}
        self.unions: list[Theorem] = []  # the union bound over each family
        self.totals: list[Theorem] = []  # the sum of each family
        self.written = means(goal, *(fact.conclusion for fact in (*self.given, *self.sure, *self.local)))
        self.features = list(dict.fromkeys(map(integrand, self.written)))  # the random terms whose means matter
        self.names = Names(self.context, self.written)
        self._nonrandom, self._learnt = Scalars(self.names, self.given), 0
        self._usable = self.given  # at one outcome
        self._vanishing: list[Theorem] = []  # that what is never negative is 0 if its mean is
        self._tried: dict[tuple[Term, bool], tuple[int, Theorem | None]] = {}

    def atoms(self, *terms: Term) -> list[Term]:
        """The means, and sums of means, that the terms are worked out into."""
        terms = tuple(filter(has_means, terms))
        for term in terms:
            expand(self.context, term)
        return [
            atom
            for atom in self.context.atoms(*terms)
            if is_binder(atom, "sum") and has_means(atom) and not varies(atom)
        ]

    @property
    def known_atoms(self) -> list[Term]:
        return self.atoms(*self.written, *map(mean, self.features), *self.lemmas)

    def knows(self, term: Term) -> bool:
        """Whether the mean of a term brings in no mean that nothing speaks of."""
        return set(self.atoms(mean(term))) <= set(self.known_atoms)

    @property
    def is_about_events(self) -> bool:
        return all(map(event_of, self.features))

    @property
    def events(self) -> list[Term]:
        found = (event_of(part) for part in closed_parts(*self.features))
        return list(dict.fromkeys(event for event in found if event and varies(event)))

    def add(self, lemmas: Iterable[Theorem], why: str = "") -> None:
        for lemma in lemmas:
            self.lemmas.setdefault(lemma.conclusion, explained(lemma, why) if why else lemma)

    def notice(self, feature: Term, sure: Iterable[Theorem] = ()) -> None:
        """One more term whose mean matters, with what is known of it at `OUTCOME`."""
        if feature not in self.features:
            self.features.append(feature)
            self.sure += sure

    @property
    def nonrandom(self) -> Scalars:
        """The facts and the lemmas so far."""
        if news := list(self.lemmas.values())[self._learnt :]:
            self._nonrandom, self._learnt = self._nonrandom.knowing(news), len(self.lemmas)
        return self._nonrandom

    def about(self, formula: Term, facts: Iterable[Theorem], *more: Theorem) -> Scalars:
        """A context of those facts that have no mean but the formula's. The scalar tactics do best with few."""
        named = set(self.atoms(formula))
        few = (*(fact for fact in facts if named.issuperset(self.atoms(fact.conclusion))), *more)
        return self.context.recall((self, few), lambda: Scalars(self.names, few))

    def drawn(self, formula: Term) -> Scalars:
        """The same for a formula at `OUTCOME`."""
        return self.about(formula, self._usable, *self.sure)

    def look_again(self) -> None:
        """Lets what is proved at one outcome from now on use the lemmas so far."""
        self._usable = [*self.given, *(lemma for lemma in self.lemmas.values() if self.atoms(lemma.conclusion))]

    def pointwise(self, formula: Term, deep: bool = False, level: int | None = None) -> Theorem | None:
        """A formula at `OUTCOME`. Only a `deep` attempt looks inside sums, extrema and quantifiers."""
        level = level or self.level
        done, theorem = self._tried.get((formula, deep), (0, None))
        if not theorem and done < level:
            with self.context.session.within(self.context.budget.share(0.9 if deep else 0.3)):
                drawn = self.drawn(formula)
                if drawn.plausible(formula):
                    theorem = drawn.prove(formula, level)
                if deep and not theorem and any(_is_plain_binder(part) for part in closed_parts(formula)):
                    theorem = self._whole(formula).prove(formula, level)
            self._tried[formula, deep] = level, theorem
        return theorem

    def _whole(self, formula: Term) -> Context:
        def build() -> Context:
            facts = [here(fact) for fact in self.context.facts]
            if has_means(formula):
                return self.context.knowing(*facts)
            return self.context.only(fact for fact in facts if not has_means(fact.conclusion))

        return self.context.recall((Bench, has_means(formula)), build)

    def conclude(self, level: int) -> Theorem | None:
        """The goal, by arithmetic. One that speaks of an outcome also has the facts about that outcome."""
        facts = [*self.context.facts, *self._vanishing]
        there = [each for var in self.outcomes for fact in facts for each in self.at_places(fact, var)]
        return self.nonrandom.knowing([*there, *self.local]).prove(self.goal, level)

    def conclude_deeply(self, level: int) -> Theorem | None:
        """The goal, by any tactic, with its sums and quantifiers in sight."""
        if not any(map(_is_plain_binder, closed_parts(self.goal))):
            return None
        each = [lemma for fact in self.context.facts for lemma in mean_by_mean(self.context, here(fact))]
        return self.context.knowing(*self.lemmas.values(), *self.local, *each).prove(self.goal, level)

    def bound(self, gap: Term, why: str, event: Term = TRUE, strict: bool = False, deep: bool = False) -> bool:
        """If the gap is nonnegative on the event, learn the same of its mean there."""
        theorem = self.pointwise(implies(event, lt(0, gap)), level=1) if strict else None
        if theorem := theorem or self.pointwise(implies(event, le(0, gap)), deep):
            self.learn(theorem, why, event)
        return bool(theorem)

    def learn(self, theorem: Theorem, why: str, event: Term = TRUE) -> None:
        self.add(on_event(event, theorem), why)
        if event is TRUE and self.outcomes and is_call(theorem.conclusion, "le"):
            self._vanishing.append(everywhere(vanishing(theorem)))


def _is_plain_binder(term: Term) -> bool:
    return isinstance(term, Bind) and not is_mean(term)
