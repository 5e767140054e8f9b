"""Docs with mentions and entities from a line such as "[1 Ms <Reed> ] said [1 she ] left"."""

import re

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested.annotations import (
    Apposition,
    Entity,
    Mention,
    get_entities,
    get_mentions,
    set_appositions,
    set_entities,
    set_mentions,
    set_quotations,
)
from spacy_nested.coreference.assembly import assemble
from spacy_nested.coreference.decisions import PLAIN_WEIGHTS
from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.coreference.speech.table import QuoteTable
from spacy_nested.english import reference_words as lexicon
from tests.citizenship.tiny import LSTM

VOCAB = spacy.blank("en").vocab
PRONOUNS = (
    lexicon.FIRST_SINGULAR
    | lexicon.MASCULINE
    | lexicon.FEMININE
    | lexicon.NEUTER
    | lexicon.SECOND
    | lexicon.THIRD_PLURAL
)
STORIES = [
    "[1 <Tom Reed> ] met [2 <Ann Lee> ] . [1 He ] thanked [2 her ] . [2 Ms <Lee> ] is "
    "[2 a judge ] .",
    "[1 <Ida Holm> ] joined [2:org <Nordoil> ] in [3:place <Oslo> ] . [2:org The firm ] paid "
    "[1 her ] , and [2:org it ] grew .",
    '" [1 I ] saw [2 a man ] , " said [1 <Eva> ] . [2 He ] had [3:object a hat ] .',
]


def story(line, vocab=VOCAB, *, entities=True):
    """`[7:place` opens a mention of entity 7, a person by default; `[-` is in no entity.

    Angle brackets mark a name, `¶` is a blank line, `↵` a line break and `»` a ">".
    """
    words, unclosed, found = [], [], []
    for word in line.split(" "):
        if opened := re.fullmatch(r"\[(\d+|-):?(\w*)", word):
            unclosed.append([opened[1], Mention(len(words), 0, opened[2] or "person")])
        elif word == "]":
            number, mention = unclosed.pop()
            is_pronoun = mention.start + 1 == len(words) and words[-1].lower() in PRONOUNS
            kind = "name" if mention.name else "pronoun" if is_pronoun else "nominal"
            head = mention.name and (mention.name[1] - 1, mention.name[1])
            found.append((number, mention._replace(end=len(words), kind=kind, head=head)))
        else:
            if word.startswith("<"):
                name_start = len(words)
            words.append(word.strip("<>").replace("¶", "\n\n").replace("↵", "\n").replace("»", ">"))
            if word.endswith(">"):
                unclosed[-1][1] = unclosed[-1][1]._replace(name=(name_start, len(words)))
    doc = Doc(vocab, words, [not word.isspace() for word in words])
    set_mentions(doc, "sc", [mention for _, mention in found])
    if entities:
        chains = {}
        for number, mention in found:
            chains.setdefault(number, []).append(Span(doc, *mention[:3]))
        set_entities(doc, [Entity(spans) for number, spans in chains.items() if number != "-"])
    return doc


def example_of(line, vocab=VOCAB):
    return Example(story(line, vocab, entities=False), story(line, vocab))


def chains(doc):
    return [[span.text for span in entity.mentions] for entity in get_entities(doc)]


def link(line, links=None, appositions=(), pronouns=None):
    """The story as the component would annotate it, if its network gave these probabilities.

    `links` maps (anaphor, antecedent) to a probability. By default each follows the last.
    """
    doc = story(line, entities=False)
    set_appositions(
        doc, [Apposition(doc[a:b], [doc[c:d]], [kind]) for a, b, c, d, kind in appositions]
    )
    return link_doc(doc, links, pronouns)


def link_doc(doc, links, pronouns=None):
    mentions = get_mentions(doc, "sc")
    quotes, size = QuoteTable(MentionTable([doc], [mentions])), len(mentions)
    probabilities = np.zeros((size, size), dtype=np.float32)
    chain = {(at, at - 1): 0.8 for at in range(1, size)}
    for pair, value in (chain if links is None else links).items():
        probabilities[pair] = value
    rows = np.tile(np.arange(size), (size, 1))
    ranking = Ranking(rows, probabilities, pronouns and np.array(pronouns, dtype=np.float32))
    [found] = assemble(quotes, [mentions], list(doc.spans["sc"]), ranking, PLAIN_WEIGHTS, 0.4)
    set_entities(doc, found.entities)
    set_quotations(doc, found.quotations)
    return doc


def config_with(tok2vec=LSTM, **settings):
    model = {"@architectures": "spacy_nested.AntecedentRanker.v2", "tok2vec": tok2vec}
    return {"model": {**model, "hidden_width": 16, "pair_width": 8, "dropout": 0.0}, **settings}


def fit(nlp, steps, seed=0):
    spacy.util.fix_random_seed(seed)
    examples = [example_of(line, nlp.vocab) for line in STORIES]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def resolver(steps=0, seed=0, **settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("coreference", config=config_with(**settings))
    return fit(nlp, steps, seed)


def descriptions(doc):
    return [(span.text, span.label_) for each in get_entities(doc) for span in each.descriptions]
