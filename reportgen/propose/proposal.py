"""Files and stated settings -> the settings that complete them, and questions where the evidence leaves a doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen.model.plan import Plan
from reportgen.model.problems import Problems
from reportgen.model.settings import COST_KEYS, COUNT_KEYS, WORDS_PREFIX, is_none
from reportgen.plan.files import Files
from reportgen.plan.pins import cells_of
from reportgen.plan.stated import Stated, in_force
from reportgen.plan.values import as_list, settle
from reportgen.propose.amounts import Amounts
from reportgen.propose.carry import LastPlan
from reportgen.propose.cases import outline
from reportgen.propose.cases.find import Found, find_cases
from reportgen.propose.cases.roles import Roles
from reportgen.propose.cases.sample import Sample
from reportgen.propose.cases.sureness import Sureness
from reportgen.propose.context import Context, unclaimed
from reportgen.propose.limits import ask_about_limits, named_capacity, propose_limited_action
from reportgen.propose.setting_sources import from_labelled_cells, from_settings_tables
from reportgen.propose.tables.plain import FP, TN
from reportgen.propose.tables.terms import formula
from reportgen.propose.terms import propose_terms
from reportgen.propose.unread import note_unread
from reportgen.propose.vocabulary import check_words, vocabulary
from reportgen.propose.working import precedents
from reportgen.sources.book import Book


def propose(files: Files, given: Sequence[Stated], last_plan: Plan | None, problems: Problems) -> dict[str, Stated]:
    """Every setting of the plan, with where it came from."""
    main = unclaimed(files.main)
    costs = main if files.costs is files.main else unclaimed(files.costs)
    last = LastPlan.of(last_plan, files)
    books = [main] if costs is main else [costs, main]
    has_a_range = any(each.key == "cases_range" for each in given)
    stated = [*last.answers(), *(() if has_a_range else last.sheets_without_headings(main)), *given]
    stated += [
        _as_seen_from(costs, each)
        for book in books
        for each in from_settings_tables(book.sheets, vocabulary(), problems)
    ]
    context = _context(files, main, costs, stated, Problems())
    found = _preferring(last, find_cases(replace(context, problems=problems)), problems)

    # Settings among other cells are looked for only now, when a heading of the cases cannot be taken for one.
    stated += [_as_seen_from(costs, each) for book in books for each in from_labelled_cells(book.sheets, problems)]
    stated += (
        [_as_seen_from(costs, each) for each in named_capacity(replace(context, problems=problems))] if found else []
    )
    context = _context(files, main, costs, stated, problems)
    table = outline.propose_outline(found, context) if found else None
    if table:
        stated += last.roles(table, context)
        context = replace(_context(files, main, costs, stated, problems), proposed=context.proposed)
    _propose_roles_and_amounts(found, Sample(table, context) if table else None, last, context)

    last.ask_about_changes(context)
    last.warn_of_typed_figures(context)
    plan = {key: each for key, each in context.stated.items() if not key.endswith("_cost_column")}
    for key, value in context.proposed.items():
        plan[key] = (
            replace(plan[key], value=value, shown=plan[key].text) if key in plan else Stated(key, value, "proposed")
        )
    return plan


def _as_seen_from(costs: Book, stated: Stated) -> Stated:
    """A formula names cells of the workbook that holds the costs, so another file's setting is kept as its value."""
    is_of_costs = stated.place is not None and bool(costs.sheets) and stated.place.file == costs.sheets[0].file
    return stated if is_of_costs else replace(stated, value=stated.text)


def _context(files: Files, main: Book, costs: Book, stated: Sequence[Stated], problems: Problems) -> Context:
    strongest = in_force(stated, problems)
    places = {key: each.place for key, each in strongest.items() if each.place}
    settings = settle({key: each.value for key, each in strongest.items()}, places, problems)
    check_words([key for key in strongest if key.startswith(WORDS_PREFIX)], places, problems)
    return Context(files, main, costs, strongest, settings, vocabulary(settings.words), problems)


def _preferring(last: LastPlan, found: list[Found], problems: Problems) -> list[Found]:
    """The sheets that were decided last time. A new table of cases does not take their place."""
    same = [each for each in found if each.area.sheet in last.sheets_of_cases]
    if not same or found[0].header.context.is_stated("cases_range"):
        return found
    for other in (each for each in found if each not in same and "cases_range" not in last.answered):
        message = f"There are scored cases at {other.header.place} too. They were not used, as in the last report."
        problems.add("warning", "plan_changed", other.header.place, message, "To decide them, set cases_range.")
    return same


def _propose_roles_and_amounts(found: Sequence[Found], sample: Sample | None, last: LastPlan, context: Context) -> None:
    roles = Roles(sample, _rated(found[0], context)) if sample else None
    amounts = Amounts(roles, [each.area.sheet for each in found], last, context)
    amounts.propose_costs()
    are_all_named = len(context.settings.cases_range) == len(found) or len(last.sheets_of_cases) == len(found)
    if len(found) > 1 and not amounts.is_by_tab and not are_all_named:
        outline.ask_which(found, context)
    elif found and not amounts.is_by_tab:
        outline.ask_about_continuations(found, last.passed_over, context)
    headings = roles.finish(amounts.sides.event, amounts.miss_label) if roles else []
    if roles:
        last.warn_of_new_scores(roles.unused_scores(), context)
    if roles and roles.ids is not None:
        outline.ask_about_stacked(found[0], roles.sample.table, roles.ids, context)
    amounts.propose_counts()
    propose_terms(amounts.drafts, amounts.sides.event, headings, context)
    values = context.values
    propose_limited_action(list(actions) if isinstance(actions := values.get("actions"), Mapping) else [], context)
    has_counts = COUNT_KEYS[0] in values
    if sample and not is_none(as_list(values.get("probability_column", []))):
        cells = cells_of([values.get(key, "") for key in (*COST_KEYS, "actions")])[:40]
        drivers = {*cells, *precedents(context.costs, cells)}
        cases = len(sample) if "count_column" not in values else 10**9
        ask_about_limits(context, cases, drivers, _outlays(amounts), last.passed_over)
    if not context.problems.errors:
        note_unread(sample is not None, has_counts, context)
    context.propose(cases_range=None if found else "none")


def _rated(found: Found, context: Context) -> dict[int, Sureness]:
    """Roles from the last plan may have come in since the table was found."""
    chosen = context.settings.probability_column and not is_none(context.settings.probability_column)
    return found.rated | {found.figures: Sureness.CHOSEN} if chosen else found.rated


def _outlays(amounts: Amounts) -> list[tuple[str, str, float]]:
    """Acting needlessly costs what acting lays out, and seldom less."""
    drafts = [
        draft for draft in amounts.drafts[:1] if not draft.layout.actions and draft.cost(FP) > draft.cost(TN) >= 0
    ]
    return [("the cost of acting needlessly", formula(draft.terms[FP]), draft.cost(FP)) for draft in drafts]
