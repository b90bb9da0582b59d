"""Files as people save them, and files that use one another."""

import pytest

from verify.language import limits
from verify.language.errors import InputError
from verify.language.reading import read_file

CLEAN = """claim step "Two roots"
  assume sign: delta > 0
  show -delta^2*x <= 1
  proof
    have x <= 1 by sign
"""
FENCED = f"# Title\n\n```claim\n{CLEAN}```\n"


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def meaning(path):
    return [(c.name, c.title, c.problem, [step.statement.formula for step in c.proof]) for c in read_file(path).claims]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.claims", "\ufeff" + CLEAN),
        ("a.claims", CLEAN.replace("\n", "\r\n")),
        ("a.claims", CLEAN.replace("\n", "\r")),
        ("a.claims", CLEAN.replace("  ", "\t")),
        ("a.claims", CLEAN.replace("    ", "\t")),
        ("a.claims", CLEAN.replace(" ", "\xa0")),
        ("a.claims", CLEAN.replace("\n", "  \n\n").rstrip()),
        ("a.claims", CLEAN.replace('"Two roots"', "“Two roots”")),
        ("a.claims", CLEAN.replace("-delta^2*x <=", "−δ²·x ≤")),
        ("a.claims", CLEAN.replace("*", " × ").replace("  show", "     show").replace("have", "\u200bhave")),
        ("é x/Résumé 1.CLAIMS", CLEAN),
        ("a.md", "\ufeff" + FENCED.replace("\n", "\r\n")),
        ("a.md", FENCED.replace("```", "~~~~")),
        ("a.md", FENCED.replace("```claim", "``` {.Claim} more")),
        ("a.md", FENCED.replace("```claim", "```\xa0claim").replace("  ", "\t")),
        ("a.md", "".join(f"> {line}\n" for line in FENCED.splitlines())),
        ("a.md", "1. Item\n\n" + "".join(f"   {line}\n" for line in FENCED.splitlines())),
        ("a.md", FENCED.replace("  proof", "```\n\nProse.\n\n```claim\n  proof")),
        ("a.md", f"{FENCED}\n````markdown\n{FENCED}````\n\n```text\n{CLEAN}```\n\n<!--\n{FENCED}-->\n"),
        ("a.tex", "Prose % remark\n" + "".join(f"  %:{line}\r\n" for line in CLEAN.splitlines())),
    ],
)
def test_every_saved_form_gives_the_clean_result(tmp_path, name, text):
    assert meaning(saved(tmp_path, name, text)) == meaning(saved(tmp_path, "clean.claims", CLEAN))


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.md", FENCED.replace("```claim", "```claims"), 3),
        ("a.md", FENCED.replace("```claim", "```cliam"), 3),
        ("a.md", FENCED.replace("```claim", "```"), 3),
        ("a.md", FENCED.replace("```claim", "```lemma"), 3),
        ("a.md", FENCED.replace("```", "``"), 4),
        ("a.md", FENCED.replace("```", "'''"), 4),
        ("a.md", "".join(f"    {line}\n" for line in FENCED.splitlines()), 4),
        ("a.tex", "".join(f"% {line}\n" for line in CLEAN.splitlines()), 1),
        ("a.tex", "%: claim a\n% : assume x > 0\n\\[ x > 0 \\]\n", 2),
    ],
)
def test_a_claim_is_never_skipped_in_silence(tmp_path, name, text, line):
    with pytest.raises(InputError, match="skipped") as caught:
        read_file(saved(tmp_path, name, text))
    assert caught.value.place.line == line


def test_a_fault_in_markdown_is_placed_in_the_file(tmp_path):
    with pytest.raises(InputError) as caught:
        read_file(saved(tmp_path, "a.md", "Prose\n\n> ```claim\n> claim a\n>   show 2x > 0\n> ```\n"))
    assert (caught.value.place.line, caught.value.place.column, caught.value.source_line) == (5, 11, ">   show 2x > 0")


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    (tmp_path / "latin.claims").write_bytes("claim a\n  show café > 0".encode("latin-1"))
    with pytest.raises(InputError, match=r"latin.claims:2:11: this line is not UTF-8"):
        read_file(tmp_path / "latin.claims")
    with pytest.raises(InputError, match="cannot read"):
        read_file(tmp_path / "absent.claims")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read_file(saved(tmp_path, "a.claims", CLEAN))


def test_a_used_claim_has_one_key_however_it_is_reached(tmp_path):
    lemmas = saved(tmp_path, "my lemmas.md", FENCED)
    text = "use ../my lemmas.md  # why\nclaim mine from step without sign\n  proof\n    have x < 2 by step\n"
    (claim,) = read_file(saved(tmp_path, "sub/a.claims", text)).claims
    assert claim.proof[0].by[0].claim.key == read_file(lemmas).claims[0].key
    assert claim.conclusion.place.file == str(lemmas.resolve())


def test_a_bare_name_is_a_file_of_the_library(tmp_path, monkeypatch):
    saved(tmp_path, "library/roots.md", FENCED)
    monkeypatch.setattr("verify.shipped.folder", lambda: tmp_path)
    assert (
        read_file(saved(tmp_path, "a.claims", "use roots\nclaim a from step")).claims[0].hypotheses[0].label == "sign"
    )
    with pytest.raises(InputError, match="Did you mean `roots`"):
        read_file(saved(tmp_path, "a.claims", "use root"))


def test_files_form_no_cycle_and_share_no_cited_name(tmp_path):
    saved(tmp_path, "b.claims", "use a.claims")
    with pytest.raises(InputError, match="cycle: a.claims uses b.claims uses a.claims"):
        read_file(saved(tmp_path, "a.claims", "use b.claims"))
    saved(tmp_path, "b.claims", CLEAN)
    saved(tmp_path, "c.claims", CLEAN)
    with pytest.raises(InputError, match="b.claims and c.claims both have it"):
        read_file(saved(tmp_path, "a.claims", 'use b.claims\nuse "c.claims"\nclaim a from step'))
