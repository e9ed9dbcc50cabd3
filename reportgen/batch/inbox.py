"""Which of the files that were given get a report."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.batch.catalogue import Catalogue
from reportgen.batch.companions import COSTS, Named, comparable, named
from reportgen.batch.config import Config
from reportgen.batch.integrity import BAD_ZIP
from reportgen.batch.jobs import config_in
from reportgen.batch.names import plain_name
from reportgen.batch.options import Options
from reportgen.batch.series import series_of
from reportgen.model.finding import Refused
from reportgen.model.job import INPUT_SUFFIXES, TABLE_SUFFIXES, WORKBOOK_SUFFIXES, InputFile
from reportgen.model.settings import COMPANION_FILES

_OTHER_FORMATS = (".numbers", ".xltx", ".xltm", ".fods", ".zip")
_LOCK_FILE_PREFIXES = ("~$", ".~lock.", "._")
_STATES_COSTS = re.compile(rf"(tp|fp|fn|tn)_cost(_column)?|actions|{COSTS}")
_MOST_NEIGHBOURS, _MOST_NEIGHBOUR_BYTES = 10, 2**20
# The author alone would not do: any script may sign a workbook so.
_MARKS_OF_OUR_RESULTS = (
    ("docProps/core.xml", b">reportgen</dc:creator>"),
    *(("xl/workbook.xml", b'<sheet name="%s"' % sheet) for sheet in (b"Summary", b"Rules", b"Reading")),
)


@dataclass
class Inbox:
    files: list[Path] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)  # those of the files that were given by themselves
    folders: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each makes the run unsuccessful
    notes: list[str] = field(default_factory=list)


def gather(paths: Iterable[Path], options: Options, catalogue: Catalogue | None = None) -> Inbox:
    """A folder gives the files directly in it. A file given twice counts once."""
    inbox = Inbox()
    found: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            try:
                folder, files = path.resolve(), list(_in_folder(path, inbox))
            except OSError as error:
                inbox.problems.append(f"The folder {path} cannot be read: {error.strerror}.")
                continue
            inbox.folders.append(path)
            found |= {key: file for file in files if (key := folder / file.name) not in found}
        elif not path.name.startswith(_LOCK_FILE_PREFIXES):
            inbox.named.add(found.setdefault(path.parent.resolve() / path.name, path))
    inbox.files = list(_reportable(list(found.values()), inbox, options, catalogue))
    used_folders = {folder.resolve() for folder in {path.parent for path in inbox.files}}
    for folder in inbox.folders:
        if folder.resolve() not in used_folders:
            inbox.problems.append(f"There is no file to report on in {folder}. Put a workbook there.")
    if not inbox.files and not inbox.problems:
        inbox.problems.append("No file to report on was given, only lock files or another's costs and outcomes.")
    return inbox


def workbooks_in(folder: Path) -> list[InputFile]:
    """The few smallest, any of which may hold costs."""
    sizes = {}
    with suppress(OSError):
        for path in _visible_in(folder):
            with suppress(OSError):
                if path.suffix.lower() in WORKBOOK_SUFFIXES and path.is_file():
                    sizes[path] = path.stat().st_size
    smallest = [path for path in sorted(sizes, key=sizes.__getitem__) if sizes[path] <= _MOST_NEIGHBOUR_BYTES]
    chosen = [path for path in smallest[:_MOST_NEIGHBOURS] if not is_our_results(path)]
    return [InputFile(plain_name(path.name), path.absolute()) for path in sorted(chosen)]


def is_our_results(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return all(mark in _start_of(package, part) for part, mark in _MARKS_OF_OUR_RESULTS)
    except BAD_ZIP:
        return False  # The reader says what is wrong with it.


def _start_of(package: zipfile.ZipFile, part: str) -> bytes:
    with package.open(part) as file:
        return file.read(2**14)


def _visible_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", *_LOCK_FILE_PREFIXES))]


def _in_folder(folder: Path, inbox: Inbox) -> Iterator[Path]:
    for path in _visible_in(folder):
        suffix = path.suffix.lower()
        is_broken_link = not path.exists()  # It is kept, to be refused aloud.
        if suffix in _OTHER_FORMATS:
            inbox.notes.append(f"{path} was passed over, as it is not a workbook. To have it read, save it as .xlsx.")
        elif suffix not in INPUT_SUFFIXES or not (is_broken_link or path.is_file()):
            continue
        elif suffix == ".xlsx" and is_our_results(path):
            inbox.notes.append(f"{path} was passed over, as it is a results workbook that reportgen wrote.")
        elif not (suffix == ".txt" and path.stem.casefold().startswith("readme")):
            yield path


def _reportable(files: list[Path], inbox: Inbox, options: Options, catalogue: Catalogue | None) -> Iterator[Path]:
    folders = {*(path.parent for path in files), *inbox.folders}
    configs = {folder: _configs(folder, options) for folder in folders}
    companions = {pattern for file in _companions(configs, options, catalogue) for pattern in file.patterns()}
    serves_another = re.compile("|".join(companions)).fullmatch
    is_alone = len(files) == 1 and bool(inbox.named)
    for path in files:
        if companions and serves_another(comparable(path)) and not is_alone:
            continue
        needs_costs = path.suffix.lower() in TABLE_SUFFIXES and path not in inbox.named
        if needs_costs and not _has_costs(path, configs[path.parent], options, catalogue):
            inbox.notes.append(_without_costs(path))
        else:
            yield path


def _configs(folder: Path, options: Options) -> list[Config] | None:
    """None where one is bad, for which each file is then refused."""
    try:
        return [each for each in (config_in(folder, options), options.config) if each]
    except Refused:
        return None


def _companions(configs: dict[Path, list[Config] | None], options: Options, catalogue: Catalogue | None) -> set[Named]:
    """Even those of a file that is not there today."""
    sections = [section for each in configs.values() for config in each or () for section in config.sections]
    remembered = catalogue.sources.values() if catalogue and not options.afresh else ()
    by_role = [*(section.files for section in sections), *(source.files for source in remembered)]
    files = {file for each in by_role for file in each.values()}
    given = [str(text) for role in COMPANION_FILES if (text := options.overrides.get(role))]
    return files | {named(text, Path(), *configs) for text in given}


def _has_costs(path: Path, configs: list[Config] | None, options: Options, catalogue: Catalogue | None) -> bool:
    if configs is None:
        return True
    keys = [key for config in configs for key in config.for_file(plain_name(path.name), options.period).settings]
    if any(map(_STATES_COSTS.fullmatch, [*keys, *options.overrides])):
        return True
    earlier = catalogue.related_to(series_of(path.stem, options.period)) if catalogue and not options.afresh else []
    return any(card.figures and card.entry.workbook.lower().endswith(TABLE_SUFFIXES) for card in earlier)


def _without_costs(path: Path) -> str:
    beside = [file.name for file in workbooks_in(path.parent)]
    source = f'--set "{COSTS}={beside[0] if len(beside) == 1 else "FILE.xlsx"}"'
    return (
        f"{path} was passed over, as no costs are stated for it. If they are in a workbook, give {source}; "
        "or else give them, as in --set fp_cost=10 --set fn_cost=50."
    )
