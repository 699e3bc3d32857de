"""Spreadsheets, Word documents and slides, as lines of text."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any
from xml.etree import ElementTree

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB, READ_OFFICE_BYTES, READ_OFFICE_XML_BYTES, READ_PDF_PICTURES
from workers.sandbox_tools.inside.call import Answer

# The part that marks each kind, and the module that reads it.
KINDS = {
    "xl/workbook.xml": "workbook",
    "word/document.xml": "word",
    "ppt/presentation.xml": "slides",
}
MEDIA = re.compile(r"\w+/media/.*\.(png|jpe?g|gif|bmp|tiff?|webp)", re.I)
CHART = re.compile(r"\w+/charts/chart\d*\.xml")
CHART_POINTS = 30


def office_text(path: str) -> str | None:
    """None for an archive of another kind."""
    try:
        with _opened(path) as archive:
            names = archive.namelist()
            if not (kind := next((KINDS[name] for name in names if name in KINDS), None)):
                return None
            with open(path, "rb") as file:  # Given a name, a library would judge by its ending.
                lines = list(import_module(f"{__package__}.{kind}").lines_of(file))
            if kind != "slides":  # A slide names its own charts.
                lines += [chart_line(archive.read(name)) for name in filter(CHART.fullmatch, names)]
    except (Refused, MemoryError):
        raise
    except Exception as failure:  # Each library has errors of its own, and lets others through.
        raise Refused(f"{path} is damaged ({type(failure).__name__}: {failure}).") from None
    if pictures := sum(1 for name in names if MEDIA.fullmatch(name)):
        lines += [f"[Pictures in it: {pictures}. as_picture shows them.]"]
    return "\n".join(lines)


def office_pictures(path: str, pages: str) -> Answer | None:
    """The pictures that the document holds, from the one numbered `pages` on."""
    from workers.sandbox_tools.inside.pictures import read_picture

    with _opened(path) as archive:
        names = sorted(filter(MEDIA.fullmatch, archive.namelist()), key=lambda n: (len(n), n))
        first = max(int(found[0]), 1) if (found := re.match(r"\d+", pages)) else 1
        shown = names[first - 1 :][:READ_PDF_PICTURES]
        if not shown:
            return None
        pictures = [
            one for name in shown for one in read_picture(name, archive.open(name)).pictures
        ]
    last = first + len(shown) - 1
    text = f"Pictures {first}-{last} of the {len(names)} in it. Its layout cannot be shown."
    rest = f" Go on with pages={last + 1}." if last < len(names) else ""
    return Answer(text + rest, pictures=pictures)


def row_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(' '.join(cell.split()) for cell in cells)} |"


def chart_line(xml: bytes) -> str:
    chart = ElementTree.fromstring(xml)
    plots = (each.tag.rpartition("}")[2] for each in chart.iterfind(".//{*}plotArea/*"))
    kinds = ", ".join(plot.removesuffix("Chart") for plot in plots if plot.endswith("Chart"))
    if chart.find(".//{*}barDir[@val='col']") is not None:  # The format calls columns bars.
        kinds = kinds.replace("bar", "column")
    title = "".join(each.text or "" for each in chart.iterfind("{*}chart/{*}title//{*}t"))
    series = (", ".join(_sources(each)) for each in chart.iterfind(".//{*}ser"))
    return f'[Chart ({kinds}) "{title}": {"; ".join(series) or "no data"}]'


def _sources(series: Any) -> Iterator[str]:
    parts = {"tx": "name", "cat": "labels", "xVal": "x", "val": "values", "yVal": "y"}
    for tag, label in parts.items():
        if (part := series.find(f"{{*}}{tag}")) is not None:
            points = [each.text or "" for each in part.iterfind(".//{*}v")]
            shown = " / ".join(points[:CHART_POINTS]) + " …" * (len(points) > CHART_POINTS)
            yield " ".join(filter(None, [label, part.findtext(".//{*}f"), shown and f"({shown})"]))


def _opened(path: str) -> zipfile.ZipFile:
    """zipfile unpacks no more than the sizes that an archive declares, so those are the bound."""
    archive = zipfile.ZipFile(path)
    parts = archive.infolist()
    if any(part.filename in KINDS for part in parts):
        xml = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        for counted, most in ((xml, READ_OFFICE_XML_BYTES), (parts, READ_OFFICE_BYTES)):
            if (size := sum(part.file_size for part in counted)) > most:
                raise Refused(f"{path} unpacks to {size // MIB:,} MiB. Read takes {most // MIB}.")
    return archive
