from unicodedata import combining, east_asian_width

_CONTEXT = 60


class WhereError(ValueError):
    """A clause, parameter or option that cannot be run. `span` is `(start, end)` in `clause`."""

    def __init__(
        self,
        message: str,
        code: str = "parameter",
        clause: str = "",
        span: tuple[int, int] | None = None,
        suggestion: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.clause = clause
        self.span = span
        self.suggestion = suggestion

    def __str__(self) -> str:
        return f"{self.message}\n{_underline(self.clause, *self.span)}" if self.span else self.message


class RowsDroppedError(LookupError):
    """A page asked for rows from an engine that the kernel has since freed. It can fetch them again."""


def _width(text: str) -> int:
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text if not combining(char))


def _underline(clause: str, start: int, end: int) -> str:
    clause = clause.replace("\t", " ").replace("\r", " ")
    before = clause[:start].rpartition("\n")[2][-_CONTEXT:]
    rest = clause[start:].partition("\n")[0][:_CONTEXT]
    return f"  {before}{rest}\n  {' ' * _width(before)}{'^' * max(1, _width(rest[: end - start]))}"
