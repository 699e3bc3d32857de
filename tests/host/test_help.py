"""`hq --help`."""

from tests.host.admin import Admin


def test_every_command_has_its_section_and_everyday_ones_come_first(tmp_path):
    shown = Admin(tmp_path).run("--help").stdout
    assert "More:" not in shown
    assert shown.index("Every day:") < shown.index("\n  merge ") < shown.index("\n  migrate ")
