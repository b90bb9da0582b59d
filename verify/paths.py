"""Places as people know them: a file by its path from where they are, and a line of a notebook by its cell."""

from __future__ import annotations

import os
import re

from lemmacheck.files import NOTEBOOK

CELL_LINES = 1000  # inside the checker, line 2 of a notebook's cell 3 is line 3002


def shown(file: str) -> str:
    return file.removeprefix(os.path.join(os.getcwd(), ""))


def is_notebook(file: str) -> bool:
    return file.lower().endswith(NOTEBOOK)


def cell_and_line(line: int) -> tuple[int, int]:
    return line // CELL_LINES, max(line % CELL_LINES, 1)


def line_in_cell(file: str, line: int) -> int:
    return cell_and_line(line)[1] if is_notebook(file) else line


def located(file: str, line: int) -> str:
    """`notes.md:12`, or `notes.ipynb:cell 3:2`."""
    if is_notebook(file):
        return "{}:cell {}:{}".format(file, *cell_and_line(line))
    return f"{file}:{line}"


def with_cells(text: str, file: str) -> str:
    """A message about a file, in which each line of a notebook is named by its cell."""
    text = re.sub(r"(?i)(\.ipynb):(\d{4,})", lambda found: located(found[1], int(found[2])), text)
    if not is_notebook(file):
        return text
    return re.sub(r"\bline (\d{4,})", lambda found: "cell {}, line {}".format(*cell_and_line(int(found[1]))), text)
