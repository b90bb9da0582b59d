"""The rules of probability. That `E` is linear and `E(1)` is 1 is in the algebra; the rest is here."""

from __future__ import annotations

from typing import TypeAlias

from verify.kernel.outcomes import OUTCOME, copies, fixed, integrable, mean, surely
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.logic import conj, disj, eq, exists, forall, implies, le, lt, member, negate
from verify.language.sorts import is_finite, universe
from verify.language.terms import FALSE, REALS, TRUE, App, Bind, Term, Var, app, fresh, substitute, variables

Source: TypeAlias = Var | None  # an `iid` or `independent` variable, or what all the `random` variables share
COPY = Var("κ")


@rule
def positivity(term: Term) -> Theorem:
    """What is never negative has a nonnegative mean, and what is always positive has a positive one."""
    signs = (implies(surely(relation(0, term)), relation(0, mean(term))) for relation in (le, lt))
    return grant(conj(*signs), owing=[integrable(term)])


@rule
def null_mean(term: Term) -> Theorem:
    """What is never negative, and has no positive mean, is always zero."""
    vanishes = implies(le(mean(term), 0), surely(eq(term, 0)))
    return grant(implies(surely(le(0, term)), vanishes), owing=[integrable(term), *fixed(term)])


@rule
def same_mean(term: Term, other: Term, field: Term | None = None) -> Theorem:
    return grant(implies(surely(eq(term, other)), eq(mean(term, field), mean(other, field))))


@rule
def interchange(total: Bind, field: Term | None = None) -> Theorem:
    """The mean of a sum is the sum of the means."""
    check_nonrandom(total, "sum")
    if field and total.var in field.free:
        raise Refused(f"{total.var} is not arbitrary")
    return grant(eq(mean(total, field), Bind("sum", total.var, total.domain, total.condition, mean(total.body, field))))


@rule
def exchange(term: Term, sample: Var, first: Term, second: Term) -> Theorem:
    """Two copies of an iid variable may trade places in a mean."""
    both, other = exchanged(term, sample, first, second)
    return grant(implies(both, eq(mean(term), mean(other))), owing=[integrable(other)])


@rule
def independence(term: Term, other: Term) -> Theorem:
    """The means of terms that read different sources multiply."""
    multiply = eq(mean(term * other), mean(term) * mean(other))
    return grant(implies(are_apart(term, other), multiply), owing=[integrable(term), integrable(other)])


@rule
def independent_product(product: Bind) -> Theorem:
    """If each factor reads only the copies at its own index, the mean of a product is the product of the means."""
    check_independent(product)
    var, domain, condition, factor = product.var, *product.parts
    multiply = eq(mean(product), Bind("prod", var, domain, condition, mean(factor)))
    return grant(multiply, owing=[forall(var, domain, integrable(factor), condition)])


def check_nonrandom(fold: Bind, *ops: str) -> None:
    is_random = fold.var is OUTCOME or OUTCOME in fold.domain.free | fold.condition.free
    if fold.op not in ops or is_random or not is_finite(fold.domain):
        raise Refused(f"{fold} is no {' or '.join(ops)} over a finite nonrandom domain")


def check_independent(product: Bind) -> None:
    check_nonrandom(product, "prod")
    if any(copy is not eq(COPY, product.var) for copy in reads(product.body).values()):
        raise Refused(f"the factors of {product} may be dependent")


def are_apart(term: Term, other: Term) -> Term:
    """That no source is read by both."""
    here, there = (
        {source: TRUE if OUTCOME in copy.free else copy for source, copy in reads(each).items()}
        for each in (term, other)
    )
    shared = (conj(copy, there[source]) for source, copy in here.items() if source in there)
    return conj(*(forall(COPY, REALS, negate(both)) for both in shared))


def exchanged(term: Term, sample: Var, first: Term, second: Term) -> tuple[Term, Term]:
    """That both indices are of copies, and the term with these in each other's places."""
    if sample.sort.chance != "iid" or sample not in reads(term) or OUTCOME in first.free | second.free:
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
            case App("conditioned") | Bind("mean", domain=App("conditioned")):
                pass
            case App(op, args) if node is not row:
                return App(op, tuple(map(visit, args)))
            case Bind(op, var, domain, condition, body) if var is not OUTCOME:
                new = fresh(var, node.free | first.free | second.free)
                return Bind(op, new, visit(domain), *(visit(substitute(t, {var: new})) for t in (condition, body)))
        raise Refused(f"{sample} is read other than copy by copy")

    return conj(member(first, copies(sample)), member(second, copies(sample))), visit(term)


def reads(term: Term) -> dict[Source, Term]:
    """The sources that a term reads at `OUTCOME`, each with a test that the copies read pass as `COPY`."""
    if OUTCOME not in term.free:
        return {}
    if term is OUTCOME or COPY in term.free or isinstance(term, Bind) and term.var in (OUTCOME, COPY):
        raise Refused("an outcome is used as a number")
    found: list[tuple[Source, Term]]
    match term:
        case App("index", (App("index", (Var() as var, at)), copy)) if at is OUTCOME and var.sort.is_sample:
            found = [(var, eq(COPY, copy)), *reads(copy).items()]
        case App("index", (Var() as var, at)) if at is OUTCOME and var.sort.chance:
            found = [(var if var.sort.is_sample else None, TRUE)]
        case App("conditioned", (field, at)) if at is OUTCOME and OUTCOME not in field.free:
            found = [(var if var.sort.is_sample else None, TRUE) for var in variables(field) if var.sort.chance]
        case Bind(op, var, domain, condition, body):
            inside = [*reads(condition).items(), *reads(body).items()]
            passes = TRUE if OUTCOME in condition.free else condition
            reach = universe(var.sort) if op == "seq" else domain  # it has its body's value beyond its range too
            found = [(s, exists(var, reach, copy, passes) if var in copy.free else copy) for s, copy in inside]
            found += reads(domain).items()
        case Var():
            raise Refused(f"the type of {term} depends on an outcome")
        case _:
            found = [pair for part in term.parts for pair in reads(part).items()]
    merged: dict[Source, Term] = {}
    for source, copy in found:
        merged[source] = disj(merged.get(source, FALSE), copy)
    return merged
