from datetime import datetime

import pytest
from batch.support import report

from reportgen.batch import parse_period


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "reports"


@pytest.fixture
def fixed_date(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")  # 15 January 2027


@pytest.fixture
def notes():
    """A run's `progress`, which keeps its notes as one text."""

    class Notes:
        text = ""

        def __call__(self, progress):
            self.text += progress.note or ""

    return Notes()


@pytest.fixture
def daily(inbox, out, monkeypatch):
    """The scheduled run of the docs, on a given day."""

    def run_on(day, paths=inbox, **options):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", f"{datetime.fromisoformat(f'{day}T06:00Z').timestamp():.0f}")
        return report(paths, out, period=parse_period("last-month"), is_scheduled=True, **options)

    return run_on
