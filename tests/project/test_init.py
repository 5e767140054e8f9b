import importlib.metadata
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.util import load_config
from typer.testing import CliRunner

from spacy_nested.annotations import Apposition, set_appositions
from spacy_nested.cli import app
from spacy_nested.formats import read_docs
from tests.tiny_transformer import write_tiny_transformer

SAMPLE = Path(__file__).parents[2] / "assets" / "sample"


def init(*arguments):
    return CliRunner().invoke(app, ["init", *map(str, arguments)])


def write_abstracts(folder, verb=" binds", encoding="utf-8"):
    folder.mkdir()
    for number in range(10):
        (folder / f"{number}.txt").write_text(f"IL{number} gene{verb} cells.", encoding=encoding)
        annotations = f"T1\tDNA 0 8\tIL{number} gene\nT2\tprotein 0 3\tIL{number}\n"
        (folder / f"{number}.ann").write_text(annotations, encoding=encoding)
    return folder


def shorten_training(project, steps):
    for config in project.glob("configs/*.cfg"):
        text = re.sub(r"(?m)^max_steps = .*", f"max_steps = {steps}", config.read_text())
        config.write_text(text)
    file = project / "project.yml"
    file.write_text(re.sub(r"max_steps=\d+", f"max_steps={steps}", file.read_text()))


def steps_of(project):
    return srsly.read_yaml(project / "project.yml")["workflows"]["train"]


def test_a_brat_folder_becomes_a_scored_model_and_two_wheels(run, tmp_path):
    data = write_abstracts(tmp_path / "Zoë's abstracts", verb="_binds")
    project = tmp_path / "My Project"
    result = init(project, "--data", data)
    assert "uses the fine tokenizer: 8 of 16 mentions" in result.stdout
    assert steps_of(project) == ["convert", "train-mentions", "assemble", "evaluate"]
    shorten_training(project, 40)
    run("train", project)
    assert srsly.read_json(project / "metrics/test.json")["spans_sc_f"] == 1

    run("package", project)
    wheels = sorted((project / "packages").iterdir())
    version = importlib.metadata.version("spacy-nested")
    assert [wheel.name for wheel in wheels] == [
        "en_my_project-0.1.0-py3-none-any.whl",
        f"spacy_nested-{version}-py3-none-any.whl",
    ]
    site = tmp_path / "site"
    for wheel in wheels:
        zipfile.ZipFile(wheel).extractall(site)
    [model] = importlib.metadata.distributions(name="en_my_project", path=[str(site)])
    assert any(requirement.startswith("spacy-nested") for requirement in model.requires)
    script = """
import spacy, spacy_nested.training.project.configs as configs
doc = spacy.load("en_my_project")("IL3 gene_binds cells.")
print([(span.text, span.label_) for span in doc.spans["sc"]])
print(configs.CONFIGS_PATH)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=site, capture_output=True, text=True
    )
    assert loaded.stdout.splitlines() == [
        "[('IL3 gene', 'DNA'), ('IL3', 'protein')]",
        str(site / "spacy_nested" / "configs"),
    ], loaded.stderr


def test_corrected_annotations_are_converted_again(run, tmp_path):
    data, project = write_abstracts(tmp_path / "data", " naïve", "latin-1"), tmp_path / "project"
    init(project, "--data", data, "--encoding", "latin-1")
    assert len(run("convert", project)) == 1
    assert run("convert", project) == []
    (data / "0.ann").write_text("")
    run("convert", project)
    assert sum(len(doc.spans["sc"]) for doc in read_docs(project / "corpus")) == 18


def test_splits_that_the_data_has_are_kept_and_dev_stands_in_for_test(run, tmp_path):
    data, project = tmp_path / "data", tmp_path / "project"
    data.mkdir()
    shutil.copy(SAMPLE / "train.jsonl", data / "Train.jsonl")
    shutil.copy(SAMPLE / "dev.jsonl", data / "valid.jsonl")
    init(project, "--data", data)
    assert "train-appositions" in steps_of(project)
    run("convert", project)
    sizes = {file.stem: len(DocBin().from_disk(file)) for file in project.glob("corpus/*")}
    assert sizes == {"train": 26, "dev": 6, "test": 6}


def test_it_says_which_file_is_which_split_and_what_it_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("corpus-train", "corpus-dev", "extra"):
        record = {"text": name, "spans": [{"start": 0, "end": len(name), "label": "X"}]}
        srsly.write_jsonl(f"data/{name}.jsonl", [record])
    result = init("project", "--data", "data")
    assert result.stdout.splitlines()[:3] == [
        "train: data/corpus-train.jsonl",
        "dev: data/corpus-dev.jsonl",
        "test: data/corpus-dev.jsonl",
    ]
    assert result.stderr == "Warning: Left out, as not train, dev or test: 'extra.jsonl'.\n"


def test_a_corpus_of_only_ents_is_pointed_to_convert(tmp_path):
    vocab = spacy.blank("xx").vocab
    DocBin(docs=[Doc(vocab, [word], ents=["B-X"]) for word in "abc"]).to_disk(tmp_path / "a.spacy")
    assert "--from-ents" in init(tmp_path / "project", "--data", tmp_path / "a.spacy").stderr


def test_another_language_gets_its_own_tokenizer(tmp_path):
    data, project = tmp_path / "data.jsonl", tmp_path / "project"
    span = {"start": 0, "end": 2, "label": "LOC"}
    srsly.write_jsonl(data, [{"text": f"北京大学{n}", "spans": [span]} for n in range(3)])
    init(project, "--data", data, "--lang", "zh")
    for name in ("mentions", "pipeline"):
        nlp = load_config(project / "configs" / f"{name}.cfg")["nlp"]
        assert (nlp["lang"], nlp["tokenizer"]["@tokenizers"]) == ("zh", "spacy.zh.ChineseTokenizer")


def test_appositions_without_parses_are_left_out_of_another_language(tmp_path):
    result = init(tmp_path / "project", "--data", SAMPLE, "--lang", "de")
    assert "outside English, their data must have parses" in result.stdout
    assert "train-appositions" not in steps_of(tmp_path / "project")


def write_treebank(path, mentions=False):
    vocab, docs = spacy.blank("de").vocab, []
    for name in ("Anna", "Berta", "Clara", "Dora"):
        doc = Doc(
            vocab,
            words=[name, ",", "die", "Ärztin", ",", "lacht"] * 12,
            tags=["NE", "$,", "ART", "NN", "$,", "VVFIN"] * 12,
            deps=["nsubj", "punct", "det", "appos", "punct", "ROOT"] * 12,
            heads=[6 * sentence + head for sentence in range(12) for head in (5, 3, 3, 0, 0, 5)],
        )
        starts = range(0, len(doc), 6)
        set_appositions(doc, [Apposition(doc[i : i + 1], [doc[i + 2 : i + 4]]) for i in starts])
        if mentions:
            doc.spans["sc"] = [Span(doc, i, i + 1, "person") for i in starts]
        docs.append(doc)
    DocBin(docs=docs).to_disk(path)
    return docs


def test_a_treebank_trains_its_own_parser_for_appositions(run, tmp_path):
    data, project = tmp_path / "data.spacy", tmp_path / "project"
    write_treebank(data)
    init(project, "--data", data, "--lang", "de")
    shorten_training(project, 1)
    run("train", project)
    nlp = spacy.load(project / "training/pipeline")
    assert nlp.pipe_names == ["tok2vec", "tagger", "parser", "appositions"]
    assert "VVFIN" in nlp.get_pipe("tagger").labels


def test_a_transformer_pipeline_trains_and_is_distilled_into_a_small_one(run, tmp_path):
    data, project = tmp_path / "data.spacy", tmp_path / "project"
    docs = write_treebank(data, mentions=True)
    encoder = write_tiny_transformer(tmp_path / "encoder", docs)
    init(project, "--data", data, "--lang", "de", "--encoder", encoder)
    shorten_training(project, 30)
    for config in project.glob("configs/*.cfg"):
        text = re.sub(r"warmup_steps = .*", "warmup_steps = 1", config.read_text())
        text = re.sub(r"eval_frequency = .*", "eval_frequency = 30", text)
        config.write_text(text.replace("initial_rate = 0.0001", "initial_rate = 0.002"))
    run("train", project)
    (project / "text").write_text(docs[0].text * 8, encoding="utf-8")
    (classifier,) = [each for each in run("distill", project) if "appositions_distill" in each]
    assert "--paths.train corpus/train.spacy" in classifier
    for folder, encoder_factory in (("pipeline", "transformer"), ("distilled/pipeline", "tok2vec")):
        nlp = spacy.load(project / "training" / folder)
        assert nlp.pipe_factories["tok2vec"] == encoder_factory
        doc = nlp(docs[0].text)
        assert [span.text for span in doc.spans["sc"]] == ["Anna"] * 12
        assert [each.attrs[0].text for each in doc._.appositions] == ["die Ärztin"] * 12


def test_an_encoder_goes_into_the_transformer_config(tmp_path):
    pytest.importorskip("spacy_transformers")
    init(tmp_path / "project", "--data", SAMPLE, "--encoder", "distilbert/distilroberta-base")
    config = load_config(tmp_path / "project/configs/mentions.cfg")
    encoder = config["components"]["nested_mentions"]["model"]["tok2vec"]
    assert encoder["name"] == "distilbert/distilroberta-base"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["data", "--data", SAMPLE], "data: exists already"),
        (["data/project", "--data", "data"], "lies inside the data"),
        (["project", "--data", "nowhere"], "nowhere: no such file or folder"),
        (["project", "--data", "data/0.ann"], "3 splits need as many"),
        (["project", "--data", "data", "--lang", "klingon"], "klingon"),
        (["project", "--data", "data", "--lang", "de", "--fine-tune"], "which is English"),
        (["project", "--data", "plain.jsonl"], "plain.jsonl: the training split has no mentions"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_abstracts(tmp_path / "data")
    srsly.write_jsonl("plain.jsonl", [{"text": text} for text in "abc"])
    before = sorted(tmp_path.rglob("*"))
    result = init(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert sorted(tmp_path.rglob("*")) == before
