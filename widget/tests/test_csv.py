from datetime import date

import pytest

import wheredeck as wd

CLEAN = "name,area,people,since\nZürich,87.88,421878,2024-01-15\nNA,1521.5,,2023-03-04\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, saved_as="utf-8", **options):
        (tmp_path / "a.csv").write_bytes(text.encode(saved_as))
        return wd.read_csv(tmp_path / "a.csv", **options)

    return read_text


def test_clean(read):
    assert read(CLEAN).to_pylist() == [
        {"name": "Zürich", "area": 87.88, "people": 421878, "since": date(2024, 1, 15)},
        {"name": "NA", "area": 1521.5, "people": None, "since": date(2023, 3, 4)},
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        "sep=,\n" + CLEAN.rstrip(),
        "Towns,,,\n,,,\n" + CLEAN.replace("\n", "\n\n,,,\n"),
        "\ufeffname;area;people;since\r\nZürich;87,88;421.878;15.01.2024\r\n;;;\r\n\r\nNA;1.521,5;#N/A;04.03.2023\r\n",
        'name,area,people,since\nZürich,87.88,"421,878",1/15/2024\nNA,"1,521.5",,3/4/2023\n',
        CLEAN.replace("2024-01-15", "15-Jan-2024").replace("2023-03-04", "4-Mar-2023"),
    ],
)
def test_as_a_spreadsheet_saves_it(read, text):
    assert read(text) == read(CLEAN)


def test_codes_and_long_numbers_keep_their_digits(read):
    row = read("zip,id,ip,x\n01234,123456789012345678901,192.168.100.200,48.123\n").to_pylist()
    assert row == [{"zip": "01234", "id": 123456789012345678901, "ip": "192.168.100.200", "x": 48.123}]


@pytest.mark.parametrize(
    ("text", "message", "option", "value"),
    [
        ("a;b\n1,234;x\n", "1,234 of the column a may have decimals or thousands", {"decimal": ","}, 1.234),
        ("a;b\n1.234;x\n", "1.234 of the column a may have decimals or thousands", {"decimal": ","}, 1234),
        ("a,b\n01/02/2024,x\n", "01/02/2024 of the column a may start with", {"dayfirst": True}, date(2024, 2, 1)),
    ],
)
def test_two_readings_need_an_option(read, text, message, option, value):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **option)["a"].to_pylist() == [value]


def test_another_encoding_needs_naming(read):
    with pytest.raises(ValueError, match="not UTF-8"):
        read(CLEAN, "cp1252")
    assert read(CLEAN, "cp1252", encoding="cp1252") == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no rows"), ("1,2\n3,4\n", "line 1 holds numbers"), ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Row #3: Expected 3")],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)
