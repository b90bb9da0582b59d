r"""`O(g)` and `\lesssim` inside a chain, as bounds with a hidden constant.

All that a paper has said holds with one constant, the largest. A link is shown with a fixed multiple of its square, at
all values of the symbols, so it holds whichever of them is meant to grow.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import mul

from verify.language.latex.items import Item, span_of
from verify.language.logic import le
from verify.language.namespace import Scope
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import ZERO, App, Bind, Num, Term, app, is_call, substitute, subterms
from verify.reviews.links.atoms import HIDDEN, LOGARITHMS, SHARE, SMALL, TIGHT, Opaque, atom, atoms_in, parts_of
from verify.reviews.links.families import Family
from verify.reviews.links.kinds import meant
from verify.reviews.links.operators import count_rates
from verify.reviews.links.spelling import ASIDE

_ROOM = 1000  # a larger constant is seldom hidden, and the search would not see past it
_FACTORS = {"O": (HIDDEN,), "o": (HIDDEN, SMALL), "~": (LOGARITHMS,), "p": (TIGHT,)}


def is_fully_read(node: Node, items: Sequence[Item]) -> bool:
    """Whether no rate of these items became part of a phrase, which would be the same each time."""
    return sum(part.kind == "rate" for part in meant(node)) == count_rates(items)


def as_rate(left: Sequence[Item], sign: Item, right: Sequence[Item]) -> list[Item]:
    r"""`a \lesssim b` and `b \gtrsim a` as `a \le O(b)`."""
    small, large = (left, right) if sign.kind == r"\lesssim" else (right, left)
    bracket = Item("group", tuple(large), span_of(large), "()")
    return [*small, sign._replace(kind="<="), sign._replace(kind="letter", value="O"), bracket]


def as_goal(formula: Term) -> Term:
    """With room for the constants of two facts in a row."""
    if HIDDEN not in formula.free:
        return formula
    return substitute(formula, {HIDDEN: _ROOM * HIDDEN**2, LOGARITHMS: LOGARITHMS**2, TIGHT: TIGHT**2})


class Rates(Family):
    def read(self, node: Node, scope: Scope) -> Term | None:
        if node.kind == "rate":
            return self._rate(node, scope)
        if node.kind == "comparison" and len(node.parts) == 3 and any(part.kind == "rate" for part in subtrees(node)):
            left, sign, right = node.parts
            sides = self.reader.real(left, scope), self.reader.real(right, scope)
            shares = {tuple(parts_of(share)[1][1:3]) for share in _shares(*sides)}
            if len(shares) != len({_place(part) for part in subtrees(node) if part.kind == "rate"}):
                raise Opaque  # one is lost in a phrase
            return self._bound(sides[0], sign.value, sides[1])
        return None

    def _rate(self, node: Node, scope: Scope) -> Term:
        """Some multiple of its argument, which may vary with every index around it."""
        indices = (value for value in (*scope.values(), *self.reader.outcomes) if isinstance(value, Term))
        share = atom(SHARE, atom(ASIDE + node.value), *_place(node), *dict.fromkeys(indices))
        return share * self.reader.real(node.parts[0], scope)

    def _bound(self, left: Term, relation: str, right: Term) -> Term:
        for share in _shares(left):
            self.reader.state(le(app("abs", share), _constant(share)))
        main, error = _spread(right, relation == "==")
        if error is ZERO or relation not in ("==", "<=", ">="):
            raise Opaque
        if relation == "==":
            return le(app("abs", left if main is ZERO else left - main), error)
        return le(left, _sum(main, error)) if relation == "<=" else app("ge", left, main - error)

    def laws(self, formula: Term) -> Iterable[Term]:
        used = formula.free.union(*(_constant(share).free for share in _shares(formula)))
        yield from (le(1, factor) for factor in (HIDDEN, LOGARITHMS, TIGHT) if factor in used)
        yield from (le(0, SMALL), le(SMALL, 1)) if SMALL in used else ()
        for part in subterms(formula) if LOGARITHMS in used else ():
            if is_call(part, "log") and part.free <= used and not any(map(_grows_fast, subterms(part))):
                self.reader.offer(le(app("abs", part), LOGARITHMS), r"$\tilde{O}$ hides logarithms")


def _place(rate: Node) -> tuple[Term, Term]:
    """What tells it from any other, in this formula or in a fact."""
    return Num(rate.span.start), Num(rate.tokens[0])


def _constant(share: Term) -> Term:
    marks = parts_of(parts_of(share)[1][0])[0].removeprefix(ASIDE)
    return reduce(mul, (factor for mark in marks for factor in _FACTORS[mark]))


def _shares(*terms: Term) -> list[Term]:
    return [part for term in terms for part, _ in atoms_in(term) if parts_of(part)[0] == SHARE]


def _grows_fast(term: Term) -> bool:
    return is_call(term, "exp", "factorial", "binomial") or (is_call(term, "pow") and bool(term.parts[1].free))


def _sum(*terms: Term) -> Term:
    kept = [term for term in terms if term is not ZERO]
    return sum(kept[1:], kept[0]) if kept else ZERO


def _product(first: Term, second: Term) -> Term:
    return ZERO if ZERO in (first, second) else first * second


def _spread(term: Term, is_two_sided: bool) -> tuple[Term, Term]:
    """The term without its rates, and how far they can take it from that."""
    if all(var.name != SHARE for var in term.free):
        return term, ZERO
    match term:
        case App("mul", (share, size)) if parts_of(share)[0] == SHARE:
            if any(var.name == SHARE for var in size.free):
                raise Opaque
            return ZERO, _constant(share) * (app("abs", size) if is_two_sided else size)
        case App("add" | "sub" | "mul" as op, args):
            (first, error), (second, other) = (_spread(arg, is_two_sided) for arg in args)
            if op != "mul":
                return _sum(first, second if op == "add" or second is ZERO else -second), _sum(error, other)
            sizes = [main if main is ZERO else app("abs", main) for main in (first, second)]
            return _product(first, second), _sum(*map(_product, (*sizes, error), (other, error, other)))
        case App("neg", (inner,)):
            return _spread(ZERO - inner, is_two_sided)
        case App("div", (top, bottom)) if _spread(bottom, is_two_sided)[1] is ZERO:
            main, error = _spread(top, is_two_sided)
            return main if main is ZERO else main / bottom, error / app("abs", bottom)
        case Bind("sum", var, domain, condition, body):
            main, error = (
                part if part is ZERO else Bind("sum", var, domain, condition, part)
                for part in _spread(body, is_two_sided)
            )
            return main, error
    raise Opaque
