import zipfile

import pytest
import spacy
import srsly
from spacy.util import load_config

from spacy_nested.errors import InputError, PipelineError
from spacy_nested.training.export import export
from tests.project.projects import SAMPLE, edit_configs, init, steps_of, write_treebank
from tests.tiny_transformer import write_tiny_transformer


def test_an_encoder_pipeline_trains_is_exported_and_is_distilled(run, tmp_path, capsys):
    data, project = tmp_path / "data.spacy", tmp_path / "project"
    docs = write_treebank(data, mentions=True)
    encoder = write_tiny_transformer(tmp_path / "encoder", docs)
    init(project, "--data", data, "--lang", "de", "--encoder", encoder, "--steps", 30)
    edit_configs(project, warmup_steps=1, eval_frequency=30, initial_rate=0.004, rows=500, size=200)
    run("train", project)
    assert "F1 of mentions on dev: 100.0 in float, 100.0 in int8." in capsys.readouterr().out
    exported = spacy.load(project / "training/exported")
    assert exported.get_pipe("tok2vec").model.shims[0].is_int8
    assert exported.get_pipe("nested_mentions").model.get_ref("tok2vec").shims[0].is_int8

    run("package", project)
    [wheel] = (project / "packages").glob("de_*")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    meta = srsly.read_json(tmp_path / "site/de_project/meta.json")
    assert [each.partition(">")[0] for each in meta["requirements"]] == ["spacy-nested"]

    (project / "text").write_text(docs[0].text * 8, encoding="utf-8")
    run("distill", project)
    student = spacy.load(project / "training/distilled/pipeline")
    assert "PretrainedEncoder" not in student.config.to_str()
    for nlp in (exported, student):
        doc = nlp(docs[0].text)
        assert [span.text for span in doc.spans["sc"]] == ["Anna"] * 12
        assert [each.attrs[0].text for each in doc._.appositions] == ["die Ärztin"] * 12


def test_a_model_that_the_int8_runtime_cannot_run_trains_on_spacy_transformers(run, tmp_path):
    data, project = tmp_path / "data.spacy", tmp_path / "project"
    docs = write_treebank(data, mentions=True, entities=True)
    encoder = write_tiny_transformer(tmp_path / "encoder", docs, activation="relu")
    result = init(project, "--data", data, "--lang", "de", "--encoder", encoder, "--steps", 1)
    assert "cannot be exported to int8" in result.stdout
    assert "export" not in steps_of(project)
    run("train", project)
    assert spacy.load(project / "training/pipeline").pipe_factories["tok2vec"] == "transformer"


def test_every_other_member_of_an_ensemble_is_small(tmp_path):
    encoder = write_tiny_transformer(tmp_path / "encoder", [])
    init(tmp_path / "project", "--data", SAMPLE, "--encoder", encoder, "--ensemble", 3)
    configs = [load_config(tmp_path / f"project/configs/mentions{n}.cfg") for n in ("", 2, 3)]
    encoders = [config["components"]["nested_mentions"]["model"]["tok2vec"] for config in configs]
    assert [each.get("name") for each in encoders] == [str(encoder), None, str(encoder)]
    assert [config["system"]["seed"] for config in configs] == [0, 1, 2]


def test_what_cannot_be_exported_is_refused(tmp_path):
    spacy.blank("en").to_disk(blank := tmp_path / "blank")
    with pytest.raises(PipelineError, match="PretrainedEncoder"):
        export(str(blank), tmp_path / "exported")
    with pytest.raises(InputError, match="is the pipeline itself"):
        export(str(blank), blank)
    assert not (tmp_path / "exported").exists()
