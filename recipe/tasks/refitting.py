"""How a later component is trained once its encoder is fixed."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Refitting:
    """`repeats` says how often each source is drawn, relative to its size.

    With `as_predicted`, it reads whole documents, and mentions that no gold has corrected.
    """

    repeats: Mapping[str, float]
    steps: int
    batch_words: int
    rate: float
    as_predicted: bool = False
