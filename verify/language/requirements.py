"""What must be so for a statement to cover all that it seems to.

A type whose range has no value admits nothing, and a hypothesis that reads outside its sequence never holds.
Either would silently remove cases, so each is a problem of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from verify.language.claims import Problem
from verify.language.constants import difference
from verify.language.definedness import defined, guarded, holds
from verify.language.logic import conj, conjuncts, eq, forall, implies
from verify.language.sorts import sort_of
from verify.language.terms import TRUE, App, Bind, Term, Var, app, is_binder, is_call, substitute, variables


@dataclass(frozen=True)
class Requirement:
    subject: str  # such as "the type of `A`"
    problem: Problem  # true just if the requirement is met
    exhibit: Problem  # has no value where it is not


def requirements(problem: Problem) -> Iterator[Requirement]:
    parts = [part for hypothesis in problem.hypotheses for part in conjuncts(hypothesis)]
    yield from _of_types(problem, parts)
    reads = {part: _index_conditions(defined(part), {}) for part in parts}
    sound = [part for part in parts if reads[part] is TRUE]
    # Two hypotheses that read outside must not excuse each other.
    given = [implies(reads[part], part) for part in parts]
    for part in parts:
        if reads[part] is not TRUE:
            posed = _posed(problem, [other for other in given if other is not implies(reads[part], part)], reads[part])
            shown = replace(posed, hypotheses=tuple(sound), conclusion=part)
            yield Requirement(f"the hypothesis `{part}`", posed, shown)


def _of_types(problem: Problem, hypotheses: Sequence[Term]) -> Iterator[Requirement]:
    partial = [var for var in problem.variables if any(defined(end) is not TRUE for end in var.sort.bounds)]
    for var in partial:
        valued = conj(*(eq(end, end) for end in var.sort.bounds))
        doubtful = set(partial) - valued.free
        kept = tuple(other for other in problem.variables if doubtful.isdisjoint(other.free))
        given = [hypothesis for hypothesis in hypotheses if doubtful.isdisjoint(hypothesis.free)]
        posed = _posed(replace(problem, variables=kept), given, valued)
        yield Requirement(f"the type of `{var.name}`", posed, posed)


def _posed(problem: Problem, hypotheses: Sequence[Term], conclusion: Term) -> Problem:
    limit = problem.limit
    if limit is None or limit.var not in variables(conclusion, *hypotheses):
        return Problem(problem.variables, tuple(hypotheses), conclusion)
    uniform = tuple(var for var in (*limit.uniform, *limit.tied) if var in problem.variables)
    return Problem(problem.variables, tuple(hypotheses), conclusion, replace(limit, uniform=uniform))


def _index_conditions(needed: Term, domains: Mapping[Var, Term]) -> Term:
    """The part of a definedness condition that falls on bound indices. It has a value everywhere."""
    match needed:
        case App("and", parts):
            return conj(*(_index_conditions(part, domains) for part in parts))
        case App("implies", (guard, inner)):
            return guarded(holds(guard), _index_conditions(inner, domains))
        case App("eq", (App("P", (event,)), _)):
            inner = _index_conditions(event, domains)
            return TRUE if inner is TRUE else eq(app("P", inner), 1)
        case Bind("all", var, domain, condition, body):
            inner = _index_conditions(body, {**domains, var: domain})
            return TRUE if inner is TRUE else guarded(defined(domain), forall(var, domain, inner, holds(condition)))
        case App("in", (index, App("range", (low, high)))) if index.free & domains.keys():
            # `mu[A[t]]` says that `A[t]` is an index of `mu`, just as `mu[k]` says it of `k`.
            is_plain = is_call(index, "index") or _is_within(index, low, high, domains)
            return TRUE if is_plain else guarded(defined(needed), needed)
    is_on_indices_alone = needed.free and all(var in domains and var.sort.kind == "int" for var in needed.free)
    return guarded(defined(needed), needed) if is_on_indices_alone else TRUE


def _is_within(index: Term, low: Term, high: Term, domains: Mapping[Var, Term]) -> bool:
    """The usual case, which needs no prover: `i + 1`, for `i` in `1..n - 1`, is in `1..n`."""
    if is_binder(index, "argmin", "argmax"):
        return index.domain is app("range", low, high)
    for var, domain in domains.items():
        ends = domain.args if is_call(domain, "range") else sort_of(domain).bounds if isinstance(domain, Var) else ()
        if ends and difference(index, var) is not None:
            first, last = (substitute(index, {var: end}) for end in ends)
            margins = difference(first, low), difference(high, last)
            return all(margin is not None and margin >= 0 for margin in margins)
    return False
