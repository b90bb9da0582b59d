"""Sums, products and extremes over a range that changes with the limit's variable. A guide proposes; this checks.

If f(j) - (F(j) - F(j - 1)) is O(G(j) - G(j - 1)), and that difference keeps its sign, then the sum of f up to b is
F(b) + K + O(G(b)) for some number K. A summand that also names the limit's variable is first squeezed, piece by piece
of its range, between sums in which the two variables are apart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Protocol, TypeAlias, TypeVar

from verify.kernel.rates.constants import Split, Unsettled
from verify.kernel.rates.expansion import Expansion, NoValue, auxiliary
from verify.kernel.rates.series import NOTHING, Scale, Series, number, single
from verify.language.analysis import is_analytic
from verify.language.claims import Limit
from verify.language.definedness import defined
from verify.language.functions import log
from verify.language.logic import conj, eq, le, lt
from verify.language.orders import far_out
from verify.language.sorts import is_integer
from verify.language.terms import INT, ONE, TRUE, ZERO, App, Bind, Num, Term, Var, app, substitute

Proposal = TypeVar("Proposal")
Question = TypeVar("Question", bound=Term)
Separated: TypeAlias = tuple[tuple[Term, Term], ...]  # a sum of products: a factor without the index, one with it alone

HEADS = (4, 60)  # how many first factors of a product may be set aside
FAR = 1000  # what is proved of each summand may assume that the limit's variable is this far out


@dataclass(frozen=True)
class Piece:
    """Bounds on a summand from just after the previous piece up to `last`.

    In the bounds of a piece that runs `backwards`, the index is 1 at `last`, 2 just before it, and so on.
    """

    last: Term
    lower: Separated
    upper: Separated
    backwards: bool = False


@dataclass(frozen=True)
class ExpansionData:
    """An expansion as plain values, from which a guide can make one of its own. It never sees the kernel's."""

    limit: Limit
    order: int
    fixed: frozenset[Var]
    facts: tuple[Term, ...]
    decided: tuple[tuple[Term, bool], ...]
    numbers: frozenset[Var]
    ranges: tuple[tuple[Var, tuple[Term, ...]], ...]
    spans: tuple[tuple[Term, tuple[Term, Term]], ...]


class Guide(Protocol):
    """Untrusted. Each method gives proposals, the best first."""

    def primitives(self, summand: Term, far: ExpansionData, /) -> Iterable[tuple[Term, Term]]:
        """F and G, in the variable of `far`. Only the first pair is tried."""

    def pieces(self, binder: Bind, near: ExpansionData) -> Iterable[Sequence[Piece]]:
        """Ways to cut up the range of a sum."""

    def values(self, binder: Bind, near: ExpansionData) -> Iterable[tuple[Term]]:
        """Closed forms of an integral, a series or a supremum."""

    def least(self, binder: Bind, near: ExpansionData) -> Iterable[tuple[Term, Term]]:
        """For a `min`: an index, and a lower bound that is nearly attained there."""


class Sums(Expansion):
    def __init__(self, scale: Scale, limit: Limit, guide: Guide) -> None:
        super().__init__(scale, limit)
        self.guide = guide
        self.index = Var(f"{limit.var.name} index", INT)
        self.primitives: dict[Term, tuple[Term, Term, Sums]] = {}
        self.offsets: dict[tuple[str | Term, ...], Var] = {}

    @property
    def setting(self) -> ExpansionData:
        case = self.case
        decided, ranges, spans = tuple(case.decided.items()), tuple(case.ranges.items()), tuple(self.spans.items())
        numbers = frozenset(case.numbers)
        return ExpansionData(self.limit, self.scale.order, case.fixed, case.facts, decided, numbers, ranges, spans)

    def advice(
        self, ask: Callable[[Question, ExpansionData], Iterable[Proposal]], term: Question
    ) -> Iterator[Proposal]:
        """The guide's proposals. It may ask for a case split, which is made only on a formula that has a value."""
        wanted = None
        try:
            for proposal in ask(term, self.setting):
                self.case.answers.append(proposal)
                yield proposal
        except Split as split:
            wanted = split.formula
        except (Unsettled, NoValue):
            pass
        self.case.answers.append(wanted)
        if wanted is not None and self.case.is_steady(wanted):
            with auxiliary():
                self.case.decide(self.checked(wanted))

    def binder(self, term: Bind) -> Series:
        if term.op in ("integral", "series", "sup"):
            return self.closed(term)
        if self.unrolled(term) is not None or not (isinstance(term.domain, App) and term.domain.op == "range"):
            return super().binder(term)
        low, high = term.domain.args
        if term.op in ("sum", "prod") and term.condition is not TRUE:
            guarded = app("if", term.condition, term.body, int(term.op == "prod"))
            return self.series(Bind(term.op, term.var, term.domain, TRUE, guarded))
        if term.condition is not TRUE or not (is_integer(low) and is_integer(high)) or self.index in term.free:
            raise Unsettled
        if self.truth(lt(high, low)):
            if term.op not in ("sum", "prod"):
                raise Unsettled
            return number(int(term.op == "prod"))
        body = substitute(term.body, {term.var: self.index})
        with auxiliary():
            match term.op:
                case "sum":
                    return self.sum(body, low, high)
                case "prod":
                    return self.product(body, low, high)
                case "min":
                    return self.least(body, low, high)
                case "max":
                    return -self.least(-body, low, high)
        raise Unsettled

    def closed(self, term: Bind) -> Series:
        if not term.free <= {*self.case.fixed, *self.case.ranges, self.limit.var}:
            raise Unsettled
        for (value,) in self.advice(self.guide.values, term):
            if not is_analytic(value) and self.case.holds(eq(term, value), far_out(self.limit, Num(FAR))):
                with auxiliary():
                    return self.series(value)
        raise Unsettled

    def throughout(self, goal: Term, low: Term, high: Term | None = None) -> bool:
        """True only if, far enough out, the goal holds at each index from `low` to `high`."""
        ends = () if high is None else (far_out(self.limit, Num(FAR)), le(self.index, high))
        return self.case.holds(goal, le(low, self.index), *ends)

    def is_plain(self, body: Term) -> bool:
        return self.case.is_steady(substitute(body, {self.index: ONE}))

    def over(self, op: str, body: Term, low: Term, high: Term) -> Bind:
        return Bind(op, self.index, app("range", low, high), TRUE, body)

    def sum(self, body: Term, low: Term, high: Term) -> Series:
        if self.index not in body.free:
            return self.series(body * (high - low + 1))
        if self.is_plain(body):
            with suppress(Unsettled):
                return self.plain_sum(body, low, high)
        for pieces in self.advice(self.guide.pieces, self.over("sum", body, low, high)):
            with suppress(Unsettled), auxiliary():
                return self.squeezed(body, low, high, tuple(pieces))
        raise Unsettled

    def squeezed(self, body: Term, low: Term, high: Term, pieces: tuple[Piece, ...]) -> Series:
        if not pieces or pieces[-1].last is not high:
            raise Unsettled
        result = NOTHING
        for first, piece in zip([low, *(piece.last + 1 for piece in pieces)], pieces):
            if not (is_integer(piece.last) and self.truth(le(first, piece.last))):
                raise Unsettled
            own, *ends = self.reflected(body, first, piece.last) if piece.backwards else (body, first, piece.last)
            lower, upper = (self.separated_sum(side, *ends) for side in (piece.lower, piece.upper))
            if not all(
                self.throughout(goal, *ends) for goal in (le(joined(piece.lower), own), le(own, joined(piece.upper)))
            ):
                raise Unsettled
            result = self.scale.total(result, lower if piece.lower == piece.upper else self.between(lower, upper))
        return result

    def reflected(self, body: Term, first: Term, last: Term) -> tuple[Term, Term, Term]:
        return self.at(body, last + 1 - self.index), ONE, last + 1 - first

    def separated_sum(self, summands: Separated, low: Term, high: Term) -> Series:
        if not all(self.index not in outer.free and self.is_plain(inner) for outer, inner in summands):
            raise Unsettled
        products = [(self.series(outer), self.plain_sum(inner, low, high)) for outer, inner in summands]
        return self.scale.total(*(self.scale.multiply(*pair) for pair in products))

    def plain_sum(self, body: Term, low: Term, high: Term) -> Series:
        """Over a range that is not empty, of a summand that names only the index and fixed variables."""
        if self.index not in body.free:
            return self.series(body * (high - low + 1))
        if self.case.is_steady(high - low):
            return self.series(self.over("sum", body, low, high))
        if not self.case.is_steady(low):
            if not self.grows(low):
                raise Unsettled
            main, error = (self.at(part, high) - self.at(part, low - 1) for part in self.primitive(body)[:2])
            return self.within(main, error)
        if defined(body) is not TRUE and not self.throughout(defined(body), low):
            raise Unsettled
        rest, (main, error, far) = self.tail(body, high), self.primitive(body)
        if error is ZERO and self.throughout(eq(body, far.step(main)), low):
            return self.scale.total(rest, -self.series(self.at(main, low - 1)))
        offset = self.offset("sum", body, low)
        if not self.case.ranges[offset]:
            with suppress(Unsettled):  # the limit of a series has the sign that its terms have
                if self.scale.is_dominated(rest, number(1), strictly=True):
                    side = self.scale.sign(far.series(body))
                    if side and self.throughout(le(0, body if side > 0 else -body), low):
                        self.case.ranges[offset] = (lt(0, side * offset),)
        return self.scale.total(rest, single(self.case.atom(offset)))

    def product(self, body: Term, low: Term, high: Term) -> Series:
        if self.index not in body.free:
            return self.series(body ** (high - low + 1))
        if self.throughout(lt(0, body), low, high):
            return self.scale.exp(self.sum(log(body), low, high))
        if not (self.is_plain(body) and self.case.is_steady(low) and self.throughout(defined(body), low)):
            raise Unsettled
        # Only the first factors can be zero or negative. They are multiplied out, or else make up one unknown number.
        if body.free | low.free == {self.index} and self.grows(high):
            for start in (low + count for count in HEADS):
                if self.throughout(lt(0, body), start, high):
                    return self.series(self.over("prod", body, low, start - 1) * self.over("prod", body, start, high))
        return self.scale.exp(self.tail(log(body), high)).scaled(self.case.atom(self.offset("prod", body, low)))

    def least(self, body: Term, low: Term, high: Term) -> Series:
        for index, bound in self.advice(self.guide.least, self.over("min", body, low, high)):
            with suppress(Unsettled), auxiliary():
                if self.index in index.free | bound.free or not is_integer(index):
                    continue
                attained = self.at(body, index)
                if self.truth(conj(le(low, index), le(index, high))) and self.throughout(le(bound, body), low, high):
                    lower = self.series(bound)
                    return lower if bound is attained else self.between(lower, self.series(attained))
        raise Unsettled

    def tail(self, body: Term, high: Term) -> Series:
        """The sum from some late index up to `high`, less a number."""
        if not self.grows(high):
            raise Unsettled
        main, error, _ = self.primitive(body)
        return self.within(self.at(main, high), self.at(error, high))

    def within(self, main: Term, error: Term) -> Series:
        return self.scale.total(self.series(main), Series((), self.scale.stripped(self.series(error))[0].top))

    def offset(self, *key: str | Term) -> Var:
        if key not in self.offsets:
            self.offsets[key] = self.case.unknown()
            self.case.numbers.add(self.offsets[key])
        return self.offsets[key]

    def at(self, term: Term, index: Term) -> Term:
        return substitute(term, {self.index: index})

    def step(self, term: Term) -> Term:
        """How much the term has changed since the limit's variable was 1 less."""
        return term - substitute(term, {self.limit.var: self.limit.var - 1})

    def primitive(self, body: Term) -> tuple[Term, Term, Sums]:
        """F and G, checked, and the expansion in the index."""
        if body not in self.primitives:
            deeper = Scale(self.case, self.scale.order + 3, self.scale.budget)  # differences cancel leading terms
            far = Sums(deeper, Limit(self.index, "oo"), self.guide)
            if (proposal := next(far.advice(self.guide.primitives, body), None)) is None:
                raise Unsettled
            main, error = proposal
            far.truth(lt(0, far.step(error)))  # either answer shows that it keeps its sign
            if not far.truth(app("O", body - far.step(main), far.step(error))):
                raise Unsettled
            self.primitives[body] = main, error, far
        return self.primitives[body]


def joined(summands: Separated) -> Term:
    def times(outer: Term, inner: Term) -> Term:
        if outer is ONE:
            return inner
        return outer if inner is ONE else outer * inner

    products = [times(outer, inner) for outer, inner in summands]
    return reduce(Term.__add__, products) if products else ZERO
