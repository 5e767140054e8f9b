"""People's names from many languages, in Latin letters, from Faker's lists."""

import unicodedata
from collections.abc import Collection, Iterator
from importlib import import_module
from pkgutil import iter_modules
from random import Random

_PER_LOCALE, _FEWEST_NAMES = 600, 10
_PARTICLES = {
    "de": ("von", "von der", "zu"),
    "es": ("de", "de la", "del"),
    "fr": ("de", "du", "de la", "le"),
    "it": ("di", "de", "da", "della", "dal"),
    "nl": ("van", "van der", "de", "ten"),
    "pt": ("da", "dos", "de"),
    "sv": ("af", "von"),
    "id": ("bin", "binti"),
    "sw": ("wa",),
}


def make_people(rng: Random) -> Iterator[list[str]]:
    from faker.providers import person

    for locale in iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        given, family = (_latin_names(provider, part) for part in ("first", "last"))
        particles = _PARTICLES.get(locale.name[:2], ())
        if min(len(given), len(family)) < _FEWEST_NAMES:
            continue
        for _ in range(_PER_LOCALE):
            middle = rng.choices([[], [rng.choice(given)], [rng.choice(family)]], (6, 1, 1))[0]
            particle = rng.choice(particles).split() if particles and rng.random() < 0.2 else []
            yield [rng.choice(given), *middle, *particle, rng.choice(family)]


def _latin_names(provider: type, part: str) -> list[str]:
    """Locales name their lists in many ways. Other scripts that have capitals are romanized."""
    from faker.decode import unidecode

    lists = (
        values
        for title, values in vars(provider).items()
        if part in title and "name" in title and isinstance(values, Collection)
    )
    names = {name for each in lists for name in each if isinstance(name, str) and name.istitle()}
    latin = {name if "LATIN" in unicodedata.name(name[0]) else unidecode(name) for name in names}
    return sorted(name.title() for name in latin if name.isalpha())
