"""What `accurate` and `large` make of hard sentences that they were not trained on.

`large` runs only where its encoder was downloaded before.
"""

import re

import pytest
from huggingface_hub import try_to_load_from_cache

import spacy_nested
from spacy_nested.bundled import ADAPTER_FILE, MODELS
from spacy_nested.encoders.pretrained.download import FILES, Adapter
from spacy_nested.model_cache import CACHE_VARIABLE
from tests.claims.marked import lines


@pytest.fixture(scope="module", params=["accurate", "large"])
def nlp(request, tmp_path_factory):
    if request.param == "large":
        adapter = Adapter.from_disk(MODELS["large"] / ADAPTER_FILE)
        for name in FILES:
            if not try_to_load_from_cache(adapter.repository, name, revision=adapter.revision):
                pytest.skip(f"needs {adapter.repository}, which loading `large` downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache")))
        return spacy_nested.load(request.param)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The award went to <i>Pavel Rusk</i> of Brno.", ["Pavel Rusk", "Brno"]),
        (
            'Dolores "Dot" Ferris teaches piano. Dot has ten pupils.',
            ['Dolores "Dot" Ferris', "Dot"],
        ),
        ("Signed by Halvorsen, Erik on 3 May.", ["Halvorsen, Erik"]),
        ("https://example.org/wiki/Storm_in_Norway\n\nA storm hit Bergen.", ["Bergen"]),
        ("Ann Berg works for Vexa Ltd.", ["Ann Berg", "Vexa Ltd."]),
        ("Harlow v Tennant", ["Harlow", "Tennant"]),
        ("He saw the National Air and Space Museum.", ["National Air and Space Museum"]),
    ],
)
def test_names_are_whole_in_text_as_it_arrives(nlp, text, names):
    doc = nlp(text)
    assert [span._.name.text for span in doc.spans["sc"] if span._.name] == names


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "Varnia is the world’s biggest importer of arms.",
            {"the world’s biggest importer of arms"},
        ),
        ("Prime Minister Toshi Kaida (1989-1991) rose.", {"Prime Minister"}),
        ("Madam Efua Sarr spoke.", set()),
    ],
)
def test_what_is_said_of_a_name(nlp, text, values):
    doc = nlp(text)
    assert {claim.value.text for claim in doc._.claims} == values


def test_a_claim_about_a_pronoun_reaches_the_person_whose_gender_fits(nlp):
    doc = nlp(
        'Eva Moe, who heads Norbank, is married to Tom Sand. "He is a fraud," wrote Kari Vik.'
    )
    assert [(c.subject._.entity.name, c.relation, c.status) for c in doc._.claims] == [
        ("Eva Moe", "position", "stated"),
        ("Eva Moe", "spouse_of", "stated"),
        ("Tom Sand", "description", "reported"),
    ]


def test_a_pronoun_that_fits_nobody_for_sure_is_given_to_nobody_else(nlp):
    doc = nlp(
        'Eva Moe, who heads Norbank, is married to Ola Sand. "He is a fraud," wrote Kari Vik.'
    )
    described = {c.subject._.entity.name for c in doc._.claims if c.relation == "description"}
    assert described <= {"", "Ola Sand"}
    (he,) = (span for span in doc.spans["sc"] if span.text == "He")
    assert he._.entity.name in ("", "Ola Sand")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Alleged fraudster Karl Dunmore denies it.", []),
        ("Fake doctor Karl Dunmore denies it.", ["Karl Dunmore | position | | doctor | denied"]),
        ("Eli Stone, the youngest of three sisters who accused the headmistress, spoke.", []),
        (
            "Kofi Tamm, a former minister for Northern Varnia development, spoke.",
            ["Kofi Tamm | position | | minister | stated | past"],
        ),
        ("Ida Kroll of Tarn University", ["Ida Kroll | position | Tarn University"]),
        ("Ola Sand, who heads Norbank", ["Ola Sand | position | Norbank"]),
        (
            "Jon Aas was appointed finance director of Telko.",
            ["Jon Aas | position | Telko | finance director"],
        ),
        (
            "Chairman Lee Sung-Ho of Bojin Construction",
            ["Lee Sung-Ho | position | Bojin Construction | Chairman"],
        ),
        ("Kari Vik, the sister of Eva Moe", ["Kari Vik | relative_of | Eva Moe | sister"]),
        ("He is married to Eva Moe.", ["He | spouse_of | Eva Moe"]),
        ("Eva Moe came with her husband, Ola Sand.", ["Ola Sand | spouse_of | her | husband"]),
        ("Ola Sand beat his main rival, Per Lund.", []),
    ],
)
def test_positions_and_kin(nlp, text, expected):
    assert lines(c for c in nlp(text)._.claims if c.relation != "description") == expected


@pytest.mark.parametrize("verb", ["tweeted", "wrote", "joked", "lied"])
def test_an_insult_is_reported_with_its_source(nlp, verb):
    doc = nlp(f"Susan Tennant {verb} that Peter Harlow was a fraud.")
    assert lines(doc._.claims) == [
        "Peter Harlow | description | | a fraud | reported | present | Susan Tennant"
    ]


def find_mention(doc, marked):
    """The mention on the characters between the brackets."""
    bounds = marked.index("["), marked.index("]") - 1
    (mention,) = (span for span in doc.spans["sc"] if (span.start_char, span.end_char) == bounds)
    return mention


@pytest.mark.parametrize(
    ("marked", "first"),
    [
        ("Helen Voss: I approved the budget.\nTariq Amin: [I] never saw it.", "Tariq Amin"),
        ('"[You] are late," Maud told Felix.', "Felix"),
        (
            "Hugh Doyle, the treasurer, gave his budget. Mr Doyle, 54, raised taxes. Meanwhile "
            "Kevin Doyle was jailed in Leeds. Mr Doyle, 23, [a drug dealer], had pleaded guilty.",
            "Kevin Doyle",
        ),
        ("Hugo and Marta Selwyn bought the farm. [Mr Selwyn] keeps bees.", "Hugo"),
        ("Ruth and Caleb rented a van. [They] drove to Leeds.", "Ruth and Caleb"),
        (
            "Tenant pays the rent. She keeps a receipt. Landlord fixes the roof. "
            "[She] sends a bill.",
            "Landlord",
        ),
        ("Robert Chen spoke. [Bob Chen] left.", "Robert Chen"),
        ("Katherine Dunmore spoke. [K. Dunmore] left.", "Katherine Dunmore"),
        ("Katherine Dunmore spoke. [Dun\xadmore] left.", "Katherine Dunmore"),
    ],
)
def test_a_mention_joins_the_one_it_means(nlp, marked, first):
    mention = find_mention(nlp(re.sub(r"[][]", "", marked)), marked)
    assert first in [each.text for each in mention._.entity.mentions]


@pytest.mark.parametrize(
    ("marked", "other"),
    [
        (
            "Anna Berg was killed by Tom Berg. [Berg], a convicted burglar, showed no remorse.",
            "Anna Berg",
        ),
        (
            "John Smith, 25, a plumber, was arrested. [The judge], John Smith, 71, refused bail.",
            "a plumber",
        ),
        ("Ola Sand met Eva Moe. They signed a deal. She gave [him] her pen.", "Eva Moe"),
    ],
)
def test_a_mention_stays_apart_from_somebody_else(nlp, marked, other):
    mention = find_mention(nlp(re.sub(r"[][]", "", marked)), marked)
    (apart,) = (span for span in mention.doc.spans["sc"] if span.text == other)
    assert mention._.entity != apart._.entity


def test_a_country_that_acts_and_is_visited_is_one_place(nlp):
    doc = nlp(
        "North Varnia fired a missile. North Varnia said it would talk. He flew to North Varnia."
    )
    assert [(each.name, each.label_) for each in doc._.entities if each.name] == [
        ("North Varnia", "place")
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Alleged fraudster Karl Dunmore denies it.", "Alleged fraudster"),
        ("Protesters called Jane Ash, the health secretary, a murderer.", "a murderer"),
    ],
)
def test_an_allegation_is_reported_where_no_parser_runs(nlp, text, value):
    doc = nlp(text, disable=["tagger", "parser"])
    statuses = {claim.status for claim in doc._.claims if claim.value and claim.value.text == value}
    assert doc._.claims
    assert statuses <= {"reported"}


def test_an_insult_in_a_transcript_is_its_speakers(nlp):
    doc = nlp("JANE OKAFOR: Did you take the money?\nTOM REED: No. You are a liar.")
    assert [
        (claim.subject._.entity.name, claim.value.text, claim.status, claim.source.text)
        for claim in doc._.claims
    ] == [("JANE OKAFOR", "a liar", "reported", "TOM REED")]
