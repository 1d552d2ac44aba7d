"""Reads a sheet of an Excel or OpenDocument workbook, by the rules of a CSV file."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .cell_values import cell_text, read_cells
from .csv_files import TextOptions, is_comment, is_total, starts_total, sums_of
from .csv_layout import SAMPLE_ROWS, Row, header_of
from .layers import Layer, choose_layer

Cells = list[Any]
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def _check_calculated(path: Path, name: str) -> None:
    """A program may write a formula with no result, which calamine takes for an empty cell."""
    with ZipFile(path) as book:
        if "xl/workbook.xml" not in book.namelist():
            return
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        if found := _UNCALCULATED.search(book.read(target[1:] if target.startswith("/") else f"xl/{target}")):
            raise ValueError(
                f"the formula in {found[1].decode()} has never been calculated. "
                "Open the file in a spreadsheet, and save it"
            )


def _grid(path: Path, layer: Layer) -> list[Cells]:
    """From A1. Cells that are merged down a column each have the value."""
    has_merges = path.suffix.lower() != ".ods"
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        if layer is None and len(shown) > 1:
            shown = [name for name in shown if book.get_sheet_by_name(name, load_merged_cells=False).height]
        name = choose_layer([each.name for each in sheets], layer, "sheet", shown)
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    if is_zipfile(path):
        _check_calculated(path, name)
    grid: list[Cells] = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for cells in grid[top + 1 : bottom + 1] if left == right < len(grid[0]) else ():
            cells[left] = grid[top][left]
    return grid


def _is_filled(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def _filled_rows(grid: list[Cells], skipped: Collection[int]) -> dict[int, Cells]:
    """By their numbers in the sheet, and without its empty columns."""
    rows = {number: cells for number, cells in enumerate(grid, 1) if any(map(_is_filled, cells))}
    rows = {number: cells for number, cells in rows.items() if number not in skipped}
    used = [index for index in range(len(grid[0]) if grid else 0) if any(_is_filled(c[index]) for c in rows.values())]
    if rows and len(used) < len(grid[0]):
        return {number: [cells[index] for index in used] for number, cells in rows.items()}
    return rows


def _check_one_table(names: list[str], rows: dict[int, Cells], skipped: Collection[int]) -> None:
    """A sheet cannot show that a line is short, as a CSV file does. So this looks at what follows an empty row."""
    numbers = list(rows)
    for at, number in enumerate(numbers):
        if at == 0 or number - 1 in rows or (number - 1 in skipped and number - 2 in rows):
            continue
        is_note = len(names) > 2 and all(sum(map(_is_filled, rows[each])) == 1 for each in numbers[at:])
        if is_note or list(map(cell_text, rows[number])) == names:
            lines = numbers[at:] if is_note else [number]
            raise ValueError(
                f"line {number} {'looks like a note under the table' if is_note else 'repeats the header'}. "
                f"Leave it out: wheredeck.read_csv(path, skip_lines={lines[:20]}). To keep it, pass pad=True"
            )


def read_workbook(path: Path, layer: Layer, options: TextOptions) -> pa.Table:
    try:
        rows = _filled_rows(_grid(path, layer), options.skip_lines)
    except PasswordError as error:
        raise ValueError("it has a password. Save it without one") from error
    except CalamineError as error:
        raise ValueError(f"it is damaged, or is no workbook: {error}") from error
    start = (Row(list(map(cell_text, cells)), line, line) for line, cells in rows.items())
    sample = list(islice((row for row in start if row.line >= (options.header or 1)), SAMPLE_ROWS))
    header = header_of(sample, options.header, options.na_values)
    rows = {
        line: cells
        for line, cells in rows.items()
        if line > header.skip and not is_comment(header, cell_text(cells[0]), len(cells))
    }

    def typed(lines: list[int]) -> pa.Table:
        columns = list(zip(*map(rows.__getitem__, lines), strict=True)) or [()] * len(header.names)
        kept = [i for i, name in enumerate(header.names) if name or any(map(_is_filled, columns[i]))]
        names, cells = [header.names[i] for i in kept], [columns[i] for i in kept]
        return read_cells(names, cells, lines.__getitem__, options.na_values, options.decimal, options.dayfirst)

    lines = list(rows)
    if not options.pad:
        _check_one_table(header.names, rows, options.skip_lines)
    if len(lines) > 2 and options.header is None and starts_total(last := list(map(cell_text, rows[lines[-1]]))):
        above = typed(lines[:-1])
        named = [cell for cell, name in zip(last, header.names, strict=True) if name]
        if is_total(named, sums_of(above.select([i for i, name in enumerate(above.column_names) if name]))):
            return above
    return typed(lines)
