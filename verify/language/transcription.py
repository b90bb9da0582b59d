"""Reading the LaTeX of one claim: its names go to the translator, and its formulas come back as syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Sequence
from functools import cached_property

from verify.language.claims import Place
from verify.language.function_calls import sources_of
from verify.language.kinds import kind_of
from verify.language.latex import symbols
from verify.language.latex.context import Meaning, Role, Usage, Vocabulary
from verify.language.latex.conventions import note_usage
from verify.language.latex.items import Item, has
from verify.language.latex.phrases import signature
from verify.language.latex.rows import Display, display_of
from verify.language.latex.translation import Translation, account_for, translate
from verify.language.names import VARIANTS, plain_name
from verify.language.namespace import Definition
from verify.language.sorts import is_integer, is_random, sort_of
from verify.language.source import Node, Span
from verify.language.syntax import links_of, printed, subtrees
from verify.language.terms import Sort, Term, Var, app
from verify.language.tex.marks import tokens_of

_NORMAL_LAW = re.compile(r"\b(?:normal|normal_cdf|erf)\b|\\sim\s*(?:\\(?:math)?cal\s*\{?)?N\b")


class Transcriber:
    def __init__(self, lines: Sequence[Node], understood: dict[tuple[Span, str], tuple[Place, str, str]]) -> None:
        self._lines = lines
        self._plain = {name for line in lines for name in _free_names(line)}
        self._displays: dict[Span, Display] = {}
        self._phrases: dict[str, Sequence[Item]] = {}
        self._parameters: dict[str, Sequence[str]] = {}
        self._spellings: dict[tuple[str, int | None], str] = {
            (part.value, None): part.span.text
            for line in lines
            for part in subtrees(line)
            if part.kind == "NAME" and part.span.text in VARIANTS
        }
        self.understood = understood

    def _display(self, node: Node) -> Display:
        if node.span not in self._displays:
            self._displays[node.span] = display_of(tokens_of(node))
        return self._displays[node.span]

    @cached_property
    def _usage(self) -> Usage:
        usage = Usage()
        for line in self._lines:
            for node in _latex_in(line) if line.kind != "let" else ():
                self._note_usage(node, usage)
        return usage

    @cached_property
    def _sizes(self) -> dict[str, Node]:
        types = (part for line in self._lines for part in subtrees(line) if part.kind == "type")
        written = ([part for part in node.parts if part.kind not in ("random", "type")] for node in types)
        return {printed(size): size for word, *sizes in written if word.value in ("vec", "mat") for size in sizes}

    @cached_property
    def _filtrations(self) -> set[str]:
        lets = (line for line in self._lines if line.kind == "let")
        timed = (line for line in lets if any(part.value == "filtration" for part in line.parts[-1].parts[:2]))
        names = (name for line in timed for name in line.parts[0].parts)
        return {name.value if name.kind == "NAME" else self.name(name) for name in names}

    def _note_usage(self, node: Node, usage: Usage) -> None:
        for items in self._display(node).formulas:
            note_usage(items, usage)

    def _items(self, node: Node) -> list[Item]:
        """The one symbol or phrase that is being declared."""
        display = self._display(node)
        if len(display.formulas) != 1 or has(display.formulas[0], ("+", "-", "/", "*", ",")):
            raise node.error(f"{node.quoted} is not one symbol", "Declare each in `$` signs of its own.")
        account_for(display.sheet, *display.formulas[0])
        return display.formulas[0]

    def name(self, node: Node) -> str:
        """The name that `let $...$` declares. LaTeX that is more than a symbol, such as `f(x_t)`, is a phrase."""
        items = self._items(node)
        if symbol := symbols.symbol_of(items):
            symbols.spell(symbol, self._spellings)
            return symbol.name
        name = symbols.words(items)
        if not name.isidentifier():
            raise node.error(f"{node.quoted} is not one symbol", "Declare each in `$` signs of its own.")
        first = self._phrases.setdefault(name, items)
        if symbols.spelt(first) != symbols.spelt(items):
            remedy = "If they are one thing, write them alike. If not, give one another letter."
            raise node.error(f"{node.quoted} and another phrase of this claim would both be read as `{name}`", remedy)
        if first is items:
            self._note(node, name)
        return name

    def letters(self, line: Node) -> set[str]:
        """Those in the LaTeX of a line."""
        rows = (row for part in _latex_in(line) for row in self._display(part).formulas)
        return {plain_name(letter) for row in rows for letter in symbols.letters(row)}

    def plain_definition(self, line: Node) -> Node:
        """A `define` line whose left side is in LaTeX, with that side as a name and parameters."""
        head, *rest = line.parts if len(line.parts) > 1 else _sides(line.parts[0])
        items, in_body = self._items(head), _free_names(rest[-1])
        in_latex = {
            name
            for part in _latex_in(rest[-1])
            for row in self._display(part).formulas
            for name in symbols.letters(row)
        }
        function, arguments = signature(items)
        parameters = [argument.name for argument in arguments]
        if len(rest) == 1 and function and (in_body | in_latex).issuperset(parameters):  # `define $f(x)$ = x^2`
            name = function.name
            symbols.spell(function, self._spellings, len(arguments))
            for argument in arguments:
                symbols.spell(argument, self._spellings)
        else:  # `define $f(x_t)$ = F[t]`
            name, parameters = self.name(head), []
            if len(rest) == 1 and name in self._phrases:
                inner = [part for item in items if item.kind in ("_", "^", "group") for part in item.parts]
                indices = in_body.difference(_sequences_in(rest[0]))
                parameters = [letter for letter in dict.fromkeys(symbols.letters(inner)) if letter in indices]
                self._parameters[name] = parameters
        names = Node("names", tuple(Node("NAME", (), head.span, parameter) for parameter in parameters), head.span)
        middle = [Node("parameters", (names,), head.span)] if parameters else []
        return line._replace(parts=(Node("NAME", (), head.span, name), *middle, *rest))

    def read(
        self,
        node: Node,
        role: Role,
        lookup: Callable[[str], Term | Definition | None],
        local: Container[str],
        used: Collection[str],
        assumed: Collection[str],
        axes_of: Callable[[str], int] = lambda _: 0,
    ) -> Translation:
        self._note_usage(node, self._usage)  # a step of a proof is not among the lines
        vocabulary = Vocabulary(
            meaning=lambda name: _meaning(name, lookup(name), name in local),
            usage=self._usage,
            plain=self._plain,
            known=self._plain.union(used),
            assumed=assumed,
            spellings=self._spellings,
            phrases=self._phrases,
            parameters=self._parameters,
            sizes=self._sizes,
            filtrations=self._filtrations,
            has_normal_law=any(_NORMAL_LAW.search(line.span.text) for line in self._lines),
            axes_of=axes_of,
        )
        translation = translate(self._display(node), node.span, vocabulary, role)
        links = list(links_of(translation.tree))
        if node.kind == "DISPLAY" and len(links) > 1 and not translation.limit:
            for link, span in links:
                self.understood[span, printed(link)] = span.place, " ".join(span.lines.split()), printed(link)
        else:
            self._note(node, " ".join(printed(part) for part in (translation.tree, translation.limit) if part))
        return translation

    def _note(self, node: Node, text: str) -> None:
        self.understood.setdefault((node.span, ""), (node.span.place, node.span.text, text))


def _sides(equation: Node) -> tuple[Node, Node]:
    """The two sides of `define $x := y$`."""
    source, start, end = equation.span
    start += (end - start - len(equation.value)) // 2
    for sign in re.finditer(r":?=|\\(?:coloneqq|triangleq)\b", equation.value):
        left, right = equation.value[: sign.start()], equation.value[sign.end() :]
        if sum(map(left.count, "([{")) == sum(map(left.count, ")]}")):
            body = Node("LATEX", (), Span(source, start + sign.end(), start + len(equation.value)), right)
            return Node("LATEX", (), Span(source, start, start + len(left)), left), Node("formula", (body,), body.span)
    raise equation.error("this definition has no `=`", "The form is `define $x$ = EXPR` or `define $x = ...$`.")


def _latex_in(node: Node) -> list[Node]:
    return [part for part in subtrees(node) if part.kind in ("LATEX", "DISPLAY")]


def _sequences_in(node: Node) -> set[str]:
    return {part.parts[0].value for part in subtrees(node) if part.kind == "index"}


def _free_names(node: Node) -> set[str]:
    if node.kind == "NAME":
        return {node.value}
    if node.kind in ("label", "type", "target"):
        return set()
    bound = [part.parts[0] for part in node.parts if part.kind == "clause"]
    bound += [name for names in node.inside("indices") + node.inside("parameters") for name in names.parts]
    parts = node.parts[1:] if node.kind == "call" else node.parts
    return set().union(*map(_free_names, parts)) - {name.value for name in bound}


def _meaning(name: str, value: Term | Definition | None, is_local: bool) -> Meaning | None:
    if isinstance(value, Definition):
        depends = frozenset(_free_names(value.body)).difference(value.parameters)
        return Meaning("sequence" if value.is_indexed else "function", (None,) * len(value.parameters), depends=depends)
    if value is None:
        return None
    ranges: list[Term | None] = []
    sort: Sort | None = sort_of(value)
    while sort and sort.kind == "seq":
        whole = app("range", sort.low, sort.high) if sort.low and sort.high else None
        ranges.append(whole)
        sort = sort.item
    arguments = len(sources_of(sort)) if sort else 0
    return Meaning(
        kind=kind_of(value),
        ranges=(*ranges, *[None] * arguments),
        arguments=arguments,
        is_variable=isinstance(value, Var) and value.name == name and not is_local,
        is_random=is_random(value),
        is_integer=is_integer(value),
        is_local=is_local and kind_of(value) == "number",
        depends=frozenset(var.name for var in value.free) - {name} if not is_local else frozenset(),
    )
