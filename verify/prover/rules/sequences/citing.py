"""Citing the library's claims on sums unasked: those with a written proof, which the methods would not find again."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from verify.kernel.lowering import plain
from verify.kernel.theorems import Theorem, tautology
from verify.language.claims import Claim
from verify.language.functions import FUNCTIONS
from verify.language.library import shelf
from verify.language.logic import conjuncts
from verify.language.sorts import includes
from verify.language.terms import ONE, App, Sort, Term, Var, is_binder, substitute, subterms, variables
from verify.prover.indices import ends, sums_in
from verify.prover.inference import all_proved
from verify.prover.lemmas import lemma
from verify.prover.rules.sequences.scope import Scope

SHELF = "sequences.md"
MOST_GUESSES, MOST_TRIED = 60, 2


def by_library(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    if not scope.session.library or not sums_in(scope.normal(goal)):
        return None
    for claim in (claim for claim in shelf(SHELF) if claim.proof):
        for values in islice(_matches(scope, claim, goal), MOST_TRIED):
            with scope.trying(0.5):
                if (known := _applied(scope, claim, values)) and (theorem := scope.knowing(known).prove(goal, 1)):
                    return theorem
    return None


def _applied(scope: Scope, claim: Claim, values: dict[Var, Term]) -> Theorem | None:
    rule = lemma(claim, values)
    premise, conclusion = rule.conclusion.parts
    met = all_proved(scope.prove(part, 1) for part in conjuncts(premise))
    return None if met is None else tautology(conjuncts(conclusion)[-1], rule, *met)


def _matches(scope: Scope, claim: Claim, goal: Term) -> Iterator[dict[Var, Term]]:
    """Values for the claim's variables at which it shares a sum with the goal, the best matches first."""
    shown, totals = plain(claim.conclusion.formula), set(sums_in(scope.normal(goal)))
    inside = [part.parts[2] for part in subterms(shown) if is_binder(part, "sum")]
    if not _functions(*inside) <= _functions(goal):
        return
    named = variables(goal)
    options: dict[str, list[Term]] = {
        "seq": [var for var in named if includes(Sort("seq"), var.sort)],
        "int": [*(span[1] for total in sums_in(scope.normal(goal)) if (span := ends(total.domain)))],
        "real": [*(signed for var in named if var.sort.kind == "real" for signed in (var, -var)), ONE],
    }
    options["int"] += [var for var in named if var.sort.kind == "int"]
    choices = product(*(dict.fromkeys(options.get(var.sort.kind, ())) for var in claim.variables))
    found = []
    for choice in islice((choice for choice in choices if len(set(choice)) == len(choice)), MOST_GUESSES):
        values = dict(zip(claim.variables, choice))
        own = set(sums_in(scope.normal(substitute(shown, {plain(var): value for var, value in values.items()}))))
        if own & totals:
            found.append((len(own - totals), values))
    yield from (values for _, values in sorted(found, key=lambda match: match[0]))


def _functions(*terms: Term) -> set[str]:
    return {part.op[:3] for part in subterms(*terms) if isinstance(part, App) and part.op in FUNCTIONS}
