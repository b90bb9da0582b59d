"""An explanation as LaTeX for a paper, and as the text of `verify explain`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from verify.output.text import harmless
from verify.results import DisplayRow, Explanation, ProofPassage, Result

PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb,amsthm}\n\\allowdisplaybreaks\n"
_WIDTH = 62  # of a line of a display, in the units of `_width`
_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": r"\textless{}", ">": r"\textgreater{}"}
_ESCAPES |= {char: "\\" + char for char in "&%$#_{}"}
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")


def pieces(text: str) -> list[tuple[bool, str]]:
    """The words and the formulas of a passage, each with whether it is a formula."""
    return [(bool(at % 2), piece) for at, piece in enumerate(text.split("$")) if piece]


def why_none(result: Result, explanation: Explanation | None) -> str:
    return explanation.remark if explanation else f"the claim is {result.verdict}, so there is no proof to explain"


def caveat(explanation: Explanation) -> str:
    if not explanation.gaps:
        return ""
    steps = "one step is" if explanation.gaps == 1 else f"{explanation.gaps} steps are"
    return f"{steps} proved, but with no reason that a reader could follow"


def as_pasted(result: Result, explanation: Explanation | None, in_latex: bool = False) -> str:
    """The block or the LaTeX, under a comment that says what it is worth."""
    heading = f"{'%' if in_latex else '#'} {result.name}:"
    if not explanation or not (explanation.passages if in_latex else explanation.block):
        return harmless(f"{heading} {why_none(result, explanation)}")
    remarks = [explanation.remark or "this proof checks", caveat(explanation)]
    remarks += [f"it relies on {', '.join(result.relies_on)}"] if result.relies_on else []
    proof = proof_environment(result, explanation) if in_latex else indent(explanation.block, "  ")
    return harmless(f"{heading} {'; '.join(filter(None, remarks))}\n{proof}")


def proof_environment(result: Result, explanation: Explanation) -> str:
    """It needs `amsmath`, `amssymb` and `amsthm`."""
    lines = [rf"\begin{{proof}}[Proof of {{{_escaped(result.title or result.name)}}}]"]
    for at, passage in enumerate(explanation.passages):
        lines += [""] if passage.opens and at else []
        lines += _passage(passage, is_last=at == len(explanation.passages) - 1)
    return "\n".join([*lines, r"\end{proof}"])


def document(proofs: Sequence[str]) -> str:
    return PREAMBLE + "\\begin{document}\n\n" + "\n\n".join(proofs) + "\n\n\\end{document}\n"


def _passage(passage: ProofPassage, is_last: bool) -> Iterator[str]:
    yield _words(passage.text)
    if not passage.rows:
        return
    rows, end = passage.rows, r" \qedhere" if is_last else ""
    if len(rows) == 1 and _width(rows[0].left + rows[0].right) <= _WIDTH:
        yield rf"\[ {rows[0].left} {rows[0].right}.{end} \]"
        return
    lines = list(_aligned(rows))
    yield r"\begin{align*}"
    yield " \\\\\n".join(f"  {line}" for line in lines) + end
    yield r"\end{align*}"


def _aligned(rows: Sequence[DisplayRow]) -> Iterator[str]:
    """A long first term gets a line of its own, and so does a reason that does not fit beside its line."""
    sides, reasons = max(_width(row.right) for row in rows), max(_width(row.reason) for row in rows)
    left = rows[0].left
    if _width(left) + sides + reasons > _WIDTH and _width(left) > 8:
        yield f"&{left}"
        left = ""
    is_beside = _width(left) + sides + reasons <= _WIDTH
    for row in rows:
        first, *more = _broken(row.right + ("." if row is rows[-1] else ""))
        lines = [f"{left} &{first}", *(rf"&\qquad {line}" for line in more)]
        if row.reason and is_beside:
            lines[-1] += rf" && \text{{({_words(row.reason)})}}"
        elif is_beside and reasons:
            lines[-1] += " &&"  # or the closing box would stand in the column of the reasons
        elif row.reason:
            lines.append(rf"&\qquad\quad \text{{({_words(row.reason)})}}")
        yield from lines
        left = ""


def _broken(side: str) -> list[str]:
    """Cut before the outer plus and minus signs at which it would run over."""
    lines, term, depth = [""], "", 0
    for token in [*re.findall(r" [+-] |\\[a-zA-Z]+|\\.|.", side), " + "]:
        if token in (" + ", " - ") and not depth:
            if lines[-1] and _width(lines[-1] + term) > _WIDTH - 8:
                lines.append("")
            lines[-1], term = lines[-1] + term, ""
        term += token
        depth += {"{": 1, r"\left": 1, "}": -1, r"\right": -1}.get(token, 0)
    return lines


def _width(latex: str) -> int:
    """About how many characters wide it is set."""
    text = re.sub(r"\\(?:left|right|mathbb|mathbf|mathrm|operatorname|text)(?![a-z])|[$]", "", latex)
    text = re.sub(r"[_^]\{([^{}]*)\}", lambda script: script[1].replace(" ", "")[::2], text)
    for _ in range(3):
        text = re.sub(r"(?<![c}])\{([^{}]*)\}", r"\1", text)
        text = _FRACTION.sub(lambda parts: max(parts.groups(), key=len), text)
    return len(re.sub(r"\\[a-zA-Z]+", "xx", text).replace("{", "").replace("}", ""))


def _words(text: str) -> str:
    return "".join(f"${piece}$" if is_formula else _escaped(piece) for is_formula, piece in pieces(text))


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(char, char) for char in text)
