"""Each claim of a Markdown file or a notebook is read whole, or the file is refused."""

import json
from textwrap import indent

import pytest

from lemmacheck.files import may_hold_claims
from verify.language.errors import InputError
from verify.language.reading import read_file, read_text
from verify.loading import load

HEAD, REST = "claim root\n  show sqrt(t) >= 0\n", "  assume t > 0\n"
CLAIM = HEAD + REST


def fence(text, tag="claim", marker="```"):
    return f"{marker}{tag}\n{text}{marker}\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text)
        assert may_hold_claims(tmp_path / name)
        return [claim.problem for claim in read_file(tmp_path / name).claims]

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.markdown", fence(CLAIM)),
        ("a.Rmd", "---\ntitle: A\n---\n" + fence("x <- 1\n", "{r setup}") + fence(CLAIM, "{claim}")),
        ("a.QMD", f"::: {{#lem-root}}\n{fence(CLAIM)}:::\n"),
        ("a.md", fence("Prose.\n" + fence(CLAIM), "{prf:lemma} Title", "````")),
        ("a.md", fence(fence(":class: tip\n" + fence(CLAIM), "{note}", "~~~"), "{tab-item} One", "````")),
        ("a.md", indent(fence(fence(CLAIM), "{note}", "````"), "> ")),
        ("a.md", fence(CLAIM, "{code-block} claim")),
        ("a.md", f"{fence(HEAD)}\n<details>\n<summary>More</summary>\n{fence(REST)}</details>\n"),
        ("a.md", f"<div>\n<!-- a remark -->\n{fence(CLAIM)}</div>\n<!--\n{fence(CLAIM)}\n-->\n"),
        ("a.md", f"{fence(CLAIM)}<div><!--\n{fence(REST)}--></div>\n"),
        ("a.mdx", f"{fence(CLAIM)}{{/*\n{fence(REST)}*/}}\n"),
        ("a.md", f"<!-- never closed\n{fence(CLAIM)}"),
        ("a.md", f"- one\n  - two\n{indent(fence(CLAIM), '    ')}"),
        ("a.md", f"```claim\n{CLAIM}"),
        ("a.md", f"{fence(CLAIM)}- Here we\n  assume t > 0.\n- And we\n  assume $t > 0$ too\n"),
        ("a.md", fence(CLAIM) + fence(f'verify.check("""\n{CLAIM}""")\n', "python") + fence("let x = 1\n", "")),
        ("a.ipynb", notebook(("markdown", f"```claim\n{HEAD}"), ("code", "s = '```'"), ("raw", fence(REST)))),
        ("a.ipynb", notebook(("markdown", "```python\nnever closed"), ("code", "%%markdown\n" + fence(CLAIM)))),
    ],
)
def test_the_whole_claim_is_read(read, name, text):
    assert read(name, text) == [read_text(CLAIM).claims[0].problem]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (fence("# a remark\n\n" + CLAIM, ""), 1),
        (fence("use bounds\n# a remark\n" + CLAIM, "python"), 1),
        (fence("#| echo: false\n" + CLAIM, "{python}"), 1),
        (fence(HEAD) + fence(REST, ""), 5),
        (fence(HEAD) + fence(REST, "lemma"), 5),
        (fence(HEAD) + REST, 5),
        (f"{fence(HEAD)}\nProse.\n\n{indent(fence(REST), '    ')}", 8),
        (f"{fence(HEAD)}<details>{fence(REST)}", 5),
        (f"> ```claim\n{indent(HEAD, '> ')}{REST}> ```\n", 1),
        (f"```text\nnever closed\n\n{fence(CLAIM)}", 1),
        (f"~~~text\nnever closed\n\n{fence(CLAIM)}", 1),
        (fence(fence(CLAIM), "{note}"), 1),
        (fence(fence(CLAIM), "", "````"), 1),
        (fence("Prose.\n" + CLAIM, "{note}"), 1),
        (f"!!! note\n\n{indent(fence(CLAIM), '    ')}", 4),
        (f"<pre><code>{CLAIM}</code></pre>\n", 1),
        (f"---\nabstract: |\n{indent(CLAIM, '  ')}---\n", 3),
        (f":::{{claim}}\n{CLAIM}:::\n", 2),
        (f"<!-- a remark --> {fence(CLAIM)}", 2),
        ("claim root\n\n  show t > 0\n", 1),
        ("%: claim root\n$$ t > 0 $$\n", 1),
        *((fence(f"{heading}\n  show t > 0\n", ""), 1) for heading in ("Claim root", "claim root:", "claim am-gm")),
        (fence(CLAIM) + fence("claim wider from root without sign\n", ""), 6),
        (fence(CLAIM) + fence("  proof\n    have t > 1\n", ""), 6),
    ],
)
def test_what_would_be_skipped_is_refused(read, text, line):
    with pytest.raises(InputError, match="skipped") as caught:
        read("a.md", text)
    assert caught.value.place.line == line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (notebook(("code", "1"), ("markdown", "Prose\n" + fence("claim a\n  show 2t > 0\n"))), "a.ipynb:cell 2:4:9: "),
        (notebook(("markdown", fence(CLAIM)), ("markdown", fence(CLAIM))), "cell 1, line 2 already has it"),
        (notebook(("code", CLAIM)), "a.ipynb:cell 1:1:1: .* skipped"),
        (notebook(("markdown", fence(CLAIM)))[:-3], "not valid JSON"),
        (json.dumps({"worksheets": [fence(CLAIM)]}), "format 4"),
    ],
)
def test_a_fault_in_a_notebook_names_its_cell(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.ipynb", text)


@pytest.mark.parametrize(
    "aside", [fence("claim other\n", "text"), "<!--\n" + fence("claim other\n") + "-->\n", fence("# claim other\n")]
)
def test_a_hypothesis_left_over_from_a_claim_put_aside_is_refused(read, aside):
    with pytest.raises(InputError, match="may belong to"):
        read("a.md", fence(HEAD) + aside + fence(REST))


@pytest.mark.parametrize(
    "line", ["{{< include _part.md >}}", "```{include} _part.md\n```", "```{r, child='_part.md'}\n```"]
)
def test_the_claims_of_an_included_document_are_read(tmp_path, line):
    (tmp_path / "book.qmd").write_text(f"{line}\n")
    (tmp_path / "_part.md").write_text(fence(CLAIM))
    assert may_hold_claims(tmp_path / "book.qmd")
    for path in (tmp_path / "book.qmd", tmp_path):
        assert [claim.name for claim in load([path]).claims] == ["root"]
