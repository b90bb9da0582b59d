"""A grid's coverage as the API returns it. It stands apart because it loads the exact evaluator."""

from verify.audits.grid import GridCoverage
from verify.output.grids import grid_lines
from verify.output.text import plain


class ShownCoverage(GridCoverage):
    """It prints as the command does, so that a million rows do not flood a notebook."""

    def __repr__(self) -> str:
        return plain(grid_lines(self))
