"""Results as lines of text. Each line is a list of pieces with their styles, which plain text ignores."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from verify.output.account import Paragraph, account, count, summary, verdict_remark
from verify.paths import located
from verify.results import Result

Line: TypeAlias = list[tuple[str, str]]

_COLOURS = {"proved": "green", "tested": "yellow", "unknown": "yellow", "refuted": "red"}
_ALWAYS_SHOWN = ("derived", "note")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Spells out the characters that would steer a terminal or reorder a line."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(lines: Iterable[Line]) -> str:
    return harmless("\n".join("".join(text for text, _ in line) for line in lines))


def result_lines(result: Result, full: bool = False, briefly: bool = False) -> Iterator[Line]:
    """`briefly` is for a long run, in which what passes must not hide what fails."""
    remark = verdict_remark(result)
    where = f"{located(result.file, result.line)}, " if not result.file.startswith("<") else ""
    yield [
        ("ok   ", "green") if result.passed else ("FAIL ", "bold red"),
        (result.name, "bold"),
        (": ", ""),
        (result.verdict, "bold " + _COLOURS.get(result.verdict, "magenta")),
        (f" ({remark})" if remark else "", ""),
        (f'  "{result.title}"' if result.title else "", "italic"),
        (f"  [{where}{result.seconds:.2f} s]", "dim"),
    ]
    entries = account(result, full)
    if briefly and result.passed and not (full or result.audit):
        entries = (entry for entry in entries if entry.label in _ALWAYS_SHOWN)
    yield from entry_lines(entries, indent=5)


def summary_line(results: Sequence[Result], errors: int) -> Line:
    passed = all(result.passed for result in results)
    bad_input = f"; {count(errors, 'error')} in the input" if errors else ""
    return [(summary(results), "bold green" if passed else "bold red"), (bad_input, "bold red")]


def entry_lines(entries: Iterable[Paragraph], indent: int = 0, width: int = 10) -> Iterator[Line]:
    for label, texts in entries:
        for number, text in enumerate("\n".join(texts).split("\n")):
            yield [(" " * indent + ("" if number else label).ljust(width), "cyan"), (text, "")]
