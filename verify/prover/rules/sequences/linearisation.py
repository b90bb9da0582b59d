"""Other ways to write `0 <= gap`, which may be linear, or concave, in the sums where the first is not."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from verify.kernel.algebra import Algebra
from verify.kernel.polynomials import Monomial, Poly, monomial
from verify.kernel.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE
from verify.language.functions import exp, log
from verify.language.terms import App, Term, Var, is_call
from verify.prover.monomials import grouped


def forms(algebra: Algebra, gap: Term, sums: Collection[Var]) -> list[Poly]:
    """The linear ones come first. They are guesses: the goal has still to be shown to follow."""
    poly = algebra.value(gap)
    found = [algebra.cleared(poly), poly]
    if not is_linear(poly, sums):
        undone = list(map(algebra.value, _undone(algebra, poly, sums)))
        found = [poly, algebra.cleared(poly), *undone, *map(algebra.cleared, undone)]
    for powers, weight in grouped(poly, lambda atom: not atom.free.isdisjoint(sums)).items():
        if powers and is_linear(Poly.of(powers), sums) and weight.atoms and len(weight.terms) == 1:
            scale = Poly.of(next(iter(weight.terms)))
            if algebra.sign_of(scale) == POSITIVE:
                found.append(algebra.value(poly.term / scale.term))
            break
    distinct: dict[Term, Poly] = {}
    for form in found:
        distinct.setdefault(form.scaled(1 / form.content).term, form)
    return sorted(distinct.values(), key=lambda form: not is_linear(form, sums))


def is_linear(poly: Poly, sums: Collection[Var]) -> bool:
    groups = grouped(poly, lambda atom: not atom.free.isdisjoint(sums))
    return all(not powers or len(powers) == 1 and powers[0][0] in sums and powers[0][1] == 1 for powers in groups)


def _undone(algebra: Algebra, poly: Poly, sums: Collection[Var]) -> Iterator[Term]:
    """With one logarithm, exponential or root set apart, and then taken off or replaced by its tangent at 1."""
    groups = grouped(poly, lambda atom: not atom.free.isdisjoint(sums))
    for powers, slope in groups.items():
        sign = algebra.sign_of(slope) if powers else None
        if not sign or not (sign <= NONNEGATIVE or sign <= NONPOSITIVE):
            continue
        side, alone = 1 if sign <= NONNEGATIVE else -1, Poly.of(powers)
        other = (slope * alone - poly).term
        match powers:
            case ((App("log", (inner,)), 1),):
                yield side * (inner - exp(other / slope.term))
                if side < 0:
                    yield slope.term * (inner - 1) - other
            case _ if any(is_call(atom, "exp") for atom, _ in powers):
                if algebra.monomial_sign(powers) == POSITIVE:
                    yield side * (log(alone.term) - log(other / slope.term))
            case _ if all(power.denominator == 2 for _, power in powers):
                squared = Poly.of(monomial((atom, 2 * power) for atom, power in powers))
                yield side * (slope.term**2 * squared.term - other**2)
    logs = {powers[0][0].parts[0]: slope for powers, slope in groups.items() if _is_logarithm(powers)}
    if len(logs) == 2 and len(groups) <= 3 and not Poly.total(logs.values()).terms:
        (a, slope), (b, _) = sorted(logs.items(), key=lambda pair: not algebra.sign_of(pair[1]) <= NONNEGATIVE)
        yield a * exp(groups.get((), Poly()).term / slope.term) - b


def _is_logarithm(powers: Monomial) -> bool:
    return len(powers) == 1 and powers[0][1] == 1 and is_call(powers[0][0], "log")
