"""What is known of the signs of atoms and polynomials. A sign is the set of those that the value may have."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, TypeAlias

from verify.kernel.memory import Memory
from verify.kernel.polynomials import Monomial, Poly, is_compound
from verify.kernel.theorems import Inference, Refused, Theorem, genuine, grant
from verify.language.logic import conj, le, lt, ne
from verify.language.terms import ONE, ZERO, App, Num, Term, app

Sign: TypeAlias = frozenset[int]
Oracle: TypeAlias = Callable[[Term], Theorem | None]

POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE
ANY = NONZERO | NULL
BOUND = "_"  # normal forms name their bound variables _1, _2, ...


class Knowledge(NamedTuple):
    """In an inference, for an algebra that knows these signs and equations and nothing else."""

    theorems: tuple[Theorem, ...]

    @staticmethod
    def of(theorems: Iterable[Theorem]) -> Knowledge:
        return Knowledge(tuple(dict.fromkeys(theorems)))


def sign_formulas(atom: Term) -> dict[Sign, Term]:
    """What an oracle may prove of an atom."""
    strict = {POSITIVE: lt(0, atom), NEGATIVE: lt(atom, 0)}
    return strict | {NONNEGATIVE: le(0, atom), NONPOSITIVE: le(atom, 0), NONZERO: ne(atom, 0)}


def _stated(atom: Term) -> dict[Sign, Term]:
    return sign_formulas(atom) | {NULL: conj(le(0, atom), le(atom, 0))}


def is_under_binder(term: Term) -> bool:
    return any(var.name.startswith(BOUND) for var in term.free)


@cache
def _squared(sign: Sign) -> Sign:
    return frozenset(map(abs, sign))


@cache
def times(a: Sign, b: Sign) -> Sign:
    return frozenset(x * y for x in a for y in b)


@cache
def plus(a: Sign, b: Sign) -> Sign:
    return frozenset().union(*(ANY if x * y < 0 else {x or y} for x in a for y in b))


class Signs(Memory):
    """Asks an untrusted oracle about each atom, once, and believes only its theorems."""

    __slots__ = ("_asked", "_inquires", "_oracle", "_signs")

    def __init__(self, oracle: Oracle | None = None, parent: Signs | None = None) -> None:
        super().__init__(parent)
        self._oracle = oracle
        self._signs: dict[Term, tuple[Sign, list[Theorem]]] = dict(parent._signs) if parent else {}
        self._asked: set[Term] = set()
        self._inquires = True  # or else it knows only what it is told

    def value(self, term: Term) -> Poly:
        raise NotImplementedError

    def sign(self, atom: Term, ask: bool = True) -> Sign:
        if ask and self._inquires and atom not in self._asked and len(self._known(atom)[0]) > 1:
            self._asked.add(atom)
            self._find_sign(atom)
        sign, reasons = self._known(atom)
        self._rest_on(reasons if len(sign) == 1 else [*reasons, (atom, sign), None])
        return sign

    def sign_of(self, poly: Poly, ask: bool = True) -> Sign:
        """The sign that follows from those of the terms."""
        sign = NULL
        for powers, coefficient in poly.terms.items():
            sign = plus(sign, times(POSITIVE if coefficient > 0 else NEGATIVE, self.monomial_sign(powers, ask)))
            if sign == ANY:
                break
        return sign

    def monomial_sign(self, powers: Monomial, ask: bool = True) -> Sign:
        product = POSITIVE
        for atom, power in powers:
            sign = self.sign(atom, ask)
            product = times(product, sign if power % 2 == 1 else _squared(sign))
        return product

    def opposite(self, atom: Term) -> Term:
        """The compound atom that is minus this one."""
        other = (-self.value(atom)).term
        self._infer(other, atom)
        self._asked.add(other)
        return other

    def _known(self, atom: Term) -> tuple[Sign, list[Theorem]]:
        return self._signs.get(atom) or (_evident_sign(atom), [])

    def _find_sign(self, atom: Term) -> None:
        if is_compound(atom):
            self._infer(atom, atom)
        if not self._oracle or is_under_binder(atom) or len(self._known(atom)[0]) == 1:
            return
        oracle = self._oracle
        if theorem := self.traced(lambda: oracle(atom))[0]:
            self._learn(atom, theorem)

    def _infer(self, atom: Term, source: Term) -> None:
        if not self._inquires:
            return
        sign, reasons = _implied_sign(self, atom, source)
        if not self._known(atom)[0] <= sign:
            self._learn(atom, _sign_theorem(atom, source, sign, reasons))

    def _learn(self, atom: Term, theorem: Theorem) -> None:
        stated = [sign for sign, formula in _stated(atom).items() if formula is genuine(theorem).conclusion]
        if not stated:
            raise Refused(f"{theorem.conclusion} is no sign of {atom}")
        if is_under_binder(atom) and any(map(is_under_binder, theorem.hypotheses | theorem.debts)):
            raise Refused("nothing may be assumed of a bound variable")
        sign, (known, earlier) = stated[0], self._known(atom)
        if known & sign and not known <= sign:
            self._signs[atom] = known & sign, [theorem] if sign <= known else [*earlier, theorem]
            self._outdated.add((atom, known))
            self._changes += 1


def inferred_sign(signs: Signs, atom: Term, source: Term) -> Theorem | None:
    """The sign of an atom, from those of its own terms, or as the opposite, size or reciprocal of another."""
    if not isinstance(signs, Signs):
        raise Refused("only the kernel's algebra gives signs")
    sign, reasons = _implied_sign(signs, atom, source)
    return None if sign == ANY else _sign_theorem(atom, source, sign, reasons)


def _implied_sign(signs: Signs, atom: Term, source: Term) -> tuple[Sign, list[Theorem]]:
    def implied() -> Sign:
        if atom is source:
            return signs.sign_of(signs.value(atom))
        if atom is app("abs", source):
            return _squared(signs.sign(source))
        if atom is app("pow", source, -1):
            return signs.sign(source)
        return times(NEGATIVE, signs.sign(source)) if atom is (-signs.value(source)).term else ANY

    return signs.steadily(lambda: signs.traced(implied))


def _sign_theorem(atom: Term, source: Term, sign: Sign, reasons: list[Theorem]) -> Theorem:
    return grant(_stated(atom)[sign], reasons, by=Inference("inferred_sign", (Knowledge.of(reasons), atom, source)))


def _evident_sign(atom: Term) -> Sign:
    match atom:
        case App("exp" | "pi"):
            return POSITIVE
        case Num(value) | App("log", (Num(value),)) if value > 1:
            return POSITIVE
        case App("abs") | App("pow", (App("abs"), _)):
            return NONNEGATIVE
        case App("if", (_, then, otherwise)) if (then, otherwise) == (ONE, ZERO):
            return NONNEGATIVE
    return ANY
