"""What a reader is told of tangent lines, of taking logarithms or squares, and of derivatives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.explanations.certificates import certificate
from verify.explanations.ingredients import Arguer, Found, Ingredient, lemma_of, said, silently, subjects_in
from verify.explanations.landmarks import Landmark, Trail, landmarks
from verify.explanations.notation import by_sign, outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import LEAP, Move, Reason
from verify.kernel.calculus import slope
from verify.kernel.lowering import plain
from verify.language.functions import exp, log
from verify.language.logic import comparison, conj, eq, implies, le
from verify.language.terms import (
    ONE,
    ZERO,
    App,
    Term,
    Var,
    app,
    is_call,
    substitute,
)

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
        yield from _usual_tangents(setting, goal)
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


def _usual_tangents(setting: Backdrop, goal: Term) -> Found:
    """A reader expects these at the goal's own terms, so they are offered before those that the prover came upon."""
    for part in outer_terms(goal):
        match part:
            case App("log", (u,)):
                yield _below_tangent(setting, u)
                yield _above_hyperbola(setting, u)
            case App("exp", (u,)):
                yield _above_tangent(setting, part, u)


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
    large, small = (notation.expansion(log(notation.lifted(each))) for each in law.arguments[1:])
    return app("lt" if is_call(trail.formula, "lt") else "le", *map(notation.spelt, by_sign(large - small)))


def between_squares(setting: Backdrop, trail: Trail) -> Term:
    op, gap = "lt" if is_call(trail.formula, "lt") else "le", trail.formula.parts[1]
    large, small = (setting.notation.tidy(setting.notation.lifted(each)) for each in gap.parts)
    return app(op, small**2, large**2)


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
    subject, scale = _as_subject(setting, goal, values[0])
    gap, start, rate = (notation.tidy(scale * value) for value in values)
    factored = certificate(setting, le(0, rate))
    if factored and notation.length(factored.links[0].term) <= notation.length(rate):
        rate = factored.links[0].term

    signs: list[Term] = []
    for op in (passage.op for passage in passages):
        if setting.shows(app(op, x, anchor)):
            signs.append(app(op, rate, 0))
        elif passages[1:]:
            signs.append(implies(app({"ge": "gt", "le": "lt"}[op], x, anchor), app(op, rate, 0)))
        else:  # the other side of the anchor is shown in another way
            return

    def preparation(argued: Arguer) -> Sequence[Move]:
        steps: list[Move] = []
        for sign in [*signs, app("ge", start, 0)] if start.free else signs:
            argument = argued(replace(setting, point=x), sign, trail)
            if argument.steps or argument.reason == LEAP or not setting.is_routine(sign):
                steps += argument.stating(sign)
        return steps

    value = "vanishes" if start is ZERO else "is nonnegative"
    course, slopes = ("{} has the sign of {}", [rate, notation.tidy(x - anchor)]) if signs[1:] else ("is {}", signs)
    terms = [eq(x, anchor), *slopes] if subject else [gap, eq(x, anchor), *slopes]
    reason = Reason(f"since {subject or '{}'} {value} at {{}} and its derivative {course}", tuple(terms))
    yield Ingredient(
        said(setting, trail.formula, subjects_in(goal)), trail.formula, reason, preparation, is_reduction=True
    )


def _as_subject(setting: Backdrop, goal: Term, gap: Term) -> tuple[str, Term]:
    """Words for the curve, if a multiple of it is the gap of the goal, and that multiple."""
    if sides := comparison(goal):
        _, small, large = sides
        words = "the left side" if small is ZERO and goal.parts[1] is ZERO else "the larger side less the smaller"
        ratio = (setting.notation.gap(small, large) / setting.notation.expansion(gap)).factor()
        if ratio.is_Rational and ratio > 0:
            return words, setting.notation.term(ratio)
        if setting.shows(eq(large - small, gap)):
            return words, ONE
    return "", ONE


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
            reason = Reason(f"since {{}} {shape} and is nonnegative at {{}} and at {{}}", shown)
            yield Ingredient(said(setting, trail.formula, subjects_in(goal)), trail.formula, reason, is_reduction=True)
