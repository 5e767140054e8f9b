from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_nested.annotations import Mention, get_depth, set_mentions
from spacy_nested.annotations.nesting import find_parents

spans = st.tuples(st.integers(0, 12), st.integers(1, 8)).map(lambda pair: (pair[0], sum(pair)))


def parent_by_search(bounds, start, end):
    around = [
        (other_end - other_start, other_start, position)
        for position, (other_start, other_end) in enumerate(bounds)
        if other_start <= start and end <= other_end and other_end - other_start > end - start
    ]
    return min(around)[2] if around else None


def parents(doc, key="sc"):
    return [span._.parent and span._.parent.text for span in doc.spans[key]]


@given(st.lists(spans, max_size=14))
def test_parents_match_a_search_of_all_spans(bounds):
    assert find_parents(bounds) == [parent_by_search(bounds, *span) for span in bounds]


def test_a_mention_knows_its_parent_children_and_depth(blank):
    doc = blank("a b c d")
    bounds = [(0, 4), (0, 2), (1, 2), (3, 4)]
    set_mentions(doc, "sc", [Mention(start, end, "x") for start, end in bounds])
    group = doc.spans["sc"]
    assert [span._.parent for span in group] == [None, group[0], group[1], group[0]]
    assert [span._.children for span in group] == [(group[1], group[3]), (group[2],), (), ()]
    assert [get_depth(span) for span in group] == [0, 1, 2, 1]


def test_the_tree_follows_changes_to_the_group(blank):
    doc = blank("a b c d")
    doc.spans["sc"] = [doc[1:2], doc[0:4], doc[0:2]]
    assert parents(doc) == ["a b", None, "a b c d"]
    doc.spans["sc"] = [doc[1:2], doc[0:4]]
    assert parents(doc) == ["a b c d", None]
    doc.spans["sc"].append(doc[1:3])
    assert parents(doc) == ["b c", None, "a b c d"]
    doc.spans["sc"][2] = doc[3:4]
    assert parents(doc) == ["a b c d", None, "a b c d"]


def test_each_group_has_its_own_tree(blank):
    doc = blank("a b c")
    set_mentions(doc, "sc", [Mention(0, 2, "x"), Mention(1, 2, "x")])
    set_mentions(doc, "other", [Mention(0, 3, "x"), Mention(1, 2, "x")])
    doc.spans["ruler"] = [Span(doc, 1, 3, "y"), Span(doc, 1, 2, "y")]
    found = [parents(doc, key)[1] for key in ("sc", "other", "ruler")]
    assert found == ["a b", "a b c", "b c"]


def test_a_span_of_no_group_has_no_relatives(curie):
    assert (curie[4:8]._.parent, curie[4:8]._.children, get_depth(curie[4:8])) == (None, (), 0)
