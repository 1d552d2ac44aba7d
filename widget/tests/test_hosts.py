import json
import sys
from base64 import b64encode
from types import SimpleNamespace

import pytest

import wheredeck as wd
from wheredeck import bundles


@pytest.fixture(autouse=True)
def no_host(monkeypatch):
    for name in ("VSCODE_PID", "WHEREDECK_HOST"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("name", "module", "expected"),
    [
        ("google.colab", SimpleNamespace(), "anywidget"),
        ("__main__", SimpleNamespace(__vsc_ipynb_file__="a.ipynb"), "anywidget"),
        ("marimo", SimpleNamespace(running_in_notebook=lambda: True), "anywidget"),
        ("marimo", SimpleNamespace(running_in_notebook=lambda: False), "wheredeck"),
    ],
)
def test_the_host_chooses_the_widget(monkeypatch, towns, name, module, expected):
    monkeypatch.setitem(sys.modules, name, module)
    m = wd.explore(towns, "people > 10000")
    assert (m.get_state()["_model_module"], m.count) == (expected, 2)
    monkeypatch.setenv("WHEREDECK_HOST", "jupyter")
    assert wd.explore(towns).get_state()["_model_module"] == "wheredeck"


def test_the_shell_is_thin_and_its_code_comes_in_bounded_messages(monkeypatch, show, towns):
    monkeypatch.setenv("WHEREDECK_HOST", "anywidget")
    m, browser = show(towns)
    assert len(m.get_state()["_esm"]) < 5000
    for name, code in bundles.modules().items():
        [(data, [payload])] = browser.send(type="code", name=name)
        assert payload == code
        assert len(json.dumps(data)) + len(b64encode(payload)) < 1 << 20
    [(data, _)] = browser.send(type="code", name="missing.js")
    assert data["content"]["type"] == "refused"


def test_tooltip_travels_under_another_key(show, towns):
    m, browser = show(towns, tooltip=["name"], basemap={"version": 8, "sources": {}, "layers": []}, mark="density")
    state = m.get_state()
    assert (state["_tooltip"], state["basemap"]["version"], "tooltip" in state) == (["name"], 8, False)
    browser.edit(_tooltip=False)
    assert m.tooltip is False
    with pytest.raises(wd.WhereError, match="nme"):
        m.tooltip = "nme"


def test_an_output_holds_the_clause_as_text(towns):
    bundle = wd.explore(towns, "name <> '<b>'")._repr_mimebundle_()
    assert "name &lt;&gt; &#x27;&lt;b&gt;&#x27;" in bundle["text/html"]
