"""One form for each network, modulo symmetric matrices and equations between arrays, such as `A @ inv(A) == I`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verify.kernel.algebra import Algebra
from verify.kernel.arithmetic import normal_form
from verify.kernel.networks import (
    Network,
    Symmetry,
    array_equation,
    is_symmetric,
    network,
    rearranged,
    relabelled,
    weighted,
)
from verify.kernel.polynomials import Poly, monomial
from verify.kernel.signs import NONZERO
from verify.kernel.theorems import Theorem, tautology
from verify.language.logic import conj, eq, forall, implies
from verify.language.terms import INT, Term, Var, app, is_call, substitute, subterms
from verify.prover import sign_oracle
from verify.prover.context import Context
from verify.prover.indices import is_opaque, outer_parts, sums_in
from verify.prover.inference import consequence, detached
from verify.prover.rules.matrices.graphs import Vertex, as_term, canonical_order, components, embeddings, nodes
from verify.prover.schemas import by_schema

MOST_INDICES = 12
MOST_STEPS = 400  # networks that one reducer looks at


class Rewriting(NamedTuple):
    """An equation between arrays, to be used against one of its terms."""

    equation: Theorem
    outer: dict[Var, Term]  # its indices, with their ranges
    lead: Term
    coefficient: Term
    pattern: list[Vertex]


def scalar_context(context: Context) -> Context:
    """The context whose rules are those for reals."""
    return context if context.scalar_level is None else context.abstraction.context


class Reducer:
    def __init__(self, context: Context, equations: Iterable[Theorem], symmetries: Mapping[Symmetry, Theorem]) -> None:
        outer = scalar_context(context)

        def sign(atom: Term) -> Theorem | None:
            if any(map(is_opaque, outer_parts(atom))):
                return None
            return outer.recall((Reducer, atom), lambda: sign_oracle.find(outer, atom))

        self.plain = outer.recall(Reducer, lambda: Algebra(sign, outer.algebra))  # it rewrites no network
        self.algebra = Algebra(sign, self.plain)
        self.symmetries = symmetries
        self._rewritings = list(filter(None, map(self._oriented, equations)))
        self._successors: dict[Term, list[Term]] = {}
        self._pending: list[Theorem] = []

    def meet(self, *terms: Term) -> None:
        """From now on, `algebra` reduces the networks of these terms."""
        for total in sums_in(*map(self.plain.normal, terms)):
            self._reduce(total)
        while self._pending:
            self.algebra.rewrite(self._pending.pop())

    def normal(self, term: Term) -> Term:
        self.meet(term)
        return self.algebra.normal(term)

    def reduced(self, theorem: Theorem) -> Theorem:
        formula = theorem.conclusion
        return tautology(self.normal(formula), theorem, normal_form(self.algebra, formula))

    def restored(self, goal: Term, theorem: Theorem) -> Theorem:
        """The goal, from its reduced form."""
        return tautology(goal, theorem, normal_form(self.algebra, goal))

    def equal(self, a: Term, b: Term) -> Theorem:
        """That two spellings of one network are equal."""
        own = network(a)
        used = [key for key in self.symmetries if any(is_symmetric(each, own.ranges, [key]) for each in own.factors)]
        orders = tuple(canonical_order(network(term), used) for term in (a, b))
        return detached(rearranged(a, b, orders, tuple(used)), *(self.symmetries[key] for key in used))

    def _reduce(self, total: Term) -> None:
        if total in self._successors or len(self._successors) > MOST_STEPS:
            return
        self._successors[total] = []
        if step := self._step(total):
            tidy = normal_form(self.plain, step.conclusion.parts[1])  # as it stands, it may name the network again
            chain = by_schema(
                lambda a, b, c: implies(conj(eq(a, b), eq(b, c)), eq(a, c)), total, *tidy.conclusion.parts
            )
            step, successors = detached(chain, step, tidy), sums_in(tidy.conclusion.parts[1])
            for successor in successors:
                self._reduce(successor)
            if not self._leads_to(list(successors), total):
                self._successors[total] = list(successors)
                self._pending.append(step)

    def _leads_to(self, pending: list[Term], total: Term) -> bool:
        seen = set()
        while pending:
            if (current := pending.pop()) not in seen:
                seen.add(current)
                pending += self._successors.get(current, ())
        return total in seen

    def _step(self, total: Term) -> Theorem | None:
        own = network(total)
        if own.factors == (total,) or len(own.ranges) > MOST_INDICES:
            return None
        graph = nodes(own, self.symmetries)
        for rewriting in self._rewritings:
            for images, covered in embeddings(rewriting.pattern, graph, {}):
                if weight := _weight(own, rewriting, images, covered):
                    return self._rewritten(total, rewriting, weight)
        standard = as_term(*relabelled(own, canonical_order(own, self.symmetries), self.symmetries))
        return None if self.plain.normal(standard) is total else self.equal(total, standard)

    def _rewritten(self, total: Term, rewriting: Rewriting, weight: Term) -> Theorem:
        same = self.equal(total, spelt := as_term(rewriting.outer, [weight, rewriting.lead]))
        vanishes = weighted(rewriting.equation.conclusion, weight)
        gap, scale = consequence(vanishes).parts[0], 1 / rewriting.coefficient
        rule = by_schema(
            lambda a, b, z, k: implies(conj(eq(a, b), eq(z, 0)), eq(a, b - z * k)), total, spelt, gap, scale
        )
        return detached(rule, same, vanishes, rewriting.equation)

    def _oriented(self, fact: Theorem) -> Rewriting | None:
        """The lead is an array that the equation defines, or else its longest product."""
        if not (found := array_equation(fact.conclusion)):
            return None
        names = {binder.var: Var(f"outer {place}", INT) for place, binder in enumerate(found[0])}
        outer = {names[binder.var]: self.plain.normal(binder.domain) for binder in found[0]}
        renamed: Term = eq(substitute(found[1], names), 0)
        coefficients: dict[Term, Poly] = {}
        for powers, number in self.plain.value(renamed.parts[0]).terms.items():
            inside = Poly.of(monomial(power for power in powers if not power[0].free.isdisjoint(outer))).term
            rest = Poly([(monomial(power for power in powers if power[0].free.isdisjoint(outer)), number)])
            coefficients[inside] = coefficients.get(inside, Poly()) + rest
        left = self.plain.normal(renamed.parts[0].parts[0])
        lead = max(coefficients, key=lambda term: _rank(term, outer, coefficients, left), default=None)
        if lead is None or not lead.free >= outer.keys() or _is_transposition(coefficients):
            return None
        if not self.plain.sign_of(coefficients[lead]) <= NONZERO:
            return None
        for index, span in reversed(outer.items()):
            renamed = forall(index, span, renamed)
        equation = tautology(renamed, fact, *(normal_form(self.plain, each) for each in (renamed, fact.conclusion)))
        return Rewriting(equation, outer, lead, coefficients[lead].term, nodes(network(lead), (), outer))


def _rank(term: Term, outer: Mapping[Var, Term], terms: Iterable[Term], left: Term) -> tuple[object, ...]:
    own, array = network(term), term
    while is_call(array, "index") and array.args[1] in outer:
        array = array.args[0]
    is_entry = array is not term and array.free.isdisjoint(outer)
    is_defined = is_entry and array not in subterms(*(other for other in terms if other is not term))
    is_chain = bool(own.ranges) and len(components(own.factors, own.ranges)) == 1
    return is_defined, is_defined and term is left, is_chain, len(own.factors), term.order


def _is_transposition(terms: Iterable[Term]) -> bool:
    """Whether the equation only says that some matrix is symmetric."""
    swap = {Var("outer 0", INT): Var("outer 1", INT), Var("outer 1", INT): Var("outer 0", INT)}
    return all(substitute(term, swap) in terms and substitute(term, swap) is not term for term in terms)


def _weight(own: Network, rewriting: Rewriting, images: Mapping[Var, Var], covered: Iterable[int]) -> Term | None:
    """What multiplies the lead in the network, if the lead's own sums are all of those over their indices."""
    inner = network(rewriting.lead).ranges
    consumed = {images.get(index) for index in inner}
    rest = [factor for place, factor in enumerate(own.factors) if place not in covered]
    outside = {images[index] for index in rewriting.outer}.union(*(factor.free for factor in rest))
    if None in consumed or len(consumed) < len(inner) or not consumed.isdisjoint(outside):
        return None
    if any(own.ranges[images[index]] is not span for index, span in {**inner, **rewriting.outer}.items()):
        return None
    names: dict[Var, Var] = {}
    for index in rewriting.outer:
        if (first := names.setdefault(images[index], index)) is not index:
            rest.append(app("if", eq(first, index), 1, 0))
    others = {index: span for index, span in own.ranges.items() if index not in consumed and index not in names}
    return substitute(as_term(others, rest), names)
