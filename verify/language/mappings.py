"""Functions as values: applying one, and its derivative. A function of two arguments takes them one at a time.

A variable's function has a value everywhere. A `fun` need have one only where the operator that takes it looks.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verify.language import sorts
from verify.language.definedness import defined, guarded
from verify.language.logic import body_at, conj, exists, forall, lt
from verify.language.signature import Binder, Level, Operator, Spelling, call, declare, shorthand
from verify.language.sorts import element_sort, includes, is_integer, is_number, sort_of
from verify.language.terms import BOOL, REAL, REALS, TRUE, Bind, Num, Sort, Term, Var, app, fresh, is_binder


def is_function(term: Term) -> bool:
    return term.value_sort.kind == "fun"


def argument_sort(function: Term) -> Sort:
    sort = sort_of(function).argument
    assert sort
    return sort


def result_sort(function: Term) -> Sort:
    return element_sort(sort_of(function))


def takes(function: Term, point: Term) -> bool:
    return is_function(function) and includes(argument_sort(function), sort_of(point))


def is_real_valued(function: Term) -> bool:
    return is_function(function) and includes(REAL, result_sort(function))


def space(sort: Sort) -> Term:
    """`reals` or `vec(d)`."""
    return app("vec", sort.high) if sort.high else REALS


def point_in(domain: Term, name: str, *around: Term) -> Var:
    """A variable for a member of the domain, which none of these terms has."""
    return fresh(Var(name, element_sort(sort_of(domain))), domain.free.union(*(term.free for term in around)))


def at(function: Term, point: Term) -> Term:
    return app("apply", function, point)


def size(point: Term) -> Term:
    """The norm of a vector, or the absolute value of a number."""
    return app("abs" if is_number(point) else "norm", point)


def minus(x: Term, y: Term) -> Term:
    return x - y if is_number(x) else app("vector_sub", x, y)


def plus(x: Term, y: Term) -> Term:
    return x + y if is_number(x) else app("vector_add", x, y)


def times(factor: Term, x: Term) -> Term:
    return factor * x if is_number(x) else app("scalar_times", factor, x)


def inner(x: Term, y: Term) -> Term:
    return x * y if is_number(x) else app("dot", x, y)


def square(x: Term) -> Term:
    return x**2 if is_number(x) else app("squared_norm", x)


# Definedness


def defined_on(function: Term, domain: Term | None = None) -> Term:
    if not is_binder(function, "fun") or domain is None:
        return defined(function)
    y = point_in(domain, function.var.name, function)
    needed = defined(body_at(function, y))
    return TRUE if needed is TRUE else forall(y, domain, needed)


def defined_near(function: Term, point: Term) -> Term:
    if not is_binder(function, "fun") or defined(function) is TRUE:
        return defined(function)
    y, radius = point_in(function.domain, "y", function, point), point_in(REALS, "r", function, point)
    near = forall(y, function.domain, guarded(lt(square(minus(y, point)), radius), defined(body_at(function, y))))
    return exists(radius, REALS, near, lt(0, radius))


def _defined_at(function: Term, point: Term) -> Term:
    return defined(body_at(function, point) if is_binder(function, "fun") else function)


def _needing(of_function: Callable[[Term, Term], Term]) -> Callable[[Sequence[Term], Sequence[Term]], Term]:
    return lambda args, have_values: conj(have_values[1], of_function(*args))


# Sorts


def _application(args: Sequence[Term]) -> Sort | None:
    return result_sort(args[0]) if len(args) == 2 and takes(*args) else None


def _abstraction(parts: Sequence[Term]) -> Sort | None:
    var, domain, condition, body = parts
    fits = sorts.quantified([var, domain, condition, TRUE]) and condition is TRUE and sort_of(domain).infinite
    if not fits or sort_of(body).kind not in ("real", "int", "seq", "fun"):
        return None
    return None if any(var in end.free for end in sort_of(body).bounds) else sorts.mapping(sort_of(var), sort_of(body))


def _has_slope(*args: Term) -> bool:
    return len(args) == 2 and takes(*args) and is_real_valued(args[0])


def like_point(point: Term) -> Sort:
    """The sort of a point of the same space."""
    sort = sort_of(point)
    return REAL if is_number(point) else Sort("seq", sort.low, sort.high, REAL)


def _is_derivative(*args: Term) -> bool:
    orders = args[2:]
    is_order = len(orders) < 2 and all(isinstance(k, Num) and is_integer(k) and k.value >= 0 for k in orders)
    return _has_slope(*args[:2]) and is_number(args[1]) and is_order


def _derivative(function: Term, point: Term, order: Term | None = None) -> Term:
    count = int(order.value) if isinstance(order, Num) else 1
    for _ in range(count - 1):
        y = point_in(REALS, "y", function)
        function = Bind("fun", y, REALS, TRUE, app("grad", function, y))
    return app("grad" if count else "apply", function, point)


def _functions(args: Sequence[Term]) -> Sort | None:
    if len(args) != 2 or any(sort_of(arg).kind != "set" for arg in args):
        return None
    return Sort("set", item=sorts.mapping(*(element_sort(sort_of(arg)) for arg in args)), infinite=True)


_HEAD = (Level.ATOM, Level.IF)

declare({
    "fun": Binder(_abstraction, "fun({})"),
    "functions": Operator(_functions, *call("functions")),  # all those from one domain to another
    "apply": Operator(
        _application,
        Spelling("{0}({1})", operands=_HEAD),
        Spelling(r"{0}\left({1}\right)", operands=_HEAD),
        needs=_needing(_defined_at),
    ),
    "differentiable_at": Operator(
        lambda args: BOOL if _has_slope(*args) else None, *call("differentiable_at"), needs=_needing(defined_near)
    ),
    "grad": Operator(
        lambda args: like_point(args[1]) if _has_slope(*args) else None,
        call("grad")[0],
        Spelling(r"\nabla {0}\left({1}\right)", Level.POWER, _HEAD),
        lambda function, point: app("differentiable_at", function, point),
        _needing(defined_near),
    ),
    "derivative": shorthand(_is_derivative, _derivative, *call("derivative")),
})  # fmt: skip
