"""Showing that a term is known, and that two are independent."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from verify.kernel import conditioning
from verify.kernel.conditioning import chained, coarser, known_alike, known_factor, part_within, parts_apart, within
from verify.kernel.outcomes import OUTCOME, field_of, generated, mean
from verify.kernel.theorems import Refused, Theorem, tautology
from verify.language.definedness import Unsupported
from verify.language.logic import body_at, eq
from verify.language.terms import ONE, App, Bind, Term, Var, is_binder, is_call, substitute
from verify.prover.context import Context
from verify.prover.indices import IndexUse, lookup, operators
from verify.prover.inference import apart, detached, first_proved, premise
from verify.prover.rules.probability.expectation import everywhere, here, instances, plainly
from verify.prover.rules.probability.random_terms import closed_parts, event_of, fixed_places, matching, varies


def facts_with(context: Context, op: str, places: list[IndexUse]) -> list[Theorem]:
    """The instances, at `OUTCOME`, of the facts that have an operator."""

    def gather() -> list[Theorem]:
        facts = (here(fact) for fact in context.facts if op in operators(fact.conclusion))
        return [each for fact in facts for each in instances(context, fact, places) if op in operators(each.conclusion)]

    return context.recall((facts_with, op, *places), gather)


def by_knowledge(context: Context, goal: Term, level: int = 0) -> Theorem | None:
    """The method for `known` and `independent`, and at level 0 for their side conditions, which are about indices."""
    if not is_call(goal, "within", "apart"):
        return None if level else plainly(context, goal)
    first, second = map(context.normal, goal.args)
    tried: dict[Term, Theorem | None] = context.recall(by_knowledge, dict)
    if (normal := App(goal.op, (first, second))) not in tried:
        context.budget.check()
        tried[normal] = None  # the search may come round to it
        with suppress(Refused, Unsupported):
            tried[normal] = first_proved((_within if goal.op == "within" else _apart)(context, first, second))
    return context.restated(goal, tried[normal])


def is_known(context: Context, term: Term, field: Term) -> Theorem | None:
    return by_knowledge(context, within(generated(term), field))


def met(context: Context, rule: Theorem) -> Theorem | None:
    """The consequence of a rule whose premise is about what is known."""
    if not is_call(rule.conclusion, "implies"):
        return rule
    needed = apart(context, premise(rule), by_knowledge)
    return needed and detached(rule, needed)


def _places(field: Term) -> list[IndexUse]:
    return fixed_places(body_at(field, OUTCOME) if is_binder(field, "generated") else field)


def _within(context: Context, coarse: Term, fine: Term) -> Iterator[Theorem | None]:
    yield _as_a_part(context, coarse, fine)
    for fact in facts_with(context, "within", _places(coarse)):
        if is_call(fact.conclusion, "within"):
            told, teller = fact.conclusion.args
            if (part := _as_a_part(context, coarse, told)) and (rest := by_knowledge(context, within(teller, fine))):
                steps = chained(coarse, told, teller), chained(coarse, teller, fine)
                yield tautology(within(coarse, fine), *steps, part, fact, rest)
    if is_binder(coarse, "generated"):
        yield from _as_a_conditional_mean(context, body_at(coarse, OUTCOME), fine)
        yield from _as_its_equal(context, body_at(coarse, OUTCOME), fine)
        yield from _by_known_events(context, body_at(coarse, OUTCOME), fine)
    yield met(context, coarser(coarse, fine))


def _as_a_part(context: Context, coarse: Term, fine: Term) -> Theorem | None:
    if context.normal(coarse) is context.normal(fine):
        return context.restated(within(coarse, fine), coarser(fine, fine))
    places = (
        fine.args if is_call(fine, "together") else matching(fine, _places(coarse)) if is_binder(fine, "joined") else []
    )
    for place in places:
        part = body_at(fine, place) if isinstance(fine, Bind) else place
        if (inner := _as_a_part(context, coarse, part)) and (outer := met(context, part_within(fine, place))):
            return detached(chained(coarse, part, fine), inner, outer)
    return None


def _as_a_conditional_mean(context: Context, term: Term, field: Term) -> Iterator[Theorem | None]:
    """A hypothesis may say that the term is one, as of an unbiased gradient."""
    places = [IndexUse(None, place.at + shift) for place in fixed_places(term) for shift in (0, 1)]
    places += [IndexUse(None, term.args[1])] if is_call(term, "index") and OUTCOME not in term.args[1].free else []
    for fact in facts_with(context, "conditioned", [IndexUse(None, context.normal(place.at)) for place in places]):
        if not (is_call(fact.conclusion, "eq") and field_of(average := fact.conclusion.args[0])):
            continue
        is_it = context.normal(fact.conclusion.args[1]) is context.normal(term)
        if is_it and (rest := is_known(context, average, field)):
            yield _alike(context.follows(eq(term, average), fact), field, rest)


def _alike(equation: Theorem, field: Term, known: Theorem) -> Theorem:
    """The left side is known, since the right one is."""
    term, other = equation.conclusion.parts
    same = detached(known_alike(term, other), everywhere(equation))
    return detached(chained(generated(term), generated(other), field), same, known)


def _as_its_equal(context: Context, term: Term, field: Term) -> Iterator[Theorem | None]:
    """A hypothesis may give the term from others, as an update does."""
    root, indices = lookup(term)
    is_a_reading = isinstance(root, Var) and root.sort.chance and not any(map(varies, indices[1:]))
    if not (is_a_reading or any(map(event_of, context.algebra.value(term).atoms))):
        return
    places = [*indices[1:], *(context.normal(time - 1) for time in indices[1:2])]
    for fact in facts_with(context, "eq", [IndexUse(None, place) for place in places]):
        match fact.conclusion:
            case App("eq", (left, right)) if varies(left) and not field_of(left) and context.normal(left) is term:
                if rest := is_known(context, right, field):
                    yield _alike(context.follows(eq(term, right), fact), field, rest)


def _by_known_events(context: Context, term: Term, field: Term) -> Iterator[Theorem | None]:
    """An event that is said to be known equals its conditional probability, which the kernel sees to be known."""
    if not (events := [part for part in closed_parts(term) if event_of(part) and varies(part)]):
        return
    times = [field.domain.parts[1] + shift for shift in (0, 1, -1)] if is_binder(field, "joined") else []
    places = [*fixed_places(term), *(IndexUse(None, context.normal(time)) for time in times)]
    values: dict[Term, Term] = {}
    reasons = []
    for fact in facts_with(context, "within", places):
        match fact.conclusion:
            case App("within", (Bind("generated") as told, teller)) if event_of(said := body_at(told, OUTCOME)):
                own, average = here(detached(known_factor(said, ONE, teller), fact)), mean(said * ONE, teller)
                for event, value in product(events, (average, 1 - average)):
                    if event not in values and (same := context.deduce(eq(event, value), own)):
                        values[event] = value
                        reasons.append(same)
    other = substitute(term, values)
    if values and (rest := met(context, coarser(generated(other), field))):
        yield _alike(context.follows(eq(term, other), *reasons), field, rest)


def _apart(context: Context, one: Term, other: Term) -> Iterator[Theorem | None]:
    goal = conditioning.apart(one, other)
    for fact in facts_with(context, "apart", [*_places(one), *_places(other)]):
        if is_call(fact.conclusion, "apart"):
            for pair in (one, other), (other, one):
                rule = parts_apart(fact.conclusion.args[0], fact.conclusion.args[1], *pair)
                if needed := apart(context.knowing(fact), premise(rule), by_knowledge):
                    yield tautology(goal, rule, needed)
    if is_binder(one, "generated") and is_binder(other, "generated"):
        rule = conditioning.sources_apart(body_at(one, OUTCOME), body_at(other, OUTCOME))
        yield context.restated(goal, met(context, rule))
