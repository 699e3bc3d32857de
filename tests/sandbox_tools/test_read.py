import io
import random
import re

import pytest
from PIL import Image

from hq_core.base.limits import GIB, READ_CHARACTERS, READ_PICTURE_BYTES


def pdf(pages):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        content = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET"
        page = f"/MediaBox[0 0 200 100]/Resources{font}/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{page}>>"]
        objects += [f"<</Length {len(content)}>>stream\n{content}\nendstream"]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n"


def seen(reply):
    assert not reply.failed, reply.text
    pictures = [Image.open(io.BytesIO(picture.content)) for picture in reply.pictures]
    assert [p.get_format_mimetype() for p in pictures] == [p.media_type for p in reply.pictures]
    return pictures


def test_lines_are_numbered_by_range(agent):
    agent.has({"a": "one\n\nthree\nfo\x0cur\u2028", "empty": ""})
    assert agent.gets("Read", file_path="a") == "1\tone\n2\t\n3\tthree\n4\tfo\x0cur\u2028"
    assert agent.gets("Read", file_path="/workspace/a", offset=2, limit=2) == (
        "2\t\n3\tthree\n[The file has 4 lines. Go on with offset=4.]"
    )
    assert agent.gets("Read", file_path="a", offset=-2).startswith("3\tthree\n4")
    assert "the last line is 4" in agent.is_refused("Read", file_path="a", offset=5)
    assert agent.gets("Read", file_path="empty") == "(empty file)"


def test_following_the_hints_gives_all_of_a_long_file_and_of_a_long_line(agent):
    words = [f"w{number}" for number in range(20_000)]
    agent.has({"lines": "\n".join(words), "line": "\n" + " ".join(words)})
    for name, parted_by in (("lines", "\n"), ("line", "")):
        place, parts = {}, []
        while True:
            text = agent.gets("Read", file_path=name, **place)
            assert len(text) < READ_CHARACTERS + 200
            parts += re.findall(r"(?m)^\d+\t([^…\n]*)", text)
            if not (place := dict(re.findall(r"(offset|column)=(\d+)", text))):
                break
        assert parted_by.join(parts).split() == words


def test_a_huge_file_is_not_read_whole(agent):
    with (agent.workspace / "huge").open("w") as file:
        file.write("line\n" * 5000)
        file.truncate(4 * GIB)
    assert agent.gets("Read", file_path="huge", limit=1).startswith("1\tline\n[The file has 4,294,")
    assert "over 20 MiB" in agent.is_refused(
        "Edit", file_path="huge", old_string="l", new_string=""
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_line_ends_are_hidden(agent, encoding):
    agent.has({"a": "café\r\n“naïve”\r\n".encode(encoding)})
    text = agent.gets("Read", file_path="a")
    assert text.partition("\n[")[0] == "1\tcafé\n2\t“naïve”"
    assert ("not UTF-8" in text) == (encoding == "cp1252")


def test_another_encoding_can_be_named(agent):
    agent.has({"a": "Привет".encode("cp1251"), "stray": "Привет".encode() + b"\xff"})
    assert agent.gets("Read", file_path="a", encoding="windows-1251") == "1\tПривет"
    assert agent.gets("Read", file_path="stray") == "1\tПривет\ufffd"
    assert "no encoding called hex" in agent.is_refused("Read", file_path="a", encoding="hex")


def test_what_is_not_a_text_file_is_named_and_never_hangs(agent):
    agent.has({"src/main.py": "", "program": b"\x7fELF\0\0"})
    agent.bash("mkfifo pipe; ln -s loop loop; touch locked; chmod 0 locked")
    for path, why in {
        "pipe": "is a pipe",
        "/dev/zero": "is a device",
        "loop": "Too many levels of symbolic links",
        "program": "is binary (6 bytes)",
        "locked": "Permission denied",
        "src/mian.py": "does not exist. Similar in /workspace/src: main.py",
        "a\0b": "NUL",
        "x" * 300: "File name too long",
    }.items():
        assert why in agent.is_refused("Read", file_path=path)
    assert agent.gets("Read", file_path="src") == "/workspace/src is a folder:\nmain.py"


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("png", "RGBA"), ("png", "I;16"), ("jpeg", "CMYK"), ("gif", "P"), ("webp", "RGB")],
)
def test_a_picture_is_known_by_its_content_and_scaled_to_fit(agent, kind, mode):
    Image.new(mode, (3136, 200)).save(agent.workspace / "file", kind)
    reply = agent("Read", file_path="file")
    assert [picture.size for picture in seen(reply)] == [(1568, 100)]
    assert reply.text == "/workspace/file, 3136×200, shown at 1568×100"


def test_a_photograph_is_turned_upright_and_kept_small(agent):
    noise = Image.frombytes("RGB", (1000, 800), random.Random(1).randbytes(2_400_000))
    exif = Image.Exif()
    exif[0x0112] = 6
    noise.save(agent.workspace / "photo.jpg", exif=exif)
    reply = agent("Read", file_path="photo.jpg")
    assert seen(reply)[0].size == (800, 1000)
    assert len(reply.pictures[0].content) <= READ_PICTURE_BYTES


def test_damaged_and_oversized_pictures_and_pdfs_are_refused(agent):
    Image.new("1", (9000, 9000)).save(agent.workspace / "vast.png")
    agent.has({"cut.png": agent.file("vast.png")[:20], "cut.pdf": "%PDF-1.4\nnothing"})
    assert "too large" in agent.is_refused("Read", file_path="vast.png")
    assert "damaged picture" in agent.is_refused("Read", file_path="cut.png")
    assert "damaged or locked PDF" in agent.is_refused("Read", file_path="cut.pdf")


def test_a_pdf_is_read_by_page(agent):
    agent.has({"a.pdf": pdf([f"Text {number}" for number in range(1, 31)])})
    assert agent.gets("Read", file_path="a.pdf").endswith("Text 20\n\n[Go on with pages=21-30.]")
    assert agent.gets("Read", file_path="a.pdf", pages="2,30-99") == (
        "[Page 2 of 30]\nText 2\n\n[Page 30 of 30]\nText 30"
    )
    assert "The pages are 1-30" in agent.is_refused("Read", file_path="a.pdf", pages=31)
    drawn = agent("Read", file_path="a.pdf", as_picture=True)
    assert [page.convert("L").getextrema() for page in seen(drawn)] == [(0, 255)] * 4
    assert drawn.text.endswith("[Go on with pages=5-30.]")


def test_a_page_with_no_text_comes_as_a_picture(agent):
    Image.new("RGB", (100, 200), "blue").save(agent.workspace / "scan.pdf")
    (page,) = seen(agent("Read", file_path="scan.pdf"))
    red, _, blue = page.getpixel((400, 400))
    assert page.size == (784, 1568) and red < 10 and blue > 245
