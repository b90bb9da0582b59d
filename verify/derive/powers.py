"""Certificates for sums of powers of the unknown, whatever their exponents.

With `s = log(x/v)`, a positive multiple `T` of `x^a` has `log(T(x)) - log(T(v)) == a*s`. The argument is made over
plain variables, where it is easy. What it assumes of them are then identities between logarithms, which are easy too.
"""

from __future__ import annotations

from functools import reduce
from operator import add

import sympy

from verify.derive.algebra import SignedSymbols
from verify.derive.certificates import Lemma
from verify.language.claims import Derivation, Problem
from verify.language.functions import log
from verify.language.logic import comparison, eq, le, lt, ne
from verify.language.terms import Num, Term, Var, is_call, substitute
from verify.symbolic import Untranslatable

_EASY = (-2, -1, 0, 1, 2)  # with these exponents, polynomial arithmetic is quicker


def power_argument(setting: Problem, derivation: Derivation, value: Term) -> list[Lemma]:
    """Why the value has no rival, if it balances two powers or minimises a sum of them."""
    x, target = derivation.var, derivation.target
    if derivation.kind == "minimizing":
        terms = [term for term in _summands(target) if x in term.free]
    elif derivation.kind == "solving" and (sides := comparison(target)):
        terms = list(sides[1:])
    else:
        return []
    try:
        algebra = SignedSymbols(setting, [x], [derivation.side], [target])
        powers = [_exponent(algebra, term, x) for term in terms]
    except Untranslatable:
        return []
    if all(isinstance(power, Num) and power.value in _EASY for power in powers):
        return []
    if derivation.kind == "solving":
        return [_balance(x, value, terms, powers)]
    s, best = log(x) - log(value), [substitute(term, {x: value}) for term in terms]
    tangents = [_tangent(*each, s, strict=not at) for at, each in enumerate(zip(terms, best, powers))]
    return [*tangents, _sum_of_tangents(terms, best, powers, s)]


def _balance(x: Term, value: Term, sides: list[Term], powers: list[Term]) -> Lemma:
    here, there, left, right, slope = names = tuple(map(Var, "xvPQk"))
    positive = (lt(0, each) for each in (here, there, left, right))
    facts = (*positive, eq(left, right), ne(slope, 0), eq(log(left) - log(right), slope * (log(here) - log(there))))
    return Lemma(Problem(names, facts, eq(here, there)), (x, value, *sides, powers[0] - powers[1]))


def _tangent(term: Term, at_best: Term, power: Term, s: Term, strict: bool) -> Lemma:
    now, best, w = names = tuple(map(Var, "XAw"))
    facts = (lt(0, now), lt(0, best), eq(log(now) - log(best), w), *([ne(w, 0)] if strict else []))
    return Lemma(Problem(names, facts, (lt if strict else le)(best * (1 + w), now)), (term, at_best, power * s))


def _sum_of_tangents(terms: list[Term], at_best: list[Term], powers: list[Term], step: Term) -> Lemma:
    now, best, slopes = ([Var(f"{stem}{at}") for at in range(len(terms))] for stem in "XAa")
    s = Var("s")
    first, *others = ((low * (1 + a * s), high) for a, low, high in zip(slopes, best, now))
    stationary = eq(reduce(add, (a * term for a, term in zip(slopes, best))), 0)
    facts = (lt(*first), *(le(*other) for other in others), stationary)
    problem = Problem((*now, *best, *slopes, s), facts, lt(reduce(add, best), reduce(add, now)))
    return Lemma(problem, (*terms, *at_best, *powers, step))


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if is_call(term, "add") else [term]


def _exponent(algebra: SignedSymbols, term: Term, var: Var) -> Term:
    x, expression = algebra.expression(var), algebra.expression(term)
    exponent = sympy.factor(x * sympy.diff(sympy.expand_log(sympy.log(expression)), x))
    if exponent.has(x) or algebra.is_negative(expression):
        raise Untranslatable(f"{term} is no positive multiple of a power of {var}")
    return algebra.term(exponent)
