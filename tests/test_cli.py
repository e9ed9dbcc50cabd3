import os
import re
import shlex
import subprocess
import sys
import tomllib
import types
from pathlib import Path

import pytest
from batch.support import (
    analysis,
    contents,
    index,
    load,
    month_of_cases,
    put,
    put_costs,
    put_csv,
    put_refused,
    threshold,
)
from click.testing import CliRunner

from reportgen.batch import log
from reportgen.batch.executor import TIME_LIMIT
from reportgen.batch.options import parse_assignments
from reportgen.cli import _with_files_for_wildcards, app
from reportgen.render.reading_text import set_flags

HEAVY = {"numpy", "polars", "pandas", "weasyprint", "openpyxl", "flask", "rich", "distributed"}
# Runs the command, and then lists the packages that its own process has loaded.
WATCHED = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from reportgen.cli import main; main()"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def call(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)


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
        ("run a.xlsx --set capacty=3", "Did you mean capacity?"),
        ("check a.xlsx --set capacity", "KEY=VALUE"),
        ("plan a.xlsx --set templates=x", "--config"),
        ("run a.xlsx --set actions={A=[1,2]", "brackets"),
        ("withdraw . --refile May", "--refile"),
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


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("fp_cost=10", "fp_cost", 10),
        ("FP cost = -0.5", "fp_cost", -0.5),
        ("fp_cost=1.000", "fp_cost", "1.000"),
        ("fp_cost=12,5", "fp_cost", "12,5"),
        ("fn_cost==-Margin*0.3", "fn_cost", "=-Margin*0.3"),
        ("fn_cost=='My inputs'!$B$7", "fn_cost", "='My inputs'!$B$7"),
        ("'fn_cost==[@EAD]*[@LGD]'", "fn_cost", "=[@EAD]*[@LGD]"),
        ("capacity=10%", "capacity", "10%"),
        ("capacity=", "capacity", None),
        ("title=2027", "title", "2027"),
        ('title="Q1 [draft] #2"', "title", "Q1 [draft] #2"),
        (r"costs_file=C:\new\finance.xlsx", "costs_file", r"C:\new\finance.xlsx"),
        ("outcomes_file={period}.csv", "outcomes_file", "{period}.csv"),
        ("event_value=01", "event_value", "01"),
        ("show_ids=true", "show_ids", True),
        ('group_columns=["Region", "Age, banded"]', "group_columns", ["Region", "Age, banded"]),
        ("group_columns=[Region,Age band]", "group_columns", ["Region", "Age band"]),
        ('actions={Pay = ["=[@Sum]", 0], Ask = [8, 8]}', "actions", {"Pay": ["=[@Sum]", 0], "Ask": [8, 8]}),
        ("actions={Let go=[=MAX([@A],5),0],Ask=[8,8]}", "actions", {"Let go": ["=MAX([@A],5)", 0], "Ask": [8, 8]}),
    ],
)  # fmt: skip
def test_settings_as_any_shell_hands_them_on(typed, key, value):
    assert parse_assignments([typed]) == {key: value}


@pytest.mark.parametrize("is_windows", [False, True])
def test_the_flags_that_are_offered_give_their_settings(monkeypatch, is_windows):
    monkeypatch.setattr("reportgen.render.reading_text._IS_WINDOWS", is_windows)
    settings = {
        "fn_cost": ["='My inputs'!B7", 3],
        "actions": {"Let go": ["=[@A]", 0]},
        "show_ids": True,
        "event": "a b",
    }
    assert parse_assignments(shlex.split(set_flags(settings))[1::2]) == settings


def test_on_windows_wildcards_are_expanded_in_paths_alone(monkeypatch):
    put(Path("a.xlsx"))
    monkeypatch.setenv("B", "no cell")
    assert _with_files_for_wildcards(["run", "*.xlsx", "fn_cost==$B$7*2"]) == ["run", "a.xlsx", "fn_cost==$B$7*2"]


def test_a_file_of_cases_runs_on_costs_that_are_set():
    put_csv(Path("scores.csv"), month_of_cases(1))
    assert call("run", ".", "--only", "json", "--set", "fp_cost=10", "--set", "fn_cost==10*5").exit_code == 0
    assert threshold(Path("reports/scores")) == "1/6"
    assert (call("check", "scores.csv").exit_code, call("check", "scores.csv", "--out", "reports").exit_code) == (1, 0)


def test_the_printed_plan_gives_the_same_figures_wherever_it_is_saved():
    put_csv(Path("in/scores.csv"), [("Nr", "Probabilité"), *month_of_cases(1)[1:]])
    put_costs(Path("in/finance.xlsx"))
    Path("in/reportgen.toml").write_text('costs_file = "finance.xlsx"')
    printed = call("plan", "in/scores.csv", "--set", "capacity=9")
    assert (printed.exit_code, tomllib.loads(printed.stdout)["infer"]) == (0, False)
    Path("in/reportgen.toml").unlink()
    Path("plan.toml").write_text(printed.stdout, encoding="utf-16")
    assert call("run", "in/scores.csv", "--only", "json", "--config", "plan.toml").exit_code == 0
    assert (analysis(Path("reports/scores"))["positive"], analysis(Path("reports/scores"))["costs"]["fp"]) == (9, 40)


@pytest.fixture
def doubtful():
    return put(Path("churn_2027-01.xlsx"), cases=[("Case ID", "Score (higher = safer)"), *month_of_cases(1)[1:]])


def test_questions_come_with_numbered_options_and_what_each_leads_to(doubtful):
    checked, planned = call("check", doubtful), call("plan", doubtful)
    assert (checked.exit_code, planned.exit_code, "needs an answer" in checked.stdout) == (1, 1, True)
    for text in (checked.stdout, planned.stderr):
        assert re.search(r"1\. .*less likely.*\n +then .* of 60.*\n +--set probability_of=opposite", text)
        assert re.search(r"\d\. None of these", text)


def test_answers_are_saved_for_their_series_alone(doubtful):
    Path("reportgen.toml").write_text('# Ours\ncurrency = "€"\n[every_month.Churn]\ntitle = "T"\n', encoding="utf-16")
    assert call("check", doubtful, "--ask", typed="7\n1\ny\n").exit_code == 0
    saved = Path("reportgen.toml").read_text(encoding="utf-8")
    assert (saved[:6], tomllib.loads(saved)["every_month"]) == (
        "# Ours",
        {"Churn": {"title": "T", "probability_of": "opposite"}},
    )
    for name, status in (("Churn Feb.xlsx", 0), ("churn_business_2027-02.xlsx", 1)):
        Path(name).write_bytes(doubtful.read_bytes())
        assert call("check", name).exit_code == status


@pytest.mark.parametrize(
    ("typed", "status", "said"),
    [
        ("3\n\n", 1, "leaves the question open"),
        ("3\nlogo=x\nopposite\nn\n", 0, "give: --set probability_of=opposite"),
    ],
)
def test_none_of_these_takes_a_value_of_ones_own(doubtful, typed, status, said):
    result = call("check", doubtful, "--ask", typed=typed)
    assert (result.exit_code, said in result.stdout, list(contents(Path()))) == (status, True, [doubtful.name])


def test_the_workbook_beside_the_cases_is_saved_by_its_name():
    put_csv(Path("in/scores.csv"), month_of_cases(1))
    put_costs(Path("in/finance.xlsx"))
    put_costs(Path("finance.xlsx"), fp=1)
    assert "Saved." in call("check", "in/scores.csv", "--ask", typed="1\ny\n").stdout
    assert call("run", "in", "--only", "json").exit_code == 0
    assert (list(index(Path("reports"))), threshold(Path("reports/scores"))) == (["scores"], "1/5")
    refused = call(
        "check", put_csv(Path("in/b.csv"), month_of_cases(2)), "--ask", typed=f"2\n{Path.cwd()}/finance.xlsx\ny\n"
    )
    assert "outside its folder" in refused.stderr


def test_a_report_is_refiled_or_withdrawn():
    call("run", put(Path("a.xlsx")), "--only", "json", "--period", "2008-05")
    assert call("withdraw", "reports/2008-05/a", "--refile", "2009-05").exit_code == 0
    for folder in ("reports/superseded/2008-05/a/1", "reports"):
        assert "not a current report" in call("withdraw", folder).stderr
    assert list(index(Path("reports"))) == ["2009-05/a"]
    assert (call("withdraw", "reports/2009-05/a").exit_code, index(Path("reports"))) == (0, {})
    assert call("verify", "reports").stdout.endswith("2 of 2 verified.\n")


@pytest.mark.parametrize(
    ("variables", "encoding"), [({"LC_ALL": "C"}, "utf-8"), ({"PYTHONIOENCODING": "cp1252"}, "cp1252")]
)
def test_redirected_output_is_utf_8_unless_another_is_chosen(variables, encoding):
    put(Path("a.xlsx"), cases=[("Case ID", "Probabilité 概率"), *month_of_cases(1)[1:]])
    environment = os.environ | {"PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"} | variables
    printed = subprocess.run(
        [sys.executable, "-m", "reportgen", "plan", "a.xlsx"], capture_output=True, env=environment
    )
    assert "Probabilité 概率" in tomllib.loads(printed.stdout.decode(encoding))["probability_column"]


def test_the_manual_names_every_command_and_option():
    manual = (Path(__file__).parents[1] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in app.commands.items():
        section = manual.split(f"## reportgen {name}\n")[1].split("\n## ")[0]
        flags = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        assert flags == set(re.findall(r"^\| `(--[a-z-]+)", section, re.MULTILINE))
