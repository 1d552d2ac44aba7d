import re
import shlex
import struct
import subprocess
import sys
import webbrowser
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import wheredeck as wd
from wheredeck.command import flags, main, progress_bar
from wheredeck.options import Options
from wheredeck.progress import report


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, towns):
    """Gives the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    pq.write_table(towns, "towns.parquet")
    Path("shops.csv").write_text("lon,lat,sales,opened\n1,2,30,01/02/2024\n3,4,500,03/04/2024\n")
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def test_count_prints_only_the_number(run):
    assert run("towns.parquet --where 'people > 1e4' --count") == (0, "2\n", "")
    assert run("--count --budget 1 --where '-people < $n' --param n=-10000 'town*.parquet'") == (0, "2\n", "")
    assert run("""towns.parquet --where 'name IN $some' --param 'some=["Ayr"]' --count""") == (0, "1\n", "")
    assert run("towns.parquet --where 'name = $one' --param one=Bex --slice 2:4 --count") == (0, "0\n", "")
    assert "people" in run("towns.parquet --where 'people > 1' --explain")[1]


def test_a_flag_is_for_the_files_before_it(run):
    assert run("towns.parquet --where 'people < 600' shops.csv --dayfirst --count") == (0, "1\n2\n", "")
    assert run("--where 'lon > 2' towns.parquet shops.csv --count")[0] == 1
    assert run("--where 'lon > 2' towns.parquet --count shops.csv --no-dayfirst") == (0, "2\n1\n", "")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("towns.parquet --where 'peple > 1'", 2, "Did you mean people?\n  peple > 1\n  ^^^^^\n"),
        ("towns.parquet --colour name", 2, "Did you mean --color?"),
        ("towns.parquet --height tall", 2, "--height: 'tall' is not a number"),
        ("towns.parquet --param min", 2, "name=value"),
        ("towns.parquet --where", 2, "expected one argument"),
        ("towns.parquet -o a.docx", 2, "must end in one of .html"),
        ("towns.parquet -o towns.parquet", 2, "also being read"),
        ("towns.parquet -o none/a.csv", 2, "no such folder"),
        ("towns.parquet towns.parquet -o a.csv", 2, "one layer"),
        ("towns.parquet --count --width 5", 2, "--width has no effect"),
        ("towns.parquet --budget 2", 1, "budget of 2. Give a narrower --where"),
        ("towns.parquet --budget 2 -o a.html", 1, "or raise --budget."),
        ("shops.csv", 1, "Say which: --dayfirst true or --dayfirst false.\n"),
        ("absent.csv", 1, "No such file or directory: absent.csv"),
        ("", 2, "Name a file"),
    ],
)
def test_a_mistake_gets_one_message(run, line, status, message):
    given, output, errors = run(line)
    assert (given, output, errors.count("wheredeck: ")) == (status, "", 1)
    assert message in errors
    assert not [*Path().glob("a.*"), *Path().glob("wheredeck-page-*")]


def test_files_and_pages(run, monkeypatch):
    assert run("towns.parquet --where 'people > 1e4' --budget 2 -o a.gpkg -o a.html --columns name") == (0, "", "")
    assert wd.read("a.gpkg").drop_columns("geometry").to_pydict() == {"name": ["Ayr", "Cham"]}
    assert "only the 2 rows that matched" in Path("a.html").read_text("utf-8")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: not opened.append(address))
    status, output, errors = run("towns.parquet --where 'people > 1e4'")
    assert (status, errors, opened) == (0, "", [Path(output.strip()).as_uri()])
    assert "all 5 rows, and these columns: name, people, lon, lat." in Path(output.strip()).read_text("utf-8")


@pytest.mark.integration
def test_a_picture(run):
    pytest.importorskip("playwright", reason="It comes with wheredeck[png].")
    flags = "--color people --scheme quantiles --k 2 --cmap red,blue --camera lon=2,lat=48,zoom=2 --no-legend"
    assert run(f"towns.parquet {flags} -o a.png --width 320 --height 200") == (0, "", "")
    assert struct.unpack_from(">II", Path("a.png").read_bytes(), 16) == (320, 200)


def test_every_option_is_a_flag_with_help():
    text = flags.make_parser().format_help()
    names = {name.replace("-", "_") for name in re.findall(r"^  --([\w-]+) \S+\s+[^-\s]", text, re.MULTILINE)}
    assert names >= Options.__annotations__.keys() - {"params"} | {"where", "param", "layer"}


def test_values_take_their_options_types():
    line = "a --size 3 --color 3 --tooltip a,b --basemap --slice 1,5 --na-values 007 --header false"
    line += " b --size n --no-tooltip --skip-lines 2,5-7"
    [first, second], shared, _ = flags.parse(shlex.split(line))
    assert first == (
        "a",
        {"header": False, "na_values": ["007"]},
        {"size": 3, "color": "3", "tooltip": ["a", "b"], "slice": [1, 5]},
    )
    assert second.reading == {"skip_lines": {2, 5, 6, 7}}
    assert (second.options, shared) == ({"size": "n", "tooltip": False}, {"basemap": True, "params": {}})


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_a_terminal_shows_progress(monkeypatch):
    import pty
    import termios

    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, 80))
    monkeypatch.setattr(progress_bar, "_QUIET_SECONDS", 0)
    with open(writer, "w") as terminal, open(reader, "rb", 0) as screen, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        with progress_bar.showing("Starting"):
            report("Writing a.csv", 1, 2)
            assert any(b"Writing a.csv  50% |" in screen.read(4096) for _ in range(50))


def test_as_a_process(run):
    command = [sys.executable, "-m", "wheredeck", "towns.parquet", "--where", "name <> 'é'", "--count"]
    done = subprocess.run(command, capture_output=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"4\n", b"")
