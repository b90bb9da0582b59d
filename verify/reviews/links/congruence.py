"""Phrases of a link that are equal because their arguments are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from verify.language.latex.items import Item, has, split
from verify.language.latex.notation import ACCENTS, BIG, FONTS, LINKS
from verify.reviews.links import notation
from verify.reviews.links.notation import INDICES, OPERATORS, SEPARATORS
from verify.reviews.links.premises import Premise
from verify.reviews.links.schemas import Run, bound_in, letters_of, operands, placed
from verify.reviews.links.spelling import latex_of
from verify.reviews.links.statements import Relation

_MOST_PAIRS = 4  # for one link
_MOST_PHRASES = 12  # on one side


def congruences(link: Relation, equations: Sequence[Premise]) -> Iterator[Premise]:
    """Each equates a phrase of one side with a phrase of the other."""
    left, right = ({latex_of(each): each for each in _phrases(side)} for side in (link.left, link.right))
    firsts = [each for text, each in left.items() if text not in right][:_MOST_PHRASES]
    seconds = [each for text, each in right.items() if text not in left][:_MOST_PHRASES]
    pairs = (pair for pair in product(firsts, seconds) if latex_of(pair[0][:1]) == latex_of(pair[1][:1]))
    found = (premise for first, second in pairs if (premise := _equality(first, second, link, equations)))
    return islice(found, _MOST_PAIRS)


def _phrases(items: Run) -> Iterator[Run]:
    """The operands with something inside, and each outermost operator with its body."""
    pending = list(reversed(items))
    while pending:
        if (head := notation.take_symbol(pending))[0].kind in (*BIG, *OPERATORS):
            yield [*head, *notation.take_product(pending)]
    for operand in operands(items):
        is_arithmetic = operand[0].value == "()" or operand[0].kind in (r"\frac", r"\sqrt", *BIG)
        if (len(operand) > 1 or operand[0].kind == "group") and not (is_arithmetic and len(operand) < 3):
            yield operand


def _equality(first: Run, second: Run, link: Relation, equations: Sequence[Premise]) -> Premise | None:
    sign, bound = link.sign._replace(kind="=", value="="), bound_in(link.items)
    equality = Relation(first, sign, second)
    for premise in equations:
        relation = premise.relation
        if relation.is_inexact or relation.fault or notation.is_elastic(relation.items):
            continue
        if not letters_of(relation.items).isdisjoint(bound - premise.general - bound_in(relation.items)):
            continue  # there the letter is another
        for (old, new), (start, end) in product(_both_ways(relation.left, relation.right), _both_ways(first, second)):
            if latex_of(start) != latex_of(old) and latex_of(_rewritten(start, old, new)) == latex_of(end):
                equality = replace(equality, sign=relation.sign._replace(kind="=", value="="), first=link)
                return replace(premise, relation=equality, source=premise.source or relation, values={}, role="derived")
    pairs = list(_differences(first, second))
    if not pairs or bound_in(first) or any(not (a and b and _may_be_equal(a, b, equations)) for a, b in pairs):
        return None
    given = tuple(Relation(a, sign, b) for a, b in pairs)
    return Premise(equality, "law", given, frozenset(bound & letters_of([*first, *second])))


def _both_ways(first: Run, second: Run) -> list[tuple[Run, Run]]:
    return [(first, second), (second, first)]


def _rewritten(items: Run, old: Run, new: Run) -> list[Item]:
    """Wherever it is a whole argument, or a whole operand. A subscript of a derivative names a variable."""
    text, done = latex_of(old), list[Item]()
    runs, marks = split(items, SEPARATORS)
    for place, run in enumerate(runs):
        pending = list(reversed(run))
        if latex_of(run) == text:
            done, pending = [*done, *new], []
        while pending:
            operand = notation.take_operand(pending)
            power = operand[-1:] if operand[-1].kind == "^" and not notation.is_label(operand[-1]) else []
            if latex_of(operand[: len(operand) - len(power)]) == text:
                done += [*placed(new, done, [*power, *pending[::-1]]), *power]
            elif operand[0].kind in (r"\nabla", r"\partial") or notation.is_derivative(operand[0]):
                done += operand
            else:
                names = (*ACCENTS, *FONTS)
                done += [
                    item if item.kind in names else item._replace(parts=tuple(_rewritten(item.parts, old, new)))
                    for item in operand
                ]
        done += marks[place : place + 1]
    return done


def _differences(first: Run, second: Run) -> Iterator[tuple[Run, Run]]:
    """The arguments in brackets that differ. One pair is empty if anything else does."""
    if len(first) != len(second):
        yield (), ()
    for a, b in zip(first, second):
        if latex_of([a]) == latex_of([b]):
            continue
        (left, marks), (right, others) = split(a.parts, SEPARATORS), split(b.parts, SEPARATORS)
        if a.kind != "group" or a.value != b.value or latex_of(marks) != latex_of(others):
            yield (), ()
        yield from (pair for pair in zip(left, right) if latex_of(pair[0]) != latex_of(pair[1]))


def _may_be_equal(first: Run, second: Run, equations: Sequence[Premise]) -> bool:
    """They are a rearrangement, or some equation has the letters in which they differ."""
    if has([*first, *second], (*LINKS, r"\mapsto")):
        return False
    letters = letters_of(first)
    if letters == letters_of(second):
        return not letters <= INDICES and has([*first, *second], ("+", "-", "group", r"\frac"))
    texts = [{latex_of(each) for each in operands(side)} for side in (first, second)]
    changed = letters ^ letters_of(second)
    for relation in (each.relation for each in equations):
        is_spoken_of = any(latex_of(side) in texts[0] ^ texts[1] for side in (relation.left, relation.right))
        own = letters_of(relation.items) - INDICES
        further = [letters_of(each.relation.items) for each in equations if own & letters_of(each.relation.left)]
        if is_spoken_of and changed <= own.union(*further, INDICES) and len(own & (letters | changed)) > 1:
            return True
    return False
