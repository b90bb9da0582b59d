"""A goal seen as a function of one of its atoms, and the mean value theorem along it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from verify.evaluate.batch_numbers import Array
from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, congruence, release
from verify.kernel.calculus import Slope, mean_value, slope
from verify.kernel.signs import sign_formulas
from verify.kernel.theorems import Refused, Theorem, discharge, tautology
from verify.language.functions import same_sign
from verify.language.logic import conj, eq, implies, lt, ne
from verify.language.sorts import is_number
from verify.language.terms import TRUE, App, Bind, Term, Var, app, is_call, substitute
from verify.prover import solver
from verify.prover.context import Context, parts
from verify.prover.display import with_powers
from verify.prover.inference import apart, at_level
from verify.prover.monomials import gaps, mentions, roots
from verify.prover.numerical import DOUBT, TrialPoints
from verify.prover.rules.reals import equivalents
from verify.prover.rules.reals.equivalents import Equivalent

T = Var("'t")  # stands for the atom that varies; no user can name it
WAYPOINTS = (0.55, 0.02, 0.97, 0.25, 0.8)


@dataclass(frozen=True)
class Curve:
    form: Equivalent
    x: Term
    f: Term  # of T

    @cached_property
    def slope(self) -> Slope:
        return slope(self.f, T)

    def at(self, value: Term) -> Term:
        return substitute(self.f, {T: value})

    def slope_at(self, value: Term) -> Term:
        return substitute(self.slope.derivative, {T: value})

    def breaks(self, cases: TrialPoints, at: Array, inside: bool) -> Array:
        """In which cases the curve is not continuous at the given places, or, inside an interval, not smooth."""
        margins = cases.margins(conj(self.slope.continuous, self.slope.smooth if inside else TRUE), {T: at})
        return margins < (0 if (margins < 0).mean() > 0.3 else -DOUBT)  # a few ties are a matter of rounding

    def conclude(self, context: Context, theorem: Theorem) -> Theorem | None:
        """The goal, from the sign of the curve at x."""
        restated = context.restated(self.form.goal, theorem)
        return restated and self.form.lift(restated)


def curves(context: Context, goal: Term) -> Iterator[Curve]:
    stated = equivalents.as_stated(context, goal)
    if not stated or stated.op == "eq":
        return
    lighter = equivalents.without_factors(context, stated) or stated
    first = [form for form in (equivalents.in_logarithms(context, lighter), lighter, stated) if form]
    for x in varying(context, goal):
        more = [f for form in first for f in equivalents.isolations(context, form, lambda term: mentions(term, x))]  # noqa: B023
        for form in {form.gap: form for form in first + more if mentions(form.gap, x)}.values():
            if any(is_call(atom, "abs") and mentions(atom, x) for atom in context.atoms(form.gap)):
                continue  # its corner calls for a case split
            curve = Curve(form, x, substitute(with_powers(context, form.gap), {x: T}))
            with suppress(Refused):
                if curve.slope:
                    yield curve


def varying(context: Context, goal: Term) -> list[Term]:
    """The atoms of a goal that are not smooth functions of others."""
    rough = ("index", "floor", "ceil", "factorial", "binomial", "min", "max")
    atoms = [atom for atom in context.atoms(goal) if atom.free and is_number(atom)]
    return [atom for atom in atoms if isinstance(atom, Var | Bind) or is_call(atom, *rough)]


def bounds(context: Context, goal: Term, x: Term) -> list[Term]:
    """The values of x at which a fact about it is tight."""
    facts = [*solver.connected(context, goal), *context.described(x)]
    found = [root for fact in facts for poly in gaps(context, fact.conclusion) for root in roots(context, poly, x)]
    return [root for root in dict.fromkeys(found) if not mentions(root, x)]


class MeanValuePoint:
    """A point between `low` and `high`, at which the slope has the sign of the curve's change."""

    def __init__(self, context: Context, curve: Curve, low: Term, high: Term) -> None:
        self._rule = mean_value(curve.f, T, low, high)
        self._regular, rest = self._rule.conclusion.parts
        somewhere = rest.parts[1]
        assert isinstance(somewhere, Bind)
        self._somewhere = somewhere
        self.order = lt(low, high)
        self.point = context.fresh(Var(curve.x.name if isinstance(curve.x, Var) else "u"))
        self.between = allowed(somewhere, self.point)
        self.change, self.slope = curve.at(high) - curve.at(low), curve.slope_at(self.point)
        self.known = conj(self.between, same_sign(self.change, self.slope))

    def closed(self, context: Context, theorem: Theorem) -> Theorem | None:
        """From `known implies c`, where c does not speak of the point, to `order implies c`."""
        regular = apart(context, self._regular, at_level(1))
        goal = implies(self.order, theorem.conclusion.parts[1])
        steps = [theorem, self._rule, choose(self._somewhere, self.point)]
        return regular and release(tautology(goal, regular, *steps), self._somewhere, self.point)


def carried(
    context: Context, curve: Curve, passages: Sequence[MeanValuePoint], likely: Callable[[Term], bool], *more: Theorem
) -> Context:
    """The facts without x, and those about x that hold at the passages' points too. `likely` tries one of T."""
    x, inner = curve.x, context.assuming(*(passage.between for passage in passages))
    facts = [part for fact in inner.facts for part in parts(inner.normalised(fact))]
    kept = [*more, *(fact for fact in facts if not mentions(fact.conclusion, x))]
    described = [part for fact in context.described(x) for part in parts(context.normalised(fact))]
    for fact in context.normal_facts + described:
        general = substitute(fact.conclusion, {x: T})
        if T in general.free and is_call(general, "lt", "le", "not") and likely(general):
            moved = (inner.deduce(substitute(general, {T: passage.point})) for passage in passages)
            kept += filter(None, moved)
    for atom in varying(context, curve.form.goal):
        sign = sign_formulas(atom).get(context.algebra.sign(atom))
        if sign and not mentions(atom, x) and (known := context.deduce(sign)):
            kept.append(known)
    return context.only(kept)


def at_anchor(context: Context, curve: Curve, anchor: Term, there: Theorem) -> Theorem | None:
    """`x == anchor implies` the curve's sign at x, given its sign at the anchor, which may be the weaker one."""
    wanted, same = app(curve.form.op, 0, curve.at(curve.x)), eq(curve.x, anchor)
    if is_call(there.conclusion, curve.form.op):
        reason = [there, congruence(app(curve.form.op, 0, curve.f), {T: (curve.x, anchor)})]
    elif apart_ := context.prove(ne(curve.x, anchor), 1):
        reason = [apart_]
    else:
        theorem = context.assuming(same).prove(wanted, 1)
        return theorem and discharge(theorem, same)
    return tautology(App("implies", (same, wanted)), *reason)


def along(start: Array, end: Array) -> Iterator[Array]:
    with np.errstate(all="ignore"):
        return iter([start + share * (end - start) for share in WAYPOINTS])
