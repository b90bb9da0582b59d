"""Proofs and other values as plain data, and back. Reading a record only applies the kernel's rules again.

A record is a list of nodes, fit for JSON. A node is a string, an integer, a truth value, None, or else
`[kind, step, step, ...]`, made of the nodes that stand so many steps before it. The last node is the value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache, partial, reduce
from importlib import import_module
from pathlib import PurePath
from pkgutil import walk_packages
from typing import Any, TypeAlias

import z3

import verify.kernel
from verify import shipped
from verify.budget import Budget, OutOfTime
from verify.kernel import arithmetic
from verify.kernel.algebra import Algebra
from verify.kernel.certificates import proves
from verify.kernel.rates import rules as rates
from verify.kernel.rates.constants import Split
from verify.kernel.rates.sums import Piece
from verify.kernel.signs import Knowledge, inferred_sign
from verify.kernel.statements import cite
from verify.kernel.theorems import RULES, Inference, Refused, Theorem, explained
from verify.language.claims import Claim, Limit, Problem
from verify.language.library import library_claim
from verify.language.terms import App, Bind, Num, Sort, Term, Var, variables
from verify.results import Coverage
from verify.store.annotations import checked_call

Record: TypeAlias = list[Any]

_MORE_STEPS = 20  # Z3 gets the facts that it needed without the others, which can lead it another way
_MOST_BITS = 14_000  # Python converts no more than 4,300 digits to text
_STRUCTURES = (Sort, Limit, Problem, Piece, Coverage)
_OPERATOR = ":"  # before the name of one, as the kind of a node
_MOST_IDENTITIES = 4096

_identities: dict[Term, Theorem] = {}  # steps that rest on nothing, which many proofs share
_context = cache(z3.Context)  # a new one takes as long as most steps


def recorded(whole: object, given: Sequence[Theorem] = ()) -> Record:
    """Each distinct part is written once, and the `given` theorems by their places. Proofs are too deep to recurse."""
    nodes: Record = []
    places: dict[Any, int] = {}  # of nodes, by their contents
    written: dict[int, tuple[Any, int]] = {}  # by the address of a value, which is kept so that it is not used again
    numbers = {id(theorem): number for number, theorem in enumerate(given)}
    pending: list[tuple[Any, tuple[Any, ...] | None]] = [(whole, None)]
    node: Any
    key: Any
    while pending:
        value, taken_apart = pending.pop()
        if id(value) in written:
            continue
        if value is None or isinstance(value, bool | int | str):
            if isinstance(value, int) and value.bit_length() > _MOST_BITS:
                raise TypeError("a record cannot hold so long a number")
            node, key = value, (type(value), value)
        elif taken_apart is None:
            taken_apart = ("given", numbers[id(value)]) if id(value) in numbers else _taken_apart(value)
            pending += [(value, taken_apart), *((part, None) for part in reversed(taken_apart[1:]))]
            continue
        else:
            key = (taken_apart[0], *(written[id(part)][1] for part in taken_apart[1:]))
            node = [key[0], *(len(nodes) - place for place in key[1:])]
        if key not in places:
            places[key] = len(nodes)
            nodes.append(node)
        written[id(value)] = value, places[key]
    return nodes


def _taken_apart(value: Any) -> tuple[Any, ...]:
    """The kind of a node, and its parts."""
    match value:
        case App(op, args):
            return _OPERATOR + op, *args
        case Num(number):
            return "Num", number.numerator, number.denominator
        case Term():
            return type(value).__name__, *(getattr(value, name) for name in value.__match_args__)
        case Theorem():
            lines = own_lines(value)
            return ("explained", value.inference, *lines) if lines else _taken_apart(value.inference)
        case Inference("cited", ((file, name), _, values)):  # with no path, so that it serves on any machine
            return "cited", PurePath(file).name, name, values
        case Inference(rule, arguments):
            return rule, *arguments
        case Knowledge(parts) | rates.Answers(parts):
            return type(value).__name__, *parts
        case Fraction():
            return "Fraction", value.numerator, value.denominator
        case Budget():
            return ("Budget",)
        case Mapping():
            return "mapping", *value.items()
        case tuple() | list():
            return "tuple", *value
        case _ if isinstance(value, _STRUCTURES):
            return type(value).__name__, *(getattr(value, field.name) for field in fields(value) if field.compare)
    raise TypeError(f"a record cannot hold a {type(value).__name__}")


def parents_of(theorem: Theorem) -> list[Theorem]:
    found: list[Any] = []
    for argument in theorem.inference.arguments:
        found += argument if type(argument) in (tuple, list) else [argument]
    return [each for each in found if isinstance(each, Theorem)]


def knowledge_of(theorem: Theorem) -> list[Theorem]:
    """The signs and equations that its normal forms rest on."""
    return [each for part in theorem.inference.arguments if isinstance(part, Knowledge) for each in part.theorems]


def own_lines(theorem: Theorem) -> list[str]:
    """Those of its account that it does not merely inherit."""
    if not (account := theorem.account):
        return []
    inherited = {line for parent in (*parents_of(theorem), *knowledge_of(theorem)) for line in parent.account}
    last = {line: at for at, line in enumerate(account)}
    return [line for at, line in enumerate(account) if line not in inherited or at < last[line]]


@dataclass(frozen=True)
class Sources:
    """What a recorded proof may draw on. What it cites is looked up here, and never taken from the record."""

    claims: Sequence[Claim] = ()
    library: bool = True
    given: Sequence[Theorem] = ()

    def claim(self, file: str, name: str) -> Claim:
        for claim in self.claims:
            if (PurePath(claim.place.file).name, claim.name) == (file, name):
                return claim
        shelved = str((shipped.folder() / "library").resolve() / file)
        if self.library and (found := library_claim((shelved, name))):
            return found
        raise Refused(f"{name} may not be cited here")


def replayed(record: Any, problem: Problem, budget: Budget, claims: Iterable[Claim] = ()) -> Theorem:
    """A theorem of the problem, which may cite the library and `claims`. Any other record is `Refused`."""
    sources = Sources(tuple(claims))
    theorem = rebuilt(record, budget, sources)
    if not is_proof(theorem, problem, sources):
        raise Refused("the record is no proof of this problem")
    return theorem


def is_proof(theorem: Theorem, problem: Problem, sources: Sources) -> bool:
    return proves(theorem, problem, sources.claims) and serves_all_laws(theorem, problem)


def serves_all_laws(theorem: Theorem, problem: Problem) -> bool:
    """A rate's formula speaks of one law, so the rules of logic would let its constant depend on that law."""
    named = variables(*problem.variables, *problem.hypotheses, problem.conclusion)
    if not (problem.limit and any(var.sort.chance for var in named)):
        return True
    rule, arguments = theorem.inference
    return rule in ("by_expansion", "by_constant") and arguments[0] == problem


def rebuilt(record: Any, budget: Budget, sources: Sources) -> Any:
    """The value of a record, whatever it may be. One that has none is `Refused`."""
    replay = _Replay(budget, sources)
    try:
        for node in record:
            budget.check()
            replay.add(node)
        return replay.values[-1]
    except OutOfTime:
        raise
    except Exception as error:  # a rule that is handed nonsense may fail in any way
        raise Refused(f"the record cannot be replayed at node {len(replay.values)}: {error}") from error


@cache
def makers() -> dict[str, Callable[..., Any]]:
    """With `_Replay`'s own, all that a record can call: constructors of plain values, and rules."""
    for module in walk_packages(verify.kernel.__path__, "verify.kernel."):
        import_module(module.name)  # for its rules
    others: list[Any] = [arithmetic.normal_form, arithmetic.evident, inferred_sign, *_STRUCTURES]
    return {
        **RULES,
        **{each.__name__: each for each in others},
        "explained": _explained,
        "Num": _number,
        "Var": _variable,
        "Bind": _binder,
        "Fraction": _fraction,
        "mapping": _mapping,
        "Knowledge": _knowledge,
        "Answers": _answers,
    }


def _explained(theorem: Theorem, *lines: str) -> Theorem:
    return reduce(explained, reversed(lines), theorem)


def _fraction(top: int, bottom: int) -> Fraction:
    return Fraction(top, bottom)


def _number(top: int, bottom: int) -> Num:
    return Num(Fraction(top, bottom))


def _variable(name: str, sort: Sort) -> Var:
    return Var(name, sort)


def _binder(op: str, var: Var, domain: Term, condition: Term, body: Term) -> Bind:
    return Bind(op, var, domain, condition, body)


def _mapping(*pairs: tuple) -> dict[Any, Any]:
    return dict(pairs)


def _knowledge(*theorems: Theorem) -> Algebra:
    return Algebra.knowing(theorems)


def _answers(*said: Theorem | Term | tuple[Term, ...] | tuple[Piece, ...] | None) -> rates.Answers:
    return rates.Answers(said)


class _Replay:
    """The values so far, and the kinds of node that need a budget or the sources."""

    def __init__(self, budget: Budget, sources: Sources) -> None:
        self.budget, self.sources, self.values = budget, sources, list[Any]()

    def add(self, node: Any) -> None:
        if node is None or type(node) in (bool, int, str):
            self.values.append(node)
            return
        kind, *steps = node
        if not all(type(step) is int and step > 0 for step in steps):
            raise Refused("a node may be made only of earlier ones")
        value = self._made(kind, tuple([self.values[-step] for step in steps]))
        if value is None or isinstance(value, arithmetic.Countermodel):
            raise Refused(f"`{kind}` proves nothing here")
        self.values.append(value)

    def _made(self, kind: str, parts: tuple[Any, ...]) -> Any:
        if kind.startswith(_OPERATOR):
            if not all(isinstance(part, Term) for part in parts):
                raise Refused("an operator takes only terms")
            return App(kind.removeprefix(_OPERATOR), parts)
        if kind == "tuple":
            return parts
        if kind == "Budget":
            return self.budget
        if kind in ("given", "cited", "solved", "by_expansion", "by_constant"):
            return checked_call(getattr(_Replay, kind), (self, *parts))
        return checked_call(makers()[kind], parts)

    def given(self: _Replay, number: int) -> Theorem:
        return self.sources.given[number]

    def cited(self: _Replay, file: str, name: str, values: Mapping[Var, Term]) -> Theorem:
        return cite(self.sources.claim(file, name), values)

    def solved(
        self: _Replay,
        algebra: Algebra,
        goal: Term,
        facts: Sequence[Theorem],
        engine: arithmetic.Engine,
        steps: int,
        lumped: Sequence[Term],
    ) -> Theorem | arithmetic.Countermodel | None:
        if goal in _identities:
            return _identities[goal]
        ask = partial(arithmetic.solved, algebra, goal, facts, engine)
        found = ask(steps, self.budget, lumped, _context())
        if not isinstance(found, Theorem):
            return ask(_MORE_STEPS * steps, self.budget, lumped)
        if not (found.hypotheses or found.citations or found.debts) and len(_identities) < _MOST_IDENTITIES:
            _identities[goal] = found
        return found

    def by_expansion(self: _Replay, problem: Problem, answers: rates.Answers) -> Theorem | None:
        return rates.by_expansion(problem, _Echo(answers, self.budget))[0]

    def by_constant(
        self: _Replay, problem: Problem, constant: Term, late: tuple[Term, ...], answers: rates.Answers
    ) -> Theorem | None:
        return rates.by_constant(problem, constant, late, _Echo(answers, self.budget))


class _Echo:
    """The guide of a rate, saying again what it once said."""

    def __init__(self, answers: rates.Answers, budget: Budget) -> None:
        self.answers: Iterator[Any] = iter(answers.said)
        self.budget = budget

    def prove(self, problem: Problem) -> Theorem | None:
        return next(self.answers, None)

    def proposals(self, *_: object) -> Iterator[Any]:
        while (answer := next(self.answers, None)) is not None:
            if isinstance(answer, Term):
                raise Split(answer)
            yield answer

    primitives = pieces = least = values = proposals
