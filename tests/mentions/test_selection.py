import pytest
import spacy
from spacy.tokens import Span

from spacy_nested.annotations import Mention, get_mentions, get_name, get_near_misses, get_parent
from spacy_nested.errors import PipelineError
from spacy_nested.mentions.selection import Selection

MENTIONS = [
    Mention(0, 7, "person", (1, 2), "nominal", 0.9),
    Mention(3, 7, "organization", (4, 5), "name", 0.8),
    Mention(6, 7, "place", (6, 7), "name", 0.7),
    Mention(8, 9, "person", (8, 9), "pronoun", 0.6),
]


@pytest.fixture(scope="module")
def blank():
    return spacy.blank("en")


@pytest.fixture
def doc(blank):
    return blank("The governor of the Bank of England saw her")


def labelled(spans):
    return [(span.text, span.label_) for span in spans]


def test_by_default_all_mentions_are_written_with_scores_as_spancat_has_them(doc):
    Selection().write(doc, "sc", reversed(MENTIONS))
    assert get_mentions(doc, "sc", names=False) == MENTIONS
    assert doc.spans["sc"].attrs["scores"].tolist() == pytest.approx([0.9, 0.8, 0.7, 0.6])
    assert not doc.has_annotation("ENT_IOB")


def test_parents_follow_the_filtered_set(doc):
    Selection(keep_labels=["person", "place"]).write(doc, "sc", MENTIONS)
    governor, england, _ = doc.spans["sc"]
    assert get_parent(england) == governor
    assert get_near_misses(doc, "sc") == [MENTIONS[1]]


def test_labels_are_kept_after_they_are_mapped(doc):
    selection = Selection(["name"], ["ORG", "person"], {"organization": "ORG"})
    selection.write(doc, "sc", MENTIONS, [Mention(4, 7, "organization", confidence=0.1)])
    assert labelled(doc.spans["sc"]) == [("the Bank of England", "ORG")]
    assert get_near_misses(doc, "sc")[0].label == "ORG"


def test_labels_that_merge_leave_the_more_confident_mention(doc):
    both = [Mention(6, 7, "place", confidence=0.5), Mention(6, 7, "organization", confidence=0.6)]
    Selection(label_map={"place": "GPE", "organization": "GPE"}).write(doc, "sc", both)
    assert get_mentions(doc, "sc") == [Mention(6, 7, "GPE", confidence=0.6)]


def test_mentions_that_differ_only_in_their_parts_stay_apart_under_a_new_label(doc):
    whole = Mention(0, 5, "sign", confidence=0.5)
    Selection(label_map={"sign": "S"}).write(
        doc, "sc", [whole, whole._replace(parts=((0, 1), (4, 5)))]
    )
    assert [each.parts for each in get_mentions(doc, "sc")] == [None, ((0, 1), (4, 5))]


def test_a_discontinuous_mention_stays_out_of_the_flat_layer(blank):
    doc = blank("B and T cells")
    mentions = [Mention(0, 4, "cell", parts=((0, 1), (3, 4))), Mention(2, 4, "cell")]
    Selection(ents="outermost").write(doc, "sc", mentions)
    assert labelled(doc.ents) == [("T cells", "cell")]


def test_a_label_map_does_not_change_a_name(blank):
    doc = blank("the Committee on Foreign Relations")
    mentions = [
        Mention(0, 5, "organization", (1, 2), "name", 0.9),
        Mention(3, 5, "abstract", (4, 5), "nominal", 0.9),
    ]
    Selection(label_map={"abstract": "MISC"}).write(doc, "sc", mentions)
    assert get_name(doc.spans["sc"][0]).text == "Committee on Foreign Relations"


def test_a_filter_does_not_change_a_name(blank):
    doc = blank("Chad's Central Bank")
    mentions = [
        Mention(0, 4, "org", (3, 4), "name", 0.9),
        Mention(0, 2, "place", None, "name", 0.9),
    ]
    Selection(keep_labels=["org"]).write(doc, "sc", mentions)
    assert [get_name(span).text for span in doc.spans["sc"]] == ["Central Bank"]


@pytest.mark.parametrize(
    ("selection", "ents"),
    [
        (Selection(ents="outermost"), ["The governor of the Bank of England", "her"]),
        (Selection(ents="innermost"), ["England", "her"]),
        (Selection(ents="outermost", keep_kinds=["name"]), ["the Bank of England"]),
    ],
)
def test_ents_flatten_after_filtering(doc, selection, ents):
    for _ in range(2):
        selection.write(doc, "sc", MENTIONS)
        assert [entity.text for entity in doc.ents] == ents


def test_existing_and_blocked_entities_stay(doc):
    doc.set_ents([Span(doc, 1, 2, "JOB")], blocked=[doc[8:9]])
    Selection(ents="outermost").write(doc, "sc", MENTIONS)
    assert labelled(doc.ents) == [("governor", "JOB"), ("the Bank of England", "organization")]


def test_existing_entities_are_overwritten_if_asked(doc):
    doc.ents = [Span(doc, 1, 2, "JOB"), Span(doc, 6, 9, "GPE", kb_id="Q21")]
    Selection(ents="innermost", overwrite_ents=True).write(doc, "sc", MENTIONS)
    assert labelled(doc.ents) == [("England", "place"), ("her", "person")]
    assert doc[8].ent_kb_id_ == ""


@pytest.mark.parametrize("start", [3, 4])
def test_a_mention_takes_the_link_of_the_entity_with_its_name(doc, start):
    doc.ents = [Span(doc, start, 7, "ORG", kb_id="Q183231"), Span(doc, 8, 9, "PER", kb_id="NIL")]
    Selection().write(doc, "sc", MENTIONS)
    assert [span.kb_id_ for span in doc.spans["sc"]] == ["", "Q183231", "", ""]
    assert get_name(doc.spans["sc"][1]).text == "Bank of England"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keep_kinds": ["names"]}, "unknown 'names'. The kinds are: name, nominal"),
        ({"keep_labels": "person"}, "Give a list"),
        ({"keep_kinds": []}, "Give a list"),
        ({"label_map": {"person": ""}}, "use keep_labels"),
        ({"ents": "outer"}, "outermost, innermost"),
        ({"overwrite_ents": True}, "needs ents"),
    ],
)
def test_a_wrong_setting_says_what_to_give(settings, message):
    with pytest.raises(PipelineError, match=message):
        Selection(**settings)


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection(keep_labels=["PERSON"]), "unknown 'PERSON'. The model's labels are: person, pl"),
        (Selection(label_map={"org": "ORG"}), "label_map has the unknown 'org'"),
        (
            Selection(None, ["person"], {"person": "PER"}),
            "After label_map, the labels are: PER, pl",
        ),
        (Selection(keep_kinds=["name"]), "trained without kinds"),
    ],
)
def test_a_setting_that_the_model_cannot_meet_is_refused(selection, message):
    with pytest.raises(PipelineError, match=message):
        selection.check_labels(["person", "place"], kinds=())
