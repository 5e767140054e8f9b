"""People's names from many languages, in Latin letters, from Faker's lists."""

import unicodedata
from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from random import Random

_PER_LOCALE = 600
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
        if min(len(given), len(family)) < 15:
            continue
        for _ in range(_PER_LOCALE):
            middle = rng.choices([[], [rng.choice(given)], [rng.choice(family)]], (6, 1, 1))[0]
            particle = rng.choice(particles).split() if particles and rng.random() < 0.2 else []
            yield [rng.choice(given), *middle, *particle, rng.choice(family)]


def _latin_names(provider: type, part: str) -> list[str]:
    lists = (
        getattr(provider, f"{part}_{kind}", ())
        for kind in ("names", "romanized_names", "names_male", "names_female", "names_unisex")
    )
    names = {name for each in lists if not isinstance(each, property) for name in each}
    return sorted(
        name
        for name in names
        if name.isalpha() and name.istitle() and "LATIN" in unicodedata.name(name[0])
    )
