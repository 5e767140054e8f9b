"""Writing the report. Each document goes to the file as it comes, and only names are kept."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from spacy_nested.english.name_words import PERSON_LABELS, words
from spacy_nested.index.joining import IndexKey, JoinedName, NameJoiner
from spacy_nested.index.summaries import DocumentSummary
from spacy_nested.render.html import read_asset, write_html
from spacy_nested.render.picture import Legend
from spacy_nested.render.report.documents import Json, ReportDocument, json_block

# People, organizations and places, in the usual schemes. The report opens on them.
MAIN_LABELS = PERSON_LABELS | words("organization organisation org place location loc gpe")
STYLES = ("picture.css", *(f"report/browser/{name}.css" for name in ("layout", "detail")))
# They share one scope, and each uses those before it.
_SCRIPT_NAMES = ("data", "elements", "directory", "profile", "reader", "navigation")
SCRIPTS = ("controls.js", *(f"report/browser/{name}.js" for name in _SCRIPT_NAMES))


def write_report(
    documents: Iterable[ReportDocument], path: Path, person_labels: Collection[str] = ()
) -> None:
    """`person_labels` are the labels that mean a person, beyond the usual ones."""
    style, script = ("".join(map(read_asset, names)) for names in (STYLES, SCRIPTS))
    body = _write_body(documents, person_labels)
    write_html(body, path, title="Who is who", style=style, script=script)


def _write_body(
    documents: Iterable[ReportDocument], person_labels: Collection[str]
) -> Iterator[str]:
    yield read_asset("report/browser/layout.html")
    joiner = NameJoiner(person_labels)
    numbers: dict[IndexKey, int] = {}
    for summary, for_index, blocks in documents:
        keys = joiner.add(DocumentSummary.from_json(for_index))
        named = [
            chain | {"key": numbers.setdefault(key, len(numbers))}
            for chain, key in zip(summary["named"], keys, strict=True)
        ]
        yield json_block("summary", summary | {"named": named}) + blocks
    # It comes last, since the last document may define an abbreviation that the first one uses.
    yield json_block("index", _encode_index(list(map(joiner.resolve, numbers)), person_labels))


def _encode_index(by_key: list[JoinedName], person_labels: Collection[str]) -> Json:
    numbers = {entity: number for number, entity in enumerate(dict.fromkeys(by_key))}
    labels = [label for label, _ in Counter(entity.label for entity in numbers).most_common()]
    legend = Legend()
    return {
        "entities": [[entity.name, entity.label] for entity in numbers],
        "entity_of_key": [numbers[entity] for entity in by_key],
        "label_styles": [[label, legend.style(label)] for label in labels],
        "main_labels": [
            label for label in labels if label.lower() in MAIN_LABELS or label in person_labels
        ],
    }
