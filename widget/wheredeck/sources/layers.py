"""Picks one of the tables in a file that may hold several."""

import json
from collections.abc import Sequence

Layer = str | int | None


def choose_layer(names: Sequence[str], layer: Layer, noun: str = "layer", likely: Sequence[str] = ()) -> str:
    """`layer` is a name or a position. Without it there must be just one, or just one that is `likely`."""
    offered = likely if layer is None and likely else names
    if layer is None and len(offered) == 1:
        return offered[0]
    if isinstance(layer, str) and layer in names:
        return layer
    if isinstance(layer, int) and 0 <= layer < len(names):
        return names[layer]
    if not names:
        raise ValueError(f"it has no {noun}")
    quoted = [json.dumps(name, ensure_ascii=False) for name in offered]
    fault = f"it has {len(offered)} {noun}s" if layer is None else f"it has no {noun} {layer!r}, only"
    raise ValueError(f"{fault}: {', '.join(quoted)}. Choose one: wheredeck.read(path, layer={quoted[0]})")
