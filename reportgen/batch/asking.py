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
    while given := _one_round(reading):
        answers |= given
        (reading,) = checker.readings([reading.path], answers)
        log.show(f"\n{reading.text}")
    if answers:
        _offer_to_save(reading, answers, checker)
    return reading.is_usable


def _one_round(reading: Reading) -> Answers:
    answers: Answers = {}
    for question in reading.questions:
        log.show(f"\n{question.to_ask}")
        for key, value in _ask(question, reading.path.parent).items():
            earlier = answers.get(key)
            if isinstance(earlier, Mapping) and isinstance(value, Mapping):  # Each brings the labels of its own cells.
                value = {**earlier, **value}
            answers[key] = value
    return answers


def _ask(question: Question, folder: Path) -> Answers:
    assert question.finding.question
    options, setting = question.finding.question.options, question.finding.question.setting
    if options:
        # No choice is the default, since any might be a guess.
        number = click.prompt("  Your choice", type=click.IntRange(1, len(options) + 1))
        if number <= len(options):
            stated = options[number - 1].settings
            return {
                key: str(folder.absolute() / str(each)) if key in COMPANION_FILES else each
                for key, each in stated.items()
            }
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
