"""Going through the steps of a written proof."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verify.language.claims import Calc, Case, Cases, Claim, For, Have, Induct, Step, Take


def each_step(steps: Iterable[Step | Case]) -> Iterator[Have | Take | Case | For | Induct]:
    """One for each line of a proof, at any depth, in the order written."""
    for step in steps:
        match step:
            case Calc(inner) | Cases(inner):
                yield from each_step(inner)
            case Take():
                yield step
            case _:
                yield step
                yield from each_step(step.steps)


def cited_claims(claim: Claim) -> list[Claim]:
    """The claims and facts that its written proof names, each once."""
    citing = (step for step in each_step(claim.proof) if isinstance(step, Have | Take | Induct))
    return list(dict.fromkeys(citation.claim for step in citing for citation in step.by or () if citation.claim))
