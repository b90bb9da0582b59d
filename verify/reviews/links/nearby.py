"""Words near a formula, which show what an ambiguous sign is likely to mean."""

from __future__ import annotations

import re

from verify.language.source import Span


def mentions(span: Span, words: re.Pattern[str], reach: int) -> bool:
    """Whether its file has these within so many characters before it, or a quarter as many after."""
    return bool(words.search(span.source.text, max(span.start - reach, 0), span.end + reach // 4))
