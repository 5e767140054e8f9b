"""A system is a function from an `Analysis` to chains, registered under its name."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from thinc.api import Model

from spacy_nested.appositions.links import Chain
from spacy_nested.appositions.syntax.analysis import Analysis
from spacy_nested.errors import PipelineError


class Needs(Flag):
    TAGS = auto()
    PARSE = auto()
    TABLE = auto()  # The log-linear weights.
    SCORER = auto()  # The network. Such a system also finds its own titles and ages.


@dataclass(frozen=True, slots=True)
class AppositionSettings:
    system: str
    threshold: float
    mentions_key: str
    titles: bool
    syntactic_constraint: bool
    semantic_features: bool

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS:
            raise PipelineError(
                f"appositions has no system {self.system!r}. "
                f"Choose one of: {', '.join(sorted(SYSTEMS))}."
            )
        if not 0 <= self.threshold <= 1:
            raise PipelineError(
                f"The threshold of appositions is a probability from 0 to 1, not {self.threshold}."
            )


@dataclass(frozen=True, slots=True)
class Resources:
    """What the component lends to a system. A model has weights if the system `Needs` it."""

    settings: AppositionSettings
    table: Model
    scorer: Model


FindChains = Callable[[Analysis, Resources], list[Chain]]


@dataclass(frozen=True, slots=True)
class System:
    find_chains: FindChains
    needs: Needs


SYSTEMS: dict[str, System] = {}


def register_system(name: str, needs: Needs) -> Callable[[FindChains], FindChains]:
    """A decorator that makes `system = name` choose the function."""

    def register(find_chains: FindChains) -> FindChains:
        SYSTEMS[name] = System(find_chains, needs)
        return find_chains

    return register
