"""A constant for `a lesssim b`, from putting the bounds of the hypotheses into each term of `a`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth
from verify.language.claims import Problem
from verify.language.logic import comparison, conjuncts, le
from verify.language.orders import fixed_variables, one_by_one
from verify.language.sorts import is_number
from verify.language.terms import ONE, Num, Term, Var, is_call, substitute, variables

MOST_SUBSTITUTIONS = 6


def constant_by_bounds(problem: Problem) -> Term | None:
    """It is right if each term comes to a multiple of `b`, which is then read off where all that moves is 1."""
    fixed, sizes = set(fixed_variables(problem)), []
    parts = [part for each in problem.hypotheses for part in conjuncts(each)]
    for order in one_by_one(problem.conclusion):
        if not is_call(order, "lesssim") or not all(is_number(var) and not var.sort.chance for var in order.free):
            return None
        small, large = order.args
        for term in _terms(small):
            for _ in range(MOST_SUBSTITUTIONS):
                options = (_bounds(var, term, parts, fixed) for var in variables(term) if var not in fixed | large.free)
                term = next((bound for option in options for bound in option), term)
            sizes.append(substitute(term / large, dict.fromkeys((term / large).free - fixed, ONE)))
    total = reduce(Term.__add__, sizes)
    return total if total.free else None


def constant_as_stated(problem: Problem) -> Term | None:
    """Where earlier steps compare each term of `a` with `b` itself, the sum of their constants."""
    fixed, sizes = set(fixed_variables(problem)), []
    known = [sides[1:] for each in problem.hypotheses for part in conjuncts(each) if (sides := comparison(part))]
    for order in one_by_one(problem.conclusion):
        if not is_call(order, "lesssim"):
            return None
        small, large = order.args
        for term in _terms(small):
            ratios = [substitute(high, {large: ONE}) for low, high in known if low is term and high.free - fixed]
            ratios += (1 / substitute(low, {term: ONE}) for low, high in known if high is large and low.free - fixed)
            if not (steady := [ratio for ratio in ratios if ratio.free <= fixed]):
                return None
            sizes.append(steady[0])
    return reduce(Term.__add__, sizes)


def _terms(total: Term) -> list[Term]:
    return [term for part in total.args for term in _terms(part)] if is_call(total, "add") else [total]


def _bounds(var: Var, term: Term, hypotheses: Sequence[Term], fixed: set[Var]) -> Iterator[Term]:
    """The term, with a bound for the variable on the side that makes it larger."""
    point = dict.fromkeys(term.free - {var}, Num(2))
    with suppress(Undecided, Undefined):
        rises = truth(le(substitute(term, {var: Num(2)}), substitute(term, {var: Num(3)})), point)
        for _, low, high in filter(None, map(comparison, hypotheses)):
            own, other = (low, high) if rises else (high, low)
            if var in other.free or other.free <= fixed:
                continue
            if own is var:
                yield substitute(term, {var: other})
            elif is_call(own, "mul") and own.args[1] is var and own.args[0].free <= fixed:
                yield substitute(term, {var: other / own.args[0]})
