"""Small changes that make a false claim true. Each is proved, and none leaves the hypotheses with nothing to say."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import permutations, product
from typing import NamedTuple

from verify.audits.edits import WrittenConstant, comparisons, constants, operands, spelt, stating, whole
from verify.audits.thresholds import DIGITS, bracket, narrowed
from verify.audits.transcripts import transcribed
from verify.audits.trials import Trials, Variant
from verify.budget import Budget, OutOfTime
from verify.derive.closed_forms import with_closed_forms
from verify.language.claims import Claim, Point, Problem
from verify.language.definedness import Unsupported, defined
from verify.language.logic import conj, conjuncts, eq, forall, le, lt, ne
from verify.language.printing import show
from verify.language.sorts import is_number
from verify.language.terms import INT, INTS, REALS, App, Bind, Num, Term, Var, app, fresh, is_call, subterms
from verify.results import Repair, Result

MOST_REPAIRS = 3
_SYMBOLS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}
_STRICT = {"le": "lt", "ge": "gt"}
_WEAK = {"lt": "le", "gt": "ge"}
_WEAKER = {"lt": ("le",), "gt": ("ge",), "eq": ("le", "ge")}
_REVERSED = {"lt": ("gt", "ge"), "le": ("ge",), "gt": ("lt", "le"), "ge": ("le",)}


class Proposal(NamedTuple):
    description: str
    variant: Variant
    topics: frozenset[object]  # what it changes: two repairs that change the same thing say much the same


def repairs(claim: Claim, result: Result, budget: Budget) -> tuple[Repair, ...]:
    plain = with_closed_forms(claim, result.derived)
    if result.verdict not in ("refuted", "undefined") or result.point is None or plain is None or plain.limit:
        return ()
    given = (result.point, *(example.values for example in plain.examples if example.counter))
    trials = Trials(_opened(plain.problem, result.point), budget, given)
    return transcribed(trials, partial(_repairs, point=result.point))


def _repairs(trials: Trials, point: Point) -> tuple[Repair, ...]:
    proposer = _Proposer(trials, point)
    found: list[Repair] = []
    with suppress(OutOfTime, Unsupported):
        for proposal in proposer.proposals():
            if proposer.mended.isdisjoint(proposal.topics) and trials.proves(proposal.variant):
                found.append(Repair(proposal.description))
                proposer.mended |= proposal.topics
            if len(found) == MOST_REPAIRS:
                break
    return tuple(found)


def _opened(problem: Problem, point: Point) -> Problem:
    """The variable of an outer `all` over the reals can be given a range too."""
    match problem.conclusion:
        case Bind("all", var, domain, condition, body) if domain in (REALS, INTS) and var in point:
            if var.name not in {other.name for other in problem.variables}:
                hypotheses = (*problem.hypotheses, *conjuncts(condition))
                return _opened(Problem((*problem.variables, var), hypotheses, body), point)
    return problem


@dataclass
class _Proposer:
    """Proposals, from the smallest change to the largest."""

    trials: Trials
    point: Point
    mended: set[object] = field(default_factory=set)  # the topics of the repairs accepted so far
    rough: dict[Fraction, list[Proposal]] = field(default_factory=dict)  # inexact constants, by how far they move

    @property
    def conclusion(self) -> Term:
        return self.trials.problem.conclusion

    def proposals(self) -> Iterator[Proposal]:
        yield from self.relations(_WEAKER, equations=False)
        if "conclusion" in self.mended:
            return  # only the case of equality was wrong
        yield from self.slips(equations=True)
        yield from self.edge_cases()
        yield from self.signs()
        yield from self.monotonicity()
        yield from self.numbers()
        yield from self.ranges()
        yield from self.relations(_WEAKER | _REVERSED, equations=True)
        if self.rough:
            yield from self.rough[min(self.rough)]
        yield from self.orderings()
        if not self.mended:
            yield from self.slips(equations=False)

    def changed(self, description: str, conclusion: Term) -> Proposal:
        return Proposal(f"holds {description}", Variant(conclusion), frozenset(["conclusion"]))

    def assuming(self, condition: Term, description: str = "") -> Proposal:
        variant = Variant(self.conclusion, condition)
        return Proposal(description or f"holds if {show(condition)}", variant, condition.free)

    def relations(self, others: dict[str, tuple[str, ...]], equations: bool) -> Iterator[Proposal]:
        sites = list(comparisons(whole(self.conclusion)))
        for site in sites:
            assert isinstance(site.term, App)
            if site.term.op == "eq" and not equations:
                continue
            for op in others.get(site.term.op, ()):
                new = App(op, site.term.args)
                where = stating(new) if len(sites) > 1 else ""
                yield self.changed(f"with {_SYMBOLS[op]} in place of {_SYMBOLS[site.term.op]}{where}", site.put(new))
        if len(sites) > 1 and not equations:
            yield self.changed("with every strict inequality made weak", _with_relations(self.conclusion, _WEAK))

    def slips(self, equations: bool) -> Iterator[Proposal]:
        """One wrong sign; in an equation, also one wrong number."""
        for site in comparisons(whole(self.conclusion)):
            if is_call(site.term, "eq", "ne") != equations:
                continue
            for operand in operands(whole(site.term), exponents=True):
                if new := _other_sign(operand.term):
                    mended = operand.put(new)
                    yield self.changed(f"with the other sign{stating(mended) or stating(new)}", site.put(mended))
            if not equations:
                continue
            for constant in constants(site, exponents=True):
                old = constant.value
                for value in dict.fromkeys([2 * old, old / 2, old + 1, old - 1, -old, old**2, 4 * old, old / 4]):
                    yield self.renumbered(constant, value)

    def renumbered(self, constant: WrittenConstant, value: Fraction) -> Proposal:
        return self.changed(constant.change(Num(value)), constant.put(Num(value)))

    def numbers(self) -> Iterator[Proposal]:
        for site in comparisons(whole(self.conclusion)):
            if not is_call(site.term, "eq", "ne"):
                for constant, direction in product(constants(site), (1, -1)):
                    yield from self.numbers_towards(constant, direction)

    def numbers_towards(self, constant: WrittenConstant, direction: int) -> Iterator[Proposal]:
        def is_false(value: Fraction) -> bool:
            other_sign = constant.value != 0 and constant.value * value <= 0
            return other_sign or self.trials.breaks_with(constant, value)

        if "conclusion" not in self.mended and (found := bracket(is_false, constant.value, direction)):
            found = narrowed(is_false, found, DIGITS)
            moved = abs(found.good - constant.value) / (abs(found.good) + abs(constant.value))
            self.rough.setdefault(moved, [self.renumbered(constant, value) for value in found.safer])
            if found.simple is not None:
                yield self.renumbered(constant, found.simple)

    def scalars(self) -> list[Var]:
        return [var for var in self.trials.problem.variables if is_number(var)]

    def edge_cases(self) -> Iterator[Proposal]:
        for var in self.scalars():
            if isinstance(value := self.point.get(var), Num):
                yield self.assuming(ne(var, value), f"fails only at {var} = {value}: holds if {show(ne(var, value))}")
        for first, second in permutations(self.scalars(), 2):
            if first.name < second.name and self.point.get(first) is self.point.get(second):
                yield self.assuming(ne(first, second), f"fails only where {show(eq(first, second))}")

    def signs(self) -> Iterator[Proposal]:
        variables = [var for var in self.trials.problem.variables if _is_numeric(var)]
        for op in "ge", "gt":
            wanted = [var for var in variables if var not in self.mended and self.has_room(_bounded(op, var, 0))]
            yield from (self.assuming(_bounded(op, var, 0)) for var in wanted)
            if len(wanted) > 1 and self.mended.isdisjoint(wanted):
                yield from self.fewest([_bounded(op, var, 0) for var in wanted])
        needs = conjuncts(defined(self.conclusion))
        if needs and self.mended.isdisjoint(conj(*needs).free):
            yield from self.fewest(needs)

    def fewest(self, conditions: list[Term]) -> Iterator[Proposal]:
        """Together they may do, and then some may be spared."""
        if self.trials.breaks(Variant(self.conclusion, conj(*conditions))):
            return
        for condition in list(conditions):
            rest = [other for other in conditions if other is not condition]
            if not self.trials.breaks(Variant(self.conclusion, conj(*rest))):
                conditions = rest
        if self.has_room(conj(*conditions)):
            yield self.assuming(conj(*conditions))

    def has_room(self, condition: Term) -> bool:
        """Under `x <= 0`, the repair `x >= 0` would leave a single point."""
        return self.trials.is_possible(_with_relations(condition, _STRICT))

    def ranges(self) -> Iterator[Proposal]:
        for var in filter(_is_numeric, self.trials.problem.variables):
            values = [part.value for part in subterms(self.point[var]) if isinstance(part, Num)] or [Fraction(0)]
            for op, start in ("le", max(values)), ("ge", min(values)):
                if var not in self.mended:
                    yield from self.range(var, op, start, partial(_bounded, var=var))
            if var not in self.mended and var.sort.kind == "real" and self.trials.is_possible(lt(var, 0)):
                yield from self.range(var, "le", max(map(abs, values)), partial(_bounded, var=var, size=True))

    def range(self, var: Var, op: str, start: Fraction, bounded: Callable[..., Term]) -> Iterator[Proposal]:
        def is_false(limit: Fraction) -> bool:
            return self.trials.breaks(Variant(self.conclusion, bounded(op, limit=limit)))

        found = bracket(is_false, start, -1 if op == "le" else 1) if is_false(start) else None
        if found is None:
            return
        integer = "int" in (var.sort.kind, var.sort.item and var.sort.item.kind)
        found = narrowed(is_false, found, DIGITS, integer)
        exact = [] if found.simple is None or integer else [(op, found.simple), (_STRICT[op], found.simple)]
        for relation, limit in [*exact, *((op, limit) for limit in found.safer)]:
            condition = bounded(relation, limit=limit)
            if self.has_room(condition):
                text = show(bounded(relation, limit=spelt(Num(limit))))
                yield self.assuming(condition, f"holds for {text}")

    def orderings(self) -> Iterator[Proposal]:
        for first, second in permutations(self.scalars(), 2):
            if first.sort == second.sort and self.has_room(le(first, second)):
                yield self.assuming(le(first, second))

    def monotonicity(self) -> Iterator[Proposal]:
        for var in self.trials.problem.variables:
            if var.sort.kind == "seq" and _is_numeric(var) and not var.sort.is_sample:
                yield from (self.assuming(app(op, var)) for op in ("nonincreasing", "nondecreasing"))


def _is_numeric(var: Var) -> bool:
    return (var.sort.item or var.sort).kind in ("real", "int") and var.sort.kind != "set"


def _bounded(op: str, var: Var, limit: Term | Fraction | int, size: bool = False) -> Term:
    """A bound on a number, or on every term of a sequence."""
    if var.sort.low is None or var.sort.high is None:
        return app(op, app("abs", var) if size else var, limit)
    index = fresh(Var("i", INT), var.free)
    item = app("index", var, index)
    return forall(index, app("range", var.sort.low, var.sort.high), app(op, app("abs", item) if size else item, limit))


def _with_relations(formula: Term, others: dict[str, str]) -> Term:
    """The formula with the relation of each comparison that it asserts replaced."""
    for place in range(len(list(comparisons(whole(formula))))):
        site = list(comparisons(whole(formula)))[place]
        assert isinstance(site.term, App)
        formula = site.put(App(others.get(site.term.op, site.term.op), site.term.args))
    return formula


def _other_sign(term: Term) -> Term | None:
    match term:
        case App("add" | "sub" as op, args):
            return App("sub" if op == "add" else "add", args)
        case App("neg", (inner,)):
            return inner
    return None
