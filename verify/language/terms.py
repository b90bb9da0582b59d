"""The immutable term tree that every other part reads.

Terms are interned: equal terms are one object, so `==` and hashing cost nothing and shared subterms are stored once.
Hashes are addresses, so never let the order of a *set* of terms reach a result; sort by `Term.order` instead.

A term is checked against `signature.py` when it is made, so each is well sorted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeGuard
from weakref import WeakValueDictionary
from zlib import crc32

Operand: TypeAlias = "Term | int | Fraction"
Sorting: TypeAlias = Callable[[Sequence["Term"]], "Sort | None"]  # a term's sort from its parts, if they fit


class Unsupported(Exception):
    """A term that the prover has no rules for."""


class IllSorted(Unsupported):
    """There is no such term: the operator is unknown, or its arguments do not fit it."""


@dataclass(frozen=True)
class Sort:
    """A type. Sequences and sets have the index range `low..high`, and sequences an `item` type."""

    kind: Literal["real", "int", "bool", "seq", "set", "law", "fun", "measure", "field"]
    low: Term | None = None
    high: Term | None = None
    item: Sort | None = None
    chance: Literal["", "random", "iid", "independent"] = ""  # of a whole variable; the last two are of a `seq`
    infinite: bool = False  # of a domain that cannot be gone through, such as `reals`
    argument: Sort | None = None  # of a function, whose values are of the `item` type

    @property
    def bounds(self) -> tuple[Term, ...]:
        """The ends of every range in this type."""
        own = tuple(end for end in (self.low, self.high) if end is not None)
        return own + (self.item.bounds if self.item else ()) + (self.argument.bounds if self.argument else ())

    @property
    def is_sample(self) -> bool:
        """Whether the variable's terms are independent, of each other and of all else."""
        return self.chance in ("iid", "independent")

    def mapped(self, change: Callable[[Term], Term]) -> Sort:
        if not self.bounds:
            return self
        low, high = (end and change(end) for end in (self.low, self.high))
        item, argument = (sort and sort.mapped(change) for sort in (self.item, self.argument))
        return replace(self, low=low, high=high, item=item, argument=argument)


REAL, INT, BOOL = Sort("real"), Sort("int"), Sort("bool")
_SCALARS = {"real": REAL, "int": INT, "bool": BOOL}
_interned: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class Immutable:
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


_set = object.__setattr__


class Term(Immutable):
    __slots__ = ("__weakref__", "depth", "free", "order", "parts", "size", "value_sort")
    __match_args__: tuple[str, ...] = ()
    parts: tuple[Term, ...]  # the immediate subterms
    free: frozenset[Var]  # free variables, with those in their types' ranges
    value_sort: Sort  # for a scalar, the very object REAL, INT or BOOL
    size: int  # nodes, counted as a tree
    depth: int
    order: tuple[int, int]  # a sort key that is the same in every run
    printer: ClassVar[Callable[[Term], str]]  # from `printing`, which needs the signature

    @classmethod
    def _made(cls, key: tuple[Any, ...], sort: Sort, tag: int, parts: tuple[Term, ...], free: frozenset[Var]) -> Self:
        """A new term, whose fields are the key."""
        term = object.__new__(cls)
        for name, value in zip(cls.__match_args__, key):
            _set(term, name, value)
        size, depth, marks = 1, 0, [tag]
        for part in parts:
            size += part.size
            if part.depth > depth:
                depth = part.depth
            marks.append(part.order[1])
        _set(term, "value_sort", sort)
        _set(term, "parts", parts)
        _set(term, "free", free)
        _set(term, "size", size)
        _set(term, "depth", depth + 1)
        _set(term, "order", (size, hash(tuple(marks))))
        _interned[key] = term
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)

    def __repr__(self) -> str:
        return Term.printer(self)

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
        key = (Fraction(value),)
        if (term := _interned.get(key)) is None:
            top, bottom = key[0].as_integer_ratio()
            term = cls._made(key, INT if bottom == 1 else REAL, hash((2 * top + 1, bottom)), (), _NONE)
        return term


class Var(Term):
    __slots__ = __match_args__ = ("name", "sort")
    name: str
    sort: Sort

    def __new__(cls, name: str, sort: Sort = REAL) -> Var:
        if (term := _interned.get(key := (name, sort))) is None:
            term = cls._made(key, _of_values(sort), crc32(name.encode()), (), _NONE)
            _set(term, "free", frozenset([term]).union(*(end.free for end in sort.bounds)))
        return term


def _of_values(sort: Sort) -> Sort:
    """The sort of the values that a variable takes."""
    if sort.kind in _SCALARS:
        return _SCALARS[sort.kind]
    if sort.chance and (sort.kind == "measure" or sort.infinite):  # a probability space: its law, and its outcomes
        return replace(sort, chance="")
    if (
        sort.kind not in ("seq", "set", "fun")
        or (sort.infinite and not (sort.item and sort.item.kind == "seq"))  # only a convex set of vectors may be
        or any(end.value_sort not in (INT, REAL) for end in sort.bounds)
    ):
        raise IllSorted("no variable is of this sort")
    return replace(sort, item=sort.item and _of_values(sort.item), chance="")


class App(Term):
    __slots__ = __match_args__ = ("op", "args")
    sortings: ClassVar[dict[str, Sorting]] = {}  # from the signature
    op: str
    args: tuple[Term, ...]

    def __new__(cls, op: str, args: tuple[Term, ...] = ()) -> App:
        if (term := _interned.get(key := (op, args))) is None:
            sort, free = _sorted(cls.sortings, op, args), _NONE
            for arg in args:
                if not arg.free <= free:
                    free = free | arg.free if free else arg.free
            term = cls._made(key, sort, crc32(op.encode()), args, free)
        return term


class Bind(Term):
    """`op(body for var in domain if condition)`. The variable is an `int` unless the domain holds other values."""

    __slots__ = __match_args__ = ("op", "var", "domain", "condition", "body")
    sortings: ClassVar[dict[str, Sorting]] = {}
    op: str
    var: Var
    domain: Term
    condition: Term
    body: Term

    def __new__(cls, op: str, var: Var, domain: Term, condition: Term, body: Term) -> Bind:
        if (term := _interned.get(key := (op, var, domain, condition, body))) is None:
            sort = _sorted(cls.sortings, op, key[1:])
            free = domain.free | (condition.free | body.free) - {var}
            term = cls._made(key, sort, crc32(op.encode()) + 1, key[2:], free)
        return term


def _sorted(sortings: Mapping[str, Sorting], op: str, parts: Sequence[Term]) -> Sort:
    if op not in sortings:
        raise IllSorted(f"there is no operator `{op}`")
    if (sort := sortings[op](parts)) is None:
        raise IllSorted(f"`{op}` does not take ({', '.join(part.value_sort.kind for part in parts)})")
    return sort


def _constant(op: str, sort: Sort) -> App:
    """One of the few that the signature itself is written with."""
    return App._made((op, ()), sort, crc32(op.encode()), (), _NONE)


_NONE: frozenset[Var] = frozenset()
TRUE, FALSE = _constant("true", BOOL), _constant("false", BOOL)
REALS = _constant("reals", Sort("set", item=REAL, infinite=True))
INTS = _constant("ints", Sort("set", item=INT, infinite=True))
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
            domain = change(domain)
            if var.sort.bounds:  # as in `for y in vec(d)`, the variable takes its ranges from the domain
                ranged = Var(var.name, domain.value_sort.item or var.sort)
                var, condition, body = ranged, substitute(condition, {var: ranged}), substitute(body, {var: ranged})
            return Bind(op, var, domain, change(condition), change(body))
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
                if var.sort.bounds:  # as in `for y in vec(d)`
                    var = inner[node.var] = Var(var.name, var.sort.mapped(visit))
                return Bind(op, var, visit(domain), substitute(condition, inner), substitute(body, inner))
        return rebuild(node, visit)

    return visit(term)
