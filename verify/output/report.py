"""Results as HTML: a whole page that needs nothing else, or cards for a notebook."""

from __future__ import annotations

import re
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from os.path import basename
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verify.language.claims import Claim, Document
from verify.language.errors import InputError
from verify.language.typesetting import latex_name
from verify.output import account, explanations, statement
from verify.output.mathml import breakable, mathml
from verify.output.prose import prose
from verify.output.text import harmless
from verify.paths import line_in_cell, shown, with_cells
from verify.results import Explanation, Result


@dataclass
class Card:
    claim: Claim
    result: Result
    anchor: str = ""
    pictures: Sequence[tuple[str, str]] = ()  # caption and SVG
    explanation: Explanation | None = None
    rests_on: list[tuple[str, Card | None]] = field(default_factory=list)  # None for a claim outside the report
    supports: list[Card] = field(default_factory=list)


def report_page(
    documents: Sequence[Document],
    results: Sequence[Result],
    pictures: Mapping[Claim, Sequence[tuple[str, str]]],
    errors: Sequence[InputError] = (),
    explained: Mapping[Claim, Explanation] | None = None,
) -> str:
    """`results` are those of the documents' claims, in order."""
    documents = [document for document in documents if document.claims]
    claims = [claim for document in documents for claim in document.claims]
    cards = {
        claim: Card(claim, result, f"claim-{number}", pictures.get(claim, ()), (explained or {}).get(claim))
        for number, (claim, result) in enumerate(zip(claims, results, strict=True), 1)
    }
    _link(list(cards.values()))
    anchors = {document.file: f"#file-{number}" for number, document in enumerate(documents, 1)}
    sections = [
        (shown(document.file), [cards[claim] for claim in document.claims], _body(document, cards, anchors))
        for document in documents
    ]
    title = ", ".join(basename(document.file) for document in documents[:3]) + (", ..." if documents[3:] else "")
    return render("report.html", title=title, sections=sections, results=results, errors=errors)


def notebook_cards(checked: Sequence[tuple[Claim, Result]], explanation: Explanation | None = None) -> str:
    cards = [Card(claim, result, explanation=explanation) for claim, result in checked]
    for card in cards:
        card.rests_on = [(name, None) for _, name in card.result.cites]
    return render("notebook.html", cards=cards, results=[result for _, result in checked])


def _link(cards: Sequence[Card]) -> None:
    by_key = {card.claim.key: card for card in cards}
    for card in cards:
        for key in card.result.cites:
            card.rests_on.append((key[1], cited := by_key.get(key)))
            if cited:
                cited.supports.append(card)


def _body(document: Document, cards: Mapping[Claim, Card], anchors: Mapping[str, str]) -> Markup:
    lines = [claim.place.line for claim in document.claims]
    module: Any = _environment().get_template("card.html").module

    def cards_in(first: int, end: int) -> Markup:
        claims = document.claims[bisect_left(lines, first) : bisect_left(lines, end)]
        return Markup().join(module.card(cards[claim]) for claim in claims)

    return Markup(with_cells(prose(document, cards_in, anchors), document.file))


def render(template: str, **values: Any) -> str:
    return harmless(_environment().get_template(template).render(values).replace("\r", ""))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("verify.output"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(account=account, statement=statement, latex_name=latex_name, line_in_cell=line_in_cell)
    environment.globals.update(explanations=explanations)
    environment.filters["inline_math"] = mathml
    environment.filters["math"] = breakable
    environment.filters["quoting"] = lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
    environment.filters["image"] = lambda svg: "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
    return environment
