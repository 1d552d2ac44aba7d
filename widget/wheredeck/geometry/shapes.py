"""Geometry columns to and from shapely."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray

from .parts import RING, Shapes, without_empty_members
from .text_shapes import PLAIN_ENCODINGS, from_plain

#: By shapely's id of the type: point, line, ring, polygon.
_WKB_CODES = np.array([1, 2, 2, 3])


def _boxes(column: pa.ChunkedArray) -> Shapes:
    west, south, east, north = (pc.struct_field(column, side).to_numpy() for side in ("xmin", "ymin", "xmax", "ymax"))
    boxes: Shapes = shapely.box(west, south, east, north)
    for row in np.flatnonzero(west > east):
        halves = shapely.box([west[row], -180], south[row], [180, east[row]], north[row])
        boxes[row] = shapely.multipolygons(halves)
    boxes[~(south <= north)] = shapely.Polygon()
    return boxes


def _native(column: pa.ChunkedArray, encoding: str) -> Shapes:
    items = column.combine_chunks()
    offsets: list[NDArray[np.int64]] = []
    while pa.types.is_list(items.type) or pa.types.is_large_list(items.type):
        starts = items.offsets.to_numpy().astype(np.int64)
        items = items.values[starts[0] : starts[-1]]
        offsets.insert(0, starts - starts[0])
    if pa.types.is_struct(items.type):
        axes = [field.name for field in items.type if field.name != "m"]
        xy = np.column_stack([items.field(axis).to_numpy(zero_copy_only=False) for axis in axes])
    else:
        every = items.values.to_numpy(zero_copy_only=False).reshape(-1, items.type.list_size)
        width = 2 if items.type.value_field.name == "xym" else 3
        xy = np.ascontiguousarray(every[items.offset : items.offset + len(items), :width])
    shapes: Shapes = shapely.from_ragged_array(shapely.GeometryType[encoding.upper()], xy, tuple(offsets) or None)
    return shapes


def to_shapes(column: pa.ChunkedArray, encoding: str, name: str, first_row: int = 0) -> Shapes:
    """None stands for NULL. Raises ValueError, with the row, for a value that is malformed."""
    if encoding in PLAIN_ENCODINGS:
        return from_plain(column, encoding, name, first_row)
    missing = column.is_null().to_numpy()
    shapes: Shapes
    with np.errstate(invalid="ignore"):
        if missing.all():
            shapes = np.full(len(column), None)
        elif encoding in ("wkb", "wkt"):
            read = shapely.from_wkb if encoding == "wkb" else shapely.from_wkt
            shapes = read(column.to_numpy(), on_invalid="fix")
        else:
            shapes = _boxes(column) if encoding == "box" else _native(column, encoding)
    shapes[missing] = None
    for row in np.flatnonzero(shapely.is_missing(shapes) & ~missing)[:1]:
        raise ValueError(f"Row {first_row + row} of {name} is malformed {encoding.upper()}.")
    return without_empty_members(shapes)


def as_if_stored(shapes: Shapes) -> Shapes:
    """What `to_shapes` would read from their WKB, which has no rings."""
    kinds = shapely.get_type_id(shapes)
    if (rings := kinds == RING).any():
        shapes = shapes.copy()
        shapes[rings] = shapely.from_wkb(shapely.to_wkb(shapes[rings]))
    return without_empty_members(shapes, kinds)


def _binary(values: NDArray[Any], sizes: NDArray[np.int64]) -> pa.Array:
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    return pa.Array.from_buffers(pa.large_binary(), len(sizes), [None, pa.py_buffer(offsets), pa.py_buffer(values)])


def _plain_wkb(shapes: Any) -> pa.Array:
    """Points, lines and polygons that are one run of x and y are each a header and that run."""
    counts = shapely.get_num_coordinates(shapes).astype(np.int64)
    # Byte order, then the type, and the counts of rings and vertices that the type has.
    codes = _WKB_CODES[shapely.get_type_id(shapes)]
    words = np.column_stack([codes, np.where(codes == 3, 1, counts), counts]).astype("<u4")
    headers = np.column_stack([np.ones(len(shapes), np.uint8), words.view(np.uint8)])
    sizes = 1 + 4 * codes
    header = _binary(headers[np.arange(13) < sizes[:, None]], sizes)
    vertices = _binary(shapely.get_coordinates(shapes), 16 * counts)
    return pc.binary_join_element_wise(header, vertices, pa.scalar(b"", pa.large_binary()))


def to_wkb(shapes: Any) -> pa.ChunkedArray:
    """Plain shapes are written all at once, which is several times faster than GEOS writes them."""
    plain = np.isin(shapely.get_type_id(shapes), (0, 1, 3)) & (shapely.get_coordinate_dimension(shapes) == 2)
    plain &= ~shapely.is_empty(shapes) & (shapely.get_num_interior_rings(shapes) == 0)
    if plain.all():
        return pa.chunked_array([_plain_wkb(shapes)])
    others = pa.array(shapely.to_wkb(shapes[~plain], flavor="iso"), pa.large_binary())
    places = np.where(plain, np.cumsum(plain), np.count_nonzero(plain) + np.cumsum(~plain)) - 1
    return pa.chunked_array([pa.concat_arrays([_plain_wkb(shapes[plain]), others]).take(places)])
