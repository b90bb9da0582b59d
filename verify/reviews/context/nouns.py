"""Types, signs and properties, from words such as "a positive integer" and from sets such as `\\mathbb{R}^d`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from verify.reviews.context.setting import Kind
from verify.reviews.context.symbols import FormulaShape, spelt

_NOUNS: dict[Kind, str] = {
    "real": "real reals number numbers scalar scalars constant constants",
    "integer": "integer integers",
    "vector": "vector vectors",
    "matrix": "matrix matrices hessian jacobian projector projectors projections",
    "set": "set sets subset subsets",
    "function": "function functions map maps mapping polynomial polynomials",
    "random": "variable variables",
    "event": "event events",
    "measure": "measure measures distribution distributions",
    "other": "operator operators kernel kernels group groups subgroup space spaces subspace graph tensor process",
}
KINDS = {noun: kind for kind, nouns in _NOUNS.items() for noun in nouns.split()}
SIGNS = {"positive": ">", "negative": "<", "nonnegative": r"\ge", "nonpositive": r"\le", "nonzero": r"\ne"}
_PROPERTIES = """convex concave smooth lipschitz continuous differentiable increasing decreasing monotone
    nonincreasing nondecreasing bounded symmetric hermitian orthogonal orthonormal diagonal invertible
    definite semidefinite unit even odd independent iid gaussian normal centered centred random complex
    measurable integrable finite compact closed strongly"""
_EMPTY = ("arbitrary", "fixed", "given", "strictly", "two", "three", "valued", "natural")
ADJECTIVES = {*SIGNS, *_PROPERTIES.split(), *_EMPTY}
# Any other word may change the sense of the next, as in "quasi-convex" and "sub-Gaussian".
_HARMLESS = {"", "$", "proper", "twice", "square", "nonempty", "sparse", "general", "standard", *ADJECTIVES, *KINDS}
_REALS = r"\\(?:mathbb|mathbf|bf|Bbb)R"
# For the set after `\in`: the kind of its members, and whether that is all that it says.
_SETS: list[tuple[str, Kind, bool]] = [
    (_REALS, "real", True),
    (r"\\mathbbZ", "integer", True),
    (rf"{_REALS}\^.*\\times.*", "matrix", True),
    (rf"{_REALS}\^[^_+*]+", "vector", True),
    (r"\\mathbbC\^.*\\times.*", "matrix", False),
    (r"\\mathbb[CF].*|\\mathbbZ(?:/.*|_[pq])", "other", False),
    (r"(?:\\mathrm|\\operatorname)?(?:GL|SL|SO).*|\\math(?:bb|cal)S(?:\^[a-z]_\++|_\++\^[a-z])", "matrix", False),
    (rf"(?:{_REALS}_.*|[\[(].*,.*[\])])\^[a-zA-Z]", "vector", False),
    (r"\\mathbb[NZ](?:[_^](?:[*+0]|\\geq?\d|>0))*", "integer", False),
    (r"\[\\?[a-zA-Z]+\]|\\\{[01],(?:[12],)?\\[lc]?dots,[^,]*\\\}", "integer", False),
    (rf"{_REALS}(?:[_^](?:[*+]|\\geq?0|>0))+|[\[(][^,]*,[^,]*[\])]", "real", False),
]  # fmt: skip


class Description(NamedTuple):
    kind: Kind | None = None
    properties: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()  # the relations in which it stands to 0
    is_whole: bool = True  # nothing else was said


def described(words: Sequence[str]) -> Description:
    """By the words of one noun phrase, without its article."""
    nouns = [word for word in words if word in KINDS]
    kind = KINDS[words[-1]] if words and words[-1] in KINDS else None
    is_whole = all(word in KINDS or word in ADJECTIVES for word in words)
    unqualified = [word for before, word in pairwise(["", *words]) if before in _HARMLESS]
    properties = [word for word in unqualified if word in ADJECTIVES and word not in SIGNS and word not in _EMPTY]
    signs = [SIGNS[word] for word in words if word in SIGNS]
    if kind == "random" and "random" not in words:
        kind = "real" if "real" in words else None
    if "stopping" in words:
        kind = "random"
    elif "natural" in words and kind == "real":
        kind, signs = "integer", signs or [r"\ge"]
    elif kind == "real" and ("complex" in words or "random" in words):
        kind = "other" if "complex" in words else "random"
    elif kind == "real" and not is_whole and "real" not in words:
        kind = None
    if "constant" in nouns or "constants" in nouns:
        properties.append("constant")
    if kind not in ("real", "integer", "random", None) or not is_whole or {"definite", "semidefinite"} & {*words}:
        properties, signs = [*(word for word in words if word in SIGNS), *properties], []
    if any(re.fullmatch(r"not|non|skew|anti|almost|nearly|\w+ly", word) and word not in ADJECTIVES for word in words):
        properties = []
    return Description(kind, tuple(properties), tuple(signs), is_whole)


def declared(shape: FormulaShape) -> Description:
    """By the formula itself, as in `x \\in \\mathbb{R}^d`."""
    relation = shape.relations[0] if shape.relations else ""
    if relation in (":", r"\colon") and re.search(r"\\to|arrow", shape.text):
        return Description("function", is_whole=bool(re.search(rf"{_REALS}(?:\^\w)?$", shape.text)))
    if relation == r"\sim":
        return Description("random", is_whole=False)
    if relation.startswith((r"\succ", r"\prec")) and re.fullmatch(r"\\?[A-Z].*0", shape.text):
        is_positive = relation.startswith(r"\succ") and shape.text.endswith("0") and len(shape.relations) == 1
        return Description(
            "matrix", ("definite" if relation == r"\succ" else "semidefinite",) * is_positive, is_whole=False
        )
    if relation.startswith(r"\subset"):
        return Description("set", is_whole=False)
    if shape.relations in ([r"\in"], ["=", r"\in"], [":=", r"\in"]):
        for pattern, kind, is_whole in _SETS:
            if re.fullmatch(pattern, spelt(shape.sides[-1])):
                return Description(kind, is_whole=is_whole and len(shape.relations) == 1)
    return Description(is_whole=False)
