"""The `wheredeck` command. docs/command.md describes it."""

import io
import re
import shlex
import signal
import sys
import warnings
from collections.abc import Sequence

from ..errors import WhereError
from .flags import READING, UsageError, flag_of, parse

_KEYWORD = re.compile(rf'\b({"|".join([*READING, "columns", "crs"])})=(range\(.*?\)|\[.*?]|"(?:[^"\\]|\\.)*"|\w*)')


def _as_flag(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    if ends := re.fullmatch(r"range\((\d+), (\d+)\)", value):
        value = f"{ends[1]}-{int(ends[2]) - 1}"
    value = value.lower() if value in ("True", "False") else value.strip("[]").replace(", ", ",").replace('"', "")
    return f"{flag_of(name)} {shlex.quote(value)}" if value else flag_of(name)


def _say(message: str) -> None:
    """A remedy that is written for Python is put as flags. A clause and its caret, on later lines, stay as they are."""
    first, *rest = message.split("\n")
    first = _KEYWORD.sub(_as_flag, re.sub(r"wheredeck\.read(?:_csv)?\(path, (.*?)\)(?=[.,]| or|$)", r"\1", first))
    # Text from a file must not steer the terminal.
    lines = (re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line) for line in [f"wheredeck: {first}", *rest])
    print(*lines, sep="\n", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives the exit status: 2 for a mistake in the arguments or the clause, and 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # So that temporary files are removed.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(str(message))
            given = parse(sys.argv[1:] if arguments is None else arguments)
            from .jobs import run

            run(*given)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        _say(f"{error.strerror}: {error.filename}" if error.filename else str(error))
        return 1
    except (ValueError, TypeError, RuntimeError, ImportError, MemoryError) as error:
        _say(str(error) or "There is not enough memory. Give a lower --budget.")
        return 2 if isinstance(error, UsageError | WhereError) else 1
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0
