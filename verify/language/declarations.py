"""Types as they are written after `let`, and fitting a term to one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from verify.language import function_calls, limits, lookalikes
from verify.language.constants import small_constant
from verify.language.convexity import convex_sets
from verify.language.errors import suggestion
from verify.language.kinds import range_end, require_integer, shape
from verify.language.sorts import includes, is_random, sort_of
from verify.language.source import Node
from verify.language.terms import BOOL, INT, REAL, App, Sort, Term, Var, is_call
from verify.language.vectors import of_sizes, rebased

_PLAIN = {"real": REAL, "int": INT, "bool": BOOL}
_RANGED = ("seq", "set", "iid", "independent", "filtration")
_CHANCES: dict[str, Literal["random", "iid", "independent"]] = {
    "iid": "iid",
    "independent": "independent",
    "filtration": "random",
}
_TYPES = (
    "The types are real, int, bool, seq(a..b), seq(a..b) of TYPE, vec(d), mat(m, n), set(a..b), random TYPE, "
    "iid(a..b) of TYPE, independent(a..b) of TYPE, filtration(a..b), convex_set(d) and TYPE -> TYPE."
)
# The types that are written with sizes: how many, and the sort for them.
SIZED: dict[str, tuple[int, Callable[..., Sort]]] = {
    "vec": (1, of_sizes),
    "mat": (2, of_sizes),
    "convex_set": (1, lambda d: convex_sets(of_sizes(d))),
}


def declared_sort(node: Node, term_of: Callable[[Node], Term]) -> Sort:
    if node.kind == "arrow":
        *sources, result = (declared_sort(part, term_of) for part in node.parts)
        return function_calls.declared(sources, result, node)
    word, *rest = (part for part in node.parts if part.kind not in ("random", "type", "arrow"))
    name, inner = word.value, node.find("type") or node.find("arrow")
    if name not in (*_PLAIN, *_RANGED, *SIZED):
        remedy = lookalikes.TYPES.get(name.lower()) or suggestion(name, [*_PLAIN, *_RANGED, *SIZED], _TYPES)
        raise word.error(f"{word.quoted} is not a type", remedy)
    count = SIZED[name][0] if name in SIZED else int(name in _RANGED)
    if len(rest) != count or (inner and name not in ("seq", "iid", "independent")):
        raise node.error(f"{node.quoted} is not a type", _TYPES if rest else lookalikes.TYPES.get(name, _TYPES))
    if name in _PLAIN:
        sort = _PLAIN[name]
    elif name in SIZED:
        sort = SIZED[name][1](*(size(term_of(part), part) for part in rest))
    else:
        ends = term_of(rest[0])
        is_endless = is_call(ends, "onward") and name == "seq"
        if not (is_call(ends, "range") or is_endless) or is_random(ends):
            raise rest[0].error(f"`{name}` needs a range with nonrandom ends", f"Write it like `{name}(1..n)`.")
        item = INT if name == "set" else declared_sort(inner, term_of) if inner else REAL
        if item.chance:
            raise node.error(
                "randomness belongs to the whole variable", "Write `random seq(..) of T` or `iid(..) of T`."
            )
        low, high, *_ = *ends.parts, None
        sort = Sort("set" if name == "set" else "seq", low, high, item, _CHANCES.get(name, ""))
    sort = replace(sort, chance=sort.chance or "random") if node.find("random") else sort
    if sort.chance and (name == "convex_set" or node.span.text.count("->")):
        raise node.error("a function or a convex set cannot be random")
    return sort


def size(term: Term, node: Node) -> Term:
    """The `d` of `vec(d)`."""
    if is_call(term, "range", "onward") or is_random(term):
        raise node.error(f"{node.quoted} is not a size", "Give one nonrandom integer, as in `vec(d)`.")
    if (small_constant(term) or 0) > limits.DIMENSION:
        raise node.error(f"the size {node.quoted} is more than {limits.DIMENSION:,}", "Make it a variable.")
    return range_end(term, node, "floor")


def fitted(term: Term, name: str, sort: Sort, node: Node) -> Term:
    """The term as a value for a name of this type. A list takes the type's index range."""
    if sort.kind == "int" and shape(sort_of(term)) == "number":
        return require_integer(term, node, f"the value of `{name}`")
    if sort.kind == "fun" == sort_of(term).kind:
        return function_calls.as_declared(term, sort, node)
    if not includes(sort, sort_of(term)) and term is not App("list"):
        found, needed = shape(sort_of(term)), shape(sort)
        detail = f"is a {found}" if found != needed else "holds reals"
        raise node.error(
            f"`{name}` is a {needed}{' that holds integers' * (found == needed)}, but {node.quoted} {detail}"
        )
    return rebased(term, sort.low) if sort.kind == "seq" and sort.low and not isinstance(term, Var) else term


def length(sort: Sort) -> int | None:
    """The number of indices, if both ends are plain numbers."""
    low, high = (small_constant(end) if end else None for end in (sort.low, sort.high))
    return None if low is None or high is None else max(0, int(high - low) + 1)
