"""Spending by day as a picture. It holds only figures, so it reads in any language."""

from collections.abc import Sequence
from decimal import Decimal
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from hq_core.records.budgets.money import CENT, dollars
from hq_core.views.budgets.costs import Day

SIZE = (1200, 600)
LEFT, TOP, RIGHT, BOTTOM = 150, 40, 1160, 535
WORK, TAX, GRID, INK = "#3b82f6", "#f59e0b", "#e5e7eb", "#374151"
GRID_LINES = 4
DATES = 7


def chart_of(days: Sequence[Day]) -> bytes:
    picture = Image.new("RGB", SIZE, "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(26)
    step = _round_step(max(day.usd for day in days) / GRID_LINES)

    def height(usd: Decimal) -> int:
        return BOTTOM - int((BOTTOM - TOP) * usd / (step * GRID_LINES))

    for line in range(GRID_LINES + 1):
        y = height(step * line)
        draw.line((LEFT, y, RIGHT, y), GRID, 2)
        draw.text((LEFT - 14, y), dollars(step * line), INK, font, "rm")
    width = (RIGHT - LEFT) / len(days)
    for n, day in enumerate(days):
        middle, half = LEFT + width * (n + 0.5), min(width * 0.38, 50)
        for usd, colour in ((day.usd, WORK), (day.tax_usd, TAX)):
            if usd:
                draw.rectangle((middle - half, height(usd), middle + half, BOTTOM), colour)
        if (len(days) - 1 - n) % -(-len(days) // DATES) == 0:
            draw.text((middle, BOTTOM + 16), f"{day.day:%m-%d}", INK, font, "mt")
    picture.save(file := BytesIO(), "PNG")
    return file.getvalue()


def _round_step(least: Decimal) -> Decimal:
    power = Decimal(10) ** max(least, CENT).adjusted()
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least)
