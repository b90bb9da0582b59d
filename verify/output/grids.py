"""A grid's coverage as lines of text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from verify.output.account import count, entry
from verify.output.text import Line, entry_lines

if TYPE_CHECKING:
    from verify.audits.grid import GridCoverage, Stretch

T = TypeVar("T")

SHOWN_AT_EACH_END = 15
_HEADINGS = ("scales", "cover", "worst", "cost ratio")


def grid_lines(coverage: GridCoverage) -> Iterator[Line]:
    points = ", ".join("..." if point is None else str(point) for point in _elided(coverage.grid))
    factor = coverage.factor.text if coverage.factor else "none"
    about = f" (about {coverage.approximately:.6g})" if coverage.approximately and not factor.isdecimal() else ""
    yield [("coverage factor ", ""), (factor, "bold green" if coverage.factor else "bold red"), (about, "")]
    entries = [
        *entry("why", coverage.message),
        *entry("worst", f"scale {coverage.worst_scale} of 1..{coverage.scales}"),
        *entry("cost", coverage.cost),
        *entry("grid", f"{{{points}}} ({count(len(coverage.grid), 'point')})"),
    ]
    yield from entry_lines(entries, width=7)
    rows = _elided(coverage.rows, keep=lambda row: row.first <= coverage.worst_scale <= row.last)
    table = [_HEADINGS, *(_cells(row) if row else ("...", "", "", "") for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    yield []
    for cells in table:
        style = "cyan" if cells is _HEADINGS else "bold" if cells[2] == str(coverage.worst_scale) else ""
        yield [("  ".join(map(str.ljust, cells, widths)).rstrip(), style)]


def _cells(row: Stretch) -> tuple[str, str, str, str]:
    scales = str(row.first) if row.first == row.last else f"{row.first}..{row.last}"
    return scales, str(row.cover or "none"), str(row.worst_scale), row.ratio.text if row.ratio else "none"


def _elided(items: Sequence[T], keep: Callable[[T], bool] = lambda _: False) -> Iterator[T | None]:
    """The items at both ends and those to keep, with None for each gap."""
    in_gap = False
    for position, item in enumerate(items):
        shown = min(position, len(items) - 1 - position) < SHOWN_AT_EACH_END or keep(item)
        if shown or not in_gap:
            yield item if shown else None
        in_gap = not shown
