"""Guesses at antiderivatives and antidifferences, for the terms that papers sum. What they give is proved afresh."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from verify.kernel.algebra import Algebra
from verify.kernel.calculus import slope
from verify.kernel.polynomials import Poly, monomial
from verify.kernel.theorems import Refused
from verify.language.functions import log
from verify.language.terms import ONE, ZERO, App, Term, Var, is_call, substitute, subterms
from verify.prover.elimination import linear_in
from verify.prover.matches import quotient
from verify.prover.monomials import grouped

MOST_STEPS = 10


def antiderivative(algebra: Algebra, term: Term, x: Var) -> Term | None:
    """Term by term: a power of a linear form, a logarithm, an exponential, or one of them times a derivative."""
    found: Term = ZERO
    pending = algebra.value(term)
    for _ in range(MOST_STEPS):
        groups = grouped(pending, lambda atom: x in atom.free)
        groups = {powers: weight for powers, weight in groups.items() if algebra.factored(weight.term)[0]}
        if not groups:
            return algebra.normal(found)
        powers = max(groups, key=lambda powers: any(is_call(atom, "log") for atom, _ in powers))
        part = (groups[powers] * Poly.of(powers)).term
        bases = _bases(part, x)
        guesses = [*(part * base for base in (*bases, ONE)), *(log(base) for base in bases)]
        guesses += [part * base * log(base) for base in bases]
        try:
            guess = _scaled(algebra, part, guesses, lambda guess: slope(guess, x).derivative, x)
            if guess is None and any(is_call(atom, "log") for atom, _ in powers):
                guess = part * x / (dict(powers).get(x, 0) + 1 or 1)  # by parts
            if guess is None:
                return None
            found, pending = found + guess, pending - algebra.value(slope(guess, x).derivative)
        except Refused:
            return None
    return None


def antidifference(algebra: Algebra, term: Term, k: Var) -> Term | None:
    """An F with `F(k + 1) - F(k) == term`: for polynomials times geometric terms, and for what plainly telescopes."""

    def difference(guess: Term) -> Term:
        return substitute(guess, {k: k + 1}) - guess

    guesses = [term * base for base in _bases(algebra.normal(term), k)]
    guesses += [Poly([item]).term for item in algebra.value(term).ordered]
    guesses += [term] if any(is_call(part, "factorial") for part in subterms(term)) else []
    if guess := _scaled(algebra, term, guesses, difference, k):
        return guess
    found: Term = ZERO
    for powers, weight in grouped(algebra.value(term), lambda atom: k in atom.free and atom is not k).items():
        ratio = _ratio(algebra, Poly.of(powers), k)
        if ratio is None or (factor := _polynomial_factor(algebra, weight, ratio, k)) is None:
            return None
        found += factor * Poly.of(powers).term
    return found


def _ratio(algebra: Algebra, growth: Poly, k: Var) -> Term | None:
    """That of each term of a geometric sequence to the one before."""
    ratio: Term = ONE
    for atom, power in next(iter(growth.terms)):
        match atom:
            case App("pow", (base, exponent)) if k not in base.free and (line := linear_in(algebra.value(exponent), k)):
                ratio *= base ** (line[0].term * power)
            case _:
                ratio *= (substitute(atom, {k: k + 1}) / atom) ** power
    return None if k in algebra.normal(ratio).free else algebra.normal(ratio)


def _polynomial_factor(algebra: Algebra, wanted: Poly, ratio: Term, k: Var) -> Term | None:
    """The Q with `ratio*Q(k + 1) - Q(k) == wanted`, from the highest degree down."""
    found: Term = ZERO
    parts = {dict(powers).get(k, 0): c.term for powers, c in grouped(wanted, lambda atom: atom is k).items()}
    if any(degree not in range(MOST_STEPS) for degree in parts):
        return None
    for degree in reversed(range(int(max(parts, default=0)) + 1)):
        rest = wanted - algebra.value(ratio * substitute(found, {k: k + 1}) - found)
        lead = grouped(rest, lambda atom: atom is k).get(monomial([(k, degree)]), Poly()).term
        found += lead * k ** (degree + 1) / (degree + 1) if ratio is ONE else lead * k**degree / (ratio - 1)
    return found


def _bases(term: Term, x: Var) -> list[Term]:
    """What may be raised to a power in a term."""
    parts = [part for part in subterms(term) if x in part.free]
    inner = [part.parts[0] for part in parts if is_call(part, "log", "sqrt", "pow", "abs")]
    inner += [part.parts[1] for part in parts if is_call(part, "div")]
    return list(dict.fromkeys(base for base in (x, *inner) if x in base.free))


def _scaled(
    algebra: Algebra, term: Term, guesses: Iterable[Term], change: Callable[[Term], Term], x: Var
) -> Term | None:
    """The multiple of a guess whose change is the term."""
    for guess in guesses:
        changed = change(algebra.normal(guess))
        if algebra.factored(changed)[0] and x not in (factor := quotient(algebra, term, changed)).free:
            return algebra.normal(factor * guess)
    return None
