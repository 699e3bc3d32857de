import pytest

from tests.trial.past import Past


@pytest.fixture
def past(database_url, tmp_path):
    with Past(tmp_path, database_url) as made:
        yield made
