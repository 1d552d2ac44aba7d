"""Reads a sheet of an Excel or OpenDocument workbook, by the rules of a CSV file."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .cell_values import cell_text, read_cells
from .csv_files import TextOptions, is_comment, is_total, starts_total, sums_of
from .csv_layout import SAMPLE_ROWS, Row, header_of
from .csv_values import MISSING, looks_of
from .layers import Layer, choose_layer
from .xlsx_parts import check_calculated, sheet_parts, zero_padded

Cells = list[Any]
Range = tuple[tuple[int, int], tuple[int, int]]
#: A header that takes two rows is looked for this far down.
_HEADER_ROWS = 10
_NOTE = r"(?i)(sources?|notes?)\s*:|[*©]"


def _join_headers(grid: list[Cells], merges: Sequence[Range]) -> None:
    """A name that is merged over several columns goes before each of theirs, in the row below."""
    for top in sorted({top for (top, _), _ in merges if top < min(_HEADER_ROWS, len(grid) - 1)}):
        upper, lower = grid[top : top + 2]
        spans = [range(left, right + 1) for (row, left), (bottom, right) in merges if row == top == bottom]
        groups = {index: upper[span[0]] for span in spans for index in span if index < len(upper)}
        alone = [index for index, cell in enumerate(upper) if _is_filled(cell) and index not in groups]
        is_named_below = groups and all(_is_filled(lower[index]) for index in groups)
        if not is_named_below or any(_is_filled(lower[index]) for index in alone):
            continue
        # One merged cell with nothing beside it is a title. Several need joining only if the names below them repeat.
        if alone or (len(spans) > 1 and len({lower[index] for index in groups}) < len(groups)):
            names = [f"{cell_text(groups.get(i, upper[i]))} {cell_text(cell)}".strip() for i, cell in enumerate(lower)]
            grid[top : top + 2] = [[None] * len(names), list(names)]
            return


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
    grid: list[Cells] = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    if parts := sheet_parts(path, name):
        check_calculated(parts)
        for row, column, digits in zero_padded(parts):
            if isinstance(number := grid[row][column], float) and number.is_integer() and number >= 0:
                grid[row][column] = f"{int(number):0{digits}}"
    merges = sheet.merged_cell_ranges if has_merges else []
    _join_headers(grid, merges)
    for (top, left), (bottom, right) in merges:
        for cells in grid[top + 1 : bottom + 1] if left == right < len(grid[0]) else ():
            cells[left] = cells[left] if _is_filled(cells[left]) else grid[top][left]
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


def _is_header(above: Cells, cells: Cells, below: Cells) -> bool:
    """Whether it has only words, and some stand between values of another type."""
    is_between = any(
        isinstance(cell, str) and cell not in MISSING and not any(isinstance(each, str | None) for each in (a, b))
        for a, cell, b in zip(above, cells, below, strict=True)
    )
    texts = [cell for cell in cells if _is_filled(cell)]
    return is_between and all(isinstance(cell, str) for cell in texts) and not any(looks_of(pa.array(texts)))


def _check_one_table(names: list[str], rows: dict[int, Cells], skipped: Collection[int]) -> None:
    """A sheet cannot show that a line is short, as a CSV file does. So this looks at its end, and at its gaps."""
    numbers = list(rows)

    def follows_gap(number: int) -> bool:
        return number - 1 not in rows and not (number - 1 in skipped and number - 2 in rows)

    def refuse(lines: list[int], fault: str) -> NoReturn:
        listed = lines if len(lines) <= 20 else f"range({lines[0]}, {lines[-1] + 1})"
        raise ValueError(
            f"line {lines[0]} {fault}. Leave it out: wheredeck.read_csv(path, skip_lines={listed}). "
            "To keep it, pass pad=True"
        )

    last_full = next((at for at in reversed(range(len(numbers))) if sum(map(_is_filled, rows[numbers[at]])) > 1), 0)
    for at in range(last_full + 1, len(numbers) if len(names) > 1 else 0):
        text = cell_text(next(filter(_is_filled, rows[numbers[at]])))
        if re.match(_NOTE, text) or (len(names) > 2 and follows_gap(numbers[at])):
            refuse(numbers[at:], "looks like a note under the table")
    for at, number in enumerate(numbers):
        if at and follows_gap(number):
            if list(map(cell_text, rows[number])) == names:
                refuse([number], "repeats the header")
            if at + 1 < len(numbers) and _is_header(*(rows[each] for each in numbers[at - 1 : at + 2])):
                refuse(numbers[at:], "starts another table")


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
