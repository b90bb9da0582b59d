"""Linear combinations of sums over one domain, such that a goal would follow if each term were nonnegative.

For `0 <= F(S1, S2, ...)` the coefficients are the partial derivatives of F. What is left over is spread over the terms
by a hypothesis such as `sum(w) == 1`, or evenly. Jensen's inequality then comes down to a tangent line.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from verify.kernel.calculus import slope
from verify.kernel.polynomials import Poly, monomial, raised
from verify.kernel.signs import NONZERO
from verify.kernel.theorems import Refused, Theorem
from verify.language.logic import body_at, le
from verify.language.terms import ONE, TRUE, ZERO, Bind, Term, Var
from verify.prover.indices import sums_in
from verify.prover.monomials import grouped
from verify.prover.rules.sequences.ground import Ground
from verify.prover.rules.sequences.linearisation import forms, is_linear

MOST_CONSTRAINTS, MOST_AT_ONCE = 6, 3
SCALES = (1, -1, 2, -2, Fraction(1, 2), Fraction(-1, 2))


class Combination(NamedTuple):
    """`rest` plus each sum times its coefficient. The polynomials are in the ground's scalar variables."""

    coefficients: Mapping[Bind, Poly]
    rest: Poly
    origin: Term = ZERO  # the form of the goal that it comes from
    lemmas: tuple[Theorem, ...] = ()
    multipliers: tuple[Poly, ...] = ()  # of inequalities, so that they must be nonnegative


class LinearFact(NamedTuple):
    combination: Combination
    exact: bool  # whether it is known to be 0, or only nonnegative


class Mixer:
    """Makes combinations of the sums over the domain of `like`."""

    def __init__(self, facts: Ground, like: Bind) -> None:
        self.facts, self.like, self.algebra = facts, like, facts.algebra
        self.revealed = facts.context.abstraction.revealed
        self.ones = Bind("sum", like.var, like.domain, TRUE, ONE)
        self.size = self.algebra.value(facts.scalar(self.ones))

    def term(self, combination: Combination, index: Term) -> Term:
        parts = (self.revealed(c.term) * body_at(total, index) for total, c in combination.coefficients.items())
        return sum(parts, ZERO)

    def claims(self, combination: Combination) -> Iterator[Term]:
        """What must hold, besides that each term is nonnegative."""
        return (le(0, self.revealed(poly.term)) for poly in (combination.rest, *combination.multipliers))

    def variables(self, term: Term) -> dict[Var, Bind]:
        totals = (total for total in sums_in(term) if total.domain is self.like.domain)
        return {var: total for total in totals if isinstance(var := self.facts.scalar(total), Var)}

    def linearised(self, gap: Term) -> Iterator[Combination]:
        totals = self.variables(gap)
        for form in forms(self.algebra, self.facts.scalar(gap), totals):
            with suppress(Refused):
                slopes = {total: self._slope(form, var) for var, total in totals.items()}
                yield self._around(form, slopes)
            if not is_linear(form, totals):
                yield from (self._frozen(form, totals, place) for place in (0, -1))

    def _slope(self, form: Poly, var: Var) -> Poly:
        return self.algebra.value(slope(form.term, var).derivative)

    def _around(self, form: Poly, slopes: Mapping[Bind, Poly]) -> Combination:
        values = (
            self.algebra.product([c, self.algebra.value(self.facts.scalar(total))]) for total, c in slopes.items()
        )
        return Combination(
            {total: c for total, c in slopes.items() if c.terms}, self._tidy(form - Poly.total(values)), form.term
        )

    def _tidy(self, poly: Poly) -> Poly:
        return poly if self.algebra.cleared(poly).terms else Poly()

    def _frozen(self, form: Poly, totals: Mapping[Var, Bind], place: int) -> Combination:
        """Each product of sums as a multiple of one of them."""
        slopes: dict[Bind, Poly] = {}
        for powers, coefficient in form.ordered:
            if inside := [atom for atom, power in powers if isinstance(atom, Var) and atom in totals and power >= 1]:
                total = totals[inside[place]]
                others = Poly([(monomial((*powers, (inside[place], -1))), coefficient)])
                slopes[total] = slopes.get(total, Poly()) + others
        return self._around(form, slopes)

    def constraints(self) -> list[LinearFact]:
        """The facts that are linear in the sums, and the number of terms."""
        found = []
        for fact in self.facts.facts:
            stated = self.facts.context.gap(fact.conclusion)
            if stated and len(stated[1].terms) > 1 and (totals := self.variables(fact.conclusion)):
                if self.facts.instances.is_about_one_term(fact):
                    continue
                form = forms(self.algebra, self.facts.scalar(stated[1].term), totals)[0]
                if is_linear(form, totals):
                    slopes = {total: self._slope(form, var) for var, total in totals.items()}
                    found.append(LinearFact(self._around(form, slopes), stated[0] == "eq"))
        counted = LinearFact(Combination({self.ones: Poly.constant(-1)}, self.size), True)
        return [*found[-MOST_CONSTRAINTS:], counted]

    def less(self, combination: Combination, constraint: LinearFact, multiplier: Poly) -> Combination:
        other, coefficients = constraint.combination, dict(combination.coefficients)
        for total, c in other.coefficients.items():
            coefficients[total] = coefficients.get(total, Poly()) - self.algebra.product([multiplier, c])
        return Combination(
            {total: c for total, c in coefficients.items() if c.terms},
            self._tidy(combination.rest - self.algebra.product([multiplier, other.rest])),
            combination.origin,
            combination.lemmas + other.lemmas,
            combination.multipliers + (() if constraint.exact else (multiplier,)),
        )

    def mixed(self, starts: Iterable[Combination], constraints: Sequence[LinearFact]) -> Iterator[Combination]:
        """The combinations less multiples of the constraints, those that use the fewest first."""
        rests = [frozenset(constraint.combination.rest.terms) for constraint in constraints]
        seen: set[object] = set()
        layer = [(start, frozenset[int]()) for start in starts]
        yield from (start for start, _ in layer if _is_new(start, seen))
        for round in range(MOST_AT_ONCE):
            previous, layer = layer, []
            for combination, used in previous:
                for place, constraint in enumerate(constraints):
                    if place in used:
                        continue
                    blind = not round and (rests[place] in rests[place + 1 :] or not rests[place])
                    for multiplier in self._multipliers(combination, constraint.combination, blind):
                        if multiplier.terms and _is_new(result := self.less(combination, constraint, multiplier), seen):
                            layer.append((result, used | {place}))
                            yield result

    def _multipliers(self, combination: Combination, constraint: Combination, blind: bool) -> Iterator[Poly]:
        """Those that cancel something. With two constraints such as `sum(p) == sum(q) == 1`, also a few guesses."""
        rest = combination.rest
        yield from self.cancelling(rest, constraint.rest)
        yield from self._quotient(rest, constraint.rest)
        match constraint.rest.ordered:
            case [(((Var() as var, 1),), coefficient)] if var in combination.origin.free:
                with suppress(Refused):  # the variable stands for a sum, as n does for `sum(1 for i in 1..n)`
                    yield self._slope(self.algebra.value(combination.origin), var).scaled(1 / coefficient)
        for total, own in constraint.coefficients.items():
            if total in combination.coefficients:
                yield from self._quotient(combination.coefficients[total], own)
        if blind:
            sizes = {c.term: c for c in (*combination.coefficients.values(), rest)}.values()
            yield from (
                (size * Poly.constant(scale)).scaled(1 / constraint.rest.content) for scale in SCALES for size in sizes
            )

    def cancelling(self, poly: Poly, other: Poly) -> Iterator[Poly]:
        """The multiples of the other polynomial that share a term with this one."""
        for powers, coefficient in other.ordered:
            groups = grouped(poly, dict(powers).__contains__)
            if powers and powers in groups:
                yield groups[powers].scaled(1 / coefficient)

    def _quotient(self, top: Poly, bottom: Poly) -> Iterator[Poly]:
        if not top.terms or not bottom.terms:
            return
        (a, above), (b, below) = self.algebra.factored(top.term), self.algebra.factored(bottom.term)
        powers = monomial(above + raised(below, -1))
        if self.algebra.monomial_sign(tuple(power for power in powers if power[1] < 0)) <= NONZERO:
            yield self.algebra.settled(Poly([(powers, a / b)]))


def _is_new(combination: Combination, seen: set[object]) -> bool:
    key = (combination.rest.term, frozenset((total, c.term) for total, c in combination.coefficients.items()))
    new = key not in seen
    seen.add(key)
    return new
