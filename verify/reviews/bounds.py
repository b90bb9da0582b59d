"""The ranges and orders that a link itself suggests as conditions. Enough others would make any link true."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np

from verify.language.constants import weights
from verify.language.logic import comparison, eq, forall, le, lt
from verify.language.sorts import is_number, is_random
from verify.language.terms import (
    INT,
    ONE,
    App,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    substitute,
    subterms,
    variables,
)
from verify.reviews.conditions import possible, sides
from verify.reviews.inquiry import Inquiry
from verify.reviews.links.atoms import HIDDEN, collected
from verify.reviews.links.link import Reading
from verify.search import samples

_MOST_PAIRED = 6  # variables, of which each pair is tried for an order
_COUNT = re.compile(r"[kmnKMNT](_.*)?")  # by custom these are large, so nobody asks for `n <= 1`
_SMALL = re.compile(r"(?:delta|(?:var)?epsilon|gamma)'?")  # and these are below 1
_MARGIN = Fraction(5, 4)  # a bound on a sequence is the one that was meant only if this much more breaks the link


def hides_constants(reading: Reading) -> bool:
    """It may be meant only for large values, or with a constant that depends on its symbols."""
    return any(reading.spellings.get(var.name) == HIDDEN.name for var in reading.goal.free)


def _numbers(inquiry: Inquiry) -> list[Var]:
    reading = inquiry.reading
    return [
        var for var in variables(reading.goal) if is_number(var) and not is_random(var) and var not in reading.vectors
    ]


def tested(goal: Term) -> frozenset[Var]:
    """What indicators and events speak of. A bound on these could make an event certain."""
    return frozenset(variables(*(part.parts[0] for part in subterms(goal) if is_call(part, "if", "P"))))


def _shared(inquiry: Inquiry) -> frozenset[Var]:
    left, right = sides(inquiry.reading.goal)
    return left.free & right.free


def customary(inquiry: Inquiry, given: Sequence[Term]) -> list[Term]:
    """What goes without saying, so that all may be supposed at once.

    A difference is positive if the link takes it from 1, or has it as a factor on both sides. So is a logarithm.
    """
    goal, numbers, shared = inquiry.reading.goal, _numbers(inquiry), _shared(inquiry)
    left, right = ({*_factors(side)} for side in sides(goal))
    wanted, parts = [], list(subterms(goal))
    if hides_constants(inquiry.reading):
        # Only its letter tells where a symbol of a rate tends, and not if the text says something of it, as `T \to 0`.
        unsure = {var for var in inquiry.reading.loose if var.name not in ("n", "N")}
        parts, shared = [], frozenset({*numbers} - unsure)
    for part in parts:
        if is_call(part, "sub") and part.free and part.free <= {*numbers}:
            large, small = part.args
            if (large is ONE or part in left & right) and not _rewords(inquiry, le(small, large)):
                wanted.append(lt(small, large))
        elif is_call(part, "log") and part.args[0] in shared & {*numbers}:
            wanted.append(app("gt", part.args[0], 1))
    for var in (var for var in numbers if var in shared and var.sort.kind == "real"):
        wanted += [lt(var, 1)] if _SMALL.fullmatch(var.name) else []
        wanted += [app("gt", var, 1)] if _COUNT.fullmatch(var.name) and var not in inquiry.reading.opaque else []
    return possible(inquiry, given, [condition for condition in wanted if condition not in given])


def _factors(term: Term) -> Iterator[Term]:
    return (factor for part in subterms(term) if is_call(part, "mul", "div") for factor in part.parts)


def bounds(inquiry: Inquiry) -> Iterator[Term]:
    """Of numbers. One of these may be supposed, but not of a rate: it might leave out the values that are meant."""
    if hides_constants(inquiry.reading):
        return
    goal, opaque, numbers = inquiry.reading.goal, inquiry.reading.opaque, _numbers(inquiry)
    left, right = sides(goal)

    def is_tight(var: Var, value: Term) -> bool:
        positive = [app("gt", other, 0) for other in numbers]
        if any(var in end.free for other in goal.free for end in other.sort.bounds):  # it is part of a type
            return bool(comparison(goal)) and not inquiry.breaks(eq(left, right), [*positive, eq(var, value)], ())
        return bool(comparison(goal)) and not inquiry.breaks(substitute(eq(left, right), {var: value}), positive, ())

    for part in subterms(goal):
        if is_call(part, "sub") and part.free and part.free <= set(numbers):
            large, small = part.args
            if (large is ONE or part.free.isdisjoint(opaque)) and not _rewords(inquiry, le(small, large)):
                yield lt(small, large)
    for var in (var for var in numbers if var not in tested(goal) & opaque):
        if var in _shared(inquiry) or (is_tight(var, ONE) and not _rewords(inquiry, le(var, 1))):
            if var.sort.kind == "real" and not _COUNT.fullmatch(var.name):
                yield from (lt(var, limit) for limit in (1, Fraction(1, 2)))
            # Where the paper gives a range, a much narrower one corrects it, and the link is a suspect.
            has_range = any(fact.formula.free == {var} for fact in inquiry.citable)
            yield from (app("gt", var, limit) for limit in ((1, 2) if has_range else (1, 2, 4)))
    plain = [var for var in numbers if var not in opaque][:_MOST_PAIRED]
    for small, large in permutations(plain, 2):
        if is_tight(small, large) and not _rewords(inquiry, le(small, large)):
            yield lt(small, large)
    for first, second in combinations(plain, 2):
        if is_tight(first, ONE / second) and not _rewords(inquiry, le(first * second, 1)):
            yield lt(first * second, 1)


def sequence_bounds(inquiry: Inquiry, given: Sequence[Term]) -> Iterator[Term]:
    """That a sequence is monotone, or that its terms are bounded by 1 or by a symbol of the other side."""
    if hides_constants(reading := inquiry.reading):
        return
    goal, (left, right) = reading.goal, sides(reading.goal)
    symbols = [var for var in _numbers(inquiry) if var not in reading.opaque and var.sort.kind == "real"]
    symbols = symbols if comparison(goal) else []
    # A bound on all that a maximum is taken of is the link itself.
    spared = tested(goal).union(*(part.free for part in subterms(goal) if is_binder(part, "max", "min")))
    for var in variables(goal):
        low, high, item = var.sort.low, var.sort.high, var.sort.item
        if not (low and high and item and item.kind == "real") or var in reading.vectors or is_random(var):
            continue
        if var in spared:
            continue
        index = fresh(Var("i", INT), goal.free)
        term, every = app("index", var, index), app("range", low, high)
        if len({part for part in subterms(goal) if is_call(part, "index") and part.args[0] is var}) > 1:
            following, but_last = app("index", var, index + 1), app("range", low, collected(high - 1))
            yield from (forall(index, but_last, app(op, term, following)) for op in ("gt", "lt"))
        if var in left.free & right.free:
            yield forall(index, every, lt(term, 1))
            continue
        opposite = right.free - left.free if var in left.free else left.free - right.free
        for limit in (ONE, *(symbol for symbol in symbols if symbol in opposite)):
            for op, looser in ("lt", limit * _MARGIN), ("gt", limit / _MARGIN):
                condition = forall(index, every, app(op, term, limit))
                is_tight = limit is ONE or not inquiry.breaks(
                    eq(left, right), [*given, forall(index, every, eq(term, limit))], ()
                )
                if is_tight and not inquiry.breaks(goal, [*given, condition]):
                    wider = forall(index, every, app(op, term, looser))
                    yield from [condition] if inquiry.breaks(goal, [*given, wider]) else []


def _rewords(inquiry: Inquiry, condition: Term) -> bool:
    """Whether the gap between the link's sides is a linear function of the condition's, or may be."""
    goal = inquiry.reading.goal
    problem = inquiry.reading.problem([condition])
    if not (comparison(goal) and comparison(condition)):
        return True
    if any(var.sort.chance for var in problem.variables):  # no samples are drawn of these
        return all(part.free <= condition.free for part in weights(*goal.parts))
    cases = samples(problem.variables, ())
    gaps = np.array([cases.values(App("sub", formula.parts)) for formula in (goal, condition)])
    sizes = np.array([cases.values(side) for side in (*goal.parts, *condition.parts)])
    gaps = gaps[:, (np.abs(sizes) < 1e3).all(axis=0)]  # where rounding does not drown a difference
    with np.errstate(all="ignore"):
        return gaps.shape[1] < 3 or not abs(np.corrcoef(gaps)[0, 1]) < 1 - 1e-9
