"""Comparing sums term by term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TypeAlias

from verify.kernel.theorems import Theorem, explained
from verify.language.logic import le, lt
from verify.language.terms import TRUE, Bind, Term, app
from verify.prover.context import Context
from verify.prover.indices import has_triangle, sums_in
from verify.prover.rules.sequences.accounts import summing_line
from verify.prover.rules.sequences.combinations import Combination, Mixer
from verify.prover.rules.sequences.ground import directly, ground, likely
from verify.prover.rules.sequences.layouts import Layout, layouts
from verify.prover.rules.sequences.summation import summed
from verify.prover.rules.sequences.telescopes import telescoped

Prover: TypeAlias = Callable[[Context, Term], Theorem | None]

LARGEST = 500  # nodes in a term
MOST_SCREENED, MOST_TRIED = 160, 4


def term_by_term(context: Context, goal: Term, level: int) -> Theorem | None:
    return _in_layouts(context, goal, 1 if has_triangle(context.normal(goal)) else level)


def across_triangles(context: Context, goal: Term, level: int) -> Theorem | None:
    """The same for sums of partial sums, which are swapped or opened too. Induction is mostly quicker."""
    return _in_layouts(context, goal, level) if has_triangle(context.normal(goal)) else None


def _in_layouts(context: Context, goal: Term, level: int, thoroughly: bool = True) -> Theorem | None:
    """Numbers cannot screen a claim that has other sums in it. Such claims are first tried term by term alone."""
    stated = context.gap(goal)
    if not stated or stated[0] == "eq":
        return None

    def attempt(layout: Layout, mixer: Mixer, combination: Combination, prover: Prover) -> Theorem | None:
        theorem = _carried_out(mixer, app(stated[0], 0, layout.gap), combination, prover)
        if not theorem or not layout.equations:
            return context.restated(goal, theorem)
        whole = directly(context.knowing(theorem, *layout.equations), goal)
        return whole and explained(whole, layout.account)

    postponed = []
    for layout in layouts(context, stated[1].term, level > 1):
        mixer = Mixer(ground(context, app(stated[0], 0, layout.gap)), layout.like)
        for place, (combination, nested) in enumerate(_promising(mixer, layout.gap, level)):
            if theorem := attempt(
                layout, mixer, combination, partial(_termwise_alone, level - 1) if nested else directly
            ):
                return theorem
            if nested and thoroughly:
                postponed.append((place, layout, mixer, combination))
    for _, layout, mixer, combination in sorted(postponed, key=lambda row: row[0])[:MOST_TRIED]:
        if theorem := attempt(layout, mixer, combination, lambda context, claim: context.prove(claim, level - 1)):
            return theorem
    return None


def _promising(mixer: Mixer, gap: Term, level: int) -> Iterator[tuple[Combination, bool]]:
    """The combinations that numbers do not rule out, and whether each has other sums in it."""
    context, tried = mixer.facts.context, 0
    inner, index = context.inside(mixer.like)
    for combination in islice(_candidates(mixer, gap), MOST_SCREENED):
        context.budget.check()
        if mixer.term(combination, index).size > LARGEST:
            continue
        parts = [
            *((context, claim) for claim in mixer.claims(combination)),
            (inner, le(0, mixer.term(combination, index))),
        ]
        deep = [level > 1 and _has_other_sums(context.normal(claim), mixer.like, index) for _, claim in parts]
        if combination.coefficients and all(nested or likely(*part) for nested, part in zip(deep, parts)):
            yield combination, any(deep)
            if (tried := tried + (1 if any(deep) else 2)) >= 2 * MOST_TRIED:
                return


def _termwise_alone(level: int, context: Context, claim: Term) -> Theorem | None:
    return (directly(context, claim) if likely(context, claim) else None) or _in_layouts(context, claim, level, False)


def _candidates(mixer: Mixer, gap: Term) -> Iterator[Combination]:
    starts, constraints = list(mixer.linearised(gap)), mixer.constraints()
    shifted = [each for start in starts[:2] for each in telescoped(mixer, start)]
    return mixer.mixed([*shifted, *starts], constraints)


def _has_other_sums(claim: Term, like: Bind, index: Term) -> bool:
    if index in claim.free:
        return any(index in total.free for total in sums_in(claim))
    return any(total.domain is not like.domain for total in sums_in(claim))


def _carried_out(mixer: Mixer, goal: Term, combination: Combination, prover: Prover) -> Theorem | None:
    context, domain = mixer.facts.context, mixer.like.domain
    inner, index = context.inside(mixer.like)
    term, (rest, *signs) = context.normal(mixer.term(combination, index)), mixer.claims(combination)
    strict = goal is lt(*goal.parts)
    if strict and likely(context, stronger := lt(*rest.parts)):
        rest, strict = stronger, False
    with context.trying(0.9):
        if not (each := (strict and prover(inner, lt(0, term))) or prover(inner, le(0, term))):
            return None
        known = filter(None, (prover(context, claim) for claim in (rest, *signs)))
        theorem = directly(context.knowing(summed(each, index, domain, False), *combination.lemmas, *known), goal)
        if not theorem or context.normal(each.conclusion) is TRUE:
            return theorem
        return explained(theorem, summing_line(inner, each.conclusion, index, domain))
    return None
