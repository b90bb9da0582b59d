"""Which of a reading's variables are random."""

from __future__ import annotations

from dataclasses import replace

from verify.language.terms import Term, Var, is_call, substitute, subterms, variables
from verify.reviews.links.atoms import DEVICES, parts_of
from verify.reviews.links.link import Reading
from verify.reviews.links.meanings import LinkElaborator
from verify.reviews.links.surroundings import TIME
from verify.reviews.links.windows import Windows, made_random

MEANS = ("E", "P", "given")


def _outside_means(term: Term) -> set[Var]:
    if is_call(term, *MEANS):
        return set()
    return {term} if isinstance(term, Var) else set().union(*map(_outside_means, term.parts))


def with_chance(reading: Reading, windows: Windows, interpreter: LinkElaborator) -> Reading:
    """Where there is a mean, all is random but what is plainly constant, or stands outside the means of the link."""
    formulas = [reading.goal, *(fact.formula for fact in reading.facts), *reading.laws]
    means = [part for part in subterms(*formulas) if is_call(part, *MEANS)]
    if not means:
        return reading

    def patterns(var: Var) -> list[str]:
        return [part.name for part in windows.atoms[var].free]

    every = variables(*formulas)
    sizes = {end for var in every for bound in var.sort.bounds for end in bound.free}
    sizes.update(var for part in subterms(*formulas) if is_call(part, "range") for var in part.free & {*every})
    certain = sizes | {var for var in every if all(map(interpreter.is_constant, patterns(var)))}
    certain |= {var for var in every if windows.atoms[var] in interpreter.around.certain}
    outside = _outside_means(reading.goal)
    supposed = {var for var in every if var in outside and var not in certain}
    inside = {var for mean in means for var in mean.free}
    certain |= {var for var in every if parts_of(windows.atoms[var])[0] in DEVICES and var not in inside}
    supposed = {var for var in supposed - certain if interpreter.may_be_constant(windows.atoms[var])}
    supposed -= {var for var in supposed if parts_of(windows.atoms[var])[0] in DEVICES}
    for formula in (fact.formula for fact in reading.facts if fact.role == "defined" and is_call(fact.formula, "eq")):
        sources = _outside_means(formula.parts[1]) & {*every} - certain
        if not all(interpreter.may_be_constant(windows.atoms[var]) for var in sources):
            supposed -= formula.parts[0].free
    for mean in means:  # nobody takes the mean of a constant
        if mean.free & {*every} <= certain | supposed:
            supposed -= mean.free
    random = made_random(var for var in every if var not in certain | supposed)
    # The language has no random limits of sums, but a paper may.
    counts = (var for var in certain & outside if parts_of(windows.atoms[var])[0] not in DEVICES)
    counts = (var for var in counts if windows.atoms[var] not in interpreter.around.certain)
    supposed.update(var for var in counts if not all(map(interpreter.is_surely_constant, patterns(var))))

    is_conditional = r"\mid" in interpreter.around.space or TIME.fullmatch(interpreter.around.space)
    words = "is constant under the mean or integral" if is_conditional else "is not random"

    def typings(formula: Term) -> tuple[str, ...]:
        is_mixed = formula is not reading.goal and not formula.free.isdisjoint(random)
        inside = variables(formula) if is_mixed else variables(*(m for m in means if m in {*subterms(formula)}))
        return tuple(f"${reading.spellings[var.name]}$ {words}" for var in inside if var in supposed)

    def changed(some: frozenset[Var]) -> frozenset[Var]:
        return frozenset(new for var in some if isinstance(new := random.get(var, var), Var))

    facts = (
        replace(fact, formula=substitute(fact.formula, random), typings=fact.typings + typings(fact.formula))
        for fact in reading.facts
    )
    return replace(
        reading,
        goal=substitute(reading.goal, random),
        facts=tuple(facts),
        typings=reading.typings + typings(reading.goal),
        opaque=changed(reading.opaque | {*random}),  # how they depend on each other is seldom read in full
        loose=changed(reading.loose),
        laws=tuple(substitute(law, random) for law in reading.laws),
        vectors=changed(reading.vectors),
    )
