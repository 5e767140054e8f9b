"""Pictures as a page: one file that uses no network."""

import base64
import hashlib
from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import Doc

from spacy_nested.formats import doc_id
from spacy_nested.formats.files import atomic_output
from spacy_nested.render.boxes import doc_boxes
from spacy_nested.render.picture import draw_documents, read_asset


def write_page(docs: Iterable[Doc], path: Path, key: str = "sc") -> None:
    documents = ((str(doc_id(doc) or ""), doc.text, doc_boxes(doc, key)) for doc in docs)
    write_figure(draw_documents(documents), "Mentions and appositions", path)


def write_figure(figure: str, title: str, path: Path) -> None:
    digest = base64.b64encode(hashlib.sha256(read_asset("controls.js").encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    page = (
        '<!doctype html><html><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f'<title>{title}</title></head><body class="spacy-nested-page">{figure}</body></html>\n'
    )
    with atomic_output(path) as temporary:
        # A file name that is not UTF-8 gives a document id with lone surrogates.
        temporary.write_bytes(page.encode(errors="backslashreplace"))
