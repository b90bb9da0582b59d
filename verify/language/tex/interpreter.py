"""The main loop: it obeys each command, and builds the document from the tokens that are left."""

from __future__ import annotations

from collections.abc import Mapping

from verify.language import limits
from verify.language.errors import quoted
from verify.language.source import Span
from verify.language.tex import vocabulary
from verify.language.tex.document import Block, Break, Command, Element, Formula, Mark, Text, TexToken, Uncertainty
from verify.language.tex.expander import Expander
from verify.language.tex.meanings import Builtin, Macro, Meaning, Primitive, TheoremEnvironment, guess
from verify.language.tex.state import RunawayError
from verify.language.tex.tokens import MARK, File, TexError, find, is_command, placed, spelt


class Interpreter(Expander):
    def __init__(self, file: File, meanings: Mapping[str, Meaning]) -> None:
        super().__init__(file, meanings)
        self.packages: dict[str, bool] = {}  # by file name, each with whether it was read
        self.hooks: dict[str, list[TexToken]] = {}  # what is kept for later, by the command that gave it
        self.in_preamble = self.in_document = False
        self.preamble_meanings: Mapping[str, Meaning] = {}

    def run(self) -> None:
        source = self.input
        while True:
            if self._work and not source.pending:
                self._work.clear()
                self.doubtful_uses.clear()
            if token := source.next(whole_words=not self.group.formula):
                self._obey(token)
            elif len(source.files) > 1:
                self.conditionals = [opened for opened in self.conditionals if opened.file is not source.files[-1]]
                source.leave()
            else:
                self.unwind(1)
                return

    def _obey(self, token: TexToken) -> None:
        """A command that cannot be followed leaves a doubt, and reading goes on after it."""
        try:
            self._step(token)
        except TexError as error:
            self.prefixes.clear()
            self.doubts.append(Uncertainty(token.span, f"{quoted(token.text)} {error}"))
        except (RunawayError, RecursionError):
            self._abandon(token.span)
        while self.doubts:
            self.add(self.doubts.pop(0))
        while self.input.passed_marks:
            self._mark(self.input.passed_marks.pop(0))
        if self._all_work + self.input.searched > limits.PAPER_WORK:
            message = f"reading this paper's macros takes more than {limits.PAPER_WORK:,} steps"
            raise token.span.error(message, "Look for a macro that expands to itself, or a brace that is never closed.")

    def _step(self, token: TexToken) -> None:
        if token.text in self.meanings:
            if self.expand(token):
                return
            meaning = guess(self.meanings[token.text])
            left_alone = ("computed", "structure") if self.group.formula else ("computed",)
            if isinstance(meaning, Primitive) and meaning.kind not in left_alone:
                meaning.run(self, TexToken(meaning.name, token.span))
                return
            if isinstance(meaning, Builtin | Primitive):
                token = TexToken(meaning.text if isinstance(meaning, Builtin) else meaning.name, token.span)
        self.typeset(token)

    def leave_out(self, name: str, span: Span) -> None:
        """Notes a part of the body that is switched off."""
        file = self.input.files[-1]
        if self.in_document and (path := find(name, file.folders)) and path.suffix == ".tex":
            self.paper.readers.setdefault(str(path), file.source.file)
            self.paper.warnings.append(span.error(f"the file {quoted(name)} is switched off, so TeX leaves it out"))

    def open_formula(self, environment: str, span: Span) -> None:
        """One in the text of another, as in `\\text{if $x > 0$}`, stays a part of that."""
        if self.group.is_math:
            self.unwind(max(depth for depth, group in enumerate(self.groups) if group.opener == "$"))
        formula = self.group.formula
        if formula:
            formula.tokens.append(TexToken("$", span))
        else:
            self.add(formula := Formula(span, environment, span))
            if doubt := self.doubt_at(span):
                formula.doubts.append(doubt)
        group = self.open("$", span)
        group.formula, group.is_math = formula, True
        if formula.is_display and self.meaning("\\\\") is not self._original["\\\\"]:  # alignments give it their own
            self.assign("\\\\", self._original["\\\\"])

    def close_formula(self, span: Span) -> None:
        if not self.close("$"):
            raise TexError("closes no formula")
        if self.group.formula:
            self.group.formula.tokens.append(TexToken("$", span))

    def typeset(self, token: TexToken) -> None:
        text, formula = token.text, self.group.formula
        if text == MARK:
            self._mark(token)
        elif text == "$":
            self._dollar(token.span)
        elif vocabulary.may_be_conditional(text, self.input.peek):
            self.input.push([TexToken(r"\@ifunknown", token.span)])
        elif formula:
            self._in_formula(token, formula)
        elif text in (" ", "~", "\\ "):
            self._after_space = True
        elif text == "{":
            self.open("{", token.span)
        elif text == "}":
            closed = self.close("{")
            if closed and closed.doubt and closed.is_argument:
                self._unknown_argument(self.group.items[-1], closed.doubt)
        elif text == r"\par":
            if self.group.items and not isinstance(self.group.items[-1], Break):
                self.add(Break(token.span))
        elif is_command(text):
            self._command(token)
        else:
            if text == "&":
                self.end_cell(token)
            self._text(token)

    def _dollar(self, span: Span) -> None:
        formula = self.group.formula
        if self.group.opener == "{":  # so the braces are the argument of a command that sets text
            self.group.is_math = False
        is_outermost = sum(group.opener == "$" for group in self.groups) == 1
        if formula and self.group.is_math and (not is_outermost or formula.environment == "$"):
            self.close_formula(span)
        elif formula and self.group.is_math:
            if not self._second_dollar():
                raise TexError("stands alone in a display")
            self.close_formula(span)
        else:
            self.open_formula("$$" if not formula and self._second_dollar() else "$", span)

    def _second_dollar(self) -> bool:
        token = self.input.next()
        if token and token.text != "$":
            self.input.push([token])
        return token is not None and token.text == "$"

    def _in_formula(self, token: TexToken, formula: Formula) -> None:
        text = token.text
        if text == r"\par":
            if formula.environment in ("$", "$$"):
                self.unwind(next(depth for depth, group in enumerate(self.groups) if group.formula))
                self.typeset(token)
            return
        if text == "{":
            is_text = bool(formula.tokens) and formula.tokens[-1].text in vocabulary.TEXT_BOXES
            self.open("{", token.span).is_math &= not is_text
        elif text == "}":
            if self.group.opener == "$" and not any(group.opener == "{" for group in self.groups):
                raise TexError("closes nothing")
            self.close("{")
        elif text in ("&", "\\\\", r"\right"):
            self.end_cell(token)
        elif "\ufffd" in text:
            self.add(
                Uncertainty(token.span, "this formula is not UTF-8 text", "Save the file with the encoding UTF-8.")
            )
        if (self.conditionals or self.doubtful_uses) and formula.doubts and (doubt := self.doubt_at(token.span)):
            self.add(doubt)  # so that it is known how far the doubt reaches
        formula.tokens.append(token)

    def end_cell(self, token: TexToken) -> None:
        """A cell of a table or an alignment is a group."""
        for name in list(self.group.saved):
            cause = f"the definition of {quoted(name)} may end at this {quoted(token.text)}"
            self.doubt_meaning(name, Uncertainty(token.span, cause, "Define it before the table or formula."))

    def _text(self, token: TexToken) -> None:
        last = self.group.items[-1] if self.group.items and not self._after_space else None
        if isinstance(last, Text) and last.text[-1].isalnum() and token.text.isalnum():
            last.text += token.text
            last.span = last.span.to(token.span) if last.span.source is token.span.source else last.span
        else:
            self.add(Text(token.span, token.text))

    def _command(self, token: TexToken) -> None:
        name, span = token
        if vocabulary.is_plain(name) or isinstance(self.meaning(name), TheoremEnvironment):
            self.add(Command(span, name))
        else:
            self.unknown_command(token)

    def unknown_command(self, token: TexToken) -> None:
        name, span = token
        cause, remedy = f"it is not known what {quoted(name)} does", "Define it in the paper, or move it away."
        doubt = Uncertainty(span, cause, remedy, is_lasting=vocabulary.may_keep_code(name))
        if self.in_preamble or vocabulary.may_define(name):
            self._doubt_target(name, span)
        self._doubt_value(self.input.peek(), doubt)
        self.input.skip("=")
        self.input.optional("<", ">")
        self.add(block := Block(span, name, doubt=doubt))
        self._unknown_argument(block, doubt)

    def _doubt_target(self, definer: str, span: Span) -> None:
        """An unknown command that is given another, as in `\\appto\\rate{+1}`, may change it."""
        source = self.input
        source.skip("*")
        is_braced = source.peek() == "{"
        if not is_braced and not (vocabulary.may_define(definer) and source.peek().startswith("\\")):
            return
        tokens = source.argument()
        target = spelt(tokens)
        if definer.startswith(r"\cs") or "nvironment" in definer:
            target = f"\\{target}"
        elif sum(token.text != " " for token in tokens) != 1 or not is_command(target):
            source.push([*placed("{", span), *tokens, *placed("}", span)])
            return
        if "@" in target and target not in self.meanings:
            return  # it stays an unknown command, which spoils only its own part of a formula
        old = self.meaning(target)
        if isinstance(old, Primitive) and old.kind in ("display", "structure") and definer.endswith(("preto", "appto")):
            return  # as for numbering lines
        if vocabulary.may_define(definer) or not (isinstance(old, Primitive) or target in vocabulary.LAYOUT):
            cause = f"the definition of {quoted(target)} by {quoted(definer)} is not understood"
            self.doubt_meaning(
                target, Uncertainty(span, cause, r"Define it with \newcommand."), definer.startswith(r"\g")
            )

    def _doubt_value(self, name: str, doubt: Uncertainty) -> None:
        """An unknown command may store a result in a plain macro that it is handed, as in `\\foreach\\k`."""
        macro = self.meaning(name)
        if isinstance(macro, Macro) and not macro.parameters and not any(is_command(str(part)) for part in macro.body):
            self.doubt_meaning(name, doubt)

    def _unknown_argument(self, block: Element, doubt: Uncertainty) -> None:
        while (option := self.input.optional()) is not None:
            self._doubt_value(spelt(option), doubt)
        if doubt.is_lasting:
            self.doubt_kept_code(doubt)
        if isinstance(block, Block) and self.input.skip("{"):
            group = self.open("{", self.input.last)
            group.items, group.doubt, group.is_argument = block.items, doubt, True

    def doubt_kept_code(self, doubt: Uncertainty) -> None:
        """The argument that comes next is run at some later time, or never. It is left to be read."""
        if self.input.skip("{"):
            opener, code = self.input.last, self.input.until("}")
            self.input.push([TexToken("{", opener), *code, TexToken("}", self.input.last)])
            self.doubt_definitions_in([text for text, _ in code], doubt)

    def _mark(self, token: TexToken) -> None:
        self._snapshot = self._snapshot or dict(self.meanings)
        self.group.items.append(Mark(token.span, self._snapshot, bool(self.group.formula), self.doubt_at(token.span)))
