"""Setting aside the facts that are about other things, such as the earlier steps of a written proof."""

from __future__ import annotations

from verify.kernel.theorems import Theorem
from verify.language.terms import App, Term
from verify.prover.context import Context
from verify.prover.monomials import TRANSCENDENTAL
from verify.prover.numerical import cases, plausible, screened

ROUGH = ("factorial", "binomial", "floor", "ceil")


@screened
def on_plain_facts(context: Context, goal: Term, level: int) -> Theorem | None:
    """The goal without the facts about other functions and other values, if it seems to hold without them."""
    normal = context.algebra.formula(goal)
    inner = context.recall((on_plain_facts, goal), lambda: _narrowed(context, normal))
    return context.restated(goal, inner.prove(normal, level)) if inner else None


def _narrowed(context: Context, goal: Term) -> Context | None:
    def calls(formula: Term) -> set[App]:
        atoms = (atom for atom in context.atoms(formula) if isinstance(atom, App) and atom.free)
        return {atom for atom in atoms if atom.op in (*TRANSCENDENTAL, *ROUGH)}

    own = calls(goal)
    foreign = set(ROUGH) - {call.op for call in own}

    def bears(fact: Theorem) -> bool:
        named = calls(fact.conclusion)
        shared = named & own or {call.op for call in named} & set(ROUGH)
        return not named or bool(shared) and not any(call.op in foreign for call in named)

    kept = [fact for fact in context.normal_facts if bears(fact)]
    if len(kept) == len(context.normal_facts):
        return None
    inner = context.only(kept)
    return inner if cases(inner, goal).count and plausible(inner, goal) else None
