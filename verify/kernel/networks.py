"""Sums of products over several indices, such as `dot(x, A @ y)` or `trace(A @ B)`, and the rules that rearrange them.

A network is such a term with all its sums moved to the front. Sums over ranges are finite, so their order is free.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from verify.kernel.certificates import canonical
from verify.kernel.theorems import Refused, Theorem, genuine, grant, rule
from verify.language.logic import conj, eq, forall, implies, member
from verify.language.sorts import is_integer
from verify.language.terms import INT, ONE, REAL, TRUE, App, Bind, Num, Sort, Term, Var, app, fresh, is_call, substitute

Symmetry: TypeAlias = tuple[Term, Term]  # a matrix, and the range on which it is symmetric

INDEX = "∑"  # starts the names of a network's indices, and of no free variable
MOST_REPEATED = 4  # a higher power is one factor


class Network(NamedTuple):
    """The sum, over each index in its range, of the product of the factors."""

    ranges: Mapping[Var, Term]
    factors: tuple[Term, ...]


@lru_cache(maxsize=1 << 12)
def network(term: Term) -> Network:
    if any(var.name.startswith(INDEX) for var in term.free):
        raise Refused(f"{term} has a free variable with the name of an index")
    ranges: dict[Var, Term] = {}
    factors: list[Term] = []

    def gather(part: Term) -> None:
        match part:
            case App("mul", (a, b)):
                gather(a)
                gather(b)
            case App("div", (a, b)) if a is not ONE:
                gather(a)
                factors.append(ONE / b)
            case App("pow", (base, Num(times))) if times in range(1, MOST_REPEATED + 1):
                for _ in range(int(times)):
                    gather(base)
            case Bind("sum", var, App("range") as span, condition, body) if condition is TRUE and var.sort == INT:
                if span.free.isdisjoint(ranges):
                    ranges[index := Var(f"{INDEX}{len(ranges)}", INT)] = span
                    gather(substitute(body, {var: index}))
                else:
                    factors.append(part)
            case _ if part is not ONE:
                factors.append(part)

    gather(term)
    return _contracted(ranges, factors)


def _contracted(ranges: dict[Var, Term], factors: list[Term]) -> Network:
    """A factor that is 1 where an index equals a term, and else 0, leaves one term of that index's sum."""
    for place, factor in enumerate(factors):
        match factor:
            case App("if", (App("eq", (Num(0), App("sub", (a, b))) | (a, b)), Num(1), Num(0))):
                for index, value in ((a, b), (b, a)):
                    if isinstance(index, Var) and index in ranges and is_integer(value) and index not in value.free:
                        span, rest = ranges.pop(index), factors[:place] + factors[place + 1 :]
                        if not (isinstance(value, Var) and ranges.get(value) is span):
                            rest.append(app("if", member(value, span), 1, 0))
                        return _contracted(ranges, [substitute(each, {index: value}) for each in rest])
    return Network(ranges, tuple(factors))


def is_symmetric(factor: Term, ranges: Mapping[Var, Term], symmetries: Collection[Symmetry]) -> bool:
    """Whether the factor is an entry of one of these matrices, at two indices that stay in its range."""
    match factor:
        case App("index", (App("index", (matrix, Var() as i)), Var() as j)) if i in ranges and j in ranges:
            is_known = (canonical(matrix), ranges[i]) in symmetries
            return is_known and ranges[i] is ranges[j] and matrix.free.isdisjoint(ranges)
    return False


def relabelled(own: Network, order: Sequence[int], symmetries: Collection[Symmetry]) -> Network:
    """With the indices numbered in this order, and each symmetric entry on or above the diagonal."""
    old = list(own.ranges)
    if sorted(order) != list(range(len(old))):
        raise Refused("an order must have each index once")
    names = {old[place]: Var(f"{INDEX}{number}", INT) for number, place in enumerate(order)}
    rank, factors = {index: number for number, index in enumerate(names)}, []
    for factor in own.factors:
        if is_symmetric(factor, own.ranges, symmetries):
            (matrix, i), j = factor.parts[0].parts, factor.parts[1]
            first, second = sorted((var for var in (i, j) if isinstance(var, Var)), key=rank.__getitem__)
            factor = app("index", app("index", matrix, first), second)
        factors.append(canonical(substitute(factor, names)))
    return Network({new: own.ranges[index] for index, new in names.items()}, tuple(factors))


def symmetry(matrix: Term, span: Term) -> Term:
    i, j = (fresh(Var(name, INT), matrix.free | span.free) for name in "ij")
    across, down = (app("index", app("index", matrix, a), b) for a, b in ((i, j), (j, i)))
    return forall(i, span, forall(j, span, eq(across, down)))


@rule
def rearranged(a: Term, b: Term, orders: Sequence[Sequence[int]], symmetries: Sequence[Symmetry]) -> Theorem:
    """Two terms are equal if they are one network, once the indices of each are put in its order."""
    first, second = (relabelled(network(term), order, symmetries) for term, order in zip((a, b), orders, strict=True))
    if first.ranges != second.ranges or Counter(first.factors) != Counter(second.factors):
        raise Refused(f"{a} is no rearrangement of {b}")
    return grant(app("implies", conj(*(symmetry(*each) for each in symmetries)), eq(a, b)))


def array_equation(formula: Term) -> tuple[list[Bind], Term] | None:
    """For `all(all(left == right ...) ...)` over ranges, the binders and `left - right`."""
    binders: list[Bind] = []
    while isinstance(formula, Bind) and formula.op == "all" and formula.condition is TRUE:
        outer = {binder.var for binder in binders}
        if not is_call(formula.domain, "range") or formula.var in outer or not outer.isdisjoint(formula.domain.free):
            return None
        binders.append(formula)
        formula = formula.body
    return (binders, formula.args[0] - formula.args[1]) if binders and is_call(formula, "eq") else None


def weighted_gap(equation: Term, weight: Term) -> Term:
    """The sum of the gaps between the two sides, each times the weight, which may name the equation's indices."""
    if not (found := array_equation(equation)):
        raise Refused(f"{equation} is no equation between arrays")
    total = weight * found[1]
    for binder in reversed(found[0]):
        total = Bind("sum", binder.var, binder.domain, TRUE, total)
    return total


@rule
def weighted(equation: Term, weight: Term) -> Theorem:
    return grant(implies(equation, eq(weighted_gap(equation, weight), 0)))


def arbitrary_weight(equation: Term) -> tuple[Var, Term]:
    """An array that the equation does not name, and its entry at the equation's indices."""
    binders, _ = array_equation(equation) or ([], None)
    sort = REAL
    for _ in binders:
        sort = Sort("seq", item=sort)
    array = entry = fresh(Var("test array", sort), equation.free)
    for binder in binders:
        entry = app("index", entry, binder.var)  # type: ignore[assignment]
    return array, entry


@rule
def by_all_weights(equation: Term, theorem: Theorem) -> Theorem:
    """If the weighted gaps sum to 0 whatever the weights, each gap is 0."""
    array, weight = arbitrary_weight(equation)
    is_arbitrary = not any(array in formula.free for formula in genuine(theorem).hypotheses | theorem.debts)
    if not is_arbitrary or theorem.conclusion is not eq(weighted_gap(equation, weight), 0):
        raise Refused(f"{theorem.conclusion} does not speak of arbitrary weights")
    return grant(equation, [theorem])
