"""Wording that keeps somebody out of the body that is named beside them."""

import re

from spacy.tokens import Span

from spacy_nested.english.name_words import words

# These people hold no post in whatever is named beside them.
OUTSIDERS = words("client critic customer enemy fan foe opponent rival supporter victim")
OUTSIDERS |= words("aunt brother cousin daughter father friend husband mother nephew niece sister")
OUTSIDERS |= words("son uncle widow wife")
_STANCE = re.compile(r"\b(?:anti|pro|non)[-‐‑–]$", re.IGNORECASE)
_SUPPORT = re.compile(r"[-‐‑–](?:backed|funded|linked|supported|trained)\b", re.IGNORECASE)


def is_outside_body(name: Span) -> bool:
    """An "anti-Vexa commander" is none of Vexa's, and neither is a "Vexa-backed" one."""
    before = name.doc[max(name.start - 2, 0) : name.start + 1].text.removesuffix(name[0].text)
    after = name.doc[name.end - 1 : name.end + 2].text.removeprefix(name[-1].text)
    return bool(_STANCE.search(before) or _SUPPORT.match(after))
