"""The `Entity` brackets of CorefUD, as in GUM: `(1-person(2-place)` ... `1)`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_nested.errors import InputError
from spacy_nested.formats.files import MAX_NESTING
from spacy_nested.formats.standoff import CharBounds, Standoff, StandoffMention, place
from spacy_nested.formats.tally import Tally, quote

_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<alone>\))?|(?P<closes>[^()]+)\)|.+")
_POSITIONS = re.compile(r"[0-9]{1,9}(,[0-9]{1,9})*")
_KINDS = {"PROPN": "name", "NOUN": "nominal", "PRON": "pronoun", "": None}
_UNTYPED = "entity"


@dataclass(frozen=True, slots=True)
class Node:
    """A word, or an empty node, which has no token."""

    token: int | None
    sentence: int
    brackets: str
    line: int


@dataclass(frozen=True, slots=True)
class _Bracketed:
    entity: str
    fields: dict[str, str]
    nodes: list[Node]

    @property
    def tokens(self) -> list[int]:
        return [node.token for node in self.nodes if node.token is not None]


def add_entities(
    standoff: Standoff, nodes: list[Node], names: list[str] | None, tally: Tally
) -> None:
    """Add mentions to a record that has its tokens. `names` come from `# global.Entity`."""
    if names is None:
        if line := next((node.line for node in nodes if node.brackets), None):
            raise InputError("no `# global.Entity` comment names the Entity fields", line=line)
        return
    found: list[tuple[_Bracketed, StandoffMention]] = []
    for item in _match_brackets(nodes, names):
        example = f"entity {quote(item.entity)} in {place(standoff.path, item.nodes[0].line)}"
        if "[" in item.entity:
            if "[1/" in item.entity:
                tally.skip("mentions", "discontinuous", example)
        elif not item.tokens:
            tally.skip("mentions", "only on empty nodes", example)
        else:
            if not _label(item):
                tally.adjust("mentions", f"no type, so labelled {_UNTYPED!r}", example)
            found.append((item, _mention(standoff, item, tally)))
    standoff.mentions = [mention for _, mention in found]
    if "link" in names:
        standoff.appositions = []
        standoff.apposed = list(_apposed(standoff, found, tally))


def _match_brackets(nodes: list[Node], names: list[str]) -> Iterator[_Bracketed]:
    opened: list[tuple[str, dict[str, str], int]] = []
    for index, node in enumerate(nodes):
        for match in _BRACKET.finditer(node.brackets):
            entity = match["closes"]
            if match["opens"]:
                values = match["opens"].split("-", len(names) - 1)
                opened.append((values[0], dict(zip(names, values, strict=False)), index))
                if len(opened) > MAX_NESTING:
                    cause = f"brackets are nested over {MAX_NESTING} deep, the limit"
                    raise InputError(cause, line=node.line)
                if not match["alone"]:
                    continue
                entity = values[0]
            candidates = [i for i, item in enumerate(opened) if item[0] == entity]
            if not candidates:
                cause = f"unbalanced brackets: {quote(match[0])} closes no open mention"
                raise InputError(cause, line=node.line)
            entity, fields, first = opened.pop(candidates[-1])
            yield _Bracketed(entity, fields, nodes[first : index + 1])
    if opened:
        entity, _, first = opened[0]
        cause = f"unbalanced brackets: the mention of entity {quote(entity)} is never closed"
        raise InputError(cause, line=nodes[first].line)


def _label(item: _Bracketed) -> str | None:
    return item.fields.get("etype") or item.fields.get("entity")


def _mention(standoff: Standoff, item: _Bracketed, tally: Tally) -> StandoffMention:
    def in_chars(tokens: list[int]) -> CharBounds:
        bounds = standoff.tokens or []
        return bounds[tokens[0]][0], bounds[tokens[-1]][1]

    head = _head(standoff, item, tally)
    return StandoffMention(
        *in_chars(item.tokens),
        _label(item) or _UNTYPED,
        head=in_chars(head) if head else None,
        kind=_kind(standoff, item.tokens, head),
    )


def _head(standoff: Standoff, item: _Bracketed, tally: Tally) -> list[int]:
    """The first run of head tokens, carried across a hyphen between two of them."""
    name = "minspan" if item.fields.get("minspan") else "head"
    value, line = item.fields.get(name), item.nodes[0].line
    if not value:
        return []
    counted = item.tokens if name == "minspan" else [node.token for node in item.nodes]
    positions = sorted(set(map(int, value.split(",")))) if _POSITIONS.fullmatch(value) else [0]
    if positions[0] < 1 or positions[-1] > len(counted):
        cause = f"{name} {quote(value)} is outside its mention of {len(counted)} words"
        raise InputError(cause, line=line)
    tokens = [token for position in positions if (token := counted[position - 1]) is not None]
    if not tokens:
        tally.skip("heads", "on an empty node", place(standoff.path, line))
    run = tokens[:1]
    for token in tokens[1:]:
        between = standoff.text[slice(*(standoff.tokens or [])[token - 1])]
        if token - run[-1] > (2 if between == "-" else 1):
            tally.adjust("heads", "cut to the first run of words", place(standoff.path, line))
            break
        run.append(token)
    return run


def _kind(standoff: Standoff, tokens: list[int], head: list[int]) -> str | None:
    """From the tag of the syntactic root. Of several roots, one in the head is preferred."""
    tags, roots = standoff.syntax["pos"], head[-1:]
    if governors := standoff.syntax.get("heads"):
        first, last = tokens[0], tokens[-1]
        roots = [i for i in tokens if governors[i] == i or not first <= governors[i] <= last]
    if not roots:
        return None
    root = min(roots, key=lambda i: (tags[i] == "PUNCT", i not in head))
    return _KINDS.get(tags[root], "other")


def _apposed(
    standoff: Standoff, found: list[tuple[_Bracketed, StandoffMention]], tally: Tally
) -> Iterator[tuple[CharBounds, CharBounds]]:
    """Pair each `appos` mention with the nearest earlier one of its entity in the sentence."""
    chains: dict[tuple[str, int], list[StandoffMention]] = defaultdict(list)
    for item, mention in sorted(found, key=lambda pair: (pair[1].end, -pair[1].start)):
        chains[item.entity, item.nodes[0].sentence].append(mention)
    for item, mention in found:
        if item.fields.get("link") == "appos":
            chain = chains[item.entity, item.nodes[0].sentence]
            if count := bisect_right(chain, mention.start, key=lambda earlier: earlier.end):
                nearest = chain[count - 1]
                yield (nearest.start, nearest.end), (mention.start, mention.end)
            else:
                example = standoff.example(mention.start, mention.end)
                tally.skip("appositions", "no earlier partner in the sentence", example)
