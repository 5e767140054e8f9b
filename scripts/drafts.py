"""Labels with no teacher: a small pipeline's mentions and parses, and the best names at hand."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from scripts import silver
from scripts.models import read_sources, syntax_labels
from scripts.naming import Name
from scripts.parallel import map_forked
from scripts.references import KEY, gold_names
from scripts.side_tasks import SyntaxHeads
from scripts.sources import GOLD_SOURCES, NAME_LABELS, NAMES_KEY
from spacy_nested.annotations import Mention, get_mentions, get_near_misses
from spacy_nested.training.readers.corpus import unannotated


def write_drafts(sources_path: Path, output: Path, small: Language) -> None:
    sources = read_sources(sources_path, small.vocab, GOLD_SOURCES)
    syntax = SyntaxHeads(1, *syntax_labels(sources["gum"]))
    for source, docs in sources.items():

        def work(at: int, source: str = source) -> silver.Tables:
            gold = sources[source][at]
            doc = small(unannotated(gold))
            return draft_tables(source, gold, doc) | {"syntax": syntax.prepare(doc)}

        silver.write_silver(output / f"{source}.npz.xz", docs, map_forked(work, len(docs)))


def draft_tables(source: str, gold: Doc, predicted: Doc) -> silver.Tables:
    found, near_misses = get_mentions(predicted, KEY), get_near_misses(predicted, KEY)
    if NAMES_KEY in gold.spans:
        starts = {token for each in found if each.name for token in range(*each.name)}
        names = [name for name in gold_names(gold) if _is_ours(source, name, predicted, starts)]
    else:
        names = _names_of(predicted, get_mentions(gold, KEY) if source == "gum" else found)
    whole = (list(map(_completed, mentions)) for mentions in (found, near_misses))
    return silver.encode_mentions(*whole) | silver.encode_names(names)


def _is_ours(source: str, name: Name, predicted: Doc, named_tokens: set[int]) -> bool:
    """Flat corpora also mark adjectives such as "French", which are no names here."""
    start, end, label = name
    tag = predicted[end - 1].tag_
    if label in ("person", "organization") or (
        label == "place" and (source, tag) != ("docred", "JJ")
    ):
        return True
    return tag in ("NNP", "CD") and start in named_tokens


def _names_of(doc: Doc, mentions: list[Mention]) -> list[Name]:
    spans = [Span(doc, *m.name, m.label) for m in mentions if m.name and m.label != "time"]
    return [
        (span.start, span.end, span.label_ if span.label_ in NAME_LABELS else "other")
        for span in filter_spans(spans)
    ]


def _completed(mention: Mention) -> Mention:
    return mention._replace(head=mention.head or mention[:2], kind=mention.kind or "nominal")
