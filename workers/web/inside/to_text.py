"""A page's main text as Markdown, and a PDF's text.

Only what a page itself marks as surroundings is dropped. An extractor that guesses at the article
also drops price cards, tables and code samples, which are often what a role came for.
"""

import re
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from hq_core.base.errors import Refused

UNSEEN = "script, style, template, svg, iframe, pre button, td.linenos, span.linenos"
# What manuals put beside each heading, as a link to it.
ANCHOR_MARKS = ("#", "¶", "§")
SURROUNDINGS = "nav, [role=navigation], [role=banner], [role=contentinfo], body > footer, dialog"
# A table with no headings that holds one of these only lays the page out.
BLOCKS = ["table", "pre", "dl", "h1", "h2", "h3", "h4"]
MENU_LINKS = 40
NO_TEXT = "[The page has no text. A script may draw it, which only a browser can show.]"


def decoded(content: bytes, charset: str | None, *, is_html: bool) -> str:
    content, marked = EncodingDetector.strip_byte_order_mark(content)
    declared = EncodingDetector.find_declared_encoding(content, is_html=is_html)
    for encoding in filter(None, (marked, charset, declared)):
        with suppress(LookupError):
            return content.decode(encoding, errors="replace")
    return content.decode(errors="replace")


def of_html(content: bytes, charset: str | None, url: str) -> str:
    page = BeautifulSoup(decoded(content, charset, is_html=True), "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for tag in page.select(UNSEEN):
        tag.extract()
    for link in page.select('a[href^="#"]'):
        if link.get_text(strip=True) in ANCHOR_MARKS:
            link.extract()
    _complete_links(page, url)
    _open_layout_tables(page)
    menus = [tag.extract() for tag in page.select(SURROUNDINGS)]
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_underscores=False, escape_asterisks=False
    )
    marked = [each for each in page.select("main, [role=main]") if each.get_text(strip=True)]
    main = max(marked, key=lambda each: len(each.get_text()), default=page.body)
    text = re.sub(r"\n{3,}", "\n\n", converter.convert_soup(main)).strip() if main else ""
    return "\n\n".join(filter(None, [title and f"Title: {title}", text or NO_TEXT, _menu(menus)]))


def _complete_links(page: BeautifulSoup, url: str) -> None:
    base = page.select_one("base[href]")
    for tag in page.select("a[href], img"):
        name = "href" if tag.name == "a" else "src"
        target, tag[name] = str(tag.get(name, "")).strip(), ""
        with suppress(ValueError):
            whole = urljoin(urljoin(url, str(base["href"])) if base else url, target)
            if target[:1] not in ("", "#") and whole.startswith(("http:", "https:", "mailto:")):
                tag[name] = whole
        # A picture is worth its address only if the page says what it shows.
        if tag.name == "img" and not (tag[name] and tag.get("alt")):
            tag.replace_with(str(tag.get("alt", "")))


def _open_layout_tables(page: BeautifulSoup) -> None:
    """A Markdown cell is one line, which would run a code sample or a whole manual together."""
    for table in page.select("table"):
        if not table.find(BLOCKS) and table.get("role") != "presentation":
            continue
        parts = table.find_all(["thead", "tbody", "tfoot", "tr", "th", "td"])
        own = [part for part in parts if part.find_parent("table") is table]
        has_code = any("\n" in code.get_text().strip() for code in table.select("pre"))
        if has_code or not any(part.name == "th" for part in own):
            for part in (table, *own):
                part.name = "div"


def _menu(menus: list[Tag]) -> str:
    """The way from a front page to its prices, or from one page of a manual to the next."""
    links = {
        str(link["href"]): name
        for menu in menus
        for link in menu.select("a[href]")
        if link["href"] and (name := " ".join(link.get_text(" ").split()))
    }
    shown = [f"[{name}]({address})" for address, name in list(links.items())[:MENU_LINKS]]
    return f"Menu: {', '.join(shown)}" if shown else ""


def of_pdf(content: bytes) -> str:
    import pypdfium2

    from workers.sandbox_tools.inside.pdf import page_text

    try:
        pages = [page_text(page) for page in pypdfium2.PdfDocument(content)]
    except pypdfium2.PdfiumError as failure:
        raise Refused(f"It is a damaged or locked PDF. {failure}") from None
    return "\n\n".join(
        f"[PDF page {number}]\n{text or '(No text. Read shows it as a picture.)'}"
        for number, text in enumerate(pages, 1)
    )
