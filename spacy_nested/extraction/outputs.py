"""What `extract` can write. A worker encodes each document, and the parent writes them out."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from spacy.tokens import Doc, DocBin

from spacy_nested.formats import doc_to_json
from spacy_nested.formats.docs import set_fields
from spacy_nested.formats.files import BOM, atomic_output
from spacy_nested.formats.texts.stream import InputText
from spacy_nested.render.report import ReportDocument, encode_document, write_report
from spacy_nested.render.tables import COLUMNS, Table, format_rows, make_rows
from spacy_nested.render.terminal import draw_tree


@dataclass(frozen=True)
class Output:
    """`max_characters` limits the input of an output that is held in memory until the end."""

    key: str
    max_characters: ClassVar[int | None] = None

    def encode(self, text: InputText, doc: Doc) -> Any:
        raise NotImplementedError

    def write(self, encoded: Iterable[Any], path: Path) -> None:
        """Write the whole file, or leave `path` as it was."""
        raise NotImplementedError


class TextOutput(Output):
    """An output that is written as it comes, and so can also be printed."""

    file_prefix: ClassVar[str] = ""

    def chunks(self, encoded: Iterable[str]) -> Iterator[str]:
        yield from encoded

    def write(self, encoded: Iterable[str], path: Path) -> None:
        with atomic_output(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.write(self.file_prefix)
            file.writelines(self.chunks(encoded))


class TreeOutput(TextOutput):
    def encode(self, text: InputText, doc: Doc) -> str:
        return draw_tree(doc, self.key, str(text.id))


class JsonLinesOutput(TextOutput):
    def encode(self, text: InputText, doc: Doc) -> str:
        _describe(doc, text)
        record = doc_to_json(doc, self.key) | {"id": text.id}
        return json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


@dataclass(frozen=True)
class TableOutput(TextOutput):
    table: Table
    carry_fields: Sequence[str] = ()
    # Without it, Excel reads UTF-8 as a legacy encoding.
    file_prefix = BOM

    def encode(self, text: InputText, doc: Doc) -> str:
        carried = [text.fields.get(name) for name in self.carry_fields]
        return format_rows(
            (text.id, *row, *carried) for row in make_rows(doc, self.key, self.table)
        )

    def chunks(self, encoded: Iterable[str]) -> Iterator[str]:
        own = ("doc_id", *COLUMNS[self.table])
        header = format_rows([(*own, *_avoid(self.carry_fields, own))])
        # The header waits for the first document, so that bad input prints nothing.
        documents = iter(encoded)
        yield header + next(documents, "")
        yield from documents


class DocBinOutput(Output):
    max_characters = 50_000_000

    def encode(self, text: InputText, doc: Doc) -> DocBin:
        _describe(doc, text)
        return DocBin(store_user_data=True, docs=[doc])

    def write(self, encoded: Iterable[DocBin], path: Path) -> None:
        with atomic_output(path) as draft:
            merged = DocBin(store_user_data=True)
            for one in encoded:
                merged.merge(one)
            merged.to_disk(draft)


class PageOutput(Output):
    def encode(self, text: InputText, doc: Doc) -> ReportDocument:
        return encode_document(doc, self.key, str(text.id), text.fields)

    def write(self, encoded: Iterable[ReportDocument], path: Path) -> None:
        write_report(encoded, path)


# JSON allows these in a string, but `str.splitlines` and some other readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _describe(doc: Doc, text: InputText) -> None:
    doc.user_data["id"] = str(text.id)
    names = _avoid(text.fields, ("id", "text", "tokens"))
    set_fields(doc, dict(zip(names, text.fields.values(), strict=True)))


def _avoid(names: Collection[str], taken: Collection[str]) -> Iterator[str]:
    for name in names:
        free = name
        while free in taken or (free != name and free in names):
            free = f"input_{free}"
        yield free
