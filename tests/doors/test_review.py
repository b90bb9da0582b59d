"""`verify review` and `verify.review`, as a referee uses them."""

import re
from html.parser import HTMLParser

import pytest

import verify

PAPER = r"""\documentclass{article}
\usepackage{amsmath}
\newcommand{\eps}{\varepsilon}
\begin{document}
Let $\eps > 0$. Then
\begin{align}
  (1 + \eps)^2 &= 1 + 2\eps + \eps^2 \\
    &\ge 1 + 2\eps .
\end{align}
Moreover
\[ \frac{a}{b} \, b = a . \]
MORE
\end{document}
"""
SLIP = r"Hence \[ (1 - \eps)^2 = 1 - 3\eps + \eps^2 . \]"


@pytest.fixture
def paper(write):
    return lambda more="": write("paper.tex", PAPER.replace("MORE", more))


def test_each_link_has_its_status_and_evidence(cli, paper):
    paper(SLIP)
    done = cli("review", "paper.tex", "--json", "-j", "1")
    links = done.json()["links"]
    assert done.returncode == 1
    assert [(link["file"], link["line"], link["status"]) for link in links] == [
        ("paper.tex", 7, "proved"),
        ("paper.tex", 8, "proved"),
        ("paper.tex", 11, "conditional"),
        ("paper.tex", 12, "suspect"),
    ]
    assert links[2]["conditions"] == ["b != 0"]
    assert links[3]["witness"] and "2*" in links[3]["repair"]
    assert 5 in [each["line"] for each in links[3]["assumptions"]]
    assert r"\varepsilon" in links[3]["sentence"]


def test_the_terminal_has_suspects_then_conditions_then_totals(cli, paper):
    paper(SLIP)
    shown = cli("review", "paper.tex", "-j", "1").stdout
    assert shown.startswith("paper.tex:12: suspect") and "\npaper.tex:11: b != 0\n" in shown
    assert shown.endswith("4 links: 1 suspect, 1 conditional, 2 proved, 0 definition, 0 open, 0 unread\n")


def test_a_missing_chapter_is_a_warning(cli, paper):
    paper(r"\input{lost}")
    done = cli("review", "paper.tex", "-j", "1")
    assert done.returncode == 0 and re.search("paper.tex:12: warning: .*lost", done.stderr)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.tex"], "cannot read"),
        (["paper.pdf"], "not a .tex file"),
        (["paper.tex", "--output", "paper.tex"], "cannot be written"),
        (["paper.tex", "--claims", "paper.tex"], "must end in .claims"),
        (["paper.tex", "--claims", "mine.claims"], "exists"),
    ],
)
def test_bad_input(cli, paper, write, words, cause):
    files = {path: path.read_text() for path in (paper(), write("mine.claims", "# mine"))}
    done = cli("review", *words)
    assert done.returncode == 2 and cause in done.stderr
    assert files == {path: path.read_text() for path in files}


def test_the_claims_pass_under_pytest(cli, python, paper):
    paper(SLIP)
    cli("review", "paper.tex", "--claims", "steps.claims", "-j", "1")
    assert "3 passed" in python("-m", "pytest", "-q", "steps.claims").stdout


def test_the_page_marks_each_sign_and_keeps_text_as_text(paper, tmp_path):
    hostile = r"<script>alert(1)</script> \[ x + \text{<img src=x>} \le x \]"
    review = verify.review(paper(f"{SLIP} {hostile}"), output=tmp_path / "review.html")
    assert not review and [finding.line for finding in review.suspects] == [12]
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((tmp_path / "review.html").read_text(encoding="utf-8"))
    assert not {"script", "img", "link"} & {tag for tag, _ in tags}
    signs = [attributes for _, attributes in tags if attributes.get("class", "").startswith("sign ")]
    assert [sign["title"] for sign in signs] == [finding.status for finding in review]
    assert {sign["href"][1:] for sign in signs} <= {attributes.get("id") for _, attributes in tags}
