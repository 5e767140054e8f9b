"""The torch modules that score antecedents: a cheap score for all, and a deep one for the best."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from spacy_nested.annotations import KINDS
from spacy_nested.coreference.evidence import features as columns
from spacy_nested.coreference.evidence.candidates import NO_CANDIDATE, find_candidates
from spacy_nested.coreference.evidence.context import N_CONTEXT_FEATURES, ContextFeatures
from spacy_nested.coreference.evidence.cues import THIRD_PERSONS
from spacy_nested.coreference.evidence.features import Bytes, PairFeatures, mention_features
from spacy_nested.coreference.evidence.table import MentionTable
from spacy_nested.coreference.gold import Verdict
from spacy_nested.coreference.modules import (
    IMPOSSIBLE,
    FeatureSum,
    Standardizer,
    gather,
    marginal_loss,
)
from spacy_nested.coreference.ranking import Ranking
from spacy_nested.coreference.speech.candidates import find_speaker_candidates
from spacy_nested.coreference.speech.network import SpeakerScorer
from spacy_nested.coreference.speech.table import QuoteTable
from spacy_nested.coreference.targets import NO_PRONOUN, Item
from spacy_nested.encoders.dropout import Dropout
from spacy_nested.encoders.torch_bridge import beside
from spacy_nested.english.tokens import Agreement

_COARSE_LOSS_WEIGHT, _PRONOUN_LOSS_WEIGHT, _SPEECH_LOSS_WEIGHT = 0.5, 0.3, 2.0
_MENTIONS_AT_ONCE = 256
# In training, this many candidates get the deep score, and the best right one is among them.
_TRAINED_CANDIDATES = 20
_SPEAKER_WIDTH = 96
# In gold data one entity has one label. Predicted labels are wrong about this often, so without
# noise the network would learn to trust them. Keyed by agreement.
_LABEL_NOISE = np.full(len(Agreement), 0.1)
_LABEL_NOISE[[Agreement.IT, Agreement.THEY, Agreement.DEMONSTRATIVE]] = 0.3
_LABEL_NOISE[[Agreement.FIRST_SINGULAR, Agreement.HE, Agreement.SHE]] = 0.02
_LABEL_NOISE_REACH = 20


class Encoded(NamedTuple):
    """A row for each mention. `heads` has the place of its head among the token `vectors`."""

    vectors: Tensor
    heads: Tensor
    mentions: Tensor
    coarse_keys: Tensor
    fine_keys: Tensor


class AntecedentRanker(nn.Module):
    """Mention ranking with coarse-to-fine pruning, after Lee, He and Zettlemoyer (2018)."""

    n_pair_features = columns.N_PAIR_FEATURES

    def __init__(
        self, width: int, *, hidden_width: int, pair_width: int, kept: int, dropout: float
    ):
        super().__init__()
        self.kept, self.coarse_width = kept, pair_width // 2
        self.drop_input: nn.Module = nn.Identity()
        self.tokens = nn.Linear(3 * width, hidden_width)
        self.mention_features = FeatureSum(columns.N_MENTION_FEATURES, hidden_width, 3.0)
        self.mention = nn.Sequential(nn.LayerNorm(hidden_width), nn.GELU(), Dropout(dropout))
        # In each role a mention has a coarse vector, a fine one to multiply and one to add.
        self.as_anaphor = nn.Linear(hidden_width, self.coarse_width + 2 * pair_width)
        self.as_antecedent = nn.Linear(hidden_width, self.coarse_width + 2 * pair_width)
        self.coarse_features = FeatureSum(self.n_pair_features + 1, 1, 10.0)
        self.fine_features = FeatureSum(self.n_pair_features + 1, pair_width, 5.0)
        self.product = nn.Linear(pair_width, pair_width)
        self.fine = nn.Sequential(
            nn.ReLU(),
            Dropout(dropout),
            nn.Linear(pair_width, pair_width // 2),
            nn.ReLU(),
            nn.Linear(pair_width // 2, 1),
        )

    def loss(self, vectors: Tensor, items: Sequence[Item]) -> Tensor:
        """The negative log of the probability of all right antecedents, summed over mentions."""
        item = Item.join(items)
        if not len(item.vector_rows):
            return vectors.sum() * 0
        features = _mislabel(item.mention_features) if self.training else item.mention_features
        encoded = self._encode(vectors, item.vector_rows, features)
        loss = self._other_losses(encoded, item)
        if not len(item.anaphors):
            return loss
        to_device = partial(beside, vectors)
        known = item.pair_features[:, :, : self.n_pair_features]
        pairs = to_device(_with_labels(known, features, item.anaphors, item.candidates))
        anaphors, candidates = to_device(item.anaphors), to_device(item.candidates).long()
        queries = self.as_anaphor(encoded.mentions.index_select(0, anaphors))
        coarse = self._score_coarsely(encoded, queries, candidates, pairs)
        verdicts = to_device(item.verdicts)
        best = _choose_for_training(coarse.detach(), verdicts[:, 1:])
        fine = self._score_finely(encoded, anaphors, queries, candidates, pairs, coarse, best)
        kept_verdicts = torch.cat([verdicts[:, :1], verdicts[:, 1:].gather(1, best)], 1)
        losses = marginal_loss(_with_none(fine), kept_verdicts)
        losses = losses + _COARSE_LOSS_WEIGHT * marginal_loss(_with_none(coarse), verdicts)
        return loss + (losses * to_device(item.weights)).sum()

    def rank(self, vectors: Tensor, quotes: QuoteTable) -> Ranking:
        table = quotes.mentions
        features, all_candidates = mention_features(table), find_candidates(table)
        encoded, compare = self._encode(vectors, table.vector_rows, features), self._comparer(table)
        shape = len(table), min(self.kept, all_candidates.shape[1])
        found = Ranking(np.empty(shape, np.int32), np.empty(shape, np.float32))
        all_anaphors = torch.arange(len(table), device=vectors.device)
        for run in _runs(len(table)):
            own = all_candidates[run]
            pairs = beside(vectors, _with_labels(compare(run, own), features, run, own))
            anaphors, candidates = all_anaphors[run], beside(vectors, own).long()
            queries = self.as_anaphor(encoded.mentions[run])
            coarse = self._score_coarsely(encoded, queries, candidates, pairs)
            best = coarse.topk(shape[1], sorted=False).indices
            fine = self._score_finely(encoded, anaphors, queries, candidates, pairs, coarse, best)
            found.rows[run] = candidates.gather(1, best).cpu().numpy()
            found.probabilities[run] = _with_none(fine).softmax(1)[:, 1:].cpu().numpy()
        return self._complete(found, encoded, quotes)

    def _encode(self, vectors: Tensor, vector_rows: np.ndarray, features: Bytes) -> Encoded:
        rows, parts = beside(vectors, vector_rows), []
        for run in _runs(len(rows)):
            tokens = self.tokens(self.drop_input(self._read(vectors, rows[run]).flatten(1)))
            parts.append(self.mention(tokens + self.mention_features(beside(rows, features[run]))))
        mentions = torch.cat(parts)
        keys = self.as_antecedent(mentions)
        coarse, fine = keys[:, : self.coarse_width], keys[:, self.coarse_width :]
        return Encoded(vectors, rows[:, 2], mentions, coarse.contiguous(), fine.contiguous())

    def _score_coarsely(
        self, encoded: Encoded, queries: Tensor, candidates: Tensor, pairs: Tensor
    ) -> Tensor:
        keys = gather(encoded.coarse_keys, candidates.clamp(min=0))
        products = torch.bmm(queries[:, None, : self.coarse_width], keys.transpose(1, 2))
        # Most candidates are wrong, and starting from that spares the first steps.
        scores = products[:, 0] + self.coarse_features(pairs)[:, :, 0] - 4.0
        return scores.masked_fill(candidates == NO_CANDIDATE, IMPOSSIBLE)

    def _score_finely(
        self,
        encoded: Encoded,
        anaphors: Tensor,
        queries: Tensor,
        candidates: Tensor,
        pairs: Tensor,
        coarse: Tensor,
        best: Tensor,
    ) -> Tensor:
        """The whole score of the candidates in the columns `best`."""
        candidates = candidates.gather(1, best).clamp(min=0)
        pairs = pairs.gather(1, best[:, :, None].expand(-1, -1, pairs.shape[2]))
        own_factor, own_term = queries[:, None, self.coarse_width :].chunk(2, 2)
        factors, terms = gather(encoded.fine_keys, candidates).chunk(2, 2)
        hidden = self.fine_features(pairs).add_(self.product(own_factor * factors))
        hidden = hidden.add_(own_term).add_(terms)
        return coarse.gather(1, best) + self._score_hidden(hidden, encoded, anaphors, candidates)

    # `SpeechAwareRanker` replaces the methods below.

    def _read(self, vectors: Tensor, rows: Tensor) -> Tensor:
        return gather(vectors, rows)

    def _comparer(self, table: MentionTable) -> PairFeatures:
        return PairFeatures(table)

    def _score_hidden(
        self, hidden: Tensor, encoded: Encoded, anaphors: Tensor, candidates: Tensor
    ) -> Tensor:
        return self.fine(hidden)[:, :, 0]

    def _other_losses(self, encoded: Encoded, item: Item) -> Tensor:
        return encoded.mentions[:0].sum()

    def _complete(self, found: Ranking, encoded: Encoded, quotes: QuoteTable) -> Ranking:
        return found


class SpeechAwareRanker(AntecedentRanker):
    """Also learns who speaks each quotation, and which pronoun each mention would take.

    A pair is judged on more features too: how its names match, how like its heads' vectors are,
    and how likely it is to take one pronoun.
    """

    n_pair_features = columns.N_PAIR_FEATURES + N_CONTEXT_FEATURES

    def __init__(
        self, width: int, *, hidden_width: int, pair_width: int, kept: int, dropout: float
    ):
        super().__init__(
            width, hidden_width=hidden_width, pair_width=pair_width, kept=kept, dropout=dropout
        )
        self.standardize, self.drop_input = Standardizer(width), Dropout(dropout)
        self.pronoun = nn.Linear(hidden_width, len(THIRD_PERSONS))
        self.likeness = nn.Linear(2, pair_width + 1, bias=False)
        self.speakers = SpeakerScorer(
            width,
            mention_width=hidden_width,
            pair_width=min(pair_width, _SPEAKER_WIDTH),
            dropout=dropout,
        )
        with torch.no_grad():
            # Like mentions then score well from the first step.
            self.likeness.weight[0] = torch.tensor([0.7, 0.5])
            factors = slice(self.coarse_width, self.coarse_width + pair_width)
            self.as_antecedent.weight[factors] = self.as_anaphor.weight[factors]

    def loss(self, vectors: Tensor, items: Sequence[Item]) -> Tensor:
        if self.training and len(words := vectors[vectors.any(1)].detach()):
            self.standardize.observe(words)
        return super().loss(vectors, items)

    def _read(self, vectors: Tensor, rows: Tensor) -> Tensor:
        return self.standardize(gather(vectors, rows))

    def _comparer(self, table: MentionTable) -> PairFeatures:
        return ContextFeatures(table)

    def _score_hidden(
        self, hidden: Tensor, encoded: Encoded, anaphors: Tensor, candidates: Tensor
    ) -> Tensor:
        # Each mention is worked on once, however many pairs it is in.
        rows, places = torch.cat([anaphors[:, None], candidates], 1).unique(return_inverse=True)
        heads = normalize(self._read(encoded.vectors, encoded.heads[rows]).float(), dim=1)
        own = heads.index_select(0, places[:, 0])[:, :, None]
        cosines = torch.bmm(gather(heads, places[:, 1:]), own)[:, :, 0]
        pronouns = self.pronoun(encoded.mentions.index_select(0, rows)).float().softmax(1)
        pronouns = gather(pronouns, places)
        agreement = (pronouns[:, :1] * pronouns[:, 1:]).sum(2).add(0.01).log() + 1
        likeness = self.likeness(torch.stack([4 * cosines, agreement], 2))
        return likeness[:, :, 0] + self.fine(hidden + likeness[:, :, 1:])[:, :, 0]

    def _other_losses(self, encoded: Encoded, item: Item) -> Tensor:
        scores, gold = self.pronoun(encoded.mentions), beside(encoded.mentions, item.pronouns)
        loss = cross_entropy(scores.float(), gold, ignore_index=NO_PRONOUN, reduction="sum")
        loss = _PRONOUN_LOSS_WEIGHT * loss
        if item.speech is None:
            return loss
        marks = self._read(encoded.vectors, beside(gold, item.speech.candidates.vector_rows))
        speech = self.speakers.loss(self.drop_input(marks), encoded.mentions, item.speech)
        return loss + _SPEECH_LOSS_WEIGHT * speech

    def _complete(self, found: Ranking, encoded: Encoded, quotes: QuoteTable) -> Ranking:
        found = found._replace(pronouns=self.pronoun(encoded.mentions).softmax(1).cpu().numpy())
        if not len(quotes):
            return found
        candidates = find_speaker_candidates(quotes)
        marks = self._read(encoded.vectors, beside(encoded.vectors, candidates.vector_rows))
        attributions = self.speakers.attribute(marks, encoded.mentions, candidates)
        return found._replace(attributions=attributions)


def _runs(n_mentions: int) -> Iterator[slice]:
    return (slice(at, at + _MENTIONS_AT_ONCE) for at in range(0, n_mentions, _MENTIONS_AT_ONCE))


def _with_none(scores: Tensor) -> Tensor:
    """Having no antecedent comes first, and always scores 0."""
    return nn.functional.pad(scores, (1, 0))


def _choose_for_training(coarse: Tensor, verdicts: Tensor) -> Tensor:
    scores = coarse.float().masked_fill(verdicts == Verdict.IGNORED, IMPOSSIBLE)
    best, column = scores.masked_fill(verdicts != Verdict.RIGHT, IMPOSSIBLE).max(1, keepdim=True)
    scores.scatter_add_(1, column, (best > IMPOSSIBLE) * -IMPOSSIBLE)
    return scores.topk(_TRAINED_CANDIDATES, sorted=False).indices


def _mislabel(features: Bytes) -> Bytes:
    """Gives some mentions the label of one nearby."""
    rows = np.arange(len(features))
    is_wrong = np.random.random(len(rows)) < _LABEL_NOISE[features[:, columns.AGREEMENT]]
    steps = np.random.randint(-_LABEL_NOISE_REACH, _LABEL_NOISE_REACH + 1, len(rows))
    noisy = features.copy()
    noisy[:, columns.LABEL] = features[:, columns.LABEL].take(rows + is_wrong * steps, mode="clip")
    return noisy


def _with_labels(
    pairs: Bytes, features: Bytes, anaphors: np.ndarray | slice, candidates: np.ndarray
) -> Bytes:
    """One more column, for whether the labels agree. It is made here so that noise reaches it."""
    labels = features[:, columns.LABEL]
    own = features[anaphors, columns.AGREEMENT] * len(KINDS) + features[anaphors, columns.KIND]
    column = 2 * own[:, None] + (labels[anaphors, None] == labels[candidates])
    return np.concatenate([pairs, column[:, :, None]], 2)
