"""Files from a local Bot API server, which names them by a path on this host."""

import os

import pytest

from bot.telegram.local_files import TOO_BIG, read_local_file
from hq_core.base.limits import ATTACHMENT_BYTES
from tests.door.test_kinds import files_of
from tests.standins.telegram import TOKEN


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "files" / TOKEN).mkdir(parents=True)
    (made / "rows.csv").write_text("rows")
    (tmp_path / "files-private").write_text("private")
    return made.parent


def send(chat, path):
    """The stand-in gives a file's id as its path."""
    chat.files[str(path)] = b"never fetched"
    chat.say(document={"file_id": str(path), "file_unique_id": path.name, "file_name": "rows.csv"})


def test_a_file_is_read_from_the_folder(stopped_bot, chat, folder):
    send(chat, folder / TOKEN / "rows.csv"), send(chat, folder / TOKEN / "gone")
    bot = stopped_bot.start(telegram_files=folder)
    assert files_of(bot) == {"rows.csv": b"rows"}
    assert TOKEN not in bot.shown("No such file").text


def test_with_no_folder_the_setting_is_named(bot, chat, folder):
    send(chat, folder / TOKEN / "rows.csv")
    assert bot.shown("set HQ_TELEGRAM_FILES") and files_of(bot) == {}


@pytest.mark.parametrize("path", ["files-private", "files/../files-private", "files/link"])
def test_nothing_outside_the_folder_is_read(folder, path):
    (folder / "link").symlink_to(folder.parent / "files-private")
    assert read_local_file(folder, f"{folder.parent}/{path}").key == "file-outside"


def test_a_pipe_and_a_large_file_are_refused(folder):
    os.mkfifo(folder / "pipe")
    (folder / "large").touch(), os.truncate(folder / "large", ATTACHMENT_BYTES + 1)
    assert read_local_file(folder, f"{folder}/pipe").cause == "not a file"
    assert read_local_file(folder, f"{folder}/large") == TOO_BIG
