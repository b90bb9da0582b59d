"""Records the proofs and witnesses of `proofs/` that ship in the wheel: `python -m verify.recorder [--jobs N]`.

What still replays is kept word for word, so only new and changed claims cost a search, and only their files change.
"""

from __future__ import annotations

import gzip
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from verify import shipped
from verify.checker import check
from verify.checker.options import Options
from verify.language.claims import Claim
from verify.loading import load
from verify.runner.pool import Pool
from verify.store.folders import SHIPPED, Entry, Store, as_json, unpacked, using

_MOST_RUNS = 3


@dataclass(frozen=True)
class Recording(Store):
    """One run of a claim, served by what is shipped and by its `earlier` runs."""

    earlier: dict[str, Entry] = field(default_factory=dict)
    used: dict[str, Entry] = field(default_factory=dict)
    found: dict[str, Entry] = field(default_factory=dict)  # by searching

    def shipped(self, key: str) -> Iterator[Entry]:
        yield from super().shipped(key)
        if key in self.earlier:
            yield self.earlier[key]

    def keep(self, key: str, entry: Entry) -> None:
        self.found[key] = entry

    def offer(self, key: str, entry: Entry) -> None:
        self.found[key] = entry

    def note_use(self, key: str, entry: Entry) -> None:
        self.used[key] = entry


def run(claim: Claim, earlier: dict[str, Entry] | None = None) -> tuple[Recording, bool]:
    """With whether the claim passed."""
    recording = Recording(None, None, earlier or {})
    with using(recording):
        return recording, check(claim, Options()).passed


def entries_of(claim: Claim) -> tuple[dict[str, Entry], str]:
    """Those that serve a run which needs no others, and any trouble."""
    known: dict[str, Entry] = {}
    for _ in range(_MOST_RUNS):
        recording, passed = run(claim, known)
        if not passed:  # its empty searches must not stand in for those of a better version
            return {}, "it does not pass"
        if not recording.found:
            return recording.used, ""
        known = known | recording.found
    return recording.used, "a proof or a witness of it does not replay"


def shipped_claims() -> list[Claim]:
    loaded = load([shipped.folder()])
    if loaded.errors:
        raise loaded.errors[0]
    return loaded.claims


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="workers (default: one for each core)")
    jobs, claims = parser.parse_args().jobs, shipped_claims()
    lines: dict[str, tuple[Path, str]] = {}  # by key
    troubles = 0
    with Pool(jobs) as pool:
        calls = [pool.submit("verify.recorder:entries_of", (claim,), Options().seconds) for claim in claims]
        for claim, call in zip(claims, calls):
            entries, trouble = call.result().value or ({}, call.result().failure)
            if trouble:
                troubles += 1
                print(f"{claim.place.file}:{claim.place.line}: {claim.name}: {trouble}", file=sys.stderr)
            for key, entry in entries.items():
                lines.setdefault(key, (_file_for(claim), as_json([key, claim.name, entry]) + "\n"))
    _write(list(lines.values()))
    print(f"{len(lines):,} entries for {len(claims):,} claims, in {SHIPPED}")
    return 1 if troubles else 0


def _file_for(claim: Claim) -> Path:
    source = Path(claim.place.file).relative_to(shipped.folder().resolve())
    return SHIPPED / ("-".join(source.with_suffix("").parts) + ".jsonl.gz")


def _write(lines: list[tuple[Path, str]]) -> None:
    SHIPPED.mkdir(exist_ok=True)
    files = {file for file, _ in lines}
    for file in files:
        text = "".join(line for own, line in lines if own == file)
        if text != unpacked(file):  # another zlib may pack the same text in other bytes
            file.write_bytes(gzip.compress(text.encode("ascii"), mtime=0))
    for file in set(SHIPPED.iterdir()) - files:
        file.unlink()


if __name__ == "__main__":
    sys.exit(main())
