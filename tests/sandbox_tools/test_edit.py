import codecs
import random
from dataclasses import replace

import pytest

from hq_core.base.limits import KIB
from workers.sandbox.box import Limits

CODE = "def total(items):\n\tprice = sum(items)\n\treturn price  # it’s net\n\nprint(total([1]))\n"
FORMS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "latin-1"),
]


def edit(agent, old, new, **more):
    return agent("Edit", file_path="a", old_string=old, new_string=new, **more)


def test_line_ends_encoding_and_mode_are_kept(agent):
    for mark, encoding in FORMS:
        for end in ("\n", "\r\n"):
            agent.has({"a": mark + f"café{end}b{end}c".encode(encoding)})
            (agent.workspace / "a").chmod(0o751)
            assert edit(agent, "é\nb", "è\nx\ny").text == "Edited /workspace/a at line 1"
            edit(agent, "c", "c\nd", replace_all=True)
            expected = f"c{end}dafè{end}x{end}y{end}c{end}d"
            assert agent.file("a") == mark + expected.encode(encoding)
            agent.gets("Write", file_path="a", content="é\n")
            assert agent.file("a") == mark + f"é{end}".encode(encoding)
            assert (agent.workspace / "a").stat().st_mode & 0o777 == 0o751


def test_no_byte_outside_the_text_changes(agent):
    chance = random.Random(13)
    pieces = [b"\r\n", b"\n", b"\r", b"\xff", b"\x81", "я".encode(), b"a", b" ", b"\x1a"]
    for _ in range(60):
        before, after = (b"".join(chance.choices(pieces, k=12)) for _ in "ab")
        agent.has({"a": before + b"OLD" + after})
        assert not edit(agent, "OLD", r"\1$&").failed
        assert agent.file("a") == before + rb"\1$&" + after


def test_new_lines_end_as_their_neighbours_do(agent):
    agent.has({"a": "a\r\nb\nc\nd\r\n"})
    edit(agent, "b", "1\n2")
    edit(agent, "d", "3\n4")
    assert agent.file("a") == b"a\r\n1\n2\nc\n3\r\n4\r\n"


def test_a_character_that_the_encoding_lacks_is_refused(agent):
    agent.has({"a": "Привет, мир".encode("cp1251")})
    assert "Set encoding" in edit(agent, "мир", "свет").text
    assert "cp1252 has no 'и'" in edit(agent, ",", " и").text
    edit(agent, "мир", "свет", encoding="cp1251")
    assert agent.file("a") == "Привет, свет".encode("cp1251")


def test_the_text_must_be_unique(agent):
    agent.has({"a": "x\nx\nx\nx = 1\naaa"})
    assert "occurs 4 times (lines 1, 2, 3, 4)" in edit(agent, "x", "y").text
    assert "occurs 2 times (lines 5, 5)" in edit(agent, "aa", "b").text
    assert "in 4 places" in edit(agent, "x", "y", replace_all=True).text
    assert agent.file("a") == b"y\ny\ny\ny = 1\naaa"


def test_a_miss_says_how_it_differed(agent):
    agent.has({"a": CODE})
    for old, told in {
        "    price = sum(items)\n": "in spaces or tabs at line 2:\nfile:  '\\tprice = sum(items)'",
        "total(items):\n\tprice = sum(item)\n": "at line 2:\nfile:  '\\tprice = sum(items)'",
        "price  # it's net": r"it\u2019s net",
        "2\t\tprice = sum(items)": "Leave out the number",
        "(items):\\n\\tprice": "It has escapes",
        "import os": "Nothing in the file is alike",
        "": "old_string is empty",
        "new": "are the same",
    }.items():
        reply = edit(agent, old, "new")
        assert reply.failed and told in reply.text
    assert "already there" in edit(agent, "def sum_up(items):", CODE[:30]).text
    assert agent.file("a") == CODE.encode()


@pytest.mark.parametrize("name", [".vscode/settings.json", "-rf $(x) 'я'\n.txt", "a/b/c/[id].tsx"])
def test_write_makes_any_name_with_its_folders(agent, name):
    agent.gets("Write", file_path=name, content="a\r\nb\0")
    assert agent.file(name) == b"a\r\nb\0"


def test_a_link_is_written_through_and_a_hard_link_is_parted(agent):
    agent.bash("echo old >target; ln -s target a; ln target in-a-package-store")
    edit(agent, "old", "new")
    assert agent.bash("readlink a; cat target in-a-package-store") == "target\nnew\nold"


def test_a_write_that_fails_changes_nothing(agent):
    agent.use(replace(agent.box, limits=Limits(file_bytes=4 * KIB)))
    agent.bash("echo kept | tee a >locked; chmod a-w locked; mkfifo pipe; mkdir folder")
    for path, why in {
        "a": "File too large",
        "locked": "Permission denied",
        "pipe": "is a pipe",
        "folder": "is a folder",
        "new/": "names a folder",
        "a/b": "A file stands in the place of its folder",
        "/usr/a": "Read-only",
    }.items():
        assert why in agent.is_refused("Write", file_path=path, content="x" * 5000)
    assert agent.bash("cat a locked; ls -A") == "kept\nkept\na\nfolder\nlocked\npipe"
