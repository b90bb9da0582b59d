"""Matrices: their rows of the signature, and how their calls are read.

Four operators are primitive: `det`, `inv`, `rayleigh_min` and `matrix_power`. The rest are defined by them and sums.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from verify.language.declarations import size
from verify.language.kinds import require, require_integer, written
from verify.language.logic import conj, disj, eq, le, lt, ne
from verify.language.signature import Level, Operator, Spelling, call, declare, defined_as, indices
from verify.language.sorts import is_integer, numbers
from verify.language.source import Node
from verify.language.terms import ONE, REAL, TRUE, ZERO, App, Num, Sort, Term, app, is_binder
from verify.language.vectors import arrays, axes, entry, entrywise, is_vector, over, same_range, termwise

LONGEST_PRODUCT = 6  # a power up to this is written out


def is_matrix(term: Term) -> bool:
    return len(axes(term) or ()) == 2


def is_square(term: Term) -> bool:
    return is_matrix(term) and same_range(*axes(term) or ())


def spans(array: Term) -> list[Term]:
    """The index range along each axis."""
    return [app("range", *axis.bounds[:2]) for axis in axes(array) or ()]


def tabulated(ranges: Sequence[Term], body: Callable[..., Term], *around: Term) -> Term:
    """The array with `body(i, j)` at each place, where the body is made of the terms `around`."""
    if not ranges:
        return body()
    first, *rest = ranges
    return over("seq", first, lambda i: tabulated(rest, partial(body, i), i, *around), *rest, *around)


# Definitions


def _conform(a: Term, b: Term) -> bool:
    left, right = axes(a) or [], axes(b) or []
    return (len(left), len(right)) in ((1, 2), (2, 1), (2, 2)) and same_range(left[-1], right[0])


def _product(a: Term, b: Term) -> Term:
    (*rows, inner), (_, *columns) = spans(a), spans(b)

    def at(*place: Term) -> Term:
        row, column = place[: len(rows)], place[len(rows) :]
        return over("sum", inner, lambda k: entry(a, *row, k) * entry(b, k, *column), a, b, *place)

    return tabulated([*rows, *columns], at, a, b)


def unit_matrix(span: Term) -> Term:
    return tabulated([span, span], lambda i, j: app("if", eq(i, j), ONE, ZERO))


def _diagonal(a: Term) -> Term:
    """As in NumPy, it makes a matrix of a vector, and a vector of a matrix."""
    if is_matrix(a):
        return tabulated(spans(a)[:1], lambda i: entry(a, i, i), a)
    return tabulated(spans(a) * 2, lambda i, j: app("if", eq(i, j), entry(a, i), ZERO), a)


def _symmetric(a: Term) -> Term:
    span = indices(a)
    return over("all", span, lambda i: over("all", span, lambda j: eq(entry(a, i, j), entry(a, j, i)), a, i), a)


def _trace(a: Term) -> Term:
    return over("sum", indices(a), lambda i: entry(a, i, i), a)


def _positive_semidefinite(a: Term) -> Term:
    return app("and", app("symmetric", a), le(0, app("rayleigh_min", a)))


def _positive_definite(a: Term) -> Term:
    return app("and", app("symmetric", a), over("all", indices(a), lambda _: lt(0, app("rayleigh_min", a)), a))


def _rayleigh_max(a: Term) -> Term:
    return -app("rayleigh_min", app("vector_neg", a))


def _has_eigenvalues(a: Term) -> Term:
    return conj(le(*indices(a).args), app("symmetric", a))


def _spelt_out(op: str, a: Term, *others: Term) -> Term | None:
    """A primitive takes its matrix entry by entry, so that the ranges stay with it where a variable has none."""
    if is_binder(a, "seq") and is_binder(a.body, "seq"):
        return None
    return app(op, entrywise(lambda each: each, a), *others)


def _power(a: Term, exponent: Term) -> Term | None:
    if not isinstance(exponent, Num) or abs(exponent.value) > LONGEST_PRODUCT:
        return _spelt_out("matrix_power", a, exponent)
    if exponent.value < 0:
        return app("matrix_power", app("inv", a), -exponent.value)
    if exponent.value <= 1:
        return a if exponent.value else unit_matrix(indices(a))
    return app("matmul", a, app("matrix_power", a, exponent.value - 1))


def _power_domain(a: Term, exponent: Term) -> Term:
    return TRUE if isinstance(exponent, Num) and exponent.value >= 0 else disj(le(0, exponent), ne(app("det", a), 0))


def _real_matrix(a: Term) -> Sort:
    low, high = indices(a).args
    return Sort("seq", low, high, Sort("seq", low, high, REAL))


def _primitive(
    op: str, result: Callable[[Term], Sort], latex: Spelling, domain: Callable[[Term], Term] = lambda _: TRUE
) -> Operator:
    def sorting(args: Sequence[Term]) -> Sort | None:
        return result(args[0]) if len(args) == 1 and is_square(args[0]) else None

    return Operator(sorting, call(op)[0], latex, domain, definition=partial(_spelt_out, op))


def _takes(*tests: Callable[[Term], bool]) -> Callable[..., bool]:
    return lambda *args: len(args) == len(tests) and all(test(arg) for test, arg in zip(tests, args))


def _row(
    name: str,
    tests: Sequence[Callable[[Term], bool]],
    definition: Callable[..., Term],
    latex: Spelling | str = "",
    domain: Callable[..., Term] = lambda *_: TRUE,
) -> dict[str, Operator]:
    """That of a defined call. `latex` is its whole spelling, or the sign before its brackets."""
    spelling = call(name, latex)[1] if isinstance(latex, str) else latex
    return {name: defined_as(_takes(*tests), definition, call(name)[0], spelling, domain)}


def _raised(mark: str) -> Spelling:
    return Spelling(f"{{0}}^{{{{{mark}}}}}", Level.POWER, (Level.ATOM, Level.IF))


def _ordered(sign: str) -> Spelling:
    return Spelling(f"{{0}} {sign} 0", Level.RELATION, (Level.RANGE,))


def _constant(value: Term) -> Callable[[Term], Term]:
    return lambda d: tabulated([app("range", 1, d)], lambda _: value)


_FACTORS = (Level.PRODUCT, Level.POWER)
_NORM = r"\left\|{0}\right\|"

declare({
    "det": _primitive("det", lambda _: REAL, call("det", r"\det")[1]),
    "inv": _primitive("inv", _real_matrix, _raised("-1"), lambda a: ne(app("det", a), 0)),
    # The least value of `dot(x, A @ x)` at a unit vector, for any square matrix; 0 for an empty one.
    "rayleigh_min": _primitive("rayleigh_min", lambda _: REAL, call("", r"\operatorname{{rayleigh\_min}}")[1]),
    "matrix_power": Operator(
        lambda args: _real_matrix(args[0]) if _takes(is_square, is_integer)(*args) else None,
        Spelling("{0}^{1}", Level.POWER, (Level.ATOM,)),
        _raised("{1}"),
        _power_domain,
        definition=_power,
    ),
    # Of the polynomial with these coefficients, the constant first. It is only for writing out an eigenvalue.
    "least_root": Operator(numbers(None, REAL), *call("least_root", r"\operatorname{{least\_root}}")),
    "matmul": defined_as(
        lambda *args: len(args) == 2 and _conform(*args),
        _product,
        Spelling("{0} @ {1}", Level.PRODUCT, _FACTORS),
        Spelling("{0} {1}", Level.PRODUCT, _FACTORS),
    ),
    **_row(
        "transpose", [is_matrix], lambda a: tabulated(spans(a)[::-1], lambda i, j: entry(a, j, i), a), _raised(r"\top")
    ),
    **_row(
        "outer",
        [is_vector, is_vector],
        lambda x, y: tabulated([indices(x), indices(y)], lambda i, j: entry(x, i) * entry(y, j), x, y),
        Spelling(r"{0} {1}^{{\top}}", Level.PRODUCT, (Level.PRODUCT, Level.ATOM)),
    ),
    **_row("identity", [is_integer], lambda d: unit_matrix(app("range", 1, d)), Spelling("I_{{{0}}}")),
    **_row("zeros", [is_integer], _constant(ZERO), Spelling(r"\mathbf{{0}}_{{{0}}}")),
    **_row("ones", [is_integer], _constant(ONE), Spelling(r"\mathbf{{1}}_{{{0}}}")),
    **_row("diag", [lambda a: is_vector(a) or is_square(a)], _diagonal),
    **_row("trace", [is_square], _trace, r"\operatorname{{tr}}"),
    **_row("symmetric", [is_square], _symmetric, Spelling(r"{0} = {0}^{{\top}}", Level.RELATION, (Level.ATOM,))),
    **_row("psd", [is_square], _positive_semidefinite, _ordered(r"\succeq")),
    **_row("pd", [is_square], _positive_definite, _ordered(r"\succ")),
    **_row("eig_min", [is_square], lambda a: app("rayleigh_min", a), r"\lambda_{{\min}}", _has_eigenvalues),
    **_row("eig_max", [is_square], _rayleigh_max, r"\lambda_{{\max}}", _has_eigenvalues),
    **_row(
        "opnorm",
        [is_matrix],
        lambda a: app("sqrt", _rayleigh_max(app("matmul", app("transpose", a), a))),
        Spelling(_NORM + r"_{{\mathrm{{op}}}}"),
    ),
    **_row(
        "frobenius",
        [is_matrix],
        lambda a: app("sqrt", termwise("sum", lambda row: app("squared_norm", row), a)),
        Spelling(_NORM + "_{{F}}"),
    ),
})  # fmt: skip


# Reading


def _size(array: Term) -> str:
    return " by ".join(written(span.parts[1] if span.parts[0] is ONE else span) for span in spans(array))


def _matrix(node: Node, term: Term, square: bool = False) -> Term:
    if not is_matrix(term):
        found = "a vector" if is_vector(term) else "something else"
        remedy = "For vectors, write `dot(x, y)` or `outer(x, y)`." if is_vector(term) else ""
        raise node.error(f"{node.quoted} needs a matrix, but is given {found}", remedy or "Declare `let A: mat(m, n)`.")
    if square and not is_square(term):
        raise node.error(
            f"{node.quoted} needs a square matrix, but this one is {_size(term)}", "Declare it `mat(d, d)`."
        )
    return term


def product(node: Node, a: Term, b: Term) -> Term:
    """`a @ b`"""
    if not all(is_vector(each) or is_matrix(each) for each in (a, b)):
        raise node.error(f"`@` in {node.quoted} needs a matrix or a vector on each side", "Write `*` for a number.")
    if is_vector(a) and is_vector(b):
        return App("dot", arrays(node, a, b))
    if not _conform(a, b):
        message = f"the sizes in {node.quoted} may differ: {_size(a)} times {_size(b)}"
        raise node.error(message, "Declare the inner sizes with one expression.")
    return app("matmul", a, b)


def power(node: Node, base: Term, exponent: Term) -> Term:
    require_integer(exponent, node.parts[1], "the exponent of a matrix")
    return app("matrix_power", _matrix(node, base, square=True), exponent)


def _diag(node: Node, a: Term) -> Term:
    return app("diag", a if is_vector(a) else _matrix(node, require("sequence", a, node), square=True))


def _of_matrix(op: str, square: bool, node: Node, a: Term) -> Term:
    return app(op, _matrix(node, a, square))


def _of_size(op: str, node: Node, d: Term) -> Term:
    return app(op, size(d, node.parts[1]))


_OF_SQUARES = ("trace", "det", "inv", "symmetric", "psd", "pd", "eig_min", "eig_max", "rayleigh_min")
CALLS: dict[str, tuple[tuple[int, ...], Callable[..., Term]]] = {
    **{op: ((1,), partial(_of_matrix, op, True)) for op in _OF_SQUARES},
    **{op: ((1,), partial(_of_matrix, op, False)) for op in ("transpose", "opnorm", "frobenius")},
    **{op: ((1,), partial(_of_size, op)) for op in ("identity", "zeros", "ones")},
    "diag": ((1,), _diag),
    "outer": ((2,), lambda node, x, y: app("outer", *arrays(node, x, depth=1), *arrays(node, y, depth=1))),
}
