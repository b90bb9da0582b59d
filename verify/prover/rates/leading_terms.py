"""Monomials and leading terms as terms of the language, and the account of a comparison."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Literal

from verify.kernel.rates.constants import Constant, Split, Unsettled
from verify.kernel.rates.expansion import Expansion, NoValue
from verify.kernel.rates.series import Monomial, logarithm
from verify.language.functions import exp, log, sqrt
from verify.language.logic import RATES, comparison, conjuncts
from verify.language.printing import show
from verify.language.terms import ONE, ZERO, App, Num, Term

_HALF = Num(ONE.value / 2)


def times(*factors: Term) -> Term:
    kept = [factor for factor in factors if factor is not ONE]
    return reduce(Term.__mul__, kept) if kept else ONE


def raised(base: Term, exponent: Term) -> Term:
    return base if ONE in (base, exponent) else sqrt(base) if exponent is _HALF else base**exponent


def level_of(monomial: Monomial) -> int | None:
    """How many logarithms of the variable the monomial is, if it is nothing else."""
    if isinstance(monomial, int):
        return monomial
    match monomial.terms, monomial.error:
        case [(constant, inner)], None if constant.number == 1 and (level := level_of(inner)):
            return level - 1
    return None


def level_term(level: int, expansion: Expansion) -> Term:
    var = expansion.limit.var
    return log(level_term(level - 1, expansion)) if level else var if expansion.limit.target == "oo" else 1 / var


def monomial_term(monomial: Monomial, expansion: Expansion) -> Term:
    if isinstance(monomial, int):
        return level_term(monomial, expansion)
    if monomial.error is not None:
        raise Unsettled

    def factor(constant: Constant, inner: Monomial) -> Term:
        level, term = level_of(inner), expansion.case.term
        if level == 1 and expansion.limit.target == "0+":
            return raised(expansion.limit.var, term(-constant))
        if level:
            return raised(level_term(level - 1, expansion), term(constant))
        return exp(times(term(constant), monomial_term(inner, expansion)))

    return times(*(factor(*term) for term in monomial.terms))


def plainly(term: Term, expansion: Expansion) -> Term:
    """The term as a constant times a monomial, if it is exactly that."""
    match (series := expansion.series(term)).terms:
        case [(constant, monomial)] if series.error is None and expansion.case.is_steady(expansion.case.term(constant)):
            return times(expansion.case.term(constant), monomial_term(monomial, expansion))
    return term


def _as_fraction(*factors: Term) -> Term:
    """A product, with its negative powers below the line."""
    above: list[Term] = []
    below: list[Term] = []
    pending = list(factors)
    while pending:
        match pending.pop(0):
            case App("mul", args):
                pending[:0] = args
            case App("pow", (base, App("neg", (power,)))):
                below.append(raised(base, power))
            case factor:
                above.append(factor)
    return times(*above) / times(*below) if below else times(*above)


def leading(term: Term, expansion: Expansion) -> tuple[Literal["~", "Theta", "O"], Term]:
    """The most that is known of how the term behaves."""
    series, known = expansion.scale.stripped(expansion.series(term))
    if series.top is None:
        return "~", ZERO
    size = monomial_term(expansion.scale.stripped(logarithm(series.top))[0], expansion)
    if not known:
        return "O", _as_fraction(size)
    constant = expansion.case.term(series.terms[0][0])
    if not constant.free <= expansion.case.fixed:
        return "Theta", _as_fraction(size)
    return "~", _as_fraction(constant, size)


def _behaviour(term: Term, expansion: Expansion) -> str:
    order, size = leading(term, expansion)
    return "is 0" if size is ZERO else f"~ {show(size)}" if order == "~" else f"is {order}({show(size)})"


def behaviours(formula: Term, expansion: Expansion) -> Iterator[str]:
    """For each rate, how its sides behave; for each comparison, how their difference does."""
    for part in conjuncts(formula):
        sides: dict[str, Term] = {}
        if isinstance(part, App) and part.op in RATES:
            sides = dict(zip(("the left side", "the right side"), part.args))
        elif comparison(part) and not expansion.case.is_steady(part):
            sides = {"the left side less the right": part.parts[0] - part.parts[1]}
        told = []
        for name, side in sides.items():
            with suppress(Unsettled, Split, NoValue):
                told.append(f"{name} {_behaviour(side, expansion)}")
        if told:
            yield ("" if part is formula else f"in {show(part)}, ") + ", and ".join(told)
