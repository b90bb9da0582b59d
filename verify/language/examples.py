"""The values of `example` and `counterexample` lines."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from verify.language import limits
from verify.language.chance_calls import is_named_law, named_law
from verify.language.claims import Example, Point
from verify.language.constants import small_constant
from verify.language.declarations import fitted, length
from verify.language.elaboration import Elaborator
from verify.language.errors import suggestion
from verify.language.function_calls import as_declared
from verify.language.kinds import KINDS, require, written
from verify.language.logic import body_at
from verify.language.sorts import element_sort, sort_of
from verify.language.source import Node
from verify.language.syntax import subtrees
from verify.language.terms import TRUE, ZERO, App, Bind, Num, Sort, Term, Var, is_call, substitute, variables


def assignments(values: Sequence[Node], reader: Elaborator) -> dict[str, Node]:
    """`x = 1, y = 2` by name."""
    found: dict[str, Node] = {}
    for value in values:
        name = reader.name(value.parts[0])
        if found.setdefault(name, value) is not value:
            raise value.error(f"`{name}` is given a value twice", "Remove one of them.")
    return found


def read_example(
    line: Node, reader: Elaborator, claimed: Sequence[Var], moving: Collection[Var], idle: Collection[Var]
) -> Example:
    """Each variable needs a value, but for those `moving` in a limit and the `idle` reals that only the proof names."""
    given = assignments(line.inside("values"), reader)
    names = reader.names
    known = {var.name for var in claimed} | (set(names.types) - set(names.definitions) - names.derived)
    for name, value in given.items():
        if name not in known:
            why = "its value follows from the others" if names.declares(name) else "the claim has no such variable"
            raise value.error(f"`{name}` takes no value: {why}", suggestion(name, known - set(given), "Remove it."))
    if missing := [var.name for var in claimed if var.name not in given and var not in {*moving, *idle}]:
        raise line.error(f"this {line.kind} gives no value for {', '.join(missing)}", f"Add `{missing[0]} = ...`.")
    point: Point = {}
    named = {name for name, value in given.items() if is_named_law(value.parts[1])}
    for var in claimed:
        if var.name in given:
            sort = var.sort.mapped(lambda end: substitute(end, point))
            point[var] = _Value(var.name, reader, point, named).read(given[var.name].parts[1], sort)
        elif var in idle:
            point[var] = ZERO
    _check_shared_probabilities(point, given)
    return Example(point, line.kind == "counterexample", line.span.place)


class _Value:
    """Reads the value of one variable. It may name the variables before it, such as the end of its range."""

    def __init__(self, name: str, reader: Elaborator, point: Point, named: Collection[str]) -> None:
        self.name, self.reader, self.named = name, reader, named
        self.scope = {var.name: value for var, value in point.items() if var.sort.kind != "seq" and not var.sort.chance}

    def read(self, node: Node, sort: Sort) -> Term:
        if sort.chance == "independent":
            if node.kind != "list" or length(sort) not in (None, len(node.parts)):
                raise node.error(f"`{self.name}` needs a list with one law for each of its terms")
            return App("list", tuple(self._law(part, element_sort(sort)) for part in node.parts))
        if sort.chance == "random" and (term := self._of_named_laws(node, sort)):
            return term
        if sort.chance:
            return self._law(node, element_sort(sort) if sort.chance == "iid" else replace(sort, chance=""))
        term = self.reader.typed(node, self.scope, sort)
        if term.free:
            name = variables(term)[0].name
            raise node.error(f"the value of `{self.name}` depends on `{name}`", "Give each value in numbers alone.")
        return self._checked(term, sort, node)

    def _of_named_laws(self, node: Node, sort: Sort) -> Term | None:
        """As in `X = normal(0, 1), Y = X^2`."""
        if is_named_law(node) or not any(part.value in self.named for part in subtrees(node)):
            return None
        term = fitted(self.reader.term(node, self.scope), self.name, replace(sort, chance=""), node)
        if others := [var.name for var in variables(term) if var.name not in self.named or var.sort.chance != "random"]:
            raise node.error(
                f"the value of `{self.name}` depends on `{others[0]}`", "Use only `random` variables with named laws."
            )
        return term

    def _law(self, node: Node, sort: Sort) -> Term:
        if is_named_law(node):
            if sort.kind not in ("real", "int"):
                raise node.error(f"{node.quoted} is the law of a number, which `{self.name}` is not")
            return named_law(node, lambda part: self.read(part, Sort("real")))
        head, *outcomes = node.parts if node.kind == "call" else (node,)
        if head.value != "law" or not outcomes or any(outcome.kind != "outcome" for outcome in outcomes):
            raise node.error(f"`{self.name}` is random, so its value is a law", "Write it like `law(1/4: -1, 3/4: 2)`.")
        chances = [self.read(outcome.parts[0], Sort("real")) for outcome in outcomes]
        exact = [value for value in map(small_constant, chances) if value is not None]
        if any(value <= 0 for value in exact) or (len(exact) == len(chances) and sum(exact) != 1):
            raise node.error(f"the probabilities of `{self.name}` must be positive and add up to 1")
        values = [self.read(outcome.parts[1], sort) for outcome in outcomes]
        return App("law", tuple(part for pair in zip(chances, values) for part in pair))

    def _checked(self, term: Term, sort: Sort, node: Node) -> Term:
        term = _listed(require(KINDS[sort.kind], term, node), node)
        if sort.argument:
            return as_declared(term, sort, node)
        value = small_constant(term)
        if sort.kind == "int" and value is not None and value.denominator != 1:
            raise node.error(f"`{self.name}` takes integers, but {written(term)} is not one")
        if not is_call(term, "list", "set"):
            return term
        if term.op == "list" and (size := length(sort)) not in (None, len(term.args)):
            raise node.error(f"`{self.name}` needs a list of length {size} here, but this has length {len(term.args)}")
        items = tuple(self._checked(item, element_sort(sort), node) for item in term.args)
        return App(term.op, items)


def _listed(term: Term, node: Node) -> Term:
    """A range, or a comprehension over one, written out."""
    match term:
        case App("range", (low, high)) | Bind("seq" | "set", _, App("range", (low, high))):
            size, first = length(Sort("seq", low, high)), small_constant(low)
            if size is None or first is None or (isinstance(term, Bind) and term.condition is not TRUE):
                return term
            if size * term.parts[-1].size > limits.TERM_SIZE:
                raise node.error(f"written out, this value has more than {limits.TERM_SIZE:,} parts")
            indices = (Num(first + offset) for offset in range(size))
            items = (body_at(term, index) if isinstance(term, Bind) else index for index in indices)
            values = (item if (value := small_constant(item)) is None else Num(value) for item in items)
            return App("list" if sort_of(term).kind == "seq" else "set", tuple(values))
    return term


def _check_shared_probabilities(point: Point, given: dict[str, Node]) -> None:
    laws = {var: law.parts[::2] for var, law in point.items() if var.sort.chance == "random" and is_call(law, "law")}
    lists = {var: [small_constant(chance) or chance for chance in chances] for var, chances in laws.items()}
    for var, other in zip(lists, list(lists)[1:]):
        if lists[var] != lists[other]:
            remedy = "Random variables share their outcomes, position by position. Repeat a value where it is needed."
            raise given[other.name].error(f"`{other.name}` and `{var.name}` list different probabilities", remedy)
