"""Values and expressions on which Spark's own functions differ from ours."""

import datetime as dt
import itertools
import math
import random
from decimal import Decimal

import pyarrow as pa

_NUMERALS = (
    r"""1|-3|+7| 12 |1_000|1__0|2.5|-2.5|.5|5.|.|1e3|1E-2|0e99|1e-999999999|1e999|0x1F|0b101|0xZ|1d|1f|127.5|255
9223372036854775807|9223372036854775808|nan|-NaN|inf|-Infinity|true|Y|no| t|"""
    "\u0661"
    r"""|0x00000000000000000001"""
)
_MOMENTS = r"""2024-03-10|2024-3-1|2024/03/10|2024-02-30|2024|24-01-02|-0001-01-01|2024-03-10 02:30|2024-03-10T02:30:00Z
2024-11-03 01:30:00 America/New_York|2024-11-03 01:30:00.1234567+05:30|2024-01-01 24:00|2024-01-01 25:00|12:30|1:2:3.5
2024-01-01 10:00 Nowhere|2024-01-01 10:00 utc|12:61|Epoch|1-2-3 (BC) 04:05:|0-1-1 (BC)|9999999-01-01| 2024-01-31 """
_WORDS = [
    *["", "a", "ab", "abab", "a\n", "\na", "a\rb", "a\u2028b", "a b", "a!b", "a%", "a\\b", "it's", "${env:HOME}", "\0"],
    *[
        "İ",
        "ΑΣ",
        "ß",
        "ᾳﬁ",
        "\u017fK",
        "é",
        "e\u0301",
        "한",
        "\u1112\u1161\u11ab",
        "하\u11ab",
        "a🙂b",
        "\u00a0a\u3000",
        "a_",
    ],
]
_DOUBLES = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.005, 2.5, -3.5, 0.49999999999999994, 2.0**29, 2.0**52 + 1, 2.0**63]
_STAMPS = ["0001-01-01", "1582-10-10", "1969-12-31 23:59:59.5", "2024-01-31", "2024-03-10 02:30", "2024-11-03 01:30"]
_DECIMALS = [
    "0",
    "1e-18",
    "-1e-18",
    "0.5",
    "-2.5",
    "15",
    "18.446744073709551617",
    "99999999999999999999.5",
    "-12345.678",
]

_COLUMNS = {
    "text": (pa.string(), "|".join([_NUMERALS, _MOMENTS]).replace("\n", "|").split("|")),
    "word": (pa.string(), _WORDS),
    "other": (pa.string(), ["a", "%", "a%", "_b", "a!b", "a\\b", ""]),
    "x": (pa.float64(), [*_DOUBLES, -(2.0**63), 1e23, 1e300, math.inf, -math.inf, math.nan]),
    "y": (pa.float64(), [0.0, -0.0, 1.0, -1.0, 3.0, math.inf, math.nan]),
    "n": (pa.int64(), [0, 1, -1, 2, -2, 15, -25, 400, 2**32, 2**63 - 1, -(2**63)]),
    "k": (pa.int32(), [0, 1, -1, 2, -3, 13, 400, -400]),
    "d": (pa.decimal128(38, 18), [Decimal(text) for text in _DECIMALS]),
    "part": (pa.decimal128(3, 3), [Decimal(text) for text in ("0", "0.5", "-0.025")]),
    "ts": (pa.timestamp("us"), [dt.datetime.fromisoformat(text) for text in _STAMPS]),
    "utc": (pa.timestamp("us", "UTC"), [dt.datetime.fromisoformat(text) for text in _STAMPS]),
    "days": (pa.list_(pa.date32()), [[], [dt.date(2024, 1, 31), None]]),
    "odd `${name}.": (pa.struct([("it's", pa.int32())]), [{"it's": 1}]),
}


def table(rows=400):
    columns = {}
    for name, (kind, values) in _COLUMNS.items():
        cells = list(itertools.islice(itertools.cycle([*values, None]), rows))
        random.Random(name).shuffle(cells)
        columns[name] = pa.array(cells, kind)
    return pa.table(columns)


_TYPES = ["BOOLEAN", "TINYINT", "UTINYINT", "BIGINT", "UBIGINT", "FLOAT", "DOUBLE", "DECIMAL(9, 2)", "DECIMAL(38, 3)"]
_PATTERNS = [
    *["a$", "^a", "(?m)^a$", "a.b", "(?s)a.", r"\bb", r"\B", r"^\w+$", r"\s", r"\pL\pM", "[[:alpha:]]{2}", "[^a]", ""],
    *[
        "(?i)sk",
        "(ab)+$",
        "^(a|ab)*$",
        r"^(\w+\s?)*$",
        "a*a*a*b",
        r"\Qa\b\E",
        "[a&&b]",
        "ab?|🙂",
        r"(\b.)+\B",
        "[^\\s\\S]",
    ],
]

EXPRESSIONS = [
    *[f"TRY_CAST({column} AS {kind})" for column in ("text", "x", "d", "n") for kind in _TYPES],
    *[f"TRY_CAST(text AS {kind})" for kind in ("DATE", "TIMESTAMP", "TIMESTAMPTZ")],
    "year(TRY_CAST(text AS DATE))",
    "epoch(TRY_CAST(text AS TIME))",
    *[f"{value}::VARCHAR" for value in ("n", "d", "part", "ts", "utc", "ts::DATE", "ts::TIME", "(x > 0)")],
    *[f"{a} {sign} {b}" for a, b in ("xy", "nk", "dd", "dk") for sign in ("+", "-", "*", "/", "//", "%")],
    *[f"{name}({a})" for a in "xnd" for name in ("-", "abs", "sign", "round", "floor", "ceil", "trunc")],
    *[f"1 / {name}(x)" for name in ("round", "floor", "ceil", "trunc")],
    *["round(x, 2)", "round(x, -1)", "round(x, k)", "round(x, -400)", "round(n, -1)", "round(d, 1)", "round(d, -1)"],
    *["n + 1 + -1", "x * 3 * 0.1", "(x + y) + 0.1 = x + (y + 0.1)", "x ^ y = 1", "round(atan2(y, x), 9)", "radians(x)"],
    *["floor(log2(x))", "round(ln(x), 9)", "floor(log10(x))", "isnan(x)", "isinf(x)", "isfinite(x)", "sqrt(x)"],
    *["x IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 'nan'::DOUBLE)", "x > 1", "x BETWEEN 1 AND 3", "x IN []", "least(x, y)"],
    *[f"{name}(word)" for name in ("lower", "upper", "trim", "strip_accents", "length")],
    *["substr(word, k)", "substr(word, k, n)", "left(word, n)", "right(word, n)", "ltrim(word, other)", "word < other"],
    *["word IN ('it''s', 'a\\b', '${env:HOME}', '\0')", "word LIKE other", "word ILIKE other", "word LIKE 'a\\b'"],
    *[
        "word LIKE '%a%b%'",
        "word LIKE 'a_'",
        "word LIKE 'a!%' ESCAPE '!'",
        "word ILIKE '_\u03c3'",
        "concat(word, other)",
    ],
    *[f"{name}(word, '{pattern}')" for pattern in _PATTERNS for name in ("regexp_matches", "regexp_full_match")],
    *["regexp_matches(word, 'A.', 'is')", "regexp_matches(word, '$', 'l')"],
    *[
        f"{name}({t})"
        for t in ("ts", "utc")
        for name in ("hour", "week", "isoyear", "epoch", "monthname", "microsecond")
    ],
    *[f"date_trunc('{step}', ts)" for step in ("decade", "quarter", "week", "hour")],
    *["ts + INTERVAL (k) MONTH", "utc + INTERVAL (n) DAY IS NULL", "epoch(INTERVAL (k) MONTH + INTERVAL 1 HOUR)"],
    *["ts = utc", "ts < '2024-03-10 02:45'", "utc IN ('2024-11-03 01:30', '0001-01-01')", "ts::DATE IN days"],
    *["days[n]", "days < [DATE '2024-01-31', DATE '2024-01-31']", "ts < 'infinity'"],
    *[f"{value} < TIMESTAMP '2024-01-01 00:00:00.000000001'" for value in ("ts", "ts::DATE", "(ts::DATE + 2000000)")],
    '"odd `${name}."."it\'s" = 1',
]
