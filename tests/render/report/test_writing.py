import json
import tracemalloc
from itertools import pairwise, repeat

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested.errors import InputError
from spacy_nested.render.report import encode_document, pages, write_report
from tests.render.report.stories import story

ENGLISH = spacy.blank("en")


def encoded(text="grew"):
    return encode_document(story(f"[place#a *Leeds ] {text}"), "sc", "one")


def test_memory_does_not_grow_with_the_documents(tmp_path):
    document = encoded("grew " * 200 + "fast")

    def peak(count):
        tracemalloc.start()
        write_report(repeat(document, count), tmp_path / "page.html")
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert peak(2000) < 1.5 * peak(20)


def test_a_failure_leaves_the_old_report(tmp_path):
    def documents():
        yield encoded()
        raise InputError("a bad record")

    path = tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(InputError, match="a bad record"):
        write_report(documents(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_same_documents_give_the_same_bytes_also_after_being_stored_as_json(tmp_path):
    write_report([encoded()], tmp_path / "first.html")
    write_report([json.loads(json.dumps(encoded()))], tmp_path / "second.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


def test_a_headline_is_a_sentence_and_the_opening_of_its_document():
    doc = ENGLISH("Rail strike ends\r\n\r\nTrains ran. Some were late.")
    assert pages.find_sentence_starts(doc) == [0, 20, 32]
    assert encode_document(doc, "sc", "one").summary["opening"] == "Rail strike ends"


@pytest.mark.parametrize(
    ("text", "first_page"),
    [
        ("Aa bb.\nC. D. Ee ff gg", "Aa bb.\n"),
        ("Aa bb cc. D ee ff gg", "Aa bb cc. "),
        ("aa bb cc dddddd ee", "aa bb cc "),
        ("a" * 20, "a" * 12),
    ],
)
def test_a_page_ends_at_the_best_break_that_it_has(monkeypatch, text, first_page):
    monkeypatch.setattr(pages, "PAGE_CHARACTERS", 12)
    starts = [at for at in range(2, len(text)) if text[at - 2] == "."]
    assert text[: pages.find_page_edges(text, starts)[1]] == first_page


@given(st.text("a .\n", min_size=1, max_size=60))
def test_pages_cover_the_text_and_none_is_empty_or_too_long(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "PAGE_CHARACTERS", 8)
        edges = pages.find_page_edges(text, pages.find_sentence_starts(ENGLISH(text)))
    assert (edges[0], edges[-1]) == (0, len(text))
    assert all(0 < end - start <= 8 for start, end in pairwise(edges))
