import json
from functools import cache

import pytest

from spacy_nested.formats import reading
from spacy_nested.formats.conversion import convert as conversion

_shared_pipeline = cache(reading.blank_pipeline)


@pytest.fixture(autouse=True)
def build_each_tokenizer_once(monkeypatch):
    monkeypatch.setattr(reading, "blank_pipeline", _shared_pipeline)
    monkeypatch.setattr(conversion, "blank_pipeline", _shared_pipeline)


@pytest.fixture
def save(tmp_path):
    """Write text as it is, or any other values as JSON Lines."""

    def write(name, *contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        parts = [part if isinstance(part, str) else json.dumps(part) + "\n" for part in contents]
        path.write_bytes("".join(parts).encode())
        return path

    return write
