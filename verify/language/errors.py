"""Bad input, and where it is."""

from __future__ import annotations

from collections.abc import Iterable

from verify.language.claims import Place
from verify.paths import located, with_cells


class InputError(Exception):
    """Input that cannot be read. `place.line` is 0 if the fault lies with the file as a whole."""

    def __init__(self, place: Place, message: str, source_line: str = "", remedy: str = "") -> None:
        super().__init__(place, message, source_line, remedy)
        self.place, self.message, self.source_line, self.remedy = place, message, source_line, remedy

    def excerpt(self, width: int = 120) -> tuple[str, int]:
        """The part of the source line around the fault, and the offset of the fault in it."""
        start = max(0, self.place.column - width // 2) if len(self.source_line) > width else 0
        shown = "".join(char if char.isprintable() else " " for char in self.source_line[start : start + width])
        return shown, self.place.column - 1 - start

    def __str__(self) -> str:
        file, line, column = self.place.file, self.place.line, self.place.column
        message = with_cells(self.message, file)
        lines = [f"{located(file, line)}:{column}: {message}" if line else f"{file}: {self.message}"]
        if self.source_line:
            shown, offset = self.excerpt()
            lines += [f"  {shown}", f"  {' ' * offset}^"]
        return "\n".join([*lines, self.remedy] if self.remedy else lines)


def quoted(text: str, width: int = 60) -> str:
    """The user's text for a message: on one line, short, and free of control characters."""
    plain = "".join(char for char in " ".join(text[: 4 * width].split()) if char.isprintable())
    return f"`{plain}`" if len(plain) <= width else f"`{plain[: width - 3]}...`"


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A remedy that names the known word nearest to a misspelt one."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in sorted(known)}
    word = word[:100].lower()
    near = get_close_matches(word, spellings, n=1, cutoff=0.7) or [n for n in spellings if sorted(n) == sorted(word)]
    return f"Did you mean `{spellings[near[0]]}`?" if near else otherwise
