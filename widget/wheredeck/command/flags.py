"""The command's flags. Those for options come from the option table, by way of options.py."""

import json
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from glob import glob
from importlib.metadata import version
from os.path import exists
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, NoReturn, Union, get_args, get_origin

from ..options import DOCS, SHARED, Options

_EXAMPLES = """examples:
  wheredeck trips.parquet --where "fare > 20" --color tip      opens an offline page in the browser
  wheredeck counties.gpkg --color rate --scheme quantiles -o map.png
  wheredeck "trips/*.parquet" --where "fare > 20" -o kept.gpkg
  wheredeck trips.parquet --where 'fare > $min' --param min=20 --count
  wheredeck counties.gpkg --color rate stores.csv --where "sales > 100"

Several files are layers. A flag is for the files just before it, or for all of them if it comes first.
A list is written a,b,c and a mapping lon=2,lat=48. Either may also be JSON."""

#: The options of `wheredeck.read`, with their types.
READING: dict[str, tuple[Any, str]] = {
    "layer": (str, "The layer, the sheet, or the file in a zip archive."),
    "header": (int | bool, "The number of the line that has the columns' names, or false if none has."),
    "skip_lines": (set[int], "The numbers of lines to leave out, as in 2,40-52."),
    "delimiter": (str, "What stands between a CSV file's values."),
    "quoted": (bool, "Whether a CSV file's quotes enclose values."),
    "pad": (bool, "Fills rows that end early with NULL."),
    "na_values": (list[str], "More texts that stand for a missing value."),
    "decimal": (str, "The decimal mark: . or ,"),
    "dayfirst": (bool, "Whether 01/02/2024 is in February."),
    "encoding": (str, "Such as cp1252. Default: UTF-8."),
}
_OPTIONS = {"where": str, **{name: kind for name, kind in Options.__annotations__.items() if name != "params"}}
_OF_LAYERS = {*READING, *_OPTIONS} - {*SHARED, "budget"}
OF_PICTURES = ("width", "scale", "theme")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False, "none": False}


class UsageError(ValueError):
    """A mistake in the arguments."""


class Input(NamedTuple):
    path: str
    reading: dict[str, Any]
    options: dict[str, Any]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removeprefix('argument ')}. See wheredeck --help.")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _members(annotation: Any) -> dict[Any, tuple[Any, ...]]:
    """Each type that a value may have, such as `list`, with that type's own arguments."""
    if get_origin(annotation) in (Union, UnionType):
        return {kind: inner for each in get_args(annotation) for kind, inner in _members(each).items()}
    if get_origin(annotation) is Literal:
        return {type(each): () for each in get_args(annotation)}
    kind = get_origin(annotation) or annotation
    name = getattr(kind, "__name__", "")
    kind = list if name in ("tuple", "Sequence", "Iterable") else dict if name == "Mapping" else kind
    return {} if kind is NoneType else {kind: get_args(annotation)}


def _number(text: str) -> int | float | None:
    if not re.fullmatch(r"[-+]?((0|[1-9][\d_]*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", text):
        return None
    return int(text) if re.fullmatch(r"[-+\d_]+", text) else float(text)


def _loose(text: str) -> Any:
    """A number, or JSON, or else the text itself."""
    with suppress(ValueError):
        return json.loads(text) if (number := _number(text)) is None else number
    return text


def _items(text: str) -> list[str]:
    """The commas of `rgb(0, 0, 0)` part nothing."""
    return [item.strip() for item in re.split(r",(?![^(\[]*[)\]])", text)]


def _value(kinds: dict[Any, tuple[Any, ...]], text: str) -> Any:
    """The text as the first of the option's types that it can be."""
    if bool in kinds and text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if kinds.keys() & {int, float} and (number := _number(text)) is not None:
        return number
    if kinds.keys() & {list, dict} and isinstance(parsed := _loose(text), list | dict):
        return parsed
    if dict in kinds and all(re.match(r"[^:/]+=", item) for item in _items(text)):
        return {key.strip(): _loose(value) for key, _, value in (item.partition("=") for item in _items(text))}
    if list in kinds and (str not in kinds or len(_items(text)) > 1):
        return (
            _items(text)
            if kinds[list] == (str,)
            else list(map(_loose, _items(re.sub(r"^(\d+):(\d+)$", r"\1,\2", text))))
        )
    if set in kinds and re.fullmatch(r"\d{1,9}(-\d{1,7})?(,\d{1,9}(-\d{1,7})?)*", text):
        spans = [list(map(int, item.split("-"))) for item in _items(text)]
        return {number for span in spans for number in range(span[0], span[-1] + 1)}
    if str in kinds or Any in kinds:
        return text
    words = {
        bool: "true or false",
        int: "a number",
        float: "a number",
        dict: "name=value pairs or JSON",
        set: "like 2,5-9",
    }
    raise ArgumentTypeError(f"{text!r} is not {' or '.join(dict.fromkeys(words[k] for k in kinds if k in words))}")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not name=value")
    return name.removeprefix("$"), _loose(value)


def _add(group: Any, name: str, annotation: Any, doc: str) -> None:
    kinds = _members(annotation)
    # What only Python or JavaScript can be given is left out.
    doc = re.sub(r"\s*In (Python|JavaScript) also .*?\.(?= [A-Z]|$)", "", doc).replace("`", "").replace("%", "%%")
    bare = {"nargs": "?", "const": True} if bool in kinds else {}
    metavar = "true|false" if kinds.keys() == {bool} else "VALUE"
    group.add_argument(flag_of(name), type=partial(_value, kinds), metavar=metavar, help=doc, **bare)
    if bool in kinds:
        group.add_argument(flag_of(f"no_{name}"), dest=name, action="store_false", help=SUPPRESS)


def make_parser() -> ArgumentParser:
    parser = _Parser(
        prog="wheredeck",
        usage="wheredeck FILE... [--where CLAUSE] [--color COLUMN] [-o OUT] [--count] [flag ...]",
        description="Shows, counts or saves the rows of a file that match a SQL WHERE clause.\n\n"
        "FILE is Parquet, Arrow, CSV, JSON, GeoJSON, GeoPackage, Shapefile, FlatGeobuf, KML, GPX or a workbook.\n"
        "It may be zipped or gzipped, or be a folder or a pattern in quotes.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
        argument_default=SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"wheredeck {version('wheredeck')}")
    out = parser.add_argument_group("what to do (by default, open a page in the browser)")
    formats = ".html, .png, .parquet, .geoparquet, .gpkg, .geojson, .fgb, .csv or .arrow"
    out.add_argument("-o", "--output", metavar="OUT", action="append", help=f"Writes a file, by suffix: {formats}.")
    out.add_argument("--count", action="store_true", help="Prints how many rows match, on a line for each layer.")
    out.add_argument("--explain", action="store_true", help="Prints the plan.")
    _add(out, "columns", list[str], "The columns to write, or all. A page also keeps those in use.")
    out.add_argument("--rows", choices=["matching", "all"], help="The rows that a page keeps. Default: matching.")
    _add(out, "width", int, "Of a PNG, in pixels. --height is its height.")
    _add(out, "scale", float, "A PNG's pixels for each of the screen's.")
    out.add_argument("--theme", choices=["light", "dark"], help="Of a PNG.")

    docs = dict(re.findall(r"^- `(\w+)`: (.*)", DOCS.replace("\n  ", " "), re.MULTILINE))
    docs["budget"] = "The most rows that are held in memory or in a page. Default: 20,000,000."
    layer, view = map(parser.add_argument_group, ["options of a layer", "options of the view"])
    for name, annotation in _OPTIONS.items():
        _add(layer if name in _OF_LAYERS else view, name, annotation, docs[name])
    about = "A value for $NAME in a clause: a number, JSON, or else text. It may be repeated."
    view.add_argument("--param", type=_parameter, metavar="NAME=VALUE", action="append", help=about)
    reading = parser.add_argument_group("how to read a file")
    for name, (annotation, doc) in READING.items():
        _add(reading, name, annotation, doc)
    return parser


def _tokens(parser: ArgumentParser, arguments: Sequence[str]) -> Iterator[tuple[bool, str]]:
    """Each file, and each flag joined to its value, with whether it is a file. So a value may start with a minus."""
    actions, rest = parser._option_string_actions, list(reversed(arguments))
    while rest:
        token = rest.pop()
        if token == "--":
            yield from ((True, path) for path in reversed(rest))
            return
        if not token.startswith("-") or token == "-":
            yield True, token
            continue
        if (flag := token.partition("=")[0]) not in actions:
            close = get_close_matches(flag, actions, 1)
            raise UsageError(f"There is no flag {flag}. {f'Did you mean {close[0]}?' if close else 'See --help.'}")
        count, after = actions[flag].nargs, rest[-1] if rest and flag == token else None
        is_file = count == "?" and after is not None and (exists(after) or glob(after))
        is_bare = after is None or count == 0 or after.partition("=")[0] in actions or is_file
        yield False, token if is_bare else f"{flag}={rest.pop()}"


def parse(arguments: Sequence[str]) -> tuple[list[Input], dict[str, Any], Namespace]:
    """Gives the files, the options of the view, and what to do."""
    parser = make_parser()
    #: Some files, and the flags that follow them. The first has the flags that come before any file.
    runs: list[tuple[list[str], list[str]]] = [([], [])]
    for is_file, token in _tokens(parser, arguments):
        if is_file and (runs[-1][1] or len(runs) == 1):
            runs.append(([], []))
        runs[-1][0 if is_file else 1].append(token)
    every = vars(parser.parse_args([flag for _, flags in runs for flag in flags]))
    inputs = []
    for paths, flags in runs[1:]:
        own = {name: value for name, value in vars(parser.parse_args(runs[0][1] + flags)).items() if name in _OF_LAYERS}
        reading = {name: own.pop(name) for name in READING if name in own}
        inputs += [Input(path, reading, own) for path in paths]
    if not inputs:
        raise UsageError("Name a file, as in: wheredeck trips.parquet. See wheredeck --help.")
    shared = {name: every[name] for name in (*SHARED, "budget") if name in every}
    jobs = {"output": [], "count": False, "explain": False} | dict.fromkeys(["columns", "rows", *OF_PICTURES])
    return inputs, shared | {"params": dict(every.get("param", ()))}, Namespace(**jobs | every)
