"""Reading `fun(...)`, the calls that take a function or a convex set, and the checks of their sizes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

from verify.language import vectors
from verify.language.binding import bind
from verify.language.convexity import MEASURED, PROPERTIES, SPELT, is_convex_set
from verify.language.errors import InputError
from verify.language.functions import FUNCTIONS
from verify.language.kinds import kind_of, placeholder, require
from verify.language.mappings import argument_sort, at, is_function, space
from verify.language.namespace import Definition, Scope
from verify.language.printing import show_sort
from verify.language.sorts import element_sort, includes, is_finite, is_random, sort_of
from verify.language.source import Node
from verify.language.terms import INTS, ONE, REAL, TRUE, App, IllSorted, Num, Sort, Term, app

if TYPE_CHECKING:
    from verify.language.elaboration import Elaborator

MOST_DERIVATIVES = 8
# What each takes: f a function, c a number, x a point, K a set, X a list of points. After `|` they may be left out.
_FORMS = {SPELT.get(op, op): "fc|K" if op in MEASURED else "f|K" for op in PROPERTIES}
_FORMS |= {"grad": "fx", "derivative": "fx|c", "subgrad": "fx", "prox": "fxc", "proj": "Kx"}
_FORMS |= {"ball": "xc", "box": "xx", "hull": "X"}
_OPS = {name: op for op, name in SPELT.items()}
NAMES = frozenset({*_FORMS, "fun"})


def read(reader: Elaborator, name: str, node: Node, scope: Scope) -> Term | None:
    """None, if it is `nondecreasing` or `nonincreasing` of a sequence."""
    nodes = node.parts[1:]
    if name == "fun":
        return function(reader, node, scope)
    if name == "subgrad":
        raise node.error(f"{node.quoted} is not a value", "It is used only as in `g in subgrad(f, x)`.")
    if name in _OPS and not (nodes and _names_function(reader, nodes[0], scope)):
        return None
    args = arguments(reader, name, node, scope)
    if name == "derivative" and len(args) == 3:
        order = args[2]
        if not (isinstance(order, Num) and order.value in range(MOST_DERIVATIVES + 1)):
            raise nodes[2].error(f"the order of a derivative is a numeral from 0 to {MOST_DERIVATIVES}")
    return _made(_OPS.get(name, name), node, *args)


def subgradient(reader: Elaborator, slope: Term, node: Node, scope: Scope) -> Term:
    f, x = arguments(reader, "subgrad", node, scope)
    return _made("subgradient", node, point(slope, argument_sort(f), node), f, x)


def _made(op: str, node: Node, *args: Term) -> Term:
    try:
        return App(op, args)
    except IllSorted:
        wanted = "`real -> real`" if op in (*SPELT, "derivative") else "one argument with a real value"
        found = show_sort(sort_of(next(filter(is_function, args), args[0])))
        raise node.error(f"{node.quoted} needs a function of {wanted}, but has `{found}`") from None


def arguments(reader: Elaborator, name: str, node: Node, scope: Scope) -> list[Term]:
    """The points and sets are read first, since they say what a `fun` takes."""
    nodes, (needed, _, optional) = node.parts[1:], _FORMS[name].partition("|")
    if not len(needed) <= len(nodes) <= len(needed + optional):
        form = ", ".join(needed + optional).replace("X", "[x, y, ...]")
        raise node.error(f"`{name}` does not take {len(nodes)} of these arguments", f"Write `{name}({form})`.")
    args: dict[int, Term] = {}
    source: Sort | None = None
    for place, (kind, part) in sorted(enumerate(zip(needed + optional, nodes)), key=lambda each: each[1][0] == "f"):
        if kind == "c":
            args[place] = reader.number(part, scope)
            continue
        if kind == "f":
            args[place] = function(reader, part, scope, [source] if source else [])
            own = argument_sort(args[place])
        elif kind == "K":
            args[place] = domain = reader.domain(part, scope)
            if is_finite(domain) or domain is INTS or (name == "proj" and not is_convex_set(domain)):
                raise part.error(f"{part.quoted} is no convex set", "Declare one, as in `let K: convex_set(d)`.")
            own = _space_of(element_sort(sort_of(domain)), part)
        else:
            args[place] = reader.term(part, scope)
            if name in ("ball", "box", "hull"):
                vectors.arrays(part, require("sequence", args[place], part), depth=2 if kind == "X" else 1)
            sort = sort_of(args[place])
            own = _space_of(element_sort(sort) if kind == "X" else sort, part)
        if source and not _is_same_space(source, own):
            raise node.error(f"{node.quoted} mixes `{show_sort(source)}` and `{show_sort(own)}`")
        source = own
    return [args[place] for place in range(len(nodes))]


def _space_of(sort: Sort, node: Node) -> Sort:
    """The reals, or the vectors of one size."""
    if includes(REAL, sort):
        return REAL
    if sort.kind != "seq" or sort.low is not ONE or not sort.high or not includes(REAL, element_sort(sort)):
        raise node.error(f"{node.quoted} is neither `real` nor a `vec(d)`", "A vector is indexed from 1.")
    return vectors.of_sizes(sort.high)


def _is_same_space(a: Sort, b: Sort) -> bool:
    return a.kind == b.kind and (a.kind != "seq" or vectors.same_range(a, b))


def point(term: Term, sort: Sort, node: Node) -> Term:
    """The term, if it lies in the space of this sort."""
    if not _is_same_space(_space_of(sort, node), _space_of(sort_of(term), node)):
        raise node.error(f"{node.quoted} needs a `{show_sort(sort)}`, but has a `{show_sort(sort_of(term))}`")
    return term


def applied(f: Term, x: Term, node: Node) -> Term:
    return at(f, point(x, argument_sort(f), node))


def declared(sources: Sequence[Sort], result: Sort, node: Node) -> Sort:
    """The type `(a, b) -> result`."""
    if any(sort.chance or sort.kind == "int" for sort in (*sources, result)):
        raise node.error(f"{node.quoted} is not a type", "A function takes and gives `real` or `vec(d)`.")
    result = _space_of(result, node)
    for source in reversed(sources):
        result = Sort("fun", item=result, argument=_space_of(source, node))
    return result


def sources_of(sort: Sort) -> list[Sort]:
    return [sort.argument, *sources_of(element_sort(sort))] if sort.argument else []


def as_declared(term: Term, sort: Sort, node: Node) -> Term:
    """A function, if it takes and gives the same sizes as the type."""
    own, wanted = sort_of(term), sort
    while own.argument and wanted.argument and _is_same_space(own.argument, wanted.argument):
        own, wanted = element_sort(own), element_sort(wanted)
    if own.argument or wanted.argument or not _is_same_space(_space_of(own, node), wanted):
        raise node.error(f"{node.quoted} is a `{show_sort(sort_of(term))}`, but a `{show_sort(sort)}` is needed here")
    return term


# Functions that are written out


def _names_function(reader: Elaborator, node: Node, scope: Scope) -> bool:
    return _parameters(reader, node, scope) is not None or is_function(reader.term(node, scope))


def _parameters(reader: Elaborator, node: Node, scope: Scope) -> Sequence[str] | None:
    """Those of a `fun`, a definition or a built-in function."""
    if node.kind == "NAME":
        meaning = reader.lookup(node.value, node, scope)
        if isinstance(meaning, Definition):
            return None if meaning.is_indexed else meaning.parameters
        return ["x"] if meaning is None and node.value in FUNCTIONS and FUNCTIONS[node.value].arity == 1 else None
    if node.kind != "call" or node.parts[0].value != "fun" or not reader.is_builtin(node.parts[0], scope):
        return None
    *names, last = node.parts[1:] or [node]
    names += last.parts[:1]
    if last.kind != "outcome" or any(name.kind not in ("NAME", "LATEX") for name in names):
        raise node.error(f"{node.quoted} is no function", "Write `fun(x: EXPR)` or `fun(x, y: EXPR)`.")
    if len(set(map(reader.name, names))) < len(names):
        raise node.error(f"a parameter is repeated in {node.quoted}")
    return [reader.name(name) for name in names]


def function(reader: Elaborator, node: Node, scope: Scope, sources: Sequence[Sort] = ()) -> Term:
    """With no `sources` to say what it takes, an argument is real, or else a vector of the one size that fits."""
    names = _parameters(reader, node, scope)
    if names is None:
        return require("function", reader.term(node, scope), node)
    if len(sources) == len(names):
        return _abstracted(reader, node, scope, names, sources)
    try:
        return _abstracted(reader, node, scope, names, [REAL] * len(names))
    except InputError as error:
        fault = error
    spaces = [REAL, *_vector_spaces(reader, scope)]
    for count in range(1, len(names) + 1):
        found = []
        for choice in product(spaces, repeat=len(names)):
            if sum(sort is not REAL for sort in choice) == count:
                try:
                    found.append(_abstracted(reader, node, scope, names, choice))
                except InputError as error:
                    fault = error
        if len(found) > 1:
            sorts = " or ".join(f"`{show_sort(sort_of(each))}`" for each in found[:2])
            raise node.error(f"{node.quoted} may be a {sorts}", "Declare it with `let`, and then `define` it.")
        if found:
            return found[0]
    raise fault


def _abstracted(reader: Elaborator, node: Node, scope: Scope, names: Sequence[str], sorts: Sequence[Sort]) -> Term:
    points = [placeholder(name, sort) for name, sort in zip(names, sorts)]
    if node.kind == "call":
        body = reader.term(node.parts[-1].parts[1], {**scope, **dict(zip(names, points))})
    elif isinstance(meaning := reader.lookup(node.value, node, scope), Definition):
        body = reader.call(meaning, list(points), node)
    else:
        body = app(node.value, require("number", points[0], node))
    return closed(points, body, node)


def closed(points: Sequence[Term], body: Term, node: Node) -> Term:
    """The function of these placeholders."""
    if kind_of(body) != "function":
        _space_of(sort_of(body), node)
    if is_random(body) or any(x in end.free for x in points for end in sort_of(body).bounds):
        raise node.error(f"{node.quoted} is no function: it is random, or its size depends on its argument")
    for x in reversed(points):
        body = bind("fun", x, space(sort_of(x)), TRUE, body)  # type: ignore[arg-type]
    return body


def _vector_spaces(reader: Elaborator, scope: Scope) -> list[Sort]:
    def inside(sort: Sort | None) -> Iterator[Sort]:
        if sort and sort.kind == "seq" and sort.low is ONE and sort.high and sort.item == REAL:
            yield vectors.of_sizes(sort.high)
        elif sort:
            yield from (*inside(sort.argument), *inside(sort.item))

    known = [term for term in (*reader.names.values.values(), *scope.values()) if isinstance(term, Term)]
    return list(dict.fromkeys(each for term in known for each in inside(sort_of(term))))
