"""The output folder. A report appears by one rename, so it is there whole or not at all."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.batch.manifest import MANIFEST, BadManifest, Manifest, damage, manifest_in, read_manifest
from reportgen.batch.names import SUPERSEDED
from reportgen.batch.periods import PERIOD

WORK_FOLDER = ".reportgen"
_RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4)


class InTheWay(Exception):
    """Something that is not a report stands where a report should go."""


class Store:
    """Write only within `locked()`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._staged = root / WORK_FOLDER / "staged"
        self._spent = root / WORK_FOLDER / "spent"

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """The system frees the lock of a killed run, and the next run clears up after it."""
        (self.root / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / WORK_FOLDER / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            self._recover()
            yield
        finally:
            lock.release()

    def manifests(self) -> dict[str, Manifest]:
        """Of the current reports, by folder."""
        tops = _folders_in(self.root)
        folders = [each for top in tops for each in (_folders_in(top) if PERIOD.fullmatch(top.name) else [top])]
        return {each.relative_to(self.root).as_posix(): found for each in folders if (found := manifest_in(each))}

    def revisions(self, folder: str) -> list[str]:
        """The folders of a report's superseded revisions, the oldest first."""
        return [f"{SUPERSEDED}/{folder}/{number}" for number in self._revision_numbers(folder)]

    def publish(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        """Raises OSError or InTheWay, and then leaves the earlier report as it was."""
        target = self.root / manifest.folder
        try:
            aside = self._place_for_earlier(target, manifest)
            # The manifest goes last: a staged folder that has one is complete.
            for name, data in (*files.items(), (MANIFEST, manifest.to_bytes())):
                _write(self._staged / name, data)
            target.parent.mkdir(exist_ok=True)
            if aside:
                aside.parent.mkdir(parents=True, exist_ok=True)
                _rename(target, aside)
            try:
                _rename(self._staged, target)
            except OSError:
                if aside:
                    _rename(aside, target)
                raise
        except OSError:
            self._clear()
            raise
        finally:
            self._recover()  # Ctrl-C may come between the renames too.

    def replace_file(self, name: str, data: bytes) -> None:
        try:
            _write(self._spent / name, data)
            _rename(self._spent / name, self.root / name)
        finally:
            self._clear()

    def _place_for_earlier(self, target: Path, manifest: Manifest) -> Path | None:
        if not target.exists():
            return None
        if target.is_dir() and not target.is_symlink() and not any(target.iterdir()):
            return self._spent
        try:
            earlier = read_manifest(target)
        except BadManifest as error:
            raise InTheWay(f"{target} is in the way, and is not known to be a report: {error}.") from None
        # Or else each retry of a failing workbook would leave a revision.
        is_retry = (earlier.input_sha256, earlier.recipe) == (manifest.input_sha256, manifest.recipe)
        loses_nothing = not earlier.has_figures or (earlier.status == "failed" and manifest.has_figures)
        if is_retry and loses_nothing and _is_untouched(target, earlier):
            return self._spent
        number = max(self._revision_numbers(manifest.folder), default=0) + 1
        return self.root / SUPERSEDED / manifest.folder / str(number)

    def _revision_numbers(self, folder: str) -> list[int]:
        return sorted(int(each.name) for each in _folders_in(self.root / SUPERSEDED / folder) if each.name.isdecimal())

    def _recover(self) -> None:
        """A run killed between its two renames has moved the earlier report aside and not put the new one in."""
        manifest = manifest_in(self._staged)
        if manifest and not (target := self.root / manifest.folder).exists():
            target.parent.mkdir(exist_ok=True)
            _rename(self._staged, target)
        self._clear()

    def _clear(self) -> None:
        with suppress(FileNotFoundError):
            (self._staged / MANIFEST).unlink()  # First, so that a folder half cleared never passes for complete.
        for folder in (self._staged, self._spent):
            if folder.exists():
                shutil.rmtree(folder)


def _folders_in(folder: Path) -> list[Path]:
    try:
        return sorted(Path(each) for each in os.scandir(folder) if each.is_dir() and not each.name.startswith("."))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def _is_untouched(folder: Path, manifest: Manifest) -> bool:
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
    return present == {MANIFEST, *manifest.hashes} and not any(damage(folder, manifest))


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _rename(source: Path, target: Path) -> None:
    """On Windows a virus scanner holds new files for a moment."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
