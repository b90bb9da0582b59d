"""The iterates of a random recursion are known in time, by induction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.kernel.algebra import allowed
from verify.kernel.conditioning import within
from verify.kernel.outcomes import generated
from verify.kernel.theorems import Theorem, discharge, explained
from verify.language.logic import body_at, conjuncts, forall, member
from verify.language.terms import INT, App, Bind, Num, Term, Var, app, is_binder, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.indices import lookup
from verify.prover.inference import apart, first_proved, inducted
from verify.prover.rules.probability.expectation import here
from verify.prover.rules.probability.knowledge import by_knowledge
from verify.prover.rules.probability.random_terms import varies


class Iterates(NamedTuple):
    """A random sequence, of numbers or of vectors, that an equation gives from its earlier terms."""

    iterates: Term  # at `OUTCOME`
    first: Term  # the index of the start, which the equation does not give
    last: Term
    entries: Term | None  # their range, in a vector

    def at(self, time: Term) -> Term:
        return app("index", self.iterates, time)


def runs_in(context: Context) -> list[Iterates]:
    def find() -> Iterator[Iterates]:
        for fact in context.facts:
            match here(fact).conclusion:
                case Bind("all", time, App("range", (low, high)), _, body) if varies(body):
                    for part in conjuncts(body):
                        yield from _run(context, part, time, low, high)

    return context.recall(runs_in, lambda: list(dict.fromkeys(find())))


def _run(context: Context, formula: Term, time: Var, low: Term, high: Term) -> Iterator[Iterates]:
    entries = None
    if is_binder(formula, "all"):
        entries, formula = formula.domain, conjuncts(formula.body)[-1]
    if not (is_call(formula, "eq") and is_call(newest := formula.args[0], "index")):
        return
    root, indices = lookup(newest)
    is_recursive = isinstance(root, Var) and root.sort.chance and root in formula.args[1].free
    if not is_recursive or len(indices) != 2 + bool(entries):
        return
    if isinstance(ahead := context.normal(indices[1] - time), Num):
        ends = context.normal(low + ahead - 1), context.normal(high + ahead)
        yield Iterates(app("index", root, indices[0]), *ends, entries)


def some_past(context: Context) -> Bind | None:
    """The filtration that the facts condition on, up to some time."""
    for part in subterms(*context.formulas):
        match part:
            case App("within", (_, Bind("joined") as past)) | App("conditioned", (Bind("joined") as past, _)):
                return past
    return None


def known_iterates(context: Context) -> Iterator[Theorem]:
    """Each iterate is known at its own time, or even at the time before, as the hypotheses number them."""
    if not (runs_in(context) and (past := some_past(context))):
        return
    for run in runs_in(context):
        with context.trying(0.3):
            if theorem := first_proved(_known(context, run, past, lag) for lag in (1, 0)):
                yield explained(theorem, "the iterates are known in time, by induction")


def _known(context: Context, run: Iterates, past: Bind, lag: int) -> Theorem | None:
    time, entry = context.fresh(Var("t", INT)), context.fresh(Var("i", INT))
    field = Bind("joined", past.var, app("range", past.domain.parts[0], time - lag), *past.parts[1:])
    formula = within(generated(app("index", run.at(time), entry) if run.entries else run.at(time)), field)
    formula = forall(entry, run.entries, formula) if run.entries else formula
    statement = forall(time, app("range", run.first, run.last), formula)
    later, before = member(time, app("range", run.first + 1, run.last)), substitute(formula, {time: time - 1})
    if not (step := apart(context.assuming(later, before), formula, by_knowledge)):
        return None
    reached = allowed(statement, run.first)
    if not (base := apart(context.assuming(reached), body_at(statement, run.first), by_knowledge)):
        return None
    step = discharge(discharge(step, before), later)
    return inducted(statement, {run.first: discharge(base, reached)}, time, step, [time - 1], context.follows)


def by_adaptedness(context: Context, goal: Term, level: int) -> Theorem | None:
    known = list(known_iterates(context))
    return by_knowledge(context.knowing(*known), goal, level) if known else None
