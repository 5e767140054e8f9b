"""Any format, from a file or a folder, as Docs."""

from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_nested.annotations import register_extensions
from spacy_nested.errors import InputError
from spacy_nested.formats import docbin, jsonl
from spacy_nested.formats.corpora import ace, bio, conllu, genia, litbank, ontonotes, token_spans
from spacy_nested.formats.detection import find_files
from spacy_nested.formats.docs import make_doc
from spacy_nested.formats.standoff import Standoff
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tools import brat, doccano, label_studio

READERS: dict[str, Callable[[Path, str, Tally], Iterator[Standoff]]] = {
    "jsonl": jsonl.read,
    "brat": brat.read,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "bio": bio.read,
    "token-spans": token_spans.read,
    "conllu": conllu.read,
    "genia": genia.read,
    "litbank": litbank.read,
    "ace": ace.read,
    "ontonotes": ontonotes.read,
}
# These cannot say that a document has no appositions, only that it has some.
_RELATION_FORMATS = ("brat", "label-studio", "doccano")


def read_docs(
    path: Path | str,
    *,
    format: str | None = None,
    lang: str = "en",
    encoding: str = "utf-8",
    spans_key: str = "sc",
    tally: Tally | None = None,
) -> Iterator[Doc]:
    """Read gold annotations. `tally` collects what had to be adjusted or skipped."""
    register_extensions()
    tally = tally or Tally()
    nlp = blank_pipeline(lang)
    format, files = find_files(Path(path), format, encoding, tally)
    for _, item in read_files(files, format, nlp, encoding, tally):
        yield item if isinstance(item, Doc) else make_doc(item, nlp, spans_key, tally)


def read_files(
    files: list[Path], format: str, nlp: Language, encoding: str, tally: Tally
) -> Iterator[tuple[Path, Standoff | Doc]]:
    if format == "spacy":
        return ((file, doc) for file in files for doc in docbin.read(file, nlp.vocab))
    standoffs = ((file, one) for file in files for one in READERS[format](file, encoding, tally))
    if format not in _RELATION_FORMATS:
        return standoffs
    corpus = list(standoffs)
    if any(standoff.appositions is not None for _, standoff in corpus):
        for _, standoff in corpus:
            if standoff.appositions is None and standoff.mentions is not None:
                standoff.appositions = []
    return iter(corpus)


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except (ImportError, AttributeError) as error:
        # Japanese, Korean, Thai and Vietnamese name a library that is missing.
        known = "[E048]" not in str(error) and isinstance(error, ImportError)
        detail = str(error) if known else "use a code such as en or de, or xx for any language"
        raise InputError(f"spaCy has no tokenizer for {quote(lang)}: {detail}") from None
