"""Tangents and chords of a random term, whose means are Jensen's inequality and its converse."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from verify.kernel.calculus import slope
from verify.kernel.outcomes import mean
from verify.kernel.theorems import Refused
from verify.language.logic import le
from verify.language.sorts import is_number
from verify.language.terms import ZERO, Term, Var, is_call, substitute
from verify.prover.monomials import transcendentals
from verify.prover.rules.probability import markov
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import closed_parts, samples, varies

HOLE = Var("#hole")


def tangents(ledger: Ledger) -> None:
    for feature in markov.features_of(ledger):
        for core, shape in _as_function(ledger, feature):
            with suppress(Refused):
                middle = {HOLE: mean(core)}
                line = substitute(shape, middle) + substitute(slope(shape, HOLE).derivative, middle) * (
                    core - mean(core)
                )
                _either_way(ledger, feature - line, f"by Jensen's inequality for {feature}")


def _as_function(ledger: Ledger, feature: Term) -> Iterator[tuple[Term, Term]]:
    """Each way to see a term as a function of a part whose mean matters, with that part as `HOLE`."""
    seen = {ledger.context.normal(feature)}
    for core in closed_parts(feature):
        if varies(core) and is_number(core) and core.parts and (normal := ledger.context.normal(core)) not in seen:
            shape = substitute(feature, {core: HOLE})
            if (not varies(shape) or samples(core) and core in markov.values(ledger, feature)) and ledger.knows(core):
                seen.add(normal)
                yield core, shape


def branches(ledger: Ledger) -> None:
    """`abs`, `max` and `min` have their branches for tangents."""
    for feature in markov.features_of(ledger):
        if is_call(feature, "abs", "max", "min"):
            side = -1 if feature.op == "min" else 1
            for branch in feature.args if len(feature.args) > 1 else (feature.args[0], -feature.args[0]):
                ledger.bound(side * (feature - branch), f"compare {feature} with {branch}")


def chords(ledger: Ledger) -> None:
    for feature in markov.features_of(ledger):
        for value in markov.values(ledger, feature)[:1]:
            shape = substitute(ledger.context.normal(feature), {value: HOLE})
            if varies(shape):
                continue
            for a, b in combinations(markov.ends(ledger, value), 2):
                low, high = (substitute(shape, {HOLE: end}) for end in (a, b))
                gap = (b - value) * low + (value - a) * high - (b - a) * feature
                why = f"bound {feature} by its chord from {a} to {b}"
                if not (
                    transcendentals(ledger.context, shape) and _by_tangents(ledger, shape, value, (a, b), gap, why)
                ):
                    _either_way(ledger, gap, why)


def _by_tangents(ledger: Ledger, shape: Term, value: Term, ends: tuple[Term, Term], gap: Term, why: str) -> bool:
    """A chord lies on one side of a curve if both its ends lie on that side of each tangent."""
    with suppress(Refused):
        height, rise = (substitute(each, {HOLE: value}) for each in (shape, slope(shape, HOLE).derivative))
        above = [substitute(shape, {HOLE: end}) - height - rise * (end - value) for end in ends]
        for side, sign in product((1, -1), repeat=2):
            tangents = [theorem for each in above if (theorem := ledger.pointwise(le(0, side * each)))]
            goal = le(0, sign * gap)
            if len(tangents) == 2 and (theorem := ledger.drawn(goal).deduce(goal, tangents, 1)):
                ledger.learn(theorem, why)
                return True
    return False


def parabolas(ledger: Ledger) -> None:
    """Parabolas that touch a term at 0: Taylor's, one twice as steep, and those that meet it at an end."""
    for feature in markov.features_of(ledger):
        for value in markov.values(ledger, feature)[:1]:
            shape = substitute(ledger.context.normal(feature), {value: HOLE})
            if varies(shape) or not transcendentals(ledger.context, shape) or not ledger.knows(value**2):
                continue
            with suppress(Refused):
                first = slope(shape, HOLE).derivative
                height, rise, bend = (
                    substitute(each, {HOLE: ZERO}) for each in (shape, first, slope(first, HOLE).derivative)
                )
                chords = (
                    (substitute(shape, {HOLE: end}) - height - rise * end) / end**2
                    for end in markov.ends(ledger, value)
                )
                for curvature in bend / 2, bend, *chords:
                    parabola = ledger.context.normal(height + rise * value + curvature * value**2)
                    _either_way(ledger, feature - parabola, f"compare {feature} with {parabola}")


def _either_way(ledger: Ledger, gap: Term, why: str) -> None:
    if varies(ledger.context.normal(gap)):
        for signed in (gap, -gap):
            ledger.bound(signed, why)
