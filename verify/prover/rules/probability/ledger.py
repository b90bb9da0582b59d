"""The lemmas about means that have been gathered for one goal, and proving more at one outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse

from verify.kernel.binders import extreme_place
from verify.kernel.conditioning import conditional_positivity
from verify.kernel.outcomes import OUTCOME, field_of, mean
from verify.kernel.theorems import Refused, Theorem, explained
from verify.language.definedness import EXTREMA
from verify.language.logic import implies, le, lt
from verify.language.terms import REALS, TRUE, Bind, Term, Var, is_binder, is_call, subterms, variables
from verify.prover.abstraction import Abstraction, Scalars
from verify.prover.context import Context, parts
from verify.prover.elimination import linear_in
from verify.prover.indices import IndexUse, ends, is_opaque, operators, recurring
from verify.prover.inference import detached
from verify.prover.rules.probability.adapted import known_iterates
from verify.prover.rules.probability.consequences import (
    for_every_copy,
    mean_by_mean,
    never,
    of_named_laws,
    tuned,
    unconditioned,
)
from verify.prover.rules.probability.exact_means import expand, first_copy
from verify.prover.rules.probability.expectation import DRAWN, everywhere, here, instances, on_event, vanishing
from verify.prover.rules.probability.named_laws import speaks_of_normal_tails
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    event_of,
    fixed_places,
    has_chance,
    has_means,
    integrand,
    is_conditional,
    is_drawn,
    is_mean,
    is_of_means,
    is_sure,
    means,
    samples,
    varies,
)


class Ledger:
    """The facts that bear on one goal, sorted by what they speak of, and the lemmas gathered so far."""

    def __init__(self, outer: Context, goal: Term) -> None:
        general = outer.recall(_general, lambda: _general(outer))
        self.goal, self.context = goal, general.knowing(*_implied(general, goal))
        speaks_of_normal_tails(self.context, goal)
        self.local = [fact for fact in outer.facts if _is_local(fact)]  # true at the goal's own outcome only
        self.given: list[Theorem] = []  # nonrandom, with instances in place of what is said of all indices
        self.sure: list[Theorem] = []  # the same, at `OUTCOME`
        self.families: list[Theorem] = []  # about a mean at each index
        formulas = [fact.conclusion for fact in (*self.context.facts, *self.local)]
        stated = [formula for formula in formulas if not isinstance(formula, Bind)]
        named = variables(goal, *(fact.conclusion for fact in self.local))
        self.outcomes = [var for var in named if is_drawn(var, stated)]
        self._places = self._places_read(stated) or self._some_place(formulas)
        for fact in (part for whole in self.context.facts for part in parts(here(whole))):
            if isinstance(fact.conclusion, Bind) and has_means(fact.conclusion):
                self.families.append(fact)
            for each in self.at_places(fact):
                (self.sure if varies(each.conclusion) else self.given).append(each)

        self.lemmas: dict[Term, Theorem] = {}
        self.unions: list[Theorem] = []  # the union bound over each family
        self.totals: list[Theorem] = []  # the sum of each family
        self.written = means(goal, *(fact.conclusion for fact in (*self.given, *self.sure, *self.local)))
        self.features = list(dict.fromkeys(map(integrand, self.written)))  # the random terms whose means matter
        conditional = [part for part in closed_parts(goal) if field_of(part) and varies(goal)]
        self.fields = list(dict.fromkeys(filter(None, map(field_of, conditional))))  # that the goal conditions on
        self.features += (term for term in dict.fromkeys(map(integrand, conditional)) if term not in self.features)
        self.abstraction = _Means(self.context, self.written)
        self._usable = self.given  # at one outcome
        self._vanishing: list[Theorem] = []  # that what is never negative is 0 if its mean is
        self._tried: dict[tuple[Term, bool], tuple[int, Theorem | None]] = {}

    def at_places(self, fact: Theorem, outcome: Var = OUTCOME) -> list[Theorem]:
        if not has_chance(fact.conclusion):
            return [fact]
        found = instances(self.context, here(fact, outcome), self._places)
        return [each for each in found if not _is_guard(each.conclusion)]

    def _places_read(self, stated: list[Term]) -> list[IndexUse]:
        firsts = [IndexUse((var, 1), first) for var in samples(self.goal) if (first := first_copy(self.context, var))]
        extrema = [part for part in closed_parts(self.goal) if is_binder(part, *EXTREMA) and not varies(part)]
        best = [IndexUse(None, extreme_place(extremum)) for extremum in extrema]
        return list(dict.fromkeys([*fixed_places(self.goal, *stated), *firsts, *best]))

    def _some_place(self, formulas: list[Term]) -> list[IndexUse]:
        """A goal such as `v >= 0` may follow from `E(Z[k]^2) <= v` at any one index."""
        span = next(filter(None, map(ends, subterms(*formulas))), None)
        return [IndexUse(None, span[0])] if span and not has_means(self.goal) else []

    def atoms(self, *terms: Term) -> list[Term]:
        """The means, and sums of means, that the terms are worked out into."""
        terms = tuple(filter(has_means, terms))
        for term in terms:
            expand(self.context, term)
        return [atom for atom in self.context.atoms(*terms) if is_of_means(atom) and not varies(atom)]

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
        return Scalars(self.abstraction, [*self.given, *self.lemmas.values()])

    def about(self, formula: Term, facts: Iterable[Theorem], *more: Theorem) -> Scalars:
        """A context of those facts that have no mean but the formula's. The scalar tactics do best with few."""
        named = set(self.atoms(formula))
        few = (fact for fact in facts if named.issuperset(self.atoms(fact.conclusion)))
        return Scalars(self.abstraction, [*few, *more])

    def drawn(self, formula: Term) -> Scalars:
        """The same for a formula at `OUTCOME`."""
        return self.about(formula, self._usable, *self.sure)

    def look_again(self) -> None:
        """Lets what is proved at one outcome from now on use the lemmas so far."""
        self._usable = [*self.given, *(lemma for lemma in self.lemmas.values() if self.atoms(lemma.conclusion))]

    def pointwise(self, formula: Term, deep: bool = False, level: int | None = None) -> Theorem | None:
        """A formula at `OUTCOME`. Only a `deep` attempt looks inside sums, extrema and quantifiers."""
        level = level or self.abstraction.level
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

        return self.context.recall((Ledger, has_means(formula)), build)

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

    def conclude_by_recursion(self, level: int) -> Theorem | None:
        """The goal, by the rules for sequences, from what the conditional means say of the plain ones."""
        facts = [
            fact for fact in self.context.facts if not is_conditional(fact.conclusion) and not is_sure(fact.conclusion)
        ]
        if not any(recurring(fact.conclusion) for fact in facts if has_means(fact.conclusion)) or self.outcomes:
            return None
        return self.context.only(fact for fact in facts if "within" not in operators(fact.conclusion)).prove(
            self.goal, 2
        )

    def bound(self, gap: Term, why: str, event: Term = TRUE, strict: bool = False, deep: bool = False) -> bool:
        """If the gap is nonnegative on the event, learn the same of its mean there."""
        theorem = self.pointwise(implies(event, lt(0, gap)), level=1) if strict else None
        if theorem := theorem or self.pointwise(implies(event, le(0, gap)), deep):
            self.learn(theorem, why, event)
        return bool(theorem)

    def learn_given(self, theorem: Theorem, field: Term, why: str) -> None:
        """From `0 <= t` at `OUTCOME`, the same of its conditional mean."""
        rule = conditional_positivity(theorem.conclusion.parts[1], field)
        self.add([here(detached(rule, everywhere(theorem)))], why)

    def learn(self, theorem: Theorem, why: str, event: Term = TRUE) -> None:
        self.add(on_event(event, theorem), why)
        if event is TRUE and is_call(theorem.conclusion, "le"):
            for field in self.fields:
                self.learn_given(theorem, field, why)
        if event is TRUE and self.outcomes and is_call(theorem.conclusion, "le"):
            self._vanishing.append(everywhere(vanishing(theorem)))


def ledger_of(context: Context, goal: Term) -> Ledger:
    return context.recall((Ledger, goal), lambda: Ledger(context, goal))


class Gather:
    """The method that adds some kinds of lemma to the goal's ledger, and then tries the goal by arithmetic."""

    def __init__(self, *kinds: Callable[[Ledger], None]) -> None:
        self.kinds = kinds

    def __call__(self, context: Context, goal: Term, level: int) -> Theorem | None:
        ledger = ledger_of(context, goal)
        before = len(ledger.lemmas)
        for gather in self.kinds:
            with context.session.within(context.budget.share(0.7)):
                gather(ledger)
        if not self.kinds or len(ledger.lemmas) > before:
            with context.session.within(context.budget.share(0.5)):
                return ledger.conclude(1)
        return None


@dataclass(frozen=True)
class Conclude:
    """The method that tries the goal from its ledger in one way."""

    way: Callable[[Ledger, int], Theorem | None]

    def __call__(self, context: Context, goal: Term, level: int) -> Theorem | None:
        return self.way(ledger_of(context, goal), level)


def is_about_means(context: Context, goal: Term, level: int) -> bool:
    """What may be plain from instances of the facts goes to the rules for sequences first."""
    if is_binder(goal, "all") or is_call(goal, "and", "implies"):
        return False
    if is_call(goal, "in") and not (level > 1 and samples(goal)):
        return False
    if is_call(goal, "within", "apart", "has_law"):
        return False
    if level > 1 or is_conditional(goal):
        return has_means(goal) or any(map(has_chance, context.formulas))
    closed = means(goal)
    chosen = any(is_binder(part, *EXTREMA) and has_means(part) and not varies(part) for part in closed_parts(goal))
    return bool(closed) and not varies(goal) and (not chosen or any(event_of(integrand(each)) for each in closed))


def _is_plain_binder(term: Term) -> bool:
    return isinstance(term, Bind) and not is_mean(term)


def _general(context: Context) -> Context:
    """A new context with the facts that do not speak of one outcome. It keeps what signs it can, which are dear."""
    base: Context | None = context
    while base and any(map(_is_local, base.facts)):
        base = base.parent
    general = Context(context.session, context.strategy.for_subgoals, filterfalse(_is_local, context.facts), base)
    of_laws = (each for fact in general.facts for each in of_named_laws(general, fact))
    return general.knowing(*of_laws, *known_iterates(general))


def _implied(context: Context, goal: Term) -> Iterator[Theorem]:
    for fact in context.facts:
        with suppress(Refused):
            yield from never(context, fact)
            yield from for_every_copy(context, fact, goal)
            if is_conditional(fact.conclusion) and means(goal):
                yield from unconditioned(context.only(context.facts), here(fact))
            if has_means(fact.conclusion) and REALS in subterms(fact.conclusion):
                yield from tuned(context, fact, goal)


def _is_local(fact: Theorem) -> bool:
    return any(varies(formula) and formula is not DRAWN for formula in (fact.conclusion, *fact.hypotheses))


def _is_guard(formula: Term) -> bool:
    return is_call(formula, "in") and (has_chance(formula.parts[1]) or not has_chance(formula))


class _Means(Abstraction):
    """Where it can, a variable stands for a mean as the user wrote it: `E(X^2)` reads `Var(X) + E(X)^2`."""

    def __init__(self, context: Context, written: Iterable[Term]) -> None:
        super().__init__(context)
        for average in sorted(written, key=lambda average: average.order):
            expand(context, average)
            poly = context.algebra.value(average)
            for atom in reversed(poly.atoms):
                line = is_mean(atom) and atom not in self._hidden and linear_in(poly, atom)
                if line and line[0].number:
                    own, rest = self._variable(average), self.hidden(line[1].term)
                    self._hidden[atom] = own if poly.term is atom else (own - rest) / line[0].term
                    self._hidden[average] = own
                    break

    def _hide(self, term: Term) -> Term:
        if not has_chance(term):
            return term
        if is_opaque(term):
            expand(self.context, term)
            if (normal := self.context.normal(term)) is not term:
                return self.hidden(normal)
        return super()._hide(term)
