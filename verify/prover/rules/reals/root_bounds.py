"""Rational bounds on roots, by Newton's iteration from a guess that is exact where the variables are equal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from math import isclose, lcm, log
from operator import add, mul
from typing import Any

import numpy as np
from flint import fmpz_poly

from verify.evaluate.batch import Batch
from verify.kernel.copositivity import fraction
from verify.kernel.theorems import assume
from verify.language.logic import conj, eq, implies, le, lt
from verify.language.terms import ONE, App, Num, Term, Var, rebuild, substitute
from verify.prover.context import Context, parts
from verify.prover.inference import detached
from verify.prover.rules.reals.coordinates import AlgebraicGoal
from verify.prover.schemas import by_schema

MOST_ROOTS = 4
NUDGE = 1e-6  # for difference quotients
PLANS = (("tangent", 1), ("mean", 1), ("constant", 1), ("tangent", 2), ("mean", 2))  # a guess, and so many steps


def without_roots(context: Context, problem: AlgebraicGoal) -> Iterator[AlgebraicGoal]:
    if not problem.roots:
        yield problem
        return
    if exact := _of_monomials(context, problem):
        yield from without_roots(context, exact)
    if sum(bool(base.free) for base, _ in problem.roots.values()) > MOST_ROOTS:
        return
    tried = set()
    for plan in PLANS:
        try:
            bounded, guesses = _bounded(context, problem, *plan)
        except (ArithmeticError, ValueError):
            continue
        if (guesses, plan[1]) not in tried:
            tried.add((guesses, plan[1]))
            yield bounded


def _of_monomials(context: Context, problem: AlgebraicGoal) -> AlgebraicGoal | None:
    """`sqrt(a*b)` is `x*y` for `a = x^2` and `b = y^2`. The signs of the variables must be their only linear facts."""
    names, rows = problem.unknowns, {}
    for root, (base, degree) in problem.roots.items():
        if base.free and base.free <= set(names):
            above, below = fraction(base, names)
            if above.coeffs() == below.coeffs() == [1]:
                rows[root] = [Fraction(int(a - b), degree) for a, b in zip(above.monomial(0), below.monomial(0))]
    if not rows or any(len(fraction(bound, names)[0]) > 1 for bound in problem.linear):
        return None
    degrees = [lcm(*(row[place].denominator for row in rows.values())) for place in range(len(names))]
    new = [context.fresh(Var("y")) for _ in names]
    values: dict[Var, Term] = {var: y**n for var, y, n in zip(names, new, degrees)}
    for root, row in rows.items():
        values[root] = reduce(mul, (_power(y, int(power * n)) for y, power, n in zip(new, row, degrees)))
    meanings = {y: var ** Num(Fraction(1, n)) for var, y, n in zip(names, new, degrees)}
    return replace(problem.changed(values, meanings, new), linear=tuple(new))


def _bounded(context: Context, problem: AlgebraicGoal, kind: str, steps: int) -> tuple[AlgebraicGoal, tuple[Term, ...]]:
    centre = _centre(problem)
    point = _with_roots(problem, dict.fromkeys(problem.unknowns, centre))
    is_tight = abs(_float(problem.gap, point)) < 1e-9
    original, constants, guesses = problem, _Constants(context, is_tight), []
    for root, (base, _) in original.roots.items():
        size = constants.spelt(point[root])
        if not base.free and is_tight:
            problem = problem.changed({root: size}, {})
            continue
        guesses.append(size * _shape(original, root, point, constants.spelt(centre), kind))
        helps = _float(original.gap, point | {root: point[root] * (1 + NUDGE)}) > _float(original.gap, point)
        problem = _replaced(context, problem, root, guesses[-1], steps, from_below=helps)
    units = tuple((var**n / p, (var,)) for (p, n), var in constants.names.items())
    names = {var: Num(p) ** Num(Fraction(1, n)) for (p, n), var in constants.names.items()}
    return replace(problem, units=units, names={**problem.names, **names}), tuple(guesses)


def _shape(problem: AlgebraicGoal, root: Var, point: dict[Var, float], centre: Term, kind: str) -> Term:
    """A power of a linear form that is 1 at the centre, and grows as the root does."""

    def elasticity(var: Var) -> Fraction:
        moved = _with_roots(problem, {each: point[each] * (1 + NUDGE * (each is var)) for each in problem.unknowns})
        return Fraction(log(moved[root] / point[root]) / NUDGE).limit_denominator(120)

    weights = {var: elasticity(var) for var in problem.unknowns}
    total = sum(weights.values(), Fraction(0))
    if kind == "constant" or not problem.roots[root][0].free:
        return ONE
    if kind == "tangent" and min(weights.values()) >= 0 and total:
        line = reduce(add, (Num(weight) * var for var, weight in weights.items() if weight)) / centre
        return line + Num(1 - total) if total < 1 else (line / Num(total)) ** round(total)
    return _power(reduce(add, problem.unknowns) / (len(problem.unknowns) * centre), round(total))


def _power(base: Term, n: int) -> Term:
    if n < 0:
        return 1 / base**-n
    return base**n if n else ONE


def _replaced(
    context: Context, problem: AlgebraicGoal, root: Var, guess: Term, steps: int, from_below: bool
) -> AlgebraicGoal:
    """The root as its bound and a nonnegative slack."""
    (base, n), slack = problem.roots[root], context.fresh(Var("s"))

    def newton(base: Term, guess: Term) -> Term:
        return (base / guess ** (n - 1) + (n - 1) * guess) / n

    def above(r: Term, a: Term, g: Term) -> Term:
        bounds = lt(0, newton(a, g)), le(r, newton(a, g))
        return implies(conj(le(0, r), eq(r**n, a), lt(0, g)), conj(le(0, r), eq(r**n, a), *bounds))

    def spelt(r: Term, a: Term, high: Term, s: Term) -> tuple[Term, Term]:
        """The root from the slack, and the slack from the root."""
        if from_below:
            return a / high ** (n - 1) + s, r - a / high ** (n - 1)
        return (high / (1 + s), high / r - 1) if is_positive else (high - s, high - r)

    def fits(r: Term, a: Term, high: Term) -> Term:
        meaning = spelt(r, a, high, r)[1]
        given = conj(lt(0, r) if is_positive else le(0, r), eq(r**n, a), lt(0, high), le(r, high))
        return implies(given, conj(le(0, meaning), eq(spelt(r, a, high, meaning)[0], r)))

    is_positive = not from_below and bool(context.prove(lt(0, substitute(base, problem.names)), 0))
    known = [assume(le(0, root)), assume(eq(root**n, base)), assume(lt(0, guess))]
    for _ in range(steps):
        known, guess = [detached(by_schema(above, root, base, guess), *known)], newton(base, guess)
    fitting = detached(by_schema(fits, root, base, guess), *known, *([assume(lt(0, root))] if is_positive else []))
    value, meaning = spelt(root, base, guess, slack)
    return replace(problem.changed({root: value}, {slack: meaning}), lemmas=(*problem.lemmas, *parts(fitting)))


class _Constants:
    """Positive numbers as terms. If they must be exact, a root of an integer is a variable."""

    def __init__(self, context: Context, are_exact: bool) -> None:
        self.context, self.are_exact = context, are_exact
        self.names: dict[tuple[int, int], Var] = {}

    def spelt(self, number: float) -> Term:
        for degree in (1, 2, 3, 4, 6) if self.are_exact else ():
            power = Fraction(number**degree).limit_denominator(2000)
            if isclose(power, number**degree, rel_tol=1e-11):
                return self._named(self.context.normal(Num(power) ** Num(Fraction(1, degree))))
        return Num(Fraction(number).limit_denominator(100) or Fraction(number))

    def _named(self, term: Term) -> Term:
        match term:
            case App("sqrt", (Num(p),)):
                return self._name(int(p), 2)
            case App("pow", (Num(p), Num(n))):
                return self._name(int(p), n.denominator) ** n.numerator
        return rebuild(term, self._named)

    def _name(self, prime: int, degree: int) -> Var:
        var = self.context.shared((_Constants, prime, degree), lambda: self.context.fresh(Var("c")))
        return self.names.setdefault((prime, degree), var)


def _centre(problem: AlgebraicGoal) -> float:
    """Where the variables are equal and the first equation holds."""
    for zero in problem.zeros:
        var = problem.unknowns[0]
        above, _ = fraction(substitute(zero, dict.fromkeys(problem.unknowns, var)), [var])
        line = fmpz_poly([above[(n,)] for n in range(int(above.total_degree()) + 1)])
        roots: list[Any] = line.complex_roots()
        for root, _ in roots:
            if root.imag == 0 and root.real > 0:
                return float(root.real)
    return 1.0


def _with_roots(problem: AlgebraicGoal, point: dict[Var, float]) -> dict[Var, float]:
    for root, (base, degree) in reversed([*problem.roots.items()]):
        if (value := _float(base, point)) <= 0:
            raise ValueError("Newton's iteration cannot start at 0")
        point[root] = value ** (1 / degree)
    return point


def _float(term: Term, point: dict[Var, float]) -> float:
    batch = Batch(1)
    batch.values |= {var: np.array([value]) for var, value in point.items()}
    with np.errstate(all="ignore"):
        return float(np.ravel(batch.value(term))[0])
