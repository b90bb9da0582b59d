"""The small edits that might mend a false link, from the likeliest slip of the pen to the least."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from verify.audits.edits import Site, comparisons, constants, operands, whole, without_ones
from verify.audits.thresholds import bracket, narrowed
from verify.language.sorts import is_integer, is_number
from verify.language.terms import App, Num, Term, Var, is_call, subterms, variables
from verify.language.typesetting import latex_as_written
from verify.reviews.inquiry import Inquiry
from verify.reviews.links.atoms import HORIZON, collected
from verify.reviews.links.link import Reading

_FACTORS = (Fraction(2), Fraction(1, 2), Fraction(4), Fraction(1, 4))
_REVERSED = {"lt": ("gt",), "le": ("ge",), "gt": ("lt",), "ge": ("le",), "eq": ("le", "ge")}
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "="}
_DIGITS = 2  # of a constant that is found by bisection


class Edit(NamedTuple):
    words: str  # with LaTeX between dollars
    goal: Term


def _sites(site: Site) -> Iterator[Site]:
    """Indices and ranges included, from the right."""
    yield site
    for place in reversed(range(len(site.term.parts))):
        yield from _sites(site.inside(place))


def slips(reading: Reading, latex: str) -> Iterator[Edit]:
    """One digit, sign, index or factor. If such an edit makes a link provable, that is no coincidence."""
    tops = list(comparisons(whole(reading.goal)))
    # A changed exponent or index mends many an inequality by brute force.
    sites = [site for top in tops for site in (_sites(top) if is_call(top.term, "eq") else operands(top))]
    remainders = [part for part in subterms(reading.goal) if _is_remainder(reading, part)]
    if remainders:  # these are ours, and change with the terms of their series
        sites = [site for site in sites if not _is_inside(site, remainders)]
    sites = [site for site in sites if not (is_integer(site.term) and site.term.free & reading.vectors)]  # our own ends
    for site in sites:
        if isinstance(site.term, Num):
            yield from (_renumbered(site, new) for new in _mistaken_for(site.term.value))
    for site in sites:
        if is_call(site.term, "add", "sub"):
            op, words = ("sub", "- in place of a +") if site.term.op == "add" else ("add", "+ in place of a -")
            yield Edit(f"with a {words}", site.put(App(op, site.term.args)))
        elif not (site.around and is_call(site.around, "pow")):  # `A^{-1} B A^{-1} = B` has another reason
            yield from _unsigned(site)
    for site in sites:
        if site.around and is_call(site.around, "index", "range") and is_integer(site.term):
            moved = collected(site.term + 1), collected(site.term - 1)
            yield from (Edit("with an index moved by 1", site.put(new)) for new in moved)
    for top in tops:
        for constant in (constant for constant in constants(top) if constant.scaled):
            for factor in (Fraction(-1), *_FACTORS) if is_call(top.term, "eq") else _FACTORS:
                yield Edit(f"with a factor {factor} on {_part(constant.scaled)}", constant.put(Num(factor)))
    for site, new in _exchanges(reading, sites):
        # A step whose whole substance is to pass from one phrase to the other has a reason that we cannot see.
        is_close = _differ_in_digit_or_sign(*_spellings(reading, site.term, new))
        if is_close and (not is_trivial(site.put(new)) or _is_rewritten(latex)):
            yield _exchanged(reading, site, new)


def _is_remainder(reading: Reading, term: Term) -> bool:
    return is_call(term, "if") and any(reading.spellings.get(var.name) == HORIZON.name for var in term.free)


def _is_inside(site: Site, parts: list[Term]) -> bool:
    """Whether one of them is lost if another term is put here."""
    return not {*parts} <= {*subterms(site.put(site.term + 1))} if is_number(site.term) else False


def _is_rewritten(latex: str) -> bool:
    """Whether the sides of an equation differ, as written, by more than their digits and signs."""
    masked = re.sub(r"[-+\d]", "", latex)
    return "=" in masked and not re.fullmatch(r"(.*)=\1", masked)


def _unsigned(site: Site) -> Iterator[Edit]:
    match site.term:
        case App("neg", (inner,)):
            yield Edit("without a minus sign", site.put(inner))
        case Num(value) if value < 0:
            yield _renumbered(site, -value)


def _part(name: str) -> str:
    return name if name == "the right" else "a term on the right"


def _mistaken_for(value: Fraction) -> list[Fraction]:
    top, bottom = value.numerator, value.denominator
    near = [Fraction(top + step, bottom) for step in (-1, 1)]
    if bottom > 1:
        near += [Fraction(top, bottom + step) for step in (-1, 1)]
        near += [value + step * unit for unit in (1, Fraction(1, 10), Fraction(1, 100)) for step in (-1, 1)]
    near += [value * factor for factor in _FACTORS]
    return [new for new in dict.fromkeys(near) if new and new != value]


def _renumbered(site: Site, new: Fraction) -> Edit:
    return Edit(f"with {new} in place of {site.term}", site.put(Num(new)))


def _exchanges(reading: Reading, sites: list[Site]) -> Iterator[tuple[Site, Var]]:
    known = variables(reading.goal, *(fact.formula for fact in reading.facts))
    for site in sites:
        if isinstance(site.term, Var) and site.term in reading.goal.free:
            yield from ((site, new) for new in known if new is not site.term and new.sort == site.term.sort)


def _spellings(reading: Reading, *symbols: Term) -> list[str]:
    return [latex_as_written(symbol, reading.spellings) for symbol in symbols]


def _exchanged(reading: Reading, site: Site, new: Var) -> Edit:
    written, meant = _spellings(reading, site.term, new)
    return Edit(f"with ${meant}$ in place of ${written}$", site.put(new))


def _differ_in_digit_or_sign(first: str, second: str) -> bool:
    """Subscripts aside: `x_1` and `x_2` are two things."""
    first, second = (re.sub(r"[\s{}]", "", text) for text in (first, second))
    if sorted((Counter(first) - Counter(second) | Counter(second) - Counter(first)).elements()) == ["+", "-"]:
        return True  # the terms of `k - j` and `j + k` are put in order
    places = [place for place, (a, b) in enumerate(zip(first, second)) if a != b]
    if len(first) != len(second) or len(places) != 1 or first[: places[0]].endswith("_"):
        return False
    pair = first[places[0]] + second[places[0]]
    return pair.isdigit() or pair in ("+-", "-+")


def is_trivial(goal: Term) -> bool:
    return all(site.term.parts[0] is site.term.parts[1] for site in comparisons(whole(without_ones(goal))))


def cancels(edited: Term, goal: Term) -> bool:
    """Whether the edit leaves a term such as `x - x`, which nobody meant to write."""

    def count(formula: Term) -> int:
        return sum(is_call(part, "sub", "div") and part.parts[0] is part.parts[1] for part in subterms(formula))

    return count(edited) > count(goal)


def larger_edits(inquiry: Inquiry, conditions: list[Term]) -> Iterator[Edit]:
    """These mend many a link that has a reason we cannot see, so they are only offered for one that is a suspect."""
    reading = inquiry.reading
    for top in comparisons(whole(reading.goal)):
        assert isinstance(top.term, App)
        for site, new in _exchanges(reading, list(_sites(top))):
            if not is_trivial(site.put(new)):
                yield _exchanged(reading, site, new)
        yield from (edit for site in _sites(top) for edit in _unsigned(site))
        for op in _REVERSED.get(top.term.op, ()):
            yield Edit(f"with {_SIGNS[op]} in place of {_SIGNS[top.term.op]}", top.put(App(op, top.term.args)))
        for constant in constants(top) if top.term.op != "eq" else ():

            def is_false(value: Fraction) -> bool:
                return constant.value * value <= 0 or inquiry.breaks(constant.put(Num(value)), conditions)  # noqa: B023

            for direction in (1, -1):
                if found := bracket(is_false, constant.value, direction):
                    found = narrowed(is_false, found, _DIGITS)
                    for value in filter(None, [found.simple, *found.safer]):
                        yield Edit("with another constant", constant.put(Num(value)))
