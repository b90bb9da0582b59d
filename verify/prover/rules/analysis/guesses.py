"""Antiderivatives, antidifferences, limits and critical points, from SymPy. The kernel checks each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term

from verify.language.terms import Term, Var, substitute, variables
from verify.prover.interrupting import within
from verify.prover.rules.analysis.work import Work
from verify.symbolic import from_sympy, to_sympy

_MOST_ROOTS = 6
_WORK = 0.4  # units for one guess; what SymPy finds at all, it mostly finds at once


def antiderivative(work: Work, body: Term, x: Var, side: int) -> Term | None:
    """`side` is the sign that `x` keeps, or 0."""

    def guess(f: Any, t: Any) -> Iterator[Any]:
        parts = sympy.Add.make_args(sympy.expand(sympy.powdenest(f), power_exp=False))
        yield sympy.Add(*(_integral(sympy.powsimp(part), t) for part in parts))

    return next(_guesses(work, guess, body, x, side), None)


def _integral(f: Any, t: Any) -> Any:
    """Powers and exponentials are done here, since SymPy is slow over symbolic exponents."""
    growth = sympy.cancel(sympy.powsimp(sympy.expand(f.diff(t) / f)))
    if growth != 0 and not growth.has(t):
        return f / growth
    if not (degree := sympy.cancel(growth * t)).has(t) and degree != -1:
        return sympy.powsimp(f * t) / (degree + 1)
    return sympy.integrate(f, t, conds="none")


def antidifference(work: Work, body: Term, k: Var) -> Term | None:
    def guess(f: Any, t: Any) -> Iterator[Any]:
        for parts in sympy.Add.make_args(sympy.expand(f, power_exp=False)), [f]:
            ratios = [gosper_term(part, t) for part in parts]
            if None not in ratios:
                yield sympy.Add(*(sympy.factor(ratio) * part for ratio, part in zip(ratios, parts)))

    return next(_guesses(work, guess, body, k, 1), None)


def limit(work: Work, term: Term, n: Var) -> Term | None:
    """As `n` grows. Which parts vanish is seen at one sample, since SymPy guesses at the signs of parameters."""

    def guess(f: Any, t: Any) -> Iterator[Any]:
        sample = {_symbol(work, var): to_sympy(value) for var, value in work.sample.items()}
        parts = [part for part in sympy.Add.make_args(f) if sympy.limit(part.subs(sample), t, sympy.oo) != 0]
        yield sympy.limit(sympy.Add(*parts), t, sympy.oo)

    return next(_guesses(work, guess, term, n, 1, variant=tuple(work.sample.get(var) for var in variables(term))), None)


def roots(work: Work, term: Term, x: Var, side: int, of_derivative: bool = False) -> list[Term]:
    def guess(f: Any, t: Any) -> Iterator[Any]:
        found = sympy.solve(f.diff(t) if of_derivative else f, t, check=False, simplify=False)
        yield from (root for root in found if not root.has(sympy.I, sympy.LambertW, sympy.Piecewise))

    return list(_guesses(work, guess, term, x, side, _MOST_ROOTS, of_derivative))


def _symbol(work: Work, var: Var) -> Any:
    return sympy.Symbol(var.name, **{"positive" if work.seems_positive(var) else "real": True})


def _guesses(
    work: Work,
    guess: Callable[[Any, Any], Iterator[Any]],
    term: Term,
    x: Var,
    side: int,
    most: int = 1,
    variant: Hashable = None,
) -> Iterator[Term]:
    """What is opaque and does not name `x` is one symbol."""
    opaque = {part: Var(f"opaque{place}") for place, part in enumerate(work.unknowns(term)) if x not in part.free}
    symbols: dict[Term, Any] = {var: _symbol(work, var) for var in term.free - {x}}
    symbols |= {part: sympy.Symbol(var.name, real=True) for part, var in opaque.items()}
    symbols[x] = sympy.Symbol(x.name, **{("real", "positive", "negative")[side]: True})
    known = {symbol.name: part for part, symbol in symbols.items()}

    def read() -> Iterator[Term]:
        for found in guess(to_sympy(term, symbols), symbols[x]):
            if not found.has(sympy.Integral, sympy.Limit, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.AccumBounds):
                yield from_sympy(found.replace(sympy.erfc, lambda u: 1 - sympy.erf(u)), known)

    key = (
        guess.__qualname__,
        variant,
        substitute(term, {x: _standard(x)}),
        side,
        frozenset(filter(work.seems_positive, term.free - {x})),
    )
    budget = work.context.budget.share(0.6)
    memory, is_ample = _memory(budget.origin), budget.left >= _WORK
    found = memory.get(key)
    if found is None:
        found = [substitute(each, {x: _standard(x)}) for each in islice(within(read(), budget.at_most(_WORK)), most)]
        if is_ample or found:
            memory[key] = found
    return (substitute(each, {_standard(x): x}) for each in found)


def _standard(x: Var) -> Var:
    return Var("the variable", x.sort)


@lru_cache(maxsize=4)
def _memory(origin: object) -> dict[Hashable, list[Term]]:
    """The guesses of one check, which screens, proves and refutes with the same ones."""
    return {}
