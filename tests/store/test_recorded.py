"""The proofs that ship are current."""

from verify import recorder
from verify.store.folders import shipped_lines


def test_every_shipped_claim_passes_on_what_is_recorded_and_nothing_else_is_recorded():
    used, stale = set(), []
    for claim in recorder.shipped_claims():
        recording, passed = recorder.run(claim)
        used |= recording.used.keys()
        if recording.found or not passed:
            stale.append(claim.name)
    assert (stale, shipped_lines().keys() - used) == ([], set()), "run `make record`"
