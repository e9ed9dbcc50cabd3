"""A job's files -> a Study: open, propose, load. It is apart from `pipeline`, which must import nothing heavy."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.formulas.refresh import with_values
from reportgen.load.study import load
from reportgen.model.finding import Finding, Option, Refused, by_severity
from reportgen.model.job import InputFile, Job
from reportgen.model.plan import Plan
from reportgen.model.problems import Problems, as_typed
from reportgen.model.settings import COMPANION_FILES, SettingValue
from reportgen.model.study import Study
from reportgen.model.text import flag_of
from reportgen.plan.files import Files
from reportgen.plan.pins import follow, pin
from reportgen.plan.stated import Stated, from_caller, in_force, name_of
from reportgen.propose.proposal import propose
from reportgen.sources.book import Book, open_book

_MOST_OF_A_KIND = 3
_ROUNDS = 4
_OPTIONS_TRIED = 4
_MOST_CELLS_TRIED = 2_000_000  # each answer is tried by reading the files again
_CELLS_FOR_A_LINE = 300  # searching a row or a column of labels takes as long as so many cells of cases


def read_job(job: Job) -> Study:
    """Never raises for a bad file: the study's findings say what is wrong."""
    try:
        files = open_files(job)
    except Refused as refusal:
        return Study(findings=refusal.findings)
    return with_consequences(files, job, read(files, job))


def open_files(job: Job) -> Files:
    """Raises Refused."""

    def opened(file: InputFile, is_companion: bool) -> Book:
        return with_values(open_book(file, is_companion))

    main = opened(job.file, False)
    costs, outcomes = (opened(file, True) if file else None for file in map(job.companions.get, COMPANION_FILES))
    return Files(main, costs or main, outcomes)


def read(files: Files, job: Job) -> Study:
    problems = Problems()
    problems.include(finding for book in (files.main, files.costs, files.outcomes) if book for finding in book.findings)
    given = [*from_caller(job.settings, "configuration", problems), *from_caller(job.overrides, "override", problems)]
    try:
        stated = _as_planned(files, given, problems) or propose(files, given, job.last_plan, problems)
        values: dict[str, SettingValue] = {key: each.value for key, each in stated.items() if key != "labels"}
        plan = Plan(
            {**values, "infer": False, "labels": pin(files, values)},
            {key: stated[key].origin for key in values if key != "infer"},
        )
        shown = [each.given for each in stated.values() if each.origin != "proposed" and each.key != "labels"]
        study = load(files, plan, shown, problems)
    except Refused as refusal:
        return Study(findings=refusal.findings)
    return replace(study, findings=tuple(_condensed(study.findings)))


def _as_planned(files: Files, given: Sequence[Stated], problems: Problems) -> dict[str, Stated] | None:
    """The settings, where they say that they are the whole reading."""
    stated = in_force(given, Problems())
    if "infer" not in stated or flag_of(as_typed(stated["infer"].value)) is not False:
        return None
    # An answer names a cell as it stands now, and the plan's labels are not about it.
    is_pinned = {key: "labels" in stated and each.origin == stated["labels"].origin for key, each in stated.items()}
    followed = follow(files, {key: each.value for key, each in stated.items() if is_pinned[key]})
    for key, sentence in followed.lost.items():
        problems.ask(
            "plan_changed",
            None,
            f"{sentence} The plan takes {name_of(key)} from it.",
            key,
            [],
            "Print the plan again, or name the cell.",
        )
    return {
        key: replace(each, value=followed.values.get(key, each.value))
        for key, each in stated.items()
        if key not in followed.lost
    }


def _condensed(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Many problems of one kind are the first few, with the places of the rest."""
    seen = Counter[str]()
    for finding in findings:
        seen[finding.code] += 1
        alike = (
            [each for each in findings if each.code == finding.code][_MOST_OF_A_KIND:]
            if seen[finding.code] == _MOST_OF_A_KIND
            else []
        )
        if alike:
            places = tuple(each.place for each in alike if each.place)
            more = f" There are {len(alike):,} more of this kind" + (f", from {places[0]} on." if places else ".")
            yield replace(finding, message=finding.message + more, more_places=finding.more_places + places[:50])
        elif seen[finding.code] <= _MOST_OF_A_KIND:
            yield finding


def with_consequences(files: Files, job: Job, study: Study) -> Study:
    """Brings forward the questions that the likeliest answers would raise, and says what each answer leads to."""
    effort = sum(
        max(sheet.kinds.size, _CELLS_FOR_A_LINE * (min(len(sheet.kinds), 100) + sheet.kinds.shape[1]))
        for sheet in files.main.sheets
    )
    if not _questions(study.findings) or effort > _MOST_CELLS_TRIED:
        return study

    def answered(answers: Mapping[str, SettingValue]) -> Study:
        return read(files, replace(job, overrides={**job.overrides, **answers}))

    findings = list(study.findings)
    for _ in range(_ROUNDS):
        asked = {each.question.setting for each in findings if each.question}
        later = [
            each
            for each in _questions(answered(_likeliest(findings)).findings)
            if each.question and each.question.setting not in asked
        ]
        if not later:
            break
        findings += later

    def with_leads(finding: Finding) -> Finding:
        if not finding.question:
            return finding
        others = _likeliest([each for each in findings if each is not finding])
        options = finding.question.options
        tried = [
            leading_to(option, answered({**others, **option.settings}), job) for option in options[:_OPTIONS_TRIED]
        ]
        return replace(finding, question=replace(finding.question, options=(*tried, *options[_OPTIONS_TRIED:])))

    return replace(study, findings=tuple(by_severity(map(with_leads, findings))))


def _questions(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if each.question and each.question.options and each.severity == "error"]


def _likeliest(findings: Sequence[Finding]) -> dict[str, SettingValue]:
    return {
        key: value
        for each in _questions(findings)
        if each.question
        for key, value in each.question.options[0].settings.items()
    }


def leading_to(option: Option, study: Study, job: Job) -> Option:
    from reportgen.engine.analyse import conclude
    from reportgen.render.wording import Wording

    if study.refused:
        return option
    return replace(option, leads_to=Wording(study, job.templates).leads_to(conclude(study, evidence=False).lead))


def contents(book: Book) -> set[str]:
    """Which of "cases", "costs" and "outcomes" a file seems to hold."""
    problems = Problems()
    plan = propose(Files(book, book), [], None, problems)
    unsettled = [
        each for each in problems.findings if each.question and each.question.options and each.code != "no_costs"
    ]
    asked = {each.question.setting for each in unsettled if each.question}
    offers_scores = any(
        each.code == "probability_unclear" and len(each.question.options) > 1 for each in unsettled if each.question
    )
    has_cases = offers_scores or "probability_column" in plan
    has_costs = bool((plan.keys() | asked) & {"fn_cost", "actions", "amounts", "actual_axis", "costs_range"})
    has_outcomes = "outcome_column" in asked or ("outcome_column" in plan and plan["outcome_column"].value != "none")
    return {name for name, has in (("cases", has_cases), ("costs", has_costs), ("outcomes", has_outcomes)) if has}
