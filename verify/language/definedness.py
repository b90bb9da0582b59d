"""Where a term has a value, as a formula.

The formulas made here guard their own partial terms, so they mean the same whatever `x/0` is taken to be.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from verify.language.logic import conj, exists, forall, guarded, implies
from verify.language.signature import BINDERS, OPERATORS, indices
from verify.language.terms import TRUE, App, Bind, Term, Unsupported
from verify.language.unfolding import is_shorthand, longhand

__all__ = ["EXTREMA", "Unsupported", "defined", "guarded", "holds", "indices"]

EXTREMA = tuple(name for name, binder in BINDERS.items() if binder.needs_element)


@lru_cache(maxsize=1 << 14)
def defined(term: Term) -> Term:
    match term:
        case _ if is_shorthand(term):
            return _without_own_ranges(defined(longhand(term)), {})
        case App(op, args):
            operator, have_values = OPERATORS[op], [defined(arg) for arg in args]
            needed = [operator.needs(args, have_values)] if operator.needs else have_values
            return conj(*needed, operator.domain(*args))
        case Bind(op) if own := BINDERS[op].defined:
            return own(term)
        case Bind(op, var, domain, condition, body):
            nonempty = exists(var, domain, TRUE, condition) if BINDERS[op].needs_element else TRUE
            return conj(_indices_defined(term), _throughout(term, defined(body), condition), nonempty)
    return TRUE


def holds(formula: Term) -> Term:
    """That the formula is defined and true, with each condition placed just before the part that needs it."""
    match formula:
        case _ if is_shorthand(formula):
            return holds(longhand(formula))
        case App("and", args):
            return conj(*map(holds, args))
        case App("implies", (premise, conclusion)):
            return conj(defined(premise), implies(premise, holds(conclusion)))
        case Bind("all", condition=condition, body=body):
            return conj(_indices_defined(formula), _throughout(formula, holds(body), condition))
    return conj(defined(formula), formula)


def _without_own_ranges(needed: Term, ranges: Mapping[Term, Term]) -> Term:
    """Without asking of an index that it be in the range that it runs over."""
    match needed:
        case App("in", (index, domain)) if ranges.get(index) is domain:
            return TRUE
        case App("and", parts):
            return conj(*(_without_own_ranges(part, ranges) for part in parts))
        case Bind("all", var, domain, condition, body) if var not in domain.free:
            inner = {index: span for index, span in ranges.items() if var not in span.free} | {var: domain}
            return _throughout(needed, _without_own_ranges(body, inner), condition)
    return needed


def _indices_defined(binder: Bind) -> Term:
    return conj(defined(binder.domain), _throughout(binder, defined(binder.condition), TRUE))


def _throughout(binder: Bind, needed: Term, condition: Term) -> Term:
    return TRUE if needed is TRUE else forall(binder.var, binder.domain, needed, condition)
