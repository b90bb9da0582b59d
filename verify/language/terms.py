"""The immutable term tree that every other part reads.

Terms are interned: equal terms are one object, so `==` and hashing cost nothing and shared subterms are stored once.
Hashes are addresses, so never let the order of a *set* of terms reach a result; sort by `Term.order` instead.

Operators of `App`:

    add sub mul div pow     two numbers           neg                   one number
    min max                 two or more numbers   pi e                  no arguments
    sqrt exp log ...        see `functions.py`    if                    condition, then, otherwise
    lt le gt ge eq ne       two numbers           in                    a number and a domain
    true false              no arguments          not implies and or    guard from left to right
    chain                   the links of `a < b < c`: an `and` that needs every link defined
    range                   `a..b`                reals ints            domains of `all` and `any`
    list set                their elements        len                   a set or a sequence
    index                   a sequence, an index  nonincreasing nondecreasing    a sequence
    E P                     a number; a formula   law                   probability, outcome, probability, ...
    O o Omega Theta         `f == O(g)` is the formula `App("O", (f, g))`

Operators of `Bind`: `all any sum prod min max argmin argmax`; `set` and `list`, which collect the values of the body
(a list in increasing order of the variable, indexed from 1); and `seq`, the sequence indexed by the range itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any, Literal, Self, TypeAlias, TypeGuard
from weakref import WeakValueDictionary
from zlib import crc32

Operand: TypeAlias = "Term | int | Fraction"


@dataclass(frozen=True)
class Sort:
    """A type. Sequences and sets have the index range `low..high`, and sequences an `item` type."""

    kind: Literal["real", "int", "bool", "seq", "set"]
    low: Term | None = None
    high: Term | None = None
    item: Sort | None = None
    chance: Literal["", "random", "iid"] = ""  # on the outermost sort of a variable; an iid variable is a `seq`

    @property
    def bounds(self) -> tuple[Term, ...]:
        """The ends of every range in this type."""
        own = tuple(end for end in (self.low, self.high) if end is not None)
        return own + (self.item.bounds if self.item else ())

    def mapped(self, change: Callable[[Term], Term]) -> Sort:
        if not self.bounds:
            return self
        low, high = (end and change(end) for end in (self.low, self.high))
        return replace(self, low=low, high=high, item=self.item and self.item.mapped(change))


REAL, INT, BOOL = Sort("real"), Sort("int"), Sort("bool")
_interned: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class Immutable:
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


_set = object.__setattr__


class Term(Immutable):
    __slots__ = ("__weakref__", "depth", "free", "order", "parts", "size")
    __match_args__: tuple[str, ...] = ()
    parts: tuple[Term, ...]  # the immediate subterms
    free: frozenset[Var]  # free variables, with those in their types' ranges
    size: int  # nodes, counted as a tree
    depth: int
    order: tuple[int, int]  # a sort key that is the same in every run

    @classmethod
    def _intern(cls, *fields: Any) -> Self:
        key = (cls, *fields)
        term = _interned.get(key)
        if term is None:
            term = object.__new__(cls)
            for name, value in zip(cls.__match_args__, fields):
                _set(term, name, value)
            tag, parts, free = term._describe()
            size, depth, marks = 1, 0, [tag]
            for part in parts:
                size += part.size
                depth = max(depth, part.depth)
                marks.append(part.order[1])
            _set(term, "parts", parts)
            _set(term, "free", free)
            _set(term, "size", size)
            _set(term, "depth", depth + 1)
            _set(term, "order", (size, hash(tuple(marks))))
            _interned[key] = term
        return term

    def _describe(self) -> tuple[int, tuple[Term, ...], frozenset[Var]]:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)

    def __repr__(self) -> str:
        from verify.language.printing import show

        return show(self)

    def __add__(self, other: Operand) -> Term:
        return app("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return app("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return app("sub", self, other)

    def __rsub__(self, other: Operand) -> Term:
        return app("sub", other, self)

    def __mul__(self, other: Operand) -> Term:
        return app("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return app("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return app("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return app("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return app("pow", self, other)

    def __neg__(self) -> Term:
        return app("neg", self)


class Num(Term):
    """An exact rational number."""

    __slots__ = __match_args__ = ("value",)
    value: Fraction

    def __new__(cls, value: int | Fraction) -> Num:
        return cls._intern(Fraction(value))

    def _describe(self) -> tuple[int, tuple[Term, ...], frozenset[Var]]:
        return hash((2 * self.value.numerator + 1, self.value.denominator)), (), frozenset()


class Var(Term):
    __slots__ = __match_args__ = ("name", "sort")
    name: str
    sort: Sort

    def __new__(cls, name: str, sort: Sort = REAL) -> Var:
        return cls._intern(name, sort)

    def _describe(self) -> tuple[int, tuple[Term, ...], frozenset[Var]]:
        return crc32(self.name.encode()), (), frozenset([self]).union(*(end.free for end in self.sort.bounds))


class App(Term):
    __slots__ = __match_args__ = ("op", "args")
    op: str
    args: tuple[Term, ...]

    def __new__(cls, op: str, args: tuple[Term, ...] = ()) -> App:
        return cls._intern(op, args)

    def _describe(self) -> tuple[int, tuple[Term, ...], frozenset[Var]]:
        return crc32(self.op.encode()), self.args, frozenset().union(*(arg.free for arg in self.args))


class Bind(Term):
    """`op(body for var in domain if condition)`. The variable is an `int` unless the domain holds other values."""

    __slots__ = __match_args__ = ("op", "var", "domain", "condition", "body")
    op: str
    var: Var
    domain: Term
    condition: Term
    body: Term

    def __new__(cls, op: str, var: Var, domain: Term, condition: Term, body: Term) -> Bind:
        return cls._intern(op, var, domain, condition, body)

    def _describe(self) -> tuple[int, tuple[Term, ...], frozenset[Var]]:
        free = self.domain.free | (self.condition.free | self.body.free) - {self.var}
        return crc32(self.op.encode()) + 1, (self.domain, self.condition, self.body), free


TRUE, FALSE = App("true"), App("false")
REALS, INTS = App("reals"), App("ints")
ZERO, ONE = Num(0), Num(1)


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Num(value)


def app(op: str, *args: Operand) -> App:
    return App(op, tuple(map(as_term, args)))


def is_call(term: Term, *ops: str) -> TypeGuard[App]:
    return isinstance(term, App) and term.op in ops


def is_binder(term: Term, *ops: str) -> TypeGuard[Bind]:
    return isinstance(term, Bind) and term.op in ops


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, from left to right. Those under a binder are included."""
    seen: set[Term] = set()
    pending = list(reversed(roots))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending.extend(reversed(term.parts))


def variables(*terms: Term) -> list[Var]:
    """The free variables, sorted by name."""
    return sorted(frozenset().union(*(term.free for term in terms)), key=lambda var: (var.name, var.sort.kind))


def names_in(*terms: Term) -> list[Var]:
    """The variables, free and bound."""
    found = (term.var if isinstance(term, Bind) else term for term in subterms(*terms))
    return [var for var in found if isinstance(var, Var)]


def fresh(like: Var, taken: Iterable[Var]) -> Var:
    """A variable of the same type as `like`, with its name if that is not taken, or else a numbered one."""
    names = {var.name for var in taken}
    stem = like.name.rstrip("0123456789")
    name = like.name if like.name not in names else next(f"{stem}{n}" for n in count(1) if f"{stem}{n}" not in names)
    return Var(name, like.sort)


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed immediate subterms. It does not guard against capture."""
    match term:
        case App(op, args):
            return App(op, tuple(map(change, args)))
        case Bind(op, var, domain, condition, body):
            return Bind(op, var, change(domain), change(condition), change(body))
    return term


def substitute(term: Term, values: Mapping[Any, Term]) -> Term:
    """Replace free variables, or whole subterms, all at once. Binders are renamed so that they capture nothing."""
    done: dict[Term, Term] = dict(values)
    needed = [old.free for old in values]

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = replaced(node) if any(free <= node.free for free in needed) else node
        return done[node]

    def replaced(node: Term) -> Term:
        match node:
            case Var(name, sort):
                return Var(name, sort.mapped(visit))
            case Bind(op, var, domain, condition, body):
                inner = {old: new for old, new in values.items() if var not in old.free and old.free <= node.free}
                incoming = node.free.union(*(new.free for new in inner.values()))
                if any(other.name == var.name for other in incoming):
                    renamed = inner[var] = fresh(var, incoming)
                    var = renamed
                return Bind(op, var, visit(domain), substitute(condition, inner), substitute(body, inner))
        return rebuild(node, visit)

    return visit(term)
