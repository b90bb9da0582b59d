"""Cauchy-Schwarz: if `h^2 <= f*g` for each term, with f and g nonnegative, then so it is for the sums."""

from __future__ import annotations

from verify.kernel.theorems import Theorem, explained, instantiate, tautology
from verify.language.functions import sqrt
from verify.language.logic import conj, implies, le
from verify.language.terms import ONE, TRUE, ZERO, Bind, Term, Var
from verify.prover.display import readable
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.scope import Scope
from verify.prover.rules.sequences.summation import summed
from verify.prover.schemas import by_schema


def statement(f: Term, g: Term, h: Term) -> Term:
    root = sqrt(f) * sqrt(g)
    return conj(*_premises(f, g, h), le(h, root), le(-root, h))


def proof(inner: Scope, index: Var, domain: Term, f: Term, g: Term, h: Term) -> Theorem | None:
    """The sum of `a^2*f - 2*a*b*h + b^2*g` is nonnegative, whatever a and b are."""
    known = [directly(inner, premise) for premise in _premises(f, g, h)]
    if not all(known):
        return None
    a, b = inner.fresh(Var("a")), inner.fresh(Var("b"))
    each = tautology(_form(a, b, f, g, h), by_schema(_definite, a, b, f, g, h), *filter(None, known))
    whole, totals = summed(each, index, domain, False), [Bind("sum", index, domain, TRUE, term) for term in (f, g, h)]
    cases = [inner.restated(_form(x, y, *totals), instantiate(whole, {a: x, b: y})) for x, y in _probes(*totals)]
    theorem = tautology(statement(*totals), by_schema(_discriminant, *totals), *filter(None, cases))
    return explained(theorem, f"by Cauchy-Schwarz, {readable(_premises(*totals)[2])}")


def _premises(f: Term, g: Term, h: Term) -> list[Term]:
    return [le(0, f), le(0, g), le(h**2, f * g)]


def _form(a: Term, b: Term, f: Term, g: Term, h: Term) -> Term:
    return le(0, a * a * f - 2 * a * b * h + b * b * g)


def _definite(a: Term, b: Term, f: Term, g: Term, h: Term) -> Term:
    return implies(conj(*_premises(f, g, h)), _form(a, b, f, g, h))


def _probes(f: Term, g: Term, h: Term) -> list[tuple[Term, Term]]:
    return [(g, h), (h, f), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)]


def _discriminant(f: Term, g: Term, h: Term) -> Term:
    return implies(conj(*(_form(a, b, f, g, h) for a, b in _probes(f, g, h))), statement(f, g, h))
