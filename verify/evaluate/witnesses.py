"""A point, shown to the user: its values, and the numbers on both sides of each part that matters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import Scope
from verify.evaluate.judgements import failing_part, under_named_laws
from verify.evaluate.reals import Number, Real, refine
from verify.evaluate.values import Sequence, Value, to_term
from verify.language.abbreviations import abbreviated
from verify.language.claims import Point, Problem
from verify.language.logic import COMPARISONS, conjuncts
from verify.language.printing import show
from verify.language.sorts import is_random, sort_of
from verify.language.terms import BOOL, TRUE, App, Bind, Term, Var, app, is_call, rebuild, subterms
from verify.language.typesetting import math
from verify.results import Witness

Say = Callable[[Term], str]  # a term with the names that the user gave to its parts

LONGEST = 60  # characters of a value inside a line
_DIGITS = (6, 12, 24, 48)
_SIGNS = dict(zip(COMPARISONS, ("<", "<=", ">", ">=", "==", "!=")))


def witness(problem: Problem, point: Point) -> Witness:
    """The point's values, what becomes of the conclusion there, and that each hypothesis holds."""
    values = {var.name: math(_written_out(point[var])) for var in problem.variables if var in point}
    scope, problem = Scope.at(point), under_named_laws(problem, point)

    def say(term: Term) -> str:
        return show(abbreviated(term, problem.definitions))

    hypotheses = tuple(_hypothesis(each, scope, say) for each in problem.hypotheses if each is not TRUE)
    return Witness(values, tuple(_conclusion(problem.conclusion, Scope.at(point), say)), hypotheses)


def described(closed: Term) -> str:
    """A number, as a witness shows it."""
    with suppress(Undecided, Undefined):
        return _text(Scope.at({}).settled(closed))
    return show(closed)


def _written_out(given: Term) -> Term:
    """A number keeps its spelling, such as 10^500, but what a comprehension made is evaluated."""
    if is_call(given, "list", "set", "law"):
        return rebuild(given, _written_out)
    with suppress(Undecided, Undefined):
        if any(isinstance(part, Bind) or sort_of(part) == BOOL for part in subterms(given)):
            return to_term(Scope.at({}).settled(given))
    return given


def _conclusion(formula: Term, scope: Scope, say: Say) -> Iterator[str]:
    try:
        with suppress(Undecided):
            scope.holds(formula)
        scope.run.steps = 0
        found = failing_part(formula, scope)
    except Undefined as error:
        numbers = {part: value for part, value in error.context.items() if not isinstance(value, Sequence)}
        context = ", ".join(f"{say(part)} = {_text(value)}" for part, value in numbers.items())
        yield f"{say(error.term)} has no value" + (f" where {context}" if context else "")
    except Undecided as doubt:
        yield f"{say(formula)} cannot be decided: {doubt}"
    else:
        if found is None:
            yield _hypothesis(formula, scope, say)
        else:
            part, inner = found
            place = ", ".join(f"{var.name} = {_text(value)}" for var, value in _bindings(inner))
            yield f"{say(part)} is false" + (f" at {place}" if place else "")
            yield from _details(part, inner, say)


def _bindings(scope: Scope) -> list[tuple[Var, Value]]:
    if scope.outer is None:
        return []
    return _bindings(scope.outer) + [(var, scope.known[var]) for var in sorted(scope.bound, key=lambda var: var.name)]


def _details(formula: Term, scope: Scope, say: Say) -> Iterator[str]:
    """The sides of the comparisons that decided the formula."""
    match formula:
        case App(op, (left, right)) if op in COMPARISONS:
            for name, text in zip(("left", "right"), _sides(scope.value(left), scope.value(right))):
                yield f"{name} side: {text}"
        case App("or" | "not" | "and" | "chain" | "implies", args):
            for arg in (arg for arg in args if arg in scope.home(arg.free).known):
                with suppress(Undecided):
                    numbers = _numbers(arg, scope)
                    yield f"{say(arg)} is {str(bool(scope.value(arg))).lower()}" + (f": {numbers}" if numbers else "")
        case App("in", (element, _)):
            yield f"{say(element)} = {_text(scope.value(element))}"
        case App("equal_entries", sides):
            for name, side in zip(("left", "right"), sides):
                with suppress(Undecided):
                    yield f"{name} side: {_text(scope.value(side))}"
        case App("psd" | "pd", (matrix,)):
            yield f"the matrix is {_text(scope.value(matrix))}"
            if scope.value(app("symmetric", matrix)) is True:
                yield f"its least eigenvalue is {_text(scope.value(app('rayleigh_min', matrix)))}"
            else:
                yield "it is not symmetric"
        case Bind("any", var):
            yield f"no value of {var.name} satisfies it"


def _hypothesis(formula: Term, scope: Scope, say: Say) -> str:
    try:
        if not scope.holds(formula):
            return f"{say(formula)} is false"
    except Undefined as error:
        return f"{say(error.term)} has no value"
    except Undecided as doubt:
        return f"{say(formula)} cannot be decided: {doubt}"
    if is_random(formula):
        return f"{say(formula)} holds at every outcome"
    numbers = [_numbers(part, scope) for part in conjuncts(formula)]
    return f"{say(formula)} holds" + (f": {', '.join(filter(None, numbers))}" if any(numbers) else "")


def _numbers(formula: Term, scope: Scope) -> str:
    match formula:
        case App(op, (left, right)) if op in COMPARISONS:
            return f" {_SIGNS[op]} ".join(_sides(scope.value(left), scope.value(right), brief=True))
    return ""


def _sides(left: Number, right: Number, brief: bool = False) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    digits = next((count for count in _DIGITS if _decimal(left, count) != _decimal(right, count)), _DIGITS[0])
    return _number(left, digits, brief), _number(right, digits, brief)


def _number(number: Number, digits: int, brief: bool) -> str:
    rounded = _decimal(number, digits)
    if isinstance(number, fmpq) and number.height_bits() <= LONGEST:
        return str(number) if brief or number.q == 1 else f"{number} ({rounded})"
    if isinstance(number, Real) and not brief and (term := to_term(number)).size <= 12:
        with suppress(ValueError):  # Python refuses to print a very long integer
            if len(exact := show(term)) <= LONGEST:
                return f"{exact} (about {rounded})"
    return f"about {rounded}"


def _decimal(number: Number, digits: int) -> str:
    ball = refine(Real("rational", number), 4 * digits + 256)
    if not ball.is_finite():
        return "a number too large to show"
    mantissa, mark, exponent = ("0" if ball.contains(0) else ball.mid().str(digits, radius=False)).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent


def _text(value: Value) -> str:
    return _number(value, _DIGITS[0], brief=True) if isinstance(value, fmpq | Real) else _short(show(to_term(value)))


def _short(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 3] + "..."
