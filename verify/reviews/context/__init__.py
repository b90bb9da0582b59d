"""The context that a reader of a paper has at each display. It knows tokens, and no terms."""

from verify.reviews.context.gathering import settings

__all__ = ["settings"]
