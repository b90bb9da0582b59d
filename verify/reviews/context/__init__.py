"""The context that a reader of a paper has at each display. It knows tokens, and no terms."""
