"""A sum whose term changes its form at one index, as `indicator(k <= x)` and `abs(k - x)` do, is cut there."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel import sums
from verify.kernel.theorems import Theorem, explained
from verify.language.logic import body_at, eq
from verify.language.terms import Bind, Term, app, substitute
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.indices import branches, ends, sums_in
from verify.prover.inference import as_binder, consequence, detached, needed, premise
from verify.prover.rules.probability.random_terms import is_mean
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.layouts import summed_equation


def at_thresholds(context: Context, goal: Term, level: int) -> Theorem | None:
    normal = context.normal(goal)
    for total in sums_in(normal) if context.gap(goal) else ():
        for atom, last, forms in _changes(context, total):
            rule = sums.split(total, last)
            if not (inside := directly(context, premise(rule), level=0)):
                continue
            pieces = zip(consequence(rule).parts[1].parts, forms)
            equations = [
                _plain(context, as_binder(piece), total, substitute(total.body, {atom: form})) for piece, form in pieces
            ]
            value = equations[0].conclusion.parts[1] + equations[1].conclusion.parts[1]
            if theorem := context.prove(context.normal(substitute(normal, {total: value})), level):
                whole = context.follows(
                    normal, theorem, context.follows(eq(total, value), detached(rule, inside), *equations)
                )
                return context.restated(goal, explained(whole, f"cut the sum after the index {last}"))
            return None
    return None


def _changes(context: Context, total: Bind) -> Iterator[tuple[Term, Term, tuple[Term, Term]]]:
    """A factor of the term, the last index before it changes, and what it is before and after."""
    for atom in context.algebra.value(total.body).atoms if ends(total.domain) and not is_mean(total) else ():
        if not (found := branches(atom)) or not (stated := context.gap(found[0])) or stated[0] == "eq":
            continue
        line = linear_in(stated[1], total.var)
        if not line or not line[0].number or total.var in line[1].term.free:
            continue
        root, rises = context.normal(-line[1].term / line[0].term), line[0].number > 0
        is_whole = context.algebra.value(root).is_integer
        if rises == (stated[0] == "lt"):  # the root itself is like the indices before it
            last = root if is_whole else app("floor", root)
        else:
            last = (root if is_whole else app("ceil", root)) - 1
        yield atom, context.normal(last), (found[2], found[1]) if rises else (found[1], found[2])


def _plain(context: Context, piece: Bind, total: Bind, body: Term) -> Theorem:
    inner, index = context.inside(piece)
    equation = eq(body_at(piece, index), substitute(body, {total.var: index}))
    return summed_equation(context, needed(directly(inner, equation, level=0)), index, piece.domain)
