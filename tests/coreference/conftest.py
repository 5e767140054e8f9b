import pytest

from tests.coreference.stories import resolver


@pytest.fixture(scope="session")
def trained():
    """A pipeline of `coreference` alone that knows the stories by heart."""
    return resolver(40)
