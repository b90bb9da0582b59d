"""Entropy, relative entropy and total variation, of vectors in the simplex. Logarithms are natural."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from verify.language.functions import log
from verify.language.logic import conj, disj, eq, lt
from verify.language.signature import Spelling, call, declare, defined_as
from verify.language.terms import ZERO, Term, app
from verify.language.vectors import of_vectors, termwise, vectors_alike


def _weighted(weight: Term, value: Term) -> Term:
    """So 0 log 0 is 0."""
    return app("if", eq(weight, 0), ZERO, weight * value)


def _are_laws(*vectors: Term) -> Term:
    return conj(*(app("in_simplex", vector) for vector in vectors))


def _is_finite(p: Term, q: Term) -> Term:
    return conj(_are_laws(p, q), termwise("all", lambda a, b: disj(lt(0, b), eq(a, 0)), p, q))


declare({
    "entropy": defined_as(
        vectors_alike(1),
        lambda p: -termwise("sum", lambda a: _weighted(a, log(a)), p),
        *call("entropy", r"\operatorname{{H}}"),
        _are_laws,
    ),
    "kl": defined_as(
        vectors_alike(2),
        lambda p, q: termwise("sum", lambda a, b: _weighted(a, log(a) - log(b)), p, q),
        call("kl")[0],
        Spelling(r"\operatorname{{KL}}\left({0} \,\|\, {1}\right)"),
        _is_finite,
    ),
    "tv": defined_as(
        vectors_alike(2),
        lambda p, q: termwise("sum", lambda a, b: app("abs", a - b), p, q) / 2,
        *call("tv", r"\operatorname{{TV}}"),
        _are_laws,
    ),
})  # fmt: skip

CALLS: dict[str, tuple[tuple[int, ...], Callable[..., Term]]] = {
    op: ((count,), partial(of_vectors, op)) for op, count in (("entropy", 1), ("kl", 2), ("tv", 2))
}
