"""Docs with entities, from a line such as "[person#ann *Ann *Lee ] said [person#ann she ] left"."""

import re

from spacy.tokens import Span

from spacy_nested.annotations import (
    Apposition,
    Entity,
    get_mentions,
    set_appositions,
    set_entities,
    set_mentions,
)
from spacy_nested.render.report import encode_document, write_report
from tests.bracketed import bracketed


def story(line, *claims, coreference=True):
    """Mentions with one word after `#` are an entity, and `*` marks the words of a name.

    A claim gives the words of a HEAD and an ATTR, a kind, and may add a role and an organization.
    """
    doc = bracketed(line.replace("*", ""))
    starred = [word.startswith("*") for word in line.split(" ") if not re.match(r"\[.|\]$", word)]
    tagged, mentions = get_mentions(doc, "sc"), []
    for each in tagged:
        name = [at for at in range(each.start, each.end) if starred[at]]
        inner = any(each.start < other.start < each.end for other in tagged)
        kind, name = ("name", (name[0], name[-1] + 1)) if name and not inner else ("other", None)
        mentions.append(each._replace(label=each.label.split("#")[0], kind=kind, name=name))
    set_mentions(doc, "sc", mentions)

    def find(words, label=""):
        start = doc.text.index(words)
        return doc.char_span(start, start + len(words), label)

    members, appositions = {}, []
    for span, each in zip(doc.spans["sc"], tagged, strict=True):
        members.setdefault(each.label, ([], []))[0].append(span)
    for head, attr, kind, *post in claims:
        head, attr = find(head), find(attr)
        role, organization = map(find, post) if post else (None, None)
        appositions.append(Apposition(head, [attr], [kind], "", None, [role], [organization]))
        [label] = (each.label for each in tagged if each[:2] == (head.start, head.end))
        if kind != "alias":
            members[label][1].append(Span(doc, attr.start, attr.end, kind))
    set_appositions(doc, appositions)
    if coreference:
        set_entities(doc, [Entity(*each) for each in members.values()])
    return doc


def write(path, docs, fields=None):
    ids = (f"story {number}" for number in range(1, 10**6))
    write_report((encode_document(doc, "sc", next(ids), fields) for doc in docs), path)
