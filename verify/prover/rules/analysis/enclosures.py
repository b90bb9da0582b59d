"""Numerical bounds on a total with no variable: Arb's on a finite part, and a proved majorant on each tail."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from verify.kernel import integrals
from verify.kernel.numerics import enclosure
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.analysis import ends
from verify.language.logic import body_at, conj, conjuncts, le
from verify.language.terms import ONE, Bind, Num, Term, app
from verify.prover.inference import as_binder, needed
from verify.prover.rules.analysis.closed_forms import closed_form, like
from verify.prover.rules.analysis.comparison import totals_in
from verify.prover.rules.analysis.convergence import convergent
from verify.prover.rules.analysis.work import Work

_CUTS = (12, 400)  # how far out a tail starts
_SIZES = [Num(Fraction(1, 10**digits)) for digits in (6, 3, 2, 1, 0)] + [Num(4), Num(100)]  # of a majorant
_BITS = 40


def by_enclosures(work: Work, goal: Term) -> Theorem | None:
    totals = [total for total in totals_in(goal) if not total.free]

    def cut_at(distance: int) -> Theorem | None:
        bounds = [bound for total in totals for bound in _bounds(work, total, distance)]
        return work.context.deduce(goal, *bounds, level=1)

    found = work.first(cut_at, _CUTS if totals else ())
    return found and explained(found, "by rigorous numerical bounds")


def _bounds(work: Work, total: Bind, distance: int) -> list[Theorem]:
    low, high = ends(total.domain)
    if known := closed_form(work, total):
        return [known]
    if low and high:
        return [work.using(needed(integrals.enclosed(total)))]
    middle = low + distance if low else high - distance if high else Num(0)
    whole = work.using(integrals.divided(total, work.context.normal(middle)))
    have_values, equation = conjuncts(whole.conclusion)[-1].parts
    early, late = map(as_binder, equation.parts[1].parts)
    theorems = [tautology(conj(have_values, equation), whole, needed(convergent(work, total)))]
    if not (low or high):
        return [*theorems, *_bounds(work, early, distance), *_bounds(work, late, distance)]
    near, tail = (early, late) if low else (late, early)
    theorems += [needed(enclosure(near, _BITS))] if total.op == "series" else _bounds(work, near, distance)
    return theorems + (work.first(partial(_tail, work, tail, middle, theorems[0]), _SIZES) or [])


def _tail(work: Work, tail: Bind, start: Term, converges: Theorem, size: Term) -> list[Theorem] | None:
    x = work.context.fresh(tail.var)
    majorant = like(tail, x, size / (x * (x + 1)) if tail.op == "series" else size / x**2)
    for point in (start, 3 * start, 100 * start):
        if work.seems(le(app("abs", body_at(tail, point)), body_at(majorant, point))) is False:
            return None
    value = needed(closed_form(work, majorant))
    rules = (integrals.positive(((ONE, majorant), (Num(sign), tail))) for sign in (1, -1))
    return [value, *(work.using(rule, value, converges) for rule in rules)]
