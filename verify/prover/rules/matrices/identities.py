"""Equations between vectors or matrices, and what a context knows of its arrays: inverses, symmetries, equations."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from verify.kernel.algebra import allowed
from verify.kernel.arithmetic import evident
from verify.kernel.certificates import canonical
from verify.kernel.lowering import plain
from verify.kernel.matrices import matrix_law
from verify.kernel.networks import (
    Symmetry,
    arbitrary_weight,
    array_equation,
    by_all_weights,
    symmetry,
    weighted,
    weighted_gap,
)
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, explained, tautology
from verify.language.logic import conjuncts, eq, forall, member, ne
from verify.language.matrices import spans, unit_matrix
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, app, is_binder, is_call, substitute, subterms
from verify.prover.abstraction import Abstraction, Scalars
from verify.prover.context import Context, parts
from verify.prover.elimination import linear_in
from verify.prover.indices import lookup, patterns, places
from verify.prover.inference import apart, as_binder, detached, generalised, premise, specialised
from verify.prover.rules.matrices.reduction import Reducer, scalar_context

MOST_INSTANCES = 4  # of one fact about a sequence of arrays


def inherited(context: Context, key: Hashable, prove: Callable[[], Theorem | None]) -> Theorem | None:
    """A theorem that is sought once in a context, and not at all where an outer one has it."""
    outer: Context | None = context
    while outer:
        if theorem := outer.recall(inherited, dict[Hashable, Theorem | None]).get(key):
            return theorem
        outer = outer.parent
    kept = context.recall(inherited, dict[Hashable, Theorem | None])
    if key not in kept:
        kept[key] = None  # seeking it may come round to it
        with context.trying(0.7):
            kept[key] = prove()
    return kept[key]


def law_at(name: str, matrix: Term, **others: Term) -> Theorem:
    low, high = spans(matrix)[0].parts
    if low is not ONE:
        raise Refused("the laws of matrices count from 1")
    return matrix_law(name, {"d": high, "A": matrix, **others})


def applied(context: Context, rule: Theorem, *reasons: Theorem) -> Theorem:
    """The consequence of a law, from theorems that are its hypotheses but for their spelling."""
    spellings = [*conjuncts(premise(rule)), *(reason.conclusion for reason in reasons)]
    return detached(rule, *reasons, *map(context.equivalence, spellings))


def calls(op: str, *terms: Term) -> list[App]:
    """Those that name no variable that the terms bind, the smallest first."""
    free = frozenset[Var]().union(*(term.free for term in terms))
    found = (part for part in subterms(*terms) if is_call(part, op) and part.free <= free)
    return sorted(found, key=lambda part: part.order)


def facts_for(context: Context, goal: Term) -> list[Theorem]:
    """The facts, with those about each array of a sequence taken at the arrays that the goal names."""
    found, at_hand = list(context.facts), places(context.normal(goal))
    for fact in context.facts:
        if is_binder(every := fact.conclusion, "all") and _is_about_arrays(every):
            values = [
                context.normal(place.at - (pattern.at - every.var))
                for pattern in patterns(every)
                for place in at_hand
                if place.slot == pattern.slot and every.var not in context.normal(pattern.at - every.var).free
            ]
            for value in list(dict.fromkeys(values))[:MOST_INSTANCES]:
                if inside := context.deduce(allowed(every, value)):
                    found += parts(specialised(fact, value, inside))
    found += filter(None, map(partial(_row_equations, context), context.facts))
    return found + list(_steps_of_powers(context, goal))


def _row_equations(context: Context, fact: Theorem) -> Theorem | None:
    """From `all(... and a[i] == b[i])`, as for rows that lie in the simplex, the equation alone."""
    every = fact.conclusion
    if not is_binder(every, "all") or not is_call(every.body, "and") or not is_call(conjuncts(every.body)[-1], "eq"):
        return None
    equation = forall(every.var, every.domain, conjuncts(every.body)[-1], every.condition)
    if not array_equation(equation):
        return None
    i = context.recall((_row_equations, fact), lambda: context.fresh(every.var))
    return context.recall(
        (equation, fact), lambda: generalised(parts(specialised(fact, i))[-1], as_binder(equation), i)
    )


def _steps_of_powers(context: Context, goal: Term) -> Iterator[Theorem]:
    """What each power is if its exponent is 0, or is one more than that of another power at hand."""
    powers = calls("matrix_power", *map(context.normal, (goal, *context.formulas)))
    for matrix, exponent in (power.args for power in powers):
        k = app("add", exponent, 0)  # at a plain number, the law's powers would be multiplied out
        rule, is_first = law_at("power", matrix, k=k), context.deduce(eq(k, 0))
        is_followed = context.normal(app("matrix_power", matrix, exponent + 1)) in powers
        if (is_first or is_followed) and (reason := context.deduce(premise(rule))):
            step, start = parts(detached(rule, reason))
            yield from [step] if is_followed else []
            yield from [detached(start, is_first)] if is_first else []


def _is_about_arrays(every: Bind) -> bool:
    """Whether its variable picks a whole vector or matrix out of a sequence."""
    picked = (part for part in subterms(every.body) if is_call(part, "index") and every.var in part.args[1].free)
    return all(part.value_sort.kind == "seq" for part in picked)


def reducer_for(context: Context, goal: Term) -> tuple[Reducer, list[Theorem]]:
    """With the facts that are not equations between arrays."""
    facts = facts_for(context, goal)
    equations = [fact for fact in facts if array_equation(fact.conclusion)]
    stated = list(equations)
    symmetries = dict(_stated_symmetries(context, equations))
    for inverse in calls("inv", *(context.normal(each) for each in (goal, *(fact.conclusion for fact in facts)))):
        (matrix,) = inverse.args
        if regular := invertible(context, matrix):
            both = context.recall(
                (reducer_for, inverse, *stated), partial(_inverse_laws, context, inverse, regular, stated)
            )
            equations, facts = both + equations, facts + both
            if own := symmetric(context, matrix):
                theorem = applied(context, law_at("inverse_symmetric", matrix), regular, own)
                key = canonical(inverse), spans(matrix)[0]
                symmetries[key] = context.restated(symmetry(*key), theorem)
                facts.append(theorem)
    known = (Reducer, *equations, *symmetries)
    return context.recall(known, lambda: Reducer(context, equations, symmetries)), facts


def _inverse_laws(context: Context, inverse: App, regular: Theorem, equations: Sequence[Theorem]) -> list[Theorem]:
    """Both products with the inverse. Where an equation says what the matrix is, also with that written in."""
    laws, found = parts(applied(context, law_at("inverse", inverse.args[0]), regular)), []
    for fact in equations:
        binders, gap = array_equation(fact.conclusion) or ([], ONE)
        named, meant = (as_array(binders, side) for side in gap.parts)
        if context.normal(named) is inverse.args[0] and not _is_symmetry(binders, gap):
            reducer, unit = Reducer(context, [fact], {}), unit_matrix(binders[0].domain)
            for law, factors in zip(laws, ((meant, inverse), (inverse, meant))):
                equation = plain(app("equal_entries", app("matmul", *factors), unit))
                weight = arbitrary_weight(equation)[1]
                goal = eq(weighted_gap(equation, weight), 0)
                known = detached(weighted(law.conclusion, arbitrary_weight(law.conclusion)[1]), law)
                reducer.meet(goal, known.conclusion)
                if theorem := evident(reducer.algebra, goal, [known]):
                    found.append(by_all_weights(equation, theorem))
    return laws + found


def _is_symmetry(binders: Sequence[Bind], gap: Term) -> bool:
    i, j = (binder.var for binder in binders)
    return substitute(gap.parts[0], {i: j, j: i}) is gap.parts[1]


def as_array(binders: Sequence[Bind], entry: Term) -> Term:
    for binder in reversed(binders):
        entry = Bind("seq", binder.var, binder.domain, TRUE, entry)
    return entry


def _stated_symmetries(context: Context, equations: Sequence[Theorem]) -> Iterator[tuple[Symmetry, Theorem]]:
    """Of the matrices that are symmetric by the equations, entry by entry: as B is, if A and B - A are."""
    squares = [fact for fact in equations if _square_range(fact.conclusion)]
    for fact in squares:
        every = fact.conclusion
        assert isinstance(every, Bind) and isinstance(every.body, Bind)
        i, j = every.var, every.body.var
        entries = [part for part in subterms(every.body.body) if lookup(part)[1][-2:] == (j, i)]
        for matrix in (entry.parts[0].parts[0] for entry in entries):
            key = canonical(context.normal(matrix)), context.normal(every.domain)
            if matrix.free <= every.free and (theorem := _symmetric_by(context, symmetry(*key), squares)):
                yield key, theorem


def _square_range(equation: Term) -> Term | None:
    binders, _ = array_equation(equation) or ([], None)
    return binders[0].domain if len(binders) == 2 and binders[0].domain is binders[1].domain else None


def _symmetric_by(context: Context, goal: Term, equations: Sequence[Theorem]) -> Theorem | None:
    def at_entry(inner: Context, entry: Term) -> Theorem | None:
        *_, i, j = lookup(entry.parts[0])[1]
        known = []
        for fact in equations:
            if context.normal(fact.conclusion.parts[0]) is goal.parts[0]:
                row = specialised(fact, i, inner.deduce(member(i, fact.conclusion.parts[0])))
                known.append(specialised(row, j, inner.deduce(member(j, fact.conclusion.parts[0]))))
        return inner.deduce(entry, *known)

    return inherited(context, goal, lambda: evident(context.algebra, goal, equations) or apart(context, goal, at_entry))


def invertible(context: Context, matrix: Term) -> Theorem | None:
    goal = ne(app("det", matrix), 0)
    return inherited(context, goal, lambda: evident(context.algebra, goal, context.facts) or context.prove(goal, 1))


def symmetric(context: Context, matrix: Term) -> Theorem | None:
    return same_arrays(context, conjuncts(premise(law_at("inverse_symmetric", matrix)))[-1])


def scalars_of(context: Context, reducer: Reducer, facts: Sequence[Theorem]) -> Scalars:
    """The reduced facts that the rules for reals can use."""
    plain = [fact for fact in facts if not isinstance(reducer.plain.normal(fact.conclusion), Bind)]
    reducer.meet(*(fact.conclusion for fact in plain))
    outer = scalar_context(context)
    abstraction = outer.recall(scalars_of, lambda: Abstraction(outer))
    return Scalars(abstraction, [part for fact in plain for part in parts(reducer.reduced(fact))])


def same_arrays(context: Context, equation: Term, cancellations: int = 0) -> Theorem | None:
    """An equation between arrays holds if the gap between its sides vanishes against an arbitrary array."""

    def prove() -> Theorem | None:
        if theorem := evident(context.algebra, equation, context.facts):
            return theorem
        array, weight = arbitrary_weight(equation)
        goal = eq(weighted_gap(equation, weight), 0)
        reducer, facts = reducer_for(context, goal)
        reduced = reducer.normal(goal)
        theorem = tautology(TRUE) if reduced is TRUE else None
        if not theorem and _may_cancel(reducer, reduced, array):
            theorem = scalars_of(context, reducer, facts).deduce(reduced, [], 1)
        if theorem:
            return by_all_weights(equation, reducer.restored(goal, theorem))
        return _by_cancelling(context, equation, cancellations) if cancellations else None

    return inherited(context, (equation, cancellations), prove)


def _may_cancel(reducer: Reducer, equation: Term, array: Var) -> bool:
    """Not if some network of the arbitrary array has a plain number for its coefficient."""
    gap = reducer.algebra.value(equation.parts[1]) if is_call(equation, "eq") else Poly()
    lines = (linear_in(gap, atom) for atom in gap.atoms if array in atom.free)
    return not any(line and line[0].number is not None for line in lines)


def _by_cancelling(context: Context, equation: Term, cancellations: int) -> Theorem | None:
    """Multiply the gap by a matrix whose inverse stands at one end of it."""
    binders, gap = array_equation(equation) or ([], ONE)
    array = as_array(binders, gap)
    ends = [binder.domain.parts[1] for binder in binders]
    entries = [part for part in subterms(context.normal(gap)) if is_call(lookup(part)[0], "inv")]
    for entry in sorted(entries, key=lambda part: -part.size):
        inverse, at = lookup(entry)
        (matrix,), rule = inverse.parts, None
        if len(at) < 2 or not inverse.free <= equation.free or not (regular := invertible(context, matrix)):
            continue
        if len(binders) == 1 and at[0] is binders[0].var:
            rule = law_at("cancel_vector", matrix, x=array)
        elif len(binders) == 2 and at[0] is binders[0].var:
            rule = law_at("cancel_left", matrix, n=ends[1], G=array)
        elif len(binders) == 2 and at[1] is binders[1].var:
            rule = law_at("cancel_right", matrix, n=ends[0], H=array)
        if rule:
            product = conjuncts(premise(rule))[-1]
            if theorem := same_arrays(context, product, cancellations - 1):
                return context.restated(equation, applied(context, rule, regular, theorem))
    return None


def by_identity(context: Context, goal: Term, level: int) -> Theorem | None:
    """For an equation at an arbitrary entry, as a goal between arrays is once it is taken apart."""
    if not is_call(goal, "eq") or not (indices := _arbitrary_indices(context, goal)):
        return None
    equation: Term = goal
    for inside in reversed(indices):
        index, span = inside.conclusion.parts
        assert isinstance(index, Var)
        equation = forall(index, span, equation)
    if not (theorem := same_arrays(context, equation, cancellations=2)):
        return None
    for inside in indices:
        theorem = specialised(theorem, inside.conclusion.parts[0], inside)
    return explained(theorem, "by matrix algebra")


def _arbitrary_indices(context: Context, goal: Term) -> list[Theorem]:
    """That each of the last two indices is in its range, for those that only pick entries."""
    normal, found = context.normal(goal), []
    fixed: list[Term] = [
        part for part in subterms(normal) if is_call(part, "range", "inv", "det", "rayleigh_min", "matrix_power")
    ]
    fixed += [index for part in subterms(normal) for index in lookup(part)[1] if index.parts]
    fixed += [index for part in subterms(normal) for index in lookup(part)[1][:-2]]
    for fact in context.facts:
        match fact.conclusion:
            case App("in", (Var() as index, App("range"))) if index in goal.free:
                if not any(index in part.free for part in fixed):
                    found.append(fact)
    return found[-2:]
