"""What a command can mean."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from verify.language import limits
from verify.language.source import Span
from verify.language.tex.document import TexToken, Uncertainty
from verify.language.tex.tokens import MARK, Input, TexError, placed, unbraced

NO_VALUE = "-NoValue-"


class Parameter(NamedTuple):
    """`prefix` (text that must be there) and `size` (of a paired delimiter) give no argument."""

    kind: Literal["plain", "delimited", "optional", "filled", "bracketed", "script", "flag", "body", "prefix", "size"]
    delimiters: tuple[str, ...] = ()
    default: tuple[str, ...] = ()

    def read(self, source: Input, span: Span) -> list[TexToken] | None:
        match self.kind:
            case "plain":
                return source.argument()
            case "delimited":
                tokens = unbraced(source.until(*self.delimiters))
                if self.delimiters[-1] == "{":
                    source.push([TexToken("{", source.last)])
                return tokens
            case "optional" | "bracketed":  # the second is xparse's, in which brackets nest
                opener, closer = self.delimiters
                given = source.optional(opener, closer, nests=self.kind == "bracketed")
                return placed(self.default, span) if given is None else given
            case "script":  # xparse's embellishments come in any order, so the others are put back
                scripts = {}
                while source.peek() in self.delimiters and source.peek() not in scripts:
                    sign = source.take_visible().text
                    scripts[sign] = source.argument()
                given = scripts.pop(self.delimiters[0], None)
                for sign, tokens in scripts.items():
                    source.push([*placed([sign, "{"], span), *tokens, TexToken("}", span)])
                return placed(self.default, span) if given is None else given
            case "filled":  # empty brackets stand for the default too
                return source.optional() or placed(self.default, span)
            case "flag":
                return placed([r"\BooleanTrue" if source.skip(*self.delimiters) else r"\BooleanFalse"], span)
            case "body":
                return source.environment_body()
            case "size":
                source.skip("*")
                source.optional()
            case "prefix":
                if any(source.take().text != text for text in self.delimiters):
                    raise TexError("is not used as its definition requires")
        return None


@dataclass(frozen=True)
class Macro:
    body: tuple[str | int, ...] = ()  # a number stands for an argument, counted from 0
    parameters: tuple[Parameter, ...] = ()
    is_long: bool = False
    is_protected: bool = False  # from `\edef`

    def replacement(self, call: TexToken, source: Input) -> tuple[list[TexToken], Span]:
        """Takes the arguments. Also gives the span of the whole use."""
        span = source.last = call.span
        arguments = [found for parameter in self.parameters if (found := parameter.read(source, span)) is not None]
        if source.last.source is span.source:
            span = span.to(source.last)
        tokens: list[TexToken] = []
        for piece in self.body:
            if isinstance(piece, int):
                tokens += arguments[piece]
                if len(tokens) > limits.MACRO_WORK:
                    break  # the use is given up when it is charged
            else:
                tokens.append(TexToken(piece, span))
        return tokens, span


def body_of(tokens: Sequence[TexToken], arity: int) -> tuple[str | int, ...]:
    body: list[str | int] = []
    texts = (token.text for token in tokens if token.text != MARK)
    for text in texts:
        if text != "#" or (text := next(texts, "")) == "#":
            body.append(text)
        elif text in map(str, range(1, arity + 1)):
            body.append(int(text) - 1)
        else:
            raise TexError("uses a parameter that it does not have")
    return tuple(body)


@dataclass(frozen=True)
class Builtin:
    """A character, or a command that the paper has not defined, under the name that it has in LaTeX."""

    text: str


@dataclass(frozen=True)
class TheoremEnvironment:
    """An environment made by `\\newtheorem` or the like."""

    called: str
    titled_in_braces: bool = False  # as those of tcolorbox are, with a label after the title


@dataclass(frozen=True)
class Primitive:
    """A command that the interpreter obeys itself. A `computed` one expands only if it returns True."""

    name: str
    run: Callable[[Any, TexToken], bool | None]  # of the interpreter, and the token under its own name
    kind: Literal["command", "expandable", "computed", "conditional", "structure", "display"]


@dataclass(frozen=True)
class Doubtful:
    """It may have any of these meanings, or another. The last is taken as a guess."""

    guesses: tuple[Meaning, ...]
    doubt: Uncertainty


Meaning: TypeAlias = Macro | Builtin | TheoremEnvironment | Primitive | Doubtful


def guess(meaning: Meaning) -> Meaning:
    return meaning.guesses[-1] if isinstance(meaning, Doubtful) else meaning


class Primitives(dict[str, Primitive]):
    """Those of one module. As a decorator it enters a function under each of the names."""

    def __call__(self, names: str, kind: Any = "command") -> Callable[[Any], Any]:
        def enter(run: Any) -> Any:
            self.update({f"\\{name}": Primitive(f"\\{name}", run, kind) for name in names.split()})
            return run

        return enter
