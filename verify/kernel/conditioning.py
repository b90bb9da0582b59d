"""The rules of conditional means, of what is known, and of independence that is assumed.

A field is what some random numbers tell. `within(G, H)` says that H tells all that G does, but for null events.
"""

from __future__ import annotations

from verify.kernel.algebra import allowed
from verify.kernel.chance import are_apart, check_nonrandom
from verify.kernel.integrability import is_measurable
from verify.kernel.outcomes import OUTCOME, field_of, fixed, generated, integrable, mean, surely
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.logic import body_at, conj, eq, forall, implies, le
from verify.language.terms import TRUE, App, Bind, Term, Var, app, is_call


def within(coarse: Term, fine: Term) -> Term:
    return _of_fields("within", coarse, fine)


def apart(first: Term, second: Term) -> Term:
    return _of_fields("apart", first, second)


def _of_fields(op: str, *fields: Term) -> Term:
    if any(OUTCOME in field.free for field in fields):
        raise Refused("what is conditioned on may not depend on the outcome")
    return App(op, fields)


@rule
def coarser(field: Term, other: Term) -> Theorem:
    """A field is within another if what it is made of is."""
    match field:
        case _ if field is other:
            needed: Term = TRUE
        case App("together", parts):
            needed = conj(*(within(part, other) for part in parts))
        case Bind("joined", var, domain, condition, body) if var not in other.free:
            needed = forall(var, domain, within(body, other), condition)
        case Bind("generated") if is_measurable(body_at(field, OUTCOME)):
            needed = _values_within(body_at(field, OUTCOME), other)
        case _:
            raise Refused(f"{field} has no parts")
    return grant(implies(needed, within(field, other)))


def _values_within(term: Term, field: Term) -> Term:
    match term:
        case _ if OUTCOME not in term.free:
            return TRUE
        case App("index") if _is_a_reading(term):
            return within(generated(term), field)
        case App("index", (App("grad" | "proj" | "apply"), _)):
            return conj(*(_values_within(arg, field) for arg in term.args))  # these read a list only within its range
        case App("index", (sequence, _)) if OUTCOME in sequence.free:
            pass  # the index may be beyond the range of a `seq`
        case Bind("mean", _, _, _, body) if (own := field_of(term)) and OUTCOME not in body.free - {term.var}:
            return within(own, field)
        case Bind(op, var, domain, condition, body) if var not in field.free and op != "mean":
            is_sure = OUTCOME not in condition.free
            check_nonrandom(term if is_sure else Bind("any", var, domain, TRUE, TRUE), op if is_sure else "any")
            each = conj(_values_within(condition, field), _values_within(body, field))
            return forall(var, domain, each, condition if is_sure else TRUE)
        case App(_, args):
            return conj(*(_values_within(arg, field) for arg in args))
    raise Refused(f"{term} is no function of random values")


def _is_a_reading(term: Term) -> bool:
    return _is_a_reading(term.args[0]) if is_call(term, "index") else isinstance(term, Var) and bool(term.sort.chance)


@rule
def part_within(field: Term, place: Term) -> Theorem:
    """One of the parts of a field, by its index or by itself."""
    if isinstance(field, Bind) and field.op == "joined":
        return grant(implies(allowed(field, place), within(body_at(field, place), field)))
    if not (is_call(field, "together") and place in field.args):
        raise Refused(f"{place} is no part of {field}")
    return grant(within(place, field))


@rule
def chained(coarse: Term, middle: Term, fine: Term) -> Theorem:
    return grant(implies(conj(within(coarse, middle), within(middle, fine)), within(coarse, fine)))


@rule
def known_alike(term: Term, other: Term) -> Theorem:
    return grant(implies(surely(eq(term, other)), within(generated(term), generated(other))))


@rule
def conditional_positivity(term: Term, field: Term) -> Theorem:
    return _almost_surely(surely(le(0, term)), le(0, mean(term, field)), term)


@rule
def tower(term: Term, fine: Term, coarse: Term | None = None) -> Theorem:
    """With no coarse field, the outer mean is the plain one."""
    nested = within(coarse, fine) if coarse else TRUE
    return _almost_surely(nested, eq(mean(mean(term, fine), coarse), mean(term, coarse)), term)


@rule
def known_factor(known: Term, term: Term, field: Term) -> Theorem:
    taken_out = eq(mean(known * term, field), known * mean(term, field))
    return _almost_surely(within(generated(known), field), taken_out, term, known * term)


@rule
def unaffected(term: Term, field: Term) -> Theorem:
    return _almost_surely(apart(generated(term), field), eq(mean(term, field), mean(term)), term)


def _almost_surely(needed: Term, shown: Term, *integrands: Term) -> Theorem:
    debts = [*map(integrable, integrands), *(fixed(shown) if OUTCOME in shown.free else ())]
    return grant(implies(needed, surely(shown)), owing=debts)


@rule
def parts_apart(first: Term, second: Term, one: Term, other: Term) -> Theorem:
    """What independent fields tell is independent, in either order."""
    needed = conj(apart(first, second), within(one, first), within(other, second))
    return grant(implies(needed, conj(apart(one, other), apart(other, one))))


@rule
def sources_apart(term: Term, other: Term) -> Theorem:
    if not is_measurable(app("add", term, other)):
        raise Refused("a term may not be measurable")
    return grant(implies(are_apart(term, other), apart(generated(term), generated(other))))


@rule
def factors_apart(term: Term, other: Term) -> Theorem:
    """The means of independent terms multiply, and the product's is finite."""
    multiply = conj(eq(mean(term * other), mean(term) * mean(other)), integrable(term * other))
    return grant(
        implies(apart(generated(term), generated(other)), multiply), owing=[integrable(term), integrable(other)]
    )
