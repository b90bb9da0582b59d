"""A goal about any number of steps, by induction. Each step is a goal about finitely many points."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.kernel import convexity as laws
from verify.kernel import sums
from verify.kernel.algebra import allowed
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.convexity import mentions_functions
from verify.language.logic import body_at, comparison, conj, eq, forall, implies, le, lt, member
from verify.language.sorts import is_integer
from verify.language.terms import (
    INT,
    ONE,
    TRUE,
    ZERO,
    Bind,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    rebuild,
    substitute,
    subterms,
    variables,
)
from verify.prover.context import Context, parts
from verify.prover.display import readable
from verify.prover.inference import all_proved, apart, as_binder, by_cases, detached, inducted, premise, specialised
from verify.prover.rules.convexity.ground import Interpolation, free_parts, is_squares, is_sum_of_weights, steps_in
from verify.prover.rules.convexity.points import at_points
from verify.prover.rules.convexity.potentials import Potential, Potentials, updates
from verify.prover.rules.convexity.sizes import sizes_in, squared
from verify.prover.schemas import by_schema

MOST_GUESSES = 12


def by_potential(context: Context, goal: Term, level: int) -> Theorem | None:
    if not any(map(mentions_functions, (goal, *context.formulas))) or not (comparison(goal) or is_call(goal, "in")):
        return None
    if not any(is_binder(part, "all", "sum") for part in subterms(goal, *context.formulas)):
        return None
    context = context.knowing(*_memberships(context))
    if sizes_in(goal) and not squared(context, goal):
        with context.trying(0.5):
            if theorem := by_steps(context, goal, level):
                return theorem
    return _bound(context, goal) if comparison(goal) else at_points(context, goal, 1)


def by_steps(context: Context, goal: Term, level: int) -> Theorem | None:
    """A bound on the last of a run of vectors, as its own invariant. Its norms stay unsquared, for their triangles."""
    runs = [update for update in updates(context) if update.entries and update.sequence in goal.free]
    if not runs or not comparison(goal) or not (length := _length(goal)) or length not in runs[0].last.free:
        return None
    if goal.parts[0] is ZERO and is_squares(goal.parts[1]):
        return None  # it only says that a norm has a value
    if any(isinstance(part, Bind) and length in part.domain.free for part in free_parts(goal)):
        return None
    scalars, t = Interpolation(context, TRUE).scalars, context.fresh(Var("t", INT))
    first = scalars.normal(runs[0].first - runs[0].last + length - 1)
    formula = substitute(goal, {length: t})
    every = _invariant(context, scalars, Potential(formula, first), t, length, 2)
    theorem = every and _at_the_end(context, scalars, every, length, goal)
    return theorem and explained(theorem, f"by induction on {length}")


def spans_run(context: Context, goal: Term) -> bool:
    """Whether the goal seems to be about all the steps of a recursion, up to its last."""
    length = _length(goal) if comparison(goal) else None
    return any(length in update.last.free for update in updates(context))


def _length(gap: Term) -> Var | None:
    """The integer that says how many steps there are."""
    ranges = (part.domain for part in free_parts(gap) if isinstance(part, Bind))
    ends = [var for var in variables(*ranges) if _is_time(var, gap)]
    return next((var for var in (*variables(*steps_in(gap)), *ends) if is_integer(var)), None)


def _is_time(var: Var, goal: Term) -> bool:
    """Whether it ends a range of steps, and not one of entries."""
    binders = (
        part for part in subterms(goal) if isinstance(part, Bind) and var in part.domain.free and part.op != "seq"
    )
    return any(
        any(
            is_call(p, "apply", "grad")
            and binder.var in p.free
            or is_call(p, "index")
            and is_call(p.args[0], "index")
            and binder.var in p.args[0].free
            for p in subterms(binder.body)
        )
        for binder in binders
    )


def _bound(context: Context, goal: Term) -> Theorem | None:
    ground = Interpolation(context, TRUE)
    scalars, (op, small, large) = ground.scalars, comparison(goal) or ("", goal, goal)
    if op == "le" and is_call(small, "abs"):
        rule = by_schema(lambda a, b: implies(conj(le(a, b), le(-a, b)), le(app("abs", a), b)), *small.parts, large)
        halves = all_proved(_bound(context, half) for half in premise(rule).parts)
        return tautology(goal, rule, *halves) if halves else None
    if found := squared(scalars, goal):
        sign = scalars.prove(le(0, found.factor), 2)
        theorem = sign and _bound(context, found.formula)
        return sign and theorem and detached(found.back, sign, theorem)
    if op != "le":
        return None
    gap = large - small
    for mean, bound in at_averages(ground, goal):
        context = context.knowing(bound)
        gap = substitute(gap, {mean: next(side for side in bound.conclusion.parts if is_binder(side, "sum"))})
        if theorem := at_points(context, goal, 1):
            return theorem
    if not (length := _length(gap)):
        return None
    for total in _divisors(gap, length):
        if positive := context.prove(lt(0, total), 2):
            theorem = _by_induction(context, scalars, _times(gap, total), length, le(0, _times(gap, total)))
            return theorem and context.deduce(goal, theorem, positive, level=1)
    return _by_induction(context, scalars, gap, length, goal)


def _divisors(gap: Term, length: Var) -> list[Term]:
    """The sums of step sizes by which a bound is divided."""
    below = (each for part in free_parts(gap) if is_call(part, "div") for each in free_parts(part.args[1]))
    return [total for total in dict.fromkeys(below) if is_sum_of_weights(total) and length in total.parts[0].free]


def _times(gap: Term, divisor: Term) -> Term:
    """The product, with the gap's own terms left as they are written."""
    if is_call(gap, "add", "sub"):
        return rebuild(gap, lambda part: _times(part, divisor))
    return substitute(gap, {divisor: ONE}) if divisor in subterms(gap) else divisor * gap


def _by_induction(context: Context, scalars: Context, gap: Term, length: Var, goal: Term) -> Theorem | None:
    t = context.fresh(Var("t", INT))
    for guess in islice(Potentials(context, scalars.assuming(le(1, t)), gap, length, t).guesses(), MOST_GUESSES):
        with context.trying(0.6):
            every = _invariant(context, scalars, guess, t, length)
            if every and (theorem := _at_the_end(context, scalars, every, length, goal)):
                return explained(theorem, f"show {readable(guess.formula)} by induction on {t}")
    return None


def _at_the_end(context: Context, scalars: Context, every: Theorem, length: Var, goal: Term) -> Theorem | None:
    """A run that is shorter than the invariant's first step is a case of its own."""
    reached = allowed(as_binder(every.conclusion), length)
    if known := scalars.deduce(reached):
        last = specialised(every, length, known)  # with signs and squares, it mostly gives the goal by itself
        return at_points(context.only([*scalars.facts, last]), goal, 1) or at_points(context.knowing(last), goal, 1)

    def prover(branch: Context, goal: Term) -> Theorem | None:
        if reached in branch.formulas:
            return at_points(branch.knowing(specialised(every, length)), goal, 1)
        empties = (
            sums.empty(part) for part in free_parts(goal) if is_binder(part, "sum") and length in part.domain.free
        )
        return branch.deduce(goal, *empties) or at_points(branch, goal, 1)

    return by_cases(context, goal, [reached], prover)


def _invariant(
    context: Context, scalars: Context, guess: Potential, t: Var, last: Term, level: int = 1
) -> Theorem | None:
    formula, first = guess
    before, later = substitute(formula, {t: t - 1}), member(t, app("range", scalars.normal(first + 1), last))
    stepping = context.assuming(later, before)
    stepping = stepping.knowing(*_last_terms(scalars.assuming(later), formula, t))
    if not (step := at_points(stepping, formula, level)):
        return None
    step = discharge(discharge(step, before), later)
    for low in (first, scalars.normal(first + 1)):  # a bound often says nothing until a step is taken
        statement = forall(t, app("range", low, last), formula)
        reached = allowed(statement, low)
        if base := at_points(context.assuming(reached), substitute(formula, {t: low}), level):
            return inducted(statement, {low: discharge(base, reached)}, t, step, [t - 1], scalars.follows)
    return None


def _last_terms(scalars: Context, formula: Term, t: Var) -> Iterator[Theorem]:
    """How each sum, and each power, comes from that of the step before."""
    weights = [atom for atom in scalars.atoms(formula) if is_sum_of_weights(atom)]
    for part in (*weights, *free_parts(formula)):
        if is_binder(part, "sum") and is_call(part.domain, "range") and t in part.domain.args[1].free:
            rule = sums.split(part, part.domain.args[1] - 1)
            if reason := scalars.deduce(premise(rule)):
                yield detached(rule, reason)
    for atom in scalars.atoms(formula):
        if is_call(atom, "pow") and t in atom.args[1].free:
            base, exponent = atom.args
            if theorem := scalars.prove(eq(atom, base * base ** (exponent - 1)), 2):
                yield theorem


def _memberships(context: Context) -> Iterator[Theorem]:
    """A run that starts in a convex set may stay there."""
    for update in updates(context):
        for fact in context.formulas:
            if is_call(fact, "in") and is_call(fact.args[1], "convex_set") and update.sequence in fact.free:
                scalars, t = Interpolation(context, TRUE).scalars, context.fresh(update.t)
                first = scalars.normal(update.first + update.ahead - 1)
                formula = substitute(fact, {app("index", update.sequence, first): app("index", update.sequence, t)})
                if t in formula.free and (
                    found := _invariant(context, scalars, Potential(formula, first), t, update.last + update.ahead)
                ):
                    yield found


def at_averages(ground: Interpolation, goal: Term) -> Iterator[tuple[Term, Theorem]]:
    """Each value at a weighted mean of points, with Jensen's inequality for it."""
    scalars = ground.scalars
    for value in free_parts(goal):
        if not is_call(value, "apply"):
            continue
        point = scalars.normal(value.args[1])
        poly = scalars.algebra.value(point.body if isinstance(point, Bind) else point)
        totals = [a for a in poly.atoms if is_binder(a, "sum") and (not isinstance(point, Bind) or point.var in a.free)]
        totals.sort(key=lambda total: -total.size)
        if len(poly.terms) != 1 or not totals:
            continue
        total, k = totals[0], scalars.fresh(Var("k", INT))
        (powers,) = scalars.algebra.value(body_at(total, k)).terms
        entry = next((a for a, _ in powers if point.var in a.free), None) if isinstance(point, Bind) else powers[-1][0]
        if entry is None:
            continue
        weight = scalars.normal(
            substitute(poly.term, {total: Poly.of(tuple(p for p in powers if p[0] is not entry)).term})
        )
        each = Bind("seq", point.var, point.domain, TRUE, entry) if isinstance(point, Bind) else entry
        for fact, stated in ground.properties():
            if stated.function is scalars.normal(value.args[0]) and stated.op in ("convex", "concave"):
                rule = laws.jensen(fact.conclusion, Bind("sum", k, total.domain, TRUE, weight), each)
                if given := apart(
                    ground.context.knowing(fact), premise(rule), lambda inner, part: inner.prove(part, 2)
                ):
                    yield value, parts(detached(rule, given))[-1]
