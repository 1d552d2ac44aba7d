"""The groups of a mark that aggregates, as a table. widget/src/kernel/cells.ts says what to ask for."""

import json
import sys
from base64 import b64decode
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from .engines.pushdown import Pushdown
from .errors import WhereError
from .matching import evaluate
from .scales import as_json
from .sources.dataset import Dataset
from .state import State

#: What has been asked of all a table's rows, such as their extent. No clause changes that.
_whole_answers: WeakKeyDictionary[Dataset, dict[str, Any]] = WeakKeyDictionary()


def region_layer(states: Sequence[State], own: int) -> int | None:
    """The number of the layer whose polygons gather the points of layer `own`, if that is a region mark."""
    if states[own].options["mark"] != "region":
        return None
    positions = [state.uses["position"] or {} for state in states]
    layers = [
        {"name": state.options["name"], "hasGeometry": position.get("kind") == "geometry"}
        for state, position in zip(states, positions, strict=True)
    ]
    layer = int(states[own].ask(regions={"layers": layers, "own": own})["layer"])
    if states[layer].pushdown:
        raise WhereError("The layer of regions stays in an engine. Raise its budget.", "unsupported")
    return layer


def check_regions(states: Sequence[State]) -> None:
    """Raises WhereError unless each region mark has its polygons."""
    for own in range(len(states)):
        layer = region_layer(states, own)
        if layer is not None and states[layer].dataset.num_rows and "polygon" not in _kinds(states[layer]):
            raise WhereError("The layer of regions has no polygons.", "type")


def _kinds(state: State) -> list[str]:
    return state.dataset.kinds(state.uses["position"]["column"])


def shapes_of(state: State) -> Any:
    """In longitude and latitude."""
    return state.dataset.shapes(state.uses["position"]["column"], in_degrees=True)


def _found(states: Sequence[State], own: int, **request: Any) -> dict[str, Any]:
    from .engines.memory import MemoryEngine

    state = states[own]
    dataset = state.dataset
    request |= {"rows": dataset.num_rows, "answers": [], "regions": region_layer(states, own)}
    while "needed" in (step := state.ask(cells=request)):
        question, is_matching = step["needed"], step["needed"]["kind"] == "groups"
        known, key = _whole_answers.setdefault(dataset, {}), json.dumps(question)
        if not is_matching and key in known:
            request["answers"].append(known[key])
            continue
        engine = dataset.engine or MemoryEngine(dataset, state.mask if is_matching else None)
        pushdown = Pushdown(dataset, engine)
        pushdown.regions = lambda layer: shapes_of(states[layer])
        if is_matching and dataset.engine:
            question |= state.clause | {"params": state.clause["params"] | question["params"]}
        columns = [column.to_pylist() for column in pushdown.run(question).columns]
        # JSON has no infinity, and the core reads these as numbers.
        request["answers"].append(json.loads(json.dumps(columns), parse_constant=str))
        if not is_matching:
            known[key] = request["answers"][-1]
    return step


def pinned_cell(states: Sequence[State], own: int) -> Any:
    """The `cell` that gives the same cells on any part of the rows."""
    return _found(states, own, pinning=True)["cell"]


def _doubles(packed: str) -> Any:
    return np.frombuffer(b64decode(packed), np.float64)


def _table(states: Sequence[State], own: int, outlining: bool = True) -> tuple[pa.Table, Any]:
    """The groups' values, and their shapes."""
    import shapely

    found = _found(states, own, outlining=outlining)
    numbers = {name: pa.array(_doubles(packed), from_pandas=True) for name, packed in found["numbers"].items()}
    reduced = Dataset(pa.table(numbers | found["labels"]))
    count = numbers["count"].cast(pa.int64())
    columns = {"count": count, "color": count}
    for measure in found["measures"]:
        values, kind = evaluate(reduced, measure["formula"]), measure["type"]
        if kind:
            ms = pa.array(np.round(values.to_numpy()), from_pandas=True).cast(pa.int64())
            is_span = kind["kind"] in ("duration", "time")
            values = ms.cast(pa.duration("ms") if is_span else pa.timestamp("ms", kind.get("zone")))
        columns[measure["option"]] = values
    if (layer := region_layer(states, own)) is not None:
        rows = np.array(found["ids"], np.int64)
        kept = states[layer].mask[rows]
        return pa.table(columns | {"region": rows}).filter(pa.array(kept)), shapes_of(states[layer])[rows[kept]]
    if found["kind"] == "h3":
        columns["h3"] = pa.array(found["ids"], pa.string())
    if not found["corners"]["counts"]:
        return pa.table(columns), np.empty(0, object)
    owners = np.repeat(np.arange(len(count)), found["corners"]["counts"])
    corners = _doubles(found["corners"]["xy"]).reshape(-1, 2)
    if found["kind"] == "ends":
        return pa.table(columns), shapely.linestrings(corners, indices=owners)
    return pa.table(columns), shapely.polygons(shapely.linearrings(corners, indices=owners))


def _is_from_pandas(state: State) -> bool:
    if "pandas" not in sys.modules:
        return False
    from .sources.pandas_frame import PandasFrame

    return isinstance(state.dataset.frame, PandasFrame)


def cells(states: Sequence[State], own: int) -> Any:
    """A GeoDataFrame if the data is from pandas and GeoPandas is installed, and otherwise an Arrow table with WKB."""
    from .geometry.shapes import to_wkb

    state = states[own]
    if not state.uses["isAggregating"]:
        raise ValueError('cells is for a mark that aggregates, such as mark="hexagon".')
    table, shapes = _table(states, own)
    is_map = state.uses["position"]["kind"] != "plot"
    if _is_from_pandas(state) and find_spec("geopandas"):
        import geopandas

        return geopandas.GeoDataFrame(table.to_pandas(), geometry=shapes, crs="EPSG:4326" if is_map else None)
    crs = {"crs": "OGC:CRS84"} if is_map else {}
    metadata = {"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": json.dumps(crs)}
    return table.append_column(pa.field("geometry", pa.binary(), metadata=metadata), to_wkb(shapes).cast(pa.binary()))


def describe_scale(states: Sequence[State], own: int, option: str) -> dict[str, Any] | None:
    table = _table(states, own, outlining=False)[0]
    if option == "size" and states[own].options["mark"] == "flow" and states[own].options["size"] is None:
        table = table.append_column("size", table["count"])
    if option not in table.column_names:
        return None
    values = table[option]
    is_time = pa.types.is_temporal(values.type)
    found = as_json(values.cast(pa.int64()) if is_time else values)
    return dict(states[own].ask(groupScale=[option, found])["description"])
