"""The links of one chain and the facts around it, as problems for the checker."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from verify.language.definedness import defined
from verify.language.logic import conj, guarded
from verify.language.terms import Var, is_call, subterms, variables
from verify.reviews.links.atoms import DEVICES, ENTRY, HORIZON, POINTS, TERMS, parts_of
from verify.reviews.links.convexity import of_functions
from verify.reviews.links.coordinates import in_coordinates
from verify.reviews.links.dependence import conditioning_spares, independence_spares, pointwise_spares
from verify.reviews.links.entropies import entropy_spares
from verify.reviews.links.facts import GeneralFact, bearing, congruences, instances, multiplied, summed
from verify.reviews.links.link import Fact, Reading
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.partitions import partition_spares
from verify.reviews.links.phrases import Form
from verify.reviews.links.randomness import with_chance
from verify.reviews.links.rates import as_goal
from verify.reviews.links.rewriting import at_vectors, by_properties, in_norms
from verify.reviews.links.windows import Windows, has_windows

_MOST_CONGRUENCES = 4
# Each gives facts that are marked `is_spare`, for one goal.
_SPARES: list[Callable[[Interpretation, Sequence[GeneralFact], LinkElaborator], Iterable[Fact]]] = [
    lambda goal, *_: goal.spares,
    conditioning_spares,
    independence_spares,
    by_properties,
    in_norms,
    at_vectors,
    of_functions,
    in_coordinates,
    pointwise_spares,
    entropy_spares,
    partition_spares,
]


def readings_of(
    goals: Sequence[tuple[Interpretation, int]],
    known: Sequence[GeneralFact],
    interpreter: LinkElaborator,
    loose: Collection[str],
) -> Iterator[Reading]:
    """One for each goal, which comes with its link's number. `loose` has the symbols that unread text speaks of."""
    kinds = interpreter.kinds
    goals = [(replace(goal, formula=as_goal(goal.formula)), number) for goal, number in goals]
    meanings = [goal for goal, _ in goals]
    known = list(summed(known, meanings, interpreter.around.chosen))
    known = list(multiplied(instances(known, meanings, kinds), meanings, interpreter.words))
    known = [each for each in known if has_windows(each.fact.formula, *each.laws)]
    equalities = {goal: list(congruences(goal.formula, kinds))[:_MOST_CONGRUENCES] for goal in meanings}
    formulas = [term for goal, _ in goals for term in (goal.formula, *goal.laws, *equalities[goal])]
    formulas += [term for each in known for term in (each.fact.formula, *each.laws)]
    offered = {goal: [fact for source in _SPARES for fact in source(goal, known, interpreter)] for goal in meanings}
    formulas += [fact.formula for goal in meanings for fact in offered[goal]]
    windows = Windows(formulas, interpreter.around.spellings)
    lowered = {term: windows.lowered(term) for term in dict.fromkeys(formulas)}
    patterns = {var: parts_of(term)[0] for var, term in windows.atoms.items()}
    forms = {
        var: [kinds.forms.get(part.name, Form()) for part in term.free if part.name in kinds.forms]
        for var, term in windows.atoms.items()
    }
    for goal, number in goals:
        conclusion = lowered[goal.formula]
        earlier = (each for each in known if each.fact.link is None or each.fact.link < number)
        facts = [(replace(each.fact, formula=lowered[each.fact.formula]), each.laws) for each in earlier]
        own_laws = [lowered[law] for law in goal.laws]
        own_laws += [guarded(defined(lowered[law]), lowered[law]) for law in equalities[goal]]
        spares = [replace(fact, formula=lowered[fact.formula]) for fact in dict.fromkeys(offered[goal])]
        kept, left_out = bearing(conj(conclusion, *own_laws), [fact for fact, _ in facts], spares)
        used = {*variables(conclusion, *(fact.formula for fact in kept))}
        laws = [*own_laws, *(lowered[law] for fact, own in facts if fact in kept for law in own)]
        used.update(variables(*laws))
        symbols = {var for var in used if _is_symbol(patterns[var], forms[var])}
        twins = {var for var in symbols if sum(patterns[other] == patterns[var] for other in symbols) > 1}
        tied = {var for var in used if any(form.head in loose for form in forms[var])}
        used.update(variables(*(fact.formula for fact in spares)))
        letters = {part for var in used for part in windows.atoms[var].free}
        symmetries = interpreter.words.symmetries
        absorbed = (fact for letter, fact in symmetries.items() if letter.free & letters)
        reading = Reading(
            conclusion,
            (*kept, *spares),
            goal.typings,
            opaque=frozenset(
                used - symbols | {var for var in twins if windows.atoms[var].free - {*_heads(var, windows)}}
            ),
            loose=frozenset(used & (tied | {*variables(*(fact.formula for fact in left_out))})),
            spellings={var.name: windows.spellings[var.name] for var in used},
            laws=tuple(dict.fromkeys(laws)),
            absorbed=tuple(dict.fromkeys(absorbed)),
            vectors=frozenset(var for var in used if patterns[var] in (ENTRY, *DEVICES)),
            has_integrals=any(patterns[var] in (POINTS.name, HORIZON.name, TERMS) for var in variables(conclusion))
            or any(is_call(part, "E", "given") for part in subterms(conclusion)),
        )
        yield with_chance(reading, windows, interpreter)


def _heads(var: Var, windows: Windows) -> Iterable[Var]:
    term = windows.atoms[var]
    return (part for part in term.free if part.name == parts_of(term)[0])


def _is_symbol(pattern: str, forms: Sequence[Form]) -> bool:
    """Whether it is a letter with at most a subscript, of which no more is known than what is said."""
    is_plain = not any(mark in pattern for mark in "([◌^") or pattern.endswith("^{*}")
    return is_plain and pattern != r"\pi" and bool(forms) and all(form.head for form in forms)
