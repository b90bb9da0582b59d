"""Refusing a term that is past one of the `limits`, before any work is spent on it."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from verify.language import limits
from verify.language.matrices import LONGEST_PRODUCT
from verify.language.sorts import is_sequence
from verify.language.source import Node
from verify.language.terms import App, Bind, Num, Term, Unsupported
from verify.language.unfolding import definition_of, unfolded

# The work on each of these is a multiple of that on the one inside it.
_NESTED = {
    ("E", "P", "given"): ("means and probabilities", limits.MEANS),
    ("integral", "series", "sup", "inf", "derivative"): ("integrals, series, suprema and derivatives", limits.CALCULUS),
}


def check_extent(term: Term, node: Node) -> None:
    """Its parts have been checked already."""
    _check_size(term, node, "its definitions expanded")
    if not isinstance(term, App | Bind):
        return
    for ops, (kind, most) in _NESTED.items():
        if term.op in ops and _levels(term, ops) > most:
            raise node.error(f"{kind} are nested more than {most} deep", "Make an inner one a variable.")
    if term.op in ("matmul", "matrix_power") and _factors(term) > limits.MATRIX_FACTORS:
        cause = f"written out, this product has more than {limits.MATRIX_FACTORS} matrices"
        raise node.error(cause, "Write one power, or make a part of it a variable.")
    with suppress(Unsupported):
        if definition_of(term):
            _check_size(unfolded(term), node, "its operators written out in sums and entries")


def _check_size(term: Term, node: Node, form: str) -> None:
    if term.depth > limits.TERM_DEPTH:
        raise node.error(f"with {form}, this is nested more than {limits.TERM_DEPTH} deep")
    if term.size > limits.TERM_SIZE:
        raise node.error(f"with {form}, this has more than {limits.TERM_SIZE:,} parts")


@lru_cache(maxsize=1 << 14)
def _levels(term: Term, ops: tuple[str, ...]) -> int:
    is_one = isinstance(term, App | Bind) and term.op in ops
    return is_one + max((_levels(part, ops) for part in term.parts), default=0)


@lru_cache(maxsize=1 << 12)
def _factors(array: Term) -> int:
    """Of its longest product."""
    match array:
        case App("matmul", (a, b)):
            return _factors(a) + _factors(b)
        case App("matrix_power", (base, Num(count))) if 1 <= abs(count) <= LONGEST_PRODUCT:
            return int(abs(count)) * _factors(base)
    return max((_factors(part) for part in array.parts if is_sequence(part)), default=1)
