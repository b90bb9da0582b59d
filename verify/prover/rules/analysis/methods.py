"""The one way in: from the form of a goal to the methods that fit it."""

from __future__ import annotations

from functools import partial

from verify.kernel.binders import congruence
from verify.kernel.theorems import Theorem, tautology
from verify.language.analysis import TOTALS, is_bounded
from verify.language.logic import comparison, le, lt
from verify.language.terms import TRUE, App, Bind, Num, Term, Var, is_binder, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.inference import needed
from verify.prover.numerical import plausible
from verify.prover.rules.analysis import closed_forms, convergence, suprema
from verify.prover.rules.analysis.comparison import by_bodies, by_products, totals_in
from verify.prover.rules.analysis.enclosures import by_enclosures
from verify.prover.rules.analysis.work import Work, outer
from verify.prover.strategy import OnlyWay

VALUES = (*TOTALS, "sup")
ANALYTIC = (*VALUES, *TOTALS.values(), "almost_all", "any")


def by_analysis(context: Context, goal: Term, level: int) -> Theorem | None:
    """Its subgoals have no integral, series or supremum, or one less. So it may ask for them a level higher."""
    work = context.recall((Work, level), lambda: Work(context, level + 1))
    if is_binder(goal, *TOTALS.values()):
        return convergence.convergent(work, convergence.total_of(goal))
    if is_binder(goal, "almost_all"):
        return convergence.almost_everywhere(work, goal)
    if is_call(goal, "not") and is_binder(goal.args[0], *TOTALS.values()):
        return convergence.divergent(work, convergence.total_of(goal.args[0]))
    if is_call(goal, "not") and (supremum := suprema.supremum_of(goal.args[0])):
        return context.restated(goal, suprema.without_bound(work, supremum))
    if supremum := suprema.supremum_of(goal):
        found = suprema.bounded(work, supremum)
        return found and context.restated(goal, tautology(is_bounded(supremum), found))
    if is_binder(goal, "any") and goal.body is TRUE:
        return suprema.inhabited(work, goal)
    if not outer(VALUES, goal):
        return _from_facts(work, goal)
    has_suprema = bool(outer(("sup",), goal))
    ways = [_with_a_margin, suprema.by_bounds, _by_values, _by_parts, suprema.at_zeros] if has_suprema else _OF_TOTALS
    return work.first(lambda way: way(work, goal), ways, 0.85)


def in_closed_form(context: Context, term: Term) -> Term:
    work = Work(context, 2)
    return substitute(
        term, {each: closed_forms.value_of(needed(_closed_form(work, each))) for each in outer(VALUES, term)}
    )


def _closed_form(work: Work, binder: Bind) -> Theorem | None:
    method = suprema.closed_form if binder.op == "sup" else closed_forms.closed_form
    return work.one_of(partial(method, work, binder), share=0.9)


def _by_values(work: Work, goal: Term) -> Theorem | None:
    """With closed forms in place of those that have one."""
    values = {binder: found for binder in outer(VALUES, goal) if (found := _closed_form(work, binder))}
    if not values:
        return None
    holes = {binder: Var(f"value {place}") for place, binder in enumerate(values)}
    pairs = {holes[binder]: (binder, closed_forms.value_of(found)) for binder, found in values.items()}
    template = substitute(goal, holes)
    closed = substitute(template, {hole: value for hole, (_, value) in pairs.items()})
    if not outer(VALUES, closed) and not plausible(work.context, closed):
        raise OnlyWay
    plain = work.show(closed)
    return tautology(goal, congruence(template, pairs), plain, *values.values())


def _by_parts(work: Work, goal: Term) -> Theorem | None:
    """An equation as two inequalities, and an absolute value by cases."""
    match comparison(goal):
        case "eq", a, b:
            return work.follows(goal, work.show(le(a, b)), work.show(le(b, a)))
        case "ne", a, b:
            return work.first(lambda sides: work.follows(goal, work.show(lt(*sides))), [(a, b), (b, a)], 0.6)
        case "le" | "lt" as order, low, high if is_call(low, "abs"):
            sides = (work.show(App(order, (each, high))) for each in (low.args[0], -low.args[0]))
            return work.follows(goal, *sides)
    if is_call(goal, "or"):
        return work.first(lambda part: tautology(goal, work.show(part)), goal.args)
    return None


def _with_a_margin(work: Work, goal: Term) -> Theorem | None:
    """A strict inequality with no variable, by two weak ones with numbers between its sides."""
    from verify.search.analysis import estimate

    if goal.free or not (sides := comparison(goal)) or sides[0] not in ("lt", "ne"):
        return None
    (order, small, large), low, high = sides, estimate(sides[1]), estimate(sides[2])
    if low is None or high is None or high == low or (order == "lt" and high < low):
        return None
    if high < low:
        small, large, low, high = large, small, high, low
    below, above = (Num(low + (high - low) * step / 3) for step in (1, 2))
    return work.follows(goal, work.show(le(small, below)), work.show(le(above, large)))


def _by_products(work: Work, goal: Term) -> Theorem | None:
    is_curved = any(is_call(part, "pow", "sqrt") and totals_in(part) for part in subterms(goal))
    return by_products(work, goal) if is_curved else None


def _from_facts(work: Work, goal: Term) -> Theorem | None:
    binders = outer(VALUES, *(fact for fact in work.context.formulas if comparison(fact)))
    if not binders or isinstance(goal, Bind) or work.context.session.nesting > _SHALLOW:
        return None
    values = [found for binder in binders if (found := _closed_form(work, binder))]
    return (work.context.deduce(goal, *values, level=1) if values else None) or suprema.from_facts(work, goal)


_SHALLOW = 2  # deeper in a proof, a goal is most likely a side condition of those very closed forms
_OF_TOTALS = [_by_values, _by_parts, _by_products, by_enclosures, by_bodies]
