"""Building formulas and taking them apart."""

from __future__ import annotations

from functools import lru_cache

from verify.language.terms import BOOL, FALSE, INT, REAL, TRUE, App, Bind, Operand, Term, Var, app, substitute

COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq", "true": "false", "false": "true"}
RATE_CALLS = ("O", "o", "Omega", "Theta", "Otilde")  # written `f == O(g)`
ORDERS = ("lesssim", "gtrsim", "asymp")  # written between their sides
RATES = (*RATE_CALLS, *ORDERS)


def lt(a: Operand, b: Operand) -> Term:
    return app("lt", a, b)


def le(a: Operand, b: Operand) -> Term:
    return app("le", a, b)


def eq(a: Operand, b: Operand) -> Term:
    return app("eq", a, b)


def ne(a: Operand, b: Operand) -> Term:
    return app("ne", a, b)


def conj(*formulas: Term) -> Term:
    kept = tuple(dict.fromkeys(formula for formula in formulas if formula is not TRUE))
    return App("and", kept) if len(kept) > 1 else kept[0] if kept else TRUE


def disj(*formulas: Term) -> Term:
    kept = tuple(dict.fromkeys(formula for formula in formulas if formula is not FALSE))
    return App("or", kept) if len(kept) > 1 else kept[0] if kept else FALSE


def implies(premise: Term, conclusion: Term) -> Term:
    return conclusion if premise is TRUE else App("implies", (premise, conclusion))


def iff(a: Term, b: Term) -> Term:
    return App("and", (App("implies", (a, b)), App("implies", (b, a))))


def equal(a: Term, b: Term) -> Term:
    """Equality at any sort."""
    if a.value_sort is BOOL:
        return iff(a, b)
    return App("eq" if a.value_sort in (REAL, INT) else "same", (a, b))


def guarded(guard: Term, needed: Term) -> Term:
    """What is needed only where the guard holds."""
    return TRUE if needed is TRUE else implies(guard, needed)


def negate(formula: Term) -> Term:
    """The negation, with no `not` around a comparison or another `not`."""
    match formula:
        case App("not", (inner,)):
            return inner
        case App(op, args) if op in _OPPOSITES:
            return App(_OPPOSITES[op], args)
    return App("not", (formula,))


def forall(var: Var, domain: Term, body: Term, condition: Term = TRUE) -> Bind:
    return Bind("all", var, domain, condition, body)


def exists(var: Var, domain: Term, body: Term, condition: Term = TRUE) -> Bind:
    return Bind("any", var, domain, condition, body)


def member(value: Term, domain: Term) -> Term:
    return App("in", (value, domain))


def body_at(binder: Bind, value: Term) -> Term:
    return substitute(binder.body, {binder.var: value})


def admits(binder: Bind, value: Term) -> Term:
    """That `value` is in the binder's domain and passes its `if`."""
    return conj(member(value, binder.domain), substitute(binder.condition, {binder.var: value}))


def conjuncts(formula: Term) -> list[Term]:
    """The parts of nested `and`s and chains, in order."""
    match formula:
        case App("and" | "chain", args):
            return [part for arg in args for part in conjuncts(arg)]
    return [] if formula is TRUE else [formula]


def comparison(formula: Term) -> tuple[str, Term, Term] | None:
    """A comparison as (`lt`, `le`, `eq` or `ne`; smaller side; larger side), whichever way it is spelt."""
    match formula:
        case App("gt" | "ge" as op, (a, b)):
            return "l" + op[1], b, a
        case App(op, (a, b)) if op in COMPARISONS:
            return op, a, b
    return None


@lru_cache(maxsize=1 << 12)
def has_rate(term: Term) -> bool:
    return (isinstance(term, App) and term.op in RATES) or any(map(has_rate, term.parts))
