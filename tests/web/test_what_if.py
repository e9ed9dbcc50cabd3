from workbooks import CASES, costs, counts, settings, workbook

from reportgen.engine.analyse import conclude
from reportgen.model.job import Job
from reportgen.pipeline import study_of
from reportgen.web.what_if import try_out


def tried(typed, **sheets):
    study = study_of(Job("book.xlsx", workbook(**sheets), None))
    return try_out(study, conclude(study, evidence=False), typed, {})


def figures(typed, **sheets):
    return {each.name: (each.before, each.after) for each in tried(typed, **sheets).effects[0].figures}


def test_a_real_cost_is_shown_only_on_outcomes_that_the_memo_accepts():
    rates = {"Training_base_rate": 0.5, "Population_base_rate": 0.1}
    assert "Cost on the known outcomes" not in figures({}, Costs=costs(), Cases=CASES, Settings=settings(**rates))
    declared = settings(**rates, Outcomes_from_population="yes")
    assert figures({}, Costs=costs(), Cases=CASES, Settings=declared)["Cost on the known outcomes"] == ("320", "320")


def test_counts_are_valued_at_the_populations_base_rate_as_in_the_memo():
    given = settings(Population_base_rate=0.02)
    shown = figures({"0.0.2": "260"}, Costs=costs(), Counts=counts(35, 15, 15, 35), Settings=given)
    assert (shown["Total cost"], shown["Average cost"]) == (("1,272", "1,332"), ("12.72", "13.32"))


def test_the_form_is_filled_in_and_read_with_the_locales_decimal_mark():
    sheets = {"Costs": costs(fp=1.234), "Cases": CASES, "Settings": settings(Locale="de_DE")}
    what_if = tried({"0.0.1": "1,234", "0.0.2": "1.500"}, **sheets)
    assert what_if.groups["Amounts"][1].given == "1,234"
    assert what_if.notes == ("Do not act, event happens (false negative cost): 1.500 instead of 160",)


def test_a_change_among_three_actions_is_named_for_its_action():
    table = [["Action", "Cost if event", "Cost if no event"], ["Approve", 100, 0], ["Review", 8, 8], ["Decline", 0, 30]]
    what_if = tried({"0.0.2": "90", "capacity": ""}, Costs=table, Cases=CASES)
    assert what_if.changes.name == "Review 90"
    counts = {each.name: (each.before, each.after) for each in what_if.effects[0].figures}
    assert (counts["Review"], counts["Approve"], counts["Decline"]) == (("3", "0"), ("0", "1"), ("0", "2"))
