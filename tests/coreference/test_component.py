import pytest

from tests.coreference.stories import STORIES, chains, example_of, story


@pytest.mark.parametrize("line", STORIES)
def test_it_learns_its_examples_by_heart(trained, line):
    assert chains(trained(story(line, trained.vocab, entities=False))) == chains(story(line))


def test_perfect_chains_score_one(trained):
    scores = trained.evaluate([example_of(line, trained.vocab) for line in STORIES])
    assert scores["coreference_conll_f"] == pytest.approx(1)
