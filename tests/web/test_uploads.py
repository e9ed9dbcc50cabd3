import io
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reportgen.web.uploads import safe_name, save


@settings(derandomize=True, max_examples=200)
@given(st.text(st.sampled_from("./\\:C \0\n<é~") | st.characters(codec="utf-8"), max_size=300))
@example("/../../etc/x")
@example(":\\Users\\..\\x")
@example("é" * 300)
def test_no_uploaded_name_can_lead_out_of_its_folder(stem):
    name = safe_name(f"a{stem}x.xlsx")
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert name.endswith(".xlsx")
    assert len(name.encode()) <= 205


@pytest.mark.parametrize("name", ["Cases Feb.xlsx", "März (final) v1.2.XLSM", "案件.ods"])
def test_an_ordinary_name_is_kept(name):
    assert safe_name(name) == name


def test_a_name_that_windows_reserves_is_changed():
    assert safe_name("CON.xlsx") == "CON_.xlsx"


def test_twins_get_names_of_their_own_and_strays_are_not_kept(tmp_path):
    sent = [(name, io.BytesIO(name.encode())) for name in ("a.xlsx", "A.xlsx", "notes.pdf", "reportgen.toml")]
    paths, strays = save(sent, tmp_path)
    assert [(path.name, path.read_text()) for path in paths] == [("a.xlsx", "a.xlsx"), ("A (2).xlsx", "A.xlsx")]
    assert strays == ["notes.pdf"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["A (2).xlsx", "a.xlsx", "reportgen.toml"]
