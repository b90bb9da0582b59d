"""A cited claim at the values given for its variables: what it needs, and what it gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from verify.kernel.lowering import plain, typing
from verify.kernel.outcomes import surely
from verify.kernel.statements import cite
from verify.kernel.theorems import Refused, Theorem, tautology
from verify.language.claims import Citation, Claim, Point
from verify.language.definedness import Unsupported, defined, indices
from verify.language.logic import conj, conjuncts, forall, implies, member
from verify.language.orders import fixed_variables
from verify.language.printing import show_sort
from verify.language.sorts import is_number
from verify.language.terms import FALSE, INT, TRUE, Term, Var, fresh, is_call, substitute, subterms
from verify.language.vectors import restricted
from verify.prover.lemmas import matches_of
from verify.prover.matches import Matcher
from verify.prover.written.obligations import lowered


@dataclass(frozen=True)
class Instance:
    needs: Term = TRUE
    wanted: Term = TRUE  # the same for the kernel
    gives: Term = TRUE
    given: Term = TRUE
    rule: Theorem = field(default_factory=lambda: tautology(TRUE))  # by which `wanted` yields `given`
    refusal: str = ""


def instance_of(citation: Citation, goal: Term) -> Instance:
    """For a goal `a implies b`, the cited claim's hypotheses need hold only where `a` does."""
    claim, values = citation.claim, citation.values
    assert claim is not None
    if claim.derivations:
        return Instance()  # it says nothing of any one point, so the step must stand without it
    if claim.limit:
        return _rate_at(claim, values)
    if missing := [var.name for var in claim.variables if var not in values]:
        remedy = f"write `by {citation.name}({missing[0]} = ...)`"
        return Instance(wanted=FALSE, refusal=f"{citation.name} is given no value for {', '.join(missing)}: {remedy}")
    premise = goal.args[0] if is_call(goal, "implies") else TRUE
    needs = implies(premise, conj(*(formula for _, formula in requirements(claim, values))))
    gives = implies(premise, substitute(claim.conclusion.formula, _as_meant(values)))
    try:
        rule = cite(claim, {var: plain(value) for var, value in values.items()})
    except Refused as refusal:
        return Instance(wanted=FALSE, refusal=str(refusal))
    except Unsupported:
        return Instance(needs, lowered(needs), gives, TRUE)
    wanted, given = (implies(lowered(premise), part) for part in rule.conclusion.parts)
    return Instance(needs, wanted, gives, given, rule)


def _rate_at(claim: Claim, values: Point) -> Instance:
    """It needs its hypotheses on the fixed variables. No point can test what it gives, so only the kernel sees that."""
    fixed = fixed_variables(claim.problem)
    if not values.keys() >= set(fixed):
        return Instance()
    parts = (part for each in claim.problem.hypotheses for part in conjuncts(each) if part.free <= set(fixed))
    try:
        rule = cite(claim, {var: plain(values[var]) for var in fixed})
    except (Refused, Unsupported):
        return Instance()
    wanted, given = rule.conclusion.parts
    return Instance(substitute(conj(*parts), values), wanted, TRUE, given, rule)


def completed(claim: Claim, values: Point, goal: Term, known: Sequence[Term]) -> Iterator[Point]:
    """Guesses at the variables that a citation leaves out: those at which the claim speaks of the goal's terms."""
    if claim.limit or claim.derivations:
        return
    with suppress(Unsupported):
        written = {plain(part): part for part in subterms(goal, *known) if is_number(part) or isinstance(part, Var)}
        matcher = Matcher([plain(goal), *(surely(plain(formula)) for formula in known)])
        for _, found in matches_of(matcher, claim, values):
            guesses = {var: substitute(value, written) for var, value in found.items() if var not in values}
            if all(value.free <= conj(goal, *known).free for value in guesses.values()):
                yield {var: values.get(var) or guesses[var] for var in claim.variables}


def requirements(claim: Claim, values: Point) -> list[tuple[str, Term]]:
    """What must hold for the claim to apply at the values: each in the cited claim's words, and at those values."""
    found = []
    for var, value in values.items():
        fits = conj(defined(value), _long_enough(var, values), substitute(typing(var), values))
        found.append((f"a `{show_sort(var.sort)}` for {var}", fits))
    found += [(f"`{each.text}`", substitute(each.formula, _as_meant(values))) for each in claim.hypotheses]
    return [(words, formula) for words, formula in found if formula is not TRUE]


def _as_meant(values: Point) -> Point:
    """A sequence may be longer than the cited claim's, whose `norm` and `len` speak of its own range."""
    sorts = {var: var.sort.mapped(lambda end: substitute(end, values)) for var in values}
    return {var: restricted(value, sorts[var]) for var, value in values.items()}


def _long_enough(var: Var, values: Point) -> Term:
    if var.sort.kind != "seq":
        return TRUE
    wanted, found = substitute(indices(var), values), indices(values[var])
    index = fresh(Var("i", INT), wanted.free | found.free)
    return TRUE if wanted is found else forall(index, wanted, member(index, found))
