"""Words and signs that change what a step means. Each has a twin without them, which is settled."""

import pytest

from verify.language.tex.paper import read_paper
from verify.reviews.findings import Finding
from verify.reviews.links import links_of
from verify.reviews.statuses import examine


@pytest.fixture
def last(tmp_path):
    def find(prose, formula):
        path = tmp_path / "paper.tex"
        proof = f"\\begin{{proof}}\n{prose} Then\n\\[ {formula} \\]\\end{{proof}}"
        path.write_text(f"\\documentclass{{article}}\\begin{{document}}{proof}\\end{{document}}")
        *_, link = links_of(read_paper(str(path)))
        assert link.readings, link.unread
        return examine(link, Finding(0, "paper.tex", 0, ""), frozenset(), 600)

    return find


@pytest.mark.parametrize(
    ("prose", "is_power"),
    [
        ("", True),
        ("Let $x^k$ be the iterates.", False),
        (r"Consider $\{x^k\}_{k \ge 0}$.", False),
        ("Let $x^{t+1} = x^t - g(x^t)$.", False),
        ("We bound $|x^k - x^*|$.", False),
    ],
)
def test_an_iterate_is_no_power(last, prose, is_power):
    assert last(f"{prose} Let $x > 0$.", "x^{k+1} = x x^k").is_settled == is_power
