import warnings

import pytest
from spacy.tokens import Span
from spacy.tokens.underscore import Underscore

from spacy_nested.annotations import get_name, register_extensions


def test_registering_twice_is_silent(blank):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        register_extensions()
    assert Span.has_extension("head")


def test_an_extension_of_another_package_is_left_alone(curie, monkeypatch):
    monkeypatch.setattr(Underscore, "span_extensions", {})
    Span.set_extension("name", default="theirs")
    with pytest.warns(UserWarning, match=r"Span._.name .* spacy_nested.annotations.get_name"):
        register_extensions()
    irene = curie.spans["sc"][0]
    assert (irene._.name, irene._.kind, get_name(irene).text) == ("theirs", "name", "Irène Curie")
