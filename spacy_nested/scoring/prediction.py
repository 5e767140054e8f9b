"""Running a pipeline on gold documents, so that both sides have the same key and labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import (
    Mention,
    get_annotated_labels,
    get_mentions,
    set_annotated_labels,
    set_mentions,
)

MENTION_FACTORIES = ("nested_mentions", "spancat", "spancat_singlelabel", "span_ruler")
# spaCy's stock batch is 1,000 documents, and these may be whole books.
BATCH_DOCUMENTS = 32


def mention_components(nlp: Language) -> dict[str, str]:
    """The name of the component that last writes each group of labelled spans."""
    return {
        key: name
        for name in nlp.pipe_names
        if nlp.get_pipe_meta(name).factory in MENTION_FACTORIES
        and (key := nlp.get_pipe_config(name)["spans_key"])
    }


def predict(nlp: Language, golds: Sequence[Doc], *, gold_tokens: bool) -> Iterator[Example]:
    """The pipeline sees each document whole, with no annotation but perhaps its tokens."""
    bare = (
        Doc(nlp.vocab, [token.text for token in gold], [bool(token.whitespace_) for token in gold])
        if gold_tokens
        else nlp.tokenizer(gold.text)
        for gold in golds
    )
    return map(Example, nlp.pipe(bare, batch_size=BATCH_DOCUMENTS), golds)


def relabel(doc: Doc, old_key: str, new_key: str, label_map: Mapping[str, str]) -> int:
    """Rename labels, and return how many mentions were dropped by renaming to "".

    Of mentions that become the same, the most confident stays.
    """
    mentions = [
        mention._replace(label=label_map.get(mention.label, mention.label))
        for mention in _with_confidences(doc, old_key)
    ]
    mentions.sort(key=lambda mention: mention.confidence or 0)
    kept = {(*mention[:3], mention.parts): mention for mention in mentions if mention.label}
    set_mentions(doc, new_key, kept.values())
    if (annotated := get_annotated_labels(doc)) is not None:
        set_annotated_labels(doc, {label_map.get(label, label) for label in annotated})
    return sum(not mention.label for mention in mentions)


def _with_confidences(doc: Doc, key: str) -> Iterable[Mention]:
    """spancat keeps its confidences in the group's `attrs`."""
    mentions = get_mentions(doc, key, names=False)
    scores = doc.spans[key].attrs.get("scores", ()) if mentions else ()
    if len(scores) != len(mentions):
        return mentions
    return (
        mention._replace(confidence=float(score))
        for mention, score in zip(mentions, scores, strict=True)
    )
