"""Which of its spare facts a link needs. They are many and slow the checker, so it is first tried without them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.language.logic import conjuncts
from verify.language.terms import TRUE, Term, is_binder, is_call
from verify.reviews.bounds import customary
from verify.reviews.conditions import has_room, needs, signs
from verify.reviews.inquiry import Inquiry
from verify.reviews.links.link import Fact, Reading

_MOST_LAWS = 4  # that are tried one by one
_BOUND_SIZE = 7  # nodes, as in `eta <= 1/(2*L)`


def without_spares(reading: Reading) -> Reading:
    return replace(reading, facts=tuple(fact for fact in reading.facts if not fact.is_spare))


def conditions_for(inquiry: Inquiry, facts: Sequence[Fact]) -> list[Term]:
    """What gives the link a value, the bounds that these lemmas and definitions ask for, and the usual signs."""
    goal = inquiry.reading.goal
    given = needs(inquiry, goal)
    assumed = [fact for fact in facts if fact.is_spare and fact.role == "assumed"]
    guarded = (fact.formula for fact in facts if fact.role != "law" and is_call(fact.formula, "implies"))
    for bound in dict.fromkeys(each for formula in guarded for each in conjuncts(formula.parts[0])):
        is_small = bound.size <= _BOUND_SIZE and bound.free
        if is_small and is_call(bound, "lt", "le", "gt", "ge") and has_room(inquiry, [*given, bound]):
            is_stated = any(fact.formula is bound for fact in assumed)
            if is_stated or not inquiry.is_possible((*inquiry.context, *assumed), [*given, bound]):
                continue
            given += [bound] * inquiry.breaks(goal, [*given, bound], ())  # or else it is the link itself
    natural = [*given, *signs(inquiry, given)]
    return natural if is_call(goal, "eq") or is_binder(goal, "all") else [*natural, *customary(inquiry, natural)]


def _with_laws_alone(inquiry: Inquiry, spares: Sequence[Fact]) -> Reading | None:
    """One law, and no fact on other vectors. Lemmas that do not apply would hide that this is enough."""
    reading = inquiry.reading
    foreign = reading.vectors - reading.goal.free
    laws = [fact for fact in spares if fact.role == "law" and fact.formula.free <= reading.goal.free]
    close = tuple(fact for fact in inquiry.citable if fact.formula.free.isdisjoint(foreign))
    if not laws or len(laws) == len(spares) or inquiry.breaks(reading.goal, (), (*laws, *close)):
        return None
    for law in sorted(laws, key=lambda fact: len(fact.typings))[:_MOST_LAWS]:
        if not inquiry.breaks(reading.goal, (), (law, *close)):
            return replace(reading, facts=(law, *close))
    return None


def _with_statement_alone(inquiry: Inquiry, spares: Sequence[Fact]) -> Reading | None:
    """A lemma whose conclusion is the link, and the bounds that its hypotheses may need."""
    reading = inquiry.reading
    for fact in sorted((fact for fact in spares if fact.role != "law"), key=lambda fact: len(fact.typings)):
        guard, conclusion = fact.formula.parts if is_call(fact.formula, "implies") else (TRUE, fact.formula)
        if conclusion is reading.goal:
            stated = (each for each in (*inquiry.citable, *spares) if each.role in ("assumed", "defined"))
            bounds = [each for each in stated if each.formula.size <= _BOUND_SIZE and each.formula.free & guard.free]
            if not inquiry.breaks(reading.goal, conditions_for(inquiry, [fact, *bounds]), (fact, *bounds)):
                return replace(reading, facts=tuple(dict.fromkeys((fact, *bounds))))
    return None


def with_needed_spares(inquiry: Inquiry, reading: Reading) -> Reading | None:
    """The inquiry is into the reading without them. None if the link is false even with all."""
    spares = [fact for fact in reading.facts if fact.is_spare and fact.link not in inquiry.own_chain]
    if not spares:
        return None
    if simple := _with_statement_alone(inquiry, spares) or _with_laws_alone(inquiry, spares):
        return simple
    conditions = conditions_for(inquiry, spares)

    facts, citable = inquiry.reading.facts, inquiry.citable

    def suffice(some: Sequence[Fact]) -> bool:
        return not inquiry.breaks(reading.goal, conditions, (*some, *citable))

    if not suffice(spares):
        return None
    # Facts on other vectors are hard to meet, so that among them the search would miss what is false.
    foreign = reading.vectors - reading.goal.free.union(*(fact.formula.free for fact in spares))
    close = tuple(fact for fact in citable if fact.formula.free.isdisjoint(foreign))
    if close != citable and not inquiry.breaks(reading.goal, conditions, (*spares, *close)):
        facts = citable = close
    # What would be a condition goes first, and of the rest whatever was offered last.
    for group in dict.fromkeys(
        (fact.text, fact.typings) for fact in sorted(spares, key=lambda fact: len(fact.typings))[::-1]
    ):
        if (rest := [fact for fact in spares if (fact.text, fact.typings) != group]) and suffice(rest):
            spares = rest
    for fact in [fact for fact in spares if fact.role != "law"] if len(spares) > 1 else ():  # instances of one line
        if sum(other.text == fact.text for other in spares) > 1 and suffice(
            rest := [f for f in spares if f is not fact]
        ):
            spares = rest
    return replace(reading, facts=(*spares, *facts))
