import pytest

from spacy_nested.annotations import has_appositions
from spacy_nested.errors import InputError
from tests.formats.helpers import apposed, heads, labelled, read_counted, read_one


@pytest.fixture
def pair(save):
    def write(text, *lines, name="a"):
        save(f"{name}.txt", text)
        return save(f"{name}.ann", "\n".join(lines))

    return write


@pytest.mark.parametrize(
    ("text", "start"), [("a\r\nBo", 3), ("a\r\nBo", 2), ("a\nBo", 3), ("\ufeffa\nBo", 3)]
)
def test_quotes_show_how_line_ends_and_a_byte_order_mark_were_counted(pair, text, start):
    assert labelled(read_one(pair(text, f"T1\tP {start} {start + 2}\tBo"))) == [("Bo", "P")]


def test_fragments_are_joined_across_a_line_break_and_otherwise_counted(pair):
    lines = ["T1\tP 0 3;4 7\tAnn Lee", "T2\tP 0 3;8 11\tAnn ran", "R1\tappos Arg1:T1 Arg2:T2"]
    (doc,), counts = read_counted(pair("Ann\nLee ran", *lines))
    assert labelled(doc) == [("Ann\nLee", "P")]
    assert counts == {"mentions: discontinuous": 1, "relations: on a discontinuous span": 1}


def test_appos_relations_get_roles_and_mark_the_whole_folder_as_annotated(pair, tmp_path):
    pair(
        "a poet, Ann", "T1\tP 0 6\ta poet", "T2\tP 8 11\tAnn", "R1\tappos Arg1:T1 Arg2:T2", name="b"
    )
    assert not has_appositions(read_one(pair("Nobody")))
    (first, second), _ = read_counted(tmp_path)
    assert has_appositions(first)
    assert apposed(second) == [("Ann", ["a poet"])]


def test_a_head_that_a_correction_left_outside_its_mention_is_counted(pair):
    note = '#1\tAnnotatorNotes T1\tspacy-nested {"head": {"start": 4, "end": 7}}'
    (doc,), counts = read_counted(pair("Ann Lee", "T1\tP 0 3\tAnn", note))
    assert (heads(doc), counts) == ([None], {"heads: outside the corrected mention": 1})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tP 0 3\tLee", "span 0-3 covers 'Ann' but is quoted as 'Lee'"),
        ("T2\tP 4 30\tLee", "span 4-30 is outside the text"),
        ("T1\tP 4 7\tLee", "the id 'T1' is used twice"),
        ("T2\tP 4\tLee", "expected a brat line"),
        ("R1\tappos Arg1:T1 Arg2:T9", "no span has the id 'T9'"),
    ],
)
def test_a_bad_line_is_refused(pair, line, cause):
    with pytest.raises(InputError, match=rf"a\.ann:2: {cause}"):
        read_one(pair("Ann Lee", "T1\tP 0 3\tAnn", line))


@pytest.mark.parametrize(("present", "missing"), [("b.ann", "b.txt"), ("b.txt", "b.ann")])
def test_a_missing_partner_is_named(pair, save, tmp_path, present, missing):
    pair("Ann")
    save(present, "")
    with pytest.raises(InputError, match=f"{present}: its partner file {missing} is missing"):
        read_counted(tmp_path)
