"""The claim blocks of a Markdown file. Whatever else looks like a claim is refused, unless it is marked as shown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from lemmacheck.files import BODY, HEADING, MARKDOWN, NOTEBOOK, PLAIN_CLAIM
from verify.language import notebook
from verify.language.errors import quoted, suggestion
from verify.language.source import Source
from verify.paths import is_notebook

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_SHOWN = ("text", "markdown", "md")  # the tags of blocks that only display claims
_NOT_PROSE = ("claim", "python", "r", "julia", *_SHOWN)  # Quarto writes its code cells as MyST writes directives
_CLAIM_FENCE = re.compile(r"^(?:[ \t>*+-]|<[^<>\n]*+>)*+(`{3,}+|~{3,}+)[^\w\n]*+(?i:claim)\b[^`\n]*$", re.MULTILINE)
_PREAMBLE = re.compile(rf"(?:[ \t]*+(?:(?:[#%:]|//|use\b|{BODY}).*+)?\n)*+")  # what may stand before a first claim
_CONTINUATION = re.compile(
    r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+(?:assume|define|derive|show|expect|proof(?=\n)|let \w+ *[:,])\s"
)
_MISHEADED = re.compile(rf"\s*+(?:(?i:claim) .*+\s++{BODY}|claim \w+ from \w+ without )")
_PAPER_MARK = re.compile(rf"^%: *+{HEADING}$", re.MULTILINE)
_LOOSE_HYPOTHESIS = re.compile(r"^[ \t]++assume [^$`\n]*[<>=≤≥≠][^$`\n]*(?<![.,])$", re.MULTILINE)
_CODE_DIRECTIVE = re.compile(r"\{(?:code|code-block|code-cell|sourcecode)\}")
_COMMENT = re.compile(r"(?:</?\w[^<>]*+>\s*+)*+<!--|\{/\*")  # the second is MDX's
_DIRECTIVE = re.compile(r"\{[\w:-]+\}")


def is_markdown(file: str) -> bool:
    """A notebook counts, for it is read as Markdown."""
    return PurePath(file).suffix.lower() in (*MARKDOWN, NOTEBOOK)


def is_claim_fence(info: str) -> bool:
    """Whether a fence with this info string holds claims: `claim`, `Claim`, `{claim}`, `{.claim}`, `claim title`."""
    return _tag(info) == "claim"


def is_directive(fence: Token) -> bool:
    """Whether it is one of MyST's, such as `{prf:lemma}`, with claim blocks inside."""
    return _is_prose_directive(fence) and bool(_CLAIM_FENCE.search(fence.content))


def _is_prose_directive(fence: Token) -> bool:
    info = fence.info.strip()
    return bool(_DIRECTIVE.match(info)) and not _CODE_DIRECTIVE.match(info) and _tag(info) not in _NOT_PROSE


def _tag(info: str) -> str:
    word = re.search(r"\w+", _CODE_DIRECTIVE.sub("", info))
    return word[0].lower() if word else ""


def parser() -> MarkdownIt:
    """HTML is plain text to it, so that no element hides a fence. Comments are blocks of their own."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False})
    markdown.block.ruler.before("fence", "comment", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
    return markdown


def _comment(state: StateBlock, first: int, end: int, only_asking: bool) -> bool:
    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if state.is_code_block(first) or not _COMMENT.match(line(first)):
        return False
    closer = "*/}" if line(first).startswith("{") else "-->"
    last = next((number for number in range(first, end) if closer in line(number)), None)
    if last is None:
        return False
    if not only_asking:
        state.line = last + 1
        token = state.push("comment", "", 0)
        token.map, token.content = [first, state.line], line(last).partition(closer)[2]  # the text that follows it
    return True


@cache
def _block_parser() -> MarkdownIt:
    return parser().disable("inline")


def parts(text: str, file: str) -> Iterator[tuple[int, str]]:
    """The stretches that are each Markdown by themselves, with their first lines, counted from 0."""
    return notebook.cells(text) if is_notebook(file) else iter([(0, text)])


def fenced(source: Source) -> dict[int, str]:
    """The end of each line that lies in a `claim` fence, by the line's number."""
    lines = source.text.split("\n")
    code: dict[int, str] = {}

    def read(start: int, text: str) -> None:
        prose = text.split("\n")
        for block in _block_parser().parse(text):
            if not block.map or block.type not in ("fence", "comment"):
                continue
            first, end = block.map
            prose[first:end] = [""] * (end - first)
            if block.type == "comment":
                prose[end - 1] = block.content
                continue
            _refuse_unclosed(block, source, start + first, is_last=not "".join(prose[end:]).strip())
            if is_claim_fence(block.info):
                for number, content in enumerate(block.content.split("\n"), start + first + 1):
                    if content.strip():
                        code[number] = lines[number][-len(content) :]
            elif is_directive(block):
                read(start + first + 1, block.content)
            elif _tag(block.info) not in _SHOWN:
                _refuse_mistagged(block, source, start + first, after_claim=bool(code))
        _refuse_strays("\n".join(prose), source, start, after_claim=bool(code))

    for start, text in parts(source.text, source.file):
        read(start, text)
    return code


def _refuse_unclosed(fence: Token, source: Source, line: int, is_last: bool) -> None:
    assert fence.map
    remedy = f"End it with a line {fence.markup}, and indent or quote all of its lines alike."
    inner = _CLAIM_FENCE.search(fence.content)
    is_closed = fence.map[1] - fence.map[0] == fence.content.count("\n") + 2
    if inner and (inner[1].startswith(fence.markup) or not is_closed):
        raise source.line(line).error("this block is not closed, so the claims after it would be skipped", remedy)
    if is_claim_fence(fence.info) and not is_closed and not is_last:
        raise source.line(line).error("this block is not closed, so its last lines would be skipped", remedy)


def _refuse_mistagged(fence: Token, source: Source, line: int, after_claim: bool) -> None:
    """A program may have a claim in a string, so a block with a tag counts only if it begins as claims do."""
    tag, content = _tag(fence.info), fence.content
    if suggestion(tag, ["claim"]):
        has_claims = True
    elif tag and not _is_prose_directive(fence):
        has_claims = bool(PLAIN_CLAIM.match(_PREAMBLE.sub("", content, count=1)))
        has_claims |= after_claim and content.lstrip().startswith("assume ")
    else:
        has_claims = bool(PLAIN_CLAIM.search(content) or (after_claim and not tag and _CONTINUATION.match(content)))
        has_claims |= not tag and bool(_MISHEADED.match(content))
    if has_claims or _CLAIM_FENCE.search(content):
        found = f"is tagged {quoted(tag)}" if tag else "has no tag"
        remedy = "Tag it `claim` to have it checked, or `text` to have it only shown."
        if is_notebook(source.file):
            remedy += " It must stand in a Markdown cell."
        raise source.line(line).error(f"this block {found}, so its claims would be skipped", remedy)


def _refuse_strays(prose: str, source: Source, start: int, after_claim: bool) -> None:
    remedy = "Put it between a line ```claim and a line ```, each alone on its line and with no extra indentation."
    stray = PLAIN_CLAIM.search(prose) or _CLAIM_FENCE.search(prose) or _PAPER_MARK.search(prose)
    if after_claim:
        stray = stray or _LOOSE_HYPOTHESIS.search(prose)
    if stray:
        line = source.line(start + prose.count("\n", 0, stray.start()))
        raise line.error("this line of a claim is not in a fenced block, so it would be skipped", remedy)
