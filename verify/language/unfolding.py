"""Replacing operators by their definitions in the signature."""

from __future__ import annotations

from functools import lru_cache

from verify.language.signature import BINDERS, OPERATORS
from verify.language.terms import App, Bind, Term, rebuild


@lru_cache(maxsize=1 << 14)
def definition_of(term: Term) -> Term | None:
    """With the outermost operator alone replaced. It has the term's value wherever the term has one."""
    if isinstance(term, App) and (definition := OPERATORS[term.op].definition):
        return definition(*term.args)
    if isinstance(term, Bind) and (shorthand := BINDERS[term.op].definition):
        return shorthand(term)
    return None


def is_shorthand(term: Term) -> bool:
    """Whether the term also has a value just where its definition has."""
    return (isinstance(term, Bind) or (isinstance(term, App) and OPERATORS[term.op].is_shorthand)) and bool(
        definition_of(term)
    )


@lru_cache(maxsize=1 << 15)
def longhand(term: Term) -> Term:
    """With no shorthand left. It means the same in every way."""
    term = rebuild(term, longhand)
    return longhand(definition) if is_shorthand(term) and (definition := definition_of(term)) else term


@lru_cache(maxsize=1 << 15)
def unfolded(term: Term) -> Term:
    """With no defined operator left. It may have a value where the term has none."""
    term = rebuild(term, unfolded)
    return unfolded(definition) if (definition := definition_of(term)) else term
