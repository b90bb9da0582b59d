"""The prose of a `.tex` file as HTML: its headings, paragraphs and formulas. It is a reading aid, not LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from markupsafe import Markup, escape

from verify.language.claims import Document
from verify.language.tex.document import Block, Break, Element, Formula, Label, Paper, Reference, Text
from verify.language.tex.roots import Roots
from verify.output.mathml import mathml

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
_ALIGNED = ("align", "alignat", "flalign", "eqnarray", "gather", "multline", "IEEEeqnarray")
_ASIDES = (r"\footnote", r"\thanks", r"\marginpar")


class _Lead(Text):
    """The word that opens a statement or a proof."""


def paper_prose(document: Document, cards: Callable[[int, int], Markup]) -> Iterator[Markup]:
    """A claim's card comes at the end of the paragraph or displayed formula that follows its `%:` lines."""
    paper = Roots().papers_of(document.file, document.text)[0]
    carded = 1
    for html, item in paper_blocks(paper, lambda display: typeset(display, display.latex), only=document.file):
        line = max(carded, item.span.place.line) if item else carded
        yield html + cards(carded, line)
        carded = line
    yield cards(carded, len(paper.sources[document.file].line_starts) + 1)


def paper_blocks(
    paper: Paper, display: Callable[[Formula], Markup], only: str = ""
) -> Iterator[tuple[Markup, Element | None]]:
    """The paper, or `only` one file of it, in pieces. With each comes the item that it runs up to."""
    titles = [item for item in paper.items if isinstance(item, Block) and item.name == r"\title"]
    paragraph: list[Element] = []
    for item in _spread(paper.body if paper.body is paper.items else [*titles, *paper.body]):
        if only and item.span.source.file != only:
            continue
        if not _stands_alone(item):
            paragraph.append(item)
            continue
        yield _paragraph(paragraph) + (display(item) if isinstance(item, Formula) else ""), item
        paragraph = []
        if isinstance(item, Block):
            level = 1 if item.name == r"\title" else 2 + item.name.count("sub")
            yield Markup("<h{0}>{1}</h{0}>").format(level, _inline(item.items)), None
    yield _paragraph(paragraph), None


def typeset(display: Formula, latex: str) -> Markup:
    if display.environment.rstrip("*") in _ALIGNED:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    labels = Markup().join(map(_label, display.labels))
    return Markup('<div class="display">{}{}</div>').format(mathml(latex, True), labels)


def _label(label: Label) -> Markup:
    """References show the key, so what they point to shows it too."""
    return Markup('<small class="key">({})</small>').format(label.key)


def _stands_alone(item: Element) -> bool:
    if isinstance(item, Block):
        return item.is_heading or item.name == r"\title"
    return isinstance(item, Break) or (isinstance(item, Formula) and item.is_display)


def _spread(items: Sequence[Element]) -> Iterator[Element]:
    """With each block but a heading replaced by its contents."""
    for item in items:
        if not isinstance(item, Block) or _stands_alone(item):
            yield item
            continue
        if item.called or item.name == r"\item":
            yield Break(item.span)
            yield _Lead(item.span, f"{item.called}. " if item.called else "• ")
        yield Text(item.span, "", after_space=item.after_space)
        aside, rest = (item.items, []) if item.name in _ASIDES else (item.title, item.items)
        if aside:
            yield from (Text(item.span, " ("), *_spread(aside), Text(item.span, ") "))
        yield from _spread(rest)


def _paragraph(items: Sequence[Element]) -> Markup:
    text = _inline(items).strip()
    return Markup("<p>{}</p>").format(text) if text else Markup()


def _inline(items: Sequence[Element]) -> Markup:
    pieces, words = [], ""
    for item in _spread(items):
        words += " " if item.after_space else ""
        if isinstance(item, _Lead):
            pieces += [_plain(words), Markup("<b>{}</b>").format(item.text)]
            words = ""
        elif isinstance(item, Text):
            words += item.text
        elif isinstance(item, Reference):
            words += ("[{}]" if "cite" in item.command else "({})").format(", ".join(item.keys))
        elif isinstance(item, Formula):
            pieces += [_plain(words), mathml(item.latex)]
            words = ""
        elif isinstance(item, Label):
            pieces += [_plain(words), _label(item)]
            words = " "
    return Markup().join([*pieces, _plain(words)])


def _plain(text: str) -> Markup:
    for written, printed in _LIGATURES.items():
        text = text.replace(written, printed)
    return escape(text)
