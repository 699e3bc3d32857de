"""What a role attaches and what a preview makes, from the sandbox to the producer and the chat."""

import base64
import io

from PIL import Image
from sqlalchemy import select

from hq_core.model.chat import Form, Message
from hq_core.records.delivery.surfaces import find_surface
from tests.standins.model import FIX, bash, hq


def draw(colour, path):
    Image.new("RGB", (8, 8), colour).save(picture := io.BytesIO(), "PNG")
    return f"echo {base64.b64encode(picture.getvalue()).decode()} | base64 -d > {path}"


def colours_in(request):
    blocks = (block for block in request["messages"][0]["content"] if block["type"] == "image")
    pictures = (io.BytesIO(base64.b64decode(block["source"]["data"])) for block in blocks)
    return [Image.open(picture).getpixel((0, 0)) for picture in pictures]


def said(crew):
    with crew.db.read() as tx:
        return tx.scalars(select(Message).where(Message.form != Form.CARD).order_by("id")).all()


def test_pictures_reach_the_producer_and_then_the_owner_and_none_is_merged(crew):
    refusals = []

    def coder(talk):
        yield bash(f"{draw('blue', 'added.png')}; {FIX}; git add -A; git commit -qm Fix || true")
        yield bash(f"{draw('blue', 'shot.png')}; echo 'Three cards tried.' > notes.md")
        yield hq("comment", text="A snapshot now holds the picture.")
        yield bash("echo no > /tmp/torn.png; truncate -s 11M /tmp/big.txt; mkfifo /tmp/pipe")
        for wrong in ("/tmp/shot.png", "/tmp/torn.png", "/tmp/big.txt", "/tmp/pipe", "added.png"):
            refusals.append((yield hq("submit", summary="Done.", attach=wrong)))
        yield bash("git rm -q added.png; git commit -qm 'Drop the picture'")
        refusals.append((yield hq("submit", summary="Done.", attach=["shot.png", "notes.md"])))
        yield hq("submit", summary="Done.", attach=["shot.png", "notes.md"])

    with crew.db.write() as tx:
        find_surface(tx, "shop").preview = (
            f"{draw('white', 'about.png')}; {draw('red', 'pay.png')}; "
            f"if grep -q accepted pay.conf; then {draw('lime', 'pay.png')}; fi"
        )
    crew.model.role = coder
    crew.say()
    crew.await_button()
    causes = ("not exist", "damaged", "over 10 MiB", "a pipe", "will be merged", "not be merged")
    for cause, refusal in zip(causes, refusals, strict=True):
        assert cause in refusal
    review = crew.model.tacts[-1]
    assert colours_in(review.requests[0]) == [(0, 0, 255), (255, 0, 0), (0, 255, 0)]
    assert "Three cards tried." in review.opening and "T1/after/about.png" in review.opening
    *pictures, line = said(crew)[-4:]
    assert [(each.text, each.form, each.loud) for each in pictures] == [
        (caption, Form.PHOTO, False)
        for caption in ("T1 · shot.png", "T1 before · pay.png", "T1 after · pay.png")
    ]
    assert "1 file" in line.text and line.buttons


def test_with_no_surface_an_attached_deliverable_comes_once(crew):
    def writer(talk):
        yield bash(f"echo 1,2 > sales.csv; {draw('red', '/tmp/chart.png')}")
        yield hq("submit", summary="Done.", attach=["sales.csv", "/tmp/chart.png"])

    crew.model.role = writer
    crew.specify(role="writer", surface=None)
    crew.await_state("done")
    assert [each.file_name for each in said(crew) if each.blob] == ["sales.csv", "chart.png"]
