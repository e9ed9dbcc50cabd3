import re

import pytest
from batch.support import Inline, codes, load, month_of_cases, only, put, put_csv, report

from reportgen.batch import ConfigError, Options, job_for, load_config
from reportgen.batch.check import Checker


def written(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    return path


def test_each_source_outranks_the_one_before(inbox, tmp_path):
    beside = 'title = "a"\nauthor = "a"\nevent = "a"\naudience = "a"\n[files."CASES*"]\nAuthor = "b"\nevent = "b"'
    written(inbox / "reportgen.toml", beside + '\n[files."other.xlsx"]\ntitle = "never"')
    config = load_config(written(tmp_path / "own.toml", 'event = "c"\naudience = "c"'))
    job = job_for(put(inbox / "cases 1.xlsx"), Options(config=config, overrides={"Audience": "d"}))
    assert job.settings == {"title": "a", "author": "b", "event": "c", "audience": "c"}
    assert job.overrides == {"audience": "d"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    config = load_config(written(tmp_path / "a.toml", 'currency = "€"', encoding))
    assert config.sections[0].settings == {"currency": "€"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("capacty = 3", "Did you mean capacity?"),
        ("title = Memo", "line 1"),
        ('[settings]\ntitle = "a"', '"settings" is not a section'),
        ('[files.cases.xlsx]\ntitle = "a"', '[files."cases*.xlsx"]'),
        ('files = "a"', "needs a pattern"),
        ('title = "a"\nTitle = "b"', "set twice"),
        ("every_month = 1", "needs a name"),
        (r'costs_file = "C:\data\costs.xlsx"', "backslashes"),
        ("capacity = nan", "ordinary number"),
        ('logo = "none.png"', "none.png cannot be read"),
        ('logo = "a.toml"', "PNG, JPEG or SVG"),
        ('templates = "none"', "not a folder"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, said):
    with pytest.raises(ConfigError, match=re.escape(said)):
        load_config(written(tmp_path / "a.toml", text))


def test_logo_and_templates_are_found_from_the_configuration(inbox):
    (inbox / "look").mkdir()
    written(inbox / "look" / "base.css", "h1 {}")
    written(inbox / "logo.svg", "<svg/>")
    config = load_config(written(inbox / "reportgen.toml", 'logo = "logo.svg"\ntemplates = "look"'))
    job = job_for(put(inbox / "a.xlsx"), Options(config=config))
    assert (job.logo, job.templates, job.settings) == ("data:image/svg+xml;base64,PHN2Zy8+", {"base.css": "h1 {}"}, {})


@pytest.mark.parametrize(
    "line",
    ['logo = "../logo.svg"', 'templates = "."', 'costs_file = "sub/../../c.xlsx"', r"outcomes_file = '..\o.csv'"],
)
def test_a_file_in_the_inbox_may_name_no_file_outside_it_and_no_templates(inbox, out, line):
    written(inbox / "reportgen.toml", line)
    entry = report(put(inbox / "a.xlsx"), out).entries[inbox / "a.xlsx"]
    assert (entry.status, codes(entry)) == ("refused", ["bad_configuration"])
    assert "--config" in load(out / "a" / "results.json")["findings"][0]["message"]


def test_settings_reach_the_figures(inbox, out):
    written(inbox / "reportgen.toml", "capacity = 1")
    report(put(inbox / "a.xlsx"), out)
    assert load(out / "a" / "results.json")["analyses"][0]["positive"] == 1


def with_template(tmp_path, source):
    (tmp_path / "style").mkdir()
    written(tmp_path / "style" / "report.html", source)
    return written(tmp_path / "a.toml", 'templates = "style"')


def test_a_template_that_cannot_be_parsed_stops_the_call(tmp_path):
    with pytest.raises(ConfigError, match=r"report\.html has a mistake on line 2"):
        load_config(with_template(tmp_path, "Memo\n{% block x"))


def test_a_template_that_cannot_be_filled_in_is_named(inbox, out, tmp_path):
    config = load_config(with_template(tmp_path, "{{ nope.x }}"))
    (entry,) = report(put(inbox / "cases.xlsx"), out, config=config, outputs=frozenset({"html"})).entries.values()
    assert (entry.status, codes(entry)) == ("failed", ["bad_template"])
    assert "report.html" in entry.remarks[0].text


def test_a_kept_input_brings_its_settings(inbox, out):
    written(inbox / "reportgen.toml", "capacity = 1")
    report(put(inbox / "cases.xlsx"), out)
    assert report(out / "cases" / "input", out).unchanged == 1
    assert load(out / "cases" / "results.json")["analyses"][0]["positive"] == 1
    elsewhere = out.with_name("elsewhere")
    assert only(report(out / "cases" / "input", elsewhere, period="2027-01")).folder == "2027-01/cases"
    assert load(elsewhere / "2027-01/cases/results.json")["analyses"][0]["positive"] == 1


def test_sentences_that_are_no_toml_stop_the_call(tmp_path):
    config = with_template(tmp_path, "")
    written(tmp_path / "style" / "own.toml", "headline = Act")
    with pytest.raises(ConfigError, match=r"sentences in own\.toml"):
        load_config(config)


def test_a_bad_file_in_the_inbox_refuses_its_cases_aloud(inbox, out):
    written(inbox / "reportgen.toml", "fp_cots = 1")
    path = put_csv(inbox / "scores.csv", month_of_cases(1))
    assert codes(only(report(inbox, out))) == ["bad_configuration"]
    (reading,) = Checker(Options(), Inline()).readings([path])
    assert (reading.is_usable, "Did you mean fp_cost?" in reading.text) == (False, True)
