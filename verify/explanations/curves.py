"""What a reader is told of tangent lines, of taking logarithms or squares, and of derivatives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import sympy

from verify.explanations.certificates import certificate
from verify.explanations.ingredients import Arguer, Found, Ingredient, lemma_of, said, silently, subjects_in
from verify.explanations.landmarks import Landmark, Trail, landmarks
from verify.explanations.notation import expanded, outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import Curve, Move, Reason
from verify.kernel.calculus import slope
from verify.kernel.lowering import plain
from verify.language.functions import exp, log
from verify.language.logic import comparison, conj, disj, eq, implies, le, lt
from verify.language.terms import (
    ONE,
    ZERO,
    App,
    Term,
    Unsupported,
    Var,
    app,
    is_call,
    substitute,
)
from verify.symbolic import Untranslatable

_U = Var("u")

# Exponentials and logarithms


def of_law(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    name, *arguments = landmark.trail.arguments
    if name not in ("log_tangent", "log_monotone"):
        yield from silently(setting, goal, landmark)
        return
    notation = setting.notation
    a, b = (notation.tidy(notation.lifted(each)) for each in arguments)
    if not setting.has(a + b):
        return
    if name == "log_tangent":
        yield from usual_tangents(setting, goal)
        ratio, inverse = notation.tidy(a / b), notation.tidy(b / a)
        if is_call(ratio, "exp") or is_call(ratio, "pow") and ratio.args[1].free:
            u = notation.shortest(notation.expansion(log(ratio)))
            tangent = _above_tangent(setting, ratio, u)
        elif notation.length(inverse) < notation.length(ratio):
            tangent = _above_hyperbola(setting, u := inverse)
        else:
            tangent = _below_tangent(setting, u := ratio)
        reason = Reason("since {} at {}", (*tangent.reason.terms, eq(_U, u)))
        yield replace(tangent, lowered=conj(tangent.lowered, landmark.trail.formula), reason=reason, rank=2)
        return
    if ONE in (a, b):
        yield Ingredient(None, landmark.trail.formula, rank=0)
        return
    arguments, values, function = [a, b], [log(a), log(b)], "logarithm"
    if any(is_call(side, "exp") for side in (a, b)):
        arguments, values, function = (
            [notation.shortest(notation.expansion(each)) for each in values],
            [a, b],
            "exponential",
        )
    if order := next((op for op in ("lt", "le", "gt", "ge") if setting.shows(app(op, *arguments))), None):
        why = Reason(f"since {{}} and the {function} is increasing", (app(order, *arguments),))
        formula = app(order, *values)
    else:
        why = Reason(f"since the {function} is increasing")
        formula = app("ge", (arguments[0] - arguments[1]) * (values[0] - values[1]), 0)
    yield Ingredient(formula, conj(plain(formula), landmark.trail.formula), why, rank=1 if order else 3)


def usual_tangents(setting: Backdrop, goal: Term) -> Found:
    """A reader expects these at the goal's own terms, so they are tried before the way that the prover came upon."""
    parts = list(outer_terms(goal))
    for part in parts:
        match part:
            case App("log", (u,)):
                yield _below_tangent(setting, u)
                yield _above_hyperbola(setting, u)
            case App("exp", (u,)):
                yield _above_tangent(setting, part, u)
                if setting.shows(lt(u, 1)):
                    bound = setting.notation.tidy(1 / (1 - u))
                    yield lemma_of(le(part, bound), Reason("since {} for {}", (le(exp(_U), 1 / (1 - _U)), lt(_U, 1))))
            case App("pow", (base, power)) if power.free and base.free:
                others = (each.args[0] for each in parts if is_call(each, "pow") and each.args[1].free)
                for anchor in dict.fromkeys([ONE, *others]):
                    yield from _tangent_of_power(setting, base, power, anchor)


def _tangent_of_power(setting: Backdrop, base: Term, power: Term, anchor: Term) -> Found:
    if anchor is base or not setting.shows(conj(le(0, base), lt(0, anchor))):
        return
    is_convex = setting.shows(disj(le(1, power), conj(le(power, 0), lt(0, base))))
    if not is_convex and not setting.shows(conj(le(0, power), le(power, 1))):
        return
    tidy = setting.notation.tidy
    if anchor is ONE:
        line, reason = tidy(1 + power * tidy(base - 1)), Reason("by Bernoulli's inequality")
    else:
        line = anchor**power + tidy(power * tidy(base - anchor) * anchor ** tidy(power - 1))
        side = "convex and lies above" if is_convex else "concave and lies below"
        reason = Reason(f"since {{}} is {side} its tangent at {{}}", (_U**power, eq(_U, anchor)))
    yield lemma_of(app("ge" if is_convex else "le", base**power, line), reason)


def _below_tangent(setting: Backdrop, u: Term) -> Ingredient:
    return lemma_of(le(log(u), setting.notation.tidy(u - 1)), Reason("since {}", (le(log(_U), _U - 1),)))


def _above_hyperbola(setting: Backdrop, u: Term) -> Ingredient:
    return lemma_of(
        app("ge", log(u), setting.notation.tidy(1 - 1 / u)), Reason("since {}", (app("ge", log(_U), 1 - 1 / _U),))
    )


def _above_tangent(setting: Backdrop, power: Term, u: Term) -> Ingredient:
    return lemma_of(app("ge", power, setting.notation.tidy(1 + u)), Reason("since {}", (app("ge", exp(_U), 1 + _U),)))


# Reductions of one inequality to another


def of_reduction(
    inner: Callable[[Backdrop, Trail], Term], words: str, setting: Backdrop, goal: Term, landmark: Landmark
) -> Found:
    def preparation(argued: Arguer) -> Sequence[Move]:
        simpler = inner(setting, landmark.trail)
        return argued(setting, simpler, landmark.trail).stating(simpler)

    formula = said(setting, landmark.trail.formula, subjects_in(goal))
    yield Ingredient(formula, landmark.trail.formula, Reason(words), preparation, is_reduction=True)


def between_logarithms(setting: Backdrop, trail: Trail) -> Term:
    notation = setting.notation
    law = next(
        each.trail
        for each in landmarks(trail, setting.name_in, inside=True)
        if each.kind == "law" and each.trail.arguments[0] == "log_monotone"
    )
    large, small = (notation.expansion(notation.lifted(each)) for each in law.arguments[1:])
    gap = expanded(sympy.log(sympy.factor(large / small)))
    return app("lt" if is_call(trail.formula, "lt") else "le", *notation.sides(gap))


def between_squares(setting: Backdrop, trail: Trail) -> Term:
    notation, op = setting.notation, "lt" if is_call(trail.formula, "lt") else "le"
    large, small = (notation.tidy(notation.lifted(each)) for each in trail.formula.parts[1].parts)
    return app(op, *(notation.shortest(notation.expr(side) ** 2) for side in (small, large)))


# Calculus


class _Passage(NamedTuple):
    """A use of the mean value theorem on a curve, between an anchor and the variable of the goal."""

    curve: Term
    var: Var  # of the curve
    end: Term
    anchor: Term
    op: str  # `ge` if the end is to the right of the anchor, or else `le`


def _passages(setting: Backdrop, trail: Trail) -> Iterator[_Passage]:
    """Those whose curve is the theorem's own gap."""
    for each in landmarks(trail, setting.name_in, inside=True):
        if each.kind == "mean_value":
            curve, var, low, high = each.trail.theorem.inference.arguments
            for end, anchor, op in ((high, low, "ge"), (low, high, "le")):
                if substitute(curve, {var: end}) is trail.theorem.conclusion.parts[1]:
                    yield _Passage(curve, var, end, anchor, op)


def of_derivative(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    notation, trail = setting.notation, landmark.trail
    if not (passages := list(_passages(setting, trail))):
        return
    curve, var, end, first, _ = passages[0]
    x, anchor = (notation.tidy(notation.lifted(trail.read(each))) for each in (end, first))
    values = [
        notation.lifted(trail.read(substitute(term, {var: at})))
        for term, at in ((curve, end), (curve, first), (slope(curve, var).derivative, end))
    ]
    scale = _scale(setting, goal, values[0])
    gap, start, rate = (notation.tidy(scale * value) for value in values)
    ops = list(dict.fromkeys(passage.op for passage in passages))
    ops = next(([op] for op in ops if setting.shows(app(op, x, anchor))), ops if ops[1:] else [])
    if not ops:  # the other side of the anchor is shown in another way
        return
    beyond = [app({"ge": "gt", "le": "lt"}[op], x, anchor) for op in ops]
    factored = certificate(setting.assuming(beyond[0]), app(ops[0], rate, 0))
    if factored and notation.length(factored.links[0].term) <= 1.3 * notation.length(rate):
        rate = factored.links[0].term
    named = Curve(x, gap, rate)

    def preparation(argued: Arguer) -> Sequence[Move]:
        steps: list[Move] = [named]
        inner = replace(setting, point=x)
        for op, side in zip(ops, beyond):
            sign: Term = app(op, rate, 0)
            if not (factored and rate is factored.links[0].term or inner.assuming(side).is_routine(sign)):
                sign = implies(side, sign) if ops[1:] else sign
                steps += argued(inner, sign, trail).stating(sign)
        if start.free and not setting.is_linear(sign := app("ge", start, 0)):
            steps += argued(inner, sign, trail).stating(sign)
        return steps

    value = eq(named.at(anchor), 0) if start is ZERO else app("ge", named.at(anchor), 0)
    if ops[1:]:
        reason = Reason("since {} and {} has the sign of {}", (value, named.at(x, "'"), notation.tidy(x - anchor)))
    else:
        reason = Reason("since {} and {} for {}", (value, app(ops[0], named.at(x, "'"), 0), app(ops[0], x, anchor)))
    yield Ingredient(
        said(setting, trail.formula, subjects_in(goal)), trail.formula, reason, preparation, is_reduction=True
    )


def is_straight(setting: Backdrop, landmark: Landmark) -> bool:
    """Nobody differentiates a linear function. What is needed at its anchor is told instead."""
    if landmark.kind != "derivative":
        return False
    with suppress(Unsupported, Untranslatable):
        for curve, var, *_ in _passages(setting, landmark.trail):
            rate = setting.notation.tidy(setting.notation.lifted(slope(curve, var).derivative))
            return var.name not in {each.name for each in rate.free}
    return False


def _scale(setting: Backdrop, goal: Term, curve: Term) -> Term:
    """What makes it the gap of the goal, if a number does."""
    if sides := comparison(goal):
        ratio = (setting.notation.gap(*sides[1:]) / setting.notation.expansion(curve)).factor()
        if ratio.is_Rational and ratio > 0:
            return setting.notation.term(ratio)
    return ONE


def of_concavity(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    notation, trail = setting.notation, landmark.trail
    match list(_passages(setting, trail)):
        case _Passage(curve, var, x, low), _Passage(anchor=high):
            terms = (trail.theorem.conclusion.parts[1], x, low, high)
            shown = tuple(notation.tidy(notation.lifted(trail.read(term))) for term in terms)
            bend = trail.read(substitute(slope(slope(curve, var).derivative, var).derivative, {var: x}))
            shape = "is concave in {}"
            if setting.grounds(le(bend, 0)) is None:
                shape = "has no interior minimum in {}, by the sign of its derivative,"
            formula = said(setting, trail.formula, subjects_in(goal))
            reason = Reason(f"since {{}} {shape} and is nonnegative at {{}} and at {{}}", shown)
            yield Ingredient(formula, trail.formula, reason, is_reduction=True)
