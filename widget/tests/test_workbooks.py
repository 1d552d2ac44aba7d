from datetime import date, datetime, time

import openpyxl
import pytest

import wheredeck as wd

HEADER = ["name", "zip", "area", "people", "since", "open"]
ROWS = [
    ["Zürich", "08001", 87.881, 421878, date(2024, 1, 15), True],
    ["NA", "10001", 1521.5, None, date(2023, 3, 4), False],
    ["Bex", "01880", 3, 8000, None, None],
]
EXPECTED = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.fixture
def read(tmp_path):
    def read_rows(rows, change=None, **options):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        if change:
            change(book)
        book.save(tmp_path / "a.xlsx")
        return wd.read(tmp_path / "a.xlsx", **options)

    return read_rows


def replaced(old, new):
    return [HEADER, *([new if cell == old else cell for cell in row] for row in ROWS)]


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [["Towns"], ["Source:", "census"], [], HEADER, ROWS[0], [], *ROWS[1:], [" "]],
        [[], *([None, None, *row] for row in [HEADER, *ROWS])],
        [HEADER, [None, None, "km²", "persons", "(date)"], *ROWS],
        [HEADER, *ROWS, ["Total", None, 1612.381, 429878]],
        replaced(8000, "8000"),
        replaced(1521.5, "1521,5"),
        replaced(date(2024, 1, 15), "15.01.2024"),
        [HEADER, ROWS[0], [*ROWS[1][:3], "#N/A", *ROWS[1][4:]], ROWS[2]],
    ],
)
def test_as_people_save_it(read, rows):
    table = read(rows)
    assert table.to_pylist() == EXPECTED
    assert list(map(str, table.schema.types)) == ["string", "string", "double", "int64", "date32[day]", "bool"]


def test_times(read):
    rows = [[datetime(2024, 1, 2), time(8, 30)], [datetime(2024, 1, 2, 3, 4, 5), time(23, 59, 59)]]
    assert [list(row.values()) for row in read([["at", "clock"], *rows]).to_pylist()] == rows


def test_a_word_among_numbers_is_not_ordered_by_the_alphabet(read):
    with pytest.raises(wd.WhereError, match=r'line 4 of its file has "unknown"'):
        wd.explore(read(replaced(8000, "unknown")), "people > '5'")
    assert read(replaced(8000, "unknown"), na_values="unknown")["people"].to_pylist() == [421878, None, None]


def test_cells_merged_down_a_column_each_have_the_value(read):
    assert read([HEADER, *ROWS], lambda book: book.active.merge_cells("A2:A3"))["name"].to_pylist()[1] == "Zürich"


def test_a_header_of_two_rows(read):
    def merge(book):
        for cells in "A1:A2", "B1:C1":
            book.active.merge_cells(cells)

    table = read([["town", "people"], [None, 2020, 2021], ["Ayr", 1, 2]], merge)
    assert table.to_pylist() == [{"town": "Ayr", "people 2020": 1, "people 2021": 2}]
    assert read([["Towns"], HEADER, *ROWS], lambda book: book.active.merge_cells("A1:F1")).to_pylist() == EXPECTED


def test_a_postcode_keeps_the_zeros_of_its_format(read):
    def pad(book):
        for cell in book.active["B"][1:]:
            cell.value, cell.number_format = int(cell.value), "00000"

    assert read([HEADER, *ROWS], pad).to_pylist() == EXPECTED


def test_sheets(read):
    def add_sheets(book):
        book.create_sheet("empty")
        book.create_sheet("lookup").append(["a", "b"])
        book["lookup"].sheet_state = "hidden"

    assert read([HEADER, *ROWS], add_sheets).to_pylist() == EXPECTED
    assert read([HEADER, *ROWS], add_sheets, layer="lookup").column_names == ["a", "b"]
    with pytest.raises(ValueError, match=r'2 sheets: "Sheet", "notes"'):
        read([HEADER, *ROWS], lambda book: book.create_sheet("notes").append(["Hello"]))


@pytest.mark.parametrize(
    ("rows", "cause", "remedy"),
    [
        (replaced(8000, "=2*4000"), "formula in D4 has never been calculated", {}),
        ([HEADER, *ROWS, [], ["Source: census"]], "row 6 looks like a note", {"skip_lines": [6]}),
        ([HEADER, *ROWS[:2], [], HEADER, ROWS[2]], "row 5 repeats the header", {"skip_lines": [5]}),
        ([HEADER, *ROWS, ["Source: census"]], "row 5 looks like a note", {"skip_lines": [5]}),
        (
            [HEADER, *ROWS, [], ["river", None, "length"], ["Aare", None, 292]],
            "row 6 starts another",
            {"skip_lines": [6, 7]},
        ),
        (ROWS, r"row 1 holds values .* wheredeck.read\(path, header=False\)", {}),
        ([], "it has no rows", {}),
    ],
)
def test_what_is_refused(read, rows, cause, remedy):
    with pytest.raises(ValueError, match=f"Cannot read a.xlsx: .*{cause}"):
        read(rows)
    assert not remedy or read(rows, **remedy).to_pylist() == EXPECTED
