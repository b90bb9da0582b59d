"""The events `X = k`, for the `k` of a sum, of which exactly one happens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verify.language.logic import eq, le
from verify.language.sorts import is_formula
from verify.language.terms import ONE, TRUE, Bind, Term, app, is_call, substitute, subterms
from verify.reviews.links.atoms import POINT, POINTS, atoms_in, parts_of, spelling
from verify.reviews.links.dependence import spare
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator

_EQUALITY = re.compile("□=□(?:※.*)?")


def partition_spares(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    for event, binders in dict.fromkeys(atoms_in(goal.formula)):
        if is_formula(event) and _EQUALITY.fullmatch(parts_of(event)[0]):
            variable, value = parts_of(event)[1]
            for total in (each for each in binders if _runs_through(each, value)):
                others = [each for each in binders if each is not total]
                ranges = (part for each in others for part in (each.domain, each.condition))
                if all(total.var not in term.free for term in (variable, *ranges)):
                    yield from _laws(goal.formula, event, total, others, reader)


def _runs_through(total: Bind, value: Term) -> bool:
    """Whether it takes no value twice, as the first letter of a pair would."""
    is_member = parts_of(value)[0] == POINT and total.var in value.free and POINTS not in total.domain.free
    is_single = not any(mark in var.name for var in total.domain.free for mark in (",", r"\land", r"\times"))
    return total.op == "sum" and (value is total.var or (is_member and is_single))


def _laws(goal: Term, event: Term, total: Bind, others: Sequence[Bind], reader: LinkElaborator) -> Iterator[Fact]:
    def summed(term: Term) -> Term:
        return Bind("sum", total.var, total.domain, total.condition, term)

    variable, value = parts_of(event)[1]
    words = f"${spelling(variable, reader.around.spellings)}$ always lies in the range of the sum"
    indicator = app("if", event, 1, 0)
    wholes: dict[Term, Term] = {summed(indicator): ONE}
    for chance in (part for part in subterms(total.body) if is_call(part, "P") and _requires(part, event)):
        if total.var not in (rest := substitute(chance, {event: TRUE})).free:
            wholes[summed(chance)] = rest
    for parts, whole in wholes.items():
        yield spare(reader, le(parts, whole), others, "a variable takes at most one value")
        if {*goal.parts} != {summed(indicator), ONE}:  # which would be its own condition
            yield spare(reader, eq(parts, whole), others, words, words)
    atoms = dict(atoms_in(goal))
    for term, binders in atoms.items():
        is_of_variable = variable in parts_of(term)[1] and not is_formula(term) and total.var not in term.free
        if is_of_variable and (each := substitute(term, {variable: value})) in atoms:
            yield spare(reader, eq(term, summed(each * indicator)), binders, words, words)


def _requires(chance: Term, event: Term) -> bool:
    return chance.parts[0] is event or (is_call(chance.parts[0], "and") and event in chance.parts[0].parts)
