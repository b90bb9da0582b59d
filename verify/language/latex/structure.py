"""Nesting TeX's tokens as a reader sees them: commands over their arguments, and brackets around their contents.

A node's kind is `letter`, `digit`, `word`, `remark` (prose), `group`, a script, or a command in its one spelling.
Braces print nothing, so they leave no node.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from verify.language import limits
from verify.language.errors import quoted
from verify.language.latex import notation
from verify.language.latex.notation import BARS, BIG, BRACKETS, CALLED, RELATIONS, SCRIPTS, SYNONYMS
from verify.language.names import GREEK, VARIANTS, plain_name
from verify.language.source import Node, Span
from verify.language.tex.document import TexToken

_TAKE_ONE = (*SCRIPTS, *notation.ACCENTS, *notation.FONTS)
_JOINED = {("<", "="): "<=", (">", "="): ">=", (":", "="): ":=", ("=", ":"): ":=", ("=", "="): "=", ("!", "="): "!="}
_JOINED |= {
    ("thin", "thin"): "gap",
    (".", "."): "..",
    ("..", "."): "...",
    (r"\not", "="): "!=",
    (r"\not", "in"): "not in",
    (r"\arg", r"\min"): r"\argmin",
    (r"\arg", r"\max"): r"\argmax",
}
_OPERANDS = {"letter", "digit", "word", "group", "oo", r"\frac", r"\binom", r"\sqrt", "cases", "...", *_TAKE_ONE[2:]}


def structured(tokens: Sequence[TexToken]) -> list[Node]:
    return _Reader(tokens).whole()


def ends_operand(items: Sequence[Node]) -> bool:
    base = next((item for item in reversed(items) if item.kind not in (*SCRIPTS, "thin")), None)
    return base is not None and (base.kind in _OPERANDS or base.kind in ("!", "'"))


def starts_operand(item: Node) -> bool:
    return item.kind in _OPERANDS or item.kind in CALLED or item.kind in BIG


def span_of(items: Sequence[Node]) -> Span:
    return items[0].span.to(items[-1].span)


class _Reader:
    def __init__(self, tokens: Sequence[TexToken], depth: int = 0) -> None:
        self.pending = list(reversed(tokens))
        self.depth = depth
        self.last: TexToken  # the end of the argument that was last taken

    def whole(self) -> list[Node]:
        return _paired(self.flat())

    def flat(self) -> list[Node]:
        items: list[Node] = []
        while self.pending:
            token = self.pending.pop()
            found = self._items(token, SYNONYMS.get(token.text, token.text))
            if token.text == "{" and len(found) > 1:
                self._check_braces(token, items, found)
            for item in found:
                joined = _JOINED.get((items[-1].kind, item.kind)) if items else None
                if joined == "!=" and items[-1].kind == "!":
                    raise item.error(
                        "`!=` can be read in two ways: a factorial and `=`, or `\\ne`", "Write `\\ne`, or `(n!) =`."
                    )
                items.append(Node(joined, (), items.pop().span.to(item.span)) if joined else item)
        for kind, command in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
            for position, item in enumerate(items):
                if item.kind == kind:
                    sides = (items[:position], items[position + 1 :])
                    return [
                        Node(command, tuple(Node("argument", tuple(_paired(s)), item.span) for s in sides), item.span)
                    ]
        return items

    def _items(self, token: TexToken, kind: str) -> list[Node]:
        span = token.span
        match kind:
            case " ":
                return []
            case _ if kind in notation.IGNORED:
                return []
            case _ if kind in notation.IGNORED_WITH_ARGUMENT:
                self._skip("*")
                self._raw(token)
                return []
            case r"\hspace":
                self._skip("*")
                is_backward = [part.text for part in self._raw(token)[:1]] == ["-"]
                return [] if is_backward else [Node("gap", (), span)]
            case "{":
                self.pending.append(token)
                return self._spliced(token)
            case "}":
                raise span.error("this `}` closes nothing")
            case "row":
                self._skip("*")
                spacing = "".join(later.text for later in self.pending[:-12:-1])
                if found := re.match(r"\[-?[0-9.]+ ?[a-z]{2}\]", spacing):
                    del self.pending[-len(found[0]) :]
            case r"\frac" | r"\binom":
                return [self._command(kind, token, [self._argument(token), self._argument(token)])]
            case r"\sqrt":
                degree = [self._nested(self._optional(token), token)] if self._peek() == "[" else []
                return [self._command(kind, token, [self._argument(token), *degree])]
            case _ if kind in _TAKE_ONE:
                argument = self._argument(token)
                return [Node(kind, argument.parts, span.to(argument.span))]
            case r"\overset":
                note, items = self._raw(token), self._inner(self._raw(token), token).flat()
                if [item.kind for item in items] in ([big] for big in BIG) and token.text == r"\underset":
                    return [*items, Node("_", self._nested(note, token).parts, span)]
                is_definition = (
                    "".join(part.text for part in note).strip("{}").endswith(("def", r"\Delta", r"\triangle"))
                )
                if len(items) != 1 or items[0].kind not in RELATIONS:
                    raise span.error(f"{quoted(token.text)} is understood only as a note on a relation")
                return [items[0]._replace(kind=":=")] if is_definition else items
            case r"\underbrace" | r"\overbrace":
                items = self._inner(self._raw(token), token).flat()
                if self._peek() in SCRIPTS:
                    self._raw(self.pending.pop())
                return items
            case r"\mathrm":
                self._skip("*")
                return self._upright(token)
            case r"\text":
                return self._prose(token)
            case r"\begin" | r"\end":
                return self._environment(token)
            case _ if kind in notation.OPENING or kind in notation.CLOSING:
                return self._sized(token, "open" if kind in notation.OPENING else "close")
            case _ if kind in BARS:
                return [Node(BARS[kind], (), span, "open" if kind[1] == "l" else "close")]
            case r"\E" | r"\Var" | r"\Cov" | r"\abs" | r"\floor" | r"\ceil":
                raise span.error(f"{quoted(kind)} is not defined", "Define it in the paper with `\\newcommand`.")
        return _plain(kind, token)

    def _peek(self) -> str:
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def _skip(self, text: str) -> None:
        if self.pending and self.pending[-1].text == text:
            self.pending.pop()

    def _until(self, owner: TexToken, opener: str, closer: str) -> list[TexToken]:
        tokens, depth = list[TexToken](), 1
        while self.pending:
            token = self.pending.pop()
            depth += (token.text == opener) - (token.text == closer)
            if not depth:
                self.last = token
                return tokens
            tokens.append(token)
        raise owner.span.error(f"the `{closer}` of {quoted(owner.text)} is missing")

    def _optional(self, owner: TexToken) -> list[TexToken]:
        self.pending.pop()
        return self._until(owner, "[", "]")

    def _raw(self, owner: TexToken) -> list[TexToken]:
        """One argument: what is in braces, or else one token."""
        if self._peek() in ("", "}"):
            raise owner.span.error(f"{quoted(owner.text)} lacks an argument")
        self.last = token = self.pending.pop()
        if token.text == "{":
            return self._until(owner, "{", "}")
        if SYNONYMS.get(token.text, token.text) in (*_TAKE_ONE[2:], r"\mathrm", r"\text"):  # as in `x_\mathrm{min}`
            inner = self._raw(token)
            return [token, token._replace(text="{"), *inner, self.last._replace(text="}")]
        return [token]

    def _inner(self, tokens: Sequence[TexToken], owner: TexToken) -> _Reader:
        if self.depth >= limits.LATEX_NESTING:
            raise too_deep(owner.span)
        return _Reader(tokens, self.depth + 1)

    def _nested(self, tokens: Sequence[TexToken], owner: TexToken) -> Node:
        return Node("argument", tuple(self._inner(tokens, owner).whole()), owner.span.to(self.last.span))

    def _argument(self, owner: TexToken) -> Node:
        is_braced = self._peek() == "{"
        argument = self._nested(self._raw(owner), owner)
        digits = self.last.text + "".join(token.text for token in self.pending[-1:])
        if owner.text in SCRIPTS and not is_braced and len(digits) == 2 and digits.isdigit():
            written = owner.text + digits
            remedy = f"Write `{owner.text}{{{digits}}}`, or put `\\cdot` between the digits."
            raise owner.span.error(f"`{written}` takes only its first digit, which can be read in two ways", remedy)
        return argument

    def _command(self, kind: str, token: TexToken, arguments: list[Node]) -> Node:
        return Node(kind, tuple(arguments), token.span.to(self.last.span))

    def _spliced(self, brace: TexToken) -> list[Node]:
        items = self._inner(self._raw(brace), brace).flat()
        if [item.kind for item in items] == [","]:
            return [items[0]._replace(kind="thin", value=",")]
        return items

    def _check_braces(self, brace: TexToken, before: Sequence[Node], inside: Sequence[Node]) -> None:
        """Refuse `{a+b}^2` and `\\log{a+b}`, where the source groups what the page does not."""
        owner = next((item.kind for item in reversed(before) if item.kind not in (*SCRIPTS, "thin")), "")
        is_operand = self._peek() in SCRIPTS or owner in CALLED or owner in BIG
        if is_operand and any(item.kind in ("+", "-", "/") for item in _paired(inside)):
            message = "these braces can be read in two ways: they group in the source, but print nothing"
            raise brace.span.error(message, "Use round brackets if their contents belong together.")

    def _upright(self, token: TexToken) -> list[Node]:
        tokens = self._raw(token)
        word = "".join(
            part.text for part in tokens if SYNONYMS.get(part.text, part.text) not in ("thin", r"\!", " ", "{", "}")
        )
        span = token.span.to(self.last.span)
        if not (word.isascii() and word.isalpha()):
            return self._inner(tokens, token).flat()
        return [_word(word, span)]

    def _prose(self, token: TexToken) -> list[Node]:
        """`\\text{...}`, which may have `$` formulas in it."""
        items: list[Node] = []
        runs: list[list[TexToken]] = [[]]
        for part in self._raw(token):
            runs.append([]) if part.text == "$" else runs[-1].append(part)
        span = token.span.to(self.last.span)
        for number, run in enumerate(runs):
            text = " ".join("".join(" " if SYNONYMS.get(part.text) == "thin" else part.text for part in run).split())
            if number % 2:
                items += self._inner(run, token).flat()
            elif phrase := notation.PHRASES.get(text.lower().replace(" ", "_").strip(",._") or text):
                items.append(Node(phrase, (), span, text))
            elif text.isascii() and text.isalpha() and not any(part.text == " " for part in run):
                items.append(_word(text, span))
            elif text:
                items.append(Node("remark", (), span, text))
        return items

    def _environment(self, token: TexToken) -> list[Node]:
        name = "".join(part.text for part in self._raw(token))
        if name in notation.LAYOUTS:
            if token.text == r"\begin" and self._peek() == "[" and re.fullmatch("[tbc]", self.pending[-2:][0].text):
                self._optional(token)
            if token.text == r"\begin" and name == "alignedat":
                self._raw(token)
            return []
        if name not in ("cases", "dcases") or token.text == r"\end":
            raise token.span.error(f"the environment {quoted(name)} is not understood")
        rows = self._nested(self._until(token, r"\begin", r"\end"), token)
        self._raw(token)
        return [Node("cases", rows.parts, token.span.to(self.last.span))]

    def _sized(self, token: TexToken, side: str) -> list[Node]:
        (bracket, *_) = self._raw(token) or [token]
        kind = BARS.get(bracket.text) or SYNONYMS.get(bracket.text, bracket.text)
        kind = {"<": r"\langle", ">": r"\rangle"}.get(kind, kind)
        if kind not in (".", "/", "|", r"\|", *BRACKETS, *BRACKETS.values()):
            raise token.span.error(f"{quoted(token.text)} needs a bracket after it")
        return [] if kind == "." else [Node(kind, (), token.span.to(bracket.span), side)]


def too_deep(span: Span) -> Exception:
    return span.error(f"this LaTeX is nested more than {limits.LATEX_NESTING} deep", "Split it into smaller formulas.")


def _word(word: str, span: Span) -> Node:
    command = {"var": r"\Var", "cov": r"\Cov", "P": r"\Pr", "Prob": r"\Pr"}.get(word) or SYNONYMS.get(f"\\{word}")
    for kind in (command, f"\\{word}"):
        if kind in CALLED or kind in BIG or kind == r"\arg":
            return Node(kind, (), span, word)
    return Node("word" if len(word) > 1 else "letter", (), span, word)


def _plain(kind: str, token: TexToken) -> list[Node]:
    name, span = kind.removeprefix("\\"), token.span
    if kind.isascii() and kind.isdigit():
        return [Node("digit", (), span, kind)]
    if unicodedata.decomposition(kind[0]).startswith("<super>") and unicodedata.digit(kind[0], None) is not None:
        return [Node("^", (Node("digit", (), span, str(unicodedata.digit(kind))),), span)]
    if kind != name and (name in GREEK or name in VARIANTS or name == "ell"):
        return [Node("letter", (), span, name)]
    is_script = unicodedata.decomposition(kind[0]).startswith(("<super>", "<sub>"))
    if len(kind) == 1 and kind.isalpha() and plain_name(kind).isascii() and not is_script:
        return [Node("letter", (), span, plain_name(kind))]
    return [Node(kind, (), span, "")]


def _paired(items: Sequence[Node]) -> list[Node]:
    """With each pair of brackets made a `group`, whose value is the two brackets."""
    levels: list[tuple[Node | None, list[Node]]] = [(None, [])]

    def close(closer: Node) -> None:
        opener, inside = levels.pop()
        if opener is None:
            raise closer.error(f"{closer.quoted} closes no bracket")
        if BRACKETS.get(opener.kind, opener.kind) != closer.kind and opener.kind + closer.kind not in ("(]", "[)"):
            raise closer.error(f"{closer.quoted} does not match {opener.quoted}")
        levels[-1][1].append(Node("group", tuple(inside), opener.span.to(closer.span), opener.kind + closer.kind))

    for item in items:
        opener, inside = levels[-1]
        is_bar = item.kind in ("|", r"\|")
        is_after_bar = opener is not None and opener.kind == item.kind and opener.value != "open"
        if is_bar and (item.value == "close" or (not item.value and is_after_bar and ends_operand(inside))):
            close(item)
        elif is_bar or item.kind in BRACKETS:
            levels.append((item, []))
            if len(levels) > limits.LATEX_NESTING:
                raise too_deep(item.span)
        elif item.kind in BRACKETS.values():
            if opener and opener.kind in ("|", r"\|") and not opener.value and len(levels) > 2:
                levels.pop()  # a lone bar divides, as in `P(A | B)` and `KL(p \| q)`
                levels[-1][1].extend([opener._replace(kind=r"\mid" if opener.kind == "|" else ","), *inside])
            close(item)
        else:
            inside.append(item)
    opener, inside = levels[-1]
    if opener:
        raise opener.error(f"{opener.quoted} is never closed", "Write `\\lvert` and `\\rvert`." * (opener.kind == "|"))
    return inside
