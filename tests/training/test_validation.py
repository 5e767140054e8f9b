import numpy as np
import pytest
from spacy.tokens import DocBin

from spacy_nested.errors import InputError
from spacy_nested.training.validation import Trial, cross_validate, learning_curve
from tests.bracketed import bracketed
from tests.training.test_train import CONFIG


@pytest.fixture
def trial(tmp_path):
    train = [bracketed(f"[X t{number} ] ran") for number in range(8)]
    splits = {"train": [*train, bracketed("[X:0.9 unchecked ]")], "dev": [bracketed("[X d ] ran")]}
    for split, docs in splits.items():
        DocBin(docs=docs).to_disk(tmp_path / f"{split}.spacy")
    return Trial(CONFIG, {f"paths.{split}": str(tmp_path / f"{split}.spacy") for split in splits})


@pytest.fixture
def runs(monkeypatch):
    """The first words of each run's training and scored documents. Only dev is ever right."""
    found = []

    def counts(trial, train, scored):
        found.append([{doc[0].text for doc in docs} for docs in (train, scored)])
        rights = [doc[0].text == "d" for doc in scored]
        return np.array([[(right, 1, right, 1)] for right in rights], dtype=float)

    monkeypatch.setattr(Trial, "counts", counts)
    return found


def test_each_reviewed_document_is_scored_once_by_a_model_that_did_not_see_it(trial, runs):
    result = cross_validate(trial, 3)
    reviewed = {"d", *(f"t{number}" for number in range(8))}
    assert sorted(word for _, scored in runs for word in scored) == sorted(reviewed)
    assert all(train == reviewed - scored | {"unchecked"} for train, scored in runs)
    assert (result["documents"], result["f"]) == (9, pytest.approx(1 / 9))


def test_a_curve_trains_on_nested_sets_and_scores_on_dev(trial, runs):
    assert [row["documents"] for row in learning_curve(trial)] == [2, 3, 5, 9]
    assert runs[0][0] < runs[1][0] < runs[2][0] < runs[3][0]
    assert all(scored == {"d"} for _, scored in runs)


@pytest.mark.parametrize("folds", [1, 10])
def test_an_impossible_number_of_folds_is_refused(trial, folds):
    with pytest.raises(InputError, match="here 9"):
        cross_validate(trial, folds)
