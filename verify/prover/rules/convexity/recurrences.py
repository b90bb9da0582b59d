"""A recursion becomes a variable, with its rule among the facts, which is how the other methods know sequences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from verify.kernel.lowering import without_ranges
from verify.kernel.recursions import recurrence
from verify.kernel.theorems import Theorem, assume
from verify.language.constants import difference
from verify.language.printing import parameters_of
from verify.language.recursions import Recursion
from verify.language.sorts import is_integer, sort_of
from verify.language.terms import Bind, Term, Var, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.inference import apart, at_level, translated
from verify.prover.rules.convexity.ground import free_parts


def as_variables(context: Context, goal: Term, level: int) -> Theorem | None:
    found = [part for whole in (goal, *context.formulas) for part in free_parts(whole) if is_call(part, "recursion")]
    if not found or not any(is_integer(end) for whole in (goal, *context.formulas) for end in _ends(whole, {})):
        return None
    inner, meanings, sources = context.recall((as_variables, goal), lambda: _named(context, goal, found))
    names = {meaning: var for var, meaning in meanings.items()}
    theorem = apart(inner, substitute(goal, names), at_level(max(level, 2)))
    return theorem and translated(theorem, meanings, sources.get)


def _named(context: Context, goal: Term, found: Sequence[Term]) -> tuple[Context, dict[Var, Term], dict[Term, Theorem]]:
    ends = [end for whole in (goal, *context.formulas) for end in _ends(whole, {}) if is_integer(end)]
    last = max(ends, key=lambda end: (bool(end.free), difference(end, ends[0]) or 0))
    facts, meanings = list(context.facts), dict[Var, Term]()
    for sequence in found:
        recursion = Recursion.of(sequence)
        if recursion.parts[0] not in meanings.values():
            facts.append(recurrence(sequence, context.normal(last)))
            for name, part in zip(parameters_of(recursion.steps[0])[0][1:], recursion.parts):
                meanings[context.fresh(without_ranges(Var(name.name, sort_of(part))))] = part
    names = {meaning: var for var, meaning in meanings.items()}
    sources = {substitute(fact.conclusion, names): fact for fact in facts}
    return Context(context.session, context.strategy, map(assume, sources)), meanings, sources


def _ends(term: Term, tops: Mapping[Var, Term]) -> Iterator[Term]:
    """The highest indices at which recursions are read. The potential of a sum needs the term after its last."""
    if is_call(term, "index") and is_call(term.args[0], "recursion"):
        yield substitute(term.args[1], tops)
    elif any(is_call(part, "recursion") for part in subterms(term)):
        if isinstance(term, Bind) and is_call(term.domain, "range"):
            tops = {**tops, term.var: substitute(term.domain.args[1], tops) + 1}
        for part in term.parts:
            yield from _ends(part, tops)
