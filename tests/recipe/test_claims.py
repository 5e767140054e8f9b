import zipfile

import numpy as np
import pytest
import srsly
from spacy.tokens import Doc
from spacy.training import Example

from recipe.data import docred, gum, knowledgenet
from recipe.tasks import claims
from recipe.tasks.claim_verdicts import Link, judge
from recipe.tasks.claims import fit_weights
from spacy_nested.annotations import (
    Claim,
    Entity,
    get_claims,
    get_entities,
    set_claims,
    set_entities,
)
from spacy_nested.claims.decoding import N_NETWORK_COLUMNS, Backing, rate
from tests.claims.marked import VOCAB, claim_of, find, lines, marked

SENTENCE = "Ann Lee was born in Austin, Texas, and she runs Vexa."


def table_row(name, subject, other):
    starts = [100 + SENTENCE.index(words) for words in (subject, other)]
    bounds = [starts[0], starts[0] + len(subject), starts[1], starts[1] + len(other)]
    passage = SENTENCE.replace(subject, f'<span id="subject">{subject}</span>')
    cells = [3, 2, 100, 100 + len(SENTENCE), *bounds, name, f"<p> {passage}</p>"]
    return "<tr>" + "".join(f'<td style="">{cell}</td>' for cell in cells) + "</tr>"


def write_knowledgenet(folder, rows):
    (folder / "knowledgenet").mkdir()
    with zipfile.ZipFile(folder / "knowledgenet" / "human_readable-v10-notest.zip", "w") as file:
        file.writestr("human_readable-v10-notest.html", "\n".join(rows))


def test_knowledgenet_gives_our_direction_the_town_alone_and_chains(tmp_path):
    rows = [table_row("PLACE_OF_BIRTH", "Ann Lee", place) for place in ("Austin", "Texas")]
    rows += [table_row("CEO", "Vexa", person) for person in ("Ann Lee", "she")]
    write_knowledgenet(tmp_path, rows)
    (doc,) = knowledgenet.read(tmp_path, "dev")
    assert lines(get_claims(doc)) == [
        "Ann Lee | born_in | Austin",
        "Ann Lee | position | Vexa",
        "she | position | Vexa",
    ]
    assert [span.text for span in get_entities(doc)[0].mentions] == ["Ann Lee", "she"]
    assert list(knowledgenet.read(tmp_path, "test")) == []


def test_knowledgenets_claims_about_one_pair_come_in_the_same_order_on_every_run(tmp_path):
    names = ["CHILD_OF", "EDUCATED_AT", "EMPLOYEE_OR_MEMBER_OF", "PLACE_OF_BIRTH", "SPOUSE"]
    write_knowledgenet(tmp_path, [table_row(name, "Ann Lee", "Vexa") for name in names * 2])
    (doc,) = knowledgenet.read(tmp_path, "dev")
    relations = [claim.relation for claim in get_claims(doc)]
    assert relations == ["child_of", "studied_at", "position", "born_in", "spouse_of"]


def test_docreds_claims_about_one_pair_come_in_the_same_order_on_every_run(tmp_path):
    record = {
        "sents": [["Ann", "studied", "and", "worked", "at", "Vexa", "."]],
        "vertexSet": [
            [{"sent_id": 0, "pos": [at, at + 1], "type": label}]
            for at, label in ((0, "PER"), (5, "ORG"))
        ],
        "labels": [{"h": 0, "t": 1, "r": each, "evidence": [0]} for each in ("P69", "P108")],
    }
    (tmp_path / "docred").mkdir()
    srsly.write_json(tmp_path / "docred" / "dev_revised.json", [record] * 10)
    docs = docred.read(tmp_path, "train")
    orders = {tuple(claim.relation for claim in get_claims(doc)) for doc in docs}
    assert orders == {(docred.UNSURE, "studied_at", "position")}


def test_an_unnamed_subject_is_not_wrong_unless_the_value_is_anothers():
    line = "[ <Ann> ] , [ a judge ] , met [ a witness ] , [ a nurse ] ."
    item = claims.prepare("written", marked(line, "Ann | description | | a judge"), marked(line))
    is_wrong = item.is_wrong[:, claims.LABELS.index("description")]
    is_wrong &= item.partners >= item.units.n_mentions
    words = np.array([token.text for token in marked(line)])[item.units.heads]
    wrong = set(zip(words[item.subjects[is_wrong]], words[item.partners[is_wrong]], strict=True))
    assert {("Ann", "nurse"), ("witness", "judge"), ("judge", "judge")} <= wrong
    assert wrong.isdisjoint({("Ann", "judge"), ("witness", "nurse")})


@pytest.mark.parametrize(("name", "link"), [(0, Link.RIGHT), (1, Link.WRONG), (None, Link.UNNAMED)])
def test_a_claim_is_right_only_under_the_right_name(name, link):
    line = "[ <Ann> ] met [ <Eva> ] . [ She ] leads [o <Vexa> ] ."
    gold, predicted = marked(line, "She | position | Vexa"), marked(line)
    set_entities(gold, [Entity([find(gold, "Ann"), find(gold, "She")])])
    spans = list(predicted.spans["sc"])
    set_entities(predicted, [Entity([spans[2], *([] if name is None else [spans[name]])])])
    (verdict,) = judge(Example(predicted, gold), [claim_of(predicted, "She | position | Vexa")])
    assert (verdict.link, verdict.is_right) == (link, link == Link.RIGHT)


def test_a_claim_about_a_bare_name_is_one_about_the_phrase_that_gum_marks():
    gold = Doc(
        VOCAB,
        ["Senator", "Lee", "thanked", "Kai", "."],
        heads=[2, 0, 2, 2, 2],
        deps=["nsubj", "flat", "ROOT", "obj", "punct"],
    )
    set_entities(gold, [Entity([gold[0:2]]), Entity([gold[3:4]])])
    set_claims(gold, [claim_of(gold, "Lee | position | | Senator")])
    predicted = marked("[ Senator <Lee> ] thanked [ <Kai> ] .")
    example = Example(predicted, gum.chain_arguments(gold))
    for subject, is_right in zip(predicted.spans["sc"], (True, False), strict=True):
        claim = Claim(subject, "position", value=predicted[:1])
        assert judge(example, [claim])[0].is_right == is_right


def test_calibration_stays_sane_for_a_model_that_is_far_too_sure():
    random = np.random.default_rng(0)
    evidence = np.zeros((1000, N_NETWORK_COLUMNS + len(Backing)))
    evidence[:, 0], evidence[:, 1] = 1, random.choice([-9, 9], len(evidence))
    is_sure = evidence[:, 1] > 0
    is_right = random.random(len(evidence)) < np.where(is_sure, 0.8, 0.3)
    chances = rate(evidence, fit_weights(evidence, is_right))
    for rows in (is_sure, ~is_sure):
        assert chances[rows] == pytest.approx(is_right[rows].mean(), abs=0.01)
