import os
import shlex
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from hq_admin.exchange.survey import survey, survey_lines
from hq_core.base.errors import Refused


def make(folder, *names, days_ago=None, remote=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("- [ ] Ship\n")
    if days_ago is not None:
        when = f"{datetime.now(UTC) - timedelta(days=days_ago):%FT%TZ}"
        env = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": when}
        git = ["git", "-C", folder, "-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
        git += ["-c", "maintenance.auto=false"]  # it would go on writing in the background
        steps = [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]
        for step in steps + [["remote", "add", "origin", remote]] * bool(remote):
            subprocess.run([*git, *step], env=env, check=True)


def test_a_survey_tells_folders_apart_finds_lists_and_changes_nothing(tmp_path):
    shop = tmp_path / "Ann's shop; $(x)"
    listed = (".beads/issues.jsonl", "TODO.md", "docs/backlog.csv")
    origin = "https://ann:secret@git.example.org/ann/shop.git"
    make(shop, "pay.py", "node_modules/x/TODO.md", *listed, days_ago=1, remote=origin)
    make(tmp_path / "blog", "hugo.toml", "posts/a.md")
    make(tmp_path / "diary", "may.md", "june.md")
    make(tmp_path / "idea", "main.go", days_ago=90)
    make(tmp_path / "old\nsite", "app.js", days_ago=900)
    (shop / "loop").symlink_to(tmp_path)
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}

    rows = survey(tmp_path)
    script = "\n".join(survey_lines(rows))

    assert [row["holds"] for row in rows] == ["code", "content", "notes", "trial", "abandoned"]
    assert [words for line in script.split("\n") if (words := shlex.split(line, True))] == [
        ["hq", "surface", "add", "Ann-s-shop-x", str(shop)],
        *(["hq", "import", str(shop / name)] for name in listed),
        ["hq", "import", "https://git.example.org/ann/shop"],
    ]
    assert "secret" not in script
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(Refused, match="nowhere: No such file"):
        survey(tmp_path / "nowhere")
