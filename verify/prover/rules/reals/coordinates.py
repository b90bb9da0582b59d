"""An algebraic inequality with its constraints, and the changes of variable that turn those into an orthant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import add, mul

from flint import fmpq, fmpq_mat, fmpz

from verify.evaluate import values
from verify.kernel.copositivity import MOST_EXPONENT, Unit, divisible, fraction, negatives
from verify.kernel.theorems import Theorem
from verify.language.logic import comparison, le
from verify.language.terms import ONE, ZERO, App, Num, Term, Var, is_call, rebuild, substitute, variables
from verify.prover import solver
from verify.prover.context import Context

MOST_SIMPLICES, MOST_BOUNDS = 3, 10


@dataclass(frozen=True)
class Change:
    values: Mapping[Var, Term]  # of the old variables, in the new
    meanings: Mapping[Var, Term]  # of the new, in the old
    formulas: tuple[Term, ...]  # the goal and its conditions, before


@dataclass(frozen=True)
class AlgebraicGoal:
    """`0 <= gap`, in variables that stand for the claim's atoms and roots."""

    gap: Term
    names: Mapping[Var, Term]
    unknowns: tuple[Var, ...]  # the variables that are no roots, constants or slack
    roots: Mapping[Var, tuple[Term, int]]  # the radicand and the degree, the outer roots first
    linear: tuple[Term, ...]  # each is nonnegative
    curved: tuple[Term, ...]  # likewise
    zeros: tuple[Term, ...]
    units: tuple[Unit, ...] = ()
    changes: tuple[Change, ...] = ()
    lemmas: tuple[Theorem, ...] = ()  # of conditions that arithmetic would not find

    def changed(
        self, values: Mapping[Var, Term], meanings: Mapping[Var, Term], new: Sequence[Var] = ()
    ) -> AlgebraicGoal:
        """`new` are the new variables that are unknowns."""

        def each(terms: Iterable[Term]) -> tuple[Term, ...]:
            return tuple(substitute(term, values) for term in terms)

        return replace(
            self,
            gap=substitute(self.gap, values),
            unknowns=(*(var for var in self.unknowns if var not in values), *new),
            roots={var: (substitute(base, values), n) for var, (base, n) in self.roots.items() if var not in values},
            linear=each(self.linear),
            curved=each(self.curved),
            zeros=each(self.zeros),
            changes=(*self.changes, Change(values, meanings, (le(0, self.gap), *divisible(self.gap)))),
        )


def inequality(context: Context, goal: Term) -> AlgebraicGoal | None:
    names: dict[Term, Var] = {}
    roots: dict[Var, tuple[Term, int]] = {}

    def named(term: Term) -> Var:
        return names.setdefault(term, context.shared((inequality, term), lambda: context.fresh(Var("x"))))

    def rational(term: Term) -> Term:
        match term:
            case Num():
                return term
            case App("add" | "sub" | "mul" | "div" | "neg"):
                return rebuild(term, rational)
            case App("sqrt", (base,)):
                return power(base, Fraction(1, 2))
            case App("pow", (base, exponent)) if not exponent.free:
                n = context.algebra.value(exponent).number
                if n and abs(n.numerator) <= MOST_EXPONENT and n.denominator <= 6:
                    return power(base, n)
        return named(term)

    def power(base: Term, n: Fraction) -> Term:
        inner = rational(base)
        if n.denominator > 1:
            radicand, inner = inner, named(base ** Num(Fraction(1, n.denominator)))
            roots[inner] = radicand, n.denominator
        whole = inner ** abs(n.numerator) if abs(n.numerator) > 1 else inner
        return whole if n > 0 else 1 / whole

    if not (stated := comparison(goal)) or stated[0] != "le":
        return None
    gap = rational(stated[2] - stated[1])
    own, own_roots = set(names.values()), dict(reversed(roots.items()))
    unknowns = tuple(var for var in names.values() if var not in roots)
    linear: list[Term] = []
    curved: list[Term] = []
    zeros: list[Term] = []
    for fact in solver.connected(context, goal):
        if (found := _comparison(fact.conclusion)) and found[0] != "ne":
            side = rational(found[2] - found[1])
            if side.free and side.free <= set(unknowns):
                above, below = fraction(side, unknowns)
                is_linear = above.total_degree() == 1 and below.is_constant()
                (zeros if found[0] == "eq" else linear if is_linear else curved).append(side)
    meanings = {var: term for term, var in names.items() if var in own}
    return AlgebraicGoal(gap, meanings, unknowns, own_roots, tuple(linear), tuple(curved), tuple(zeros))


def _comparison(formula: Term) -> tuple[str, Term, Term] | None:
    if is_call(formula, "not") and (inner := comparison(formula.args[0])) and inner[0] in ("le", "lt"):
        return "le", inner[2], inner[1]
    return comparison(formula)


def linear_changes(context: Context, problem: AlgebraicGoal) -> Iterator[AlgebraicGoal]:
    """In the coordinates of cones or simplices that contain the domain, for each group of variables that facts link."""
    if not problem.linear:
        yield problem
        return
    group, bounds = problem.linear[0].free, [problem.linear[0]]
    while more := [bound for bound in problem.linear if bound not in bounds and bound.free & group]:
        bounds += more
        group = group.union(*(bound.free for bound in more))
    names = variables(*bounds)
    rest = replace(problem, linear=tuple(bound for bound in problem.linear if bound not in bounds))
    choices = _simplices([*bounds[:MOST_BOUNDS], ONE], names)
    for facets, inverse in choices[: 1 if rest.linear else MOST_SIMPLICES]:
        new = [facet if facet is ONE else context.fresh(Var("u")) for facet in facets]
        *above, below = (_combination(row, new) for row in inverse.tolist())
        change = {var: value if ONE in facets else value / below for var, value in zip(names, above)}
        meanings = {var: facet for var, facet in zip(new, facets) if isinstance(var, Var)}
        yield from linear_changes(context, rest.changed(change, meanings, list(meanings)))


def _simplices(bounds: Sequence[Term], names: Sequence[Var]) -> list[tuple[tuple[Term, ...], fmpq_mat]]:
    """Choices of facets, each with the matrix that gives the variables and 1 from them. Those first that lose least."""

    def row(bound: Term) -> list[fmpq]:
        points = [{name: ONE if name is var else ZERO for name in names} for var in (*names, None)]
        *ends, origin = (_number(substitute(bound, point)) for point in points)
        return [*(end - origin for end in ends), origin]

    rows, found = {bound: row(bound) for bound in bounds}, []
    for facets in combinations(rows, len(names) + 1):
        matrix = fmpq_mat([rows[facet] for facet in facets])
        if matrix.det() and min((inverse := matrix.inv()).tolist()[-1]) >= 0:
            lost = sum(min(weights) < 0 for weights in (fmpq_mat(list(rows.values())) * inverse).tolist())
            found.append((lost, facets, inverse))
    return [each[1:] for each in sorted(found, key=lambda each: each[0])]


def _number(closed: Term) -> fmpq:
    above, below = fraction(closed, [])
    return fmpq(above(0), below(0))


def _combination(weights: Sequence[fmpq], terms: Sequence[Term]) -> Term:
    return reduce(add, (Num(values.fraction(weight)) * term for weight, term in zip(weights, terms) if weight))


def units(context: Context, problem: AlgebraicGoal) -> Iterator[AlgebraicGoal]:
    """Homogeneous, by one of the constraints or by a variable that stands for 1."""
    for zero in problem.zeros[:2]:
        if sides := _two_degrees(zero, problem.unknowns):
            yield from _of_product(context, problem, sides[0] / sides[1])
            yield _with_one(context, replace(problem, units=(*problem.units, (sides[0] / sides[1], problem.unknowns))))
        yield from _solved(context, problem, zero)
    for bound in problem.curved[:2]:
        if sides := _two_degrees(bound, problem.unknowns):
            slack = context.fresh(Var("s"))
            loose = problem.changed({}, {slack: sides[0] / sides[1] - 1})
            unit = sides[0] / (sides[1] * (1 + slack)), problem.unknowns
            yield _with_one(context, replace(loose, units=(*problem.units, unit)))
    yield _with_one(context, problem)
    if not problem.zeros:
        yield reduce(lambda so_far, var: _with_one(context, so_far, var), problem.unknowns, problem)


def _with_one(context: Context, problem: AlgebraicGoal, *scaled: Var) -> AlgebraicGoal:
    one = context.fresh(Var("h"))
    problem = problem.changed({}, {one: ONE}, [one])
    return replace(problem, units=(*problem.units, (one, (*scaled, one) if scaled else problem.unknowns)))


def _of_product(context: Context, problem: AlgebraicGoal, one: Term) -> Iterator[AlgebraicGoal]:
    """With `a*b*c == 1`, the cube roots of the variables bring every term to the same degree."""
    above, below = fraction(one, problem.unknowns)
    if above.coeffs() == below.coeffs() == [1] and (n := abs(int(above.total_degree() - below.total_degree()))) > 1:
        new = {var: context.fresh(Var("y")) for var in problem.unknowns}
        meanings = {y: var ** Num(Fraction(1, n)) for var, y in new.items()}
        problem = problem.changed({var: y**n for var, y in new.items()}, meanings, list(meanings))
        yield replace(problem, units=(*problem.units, (substitute(one, new), problem.unknowns)))


def _two_degrees(term: Term, unknowns: Sequence[Var]) -> tuple[Term, Term] | None:
    """The term's numerator as p - q, where each is homogeneous and has positive coefficients."""
    if not term.free <= set(unknowns):
        return None
    terms = list(fraction(term, unknowns)[0].terms())
    plus, minus = ([(row, sign * c) for row, c in terms if sign * c > 0] for sign in (1, -1))
    degrees = [{sum(row) for row, _ in side} for side in (plus, minus)]
    if list(map(len, degrees)) != [1, 1] or degrees[0] == degrees[1]:
        return None
    return _polynomial(plus, unknowns), _polynomial(minus, unknowns)


def _solved(context: Context, problem: AlgebraicGoal, zero: Term) -> Iterator[AlgebraicGoal]:
    """As `c = 1/(a*b)`."""
    names = variables(zero)
    above, _ = fraction(zero, names)
    for place, var in enumerate(names):
        if above.degrees()[place] == 1:
            slope, rest = above.derivative(place), above.subs({place: 0})
            if rest and not negatives(-slope * rest):
                value = _polynomial((-rest).terms(), names) / _polynomial(slope.terms(), names)
                yield _with_one(context, problem.changed({var: value}, {}))
                return


def _polynomial(terms: Iterable[tuple[Sequence[int], fmpz]], names: Sequence[Var]) -> Term:
    def monomial(row: Sequence[int], coefficient: fmpz) -> Term:
        return reduce(mul, (var ** int(n) for var, n in zip(names, row) if n), Num(int(coefficient)))

    return reduce(add, (monomial(*term) for term in terms))
