"""Fixtures that run a test on SQLite and on PostgreSQL. Import both into a conftest."""

import pytest

from dashboard.store.store import open_store
from tests.support.postgres import empty_database


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/history.db"
    else:
        with empty_database() as url:
            yield url


@pytest.fixture
def store(database_url):
    with open_store(database_url) as opened:
        yield opened
