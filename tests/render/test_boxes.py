from collections import defaultdict

import pytest
from hypothesis import given

import spacy_nested
from spacy_nested.errors import InputError
from spacy_nested.render.boxes import MAX_DEPTH, Box, nest
from spacy_nested.render.html import write_page
from tests.bracketed import bracketed, span_sets


def flatten(pieces, start, end):
    """Every piece, after checking that it lies inside its parent and after its sibling."""
    for piece in pieces:
        assert start <= piece.start < piece.end <= end
        start = piece.end
        yield piece
        yield from flatten(piece.children, piece.start, piece.end)


@given(span_sets, span_sets, span_sets)
def test_the_pieces_nest_and_cover_each_box_exactly(mentions, ties, roles):
    shapes = {"mention": mentions, "tie": ties, "role": roles}
    boxes = [Box(*span, "a", "a", shape) for shape, spans in shapes.items() for span in spans]
    covered = defaultdict(list)
    for piece in flatten(nest(boxes, 12), 0, 12):
        covered[piece.number] += range(piece.start, piece.end)
    assert covered == {number: list(range(box.start, box.end)) for number, box in enumerate(boxes)}


def test_an_apposition_is_cut_rather_than_a_mention():
    pieces = nest([Box(0, 6, "a", "a", "tie"), Box(4, 9, "b", "b")], 9)
    found = [(piece.number, piece.start, piece.end) for piece in flatten(pieces, 0, 9)]
    assert found == [(0, 0, 4), (1, 4, 9), (0, 4, 6)]


def test_nesting_past_the_limit_is_refused_and_the_old_page_stays(tmp_path):
    def nested(depth):
        return bracketed("[a x " * depth + " ".join("]" * depth))

    page = tmp_path / "page.html"
    write_page([nested(MAX_DEPTH)], page)
    before = page.read_bytes()
    with pytest.raises(InputError, match="more than 200 spans overlap"):
        write_page([nested(MAX_DEPTH + 1)], page)
    assert page.read_bytes() == before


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
