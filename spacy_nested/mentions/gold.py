"""Gold mentions, moved onto the tokens that the model reads, with a count of what is lost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, filterfalse

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nested.annotations import KINDS, Mention, get_mentions, get_near_misses, is_companion
from spacy_nested.errors import PipelineError
from spacy_nested.hypergraph.crossing import uncrossed
from spacy_nested.mentions.network import UNKNOWN, SpanTable

# Rarer than this, crossing spans or second labels are slips, and allowing them costs precision.
_HABITUAL_SHARE = 0.001

MISALIGNED = "start or end inside a token"
_NO_TEXT = "hold only white space"
_NO_LABEL = "have no label"
_HEAD_MISALIGNED = "train without their head, which starts or ends inside a token"


@dataclass
class Survey:
    """What the training data has held so far."""

    documents: int = 0
    other_keys: set[str] = field(default_factory=set)
    unannotated: int = 0
    mentions: int = 0
    with_trait: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def add_mentions(self, mentions: Sequence[Mention]) -> None:
        bounds = np.array(list({(m.start, m.end) for m in mentions}), dtype=int).reshape(-1, 2)
        self.mentions += len(mentions)
        self.with_trait.update(
            heads=sum(mention.head is not None for mention in mentions),
            kinds=sum(mention.kind is not None for mention in mentions),
            several_labels=len({(m.start, m.end, m.label) for m in mentions}) - len(bounds),
            crossing=int((~uncrossed(bounds[:, 0], bounds[:, 1], np.zeros(len(bounds)))).sum()),
        )

    def add_problem(self, problem: str, text: str) -> None:
        self.problems[problem] += 1
        self.examples.setdefault(problem, text[:60])

    def traits(self) -> set[str]:
        """Which of heads, kinds, several_labels and crossing the model should give."""
        return {
            trait
            for trait, count in self.with_trait.items()
            if count > (0 if trait in ("heads", "kinds") else _HABITUAL_SHARE * self.mentions)
        }

    def describe_problems(self) -> str:
        text = "; ".join(
            f"{count} {problem} (such as {self.examples[problem]!r})"
            for problem, count in self.problems.most_common()
        )
        if MISALIGNED in self.problems:
            text += (
                '. To keep them, set @tokenizers = "spacy_nested.FineTokenizer.v1" '
                "under [nlp.tokenizer]"
            )
        return f"{self.mentions} gold spans are usable. Of those read, {text}."


def read_gold(example: Example, key: str, survey: Survey, *, soft: bool) -> list[Mention] | None:
    """Offsets count the predicted tokens that are not white space. `None` means unannotated.

    With `soft`, a teacher's confidences are kept and its near misses are added.
    """
    reference = example.reference
    if key not in reference.spans:
        survey.unannotated += 1
        survey.other_keys.update(filterfalse(is_companion, reference.spans))
        if reference.ents:
            survey.other_keys.add("(doc.ents, which `spacy-nested convert` turns into spans)")
        return None
    survey.documents += 1
    gold_edges = _edges(reference)
    edges = dict.fromkeys(_edges(example.predicted))
    token_at = {characters: token for token, characters in enumerate(edges)}
    if gold_edges[-1] != next(reversed(edges)):
        raise PipelineError(
            f"The two Docs of an Example have different texts: {reference.text[:60]!r}. "
            "Make the predicted Doc from the text of the reference."
        )

    def move(start: int, end: int) -> tuple[int, int] | None:
        first, last = token_at.get(gold_edges[start]), token_at.get(gold_edges[end])
        return None if first is None or last is None or first == last else (first, last)

    def usable(mentions: Sequence[Mention], survey: Survey) -> list[Mention]:
        moved = []
        for mention in mentions:
            bounds, head = move(mention.start, mention.end), mention.head and move(*mention.head)
            problem = None
            if not mention.label:
                problem = _NO_LABEL
            elif bounds is None:
                blank = gold_edges[mention.start] == gold_edges[mention.end]
                problem = _NO_TEXT if blank else MISALIGNED
            else:
                confidence = mention.confidence if soft else None
                moved.append(Mention(*bounds, mention.label, head, mention.kind, confidence))
                if mention.head and not head:
                    problem = _HEAD_MISALIGNED
            if problem:
                survey.add_problem(problem, reference[mention.start : mention.end].text)
        return moved

    mentions = usable(get_mentions(reference, key, names=False), survey)
    survey.add_mentions(mentions)
    return mentions + usable(get_near_misses(reference, key), Survey()) if soft else mentions


def gold_table(
    golds: Sequence[Sequence[Mention]], lengths: Sequence[int], labels: Sequence[str]
) -> SpanTable:
    label_ids = {label: index for index, label in enumerate(labels)}
    return SpanTable.from_rows(
        [
            (
                offset + mention.start,
                offset + mention.end,
                label_ids[mention.label],
                offset + mention.head[0] if mention.head else UNKNOWN,
                offset + mention.head[1] if mention.head else UNKNOWN,
                KINDS.index(mention.kind) if mention.kind else UNKNOWN,
                1.0 if mention.confidence is None else mention.confidence,
            )
            for mentions, offset in zip(golds, accumulate(lengths, initial=0), strict=False)
            for mention in mentions
        ]
    )


def _edges(doc: Doc) -> list[int]:
    """Where each token starts, and the last ends, in characters that are not white space."""
    return list(accumulate((len("".join(token.text.split())) for token in doc), initial=0))
