"""Facts that hold for every index, at the indices where a chain needs them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from verify.language.constants import weights
from verify.language.logic import conj, eq, forall, implies
from verify.language.sorts import is_integer, is_number
from verify.language.terms import ONE, TRUE, Bind, Num, Term, Unsupported, Var, is_call, substitute, subterms, variables
from verify.reviews.links.atoms import (
    ENTRY,
    POINT,
    atoms_in,
    collected,
    parts_of,
    word_of,
)
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation
from verify.reviews.links.notation import INDICES
from verify.reviews.links.phrases import Form
from verify.reviews.links.spelling import name_for
from verify.reviews.links.words import Words

_MOST_FACTS = 12  # for one link
_MOST_SPARES = 8
_MOST_INSTANCES = 6  # of one fact
_ROUNDS = 2  # a definition may use another


@dataclass(frozen=True)
class GeneralFact:
    fact: Fact  # its formula is of atoms
    laws: tuple[Term, ...]
    parameters: tuple[Var, ...] = ()  # it holds for all values of these
    heads: tuple[Term, ...] = ()  # the atoms that it speaks of
    is_guarded: bool = False  # it says for which values it holds


def letters_in(term: Term) -> Iterator[tuple[Term, tuple[Bind, ...]]]:
    """The atoms, with each product of matrices taken apart."""
    for part, binders in atoms_in(term):
        for letter in word_of(part) if parts_of(part)[0] == ENTRY else [part]:
            yield letter, binders


def instances(known: Sequence[GeneralFact], goals: Iterable[Interpretation], kinds: Kinds) -> list[GeneralFact]:
    """Each fact as it is, and the general ones at each atom of the goals that they speak of."""
    found = {each: [each] for each in known}
    wanted = [occurrence for goal in goals for occurrence in letters_in(goal.formula)]
    mentioned = {collected(part) for term, _ in wanted for part in subterms(term) if is_integer(part)}
    for _ in range(_ROUNDS):
        added = []
        for each in (each for each in known if each.parameters):
            for head, (target, binders) in ((head, place) for head in each.heads for place in dict.fromkeys(wanted)):
                values: dict[Term, Term] = {}
                if not _matches(head, target, each.parameters, values) or len(found[each]) > _MOST_INSTANCES:
                    continue
                is_safe = each.is_guarded or all(_is_surely_in_range(*pair, mentioned) for pair in values.items())
                is_safe &= not any(
                    isinstance(value, Num) and value.value < 0 and is_integer(var) for var, value in values.items()
                )
                if is_safe and all(_fits(var, value, kinds) for var, value in values.items()):
                    added += [new for new in _instance(each, values, binders) if new not in found[each]]
                    found[each] = list(dict.fromkeys([*found[each], *_instance(each, values, binders)]))
        wanted = [place for new in added if new.fact.role == "defined" for place in letters_in(new.fact.formula)]
    return [each for some in found.values() for each in some]


def summed(
    known: Sequence[GeneralFact], goals: Sequence[Interpretation], chosen: Collection[str]
) -> Iterator[GeneralFact]:
    """Each fact, and one about `t` all through a sum or integral over `t`, on the condition that it holds there."""
    wanted = dict.fromkeys(place for goal in goals for place in letters_in(goal.formula) if place[1])
    for each in known:
        yield each
        formula, found = each.fact.formula, dict[GeneralFact, None]()
        for var in (var for var in variables(formula) if is_number(var) and each.fact.role != "law"):
            heads = [part for part, _ in letters_in(formula) if var in part.free and part is not var]
            is_arbitrary = var not in each.parameters and name_for(var.name) not in chosen
            for target, binders in wanted if heads and is_arbitrary else ():
                for binder, value in _bound_values(target, binders):
                    is_named = binder.var.name.partition("#")[0].rstrip("0123456789") == name_for(var.name)
                    is_index = var.name in INDICES and value is binder.var
                    if (is_named or is_index) and any(_gives(head, var, value, target) for head in heads):
                        typing = f"line {each.fact.place.line} holds for each ${var.name}$ of the range"
                        is_spare = each.fact.is_spare or not (is_named and is_index)
                        fact = replace(each.fact, typings=(*each.fact.typings, typing), is_spare=is_spare)
                        found.update(dict.fromkeys(_instance(replace(each, fact=fact), {var: value}, binders)))
        yield from list(found)[:_MOST_INSTANCES]


def _bound_values(target: Term, binders: Sequence[Bind]) -> Iterator[tuple[Bind, Term]]:
    """What each binder ranges over in this atom: its index, or the points of a set or an integral."""
    points = [part for part in subterms(target) if parts_of(part)[0] == POINT and len(parts_of(part)[1]) == 2]
    for binder in (binder for binder in binders if binder.var in target.free):
        yield from ((binder, value) for value in [p for p in points if p.parts[1] is binder.var] or [binder.var])


def _gives(head: Term, var: Var, value: Term, target: Term) -> bool:
    try:
        return substitute(head, {var: value}) is target
    except Unsupported:
        return False


def multiplied(known: Sequence[GeneralFact], goals: Sequence[Interpretation], words: Words) -> Iterator[GeneralFact]:
    """Each fact, and each equation between vectors or matrices inside the products that the goals have."""
    for each in known:
        yield each
        premise, equation = (
            each.fact.formula.args if is_call(each.fact.formula, "implies") else (TRUE, each.fact.formula)
        )
        found = dict.fromkeys(new for goal in goals for new in words.consequences(equation, goal.formula))
        for new in list(found)[:_MOST_INSTANCES]:
            yield GeneralFact(replace(each.fact, formula=implies(premise, new)), each.laws)


def bearing(goal: Term, facts: Sequence[Fact], offered: Sequence[Fact]) -> tuple[list[Fact], list[Fact]]:
    """The facts that bear on the goal most closely, in their order, and those of the rest that bear on it at all."""
    distinct: dict[Term, Fact] = {}
    for fact in sorted(facts, key=lambda fact: (fact.is_spare, bool(fact.typings), fact.link or -1)):
        distinct.setdefault(fact.formula, fact)
    waiting = [fact for fact in dict.fromkeys(facts) if distinct[fact.formula] is fact]
    reached = set(goal.free)
    chosen, left_out = _closest([fact for fact in waiting if not fact.is_spare], reached, _MOST_FACTS)

    def is_apt(fact: Fact) -> bool:  # a mean would make all else random
        return _has_mean(goal) or not _has_mean(fact.formula)

    spares = [fact for fact in waiting if fact.is_spare and is_apt(fact)]
    spares = _closest(spares, reached := set(goal.free), _MOST_SPARES)[0]
    # Of two lemmas that would do, an equation is likely to have the stronger hypotheses. The last are dropped first.
    spares.sort(key=lambda fact: bool(fact.typings) and is_call(fact.formula, "eq"))
    if spares or offered:  # facts may bear on the link through these alone
        rest = [fact for fact in waiting if not (fact.is_spare or fact in chosen) and is_apt(fact)]
        reached.update(variables(*(fact.formula for fact in offered)))
        spares += [replace(fact, is_spare=True) for fact in _closest(rest, reached, _MOST_SPARES)[0]]
    return [*(fact for fact in waiting if fact in chosen), *spares], left_out


def _has_mean(term: Term) -> bool:
    return any(is_call(part, "E", "P", "given") for part in subterms(term))


def _closest(waiting: list[Fact], reached: set[Var], most: int) -> tuple[list[Fact], list[Fact]]:
    chosen: list[Fact] = []
    while (touching := [fact for fact in waiting if _quantities(fact.formula) & reached]) and len(chosen) < most:
        best = min(touching, key=lambda fact: _distance(fact, reached))
        chosen.append(best)
        waiting.remove(best)
        reached |= best.formula.free
    return chosen, touching


def _quantities(term: Term) -> set[Var]:
    """The variables, less those that only count."""
    return {var for var in term.free if not is_integer(var)} or set(term.free)


def _distance(fact: Fact, reached: set[Var]) -> float:
    own = _quantities(fact.formula)
    return len(own - reached) / len(own)


def congruences(goal: Term, kinds: Kinds) -> Iterator[Term]:
    """That a function of numbers has equal values at equal arguments."""
    applied = [part for part, _ in atoms_in(goal) if part.free <= goal.free and is_number(part)]
    for first, second in combinations(dict.fromkeys(applied), 2):
        (pattern, left), (other, right) = parts_of(first), parts_of(second)
        pairs = [(a, b) for a, b in zip(left, right) if a is not b]
        is_function = pattern == other and pattern.endswith(")") and kinds.forms.get(pattern, Form()).is_applied
        is_computed = any(not parts_of(part)[0] and part.free for pair in pairs for part in pair)
        if is_function and is_computed and all(_is_plain_number(part, kinds) for pair in pairs for part in pair):
            yield implies(conj(*(eq(*pair) for pair in pairs)), eq(first, second))


def _is_plain_number(term: Term, kinds: Kinds) -> bool:
    patterns = (parts_of(part)[0] for part, _ in atoms_in(term))
    return all(
        (kinds.of(each) == "number" or kinds.is_integer(each)) and not kinds.has(each, "random") for each in patterns
    )


def _matches(head: Term, target: Term, parameters: Sequence[Var], values: dict[Term, Term]) -> bool:
    if head.free.isdisjoint(parameters):
        return head is target or (is_integer(head) and is_integer(target) and collected(head) is collected(target))
    if head in parameters:
        return is_number(target) and values.setdefault(head, target) is target
    if is_integer(head) and is_integer(target) and not is_call(head, "index"):
        (var, *others) = [var for var in parameters if var in head.free]
        if others or var in collected(head - var).free:
            return False
        value = collected(target - head + var)
        return values.setdefault(var, value) is value
    if type(head) is not type(target) or not is_call(head, getattr(target, "op", "")):
        return False
    pairs = zip(head.parts, target.parts)
    return len(head.parts) == len(target.parts) and all(_matches(*pair, parameters, values) for pair in pairs)


def _is_surely_in_range(var: Term, value: Term, mentioned: set[Term]) -> bool:
    """`x_{k+1} = ...` says nothing of `x_0`, and so nothing of `x_k`, unless the chain has an index `k - 1`."""
    return not is_integer(var) or value in mentioned or weights(value).get(ONE, 0) >= 0


def _fits(var: Term, value: Term, kinds: Kinds) -> bool:
    if parts_of(value)[0] == POINT:
        return True
    if is_integer(var):
        return is_integer(value)
    if kinds.of(parts_of(var)[0]) in ("element", "other"):
        return True
    inside = (parts_of(part)[0] for part, _ in atoms_in(value))
    return all(kinds.of(pattern) in ("number", "") and not kinds.has(pattern, "random") for pattern in inside)


def _instance(known: GeneralFact, values: dict[Term, Term], binders: Sequence[Bind]) -> list[GeneralFact]:
    outer = {var for term in (known.fact.formula, *known.laws) for var in term.free} - {*values}
    if any(binder.var in outer for binder in binders):  # it would be captured
        return []
    means = (part for part in subterms(known.fact.formula) if is_call(part, "E", "P", "given"))
    for mean in (mean for mean in means if not mean.free.isdisjoint(values)):
        if any(not is_integer(var) and var in mean.free & outer for value in values.values() for var in value.free):
            return []  # and so would what a mean is taken over

    def at(formula: Term) -> Term:
        formula = substitute(formula, values)
        for binder in reversed(binders):
            if binder.var in formula.free:
                formula = forall(binder.var, binder.domain, formula, binder.condition)
        return formula

    try:
        return [GeneralFact(replace(known.fact, formula=at(known.fact.formula)), tuple(map(at, known.laws)))]
    except Unsupported:
        return []
