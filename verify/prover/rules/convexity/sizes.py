"""Comparisons of norms and absolute values, squared so that they are linear in inner products."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel.theorems import Theorem, tautology
from verify.language.logic import comparison, conj, implies, le
from verify.language.terms import ONE, Term, app, is_call, substitute
from verify.prover.context import Context, parts
from verify.prover.inference import as_binder, detached
from verify.prover.rules.convexity.gram import sum_of_squares
from verify.prover.rules.convexity.ground import free_parts, is_norm
from verify.prover.schemas import by_schema


class Squared(NamedTuple):
    formula: Term
    factor: Term  # if this is nonnegative, the squared formula gives the other back
    forth: Theorem
    back: Theorem


def sizes_in(term: Term) -> list[Term]:
    return [part for part in free_parts(term) if is_norm(part) or is_call(part, "abs")]


def squared(context: Context, formula: Term) -> Squared | None:
    """Of `size <= factor` or `size <= factor*size`."""
    sides = comparison(formula)
    if not sides or sides[0] != "le" or sides[1] not in sizes_in(sides[1]):
        return None
    _, small, large = sides
    other = next(iter(sizes_in(large)), app("abs", 1))
    factor = substitute(large, {other: ONE})
    if sizes_in(factor) or context.normal(factor * other - large) is not context.normal(ONE - ONE):
        return None
    ops = [size.op for size in (small, other)]  # type: ignore[attr-defined]

    def both_ways(a: Term, b: Term, c: Term) -> Term:
        signs = [le(0, inside) for op, inside in zip(ops, (a, b)) if op == "sqrt"]
        first, second = (inside if op == "sqrt" else inside**2 for op, inside in zip(ops, (a, b)))
        plain, square = le(app(ops[0], a), c * app(ops[1], b)), le(first, c**2 * second)
        return implies(conj(*signs, le(0, 1)), conj(implies(plain, square), implies(conj(le(0, c), square), plain)))

    signs = [sum_of_squares(as_binder(size.parts[0])) for size in (small, other) if is_norm(size)]
    forth, back = parts(
        detached(by_schema(both_ways, small.parts[0], other.parts[0], factor), by_schema(lambda: le(0, 1)), *signs)
    )
    plain, square = forth.conclusion.parts
    same = context.equivalence(plain), context.equivalence(formula)
    forth = tautology(implies(formula, square), forth, *same)
    return Squared(square, factor, forth, tautology(implies(conj(le(0, factor), square), formula), back, *same))


def consequences(context: Context, fact: Theorem) -> Iterator[Theorem]:
    """What a fact with sizes says without them."""
    if found := squared(context, fact.conclusion):
        yield detached(found.forth, fact)
    sides = comparison(fact.conclusion)
    if sides and sides[0] == "le" and is_call(sides[1], "abs"):
        rule = by_schema(
            lambda a, b: implies(le(app("abs", a), b), conj(le(a, b), le(-a, b))), sides[1].args[0], sides[2]
        )
        yield from parts(detached(rule, fact))
