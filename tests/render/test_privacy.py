"""A memo is safe to forward."""

from dataclasses import replace

import numpy as np
import pytest
from rendered import built, html_text, pdf_pages
from situations import column, drawn, grades, loans, reported, with_cases, with_settings
from workbooks import costs, settings, workbook

from reportgen.model.finding import Finding

ID_STYLES = ["QQ 12 34 {:02} C", "person{}@example.org", "+44 20 7946 09{:02}", "ACC-{:05}", "40128888888818{:02}"]


@pytest.mark.parametrize("asked", [False, True])
def test_ids_are_shown_only_when_asked_for_and_other_columns_never(asked):
    cases = [["Customer name", "Account no", "Probability", "Second probability"]]
    cases += [["Secret Name", "ACC-1", 0.3, 0.1], ["Other Name", "ACC-2", 0.1, 0.4]]
    given = settings(ID_column="Account no", Show_IDs="yes" if asked else "no")
    outcome = built(workbook(Costs=costs(), Cases=cases, Settings=given), ["pdf", "html"])
    for text in (" ".join(pdf_pages(outcome)), html_text(outcome)):
        assert ("ACC-1" in text, "row 2" in text, "Secret" in text) == (asked, not asked, False)


@pytest.mark.parametrize("style", ID_STYLES)
def test_an_id_that_a_finding_quotes_is_withheld(style):
    ids = [style.format(k) for k in range(60)]
    held = column("Id", [float(each) for each in ids] if ids[0].isdecimal() else ids)
    finding = Finding("twice", "warning", f'The id "{ids[7]}" is in 12 rows, as is {ids[8]}.', f"Check {ids[9]}.")
    given = replace(with_cases(loans(*drawn(60)), ids=held), findings=(finding,))
    text = html_text(reported(given))
    assert 'The id "(id withheld)" is in 12 rows, as is (id withheld).' in text
    assert not any(each in text for each in ids)
    assert finding.message in html_text(reported(with_settings(given, show_ids=True)))


def test_a_row_or_a_cell_is_not_taken_for_an_id():
    finding = Finding("odd", "note", "Cases!B10007 in row 10007 is one of 10,007.")
    for ids in ([f"B{10000 + k}" for k in range(60)], list(range(10000, 10060))):
        given = replace(with_cases(loans(*drawn(60)), ids=column("Id", ids)), findings=(finding,))
        assert finding.message in html_text(reported(given))


def test_a_band_keeps_its_name_unless_it_is_only_a_few_cases():
    given = with_cases(grades(), ids=column("Grade", [f"Grade {each}" for each in "ABCDEF"]))
    text = html_text(reported(with_cases(given, counts=np.array([900, 2000, 1500, 700, 300, 2]))))
    assert "Grade E" in text and "Grade F" not in text
