"""A file's questions, asked in a terminal."""

from collections.abc import Mapping
from pathlib import Path

import click

from reportgen.batch import log
from reportgen.batch.check import Checker, Question, Reading
from reportgen.batch.config import CONFIG_NAME, ConfigError
from reportgen.batch.options import parse_assignments
from reportgen.model.settings import COMPANION_FILES, SPECS, SettingValue, setting_key

Answers = dict[str, SettingValue]


def settle(reading: Reading, checker: Checker) -> bool:
    """Asks all that is in doubt, and offers to save the answers. Says whether the file can then be run."""
    answers: Answers = {}
    left_open: set[str] = set()
    while questions := [each for each in reading.questions if each.to_ask not in left_open]:
        before = dict(answers)
        for question in questions:
            log.show(f"\n{question.to_ask}")
            given, is_likeliest = _ask(question, reading.path.parent)
            answers |= {key: _added(answers.get(key), value) for key, value in given.items()}
            if not given:
                left_open.add(question.to_ask)
            elif not is_likeliest:
                break  # The other questions were worked out for the likeliest answer, and may no longer arise.
        if answers != before:
            (reading,) = checker.readings([reading.path], answers)
    if answers:
        log.show(f"\n{reading.text}")
        _offer_to_save(reading, answers, checker)
    return reading.is_usable


def _added(earlier: SettingValue | None, value: SettingValue) -> SettingValue:
    """Each answer brings the labels of its own cells."""
    return {**earlier, **value} if isinstance(earlier, Mapping) and isinstance(value, Mapping) else value


def _ask(question: Question, folder: Path) -> tuple[Answers, bool]:
    """The answer, and whether it is the first option."""
    assert question.finding.question
    options = question.finding.question.options
    # No choice is the default, since any might be a guess.
    number = click.prompt("  Your choice", type=click.IntRange(1, len(options) + 1)) if options else 1
    if number > len(options):
        return _own_answer(question.finding.question.setting), False
    stated = options[number - 1].settings
    files = {role: str(folder.absolute() / str(stated[role])) for role in COMPANION_FILES if role in stated}
    return {**stated, **files}, number == 1


def _own_answer(setting: str) -> Answers:
    log.show(f"  {SPECS[setting].help} Type its value, or any other KEY=VALUE. Enter alone leaves the question open.")
    while typed := click.prompt(f"  {setting}", default="", show_default=False).strip():
        name, equals, _ = typed.partition("=")
        try:
            stated_by_hand = parse_assignments([typed if equals and setting_key(name) else f"{setting}={typed}"])
            return {key: value for key, value in stated_by_hand.items() if value is not None}
        except ConfigError as error:
            log.say("error", str(error), to_stderr=True)
    return {}


def _offer_to_save(reading: Reading, answers: Answers, checker: Checker) -> None:
    from reportgen.batch.answers import save_answers
    from reportgen.render.reading_text import set_flags

    where = reading.path.with_name(CONFIG_NAME)
    if click.confirm(f"\nSave the answers in {where}, for this file and its other months?", default=reading.is_usable):
        try:
            save_answers(reading.path, answers, checker.options.period)
        except (ConfigError, OSError) as error:
            log.say("error", f"The answers were not saved: {error}", to_stderr=True)
        else:
            (saved,) = checker.readings([reading.path])
            if (saved.plan.values, saved.is_usable) == (reading.plan.values, reading.is_usable):
                log.show("Saved.")
                return
            log.say("warning", "Saved, but the workbook, --config or --set says otherwise, and outranks that file.")
    log.show(f"To run with these answers, give: {set_flags(answers)}")
