"""A Jupyter notebook as one Markdown text, in which a line's number tells its cell: see `verify.paths`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from verify.language.claims import Place
from verify.language.errors import InputError
from verify.paths import CELL_LINES

MOST_CELLS = 2_000


def as_markdown(text: str, file: str) -> str:
    whole = Place(file, 0)
    try:
        sources = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        message = f"the notebook is not valid JSON at line {error.lineno} of the file: {error.msg}"
        raise InputError(whole, message, remedy="Look there for a merge conflict, or restore the file.") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(whole, "this is not a notebook in format 4", remedy="Save it with Jupyter.") from None
    if len(sources) > MOST_CELLS:
        raise InputError(whole, f"the notebook has more than {MOST_CELLS:,} cells", remedy="Split it.")
    texts = ["\n" * (CELL_LINES - 1)]
    for number, (kind, source) in enumerate(sources, 1):
        cell = _cell(kind, re.sub("\r\n?", "\n", source).rstrip())
        if cell.count("\n") >= CELL_LINES:
            message = f"the cell has more than {CELL_LINES - 2} lines"
            raise InputError(Place(file, number * CELL_LINES), message, remedy="Split it.")
        texts.append(cell + "\n" * (CELL_LINES - cell.count("\n")))
    return "".join(texts)


def _cell(kind: str, source: str) -> str:
    """It begins with a line 0, where a code cell has its fence."""
    if kind != "code" or source.lstrip().startswith(("%%markdown", "```", "~~~")):
        return "\n" + source.removeprefix("%%markdown")
    fence = "```" + max(re.findall("`+", source), key=len, default="")
    return f"{fence}code\n{source}\n{fence}" if source else ""


def cells(text: str) -> Iterator[tuple[int, str]]:
    """The text of each cell, with its first line, counted from 0."""
    lines = text.split("\n")
    for start in range(CELL_LINES - 1, len(lines), CELL_LINES):
        yield start, "\n".join(lines[start : start + CELL_LINES]).rstrip() + "\n"
