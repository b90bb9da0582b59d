"""A law that is given by its masses. If the `P(X == a)` add up to 1, the mean of f(X) is that of the f(a)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import permutations

from verify.kernel.algebra import allowed
from verify.kernel.binders import congruence
from verify.kernel.outcomes import indicator, mean
from verify.kernel.theorems import Theorem
from verify.language.logic import conjuncts, eq, le
from verify.language.sorts import is_number
from verify.language.terms import App, Bind, Num, Term, Var, is_call, substitute
from verify.prover.inference import specialised
from verify.prover.rules.probability.expectation import equal_means, plainly, vanishing
from verify.prover.rules.probability.ledger import Ledger
from verify.prover.rules.probability.random_terms import event_of, integrand, is_mean, means, varies

MOST_VALUES = 12
LEVEL = 3  # of the rules for reals, to which the goal is then left


def by_masses(ledger: Ledger, level: int) -> Theorem | None:
    facts = [*ledger.given, *(each for fact in ledger.families for each in _listed(ledger, fact))]
    laws: dict[frozenset[Term], list[Term]] = {}
    for average in means(*(fact.conclusion for fact in facts)):
        if (event := event_of(integrand(average))) and (values := _values(event)):
            laws.setdefault(frozenset(values), []).append(event)
    is_pinned = False
    for events in (events for events in laws.values() if 1 < len(events) <= MOST_VALUES):
        elsewhere = 1 - reduce(Term.__add__, map(indicator, events))
        null = ledger.nonrandom.knowing(facts).prove(le(mean(elsewhere), 0), 0)
        if null and (disjoint := ledger.pointwise(le(0, elsewhere))):
            covered = ledger.context.follows(eq(elsewhere, 0), vanishing(disjoint), null)
            ledger.add([*facts, *_averages(ledger, events, covered)], "sum over the values, whose masses add up to 1")
            is_pinned = True
    return ledger.conclude(LEVEL) if is_pinned else None


def _listed(ledger: Ledger, family: Theorem) -> Iterator[Theorem]:
    """The instances of an `all` over a few numbers."""
    match family.conclusion:
        case Bind("all", _, App("range", (Num(low), Num(high)))) as every if high - low < MOST_VALUES:
            for value in map(Num, range(int(low), int(high) + 1)):
                if inside := plainly(ledger.context, allowed(every, value)):
                    yield specialised(family, value, inside)


def _values(event: Term) -> dict[Term, Term]:
    """Those that it gives to random terms, if it says nothing else."""
    parts = conjuncts(event)
    sides = (pair for part in parts if is_call(part, "eq") for pair in permutations(part.args))
    values = {term: value for term, value in sides if is_number(term) and varies(term) and not varies(value)}
    return values if len(values) == len(parts) else {}


def _averages(ledger: Ledger, events: list[Term], covered: Theorem) -> Iterator[Theorem]:
    holes = {term: Var(f"#value {place}") for place, term in enumerate(_values(events[0]))}
    masses = ledger.atoms(*(mean(indicator(event)) for event in events))
    for atom in (atom for atom in ledger.known_atoms if is_mean(atom) and atom not in masses):
        template = substitute(integrand(atom), holes)
        if varies(template):
            continue
        cases = [congruence(template, {holes[term]: (term, at) for term, at in _values(e).items()}) for e in events]
        terms = (indicator(event) * case.conclusion.parts[1].parts[1] for event, case in zip(events, cases))
        equation = eq(integrand(atom), reduce(Term.__add__, terms))
        yield equal_means(ledger.context, atom, ledger.context.follows(equation, covered, *cases))
