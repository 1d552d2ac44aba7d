"""A dataset whose plain columns are read as geometry. src/spec/conversions.ts says which."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from ..engines import Job, Query
from ..errors import WhereError
from ..geometry.geo_fields import Spatial, lacks_points, spatial
from .csv_conventions import WKT_START
from .dataset import Dataset

_SAMPLE_ROWS = 1000
#: How each form starts, as text. src/data/converted-source.ts has the same.
_STARTS = {
    "ewkt": WKT_START,
    "ewkb": r"(?i)(\\x)?(01[\da-f]{2}0\d00[\da-f]0|00[\da-f]0000\d[\da-f]{2})[\da-f]{8}",
    "geojson": r'(?s)\s*\{.*"(coordinates|geometries)"\s*:',
}
_POINTS = {
    "ewkt": r"(?i)^\s*(SRID=\d+;)?POINT",
    "ewkb": r"(?i)^(\\x)?(01(01|e9|d1|b9)|00[\da-f]{6}(01|e9|d1|b9))",
    "geojson": '"Point"',
}
_XY = pa.struct([("x", pa.float64()), ("y", pa.float64())])


class Conversion(NamedTuple):
    sources: Sequence[str]
    #: As the rows are stored. `to_shapes` reads it.
    stored: Spatial
    #: Whether each value has to be parsed, to become WKB.
    is_parsed: bool


def _sample(dataset: Dataset, name: str) -> list[Any]:
    from ..geometry.text_shapes import without_blanks

    if engine := dataset.engine:
        index = dataset.positions[name]
        sql = f"SELECT c{index} FROM source WHERE c{index} IS NOT NULL LIMIT {_SAMPLE_ROWS}"
        column = engine.run(Query(sql, [index]), Job()).column(0)
    else:
        column = dataset.column(name).drop_null()[:_SAMPLE_ROWS]
    values = without_blanks(column).drop_null().to_pylist()
    return [value[:9].hex() if isinstance(value, bytes) else value for value in values]


def _encoding(sample: list[Any], request: Mapping[str, Any]) -> str | None:
    """A guess must fit every value, and a column that was named must fit most."""
    from ..geometry.text_shapes import cell_number

    def fits(encoding: str) -> bool:
        if encoding == "h3":
            count = sum(cell_number(value) is not None for value in sample)
        else:
            count = sum(bool(re.match(_STARTS[encoding], str(value))) for value in sample)
        return 0 < count == len(sample) if request.get("isGuess") else 2 * count >= len(sample)

    offered = [*(_STARTS if "shapes" in request["accepts"] else ()), *({"h3"} & set(request["accepts"]))]
    if (found := next(filter(fits, offered), None)) or request.get("isGuess"):
        return found
    expected = "WKT, WKB or GeoJSON" if "shapes" in request["accepts"] else "H3 ids"
    raise WhereError(f"{request['from'][0]} does not hold {expected}.", "type")


def _srid(text: str) -> int:
    """Of EWKT, or of EWKB as hex. 0 if it states none."""
    if found := re.match(r"(?i)(?:\\x)?(?:(01)[\da-f]{6}[26ae]0|00[26ae]0[\da-f]{6})([\da-f]{8})", text):
        return int.from_bytes(bytes.fromhex(found[2]), "little" if found[1] else "big")
    return int(found[1]) if (found := re.match(r"(?i)\s*SRID=(\d+)", text)) else 0


def _in_system(form: Spatial, crs: str | None, name: str) -> Spatial:
    if crs is None:
        return form
    import pyproj

    from ..geometry.systems import describe_system, name_of

    try:
        system = pyproj.CRS(crs)
    except pyproj.exceptions.CRSError:
        raise WhereError(
            f'crs is a code such as "EPSG:27700", a PROJ string or WKT, not {crs[:80]!r}.', "type"
        ) from None
    if form.stated_crs and not system.equals(form.stated_crs, ignore_axis_order=True):
        raise WhereError(
            f"crs is for geometry that states no system, and {name} is in {name_of(form.stated_crs)}.", "type"
        )
    given = spatial(form.encoding, system.to_json_dict())
    if given.crs and not describe_system(given.crs):
        raise WhereError(f"{system.name} is not a system of positions on a map.", "type")
    return form if form.stated_crs else replace(form, crs=given.crs, is_lon_lat=given.is_lon_lat)


def _plan(dataset: Dataset, request: Mapping[str, Any]) -> tuple[str, Conversion] | None:
    """The column that is made, and how. None for a guess that the values do not bear out."""
    sources, crs = request["from"], request.get("crs")
    name, is_parsed = sources[0], False
    if len(sources) == 2:
        form = spatial("point")
    elif name in dataset.spatial:
        form = dataset.spatial[name]
    elif encoding := _encoding(sample := _sample(dataset, name), request):
        srids = sorted({_srid(value) for value in sample if encoding.startswith("ewk")} - {0})
        if len(srids) > 1:
            raise WhereError(f"{name} mixes the SRIDs {srids[0]} and {srids[1]}.", "type")
        own = srids[0] if srids else "OGC:CRS84" if encoding in ("h3", "geojson") and not crs else None
        form, is_parsed = replace(spatial(encoding, own), has_no_points=encoding == "h3" or None), True
    else:
        return None
    form = replace(
        _in_system(form, crs, name),
        is_primary=form.is_primary or (name not in dataset.spatial and not request.get("isGuess")),
    )
    if len(sources) == 2 or form.encoding == "h3":
        name, form = request["added"], replace(form, made_from=(*sources, *filter(None, [crs])))
    return name, Conversion(sources, form, is_parsed)


def _points(x: pa.ChunkedArray, y: pa.ChunkedArray) -> pa.ChunkedArray:
    xs, ys = (axis.cast(pa.float64(), safe=False).combine_chunks() for axis in (x, y))
    is_placed = pc.and_(pc.is_finite(xs), pc.is_finite(ys)).fill_null(False)
    return pa.chunked_array([pa.StructArray.from_arrays([xs, ys], fields=list(_XY), mask=pc.invert(is_placed))])


class ConvertedDataset(Dataset):
    """The user's own frame is untouched, so `filtered` and `data` have neither the new types nor an added column."""

    def __init__(self, plain: Dataset, requests: Sequence[Any], conversions: Mapping[str, Conversion]) -> None:
        vars(self).update(vars(plain))
        self._plain, self.requests, self.conversions = plain, requests, conversions
        self.id, self.spatial, self.positions = uuid4().hex, dict(plain.spatial), dict(plain.positions)
        self._made: dict[str, pa.ChunkedArray] = {}
        self._shapes, self._in_degrees, self.aggregates = {}, {}, {}
        fields = dict(zip(plain.schema.names, plain.schema, strict=True))
        for name, (sources, stored, is_parsed) in conversions.items():
            form = replace(stored, encoding="wkb") if is_parsed else stored
            if form.has_no_points is None and is_parsed and not plain.engine:
                form = replace(form, has_no_points=self._lacks_points(plain.column(sources[0]), stored.encoding))
            self.spatial[name] = form
            self.positions.setdefault(name, len(self.positions))
            self.derived = name if form.made_from else self.derived
            kind = pa.large_binary() if is_parsed else self.stored_type(name)
            fields[name] = pa.field(name, kind, metadata=self._spatial_metadata(form))
        self._describe(list(fields.values()))

    @staticmethod
    def _lacks_points(column: pa.ChunkedArray, encoding: str) -> bool:
        from ..geometry.text_shapes import without_blanks

        column = without_blanks(column)
        if not pa.types.is_string(column.type) and not pa.types.is_large_string(column.type):
            return lacks_points(column, "wkb")
        return pc.any(pc.match_substring_regex(column, _POINTS[encoding])).as_py() is False

    @property
    def plain(self) -> Dataset:
        return self._plain

    def stored_type(self, name: str) -> pa.DataType:
        sources = self.conversions[name].sources if name in self.conversions else [name]
        return _XY if len(sources) == 2 else self._plain.stored_type(sources[0])

    def converted(self, name: str, stored: pa.ChunkedArray, first_row: int = 0) -> pa.ChunkedArray:
        from ..geometry.shapes import to_shapes, to_wkb

        if name not in self.conversions or not (how := self.conversions[name]).is_parsed:
            return stored
        return to_wkb(to_shapes(stored, how.stored.encoding, how.sources[0], first_row))

    def column(self, name: str, start: int = 0) -> pa.ChunkedArray:
        if name not in self.conversions:
            return self._plain.column(name, start)
        known = self._made.get(name, pa.chunked_array([], self.schema.field(name).type))
        if len(known) < self.num_rows:
            stored = [self._plain.column(source, len(known)) for source in self.conversions[name].sources]
            added = _points(*stored) if len(stored) == 2 else self.converted(name, stored[0], len(known))
            known = pa.chunked_array(known.chunks + added.chunks, known.type)
            self._made = self._made | {name: known}
        return known[start:]

    def _read_shapes(self, name: str, start: int) -> Any:
        """Straight from the text, and not by way of its WKB."""
        from ..geometry.shapes import as_if_stored, to_shapes

        if name not in self.conversions or not (how := self.conversions[name]).is_parsed:
            return super()._read_shapes(name, start)
        [source] = how.sources
        return as_if_stored(to_shapes(self._plain.column(source, start), how.stored.encoding, source, start))

    def confirmed(self, names: Collection[str] | None = None) -> Dataset:
        plain = self._plain.confirmed(names)
        return self if plain is self._plain else plain

    def within(self, budget: int) -> Dataset:
        plain = self._plain.within(budget)
        return self._on(plain) if plain.id == self._plain.id else plain

    def append(self, rows: Any) -> Dataset:
        grown = self._on(self._plain.append(rows))
        for name in self.conversions:
            # So that a malformed value is refused now, while nothing has changed.
            grown.column(name, self.num_rows)
        return grown

    def _on(self, plain: Dataset) -> "ConvertedDataset":
        """The same conversions of a later form of the same table."""
        later = ConvertedDataset(plain, self.requests, self.conversions)
        later._made, later._shapes, later._in_degrees = self._made, self._shapes, self._in_degrees
        if later.schema.equals(self.schema, check_metadata=True):
            later.id = self.id
        return later


def with_conversions(dataset: Dataset, requests: Sequence[Any]) -> Dataset:
    """`requests` are each a `Conversion` of src/spec/conversions.ts. Raises WhereError for one that cannot be made."""
    if requests == dataset.requests:
        return dataset
    plain, conversions = dataset.plain, dict[str, Conversion]()
    for request in requests:
        is_spare = request.get("isGuess") and request["accepts"] == ["h3"] and conversions
        if planned := None if is_spare else _plan(plain, request):
            conversions[planned[0]] = planned[1]
    if conversions:
        return ConvertedDataset(plain, requests, conversions)
    # The values need not be looked at again.
    plain.requests = requests
    return plain
