"""Which hypotheses a claim needs, found by checking it without each of them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

from verify.audits.trials import is_counterexample, stand
from verify.budget import Budget
from verify.checker import check
from verify.checker.decisions import FULL, MODERATE, Decision
from verify.checker.options import Options
from verify.checker.wellposed import first_unmet
from verify.language.claims import Claim, Point
from verify.language.logic import conj, conjuncts
from verify.language.printing import show
from verify.language.steps import cited_claims
from verify.language.terms import Bind, Term, is_binder
from verify.results import HypothesisResult, Result, Witness
from verify.search import BRIEF

# The effort of each round's search, or None for the prover, and the share of the remaining work that it gets.
_ROUNDS = (BRIEF, 0.3), (MODERATE / 3, 0.2), (None, 0.75), (FULL, 1)


class Part(NamedTuple):
    hypothesis: int  # its place in the claim
    formula: Term


def parts_of(formula: Term) -> list[Term]:
    """The parts of a conjunction, also where it stands under `all`."""
    found: list[Term] = []
    for part in conjuncts(formula):
        inner = parts_of(part.body) if is_binder(part, "all") else []
        if isinstance(part, Bind) and len(inner) > 1:
            found += [Bind("all", part.var, part.domain, part.condition, body) for body in inner]
        else:
            found.append(part)
    return list(dict.fromkeys(found))


def without(claim: Claim, dropped: Collection[Part]) -> Claim:
    """A hypothesis keeps its label even if nothing is left of it, so the written proof can still name it."""
    hypotheses = list(claim.hypotheses)
    for place in {part.hypothesis for part in dropped}:
        kept = (formula for formula in parts_of(hypotheses[place].formula) if (place, formula) not in dropped)
        hypotheses[place] = replace(hypotheses[place], formula=conj(*kept))
    return replace(claim, hypotheses=tuple(hypotheses), examples=())


@dataclass
class _Variant:
    claim: Claim
    options: Options
    status: Literal["needed", "redundant", "open"] = "open"
    point: Point | None = None
    witness: Witness | None = None
    doubt: str = ""  # why a derivation has no certified answer here

    def seek(self, budget: Budget, effort: float) -> None:
        if self.status != "open" or self.claim.derivations:
            return
        decision = Decision(self.claim.problem, self.options)
        decision.search(budget, effort)
        if decision.point is not None:
            self.status, self.point, self.witness = "needed", decision.point, decision.witness()

    def prove(self, budget: Budget) -> None:
        """The written proof may still go through. If it does not, the prover may find another."""
        claims = [self.claim, replace(self.claim, proof=())] if self.claim.proof else [self.claim]
        only = self.options.only or (None if self.claim.derivations else "prove")
        if only == "search" and not self.claim.derivations:
            return
        for claim in claims:
            if self.status == "open" and budget.left:
                own = budget.share(0.5) if claim.proof else budget
                self._take(claim, check(claim, replace(self.options, only=only), own))

    def _take(self, claim: Claim, result: Result) -> None:
        if result.verdict in ("refuted", "undefined"):
            self.status, self.witness = "needed", result.witness
        elif result.verdict == "proved" and stand(result.cites, cited_claims(claim)):
            self.status = "redundant"
        elif not all(derived.certified for derived in result.derived):
            self.doubt = result.message


class Omissions:
    def __init__(self, claim: Claim, options: Options) -> None:
        self._claim, self._options = claim, options
        self._parts = [
            [Part(at, each) for each in parts_of(given.formula)] for at, given in enumerate(claim.hypotheses)
        ]
        self._variants: dict[frozenset[Part], _Variant] = {}

    def _without(self, parts: Collection[Part]) -> _Variant:
        key = frozenset(parts)
        if key not in self._variants:
            self._variants[key] = _Variant(without(self._claim, key), self._options)
        return self._variants[key]

    def _singles(self) -> list[Part]:
        return [part for parts in self._parts for part in parts]

    def settle(self, budget: Budget, spared: frozenset[Part]) -> None:
        """`spared` are parts that the written proof is already known to do without, all at once."""
        lean = without(self._claim, spared)
        if spared and stand((), cited_claims(lean)) and not first_unmet(lean.problem, self._options, budget.share(0.5)):
            for parts in spared, *([part] for part in spared), *filter(spared.issuperset, self._parts):
                self._without(parts).status = "redundant"
        _settle([self._without([part]) for part in self._singles()], budget.share(0.8))
        _settle([self._without(parts) for parts in self._parts if not self._needed(parts)], budget)

    def _needed(self, parts: list[Part]) -> _Variant | None:
        """A witness for one part serves for the whole hypothesis."""
        variants = (self._without([part]) for part in parts)
        return next((variant for variant in variants if variant.status == "needed"), None)

    def counterexample(self) -> Point | None:
        """A witness that happens to meet the dropped hypothesis too."""
        points = (variant.point for variant in self._variants.values() if variant.point is not None)
        return next((point for point in points if is_counterexample(self._claim.problem, point)), None)

    def results(self) -> Iterator[HypothesisResult]:
        for given, parts in zip(self._claim.hypotheses, self._parts):
            line, whole = given.place.line, self._needed(parts) or self._without(parts)
            variants = {show(part.formula): self._without([part]) for part in parts if len(parts) > 1}
            inner = tuple(
                HypothesisResult(None, line, text, each.status, each.witness) for text, each in variants.items()
            )
            yield HypothesisResult(given.label, line, given.text, whole.status, whole.witness, inner)

    def notes(self) -> list[str]:
        variants = ((part, self._without([part])) for part in self._singles())
        return [f"without {self._name(part)}, {variant.doubt}" for part, variant in variants if variant.doubt]

    def not_together(self, budget: Budget) -> tuple[tuple[str, ...], ...]:
        """Sets of redundant parts that the claim is false without: every pair, or else one larger set."""
        spare = [part for part in self._singles() if self._without([part]).status == "redundant"]
        if len(spare) < 2:
            return ()
        _settle([self._without(spare)], budget.share(0.5))
        if self._without(spare).status != "needed":
            return ()

        def is_needed(parts: Collection[Part]) -> bool:
            variant = self._without(parts)
            if budget.left and len(parts) > 1:
                variant.seek(budget, BRIEF)
                if self._claim.derivations:
                    variant.prove(budget.share(0.3))
            return variant.status == "needed"

        groups: list[Collection[Part]] = [pair for pair in combinations(spare, 2) if is_needed(pair)]
        if not groups:
            for part in list(spare):
                rest = [other for other in spare if other != part]
                spare = rest if is_needed(rest) else spare
        return tuple(tuple(map(self._name, group)) for group in groups or [spare])

    def _name(self, part: Part) -> str:
        given = self._claim.hypotheses[part.hypothesis]
        return given.name if len(self._parts[part.hypothesis]) == 1 else show(part.formula)


def _settle(variants: list[_Variant], budget: Budget) -> None:
    """Cheap work on every variant comes before dear work on any."""
    for effort, share in _ROUNDS:
        waiting, time = [variant for variant in variants if variant.status == "open"], budget.share(share)
        for done, variant in enumerate(waiting):
            turn = time.share(min(1, 1.5 / (len(waiting) - done)))
            if effort is None:
                variant.prove(turn)
            else:
                variant.seek(turn, effort)
