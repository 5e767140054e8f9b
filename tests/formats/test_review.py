"""Predictions go out to a tool, and come back corrected or not."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from spacy_nested.annotations import get_mentions
from spacy_nested.formats import doc_to_json, is_reviewed, read_docs, reviewed_docs
from spacy_nested.formats.writing import export_docs
from tests.formats.helpers import labelled, read_one

SPANS = [
    {"start": 0, "end": 3, "label": "PER", "confidence": 0.41},
    {"start": 8, "end": 12, "label": "PER", "confidence": 0.9},
]
PREDICTED = {"id": "a", "text": "Ann met Oslo", "spans": SPANS}
EMPTY = {"id": "b", "text": "Nothing here", "spans": []}


def confidences(doc):
    return [mention.confidence for mention in get_mentions(doc, "sc")]


@pytest.fixture
def export(save, tmp_path):
    def run(to, *records, **options):
        output = tmp_path / ("out" if to == "brat" else "tasks.json")
        export_docs(read_docs(save("in.jsonl", *records)), output, to, **options)
        return output

    return run


def without_mark(text):
    return "".join(line for line in text.splitlines(True) if "_unreviewed" not in line)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda text: text.replace("PER 8", "LOC 8"), [None, None]),
        (lambda text: text.replace("T1\tPER 0 3\tAnn\n", ""), [None]),
        (lambda text: text + "T9\tACT 4 7\tmet\n", [None, None, None]),
        (without_mark, [None, None]),
        (lambda text: "\r\n".join(reversed(text.splitlines())), [0.41, 0.9]),
        (lambda text: text.replace("0.41}", "0.41} unsure"), [0.41, 0.9]),
    ],
    ids=["relabelled", "deleted", "added", "approved", "saved again", "remarked on"],
)
def test_an_edit_in_brat_makes_a_document_reviewed(export, edit, expected):
    ann = export("brat", PREDICTED) / "a.ann"
    ann.write_bytes(edit(ann.read_text()).encode())
    doc = read_one(ann)
    assert (confidences(doc), is_reviewed(doc)) == (expected, None in expected)


@pytest.mark.parametrize("to", ["brat", "label-studio"])
def test_an_empty_prediction_or_a_bare_text_does_not_come_back_as_gold(export, to):
    _, empty, bare = read_docs(export(to, PREDICTED, EMPTY, {"id": "c", "text": "Bare"}))
    assert (labelled(empty), is_reviewed(empty), "sc" in bare.spans) == ([], False, False)


def test_a_submitted_annotation_keeps_no_score_of_the_prediction_that_it_began_as(export, save):
    (task,) = json.loads(export("label-studio", PREDICTED).read_text())
    assert [region["score"] for region in task["predictions"][0]["result"]] == [0.41, 0.9]
    doc = read_one(save("done.json", [task | {"annotations": task["predictions"]}]))
    assert (confidences(doc), is_reviewed(doc)) == ([None, None], True)


@pytest.mark.parametrize(("added", "expected"), [("", [0.41]), ("T2\tX 4 7\tmet", [None, None])])
def test_an_export_of_the_first_version_shows_a_correction_by_a_new_span(save, added, expected):
    save("a.txt", "Ann met")
    note = '#1\tAnnotatorNotes T1\tspacy-nested {"confidence": 0.41}\n'
    doc = read_one(save("a.ann", "T1\tjob%20title 0 3\tAnn\n", note, added))
    assert (labelled(doc)[0], confidences(doc)) == (("Ann", "job title"), expected)


@pytest.mark.parametrize(
    "approval", [{"spans_reviewed": True}, {"answer": "accept", "_view_id": "x"}]
)
def test_a_record_can_say_that_it_was_reviewed(save, approval):
    assert confidences(read_one(save("a.jsonl", PREDICTED | approval))) == [None, None]


def test_an_empty_record_is_a_prediction_only_among_predictions(save):
    def count(*records):
        return len(reviewed_docs(read_docs(save("a.jsonl", *records))))

    gold = {"text": "Bo", "spans": [{"start": 0, "end": 2, "label": "PER"}]}
    assert count(PREDICTED, EMPTY) == 0
    assert count(PREDICTED, EMPTY | {"spans_reviewed": True}) == 1
    assert count(PREDICTED, EMPTY, gold) == 2


def test_what_a_record_said_of_its_old_spans_does_not_pass_to_new_predictions(save):
    doc = read_one(save("a.jsonl", PREDICTED))
    carried = {
        "spans_reviewed": True,
        "annotated_labels": ["X"],
        "answer": "accept",
        "_view_id": "x",
    }
    doc.user_data["spacy_nested.fields"] = json.dumps(carried)
    record = doc_to_json(doc)
    assert "annotated_labels" not in record
    assert confidences(read_one(save("b.jsonl", record))) == [0.41, 0.9]


def test_the_tools_offer_every_label_of_the_model(export):
    labels = ["PER", "R&D unit"]
    configuration = (export("brat", PREDICTED, labels=labels) / "annotation.conf").read_text()
    assert configuration.split("\n")[1:4] == ["PER", "R_x0026_D_x0020_unit", "_unreviewed"]
    interface = export("label-studio", PREDICTED, labels=labels).with_suffix(".config.xml")
    assert [one.get("value") for one in ElementTree.parse(interface).iter("Label")] == labels
    interface.with_name("in.jsonl").unlink()
    shutil.rmtree(interface.with_name("out"))
    assert labelled(read_one(interface.parent)) == [("Ann", "PER"), ("Oslo", "PER")]


def test_the_most_uncertain_task_gets_the_lowest_score(export):
    records = [PREDICTED | {"uncertainty": 3.0}, EMPTY | {"uncertainty": 0.0}]
    tasks = json.loads(export("label-studio", *records).read_text())
    assert [task["predictions"][0]["score"] for task in tasks] == [0.25, 1.0]
