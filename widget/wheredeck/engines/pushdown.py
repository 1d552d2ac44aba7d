"""Puts questions to a table that stays in its engine. The core checks each one and prints its SQL."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import pyarrow as pa

from ..aggregates import ask_about
from ..arrow_types import is_list
from ..errors import WhereError
from ..sources.dataset import Dataset
from . import Engine, Function, Job, Query

_TYPES = {"boolean": pa.bool_(), "float": pa.float64(), "int": pa.int64(), "text": pa.string()}

#: As in widget/src/kernel/group-query.ts, and `STEP_COLUMN` in src/data/rows.ts.
_REGIONS, _STEP_COLUMN = "regions of ", "step along the track"

#: A sample is random, so each is kept: every view and every export of a table then has the same colours.
_samples: WeakKeyDictionary[Engine, dict[str, pa.Table]] = WeakKeyDictionary()
_KEPT_SAMPLES = 32


def _nullable(kind: pa.DataType) -> pa.DataType:
    """An engine makes the fields of a NULL struct NULL too, whatever was declared."""
    if pa.types.is_struct(kind):
        return pa.struct([pa.field(field.name, _nullable(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _nullable(kind.item_type))
    if not is_list(kind):
        return kind
    item = pa.field(kind.value_field.name, _nullable(kind.value_type))
    return pa.large_list(item) if pa.types.is_large_list(kind) else pa.list_(item, getattr(kind, "list_size", -1))


def _plain(kind: pa.DataType) -> pa.DataType:
    """The wire finds the labels again, and text needs no cast."""
    return kind.value_type if pa.types.is_dictionary(kind) else kind


class Pushdown:
    def __init__(self, dataset: Dataset, engine: Engine) -> None:
        #: Gives the shapes of another layer, by its number, for a query that groups by them.
        self.regions: Callable[[int], Any] | None = None
        self.dataset = dataset
        self.engine = engine

    def _function(self, spec: dict[str, Any]) -> Function:
        from ..geometry.spatial_steps import compute_batch

        dataset, op = self.dataset, spec["step"].get("op", "")
        if op.startswith(_REGIONS):
            from ..geometry.regions import RegionFinder

            if self.regions is None:
                raise WhereError("The region mark needs a layer of polygons.", "type")
            finder = RegionFinder(self.regions(int(op.removeprefix(_REGIONS))))
            return Function(spec["name"], [pa.float64()] * 2, pa.string(), finder)
        stored = dataset.spatial | {name: conversion.stored for name, conversion in dataset.conversions.items()}
        forms = {each["column"]: stored[each["column"]] for each in spec["arguments"] if "column" in each}
        arguments = [
            _plain(dataset.stored_type(each["column"])) if "column" in each else _TYPES[each["type"]]
            for each in spec["arguments"]
        ]
        compute = partial(compute_batch, spec["step"], spec["arguments"], forms)
        return Function(spec["name"], arguments, _TYPES[spec["type"]], compute)

    def _query_of(self, answer: dict[str, Any]) -> Query:
        number = self.dataset.positions.__getitem__
        converted = {number(name): list(map(number, how.sources)) for name, how in self.dataset.conversions.items()}
        return Query(answer["sql"], answer["columns"], list(map(self._function, answer["functions"])), None, converted)

    def ask(self, clause: str, job: Job | None = None, **request: Any) -> dict[str, Any]:
        """A request to the core, with any aggregates that it needs worked out by the engine."""

        def aggregates(answer: dict[str, Any]) -> list[Any]:
            return [column[0].as_py() for column in self._run(self._query_of(answer), job).columns]

        target = {"dialect": self.engine.dialect, "budget": self.dataset.budget, "prefix": f"wheredeck_{uuid4().hex}_"}
        return ask_about(self.dataset, clause, aggregates, **target, **request)

    def query(self, question: Mapping[str, Any], job: Job | None = None) -> Query:
        """Raises WhereError unless it is one of the questions in widget/src/engine/questions.ts."""
        where, rows = question.get("where"), self.engine.num_rows
        answer = self.ask(where if isinstance(where, str) else "", job, question=question)
        kept = answer["slice"] and (int(min(answer["slice"][0], rows)), int(min(answer["slice"][1], rows)))
        if kept and self.engine.unordered:
            raise WhereError(self.engine.unordered, "unsupported")
        return self._query_of(answer)._replace(slice=kept)

    def run(self, question: Mapping[str, Any], job: Job | None = None) -> pa.Table:
        query = self.query(question, job)
        if question["kind"] not in ("sample", "categories") or question.get("where"):
            return self._run(query, job)
        kept = _samples.setdefault(self.engine, {})
        key = json.dumps([question["kind"], question["subject"], question["share"], question.get("params") or {}])
        if (sample := kept.get(key)) is None:
            sample = kept.setdefault(key, self._run(query, job))
            for oldest in list(kept)[:-_KEPT_SAMPLES]:
                kept.pop(oldest, None)
        return sample

    def _run(self, query: Query, job: Job | None) -> pa.Table:
        try:
            return self.engine.run(query, job or Job())
        except Exception as error:
            raise WhereError(f"{self.engine.name} could not run the query: {error}", "unsupported") from error

    def count(self, clause: Mapping[str, Any], job: Job | None = None) -> int:
        return int(self.run({**clause, "kind": "counts", "scopes": [{}]}, job).column(0)[0].as_py())

    def rows(self, question: Mapping[str, Any], job: Job | None = None) -> Dataset | None:
        """The answer to a `rows` question, with the table's own types. None if it is over the budget."""
        table = self.run(question, job)
        if table.num_rows > (self.dataset.budget or 0):
            return None
        rows = self._with_own_types(table, question["columns"])
        if table.num_columns > rows.num_columns:
            rows = rows.append_column(_STEP_COLUMN, table.columns[-1].cast(pa.int64()))
        return Dataset(rows)

    def _with_own_types(self, table: pa.Table, names: Sequence[str]) -> pa.Table:
        dataset, fields, columns = self.dataset, [], []
        for name, column in zip(names, table.columns[: len(names)], strict=True):
            kind = column.type if name in dataset.problems else dataset.stored_type(name)
            columns.append(dataset.converted(name, column.cast(_nullable(_plain(kind)))))
            form = dataset.spatial.get(name)
            # That these rows have no points would say nothing of the table's.
            form = form and replace(form, has_no_points=bool(form.has_no_points))
            metadata = form.metadata if form else dataset.schema.field(name).metadata
            fields.append(pa.field(name, columns[-1].type, metadata=metadata))
        return pa.Table.from_arrays(columns, schema=pa.schema(fields))

    def stream(self, clause: Mapping[str, Any], names: Sequence[str]) -> Iterator[pa.Table]:
        """Every matching row, however many there are, in at least one part."""
        query = self.query({**clause, "kind": "filter"})
        wanted = ", ".join(f"v{self.dataset.positions[name]}" for name in names)
        try:
            for part in self.engine.stream(query._replace(sql=f"SELECT {wanted} FROM ({query.sql}) kept")):
                yield self._with_own_types(part, names)
        except Exception as error:
            raise WhereError(f"{self.engine.name} could not run the query: {error}", "unsupported") from error

    def lazy(self, clause: Mapping[str, Any]) -> Any:
        return self.engine.lazy(self.query({**clause, "kind": "filter"}))

    def plan(self, clause: Mapping[str, Any]) -> str:
        query, engine = self.query({**clause, "kind": "counts", "scopes": [{}]}), self.engine
        names = ", ".join(f"c{index} is {self.dataset.schema.names[index]}" for index in query.columns)
        lines = [
            f"The table's {engine.num_rows:,} rows stay in {engine.name}, which counts them with this query.",
            query.sql,
            *([f"Here {names}."] if names else []),
            *(["shapely finishes the spatial calls, on the rows that reach them."] if query.functions else []),
            engine.explain(query).rstrip(),
        ]
        return "\n".join(lines)
