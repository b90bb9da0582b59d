"""Questions that are answered by checking variants of a claim, and the coverage of a grid."""
