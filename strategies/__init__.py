"""Hypothesis strategies that build valid inputs, in exact arithmetic and without filtering."""

from strategies.chance import Law, laws, weights
from strategies.convex import PiecewiseQuadratic, convex_functions
from strategies.linear import matrices, psd_matrices, symmetric_matrices, vectors
from strategies.scalars import Smoothness, rationals, smoothness
from strategies.scales import (
    CoveredProblem,
    EstimatedCriterion,
    GeometricGrid,
    PowerCosts,
    costs,
    covered_problems,
    estimated_criteria,
    geometric_grids,
    grids,
    power_costs,
    risks,
)

__all__ = [
    "matrices",
    "psd_matrices",
    "symmetric_matrices",
    "vectors",
    "CoveredProblem",
    "EstimatedCriterion",
    "GeometricGrid",
    "Law",
    "PowerCosts",
    "Smoothness",
    "PiecewiseQuadratic",
    "convex_functions",
    "costs",
    "covered_problems",
    "estimated_criteria",
    "geometric_grids",
    "grids",
    "laws",
    "power_costs",
    "rationals",
    "risks",
    "smoothness",
    "weights",
]
