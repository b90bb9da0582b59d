"""Finding the claim language inside Markdown and LaTeX files. All else is hidden in place, so positions stay true."""

from __future__ import annotations

import re
from pathlib import Path, PurePath

from lemmacheck.files import BODY, HEADING
from verify.language import limits, notebook
from verify.language.claims import Place
from verify.language.errors import InputError
from verify.language.markdown import fenced, is_markdown
from verify.language.source import HIDDEN, Source
from verify.paths import is_notebook

_MISMARKED = re.compile(rf"\s*+(?:%++\s*+:?|:%)\s*+{HEADING}")
_VERBATIM = re.compile(r"\s*\\(begin|end)\{(?:verbatim|lstlisting|minted|comment)\*?\}")


def load(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            message = f"the file is larger than {limits.FILE_BYTES:,} bytes"
            raise InputError(Place(str(path), 0), message, remedy="Split it, and join the parts with `use`.")
        return data.decode()
    except OSError as error:
        raise InputError(Place(str(path), 0), f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        place = Place(str(path), data.count(b"\n", 0, error.start) + 1)
        raise InputError(place, "the file is not UTF-8 text", remedy="Save it with the encoding UTF-8.") from None


def is_paper(file: str) -> bool:
    return PurePath(file).suffix.lower() == ".tex"


def source_of(text: str, file: str) -> Source:
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    if is_notebook(file):
        text = notebook.as_markdown(text, file)
    whole = Source(file, text, text)
    if is_markdown(file):
        code = fenced(whole)
    elif is_paper(file):
        code = _commented(whole)
    else:
        return whole
    lines = (code.get(number, "").rjust(len(line), HIDDEN) for number, line in enumerate(text.split("\n")))
    return Source(file, text, "\n".join(lines))


def _commented(source: Source) -> dict[int, str]:
    """What follows `%:` on each line that begins with it, by the line's number."""
    lines = source.text.split("\n")
    code: dict[int, str] = {}
    verbatim = False
    for number, line in enumerate(lines):
        if edge := _VERBATIM.match(line):
            verbatim = edge[1] == "begin" and r"\end{" not in line
        elif verbatim:
            continue
        elif line.lstrip().startswith("%:"):
            code[number] = line.lstrip()[2:]
        elif _MISMARKED.fullmatch(line) and re.match(rf"[\s%:]*{BODY}", "".join(lines[number + 1 : number + 2])):
            raise source.line(number).error("this claim would be skipped", "Begin each of its lines with `%:`.")
        elif number - 1 in code and re.match(rf"\s*%\s+:\s*{BODY}", line):
            raise source.line(number).error("this line would be skipped", "Begin it with `%:`, with no space between.")
    return code
