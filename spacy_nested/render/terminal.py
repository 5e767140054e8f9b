"""Mentions and appositions as plain text."""

import re

# Control characters, line separators, the marks that reorder text, and lone surrogates.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with an escape such as `\\x1b` for whatever could steer a terminal."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
