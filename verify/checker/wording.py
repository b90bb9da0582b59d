"""A goal of the kernel's and the account of a proof, in the words of the claim that they come from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from verify.kernel.lowering import plain
from verify.language.abbreviations import abbreviated
from verify.language.claims import Claim, Definitions
from verify.language.definedness import Unsupported
from verify.language.printing import show
from verify.language.sorts import is_formula, is_number, is_sequence
from verify.language.terms import INT, Term, is_binder, names_in, rebuild, subterms
from verify.language.unfolding import definition_of

_NAME = re.compile(r"(?<![\w'])'?[^\W\d][\w'′]*(?![\w'′(])")
_MADE_UP = re.compile(r"'[a-z]\d*|[A-Za-z_]+\d+|u′\d*")  # as the prover names its variables


def in_own_names(account: Sequence[str], claim: Claim) -> tuple[str, ...]:
    """The account of a proof, with the claim's letters or else plain ones for the variables that the prover made up."""
    problem = claim.problem
    free = {var.name for var in claim.variables} | {
        each for head, _ in claim.definitions for each in _NAME.findall(head)[:1]
    }
    stated = names_in(problem.conclusion, *problem.hypotheses)
    written = [var.name for var in stated]
    indices = [var.name for var in stated if var.name not in free and var.sort == INT]

    def renamed(line: str) -> str:
        names = _NAME.findall(line)
        letters: dict[str, str] = {}
        for name in names:
            if _MADE_UP.fullmatch(name) and name not in (*written, *free, *letters):
                stem = name.strip("'′_0123456789")
                is_index = stem in ("", *"ijklm", *indices)
                choices = [*indices, *"kjilmrs"] if is_index else [stem, *"uvwstz"]
                taken = {*names, *letters.values(), *(free if is_index else free - {stem})}
                letters[name] = next((each for each in choices if each not in taken), name)
        return _NAME.sub(lambda found: letters.get(found[0], found[0]), line)

    return tuple(dict.fromkeys(line if line.endswith("of the library") else renamed(line) for line in account))


def as_stated(goal: Term, stated: Sequence[Term], definitions: Definitions) -> str:
    """Each part that is the kernel's form of a stated one, such as `norm(x)`, is put back."""
    originals: dict[Term, Term] = {}
    for part in subterms(*stated):
        if (is_number(part) or is_formula(part)) and any(is_sequence(each) for each in subterms(part)):
            with suppress(Unsupported):
                if definition_of(part) or plain(part) not in originals:
                    originals[plain(part)] = part

    def restored(term: Term) -> Term:
        return originals.get(term) or rebuild(term, restored)

    with suppress(Unsupported):
        goal = restored(goal)
    if any(is_binder(part, "seq") and part not in subterms(*stated) for part in subterms(goal)):
        goal = stated[0]  # a matrix that is spelt out entry by entry is past reading
    return show(abbreviated(goal, definitions))
