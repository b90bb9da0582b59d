"""Reading a whole paper, or one formula with the macros of some place in it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from verify.language.embedding import load
from verify.language.source import Span
from verify.language.tex import conditionals, control, counters, definitions, environments, files, prose, vocabulary
from verify.language.tex.document import Formula, Paper, TexToken, Uncertainty
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Meaning
from verify.language.tex.tokens import File


def read_paper(path: str | os.PathLike[str], text: str | None = None, also: Sequence[str] = ()) -> Paper:
    """The paper with this root file. `also` names files that it leaves out, to be read after its end."""
    root = os.path.realpath(path) if text is None else str(path)
    file = files.file_of(root, load(Path(root)) if text is None else text, (Path(root).parent,))
    tex = Interpreter(file, _prelude())
    tex.paper.sources[root] = file.source
    tex.run()
    for name in also:
        files.append(tex, Path(name))
        tex.run()
    tex.paper.meanings = tex.meanings
    tex.paper.operators = [name for name in vocabulary.OPERATORS if name in tex.meanings]
    return tex.paper


def read_formula(span: Span, meanings: Mapping[str, Meaning] | None = None) -> Formula:
    """The LaTeX at this place in the claim language."""
    tex = Interpreter(File(span.source, "", 0, 0), meanings or _prelude())
    tex.open_formula("claim", span)
    tex.input.push([TexToken(r"\@endformula", span)])
    tex.input.enter(File(span.source, span.source.code, span.start, span.end))
    tex.run()
    formula, *rest = tex.paper.items
    assert isinstance(formula, Formula)
    if rest:
        formula.doubts.append(
            Uncertainty(rest[0].span, "this is more than one formula", "Keep only what is inside it.")
        )
    if re.search(r"(?<!\\)%.*\Z", span.source.code[span.start : span.end]):
        formula.doubts.append(
            Uncertainty(span, "`%` hides the rest of this formula", "Write a percentage as a fraction.")
        )
    return formula


@cache
def _prelude() -> Mapping[str, Meaning]:
    modules = (conditionals, definitions, environments, control, counters, files, prose)
    primitives = {name: meaning for module in modules for name, meaning in module.primitive.items()}
    tex = Interpreter(files.file_of("", Path(__file__).with_name("prelude.sty").read_text("utf-8"), ()), primitives)
    tex.input.at_is_letter = True
    tex.run()
    return tex.meanings
