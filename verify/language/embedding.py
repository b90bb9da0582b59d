"""Finding the claim language inside Markdown and LaTeX files. All else is hidden in place, so positions stay true."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path, PurePath

from lemmacheck.files import BODY, CLAIM_IN_PAPER, HEADING
from verify.language import limits, notebook
from verify.language.claims import Place
from verify.language.errors import InputError
from verify.language.markdown import fenced, is_markdown
from verify.language.source import HIDDEN, Source, Span
from verify.paths import is_notebook

_MISMARKED = re.compile(rf"\s*+(?:%++\s*+:?|:%)\s*+{HEADING}")
_BODY_LINE = re.compile(rf"[\s%:]*{BODY}")
_TRAILING = re.compile(rf"(?:[^%\\]|\\verb\*?(.).*?\1|\\.)*+%:\s*+(?:{HEADING}|(?:assume|show) .*[<>=$].*)")
_OPENS_CLAIM = re.compile(r"\s*%:\s*(?:claim|fact)\b")
_BOOKMARK = re.compile(rf" ?(?!(?i:{BODY}|(?:claim|fact)s?:? +[a-z_]\w*\s*(?:$|[\"“]|from )))(?:[A-Z0-9=*-]|\w+:)")
_UNDECODED = re.compile("^[^#\n]*\ufffd", re.MULTILINE)


def load(path: Path) -> str:
    most = limits.FILE_BYTES * (limits.NOTEBOOK_FACTOR if is_notebook(str(path)) else 1)
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(Place(str(path), 0), f"cannot read the file: {error.strerror}") from None
    if len(data) > most:
        message = f"the file is larger than {most:,} bytes"
        raise InputError(Place(str(path), 0), message, remedy="Split it, and join the parts with `use`.")
    if b"\0" in data:
        message = "the file is not UTF-8 text: it has NUL characters, as UTF-16 does"
        raise InputError(Place(str(path), 0), message, remedy="Save it with the encoding UTF-8.")
    return data.decode(errors="replace")


def normalised(text: str) -> str:
    return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


def is_paper(file: str) -> bool:
    return PurePath(file).suffix.lower() == ".tex"


def source_of(text: str, file: str, verbatim: Sequence[Span] = ()) -> Source:
    """`verbatim` is what a paper prints as it stands, where a claim is only quoted."""
    text = normalised(text)
    if is_notebook(file):
        text = notebook.as_markdown(text, file)
    source = Source(file, text, text)
    if is_markdown(file) or is_paper(file):
        code = _commented(source, verbatim) if is_paper(file) else fenced(source)
        lines = (code.get(number, "").rjust(len(line), HIDDEN) for number, line in enumerate(text.split("\n")))
        source = Source(file, text, "\n".join(lines))
    if "\ufffd" in text and (found := _UNDECODED.search(source.code)):
        place = Span(source, found.end() - 1, found.end())
        raise place.error("this line is not UTF-8 text", "Save the file with the encoding UTF-8.")
    return source


def context_lines(lines: Sequence[str]) -> Iterator[int]:
    """The `%:` lines that are for a review: a run of `let`, `assume` and `define` outside any claim."""
    margin = 1
    for _, run in groupby(enumerate(lines), lambda line: line[1].lstrip().startswith("%:")):
        codes = {number: line.lstrip()[2:] for number, line in run if line.lstrip().startswith("%:")}
        if any(re.match(r"(?:claim|fact)\b", code) for code in codes.values()):
            margin = 0
        if all(re.match(rf" {{0,{margin}}}(?:let|assume|define)\s|\s*#", code) for code in codes.values()):
            yield from (number for number, code in codes.items() if not code.lstrip().startswith("#"))


def _can_stand(code: str) -> bool:
    """A review takes some declarations in words, which the claim language does not."""
    from verify.language.layout import STATEMENTS, logical_lines

    try:
        return all(STATEMENTS.parse(tokens) for tokens in logical_lines(Source("", code, code)))
    except InputError:
        return False


def _commented(source: Source, verbatim: Sequence[Span]) -> dict[int, str]:
    """What follows `%:` on each line that begins with it, by the line's number. An editor's bookmarks are left out."""
    lines = source.text.split("\n")
    for span in verbatim:
        first, count = span.place.line, source.text.count("\n", span.start, span.end)
        lines[first : first + count] = [""] * count
    has_claims = re.search(r"(?m)^\s*%:\s*use \S+\s*$", source.text) or CLAIM_IN_PAPER.search("\n".join(lines))
    last_claim = max((number for number, line in enumerate(lines) if _OPENS_CLAIM.match(line)), default=-1)
    for number in context_lines(lines):
        if number > last_claim or not _can_stand(lines[number].lstrip()[2:]):
            lines[number] = ""
    code: dict[int, str] = {}
    for number, line in enumerate(lines):
        following = "".join(lines[number + 1 : number + 2])
        if line.lstrip().startswith("%:"):
            is_among_lines = number - 1 in code or re.match(rf"\s*%:\s\s+{BODY}", following)
            if has_claims and (is_among_lines or not _BOOKMARK.match(line.lstrip()[2:])):
                code[number] = line.lstrip()[2:]
        elif _MISMARKED.fullmatch(line) and (_BODY_LINE.match(following) or (":" in line and "%" not in following)):
            raise source.line(number).error("this claim would be skipped", "Begin each of its lines with `%:`.")
        elif number - 1 in code and re.match(rf"\s*%\s+:\s*{BODY}", line):
            raise source.line(number).error("this line would be skipped", "Begin it with `%:`, with no space between.")
        elif _TRAILING.fullmatch(line):
            raise source.line(number).error("this `%:` would be skipped", "Put it at the start of a line of its own.")
    return code
