"""What a person would see in a mail: its text, in order, and its files."""

import mimetypes
import re
from contextlib import suppress
from email.message import Message

from hq_core.base.limits import EVENT_CHARACTERS, EVENT_FILE_BYTES, EVENT_FILES, WEB_HTML_BYTES

SHOWN_HEADERS = ("From", "Reply-To", "To", "Cc", "Date", "Subject")
SIGNATURES = re.compile(r"application/(x-)?(pkcs7|pgp)-signature")
TEXTS = ("text/plain", "text/html", "text/rfc822-headers")
# One place is kept for the mail itself, in case its text cannot be read.
MOST_FILES = EVENT_FILES - 1


class Content:
    def __init__(self, mail: Message, is_cut: bool) -> None:
        self.files: list[tuple[str, bytes]] = []
        self.left_out: list[str] = []
        self._cut_part = [*mail.walk()][-1] if is_cut else None
        self.text = self._mail(mail)[:EVENT_CHARACTERS]

    def _mail(self, mail: Message) -> str:
        lines = [f"{name}: {value}" for name in SHOWN_HEADERS if (value := header(mail, name))]
        return "\n".join([*lines, "", self._part(mail)]).strip()

    def _part(self, part: Message) -> str:
        kind, payload = part.get_content_type(), part.get_payload()
        inner = (
            [each for each in payload if isinstance(each, Message)] if part.is_multipart() else []
        )
        if kind == "message/rfc822" and inner:
            return f"---------- Attached mail ----------\n{self._mail(inner[0])}"
        if kind.startswith("message/") and inner:  # a delivery report's fields
            return "\n".join(f"{name}: {value}" for each in inner for name, value in each.items())
        if inner:
            texts = [(each.get_content_type(), self._part(each)) for each in inner]
            texts = [each for each in texts if each[1]]
            if kind == "multipart/alternative":  # Any of the forms may hold files.
                texts = sorted(texts, key=lambda each: each[0] != "text/plain")[:1]
            return "\n\n".join(text for _, text in texts)
        content = part.get_payload(decode=True)
        content = content if isinstance(content, bytes) else b""
        is_text = kind in TEXTS or kind.startswith("multipart/")  # with a broken boundary
        if is_text and not part.get_filename() and part.get_content_disposition() != "attachment":
            if kind == "text/html":
                return _html_as_text(content[:WEB_HTML_BYTES], part.get_content_charset())
            return decoded(content, part.get_content_charset()).replace("\r\n", "\n").strip()
        if not SIGNATURES.fullmatch(kind):
            self._keep(part, content)
        return ""

    def _keep(self, part: Message, content: bytes) -> None:
        name = (
            part.get_filename() or f"file{mimetypes.guess_extension(part.get_content_type()) or ''}"
        )
        size = len(content) + sum(len(each) for _, each in self.files)
        if part is self._cut_part or size > EVENT_FILE_BYTES or len(self.files) == MOST_FILES:
            self.left_out.append(name)
        else:
            self.files.append((name, content))


def header(mail: Message, name: str) -> str:
    try:
        value = str(mail.get(name, ""))
    except Exception:  # The library raises many kinds of error on a malformed address or date.
        value = next(raw for key, raw in mail.raw_items() if key.lower() == name.lower())
    return " ".join(value.split())


def decoded(content: bytes, charset: str | None) -> str:
    """Letters that cannot be read become U+FFFD. UTF-8 is often sent under another name."""
    if not content.isascii():
        with suppress(UnicodeError):
            return content.decode("utf-8-sig")
    with suppress(LookupError, ValueError):
        return content.decode(charset or "utf-8", errors="replace")
    return content.decode(errors="replace")


def _html_as_text(content: bytes, charset: str | None) -> str:
    from bs4 import BeautifulSoup
    from bs4.dammit import EncodingDetector
    from markdownify import MarkdownConverter

    charset = charset or EncodingDetector.find_declared_encoding(content, is_html=True)
    page = BeautifulSoup(decoded(content, charset), "lxml")
    for tag in page.select("head, script, style"):
        tag.extract()
    for picture in page.select("img"):
        picture.replace_with(str(picture.get("alt", "")))
    # Mail is laid out with tables inside tables, which Markdown cannot hold.
    for tag in page.select("table, thead, tbody, tfoot, tr, td, th"):
        if tag.name in ("td", "th") and tag.find_next_sibling(("td", "th")):
            tag.append(" | ")
        tag.name = "span" if tag.name in ("td", "th") else "div"
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_underscores=False, escape_asterisks=False
    )
    lines = converter.convert_soup(page).replace("\xa0", " ").splitlines()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
