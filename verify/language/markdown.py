"""The claim blocks of a Markdown file."""

from __future__ import annotations

import re
from pathlib import PurePath

from verify.language.errors import quoted, suggestion
from verify.language.source import Source

SUFFIXES = (".md",)
BODY = r"(?:let|define|assume|derive|show|expect)\b"
HEADING = r"""(?:claim|fact)[^\S\n]++\w++(?:[^\S\n]++(?:["“#]|from\b).*+)?[^\S\n]*+"""
_CLAIM = re.compile(rf"^[ \t>]*{HEADING}\n(?:[ \t>]*(?:#.*)?\n){{0,9}}[ \t>\xa0]*{BODY}", re.MULTILINE)


def is_markdown(file: str) -> bool:
    return PurePath(file).suffix.lower() in (".md", ".markdown")


def is_claim_fence(info: str) -> bool:
    """Whether a fence with this info string holds claims: `claim`, `Claim`, `{claim}`, `{.claim}`, `claim title`."""
    return _tag(info) == "claim"


def _tag(info: str) -> str:
    word = re.search(r"\w+", info)
    return word[0].lower() if word else ""


def fenced(source: Source) -> dict[int, str]:
    """The end of each line that lies in a `claim` fence, by the line's number."""
    from markdown_it import MarkdownIt

    lines = source.text.split("\n")
    code = {}
    for block in MarkdownIt("commonmark").disable("inline").parse(source.text):
        if not block.map:
            continue
        first, tag = block.map[0], _tag(block.info)
        if block.type == "fence" and is_claim_fence(block.info):
            for number, content in enumerate(block.content.removesuffix("\n").split("\n"), first + 1):
                if content.strip():
                    code[number] = lines[number][-len(content) :]
        elif block.type == "fence":
            if suggestion(tag, ["claim"]) or (tag != "text" and _CLAIM.match(block.content.lstrip("\n"))):
                found = f"is tagged {quoted(tag)}" if tag else "has no tag"
                remedy = "Tag it `claim` to have it checked, or `text` to have it only shown."
                raise source.line(first).error(f"this block {found}, so its claims would be skipped", remedy)
        elif (stray := _CLAIM.search(block.content)) and not block.content.lstrip().startswith("<!--"):
            remedy = "Put it between a line ```claim and a line ```, with a blank line before and no extra indentation."
            number = first + block.content.count("\n", 0, stray.start())
            raise source.line(number).error("this claim is not in a fenced block, so it would be skipped", remedy)
    return code
