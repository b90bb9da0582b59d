"""A supremum is bounded above by bounding its body, and below at a point or along a path."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.integrals import FAR, LATE, tends
from verify.kernel.suprema import approached, escapes, least_bound, unbounded, upper_bound
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.analysis import is_bounded
from verify.language.logic import body_at, comparison, conj, conjuncts, eq, exists, le, lt
from verify.language.sorts import includes, is_integer, is_number, sort_of
from verify.language.terms import (
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    substitute,
    subterms,
    variables,
)
from verify.prover.inference import at_level, by_cases, needed
from verify.prover.rules.analysis.comparison import line_of
from verify.prover.rules.analysis.work import Work, outer


def supremum_of(goal: Term) -> Bind | None:
    """The supremum of which a goal says that it is finite."""
    match goal:
        case Bind("any", bound, _, _, Bind("all", var, domain, condition, App("le", (body, high)))) if high is bound:
            supremum = Bind("sup", var, domain, condition, body)
            return supremum if bound not in supremum.free and goal.domain is REALS and goal.condition is TRUE else None
    return None


def _ends(supremum: Bind) -> tuple[Term | None, Term | None]:
    sides = [each for each in map(comparison, conjuncts(supremum.condition)) if each]
    low = [a for _, a, b in sides if b is supremum.var and b not in a.free]
    high = [b for _, a, b in sides if a is supremum.var and a not in b.free]
    return low[-1] if low else None, high[-1] if high else None


def _is_elementary(work: Work, supremum: Bind) -> bool:
    return is_number(supremum.var) and not any(supremum.var in part.free for part in work.unknowns(supremum.body))


def _peaks(work: Work, supremum: Bind) -> list[Term]:
    """Where the body may be largest."""
    if not is_number(supremum.var):
        return []
    (low, high), critical = _ends(supremum), list[Term]()
    if _is_elementary(work, supremum):
        from verify.prover.rules.analysis import guesses

        x = work.context.fresh(Var("x"))
        body, side = substitute(supremum.body, {supremum.var: x}), int(bool(low and work.seems(le(0, low))))
        critical = work.context.recall((_peaks, supremum), lambda: guesses.roots(work, body, x, side, True))
    if is_integer(supremum.var):
        critical = [app(rounding, point) for point in critical for rounding in ("floor", "ceil")]
    clamped = [app("min", point, high) for point in critical if high] + [
        app("max", point, low) for point in critical if low
    ]
    return [*critical, *filter(None, (low, high)), *clamped]


def _paths(work: Work, supremum: Bind) -> Iterator[tuple[Term, Var, Term]]:
    """Paths to the ends, each with its variable and the limit of the body."""
    if _is_elementary(work, supremum):
        from verify.prover.rules.analysis import guesses

        (low, high), n = _ends(supremum), LATE if is_integer(supremum.var) else FAR
        paths = [high - 1 / n if high else n, low + 1 / n if low else -n]
        for path in paths:
            if includes(supremum.var.sort, sort_of(path)) and (
                limit := guesses.limit(work, body_at(supremum, path), n)
            ):
                yield path, n, limit


def _points(work: Work, supremum: Bind, goal: Term) -> Iterator[Term]:
    others = (var for var in variables(goal, *work.context.formulas) if includes(supremum.var.sort, sort_of(var)))
    known = [var for var in others if not var.sort.chance]
    arguments = {part.args[1] for part in subterms(goal) if is_call(part, "apply", "index")}
    known.sort(key=lambda var: (var in supremum.free, var not in arguments))
    own = _peaks(work, supremum)
    points = [*own, *known] if _is_elementary(work, supremum) else [*known, *own]
    for point in dict.fromkeys([*points, *([ZERO, ONE] if is_number(supremum.var) else [])]):
        if work.seems(allowed(supremum, point)) is not False:
            yield point


def _inhabited(work: Work, supremum: Bind) -> Theorem:
    some = exists(supremum.var, supremum.domain, TRUE, supremum.condition)
    return work.quickly(some) or work.show(some)


def inhabited(work: Work, goal: Bind) -> Theorem | None:
    """That an interval has a point."""
    low, high = _ends(goal)
    points = [low, high, low and high and (low + high) / 2, low and low + 1, high and high - 1, ZERO]

    def at(point: Term) -> Theorem | None:
        inside = work.quickly(allowed(goal, point))
        return inside and tautology(goal, instance(goal, point), inside)

    return work.first(at, filter(None, points)) if is_number(goal.var) else None


def _below(work: Work, supremum: Bind, bound: Term) -> Theorem:
    rule = work.using(least_bound(supremum, bound))
    return tautology(conj(is_bounded(supremum), le(supremum, bound)), rule, _inhabited(work, supremum))


def closed_form(work: Work, supremum: Bind) -> Theorem | None:
    """`is_bounded(supremum) and supremum == ...`"""

    def stated(value: Term, upper: Theorem, lower: Theorem) -> Theorem:
        equation = work.follows(eq(supremum, value), upper, lower)
        return explained(
            tautology(conj(is_bounded(supremum), eq(supremum, value)), upper, equation), f"{supremum} is {value}"
        )

    def is_highest(value: Term) -> bool:
        rivals = [body_at(supremum, point) for point in _points(work, supremum, supremum)]
        return not any(work.seems(lt(value, rival)) for rival in rivals)

    def at(point: Term) -> Theorem | None:
        value = body_at(supremum, point)
        if work.seems(allowed(supremum, point)) is False or not is_highest(value):
            return None
        inside = work.show(allowed(supremum, point))
        upper = _below(work, supremum, value)
        return stated(value, upper, work.using(upper_bound(supremum, point), upper, inside))

    def at_the_highest() -> Theorem | None:
        points = [point for point in _peaks(work, supremum) if work.quickly(allowed(supremum, point))]
        if len(points) < 2:
            return None
        upper = _below(work, supremum, value := app("max", *(body_at(supremum, point) for point in points)))
        lowers = (work.using(upper_bound(supremum, point), upper) for point in points)
        return stated(value, upper, work.follows(le(value, supremum), *lowers))

    def along(option: tuple[Term, Var, Term]) -> Theorem | None:
        if not is_highest(option[2]):
            return None
        upper = _below(work, supremum, option[2])
        return stated(option[2], upper, _approached(work, supremum, option, upper))

    def find() -> Theorem | None:
        found = work.first(at, _peaks(work, supremum), 0.7) or work.one_of(at_the_highest)
        return found or work.first(along, _paths(work, supremum))

    return work.remembered((closed_form, supremum), find) if _is_elementary(work, supremum) else None


def _approached(work: Work, supremum: Bind, option: tuple[Term, Var, Term], *known: Theorem) -> Theorem:
    path, n, limit = option
    late = work.limit(conj(allowed(supremum, path), tends(body_at(supremum, path), limit)), n)
    return work.using(approached(supremum, path, n, limit), late, *known)


def without_bound(work: Work, supremum: Bind) -> Theorem | None:
    (low, high), n = _ends(supremum), LATE if is_integer(supremum.var) else FAR

    def along(path: Term) -> Theorem:
        return work.using(unbounded(supremum, path, n), work.limit(escapes(supremum, path), n))

    return work.first(along, [high - 1 / n if high else n, low + 1 / n if low else -n])


def bounded(work: Work, supremum: Bind) -> Theorem | None:
    facts = [fact for fact in work.context.formulas if is_binder(fact, "all") and fact.free & supremum.free]
    sides = (side for part in subterms(*facts) if comparison(part) for side in part.parts)
    stated: list[Term] = [side for side in sides if isinstance(side, Var) and any(side in fact.free for fact in facts)]
    if _is_elementary(work, supremum):
        if found := work.one_of(partial(closed_form, work, supremum)):
            return found
        stated += [app("max", 0, *(body_at(supremum, point) for point in _peaks(work, supremum)))]
    bounds = dict.fromkeys([*stated, ZERO, *(2 * app("abs", each) for each in stated), ONE, Num(1000)])
    return work.first(lambda bound: work.using(least_bound(supremum, bound)), bounds, 0.4)


def by_bounds(work: Work, goal: Term) -> Theorem | None:
    """Takes away one supremum. One on the smaller side goes first, since its variable may serve for the others."""
    order, low, high = comparison(goal) or ("", ZERO, ZERO)
    if order not in ("lt", "le"):
        return None
    line = line_of(work, high - low, outer(("sup",), goal))
    for weight, supremum in line.weighted:
        if order == "le" and (sign := work.quickly(lt(weight, 0))):
            bound = substitute(high - low, {supremum: ZERO}) / -weight
            return work.follows(goal, _below(work, supremum, bound), sign)

    def at(supremum: Bind, sign: Theorem, point: Term) -> Theorem | None:
        easier = substitute(goal, {supremum: body_at(supremum, point)})
        if work.seems(easier) is False or not (
            inside := Work(work.context, 0 if isinstance(point, Var) else 1).show(allowed(supremum, point))
        ):
            return None
        shown = work.show(easier)
        return work.follows(goal, shown, work.using(upper_bound(supremum, point), inside), sign)

    def along(supremum: Bind, sign: Theorem, option: tuple[Term, Var, Term]) -> Theorem:
        shown = work.show(substitute(goal, {supremum: option[2]}))
        return work.follows(goal, shown, _approached(work, supremum, option), sign)

    def at_all_peaks(supremum: Bind) -> Theorem | None:
        inside = {point: work.quickly(allowed(supremum, point)) for point in _peaks(work, supremum)}
        lemmas = [work.using(upper_bound(supremum, point), found) for point, found in inside.items() if found]
        return work.context.deduce(goal, *lemmas) if lemmas[1:] else None

    for weight, supremum in line.weighted:
        if sign := work.quickly(le(0, weight)):
            if _is_elementary(work, supremum) and (found := work.one_of(partial(at_all_peaks, supremum), share=0.4)):
                return found
            found = work.first(partial(at, supremum, sign), _points(work, supremum, goal), 0.4)
            if found := found or work.first(partial(along, supremum, sign), _paths(work, supremum)):
                return explained(found, "by a value under the supremum")
    return None


def at_zeros(work: Work, goal: Term) -> Theorem | None:
    """By cases on a parameter that may be 0, where a supremum is often attained elsewhere or not at all."""
    for var in variables(*outer(("sup",), goal)):
        if is_number(var) and work.quickly(le(0, var)) and not (work.quickly(lt(0, var)) or work.quickly(le(var, 0))):
            zero = by_cases(work.context, goal, [eq(var, 0)], at_level(work.level - 1))
            return needed(zero)
    return None


def from_facts(work: Work, goal: Term) -> Theorem | None:
    """A hypothesis on a supremum says something of each value that the goal names."""
    lemmas = []
    for supremum in outer(("sup",), *work.context.formulas):
        for point in variables(goal):
            if includes(supremum.var.sort, sort_of(point)) and work.quickly(allowed(supremum, point)):
                lemmas.append(work.using(upper_bound(supremum, point)))
    return work.context.deduce(goal, *lemmas, level=1) if lemmas else None
