"""A schema whose metadata has values of rows is not widget state, which hosts save. It is pulled like a parameter."""

import json
from base64 import b64encode
from typing import Any

import pyarrow as pa

from ..sources.annotations import without_values
from ..sources.dataset import Dataset


def saved_manifest(manifest: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
    """The manifest as widget state. The table's id stands for the whole schema, if any of that is left out."""
    if dataset.variable:
        manifest = manifest | {"variable": dataset.variable}
    bare = pa.schema(map(without_values, dataset.schema))
    if bare.equals(dataset.schema, check_metadata=True):
        return manifest
    return manifest | {"schema": bare.serialize().to_pybytes(), "wholeSchema": {"held": dataset.id}}


def held_schema(dataset: Dataset) -> bytes:
    return json.dumps({"base64": b64encode(dataset.schema.serialize()).decode()}).encode()
