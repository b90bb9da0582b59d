"""The one spelling of each name: `delta`, `δ` and `\\delta` are the same."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from verify.language.source import Node

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau"
_SMALL += " upsilon phi chi psi omega"
_LETTERS = {chr(ord("α") + offset): name for offset, name in enumerate(_SMALL.split())}
_LETTERS |= {letter.upper(): name.capitalize() for letter, name in _LETTERS.items()} | {"∆": "Delta"}
GREEK = frozenset(_LETTERS.values())
VARIANTS = {f"var{name}": name for name in ("epsilon", "theta", "kappa", "rho", "sigma", "phi")}
_TYPED = str.maketrans({"′": "'", "’": "'", "ℓ": "ell", "µ": "μ"})
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}


def _spelling(written: str) -> str:
    """The same for names that print alike, or that differ only in how they were typed."""
    name = re.sub("[₀-₉]+", lambda digits: "_" + unicodedata.normalize("NFKC", digits[0]), written)
    name = unicodedata.normalize("NFC", name).translate(_TYPED)
    return "".join(char if char == "ς" else _LETTERS.get(char, char) for char in name)


@lru_cache(maxsize=1 << 12)
def plain_name(written: str) -> str:
    name = unicodedata.normalize("NFKC", _spelling(written))
    name = "".join(_LETTERS.get(char) or ACCENTS.get(char, char) for char in name)
    return "_".join(VARIANTS.get(part, part) for part in name.split("_"))


def is_styled(written: str) -> bool:
    """Whether it has a bold, script or blackboard letter, or an accent."""
    return any(char in ACCENTS or unicodedata.decomposition(char).startswith("<font>") for char in _spelling(written))


def check_spellings(nodes: Iterable[Node]) -> None:
    """Refuse two symbols that would be one name, such as `phi` and `varphi`. A Greek letter goes with either word."""
    first: dict[tuple[str, bool], str] = {}
    for node in nodes:
        if node.kind != "NAME":
            continue
        source, start, end = node.span
        written = source.text[start:end]
        for is_ascii in (True, False) if not written.isascii() and is_styled(written) else (written.isascii(),):
            other = first.setdefault((node.value, is_ascii), written)
            if other != written and _spelling(other) != _spelling(written):
                remedy = "If they are one thing, write them alike. If not, give one another letter."
                raise node.error(f"`{written}` and `{other}` would both be read as `{node.value}`", remedy)
