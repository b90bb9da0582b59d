"""A term in real variables as smooth pieces, and when they join continuously or with one gradient."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from verify.evaluate.errors import Undecided
from verify.language.definedness import defined
from verify.language.functions import FUNCTIONS
from verify.language.logic import comparison, conj, disj, eq, implies, le, lt, ne, negate
from verify.language.terms import FALSE, ONE, TRUE, ZERO, App, Num, Term, Var, app, is_call, substitute, subterms

MOST_PIECES = 64


class Branch(NamedTuple):
    tests: tuple[Term, ...]  # where these hold
    value: Term  # the term is this one, which has no branch


def _fork(term: Term) -> tuple[Term, Term, Term] | None:
    """A test, and the term's value where it holds and where it fails."""
    match term:
        case App("if", (test, then, otherwise)):
            return test, then, otherwise
        case App("abs", (a,)) | App("sqrt", (App("pow", (a, Num(2))),)):
            return le(0, a), a, -a
        case App("min" | "max" as op, (first, *rest)):
            other = App(op, tuple(rest)) if rest[1:] else rest[0] if rest else first
            return (le(first, other) if op == "min" else le(other, first)), first, other
    return None


@lru_cache(maxsize=1 << 10)
def pieces(term: Term) -> tuple[Branch, ...]:
    forks = {part: fork for part in subterms(term) if part.free and (fork := _fork(part))}
    if not forks:
        return (Branch((), term),)
    innermost = min(forks, key=lambda part: part.order)
    test, then, otherwise = forks[innermost]
    found = tuple(
        Branch((side, *piece.tests), piece.value)
        for side, value in ((test, then), (negate(test), otherwise))
        for piece in pieces(substitute(term, {innermost: value}))
    )
    if len(found) > MOST_PIECES:
        raise Undecided(f"a function has more than {MOST_PIECES} pieces")
    return found


@lru_cache(maxsize=1 << 12)
def slope(term: Term, x: Var) -> Term:
    """The derivative of the branch that is taken."""
    if x not in term.free or term is x:
        return ONE if term is x else ZERO
    if fork := _fork(term):
        return app("if", fork[0], slope(fork[1], x), slope(fork[2], x))
    match term:
        case App("add" | "sub" | "neg" as op, args):
            return App(op, tuple(slope(arg, x) for arg in args))
        case App("mul", (a, b)):
            return slope(a, x) * b + a * slope(b, x)
        case App("div", (a, b)):
            return slope(a, x) / b if x not in b.free else (slope(a, x) * b - a * slope(b, x)) / b**2
        case App("pow", (a, Num(n))):
            return n * a ** (n - 1) * slope(a, x) if n else ZERO
        case App(op, (a,)) if op in FUNCTIONS and (derivative := FUNCTIONS[op].derivative):
            return derivative(a) * slope(a, x)
    raise Undecided(f"the derivative of {term} is out of reach")


def regular(term: Term) -> Term:
    """Where a term with no branch surely has derivatives of every order."""
    needed = []
    for part in subterms(term):
        match part:
            case _ if not part.free:
                pass
            case App("div", (_, b)):
                needed.append(ne(b, 0))
            case App("pow", (a, Num(n))):
                needed.append(lt(0, a) if n.denominator > 1 else ne(a, 0) if n < 0 else TRUE)
            case App(op, (a,)) if op in FUNCTIONS:
                needed += [FUNCTIONS[op].domain(a), FUNCTIONS[op].smooth(a)]
    return conj(*reversed(needed))  # inner parts first, so that each guards those around it


def _closure(test: Term) -> Term:
    """It holds at every limit of points where the test does."""
    match test:
        case App("and" | "chain" | "or" as op, args):
            return (disj if op == "or" else conj)(*map(_closure, args))
        case App("not", (App("and" | "chain" | "or" as op, args),)):
            return (conj if op == "or" else disj)(*(_closure(negate(arg)) for arg in args))
        case App("not", (inner,)) if not is_call(negate(inner), "not"):
            return _closure(negate(inner))
    if not (sides := comparison(test)) or sides[0] == "ne":
        return FALSE if test is FALSE else TRUE
    relation, small, large = sides
    for var in test.free:
        slope(small - large, var)  # it refuses what may jump
    return implies(defined(test), (eq if relation == "eq" else le)(small, large))


def joins(term: Term, coordinates: Sequence[Var], smoothly: bool) -> Term:
    """Where a term surely is continuous, or has the gradient that `slope` gives, if it has values all around."""
    agreements = []
    for tests, value in pieces(term):
        slopes = [eq(slope(value, x), slope(term, x)) for x in coordinates]
        same = [eq(value, term), *(slopes if smoothly else ())] if tests else []
        agreement = conj(regular(value) if smoothly else defined(value), *same)
        agreements.append(implies(conj(*map(_closure, tests)), agreement))
    return conj(*agreements)
