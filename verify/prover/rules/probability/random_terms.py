"""Finding the means, the events and the random values in the kernel's terms."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, reduce
from typing import TypeGuard

from verify.kernel.outcomes import LAW, OUTCOME, OUTCOMES, field_of
from verify.language.logic import body_at, comparison, member
from verify.language.sorts import is_number
from verify.language.terms import ONE, ZERO, Bind, Num, Term, Var, is_binder, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.indices import IndexUse, lookup, operators


def is_mean(term: Term) -> bool:
    return is_binder(term, "mean") and term.domain is LAW


def is_plain_sum(term: Term) -> TypeGuard[Bind]:
    return is_binder(term, "sum") and not varies(term.domain)


def is_sure(formula: Term) -> TypeGuard[Bind]:
    return is_binder(formula, "all") and formula.domain is OUTCOMES


def varies(term: Term) -> bool:
    return OUTCOME in term.free


def has_means(term: Term) -> bool:
    return LAW in term.free


def has_chance(term: Term) -> bool:
    return any(var.sort.chance for var in term.free)


@lru_cache(maxsize=1 << 12)
def integrand(mean: Term) -> Term:
    """What a mean is the mean of, as a value at `OUTCOME`."""
    assert isinstance(mean, Bind)
    return body_at(mean, OUTCOME)


def factors(context: Context, atom: Term) -> list[tuple[Term, Num]]:
    """The bases and powers whose product a mean in normal form is the mean of."""
    assert isinstance(atom, Bind)
    (powers,) = context.algebra.value(atom.body).terms
    return [(substitute(base, {atom.var: OUTCOME}), Num(power)) for base, power in powers]


def exponent_of(context: Context, product: Term) -> Term | None:
    """Of a product of exponentials."""
    (powers,) = context.algebra.value(product).terms
    if not (powers and all(is_call(atom, "exp") for atom, _ in powers)):
        return None
    return context.normal(reduce(Term.__add__, (power * atom.parts[0] for atom, power in powers)))


def is_conditional(term: Term) -> bool:
    return "conditioned" in operators(term)


def nonnegative_gaps(formula: Term) -> list[Term]:
    """The differences that a comparison makes nonnegative. An equation has two."""
    match comparison(formula):
        case "eq", a, b:
            return [b - a, a - b]
        case "lt" | "le", small, large:
            return [large - small]
    return []


def over(binder: Bind, var: Var, op: str, body: Term) -> Bind:
    """Another binder over the same values, which it calls `var`."""
    return Bind(op, var, binder.domain, substitute(binder.condition, {binder.var: var}), body)


def event_of(term: Term) -> Term | None:
    """The formula of an indicator."""
    return term.args[0] if is_call(term, "if") and term.args[1:] == (ONE, ZERO) else None


@lru_cache(maxsize=1 << 12)
def closed_parts(*terms: Term) -> tuple[Term, ...]:
    """The subterms that name no bound variable but the outcome of a mean around them, which becomes `OUTCOME`."""
    found: dict[Term, None] = {}
    seen: set[tuple[Term, frozenset[Var]]] = set()

    def visit(term: Term, bound: frozenset[Var]) -> None:
        bound &= term.free
        if (term, bound) in seen:
            return
        seen.add((term, bound))
        if not bound:
            found[term] = None
        if is_mean(term) or field_of(term):
            visit(integrand(term), bound)
        elif isinstance(term, Bind):
            visit(term.domain, bound)
            for part in term.condition, term.body:
                visit(part, bound | {term.var})
        else:
            for part in term.parts:
                visit(part, bound)

    for term in terms:
        visit(term, frozenset())
    return tuple(found)


def means(*terms: Term) -> list[Term]:
    return [part for part in closed_parts(*terms) if is_mean(part) and not varies(part)]


def outer_means(term: Term) -> Iterator[Term]:
    """The means that are inside no other, those under binders included."""
    if is_mean(term):
        yield term
    elif has_means(term):
        for part in term.parts:
            yield from outer_means(part)


def is_of_means(term: Term) -> TypeGuard[Bind]:
    """A mean, or a sum of means."""
    return is_mean(term) or is_binder(term, "sum") and has_means(term)


def readings(*terms: Term) -> list[IndexUse]:
    """Where random sequences are read. The first index of each is the outcome."""
    found = (lookup(part) for part in subterms(*terms))
    random = ((root, at) for root, at in found if isinstance(root, Var) and root.sort.chance and len(at) > 1)
    return list(dict.fromkeys(IndexUse((root, len(at) - 1), at[-1]) for root, at in random))


def fixed_places(*terms: Term) -> list[IndexUse]:
    """The readings at an index that is neither bound nor random."""
    closed = set(closed_parts(*terms))
    return [place for place in readings(*terms) if place.at in closed and not varies(place.at)]


def matching(binder: Bind, places: Iterable[IndexUse]) -> list[Term]:
    """The indices at which a binder's variable would read what is read at those places."""
    slots = {None, *(place.slot for place in readings(binder.condition, binder.body) if place.at is binder.var)}
    return list(dict.fromkeys(place.at for place in places if place.slot in slots))


def samples(term: Term) -> list[Var]:
    return sorted((var for var in term.free if var.sort.is_sample), key=lambda var: var.name)


def is_drawn(var: Var, facts: Collection[Term]) -> bool:
    """Whether the facts make a variable an outcome."""
    return is_number(var) and member(var, OUTCOMES) in facts
