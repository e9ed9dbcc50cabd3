"""The output folder. A report appears by one rename, so it is there whole or not at all."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.batch.integrity import damage
from reportgen.batch.manifest import MANIFEST, BadManifest, Kept, Manifest, manifest_in, read_manifest
from reportgen.batch.names import SUPERSEDED

WORK_FOLDER = ".reportgen"
WITHDRAWN = "WITHDRAWN.txt"
_STAGED, _SPENT = "staged", "spent"
_RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4)


class InTheWay(Exception):
    """Something that is not a report stands where a report should go."""


class Store:
    """Write only within `locked()`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.work = root / WORK_FOLDER

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """The system frees the lock of a killed run, and the next run clears up after it."""
        from filelock import FileLock, Timeout

        self.work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.work / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            self.recover()
            yield
        finally:
            lock.release()

    def revisions(self, folder: str) -> list[str]:
        """The folders of a report's superseded revisions, the oldest first."""
        return [f"{SUPERSEDED}/{folder}/{number}" for number in self._revision_numbers(folder)]

    def is_withdrawn(self, revision: str) -> bool:
        return (self.root / revision / WITHDRAWN).exists()

    def stage(self) -> Path:
        """An empty folder to put a report together in."""
        staged = self._unused(_STAGED)
        staged.mkdir()
        return staged

    def publish(self, staged: Path, manifest: Manifest) -> None:
        """Raises OSError or InTheWay, and then leaves the earlier report as it was."""
        target, aside = self.root / manifest.folder, None
        try:
            aside = self._place_for_earlier(target, manifest)
            write(staged / MANIFEST, manifest.to_bytes())  # It goes last: a staged folder that has one is complete.
            target.parent.mkdir(exist_ok=True)
            if aside:
                aside.parent.mkdir(parents=True, exist_ok=True)
                _rename(target, aside)
            try:
                _rename(staged, target)
            except OSError:
                if aside:
                    _rename(aside, target)
                raise
        except (OSError, InTheWay):
            if target.exists() or not aside:  # Or else `recover` is to put it in.
                discard(staged)
            raise
        if aside and aside.parent == self.work:
            discard(aside)

    def withdraw(self, folder: str, reason: str) -> str:
        """Gives the revision that the report has become."""
        revision = self.set_aside(folder)
        write(self.root / revision / WITHDRAWN, f"{reason}\n".encode())
        return revision

    def set_aside(self, folder: str) -> str:
        revision = self._next_revision(folder)
        (self.root / revision).parent.mkdir(parents=True, exist_ok=True)
        _rename(self.root / folder, self.root / revision)
        return revision

    def reinstate(self, revision: str, folder: str) -> None:
        _rename(self.root / revision, self.root / folder)

    def replace_file(self, path: Path, data: bytes) -> None:
        spent = self._unused(_SPENT)
        try:
            write(spent / path.name, data)
            _rename(spent / path.name, path)
        finally:
            discard(spent)

    def recover(self) -> None:
        """A run stopped between its two renames has moved the earlier report aside and not put the new one in."""
        for left in (Path(each) for each in folders_in(self.work)):
            manifest = manifest_in(left) if left.name.startswith(_STAGED) else None
            if manifest and not (target := self.root / manifest.folder).exists():
                target.parent.mkdir(exist_ok=True)
                _rename(left, target)
            discard(left)

    def _unused(self, kind: str) -> Path:
        """Never the same twice, so that a leftover that cannot be deleted is in nobody's way."""
        return self.work / f"{kind}-{os.urandom(4).hex()}"

    def _place_for_earlier(self, target: Path, manifest: Manifest) -> Path | None:
        if not target.exists():
            return None
        if target.is_dir() and not target.is_symlink() and not any(target.iterdir()):
            return self._unused(_SPENT)
        try:
            earlier = read_manifest(target)
        except BadManifest as error:
            raise InTheWay(f"{target} is in the way, and is not known to be a report: {error}.") from None
        # Or else each retry of a failing file would leave a revision.
        is_retry = (earlier.inputs, earlier.recipe) == (manifest.inputs, manifest.recipe)
        loses_nothing = not earlier.has_figures or (earlier.status == "failed" and manifest.has_figures)
        if is_retry and loses_nothing and _is_untouched(Kept(target, earlier)):
            return self._unused(_SPENT)
        return self.root / self._next_revision(manifest.folder)

    def _next_revision(self, folder: str) -> str:
        return f"{SUPERSEDED}/{folder}/{max(self._revision_numbers(folder), default=0) + 1}"

    def _revision_numbers(self, folder: str) -> list[int]:
        return sorted(int(each.name) for each in folders_in(self.root / SUPERSEDED / folder) if each.name.isdecimal())


def folders_in(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return [each for each in found if each.is_dir() and not each.name.startswith(".")]
    except OSError:
        return []


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)
    flush(path)


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def discard(folder: Path) -> None:
    """What cannot be deleted now, as when a syncing program holds it, is left for a later run."""
    with suppress(OSError):
        for path in (folder, *folder.rglob("*")):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)  # Windows deletes nothing that is read-only.
    with suppress(OSError):
        (folder / MANIFEST).unlink()  # First, so that a folder half cleared never passes for complete.
    shutil.rmtree(folder, ignore_errors=True)


def _is_untouched(kept: Kept) -> bool:
    present = {path.relative_to(kept.folder).as_posix() for path in kept.folder.rglob("*") if not path.is_dir()}
    return present == {MANIFEST, *kept.manifest.hashes} and not damage(kept)


def _rename(source: Path, target: Path) -> None:
    """On Windows a virus scanner holds new files for a moment."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
