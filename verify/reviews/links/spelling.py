"""Items as LaTeX again, without their layout, and LaTeX as a name that the claim language can read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from verify.language.builtins import NAMES
from verify.language.latex.items import Item, walk
from verify.language.latex.notation import ACCENTS, FONTS, SCRIPTS

SLOT = "□"  # where an argument goes in the pattern of a phrase
UNSEEN = "◌"  # an argument that is not printed
ASIDE = "※"  # what follows it in a pattern is not printed
_SIGNS = {
    "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "in": r"\in", "not in": r"\notin", "oo": r"\infty", "...": r"\dots",
    "->": r"\to", "and": r"\land", "or": r"\lor", "not": r"\lnot", "implies": r"\implies", "iff": r"\iff",
    "forall": r"\forall", "exists": r"\exists", "if": r"\text{ if }", "otherwise": r"\text{otherwise}",
    "as": r"\text{ as }", "fault": "?", "..": r"\dots",
    r"\argmin": r"\arg\min", r"\argmax": r"\arg\max",
}  # fmt: skip
_BRACKET = re.compile(r"\\(?:l[a-z]+?(?=\\)|[{|])|.")
_WORDS = {"+": "_plus_", "-": "_minus_", "*": "star", "(": "_of_", "[": "_of_", "/": "_over_", "^": "_"}
_UNNAMED = r"\\(?:math(?:bf|rm|bb|sf)\w*|boldsymbol|bm|operatorname|text|cdot|begin|end|bullet|frac)\b"
_KEYWORDS = "e pi oo in if else for and or not iff implies as let real int reals ints True False"
_LONGEST_NAME = 48
_RESERVED = {*NAMES, *_KEYWORDS.split()}


def latex_of(items: Sequence[Item]) -> str:
    """The same text just when the items print the same."""
    return joined([spelt(item, latex_of) for item in items])


def joined(texts: Sequence[str]) -> str:
    whole = ""
    for text in texts:
        whole += " " + text if text[:1].isalnum() and whole[-1:].isalnum() else text
    return whole


def spelt(item: Item, inner: Callable[[Sequence[Item]], str]) -> str:
    """One item, with what is inside it spelt by the function."""
    kind, value = item.kind, item.value
    match kind:
        case "letter":
            return value if len(value) == 1 else "\\" + value
        case "digit":
            return value
        case "word":
            return rf"\operatorname{{{value}}}"
        case "remark" | "reference":
            return r"\text{ " + " ".join(re.sub(r"[\\{}$&#%^_]", " ", value).split()) + " }"
        case "*":
            return {r"\ast": "*", "": "*"}.get(value, value)
        case "group":
            opener = next(_BRACKET.finditer(value))[0]
            return joined([opener, inner(item.parts), value[len(opener) :]])
        case "table":
            rows = (" & ".join(inner(cell.parts) for cell in row.parts) for row in item.parts)
            name = "matrix" if value == "array" else value
            return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"
        case r"\sqrt" if len(item.parts) == 2:
            return rf"\sqrt[{inner(item.parts[1].parts)}]{{{inner(item.parts[0].parts)}}}"
        case r"\max" | r"\min" if value in (r"\sup", r"\inf"):
            return value
        case _ if kind in FONTS and value in (r"\boldsymbol", r"\bm", r"\mathscr", r"\vec", r"\mathsf"):
            return value.replace(r"\bm", r"\boldsymbol") + f"{{{inner(item.parts)}}}"
        case r"\bar" if value == r"\overline":  # a mean and a conjugate, or an average and an upper bound
            return f"{value}{{{inner(item.parts)}}}"
        case _ if kind in (*SCRIPTS, *ACCENTS, *FONTS):
            return f"{kind}{{{inner(item.parts)}}}"
    command = value if kind == r"\overset" else _SIGNS.get(kind, kind)
    return command + "".join(f"{{{inner(part.parts)}}}" for part in item.parts)


def plain_text(item: Item) -> str:
    r"""The letters and digits of `\mathbb{E}` or `\operatorname{tr}`, whatever the font."""
    if item.kind in ("letter", "word") or (item.kind in FONTS and all(part.kind != "_" for part in item.parts)):
        return "".join(part.value for part in walk([item]) if part.kind not in FONTS)
    return ""


def name_for(latex: str) -> str:
    r"""`\hat{x}_{t+1}` gives `xhat_t_plus_1`."""
    latex = latex.replace(r"\overline", r"\bar")
    text = re.sub(r"\\(?:math)?(hat|bar|tilde|cal|scr)\{[ {]*\\?(\w+)\}", r"\2\1", re.sub(_UNNAMED, " ", latex))
    text = re.sub(r"\\\|(.*?)\\\|", r" norm \1 ", text.replace(r"^{\star}", "*").replace("^{*}", "*"))
    text = re.sub(r"\|(.*?)\|", r" abs \1 ", text)
    text = re.sub(r"(?<=_\{)[A-Za-z](?: [A-Za-z])+(?=\})", lambda word: word[0].replace(" ", ""), text)
    text = re.sub(r"[^A-Za-z0-9']+", "_", "".join(_WORDS.get(char, char) for char in text)).strip("_'")
    if len(text) > _LONGEST_NAME:
        text = text[:_LONGEST_NAME].rpartition("_")[0] + "_etc"
    name = text.replace("'", "prime") + "'" * (len(latex) - len(latex.rstrip("'")))
    name = name if name[:1].isalpha() else f"x_{name}"
    return name + "_" if name in _RESERVED else name
