"""Normal forms as people would write them."""

from __future__ import annotations

from functools import reduce
from operator import add

from verify.kernel.polynomials import Poly, is_compound, monomial
from verify.kernel.signs import BOUND
from verify.language.functions import exp
from verify.language.logic import COMPARISONS, body_at
from verify.language.terms import ZERO, App, Bind, Num, Term, Var, fresh, is_call, rebuild, substitute, subterms
from verify.prover.context import Context
from verify.prover.monomials import grouped


def two_sided(term: Term) -> Term:
    """For the account of a proof: `readable`, and `a < b` for `0 < b - a`."""
    return _balanced(readable(term))


def _balanced(term: Term) -> Term:
    term = rebuild(term, _balanced)
    if not is_call(term, *COMPARISONS) or ZERO not in term.args:
        return term
    left, right = term.args
    added, subtracted = _signed_terms(right if left is ZERO else left)
    if not added or not subtracted:
        return term
    more, less = (reduce(add, terms) for terms in (added, subtracted))
    is_mirrored = left is ZERO and term.op not in ("eq", "ne")
    return App(term.op, (less, more) if is_mirrored else (more, less))


def _signed_terms(term: Term) -> tuple[list[Term], list[Term]]:
    match term:
        case App("add" | "sub" as op, (first, second)):
            (added, subtracted), (more, less) = _signed_terms(first), _signed_terms(second)
            return (added + more, subtracted + less) if op == "add" else (added + less, subtracted + more)
    return [term], []


def readable(term: Term) -> Term:
    """A normal form with ordinary names for its bound variables, and fractions for its reciprocals."""
    match term:
        case App("mul", (top, App("pow", (bottom, Num(-1))))) | App("mul", (App("pow", (bottom, Num(-1))), top)):
            return readable(top) / readable(bottom)
        case App("pow", (App("pow", (bottom, Num(-1))), power)):
            return 1 / readable(bottom) ** readable(power)
        case App("pow", (bottom, Num(-1))):
            return 1 / readable(bottom)
    if not isinstance(term, Bind) or not term.var.name.startswith(BOUND):
        return rebuild(term, readable)
    taken = {
        var.name for part in subterms(term) for var in (*part.free, *([part.var] if isinstance(part, Bind) else []))
    }
    name = next((name for name in "ijkl" if name not in taken), "i")
    var = fresh(Var(name, term.var.sort), term.free)
    condition = substitute(term.condition, {term.var: var})
    return Bind(term.op, var, readable(term.domain), readable(condition), readable(body_at(term, var)))


def with_powers(context: Context, term: Term) -> Term:
    """A normal form with `x*exp(a*log(x))` spelt `x^(a + 1)`, which has a value at 0 too."""
    if not any(is_call(part, "exp") for part in subterms(term)) or not isinstance(term, App):
        return term
    if not (is_compound(term) or is_call(term, "exp")):
        return rebuild(term, lambda part: with_powers(context, part))
    poly, parts = context.algebra.value(term), []
    if not any(is_call(atom, "exp") for atom in poly.atoms):
        return substitute(poly.term, {atom: with_powers(context, atom) for atom in poly.atoms})
    for powers, coefficient in grouped(poly, lambda atom: is_call(atom, "exp")).items():
        constant, factors = context.algebra.factored(coefficient.term)
        exponents = {atom: Poly.constant(power) for atom, power in factors}
        logarithm = context.algebra.logarithm(Poly.of(powers))
        for logs, multiple in grouped(logarithm, lambda atom: is_call(atom, "log")).items():
            whole = len(logs) == 1 and logs[0][1] == 1
            base, multiple = (logs[0][0].parts[0], multiple) if whole else (App("e"), multiple * Poly.of(logs))
            exponents[base] = exponents.get(base, Poly()) + multiple
        spelt = [_power(context, base, exponent) for base, exponent in exponents.items() if exponent.terms]
        parts.append(Poly([(monomial(spelt), constant)]))
    return Poly.total(parts).term


def _power(context: Context, base: Term, exponent: Poly) -> tuple[Term, int]:
    if base is App("e"):
        return exp(exponent.term), 1
    base = with_powers(context, base)
    number = exponent.number
    return (base, int(number)) if number is not None and number.denominator == 1 else (base**exponent.term, 1)
