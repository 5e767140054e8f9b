from collections.abc import Iterator
from pathlib import Path
import spacy
from spacy_nested.annotations import register_extensions
from spacy_nested.formats import conllu, docbin, genia, jsonl, litbank
from spacy_nested.formats.docs import make_doc
from spacy_nested.formats.tally import Tally
def read_docs(path, *, format=None, lang="en", encoding="utf-8", spans_key="sc", tally=None):
    register_extensions()
    path, nlp, tally = Path(path), spacy.blank(lang), tally or Tally()
    readers = {".conllu": conllu, ".jsonl": jsonl, ".xml": genia}
    for file in sorted(path.rglob("*.*")) if path.is_dir() else [path]:
        if file.suffix == ".spacy":
            yield from docbin.read(file, nlp.vocab)
        else:
            for record in readers[file.suffix].read(file, encoding, tally):
                yield make_doc(record, nlp, spans_key, tally)
