"""Has a pool examine a paper's links. No link rests on a suspect, however many workers run ahead."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice, pairwise

from verify.language.logic import comparison
from verify.language.terms import App
from verify.paths import shown
from verify.reviews.findings import Finding
from verify.reviews.links.link import Fact, Link, Reading
from verify.runner.pool import Pool
from verify.runner.worker import Outcome

EXAMINE = "verify.reviews.remembered:examine"
LINK_SECONDS = 40.0  # a backstop: the counted work of a link takes a few
_AHEAD = 12  # links for each worker, beyond the first that is not finished


def findings_on(links: Sequence[Link], pool: Pool, on_finished: Callable[[], object] = lambda: None) -> list[Finding]:
    chains: dict[int, list[Link]] = defaultdict(list)
    for link in links:
        chains[link.chain].append(link)
    doubted: set[int] = set()

    def start(link: Link) -> tuple[Link, Future[Outcome] | None]:
        link = _without(link, doubted)
        return link, _submit(link, (other.number for other in chains[link.chain]), pool) if link.readings else None

    findings, waiting = [], iter(links)
    running = deque(map(start, islice(waiting, _AHEAD * pool.size)))
    while running:
        link, call = running.popleft()
        if _without(link, doubted) != link:
            link, call = start(link)
        findings.append(finding := _finding(link, call))
        if finding.is_doubted:
            doubted.add(link.number)
        running.extend(map(start, islice(waiting, 1)))
        on_finished()
    for chain in chains.values():
        suspects = [link.number for link in chain if findings[link.number].status == "suspect"]
        if suspects and (ends := _ends([_without(link, doubted) for link in chain], doubted)):
            status = _finding(ends, _submit(ends, (), pool)).status
            for number in suspects:
                holds = {"proved": True, "conditional": True, "suspect": False}.get(status)
                findings[number] = replace(findings[number], ends_hold=holds)
    return findings


def _without(link: Link, doubted: set[int]) -> Link:
    def cleared(reading: Reading) -> Reading:
        return replace(reading, facts=tuple(fact for fact in reading.facts if fact.link not in doubted))

    return replace(link, readings=tuple(map(cleared, link.readings)))


def _heading(link: Link) -> Finding:
    return Finding(link.number, shown(link.place.file), link.place.line, link.latex)


def _submit(link: Link, own_chain: Iterable[int], pool: Pool) -> Future[Outcome]:
    return pool.submit(EXAMINE, (link, _heading(link), frozenset(own_chain), LINK_SECONDS / 2), LINK_SECONDS)


def _finding(link: Link, call: Future[Outcome] | None) -> Finding:
    if call is None and link.introduces:
        return replace(_heading(link), status="definition", remark=f"it introduces ${link.introduces}$")
    if call is None:
        return replace(_heading(link), status="unread", remark=link.unread, token=link.token)
    outcome = call.result()
    finding: Finding = outcome.value or replace(_heading(link), failure=outcome.failure)
    return replace(finding, assumptions=tuple(replace(each, file=shown(each.file)) for each in finding.assumptions))


def _ends(chain: Sequence[Link], doubted: set[int]) -> Link | None:
    """What the whole chain asserts, with its sound links as facts."""
    read = [link for link in chain if link.readings]
    readings = [link.readings[0] for link in read]
    goals = [reading.goal for reading in readings if isinstance(reading.goal, App) and comparison(reading.goal)]
    if len(goals) < max(len(read), 2) or any(a.args[1] is not b.args[0] for a, b in pairwise(goals)):
        return None
    relations = {goal.op for goal in goals} - {"eq"} or {"eq"}
    if "ne" in relations or len({op[0] for op in relations}) > 1:
        return None
    relation = max(relations)  # `lt` outranks `le`, and `gt` outranks `ge`
    sound = [link for link in read if link.number not in doubted]
    steps = [Fact(link.readings[0].goal, link.latex, link.place, "derived", link.number) for link in sound]
    ends = Reading(
        App(relation, (goals[0].args[0], goals[-1].args[1])),
        tuple(dict.fromkeys([*steps, *(fact for reading in readings for fact in reading.facts)])),
        typings=tuple(dict.fromkeys(typing for reading in readings for typing in reading.typings)),
        opaque=frozenset().union(*(reading.opaque for reading in readings)),
        loose=frozenset().union(*(reading.loose for reading in readings)),
        vectors=frozenset().union(*(reading.vectors for reading in readings)),
        laws=tuple(dict.fromkeys(law for reading in readings for law in reading.laws)),
    )
    return replace(read[0], readings=(ends,))
