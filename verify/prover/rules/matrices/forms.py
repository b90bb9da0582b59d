"""Inequalities, from the quadratic forms that are nonnegative, at the vectors that the goal is made of.

A least eigenvalue in the goal is attained at some unit vector, which joins those vectors. So `psd`, `opnorm` and the
bounds on eigenvalues all come down to inequalities between a few numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, product
from typing import NamedTuple

from verify.kernel.algebra import allowed
from verify.kernel.arithmetic import evident
from verify.kernel.binders import choose, release
from verify.kernel.networks import network, relabelled
from verify.kernel.theorems import Theorem, explained, instantiate, tautology
from verify.language.logic import body_at, comparison, conj, conjuncts, disj, eq, implies, le, lt, member
from verify.language.matrices import spans
from verify.language.terms import (
    INT,
    REAL,
    TRUE,
    ZERO,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    substitute,
    subterms,
)
from verify.prover.context import Context, parts
from verify.prover.indices import lookup, operators, outer_parts, sums_in
from verify.prover.inference import as_binder, consequence, detached, needed, nonnegative_sum, specialised
from verify.prover.rules.matrices.determinants import equalities, signs
from verify.prover.rules.matrices.graphs import as_term, canonical_order, components
from verify.prover.rules.matrices.identities import (
    by_identity,
    calls,
    law_at,
    reducer_for,
    scalars_of,
)
from verify.prover.rules.matrices.reduction import Reducer
from verify.prover.schemas import by_schema
from verify.prover.strategy import Method

PRIMITIVES = ("det", "inv", "rayleigh_min", "matrix_power")
MOST_VECTORS, MOST_PAIRED = 10, 6
PLACE = Var("place", INT)  # the index of a vector's entry
_SHIFT = Var("shift")


class Vector(NamedTuple):
    span: Term
    entry: Term

    @property
    def term(self) -> Term:
        return Bind("seq", PLACE, self.span, TRUE, self.entry)


class MatrixForm(NamedTuple):
    span: Term | None  # of the vectors that it takes; None for any
    at: Callable[[Vector], Theorem]  # that it is nonnegative there


def by_matrices(context: Context, goal: Term, level: int) -> Theorem | None:
    return by_identity(context, goal, level) or by_forms(context, goal, level)


def on_matrices(method: Method) -> Method:
    """The method, kept to goals about matrices that are already taken apart."""

    def kept(context: Context, goal: Term, level: int) -> Theorem | None:
        is_compound = isinstance(goal, Bind) or is_call(goal, "and", "implies", "in")
        return None if is_compound or not _is_about_matrices(context, goal) else method(context, goal, level)

    return kept


def _is_about_matrices(context: Context, goal: Term) -> bool:
    normal = context.normal(goal)
    if operators(normal).intersection(PRIMITIVES) or (
        "index" in operators(normal) and context.operators.intersection(PRIMITIVES)
    ):
        return True
    stated = [fact for fact in context.formulas if "index" in operators(normal)]
    return any(_is_product(total) for total in subterms(normal, *stated) if isinstance(total, Bind))


def _is_product(total: Bind) -> bool:
    """Whether it sums over a row or a column of a matrix, or over a matrix's worth of indices."""
    if total.op != "sum" or not is_call(total.domain, "range"):
        return False
    inside = list(subterms(total.body))
    return any(total.var in lookup(part)[1][-2:] and len(lookup(part)[1]) > 1 for part in inside) or any(
        isinstance(part, Bind) and part.op == "sum" and total.var in part.body.free for part in inside
    )


def by_forms(context: Context, goal: Term, level: int) -> Theorem | None:
    """The cheaper kinds of fact come first."""
    normal = context.normal(goal)
    reducer, facts = reducer_for(context, goal)
    reduced = reducer.normal(goal)

    def from_(lemmas: Iterable[list[Theorem]], share: float) -> Theorem | None:
        for some in lemmas:
            with context.trying(share):
                if theorem := scalars_of(context, reducer, facts + some).prove(reduced, level):
                    return explained(reducer.restored(goal, theorem), "by matrix algebra")
        return None

    if reduced is TRUE:
        return explained(reducer.restored(goal, tautology(TRUE)), "by matrix algebra")
    facts = [*facts, *equalities(context, goal)]
    facts += filter(None, map(_of_squares, sums_in(*(reducer.plain.normal(each.conclusion) for each in facts), normal)))
    if theorem := scalars_of(context, reducer, facts).deduce(reduced, [], 0):
        return explained(reducer.restored(goal, theorem), "by matrix algebra")
    facts += signs(context, goal, by_forms)
    extremes = calls("rayleigh_min", normal)
    if not extremes:
        return from_(_instances(context, reducer, goal, facts, []), 0.6)
    if sums_in(reduced) and (theorem := from_(islice(_instances(context, reducer, goal, facts, []), 1), 0.25)):
        return theorem
    witnesses = [_witness(context, least.args[0]) for least in extremes]
    chosen = [part for witness in witnesses for part in parts(witness.property)]
    facts += chosen
    if theorem := from_(_instances(context, reducer, goal, facts, chosen), 0.6):
        for witness in reversed(witnesses):
            theorem = release(theorem, witness.existence, witness.vector)
        return explained(theorem, "at an extreme eigenvector")
    return None


class WitnessVector(NamedTuple):
    existence: Bind
    vector: Var
    property: Theorem


def _witness(context: Context, matrix: Term) -> WitnessVector:
    rule = law_at("rayleigh_attained", matrix)
    some = as_binder(consequence(rule))
    vector = context.fresh(some.var)
    return WitnessVector(some, vector, tautology(body_at(some, vector), rule, choose(some, vector)))


def _instances(
    context: Context, reducer: Reducer, goal: Term, facts: Sequence[Theorem], chosen: Sequence[Theorem]
) -> Iterator[list[Theorem]]:
    """Ever more lemmas: each form at each vector, and then the inequality of Cauchy and Schwarz for each pair."""
    formulas = [fact.conclusion for fact in facts if not isinstance(context.normal(fact.conclusion), Bind)]
    wanted = [goal, *(fact.conclusion for fact in chosen)]
    reducer.meet(*wanted, *formulas)
    at_hand = set(sums_in(*map(reducer.normal, (*wanted, *formulas))))
    totals = sums_in(*map(reducer.normal, wanted), *map(reducer.plain.normal, wanted), *map(reducer.normal, formulas))
    vectors = list(dict.fromkeys(vector for total in totals for vector in _halves(reducer, total)))[:MOST_VECTORS]
    forms = [MatrixForm(None, _squared_norm), *_stated_forms(context, goal, facts), *_assumed_forms(context)]
    units = _units(reducer.normal(goal), forms)
    vectors, entries = units + vectors, _symmetric_entries(context, reducer, goal) if units else []
    singles = [form.at(vector) for form in forms for vector in vectors if form.span in (None, vector.span)]
    signed = [] if is_call(goal, "eq") else sums_in(*map(reducer.normal, wanted))
    singles += filter(None, (_term_by_term(context, reducer, total) for total in signed))
    singles += [form.at(vector) for form in forms for vector in _written(goal) if form.span in (None, vector.span)]
    reducer.meet(*(single.conclusion for single in singles))

    def news(lemma: Theorem) -> set[Bind]:
        return set(sums_in(reducer.normal(lemma.conclusion))) - at_hand

    def is_relevant(lemma: Theorem) -> bool:
        return len(news(lemma)) < len(sums_in(reducer.normal(lemma.conclusion)))

    near = list(filter(is_relevant, singles))
    at_hand.update(*map(news, near))
    lemmas = entries + [single for single in singles if not news(single)]
    yield lemmas
    pairs = [(a, b) for a, b in combinations(vectors[:MOST_PAIRED], 2) if a.span is b.span]
    lines = [
        form.at(Vector(a.span, a.entry + _SHIFT * b.entry))
        for form in forms
        for a, b in pairs
        if form.span in (None, a.span)
    ]
    reducer.meet(*(line.conclusion for line in lines))
    closed = [line for line in lines if not news(line)]
    for some in (closed, [line for line in lines if len(news(line)) <= 1 and is_relevant(line)]):
        if found := list(filter(None, (_discriminant(reducer, line) for line in some))):
            at_hand.update(*map(news, some))
            yield entries + [single for single in singles if not news(single)] + found


def _halves(reducer: Reducer, total: Term) -> Iterator[Vector]:
    """The vectors that are left where one index of a network is cut, the shortest first."""
    own = network(total)
    own = relabelled(own, canonical_order(own, reducer.symmetries), reducer.symmetries)
    found = []
    for index, span in own.ranges.items():
        others = [other for other in own.ranges if other is not index]
        groups = components(own.factors, others)
        for group in groups if len(groups) == 2 else ():
            inner = {other: own.ranges[other] for other in others if any(other in factor.free for factor in group)}
            found.append(_vector(reducer, span, substitute(as_term(inner, group), {index: PLACE})))
    return iter(sorted(found, key=lambda vector: vector.entry.order))


def _vector(reducer: Reducer, span: Term, entry: Term) -> Vector:
    """In one spelling. A mark stands in for the index while the network is put in order."""
    mark = app("index", Var("mark", Bind("seq", PLACE, span, TRUE, PLACE).value_sort), PLACE)
    own = network(Bind("sum", PLACE, span, TRUE, mark * entry))
    ranges, factors = relabelled(own, canonical_order(own, reducer.symmetries), reducer.symmetries)
    (marked,) = (factor for factor in factors if lookup(factor)[0] is mark.args[0])
    inner = {index: each for index, each in ranges.items() if index is not marked.parts[1]}
    term = as_term(inner, [factor for factor in factors if factor is not marked])
    return Vector(span, reducer.plain.normal(substitute(term, {marked.parts[1]: PLACE})))


def _entries(goal: Term) -> list[Term]:
    return [part for part in outer_parts(goal) if len(lookup(part)[1]) > 1]


def _units(goal: Term, forms: Sequence[MatrixForm]) -> list[Vector]:
    """The basis vectors that pick out the entries which the goal names."""
    places = dict.fromkeys(place for entry in _entries(goal) for place in lookup(entry)[1][-2:])
    ranges = dict.fromkeys(form.span for form in forms if form.span)
    return [Vector(span, app("if", eq(PLACE, place), 1, 0)) for span in ranges for place in places]


def _symmetric_entries(context: Context, reducer: Reducer, goal: Term) -> list[Theorem]:
    found = []
    for entry, ((matrix, span), theorem) in product(_entries(goal), reducer.symmetries.items()):
        insides = [context.deduce(member(place, span)) for place in lookup(entry)[1][-2:]]
        if entry.parts[0].parts[0] is matrix and all(insides):
            for place, inside in zip(lookup(entry)[1][-2:], insides):
                theorem = specialised(theorem, place, inside)
            found.append(theorem)
    return found


def _written(goal: Term) -> list[Vector]:
    """The sums and differences of vectors that the goal writes as factors under a sum."""
    found = []
    for total in sums_in(goal):
        for factor in total.body.parts if is_call(total.body, "mul", "pow") else ():
            if is_call(factor, "add", "sub") and is_call(total.domain, "range"):
                found.append(Vector(total.domain, substitute(factor, {total.var: PLACE})))
    return list(dict.fromkeys(found))


def _squared_norm(vector: Vector) -> Theorem:
    return needed(_of_squares(Bind("sum", PLACE, vector.span, TRUE, vector.entry**2)))


def _stated_forms(context: Context, goal: Term, facts: Sequence[Theorem]) -> Iterator[MatrixForm]:
    """Each matrix less its least eigenvalue times the identity; and the matrix itself, if it is semidefinite."""
    scalar = [fact for fact in facts if "rayleigh_min" in operators(fact.conclusion)]
    for least in calls(
        "rayleigh_min", *(context.normal(each) for each in (goal, *(fact.conclusion for fact in scalar)))
    ):
        (matrix,) = least.args
        span = spans(matrix)[0]
        stated = [context.normalised(fact) for fact in scalar if fact in context.facts or not sums_in(fact.conclusion)]
        nonnegative = context.deduce(le(0, least), law_at("rayleigh_empty", matrix), *stated)
        yield MatrixForm(span, partial(_rayleigh, matrix))
        if nonnegative:
            yield MatrixForm(span, partial(_semidefinite, context, matrix, nonnegative))


def _assumed_forms(context: Context) -> Iterator[MatrixForm]:
    """The comparisons that are known of every vector."""

    def at(fact: Theorem, vector: Vector) -> Theorem:
        inside = needed(context.deduce(allowed(as_binder(fact.conclusion), vector.term)))
        return parts(specialised(fact, vector.term, inside))[-1]

    for fact in context.facts:
        if is_binder(every := fact.conclusion, "all") and every.var.sort == Sort("seq", item=REAL):
            sums = (total for total in subterms(every.body) if is_binder(total, "sum"))
            totals = [total for total in sums if app("index", every.var, total.var) in subterms(total.body)]
            if totals and comparison(conjuncts(every.body)[-1]):
                yield MatrixForm(context.normal(totals[0].domain), partial(at, fact))


def _rayleigh(matrix: Term, vector: Vector) -> Theorem:
    return detached(law_at("rayleigh_bound", matrix, x=vector.term))


def _semidefinite(context: Context, matrix: Term, nonnegative: Theorem, vector: Vector) -> Theorem:
    bound = _rayleigh(matrix, vector)
    (least, length), value = bound.conclusion.parts[0].parts, bound.conclusion.parts[1]
    rule = by_schema(lambda r, n, q: implies(conj(le(0, r), le(0, n), le(r * n, q)), le(0, q)), least, length, value)
    return detached(rule, context.restated(le(0, least), nonnegative), needed(_of_squares(length)), bound)


def _of_squares(total: Term) -> Theorem | None:
    """That a sum of squares, or of such sums, is nonnegative."""
    if is_call(total, "pow") and total.args[1] is Num(2):
        return by_schema(lambda a: le(0, a**2), total.args[0])
    if not is_binder(total, "sum"):
        return None
    var = fresh(PLACE, total.free)
    theorem = _of_squares(body_at(total, var))
    return theorem and nonnegative_sum(total, var, theorem)


def _term_by_term(context: Context, reducer: Reducer, total: Term) -> Theorem | None:
    """That a network is nonnegative term by term, along an index that more than two factors share."""
    own = network(total)
    for index, span in own.ranges.items():
        if sum(index in each.free for each in own.factors) > 2:
            spelt = as_binder(as_term({index: span, **own.ranges}, own.factors))
            inner, var = context.inside(spelt)
            with context.trying(0.4):
                if theorem := inner.prove(le(0, body_at(spelt, var)), 1):
                    rule = by_schema(lambda a, b: implies(conj(eq(a, b), le(0, b)), le(0, a)), total, spelt)
                    return detached(rule, reducer.equal(total, spelt), nonnegative_sum(spelt, var, theorem))
            return None
    return None


def _no_real_root(p: Term, q: Term, r: Term) -> Term:
    at = [p + t * q + t**2 * r for t in (-q / (2 * r), -(p + 1) / q)]
    return implies(conj(*(le(0, each) for each in at)), disj(lt(r, 0), le(q**2, 4 * p * r)))


def _discriminant(reducer: Reducer, line: Theorem) -> Theorem | None:
    """From a form that is nonnegative all along a line."""
    _, small, large = comparison(line.conclusion) or ("", ZERO, ZERO)
    at = [reducer.algebra.normal(substitute(large - small, {_SHIFT: app("add", 0, value)})) for value in (0, 1, -1)]
    p, q, r = (reducer.algebra.normal(each) for each in (at[0], (at[1] - at[2]) / 2, (at[1] + at[2]) / 2 - at[0]))
    if not (general := evident(reducer.algebra, le(0, p + _SHIFT * q + _SHIFT**2 * r), [line])):
        return None
    rule = by_schema(_no_real_root, p, q, r)
    return detached(rule, *(instantiate(general, {_SHIFT: t}) for t in (-q / (2 * r), -(p + 1) / q)))
