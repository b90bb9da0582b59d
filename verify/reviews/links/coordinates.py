"""Spare facts that relate the norms and inner products of a link to the coordinates and values that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from verify.language.logic import eq, le
from verify.language.terms import ONE, TRUE, Bind, Num, Term, app, is_binder, is_call, substitute, subterms
from verify.reviews.links.atoms import (
    COORDINATE,
    DIMENSION,
    Opaque,
    atom,
    atoms_in,
    is_element,
    parts_of,
    spelling,
    word_of,
)
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.inequalities import unknown_norms
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.phrases import Form
from verify.reviews.links.points import Point, closed, letters_with_binders

_AT_POINT = re.compile(r"\(□(?:,□)?\)")


def in_coordinates(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    formula, place = goal.formula, reader.around.formulas[0].span.place
    for law in _below_suprema(formula, reader):
        yield Fact(law, "no value exceeds the supremum norm", place, "law", is_spare=True)
    sums = [part for part in subterms(formula) if is_binder(part, "sum") and part.free <= formula.free]
    written = [part for part in sums if DIMENSION not in part.domain.free and _is_from_one(part)]
    hidden = [(part, substitute(part.body, {part.var: COORDINATE})) for part in sums if DIMENSION in part.domain.free]
    ones = (norm for norm in unknown_norms(formula) if norm.space == (Num(1),))
    for whole, body in (*hidden, *((norm.size, app("abs", norm.element)) for norm in ones)) if written else ():
        if len({total.domain for total in written}) == 1:  # or else a sum over some coordinates could pass for all
            with suppress(Opaque):
                entries = {
                    part: _coordinate(part, written, reader.kinds) for part, _ in atoms_in(body) if is_element(part)
                }
                total = Bind("sum", written[0].var, written[0].domain, TRUE, substitute(body, entries))
                last = spelling(total.domain.parts[1], reader.around.spellings)
                names = ", ".join(f"${spelling(word_of(part)[0], {})}$" for part in entries)
                text = f"the sum from 1 to ${last}$ is over all the coordinates of {names}"
                if written[0].var not in body.free:
                    yield Fact(eq(whole, total), text, place, "law", typings=(text,), is_spare=True)


def _below_suprema(formula: Term, reader: LinkElaborator) -> Iterator[Term]:
    """At each point where the link takes a value of one of its letters."""
    values = [(part, binders) for part, is_entry, binders in letters_with_binders(formula) if not is_entry]
    for norm in unknown_norms(formula):
        letters = {part: word_of(part) for part, _ in atoms_in(norm.element) if is_element(part)}
        is_supremum = [reader.around.spellings.get(each) for each in norm.space] == [r"\infty"]
        if not is_supremum or any(len(word) > 1 for word in letters.values()):
            continue
        named = {part: parts_of(word[0]) for part, word in letters.items()}
        for (value, binders), (stem, own) in product(values, named.values()):
            pattern, arguments = parts_of(value)
            suffix, point = pattern.removeprefix(stem), arguments[len(own) :]
            if _AT_POINT.fullmatch(suffix) and arguments[: len(own)] == own:
                at = {part: atom(name + suffix, *inner, *point) for part, (name, inner) in named.items()}
                yield closed(le(app("abs", substitute(norm.element, at)), norm.size), Point(value, binders))


def _is_from_one(total: Bind) -> bool:
    return is_call(total.domain, "range") and total.domain.parts[0] is ONE and total.condition is TRUE


def _coordinate(part: Term, sums: Sequence[Bind], kinds: Kinds) -> Term:
    """The same letter with the index of a sum after its own, as `x_{t,i}` or `x_t(i)` is for `x_t`."""
    letter, *others = word_of(part)
    pattern, arguments = parts_of(letter)
    stem = pattern.partition("_")[0]
    shapes = (f"{pattern}(□)", f"{pattern}[□]", f"{stem}_{{□,□}}", f"{stem}_{{□□}}", f"{pattern}_{{□}}")
    for total in (
        sums if not others and kinds.is_small(pattern) and not kinds.forms.get(pattern, Form()).is_applied else ()
    ):
        for found, _ in atoms_in(total.body):
            if parts_of(found)[0] in shapes and parts_of(found)[1] == [*arguments, total.var]:
                return substitute(found, {total.var: sums[0].var})
    raise Opaque
