"""What the command does with its files."""

import sys
import webbrowser
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any

from ..atomic_write import replacing
from ..engines import Job
from ..entry import Layer, explore
from ..errors import WhereError
from ..explorer import Explorer
from ..sources.paths import read
from ..writers import FORMATS
from .flags import OF_PICTURES, Input, UsageError
from .progress_bar import showing

_PAGES = (".html", ".htm")
#: A browser holds a page's data as one string, and Chromium's longest is 512 MiB.
_MAX_PAGE_BYTES = 500 << 20
_SMALLER = "Give a narrower --where, or write the rows with -o kept.parquet"


def _check(inputs: Sequence[Input], asked: Namespace) -> None:
    """Before any long work."""
    targets = [Path(each).expanduser() for each in asked.output]
    suffixes = {target.suffix.lower() for target in targets}
    for target in targets:
        if target.suffix.lower() not in (known := (*_PAGES, ".png", *FORMATS)):
            raise UsageError(f"Cannot write {target.name}: its name must end in one of {', '.join(known)}.")
        if not target.parent.is_dir():
            raise UsageError(f"Cannot write {target}: there is no such folder.")
        if target.exists() and any(Path(each.path).exists() and target.samefile(each.path) for each in inputs):
            raise UsageError(f"{target} is also being read, and would lose its other rows. Give another name.")
    if len(inputs) > 1 and suffixes & FORMATS.keys():
        raise UsageError('A file of rows holds one layer. To join files, give a pattern in quotes: "trips/*.parquet".')
    has_page = bool(suffixes.intersection(_PAGES)) or not (targets or asked.count or asked.explain)
    uses = {"rows": has_page, "columns": has_page or bool(suffixes & FORMATS.keys())}
    uses |= dict.fromkeys(OF_PICTURES, ".png" in suffixes)
    if idle := [name for name, is_used in uses.items() if getattr(asked, name) is not None and not is_used]:
        raise UsageError(f"--{idle[0]} has no effect on what is asked for. See wheredeck --help.")


def _open(inputs: Sequence[Input], shared: dict[str, Any]) -> Explorer:
    layers = [
        Layer(read(path, lazy=True, **reading), ({"name": Path(path).name} if len(inputs) > 1 else {}) | options)
        for path, reading, options in inputs
    ]
    try:
        with showing(f"Reading {', '.join(Path(each.path).name for each in inputs)}"):
            return explore(layers, **shared)
    except WhereError as error:
        if len(inputs) > 1 and error.code == "unknown-column":
            error.message += " A flag is for all the files just before it: write it after its own file."
        raise


def _count(explorer: Explorer) -> int:
    job = Job()
    with showing("Counting", lambda: job.progress):
        return explorer._state.count(job)


def _write_page(explorer: Explorer, path: Path, rows: str, columns: str | Sequence[str]) -> None:
    for each in explorer.layers:
        held = each._state.dataset.num_rows if rows == "all" else _count(each)
        if held > each.budget:
            raise ValueError(
                f"A page holds its rows, and {held:,} are more than the budget of {each.budget:,}. "
                f"{_SMALLER}, or raise --budget."
            )
    with showing("Writing the page"), replacing(path) as draft:
        explorer.to_html(draft, rows="all" if rows == "all" else "matching", columns=columns)
        if (size := draft.stat().st_size) > _MAX_PAGE_BYTES:
            raise ValueError(f"A page of {size >> 20:,} MiB is too large to open. {_SMALLER}, or name --columns.")


def _show(explorer: Explorer, asked: Namespace) -> None:
    """This page is for its maker alone, so it has all that fits, and the clause can be changed in it."""
    fits = all(each._state.dataset.num_rows <= each.budget for each in explorer.layers)
    page = Path(mkdtemp(prefix="wheredeck-page-"), "wheredeck.html")
    try:
        _write_page(explorer, page, asked.rows or ("all" if fits else "matching"), asked.columns or "all")
    except BaseException:
        rmtree(page.parent)
        raise
    print(page, flush=True)
    if not webbrowser.open(page.as_uri()):
        print("wheredeck: No browser was found. Open that file yourself.", file=sys.stderr)


def run(inputs: Sequence[Input], shared: dict[str, Any], asked: Namespace) -> None:
    _check(inputs, asked)
    asked.columns = "all" if asked.columns == ["all"] else asked.columns
    explorer = _open(inputs, shared)
    for target in (Path(each).expanduser() for each in asked.output):
        if target.suffix.lower() in _PAGES:
            _write_page(explorer, target, asked.rows, asked.columns or ())
            continue
        with showing(f"Writing {target.name}"):
            if target.suffix.lower() == ".png":
                explorer.to_png(target, asked.width, shared.get("height"), asked.scale, asked.theme or "light")
            else:
                explorer.to_file(target, asked.columns)
    for each in explorer.layers:
        if asked.explain:
            print(each.explain())
        if asked.count:
            print(_count(each))
    if not (asked.output or asked.count or asked.explain):
        _show(explorer, asked)
