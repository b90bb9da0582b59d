"""Goals about a few real numbers."""
