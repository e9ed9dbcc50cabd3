import re
import subprocess
import sys
import types
from pathlib import Path

import pytest
from batch.support import contents, load, put, put_refused
from click.testing import CliRunner

from reportgen.batch import log
from reportgen.batch.executor import TIME_LIMIT
from reportgen.cli import app

HEAVY = {"numpy", "polars", "pandas", "weasyprint", "openpyxl", "flask", "rich", "distributed"}
# Runs the command, and then lists the packages that its own process has loaded.
WATCHED = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from reportgen.cli import main; main()"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def watched(*arguments):
    done = subprocess.run([sys.executable, "-c", WATCHED, *arguments], capture_output=True, text=True)
    *lines, modules = done.stdout.splitlines()
    return done.returncode, lines, done.stderr, set(modules.split())


def test_a_newcomers_first_commands():
    assert call("new", "first.xlsx").exit_code == 0
    checked = call("check", ".")
    assert (checked.exit_code, "Costs!" in checked.stdout, list(contents(Path()))) == (0, True, ["first.xlsx"])
    status, lines, errors, modules = watched("run", ".")
    assert (status, errors, modules & HEAVY) == (0, "", set())
    assert lines[0].startswith(f"ok: first.xlsx: {load(Path('reports/first/manifest.json'))['headline']}")
    files = {"input/first.xlsx", "manifest.json", "report.html", "results.json", "results.xlsx"}
    files |= {"report.pdf", "report.docx"}
    assert set(contents(Path("reports/first"))) == files

    status, lines, _, modules = watched("run", ".")
    assert (status, lines[0].split()[0], modules & {*HEAVY, "jinja2"}) == (0, "unchanged:", set())
    assert call("verify", "reports").exit_code == 0
    Path("reports/first/report.pdf").write_bytes(b"")
    verified = call("verify", "reports")
    assert (verified.exit_code, "report.pdf has been changed" in verified.stdout) == (1, True)


def test_help_loads_no_heavy_library():
    status, lines, _, modules = watched("run", "--help")
    assert (status, modules & {*HEAVY, "jinja2", "pebble"}) == (0, set())
    assert f"default: {TIME_LIMIT:g};" in " ".join(" ".join(lines).split())


def test_a_refusal_gives_status_1_and_its_reasons_on_standard_error(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    put(Path("in/good.xlsx"))
    put_refused(Path("in/bad.xlsx"))
    result = call("run", "in", "--out", "out", "--only", "HTML", "--period", "last-month", "--jobs", 1)
    assert result.exit_code == 1
    assert re.search(r"^error: bad.xlsx: .*B3", result.stderr, re.MULTILINE)
    assert result.stdout.splitlines()[-1].startswith("1 ok, 1 refused.")
    assert set(contents(Path("out/2026-12/good"))) == {
        "input/good.xlsx",
        "manifest.json",
        "report.html",
        "results.json",
    }
    assert call("check", "in").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run missing.xlsx", "missing.xlsx"),
        ("run a.xlsx --only pptx", "json, html, pdf, docx, xlsx"),
        ("run a.xlsx --period January", "2027-01"),
        ("run a.xlsx --jobs 0", "--jobs"),
        ("run a.xlsx --out a.xlsx", "--out"),
        ("run a.xlsx --config bad.toml", "Did you mean title?"),
        ("serve --config bad.toml", "Did you mean title?"),
        ("new a.csv", ".xlsx"),
        ("verify missing", "missing"),
    ],
)
def test_a_wrong_call_gives_status_2_and_writes_nothing(arguments, said):
    put(Path("a.xlsx"))
    Path("bad.toml").write_text("ttle = 1")
    result = call(*arguments.split())
    assert (result.exit_code, said in result.stderr) == (2, True)
    assert sorted(path.name for path in Path().iterdir()) == ["a.xlsx", "bad.toml"]


@pytest.mark.parametrize("command", ["run", "check", "verify"])
def test_an_empty_folder_gives_status_1(command):
    result = call(command, ".")
    assert (result.exit_code, "There is no" in result.stderr) == (1, True)


def test_a_closed_log_does_not_stop_the_run():
    for name in "ab":
        put(Path(f"{name}.xlsx"))
    command = [sys.executable, "-m", "reportgen", "run", ".", "--only", "json", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert (run.returncode, len(load(Path("reports/index.json"))["reports"])) == (0, 2)


def test_an_address_that_is_no_schedulers_is_named():
    result = call("run", put(Path("a.xlsx")), "--scheduler", "nonsense://")
    assert (result.exit_code, "nonsense" in result.stderr, Path("reports").exists()) == (1, True, False)


def test_new_never_overwrites():
    Path("mine.xlsx").write_bytes(b"mine")
    assert (call("new", "mine.xlsx").exit_code, Path("mine.xlsx").read_bytes()) == (1, b"mine")


def test_a_wrong_clock_is_named(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "yesterday")
    result = call("run", ".")
    assert (result.exit_code, "SOURCE_DATE_EPOCH" in result.stderr) == (2, True)


def test_serve_hands_its_options_to_the_page(monkeypatch):
    calls = []
    monkeypatch.setitem(sys.modules, "reportgen.web.server", types.SimpleNamespace(serve=lambda *a: calls.append(a)))
    call("serve", "--port", 9000, "--out", "kept", "--no-browser")
    assert calls == [(9000, Path("kept"), None, False)]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_workbooks_text_cannot_steer_the_terminal_or_forge_a_line(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    log.say("ok", "[bold]a[/nothing]\x1b[2J\nok: b")
    assert capsys.readouterr().out.endswith(" [bold]a[/nothing] [2J ok: b\n")


def test_the_manual_names_every_command_and_option():
    manual = (Path(__file__).parents[1] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in app.commands.items():
        section = manual.split(f"## reportgen {name}\n")[1].split("\n## ")[0]
        flags = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        assert flags == set(re.findall(r"^\| `(--[a-z-]+)", section, re.MULTILINE))
