import gc
import json
import sys
import weakref
from base64 import b64encode
from types import SimpleNamespace

import ipywidgets
import pytest

import wheredeck as wd
from wheredeck import bundles
from wheredeck.jupyter.hosts import VERSION
from wheredeck.jupyter.internals import hold_weakly, open_widgets, validated


@pytest.fixture(autouse=True)
def no_host(monkeypatch):
    for name in ("VSCODE_PID", "WHEREDECK_HOST"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def kernel(monkeypatch):
    """A kernel that runs a cell for a page which has the extension."""
    request = {"header": {"session": "page"}}
    shell = SimpleNamespace(get_parent=lambda: request, meta={"wheredeck": {"page": VERSION}})
    monkeypatch.setattr("wheredeck.jupyter.hosts.get_ipython", lambda: shell)
    return shell


def module_of(explorer):
    state = explorer.get_state()
    assert state["_model_module"] == state["_view_module"]
    return state["_model_module"]


def test_the_extension_is_used_only_for_a_page_that_has_this_version(monkeypatch, kernel, towns):
    # No npm package can have this name.
    assert module_of(wd.explore(towns)) == "_wheredeck"
    for greetings in [{}, {"wheredeck": {"another page": VERSION}}, {"wheredeck": {"page": "0.0.1"}}]:
        kernel.meta = greetings
        assert module_of(wd.explore(towns)) == "anywidget"
    monkeypatch.setenv("WHEREDECK_HOST", "jupyter")
    assert module_of(wd.explore(towns)) == "_wheredeck"


def test_an_unknown_host_gets_the_shell(towns):
    m = wd.explore(towns, "people > 10000")
    assert (module_of(m), m.count) == ("anywidget", 2)


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("google.colab", SimpleNamespace()),
        ("__main__", SimpleNamespace(__vsc_ipynb_file__="a.ipynb")),
    ],
)
def test_a_kernel_that_another_host_shares_uses_the_shell(monkeypatch, kernel, towns, name, module):
    monkeypatch.setitem(sys.modules, name, module)
    assert module_of(wd.explore(towns)) == "anywidget"


@pytest.mark.parametrize("host", ["jupyter", "anywidget"])
def test_an_explorer_lasts_while_it_is_named_or_shown(monkeypatch, towns, host):
    monkeypatch.setenv("WHEREDECK_HOST", host)
    dropped, shown = wd.explore(towns), wd.explore([wd.layer(towns), wd.layer(towns)])
    shown._repr_mimebundle_()
    ids = [dropped.model_id, *(layer.model_id for layer in shown.layers)]
    dropped, shown = weakref.ref(dropped), weakref.ref(shown)
    gc.collect()
    assert (dropped(), [each in open_widgets() for each in ids]) == (None, [False, True, True])
    shown().close()
    gc.collect()
    assert shown() is None


def test_the_private_names_in_use_can_go(monkeypatch, towns):
    slider = ipywidgets.IntSlider(max=5)
    assert (slider.model_id in open_widgets(), validated(slider, 9)) == (True, 5)
    bare = SimpleNamespace(comm=object(), traits=lambda: {"value": object()})
    monkeypatch.setattr("wheredeck.jupyter.internals.ipywidgets", SimpleNamespace(Widget=object, widgets=None))
    assert (open_widgets(), hold_weakly(bare), validated(bare, 9)) == ({}, None, 9)
    assert wd.explore(towns)._repr_mimebundle_()["application/vnd.jupyter.widget-view+json"]["model_id"]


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
