"""The kernel's end of a page's edits."""

import json
from types import SimpleNamespace

import pytest
from IPython.core.events import EventManager, available_events

import wheredeck as wd
from wheredeck.jupyter.internals import open_widgets


def edit(browser, state, serials, **others):
    """Gives the states that came in answer."""
    return [data["state"] for data, _ in browser.send(type="edit", state=state, serials=serials, **others)]


@pytest.fixture
def before_running(monkeypatch):
    """Does what IPython does before it runs a cell, or a message to the comm with the given id."""
    request = {}
    shell = SimpleNamespace(get_parent=lambda: request)
    shell.events = EventManager(shell, available_events)
    monkeypatch.setattr("wheredeck.wire.edits.get_ipython", lambda: shell)

    def trigger(comm_id=None):
        request["content"] = {"comm_id": comm_id}
        shell.events.trigger("pre_execute")

    return trigger


def test_an_edit_is_confirmed_with_the_state_that_it_led_to(show, towns):
    m, browser = show(towns)
    assert edit(browser, {"where": "people > 10000"}, {"where": 3}) == [{"where": m.where, "_confirmed": {"a": 3}}]
    assert edit(browser, {"where": "nothing"}, {"where": 4}) == [{"where": "people > 10000", "_confirmed": {"a": 4}}]
    assert m.count == 2


def test_an_edit_that_comes_again_does_not_undo_a_cell(show, towns):
    m, browser = show(towns)
    edit(browser, {"where": "people > 1"}, {"where": 1})
    m.where = "people > 2"
    [state] = edit(browser, {"where": "people > 1", "size": 3}, {"where": 1, "size": 2})
    assert state == {"where": "people > 2", "size": 3, "_confirmed": {"a": 2}}
    edit(browser, {"where": "people > 3"}, {"where": 1}, client="b")
    assert m.where == "people > 3"


def test_a_backlog_costs_one_update_before_the_next_cell(show, towns, before_running):
    m, browser = show(towns)
    heard = []
    m.observe(lambda change: heard.append(change.new), "where")
    for serial in range(1, 50):
        before_running(m.model_id)
        assert edit(browser, {"where": f"people > {serial}"}, {"where": serial}, ahead=True) == []
    before_running()
    assert (m.where, heard, len(browser.heard)) == ("people > 49", ["people > 49"], 1)


def test_edits_sent_ahead_keep_their_order_among_layers_and_pages(show, towns, before_running):
    m, browser = show([wd.layer(towns), wd.layer(towns)])
    over = type(browser)(m.layers[1])
    edit(browser, {"params": {"n": 10_000}}, {"params": 1}, ahead=True)
    edit(over, {"where": "people > $n"}, {"where": 2}, ahead=True)
    edit(over, {"size": 5}, {"size": 1}, ahead=True, client="b")
    before_running()
    assert (m.layers[1].count, m.layers[1].size) == (2, 5)


def test_with_no_ipython_an_edit_sent_ahead_is_taken_at_once(show, towns):
    m, browser = show(towns)
    edit(browser, {"where": "people > 10000"}, {"where": 1}, ahead=True)
    assert m.count == 2


def test_a_long_edit_comes_in_pieces(show, towns):
    m, browser = show(towns)
    text = json.dumps({"where": "people > 10000"}).encode()
    header = {"type": "edit", "size": len(text), "serials": {"where": 1}}
    assert browser.send([text[9:]], at=9, **header) == []
    browser.send([text[:9]], at=0, **header)
    browser.send([text[9:]], at=9, **header)
    assert (m.count, m.get_state()["_confirmed"]) == (2, {"a": 1})


def test_an_edit_that_is_too_long_is_refused(show, towns):
    _, browser = show(towns, where="people > 1")
    [(data, _)] = browser.send([b'{"where'], type="edit", at=0, size=5 << 20, serials={"where": 1})
    assert data["state"] == {"where": "people > 1", "_confirmed": {"a": 1}}


def test_an_edit_to_the_mailbox_is_answered_by_the_explorer(show, towns):
    m, browser = show(towns)
    mailbox = open_widgets()[m.get_state()["_mailbox_id"]]
    other = type(browser)(mailbox)
    assert edit(other, {"where": "people > 10000"}, {"where": 1}) == []
    assert browser.heard[0][0]["state"] == {"where": "people > 10000", "_confirmed": {"a": 1}}
    m.close()
    assert mailbox.comm is None
