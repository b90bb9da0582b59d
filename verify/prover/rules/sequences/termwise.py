"""Comparing sums term by term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TypeAlias

from verify.kernel.theorems import Theorem, explained
from verify.language.logic import le, lt
from verify.language.terms import TRUE, Bind, Term, app
from verify.prover.indices import has_triangle, sums_in
from verify.prover.rules.sequences.accounts import summing_line
from verify.prover.rules.sequences.combinations import Combination, Mixer
from verify.prover.rules.sequences.ground import directly, ground, likely
from verify.prover.rules.sequences.layouts import Layout, layouts
from verify.prover.rules.sequences.scope import Scope
from verify.prover.rules.sequences.summation import summed
from verify.prover.rules.sequences.telescopes import telescoped

Prover: TypeAlias = Callable[[Scope, Term], Theorem | None]

LARGEST = 500  # nodes in a term
MOST_SCREENED, MOST_TRIED = 160, 4


def term_by_term(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    return _in_layouts(scope, goal, 1 if has_triangle(scope.normal(goal)) else depth)


def across_triangles(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """The same for sums of partial sums, which are swapped or opened too. Induction is mostly quicker."""
    return _in_layouts(scope, goal, depth) if has_triangle(scope.normal(goal)) else None


def _in_layouts(scope: Scope, goal: Term, depth: int, thoroughly: bool = True) -> Theorem | None:
    """Numbers cannot screen a claim that has other sums in it. Such claims are first tried term by term alone."""
    stated = scope.gap(goal)
    if not stated or stated[0] == "eq":
        return None

    def attempt(layout: Layout, mixer: Mixer, combination: Combination, prover: Prover) -> Theorem | None:
        theorem = _carried_out(mixer, app(stated[0], 0, layout.gap), combination, prover)
        if not theorem or not layout.equations:
            return scope.restated(goal, theorem)
        whole = directly(scope.knowing(theorem, *layout.equations), goal)
        return whole and explained(whole, layout.account)

    postponed = []
    for layout in layouts(scope, stated[1].term, depth > 1):
        mixer = Mixer(ground(scope, app(stated[0], 0, layout.gap)), layout.like)
        for place, (combination, nested) in enumerate(_promising(mixer, layout.gap, depth)):
            if theorem := attempt(
                layout, mixer, combination, partial(_termwise_alone, depth - 1) if nested else directly
            ):
                return theorem
            postponed += [(place, layout, mixer, combination)] * (nested and thoroughly)
    for _, layout, mixer, combination in sorted(postponed, key=lambda row: row[0])[:MOST_TRIED]:
        if theorem := attempt(layout, mixer, combination, lambda scope, claim: scope.prove(claim, depth - 1)):
            return theorem
    return None


def _promising(mixer: Mixer, gap: Term, depth: int) -> Iterator[tuple[Combination, bool]]:
    """The combinations that numbers do not rule out, and whether each has other sums in it."""
    scope, tried = mixer.facts.scope, 0
    inner, index = scope.inside(mixer.like)
    for combination in islice(_candidates(mixer, gap), MOST_SCREENED):
        scope.session.budget.check()
        if mixer.term(combination, index).size > LARGEST:
            continue
        parts = [
            *((scope, claim) for claim in mixer.claims(combination)),
            (inner, le(0, mixer.term(combination, index))),
        ]
        deep = [depth > 1 and _has_other_sums(scope.normal(claim), mixer.like, index) for _, claim in parts]
        if combination.coefficients and all(nested or likely(*part) for nested, part in zip(deep, parts)):
            yield combination, any(deep)
            if (tried := tried + (1 if any(deep) else 2)) >= 2 * MOST_TRIED:
                return


def _termwise_alone(depth: int, scope: Scope, claim: Term) -> Theorem | None:
    return (directly(scope, claim) if likely(scope, claim) else None) or _in_layouts(scope, claim, depth, False)


def _candidates(mixer: Mixer, gap: Term) -> Iterator[Combination]:
    starts, constraints = list(mixer.linearised(gap)), mixer.constraints()
    shifted = [each for start in starts[:2] for each in telescoped(mixer, start)]
    return mixer.mixed([*shifted, *starts], constraints)


def _has_other_sums(claim: Term, like: Bind, index: Term) -> bool:
    if index in claim.free:
        return any(index in total.free for total in sums_in(claim))
    return any(total.domain is not like.domain for total in sums_in(claim))


def _carried_out(mixer: Mixer, goal: Term, combination: Combination, prover: Prover) -> Theorem | None:
    scope, domain = mixer.facts.scope, mixer.like.domain
    inner, index = scope.inside(mixer.like)
    term, (rest, *signs) = scope.normal(mixer.term(combination, index)), mixer.claims(combination)
    strict = goal is lt(*goal.parts)
    if strict and likely(scope, stronger := lt(*rest.parts)):
        rest, strict = stronger, False
    with scope.trying(0.9):
        if not (each := (strict and prover(inner, lt(0, term))) or prover(inner, le(0, term))):
            return None
        known = filter(None, (prover(scope, claim) for claim in (rest, *signs)))
        theorem = directly(scope.knowing(summed(each, index, domain, False), *combination.lemmas, *known), goal)
        if not theorem or scope.normal(each.conclusion) is TRUE:
            return theorem
        return explained(theorem, summing_line(inner, each.conclusion, index, domain))
    return None
