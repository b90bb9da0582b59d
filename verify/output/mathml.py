"""LaTeX as MathML, which browsers and notebooks typeset with no script and no download."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

LONGEST = 20_000
SHORTEST_PIECE = 20
_ATTRIBUTES = {
    "accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form", "largeop", "linethickness",
    "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy", "width",
}  # fmt: skip
# The converter knows `align*` alone of the environments that line equations up.
_ALIGNED = re.compile(r"\\(begin|end) ?\{(?:aligned|align|split|eqnarray|gather|gathered|multline)\*?\}(?:\[[tbc]\])?")
_ENDS = {"begin": r"\begin{align*}{}", "end": r"\end{align*}"}  # a bracket must not pass for an option
_GROUP = r" ?\{(?:[^{}]|\{[^{}]*\})*\}"
_UNSEEN = re.compile(
    rf"\\(?:label|tag ?\*?|rule ?(?:\[[^]]*\])?{_GROUP}){_GROUP}|\\(?:begin|end) ?\{{(?:equation|displaymath)\*?\}}"
    r"|\\(?:nonumber|notag|allowbreak|qed|qedhere|hiderel|displaybreak)\b"
    r"|\\[bB]igg?[lrm]? ?(?=\\)"  # the converter would print the delimiter's name
)
_UNKNOWN = {  # to the converter
    r"\arg": r"\operatorname{arg}", r"\hdots": r"\dots", r"\enskip": r"\;", r"\colonequals": ":=",
    r"\intertext": r"\\ \text", r"\condition": r",\quad\text",
    r"\ref": r"\text", r"\eqref": r"\text", r"\cref": r"\text",
}  # fmt: skip
_OPERATOR_NAME = re.compile(r"\\operatorname ?\*\{([^{}]*)\}")
_WITH_LIMITS = {"min", "max", "argmin", "argmax", "sup", "inf", "lim"}
_TALL = {"mfrac", "msqrt", "mroot", "mtable", "munder", "munderover"}
_LARGE = {"&#x02211;", "&#x0220F;", "&#x0222B;", *_WITH_LIMITS}  # sum, product and integral
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_DEPTH = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}
_BREAKS = {"+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\land", r"\lor", r"\implies", r"\exists"}


def breakable(latex: str) -> Markup:
    """A browser never breaks a line inside MathML, so a long formula is set in pieces, cut at its outer operators."""
    pieces, depth = [""], 0
    for token in _TOKEN.findall(latex):
        if not depth and token in _BREAKS and len(pieces[-1]) > SHORTEST_PIECE and pieces[-1].endswith(" "):
            pieces.append("{}")  # the empty operand keeps the operator's spacing
        pieces[-1] += token
        depth += _DEPTH.get(token, 0)
    return Markup().join(mathml(piece, roomy=True) for piece in pieces)


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False, roomy: bool = False) -> Markup:
    """`roomy` sets an inline formula in display style. What cannot be typeset is shown as written."""
    source = _ALIGNED.sub(lambda found: _ENDS[found[1]], _UNSEEN.sub("", latex))
    source = _TOKEN.sub(lambda token: _UNKNOWN.get(token[0], token[0]), source)
    source = _OPERATOR_NAME.sub(lambda name: r"\operatorname{" + name[1].replace(r"\,", "") + "}", source)
    try:
        if len(source) <= LONGEST:
            root = convert_to_element(source, display="block" if block or roomy else "inline")
            if roomy:
                root.attrib.update(display="inline", displaystyle="true")
            return Markup(_serialised(root))
    except Exception:  # the converter's errors have no common base
        pass
    return Markup("<code>{}</code>").format(latex)


def _serialised(element: Element) -> str:
    """The converter's own serialiser lets `\\text{<b>}` and `\\href` through as markup."""
    tag, text = element.tag, unescape(element.text or "")
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if (font := attributes.get("mathvariant", "normal")) != "normal":
        text = "".join(_in_font(char, font) for char in text)
    if tag == "mo" and text.isalpha():
        attributes |= {"lspace": "0.1em", "rspace": "0.1em"}  # `min` and `Var` are not relations
    if tag == "mo" and text in _WITH_LIMITS:
        attributes["movablelimits"] = "true"
    if tag == "msub" and element[0].text in _WITH_LIMITS:
        tag = "munder"
    if tag == "mrow" and not any(inner.tag in _TALL or inner.text in _LARGE for inner in element.iter()):
        for fence in element.findall("mo[@fence]"):
            fence.set("stretchy", "false")  # a stretchy bracket takes the room of its widest size
    opening = tag + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{opening}>{escape(text)}{''.join(map(_serialised, element))}</{tag}>"


def _in_font(char: str, font: str) -> str:
    """Chromium ignores `mathvariant`, but Unicode has each letter in each font: a few of them under older names."""
    letter = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(char, ""))
    font = font.upper().replace("BOLD-", "BOLD ")
    for name in f"MATHEMATICAL {font} {letter}", f"{font} {letter}":
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return char
