"""Putting inequalities together into one chain from the left side of a goal to its right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify.explanations.ingredients import Ingredient
from verify.explanations.leaves import is_identity
from verify.explanations.notation import expanded, outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import ASSUMED, ChainLink, Reason
from verify.language.logic import comparison, eq
from verify.language.terms import App, Term, app, substitute

_MOST_TRIED = 4  # ways to use one lemma


@dataclass
class ChainDraft:
    """The links from the left, those from the right, and between them the goal that is left."""

    op: str
    left: Term
    right: Term
    before: list[ChainLink] = field(default_factory=list)
    after: list[ChainLink] = field(default_factory=list)
    used: list[Ingredient] = field(default_factory=list)

    @property
    def rest(self) -> Term:
        return app(self.op, self.left, self.right)

    def links(self, setting: Backdrop, reason: Reason) -> tuple[ChainLink, ...]:
        """All of them, given the reason for the rest. Neighbours with one reason become one."""
        before, length = list(self.before), setting.notation.length
        if not is_identity(setting, self.rest):
            is_equal = self.op in ("le", "ge") and setting.shows(eq(self.left, self.right))
            before.append(ChainLink("eq" if is_equal else self.op, self.right, reason))
        elif before and length(self.left) <= 1.2 * length(self.right) + 3:
            before[-1] = replace(before[-1], term=self.right)
        elif self.left is not self.right and (before or length(self.right) > 1.3 * length(self.left)):
            before.append(ChainLink("eq", self.right))
        links: list[ChainLink] = []
        for link in (*before, *self.after):
            if links and (links[-1].op, links[-1].reason) == (link.op, link.reason):
                links.pop()
            links.append(link)
        return tuple(links if links[1:] else (*before, *self.after))


def chained(setting: Backdrop, goal: App, lemmas: Sequence[Ingredient], apart: Sequence[Term]) -> ChainDraft:
    """Each link puts the bound that one lemma gives in place of a part, such that the rest still follows."""
    draft, waiting = ChainDraft(goal.op, goal.args[0], goal.args[1]), list(lemmas)
    while not is_identity(setting, draft.rest):
        turns = ((from_left, lemma) for from_left in (True, False) for lemma in waiting)
        for from_left, lemma in turns:
            others = [*apart, *(other.lowered for other in waiting if other is not lemma)]
            if _extended(setting, draft, lemma, from_left, others):
                waiting.remove(lemma)
                draft.used.append(lemma)
                break
        else:
            break
    return draft


def _extended(setting: Backdrop, draft: ChainDraft, lemma: Ingredient, from_left: bool, others: Sequence[Term]) -> bool:
    if not lemma.formula or not (sides := comparison(lemma.formula)) or sides[0] == "ne":
        return False
    weak = {"lt": "le", "gt": "ge"}.get(draft.op, draft.op)
    end = draft.left if from_left else draft.right
    for new in _rewritings(setting, end, draft.right if from_left else draft.left, *sides[1:]):
        link, rest = ((end, new), (new, draft.right)) if from_left else ((new, end), (draft.left, new))
        if sides[0] == "eq":
            choices = [("eq", draft.op)]
        else:
            choices = [] if weak == "eq" else list(dict.fromkeys([(weak, draft.op), (draft.op, weak)]))
        for own, left_over in choices:
            if setting.shows(app(own, *link), [lemma.lowered]) and setting.shows(app(left_over, *rest), others):
                draft.op, (draft.left, draft.right) = left_over, rest
                is_quoted = lemma.reason.terms == (lemma.formula,) and {*link} == {*sides[1:]}
                reason = ASSUMED if is_quoted else lemma.reason
                if from_left:
                    draft.before.append(ChainLink(own, new, reason))
                else:
                    draft.after.insert(0, ChainLink(own, end, reason))
                return True
    return False


def _rewritings(setting: Backdrop, term: Term, aim: Term, small: Term, large: Term) -> Iterator[Term]:
    notation, tried = setting.notation, 0
    gap, parts = notation.gap(small, large), list(outer_terms(term))
    stated = [
        (part, new)
        for old, new in ((small, large), (large, small))
        for part in parts
        if notation.key(part) == notation.key(old)
    ]
    for part, new in stated:
        plainly = substitute(term, {part: new})
        tidied = plainly if part is term else notation.tidy(plainly)
        is_better = notation.length(tidied) < 0.85 * notation.length(plainly) and not is_identity(
            setting, eq(tidied, aim)
        )
        yield tidied if is_better or not new.parts else plainly
    for part in parts:
        if (c := notation.coefficient(gap, part)) is not None and tried < _MOST_TRIED and part not in dict(stated):
            tried += 1
            bound = notation.shortest(-expanded(gap - c * notation.expansion(part)) / c)
            if notation.key(bound) != notation.key(part):
                yield notation.tidy(substitute(term, {part: bound}))
