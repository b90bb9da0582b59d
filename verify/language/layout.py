"""Cutting claim-language text into tokens, tokens into logical lines, and lines into blocks by indentation."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.files import HEADING
from verify.language import limits
from verify.language.errors import InputError, quoted
from verify.language.grammar import STATEMENTS
from verify.language.names import plain_name
from verify.language.parsing import too_deep
from verify.language.source import HIDDEN, Node, Source, Span, Token

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NOT_LETTERS = "¼-¾⅐-⅞ªº\u02b0-\u02ff\u1d2c-\u1dbfⁱⁿₐ-ₜⱼⱽ"  # fractions, and raised or lowered letters as in `eˣ`
_TOKEN = re.compile(
    rf"""(?P<NEWLINE>\n)
    | (?P<SPACE>[^\S\n]+|[{HIDDEN}\u200c\u200d\u2060\ufeff\u00ad]+|\#.*)
    | (?P<NUMBER>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    | (?P<RAISED>[⁻⁺⁽⁾{_RAISED}](?:[^\S\n]*[⁻⁺⁽⁾{_RAISED}])*)
    | (?P<NAME>(?:[^\W\d{_RAISED}{_NOT_LETTERS}]|∆)(?:[^\W{_RAISED}{_NOT_LETTERS}]|[\u0300-\u036f'′’])*)
    | (?P<STRING>["“„][^"“”„\n]*["”“]|['‘][^‘\n]*['’])
    | (?P<LATEX>\$\$[^$]+\$\$|\$[^$]+\$)
    | (?P<SYMBOL>\*\*|[<>=!]=|->|\.\.|.)""",
    re.VERBOSE,
)
_PATH = re.compile(r"""[^\S\n]+(?:["“'‘](.+?)["”'’]|([^#\n]*[^#\s]))""")
_SPELLINGS = {
    "-": "−–‐‑", "*": "·×⋅∙∗", "/": "÷∕⁄", "<=": "≤⩽≦", ">=": "≥⩾≧", "!=": "≠", "->": "→", "in": "∈",
    "and": "∧", "or": "∨", "not": "¬", "implies": "⇒⟹", "iff": "⇔⟺", "oo": "∞", "sqrt": "√",
}  # fmt: skip
_PLAIN = {char: plain for plain, chars in _SPELLINGS.items() for char in chars} | {"**": "^"}
_TYPES = dict.fromkeys(("<", "<=", ">", ">=", "==", "=", "!="), "RELATION")
_TYPES |= {"+": "SIGN", "-": "SIGN", "*": "TIMES", "/": "TIMES", "@": "TIMES", "oo": "NAME", "sqrt": "NAME"}
_TYPES |= dict.fromkeys(("and", "or", "not", "implies", "if", "else", "for", "in"), "KEYWORD")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PUT_ASIDE = re.compile(rf"^(?:[#%:]+ ?)*{HEADING}$", re.MULTILINE)
STANDING = ("let", "define", "assume")
TOP_LEVEL = ("claim", "fact", "use")


@dataclass(frozen=True)
class Line:
    """A statement, and those indented under it."""

    node: Node
    indent: int
    block: list[Line] = field(default_factory=list)

    def flattened(self) -> Iterator[Line]:
        yield self
        for line in self.block:
            yield from line.flattened()


def outline(source: Source) -> list[Line]:
    """The file's `claim`, `fact` and `use` lines, and the standing ones between them."""
    top: list[Line] = []
    open_lines: list[Line] = []
    for tokens in logical_lines(source):
        start = tokens[0].span.start
        margin = source.code[source.code.rfind("\n", 0, start) + 1 : start].replace(HIDDEN, "").expandtabs()
        line = Line(STATEMENTS.parse(tokens), len(margin))
        while open_lines and (open_lines[-1].indent >= line.indent or line.node.kind in TOP_LEVEL):
            open_lines.pop()
        if line.node.kind in TOP_LEVEL:
            top.append(line)
        elif open_lines and open_lines[0].node.kind in ("claim", "fact"):
            _check_owner(line.node, open_lines[-1], source)
            open_lines[-1].block.append(line)
        elif line.node.kind in STANDING and not open_lines:
            top.append(line)
        else:
            raise _stray(line)
        open_lines.append(line)
        if len(open_lines) > limits.BLOCK_DEPTH + 3:
            raise line.node.error(f"blocks are nested more than {limits.BLOCK_DEPTH} deep", "Move a part into a lemma.")
    if top and top[-1].node.kind in STANDING:  # it stands for nothing, so it was meant for the claim above
        raise _stray(top[-1])
    return top


def _stray(line: Line) -> InputError:
    return line.node.error("this line belongs to no claim", "Indent it under a line `claim NAME`.")


def _check_owner(node: Node, claim: Line, source: Source) -> None:
    """The lines left over from a claim that was put aside must not narrow the one before it."""
    heading = claim.block and _PUT_ASIDE.search(source.text, claim.block[-1].node.span.end, node.span.start)
    if heading and node.kind in ("assume", "let", "define") and any(line.node.kind == "show" for line in claim.block):
        message = f"this line may belong to {quoted(heading[0])}, which is not checked, or to the claim before it"
        raise node.error(message, "Put it aside too, or move it up to its claim.")


def logical_lines(source: Source) -> Iterator[list[Token]]:
    """The tokens of each line, which continues while a bracket is open."""
    line: list[Token] = []
    brackets: list[Token] = []
    position = 0
    while match := _TOKEN.match(source.code, position):
        kind, position = match.lastgroup or "", match.end()
        if kind == "NEWLINE" and line and not brackets:
            yield line
            line = []
        if kind in ("NEWLINE", "SPACE"):
            continue
        line += _tokens(kind, match[0], Span(source, *match.span()))
        if kind == "SYMBOL":
            _balance(line[-1], brackets)
        elif len(line) == 1 and match[0] == "use" and (path := _PATH.match(source.code, position)):
            line.append(Token("STRING", path[1] or path[2], Span(source, path.start() + 1, path.end())))
            position = path.end()
    if brackets:
        opener = brackets[-1]
        raise opener.span.error(
            f"this `{opener.value}` is never closed", f"Add the missing `{_CLOSERS[opener.value]}`."
        )
    if line:
        yield line


def _tokens(kind: str, text: str, span: Span) -> list[Token]:
    match kind:
        case "RAISED":
            return _exponent(text, span)
        case "STRING":
            return [Token(kind, text[1:-1], span)]
        case "LATEX":
            dollars = 2 if text.startswith("$$") else 1
            return [Token(kind, text[dollars:-dollars], span)]
        case "NUMBER":
            return [Token(kind, text.replace("−", "-"), span)]
    value = plain_name(text) if kind == "NAME" else _PLAIN.get(text, text)
    return [Token(_TYPES.get(value, kind), value, span)]


def _exponent(raised: str, span: Span) -> list[Token]:
    """All that is raised is one exponent, as in `x²⁺¹`."""
    text = unicodedata.normalize("NFKC", raised).replace("−", "-")
    if text.startswith("("):
        raise span.error(f"{quoted(raised)} may be a power, an index or a derivative", "Write `x^2` or `x[2]`.")
    if span.source.code[span.end :].lstrip(" ").startswith(("^", "**")):
        raise span.error("this power of a power can be read in two ways", "Write `(x^2)^3` or `x^(2^3)`.")
    pieces = re.findall(r"[0-9]+|\S", f"^({text})")
    return [Token("NUMBER" if piece.isdigit() else _TYPES.get(piece, "SYMBOL"), piece, span) for piece in pieces]


def _balance(token: Token, brackets: list[Token]) -> None:
    if token.value in _CLOSERS:
        brackets.append(token)
        if len(brackets) > limits.NESTING:
            raise too_deep(token.span)
    elif token.value in _CLOSERS.values():
        if not brackets:
            raise token.span.error(f"this {quoted(token.value)} closes no bracket", "Remove it, or open one before it.")
        opener = brackets.pop()
        if _CLOSERS[opener.value] != token.value:
            message = f"this `{token.value}` does not match the `{opener.value}` on line {opener.span.place.line}"
            raise token.span.error(message, f"Close that with `{_CLOSERS[opener.value]}`.")


def bare_formula(source: Source) -> Node:
    """One line that is a formula or a term, perhaps with a limit."""
    return STATEMENTS.parse([Token("BARE", "", Span(source, 0, 0)), *next(logical_lines(source), [])])
