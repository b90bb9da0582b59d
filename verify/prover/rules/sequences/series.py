"""Replacing sums by closed forms or by integrals, after as many first terms as the goal needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from verify.kernel import sums
from verify.kernel.numerics import computed
from verify.kernel.theorems import Theorem, explained
from verify.language.definedness import defined
from verify.language.functions import exp
from verify.language.logic import body_at, conj, implies, le
from verify.language.terms import TRUE, ZERO, Bind, Term, Var, app, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.display import with_powers
from verify.prover.elimination import linear_in
from verify.prover.indices import ends, is_opaque, outer_parts, sums_in
from verify.prover.inference import by_cases
from verify.prover.matches import quotient
from verify.prover.rules.sequences.accounts import spelt
from verify.prover.rules.sequences.antiderivatives import antiderivative, antidifference
from verify.prover.rules.sequences.auxiliaries import Auxiliary, using
from verify.prover.rules.sequences.combinations import Mixer
from verify.prover.rules.sequences.ground import Ground, directly, ground
from verify.prover.rules.sequences.summation import summed
from verify.prover.rules.sequences.telescopes import bodies_at, telescope

FIRST_TERMS = (0, 1, 2, 4, 9, 30)
MOST_SCREENED, MOST_TRIED = 80, 3


class Estimate(NamedTuple):
    """Each term from `start` on is at most (`side` 1) or at least (-1) the step of the potential at `var`."""

    total: Bind
    side: int
    potential: Term
    var: Var
    start: Term
    cost: int = 0

    @property
    def high(self) -> Term:
        return self.total.domain.parts[1]

    def over(self, low: Term, high: Term) -> Bind:
        return Bind("sum", self.total.var, app("range", low, high), TRUE, self.total.body)

    def at(self, index: Term) -> Term:
        return substitute(self.potential, {self.var: index})

    def step(self, index: Term) -> Term:
        return le(0, self.side * (self.at(index + 1) - self.at(index) - body_at(self.total, index)))

    @property
    def head(self) -> Bind:
        return self.over(self.total.domain.parts[0], self.start - 1)

    @property
    def value(self) -> Term:
        return self.head + self.at(self.high + 1) - self.at(self.start)

    @property
    def reached(self) -> Term:
        return le(self.start - 1, self.high)

    @property
    def statement(self) -> Term:
        return le(self.total, self.value) if self.side > 0 else le(self.value, self.total)


def by_series(context: Context, goal: Term, level: int) -> Theorem | None:
    stated = context.gap(goal)
    totals = [total for total in sums_in(context.normal(goal)) if ends(total.domain)]
    if not stated or not totals:
        return None
    if theorem := _estimating(context, goal, context.normal(goal), totals):
        return theorem
    if sum(total.domain is totals[0].domain for total in totals) == 1:
        return None
    mixer, index = Mixer(ground(context, goal), totals[0]), context.inside(totals[0])[1]
    for merged in islice(mixer.linearised(stated[1].term), 1):
        whole = Bind("sum", index, totals[0].domain, TRUE, context.normal(-mixer.term(merged, index)))
        theorem = _estimating(context, goal, app(stated[0], 0, mixer.revealed(merged.rest.term) - whole), [whole])
    return theorem


def _estimating(context: Context, goal: Term, form: Term, totals: Sequence[Bind]) -> Theorem | None:
    """`form` says what the goal does, in terms of the totals."""
    facts, gap = ground(context, goal), form.parts[1]
    options = []
    for total in totals:
        sides = [side for side in (1, -1) if facts.plausible(le(0, side * (gap - substitute(gap, {total: total + 1}))))]
        if found := list(_estimates(context, total, sides[0] if sides else 1)):
            options.append(found)
    choices = sorted(product(*options[:3]), key=lambda choice: sum(each.cost for each in choice))
    promising = (choice for choice in choices[:MOST_SCREENED] if choice and _would_do(facts, form, choice))
    for choice in islice(promising, MOST_TRIED):
        with context.trying(0.6):
            if theorem := _by_estimates(context, goal, choice):
                return theorem
    return None


def _would_do(facts: Ground, form: Term, choice: tuple[Estimate, ...]) -> bool:
    replaced = substitute(form, {each.total: each.value for each in choice})
    return facts.plausible(implies(conj(*(each.reached for each in choice)), replaced))


def _by_estimates(context: Context, goal: Term, choice: tuple[Estimate, ...]) -> Theorem | None:
    short = next((each for each in choice if not directly(context, each.reached, level=0)), None)
    if short is None:
        return using(context, goal, [Auxiliary(each.statement, partial(_proof, context, each)) for each in choice])

    def prover(branch: Context, goal: Term) -> Theorem | None:
        if short.reached in branch.formulas:
            return _by_estimates(branch, goal, choice)
        return branch.knowing(sums.split(short.head, short.high)).prove(goal, 0)

    return by_cases(context, goal, [short.reached], prover)


def _proof(context: Context, estimate: Estimate) -> Theorem | None:
    start, high = context.normal(estimate.start), estimate.high
    tail = estimate.over(start, high)
    inner, index = context.inside(tail)
    if not (each := directly(inner, estimate.step(index))):
        return None
    potential = estimate.at(index)
    steps = [summed(each, index, tail.domain, False), telescope(context, potential, index, start, high)]
    known = context.knowing(*steps, sums.split(estimate.total, start - 1))
    theorem = directly(known, estimate.statement, level=0)
    term, sign = spelt(inner, body_at(estimate.total, index)), "<=" if estimate.side > 0 else ">="
    line = f"{term} {sign} F({index} + 1) - F({index}), where F({index}) = {spelt(inner, potential)}"
    return theorem and explained(theorem, f"telescope from {index} = {start}: {line}")


def _estimates(context: Context, total: Bind, side: int) -> Iterator[Estimate]:
    inner, index = context.inside(total)
    term, low = context.normal(body_at(total, index)), total.domain.parts[0]
    for rank, potential in enumerate(dict.fromkeys(_potentials(inner, term, index))):
        first = Estimate(total, side, potential, index, low)
        facts = ground(inner, first.step(index), index)
        for count in FIRST_TERMS[: 2 if any(map(is_opaque, subterms(potential))) else None]:
            estimate = first._replace(start=context.normal(low + count), cost=count + 3 * rank)
            if facts.plausible(implies(le(estimate.start, index), first.step(index))) and _has_value(estimate):
                yield estimate


def _has_value(estimate: Estimate) -> bool:
    """False if the potential plainly has none where it starts."""
    for part in subterms(estimate.at(estimate.start)):
        if is_call(part, "log", "div", "pow", "sqrt") and not part.free and computed(defined(part)) is None:
            return False
    return True


def _potentials(inner: Context, term: Term, index: Var) -> Iterator[Term]:
    """From the term itself, and from what the hypotheses bound it by."""
    for bound in dict.fromkeys(_explicit(inner, term, index)):
        facts = ground(inner, bound, index)
        algebra, scalar, revealed = facts.algebra, facts.scalar(bound), inner.abstraction.revealed
        if exact := antidifference(algebra, scalar, index):
            yield revealed(exact)
        elif integral := _integral(facts, scalar, index):
            yield from (revealed(integral(index - lag)) for lag in (1, 0, Fraction(1, 2)))
    for partial_sum in sums_in(term):
        if (span := ends(partial_sum.domain)) and index in span[1].free and index not in partial_sum.body.free:
            facts = ground(inner, term, increment := body_at(partial_sum, index))
            rate, x = quotient(facts.algebra, facts.scalar(term), facts.scalar(increment)), facts.scalar(partial_sum)
            if isinstance(x, Var) and (integral := _integral(facts, rate, x)):
                earlier = Bind("sum", partial_sum.var, app("range", span[0], index - 1), TRUE, partial_sum.body)
                yield inner.abstraction.revealed(integral(earlier))


def _integral(facts: Ground, scalar: Term, var: Var) -> Callable[[Term], Term] | None:
    found = antiderivative(facts.algebra, scalar, var)
    if found is None:
        return None
    primitive = with_powers(facts.scalars.context, found)
    return lambda value: substitute(primitive, {var: value})


def _explicit(inner: Context, term: Term, index: Var) -> Iterator[Term]:
    """Terms with no sequence at the index in them, which may lie on one side of this one."""
    elements = [part for part in outer_parts(term) if index in part.free and is_opaque(part)]
    bounds = [list(dict.fromkeys(_bounds(inner, element, index))) for element in elements]
    for values in islice(product(*bounds), 4):
        bound = inner.normal(substitute(term, dict(zip(elements, values))))
        if bound is not ZERO:
            yield bound
            if any(is_call(part, "log") and index in part.free for part in subterms(bound)):
                yield inner.normal(exp(bound) - 1)


def _bounds(inner: Context, element: Term, index: Var) -> Iterator[Term]:
    for body in bodies_at(inner, index):
        for atom in (element, app("abs", element)):
            line = (stated := inner.gap(body)) and linear_in(stated[1], atom)
            if line and line[0].terms and not any(index in part.free for part in outer_parts(line[1].term)):
                value = -line[1].term / line[0].term
                yield from [value] if atom is element else [value, -value]
