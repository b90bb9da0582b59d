"""Runs the manual's examples, page by page, each in an empty folder, and follows its links.

A block with `title="name"` is written to that file. A `pycon` block is a doctest. In a `console` block, each `$` line
is run, and the lines under it must appear in its output in that order, with `...` for anything.
"""

import doctest
import os
import re
import shlex
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

ROOT = Path(__file__).parents[2]


def parsed(page):
    return MarkdownIt().enable("table").use(dollarmath_plugin).parse(page.read_text(encoding="utf-8"))


def blocks(page):
    return [block for block in parsed(page) if block.type == "fence"]


ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if {"console", "pycon"} & {block.info for block in blocks(page)}]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for block in blocks(page):
        if title := re.search(r'title="(.+)"', block.info):
            write(title[1], block.content)
        elif block.info == "pycon":
            test = doctest.DocTestParser().get_doctest(block.content, names, page.name, str(page), block.map[0] + 1)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            names = test.globs
        elif block.info == "console":
            for session in re.split(r"(?m)^\$ ", block.content)[1:]:
                line, _, promised = session.partition("\n")
                done = run(*shlex.split(line))
                assert_in_order(re.split(r"\.\.\.|\n", promised), done.stderr + done.stdout)


@pytest.mark.parametrize("page", ALL_PAGES + sorted(ROOT.glob("proofs/**/*.md")), ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    inline = (token for block in parsed(page) for token in block.children or ())
    for address in filter(None, (token.attrs.get("href") or token.attrs.get("src") for token in inline)):
        file, _, anchor = address.partition("#")
        target = page.parent / file if file else page
        assert "://" in file or target.exists() and (not anchor or anchor in anchors(target)), address


def anchors(page):
    titles = (text.content for opening, text in pairwise(parsed(page)) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def assert_in_order(pieces, output):
    rest = output
    for piece in map(str.strip, pieces):
        assert piece in rest, output
        rest = rest[rest.index(piece) + len(piece) :]
