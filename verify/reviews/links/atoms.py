"""Terms in which a phrase is an unknown function at its arguments, and a vector or a matrix is one of its coordinates.

An atom is a variable, named by its pattern, that is indexed by its arguments. These are only told apart, and never
calculated with, so they may stand for anything. `windows` turns atoms into variables that the checker can decide.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce

from verify.language.constants import weights
from verify.language.terms import (
    INT,
    ONE,
    REAL,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    is_call,
    substitute,
)
from verify.language.typesetting import latex
from verify.reviews.links.spelling import ASIDE, SLOT, UNSEEN

COORDINATE = Var("#i", INT)  # free in each element: what holds of it holds of every coordinate
DIMENSION = Var(r"\mathrm{dim}", INT)  # finitely many vectors lie in a space of finite dimension
POINTS = Var(r"\mathrm{points}", INT)  # finitely many integrals are sums over finitely many weighted points
TERMS = r"\mathrm{terms}◌"  # the number of them in a sum over an unknown set
ENTRY, PRODUCT, TRANSPOSE, INVERSE = "□◌", r"□\,□", r"{□}^{\top}", "{□}^{-1}"
VARYING, POINT, WEIGHT = "{□}◌", r"\mathrm{point}◌◌", r"\mathrm{weight}◌◌"
HORIZON = Var(r"\mathrm{horizon}", INT)  # where every series is cut off
# The constant of every `O`, and the further factors of an `o`, of a tilde and of a subscript `p`.
HIDDEN, SMALL, LOGARITHMS, TIGHT = (Var(rf"\mathrm{{{name}}}") for name in ("hidden", "small", "logs", "tight"))
SHARE = r"\mathrm{share}"  # of its argument, that one `O` on the left stands for
_MADE_UP = (DIMENSION, POINTS, HORIZON, HIDDEN, SMALL, LOGARITHMS, TIGHT)
DEVICES = (*(var.name for var in _MADE_UP), WEIGHT, POINT, TERMS, SHARE)  # ours, and no symbols of the paper


class Opaque(Exception):
    """The types of the symbols give this no meaning in the language."""


def atom(pattern: str, *arguments: Term, sort: Sort = REAL) -> Term:
    for _ in arguments:
        sort = Sort("seq", item=sort)
    term: Term = Var(pattern, sort)
    for argument in arguments:
        term = app("index", term, argument)
    return term


def point_of(measure: Term, number: int, place: Term) -> Term:
    """The value of the variable with this number, at one point of a range."""
    return atom(POINT, atom("□◌◌", measure, Num(number), ZERO), place)


def parts_of(term: Term) -> tuple[str, list[Term]]:
    """The pattern and the arguments of an atom. Anything else has no pattern."""
    arguments: list[Term] = []
    while is_call(term, "index"):
        term, argument = term.args
        arguments.insert(0, argument)
    return (term.name, arguments) if isinstance(term, Var) else ("", [])


def atoms_in(term: Term, binders: tuple[Bind, ...] = ()) -> Iterator[tuple[Term, tuple[Bind, ...]]]:
    """Each outermost atom, with the binders around it."""
    if isinstance(term, Var) or is_call(term, "index"):
        if all(binder.var is not term for binder in binders):
            yield term, binders
    elif isinstance(term, Bind):
        yield from atoms_in(term.domain, binders)
        for part in (term.condition, term.body):
            yield from atoms_in(part, (*binders, term))
    else:
        for part in term.parts:
            yield from atoms_in(part, binders)


def collected(term: Term) -> Term:
    """With like terms added up, in one order."""
    total: Term = ZERO
    for part, weight in sorted(weights(term).items(), key=lambda pair: (pair[0] is ONE, pair[1] < 0, pair[0].order)):
        size = Num(abs(weight)) if part is ONE else part if abs(weight) == 1 else abs(weight) * part
        if total is ZERO:
            total = size if weight > 0 else Num(weight) if part is ONE else -size
        else:
            total = total + size if weight > 0 else total - size
    return total


def is_element(term: Term) -> bool:
    return COORDINATE in term.free


def entry(word: Sequence[Term]) -> Term:
    """The ordered product of these atoms."""
    return atom(ENTRY, reduce(lambda right, left: atom(PRODUCT, left, right), reversed(word)), COORDINATE)


def word_of(term: Term) -> list[Term]:
    pattern, arguments = parts_of(term)
    if pattern == ENTRY:
        return word_of(arguments[0])
    return [arguments[0], *word_of(arguments[1])] if pattern == PRODUCT else [term]


def words_in(element: Term) -> list[list[Term]]:
    return [word_of(part) for part, _ in atoms_in(element) if is_element(part)]


def linear(change: Callable[[list[Term]], Term], element: Term) -> Term:
    """The linear map that does this to each word."""

    def visit(term: Term) -> Term:
        match term:
            case _ if not is_element(term):
                return term
            case App("index"):
                return change(word_of(term))
            case App("add" | "sub" | "neg" | "mul" | "div" as op, args):
                return App(op, tuple(map(visit, args)))
            case Bind("sum", var, domain, condition, body) if _is_explicit(term):
                return Bind("sum", var, domain, condition, visit(body))
        raise Opaque

    return visit(element)


def _is_explicit(integral: Bind) -> bool:
    """Otherwise a factor that is moved inside could be taken for one that varies."""
    return not any(VARYING in (var.name for var in part.free) for part, _ in atoms_in(integral.body))


def spelling(term: Term, written: Mapping[Term, str]) -> str:
    """As LaTeX, with a dot for whatever is bound."""
    pattern, arguments = parts_of(term)
    if term in written or "#" in pattern[:-1]:
        return written.get(term, r"\cdot")
    if not pattern:
        inside = {part: Var(f"{{{spelling(part, written)}}}", part.value_sort) for part, _ in atoms_in(term)}
        return latex(substitute(term, inside))
    texts = (r"\cdot" if parts_of(each)[0] == POINT else spelling(each, written) for each in arguments)
    return re.sub(
        f"[{SLOT}{UNSEEN}]",
        lambda slot: next(texts) if slot[0] == SLOT else next(texts)[:0],
        pattern.partition(ASIDE)[0],
    )
