"""The report's pictures, as SVG. Workers draw them, since evaluating a claim may take any time."""

from __future__ import annotations

from collections.abc import Iterator
from io import StringIO
from math import isfinite, nan
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from verify.audits.sharpness import equality_point
from verify.budget import Budget
from verify.derive.closed_forms import with_closed_forms
from verify.evaluate.exact import value
from verify.language.abbreviations import abbreviated
from verify.language.claims import Claim, Point, Problem
from verify.language.printing import show
from verify.language.terms import Term
from verify.output.graphs import Graph, graphs_of
from verify.output.slices import Slice, best_slice, number, terms_of
from verify.results import Result

SEEKING_SECONDS = 1.0  # for an equality point, and again for the most telling variable
MOST_SEQUENCES = 4
MOST_MARKS = 60  # a longer sequence is drawn as a line alone
_BLUE, _ORANGE, _RED, _GREY, _GREEN = "#1f5fa8", "#c26a00", "#c62828", "#8a8f98", "#2e7d32"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lemmacheck",
    "font.size": 10,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def pictures(claim: Claim, result: Result) -> Iterator[list[tuple[str, str]]]:
    """The pictures drawn so far, each a caption and its SVG."""
    resolved = with_closed_forms(claim, result.derived)
    if resolved is None or claim.limit:
        return
    problem, holds = resolved.problem, result.verdict in ("proved", "tested")
    point = equality_point(problem, Budget.of(SEEKING_SECONDS)) if holds else result.point
    if not point:
        return
    what = "the equality point" if holds else "the witness"
    drawn = []
    with matplotlib.rc_context(_STYLE):
        for var in problem.variables if not holds else ():
            for name, function in graphs_of(var, point):
                drawn.append((f"The function {name} of the witness.", _svg(_graph(name, function))))
                yield drawn
        if not holds and (figure := _sequences(problem, point)):
            drawn.append(("The sequences of the witness.", _svg(figure)))
            yield drawn
        if cut := best_slice(problem, point, Budget.of(SEEKING_SECONDS)):
            others = [f"{var.name} = {show(point[var])}" for var in problem.variables if var is not cut.axis.term]
            fixed = f": {', '.join(others)}" if holds and others and len("".join(others)) < 80 else ""
            caption = f"Both sides as {show(cut.axis.term)} varies, all else as at {what}{fixed}."
            yield [(caption, _svg(_sides(claim, cut, point, what))), *drawn]


def _sides(claim: Claim, cut: Slice, point: Point, what: str) -> Figure:
    figure = Figure(figsize=(4.6, 3.2), layout="constrained")
    axes = figure.subplots()
    dots = {"marker": "o", "markersize": 3} if cut.axis.is_integer else {}
    sides = zip(cut.comparison.args, (cut.left, cut.right), ("left", "right"), (_BLUE, _ORANGE), ("-", "--"))
    for side, values, name, colour, dashes in sides:
        label = _label(name, abbreviated(side, claim.definitions))
        axes.plot(cut.positions, values, dashes, color=colour, label=label, **dots)  # type: ignore[arg-type]
        axes.plot([cut.axis.centre], [number(side, point)], "o", color=colour, zorder=3)
    axes.axvline(cut.axis.centre, color="black", linewidth=0.8, linestyle=":", label=what)
    _shade(axes, cut, ("fails", "undefined"), _RED, "the claim fails")
    _shade(axes, cut, ("excluded",), _GREY, "outside the hypotheses")
    _frame(axes, cut, [number(side, point) for side in cut.comparison.args])
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def _label(name: str, side: Term) -> str:
    text = show(side)
    return f"{name}: {text}" if len(text) <= 24 else f"{name} side"


def _shade(axes: Axes, cut: Slice, outcomes: tuple[str, ...], colour: str, label: str) -> None:
    marked = [outcome in outcomes for outcome in cut.outcomes]
    if any(marked):
        half = (cut.positions[1] - cut.positions[0]) / 2
        edges = [position + side for position in cut.positions for side in (-half, half)]
        inside = [mark for mark in marked for _ in range(2)]
        height = axes.get_xaxis_transform()
        axes.fill_between(edges, 0, 1, where=inside, transform=height, color=colour, alpha=0.14, lw=0, label=label)


def _frame(axes: Axes, cut: Slice, at_point: list[float]) -> None:
    """Fits the values inside the hypotheses, less the extremes, which a pole would make the whole picture."""
    sides = zip(cut.left, cut.right, cut.outcomes)
    values = sorted(y for *pair, outcome in sides if outcome != "excluded" for y in pair if isfinite(y))
    cropped = len(values) // 25
    kept = values[cropped : len(values) - cropped] + list(filter(isfinite, at_point))
    if (margin := 0.2 * (max(kept, default=nan) - min(kept, default=nan))) > 0:
        axes.set_ylim(min(kept) - margin, max(kept) + margin)
    axes.set_xlim(cut.positions[0], cut.positions[-1])
    axes.set_xlabel(show(cut.axis.term))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=cut.axis.is_integer))


def _graph(name: str, graph: Graph) -> Figure:
    """A curve, or in the plane its level sets, with the points of the witness."""
    figure = Figure(figsize=(4.6, 3.2), layout="constrained")
    axes = figure.subplots()
    if len(graph.grid) == 1:
        axes.plot(graph.grid[0], graph.heights, color=_BLUE, label=name)
        axes.legend(frameon=False)
    else:
        axes.clabel(axes.contour(*graph.grid, graph.heights, 10, colors=_BLUE, linewidths=0.8), fontsize=7)
    for label, places in graph.marks.items():
        axes.plot(*zip(*places), "o-" if len(graph.grid) > 1 else "o", color=_ORANGE, markersize=4, linewidth=0.8)
        axes.annotate(label, (places[0][0], places[0][1]), xytext=(4, 5), textcoords="offset points")
    return figure


def _sequences(problem: Problem, point: Point) -> Figure | None:
    sequences = [var for var in problem.variables if len(terms_of(var, point)) > 1][:MOST_SEQUENCES]
    if not sequences:
        return None
    sets = (var for var in problem.variables if var.sort.kind == "set")
    grids = [var for var in sets if not var.sort.chance and not var.sort.infinite]
    figure = Figure(figsize=(4.6, 0.9 + 1.15 * len(sequences)), layout="constrained")
    for var, axes in zip(sequences, figure.subplots(len(sequences), sharex=True, squeeze=False).flat):
        assert var.sort.low
        first = int(number(var.sort.low, point))
        heights = {index: number(item, point) for index, item in enumerate(terms_of(var, point), first)}
        axes.plot(list(heights), list(heights.values()), ".-" if len(heights) <= MOST_MARKS else "-", color=_BLUE)
        for grid, mark, colour in zip(grids, "os", (_GREEN, _ORANGE)):
            members = [k for member in value(grid, point).parts if (k := int(number(member, point))) in heights]
            ringed = [heights[k] for k in members]
            axes.plot(members, ringed, mark, color=colour, fillstyle="none", markersize=11, label=f"in {grid.name}")
        axes.set_ylabel(var.name, rotation=0, labelpad=12)
        axes.margins(0.08, 0.25)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set_xlabel("index")
    if grids:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def _svg(figure: Figure) -> str:
    text = StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
