"""A corpus of three parsed sentences, and pipelines that are small enough to learn it at once."""

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import (
    Apposition,
    Mention,
    get_appositions,
    set_appositions,
    set_mentions,
)

COMPONENTS = ("nested_mentions", "appositions")
# Each token is word/tag/head/dep. Of the mentions, the first two of a sentence are apposed.
SENTENCES = [
    (
        "Irène/NNP/1/compound Curie/NNP/9/nsubj ,/,/1/punct the/DT/4/det daughter/NN/1/appos "
        "of/IN/4/prep Marie/NNP/7/compound Curie/NNP/5/pobj ,/,/1/punct left/VBD/9/ROOT "
        "New/NNP/11/compound York/NNP/9/dobj ././9/punct",
        [
            Mention(0, 2, "person", (0, 2), "name"),
            Mention(3, 8, "person", (4, 5), "nominal"),
            Mention(6, 8, "person", (6, 8), "name"),
            Mention(10, 12, "place", (10, 12), "name"),
        ],
    ),
    (
        "She/PRP/1/nsubj saw/VBD/1/ROOT Leeds/NNP/1/dobj ,/,/2/punct a/DT/5/det city/NN/2/appos "
        "in/IN/5/prep England/NNP/6/pobj ././1/punct",
        [
            Mention(2, 3, "place", (2, 3), "name"),
            Mention(4, 8, "place", (5, 6), "nominal"),
            Mention(0, 1, "person", (0, 1), "pronoun"),
            Mention(7, 8, "place", (7, 8), "name"),
        ],
    ),
    (
        "Then/RB/4/advmod Bo/NNP/4/nsubj ,/,/1/punct Ann/NNP/1/conj slept/VBD/4/ROOT ././4/punct",
        [Mention(1, 2, "person", (1, 2), "name")],
    ),
]
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
LSTM = {
    "@architectures": "spacy_nested.WindowLSTM.v1",
    "width": 32,
    "depth": 1,
    "embed_width": 16,
    "rows": 200,
    "dropout": 0.0,
    "word_dropout": 0.0,
    "spelling_dropout": 0.0,
}
APPOSITIONS = {"model": {"@architectures": "spacy_nested.LogLinear.v1", "rows": 4096}}


def mentions_config(tok2vec=LSTM, **settings):
    model = {"@architectures": "spacy_nested.SpanProposer.v1", "hidden_width": 32, "dropout": 0.0}
    return {"model": {**model, "tok2vec": tok2vec}, **settings}


def parsed(vocab, line):
    tokens = [token.split("/") for token in line.split()]
    words, tags, heads, deps = map(list, zip(*tokens, strict=True))
    spaces = [following not in ",." for following in [*words[1:], "."]]
    return Doc(vocab, words, spaces, tags=tags, heads=list(map(int, heads)), deps=deps)


def gold_docs(vocab, key="sc"):
    docs = []
    for line, mentions in SENTENCES:
        doc = parsed(vocab, line)
        set_mentions(doc, key, mentions)
        head, *attrs = (doc[mention.start : mention.end] for mention in mentions[:2])
        set_appositions(doc, [Apposition(head, attrs, label_=mentions[0].label)] if attrs else [])
        docs.append(doc)
    return docs


TEXTS = [doc.text for doc in gold_docs(spacy.vocab.Vocab())]


def examples_for(nlp, key="sc"):
    """The predicted Docs come parsed, as `appositions` needs, unless a parser is to learn."""
    is_parsed = "appositions" in nlp.pipe_names
    return [
        Example(parsed(nlp.vocab, line) if is_parsed else nlp.make_doc(gold.text), gold)
        for (line, _), gold in zip(SENTENCES, gold_docs(nlp.vocab, key), strict=True)
    ]


def fit(nlp, steps, key="sc", seed=0, **options):
    spacy.util.fix_random_seed(seed)
    examples = examples_for(nlp, key)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer, **options)
    return nlp


def both_components(tok2vec=LSTM):
    """Untrained, and without a parser."""
    nlp = spacy.blank("en")
    if tok2vec is LISTENER:
        nlp.add_pipe("tok2vec", config={"model": CNN})
    nlp.add_pipe("nested_mentions", config=mentions_config(tok2vec))
    nlp.add_pipe("appositions", config=APPOSITIONS)
    return nlp


def describe(span):
    attributes = (span._.head, span._.name, span._.parent, *span._.children)
    texts = [attribute and attribute.text for attribute in attributes]
    return span.text, span.label_, span._.kind, span._.confidence, texts


def answers(doc):
    """All that a user can read, with no offsets."""
    return [describe(span) for span in doc.spans["sc"]], [
        (
            each.head.text,
            [attr.text for attr in each.attrs],
            each.kinds,
            each.label_,
            each.confidence,
        )
        for each in get_appositions(doc)
    ]
