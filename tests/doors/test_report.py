"""The report, as text and in a real browser."""

import base64
import os
import shutil
from html.parser import HTMLParser

import pytest

import verify
from verify.language.abbreviations import abbreviated
from verify.language.printing import show
from verify.language.reading import read_text
from verify.output.mathml import mathml
from verify.output.saving import replacing

NOTES = r"""
# Costs <script>document.title = "hacked"</script>

Prose with $\frac{a}{b} \le \text{<img src=x>}$, a [link](javascript:alert(1)), an ![image](picture.png), $5 and $6.

$$\sum_{i=1}^n x_i \le \href{javascript:alert(1)}{n}$$

```claim
claim lemma "<b>Bold</b> & plain"
  assume sign: x >= 1
  show x^2 >= x

claim theorem
  assume big: x >= 2
  assume idle: y > 0
  show x^2 + 1 > x
  proof
    have x^2 >= x by big, lemma
```

Between the blocks of [these notes](notes.md).

```claim
claim slip
  assume x >= 0
  show x^2 >= x
  counterexample x = 1/2

claim grid_is_exact
  let M: int
  let A: seq(1..M)
  let G: set(1..M)
  assume M in G
  show min(A[g] for g in G) <= min(A[m] for m in 1..M)
  counterexample M = 4, A = [3, 1, 2, 5], G = {1, 4}

claim bandwidth
  assume n > 0
  derive h solving h^2 == 1/n where h > 0
  show h > 0

claim wide
  show (a + b + c + d + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w + x + y + z)^2 >= 0
```
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "notes.md").write_text(NOTES)
    verify.report(folder, output=folder / "report.html", timeout=60)
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser(page):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("needs chromium and chromedriver on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    quiet = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    quiet += ["disable-component-update", "disable-sync", "disable-dev-shm-usage"]
    for flag in quiet + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        chrome.get(page.as_uri())
        yield chrome


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_the_users_text_stays_text_and_the_page_loads_nothing(page):
    found = elements(page.read_text())
    assert not {"script", "b", "link"} & {tag for tag, _ in found}
    addresses = [value for _, attributes in found for name, value in attributes.items() if name in ("src", "href")]
    assert addresses and all(address.startswith(("#", "data:image/svg")) for address in addresses)
    assert "&lt;b&gt;Bold&lt;/b&gt; &amp; plain" in page.read_text() and "$5 and $6" in page.read_text()


def test_cards_stand_in_the_prose_where_their_claims_do(page):
    html = page.read_text()
    places = [html.index(text) for text in ("Prose with", 'id="claim-2"', "Between the blocks", 'id="claim-3"')]
    assert places == sorted(places) and '<a href="#file-1">these notes</a>' in html


def test_witnesses_and_equality_points_are_drawn(page):
    images = [attributes for tag, attributes in elements(page.read_text()) if tag == "img"]
    drawn = {image["alt"]: base64.b64decode(image["src"].split(",")[1]).decode() for image in images}
    assert "the claim fails" in drawn["Both sides as x varies, all else as at the witness."]
    assert "outside the hypotheses" in drawn["Both sides as x varies, all else as at the equality point."]
    assert "in G" in drawn["The sequences of the witness."]


def test_the_page_in_a_browser(browser):
    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.set_window_size(1100, 900)
    assert browser.title == "Claims in notes.md"
    assert [badge.text for badge in find("nav .badge")] == ["proved"] * 2 + ["refuted"] * 2 + ["proved"] * 2
    above, below = find("article mfrac")[0].find_elements("xpath", "./*")
    assert above.rect["y"] + above.rect["height"] <= below.rect["y"]
    assert find("img") and all(image.get_property("naturalWidth") for image in find("img"))
    assert "big" in find("#claim-2 .needs")[0].text and "idle" not in find("#claim-2 .needs")[0].text
    assert find("#claim-5 .working li")
    find("#claim-2 dd a")[0].click()
    assert find(":target")[0].text.startswith("proved\n<b>Bold</b> & plain")

    phone = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360

    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert not find("details")[0].is_displayed() and find("#claim-3 .witness")[0].is_displayed()


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        (
            "a.claims",
            "# About <i>\nclaim a\n  show 1 < 2\n# After\nclaim b\n  show 1 < 3",
            ["About &lt;i&gt;", "After"],
        ),
        (
            "a.md",
            "> Quoted\n> ```claim\n> claim a\n>   show 1 < 2\n> ```\n\nAfter\n\n~~~claim\nclaim b\n  show 1 < 3",
            ["Quoted", "After"],
        ),
        (
            "a.tex",
            "\\newcommand{\\sq}[1]{\\sqrt{#1}}\n\\begin{document}\n\\section{<i>}\n%: claim a\n\\[ \\sq{2} < 2 \\]\n"
            "After \\emph{all}. % secret\n%: claim b\n%:   show 1 < 3\n\\end{document}\n",
            ["<h2>&lt;i&gt;</h2>", "After all."],
        ),
    ],
)
def test_each_kind_of_file_keeps_its_prose_and_its_claims(name, text, parts, write, tmp_path):
    verify.report(write(name, text), output=tmp_path / "out.html", timeout=60)
    html = (tmp_path / "out.html").read_text()
    places = [html.index(text) for text in (parts[0], 'id="claim-1"', parts[1], 'id="claim-2"')]
    assert places == sorted(places) and html.count('id="claim-') == 2 and "secret" not in html
    assert name != "a.tex" or "<msqrt>" in html[places[0] : places[1]]


def test_latex_that_cannot_be_typeset_is_shown_as_written():
    assert mathml(r"\left( <a") == r"<code>\left( &lt;a</code>"


def test_definitions_are_folded_back_for_display():
    text = (
        "claim a\n  let A: seq(1..3)\n  define J[k] = A[k] + t*k\n  define f(u, v) = u/v + v\n  show J[2] <= f(t, J[3])"
    )
    [claim] = read_text(text).claims
    assert show(abbreviated(claim.conclusion.formula, claim.definitions)) == "J[2] <= f(t, J[3])"


def test_a_failed_report_leaves_the_old_file_whole(write, tmp_path):
    old = write("report.html", "old")
    with pytest.raises(KeyboardInterrupt), replacing(old) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert old.read_text() == "old" and list(tmp_path.iterdir()) == [old]
