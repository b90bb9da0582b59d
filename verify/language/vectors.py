"""Sequences as vectors: their rows of the signature, each short for a term in the entries, and how they are read."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verify.language.binding import bind
from verify.language.chance import at_outcome
from verify.language.constants import difference, shifted
from verify.language.kinds import kind_of, placeholder, require, shape, written
from verify.language.logic import eq, le
from verify.language.signature import (
    BINDERS,
    OPERATORS,
    Binder,
    Level,
    Operator,
    Spelling,
    call,
    declare,
    defined_as,
    indices,
    shorthand,
)
from verify.language.sorts import element_sort, is_integer, is_number, is_random, is_sequence, sort_of
from verify.language.source import Node
from verify.language.terms import (
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_binder,
)
from verify.language.unfolding import longhand

# Sizes


def same_range(a: Sort, b: Sort) -> bool:
    return 0 < len(ends := _ends(a)) == len(_ends(b)) and all(difference(x, y) == 0 for x, y in zip(ends, _ends(b)))


def _ends(sort: Sort) -> list[Term]:
    return [end for end in (sort.low, sort.high) if end]


def axes(term: Term) -> list[Sort] | None:
    """Of an array of numbers, the sort along each axis: none for a number, one for a vector, two for a matrix."""
    found, sort = [], sort_of(term)
    while sort.kind == "seq" and sort.low and sort.high:
        found.append(sort)
        sort = element_sort(sort)
    return found if sort.kind in ("real", "int") else None


def is_vector(term: Term) -> bool:
    return len(axes(term) or ()) == 1


def are_alike(*arrays: Term) -> bool:
    """Whether they are arrays of numbers with the same index ranges."""
    first, *others = (axes(array) or [] for array in arrays)
    return bool(first) and all(len(other) == len(first) and all(map(same_range, first, other)) for other in others)


def of_sizes(*sizes: Term) -> Sort:
    """`vec(d)` or `mat(m, n)`."""
    return Sort("seq", ONE, sizes[0], of_sizes(*sizes[1:])) if sizes else REAL


# Definitions


def entry(array: Term, *places: Term) -> Term:
    """`array[i][j]`, for indices that run over the whole range."""
    for place in places:
        array = at_outcome(array.body, array.var, place) if is_binder(array, "seq") else app("index", array, place)
    return array


def over(op: str, span: Term, body: Callable[[Var], Term], *around: Term) -> Bind:
    """`op(body(i) for i in span)`, where the body is made of the terms `around`."""
    index = fresh(Var("i", INT), span.free.union(*(term.free for term in around)))
    return Bind(op, index, span, TRUE, body(index))


def termwise(op: str, combine: Callable[..., Term], *arrays: Term, scalars: Sequence[Term] = ()) -> Bind:
    """The binder `op` over the arrays' common range, whose body combines their terms, and perhaps some `scalars`."""
    return over(op, indices(arrays[0]), lambda i: combine(*(entry(array, i) for array in arrays)), *arrays, *scalars)


def entrywise(combine: Callable[..., Term], *arrays: Term, scalars: Sequence[Term] = (), op: str = "seq") -> Term:
    """Likewise along every axis."""
    if not is_sequence(arrays[0]):
        return combine(*arrays)
    return termwise(op, lambda *terms: entrywise(combine, *terms, scalars=scalars, op=op), *arrays, scalars=scalars)


def _sum_of_squares(x: Term) -> Term:
    return termwise("sum", lambda a: a**2, x)


def _p_norm(x: Term, order: Term) -> Term:
    if order is ONE:
        return termwise("sum", lambda a: app("abs", a), x)
    if order is Num(2):
        return app("norm", x)
    return termwise("sum", lambda a: app("abs", a) ** order, x, scalars=[order]) ** _of_numbers("div", ONE, order)


def _max_norm(x: Term) -> Term:
    """An empty vector has norm 0."""
    largest = termwise("max", lambda a: app("abs", a), x)
    low, high = largest.domain.parts
    spread = difference(high, low)
    return largest if spread is not None and spread >= 0 else app("if", le(low, high), largest, ZERO)


def _in_simplex(x: Term) -> Term:
    return app("and", termwise("all", lambda a: app("ge", a, 0), x), eq(termwise("sum", lambda a: a, x), 1))


def _summed(total: Bind) -> Term:
    """A sum of vectors is the vector of the sums."""
    if not is_sequence(total.body):
        return Bind("sum", total.var, total.domain, total.condition, total.body)
    var, domain, condition = total.var, total.domain, total.condition

    def of_terms(term: Term) -> Term:
        return Bind("vector_sum" if is_sequence(term) else "sum", var, domain, condition, term)

    return termwise("seq", of_terms, total.body, scalars=[var, domain, condition])


def _sum_sorting(parts: Sequence[Term]) -> Sort | None:
    var, domain, condition, body = parts
    is_one_size = not any(var in end.free for end in sort_of(body).bounds)
    fits = axes(body) and is_one_size and BINDERS["sum"].sorting([var, domain, condition, ZERO])
    return sort_of(body) if fits else None


def _mean(term: Term) -> Term | None:
    return entrywise(lambda a: app("E", a), term) if is_sequence(term) else None


def _mean_sorting(args: Sequence[Term]) -> Sort | None:
    if len(args) != 1 or axes(args[0]) is None or any(map(is_random, sort_of(args[0]).bounds)):
        return None
    return sort_of(_mean(args[0]) or args[0] / 2)


def _of_numbers(op: str, *args: Term) -> Term:
    """A signed or fractional literal becomes one number."""
    match op, args:
        case "neg", (Num(value),):
            return Num(-value)
        case "div", (Num(top), Num(bottom)) if bottom and top.denominator == bottom.denominator == 1:
            return Num(top / bottom)
    return App(op, args)


def _linear(op: str, kinds: str) -> Operator:
    """The operator `op` of numbers, entry by entry. `kinds` has `v` for each array and `s` for each scalar."""

    def split(args: Sequence[Term], wanted: str) -> list[Term]:
        return [arg for arg, kind in zip(args, kinds) if kind == wanted]

    def fits(*args: Term) -> bool:
        return len(args) == len(kinds) and are_alike(*split(args, "v")) and all(map(is_number, split(args, "s")))

    def definition(*args: Term) -> Term:
        def combine(*entries: Term) -> Term:
            rest = iter(entries)
            return _of_numbers(op, *(next(rest) if kind == "v" else arg for arg, kind in zip(args, kinds)))

        return entrywise(combine, *split(args, "v"), scalars=split(args, "s"))

    row = OPERATORS[op]
    latex = row.latex._replace(joint=r" \cdot ") if (op, kinds) == ("mul", "vs") else row.latex
    return shorthand(fits, definition, row.text, latex)


def vectors_alike(count: int) -> Callable[..., bool]:
    return lambda *args: len(args) == count and all(map(is_vector, args)) and are_alike(*args)


def _space_sorting(sizes: Sequence[Term]) -> Sort | None:
    return Sort("set", item=of_sizes(*sizes), infinite=True) if all(map(is_integer, sizes)) else None


_NORM = r"\left\|{0}\right\|"
_LINEAR = {
    ("add", "vv"): "vector_add",
    ("sub", "vv"): "vector_sub",
    ("neg", "v"): "vector_neg",
    ("mul", "sv"): "scalar_times",
    ("mul", "vs"): "times_scalar",
    ("div", "vs"): "over_scalar",
}

declare({name: _linear(*form) for form, name in _LINEAR.items()})
declare({
    "vector_sum": Binder(_sum_sorting, "sum({})", r"\sum", definition=_summed),
    "E": OPERATORS["E"].extended(_mean_sorting, _mean),
    "dot": shorthand(
        vectors_alike(2),
        lambda x, y: termwise("sum", lambda a, b: a * b, x, y),
        call("dot")[0],
        Spelling(r"\left\langle {all}\right\rangle"),
    ),
    "norm": shorthand(vectors_alike(1), lambda x: app("sqrt", _sum_of_squares(x)), call("norm")[0], Spelling(_NORM)),
    "squared_norm": shorthand(
        vectors_alike(1), _sum_of_squares, Spelling("norm({0})^2", Level.POWER), Spelling(_NORM + "^{{2}}", Level.POWER)
    ),
    "p_norm": shorthand(
        lambda *args: len(args) == 2 and is_vector(args[0]) and is_number(args[1]),
        _p_norm,
        call("norm")[0],
        Spelling(_NORM + "_{{{1}}}"),
    ),
    "max_norm": shorthand(vectors_alike(1), _max_norm, Spelling("norm({0}, oo)"), Spelling(_NORM + r"_{{\infty}}")),
    "in_simplex": shorthand(
        vectors_alike(1),
        _in_simplex,
        Spelling("{0} in simplex", Level.RELATION, (Level.RANGE,)),
        Spelling(r"{0} \in \Delta", Level.RELATION, (Level.RANGE,)),
    ),
    "equal_entries": defined_as(
        lambda *args: len(args) == 2 and are_alike(*args),
        lambda x, y: entrywise(eq, x, y, op="all"),
        OPERATORS["eq"].text,
        OPERATORS["eq"].latex,
    ),
    "vec": Operator(
        lambda args: _space_sorting(args) if len(args) == 1 else None, call("vec")[0], Spelling(r"\mathbb{{R}}^{{{0}}}")
    ),
    "mat": Operator(
        lambda args: _space_sorting(args) if len(args) == 2 else None,
        call("mat")[0],
        Spelling(r"\mathbb{{R}}^{{{0} \times {1}}}", operands=(Level.POWER,)),
    ),
})  # fmt: skip


# Reading


def checked(node: Node, *sequences: Term) -> tuple[Term, ...]:
    """The sequences, if they share one index range."""
    sorts = [sort_of(require("sequence", sequence, node)) for sequence in sequences]
    if any(sort.low and not sort.high for sort in sorts):
        raise node.error(
            f"{node.quoted} needs finite sequences", "For an infinite one, write out its terms, as in `x[k]`."
        )
    if sorts[0].low is None or sorts[0].high is None:
        raise node.error(f"the length of a sequence in {node.quoted} depends on a condition", "Write out the sum.")
    if not all(same_range(sorts[0], sort) for sort in sorts):
        ranges = " and ".join(written(app("range", s.low, s.high)) if s.low and s.high else "another" for s in sorts)
        raise node.error(f"{node.quoted} needs one index range, but has {ranges}", "Declare both over the same range.")
    return sequences


def arrays(node: Node, *terms: Term, depth: int | None = None) -> tuple[Term, ...]:
    """The terms, if they are alike and hold numbers; and have so many axes, if that is given."""
    inner = terms
    while is_sequence(inner[0]) if depth is None else depth:
        inner = tuple(app("index", each, 0) for each in checked(node, *inner))
        depth = depth and depth - 1
    for each in inner:
        require("number", each, node)
    return terms


def of_vectors(op: str, node: Node, *terms: Term) -> Term:
    return App(op, arrays(node, *terms, depth=1))


def arithmetic(op: str, node: Node, *args: Term) -> Term:
    """`add`, `sub`, `mul`, `div` or `neg` of numbers or arrays."""
    kinds = "".join({"number": "s", "sequence": "v"}.get(kind_of(arg), "?") for arg in args)
    if set(kinds) == {"s"}:
        return _of_numbers(op, *args)
    if (op, kinds) in _LINEAR:
        arrays(node, *filter(is_sequence, args))
        return App(_LINEAR[op, kinds], args)
    remedy = "Vectors have `x + y`, `x - y`, `a*x`, `x/a`, `dot(x, y)` and `norm(x)`. Write `x[i]` for one term."
    if kinds == "vv" and op == "mul" and not all(map(is_vector, args)):
        remedy = "Write `A @ B` for the product of matrices."
    found = " and a ".join(shape(sort_of(arg)).partition(" ")[0] for arg in args)
    raise node.error(f"{node.quoted} cannot combine a {found} in this way", remedy)


def power(base: Term, exponent: Term) -> Term:
    """`base^exponent`, with `norm(x)^2` read as the sum of squares."""
    match base:
        case App("norm", (x,)) | App("p_norm", (x, Num(2))) if exponent is Num(2):
            return app("squared_norm", x)
        case App("sqrt", (Bind("sum", body=App("pow", (_, Num(2)))) as squares,)) if exponent is Num(2):
            return squares
    return base**exponent


def expectation(node: Node, term: Term) -> Term:
    if kind_of(term) == "formula":
        raise node.error(f"{node.quoted} takes the mean of a formula", "Write `P(FORMULA)` for its probability.")
    if any(map(is_random, sort_of(term).bounds)):
        raise node.error(f"{node.quoted} takes the mean of a sequence of random length")
    return App("E", arrays(node, term))


def element(vector: Term, index: Term) -> Term:
    """`vector[index]`, with `(x + a*y)[i]` read as `x[i] + a*y[i]`."""
    return entry(longhand(vector), index) if ingredients(longhand(vector)) else app("index", vector, index)


def ingredients(vector: Term) -> list[Term] | None:
    """For a linear combination of whole sequences, in longhand, the terms that must be defined for it to be."""
    if not (is_binder(vector, "seq") and vector.var in vector.body.free):
        return None
    found, pending = [], [vector.body]
    while pending:
        match pending.pop():
            case term if vector.var not in term.free:
                found.append(term)
            case App("index", (inner, vector.var)) if vector.var not in inner.free:
                if not same_range(sort_of(inner), sort_of(vector)):
                    return None
                found.append(inner)
            case App("add" | "sub" | "mul" | "neg", args):
                pending += args
            case App("div", (top, bottom)) if vector.var not in bottom.free:
                pending += [top, 1 / bottom]
            case _:
                return None
    return found


def rebased(sequence: Term, low: Term) -> Term:
    """The same terms in the same order, indexed from `low`."""
    sort = sort_of(sequence)
    if sort.low is None or difference(sort.low, low) == 0:
        return sequence
    sequence = longhand(sequence)
    index = placeholder(sequence.var.name if isinstance(sequence, Bind) else "i", INT)
    body = entry(sequence, shifted(index, low, sort.low))
    span = app("range", low, shifted(sort.high, sort.low, low)) if sort.high else app("onward", low)
    return bind("seq", index, span, TRUE, body)


def restricted(value: Term, sort: Sort) -> Term:
    """A sequence that may be longer, cut to the index ranges of the sort."""
    if sort.kind != "seq" or sort.low is None or sort.high is None:
        return value
    item, span = element_sort(sort), app("range", sort.low, sort.high)
    if not is_sequence(value):  # the terms of an empty list
        return value
    first = app("index", value, 0)
    if same_range(sort_of(value), sort) and restricted(first, item) is first:
        return value
    return over("seq", span, lambda i: restricted(app("index", value, i), item), value, *item.bounds)
