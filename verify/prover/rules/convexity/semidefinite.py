"""Whether nonnegative multiples of some constraints leave a goal semidefinite, in floating point. It only proposes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.budget import spend

Array = Any
TOLERANCE = 2e-7  # of the least eigenvalue
LARGEST = 2e3  # multiplier, without which a program may be feasible only in the limit
_SOLVE_TICKS = 1200


@dataclass(frozen=True)
class Program:
    """Column 0 is the goal, and the others are the constraints. `goal - sum(multiplier*constraint)` is what is left."""

    linear: Array  # rows that must vanish in what is left
    blocks: Sequence[Array]  # symmetric matrices, by row, row and column, that must be semidefinite
    signed: Array  # which multipliers must be nonnegative

    def multipliers(self, kept: Sequence[int], equations: Sequence[Array] = (), costs: Array = None) -> Array | None:
        """Those of the `kept` constraints, or None. With `costs` they are cheap, and so mostly 0."""
        import clarabel
        from scipy import sparse

        count, columns = len(kept), [1 + k for k in kept]
        signs = np.eye(count + 1)[[*(place for place, k in enumerate(kept) if self.signed[k]), count]]
        linear = np.vstack([self.linear, *equations])
        linear = linear[np.abs(linear[:, [0, *columns]]).max(axis=1, initial=0) > 0]
        rows = [np.hstack([linear[:, columns], np.zeros((len(linear), 1))]), -signs, np.eye(count + 1)]
        limits = [*[LARGEST] * count, 1 if costs is None else TOLERANCE / 2]
        bounds = [linear[:, 0], np.zeros(len(signs)), np.array(limits)]
        cones = [clarabel.ZeroConeT(len(linear)), clarabel.NonnegativeConeT(len(signs) + count + 1)]
        for whole in self.blocks:
            used = np.abs(whole[:, :, [0, *columns]]).max(axis=(1, 2)) > 0
            if size := int(used.sum()):
                late, early = np.tril_indices(size)
                packed = whole[used][:, used][late, early] * np.where(late == early, 1, np.sqrt(2))[:, None]
                rows.append(np.hstack([packed[:, columns], -1.0 * (late == early)[:, None]]))
                bounds.append(packed[:, 0])
                cones.append(clarabel.PSDTriangleConeT(size))
        objective = np.append(np.zeros(count), 1) if costs is None else np.append(costs * self.signed[kept], 0)
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
        matrix = np.vstack(rows)
        spend(_SOLVE_TICKS + matrix.size // 2)
        if not np.isfinite(matrix).all():
            return None
        quadratic = sparse.csc_matrix((count + 1, count + 1))
        solver = clarabel.DefaultSolver(
            quadratic, objective, sparse.csc_matrix(matrix), np.concatenate(bounds), cones, settings
        )
        solution = solver.solve()
        found = np.array(solution.x)
        is_met = "Infeasible" not in str(solution.status) and solution.r_prim < 1e-5 and found[-1] < TOLERANCE
        return found[:-1] if is_met else None


def support(programs: Sequence[Program], costs: Array) -> list[int] | None:
    """Few constraints that serve in each of the programs."""
    everything = list(range(len(costs)))
    sizes = np.zeros(len(costs))

    def serve(kept: Sequence[int]) -> bool:
        return all(program.multipliers(kept) is not None for program in programs)

    for program in programs:
        if sizes.any() and program.multipliers(np.flatnonzero(sizes).tolist()) is not None:
            continue
        if (loose := program.multipliers(everything)) is None:
            return None
        found = program.multipliers(everything, costs=np.where(sizes > 0, costs / 4, costs))
        found = np.abs(loose if found is None else found)
        for least in (1e-3, 1e-6, 0):
            large = np.where(found > least * found.max(initial=0), found, 0)
            if not least or program.multipliers(np.flatnonzero(large).tolist()) is not None:
                break
        sizes = np.maximum(sizes, large)
    kept: list[int] = np.flatnonzero(sizes).tolist()
    for k in sorted(kept, key=lambda k: sizes[k] / costs[k]):
        if serve(fewer := [other for other in kept if other != k]):
            kept = fewer
    return kept
