"""What the formula reader lacks, as syntax: a paper's own symbols, and phrases that are unknown functions of theirs.

A `phrase` node has a pattern, such as `f(□)`, for its value, and its arguments for its parts. A `gloss` has two parts:
what some notation means, and the phrase to fall back on if the types of its symbols do not allow that meaning.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from verify.language.latex import symbols, trees
from verify.language.latex.context import FormulaContext, Usage, Vocabulary
from verify.language.latex.doubts import Doubt
from verify.language.latex.factors import raised, take_scripts
from verify.language.latex.formulas import formula
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, values, walk
from verify.language.latex.notation import ACCENTS, BIG, CALLED, FONTS, LINKS, ORDERS, SCRIPTS
from verify.language.source import Node, Span
from verify.reviews.links import notation
from verify.reviews.links.ellipses import without_dots
from verify.reviews.links.events import ChancePhraser
from verify.reviews.links.notation import INDICES, SEPARATORS
from verify.reviews.links.operators import OperatorPhraser
from verify.reviews.links.spelling import ASIDE, SLOT, UNSEEN, joined, latex_of, plain_text, spelt

_ARITHMETIC = {"+", "-", "/", "digit", r"\frac", r"\sqrt", "'", *SCRIPTS, *symbols.STARTS, *CALLED}
_OF_NUMBERS = {*_ARITHMETIC, "*", "...", "group", "!", r"\binom", *BIG}
_OF_ELEMENTS = {*_OF_NUMBERS, *notation.OTHER_PRODUCTS, r"\oplus", "table", *notation.PREFIXES}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "H", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\Psi", r"\ell", r"\Gamma")
_ONTO_SET = re.compile(
    r"(?:\\Pi|P|\\mathcal\{P\})_\{\\mathcal|\\Pi_\{(?:[CK]|\\Omega|\\Theta)\}"
)  # it need not be linear
_NEAR = 4000  # characters of source, or about a page


class Form(NamedTuple):
    """What a phrase shows of itself."""

    head: str = ""  # the pattern of its symbol, without arguments in brackets; none if it is not led by a symbol
    stem: str = ""  # the letter, with its font
    kind: str = ""  # `number`, `element` or `other`, where the notation settles that
    law: str = ""  # `nonnegative` or `probability`
    is_applied: bool = False


@dataclass
class Habits:
    """How the paper uses its symbols, by their patterns."""

    forms: dict[str, Form] = field(default_factory=dict)
    applied: dict[str, list[Span]] = field(default_factory=dict)  # where brackets after them can only hold arguments
    curried: set[str] = field(default_factory=set)  # seen with two such brackets, as in `T(f)(x)`
    bracketed: Counter[str] = field(default_factory=Counter)  # how often they stand before any round brackets
    bare: set[str] = field(default_factory=set)  # seen in a calculation with no bracket after them
    counted: dict[str, list[Span]] = field(default_factory=dict)  # where letters have the superscript 0 or 1
    raised: set[str] = field(default_factory=set)  # letters seen with a superscript that is no numeral
    iterated: set[str] = field(default_factory=set)  # letters on which an index, as in `x^k`, counts steps

    def note(self, items: Sequence[Item], is_calculation: bool = False) -> None:
        is_calculation = is_calculation or has(items, ("+", "-", *ORDERS, "digit", r"\frac"))
        pending = list(reversed(items))
        while pending:
            run = notation.take_symbol(pending) if symbols.is_lettering(pending[-1]) else [pending.pop()]
            if symbols.is_lettering(run[0]):
                self.bracketed[pattern_of(run)] += is_bracket(pending, ["()"])
                if is_bracket(pending, ("()", "[]")) and notation.are_arguments_next(pending):
                    self.applied.setdefault(pattern_of(run), []).append(run[0].span)
                    if is_bracket(pending[-2:-1], ["()"]) and notation.holds_arguments(pending[-2]):
                        self.curried.add(pattern_of(run))
                elif is_calculation and not is_bracket(pending):
                    self.bare.add(pattern_of(run))
                for above in (item for item in run if item.kind == "^"):
                    if values(above.parts) in (["0"], ["1"]):
                        self.counted.setdefault(latex_of(run[:1]), []).append(run[0].span)
                    elif kinds(above.parts) != ["digit"]:
                        self.raised.add(latex_of(run[:1]))
            for item in run:
                if item.kind not in (*ACCENTS, *FONTS, "_"):
                    self.note(item.parts, item.kind == "argument")

    def is_applied_near(self, head: str, here: Span) -> bool:
        return _is_near(self.applied.get(head, ()), here)


def _is_near(spans: Sequence[Span], here: Span) -> bool:
    return any(span.source is here.source and abs(span.start - here.start) < _NEAR for span in spans)


def pattern_of(symbol: Sequence[Item]) -> str:
    """Without its superscript, and with one slot for any subscript."""
    marks = [item for item in symbol if item.kind not in SCRIPTS or (item.kind == "^" and notation.is_mark(item))]
    return latex_of(marks) + "_" * has(symbol, ["_"])


def _is_list_of_indices(below: Sequence[Item]) -> bool:
    """As in `a_{ij}`, `a_{i2}` and `a_{1j}`, but not `a_{2j}`."""
    is_bare = len(below) > 1 and has(below, ["letter"]) and set(kinds(below)) <= {"letter", "digit"}
    return is_bare and (below[0].kind == "letter" or below[0].value in ("0", "1"))


def stem_of(symbol: Sequence[Item]) -> str:
    item = symbol[0]
    while item.kind in ACCENTS and item.parts:
        item = item.parts[0]
    return latex_of([item])


def written(phrase: Node) -> str:
    return phrase.parts[-1].value


class Unchosen(Exception):
    """Notation has two readings, and none was chosen."""

    def __init__(self, key: int | str, readings: Sequence[str]) -> None:
        self.key, self.readings = key, readings


class Phraser:
    """Reads one formula, through the formula reader."""

    def __init__(self, habits: Habits, is_function: Callable[[str], bool | None], choices: Mapping[int | str, int]):
        self.habits, self.is_function, self.choices = habits, is_function, choices
        self.quoting = 0  # how many phrases we are inside
        self.own = Habits()  # of this formula
        self.items: Sequence[Item] = ()
        self.context: FormulaContext

    def read(self, items: Sequence[Item]) -> Node:
        self.items, names = items, {*symbols.letters(items)}
        numbered = {key: choice for key, choice in self.choices.items() if isinstance(key, int)}
        vocabulary = Vocabulary(lambda _: None, Usage(), names, names, choices=numbered, operand=self._operand)
        self.own.note(items, is_calculation=True)
        self.context = FormulaContext(vocabulary, "part", self._formula)
        return self._formula(items, self.context)

    def _formula(self, items: Sequence[Item], context: FormulaContext) -> Node:
        """What the reader refuses is one phrase, from the nearest brackets around it."""
        bound = list(context.bound)
        if items is self.items and (events := ChancePhraser(self).relation(items)):
            return events
        sides, signs = split(items, ("=", *ORDERS))
        if len(signs) == 1 and all(sides) and not has(items, (",", "and", "or", "if", "forall", "in")):
            return trees.infix(self._read(sides[0]), trees.sign_of(signs[0]), self._read(sides[1]))
        try:
            return formula(
                notation.with_brackets(items if self.quoting else without_dots(items, bound), self._choose), context
            )
        except Doubt as refusal:
            if refusal.choice is not None and not self.quoting:
                raise Unchosen(refusal.choice, refusal.readings) from None
        context.bound[:] = bound
        used = set(kinds(items))
        return self._phrase(items, "" if used <= _OF_NUMBERS else "element" if used <= _OF_ELEMENTS else "other")

    def _choose(self, key: int | str, *readings: str) -> bool:
        """Whether to take the second reading."""
        if self.quoting or key in self.choices:
            return not self.quoting and self.choices[key] == 1
        raise Unchosen(key, readings)

    # Phrases

    def _phrase(self, items: Sequence[Item], kind: str = "", law: str = "") -> Node:
        arguments: list[Node] = []
        named: list[Node] = []
        pending, texts = list(reversed(notation.with_bound_letters_renamed(items, self.context.bound))), []
        with self._quoted():
            while pending:
                if symbols.is_lettering(pending[-1]):
                    named.append(self._symbol(notation.take_operand(pending)))
                    arguments.append(named[-1])
                    texts.append(SLOT)
                else:
                    texts.append(self._slotted(pending.pop(), arguments))
        # Phrases of one pattern share their kind and laws, so the pattern tells all that those rest on.
        heads = [
            self.habits.forms[each.value].head for each in named if each.kind == "phrase" and each.value not in INDICES
        ]
        remark = " ".join(filter(None, [kind, law, *heads]))
        is_change = latex_of(items[:1]) == r"\Delta" and len(named) == 2  # which is of the kind of what changes
        form = Form(stem=self.habits.forms.get(named[1].value, Form()).stem if is_change else "", kind=kind, law=law)
        return self._node(joined(texts) + (remark and ASIDE + remark), arguments, items, form)

    def _symbol(self, run: Sequence[Item]) -> Node:
        """A letter with its scripts and its arguments."""
        head = notation.take_symbol(list(reversed(run)))
        bound, plain = self.context.bound, notation.name_of(head)
        if plain in bound and len(head) == len(run):
            self.context.seen.append(plain)
            return trees.name(plain, span_of(run))
        arguments: list[Node] = []
        order = sorted(head[1:], key=lambda script: ("'", "_", "^").index(script.kind))
        with self._quoted():
            texts = [latex_of(run[:1]), *(self._slotted(item, arguments) for item in (*order, *run[len(head) :]))]
        for argument in arguments if has(head, ["_"]) else ():
            if argument.kind == "NAME":  # which shows the reader that it is an integer
                self.context.indexing[argument.value].append(None)
        for name in dict.fromkeys([plain, *symbols.letters(run[:1])]):
            if name and name in bound:  # as `x_1` varies under `\int dx`
                self.context.seen.append(name)
                arguments.append(trees.name(name, run[0].span))
                texts.append(UNSEEN)
        return self._node(
            joined(texts), arguments, run, Form(pattern_of(head), stem_of(run), is_applied=len(run) > len(head))
        )

    def _slotted(self, item: Item, arguments: list[Node]) -> str:
        def inner(parts: Sequence[Item]) -> str:
            if item.kind in SCRIPTS and kinds(parts) == ["group"]:  # `x_{(i)}` is not `x_i`
                return self._slotted(parts[0], arguments)
            runs, marks = split(parts, SEPARATORS)
            if item.kind == "_" and _is_list_of_indices(parts):
                runs, marks = [[part] for part in parts], []
            elif notation.binds(parts):
                runs, marks = [list(parts)], []
            texts = []
            for place, run in enumerate(runs):
                is_open = has(list(walk(run)), ("letter", "digit"))
                arguments.extend([self._argument(run)] if is_open else [])
                texts += [SLOT if is_open else latex_of(run), latex_of(marks[place : place + 1])]
            return joined(texts)

        return spelt(item, inner)

    def _argument(self, items: Sequence[Item]) -> Node:
        """Arithmetic is read, so that `x_{t+1}` is a term of `x`."""
        plain = (item.kind in _ARITHMETIC or item.value in ("()", r"\cdot", r"\nabla") for item in items)
        return self._formula(items, self.context) if all(plain) else self._phrase(items)

    def _node(self, pattern: str, arguments: Sequence[Node], items: Sequence[Item], form: Form) -> Node:
        self.habits.forms[pattern] = form
        span = span_of(items)
        return Node("phrase", (*arguments, Node("LATEX", (), span, latex_of(items))), span, pattern)

    @contextmanager
    def _quoted(self) -> Iterator[None]:
        self.quoting += 1
        try:
            yield
        finally:
            self.quoting -= 1

    def _gloss(self, items: Sequence[Item], meaning: Callable[[], Node | None], kind: str = "", law: str = "") -> Node:
        phrase, bound = self._phrase(items, kind, law), list(self.context.bound)
        with suppress(Doubt):
            if not self.quoting and (node := meaning()):
                return Node("gloss", (node, phrase), phrase.span)
        self.context.bound[:] = bound
        return phrase

    def _read(self, items: Sequence[Item]) -> Node:
        return self._formula(items, self.context)

    # Operands

    def _operand(self, pending: list[Item], context: FormulaContext) -> Node | None:
        """Take one factor off the end of the reversed list, unless the reader knows it."""
        item, start = pending[-1], list(pending)
        if item.kind in notation.OPERATORS or item.kind in BIG:
            return self._operator(pending)
        if item.kind == r"\log":
            OperatorPhraser(self).give_base(pending)
        if item.kind == r"\mathbf" and plain_text(item) == "0":
            return trees.number(0, notation.take_symbol(pending)[0].span)
        node = OperatorPhraser(self).take_rate(pending) or ChancePhraser(self).take(pending)
        node = node or self._prefixed(pending) or self._bracketed(pending)
        if not node and symbols.is_lettering(item):
            node = self._named(pending)
        if not node:
            return None
        if has(pending[-1:], ("_", "'")):
            notation.take_scripts_and_primes(pending)
            return self._phrase(start[len(pending) :][::-1])
        while has(pending[-1:], ["^"]):
            node = self._raised(node, start[len(pending) :][::-1], pending)
        return context.call("factorial", pending.pop(), node) if has(pending[-1:], ["!"]) else node

    def _raised(self, node: Node, base: Sequence[Item], pending: list[Item]) -> Node:
        above = pending.pop()
        whole = [*base, above]
        if notation.is_transpose(base, above, pending):
            return self._gloss(whole, lambda: trees.tree("transpose", node), "element")
        if kinds(above.parts) == ["+"] and base[0].kind == "group":
            return raised(node, above, self.context)
        if notation.is_label(above):
            return self._phrase(whole, "element" if base[0].kind == "group" else "")
        power = trees.tree("power", node, self._read(above.parts))
        return power if self.quoting else self._gloss(whole, lambda: power)

    def _named(self, pending: list[Item]) -> Node:
        run = notation.take_symbol(pending)
        base, above = (run[:-1], run[-1]) if has(run[-1:], ["^"]) else (run, None)
        is_applied = is_bracket(pending) and self._is_applied(run, pending, above)
        is_own = above and (notation.is_label(above) or self._counts_steps(latex_of(run[:1]), above))
        if above and not is_applied and (not is_own or notation.is_transpose(base, above, pending)):
            pending.append(above)
            run = base
            if has(run[-1:], ["^"]) and not notation.is_label(run[-1]):
                pending.append(run.pop())
        while is_applied:
            run.append(pending.pop())
            is_curried = pattern_of(notation.take_symbol(run[::-1])) in self.habits.curried
            is_applied = is_bracket(pending, ["()"]) and (is_curried or notation.holds_arguments(pending[-1]))
        node = self._symbol(run)
        if plain_text(run[0]).lower() in ("tr", "trace") and len(run) == 2 and run[1].kind == "group":
            return self._gloss(run, lambda: trees.tree("trace", self._read(run[1].parts)), "number")
        if run[-1].value == "()" and has(run[-1].parts, [r"\sum"]) and not has(run[-1].parts, (*SEPARATORS, *LINKS)):
            with suppress(Doubt, Unchosen):
                return node if self.quoting else trees.tree("applied", self._read(run[-1].parts), node)
        return node

    def _counts_steps(self, letter: str, above: Item) -> bool:
        """After `x^0`, `x^k` is no power anywhere. A lone `x^2` is one again a page later."""
        counted = self.habits.counted.get(letter, [])
        if kinds(above.parts) == ["digit"] and letter not in self.own.raised:
            return _is_near(counted, above.span)
        return bool(counted) or (has(above.parts, ["letter"]) and letter in self.habits.iterated)

    def _is_applied(self, symbol: Sequence[Item], pending: Sequence[Item], above: Item | None) -> bool:
        """`f(x)` is applied. `a(b + c)` is a product unless the paper applies `a`, and has two readings if in doubt."""
        head, habits, bracket = pattern_of(symbol), self.habits, pending[-1]
        if has(bracket.parts, (*SEPARATORS, *LINKS)) or not bracket.parts:
            return True
        if above and (head == "e" or notation.is_transpose(symbol[:1], above, [bracket])):
            return False
        if symbols.name_of(symbol[:1]) in self.context.bound:
            return False
        if _ONTO_SET.match(latex_of(symbol)):
            return True
        is_function = self.is_function(head)
        is_named = symbol[0].kind == "word"
        if notation.are_arguments_next(pending) or is_named or habits.is_applied_near(head, bracket.span):
            return True
        if head in self.own.bare and head not in self.own.applied:
            return False
        if is_function or head in self.own.applied or (is_function is False and head not in habits.applied):
            return is_function or head in self.own.applied
        signs = (head in habits.applied, stem_of(symbol) in _FUNCTION_LETTERS, self.own.bracketed[head] > 1)
        if sum(signs) > (head in habits.bare):  # a factor would stand alone somewhere
            return True
        if head in habits.bare and not any(signs[:2]):
            return False
        text = f"${latex_of(symbol)}$"
        is_likely = head in habits.applied or bool(above and notation.is_label(above))
        readings = [f"{text} as a function", f"{text} as a factor"]
        return self._choose(head, *(readings if is_likely else readings[::-1])) != is_likely

    def _prefixed(self, pending: list[Item]) -> Node | None:
        r"""`\nabla f(x)`, `\operatorname{tr} A`, `\frac{dy}{dx}`, a matrix."""
        item = pending[-1]
        if notation.is_derivative(item):
            is_operator = all(part.kind == "^" for part in item.parts[0].parts[1:])  # which is no factor
            return self._phrase((notation.take_product if is_operator else notation.take_operand)(pending))
        if (item.kind == "table" and item.value not in ("cases", "dcases")) or plain_text(item) == "1":
            return self._phrase([pending.pop()], "element")
        if not (run := notation.take_prefixed(pending)):
            return None
        if len(run) == 2 and plain_text(item).lower() == "tr":
            return self._gloss(run, lambda: trees.tree("trace", self._read(run[1:])), "number")
        if item.kind == r"\det" and run[1:] and not has(run[1:2], SCRIPTS):
            return self._gloss(run, lambda: trees.tree("det", self._read(run[1:])), "number")
        is_subdifferential = item.kind == r"\partial" and not has(run[1:2], SCRIPTS)
        return self._phrase(run, "other" if is_subdifferential else notation.PREFIXES.get(item.kind, ""))

    def _bracketed(self, pending: list[Item]) -> Node | None:
        item = pending[-1]
        if item.kind != "group" or "floor" in item.value or "ceil" in item.value:
            return None
        pending.pop()
        if item.value == "||" and values(item.parts) == ["||"]:
            item = item.parts[0]._replace(value=r"\|\|")
        if item.value in (r"\|\|", r"\langle\rangle"):
            return self._geometric(item, pending)
        if item.value == "||":
            return self._gloss([item], lambda: trees.tree("abs", self._read(item.parts)), "number", "nonnegative")
        is_sum = has(item.parts, ("+", "-", "group", r"\frac"))
        if not item.parts or has(item.parts, (*SEPARATORS, *LINKS)) or (item.value != "()" and not is_sum):
            pending.append(item)
            return self._phrase(notation.take_operand(pending), "element" if item.value == "()" else "other")
        if is_bracket(pending, ["()"]) and notation.holds_arguments(pending[-1]):  # `(f + g)(x)`
            return self._phrase([item, pending.pop()])
        node = trees.tree("group", self._read(item.parts))
        if has(pending[-1:], ["_"]) and kinds(pending[-1].parts) == ["+"]:
            return raised(node, pending.pop(), self.context)
        return node

    def _weight(self, below: Sequence[Item]) -> list[Node]:
        """The subscript of a norm, as the matrix that it may be."""
        is_space = has(below, (r"\mathcal", r"\mathbb", "word", *SEPARATORS)) or is_bracket(below[1:2])
        with suppress(Doubt, Unchosen):
            return (
                [] if is_space or not has(list(walk(below)), ["letter"]) else [trees.tree("weight", self._read(below))]
            )
        return []

    def _geometric(self, item: Item, pending: list[Item]) -> Node:
        scripts = take_scripts(pending)
        pending += [scripts["^"]] if "^" in scripts else []
        below = [scripts["_"]] if "_" in scripts else []
        sides = split(item.parts, (",", ";"))[0]

        def meaning() -> Node | None:
            if len(sides) != (1 if item.value == r"\|\|" else 2) or not all(sides):
                return None
            space = [self._phrase(below[0].parts)] if below and below[0].parts else []
            space += self._weight(below[0].parts) if space else []
            node = trees.tree("norm" if len(sides) == 1 else "inner", *map(self._read, sides), *space)
            return node._replace(value=written(space[0]) if space else "")

        return self._gloss([item, *below], meaning, "number", "nonnegative" if item.value == r"\|\|" else "")

    def _operator(self, pending: list[Item]) -> Node | None:
        """A sum, an integral, a supremum or a limit."""
        owner = pending[-1]
        if notation.is_finite(pending, self.context.bound):
            return None
        head = notation.take_symbol(pending)
        if owner.kind == r"\int" and (integral := notation.take_integral(head, pending)):
            run, variables, integrand, differential = integral

            def integrated() -> Node | None:
                kind, measure, ends = notation.measure_of(head, variables, differential)
                limits = [self._phrase(end) if has(end, ["oo"]) else self._read(end) for end in ends]
                read = partial(self._read, integrand)
                return self._integral(kind, variables, self._phrase(measure), read, limits) if kind else None

            return self._gloss(run, integrated)
        return OperatorPhraser(self).take_body(head, pending)

    def _integral(
        self, kind: str, letters: Sequence[str], measure: Node, read: Callable[[], Node], limits: Collection[Node] = ()
    ) -> Node:
        """Its parts are the body, the measure, the names that it binds, and any limits."""
        context, outer, start = self.context, len(self.context.bound), len(self.context.seen)
        context.bound += letters
        body = read()
        del context.bound[outer:]
        used = [letter for letter in letters if letter in context.seen[start:] or kind == "sum"]
        context.seen[start:] = [name for name in context.seen[start:] if name not in letters]
        names = Node("names", tuple(trees.name(letter, body.span) for letter in used), body.span)
        return trees.tree("integral", body, measure, names, *limits)._replace(value=kind)
