"""Scores by character offsets, error analysis and corpus inspection."""

from spacy_nested.scoring.metrics import score_appositions, score_mentions

__all__ = ["score_appositions", "score_mentions"]
