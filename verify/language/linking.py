"""The claims of one file, and how they reach one another through `from`, `by` and `use`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lemmacheck.files import SUFFIXES
from verify import shipped
from verify.language import limits
from verify.language.claims import Claim, Document
from verify.language.drafts import INHERITED, Draft, own_lines, with_marked_formula
from verify.language.embedding import is_paper, load, source_of
from verify.language.errors import quoted, suggestion
from verify.language.layout import STANDING, Line, outline
from verify.language.source import Node, Source
from verify.language.standing import with_standing
from verify.language.tex.roots import Roots


def _source(text: str, file: str, roots: Roots | None) -> Source:
    if not is_paper(file):
        return source_of(text, file)
    from verify.language.tex.marks import marked_source

    return marked_source(text, file, roots or Roots())


class ClaimFile:
    """A claim is put together when it is first needed, so a used file costs little more than what is cited from it."""

    def __init__(self, text: str, file: str, users: tuple[ClaimFile, ...] = (), roots: Roots | None = None) -> None:
        self.source = _source(text, file, roots)
        self._chain = (*users, self)  # each file uses the next
        self._opened: dict[str, ClaimFile] = users[0]._opened if users else {}
        self._headings: dict[str, Line] = {}
        self._used: list[ClaimFile] = []
        self._drafts: dict[str, Draft] = {}
        self._claims: dict[str, Claim] = {}
        self._waiting: dict[str, Iterator[Node]] = {}  # each claim cites the next, and has these citations to go
        self._standing: list[Line] = []
        for line in outline(self.source):
            name = line.node.parts[0]
            if line.node.kind in STANDING:
                self._standing.append(line)
            elif line.node.kind == "use":
                self._used.append(self._use(name))
            elif (first := self._headings.setdefault(name.value, line)) is not line:
                message = f"the name `{name.value}` is repeated: line {first.node.span.place.line} already has it"
                raise name.error(message, "Rename one of the two claims.")

    def document(self) -> Document:
        claims = []
        for name, heading in self._headings.items():
            try:
                claims.append(self._claim(name))
            except RecursionError:
                message = "the definitions of this claim, or the claims that it extends, are nested too deeply"
                raise heading.node.error(message, "Put each before those that use it.") from None
        if claims:  # those of the file go with its first claim
            warnings = [(claims[0].place, text) for text in getattr(self.source, "warnings", ())]
            claims[0] = replace(claims[0], warnings=(*claims[0].warnings, *warnings))
        return Document(self.source.file, tuple(claims), self.source.text)

    def with_proof(self, name: str, block: Line) -> Claim:
        """The named claim, with this block for its proof."""
        from verify.language.assembly import assemble

        draft = self._draft(name, ())
        lines = (line for line in draft.lines if line.node.kind != "proof")
        return assemble(Draft(draft.heading, (*lines, block)), self._find_claim)

    def has(self, name: str) -> bool:
        return name in self._headings

    def _use(self, node: Node) -> ClaimFile:
        file = os.path.realpath(self._locate(node))
        files = [user.source.file for user in self._chain]
        if file in files:
            cycle = " uses ".join(Path(name).name for name in [*files[files.index(file) :], file])
            raise node.error(f"these files form a cycle: {cycle}", "Move what they share into a third file.")
        if len(files) > limits.USE_DEPTH:
            raise node.error(f"more than {limits.USE_DEPTH} files each use the next")
        if file not in self._opened:
            self._opened[file] = ClaimFile(load(Path(file)), file, self._chain)
        return self._opened[file]

    def _locate(self, node: Node) -> Path:
        name, library = node.value, shipped.folder() / "library"
        if not name.replace("-", "_").isidentifier():
            path = Path(self.source.file).parent / name
            if not os.path.isfile(path):
                raise node.error(f"there is no file {quoted(name)}", "A path starts from the folder of this file.")
            if not name.lower().endswith(SUFFIXES):
                raise node.error(f"{quoted(name)} is not a file of claims", f"Those end in {', '.join(SUFFIXES)}.")
            return path
        known = sorted(path.stem for path in library.glob("*.md"))
        if name not in known:
            remedy = f"It has: {', '.join(known)}. For a file of your own, give its ending too."
            raise node.error(f"the library has no file {quoted(name)}", suggestion(name, known, remedy))
        return library / f"{name}.md"

    def _home(self, node: Node, others: set[str]) -> ClaimFile:
        """The file that holds the named claim."""
        name = node.value
        if name in self._headings:
            return self
        homes = list(dict.fromkeys(used for used in self._used if name in used._headings))
        if len(homes) > 1:
            files = " and ".join(Path(home.source.file).name for home in homes)
            raise node.error(f"the name `{name}` is repeated: {files} both have it", "Rename one of the two claims.")
        if not homes:
            known = others.union(self._headings, *(used._headings for used in self._used))
            remedy = suggestion(name, known, "For a claim of another file, add a line `use PATH`.")
            raise node.error(f"there is no claim, fact or earlier label named `{name}`", remedy)
        return homes[0]

    def _claim(self, name: str) -> Claim:
        """What a claim cites is put together before it, without recursion, since a chain of lemmas can be long."""
        from verify.language.assembly import assemble  # a syntax error is reported without waiting for it

        waiting, start = self._waiting, len(self._waiting)
        if name not in self._claims:
            waiting[name] = self._cited_here(name)
        while len(waiting) > start:
            current = next(reversed(waiting))
            if cited := next(waiting[current], None):
                self._refuse_cycle(cited)
                waiting[cited.value] = self._cited_here(cited.value)
            else:
                self._claims[current] = assemble(self._draft(current, ()), self._find_claim)
                del waiting[current]
        return self._claims[name]

    def _cited_here(self, name: str) -> Iterator[Node]:
        """The names after `by` that are surely claims of this file, each if it is still to be put together."""
        nodes = [inner.node for line in self._draft(name, ()).lines for inner in line.flattened()]
        labels = {label.value for node in nodes for label in node.inside("label")}
        for cited in (citation.parts[0] for node in nodes for citation in node.inside("by")):
            if cited.value in self._headings and cited.value not in labels and cited.value not in self._claims:
                yield cited

    def _find_claim(self, node: Node, labels: set[str]) -> Claim:
        home = self._home(node, labels)
        home._refuse_cycle(node)
        return home._claim(node.value)

    def _refuse_cycle(self, node: Node) -> None:
        if node.value in self._waiting:
            chain = list(self._waiting)
            first, *rest = *chain[chain.index(node.value) :], node.value
            circle = f"{first} is proved by {', which is proved by '.join(rest)}"
            raise node.error(f"{circle}: this cycle is circular reasoning", "Prove one of them without the other.")

    def _draft(self, name: str, heirs: tuple[str, ...]) -> Draft:
        if name not in self._drafts:
            heading = self._headings[name]
            own, parent = own_lines(heading), heading.node.find("parent")
            inherited = self._inherited(parent, (*heirs, name)) if parent else []
            if is_paper(self.source.file):
                own = with_marked_formula(heading, own, inherited)
            if any(line.node.kind == "show" for line in own):
                inherited = [line for line in inherited if line.node.kind != "show"]
            earlier = [line for line in self._standing if line.node.span.start < heading.node.span.start]
            dropped = self._dropped(heading)
            earlier = [line for line in earlier if dropped.isdisjoint(each.value for each in line.node.inside("label"))]
            self._drafts[name] = Draft(heading, tuple(with_standing(earlier, [*inherited, *own])))
        return self._drafts[name]

    def _dropped(self, heading: Line | None) -> set[str]:
        """The labels after `without`, here and in the claims of this file that it extends."""
        if not (parent := heading and heading.node.find("parent")):
            return set()
        own = {label.value for label in parent.inside("names")}
        return own | self._dropped(self._headings.get(parent.parts[0].value))

    def _inherited(self, parent: Node, heirs: tuple[str, ...]) -> list[Line]:
        other = parent.parts[0]
        home = self._home(other, set())
        if home is self and other.value in heirs:
            cycle = " from ".join([*heirs[heirs.index(other.value) :], other.value])
            raise other.error(f"these claims form a cycle: {cycle}", "Write one of them out.")
        lines = home._draft(other.value, heirs if home is self else ()).lines
        labelled = {label.value: line for line in lines for label in line.node.inside("label")}
        for label in parent.inside("names"):
            if label.value not in labelled:
                remedy = suggestion(label.value, labelled, "Label it there, as in `assume sign: x >= 0`.")
                raise label.error(f"`{other.value}` has no hypothesis labelled {label.quoted}", remedy)
        dropped = {id(labelled[label.value]) for label in parent.inside("names")}
        return [line for line in lines if line.node.kind in INHERITED and id(line) not in dropped]
