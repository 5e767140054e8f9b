"""The ways in which tools count characters, and telling from quoted text which one a file uses."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from spacy_nested.formats.files import unix_line_ends
from spacy_nested.formats.tools.regions import Region


class OffsetScheme(NamedTuple):
    """One way to understand a file's offsets: the text, and what each offset means in it."""

    text: str
    convert: Callable[[int], int] = int


def in_utf16(text: str) -> Callable[[int], int]:
    """From offsets as Java and JavaScript count them, where an emoji is two units."""
    return _counting_twice(index for index, character in enumerate(text) if character > "\uffff")


def _counting_twice(indices: Iterable[int]) -> Callable[[int], int]:
    first_units = [index + earlier for earlier, index in enumerate(indices)]
    return lambda offset: offset - bisect_left(first_units, offset - 1)


def with_other_line_ends(text: str) -> Iterator[OffsetScheme]:
    """Git, editors and browsers change line ends after the offsets are written."""
    unix = unix_line_ends(text)
    return (OffsetScheme(other) for other in (unix, unix.replace("\n", "\r\n")) if other != text)


def choose_scheme(schemes: list[OffsetScheme], regions: Collection[Region]) -> OffsetScheme:
    """The first under which the fewest regions differ from their quotes. UTF-16 is tried too."""
    if not count_misquoted(schemes[0], regions):
        return schemes[0]

    def as_utf16(scheme: OffsetScheme) -> OffsetScheme:
        in_code_points = in_utf16(scheme.text)
        return OffsetScheme(scheme.text, lambda offset: in_code_points(scheme.convert(offset)))

    candidates = [*schemes, *map(as_utf16, schemes)]
    return min(candidates, key=lambda scheme: count_misquoted(scheme, regions))


def count_misquoted(scheme: OffsetScheme, regions: Iterable[Region]) -> int:
    return sum(not region.moved(scheme.convert).fits(scheme.text) for region in regions)
