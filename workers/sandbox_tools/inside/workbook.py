"""A workbook's cells, each formula beside the value that was stored for it."""

import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

import openpyxl

from hq_core.base.limits import READ_SHEET_ROWS


def lines_of(file: IO[bytes]) -> Iterator[str]:
    warnings.simplefilter("ignore")
    # openpyxl gives either a formula or its value, so the workbook is opened twice.
    formulas = openpyxl.load_workbook(file, read_only=True)
    values = openpyxl.load_workbook(file, read_only=True, data_only=True)
    sheets = [list(_sheet(sheet, values[sheet.title])) for sheet in formulas.worksheets]
    if len(sheets) > 1:
        start, places = 2, []
        for sheet, lines in zip(formulas.worksheets, sheets, strict=True):
            places += [f"{sheet.title} (line {start})"]
            start += len(lines)
        yield f"[Sheets: {', '.join(places)}]"
    for lines in sheets:
        yield from lines


def _sheet(formulas: Any, values: Any) -> Iterator[str]:
    yield f"# {formulas.title}" + (" (hidden)" if formulas.sheet_state != "visible" else "")
    for sheet in (formulas, values):
        sheet.reset_dimensions()  # A file may claim any size, and many claim a wrong one.
    shown = 0
    for row, stored in zip(formulas.iter_rows(), values.iter_rows(values_only=True), strict=True):
        filled = [pair for pair in zip(row, stored, strict=True) if pair[0].value is not None]
        if filled and (shown := shown + 1) > READ_SHEET_ROWS:
            yield f"[The sheet goes on. Read shows its first {READ_SHEET_ROWS:,} rows.]"
            return
        if filled:
            yield " | ".join(f"{cell.coordinate}: {_cell(cell, value)}" for cell, value in filled)


def _cell(cell: Any, value: object) -> str:
    if isinstance(value, datetime):
        value = str(value).removesuffix(" 00:00:00")
    text = str(value).replace("\n", "\\n")
    if isinstance(value, int | float) and "%" in (cell.number_format or ""):
        text += " (shown as %)"
    if cell.data_type != "f":
        return text
    formula = getattr(cell.value, "text", cell.value)
    return f"{formula} → {'no value stored' if value is None else text}"
