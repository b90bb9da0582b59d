"""The rules of probability. That `E` is linear and `E(1)` is 1 is in the algebra; the rest is here."""

from __future__ import annotations

from typing import TypeAlias

from verify.kernel.outcomes import OUTCOME, WEIGHT, copies, mean, surely
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.logic import conj, disj, eq, exists, forall, implies, le, member, negate
from verify.language.terms import FALSE, INT, REALS, TRUE, App, Bind, Term, Var, app, fresh, substitute

Source: TypeAlias = Var | None  # an iid variable, or what all the `random` variables share
COPY = Var("κ")


@rule
def positivity(term: Term) -> Theorem:
    """What is never negative has a nonnegative mean, and a mean of zero only if it is always zero."""
    vanishes = implies(le(mean(term), 0), surely(eq(term, 0)))
    return grant(implies(surely(le(0, term)), conj(le(0, mean(term)), vanishes)))


@rule
def exchange(term: Term, sample: Var, first: Term, second: Term) -> Theorem:
    """Two copies of an iid variable may trade places in a mean."""
    if sample not in reads(term) or OUTCOME in first.free | second.free:
        raise Refused("only copies of an iid variable, at nonrandom indices, may trade places")
    row = app("index", sample, OUTCOME)

    def traded(at: Term) -> Term:
        return app("if", eq(at, first), second, app("if", eq(at, second), first, at))

    def visit(node: Term) -> Term:
        match node:
            case _ if not row.free <= node.free:
                return node
            case App("index", (sequence, at)) if sequence is row:
                return app("index", row, second if at is first else first if at is second else traded(visit(at)))
            case App(op, args) if node is not row:
                return App(op, tuple(map(visit, args)))
            case Bind(op, var, domain, condition, body) if var is not OUTCOME:
                new = fresh(var, node.free | first.free | second.free)
                return Bind(op, new, visit(domain), *(visit(substitute(t, {var: new})) for t in (condition, body)))
        raise Refused(f"{sample} is read other than copy by copy")

    both = conj(member(first, copies(sample)), member(second, copies(sample)))
    return grant(implies(both, eq(mean(term), mean(visit(term)))))


@rule
def independence(term: Term, other: Var) -> Theorem:
    """If a term reads different sources at `OUTCOME` and at `other`, the two may as well be drawn apart."""
    if other is OUTCOME or other.sort != INT:
        raise Refused(f"{other} is no second outcome")
    here, there = (
        {source: copy if copy.free.isdisjoint({OUTCOME, other}) else TRUE for source, copy in reads(term, at).items()}
        for at in (OUTCOME, other)
    )
    apart = (forall(COPY, REALS, negate(conj(copy, there[source]))) for source, copy in here.items() if source in there)
    together, twice = (mean(substitute(part, {other: OUTCOME})) for part in (term, mean(term)))
    return grant(implies(conj(*apart), eq(together, twice)))


@rule
def independent_product(product: Bind) -> Theorem:
    """If each factor reads only the copies at its own index, the mean of a product is the product of the means."""
    var, domain, condition, factor = product.var, *product.parts
    if product.op != "prod" or var is OUTCOME or OUTCOME in domain.free | condition.free:
        raise Refused(f"{product} is no product over a nonrandom domain")
    if any(copy is not eq(COPY, var) for copy in reads(factor).values()):
        raise Refused(f"the factors of {product} may be dependent")
    return grant(eq(mean(product), Bind("prod", var, domain, condition, mean(factor))))


def reads(term: Term, outcome: Var = OUTCOME) -> dict[Source, Term]:
    """The sources that a term reads at an outcome, each with a test that the copies read pass as `COPY`."""
    if outcome not in term.free:
        return {}
    if term is outcome or COPY in term.free or isinstance(term, Bind) and term.var in (outcome, COPY):
        raise Refused("an outcome is used as a number")
    found: list[tuple[Source, Term]]
    match term:
        case App("index", (App("index", (Var() as var, at)), copy)) if at is outcome and var.sort.chance == "iid":
            found = [(var, eq(COPY, copy)), *reads(copy, outcome).items()]
        case App("index", (Var() as var, at)) if at is outcome and var.sort.chance and var is not WEIGHT:
            found = [(var if var.sort.chance == "iid" else None, TRUE)]
        case Bind(_, var, domain, condition, body):
            inside = [*reads(condition, outcome).items(), *reads(body, outcome).items()]
            passes = TRUE if outcome in condition.free else condition
            found = [(s, exists(var, domain, copy, passes) if var in copy.free else copy) for s, copy in inside]
            found += reads(domain, outcome).items()
        case Var():
            raise Refused(f"the type of {term} depends on an outcome")
        case _:
            found = [pair for part in term.parts for pair in reads(part, outcome).items()]
    merged: dict[Source, Term] = {}
    for source, copy in found:
        merged[source] = disj(merged.get(source, FALSE), copy)
    return merged
