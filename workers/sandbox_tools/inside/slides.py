"""Each slide's text, tables, charts and notes."""

from collections.abc import Iterator
from typing import IO, Any

import pptx
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from workers.sandbox_tools.inside.office import chart_line, row_line


def lines_of(file: IO[bytes]) -> Iterator[str]:
    for number, slide in enumerate(pptx.Presentation(file).slides, 1):
        yield f"# Slide {number}"
        yield from _shapes(slide.shapes)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            yield f"[Notes] {notes.text}"


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif isinstance(shape, Picture):
            yield f"[Picture: {shape.name}]"
        elif shape.has_text_frame:
            yield from filter(str.strip, shape.text_frame.text.splitlines())
        elif getattr(shape, "has_table", False):
            yield from (row_line(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield chart_line(shape.chart.part.blob)
