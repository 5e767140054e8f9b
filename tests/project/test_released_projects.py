"""Projects that an earlier release's `init` wrote must still run."""

import re
import shutil
from pathlib import Path

import pytest
import spacy
import srsly

from tests.project.projects import edit_configs

RELEASES = Path(__file__).parents[1] / "releases"
PROJECTS = sorted(file.parent for file in RELEASES.glob("*/*/project.yml"))


@pytest.mark.parametrize("stored", PROJECTS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_stored_project_runs_every_workflow(run, stored, tmp_path):
    project = shutil.copytree(stored, tmp_path / stored.name)
    shutil.copytree(stored.parent / "annotations", tmp_path / "annotations")
    edit_configs(project, max_steps=2, eval_frequency=2, rows=500, size=100)
    file = project / "project.yml"
    file.write_text(re.sub(r"max_steps=\d+", "max_steps=1", file.read_text()))
    run("train", project)
    assert {"spans_sc_f", "appositions_f"} <= srsly.read_json(project / "metrics/test.json").keys()
    if stored.name == "fine_tuning":
        doc = spacy.load(project / "training/pipeline")("They met Tom Reed, a lawyer.")
        assert [each.head.text for each in doc._.appositions] == ["Tom Reed"]
        return
    run("package", project)
    assert len(list(project.glob("packages/*.whl"))) == 2
    texts = (record["text"] for record in srsly.read_jsonl(tmp_path / "annotations/train.jsonl"))
    srsly.write_jsonl(project / "text.jsonl", ({"text": text} for text in texts))
    run("distill", project, text="text.jsonl", teacher="spacy_nested")
    assert spacy.load(project / "training/distilled/pipeline").pipe_names[-1] == "appositions"
