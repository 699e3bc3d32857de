import pytest
from click.testing import CliRunner

from hq_admin.commands import doctor, hq, plugin, role, skill  # noqa: F401 (they register themselves)
from hq_core.base.errors import HQError


class Terminal:
    """The `hq` command, in this process, on the scene's database."""

    def run(self, *arguments):
        return CliRunner().invoke(hq, list(map(str, arguments)), catch_exceptions=False)

    def __call__(self, *arguments):
        done = self.run(*arguments)
        assert done.exit_code == 0, done.output
        return done.output

    def refusal(self, *arguments):
        with pytest.raises(HQError) as refused:
            self.run(*arguments)
        return str(refused.value)


@pytest.fixture
def cli(scene, database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("HQ_HOME", str(tmp_path))
    monkeypatch.setenv("HQ_DATABASE_URL", database_url)
    return Terminal()
