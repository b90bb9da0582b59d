"""A document's prose as HTML, with each claim's card where the claim stands. The user's text never becomes markup."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from os.path import dirname, join, normpath
from typing import Any, TypeAlias
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from verify.language.claims import Document
from verify.language.embedding import is_paper
from verify.language.markdown import is_claim_fence, is_directive, is_markdown, parser, parts
from verify.output.mathml import mathml
from verify.output.paper import paper_prose

Cards: TypeAlias = Callable[[int, int], Markup]  # the cards of the claims that begin in these lines, the last excluded


def prose(document: Document, cards: Cards, anchors: Mapping[str, str]) -> Markup:
    """A link to a file that has an anchor in the page goes there."""
    if is_paper(document.file):
        return Markup().join(paper_prose(document, cards))
    if is_markdown(document.file):
        return Markup().join(_rendered(document, cards, anchors))
    return Markup().join(_commented(document, cards))


def _rendered(document: Document, cards: Cards, anchors: Mapping[str, str]) -> Iterator[Markup]:
    markdown = _markdown()
    placed = 0  # each card before this line is on the page, even if a formula or a table has swallowed its fence

    def cards_before(end: int) -> Markup:
        nonlocal placed
        first, placed = placed, end
        return cards(first, end)

    def render(start: int, text: str) -> Markup:
        tokens = markdown.parse(text)
        for link in (inner for token in tokens for inner in token.children or () if inner.type == "link_open"):
            address = unquote(str(link.attrs["href"]).partition("#")[0])
            link.attrs["href"] = anchors.get(normpath(join(dirname(document.file), address)), link.attrs["href"])
        environment = {"start": start, "cards_before": cards_before, "render": render}
        return Markup(markdown.renderer.render(tokens, markdown.options, environment))

    for start, text in parts(document.text, document.file):
        yield render(start, text)
    yield cards_before(document.text.count("\n") + 2)


def _commented(document: Document, cards: Cards) -> Iterator[Markup]:
    """In a `.claims` file the prose is the comments that start in the first column."""
    line = 1
    for number, piece in enumerate(re.split(r"((?:^#.*\n?)+)", document.text, flags=re.MULTILINE)):
        if number % 2:
            yield Markup('<p class="comment">{}</p>').format(re.sub(r"(?m)^#+ ?", "", piece).strip())
        else:
            yield cards(line, line + piece.count("\n") + (not piece.endswith("\n") and bool(piece)))
        line += piece.count("\n")


@cache
def _markdown() -> MarkdownIt:
    markdown = parser().enable(["table", "strikethrough"]).use(front_matter_plugin)
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=True, allow_digits=False, double_inline=True)
    rules: dict[str, Callable[[Token, Any], str]] = {
        "fence": _fence,
        "comment": lambda token, _: escape(token.content),
        "image": lambda token, _: Markup("<em>[image: {}]</em>").format(token.content),  # the page loads nothing
        "math_inline": lambda token, _: mathml(token.content),
        "math_inline_double": lambda token, _: Markup('<span class="display">{}</span>').format(
            mathml(token.content, True)
        ),
        "math_block": lambda token, _: Markup('<div class="display">{}</div>').format(mathml(token.content, True)),
    }
    for name, rule in rules.items():
        markdown.add_render_rule(name, _adapted(rule))
    return markdown


def _adapted(rule: Callable[[Token, Any], str]) -> Callable[..., str]:
    def render(_renderer: Any, tokens: Sequence[Token], index: int, _options: Any, environment: Any) -> str:
        return str(rule(tokens[index], environment))  # a `Markup` would escape what the renderer adds to it

    return render


def _fence(token: Token, environment: Any) -> str:
    first, end = (environment["start"] + line for line in token.map or ())
    if is_claim_fence(token.info):
        return environment["cards_before"](end + 1)
    if is_directive(token):
        return Markup("<blockquote>{}</blockquote>").format(environment["render"](first + 1, token.content))
    if token.info.strip() == "math":
        return Markup('<div class="display">{}</div>').format(mathml(token.content, True))
    return f"<pre><code>{escape(token.content)}</code></pre>"
