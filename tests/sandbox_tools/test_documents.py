"""Real documents, made by the Python that a task with no surface gets, and read back."""

import zipfile
from dataclasses import replace

import pytest

from hq_core.base.errors import Unavailable
from workers.sandbox.host import host
from workers.sandbox_tools import documents

MAKE = """
import docx, pptx, pandas, openpyxl, xlsxwriter, matplotlib.pyplot as plt
from pptx.chart.data import CategoryChartData
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

with xlsxwriter.Workbook("sales.xlsx") as book:
    sheet = book.add_worksheet("Продажи")
    sheet.write_row("A1", ["Пн", 10.5]), sheet.write_row("A2", ["Вт", 20])
    sheet.write_formula("B3", "=SUM(B1:B2)", value=30.5)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": "=Продажи!$B$1:$B$2"}), chart.set_title({"name": "Неделя"})
    sheet.insert_chart("D1", chart)
    book.add_worksheet("Far").write("XFD1048576", "corner")
book = openpyxl.Workbook()
book.active.append([1, "=A1*2"]), book.save("bare.xlsx")

pandas.Series([1, 2]).plot(title="Выручка"), plt.savefig("/tmp/chart.png")
letter = docx.Document()
letter.add_heading("Отчёт", 1), letter.add_paragraph("first", style="List Bullet")
left, right = letter.add_table(1, 2).rows[0].cells
left.text, right.text = "tea", "4"
letter.add_paragraph("After."), letter.add_picture("/tmp/chart.png")
letter.sections[0].footer.paragraphs[0].text = "Draft"
letter.save("letter.docx")

deck = pptx.Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[5])
slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Итоги", "Smile"
data = CategoryChartData()
data.categories = ["a", "b"]
data.add_series("Sold", [3, 4])
slide.shapes.add_chart(5, 0, 0, 99, 99, data), deck.save("deck.pptx")

pdfmetrics.registerFont(ttfonts.TTFont("D", "DejaVuSans.ttf"))
page = Canvas("bill.pdf")
page.setFont("D", 12), page.drawString(50, 700, "Счёт № 7"), page.save()
"""


@pytest.fixture
def without_surface(agent, tmp_path):
    return lambda: documents.with_documents(replace(agent.box, env=host().env), tmp_path)


def test_what_the_python_makes_is_read_back_in_a_plain_sandbox(agent, without_surface):
    agent.has({"make.py": MAKE})
    plain = replace(agent.box, plain=True)
    with without_surface() as box:
        agent.use(box)
        assert "missing from" not in agent.bash("python make.py")
        agent.wait(agent.shell.close())
    agent.use(plain)

    def read(name):
        return [line.partition("\t")[2] for line in agent.gets("Read", path=name).splitlines()]

    assert read("sales.xlsx") == [
        "[Sheets: Продажи (line 2), Far (line 6)]",
        "# Продажи",
        "A1: Пн | B1: 10.5",
        "A2: Вт | B2: 20",
        "B3: =SUM(B1:B2) → 30.5",
        "# Far",
        "XFD1048576: corner",
        '[Chart (column) "Неделя": values Продажи!$B$1:$B$2 (10.5 / 20)]',
    ]
    assert read("bare.xlsx")[1] == "A1: 1 | B1: =A1*2 → no value stored"
    assert read("letter.docx")[:5] == [
        "# Отчёт",
        "- first",
        "| tea | 4 |",
        "After.",
        "[footer] Draft",
    ]
    assert len(agent("Read", path="letter.docx", as_picture=True).pictures) == 1
    _, title, chart, notes = read("deck.pptx")
    assert (title, notes) == ("Итоги", "[Notes] Smile") and "(3 / 4)" in chart
    assert "Счёт № 7" in agent.gets("Read", path="bill.pdf")


def test_only_python_asks_for_the_download_and_a_failed_one_is_named(
    agent, without_surface, monkeypatch, tmp_path
):
    asked = []

    def offline(group, name):
        asked.append(group)
        raise Unavailable("Could not download it.")

    monkeypatch.setattr(documents, "programs_folder", lambda: tmp_path / "empty")
    monkeypatch.setattr(documents, "program", offline)
    with without_surface() as box:
        agent.use(box)
        assert agent.bash("echo python") == "python" and not asked
        for _ in range(2):
            assert agent.bash("python3 -c 'print(6 * 7)'").endswith("download it.]\n42")
    assert asked == ["documents"]


def test_a_bomb_and_a_damaged_document_are_refused(agent):
    with zipfile.ZipFile(agent.workspace / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/workbook.xml", bytes(101 * 2**20), compresslevel=1)
    with zipfile.ZipFile(agent.workspace / "torn.docx", "w") as torn:
        torn.writestr("word/document.xml", "<w:doc")
    agent.has({"old.xls": b"\xd0\xcf\x11\xe0" + bytes(99)})
    assert "unpacks to 101 MiB" in agent.is_refused("Read", path="bomb.xlsx")
    assert "torn.docx is damaged" in agent.is_refused("Read", path="torn.docx")
    assert "old Office format" in agent.is_refused("Read", path="old.xls")
