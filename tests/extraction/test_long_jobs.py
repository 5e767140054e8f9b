import json
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spacy_nested.errors import InputError
from spacy_nested.extraction import resuming, workers
from spacy_nested.extraction.journal import Journal
from spacy_nested.extraction.runner import FinishedBatch, InputDigest, Runner
from spacy_nested.formats import doc_to_json, read_docs
from tests.extraction.command import records, run

LINES = [json.dumps({"text": f"Ada, mayor of Leeds, is {age}."}) + "\n" for age in range(10)]
BAD_LINES = ['{"text": 1984}\n', '{"text": "\\ud83d"}\n', '{"text": "Ada\n']


@pytest.fixture(autouse=True)
def small_batches(in_an_empty_folder, monkeypatch):
    monkeypatch.setattr(workers, "BATCH_ITEMS", 3)
    Path("in.jsonl").write_text("".join(LINES))


@pytest.fixture
def annotated(monkeypatch):
    """The ids of the texts annotated so far. Ctrl-C comes at the seventh, the first time."""
    ids, run_batch = [], Runner._run_batch

    def run_until_stopped(runner, texts):
        ids.extend(text.id for text in texts)
        if len(ids) == 9:
            raise KeyboardInterrupt
        return run_batch(runner, texts)

    monkeypatch.setattr(Runner, "_run_batch", run_until_stopped)
    return ids


def names():
    return {path.name for path in Path().iterdir()}


def content(path):
    if path.endswith(".spacy"):
        return [doc_to_json(doc) for doc in read_docs(path)]
    return Path(path).read_bytes()


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".spacy", ".html"])
def test_a_resumed_run_does_only_the_rest_and_gives_what_a_whole_run_gives(
    rules, annotated, suffix
):
    common = ["in.jsonl", "--model", rules, "--output"]
    stopped = run(*common, f"out{suffix}", status=130)
    assert f"out{suffix}.partial holds the 6 documents done so far. Add --resume" in stopped.stderr
    assert names() == {"in.jsonl", f"out{suffix}.partial"}
    resumed = run(*common, f"out{suffix}", "--resume")
    assert annotated[9:] == [f"in.jsonl#{number}" for number in (7, 8, 9, 10)]
    assert resumed.stderr.endswith(": 10 documents, 30 mentions\n")
    run(*common, f"whole{suffix}")
    assert content(f"out{suffix}") == content(f"whole{suffix}")
    assert names() == {"in.jsonl", f"out{suffix}", f"whole{suffix}"}


def test_a_run_that_is_killed_can_be_resumed(rules):
    common = ["--model", rules, "--format", "jsonl", "--output"]
    # A batch is full once the next text has come.
    lines = json.dumps({"text": "Ada " + "slept " * 5000}) + "\n" + "".join(LINES)
    command = [sys.executable, "-m", "spacy_nested", "extract", *common, "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
        print(lines * 2, file=process.stdin, flush=True)
        journal = Path("out.jsonl.partial")
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 600):
            time.sleep(0.05)
        assert "another run is writing" in run(*common, "out.jsonl", stdin="", status=1).stderr
        process.kill()
    resumed = run(*common, "out.jsonl", "--resume", stdin=lines * 2)
    assert resumed.stderr.startswith("Resuming after 11 documents.")
    assert Path("out.jsonl").read_text() == run(*common, "-", stdin=lines * 2).stdout


@pytest.mark.parametrize("changed", ["the input", "the model", "the options"])
def test_resuming_is_refused_after_a_change_and_the_work_is_kept(rules, annotated, changed):
    shutil.copytree(rules, "model")
    common = ["in.jsonl", "--model", "model", "--output", "out.csv"]
    run(*common, status=130)
    kept = Path("out.csv.partial").read_bytes()
    file = {"the input": "in.jsonl", "the model": "model/span_ruler/patterns"}.get(changed)
    for path in Path().glob(f"{file}*"):
        path.write_text(path.read_text().replace("is 9", "is 90").replace("LOC", "GPE"))
    options = [] if file else ["--no-entities"]
    refused = run(*common, *options, "--resume", status=1)
    assert f"cannot resume, because {changed} changed" in refused.stderr
    assert Path("out.csv.partial").read_bytes() == kept
    assert run(*common).stderr.startswith("Starting over.")
    assert names() == {"in.jsonl", "model", "out.csv"}


def test_resuming_with_nothing_to_resume_does_the_whole_run(rules):
    result = run("in.jsonl", "--model", rules, "--output", "out.jsonl", "--resume")
    assert result.stderr.startswith("There is no unfinished run")
    assert len(Path("out.jsonl").read_text().splitlines()) == 10


@pytest.mark.parametrize("padding", [b"", b"\0" * 50])
def test_a_journal_that_is_torn_at_any_byte_gives_its_whole_batches_and_takes_more(padding):
    batches = [FinishedBatch(InputDigest(1, n, "x"), [b"doc" * n], {}, []) for n in range(3)]
    journal, ends = Journal(Path("out")), []
    journal.start({"name": "value"})
    for batch in batches:
        ends.append(journal.path.stat().st_size)
        journal.append(batch)
    journal.close(keep=True)
    whole = journal.path.read_bytes()
    for size in range(len(whole)):
        journal.path.write_bytes(whole[:size] + padding)
        torn = Journal(Path("out"))
        assert torn.read_identity() == ({"name": "value"} if size >= ends[0] else None)
        if size >= ends[0]:
            intact = batches[: sum(end <= size for end in ends[1:])]
            assert list(torn.read_batches()) == intact
            torn.append(batches[-1])
            assert list(torn.read_batches()) == [*intact, batches[-1]]
        torn.close(keep=False)


def test_a_file_of_the_users_is_not_taken_for_a_journal():
    Path("out.partial").write_text("precious")
    with pytest.raises(InputError, match="is in the way"):
        Journal(Path("out"))
    assert Path("out.partial").read_text() == "precious"


@pytest.mark.parametrize("output", ["-", "out.jsonl"])
def test_each_bad_record_is_listed_once_with_its_line_and_then_counted(rules, output):
    Path("in.jsonl").write_text("".join([LINES[0], *BAD_LINES, LINES[1]]))
    result = run("in.jsonl", "--model", rules, "--output", output, "--skip-bad")
    said = [line.split(": ")[0] for line in result.stderr.splitlines() if "Skipped" in line]
    listed = [f"Skipped in.jsonl:{line}" for line in (2, 3, 4)]
    assert said == [*listed, "Skipped 3 bad records, listed above"]
    found = records(result) or map(json.loads, Path(output).read_text().splitlines())
    assert [record["id"] for record in found] == ["in.jsonl#1", "in.jsonl#5"]


def test_nothing_but_bad_records_is_an_error(rules):
    Path("in.jsonl").write_text("".join(BAD_LINES))
    result = run("in.jsonl", "--model", rules, "--output", "out.csv", "--skip-bad", status=1)
    assert "every record with a text is bad" in result.stderr
    assert names() == {"in.jsonl"}


def test_a_bad_record_at_the_end_of_a_file_is_found_before_any_work(rules, annotated):
    Path("in.jsonl").write_text("".join([*LINES, BAD_LINES[0]]))
    result = run("in.jsonl", "--model", rules, "--output", "new/out.csv", status=1)
    assert result.stderr.startswith("Error: in.jsonl:11:")
    assert "--skip-bad" in result.stderr
    assert (annotated, names()) == ([], {"in.jsonl"})


def test_a_bad_record_at_the_end_of_a_pipe_does_not_cost_the_work_before_it(rules, monkeypatch):
    monkeypatch.setattr(resuming, "MIN_KEPT_CHARS", 100)
    common = ["--model", rules, "--format", "jsonl", "--output", "out.jsonl"]
    lines = "".join([*LINES, BAD_LINES[0]])
    assert "holds the 9 documents" in run(*common, stdin=lines, status=1).stderr
    other = run(*common, "--resume", stdin=lines.replace("Ada", "Ida"), status=1)
    assert "because the input changed" in other.stderr
    resumed = run(*common, "--resume", "--skip-bad", stdin=lines)
    assert resumed.stderr.startswith("Resuming after 9 documents.")
    assert len(Path("out.jsonl").read_text().splitlines()) == 10


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_an_output_keeps_the_permissions_of_the_file_that_it_replaces(rules, annotated, mode):
    Path("out.csv").touch()
    Path("out.csv").chmod(mode)
    common = ["in.jsonl", "--model", rules, "--output", "out.csv"]
    run(*common, status=130)
    assert stat.S_IMODE(os.lstat("out.csv.partial").st_mode) == 0o600
    run(*common, "--resume")
    assert stat.S_IMODE(os.lstat("out.csv").st_mode) == mode
