"""Probability. A random variable is a function of the outcome, and `mean` is linear on all such functions.

On those that are `integrable` it is the expectation. Of the others nothing more is known, so each rule that goes beyond
linearity owes integrability. The outcomes are a set of probability 1 that avoids every null event whose parameters are
integers or `fixed`, which the claim's own variables are. docs/trust.md gives the model in full.

A formula with `OUTCOME` free speaks of one outcome. What is assumed or chosen there cannot reach inside `E` or `P`,
which bind that variable, and ordinary substitution never confuses `E(L[j])` at a random `j` with `E(L[pick])`.

The variables whose type has a `chance` are the parts of one probability space. No rule replaces or generalises them.
Its independent sources are each copy of each iid variable, and one more that all the `random` variables share.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from verify.language.definedness import Unsupported, indices
from verify.language.logic import conj, conjuncts, forall, le
from verify.language.sorts import is_formula, is_integer, is_random, is_sequence
from verify.language.terms import (
    FALSE,
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_call,
    rebuild,
    substitute,
    subterms,
    variables,
)

# The reader spells Greek letters out, so no user has these names.
OUTCOME = Var("ω", REAL)
OUTCOMES = Var("Ω", Sort("set", item=REAL, chance="random", infinite=True))
LAW = Var("μ", Sort("measure", chance="random"))


def mean(term: Term, field: Term | None = None) -> Bind:
    """With a field it is the conditional mean, at `OUTCOME`."""
    if field is None:
        return Bind("mean", OUTCOME, LAW, TRUE, term)
    if OUTCOME in field.free:
        raise Unsupported("a condition that depends on the outcome")
    other = fresh(Var("ω'"), term.free | field.free)
    return Bind("mean", other, app("conditioned", field, OUTCOME), TRUE, substitute(term, {OUTCOME: other}))


def field_of(term: Term) -> Term | None:
    """That of a conditional mean at `OUTCOME`."""
    match term:
        case Bind("mean", domain=App("conditioned", (field, at))) if at is OUTCOME:
            return field
    return None


def generated(term: Term) -> Bind:
    """What a number or a formula tells."""
    return Bind("generated", OUTCOME, LAW, TRUE, indicator(term) if is_formula(term) else term)


def has_law(term: Term, law: Term) -> Term:
    return app("has_law", Bind("distribution", OUTCOME, LAW, TRUE, term), law)


def integrable(term: Term) -> Bind:
    return Bind("finite_mean", OUTCOME, LAW, TRUE, term)


def fixed(*terms: Term) -> list[Term]:
    """What makes the null events about these terms ones that the outcomes avoid."""
    if any(OUTCOMES in term.free for term in terms):
        return [FALSE]
    parameters = (var for var in variables(*terms) if not var.sort.chance and var.sort.kind != "int")
    return [app("fixed", var) for var in parameters if var is not OUTCOME]


def indicator(formula: Term) -> Term:
    return app("if", formula, ONE, ZERO)


def surely(formula: Term) -> Term:
    """That a formula holds at every outcome."""
    if OUTCOME not in formula.free:
        return formula
    parts = conjuncts(formula)
    return conj(*map(surely, parts)) if len(parts) > 1 else forall(OUTCOME, OUTCOMES, formula)


def copies(sample: Var) -> Var:
    """The indices at which an iid variable has its common law. At any other it is a constant."""
    return Var(f"indices({sample.name})", Sort("set", item=INT, chance="random", infinite=True))


@lru_cache(maxsize=1 << 15)
def by_outcome(term: Term) -> Term:
    """A term's value at `OUTCOME`. A term that is already written so stays as it is."""
    match term:
        case Var(name, sort):
            if any(map(is_random, sort.bounds)):
                raise Unsupported("a sequence of random length")
            sort = sort.mapped(by_outcome)
            if not sort.chance or sort.kind in ("seq", "set", "measure") and sort.low is None:
                return Var(name, sort)
            return app("index", Var(name, Sort("seq", item=replace(sort, chance=""), chance=sort.chance)), OUTCOME)
        case App("eq", (App("P", (event,)), certain)) if certain is ONE:
            return surely(by_outcome(event))
        case App("E", (value,)):
            return mean(by_outcome(value))
        case App("P", (event,)):
            return mean(indicator(by_outcome(event)))
        case App("given", (value, told)):
            return mean(by_outcome(value), _field(told))
        case App("known" | "independent" as op, fields):
            return App("within" if op == "known" else "apart", tuple(map(_field, fields)))
        case App("follows", (value, law)):
            return has_law(by_outcome(value), by_outcome(law))
        case Bind(_, var) if not is_integer(var):
            if is_random(term) and _conditions_with(term, var):
                raise Unsupported("uncountably many conditional means at one outcome")
            return rebuild(term, lambda part: by_outcome(with_probabilities(part, var)))
    return rebuild(term, by_outcome)


def _field(told: Term) -> Term:
    match told:
        case App("information", parts):
            return App("together", tuple(map(_field, parts))) if len(parts) > 1 else _field(parts[0])
        case App("history", (whole, time)):
            span = app("range", indices(whole).args[0], time)
        case _ if is_sequence(told):
            whole, span = told, indices(told)
        case _:
            return generated(by_outcome(told))
    if is_random(span):
        raise Unsupported("a sequence of random length")
    k = fresh(Var("k", INT), told.free)
    return Bind("joined", k, by_outcome(span), TRUE, _field(app("index", whole, k)))


def value_by_value(formula: Term) -> Term:
    """A conditional mean is fixed only almost surely. So a formula on one for all reals holds for each by itself."""
    if not any(is_call(part, "given") for part in subterms(formula)):
        return formula
    match formula:
        case App("and", parts):
            return App("and", tuple(map(value_by_value, parts)))
        case App("implies", (premise, conclusion)) if not is_random(premise):
            return app("implies", premise, value_by_value(conclusion))
        case Bind("all", var, domain, condition, body) if not is_random(domain) and not is_random(condition):
            each = value_by_value(body)
            if is_random(each) and not is_integer(var) and _conditions_with(each, var):
                each = le(1, app("P", each))
            return forall(var, domain, each, condition)
    return formula


def _conditions_with(term: Term, var: Var) -> bool:
    return any(is_call(part, "given") and var in part.free for part in subterms(term))


def with_probabilities(term: Term, var: Var) -> Term:
    """Uncountably many events of probability 1 need not happen together, so each keeps its probability."""
    match term:
        case _ if var not in term.free:
            return term
        case App("eq", (App("P") as probability, certain)) if certain is ONE:
            return le(1, with_probabilities(probability, var))
    return rebuild(term, lambda part: with_probabilities(part, var))
