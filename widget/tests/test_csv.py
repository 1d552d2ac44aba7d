import csv
import io
import random
from datetime import UTC, date, datetime, time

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
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("since", "since,"),
        CLEAN.replace("15\n", "15,\n"),
        CLEAN.replace("15\n", "15,\n").replace("04\n", "04,\n"),
        CLEAN.replace("since\n", "since\n,km²,persons,UTC\n"),
        CLEAN.replace("since\n", "since\n[text],[km²],[persons],[date]\n"),
        "# Towns, with area, people, and date\n#\n" + CLEAN.replace("NA,", "# A note, in passing\nNA,"),
        "Source,Census\nMade by,the office,today\n" + CLEAN,
        CLEAN.replace("87.88", "087.88"),
        CLEAN.replace("1521.5", "\uff11\uff15\uff12\uff11\uff0e\uff15"),
        CLEAN.replace("since\n", "since\n,-,-,\n"),
        CLEAN.replace(",", ", ").replace("87.88", '"87.88"'),
        CLEAN + 'Total,"1,609.38",421878,\n',
        "sep=,\n" + CLEAN.rstrip(),
        "Towns,,,\n,,,\n" + CLEAN.replace("\n", "\n\n,,,\n"),
        "\ufeffname;area;people;since\r\nZürich;87,88;421.878;15.01.2024\r\n;;;\r\n\r\nNA;1.521,5;#N/A;04.03.2023\r\n",
        'name,area,people,since\nZürich,87.88,"421,878",1/15/2024\nNA,"1,521.5",,3/4/2023\n',
        CLEAN.replace("2024-01-15", "15-Jan-2024").replace("2023-03-04", "4-Mar-2023"),
    ],
)
def test_as_a_spreadsheet_saves_it(read, text):
    assert read(text) == read(CLEAN)


def test_negative_numbers_as_accounts_write_them(read):
    assert read("name,net,since\na,(1.5),1990-\nb,2-,1985\nc,3,2001\n").select([1, 2]).to_pydict() == {
        "net": [-1.5, -2, 3],
        "since": ["1990-", "1985", "2001"],
    }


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
    [
        ("", "no rows"),
        ('a,b,c\n1,"x\ny",3\n\n4,5\n6,7,8\n', "the header has 3 columns, but line 5 has 2"),
        ("a,b\n1,2,3\n4,5,6\n", "the header has 2 columns, but line 2 has 3"),
        ('a,b\n1,"x"\n2,"y\n3,"z"\n', "the quote on line 3 is not closed"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,name,,\nA1,Ann,x,y\nA2,Bob,z,w\n", [["A1", "A2"], ["Ann", "Bob"], ["x", "z"], ["y", "w"]]),
        ("id,,\n1,2,3\n4,5,6\n", [[1, 4], [2, 5], [3, 6]]),
        ("#id,v\n1,a\n# a note, in passing\n2,b\n", [[1, 2], ["a", "b"]]),
        ("colour,n\n#ff0000,1\n# of others,2\n", [["#ff0000", "# of others"], [1, 2]]),
        ("country,2019,2020\nFR,5,7\nDE,6,8\n", [["FR", "DE"], [5, 6], [7, 8]]),
        ("name,age\nAnn,unknown\nBob,4\n", [["Ann", "Bob"], ["unknown", "4"]]),
        ('id,v\n1,"open\n2,b\n', [[1, 2], ['"open', "b"]]),
        ('id,v\n1,"Old" pond\n2,5"\n', [[1, 2], ['"Old" pond', '5"']]),
        ('id\tv\tn\n1\t"open\t5\n2\tgap of 5"\t6\n', [[1, 2], ['"open', 'gap of 5"'], [5, 6]]),
        ('id,v\n1,"two\nlines, it has"\n2,b\n', [[1, 2], ["two\nlines, it has", "b"]]),
        ('lat,lon,floors\n48.856,2.35,"1,2"\n', [[48.856], [2.35], [1.2]]),
        ("a,b\n", [[], []]),
        ("firm,n\nShell,1\nBP,2\nTotal,5\n", [["Shell", "BP", "Total"], [1, 2, 5]]),
        ("a,b\n..,..\n1,2\n3,4\n..,5\n6,..\n", [["..", "1", "3", "..", "6"], ["..", "2", "4", "5", ".."]]),
    ],
)
def test_no_row_is_lost(read, text, columns):
    assert [column.to_pylist() for column in read(text).columns] == columns


@pytest.mark.parametrize(
    ("text", "message", "option", "first"),
    [
        ("45.25,depot\n46.25,shop\n", "line 1 holds values", {"header": False}, [45.25, 46.25]),
        ("Ann,FR\nBob,FR\n", "line 1 holds values", {"header": False}, ["Ann", "Bob"]),
        ("age,1,2\nold,5,7\n", "line 1 holds values", {"header": 1}, ["old"]),
        ("site,depth,heat\nname,m,C\nA,1,2\n", "line 2 has words", {"skip_lines": [2]}, ["A"]),
        ("site,depth,heat\nB,dry,dry\nA,1,2\n", "line 2 has words", {"na_values": ["dry"]}, ["B", "A"]),
        ('id,v\n1,"open\n2,5"\n3,c\n', "line 2 takes in lines", {"quoted": False}, [1, 2, 3]),
        ('id,v\n1,"open\n2,5"\n3,c\n', "line 2 takes in lines", {"quoted": True}, [1, 3]),
        ("a,b,c\n1,2,3\n4,5\n", "line 3 has 2", {"pad": True}, [1, 4]),
        ('lat,floors\n48.856,"1,2"\n', "48.856 of the column lat may have", {"decimal": "."}, [48.856]),
        ("lat;floors\n48.856;1,2\n", "48.856 of the column lat may have", {"decimal": "."}, [48.856]),
    ],
)
def test_an_option_settles_what_a_message_names(read, text, message, option, first):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **option).column(0).to_pylist() == first


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["25-Feb-21", "February 25, 2021", "Thursday, Feb. 25th, 2021", "2/25/21", "2021/2/25"], date(2021, 2, 25)),
        (["02/25/2021 08:00:00PM", "2021 Feb 25 8:00 p.m.", "2021-02-25T20:00:00.000Z"], datetime(2021, 2, 25, 20)),
        (["25.02.2021", "25.02.2021 12:00 AM", "24FEB2021:24:00:00"], datetime(2021, 2, 25)),
        (["2021/02/25 08:00:00+00", "Thu, 25 Feb 2021 02:30:00 -0530"], datetime(2021, 2, 25, 8, tzinfo=UTC)),
        (["12/31/9999 23:59:59.5"], datetime(9999, 12, 31, 23, 59, 59, 500_000)),
        (["12:05", "12:05:00 PM", "12:05:00.000"], time(12, 5)),
    ],
)
def test_dates_and_times_are_typed(read, texts, value):
    assert read("id,t\n" + "".join(f'1,"{text}"\n' for text in texts))["t"].to_pylist() == [value] * len(texts)


@pytest.mark.parametrize(
    ("good", "bad", "kind"),
    [
        ("02/13/2021", "unknown", "dates"),
        ("02/13/2021", "02/30/2021", "dates"),
        ("02/13/2021", "13/02/2021", "dates"),
        ("2021-02-13 08:00", "2021-02-13 08:00+01", "dates"),
        ("8:00 AM", "25:00", "times"),
        ("10.5", "<5", "numbers"),
    ],
)
def test_one_bad_value_is_named_and_never_sorted_by_the_alphabet(read, good, bad, kind):
    text = f'id,v\n"one\nrow",{good}\n\nb,{good}\nc,{bad}\nd,NA\n'
    with pytest.raises(wd.WhereError) as error:
        wd.explore(read(text), f"v >= '{good}'")
    assert f'are {kind}, but it is text because line 6 of its file has "{bad}"' in error.value.message
    assert wd.explore(read(text), f"v = '{bad}'").count == 1
    assert read(text, na_values=[bad])["v"].null_count == 2


def test_amounts_are_not_sorted_by_the_alphabet(read):
    with pytest.raises(wd.WhereError, match=r'line 2 of its file has "\$900"'):
        wd.explore(read("id,price\n1,$900\n2,$1200\n"), "price > '$1000'")


def test_whatever_the_csv_module_writes_is_read_back(read):
    pieces = ["a", "b c", '"', ",", ";", "\t", "\n", "\r\n", "é", "|"]
    for seed in range(60):
        draw = random.Random(seed)
        rows = [[i, f"x{''.join(draw.choices(pieces, k=4))}y", i / 4] for i in range(draw.randint(3, 8))]
        file = io.StringIO()
        writer = csv.writer(
            file, delimiter=draw.choice(",;\t|"), quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        )
        writer.writerows([["id", "note", "share"], *rows])
        assert [list(row.values()) for row in read(file.getvalue()).to_pylist()] == rows, seed
