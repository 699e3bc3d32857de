"""A Word document's headings, paragraphs and tables, in their order."""

from collections.abc import Iterator
from typing import IO, Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from workers.sandbox_tools.inside.office import row_line

SPACES = {qn("w:tab"): "\t", qn("w:br"): "\n"}


def lines_of(file: IO[bytes]) -> Iterator[str]:
    document = docx.Document(file)
    styles = {style.style_id: style.name or "" for style in document.styles}
    yield from _blocks(document.element.body, styles)
    for link in document.part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("header", "footer", "footnotes", "endnotes", "comments"):
            part = parse_xml(link.target_part.blob)
            yield from (f"[{kind}] {line}" for line in _blocks(part, styles))


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    """The library's own text leaves out tracked insertions, form fields and text boxes."""
    for block in parent:
        if block.tag == qn("w:tr"):
            cells = block.iterchildren(qn("w:tc"), qn("w:sdt"))
            yield row_line(" ".join(_blocks(cell, styles)) for cell in cells)
        elif block.tag != qn("w:p"):
            yield from _blocks(block, styles)
        elif text := _text(block).strip():
            style = styles.get(block.style, "")
            if style.startswith("Heading ") and style[-1].isdigit():
                text = f"{'#' * int(style[-1])} {text}"
            elif style == "Title":
                text = f"# {text}"
            elif style.startswith("List") or block.xpath("w:pPr/w:numPr"):
                text = f"- {text}"
            yield text


def _text(paragraph: Any) -> str:
    # A text box is stored twice, and moved text at both of its places.
    twin = "ancestor::*[local-name() = 'Fallback' or local-name() = 'moveFrom']"
    pieces = paragraph.xpath(f".//w:r[not({twin})]/*[self::w:t or self::w:tab or self::w:br]")
    return "".join(SPACES.get(piece.tag) or piece.text or "" for piece in pieces)
