"""All that an explorer shows, as one immutable value that is checked before it is adopted."""

import json
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from .aggregates import ask_about
from .arrow_types import describe
from .database import quote_name
from .engines import Job
from .engines.pushdown import Pushdown
from .errors import WhereError
from .matching import count_matches, match
from .option_values import plain
from .params import Params
from .sources.converted import with_conversions
from .sources.dataset import Dataset
from .sources.frames import Mask
from .wire.column_server import PART_BYTES, ColumnServer
from .wire.query_server import QueryServer

_HELD_BYTES = 64 << 20
#: As `NOW` in src/binder/bind.ts.
_NOW = "now()"


class State:
    def __init__(
        self,
        dataset: Dataset,
        before: Mapping[str, Any],
        changes: Mapping[str, Any],
        layers: Mapping[str, Any] | None = None,
    ) -> None:
        """Raises WhereError unless `before`, with `changes`, can be shown on `dataset`.

        `layers` has the matching shapes of the other layers, by their names.
        """
        if "where" in changes:
            changes = {"now": None, **changes}
        self.layers = dict(layers or {})
        merged = {**before, **changes}
        where = "" if merged["where"] is None else merged["where"]
        if not isinstance(where, str):
            raise WhereError(f"where is a clause as text, not {type(where).__name__}.", "type")
        self.params: Params = (before["params"] or Params({})).replaced(merged["params"])
        self.where = where
        if len(json.dumps(where)) + len(self.params.text) > PART_BYTES:
            raise WhereError("The limit is 4 MiB for a clause, its texts and its small parameters together.", "limit")
        if self.params.held_bytes > _HELD_BYTES:
            raise WhereError("The limit is 64 MiB for the lists and geometries in params together.", "limit")
        answer = self._resolve(dataset, before, changes)
        dataset = self.dataset
        if answer["needsKinds"] and not dataset.engine:
            self._ask(before, changes, kinds=dataset.kinds(answer["needsKinds"]))
        self._columns: list[str] = answer["columns"]
        #: Only those that the options name.
        self.layers = {name: shapes for name, shapes in self.layers.items() if name in answer["implicit"]}
        #: The position and the shapes that were last made of the matching rows, for other layers.
        self.shapes: tuple[Any, Any] | None = None
        #: The columns and parameters that the options name.
        self.uses: dict[str, Any] = answer["uses"]
        #: The values of the aggregates that the options use.
        self.aggregates: dict[str, str | None] = answer["aggregates"]
        self._runnable: dict[str, Any] = answer["runnable"]
        self.options: dict[str, Any] = {**answer["options"], "where": where, "params": self.params}
        if self.options["slice"] is not None:
            self.options["slice"] = tuple(self.options["slice"])
        #: Present if the rows stay in an engine.
        self.pushdown = Pushdown(dataset, dataset.engine) if dataset.engine else None
        if self.options["slice"] and dataset.engine and dataset.engine.unordered:
            raise WhereError(dataset.engine.unordered, "unsupported")
        self._count: int | None = None
        #: Where the rows ended when they were last counted, before some were appended, and that count.
        self._counted: tuple[int, int] | None = None

    def _resolve(self, dataset: Dataset, before: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
        """Sets `dataset`. Neither an answer nor an error rests on a type that was guessed."""
        self.dataset: Dataset = dataset.plain
        try:
            answer = self._ask(before, changes, converting=True)
            self.dataset = with_conversions(dataset, answer.get("conversions", []))
            if "conversions" in answer:
                answer = self._ask(before, changes)
            if (sure := self.dataset.confirmed([*answer["columns"], *answer["uses"]["columns"]])) is self.dataset:
                return answer
        except (TypeError, ValueError):
            if (sure := dataset.confirmed()) is dataset:
                raise
        return self._resolve(sure, before, changes)

    def _ask(self, before: Mapping[str, Any], changes: Mapping[str, Any], **request: Any) -> dict[str, Any]:
        def as_json(options: Mapping[str, Any]) -> dict[str, Any]:
            others = {name: value for name, value in options.items() if name not in ("where", "params")}
            return {name: plain(name, value, self.dataset.num_rows) for name, value in others.items()}

        options = {**as_json(before), "where": self.where, "params": self.params.encoded}
        request |= {"options": options, "changes": as_json(changes), "layers": self.layers}
        if self.dataset.engine:
            return Pushdown(self.dataset, self.dataset.engine).ask(self.where, rows=None, **request)
        return ask_about(self.dataset, self.where, None, rows=self.dataset.num_rows, **request)

    def check_on_map(self, number: int) -> None:
        self._ask(self.options, {}, layer=number)

    def ask(self, **request: Any) -> dict[str, Any]:
        """One of the requests in widget/src/kernel/kernel.ts, about these options."""
        return self._ask(self.options, {}, **request)

    def check_in_engine(self) -> None:
        """Raises WhereError for a clause that the engine cannot answer exactly."""
        if self.pushdown:
            self.pushdown.query({**self.clause, "kind": "counts", "scopes": [{}]})

    @property
    def clause(self) -> dict[str, Any]:
        implicit = self.layers | ({_NOW: self.options["now"]} if self.options["now"] else {})
        return {"where": self.where, "params": self.params.encoded | implicit, "slice": self.json("slice")}

    @property
    def zone(self) -> str | None:
        """The time zone of the timestamp columns that the clause reads, if they have the same one."""
        kinds = [self.dataset.schema.field(name).type for name in self._columns]
        zones = {kind.tz for kind in kinds if pa.types.is_timestamp(kind)}
        return zones.pop() if len(zones) == 1 else None

    def json(self, name: str) -> Any:
        return self.params.encoded if name == "params" else plain(name, self.options[name], 0)

    def sent(self, name: str) -> Any:
        """An option as the widget's state has it."""
        return self.params.sent if name == "params" else self.json(name)

    @property
    def rows_key(self) -> tuple[Any, ...]:
        """Equal for two states that keep the same rows by the same means."""
        return self.dataset, self._runnable, self.options["slice"]

    @cached_property
    def mask(self) -> Mask:
        rows = self.dataset.num_rows
        if self.pushdown:
            raise ValueError(
                f"There is no mask, because the {rows:,} rows stay in {self.pushdown.engine.name}. "
                "Use count or filtered, or raise budget."
            )
        mask, kept = np.zeros(rows, np.bool_), self._sliced
        if not self.where.strip():
            mask[kept] = True
        elif kept.start < kept.stop:
            mask[kept] = match(self.dataset, kept, self._runnable)
        mask.flags.writeable = False
        return mask

    def count(self, job: Job | None = None) -> int:
        if self._count is None:
            self._count = self.pushdown.count(self.clause, job) if self.pushdown else self._count_here()
        return self._count

    def _count_here(self) -> int:
        rows = self._sliced
        if self._counted and "mask" not in vars(self):
            end, before = self._counted
            added = slice(max(rows.start, end), rows.stop)
            return before + (count_matches(self.dataset, added, self._runnable) if added.start < added.stop else 0)
        # Spatial calls cost far more than a mask, which saves making them again.
        if "mask" in vars(self) or self._runnable["steps"] or not self.where.strip() or rows.start == rows.stop:
            return int(np.count_nonzero(self.mask))
        return count_matches(self.dataset, rows, self._runnable)

    @property
    def _sliced(self) -> slice:
        rows = self.dataset.num_rows
        return slice(*(min(row, rows) for row in self.options["slice"] or (0, rows)))

    def inherit(self, old: "State") -> None:
        """Takes over what has been worked out, if it keeps the same rows."""
        if self.rows_key == old.rows_key:
            self._count, self.shapes = old._count, old.shapes
            if "mask" in vars(old):
                self.mask = old.mask
        elif self.rows_key[1:] == old.rows_key[1:] and self.dataset.extends(old.dataset):
            self._counted = old._counted if old._count is None else (old._sliced.stop, old._count)

    def native(self, filtered: bool) -> Any:
        if self.pushdown:
            return self.pushdown.lazy(self.clause if filtered else {})
        return self.dataset.native(self.mask if filtered else None)

    def collected(self, rows: str, extra: Collection[str]) -> "State":
        """A state on the matching rows alone, with the columns in use and `extra`, if the rows stay in an engine."""
        if not self.pushdown:
            return self
        usable = [name for name in self.dataset.positions if name not in self.dataset.problems]
        names = [name for name in usable if name in extra or name in self.uses["columns"]]
        question = {**self.clause, "kind": "rows", "columns": names or usable[:1]}
        fits = rows != "all" and self.count() <= (self.dataset.budget or 0)
        if not (found := fits and self.pushdown.rows(question)):
            raise ValueError(
                f"A page holds its rows, and there are more than the budget of {self.dataset.budget:,}. "
                "Export the matching rows of a narrower clause, or raise budget."
            )
        return State(found.as_part(self.aggregates), self.options, {"slice": None}, self.layers)

    def sql(self, table: str | None) -> str:
        printing = self.dataset.frame.printing
        condition: str = self.ask(printing=printing or None)["sql"]
        if table is None:
            return condition
        source = f"`{table.replace('`', '``')}`" if printing else quote_name(table)
        if self.options["slice"] and printing:
            raise WhereError("Spark has no row order, so a slice has no SQL. Use filtered.", "unsupported")
        if self.options["slice"]:
            start, end = self.options["slice"]
            source = f"(SELECT * FROM {source} LIMIT {end - start} OFFSET {start})"
        return f"SELECT * FROM {source} WHERE {condition}"

    def plan(self, server: ColumnServer | QueryServer) -> str:
        if isinstance(server, QueryServer):
            return server.pushdown.plan(self.clause)
        stored = {name: describe(server.stored_type(name)) for name in self._columns}
        return str(self._ask(self.options, {}, stored=stored)["plan"])
