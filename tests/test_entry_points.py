import pkgutil
from importlib import import_module
from importlib.metadata import distribution

import catalogue
import pytest
import spacy

import spacy_nested

ENTRY_POINTS = distribution("spacy-nested").entry_points
PLUGINS = {
    (*point.group.split("_", 1), point.name): point
    for point in ENTRY_POINTS
    if point.group != "console_scripts"
}


def test_every_registered_function_has_an_entry_point():
    for module in pkgutil.walk_packages(spacy_nested.__path__, "spacy_nested."):
        if module.name not in ("spacy_nested.__main__", "spacy_nested.spark"):
            import_module(module.name)
    registered = {key for key in catalogue.REGISTRY if key[-1].startswith("spacy_nested.")}
    assert registered
    assert registered <= PLUGINS.keys()


@pytest.mark.parametrize("key", PLUGINS, ids=lambda key: key[-1])
def test_an_entry_point_resolves_to_the_function_registered_under_its_name(key):
    _, group, name = key
    function = PLUGINS[key].load()
    # A module that another test ran as a script has registered an equal copy.
    assert catalogue.REGISTRY.get(key, function).__code__ == function.__code__
    assert spacy.registry.get(group, name).__code__ == function.__code__


def test_the_command_resolves():
    assert ENTRY_POINTS["spacy-nested"].load() is import_module("spacy_nested.cli").main
