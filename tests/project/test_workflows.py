import io
import shutil
import tarfile
from pathlib import Path

import pytest
import spacy
import srsly
from weasel.util import load_project_config

import spacy_nested
from spacy_nested.formats import doc_id, read_docs

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"


def trained(commands):
    """The names of the configs that the commands trained."""
    return [Path(line.split()[1]).stem for line in commands if ".training.train " in line]


def licensed_corpus(tmp_path, sample):
    """Four copies of a sample, and lists that share them out."""
    folder, lists = tmp_path / "my copy", tmp_path / "lists"
    folder.mkdir()
    lists.mkdir()
    for split, names in {"train": "ab", "dev": "c", "test": "d"}.items():
        (lists / f"{split}.txt").write_text("\n".join(names))
        for name in names:
            for file in (SAMPLES / sample).iterdir():
                shutil.copy(file, folder / f"{name}.{file.name.partition('.')[2]}")
    return {"folder": str(folder), "lists": str(lists)}


def test_the_sample_trains_both_components_and_reruns_only_what_changed(run, clone):
    assert trained(run("train", clone, steps=1)) == ["mentions", "appositions"]
    nlp = spacy.load(clone / "training/sample/pipeline")
    assert nlp.pipe_names == ["tok2vec", "tagger", "parser", "nested_mentions", "appositions"]
    scores = srsly.read_json(clone / "metrics/sample/test.json")
    assert {"spans_sc_f", "spans_sc_head_f", "appositions_f"} <= scores.keys()

    assert trained(run("train", clone, steps=1)) == []

    config = clone / "training/sample/configs/appositions.cfg"
    config.write_text(config.read_text().replace("seed = 0", "seed = 1"))
    assert trained(run("run-plan", clone)) == ["appositions"]


def test_ace_trains_no_appositions_and_is_planned_again_when_a_variable_changes(
    run, clone, tmp_path
):
    ace = {"corpus": "ace2005", **licensed_corpus(tmp_path, "ace")}
    assert trained(run("train", clone, steps=1, **ace)) == ["mentions", "coreference"]
    nlp = spacy.load(clone / "training/ace2005/pipeline")
    assert nlp.pipe_names == ["nested_mentions", "coreference"]
    assert nlp.get_pipe("nested_mentions").labels == ("ORG", "PER")
    assert "appositions_f" not in srsly.read_json(clone / "metrics/ace2005/test.json")
    run("plan", clone, steps=2, **ace)
    assert "max_steps = 2\n" in (clone / "training/ace2005/configs/mentions.cfg").read_text()


def test_ontonotes_trains_no_mentions_and_borrows_the_rest(run, clone, tmp_path):
    ontonotes = {"corpus": "ontonotes", **licensed_corpus(tmp_path, "ontonotes")}
    assert trained(run("train", clone, steps=1, **ontonotes)) == ["appositions", "coreference"]
    scores = srsly.read_json(clone / "metrics/ontonotes/test.json")
    assert "appositions_f" in scores
    assert "spans_sc_f" not in scores


def test_fine_tuning_keeps_the_bundled_labels_and_adds_the_new_ones(run, clone, tmp_path):
    run("fine-tune", clone, corpus="ace2004", steps=1, **licensed_corpus(tmp_path, "ace"))
    labels = spacy.load(clone / "training/ace2004/pipeline").get_pipe("nested_mentions").labels
    assert labels == (*spacy_nested.load().get_pipe("nested_mentions").labels, "ORG", "PER")


def test_fine_tuning_starts_appositions_from_the_bundled_classifier(run, clone):
    assert trained(run("fine-tune", clone, steps=1)) == ["mentions", "appositions"]
    doc = spacy.load(clone / "training/sample/pipeline")("They met Tom Reed, a lawyer.")
    assert [each.head.text for each in doc._.appositions] == ["Tom Reed"]


def test_a_student_learns_its_teachers_labels(run, clone, tmp_path):
    ace = {"corpus": "ace2005", **licensed_corpus(tmp_path, "ace")}
    run("distill", clone, steps=1, teacher="spacy_nested", text="assets/demo.txt", **ace)
    student = spacy.load(clone / "training/ace2005/distilled/pipeline")
    assert {"PER", "person"} <= set(student.get_pipe("nested_mentions").labels)


def test_missing_text_for_the_teacher_gets_one_message(run, clone, capsys):
    (clone / "empty").mkdir()
    with pytest.raises(SystemExit):
        run("distill", clone, teacher="spacy_nested", text="empty")
    assert capsys.readouterr().err.startswith("Error: ../../empty: ")


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("conll", "'conll' is none of sample, gum,"),
        ("ace2005", "Set --vars.folder to your copy"),
        ("gum", "is missing. Run `spacy project assets`"),
        ("genia", "is missing. Run `spacy project assets`"),
    ],
)
def test_a_corpus_that_is_not_there_says_how_to_get_it(run, clone, capsys, corpus, message):
    with pytest.raises(SystemExit):
        run("convert", clone, corpus=corpus)
    assert message in capsys.readouterr().err


def test_gum_is_unpacked_from_where_assets_puts_it_and_can_leave_out_genres(run, clone):
    splits = {"train": ["news_a", "fiction_b"], "dev": ["news_c"], "test": ["news_d"]}
    conllu = (SAMPLES / "conllu" / "curie.conllu").read_text(encoding="utf-8")
    files = {"splits.md": "", "xml/other.xml": "<text/>"}
    for split, names in splits.items():
        files["splits.md"] += f"## {split}\n" + "".join(f"* GUM_{name}\n" for name in names)
        for name in names:
            files[f"dep/GUM_{name}.conllu"] = conllu.replace("id = curie", f"id = GUM_{name}")
    [asset] = [each for each in load_project_config(clone)["assets"] if "/gum/" in each["url"]]
    archive = clone / asset["dest"]
    archive.parent.mkdir(parents=True)
    with tarfile.open(archive, "w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"gum-72ce5ac/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))

    def train_ids(corpus):
        run("convert", clone, corpus=corpus)
        return {doc_id(doc) for doc in read_docs(clone / "corpus" / corpus / "train.spacy")}

    assert train_ids("gum") == {"GUM_news_a", "GUM_fiction_b"}
    assert train_ids("gum-open") == {"GUM_news_a"}
    assert not (archive.parent / "xml").exists()
