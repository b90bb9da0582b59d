"""Values that no index at hand suggests: a witness for an `any` goal, and where to apply an `all` over the reals."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, extreme_place, instance, release
from verify.kernel.calculus import slope
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language import sorts
from verify.language.logic import body_at, comparison, conj, conjuncts
from verify.language.sorts import is_integer, is_number
from verify.language.terms import (
    INTS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    App,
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
from verify.prover.context import Context
from verify.prover.display import readable, with_powers
from verify.prover.indices import END, binders, ends, has_binder, outer_parts, patterns, places, quantifiers_in, sums_in
from verify.prover.inference import as_binder, detached, first_proved
from verify.prover.lemmas import matching_values
from verify.prover.monomials import gaps, roots
from verify.prover.rules.logic.connectives import all_of
from verify.prover.rules.sequences.ground import Ground, directly, ground, nearby

MOST_SCREENED, MOST_TRIED = 40, 8


def by_witness(context: Context, goal: Term, level: int) -> Theorem | None:
    some = goal if is_binder(goal, "any") else context.normal(goal)
    if not is_binder(some, "any") or some.domain not in (REALS, INTS) and not level:
        return None
    if some.domain not in (REALS, INTS) and (theorem := nearby(context, goal, level)):
        return theorem

    for fact in context.facts:
        if is_binder(given := fact.conclusion, "any") and given.body is not TRUE:
            var = context.fresh(given.var)
            example = tautology(conj(allowed(given, var), body_at(given, var)), fact, choose(given, var))
            others = (other for other in context.facts if other is not fact)
            theorem = by_witness(context.only([*others, example]), goal, level)
            return theorem and release(theorem, given, var)
    return context.restated(goal, _witnessed(context, some, level))


def _witnessed(context: Context, some: Bind, level: int) -> Theorem | None:
    """Numbers cannot screen a value if there are sums in the way, so all such values get a quick try first."""

    def wanted(value: Term) -> Term:
        return conj(allowed(some, value), body_at(some, value))

    def attempt(value: Term, level: int) -> Theorem | None:
        with context.trying(0.5):
            if theorem := all_of(context.knowing(*_leastness(value)), wanted(value), conjuncts(wanted(value)), level):
                whole = tautology(some, theorem, instance(some, value))
                return explained(whole, f"take {readable(value)} as the witness")
        return None

    def unsettled(value: Term) -> int:
        return sum(part not in known for part in conjuncts(context.normal(wanted(value))) if sums_in(part))

    known = {fact.conclusion for fact in context.normal_facts}
    values = list(islice(_candidates(context, some), MOST_SCREENED))
    numbers = [var for var in variables(some, *values) if is_number(var)]
    light = Ground(context, numbers, only=[]) if has_binder(context.normal(some.body)) else None
    unscreened, tried = [], 0
    for value in sorted(values, key=unsettled):
        parts = conjuncts(context.normal(wanted(value)))
        plain = conj(*(part for part in parts if not has_binder(part)))
        if (tried := tried + (promising := (light or ground(context, plain)).plausible(plain))) > MOST_TRIED:
            break
        if promising and (theorem := attempt(value, level if quantifiers_in(some.body) else 0)):
            return theorem
        if promising and any(map(has_binder, parts)):
            unscreened.append(value)
    return first_proved(attempt(value, level) for value in unscreened if level)


def _leastness(value: Term) -> list[Theorem]:
    """The first index at which something holds comes after one at which it fails."""
    if not is_binder(value, "argmin") or value.body is not value.var:
        return []
    return [instance(value, value - 1), *(instance(value, end) for end in ends(value.domain) or ())]


def at_matches(context: Context, goal: Term, level: int) -> Theorem | None:
    """Apply each `all` that no index suggests a value for, wherever it speaks of a term that the goal has."""
    general = [fact for fact in context.facts if is_binder(fact.conclusion, "all") and not _is_indexed(fact.conclusion)]
    matched = [_case(fact, value) for fact in general for value in matching_values(context, fact.conclusion, goal)]
    return directly(context.knowing(*matched[: 2 * MOST_TRIED]), goal, level=None if level else 0) if matched else None


def _is_indexed(every: Bind) -> bool:
    return any(is_call(part, "index") and every.var in part.args[1].free for part in subterms(every.body))


def by_special_case(context: Context, goal: Term, level: int) -> Theorem | None:
    for fact in context.facts:
        if is_binder(every := fact.conclusion, "all") and every.domain in (REALS, INTS):
            for value in islice(_candidates(context, every, goal), MOST_SCREENED // 2):
                with context.trying(0.3):
                    if theorem := directly(context.knowing(_case(fact, value)), goal):
                        return explained(theorem, f"apply the hypothesis at {readable(value)}")
    return None


def _case(fact: Theorem, value: Term) -> Theorem:
    return detached(instance(as_binder(fact.conclusion), value), fact)


def _candidates(context: Context, binder: Bind, goal: Term = TRUE) -> Iterator[Term]:
    whole = binder.var.sort.kind == "int"
    named = variables(binder, goal, *(fact.conclusion for fact in context.normal_facts))
    plain = [var for var in named if var.sort.kind == "int" or var.sort.kind == "real" and not whole]
    varying = any(binder.var in total.free for total in sums_in(context.normal(binder.body)))
    solved = [] if varying else list(dict.fromkeys(_solutions(context, binder)))
    if whole:
        rounded = (_roundings(value) for value in solved)
        counts = [at for fact in context.normal_facts for slot, at in places(fact.conclusion) if slot == END]
        guesses = [*plain, *counts, *(ends(binder.domain) or ()), *(value for values in rounded for value in values)]
    else:
        guesses = [*solved, *((a + b) / 2 for a, b in combinations(solved, 2)), *plain]
        guesses += [value + step for value in solved for step in (1, -1)]
    extremes = list(extreme_places(binder))
    guesses = [*extremes, *guesses] if patterns(binder) else [*guesses, *extremes]
    guesses = [*guesses, ZERO, ONE, *(var + step for var in plain for step in (1, -1))]
    return iter({context.normal(value): value for value in guesses}.values())


def _roundings(value: Term) -> list[Term]:
    below, above = app("floor", value), app("ceil", value)
    return [value] if is_integer(value) else [above, below, below + 1, above - 1, app("max", above, 0)]


def _solutions(context: Context, binder: Bind) -> Iterator[Term]:
    """Where a comparison in the binder is tight, or its gap is stationary."""
    var = context.fresh(Var(binder.var.name))
    stated = conj(substitute(binder.condition, {binder.var: var}), body_at(binder, var))
    inner = context.assuming(substitute(binder.condition, {binder.var: var}))
    facts = ground(inner, var, *outer_parts(context.normal(stated)), *(v for v in variables(binder) if is_number(v)))
    scalar = context.abstraction.hidden(context.normal(stated))
    for version in dict.fromkeys((scalar, _smoothed(scalar, var))):
        for gap in gaps(facts.scalars.context, version):
            found = list(roots(facts.scalars.context, gap, var))
            with suppress(Refused):
                found += roots(
                    facts.scalars.context, facts.scalars.context.algebra.value(slope(gap.term, var).derivative), var
                )
            values = (context.abstraction.revealed(with_powers(facts.scalars.context, root)) for root in found)
            yield from (value for value in values if var not in value.free)


def _smoothed(term: Term, var: Var) -> Term:
    """Without the roundings and the caps on what depends on the variable."""
    match term:
        case App("floor" | "ceil" | "min" | "max", args) if len(own := [a for a in args if var in a.free]) == 1:
            return _smoothed(own[0], var)
    return rebuild(term, lambda part: _smoothed(part, var))


def extreme_places(some: Bind) -> Iterator[Term]:
    """For an `any` about a sequence: where it comes closest to holding, and where a part of it first holds."""
    if some.op != "any":
        return
    var, domain, parts, is_finite = some.var, some.domain, conjuncts(some.body), sorts.is_finite(some.domain)
    yield from (extreme_place(part) for part in binders(("min", "max"), some.body) if var not in part.free)
    for part in parts:
        if is_binder(part, "all") and (stated := comparison([TRUE, *conjuncts(part.body)][-1])):
            for op, own, other in ("argmin", stated[1], stated[2]), ("argmax", stated[2], stated[1]):
                if part.var not in own.free and var not in other.free and sorts.is_finite(part.domain):
                    yield Bind(op, part.var, part.domain, part.condition, other)
                if part.var not in own.free and is_finite:
                    yield Bind(op, var, domain, some.condition, own)
        elif is_finite and len(parts) > 1:
            yield Bind("argmin", var, domain, conj(some.condition, part), var)
        elif is_finite and patterns(some) and (stated := comparison(part)) and stated[0] in ("lt", "le"):
            yield Bind("argmax", var, domain, some.condition, stated[2] - stated[1])
