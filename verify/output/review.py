"""A review as one HTML page: the paper itself, with each relation sign marked and its evidence under the display."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from os.path import basename

from markupsafe import Markup, escape

from verify.language.tex.document import Formula, Paper, TexToken, walk
from verify.output import findings as wording
from verify.output.mathml import breakable, mathml
from verify.output.paper import paper_blocks, typeset
from verify.output.report import render
from verify.reviews.findings import Finding
from verify.reviews.links.link import Link

_MARK = "\ue000"  # a private character, which passes through the typesetter


def review_page(paper: Paper, links: Sequence[Link], findings: Sequence[Finding]) -> str:
    displays = [item for item, _ in walk(paper.items) if isinstance(item, Formula) and item.is_display]
    within: dict[Formula, list[Link]] = defaultdict(list)
    for link in links:
        within[displays[link.display]].append(link)
    helpers = {"wording": wording, "findings": findings, "with_math": _with_math}

    def marked(display: Formula) -> Markup:
        own = [findings[link.number] for link in within[display]]
        evidence = Markup(render("evidence.html", own=own, **helpers)) if own else ""
        return _with_signs_marked(display, within[display], findings) + evidence

    body = Markup().join(html for html, _ in paper_blocks(paper, marked))
    return render("review.html", title=basename(next(iter(paper.sources))), body=body, **helpers)


def _with_signs_marked(display: Formula, links: Sequence[Link], findings: Sequence[Finding]) -> Markup:
    tokens, marks = [TexToken(text.replace(_MARK, " "), span) for text, span in display.tokens], {}
    for link in links:
        sign, span = display.tokens[link.sign]
        tokens[link.sign] = TexToken(rf"{{\text{{{_MARK}{link.number};}}}}", span)
        marks[str(link.number)] = Markup('<a class="sign {0}" href="#link-{1}" title="{0}">{2}</a>').format(
            findings[link.number].status, link.number + 1, mathml(sign)
        )
    html = typeset(display, replace(display, tokens=tokens).latex)
    return Markup(re.sub(rf"{_MARK}(\d+);", lambda found: marks.get(found[1], ""), html))


def _with_math(text: str) -> Markup:
    """Words with LaTeX between dollars."""
    pieces = enumerate(re.split(r"(?<!\\)\$", text))
    return Markup().join(breakable(piece) if number % 2 else escape(piece) for number, piece in pieces)
