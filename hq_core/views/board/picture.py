"""The graph as a picture. Titles are only ever drawn, so none can be read as markup."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import font_roboto
from PIL import Image, ImageDraw, ImageFont

from hq_core.base.plain_text import one_line
from hq_core.model.lanes import Lane
from hq_core.views.board.graph import Node
from hq_core.views.board.rails import ROW, Point, rails_of

SCALE = 2
MARGIN, TEXT_WIDTH, DOT = 16, 470, 6
TITLE_CHARACTERS = 70
INK, PAPER = "#1c2024", "white"
COLOURS = {
    Lane.OWNER: "#d9480f",
    Lane.WORKING: "#1971c2",
    Lane.INBOX: "#7048e8",
    Lane.READY: "#0c8599",
    Lane.BLOCKED: "#7a828b",
    Lane.BACKLOG: "#a3aab2",
}


def picture_of(nodes: Sequence[Node], names: Mapping[Lane, str]) -> bytes:
    rails = rails_of(nodes)

    def at(x: float, y: float) -> Point:
        return (x + MARGIN) * SCALE, (y + MARGIN) * SCALE

    width, height = at(rails.width + TEXT_WIDTH + MARGIN, rails.height + MARGIN)
    picture = Image.new("RGB", (int(width), int(height)), PAPER)
    draw = ImageDraw.Draw(picture)
    font, small = (ImageFont.truetype(font_roboto.Roboto, size * SCALE) for size in (16, 12))
    for start, points in rails.lines:
        draw.line([at(*p) for p in points], COLOURS[nodes[start].lane], 2 * SCALE, joint="curve")
    for node, (x, y) in zip(nodes, rails.dots, strict=True):
        colour, lane = COLOURS[node.lane], names[node.lane]
        draw.circle(at(x, y), DOT * SCALE, colour, PAPER, SCALE)
        left, right = at(rails.width + ROW / 4, y), at(rails.width + TEXT_WIDTH, y)
        room = right[0] - left[0] - small.getlength(lane) - MARGIN * SCALE
        line = _fitted(f"{node.id}  {one_line(node.title, TITLE_CHARACTERS)}", font, room)
        draw.text(left, line, INK, font, "lm")
        draw.text(right, lane, colour, small, "rm")
    picture.save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _fitted(text: str, font: ImageFont.FreeTypeFont, room: float) -> str:
    while (length := font.getlength(text)) > room:
        text = text[: int(len(text) * room / length) - 2] + "…"
    return text
