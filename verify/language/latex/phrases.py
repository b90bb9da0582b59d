"""Phrases that a `let` or a `define` has made one name, such as `I(X;Y)`, or a family of values, such as `A^j(t)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verify.language.errors import quoted
from verify.language.latex import symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt
from verify.language.latex.items import Item, has, kinds, span_of, split, values
from verify.language.source import Node

_SEPARATORS = (",", ";", r"\mid", r"\parallel")


class PhraseMatch(NamedTuple):
    name: str
    items: Sequence[Item]
    arguments: dict[str, list[Sequence[Item]]]  # what stands in each place of each parameter


def next_phrase(pending: list[Item], context: FormulaContext) -> PhraseMatch | None:
    """The longest that comes next, at the end of the reversed list. One without parameters is preferred."""
    matches = []
    for name, pattern in context.vocabulary.phrases.items():
        found, following = pending[: -len(pattern) - 1 : -1], pending[-len(pattern) - 1 : -len(pattern)]
        if symbols.outline(found[0]) != symbols.outline(pattern[0]) or has(following, ("_", "'")):
            continue
        parameters = context.vocabulary.parameters.get(name, ())
        arguments: dict[str, list[Sequence[Item]]] = {parameter: [] for parameter in parameters}
        if _fits(pattern, found, arguments) and all(len(set(map(symbols.spelt, a))) == 1 for a in arguments.values()):
            matches.append(PhraseMatch(name, found, arguments))
    return max(matches, key=lambda match: (len(match.items), -len(match.arguments)), default=None)


def _fits(pattern: Sequence[Item], items: Sequence[Item], arguments: dict[str, list[Sequence[Item]]]) -> bool:
    """A parameter that fills a whole script or argument stands for anything. Elsewhere it stands for itself."""
    if len(pattern) != len(items):
        return False
    for wanted, item in zip(pattern, items):
        (holes, marks), (runs, others) = split(wanted.parts, _SEPARATORS), split(item.parts, _SEPARATORS)
        if symbols.outline(wanted) != symbols.outline(item) or kinds(marks) != kinds(others):
            return False
        if (parameter := _parameter([wanted], arguments)) is not None:
            arguments[parameter].append([item])
        for hole, run in zip(holes, runs):
            is_power = wanted.kind == "^" and kinds(run) == ["digit"] and len(pattern) == 2
            is_open = wanted.kind in ("_", "^") or wanted.value in ("()", "[]")
            if is_open and run and not is_power and (parameter := _parameter(hole, arguments)) is not None:
                arguments[parameter].append(run)
            elif not _fits(hole, run, arguments):
                return False
    return True


def _parameter(items: Sequence[Item], arguments: dict[str, list[Sequence[Item]]]) -> str | None:
    name = next(symbols.letters(items)) if kinds(items) == ["letter"] else None
    return name if name in arguments else None


def take_phrase(pending: list[Item], match: PhraseMatch, context: FormulaContext) -> Node:
    del pending[-len(match.items) :]
    name, span = match.name, span_of(match.items)
    if index := symbols.varying(context.vocabulary.phrases[name], context, list(match.arguments)):
        remedy = f"Declare a sequence `F`, and add {quoted(f'define ${span.text}$ = F[{index}]')}."
        raise doubt("name", match.items, f"`{name}` is one fixed value, but here it varies with `{index}`", remedy)
    context.seen.append(name)
    arguments = [context.read(runs[0], match.items[0]) for runs in match.arguments.values()]
    for argument in arguments:
        if argument.kind == "NAME":
            context.indexing[argument.value].append(None)
    head = trees.name(name, span)
    return trees.citing(trees.tree("call", head, *arguments) if arguments else head, *match.items)


def signature(phrase: Sequence[Item]) -> tuple[symbols.Symbol | None, list[symbols.Symbol]]:
    """The function and the parameters, if the phrase has the form `f(x, y)`."""
    arguments = split(phrase[-1].parts, [","])[0] if values(phrase[-1:]) == ["()"] else [[]]
    if any(kinds(argument) != ["letter"] for argument in arguments):
        return None, []
    return symbols.symbol_of(phrase[:-1]), symbols.symbols_listed(phrase[-1].parts)
