"""Exp, log and symbolic powers, by what monotonicity and tangent lines say of pairs of positive quantities.

Each quantity is a point (v, log v): the argument of a `log`, or a whole monomial such as `b*x^t`. Z3 is asked with no
lemmas; its countermodel puts some points off the curve; the plainest lemmas that it breaks are added, and Z3 is asked
again. Young's inequality is the tangent at the point `a*b`, seen from `a^p` and from `b^q`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, islice, permutations
from typing import NamedTuple

import numpy as np

from verify.evaluate.values import fraction
from verify.kernel.arithmetic import Countermodel
from verify.kernel.encoding import is_huge
from verify.kernel.laws import law
from verify.kernel.polynomials import Monomial, Poly, is_compound, monomial
from verify.kernel.signs import POSITIVE
from verify.kernel.theorems import Theorem, explained
from verify.language.functions import exp, log
from verify.language.terms import ONE, Num, Term, app, is_call
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.countermodels import Values
from verify.prover.lemmas import bounds_on
from verify.prover.monomials import by_exponentials, gaps, grouped, has_exp, sides
from verify.prover.numerical import cases

MOST_POINTS = 16
ROUNDS = {1: 6, 3: 10, 4: 25}
CLOSE = 1e-9


class Contact(NamedTuple):
    term: Term
    size: float
    log: float


def by_tangents(context: Context, goal: Term, level: int) -> Theorem | None:
    if (
        level == 1
        and (found := context.gap(goal))
        and has_exp(found[1])
        and len(by_exponentials(found[1])) == 2
        and sides(context, found[1])
    ):
        return None  # it has been tried between logarithms
    stated = solver.connected(context, goal)
    if not any(is_call(atom, "exp") and atom.free for atom in context.atoms(goal)):
        stated = [_between_logarithms(context, fact) or fact for fact in stated]
    facts = solver.described(context, goal, stated)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    if not _curved(context, formulas):
        return None
    facts += _logarithms_of(context, facts, formulas)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    curved = _curved(context, formulas)
    points = list(islice(dict.fromkeys(_points(context, formulas, curved)), MOST_POINTS))
    facts += [law("log_monotone", point, ONE) for point in points if point is not ONE]
    facts += [law("log_ratio", a, b) for a, b in combinations(points, 2) if _in_ratio(context, a, b)]
    lumped = _lumped(context, formulas, curved)
    for lumps in [lumped, []] if lumped else [[]]:
        with context.trying(0.6 if lumps else 1):
            if theorem := _refined(context, goal, facts, points, lumps, level):
                return explained(theorem, "compare exponentials and logarithms by monotonicity and tangent lines")
    return None


def _between_logarithms(context: Context, fact: Theorem) -> Theorem | None:
    """A comparison of two products with exponentials in them, in its logarithmic form."""
    found = context.gap(fact.conclusion)
    if (
        not found
        or not has_exp(found[1])
        or len(by_exponentials(found[1])) > 2
        or not (pair := sides(context, found[1]))
    ):
        return None
    logs = app(found[0], 0, log(pair[0]) - log(pair[1]))
    return context.recall(logs, lambda: context.deduce(logs, law("log_monotone", *pair)))


def _refined(
    context: Context, goal: Term, facts: list[Theorem], points: list[Term], lumped: Collection[Term], level: int
) -> Theorem | None:
    used, ordered = {fact.conclusion for fact in facts}, _always_ordered(context, goal, points)
    for _ in range(ROUNDS[level]):
        context.budget.check()
        constants = [atom for atom in context.atoms(*(fact.conclusion for fact in facts)) if not atom.free]
        bounds = [fact for atom in constants for fact in context.described(atom) if fact.conclusion not in used]
        outcome = solver.attempt(context, goal, facts + bounds, level // 3, lumped)
        if not isinstance(outcome, Countermodel):
            return outcome
        values = Values(context, outcome, lumped)
        placed = [Contact(term, values.of(term), values.of(log(term))) for term in points]
        placed = [point for point in placed if point.size > 0 and math.isfinite(point.log)]
        tiers: list[Iterator[Theorem]] = [
            _misordered(placed, lambda a, b: (a, b) in ordered),
            chain(islice(_misordered(placed, lambda a, b: True), 6), _above_tangents(placed)),
        ]
        if level > 1:
            tiers += [_broken_bounds(context, placed, values), _off_curve(placed)]
        new = next(filter(None, (_unused(tier, used) for tier in tiers)), None)
        if not new:
            return None
        facts = facts + new
        used.update(lemma.conclusion for lemma in new)
    return None


def _broken_bounds(context: Context, points: Sequence[Contact], values: Values) -> Iterator[Theorem]:
    """The library's bounds on exp and log that a countermodel breaks at these points."""
    for point in points:
        if point.term.free:
            bounds = (bound for call in (log(point.term), exp(log(point.term))) for bound in bounds_on(context, [call]))
            yield from (bound for bound in bounds if values.breaks(bound.conclusion))


def _unused(lemmas: Iterator[Theorem], used: Collection[Term]) -> list[Theorem]:
    return list(islice((lemma for lemma in lemmas if lemma.conclusion not in used), 10))


def _side(a: float, b: float) -> int:
    return 0 if math.isclose(a, b, rel_tol=CLOSE, abs_tol=1e-300) else 1 if a > b else -1


def _always_ordered(context: Context, goal: Term, points: Sequence[Term]) -> set[tuple[Term, Term]]:
    """The pairs in which the first seems never to exceed the second. Their order is the likeliest to be needed."""
    numbers = cases(context, goal)
    sizes = {point: numbers.values(point) for point in points}
    return {(a, b) for a, b in permutations(points, 2) if not numbers.several(sizes[a] > sizes[b] * (1 + CLOSE))}


def _misordered(points: Sequence[Contact], wanted: Callable[[Term, Term], bool]) -> Iterator[Theorem]:
    for first, second in combinations(points, 2):
        if _side(first.size, second.size) != _side(first.log, second.log):
            larger, smaller = sorted((first, second), key=lambda point: (-point.size, -point.log))
            if wanted(larger.term, smaller.term):
                yield law("log_monotone", first.term, second.term)


def _above_tangents(points: Sequence[Contact]) -> Iterator[Theorem]:
    for first, second in combinations(points, 2):
        for a, b in ((first, second), (second, first)):
            if _side(a.size, b.size) and _side(b.size * (1 + a.log - b.log), a.size) >= 0:
                yield law("log_tangent", a.term, b.term)


def _off_curve(points: Sequence[Contact]) -> Iterator[Theorem]:
    """Tangents at the simplest ratio that parts a pair's ratio from what its logarithms make it."""
    found = []
    for a, b in combinations(points, 2):
        if abs(a.log - b.log) < 40 and _side(ratio := a.size / b.size, due := math.exp(a.log - b.log)):
            found.append((_simplest(*sorted(map(Fraction, (ratio, due)))), a.term, b.term))
    for simple, a_term, b_term in sorted(found, key=lambda row: row[0].numerator * row[0].denominator)[:3]:
        scaled = Num(simple) * b_term
        yield from (law("log_tangent", a_term, scaled), law("log_tangent", scaled, a_term))


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator strictly between two positive ones."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))


def _curved(context: Context, formulas: Sequence[Term]) -> list[Term]:
    """The atoms that are exponentials, stand under a logarithm, or have a power too high for Z3."""
    atoms = context.atoms(*formulas)
    curved: list[Term] = [atom for atom in atoms if is_call(atom, "exp")]
    curved += [atom.parts[0] for atom in atoms if is_call(atom, "log") and atom.free]
    for poly in _polynomials(context, formulas):
        for powers in poly.terms:
            curved += [atom for atom, power in powers if is_huge(power) and context.algebra.sign(atom) == POSITIVE]
    return list(dict.fromkeys(curved))


def _polynomials(context: Context, formulas: Sequence[Term]) -> Iterator[Poly]:
    for formula in formulas:
        yield from gaps(context, formula)
    for atom in context.atoms(*formulas):
        if is_compound(atom) or is_call(atom, "min", "max", "abs", "floor", "ceil"):
            yield from map(context.algebra.value, [atom] if is_compound(atom) else atom.parts)


def _logarithms_of(context: Context, facts: Sequence[Theorem], formulas: Sequence[Term]) -> list[Theorem]:
    """Monotonicity for the two sides of each comparison of products that involves a curved atom."""
    curved, found = set(_curved(context, formulas)), {}
    for _ in range(2):
        for poly in (poly for formula in formulas for poly in gaps(context, formula)):
            if poly.term in found or curved.isdisjoint(poly.atoms) or not (pair := sides(context, poly)):
                continue
            found[poly.term] = lemma = law("log_monotone", *pair)
            curved.update(_curved(context, [lemma.conclusion]))
    return list(found.values())


def _points(context: Context, formulas: Sequence[Term], curved: Sequence[Term]) -> Iterator[Term]:
    yield ONE
    for poly in _polynomials(context, formulas):
        for powers in grouped(poly, lambda atom: atom in curved):
            if _is_steep(powers):
                yield Poly.of(powers).term
        yield from (atom.parts[0] for atom in poly.atoms if is_call(atom, "log") and atom.free)
    yield from (atom for atom in curved if not is_call(atom, "exp"))
    for poly in _polynomials(context, formulas):
        yield from (Poly.of(powers).term for powers in grouped(poly, lambda atom: is_call(atom, "exp")))
        yield from _under_one_log(poly)
    yield from curved


def _under_one_log(poly: Poly) -> Iterator[Term]:
    """For `c*log(a) + c*log(b) - c*log(d)`, the product `a*b/d`."""
    for logs in grouped(poly, lambda atom: not is_call(atom, "log")).values():
        parts = [(powers[0], weight) for powers, weight in logs.ordered if len(powers) == 1 and powers[0][1] == 1]
        if len(parts) > 1 and any(atom.free for (atom, _), _ in parts):
            unit = min(abs(weight) for (atom, _), weight in parts if atom.free)
            powers = monomial((atom.parts[0], fraction(weight / unit)) for (atom, _), weight in parts)
            if all(power.denominator <= 2 and -4 <= power <= 4 for _, power in powers):
                yield Poly.of(powers).term


def _lumped(context: Context, formulas: Sequence[Term], curved: Sequence[Term]) -> list[Term]:
    """The atoms to be seen only in whole monomials: all the curved ones, but for those that are exponents too."""
    exponents = [atom.parts[0] for atom in curved if is_call(atom, "exp")]
    visible = {atom for exponent in exponents for atom in context.algebra.value(exponent).atoms}
    visible.update(part for atom in list(visible) if is_compound(atom) for part in context.algebra.value(atom).atoms)
    lumped = [atom for atom in curved if atom not in visible and context.algebra.sign(atom) == POSITIVE]
    products = (powers for poly in _polynomials(context, formulas) for powers in grouped(poly, lumped.__contains__))
    return (
        lumped
        if any([power for _, power in powers] not in ([], [1]) and _is_steep(powers) for powers in products)
        else []
    )


def _is_steep(powers: Monomial) -> bool:
    return any(is_call(atom, "exp") or is_huge(power) for atom, power in powers)


def _in_ratio(context: Context, a: Term, b: Term) -> bool:
    """Whether the ratio of two points has no exponential in it, though the algebra spells them with different ones."""
    algebra = context.algebra
    if not any(is_compound(atom) for atom in (algebra.value(log(a)) - algebra.value(log(b))).atoms):
        return False
    coefficients = grouped(algebra.value(log(a) - log(b)), lambda atom: is_call(atom, "log")).values()
    numbers = cases(context, a - b)
    values = [numbers.values(coefficient.term) for coefficient in coefficients]
    return all(np.allclose(row[np.isfinite(row)], np.nanmedian(row)) for row in values if np.isfinite(row).any())
