"""Paying what a proof owes: that the terms whose means it took are integrable.

A term is worked down to the means that the claim writes, and to values that the hypotheses bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from verify.kernel import integrability
from verify.kernel.arithmetic import evident
from verify.kernel.chance import reads
from verify.kernel.conditioning import factors_apart
from verify.kernel.finite_laws import LAW_IS_FINITE, under_a_finite_law
from verify.kernel.integrability import BOUNDED, INTEGRABLE, composed, dominated, weighs
from verify.kernel.outcomes import OUTCOME, OUTCOMES
from verify.kernel.polynomials import Monomial, Poly
from verify.kernel.sums import nonnegative
from verify.kernel.theorems import Refused, Theorem, assume, instantiate, paid, tautology
from verify.language.definedness import EXTREMA
from verify.language.functions import exp
from verify.language.logic import body_at, comparison, le
from verify.language.sorts import is_integer, is_number
from verify.language.terms import (
    INT,
    ONE,
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.prover.context import Context, parts
from verify.prover.indices import IndexUse, lookup
from verify.prover.inference import all_proved, apart, as_binder, consequence, detached, first_proved, for_each, premise
from verify.prover.monomials import grouped
from verify.prover.rules.probability.exact_means import first_copy
from verify.prover.rules.probability.expectation import everywhere, here, instances
from verify.prover.rules.probability.knowledge import by_knowledge
from verify.prover.rules.probability.named_laws import tabulated
from verify.prover.rules.probability.product_laws import of_exponentials
from verify.prover.rules.probability.random_terms import (
    closed_parts,
    exponent_of,
    fixed_places,
    has_chance,
    has_means,
    is_plain_sum,
    matching,
    samples,
    varies,
)
from verify.prover.schemas import by_schema

MOST_MEANS = 4  # of those that are written, in one linear combination


class FiniteMean(NamedTuple):
    term: Term
    weight: Fraction
    theorem: Theorem


def settled(context: Context, theorem: Theorem, presumed: Sequence[Term]) -> Theorem | Term:
    """The theorem with no debts, or else one that could not be paid."""
    if LAW_IS_FINITE in presumed:
        return under_a_finite_law(theorem)
    payer, proofs = _Payer([assume(formula) for formula in presumed]), []
    for debt in sorted(theorem.debts, key=lambda debt: debt.order):
        if not (proof := apart(context, debt, payer.prove)):
            return payer.last
        proofs.append(proof)
    return paid(theorem, *proofs)


class _Payer:
    def __init__(self, presumed: list[Theorem]) -> None:
        self.presumed = presumed
        self.last: Term = TRUE  # the debt in hand
        self._open: set[tuple[Term, Fraction]] = set()

    def prove(self, context: Context, debt: Term) -> Theorem | None:
        self.last = debt
        return self._leaf(context, debt)

    def _leaf(self, context: Context, goal: Term) -> Theorem | None:
        match goal:
            case Bind("bounded" | "finite_mean") if not varies(goal):
                return context.restated(goal, self.show(context, *_weighed(goal)))
            case App("fixed"):
                return next((fact for fact in self.presumed if fact.conclusion is goal), None)
        return context.deduce(goal) or _at_an_outcome(context).prove(goal, 1)

    def _by(self, context: Context, rule: Theorem) -> Theorem | None:
        if not is_call(rule.conclusion, "implies"):
            return rule
        met = apart(context, premise(rule), self._leaf)
        return met and detached(rule, met)

    def show(self, context: Context, term: Term, weight: Fraction) -> Theorem | None:
        if not varies(term):
            return composed(term, weight)
        context.budget.check()
        key, found = (context.normal(term), weight), context.recall(_Payer, dict)
        if key not in found and key not in self._open:
            self._open.add(key)
            try:
                theorem = self._of_polynomial(context, key[0], weight, ())
            finally:
                self._open.remove(key)
            if theorem or not self._open:
                found[key] = theorem
        return context.restated(weighs(term, weight), found.get(key))

    def _of_polynomial(self, context: Context, term: Term, weight: Fraction, used: tuple[Term, ...]) -> Theorem | None:
        """Its first random product is cancelled by a multiple of a known term, or else has the weight itself."""
        groups = {powers: part for powers, part in grouped(context.algebra.value(term), varies).items() if powers}
        if not groups:
            return context.restated(weighs(term, weight), composed(context.normal(term), weight))
        powers = max(groups, key=lambda powers: Poly.of(powers).term.order)
        for known in self._covering(context, powers, weight, used):
            own = grouped(context.algebra.value(known.term), varies)[powers]
            multiple = context.normal(groups[powers].term / own.term)
            rest = context.normal(term - multiple * known.term)
            if powers in grouped(context.algebra.value(rest), varies):
                continue
            spent = used if context.normal(known.term) is Poly.of(powers).term else (*used, known.term)
            if others := self._of_polynomial(context, rest, weight, spent):
                product = multiple * known.term
                steps = composed(multiple, BOUNDED), composed(product, weight), composed(product + rest, weight)
                total = tautology(weighs(product + rest, weight), *steps, _lowered(context, known, weight), others)
                return context.restated(weighs(term, weight), total)
        return None

    def _covering(
        self, context: Context, powers: Monomial, weight: Fraction, used: tuple[Term, ...]
    ) -> Iterator[FiniteMean]:
        product = Poly.of(powers).term
        written = [known for known in self._written(context, product, weight) if known.weight <= weight]
        written = [known for known in written if known.term not in used and len(used) < MOST_MEANS]
        sized = ((grouped(context.algebra.value(known.term), varies), known) for known in written)
        fitting = sorted((pair for pair in sized if powers in pair[0]), key=lambda pair: len(pair[0]))
        yield from (known for groups, known in fitting if len(groups) == 1)
        if theorem := context.recall((self, powers, weight), lambda: self._of_product(context, powers, weight)):
            yield FiniteMean(product, weight, context.restated(weighs(product, weight), theorem))
        else:
            yield from (known for groups, known in fitting if len(groups) > 1)

    def _written(self, context: Context, product: Term, weight: Fraction) -> list[FiniteMean]:
        """The claim's means at the indices that a product reads, and at the multiples in its exponent."""
        if weight == BOUNDED:
            return []
        places = fixed_places(product)
        if exponent := exponent_of(context, product):
            places += (IndexUse(None, part.term) for part in grouped(context.algebra.value(exponent), varies).values())

        def gather() -> Iterator[FiniteMean]:
            for example in (each for fact in self.presumed for each in instances(context, fact, places)):
                if is_call(example.conclusion, "implies") and (met := context.deduce(premise(example))):
                    example = detached(example, met)
                if is_binder(stated := example.conclusion, "finite_mean") and not varies(stated):
                    term = body_at(stated, OUTCOME)
                    known = FiniteMean(term, INTEGRABLE, context.restated(weighs(term, INTEGRABLE), example))
                    yield from _with_parts(context, known, places)

        return context.recall((self, *places), lambda: list(gather()))

    def _of_product(self, context: Context, powers: Monomial, weight: Fraction) -> Theorem | None:
        ways = (
            self._by_the_law,
            self._of_first_copy,
            self._at_a_random_index,
            self._of_one_factor,
            self._of_factors,
            self._of_exponentials,
        )
        for way in ways:
            with suppress(Refused):
                if theorem := first_proved(self._by(context, rule) for rule in way(context, powers, weight)):
                    return theorem
        return None

    def _by_the_law(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        term = Poly.of(powers).term
        if weight != BOUNDED and (1 / weight).denominator == 1:
            for known in tabulated(context, context.normal(term ** (1 / weight))):
                finite = parts(known)[-1]
                small, large = (body_at(as_binder(each), OUTCOME) for each in (weighs(term, weight), finite.conclusion))
                if smaller := context.deduce(_smaller(small, large)):
                    yield detached(dominated(small, large, INTEGRABLE, INTEGRABLE), everywhere(smaller), finite)

    def _of_first_copy(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        term = Poly.of(powers).term
        for sample in samples(term):
            first = first_copy(context, sample)
            match reads(term).get(sample):
                case App("eq", (_, place)) if first and not varies(place) and place is not context.normal(first):
                    yield integrability.of_another_copy(term, sample, place, first, weight)

    def _at_a_random_index(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        term = Poly.of(powers).term
        closed = closed_parts(term)
        indices = (part.args[1] for part in subterms(term) if is_call(part, "index"))
        for place in dict.fromkeys(at for at in indices if is_integer(at) and varies(at) and at in closed):
            var = context.fresh(Var("k", INT))
            own = [place.domain] if is_binder(place, *EXTREMA) else []
            stated = (part for part in subterms(*context.formulas) if is_call(part, "range") and not has_chance(part))
            for domain in own or list(stated):
                family = Bind("sum", var, domain, TRUE, substitute(term, {place: var}))
                yield integrability.picked(family, place, weight)

    def _of_one_factor(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        if len(powers) > 1:
            return
        ((atom, power),) = powers
        if is_call(atom, "exp"):
            yield composed(exp(power * atom.args[0]), weight)
        elif power != 1:
            yield composed(atom ** Fraction(power), weight)
        else:
            if is_binder(atom, "prod") and weight != BOUNDED:
                with suppress(Refused):
                    yield integrability.of_independent_copies(atom, weight)
            with suppress(Refused):
                yield composed(atom, weight)
            if theorem := _bounded(context, atom, weight):
                yield theorem

    def _of_factors(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        """One factor is bounded, or independent of the rest. Otherwise each has its share, by Hölder's inequality."""
        if len(powers) == 1:
            return
        if any(is_call(atom, "pow") or power < 0 and not is_call(atom, "exp") for atom, power in powers):
            yield from filter(None, [_bounded(context, Poly.of(powers).term, weight)])
        splits = [(Poly.of((one,)).term, Poly.of(tuple(p for p in powers if p is not one)).term) for one in powers]
        yield from (composed(first * rest, weight) for first, rest in splits)
        if weight != BOUNDED:
            yield from (composed(rest * first, weight) for first, rest in splits if len(powers) > 2)
            yield from (integrability.of_independent_factors(*split, weight) for split in splits if samples(split[0]))
            if weight == INTEGRABLE and "apart" in context.operators:
                yield from filter(None, (self._if_independent(context, *split) for split in splits))
            degree = sum(abs(Fraction(power)) for _, power in powers)
            yield composed(splits[0][0] * splits[0][1], weight, weight * abs(Fraction(powers[0][1])) / degree)

    def _if_independent(self, context: Context, first: Term, rest: Term) -> Theorem | None:
        rule = factors_apart(first, rest)
        known = by_knowledge(context, premise(rule))
        each = known and all_proved(self.show(context, term, INTEGRABLE) for term in (first, rest))
        return paid(parts(detached(rule, known))[-1], *each) if known and each else None

    def _of_exponentials(self, context: Context, powers: Monomial, weight: Fraction) -> Iterator[Theorem]:
        term = Poly.of(powers).term
        if not (exponent := exponent_of(context, term)):
            return
        yield composed(exp(exponent), weight)
        if weight not in (BOUNDED, INTEGRABLE):
            yield from filter(None, [self.show(context, exp(exponent / weight), INTEGRABLE)])
        if any(is_plain_sum(atom) and varies(atom) for atom in context.algebra.value(exponent).atoms):
            product, steps = of_exponentials(context, exponent)
            if theorem := self.show(context, product, weight):
                smaller = context.follows(_smaller(term, product), *steps)
                yield detached(dominated(term, product, weight, weight), everywhere(smaller), theorem)


def _weighed(statement: Bind) -> tuple[Term, Fraction]:
    match statement.op, body_at(statement, OUTCOME):
        case "finite_mean", App("pow", (App("abs", (term,)), Num(power))) if power > 0:
            return term, 1 / power
        case op, term:
            return term, BOUNDED if op == "bounded" else INTEGRABLE


def _smaller(term: Term, other: Term) -> Term:
    return le(app("abs", term), app("abs", other))


def _lowered(context: Context, known: FiniteMean, weight: Fraction) -> Theorem:
    if known.weight == weight:
        return known.theorem
    same = everywhere(context.follows(_smaller(known.term, known.term)))
    return detached(dominated(known.term, known.term, weight, known.weight), same, known.theorem)


def _with_parts(context: Context, known: FiniteMean, places: Sequence[IndexUse]) -> Iterator[FiniteMean]:
    """With the base of a power, what is inside an `abs`, and the terms of a sum of squares."""
    yield known
    pieces: list[tuple[Term, Fraction]] = []
    reasons: list[Theorem] = []
    match known.term:
        case App("pow", (base, Num(power))) if power > 0:
            pieces = [(base, known.weight / power)]
        case App("sqrt", (base,)):
            pieces = [(base, known.weight * 2)]
        case App("mul", (a, b)) if a is b:
            pieces = [(a, known.weight / 2)]
        case App("abs", (inner,)):
            pieces = [(inner, known.weight)]
        case Bind("sum") as total if is_plain_sum(total) and known.weight == INTEGRABLE:
            var = context.fresh(total.var)
            if sign := evident(context.algebra, le(0, body_at(total, var))) or _square(body_at(total, var)):
                reasons = list(instances(context, for_each(nonnegative(total), sign, var), places))
                reasons += (instantiate(sign, {var: place}) for place in matching(total, places))
                pieces = [(body_at(total, place), known.weight) for place in matching(total, places)]
    for term, weight in pieces:
        small, large = (body_at(as_binder(each), OUTCOME) for each in (weighs(term, weight), known.theorem.conclusion))
        if smaller := context.deduce(_smaller(small, large), *reasons):
            theorem = detached(dominated(small, large, INTEGRABLE, INTEGRABLE), everywhere(smaller), known.theorem)
            yield from _with_parts(context, FiniteMean(term, weight, theorem), places)


def _square(term: Term) -> Theorem | None:
    match term:
        case App("pow", (base, Num(2))):
            return by_schema(lambda x: le(0, x**2), base)
        case App("mul", (a, b)) if a is b:
            return by_schema(lambda x: le(0, x * x), a)
    return None


def _at_an_outcome(context: Context) -> Context:
    """With the facts that hold surely, and with no fact about a mean."""
    facts = (here(fact) for fact in context.facts if not has_means(fact.conclusion))
    return context.recall(_at_an_outcome, lambda: context.only(facts))


def _bounded(context: Context, term: Term, weight: Fraction) -> Theorem | None:
    """The constants of the hypotheses about its values add up to a bound on those, if anything does."""
    values = [part for part in closed_parts(term) if is_call(part, "index") and varies(part) and is_number(part)]
    roots = {lookup(value)[0] for value in values}
    facts = (here(fact) for fact in context.facts if OUTCOMES in fact.conclusion.free and roots & fact.conclusion.free)
    examples = (each for fact in facts for each in instances(context, fact, fixed_places(term)))
    sure = [each for each in examples if varies(each.conclusion)]
    inside = closed_parts(*(each.conclusion for each in sure))
    sides = closed_parts(*(side for part in inside if comparison(part) for side in part.parts))
    sizes: list[Term] = [app("abs", part) for part in sides if is_number(part) and not varies(part)]
    size = reduce(Term.__add__, [ONE, *sizes])
    ends = [substitute(term, dict.fromkeys(values, end)) for end in (size, -size)]
    bound = app("abs", ends[0]) + app("abs", ends[1]) if sure and not any(map(varies, ends)) else ONE
    smaller = context.deduce(_smaller(term, bound), *sure, level=1)
    if not smaller and any(map(is_plain_sum, inside)):
        smaller = _at_an_outcome(context).prove(_smaller(term, bound), 2)
    rule = dominated(term, bound, weight, BOUNDED)
    return smaller and tautology(consequence(rule), rule, everywhere(smaller), composed(bound, BOUNDED))
