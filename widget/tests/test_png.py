"""`to_png` with a headless browser, and with only an open page."""

import io
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wheredeck as wd


def pixels_of(png):
    with pytest.importorskip("PIL.Image").open(io.BytesIO(png)) as image:
        return np.asarray(image.convert("RGB"), int)


@pytest.mark.integration
def test_a_table_in_an_engine_is_drawn_in_its_classes_over_its_context(tmp_path):
    pytest.importorskip("playwright")
    n = np.arange(40_000)
    pq.write_table(pa.table({"lon": n % 200 / 10, "lat": n // 200 / 20, "n": n}), tmp_path / "grid.parquet")
    style = {"color": "n", "k": 2, "cmap": ["red", "blue"], "opacity": 1, "context": True, "basemap": "none"}
    m = wd.explore(tmp_path / "grid.parquet", "lon < 1", budget=5000, **style)
    pixels = pixels_of(m.to_png(width=4096, height=700, scale=1))
    assert pixels.shape == (700, 4096, 3)
    red, blue = (np.argwhere((pixels[:650] == color).all(axis=2)).mean(axis=0) for color in [(255, 0, 0), (0, 0, 255)])
    assert red[0] > blue[0] + 200
    grey = np.argwhere((pixels[50:600].max(axis=2) < 240) & (np.ptp(pixels[50:600], axis=2) < 20))
    assert len(grey) > 100_000
    assert grey[:, 1].mean() > red[1] + 300
    with pytest.raises(ValueError, match="4,096"):
        m.to_png(tmp_path / "map.png", width=5000)
    assert not (tmp_path / "map.png").exists()


def test_with_no_headless_browser_the_open_page_draws_it(show, towns, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "playwright.sync_api", None)
    monkeypatch.setattr("wheredeck.jupyter.page_picture._BEGIN_SECONDS", 0)
    m, browser = show(towns)
    with pytest.raises(RuntimeError, match="pip install playwright"):
        m.to_png(tmp_path / "map.png")
    browser.send(type="report")
    m.to_png(tmp_path / "map.png", width=800)
    request = browser.heard[-1][0]["content"]
    assert request["options"] == {"width": 800, "theme": "light"}
    assert "once the kernel is idle" in capsys.readouterr().err
    for piece in [b"PN", b"G"]:
        assert not (tmp_path / "map.png").exists()
        browser.send([piece], type="picture", id=request["id"], size=3)
    assert (tmp_path / "map.png").read_bytes() == b"PNG"
