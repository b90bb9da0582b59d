"""Honest proofs of the exercises are routine throughout, and those that leave the work to the prover are not."""

import re
from pathlib import Path
from textwrap import indent

import pytest

from verify import shipped
from verify.grading.objections import first_jump
from verify.language.reading import read_file, read_text

_, *BLOCKS = re.split(r"(?m)^== ", (Path(__file__).parent / "submissions.proofs").read_text())
SUBMISSIONS = dict(block.split("\n", 1) for block in BLOCKS)


def submitted(number, text):
    """The exercise's claims, and its last one with this proof."""
    (path,) = (shipped.folder() / "exercises").glob(f"{number}-*")
    *lemmas, asked = claims = read_file(path).claims
    proof, _, own = text.partition("--\n")
    statement = asked.source.partition("  proof")[0].replace("  expect flawed\n", "")
    sources = [own, *(lemma.source for lemma in lemmas), f"{statement}  proof\n{indent(proof, '    ')}"]
    return claims, read_text("\n".join(sources)).claims[-1]


@pytest.mark.parametrize("heading", SUBMISSIONS)
def test_only_honest_proofs_are_routine(heading):
    number, kind, _ = heading.split(" ", 2)
    jump = first_jump(*submitted(number, SUBMISSIONS[heading]))
    assert jump == "" if kind == "honest" else "too large" in jump


def test_the_objection_names_the_step():
    jump = first_jump(*submitted("03", "have b - a >= 0\nhave b^3 - a^3 >= 0\n"))
    assert jump.startswith("line 7: the jump to `b^3 - a^3 >= 0` is too large")
