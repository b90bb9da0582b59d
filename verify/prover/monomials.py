"""Reading polynomials: which terms go together, and where they vanish."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from verify.kernel.polynomials import Monomial, Poly, is_compound, monomial, raised
from verify.kernel.signs import NEGATIVE, POSITIVE
from verify.language.functions import FUNCTIONS, exp, log
from verify.language.terms import App, Num, Term, is_call, subterms
from verify.prover.context import Context

MOST_PARTS = 4
TRANSCENDENTAL = tuple(name for name, entry in FUNCTIONS.items() if entry.derivative and name not in ("sqrt", "abs"))


def mentions(term: Term, atom: Term) -> bool:
    return atom.free <= term.free and atom in subterms(term)


def transcendentals(context: Context, *terms: Term) -> list[Term]:
    return [atom for atom in context.atoms(*terms) if atom.free and is_call(atom, *TRANSCENDENTAL)]


def grouped(poly: Poly, keep: Callable[[Term], bool]) -> dict[Monomial, Poly]:
    """The coefficient of each product of the atoms that `keep` picks."""
    groups = defaultdict(list)
    for powers, coefficient in poly.ordered:
        kept = tuple(power for power in powers if keep(power[0]))
        groups[kept].append((tuple(power for power in powers if power not in kept), coefficient))
    return {kept: Poly(terms) for kept, terms in groups.items()}


def strict_sign(context: Context, poly: Poly) -> int:
    """1 or -1 if the signs of the factors settle it, or else 0."""
    constant, powers = context.algebra.factored(poly.term)
    sign = {POSITIVE: 1, NEGATIVE: -1}.get(context.algebra.monomial_sign(powers), 0)
    return sign * ((constant > 0) - (constant < 0))


def has_exp(poly: Poly) -> bool:
    return any(is_call(atom, "exp") and atom.free for atom in poly.atoms)


def by_exponentials(poly: Poly) -> list[Poly]:
    """A polynomial as a sum of parts, one for each product of exponentials in it."""
    return [part * Poly.of(powers) for powers, part in grouped(poly, lambda atom: is_call(atom, "exp")).items()]


def sides(context: Context, poly: Poly) -> tuple[Term, Term] | None:
    """A polynomial as the difference of two positive terms, at least one of them a product."""
    if not has_exp(poly) and (len(poly.terms) != 2 or any(is_call(atom, "log") and atom.free for atom in poly.atoms)):
        return None
    parts = by_exponentials(poly) if has_exp(poly) else [Poly([term]) for term in poly.ordered]
    if not 1 < len(parts) <= MOST_PARTS:
        return None
    for part in parts:
        if (sign := strict_sign(context, part)) and strict_sign(context, part - poly) == sign:
            return (part.term, (part - poly).term) if sign > 0 else ((poly - part).term, (-part).term)
    return None


def gaps(context: Context, formula: Term) -> Iterator[Poly]:
    """The polynomial of each comparison in a formula, outside its binders."""
    match context.algebra.formula(formula):
        case App("lt" | "le" | "eq", (_, gap)):
            yield context.algebra.value(gap)
        case App("and" | "or" | "not", args):
            for arg in args:
                yield from gaps(context, arg)


def roots(context: Context, poly: Poly, x: Term, depth: int = 3) -> Iterator[Term]:
    """Guesses at the values of the atom x at which a polynomial vanishes."""
    if not depth:
        return
    for factor, times in context.algebra.factored(poly.term)[1]:
        if times < 0 or not mentions(factor, x):
            continue
        groups = grouped(context.algebra.value(factor), lambda atom: mentions(atom, x))
        if len(groups) == 1:
            yield from _where_equal(context, next(iter(groups)), Num(0), x, depth)
        elif len(groups) == 2:
            (first, a), (second, b) = sorted(groups.items(), key=lambda group: not group[0])
            yield from _where_equal(context, monomial(first + raised(second, -1)), -b.term / a.term, x, depth)


def _where_equal(context: Context, powers: Monomial, value: Term, x: Term, depth: int) -> Iterator[Term]:
    def solving(difference: Term) -> Iterator[Term]:
        return roots(context, context.algebra.value(difference), x, depth - 1)

    match powers:
        case ((atom, power),) if atom is x:
            yield context.normal(value ** (1 / Num(power).value))
        case ((App("log", (inner,)), 1),):
            yield from solving(inner - exp(value))
        case ((App("abs", (inner,)), 1),):
            yield from (*solving(inner - value), *solving(inner + value))
        case ((atom, power),) if is_compound(atom):
            yield from solving(atom - value ** (1 / Num(power).value))
        case _ if any(is_call(atom, "exp") for atom, _ in powers) and context.algebra.value(value).terms:
            yield from solving(log(Poly.of(powers).term) - log(value))
