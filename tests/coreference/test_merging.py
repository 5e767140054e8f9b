"""Joining the entities of a long text's sections."""

import pytest

from spacy_nested.annotations import get_entities, join_docs
from spacy_nested.coreference.merging import merge_entities
from tests.coreference.stories import chains, descriptions, link, story


def merged(*pieces):
    doc = join_docs([story(piece) for piece in pieces])
    merge_entities(doc)
    return chains(doc)


def test_a_character_is_one_entity_after_the_pieces_are_joined():
    found = merged("[1 <Ida Holm> ] said [1 she ] won", "[1 <Ida> ] and [2 <Bo> ]", "[1 <Holm> ]")
    assert found == [["Ida Holm", "she", "Ida", "Holm"], ["Bo"]]


def test_relatives_stay_apart_after_the_pieces_are_joined():
    found = merged(
        "[1 <Tom Reed> ] and [2 <Ann Reed> ]", "[1 <Reed> ] and [2 <Ann> ]", "[1 <Reed> ]"
    )
    assert found == [["Tom Reed"], ["Ann Reed", "Ann"], ["Reed", "Reed"]]


def test_a_man_and_a_woman_of_one_name_stay_apart_after_the_pieces_are_joined():
    man, woman = (f"[1 <Reed> ] [1 {word} ] [1 {word} ]" for word in ("he", "she"))
    assert list(map(set, merged(man, woman, man))) == [{"Reed", "he"}, {"Reed", "she"}]


def test_a_stray_link_does_not_join_two_characters():
    assert len(merged("[1 <Ida> ] " * 9 + "[1 <Bo> ]", "[1 <Bo> ] [1 <Bo> ]")) == 2


def test_the_narrator_is_one_entity_but_a_quoted_speaker_is_not():
    narration = "[1 I ] took [1 my ] hat as [1 I ] left ."
    assert list(map(len, merged(narration, f"“ {narration} ”", narration))) == [6, 3]


def test_merging_keeps_descriptions_and_averages_confidence():
    doc = join_docs([link("[- <Ida> ] is [- a judge ] ."), link("[- <Ida> ] left")])
    merge_entities(doc)
    assert descriptions(doc) == [("a judge", "copula")]
    assert get_entities(doc)[0].confidence == pytest.approx((1 + 0.8 + 0.85) / 3, abs=0.02)
    assert get_entities(doc)[0].link_confidences == pytest.approx((1, 0.8, 0.85), abs=0.02)
