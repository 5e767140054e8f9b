from collections import defaultdict
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import Entity, set_annotated_labels, set_entities
from spacy_nested.scoring.assignment import best_assignment
from spacy_nested.scoring.coreference import count_chains, score_coreference, scores_from_counts
from tests.coreference.stories import VOCAB, story


def group(entity_of):
    chains = defaultdict(set)
    for mention, entity in entity_of.items():
        chains[entity].add(mention)
    return list(chains.values())


# scorch cannot score two clusterings that have no mention in common.
numbers = st.integers(0, 6)
clusterings = st.fixed_dictionaries({0: numbers}, optional=dict.fromkeys(range(1, 20), numbers))


@given(clusterings.map(group), clusterings.map(group))
def test_the_scores_are_those_of_scorch(predicted, gold):
    ours = scores_from_counts(count_chains(predicted, gold))
    for metric in ("muc", "b_cubed", "ceaf_e"):
        expected = getattr(scorch, metric)(gold, predicted)
        assert [ours[f"{metric}_{name}"] for name in "rpf"] == pytest.approx(expected)
    assert ours["conll_f"] == pytest.approx(scorch.conll2012(gold, predicted))


@given(st.lists(st.dictionaries(st.integers(0, 4), st.floats(0, 1)), max_size=5))
def test_the_best_assignment_is_the_best_of_all_pairings(gains):
    totals = (
        sum(row.get(column, 0) for row, column in zip(gains, columns, strict=True))
        for columns in permutations(range(5), len(gains))
    )
    assert best_assignment(gains) == pytest.approx(max(totals))


def conll_f(*pairs):
    examples = [Example(story(predicted), story(gold)) for predicted, gold in pairs]
    return score_coreference(examples)["coreference_conll_f"]


def test_mentions_are_compared_by_their_characters():
    predicted = Doc(VOCAB, ["Ida Holm", "said", "she", "won"])
    set_entities(predicted, [Entity([predicted[:1], predicted[2:3]])])
    example = Example(predicted, story("[1 Ida Holm ] said [1 she ] won"))
    assert score_coreference([example])["coreference_conll_f"] == 1


def test_singletons_count_only_in_a_corpus_that_has_some():
    pair = "[1 Ida ] fed [1 her ] [2 dog ]", "[1 Ida ] fed [1 her ] dog"
    assert conll_f(pair) == 1
    assert conll_f(pair, ("[1 Bo ]", "[1 Bo ]")) == pytest.approx((1 + 6 / 7 + 4 / 5) / 3)


def test_labels_that_are_not_annotated_are_not_scored():
    gold = story("[1 Ida ] fed [1 her ] dog and it")
    set_annotated_labels(gold, ["person"])
    predicted = story("[1 Ida ] fed [1 her ] [2:animal dog ] and [2:animal it ]")
    assert score_coreference([Example(predicted, gold)])["coreference_conll_f"] == 1


def test_a_corpus_without_entities_has_no_scores():
    example = Example(story("[1 Ida ]"), story("[1 Ida ]", entities=False))
    assert set(score_coreference([example]).values()) == {None}
