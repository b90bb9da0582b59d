"""Reading `given`, `known`, `independent`, `subgaussian` and `~`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from verify.language import builtins, vectors
from verify.language.conditioning import information
from verify.language.distributions import DISTRIBUTIONS
from verify.language.errors import suggestion
from verify.language.kinds import kind_of, require
from verify.language.namespace import Scope
from verify.language.sorts import is_formula, is_random, is_sequence
from verify.language.source import Node
from verify.language.terms import IllSorted, Term, app

if TYPE_CHECKING:
    from verify.language.elaboration import Elaborator

_ARITIES = {"E": 1, "P": 1, "Var": 1, "Cov": 2, "known": 2, "independent": 2, "subgaussian": 2}
NAMES = frozenset(_ARITIES)


def read(reader: Elaborator, name: str, call: Node, scope: Scope) -> Term | None:
    """None for a mean with no condition."""
    nodes = call.parts[1:]
    is_mean = name in ("E", "P", "Var", "Cov")
    if is_mean and not (nodes and nodes[-1].kind == "given"):
        return None
    if len(nodes) != _ARITIES[name]:
        raise call.error(f"`{name}` takes {builtins.arguments(_ARITIES[name])}, not {len(nodes)}")
    if is_mean:
        return _conditional(reader, name, call, scope)
    if name == "subgaussian":
        return app(name, _random(reader.number(nodes[0], scope), nodes[0]), _nonrandom(reader, nodes[1], scope))
    first, second = (information(*_generators(reader, node, scope)) for node in nodes)
    return app(name, first, _random(second, nodes[1]))


def _conditional(reader: Elaborator, name: str, call: Node, scope: Scope) -> Term:
    *nodes, last = call.parts[1:]
    nodes, condition = [*nodes, last.parts[0]], last.parts[1]
    generators = _generators(reader, condition, scope)
    event = generators[0] if condition.kind != "list" and is_formula(generators[0]) else None
    field = _random(information(*generators), condition)

    def mean(value: Term) -> Term:
        if event is None:
            return app("given", value, field)
        if kind_of(value) == "sequence":
            return vectors.entrywise(mean, value, scalars=[event])
        return app("E", app("if", event, value, 0)) / app("P", event)

    if name == "P":
        happens = reader.formula(nodes[0], scope)
        return app("P", app("and", event, happens)) / app("P", event) if event else mean(app("if", happens, 1, 0))
    if name == "E":
        return mean(vectors.expectation(call, reader.term(nodes[0], scope)).parts[0])
    centred = [value - mean(value) for value in (reader.number(node, scope) for node in nodes)]
    return mean(centred[0] ** 2 if name == "Var" else centred[0] * centred[1])


def is_filtration(reader: Elaborator, node: Node, scope: Scope) -> bool:
    declared = reader.names.types.get(node.value) if node.kind == "NAME" and node.value not in scope else None
    return bool(declared and any(part.value == "filtration" for part in declared.parts[:2]))


def _generators(reader: Elaborator, node: Node, scope: Scope) -> list[Term]:
    if node.kind == "list" and node.parts and not node.find("generator"):
        return [term for part in node.parts for term in _generators(reader, part, scope)]
    if node.kind in ("index", "call") and len(node.parts) == 2 and is_filtration(reader, node.parts[0], scope):
        time = _nonrandom(reader, node.parts[1], scope, "For a stopping time, split into the cases `tau == t`.")
        return [app("history", reader.term(node.parts[0], scope), time)]
    term = reader.term(node, scope)
    if kind_of(term) not in ("formula", "sequence"):
        require("number", term, node)
    return [term]


def follows(reader: Elaborator, node: Node, scope: Scope) -> Term:
    value, law = node.parts
    if is_sequence(vector := reader.term(value, scope)) and is_named_law(law) and law.parts[0].value == "normal":
        return _normal_vector(_random(vector, value), [reader.term(part, scope) for part in law.parts[1:]], node)
    term = _random(reader.number(value, scope), value)
    return app("follows", term, named_law(law, lambda part: _nonrandom(reader, part, scope)))


def _normal_vector(vector: Term, parameters: list[Term], node: Node) -> Term:
    if len(parameters) == 2 and not any(map(is_random, parameters)):
        with suppress(IllSorted):
            return app("normal_vector", vector, *parameters)
    remedy = "Write `normal(m, S)`, with a nonrandom vector and matrix of its size."
    raise node.error(f"{node.quoted} does not give the law of a vector", remedy)


def is_named_law(node: Node) -> bool:
    return node.kind == "call" and node.parts[0].value in DISTRIBUTIONS


def named_law(node: Node, parameter: Callable[[Node], Term]) -> Term:
    name = node.parts[0].value if node.kind == "call" else node.value
    if not is_named_law(node):
        known = f"The laws are {', '.join(DISTRIBUTIONS)}, each with its parameters in brackets."
        raise node.error(f"{node.quoted} is not a law", suggestion(name, set(DISTRIBUTIONS) - {name}, known))
    if len(node.parts) - 1 != (arity := DISTRIBUTIONS[name].arity):
        raise node.error(f"`{name}` takes {builtins.arguments(arity)}, not {len(node.parts) - 1}")
    return app(f"{name} law", *map(parameter, node.parts[1:]))


def _random(term: Term, node: Node) -> Term:
    if not any(var.sort.chance for var in term.free):
        raise node.error(f"nothing in {node.quoted} is random", "Declare what is, as in `let X: random real`.")
    return term


def _nonrandom(reader: Elaborator, node: Node, scope: Scope, remedy: str = "") -> Term:
    term = reader.number(node, scope)
    if is_random(term):
        raise node.error(f"{node.quoted} is random, but a fixed number is needed here", remedy)
    return term
