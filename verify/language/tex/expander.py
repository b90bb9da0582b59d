"""Expanding macros, within limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from verify.language import limits
from verify.language.errors import quoted
from verify.language.source import Span
from verify.language.tex.document import TexToken, Uncertainty
from verify.language.tex.meanings import Doubtful, Macro, Meaning, Primitive, guess
from verify.language.tex.state import RunawayError, State
from verify.language.tex.tokens import File, Input, TexError, spelt

STOP = r"\<stop>"  # no file can spell this
_STEP = 10  # an expansion costs about as much time as copying this many tokens


class Expander(State):
    def __init__(self, file: File, meanings: Mapping[str, Meaning]) -> None:
        super().__init__(file, meanings)
        self._work: Counter[int] = Counter()  # by where the use of a macro starts
        self._all_work = 0

    def expand(self, token: TexToken) -> bool:
        """Expands the token once, if it can be expanded."""
        meaning, known = self.consult(token.text), self.meaning(token.text)
        span = token.span
        if isinstance(meaning, Macro):
            tokens, span = meaning.replacement(token, self.input)
            self.charge(span, len(tokens))
            self.input.push(tokens)
        if isinstance(known, Doubtful) and not known.doubt.is_remote:
            self.doubtful_uses.append((span, known.doubt))
            self.charge(span, len(self.doubtful_uses))
            for other in known.guesses[:-1]:
                if isinstance(other, Macro):
                    self.doubt_definitions_in([str(piece) for piece in other.body], known.doubt)
        if isinstance(meaning, Primitive) and meaning.kind in ("expandable", "conditional"):
            self.charge(span, 0)
            meaning.run(self, TexToken(meaning.name, span))
            return True
        if isinstance(meaning, Primitive) and meaning.kind == "computed":
            return bool(meaning.run(self, TexToken(meaning.name, span)))
        return isinstance(meaning, Macro)

    def next_expanded(self) -> TexToken:
        while self.expand(token := self.input.take()):
            pass
        return token

    def expanded(self, tokens: Sequence[TexToken]) -> list[TexToken]:
        """As `\\edef` leaves them."""
        source, done = self.input, list[TexToken]()
        source.push([*tokens, TexToken(STOP, source.last)])
        floor = len(source.pending) - len(tokens) - 1
        try:
            while (token := source.take()).text != STOP:
                meaning = guess(self.meaning(token.text))
                if len(source.pending) <= floor:
                    raise TexError("has an argument that cannot be expanded by itself")
                if token.text in (r"\noexpand", r"\protect"):
                    done.append(source.take())
                elif token.text == r"\unexpanded":
                    source.push([self.next_expanded()])
                    done += source.argument()
                elif (isinstance(meaning, Macro) and meaning.is_protected) or not self.expand(token):
                    done.append(token)
        finally:
            del source.pending[floor:]
        return done

    def name(self) -> str:
        """An argument that names something, such as a file or an environment."""
        return spelt(self.expanded(self.input.argument()))

    def charge(self, use: Span, tokens: int) -> None:
        self._work[use.start] += tokens + _STEP
        self._all_work += tokens + _STEP
        if self._work[use.start] > limits.MACRO_WORK:
            raise RunawayError

    def _abandon(self, use: Span) -> None:
        """Drops what is left of a macro that does not end, and gives it up for good."""

        def is_its(span: Span) -> bool:
            return span.source is use.source and span.start == use.start

        pending = self.input.pending
        del pending[next((index for index, token in enumerate(pending) if is_its(token.span)), len(pending)) :]
        name = Input(File(use.source, use.source.text, use.start, use.end)).take().text
        cause = f"{quoted(name)} takes more than {limits.MACRO_WORK:,} steps to expand, or nests too deeply"
        doubt = Uncertainty(use, cause, f"Does {quoted(name)} expand to itself?")
        if isinstance(guess(self.meaning(name)), Macro):
            self.assign(name, Doubtful((Macro(),), doubt), is_global=True)
        self.conditionals = [opened for opened in self.conditionals if not is_its(opened.span)]
        self.doubts = [doubt]
        while len(self.groups) > 1 and is_its(self.group.span):
            self.unwind(len(self.groups) - 1)
