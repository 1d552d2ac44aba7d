"""Two things in an .xlsx file that change what a cell means, and that calamine does not tell."""

import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')


class Parts(NamedTuple):
    """The XML of each."""

    book: bytes
    sheet: bytes
    styles: bytes


def sheet_parts(path: Path, name: str) -> Parts | None:
    """None for a workbook of another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            return None
        book = archive.read("xl/workbook.xml")
        sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        sheet = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        return Parts(book, sheet, archive.read("xl/styles.xml") if "xl/styles.xml" in names else b"<none/>")


def check_calculated(parts: Parts) -> None:
    """A program writes a formula with no result, or with 0 for every one and a request to calculate them."""
    formulas = _FORMULA.findall(parts.sheet) if b"<f" in parts.sheet else []
    are_zeros = b'fullCalcOnLoad="1"' in parts.book and all(result == b"0" for *_, result in formulas)
    for cell, attributes, result in formulas:
        if are_zeros or not (result or b't="str"' in attributes):
            raise ValueError(
                f"the formula in {cell.decode()} has never been calculated. Open the file in a spreadsheet, and save it"
            )


def zero_padded(parts: Parts) -> Iterator[tuple[int, int, int]]:
    """The row and column, from 0, of each number whose format is like `00000`, as for a postcode; and its digits."""
    styles = ElementTree.fromstring(parts.styles)
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if re.fullmatch("00+", code := codes.get(style.get("numFmtId"), "")):
            cell = rb'<c r="([A-Z]+)(\d+)"[^>]* s="%d"[^>]*(?<!/)>(?:<f\b[^>]*>(?:[^<]*</f>)?)?<v>\d' % number
            for letters, row in re.findall(cell, parts.sheet):
                yield int(row) - 1, reduce(lambda total, letter: 26 * total + letter - 64, letters, 0) - 1, len(code)
