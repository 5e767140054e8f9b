"""The whole of `convert`: read, edit labels, split, write and count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_nested.annotations import (
    get_appositions,
    get_mentions,
    has_appositions,
    is_companion,
)
from spacy_nested.annotations.groups import Row, read_rows
from spacy_nested.errors import InputError
from spacy_nested.formats.conversion.labels import LabelEdits, matches_any
from spacy_nested.formats.conversion.splits import (
    SPLITS,
    document_name,
    parse_shares,
    read_lists,
    split_at_random,
    split_by_lists,
)
from spacy_nested.formats.corpora import genia
from spacy_nested.formats.detection import find_files
from spacy_nested.formats.docs import make_doc, make_standoff, store_mentions, token_bounds
from spacy_nested.formats.files import atomic_output, located
from spacy_nested.formats.reading import blank_pipeline, read_files
from spacy_nested.formats.standoff import CharBounds, Standoff, StandoffMention
from spacy_nested.formats.tally import Tally, quote
from spacy_nested.formats.tokens import fine_tokens
from spacy_nested.formats.user_data import doc_id
from spacy_nested.formats.writing import OUTPUT_SUFFIXES, write_docs

GENIA_SPLIT = "genia"


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """The options of the `convert` command."""

    format: str | None = None
    to: str = "spacy"
    lang: str = "en"
    encoding: str = "utf-8"
    spans_key: str = "sc"
    from_ents: bool = False
    keep_labels: Sequence[str] = ()
    drop_labels: Sequence[str] = ()
    label_map: Mapping[str, str] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    split: str | None = None
    seed: int = 0
    split_lists: Path | None = None


@dataclass(slots=True)
class Report:
    """What was written. Counters are by split, and an unsplit corpus has the split ""."""

    format: str
    tally: Tally
    outputs: dict[str, Path] = field(default_factory=dict)
    documents: Counter[str] = field(default_factory=Counter)
    mentions: Counter[str] = field(default_factory=Counter)
    apposition_pairs: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    unmatched_labels: list[str] = field(default_factory=list)
    unannotated: int = 0
    other_keys: set[str] = field(default_factory=set)
    inside_tokens: int = 0
    inside_fine_tokens: int = 0


def convert_corpus(source: Path, output: Path, options: Options) -> Report:
    """Write one file, or a folder with one for each split. On any error, write nothing."""
    if output.resolve() == source.resolve():
        raise InputError("is both the input and the output; choose another output", output)
    tally, nlp, key = Tally(), blank_pipeline(options.lang), options.spans_key
    edits = LabelEdits(options.keep_labels, options.drop_labels, options.label_map, tally)
    format, files = _find_files(source, output, options, tally)
    with located(source):
        splits = _read_splits(files, format, nlp, edits, options)
        if not any(splits.values()):
            raise InputError("holds no documents to convert")
        report = Report(format, tally, unmatched_labels=edits.unmatched())
        names = {split: split and split + OUTPUT_SUFFIXES[options.to] for split in splits}
        _check_output(output, list(names.values()), files, options.to)
        with atomic_output(output) as draft:
            for split, docs in splits.items():
                name = names[split]
                (draft / name).parent.mkdir(exist_ok=True)
                write_docs(docs, draft / name, options.to, nlp, key, tally)
                report.outputs[split] = output / name
                for doc in docs:
                    _count(report, split, doc, nlp, key)
    return report


def _check_output(output: Path, names: list[str], inputs: list[Path], to: str) -> None:
    """A folder is merged into one that exists, which must not lose work or mix two runs."""
    if to == "brat" and (found := next(output.rglob("*.ann"), None)):
        cause = f"holds brat annotations already, such as {found.name}; name a new folder"
        raise InputError(cause, output)
    if not any(names):
        return
    for path in (output / (split + end) for split in SPLITS for end in OUTPUT_SUFFIXES.values()):
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError("is an input, and the name of a split; choose another output", path)
        if path.exists() and path.name not in names:
            cause = "is a split that this run would not replace; delete it, or name a new folder"
            raise InputError(cause, path)


def _find_files(
    source: Path, output: Path, options: Options, tally: Tally
) -> tuple[str, list[Path]]:
    # An earlier run's output, or the lists, may lie in the input folder.
    inside = [
        path.resolve()
        for path in (output, options.split_lists)
        if path and source.resolve() in path.resolve().parents
    ]

    def wanted(file: Path) -> bool:
        names = (file.relative_to(source).as_posix(), document_name(file.name))
        if matches_any(names, options.exclude):
            tally.skip("files", "excluded", str(file))
            return False
        return not any(file.resolve().is_relative_to(path) for path in inside)

    return find_files(source, options.format, options.encoding, tally, wanted)


def _read_splits(
    files: list[Path], format: str, nlp: Language, edits: LabelEdits, options: Options
) -> dict[str, list[Doc]]:
    tally, key = edits.tally, options.spans_key
    if options.split == GENIA_SPLIT:
        if format != "genia" or len(files) > 1:
            raise InputError(f"--split {GENIA_SPLIT} takes one file in the genia format")
        return {
            split: [
                doc for _, doc in _docs(((files[0], r) for r in standoffs), nlp, edits, options)
            ]
            for split, standoffs in genia.read_splits(files[0], options.encoding, tally).items()
        }
    found = _docs(read_files(files, format, nlp, options.encoding, tally), nlp, edits, options)
    if options.split_lists:
        split_of = read_lists(options.split_lists, options.encoding)
        return split_by_lists(list(found), split_of, key, tally)
    docs = [doc for _, doc in found]
    if options.split:
        return split_at_random(docs, parse_shares(options.split), options.seed, key, tally)
    return {"": docs}


def _docs(
    items: Iterable[tuple[Path, Standoff | Doc]], nlp: Language, edits: LabelEdits, options: Options
) -> Iterator[tuple[Path, Doc]]:
    key = options.spans_key
    for file, item in items:
        name = doc_id(item) if isinstance(item, Doc) else item.id
        if name and matches_any([name], options.exclude):
            edits.tally.skip("documents", "excluded", quote(name))
            mentions = get_mentions(item, key) if isinstance(item, Doc) else item.mentions
            if mentions:
                edits.tally.skip(
                    "mentions", "their document is excluded", quote(name), len(mentions)
                )
        elif isinstance(item, Doc):
            if options.from_ents and item.has_annotation("ENT_IOB"):
                _add_ents(item, key)
            edits.on_doc(item, key)
            yield file, item
        else:
            # Before the Doc is made, so that a dropped span splits no token.
            edits.on_standoff(item)
            yield file, make_doc(item, nlp, key, edits.tally)


def _add_ents(doc: Doc, key: str) -> None:
    standoff = make_standoff(doc, key, names=False)
    ents = [StandoffMention(e.start_char, e.end_char, e.label_, kb_id=e.kb_id_) for e in doc.ents]
    standoff.mentions = list({m.identity: m for m in (*ents, *(standoff.mentions or ()))}.values())
    store_mentions(doc, standoff, key)


def _count(report: Report, split: str, doc: Doc, nlp: Language, key: str) -> None:
    mentions = read_rows(doc.spans[key]) if key in doc.spans else []
    report.documents[split] += 1
    report.mentions[split] += len(mentions)
    report.apposition_pairs[split] += sum(len(found.attrs) for found in get_appositions(doc))
    report.labels.update(doc.vocab.strings[mention.label] for mention in mentions)
    if key not in doc.spans and not has_appositions(doc):
        report.unannotated += 1
        report.other_keys.update(name for name in doc.spans if not is_companion(name))
        report.other_keys.update(["doc.ents"] if doc.ents else [])
    if mentions:
        text = doc.text
        report.inside_tokens += _count_inside(mentions, token_bounds(nlp.tokenizer(text)))
        report.inside_fine_tokens += _count_inside(mentions, fine_tokens(text))


def _count_inside(mentions: list[Row], tokens: list[CharBounds]) -> int:
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    return sum(row.start_char not in starts or row.end_char not in ends for row in mentions)
