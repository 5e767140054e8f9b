"""A Doc's picture in a notebook."""

from spacy.tokens import Doc

from spacy_nested.render.boxes import doc_boxes
from spacy_nested.render.picture import draw_documents


class Picture(str):
    """A fragment of HTML that a notebook displays as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


def render(doc: Doc, *, spans_key: str = "sc") -> Picture:
    """Draw mentions and appositions. The result is a string of HTML that needs no other file."""
    return Picture(draw_documents([("", doc.text, doc_boxes(doc, spans_key))]))
