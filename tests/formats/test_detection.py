import pytest

from spacy_nested.errors import InputError
from spacy_nested.formats import Tally
from spacy_nested.formats.detection import find_files


def detect(path, format=None):
    format, files = find_files(path, format, "utf-8", Tally())
    return format, [file.name for file in files]


def test_the_first_annotated_record_decides(save):
    path = save("a.jsonl", {"text": "a", "label": ["sport"]}, {"text": "b", "label": [[0, 1, "X"]]})
    assert detect(path) == ("doccano", ["a.jsonl"])


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", "Plain prose.\n"), ("a.csv", "a,b"), ("a.jsonl", '{"x": 1}')]
)
def test_an_open_case_asks_for_the_format(save, name, text):
    with pytest.raises(InputError, match="cannot tell the format; name it with --format"):
        detect(save(name, text))


def test_a_folder_is_searched_past_hidden_files_and_paperwork(save, tmp_path):
    for name in ("b/x.ann", "b/x.txt", "a.ann", "a.txt", "._a.ann", "README.txt", "tools.conf"):
        save(name, "")
    save("settings.json", "not JSON")
    assert detect(tmp_path) == ("brat", ["a.ann", "x.ann"])


def test_a_folder_of_two_formats_asks_which(save, tmp_path):
    save("a.conllu", "")
    save("b.bio", "")
    with pytest.raises(InputError, match=r"conllu .* and bio .* choose one with --format"):
        detect(tmp_path)
    assert detect(tmp_path, "bio") == ("bio", ["b.bio"])
