"""One document as the report stores it: three blocks of JSON, which browser/data.js reads.

The summary is read when the report opens, the content when the document is searched or quoted,
and the pictures when one is shown.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from spacy_nested.annotations import Bounds, get_appositions, get_head, get_parts, has_entities
from spacy_nested.index.summaries import (
    DocumentSummary,
    EntitySummary,
    name_organization,
    one_line,
    summarize,
)
from spacy_nested.render.boxes import doc_boxes
from spacy_nested.render.report.chains import Chain, find_chains
from spacy_nested.render.report.pages import draw_pages, find_page_edges, find_sentence_starts

MAX_TITLE_CHARACTERS = 120
TITLE_FIELDS, DATE_FIELDS = ("title", "headline"), ("date", "published")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

Json = dict[str, Any]


class ReportDocument(NamedTuple):
    """Plain values that a worker can send. `for_index` is a `DocumentSummary` as JSON."""

    summary: Json
    for_index: str
    blocks: str


def encode_document(
    doc: Doc, key: str, doc_id: str, fields: Mapping[str, Any] | None = None
) -> ReportDocument:
    """`fields` are those of the input's record, and may give a title and a date."""
    text = doc.text
    chains = find_chains(doc, key)
    named = [chain for chain in chains if chain.name]
    encoder = ChainEncoder(doc, text, named)
    sentence_starts = find_sentence_starts(doc)
    edges = find_page_edges(text, sentence_starts)
    summary = {
        "id": doc_id,
        "title": _find_field(fields or {}, TITLE_FIELDS),
        "date": _find_field(fields or {}, DATE_FIELDS),
        "opening": _first_line(text),
        "has_coreference": has_entities(doc),
        "named": list(map(encoder.summarize, named)),
    }
    content = {
        "text": text,
        "sentence_starts": list(map(encoder.offset, sentence_starts)),
        "page_edges": list(map(encoder.offset, edges)),
        "chains": list(map(encoder.locate, chains)),
    }
    pictures = list(draw_pages(text, doc_boxes(doc, key), edges))
    blocks = json_block("content", content) + json_block("pictures", pictures)
    return ReportDocument(summary, _summarize_for_index(doc, named).to_json(), blocks)


def json_block(name: str, value: Any) -> str:
    # With no "<", nothing in it can end the element.
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-holds="{name}">{data}</script>\n'


class ChainEncoder:
    """Chains as JSON, with offsets that count UTF-16 units as JavaScript does."""

    def __init__(self, doc: Doc, text: str, named: list[Chain]):
        self._astral = [match.start() for match in _ASTRAL.finditer(text)]
        self._chain_at: dict[Bounds, int] = {
            (span.start, span.end): number
            for number, chain in enumerate(named)
            for span in (*chain.entity.mentions, *(name.span for name in chain.names if name))
        }
        self._posts = {
            (attr.start, attr.end): post
            for each in get_appositions(doc)
            for attr, *post in zip(each.attrs, each.roles, each.organizations, strict=True)
        }

    def offset(self, characters: int) -> int:
        return characters + bisect_left(self._astral, characters)

    def bounds(self, span: Span) -> list[int]:
        return [self.offset(span.start_char), self.offset(span.end_char)]

    def locate(self, chain: Chain) -> Json:
        """Each mention's anchor, which is what the reader clicks, and then its parts."""
        mentions = []
        for mention, name in zip(chain.entity.mentions, chain.names, strict=True):
            anchor = name.span if name else get_head(mention) or mention
            mentions.append(list(map(self.bounds, (anchor, *get_parts(mention)))))
        return {"label": chain.label, "mentions": mentions}

    def summarize(self, chain: Chain) -> Json:
        """The first use of each name, and every description."""
        first_uses: dict[str, Span] = {}
        for name in filter(None, chain.names):
            first_uses.setdefault(*name)
        return {
            "mentions": len(chain.names),
            "names": [{"text": text, "at": self.bounds(span)} for text, span in first_uses.items()],
            "descriptions": list(map(self._describe, chain.entity.descriptions)),
        }

    def _describe(self, span: Span) -> Json:
        claim: Json = {"text": one_line(span.text), "at": self.bounds(span), "kind": span.label_}
        role, organization = self._posts.get((span.start, span.end), (None, None))
        if role is not None:
            claim["role"] = one_line(role.text)
        if organization is not None:
            claim["organization"] = name_organization(organization)
            claim["organization_chain"] = self._chain_at.get((organization.start, organization.end))
        return claim


def _summarize_for_index(doc: Doc, named: list[Chain]) -> DocumentSummary:
    """The index joins by names alone. Those of terms are the report's own, so it lists them."""
    entities = []
    for _, name, label, names in named:
        aliases = list(dict.fromkeys(each.text for each in names if each and each.text != name))
        entities.append(EntitySummary(name, label, aliases, [], [], [], [], 0, None))
    return summarize(doc, entities=[])._replace(entities=entities)


def _find_field(fields: Mapping[str, Any], names: tuple[str, ...]) -> str:
    values = (value for name, value in fields.items() if name.lower() in names and value)
    return _first_line(str(next(values, "")))


def _first_line(text: str) -> str:
    line = "".join(text.lstrip()[: MAX_TITLE_CHARACTERS + 1].splitlines()[:1]).strip()
    return line if len(line) <= MAX_TITLE_CHARACTERS else line[:-1].rsplit(" ", 1)[0] + "…"
