"""Hoeffding's lemma, by which a finite law is confirmed to be sub-Gaussian: `E(exp(T)) <= exp(E(T) + width^2/8)`.

No list of instances can confirm such a bound for all reals. The lemma leaves a comparison of polynomials, which can.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations_with_replacement

from verify.evaluate.errors import Undecided
from verify.evaluate.reals import Number
from verify.evaluate.values import Value, to_term
from verify.language.logic import comparison, forall, le
from verify.language.terms import REALS, App, Bind, Term, Var, is_binder, rebuild

MAX_OUTCOMES = 16  # each pair is compared


def exponents(formula: Term) -> tuple[Term, Term] | None:
    """`T` and `Q`, for `E(exp(T)) <= exp(Q)` or its logarithm, said of all reals."""
    if is_binder(formula, "all") and formula.domain is REALS:
        match comparison(formula.body):
            case "le", App("E", (App("exp", (inner,)),)), App("exp", (bound,)):
                return inner, bound
            case "le", App("log", (App("E", (App("exp", (inner,)),)),)), bound:
                return inner, bound
    return None


def sufficient(binder: Bind, outcomes: Sequence[tuple[Number, Callable[[Term], Value]]]) -> Bind:
    """A formula that implies the binder. Each outcome of `T` comes with its probability and its way to evaluate."""
    found = exponents(binder)
    if found is None or len(outcomes) > MAX_OUTCOMES:
        raise Undecided("there are too many outcomes to compare")
    inner, bound = found
    values = [_at_outcome(inner, binder.var, evaluate) for _, evaluate in outcomes]
    mean = reduce(Term.__add__, (to_term(chance) * value for (chance, _), value in zip(outcomes, values)))
    bounds = tuple(le(mean + (a - b) ** 2 / 8, bound) for a, b in combinations_with_replacement(values, 2))
    return forall(binder.var, REALS, App("chain", bounds) if len(bounds) > 1 else bounds[0], binder.condition)


def _at_outcome(term: Term, var: Var, evaluate: Callable[[Term], Value]) -> Term:
    if var not in term.free:
        return to_term(evaluate(term))
    if term is not var and not (isinstance(term, App) and term.op in ("add", "sub", "mul", "div", "neg", "pow")):
        raise Undecided(f"the exponent is no rational function of {var.name}")
    return rebuild(term, lambda part: _at_outcome(part, var, evaluate))
