import pytest

from spacy_nested.annotations import Apposition, has_appositions


def test_an_apposition_is_read_back_as_it_was_set(curie):
    irene, daughter, *_ = curie.spans["sc"]
    assert curie._.appositions == [Apposition(irene, [daughter], ["description"], "person", 0.75)]
    assert curie._.appositions[0].attrs[0]._.head.text == "daughter"


def test_appositions_keep_their_own_attrs(blank):
    doc = blank("Ann , 52 , a vet , met Bo ( Robert )")
    appositions = [
        Apposition(doc[0:1], [doc[2:3], doc[4:6]], ["age", "description"]),
        Apposition(doc[10:11], [doc[8:9]], ["alias"], "attr", 0.0),
    ]
    doc._.appositions = appositions
    assert doc._.appositions == appositions


def test_an_empty_list_differs_from_no_annotation(blank):
    doc = blank("Nothing here")
    assert (doc._.appositions, has_appositions(doc)) == ([], False)
    doc._.appositions = []
    assert (doc._.appositions, has_appositions(doc)) == ([], True)


def test_retokenizing_moves_appositions_and_drops_parts_that_it_cuts(blank):
    doc = blank("Ann Lee , 52 years , a vet")
    doc._.appositions = [Apposition(doc[0:2], [doc[3:4], doc[6:8]], ["age", "description"])]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[3:5])
    assert doc._.appositions == [Apposition(doc[0:1], [doc[4:6]])]


def test_a_malformed_apposition_is_refused(curie):
    for attrs in ([], curie[3:8], [curie[3:3]]):
        with pytest.raises(ValueError, match="list of one or more Spans"):
            Apposition(curie[0:2], attrs)
    for kinds in (["age", "age"], ["job"]):
        with pytest.raises(ValueError, match="one kind per ATTR"):
            Apposition(curie[0:2], [curie[3:8]], kinds)
