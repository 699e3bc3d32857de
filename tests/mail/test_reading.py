"""Mail as it really comes."""

import base64
import quopri
from email.message import EmailMessage

import pytest

from hq_core.base.limits import MIB
from tests.mail.conftest import mail
from workers.mail.inside.main import read

WORDS = "Здравствуйте! Где мой заказ?"
SUBJECT = "Заказ 17"


def encoded(text, charset):
    return f"=?{charset}?B?{base64.b64encode(text.encode(charset)).decode()}?="


def body_of(raw):
    return read(raw, False)["text"].partition("\n\n")[2]


def files_of(letter):
    return {name: base64.b64decode(content) for name, content in letter["files"]}


@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "windows-1251"])
@pytest.mark.parametrize("transfer", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("kind", ["plain", "html"])
def test_every_encoding_gives_the_same_text(charset, transfer, kind):
    content = (WORDS if kind == "plain" else f"<html><body><p>{WORDS}</p>").encode(charset)
    encode = {"8bit": bytes, "base64": base64.encodebytes, "quoted-printable": quopri.encodestring}
    raw = mail(
        raw=encode[transfer](content),
        From=f"{encoded('Анна', charset)} <anna@example.org>",
        Subject=SUBJECT.encode(charset) if transfer == "8bit" else encoded(SUBJECT, charset),
        Content_Type=f'text/{kind}; charset="{charset.upper()}"',
        Content_Transfer_Encoding=transfer,
    )
    for form in (raw, raw.replace(b"\r\n", b"\n")):
        letter = read(form, False)
        assert (letter["subject"], body_of(form)) == (SUBJECT, WORDS)
        assert letter["text"].startswith("From: Анна <anna@example.org>\n")


@pytest.mark.parametrize("kind", [None, "text/plain; charset=us-ascii", "text/plain; charset=x-no"])
def test_utf8_under_no_name_or_a_wrong_one(kind):
    assert body_of(mail(WORDS, Content_Type=kind)) == WORDS


def test_html_keeps_links_and_rows_and_drops_the_rest():
    page = """<html><head><meta charset="windows-1251"><style>p {color: red}</style></head><body>
    <table><tr><td><p>Заказ&nbsp;17</p><table><tr><td>Чай</td><td>2</td></tr>
    <tr><td>Торт</td><td>1</td></tr></table><a href="https://shop.example/17">Открыть</a>
    <img src="https://tracker.example/1.gif"><script>alert(1)</script></td></tr></table>"""
    text = body_of(mail(raw=page.encode("cp1251"), Content_Type="text/html"))
    assert [line for line in text.splitlines() if line] == [
        "Заказ 17", "Чай | 2", "Торт | 1", "[Открыть](https://shop.example/17)",
    ]  # fmt: skip


@pytest.mark.parametrize(("plain", "seen"), [("In plain.", "In plain."), (" ", "In HTML.")])
def test_one_alternative_is_read_with_the_pictures_of_the_other(plain, seen):
    made = EmailMessage()
    made["Subject"] = "Look"
    made.set_content(plain)
    made.add_alternative("<p>In HTML.<img src='cid:1'>", subtype="html")
    made.get_payload()[1].add_related(b"PNG", "image", "png", cid="<1>")
    assert body_of(made.as_bytes()) == seen
    assert files_of(read(made.as_bytes(), False)) == {"file.png": b"PNG"}


def test_files_and_a_forwarded_mail():
    inner, made = EmailMessage(), EmailMessage()
    inner["Subject"] = SUBJECT
    inner.set_content(WORDS)
    inner.add_attachment(b"%PDF", "application", "pdf", filename="счёт за март.pdf")
    made.set_content("See below.")
    made.add_attachment(inner)
    made.add_attachment("a;б".encode("cp1251"), "text", "csv", filename="old.csv")
    raw = made.as_bytes().replace(b"old.csv", encoded("отчёт.csv", "koi8-r").encode())
    letter = read(raw, False)
    assert letter["text"].startswith("See below.")
    assert letter["text"].endswith(f"Subject: {SUBJECT}\n\n{WORDS}")
    assert files_of(letter) == {"счёт за март.pdf": b"%PDF", "отчёт.csv": b"a;\xe1"}


def test_files_past_the_limits_and_one_that_was_cut_off_are_named():
    made = EmailMessage()
    made.set_content("Many.")
    for number in range(21):
        made.add_attachment(b"1", "image", "png", filename=f"{number}.png")
    assert read(made.as_bytes(), False)["left_out"] == ["19.png", "20.png"]
    made.clear()
    made.set_content("Long.")
    made.add_attachment(bytes(MIB // 10), "video", "mp4", filename="film.mp4")
    letter = read(made.as_bytes()[:9000], True)
    assert (letter["text"], letter["files"], letter["left_out"]) == ("Long.", [], ["film.mp4"])


@pytest.mark.parametrize(
    "broken",
    [
        {"From": "Anna, Ltd. [shop] <anna@example.org>"},
        {"From": f"{encoded('Anna' + chr(10) + 'B', 'utf-8')} <anna@example.org>"},
        {"From": "anna@example.org (Anna)", "To": "undisclosed-recipients:;", "Cc": "a@"},
        {"Date": "yesterday", "Message_ID": "<[no@id>", "To": '"'},
        {"Content_Type": "multipart/mixed; boundary=lost"},
        {"Content_Type": "text"},
    ],
)
def test_a_malformed_header_costs_neither_the_text_nor_the_sender(broken):
    letter = read(mail(**broken), False)
    assert letter["reply_to"] == ["anna@example.org"]
    assert letter["text"].endswith("My order has not come.")


@pytest.mark.parametrize(
    ("headers", "is_skipped"),
    [
        ({"Auto_Submitted": "Auto-Replied (vacation)"}, True),
        ({"X_Autoreply": "yes"}, True),
        ({"Precedence": "auto_reply"}, True),
        ({"Auto_Submitted": "auto-generated", "In_Reply_To": "<hq.1@shop.example>"}, False),
        ({"Auto_Submitted": "auto-generated", "X_MS_Exchange_Inbox_Rules_Loop": "a@b.example",
          "In_Reply_To": "<hq.1@shop.example>"}, True),
        ({"Auto_Submitted": "no"}, False),
        ({"Precedence": "bulk"}, False),
    ],
)  # fmt: skip
def test_automatic_replies_are_told_from_alerts(headers, is_skipped):
    assert read(mail(**headers), False)["is_auto_reply"] is is_skipped


def test_a_bounce_is_read_and_cannot_be_answered():
    parts = (
        "--b\r\n\r\nIt was not delivered.\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"
        "Reporting-MTA: dns; mx\r\n\r\nFinal-Recipient: rfc822; ana@example.org\r\n--b--"
    )
    kind = "multipart/report; report-type=delivery-status; boundary=b"
    letter = read(mail(parts, Content_Type=kind, Auto_Submitted="auto-replied"), False)
    assert (letter["is_auto_reply"], letter["reply_to"]) == (False, [])
    assert "not delivered" in letter["text"] and "ana@example.org" in letter["text"]
