"""A PDF by page: as text, or as a picture where a page has none."""

import re

import pypdfium2

from hq_core.base.errors import Refused
from hq_core.base.limits import (
    READ_CHARACTERS,
    READ_PDF_PAGES,
    READ_PDF_PICTURES,
    READ_PICTURE_SIDE,
)
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.pictures import encoded

# A scan often carries a page number or a stamp as its only text.
CAPTION_CHARACTERS = 100


def read_pdf(path: str, pages: str, as_picture: bool) -> Answer:
    try:
        document = pypdfium2.PdfDocument(path)
        document.init_forms()
        return _read_pages(document, _page_numbers(pages, len(document)), as_picture)
    except pypdfium2.PdfiumError as failure:
        raise Refused(f"{path} is a damaged or locked PDF. {failure}") from None


def _read_pages(document: pypdfium2.PdfDocument, numbers: list[int], as_picture: bool) -> Answer:
    parts: list[str] = []
    pictures: list[tuple[str, str]] = []
    room = READ_CHARACTERS
    for number in numbers:
        page = document[number - 1]
        text = "" if as_picture else page_text(page)
        drawn = not text or (len(text) < CAPTION_CHARACTERS and _has_image(page))
        full = len(parts) == READ_PDF_PAGES or (drawn and len(pictures) == READ_PDF_PICTURES)
        if parts and (full or len(text) > room):
            parts += [f"[Go on with pages={_ranges(numbers[len(parts) :])}.]"]
            break
        heading = f"[Page {number} of {len(document)}"
        if drawn:
            scale = READ_PICTURE_SIDE / max(*page.get_size(), 1)
            picture = page.render(scale=scale).to_pil().convert("RGB")
            picture.thumbnail((READ_PICTURE_SIDE, READ_PICTURE_SIDE))
            pictures += [encoded(picture)]
            heading += f": picture {len(pictures)}"
        elif _has_image(page):
            heading += "; as_picture shows its images"
        if len(text) > room:
            text = f"{text[:room]}… [cut: {len(text):,} characters in all]"
        parts += [f"{heading}]\n{text}".rstrip()]
        room -= len(parts[-1])
    return Answer("\n\n".join(parts), pictures=pictures)


def page_text(page: pypdfium2.PdfPage) -> str:
    text: str = page.get_textpage().get_text_range()
    # PDFium marks a hyphen at the end of a line with U+FFFE.
    return text.replace("\r\n", "\n").replace("\ufffe", "-\n").strip()


def _has_image(page: pypdfium2.PdfPage) -> bool:
    return any(page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def _page_numbers(pages: str, count: int) -> list[int]:
    numbers: list[int] = []
    for part in ("1-" if pages in ("", "all") else pages).split(","):
        span = re.fullmatch(r"\s*(\d+)\s*(?:([-–])\s*(\d*)\s*)?", part)
        first = int(span[1]) if span else 0
        last = min(int(span[3] or count), count) if span and span[2] else first
        if not 1 <= first <= last <= count:
            raise Refused(f"The pages are 1-{count}. Ask for them as in 3, 2-5 or 1,4.")
        numbers += range(first, last + 1)
    return sorted(set(numbers))


def _ranges(numbers: list[int]) -> str:
    among = set(numbers)
    firsts = [number for number in numbers if number - 1 not in among]
    lasts = [number for number in numbers if number + 1 not in among]
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
