"""Unknown functions and convex sets: their laws at the points of a goal, added up to a sum of squares."""
