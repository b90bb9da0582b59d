"""Lemmas that relate the sums at hand, for a goal that is not linear in them: Cauchy-Schwarz, and plain comparisons.

They are picked on numbers, and only those that the goal turns out to need are proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, permutations
from typing import NamedTuple

from flint import fmpq

from verify.evaluate.values import fraction
from verify.kernel.polynomials import Monomial, Poly, monomial, raised
from verify.kernel.theorems import Theorem, discharge, explained, tautology
from verify.language.functions import sqrt
from verify.language.logic import body_at, conjuncts, le, negate
from verify.language.terms import FALSE, ONE, TRUE, Bind, Num, Term, Var, app, is_binder, is_call, substitute, subterms
from verify.prover.context import Context
from verify.prover.display import readable
from verify.prover.indices import quantifiers_in, sums_in
from verify.prover.inference import all_proved, first_proved
from verify.prover.matches import quotient
from verify.prover.rules import cauchy_schwarz
from verify.prover.rules.sequences.accounts import summing_line
from verify.prover.rules.sequences.ground import directly, ground
from verify.prover.rules.sequences.summation import as_summed, summed
from verify.prover.rules.sequences.telescopes import bodies_at

MOST_TERMS, MOST_LEMMAS = 12, 8


class Auxiliary(NamedTuple):
    statement: Term
    proof: Callable[[], Theorem | None]


def under_roots(context: Context, goal: Term, level: int) -> Theorem | None:
    """Norms call for Cauchy-Schwarz before anything else."""
    roots = [part for part in subterms(context.normal(goal)) if is_call(part, "sqrt") and sums_in(part)]
    return with_lemmas(context, goal, level) if roots else None


def with_lemmas(context: Context, goal: Term, level: int) -> Theorem | None:
    return context.recall((with_lemmas, goal, context.scalar_level), lambda: _with_lemmas(context, goal))


def _with_lemmas(context: Context, goal: Term) -> Theorem | None:
    denied, wanted = (
        (context.assuming(negate(goal)), FALSE) if quantifiers_in(context.normal(goal)) else (context, goal)
    )
    totals = sums_in(context.normal(goal), *(fact.conclusion for fact in ground(denied, wanted).facts))
    pools = [_Pool(denied, goal, like, totals) for like in list({total.domain: total for total in totals}.values())[:2]]
    plain = [lemma for pool in pools for lemma in islice(pool.comparisons(), 2 * MOST_LEMMAS)]
    theorem = using(denied, wanted, plain)
    if not theorem and (squares := [lemma for pool in pools for lemma in islice(pool.products(), MOST_LEMMAS)]):
        choices = [*([one] for one in squares[:3]), plain + squares[:1], plain + squares]
        theorem = first_proved(using(denied, wanted, lemmas) for lemmas in choices)
    return theorem and tautology(goal, discharge(theorem, negate(goal)))


def using(context: Context, goal: Term, lemmas: Sequence[Auxiliary]) -> Theorem | None:
    """The goal from the facts and some of the lemmas."""
    if not lemmas:
        return None
    with context.trying(0.5):
        theorem = directly(context.assuming(*(lemma.statement for lemma in lemmas)), goal)
        for lemma in lemmas:
            if theorem and lemma.statement in theorem.hypotheses:
                if not (proof := lemma.proof()):
                    return using(context, goal, [other for other in lemmas if other is not lemma])
                theorem = tautology(goal, proof, discharge(theorem, lemma.statement))
        return theorem
    return None


class _Pool:
    """The terms of the sums over one domain, as they are written and as the algebra splits them."""

    def __init__(self, context: Context, goal: Term, like: Bind, totals: Sequence[Bind]) -> None:
        self.context, self.domain, self.totals = context, like.domain, set(totals)
        self.wanted = set(sums_in(context.normal(goal)))
        self.inner, self.index = context.inside(like)
        known = frozenset[Var]().union(goal.free, *(fact.conclusion.free for fact in context.normal_facts))
        written = [part for part in subterms(goal, *context.formulas) if is_binder(part, "sum") and part.free <= known]
        bodies = (self._term(total) for total in (*written, *totals) if context.normal(total.domain) is self.domain)
        self.terms = [term for term in dict.fromkeys([*bodies, ONE]) if self._is_at_hand(term)][:MOST_TERMS]
        self.facts = ground(self.inner, *self.terms, self.index)
        self.squares = [term for term in self.terms if self.facts.plausible(le(0, term))]

    def _term(self, total: Bind) -> Term:
        body = body_at(total, self.index)
        return self.context.normal(app("if", substitute(total.condition, {total.var: self.index}), body, 0))

    def _total(self, term: Term) -> Bind:
        return Bind("sum", self.index, self.domain, TRUE, term)

    def _is_at_hand(self, term: Term) -> bool:
        return all(total in self.totals or total.body is ONE for total in self._sums(term))

    def _sums(self, term: Term) -> frozenset[Bind]:
        return frozenset(sums_in(self.context.normal(self._total(term))))

    def comparisons(self) -> Iterator[Auxiliary]:
        """The signs of the sums as written, the hypotheses summed with and without weights, and sums in order."""
        hypotheses = [stated for body in bodies_at(self.context, self.index) if (stated := self.context.gap(body))]
        claims = [le(0, term) for term in self.squares if len(self.context.algebra.value(term).terms) > 1]
        between = [("le", a * b) for (_, a), (_, b) in combinations(hypotheses, 2) if set(a.atoms) & set(b.atoms)]
        for op, gap in hypotheses + between:
            if len(gap.terms) < 2:
                continue
            for side in [gap.term, -gap.term] if op == "eq" else [gap.term]:
                claims.append(app("le" if op == "eq" else op, 0, side))
                claims += (le(0, weight * side) for weight in self.squares if weight is not ONE)
        claims += (le(0, b - a) for a, b in permutations(self.terms, 2) if self._sums(a) != self._sums(b))
        for claim in {self.context.normal(claim): claim for claim in claims}.values():
            if self._is_at_hand(claim.parts[1]) and self.facts.plausible(claim):
                termwise = claim.parts[1] in self.squares
                yield Auxiliary(
                    as_summed(claim, self.index, self.domain, termwise), partial(self._summed, claim, termwise)
                )

    def _summed(self, claim: Term, termwise: bool) -> Theorem | None:
        if not (each := directly(self.inner, claim)):
            return None
        theorem = summed(each, self.index, self.domain, termwise)
        return theorem if termwise else explained(theorem, summing_line(self.inner, claim, self.index, self.domain))

    def products(self) -> Iterator[Auxiliary]:
        """Cauchy-Schwarz, for terms with `h^2 <= f*g`. One of the three may be made up from the other two."""
        pairs = list(combinations(self.squares, 2))
        triples = [(f, g, h) for f, g in pairs for h in self._roots(f, g)]
        triples += [(f, g, h) for h in self.terms for f in self.squares for g in self._cofactor(f, h)]
        pairs += [(f, g) for f in self.squares for g in self._conjugate(f)]
        triples += [(f, g, h) for f, g in pairs for h in self.terms if h is not ONE]
        done: set[object] = set()
        for f, g, h in sorted(triples, key=lambda triple: -len(self.wanted & set().union(*map(self._sums, triple)))):
            key = frozenset(map(self._sums, (f, g, h)))
            new = len(key) == 3 and key not in done and self._is_at_hand(g) and self._is_at_hand(h)
            if new and self.facts.plausible(le(h * h, f * g)):
                done.add(key)
                statement = cauchy_schwarz.statement(*map(self._total, (f, g, h)))
                yield Auxiliary(statement, partial(self._cauchy_schwarz, f, g, h))

    def _cauchy_schwarz(self, *terms: Term) -> Theorem | None:
        known = all_proved(directly(self.inner, part) for part in conjuncts(cauchy_schwarz.premises(*terms)))
        if not known:
            return None
        add_up = partial(summed, var=self.index, domain=self.domain, termwise=False)
        theorem = cauchy_schwarz.proof(self.inner, terms, known, self._total, add_up)
        return explained(theorem, f"by Cauchy-Schwarz, {readable(conjuncts(theorem.conclusion)[2])}")

    def _factors(self, term: Term) -> tuple[fmpq, Monomial]:
        return self.facts.algebra.factored(self.facts.scalar(term))

    def _spelt(self, term: Term) -> Term:
        return self.context.normal(self.context.abstraction.revealed(self.facts.algebra.normal(term)))

    def _roots(self, f: Term, g: Term) -> Iterator[Term]:
        (a, own), (b, other) = self._factors(f), self._factors(g)
        root = Poly.of(raised(monomial(own + other), Fraction(1, 2))).term * sqrt(Num(fraction(a * b)))
        yield from map(self._spelt, (root, app("abs", root)))

    def _conjugate(self, f: Term) -> Iterator[Term]:
        """`(a + b)^2`, for `(a - b)^2`."""
        terms = self.context.algebra.value(f).terms
        if len(terms) == 3:
            yield Poly((powers, abs(c)) for powers, c in terms.items()).term

    def _cofactor(self, f: Term, h: Term) -> Iterator[Term]:
        if self._factors(f)[0]:
            yield self._spelt(quotient(self.facts.algebra, self.facts.scalar(h) ** 2, self.facts.scalar(f)))
