from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_nested
from spacy_nested.errors import InputError
from spacy_nested.render.boxes import MAX_DEPTH, Box, nest
from tests.bracketed import bracketed, span_sets


def flatten(fragments, start, end):
    """Every fragment, after checking that it lies inside its parent and after its sibling."""
    for fragment in fragments:
        assert start <= fragment.start < fragment.end <= end
        start = fragment.end
        yield fragment
        yield from flatten(fragment.children, fragment.start, fragment.end)


@given(span_sets, span_sets, span_sets)
def test_the_fragments_nest_and_cover_each_box_exactly(mentions, ties, brackets):
    shapes = {"mention": mentions, "tie": ties, "bracket": brackets}
    boxes = [Box(*span, "a", "a", shape) for shape, spans in shapes.items() for span in spans]
    covered = defaultdict(list)
    for fragment in flatten(nest(boxes, 12), 0, 12):
        covered[fragment.number] += range(fragment.start, fragment.end)
    assert covered == {number: list(range(box.start, box.end)) for number, box in enumerate(boxes)}


def test_an_apposition_is_cut_rather_than_a_mention():
    fragments = nest([Box(0, 6, "a", "a", "tie"), Box(4, 9, "b", "b")], 9)
    found = [
        (fragment.number, fragment.start, fragment.end) for fragment in flatten(fragments, 0, 9)
    ]
    assert found == [(0, 0, 4), (1, 4, 9), (0, 4, 6)]


@given(st.sets(st.integers(-3, 15), min_size=4, max_size=6).map(sorted), span_sets)
def test_a_box_covers_only_its_parts_and_only_within_the_text(edges, others):
    parts = tuple(zip(edges[::2], edges[1::2], strict=False))
    broken = Box(parts[0][0], parts[-1][1], "a", "a", parts=parts)
    fragments = flatten(nest([broken, *(Box(*span, "b", "b") for span in others)], 12), 0, 12)
    covered = [at for each in fragments if each.number == 0 for at in range(each.start, each.end)]
    assert covered == [at for at in range(12) if any(start <= at < end for start, end in parts)]


def test_nesting_past_the_limit_is_refused():
    def nested(depth):
        return bracketed("[a x " * depth + " ".join("]" * depth))

    assert spacy_nested.render(nested(MAX_DEPTH)).count("data-tag=") == MAX_DEPTH
    with pytest.raises(InputError, match="more than 200 spans overlap"):
        spacy_nested.render(nested(MAX_DEPTH + 1))


def test_render_gives_a_notebook_the_chosen_span_group():
    doc = bracketed("[person Ada ]", key="people")
    assert 'data-tag="person"' in spacy_nested.render(doc, spans_key="people")._repr_html_()
    assert "No mentions or appositions" in spacy_nested.render(doc)


def test_render_takes_a_list_and_explains_a_span_or_an_unknown_key():
    ada, bo = bracketed("[person Ada ]"), bracketed("[person Bo ]")
    picture = spacy_nested.render([ada, bo])
    assert "Ada" in picture
    assert "Bo<" in picture
    with pytest.raises(TypeError, match="takes a Doc or a list of Docs"):
        spacy_nested.render(ada[:1])
    with pytest.raises(ValueError, match=r"spans key 'people'\. Their keys: sc"):
        spacy_nested.render(ada, spans_key="people")
