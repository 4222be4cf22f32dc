import pytest

from tests.store.making import Writer
from tests.support.databases import database_url, store  # noqa: F401


@pytest.fixture
def writer(store):  # noqa: F811
    return Writer(store)
