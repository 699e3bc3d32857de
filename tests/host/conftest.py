import pytest

from tests.host.admin import Admin


@pytest.fixture
def admin(tmp_path, accounts):
    admin = Admin(tmp_path, **accounts)
    yield admin
    admin.end_all()
