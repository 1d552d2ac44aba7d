"""`$name` may name a layer, and stands for its matching shapes. src/store/layer-shapes.ts has the same rules."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from .arrow_types import is_text, leaves
from .errors import WhereError
from .matching import evaluate
from .sources.dataset import Dataset
from .state import State

Layer = TypeVar("Layer")

NO_SHAPES = {"type": "GeometryCollection", "geometries": []}


def placeholders(names: Iterable[Any]) -> dict[str, Any]:
    """For checking a clause before the other layers' rows are known."""
    return {name: NO_SHAPES for name in names if isinstance(name, str) and name}


def _degrees(dataset: Dataset, name: str) -> Any:
    """As `degreesIn` of src/spec/degrees.ts reads them."""
    is_textual = all(map(is_text, leaves(dataset.schema.field(name).type)))
    value = "replace(c0::VARCHAR, ',', '.')" if is_textual else "c0"
    return evaluate(dataset, {"columns": [name], "steps": [], "sql": f"TRY_CAST({value} AS DOUBLE)"}).to_numpy()


def _matching_shapes(state: State) -> Any:
    """As GeoJSON. It is kept for as long as the layer keeps the same rows."""
    import shapely

    from .geometry.parts import LINE, POINT, POLYGON, simple_parts

    position, dataset = state.uses["position"], state.dataset
    if state.shapes is None or state.shapes[0] != position:
        if position["kind"] == "geometry":
            shapes = dataset.shapes(position["column"], in_degrees=True)[state.mask]
        else:
            shapes = shapely.points(*(_degrees(dataset, position[axis])[state.mask] for axis in "xy"))
        parts = simple_parts(shapes)[0]
        xy, owners = shapely.get_coordinates(parts, return_index=True)
        parts = shapely.force_2d(np.delete(parts, owners[~np.isfinite(xy).all(axis=1)]))
        makers = {POLYGON: shapely.multipolygons, LINE: shapely.multilinestrings, POINT: shapely.multipoints}
        kinds = shapely.get_type_id(parts)
        found = [make(parts[kinds == kind]).__geo_interface__ for kind, make in makers.items() if kind in kinds]
        state.shapes = position, found[0] if len(found) == 1 else {**NO_SHAPES, "geometries": found}
    return state.shapes[1]


def linked(states: Mapping[Layer, State]) -> dict[Layer, State]:
    """The states, each with the shapes of the layers that it names. One that already has them is the same object."""
    done: dict[Layer, State] = {}

    def shapes_of(name: str, trail: tuple[Layer, ...]) -> Any:
        named = [layer for layer, state in states.items() if state.options["name"] == name and layer != trail[-1]]
        if not named:
            raise WhereError(f"The parameter ${name} has no value, and no other layer has that name.", "parameter")
        refusals = {
            "its own clause depends on this layer": named[0] in trail,
            "its rows stay in an engine. Raise its budget": states[named[0]].pushdown,
            "two layers have that name": len(named) > 1,
        }
        if why := next((why for why, applies in refusals.items() if applies), None):
            raise WhereError(f"${name} cannot be used here: {why}.", "parameter")
        return _matching_shapes(link(named[0], trail))

    def link(layer: Layer, trail: tuple[Layer, ...]) -> State:
        if layer not in done:
            state = states[layer]
            shapes = {name: shapes_of(name, (*trail, layer)) for name in state.layers}
            is_current = all(shapes[name] is state.layers[name] for name in shapes)
            done[layer] = state if is_current else State(state.dataset, state.options, {}, shapes)
        return done[layer]

    return {layer: link(layer, ()) for layer in states}
