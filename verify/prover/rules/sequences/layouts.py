"""Bringing the sums of a goal over one domain: by shifting, cutting off end terms, padding with zeros, or swapping."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel import sums
from verify.kernel.theorems import Theorem
from verify.language.logic import body_at, conj, eq, le, member
from verify.language.terms import TRUE, ZERO, App, Bind, Term, Var, app, is_binder, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import ends, is_opaque, outer_parts, patterns, places, recurring, sums_in
from verify.prover.inference import for_each, halves
from verify.prover.rules.sequences.accounts import spelt
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.ranges import nested
from verify.prover.rules.sequences.summation import summed


class Layout(NamedTuple):
    gap: Term
    like: Bind  # a sum over the common domain
    equations: tuple[Theorem, ...] = ()
    account: str = ""


def layouts(context: Context, gap: Term, swapping: bool) -> Iterator[Layout]:
    totals, later = sums_in(gap), list[Layout]()
    about_rows = any(
        is_binder(fact.conclusion, "all") and sums_in(fact.conclusion.body) for fact in context.normal_facts
    )
    for like in {model.domain: model for model in _models(context, gap, swapping)}.values():
        others = [total for total in totals if total.domain is not like.domain]
        moved = {total: equation for total in others if (equation := _onto(context, total, like.domain, swapping))}
        found = [_layout(context, gap, like, moved, f"write the sums over {like.domain}")] if moved else []
        if len(others) < len(totals) or not totals:
            found.append(Layout(gap, like))
        for total in totals:
            if swapping and total not in others and (turned := _swapped(context, total, like.domain)):
                swap = _layout(context, gap, like, moved | {total: turned}, "change the order of summation")
                found.insert(0 if about_rows else len(found), swap)
        yield from found[:1]
        later += found[1:]
    yield from later
    if simpler := {total: equation for total in totals if (equation := _simplified(context, total))}:
        yield _layout(context, gap, totals[0], simpler, "simplify the sums")


def _models(context: Context, gap: Term, swapping: bool) -> Iterator[Bind]:
    """Binders over whose domains it may pay to sum. A goal with no sum may be that of a recursion."""
    totals, facts = sums_in(gap), [fact.conclusion for fact in context.normal_facts]
    yield from totals
    slots = {slot for total in totals for slot, _ in patterns(total)}
    yield from (total for total in sums_in(*facts) if any(slot in slots for slot, _ in patterns(total)))
    for total in totals:
        double = nested(context, total) if swapping else None
        if double and isinstance(double.body, Bind) and double.body.domain.free <= gap.free:
            yield double.body
        yield from _hulls(context, total)
    if totals:
        yield from _prefixes(totals[0], gap)
    else:
        seen = {slot for slot, _ in places(gap)}
        yield from (fact for fact in facts if is_binder(fact, "all") and seen.intersection(recurring(fact)))


def _simplified(context: Context, total: Bind) -> Theorem | None:
    """That a sum such as that of `p*q/q`, where q is not 0, is the number which a hypothesis gives for that of p."""
    inner, index = context.inside(total)
    term = context.normal(body_at(total, index))
    if not any(is_call(part, "pow", "abs") for part in subterms(term)):
        return None
    plain = context.normal(spelt(inner, term))
    value = context.normal(Bind("sum", index, total.domain, TRUE, plain))
    if value is total:
        return None
    for fact in context.normal_facts:
        stated = context.gap(fact.conclusion)
        if stated and stated[0] == "eq" and (line := linear_in(stated[1], value)) and line[0].number:
            equation = directly(inner, eq(term, plain), level=1)
            steps = equation and summed_equation(context, equation, index, total.domain)
            return steps and context.follows(eq(total, -line[1].term / line[0].term), fact, steps)
    return None


def summed_equation(context: Context, equation: Theorem, index: Var, domain: Term) -> Theorem:
    totals = (Bind("sum", index, domain, TRUE, side) for side in equation.conclusion.parts)
    return context.follows(eq(*totals), *(summed(half, index, domain, False) for half in halves(equation)))


def _prefixes(total: Bind, gap: Term) -> Iterator[Bind]:
    """For a gap with `k*x[k]` in it, the same sum up to k."""
    for slot, index in places(gap):
        if (
            isinstance(index, Var)
            and index in _without_elements(gap).free
            and slot in (slot for slot, _ in patterns(total))
            and (span := ends(total.domain))
        ):
            yield Bind("sum", total.var, app("range", span[0], index), TRUE, total.body)


def _without_elements(term: Term) -> Term:
    return substitute(term, dict.fromkeys(filter(is_opaque, outer_parts(term)), ZERO))


def _hulls(context: Context, total: Bind) -> Iterator[Bind]:
    """For a sum over a set, the same over the range that the set's type names."""
    for formula in context.formulas:
        match formula:
            case Bind("all", var, total.domain, _, App("in", (element, span))) if element is var:
                yield Bind("sum", total.var, context.normal(span), TRUE, total.body)


def _layout(context: Context, gap: Term, like: Bind, equations: dict[Bind, Theorem], account: str) -> Layout:
    values = {total: equation.conclusion.parts[1] for total, equation in equations.items()}
    return Layout(context.normal(substitute(gap, values)), like, tuple(equations.values()), account)


def _onto(context: Context, total: Bind, domain: Term, swapping: bool) -> Theorem | None:
    """That a sum equals one over the domain, perhaps with others before and after."""
    if (own := ends(total.domain)) and (wanted := ends(domain)):
        before, after = (context.algebra.value(difference) for difference in (wanted[0] - own[0], own[1] - wanted[1]))
        if not (before + after).terms:
            return sums.reindexed(total, (-before).term)
        if directly(context, conj(le(0, before.term), le(0, after.term), le(wanted[0] - 1, wanted[1])), level=0):
            return _cut(context, total, *wanted)
    return _padded(context, total, domain) or (_swapped(context, total, domain) if swapping else None)


def _cut(context: Context, total: Bind, low: Term, high: Term) -> Theorem | None:
    early = sums.split(total, high)
    head, tail = early.conclusion.parts[1].parts[1].parts
    assert isinstance(head, Bind)
    late = sums.split(head, low - 1)
    equation = eq(total, late.conclusion.parts[1].parts[1] + tail)
    return directly(context.knowing(early, late), equation, level=0)


def _padded(context: Context, total: Bind, domain: Term) -> Theorem | None:
    inner, index = context.inside(total)
    inside = directly(inner, member(index, domain), level=0)
    return inside and for_each(sums.widened(total, domain), inside, index)


def _swapped(context: Context, total: Bind, domain: Term) -> Theorem | None:
    """That a sum of sums equals one whose outer sum is over the domain."""
    double = nested(context, total)
    if not double or not isinstance(double.body, Bind):
        return None
    if double.body.domain is domain:
        rule = sums.swapped(double)
        return context.follows(eq(total, rule.conclusion.parts[1]), rule)
    if double.var not in double.body.domain.free:
        return None
    inner, index = context.inside(total)
    row = body_at(double, index)
    if not isinstance(row, Bind) or not (equation := _padded(inner, row, domain)):
        return None
    wide = equation.conclusion.parts[1]
    rule = sums.swapped(Bind("sum", index, total.domain, TRUE, wide))
    return context.follows(
        eq(total, rule.conclusion.parts[1]), rule, summed_equation(context, equation, index, total.domain)
    )
