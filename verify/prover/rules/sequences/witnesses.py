"""Values that no index at hand suggests: a witness for an `any` goal, and where to apply an `all` over the reals."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, extreme_place, instance, release
from verify.kernel.calculus import slope
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.functions import FUNCTIONS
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
from verify.prover.display import readable, with_powers
from verify.prover.elimination import linear_in
from verify.prover.indices import END, binders, ends, has_binder, outer_parts, patterns, places, quantifiers_in, sums_in
from verify.prover.monomials import gaps, roots
from verify.prover.rules.sequences.ground import Ground, directly, ground, nearby
from verify.prover.rules.sequences.reductions import all_of
from verify.prover.rules.sequences.scope import Scope

MOST_SCREENED, MOST_TRIED = 40, 8


def by_witness(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    some = goal if is_binder(goal, "any") else scope.normal(goal)
    if not is_binder(some, "any") or some.domain not in (REALS, INTS) and not depth:
        return None
    if some.domain not in (REALS, INTS) and (theorem := nearby(scope, goal, depth)):
        return theorem

    for fact in scope.stated:
        if is_binder(given := fact.conclusion, "any") and given.body is not TRUE:
            var = scope.fresh(given.var)
            example = tautology(conj(allowed(given, var), body_at(given, var)), fact, choose(given, var))
            theorem = by_witness(
                Scope(scope.shop, [*(other for other in scope.stated if other is not fact), example]), goal, depth
            )
            return theorem and release(theorem, given, var)
    return scope.restated(goal, _witnessed(scope, some, depth))


def _witnessed(scope: Scope, some: Bind, depth: int) -> Theorem | None:
    """Numbers cannot screen a value if there are sums in the way, so all such values get a quick try first."""

    def wanted(value: Term) -> Term:
        return conj(allowed(some, value), body_at(some, value))

    def attempt(value: Term, depth: int) -> Theorem | None:
        with scope.trying(0.5):
            if theorem := all_of(scope.knowing(*_leastness(value)), wanted(value), conjuncts(wanted(value)), depth):
                whole = tautology(some, theorem, instance(some, value))
                return explained(whole, f"take {readable(value)} as the witness")
        return None

    def unsettled(value: Term) -> int:
        return sum(part not in known for part in conjuncts(scope.normal(wanted(value))) if sums_in(part))

    known = {fact.conclusion for fact in scope.facts}
    values = list(islice(_candidates(scope, some), MOST_SCREENED))
    numbers = [var for var in variables(some, *values) if is_number(var)]
    light = Ground(scope, numbers, only=[]) if has_binder(scope.normal(some.body)) else None
    unscreened, tried = [], 0
    for value in sorted(values, key=unsettled):
        parts = conjuncts(scope.normal(wanted(value)))
        plain = conj(*(part for part in parts if not has_binder(part)))
        if (tried := tried + (promising := (light or ground(scope, plain)).plausible(plain))) > MOST_TRIED:
            break
        if promising and (theorem := attempt(value, depth if quantifiers_in(some.body) else 0)):
            return theorem
        if promising and any(map(has_binder, parts)):
            unscreened.append(value)
    return next(filter(None, (attempt(value, depth) for value in unscreened if depth)), None)


def _leastness(value: Term) -> list[Theorem]:
    """The first index at which something holds comes after one at which it fails."""
    if not is_binder(value, "argmin") or value.body is not value.var:
        return []
    return [instance(value, value - 1), *(instance(value, end) for end in ends(value.domain) or ())]


def at_arguments(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """Apply each `all` that names no sequence wherever it speaks of a function's value that the goal has."""
    general = [fact for fact in scope.stated if is_binder(fact.conclusion, "all")]
    general = [fact for fact in general if not any(is_call(part, "index") for part in subterms(fact.conclusion))]
    matched = [_case(fact, value) for fact in general for value in _arguments(scope, fact.conclusion, goal)]
    return directly(scope.knowing(*matched[: 2 * MOST_TRIED]), goal, level=None if depth else 0) if matched else None


def by_special_case(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    for fact in scope.stated:
        if is_binder(every := fact.conclusion, "all") and every.domain in (REALS, INTS):
            for value in islice(_candidates(scope, every, goal), MOST_SCREENED // 2):
                with scope.trying(0.3):
                    if theorem := directly(scope.knowing(_case(fact, value)), goal):
                        return explained(theorem, f"apply the hypothesis at {readable(value)}")
    return None


def _case(fact: Theorem, value: Term) -> Theorem:
    assert isinstance(fact.conclusion, Bind)
    rule = instance(fact.conclusion, value)
    return tautology(rule.conclusion.parts[1], fact, rule)


def _arguments(scope: Scope, every: Term, goal: Term) -> list[Term]:
    """The values at which an `all` applies a function to what the goal applies it to."""
    assert isinstance(every, Bind)

    def calls(term: Term) -> list[App]:
        return [part for part in subterms(term) if isinstance(part, App) and (part.op in FUNCTIONS or part.op == "pow")]

    found = []
    for own, wanted in product(calls(every.body), calls(goal)):
        for pattern, value in zip(own.args, wanted.args) if own.op == wanted.op and wanted.free <= goal.free else ():
            line = every.var in pattern.free and linear_in(scope.algebra.value(pattern), every.var)
            if line and line[0].number:
                found.append(scope.normal((value - line[1].term) / line[0].term))
    return list(dict.fromkeys(found))


def _candidates(scope: Scope, binder: Bind, goal: Term = TRUE) -> Iterator[Term]:
    whole = binder.var.sort.kind == "int"
    named = variables(binder, goal, *(fact.conclusion for fact in scope.facts))
    plain = [var for var in named if var.sort.kind == "int" or var.sort.kind == "real" and not whole]
    varying = any(binder.var in total.free for total in sums_in(scope.normal(binder.body)))
    solved = [] if varying else list(dict.fromkeys(_solutions(scope, binder)))
    if whole:
        rounded = (_roundings(value) for value in solved)
        counts = [at for fact in scope.facts for slot, at in places(fact.conclusion) if slot == END]
        guesses = [*plain, *counts, *(ends(binder.domain) or ()), *(value for values in rounded for value in values)]
    else:
        guesses = [*solved, *((a + b) / 2 for a, b in combinations(solved, 2)), *plain]
        guesses += [value + step for value in solved for step in (1, -1)]
    extremes = list(_extremes(scope, binder))
    guesses = [*extremes, *guesses] if patterns(binder) else [*guesses, *extremes]
    guesses = [*guesses, ZERO, ONE, *(var + step for var in plain for step in (1, -1))]
    return iter({scope.normal(value): value for value in guesses}.values())


def _roundings(value: Term) -> list[Term]:
    below, above = app("floor", value), app("ceil", value)
    return [value] if is_integer(value) else [above, below, below + 1, above - 1, app("max", above, 0)]


def _solutions(scope: Scope, binder: Bind) -> Iterator[Term]:
    """Where a comparison in the binder is tight, or its gap is stationary."""
    var = scope.fresh(Var(binder.var.name))
    stated = conj(substitute(binder.condition, {binder.var: var}), body_at(binder, var))
    inner = scope.assuming(substitute(binder.condition, {binder.var: var}))
    facts = ground(inner, var, *outer_parts(scope.normal(stated)), *(v for v in variables(binder) if is_number(v)))
    scalar = scope.shop.hidden(scope.normal(stated))
    for version in dict.fromkeys((scalar, _smoothed(scalar, var))):
        for gap in gaps(facts.context, version):
            found = list(roots(facts.context, gap, var))
            with suppress(Refused):
                found += roots(facts.context, facts.context.algebra.value(slope(gap.term, var).derivative), var)
            values = (scope.shop.revealed(with_powers(facts.context, root)) for root in found)
            yield from (value for value in values if var not in value.free)


def _smoothed(term: Term, var: Var) -> Term:
    """Without the roundings and the caps on what depends on the variable."""
    match term:
        case App("floor" | "ceil" | "min" | "max", args) if len(own := [a for a in args if var in a.free]) == 1:
            return _smoothed(own[0], var)
    return rebuild(term, lambda part: _smoothed(part, var))


def _extremes(scope: Scope, binder: Bind) -> Iterator[Term]:
    """For a statement about a sequence: where it comes closest to holding, and where a part of it first holds."""
    if binder.op != "any" or binder.domain in (REALS, INTS):
        return
    var, domain, parts = binder.var, binder.domain, conjuncts(binder.body)
    yield from (
        extreme_place(part) for part in binders(("min", "max"), scope.normal(binder.body)) if var not in part.free
    )
    for part in parts:
        if is_binder(part, "all") and (stated := comparison(conjuncts(part.body)[-1])):
            sides = zip(("argmin", "argmax"), stated[1:])
            yield from (
                Bind(op, var, domain, binder.condition, side) for op, side in sides if part.var not in side.free
            )
        elif len(parts) > 1:
            yield Bind("argmin", var, domain, conj(binder.condition, part), var)
        elif patterns(binder) and (stated := comparison(part)) and stated[0] in ("lt", "le"):
            yield Bind("argmax", var, domain, binder.condition, stated[2] - stated[1])
