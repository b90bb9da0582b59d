"""Exercises, and whether the steps of a submitted proof carry it."""
