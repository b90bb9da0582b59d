"""Reading normal forms: what in them is not scalar, and at which indices they look."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from verify.language.convexity import OF_FUNCTIONS
from verify.language.definedness import EXTREMA
from verify.language.logic import le
from verify.language.sorts import sort_of
from verify.language.terms import App, Bind, Term, is_binder, is_call

FOLDS = ("sum", "prod")
END = "end"  # the slot of a range's upper end


class IndexUse(NamedTuple):
    """An index, and its slot: `A[i][j]` has i in slot (A, 0) and j in slot (A, 1), and `g in G` has g in slot G."""

    slot: object
    at: Term


def is_opaque(term: Term) -> bool:
    return isinstance(term, Bind) or is_call(term, "index", "in", "det", "rayleigh_min", *OF_FUNCTIONS)


@lru_cache(maxsize=1 << 14)
def outer_parts(term: Term) -> tuple[Term, ...]:
    """The opaque subterms and the conditional ones, from outside any binder."""
    inner = () if isinstance(term, Bind) else (part for arg in term.parts for part in outer_parts(arg))
    wanted = is_opaque(term) and sort_of(term).kind in ("real", "int", "bool") or is_call(term, "if")
    return tuple(dict.fromkeys((term, *inner) if wanted else inner))


def binders(ops: tuple[str, ...], *terms: Term) -> list[Bind]:
    return list(dict.fromkeys(part for term in terms for part in outer_parts(term) if is_binder(part, *ops)))


def sums_in(*terms: Term) -> list[Bind]:
    return binders(("sum",), *terms)


def has_binder(term: Term) -> bool:
    return any(isinstance(part, Bind) for part in outer_parts(term))


def has_triangle(term: Term) -> bool:
    """Whether some sum is one of partial sums."""
    return any(total.var in inner.domain.free for total in sums_in(term) for inner in sums_in(total.body))


def quantifiers_in(*terms: Term) -> list[Bind]:
    return binders(("all", "any"), *terms)


@lru_cache(maxsize=1 << 14)
def places(term: Term) -> tuple[IndexUse, ...]:
    """Those whose index does not depend on a variable that the term binds."""
    found = [place for part in term.parts for place in places(part)]
    match term:
        case App("index", (sequence, index)):
            root, before = lookup(sequence)
            found.append(IndexUse((root, len(before)), index))
        case App("in", (element, domain)):
            found.append(IndexUse(domain, element))
        case Bind(op, var, domain, condition, body):
            inner = (place for part in (condition, body) for place in places(part) if var not in place.at.free)
            found = [*places(domain), *inner]
            if op in (*FOLDS, *EXTREMA) and (span := ends(domain)):
                found.append(IndexUse(END, span[1]))
    return tuple(dict.fromkeys(found))


def patterns(binder: Bind) -> list[IndexUse]:
    """The places whose index depends on the binder's own variable."""
    inside = (place for part in (binder.condition, binder.body) for place in places(part))
    return [place for place in inside if binder.var in place.at.free]


def recurring(fact: Term) -> list[object]:
    """The slots that an `all` looks at twice, or once and also in a partial sum."""
    slots = [slot for slot, _ in patterns(fact)] if is_binder(fact, "all") else []
    return [slot for slot in slots if slots.count(slot) > 1 or END in slots]


def ends(domain: Term) -> tuple[Term, Term] | None:
    return (domain.args[0], domain.args[1]) if is_call(domain, "range") else None


def lookup(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """`A[i][j]` as A and (i, j)."""
    if not is_call(term, "index"):
        return term, ()
    root, indices = lookup(term.args[0])
    return root, (*indices, term.args[1])


@lru_cache(maxsize=1 << 14)
def operators(term: Term) -> frozenset[str]:
    """By which rules and lemmas are indexed."""
    own = [term.op] if isinstance(term, App | Bind) else []
    return frozenset(own).union(*map(operators, term.parts))


def branches(atom: Term) -> tuple[Term, Term, Term] | None:
    """For `abs`, `min`, `max` and `if`: a test, and the value where it holds and where it fails."""
    match atom:
        case App("abs", (inner,)):
            return le(0, inner), inner, -inner
        case App("min" | "max" as op, (a, *others)):
            b = others[0] if len(others) == 1 else App(op, tuple(others))
            return le(a, b) if op == "min" else le(b, a), a, b
        case App("if", (test, then, otherwise)):
            return test, then, otherwise
    return None
