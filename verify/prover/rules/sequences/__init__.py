"""Quantifiers, extrema, sums and products of any length.

`ground` turns a goal into a scalar one, about the instances that bear on it. Every other method ends there.
"""
