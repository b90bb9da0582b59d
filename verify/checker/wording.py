"""A goal of the kernel's, in the words of the claim that it comes from."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verify.kernel.lowering import plain
from verify.language.abbreviations import abbreviated
from verify.language.claims import Definitions
from verify.language.definedness import Unsupported
from verify.language.printing import show
from verify.language.sorts import is_formula, is_number, is_sequence
from verify.language.terms import Term, is_binder, rebuild, subterms
from verify.language.unfolding import definition_of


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
