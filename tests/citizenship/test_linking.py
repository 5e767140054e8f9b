import spacy
from spacy.kb import InMemoryLookupKB
from spacy.training import Example

from spacy_nested.annotations import Mention, link_names, register_extensions, set_mentions


def make_kb(vocab):
    kb = InMemoryLookupKB(vocab, entity_vector_length=1)
    for name, kb_id in [("Bank of England", "Q183231"), ("England", "Q21")]:
        kb.add_entity(kb_id, freq=1, entity_vector=[1])
        kb.add_alias(name, [kb_id], [1.0])
    return kb


def test_inner_names_are_linked_too():
    register_extensions()
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    doc = nlp("She left the Bank of England for Acme.")
    bounds = [(0, 1, "pronoun"), (2, 6, "name"), (5, 6, "name"), (7, 8, "name")]
    set_mentions(doc, "sc", [Mention(start, end, "x", kind=kind) for start, end, kind in bounds])
    config = {"entity_vector_length": 1, "incl_context": False}
    linker = nlp.create_pipe("entity_linker", config=config)
    linker.initialize(lambda: [Example(doc.copy(), doc)], kb_loader=make_kb)

    link_names(doc, linker)

    assert [span.kb_id_ for span in doc.spans["sc"]] == ["", "Q183231", "Q21", "NIL"]
    assert doc.spans["sc"][2]._.parent.kb_id_ == "Q183231"
    assert doc.ents == ()
