"""What became of the annotations in a corpus."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Finding:
    count: int
    example: str


@dataclass(slots=True)
class Tally:
    """Annotations that were changed or left out, by what they are and why."""

    adjusted: dict[tuple[str, str], Finding] = field(default_factory=dict)
    skipped: dict[tuple[str, str], Finding] = field(default_factory=dict)

    def adjust(self, what: str, reason: str, example: str, count: int = 1) -> None:
        """`what` is a plural, such as "mentions". Only the first example is kept."""
        self.adjusted.setdefault((what, reason), Finding(0, example)).count += count

    def skip(self, what: str, reason: str, example: str, count: int = 1) -> None:
        self.skipped.setdefault((what, reason), Finding(0, example)).count += count


def quote(text: object, width: int = 60) -> str:
    """A user's value for a message: short, on one line, with control characters escaped."""
    shown = repr(text)
    return shown if len(shown) <= width else f"{shown[: width - 2]}…{shown[-1]}"
