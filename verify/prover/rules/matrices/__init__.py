"""Matrices. To the kernel a product is a sum over indices, so `dot(x, A @ y)` and `trace(A @ B)` are networks.

`reduction` gives networks one form, modulo the equations at hand. `identities` proves equations between arrays with
it, and `forms` inequalities, from the quadratic forms that are known to be nonnegative.
"""
