import csv
import json

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from typer.testing import CliRunner

from spacy_nested import Apposition
from spacy_nested.annotations import set_appositions
from spacy_nested.cli import app
from spacy_nested.formats import doc_to_json
from tests.bracketed import bracketed

GOLD = "[person the *mayor of [place *Paris ] ] met [person *Ada ]"


def save_ruler(path, key):
    """A pipeline whose predictions are known: one right, one with wrong bounds, one mislabelled."""
    nlp = spacy.blank("en")
    patterns = {"Paris": "place", "mayor of Paris": "person", "Ada": "place"}
    nlp.add_pipe("span_ruler", config={"spans_key": key}).add_patterns(
        [{"pattern": pattern, "label": label} for pattern, label in patterns.items()]
    )
    nlp.to_disk(path)
    return path


@pytest.fixture(scope="module")
def ruler(tmp_path_factory):
    return save_ruler(tmp_path_factory.mktemp("ruler"), "sc")


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(model, docs, *options, name="gold.jsonl"):
        data, output = tmp_path / name, tmp_path / "metrics.json"
        if name.endswith(".spacy"):
            DocBin(docs=docs).to_disk(data)
        else:
            data.write_text("\n".join(json.dumps(doc_to_json(doc)) for doc in docs))
        arguments = ["evaluate", data, "--model", model, "--output", output, *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return result, json.loads(output.read_text()) if result.exit_code == 0 else None

    return evaluate


def test_scores_reach_the_terminal_the_file_and_the_page(evaluate, ruler, tmp_path):
    docs = [bracketed(GOLD), bracketed("Paris", key=None)]
    result, metrics = evaluate(ruler, docs, "--errors", tmp_path / "errors.html")
    assert metrics["spans_sc_f"] == pytest.approx(1 / 3)
    assert metrics["spans_sc_errors"] == {"bounds": 1, "label": 1, "missed": 0, "spurious": 0}
    assert "all 33.3 33.3 33.3 3 1 1 0 0" in " ".join(result.stdout.split())
    assert "not scored for them: 1" in result.stderr
    assert (tmp_path / "errors.html").read_text("utf-8").count('<section class="mistake"') == 2


def test_errors_are_listed_as_csv(evaluate, ruler, tmp_path):
    evaluate(ruler, [bracketed(GOLD)], "--errors", path := tmp_path / "errors.csv")
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert [
        (row["error"], row["gold"], row["predicted"], row["predicted_label"]) for row in rows
    ] == [
        ("bounds", "the mayor of Paris", "mayor of Paris", "person"),
        ("label", "Ada", "Ada", "place"),
    ]


def test_two_models_are_compared_on_the_same_resamples(evaluate, ruler, tmp_path):
    other = spacy.blank("en")
    patterns = [{"pattern": "Paris", "label": "place"}, {"pattern": "met", "label": "event"}]
    other.add_pipe("span_ruler", config={"spans_key": "sc"}).add_patterns(patterns)
    other.to_disk(tmp_path / "other")
    docs = [bracketed("[place Paris ] met"), bracketed("[place Ada ] met")]
    result, metrics = evaluate(ruler, docs, "--compare", tmp_path / "other")
    assert metrics["spans_sc_f_interval"] == [1, 1]
    assert metrics["comparison"]["scores"]["mentions"] == {
        "f": 1,
        "other_f": pytest.approx(0.4),
        "difference": pytest.approx(0.6),
        "interval": pytest.approx([1 / 3, 1]),
    }
    moved = metrics["comparison"]["unscored_labels"]["per_type"]
    assert moved == {"event": {"predicted": 0, "other_predicted": 2, "agreement": 0}}
    assert "On labels that the gold lacks" in result.stderr


def test_only_reviewed_documents_are_scored(evaluate, ruler):
    docs = [bracketed("[person Ada ]"), bracketed("[place:0.9 Paris ]")]
    result, metrics = evaluate(ruler, docs)
    assert (metrics["spans_sc_f"], metrics["documents"], metrics["unreviewed_documents"]) == (
        0,
        1,
        1,
    )
    assert "no person has reviewed, and so not scored: 1" in result.stderr
    assert evaluate(ruler, docs, "--reviewed")[1]["spans_sc_f"] == pytest.approx(0.5)
    assert "No document is marked as reviewed" in evaluate(ruler, docs[1:])[0].stderr


def test_gold_that_cannot_be_read_counts_against_recall(ruler, tmp_path):
    (tmp_path / "gold.txt").write_text("Paris is")
    (data := tmp_path / "gold.ann").write_text("T1\tplace 0 5\tParis\nT2\tplace six\tis\n")
    arguments = ["evaluate", data, "--model", ruler, "--output", tmp_path / "scores.json"]
    arguments.append("--skip-bad")
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    metrics = json.loads((tmp_path / "scores.json").read_text())
    assert [metrics[f"spans_sc_{name}"] for name in ("p", "r", "gold", "skipped")] == [1, 0.5, 2, 1]


def test_gold_tokens_find_what_the_tokenizer_would_join(evaluate, ruler):
    doc = spacy.tokens.Doc(spacy.blank("en").vocab, ["Paris", "ian"], [False, False])
    doc.spans["sc"] = [doc.char_span(0, 5, "place")]
    assert evaluate(ruler, [doc], name="a.spacy")[1]["spans_sc_r"] == 0
    assert evaluate(ruler, [doc], "--gold-tokens", name="a.spacy")[1]["spans_sc_r"] == 1


def test_a_corpus_of_only_ents_is_pointed_to_convert(evaluate, ruler):
    doc = bracketed("Ada ran", key=None)
    doc.ents = [doc.char_span(0, 3, "PER")]
    result, _ = evaluate(ruler, [doc], name="a.spacy")
    assert result.exit_code == 1
    assert "--from-ents" in result.stderr


def test_labels_that_do_not_overlap_are_reported_and_can_be_mapped(evaluate, ruler):
    docs = [bracketed("the mayor of [GPE Paris ]")]
    assert "('GPE') and the model's ('person', 'place') do not" in evaluate(ruler, docs)[0].stderr
    renames = ["--label-map", "GPE=place", "--label-map", "person=", "--label-map", "typo=x"]
    result, metrics = evaluate(ruler, docs, *renames)
    assert metrics["spans_sc_f"] == pytest.approx(1)
    assert result.stderr.splitlines() == [
        "Warning: --label-map names labels that neither side has: 'typo'.",
        "Warning: --label-map dropped 0 gold and 1 predicted mentions.",
    ]


@pytest.mark.parametrize(
    ("name", "gold_key", "options"),
    [
        ("a.jsonl", "sc", []),
        ("a.spacy", "sc", []),
        ("a.spacy", "own", []),
        ("a.spacy", "third", ["--spans-key", "third"]),
    ],
)
def test_a_pipeline_may_have_its_own_key(evaluate, tmp_path, name, gold_key, options):
    model = save_ruler(tmp_path / "model", "own")
    _, metrics = evaluate(model, [bracketed(GOLD, gold_key)], *options, name=name)
    assert metrics["spans_own_f"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(("factory", "has_heads"), [("spancat", False), ("nested_mentions", True)])
def test_a_trained_component_gets_its_own_score_and_a_calibration(
    evaluate, tmp_path, factory, has_heads
):
    spacy.util.fix_random_seed(0)
    nlp, gold = spacy.blank("en"), bracketed(GOLD)
    nlp.add_pipe(factory, config={"threshold": 0.2})
    examples = [Example(nlp.make_doc(gold.text), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "model")
    result, metrics = evaluate(tmp_path / "model", [gold], "--sweep")
    sweep = metrics["spans_sc_per_threshold"]
    assert sweep["0.2"]["f"] == metrics["spans_sc_f"]
    nlp.get_pipe(factory).cfg["threshold"] = 0.9
    assert sweep["0.9"]["f"] == pytest.approx(nlp.evaluate(examples)["spans_sc_f"])
    nlp.get_pipe(factory).cfg["threshold"] = 0.2
    assert 0 < metrics["spans_sc_f"] == pytest.approx(nlp.evaluate(examples)["spans_sc_f"])
    assert f"Expected calibration error: {metrics['spans_sc_ece']:.3f}" in result.stdout
    assert (metrics["spans_sc_head_f"] is not None) == has_heads


def test_a_pipeline_with_appositions_alone_is_scored_on_those(evaluate, tmp_path):
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("attribute_ruler")
    for word, tag in {"Ada": "NNP", "Lovelace": "NNP", "(": "-LRB-", "AL": "NNP"}.items():
        tagger.add([[{"ORTH": word}]], {"TAG": tag})
    nlp.add_pipe("appositions", config={"system": "pattern"})
    line = "[person Ada Lovelace ] ( AL )"
    docs = [bracketed(line, appositions=[pair]) for pair in ([(0, 2), (3, 4)], [(3, 4), (0, 2)])]
    nlp.get_pipe("appositions").initialize(lambda: [Example(doc, doc) for doc in docs])
    nlp.to_disk(tmp_path / "model")
    result, metrics = evaluate(tmp_path / "model", docs, "--errors", tmp_path / "errors.html")
    assert all(name.startswith("appositions_") or "documents" in name for name in metrics)
    assert "with roles 50.0 50.0 50.0 2 2 without roles 100.0" in " ".join(result.stdout.split())
    assert "<header>roles" in (tmp_path / "errors.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("gold_key", "options", "status", "message"),
    [
        ("other", [], 1, "the span groups for --spans-key are 'other'"),
        ("sc", ["--model", "blank:en"], 1, "has no nested_mentions, spancat or appositions"),
        ("sc", ["--label-map", "person"], 2, "OLD=NEW"),
        ("sc", ["--label-map", "a=b", "--label-map", "a=c"], 2, "each label once"),
        ("sc", ["--errors", "page.txt"], 2, "name a .html file or a .csv file"),
    ],
)
def test_a_wrong_call_gets_one_message_and_leaves_the_output_alone(
    evaluate, ruler, tmp_path, gold_key, options, status, message
):
    (tmp_path / "metrics.json").write_text("old")
    result, _ = evaluate(ruler, [bracketed(GOLD, gold_key)], *options, name="a.spacy")
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert (tmp_path / "metrics.json").read_text() == "old"


@pytest.mark.parametrize("has_titles", [False, True])
def test_titles_are_scored_only_where_the_gold_links_them(evaluate, has_titles):
    doc = spacy.blank("en")("Senator Ida Holm met Jon Vik, a baker.")
    title = Apposition(doc[1:3], [doc[:1]], ["title"])
    set_appositions(doc, [title] * has_titles + [Apposition(doc[4:6], [doc[7:9]])])
    _, metrics = evaluate("accurate", [doc], name="gold.spacy")
    assert metrics["appositions_predicted"] == 1 + has_titles
