"""Recurrences that divide their index, such as `T[k] <= a*T[floor(k/b)] + f(k)`, by strong induction.

What is shown at each index is a bound by the solution of the recurrence without its rounding, as in the master
theorem, or else the goal itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from verify.kernel.algebra import allowed
from verify.kernel.laws import law
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, assume, discharge, explained
from verify.language.functions import log
from verify.language.logic import body_at, conj, conjuncts, forall, le, member
from verify.language.terms import ONE, ZERO, App, Num, Term, Var, app, is_binder, is_call, substitute
from verify.prover.abstraction import Scalars
from verify.prover.context import Context
from verify.prover.display import two_sided, with_powers
from verify.prover.elimination import linear_in, solved_for
from verify.prover.indices import ends, has_binder, is_opaque, outer_parts
from verify.prover.inference import as_binder, by_cases, inducted, needed, specialised, translated
from verify.prover.monomials import grouped
from verify.prover.rules.sequences.ground import directly, ground
from verify.prover.rules.sequences.induction import base_cases

MOST_BASES = 8
ROUNDINGS = ("floor", "ceil")
LEVEL = 3  # of the rules for reals
X, Y = Var("'x"), Var("'y")


@dataclass(frozen=True)
class Recurrence:
    """From `first` to `last`, it compares the term at `index` with a sum of earlier terms and a cost."""

    fact: Theorem
    sequence: Term
    index: Var
    first: int
    last: Term
    earlier: dict[Term, Term]  # the weight of the term at each rounded index
    divisor: Fraction
    cost: Poly

    def at(self, index: Term) -> Term:
        return App("index", (self.sequence, index))

    def bases(self, context: Context, start: int) -> range:
        """The indices from `start` on that it does not reach, or takes to below `start`."""
        for stop in range(max(self.first, start + 1), start + MOST_BASES + 1):
            places = (context.normal(substitute(place, {self.index: Num(stop)})) for place in self.earlier)
            if all(isinstance(place, Num) and start <= place.value < stop for place in places):
                return range(start, stop)
        return range(0)


class Bound(NamedTuple):
    """A formula in the recurrence's index, from `start` on. `growth` is how a bound at one index passes to another."""

    formula: Term
    start: int
    growth: Callable[[Scalars], list[Theorem]] = lambda facts: []


def by_strong_induction(context: Context, goal: Term) -> Theorem | None:
    normal = context.normal(goal)
    for recurrence in () if has_binder(normal) else _recurrences(context):
        read = [part.parts[1] for part in outer_parts(normal) if part.parts[:1] == (recurrence.sequence,)]
        for bounds in _plans(context, recurrence, normal, read) if any(place.free for place in read) else ():
            with context.trying(0.6):
                if theorem := _by_bounds(context, recurrence, goal, bounds, read):
                    return theorem
    return None


def order_of_solution(context: Context, n: Term) -> Term | None:
    """By the master theorem, for the first recurrence among the facts. It is a guess."""
    for recurrence in _recurrences(context):
        a = context.algebra.value(reduce(Term.__add__, recurrence.earlier.values())).number
        terms = grouped(recurrence.cost, lambda atom: atom is recurrence.index)  # noqa: B023
        degree = max((powers[0][1] for powers in terms if powers), default=Fraction(0))
        if a and a > 0:
            critical = math.log(a, recurrence.divisor)
            if math.isclose(critical, degree):
                return n ** Num(degree) * log(n) if degree else log(n)
            if critical < degree:
                return n ** Num(degree)
            is_whole = math.isclose(critical, round(critical))
            return n ** (Num(round(critical)) if is_whole else log(Num(a)) / log(Num(recurrence.divisor)))
    return None


def _recurrences(context: Context) -> Iterator[Recurrence]:
    for fact in context.normal_facts:
        every = fact.conclusion
        if not (is_binder(every, "all") and (span := ends(every.domain)) and isinstance(span[0], Num)):
            continue
        index = context.inside(every)[1]
        for _, gap in filter(None, map(context.gap, conjuncts(body_at(every, index)))):
            own = next((atom for atom in gap.atoms if is_call(atom, "index") and atom.parts[1] is index), None)
            if not (own and (value := solved_for(context, gap, own))):
                continue
            weights = grouped(value, lambda atom: atom.parts[:1] == own.parts[:1])  # noqa: B023
            cost = weights.pop((), Poly())
            earlier = {powers[0][0].parts[1]: weight.term for powers, weight in weights.items()}
            divisors = [_divisor(context, place, index) for place in earlier]
            if divisors and min(divisors) > 1:
                yield Recurrence(fact, own.parts[0], index, int(span[0].value), span[1], earlier, min(divisors), cost)


def _divisor(context: Context, place: Term, index: Var) -> Fraction:
    """About how many times smaller a rounded index is; or 0."""
    rounded = [atom for atom in context.algebra.value(place).atoms if is_call(atom, *ROUNDINGS)]
    line = linear_in(context.algebra.value(substitute(place, {atom: atom.parts[0] for atom in rounded})), index)
    return 1 / Fraction(line[0].number) if rounded and line and line[0].number else Fraction(0)


def _plans(context: Context, recurrence: Recurrence, goal: Term, read: Sequence[Term]) -> Iterator[list[Bound]]:
    """Sets of bounds from which the goal may follow."""
    index = recurrence.index
    positive = Bound(le(0, recurrence.at(index)), 1)
    is_rounded_up = any(not is_call(place, "floor") for place in recurrence.earlier)
    # Each change of index turns the rounding into an inequality that points the right way.
    above = _solution(context, recurrence, *((index - 1, 2) if is_rounded_up else (index, 1)), 1)
    yield from ([above], [above, positive]) if above else ()
    if below := _solution(context, recurrence, (index + 1) / 2, 1, -1):
        yield from ([below], [above, below]) if above else ([below],)
    if len(read) == 1 and isinstance(read[0], Var):
        least = ground(context, goal).instances.orders.least(read[0])
        if recurrence.bases(context, start := int(least or 0)):
            yield [Bound(context.normal(substitute(goal, {read[0]: index})), start)]


def _solution(context: Context, recurrence: Recurrence, size: Term, start: int, side: int) -> Bound | None:
    """The bound from above, or below, by a `g(size)` with `g(x) == a*g(x/b) + f(x)`, for a cost made of powers."""
    index, b = recurrence.index, Num(recurrence.divisor)
    a = context.normal(reduce(Term.__add__, recurrence.earlier.values()))
    if not isinstance(a, Num) or a.value < 1 or not (bases := recurrence.bases(context, start)):
        return None
    scale = 2 if start > 1 else 1  # so that the size is no less than the index
    particular: Term = ZERO
    for powers, factor in grouped(recurrence.cost, lambda atom: index in atom.free).items():
        if any(atom is not index for atom, _ in powers):
            return None
        degree = Num(powers[0][1] if powers else 0)
        term, rest = factor.term * (scale * X) ** degree, context.normal(1 - a / b**degree)
        particular += term * log(X) / log(b) if rest is ZERO else term / rest
    values = [_first_value(context, recurrence, place, side) for place in bases]
    value = reduce(lambda u, v: app("max" if side > 0 else "min", u, v), values)
    if side < 0 and len(values) > 1:
        value = app("min", value, 0)
    g = particular + context.normal(value - substitute(particular, {X: ONE})) * X ** (log(a) / log(b))

    def at(place: Term) -> Term:
        return substitute(g, {X: substitute(size, {index: place})})

    def growth(facts: Scalars) -> list[Theorem]:
        now = size / b
        pairs = [(substitute(size, {index: place}), now)[::side] for place in recurrence.earlier]
        return [_grown(context, g, facts, Num(1 if side > 0 else Fraction(3, 2) / b.value), *pair) for pair in pairs]

    return Bound(context.normal(le(0, side * (at(index) - recurrence.at(index)))), start, growth)


def _first_value(context: Context, recurrence: Recurrence, place: int, side: int) -> Term:
    """What the facts bound an early term by, on that side; or else the term itself."""
    element, here = recurrence.at(Num(place)), {recurrence.index: Num(place)}
    if place >= recurrence.first:
        total = substitute(recurrence.cost.term, here)
        for before, weight in recurrence.earlier.items():
            if not isinstance(at := context.normal(substitute(before, here)), Num) or at.value >= place:
                raise Refused("the recurrence does not go back")
            total += weight * _first_value(context, recurrence, int(at.value), side)
        return context.normal(total)
    for fact in ground(context, element).facts:
        op, gap = context.gap(fact.conclusion) or ("", Poly())
        line = linear_in(gap, element)
        if line and line[0].number and (op == "eq" or side * line[0].number < 0):
            value = context.normal(-line[1].term / line[0].term)
            if not any(map(is_opaque, outer_parts(value))):
                return value
    return app("max", element, 0) if side > 0 else element


def _grown(context: Context, g: Term, facts: Scalars, least: Term, small: Term, large: Term) -> Theorem:
    """That g is no larger at one value than at another. It is shown to grow where nothing else is known of them."""
    order = conj(le(least, X), le(X, Y))
    growth = le(g, substitute(g, {X: Y}))
    steady = [fact for fact in context.normal_facts if fact.conclusion.free <= g.free]
    general = context.recall(
        growth, lambda: needed(Scalars(context.abstraction, [*steady, assume(order)]).prove(growth, LEVEL))
    )
    values = {X: small, Y: large}
    ordered = needed(facts.prove(substitute(order, values), 0))
    return translated(general, values, lambda formula: ordered if formula is order else assume(formula))


def _by_bounds(
    context: Context, recurrence: Recurrence, goal: Term, bounds: Sequence[Bound], read: Sequence[Term]
) -> Theorem | None:
    """The goal, from the bounds at the indices that it reads. Below their start, the facts have to do."""
    wanted = [substitute(bound.formula, {recurrence.index: place}) for bound in bounds for place in read]
    reached = le(max(bound.start for bound in bounds), reduce(partial(app, "min"), read))
    if not _scalars(context.assuming(reached, *wanted)).plausible(context.normal(goal)):
        return None

    def prover(branch: Context, goal: Term) -> Theorem | None:
        if reached not in branch.formulas:
            return directly(branch, goal, wide=True, level=LEVEL)
        facts = _scalars(branch)
        for bound in bounds:
            every = context.recall((recurrence.fact, bound.formula), partial(_inducted, context, recurrence, bound))
            for place in read:
                inside = needed(directly(branch, allowed(as_binder(every.conclusion), place), level=0))
                facts = facts.knowing([specialised(every, place, inside)])
        return context.restated(goal, facts.prove(context.normal(goal), LEVEL))

    return by_cases(context, goal, [reached], prover)


def _inducted(context: Context, recurrence: Recurrence, bound: Bound) -> Theorem:
    index, bases = recurrence.index, recurrence.bases(context, bound.start)
    statement = forall(index, app("range", bound.start, recurrence.last), bound.formula)
    guard = member(index, app("range", bases.stop, recurrence.last))
    before = conj(*(substitute(bound.formula, {index: place}) for place in recurrence.earlier))
    roundings = [law(atom.op, *atom.args) for atom in context.atoms(*recurrence.earlier) if is_call(atom, *ROUNDINGS)]
    cases = base_cases(context, statement, map(Num, bases))

    inside = context.follows(allowed(as_binder(recurrence.fact.conclusion), index), assume(guard))
    facts = _scalars(context.assuming(guard))
    known = [specialised(recurrence.fact, index, inside), assume(before), *bound.growth(facts)]
    step = discharge(discharge(needed(facts.knowing(known).prove(bound.formula, LEVEL)), before), guard)

    def follows(goal: Term, fact: Theorem) -> Theorem:
        return context.follows(goal, fact, *roundings)

    every = inducted(statement, cases, index, step, list(recurrence.earlier), follows)
    return explained(every, f"show {two_sided(with_powers(context, bound.formula))} by strong induction on {index}")


def _scalars(context: Context) -> Scalars:
    return Scalars(context.abstraction, (fact for fact in context.normal_facts if not has_binder(fact.conclusion)))
