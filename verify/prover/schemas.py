"""Small steps of arithmetic, proved once about variables and then used at terms of any size."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from verify.budget import Budget, unmetered
from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import solved
from verify.kernel.theorems import Theorem, instantiate
from verify.language.sorts import sort_of
from verify.language.terms import BOOL, REAL, Term, Var


def by_schema(schema: Callable[..., Term], *terms: Term) -> Theorem:
    """`schema(*terms)`, for a polynomial statement that holds of all reals."""
    holes = [Var(f"hole{place}", BOOL if sort_of(term) == BOOL else REAL) for place, term in enumerate(terms)]
    return instantiate(_proved(schema(*holes)), dict(zip(holes, terms)))


@cache
@unmetered()
def _proved(formula: Term) -> Theorem:
    theorem = solved(Algebra(), formula, [], "nlsat", 10**7, Budget.of(60))
    assert isinstance(theorem, Theorem), formula
    return theorem
