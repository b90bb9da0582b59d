"""The functions that the language names, applied to terms that are already read."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verify.language import divergences, lookalikes, matrices, vectors
from verify.language.analysis import is_endless
from verify.language.binders import Clause, nest
from verify.language.binding import bind
from verify.language.declarations import size
from verify.language.errors import suggestion
from verify.language.functions import FUNCTIONS
from verify.language.kinds import kind_of, placeholder, require
from verify.language.logic import RATE_CALLS
from verify.language.signature import indices
from verify.language.sorts import element_sort, sort_of
from verify.language.source import Node
from verify.language.terms import INT, TRUE, App, Term, Var, app

BINDERS = ("all", "any", "sum", "prod", "min", "max", "argmin", "argmax", "seq", "sup", "inf", "integral")
INFINITY = Var("∞")  # only ever the second argument of `norm`, and never left in a term
# The calls that theories add: how many arguments each may take, and its term, given the call and the arguments.
CALLS: dict[str, tuple[tuple[int, ...], Callable[..., Term]]] = {
    "dot": ((2,), lambda node, x, y: vectors.of_vectors("dot", node, x, y)),
    "vec": ((1,), lambda node, d: app("vec", size(d, node.parts[1]))),
    "mat": ((2,), lambda node, m, n: app("mat", size(m, node.parts[1]), size(n, node.parts[2]))),
    **matrices.CALLS,
    **divergences.CALLS,
}
_ARITIES = {name: function.arity for name, function in FUNCTIONS.items()} | {"Cov": 2, "norm": 2, "interval": 2}
_ARITIES |= dict.fromkeys(("ln", "len", "nonincreasing", "nondecreasing", "indicator", "E", "P", "Var"), 1)
NAMES = frozenset({*_ARITIES, *CALLS, *BINDERS, *RATE_CALLS})


def apply(name: str, node: Node, args: Sequence[Term], nodes: Sequence[Node]) -> Term:
    def each(kind: str) -> tuple[Term, ...]:
        return tuple(require(kind, arg, arg_node) for arg, arg_node in zip(args, nodes))

    if name in BINDERS:
        if name in ("min", "max") and len(args) > 1:
            return App(name, each("number"))
        return _over_collection(name, node, args)
    if name == "norm" and args and matrices.is_matrix(args[0]):
        raise node.error(f"{node.quoted} could be any of several norms", "Write `opnorm(A)` or `frobenius(A)`.")
    if name == "norm" and len(args) == 1:
        return vectors.of_vectors("norm", node, *each("sequence"))
    if name in CALLS:
        counts, read = CALLS[name]
        if len(args) not in counts:
            raise node.error(f"`{name}` takes {' or '.join(map(arguments, counts))}, not {len(args)}")
        return read(node, *args)
    _check_arity(name, node, len(args))
    match name:
        case "norm":
            (vector,) = vectors.arrays(node, require("sequence", args[0], nodes[0]), depth=1)
            if args[1] is INFINITY:
                return app("max_norm", vector)
            return app("p_norm", vector, require("number", args[1], nodes[1]))
        case "len":
            if is_endless(sort_of(args[0])) or sort_of(args[0]).infinite:
                raise node.error(f"{nodes[0].quoted} is infinite, so it has no `len`")
            return App(name, each("set" if kind_of(args[0]) == "set" else "sequence"))
        case "nonincreasing" | "nondecreasing" if is_endless(sort_of(args[0])):
            k = placeholder("k", INT)
            pair = [require("number", app("index", args[0], place), node) for place in (k, k + 1)]
            return bind("all", k, indices(args[0]), TRUE, app("ge" if name == "nonincreasing" else "le", *pair))
        case "nonincreasing" | "nondecreasing":
            return vectors.of_vectors(name, node, *each("sequence"))
        case "indicator":
            return app("if", *each("formula"), 1, 0)
        case "P":
            return App(name, each("formula"))
        case "E":
            return vectors.expectation(node, args[0])
        case "Var" | "Cov":
            centred = [arg - app("E", arg) for arg in each("number")]
            return app("E", centred[0] ** 2 if name == "Var" else centred[0] * centred[1])
    return App("log" if name == "ln" else name, each("number"))


def _check_arity(name: str, node: Node, count: int) -> None:
    if name in RATE_CALLS:
        raise node.error(f"{node.quoted} is not a number", f"A rate reads `show f == {name}(g) as n -> oo`.")
    if name == "law":
        raise node.error("a law is the value of a random variable", "Use it in an `example` or `counterexample` line.")
    if name not in _ARITIES:
        if meant := lookalikes.CALLS.get(name.lower()):
            raise node.error(f"`{name}` is not a function", meant)
        remedy = (
            f"Write `{name}*(...)` for a product, or add a line `define {name}(x) = ...`. "
            f"An unknown function is declared by `let {name}: real -> real`."
        )
        raise node.error(f"`{name}` is not a function", suggestion(name, NAMES, remedy) if len(name) > 1 else remedy)
    if count != _ARITIES[name]:
        remedy = "For another base, write `log(x)/log(b)`." if name == "log" else ""
        raise node.error(f"`{name}` takes {arguments(_ARITIES[name])}, not {count}", remedy)


def arguments(count: int) -> str:
    return f"{count} argument{'s' * (count != 1)}"


def _over_collection(op: str, node: Node, args: Sequence[Term]) -> Term:
    """`sum(x)`, `max(G)` and the like: over the terms of a sequence or the members of a set."""
    kind = kind_of(args[0]) if len(args) == 1 and op not in ("seq", "integral") else ""
    is_quantifier = op in ("all", "any")
    if kind == "sequence" and is_endless(sort_of(args[0])):
        k = placeholder("k", INT)
        return nest(
            op, [Clause(k, indices(args[0]), TRUE)], app("index", args[0], k), node._replace(parts=node.parts[1:])
        )
    if kind == "sequence":
        needed = "formula" if is_quantifier else "number"
        return vectors.termwise(op, lambda x: require(needed, x, node), *vectors.checked(node, *args))
    if kind == "set" and op in ("sum", "prod", "min", "max", "sup", "inf"):
        member = placeholder("k", element_sort(sort_of(args[0])))
        return nest(op, [Clause(member, args[0], TRUE)], member, node._replace(parts=node.parts[1:]))
    raise node.error(f"`{op}` needs something to range over", f"Write `{op}(... for k in 1..n)`.")
