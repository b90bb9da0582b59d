"""The main loop: it expands macros, keeps their scopes, and builds the document from what is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from verify.language import limits
from verify.language.errors import quoted
from verify.language.source import Span
from verify.language.tex import vocabulary
from verify.language.tex.document import Block, Break, Command, Doubt, Formula, Item, Mark, Paper, Text, TexToken
from verify.language.tex.meanings import Builtin, Doubtful, Macro, Meaning, Primitive, Theorem, guess
from verify.language.tex.tokens import MARK, File, Input, TexError, is_command, placed, spelt

STOP = r"\<stop>"  # no file can spell this
_STEP = 10  # an expansion costs about as much time as copying this many tokens
_GUESSES_KEPT = 8


@dataclass
class Group:
    opener: str  # `{`, `\begingroup`, `$` for any formula, or `\begin{name}`
    span: Span
    items: list[Item]  # where what is typeset goes
    formula: Formula | None = None  # or here, if it is inside one
    is_math: bool = False
    doubt: Doubt | None = None  # of whether it is a group at all, and whether TeX reads it
    is_argument: bool = False  # of an unknown command, so that more may follow
    saved: dict[str, Meaning] = field(default_factory=dict)  # the meanings to go back to


@dataclass
class Conditional:
    """One whose `\\fi` is still to come. If it has a doubt, all its branches are read."""

    file: File
    span: Span
    doubt: Doubt | None = None
    is_testing: bool = False


class RunawayError(Exception):
    pass


class Interpreter:
    def __init__(self, file: File, meanings: Mapping[str, Meaning]) -> None:
        self.paper = Paper()
        self.input = Input(file)
        self.meanings, self._original = dict(meanings), meanings
        self.group = Group("", self.input.last, self.paper.items)
        self.groups = [self.group]
        self.conditionals: list[Conditional] = []
        self.doubts: list[Doubt] = []  # those that the current command depends on
        self.prefixes: set[str] = set()  # such as `\global`
        self.packages: dict[str, bool] = {}  # by file name, each with whether it was read
        self.hooks: dict[str, list[TexToken]] = {}  # what is kept for later, by the command that gave it
        self.in_preamble = self.in_document = False
        self.only_body: File | None = None  # read in place of the document's own
        self.doubtful_uses: list[tuple[Span, Doubt]] = []  # of macros whose expansion is still being read
        self._work: Counter[int] = Counter()  # by where the use of a macro starts
        self._all_work = 0
        self._after_space = False
        self._snapshot: Mapping[str, Meaning] | None = None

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
            self.doubts.append(Doubt(token.span, f"{quoted(token.text)} {error}"))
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
            if isinstance(meaning, Primitive) and not (meaning.kind == "structure" and self.group.formula):
                meaning.run(self, TexToken(meaning.name, token.span))
                return
            if isinstance(meaning, Builtin | Primitive):
                token = TexToken(meaning.text if isinstance(meaning, Builtin) else meaning.name, token.span)
        self.typeset(token)

    # Expansion

    def meaning(self, name: str) -> Meaning:
        return self.meanings.get(name) or Builtin(name)

    def is_original(self, name: str) -> bool:
        return self.meaning(name) is self._original.get(name)

    def consult(self, name: str) -> Meaning:
        """The meaning, on which the current command then depends."""
        meaning = self.meaning(name)
        if isinstance(meaning, Doubtful) and (self.group.formula or not meaning.doubt.is_remote):
            self.doubts.append(meaning.doubt)
        return guess(meaning)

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
        doubt = Doubt(use, cause, f"Does {quoted(name)} expand to itself?")
        if isinstance(guess(self.meaning(name)), Macro):
            self.assign(name, Doubtful((Macro(),), doubt), is_global=True)
        self.conditionals = [opened for opened in self.conditionals if not is_its(opened.span)]
        self.doubts = [doubt]
        while len(self.groups) > 1 and is_its(self.group.span):
            self.unwind(len(self.groups) - 1)

    # Meanings and their scope

    def doubt_at(self, span: Span) -> Doubt | None:
        """Why TeX might not be doing what stands here."""
        uses = (
            why for use, why in self.doubtful_uses if use.source is span.source and use.start <= span.start < use.end
        )
        branches = (conditional.doubt for conditional in self.conditionals if conditional.doubt)
        return self.firm_doubt() or next(branches, None) or next(uses, None)

    def doubt_rest_of_file(self, doubt: Doubt) -> None:
        self.conditionals.insert(0, Conditional(self.input.files[-1], doubt.span, doubt))

    def firm_doubt(self) -> Doubt | None:
        return next((doubt for doubt in self.doubts if not doubt.is_remote), None)

    def define(self, name: str, meaning: Meaning, at: Span, is_global: bool = False) -> None:
        is_global = is_global or r"\global" in self.prefixes
        self.prefixes.clear()
        old, file = self.meaning(name), self.input.files[-1].source.file
        # A class says how headings and equations look, in terms too low to follow. They stay what they are.
        kind = old.kind if isinstance(old, Primitive) else None
        if (kind == "structure" and file.endswith((".sty", ".cls"))) or (kind == "display" and file.endswith(".cls")):
            return
        doubt = self.doubt_at(at)
        if is_global and not doubt:
            doubt = next((group.doubt for group in self.groups if group.doubt), None)
        self.doubts.clear()
        self.assign(name, _either(old, meaning, doubt) if doubt else meaning, is_global)

    def assign(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        if is_global:
            for group in self.groups:
                group.saved.pop(name, None)
        else:
            self.group.saved.setdefault(name, self.meaning(name))
        self.meanings[name], self._snapshot = meaning, None

    def doubt_meaning(self, name: str, doubt: Doubt, is_global: bool = False) -> None:
        old = self.meaning(name)
        self.assign(name, Doubtful(old.guesses if isinstance(old, Doubtful) else (old,), doubt), is_global)

    def doubt_definitions_in(self, texts: Sequence[str], doubt: Doubt) -> None:
        """For code that is not run, but that TeX might run."""
        for name in vocabulary.defined_in(texts):
            self.doubt_meaning(name, doubt)

    def open(self, opener: str, span: Span, block: Block | None = None) -> Group:
        if len(self.groups) > limits.TEX_GROUPS:
            raise RunawayError
        outer = self.group
        if block:
            self.add(block)
        self.group = Group(opener, span, block.items if block else outer.items, outer.formula, outer.is_math)
        self.group.doubt = block.doubt if block else None
        self.groups.append(self.group)
        return self.group

    def close(self, opener: str) -> Group | None:
        """Closes the innermost group of this kind, if there is one, and all that are left open in it."""
        for depth in range(len(self.groups) - 1, 0, -1):
            if (group := self.groups[depth]).opener == opener:
                self.unwind(depth + 1)
                self._pop()
                return group
        return None

    def unwind(self, depth: int) -> None:
        """Closes groups that the paper has failed to close."""
        while len(self.groups) > depth:
            if formula := self.group.formula:
                what = "display" if formula.is_display else "formula"
                what = f"this {what}" if self.group.opener == "$" else f"a group in this {what}"
                formula.doubts.append(Doubt(self.group.span, f"{what} is never closed", "Close it."))
            self._pop()

    def _pop(self) -> None:
        group = self.groups.pop()
        self.group = self.groups[-1]
        for name, old in group.saved.items():
            new, self.meanings[name], self._snapshot = self.meanings[name], old, None
            if group.doubt and not (isinstance(new, Doubtful) and new.doubt.is_remote):
                self.assign(name, _either(new, old, group.doubt))
        if group.formula and not self.group.formula:
            _finish(group.formula)

    # Building the document

    def add(self, item: Item) -> None:
        if not (formula := self.group.formula):
            if not isinstance(item, Doubt):
                item.after_space, self._after_space = self._after_space, False
            self.group.items.append(item)
        elif isinstance(item, Doubt) and item not in formula.doubts[-1:]:
            formula.doubts.append(item)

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
        if text.startswith(r"\if") and vocabulary.may_be_conditional(text, self.input.peek):
            self.input.push([TexToken(r"\@ifunknown", token.span)])
            return
        if text == "{":
            is_text = bool(formula.tokens) and formula.tokens[-1].text in vocabulary.TEXT_BOXES
            self.open("{", token.span).is_math &= not is_text
        elif text == "}":
            if self.group.opener == "$" and not any(group.opener == "{" for group in self.groups):
                raise TexError("closes nothing")
            self.close("{")
        elif text in ("&", "\\\\", r"\right"):
            for name in list(self.group.saved):
                cause = f"{quoted(name)} is defined inside the formula, and that may end at {quoted(text)}"
                self.doubt_meaning(name, Doubt(token.span, cause, "Define it before the formula."))
        elif "\ufffd" in text:
            self.add(Doubt(token.span, "this formula is not UTF-8 text", "Save the file with the encoding UTF-8."))
        formula.tokens.append(token)

    def _text(self, token: TexToken) -> None:
        last = self.group.items[-1] if self.group.items and not self._after_space else None
        if isinstance(last, Text) and last.text[-1].isalnum() and token.text.isalnum():
            last.text += token.text
            last.span = last.span.to(token.span) if last.span.source is token.span.source else last.span
        else:
            self.add(Text(token.span, token.text))

    def _command(self, token: TexToken) -> None:
        name, span = token
        if vocabulary.is_plain(name) or isinstance(self.meaning(name), Theorem):
            self.add(Command(span, name))
        elif vocabulary.may_be_conditional(name, self.input.peek):
            self.input.push([TexToken(r"\@ifunknown", span)])
        else:
            self.unknown_command(token)

    def unknown_command(self, token: TexToken) -> None:
        name, span = token
        doubt = Doubt(span, f"it is not known what {quoted(name)} does", "Define it in the paper, or move it away.")
        if self.in_preamble or vocabulary.may_define(name):
            self._doubt_target(name, span)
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
        if vocabulary.may_define(definer) or not isinstance(self.meaning(target), Primitive):
            cause = f"the definition of {quoted(target)} by {quoted(definer)} is not understood"
            self.doubt_meaning(target, Doubt(span, cause, r"Define it with \newcommand."), definer.startswith(r"\g"))

    def _unknown_argument(self, block: Item, doubt: Doubt) -> None:
        while self.input.optional() is not None:
            pass
        if isinstance(block, Block) and self.input.skip("{"):
            group = self.open("{", self.input.last)
            group.items, group.doubt, group.is_argument = block.items, doubt, True

    def _mark(self, token: TexToken) -> None:
        self._snapshot = self._snapshot or dict(self.meanings)
        self.group.items.append(Mark(token.span, self._snapshot, bool(self.group.formula), self.doubt_at(token.span)))


def _either(first: Meaning, second: Meaning, doubt: Doubt) -> Meaning:
    if first == second:
        return first
    guesses = [each for one in (first, second) for each in (one.guesses if isinstance(one, Doubtful) else [one])]
    return Doubtful(tuple(guesses[-_GUESSES_KEPT:]), doubt)


def _finish(formula: Formula) -> None:
    """Gives the formula its span, and brings all its tokens into one file."""
    tokens, home = formula.tokens, formula.opener
    if len(tokens) > limits.LATEX_TOKENS:
        cause = f"this formula has more than {limits.LATEX_TOKENS:,} tokens once its macros are expanded"
        formula.doubts.append(Doubt(home, cause, "Split it."))
    for index, token in enumerate(tokens):
        if token.span.source is not home.source:
            tokens[index] = TexToken(token.text, tokens[index - 1].span if index else home)
    if spans := [span for text, span in tokens if text != " "]:
        formula.span = Span(home.source, min(span.start for span in spans), max(span.end for span in spans))
    formula.labels, formula.references = vocabulary.labels_and_references(tokens)
