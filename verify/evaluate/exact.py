"""The exact value of a term at a point, under the language's rules of definedness. Verdicts rest on this file."""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cmp_to_key, partial, reduce
from itertools import pairwise, product
from math import prod
from typing import Any

from flint import fmpq

from verify.evaluate import arithmetic, conditioning, densities, hoeffding, matrices
from verify.evaluate.arithmetic import ONE, ZERO, add, as_integer, combine, compare, multiply, sign
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.instances import instances
from verify.evaluate.outcomes import outcomes, random_variables
from verify.evaluate.reals import Number, Real
from verify.evaluate.recursions import term_of
from verify.evaluate.values import Closure, ConvexSet, Law, Named, Sequence, Unknown, Value, rational, to_term
from verify.language.convexity import OF_FUNCTIONS, is_convex_set, mentions_functions
from verify.language.definedness import Unsupported, defined, guarded
from verify.language.distributions import LAWS
from verify.language.functions import FUNCTIONS
from verify.language.logic import COMPARISONS, RATES, conj, forall, member
from verify.language.signature import OPERATORS
from verify.language.sorts import element_sort, is_finite, is_random
from verify.language.terms import INTS, REALS, TRUE, App, Bind, Num, Sort, Term, Var, is_call, variables
from verify.language.unfolding import definition_of, is_shorthand, longhand

MAX_STEPS = 2_000_000  # operations in one evaluation
MAX_RANGE = 200_000  # indices of one binder


class Misfit(Undefined):
    """The value given for a variable is not of its type."""


def truth(formula: Term, point: Mapping[Var, Term]) -> bool:
    """Whether the formula holds; almost surely, if it is random. Raises `Undefined` or `Undecided`."""
    return Scope.at(point).holds(formula)


def value(term: Term, point: Mapping[Var, Term]) -> Term:
    """The value as a closed term: a `Num` where it is plainly rational. Raises `Undefined` or `Undecided`."""
    return to_term(Scope.at(point).settled(term))


class Evaluation:
    """What the scopes of one point share."""

    def __init__(self, point: Mapping[Var, Term]) -> None:
        self.point = point
        self.steps = 0
        self.laws: dict[Var, Law | Named] = {}
        self.means: dict[tuple[Value, ...], Value] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Undecided(f"it takes more than {MAX_STEPS} operations to evaluate")


class Scope:
    """Values of some variables, inside those of `outer`.

    A term is computed once, in the outermost scope that fixes all its variables.
    """

    __slots__ = ("bound", "known", "outer", "run", "totals")

    def __init__(self, run: Evaluation, outer: Scope | None, values: Mapping[Var, Value]) -> None:
        self.run, self.outer = run, outer
        self.bound = frozenset(values)
        self.known: dict[Any, Value] = dict(values)
        self.totals: dict[tuple[Any, ...], list[Number]] = {}

    @classmethod
    def at(cls, point: Mapping[Var, Term]) -> Scope:
        return cls(Evaluation(point), None, {})

    def inner(self, values: Mapping[Var, Value]) -> Scope:
        return Scope(self.run, self, values)

    def home(self, free: frozenset[Var]) -> Scope:
        scope = self
        while scope.outer is not None and scope.bound.isdisjoint(free):
            scope = scope.outer
        return scope

    def value(self, term: Term) -> Value:
        scope = self.home(term.free)
        result = scope.known.get(term)
        if result is None:
            result = scope.known[term] = scope.compute(term)
            self.run.spend(_cost(result))
        return result

    def settled(self, term: Term) -> Value:
        try:
            return self.value(term)
        except RecursionError:
            raise Undecided("a term is nested too deeply to evaluate") from None

    def holds(self, formula: Term) -> bool:
        return bool(_every(scope.settled(formula) for _, scope in self.outcomes(formula)))

    def compute(self, term: Term) -> Value:
        definition = definition_of(term)
        if definition and is_shorthand(term):
            return self.value(definition)
        if isinstance(term, App):
            if term.op in OF_FUNCTIONS and term.op in _convexity().OPERATORS:
                return _convexity().OPERATORS[term.op](self, term)
            if term.op == "index" and is_call(term.args[0], "recursion"):
                return self.recursion(term)
            if term.op in _LAZY:
                return _LAZY[term.op](self, term)
            args = [self.value(arg) for arg in term.args]
            if term.op in FUNCTIONS:
                result = self.call(term.op, args)
            elif term.op in _STRICT:
                result = _STRICT[term.op](*args)
            elif definition:
                result = self.value(definition) if self.value(OPERATORS[term.op].domain(*term.args)) else None
            else:
                raise Undecided(
                    "a rate has no value at a single point" if term.op in RATES else f"{term} is out of reach"
                )
            if result is None:
                raise self.undefined(term, *term.args)
            return result
        if isinstance(term, Num):
            return rational(term.value)
        if isinstance(term, Bind):
            return self.binder(term)
        assert isinstance(term, Var)
        if self.outer is not None:  # a binder hides a variable of its type
            return self.outer.value(term)
        if term.sort.chance:
            raise Undecided(f"{term.name} is random, so it has no single value")
        return self.fitted(term, self.given(term), term.sort)

    def recursion(self, element: App) -> Value:
        sequence, index = element.args
        count = as_integer(self.value(index - sequence.parts[1]))
        if count is None or count < 0:
            raise self.undefined(element, index)
        if count > MAX_RANGE:
            raise Undecided(f"a recursion has more than {MAX_RANGE} steps")
        return term_of(sequence, count, self.home(sequence.free), lambda scope, var, value: scope.inner({var: value}))

    def undefined(self, term: Term, *operands: Term) -> Undefined:
        error = Undefined(term)
        shown = dict.fromkeys([*(var for var in variables(term) if self.home(frozenset([var])).outer), *operands])
        error.context = {part: self.value(part) for part in shown if not isinstance(part, Num)}
        return error

    def call(self, name: str, args: list[Number]) -> Number | None:
        parameters, domain, definition = _unfolded(name)
        if domain is TRUE and definition is None:
            return arithmetic.call(name, *args)
        scope = self.inner(dict(zip(parameters, args)))
        if not scope.value(domain):
            return None
        return scope.value(definition) if definition else arithmetic.call(name, *args)

    # Variables

    def given(self, var: Var) -> Value:
        if var not in self.run.point:
            raise Undecided(f"no value is given for {var.name}")
        return self.value(self.run.point[var])

    def fitted(self, var: Var, given: Value, sort: Sort) -> Value:
        """The value as one of this type: a list takes the declared range."""
        match sort.kind, given:
            case ("real", fmpq() | Real()) | ("bool", bool() | Unknown()):
                return given
            case "int", fmpq() | Real() if (whole := as_integer(given)) is not None:
                return fmpq(whole)
            case "seq", Sequence(_, items) if len(items) == _size(span := self.span(sort)):
                item = element_sort(sort)
                return Sequence(span.start, tuple(self.fitted(var, each, item) for each in items))
            case "fun", Closure(binder, home) if self.sizes(sort) == home.sizes(binder.value_sort):
                return given
            case "set", ConvexSet(op, (first, *_)):
                corners = first.items if op == "hull" else [first]
                if sort.infinite and all(self.fitted(var, each, element_sort(sort)) for each in corners):
                    return given
            case "set", tuple() | range() if not sort.infinite:
                members = tuple(self.fitted(var, each, element_sort(sort)) for each in _members(given))
                if sort.low is None or all(_contains(each, self.span(sort)) for each in members):
                    return members
        raise Misfit(var)

    def sizes(self, sort: Sort) -> list[int | None]:
        """Of each argument and of the value of a function. A number has none."""
        if sort.argument:
            return self.sizes(sort.argument) + self.sizes(element_sort(sort))
        return [_size(self.span(sort)) if sort.kind == "seq" else None]

    def span(self, sort: Sort) -> range:
        if sort.low is None or sort.high is None:
            raise Undecided("an infinite sequence is out of reach")
        return self.value(App("range", (sort.low, sort.high)))

    # Probability

    def law(self, var: Var) -> Law | Named:
        """The law of a random variable, or of one copy of an iid one."""
        laws, root = self.run.laws, self.home(frozenset())
        if var not in laws:
            given = root.given(var)
            if var.sort.chance == "independent":
                law = root.product_law(var, given)
            elif var.sort.chance == "iid":
                law = replace(root.fitted_law(var, given, element_sort(var.sort)), copies=root.span(var.sort))
            else:
                law = root.fitted_law(var, given, var.sort)
            shared = [each for each in (*laws.values(), law) if isinstance(each, Law) and each.is_shared]
            if shared and not _same(shared[0].probabilities, shared[-1].probabilities):
                raise Misfit(var)
            laws[var] = law
        return laws[var]

    def fitted_law(self, var: Var, given: Value, sort: Sort) -> Law | Named:
        if isinstance(given, Named) and (sort.kind == "real" or (sort.kind == "int" and LAWS[given.op].mass)):
            return given
        if not isinstance(given, Law) or not _is_distribution(given.probabilities):
            raise Misfit(var)
        return replace(given, outcomes=tuple(self.fitted(var, outcome, sort) for outcome in given.outcomes))

    def product_law(self, var: Var, given: Value) -> Law | Named:
        span = self.span(var.sort)
        if not isinstance(given, Sequence) or len(given.items) != _size(span):
            raise Misfit(var)
        laws = [self.fitted_law(var, each, element_sort(var.sort)) for each in given.items]
        finite = [law for law in laws if isinstance(law, Law)]
        if laws and not finite:
            return Named("list", tuple(laws), span)
        if len(finite) < len(laws) or prod(len(law.outcomes) for law in finite) > MAX_RANGE:
            raise Undecided(f"the laws of {var.name} are out of reach")
        chances = (combine(multiply, row, ONE) for row in product(*(law.probabilities for law in finite)))
        rows = (Sequence(span.start, row) for row in product(*(law.outcomes for law in finite)))
        return Law(tuple(chances), tuple(rows), is_apart=True)

    def is_spread(self, term: Term) -> bool:
        """Whether a term has infinitely many outcomes."""
        return any(isinstance(self.law(var), Named) for var in random_variables(term))

    def outcomes(self, term: Term, but_named: bool = False) -> Iterator[tuple[Number, Scope]]:
        """A scope for each case of the term's random variables, with its probability."""
        if not is_random(term):
            yield ONE, self
            return
        if self.is_spread(term) and not but_named:
            raise Undecided(f"{term} has infinitely many outcomes")
        laws = {var: law for var in random_variables(term) if isinstance(law := self.law(var), Law)}
        for chance, values in outcomes(longhand(term), laws, self.value, self.run.spend):
            yield chance, self.inner(values)

    def mean(self, term: App) -> Number:
        """`E` or `P`. It does not depend on the outcome at hand, so it is kept across outcomes."""
        (body,), key = term.args, self.key_of(term)
        if key not in self.run.means:
            if self.is_spread(body):
                parts = [(chance, densities.mean(scope, body)) for chance, scope in self.outcomes(body, but_named=True)]
            elif term.op == "P":
                parts = [(chance, ONE) for chance, scope in self.outcomes(body) if scope.value(body)]
            else:
                parts = [(chance, scope.value(body)) for chance, scope in self.outcomes(body)]
            self.run.means[key] = combine(add, [multiply(*part) for part in parts], ZERO)
        return self.run.means[key]

    def key_of(self, term: Term) -> tuple[Value, ...]:
        return term, *((var, self.value(var)) for var in variables(term) if self.is_counter(var))

    def is_counter(self, var: Var) -> bool:
        return not var.sort.chance and self.home(frozenset([var])).outer is not None

    # Connectives

    def guarded(self, formulas: Iterable[tuple[Term, bool]]) -> bool | Unknown:
        """Whether each formula has its wanted truth value. A formula is looked at only if those before it have."""
        doubt = None
        for formula, wanted in formulas:
            try:
                found = self.value(formula)
            except Undefined:
                if doubt is None:
                    raise
                raise Undecided(doubt.reason) from None
            if isinstance(found, Unknown):
                doubt = found
            elif found != wanted:
                return False
        return True if doubt is None else doubt

    def membership(self, term: App) -> bool:
        element, domain = self.value(term.args[0]), term.args[1]
        if domain in (REALS, INTS) or is_call(domain, "vec", "mat"):  # the reader has checked an array's sizes
            return domain is not INTS or as_integer(element) is not None
        if is_convex_set(domain):
            return _convexity().contains(self, *term.args)
        return _contains(element, self.value(domain))

    # Binders

    def admitted(self, binder: Bind, candidates: Iterable[Number]) -> Iterator[tuple[Number, Scope]]:
        """Each candidate that passes the binder's `if`, with a scope in which the variable has that value."""
        for candidate in candidates:
            self.run.spend(1)
            scope = self.inner({binder.var: candidate})
            if binder.condition is TRUE or scope.value(binder.condition):
                yield candidate, scope

    def members(self, binder: Bind) -> list[Scope]:
        return [scope for _, scope in self.admitted(binder, _members(self.value(binder.domain)))]

    def bodies(self, binder: Bind, candidates: Iterable[Number]) -> list[Value]:
        return [scope.value(binder.body) for _, scope in self.admitted(binder, candidates)]

    def binder(self, term: Bind) -> Value:
        if term.op == "fun":
            return _convexity().total_function(self, term)
        if not is_finite(term.domain):
            return self.unbounded(term)
        domain = self.value(term.domain)
        if term.op in _FOLDS and isinstance(term.domain, App) and term.domain.op == "range":
            home = self.home((term.body.free | term.condition.free) - {term.var})
            if home is not self and _size(domain) <= MAX_RANGE:
                return home.running_total(term, domain, self)
        pairs = [(index, scope.value(term.body)) for index, scope in self.admitted(term, _members(domain))]
        bodies = [body for _, body in pairs]
        if term.op in _FOLDS:
            operation, empty = _FOLDS[term.op]
            return combine(operation, bodies, empty)
        match term.op:
            case "all" | "any":
                return _quantify(term.op, bodies)
            case "set":
                return _set(*bodies)
            case "list" | "seq":
                return Sequence(domain.start if term.op == "seq" else 1, tuple(bodies))
        if not pairs:
            raise self.undefined(term, term.domain)
        if term.op in ("min", "max"):
            return _STRICT[term.op](*bodies)
        first_best = min if term.op == "argmin" else max
        return first_best(pairs, key=lambda pair: _by_size(pair[1]))[0]

    def running_total(self, term: Bind, domain: range, inner: Scope) -> Number:
        """A sum or product whose range alone varies: each of its terms is computed once."""
        operation, empty = _FOLDS[term.op]
        low = term.domain.parts[0].free
        indices = domain if self.home(low) is inner.home(low) else domain[::-1]
        totals = self.totals.setdefault((term, indices.start, indices.step), [empty])
        for index in indices[len(totals) - 1 :]:
            totals.append(reduce(operation, self.bodies(term, [fmpq(index)]), totals[-1]))
            self.run.spend(_cost(totals[-1]))
        return totals[len(domain)]

    def unbounded(self, term: Bind) -> bool | Unknown:
        if term.op not in ("all", "any"):
            raise Undecided(f"{term} is out of reach")
        candidates, complete = self.instances(term)
        found = _quantify(term.op, self.bodies(term, candidates))
        if complete:
            return found
        if found is (term.op == "any") and self.is_total(term):  # then one instance decides
            return found
        if found is not False and self.is_sub_gaussian(term):
            return True
        if term.var.sort.kind == "seq" or mentions_functions(term):
            return _convexity().quantified(self, term)
        over = "the integers" if term.domain is INTS else "the reals" if term.domain is REALS else term.domain
        raise Undecided(f"`{term.op}` over {over} cannot be evaluated")

    def is_sub_gaussian(self, term: Bind) -> bool:
        """True only if the formula is a bound on exponential moments that Hoeffding's lemma gives."""
        with suppress(Undefined):
            if found := hoeffding.exponents(term):
                cases = [(chance, scope.value) for chance, scope in self.outcomes(found[0])]
                return self.value(hoeffding.sufficient(term, cases)) is True
        return False

    def instances(self, term: Bind) -> tuple[list[Number], bool]:
        """A point may suggest an instance, by giving a value to the binder's own variable."""
        candidates, complete = instances(term, self.value)
        with suppress(Undefined, Undecided):
            suggested = self.fitted(term.var, self.home(frozenset()).value(term.var), term.var.sort)
            if self.inner({term.var: suggested}).value(member(term.var, term.domain)) is True:
                candidates.insert(0, suggested)
        return candidates, complete

    def is_total(self, term: Bind) -> bool:
        """True only if the condition and the body have a value wherever they are needed."""
        try:
            needs = conj(defined(term.condition), guarded(term.condition, defined(term.body)))
        except Unsupported:
            return False
        if needs is TRUE:
            return True
        everywhere = forall(term.var, term.domain, needs)
        candidates, complete = instances(everywhere, self.value)
        return complete and all(self.bodies(everywhere, candidates))


def _convexity() -> Any:
    from verify.evaluate import convexity  # it loads Z3, which few evaluations need

    return convexity


def _cost(result: Value) -> int:
    """In operations on short numbers. This bounds the memory too."""
    blocks = result.height_bits() >> 9 if isinstance(result, fmpq) else 0
    return 1 + blocks + blocks * blocks // 64


@cache
def _unfolded(name: str) -> tuple[list[Var], Term, Term | None]:
    function = FUNCTIONS[name]
    parameters = [Var(f"argument {at}") for at in range(function.arity)]
    return parameters, function.domain(*parameters), function.definition(*parameters) if function.definition else None


def _not(found: bool | Unknown) -> bool | Unknown:
    return found if isinstance(found, Unknown) else not found


def _every(values: Iterable[bool | Unknown]) -> bool | Unknown:
    """A conjunction that needs all its parts defined, so it looks at them all."""
    doubts = [each for each in values if each is not True]
    return False if any(each is False for each in doubts) else doubts[0] if doubts else True


def _quantify(op: str, values: list[bool | Unknown]) -> bool | Unknown:
    return _every(values) if op == "all" else _not(_every(map(_not, values)))


def _relation(test: Callable[[Any, Any], bool], a: Value, b: Value) -> bool | Unknown:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return test(a, b)
    try:
        return test(compare(a, b), 0)
    except Undecided as doubt:
        return Unknown(str(doubt))


def _same(first: tuple[Number, ...], second: tuple[Number, ...]) -> bool:
    return len(first) == len(second) and not any(map(compare, first, second))


def _is_distribution(chances: tuple[Number, ...]) -> bool:
    return all(sign(chance) > 0 for chance in chances) and compare(combine(add, chances, ZERO), ONE) == 0


def _size(collection: range | tuple[Number, ...] | Sequence) -> int:
    if isinstance(collection, range):
        return max(0, collection.stop - collection.start)  # `len` overflows
    return len(collection.items if isinstance(collection, Sequence) else collection)


def _members(domain: range | tuple[Number, ...]) -> Iterable[Number]:
    if _size(domain) > MAX_RANGE:
        raise Undecided(f"a range has more than {MAX_RANGE} indices")
    return map(fmpq, domain) if isinstance(domain, range) else domain


def _contains(element: Number, domain: range | tuple[Number, ...]) -> bool:
    if isinstance(domain, range):
        whole = as_integer(element)
        return whole is not None and whole in domain
    at = bisect_left(domain, _by_size(element), key=_by_size)
    return at < len(domain) and compare(domain[at], element) == 0


def _set(*elements: Number) -> tuple[Number, ...]:
    ordered = sorted(elements, key=_by_size)
    return (*ordered[:1], *(b for a, b in pairwise(ordered) if compare(a, b)))


def _range(low: Number, high: Number) -> range | None:
    first, last = as_integer(low), as_integer(high)
    return None if first is None or last is None else range(first, last + 1)


def _index(sequence: Sequence, index: Number) -> Value:
    whole = as_integer(index)
    if whole is None or not 0 <= whole - sequence.low < len(sequence.items):
        return None
    return sequence.items[whole - sequence.low]


def _ordered(test: Callable[[Any, Any], bool], sequence: Sequence) -> bool | Unknown:
    return _every(_relation(test, a, b) for a, b in pairwise(sequence.items))


_by_size = cmp_to_key(compare)
_FOLDS = {"sum": (add, ZERO), "prod": (multiply, ONE)}

# Operators that need all their arguments. None stands for no value. Each theory adds its own with one line.
_STRICT: dict[str, Callable[..., Value]] = {
    "add": add,
    "sub": arithmetic.subtract,
    "mul": multiply,
    "div": lambda a, b: arithmetic.divide(a, b) if sign(b) else None,
    "pow": arithmetic.power,
    "neg": arithmetic.negative,
    "min": lambda *args: reduce(partial(arithmetic.extreme, "min"), args),
    "max": lambda *args: reduce(partial(arithmetic.extreme, "max"), args),
    "pi": lambda: Real("pi"),
    "e": lambda: Real("exp", ONE),
    **{op: partial(_relation, getattr(operator, op)) for op in COMPARISONS},
    "true": lambda: True,
    "false": lambda: False,
    "not": _not,
    "chain": lambda *links: _every(links),
    "range": _range,
    "list": lambda *items: Sequence(1, items),
    "set": _set,
    "law": lambda *parts: Law(parts[::2], parts[1::2]),
    "len": lambda collection: fmpq(_size(collection)),
    "index": _index,
    "nonincreasing": partial(_ordered, operator.ge),
    "nondecreasing": partial(_ordered, operator.le),
    **matrices.VALUES,
    **conditioning.VALUES,
}

_LAZY: dict[str, Callable[[Scope, App], Value]] = {
    "and": lambda scope, term: scope.guarded((arg, True) for arg in term.args),
    "or": lambda scope, term: _not(scope.guarded((arg, False) for arg in term.args)),
    "implies": lambda scope, term: _not(scope.guarded(zip(term.args, (True, False)))),
    "if": lambda scope, term: scope.value(term.args[1] if scope.value(term.args[0]) else term.args[2]),
    "in": Scope.membership,
    "E": Scope.mean,
    "P": Scope.mean,
    "follows": densities.follows,
    **dict.fromkeys(LAWS, densities.named),
    **conditioning.AVERAGES,
}
