"""Whatever the figures, every output can be written."""

from hypothesis import given, settings
from hypothesis import strategies as st
from rendered import built, html_text
from workbooks import costs, counts, workbook

AMOUNTS = st.sampled_from([0, 0, 1, 1, -1, 5, 0.001, 1e12])
SCORES = st.lists(
    st.tuples(st.sampled_from([0, 0.2, 0.5, 1e-9, 1]), st.sampled_from([0, 1, None])), min_size=1, max_size=3
)
SETTINGS = st.fixed_dictionaries(
    {"amounts": st.just("costs")},
    optional={
        "capacity": st.sampled_from([0, 1, 1000]),
        "training_base_rate": st.just(0.5),
        "population_base_rate": st.just(0.1),
        "claimed_ev": st.just(0),
        "current_cut_off": st.just(1),
    },
)


@settings(max_examples=80)
@given(
    st.tuples(*[AMOUNTS] * 4),
    SCORES,
    st.sampled_from([1, 40]),
    SETTINGS,
    st.sampled_from(["cases", "by case", "counts", "costs"]),
)
def test_degenerate_studies_render(matrix, scores, repeats, given_settings, kind):
    sheets = {"Costs": costs(*matrix)}
    if kind == "counts":
        sheets["Counts"] = counts(int(matrix[0] > 0), 0, len(scores) - 1, repeats)
        given_settings.pop("capacity", None)
    elif kind != "costs":
        heading = ["Case ID", "Probability", "Outcome", "FN cost" if kind == "by case" else "Other"]
        sheets["Cases"] = [heading, *([f"C{k}", *each, matrix[k % 4]] for k, each in enumerate(scores * repeats))]
        sheets["Costs"] = [row for row in sheets["Costs"] if kind == "cases" or row[0] != "False negative"]
    outcome = built(workbook(**sheets), ["html", "xlsx"], settings=given_settings)
    assert outcome.status == "ok", outcome.findings
    assert not {"nan", "inf", "None", "NaN"} & set(
        html_text(outcome).replace("None given", "").replace("None of", "").split()
    )
