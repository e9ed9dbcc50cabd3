import errno
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psutil
import pytest
from batch.support import (
    Inline,
    Sabotaged,
    codes,
    contents,
    index,
    load,
    only,
    paused_process,
    process_id,
    put,
    put_refused,
    report,
    statuses,
    threshold,
    wait_until,
)

from reportgen import pools
from reportgen.batch import Options, Processes, job_for, list_reports, machine, processes, result_of, store
from reportgen.batch.executor import each_result

pytestmark = pytest.mark.usefixtures("fixed_date")


def before_each_write(patch, action, names=("mkdir", "fsync", "replace", "unlink", "rmdir")):
    for name in names:

        def step(*args, real=getattr(os, name), **kwargs):  # noqa: B008
            action()
            return real(*args, **kwargs)

        patch.setattr(os, name, step)


@pytest.fixture
def revised(inbox, out, tmp_path):
    """A report whose workbook has since changed, and the files that an undisturbed run leaves."""
    report(put(inbox / "a.xlsx", fp=40), out, period="2027-01")
    shutil.copytree(out, tmp_path / "undisturbed")
    report(put(inbox / "a.xlsx", fp=160), tmp_path / "undisturbed", period="2027-01")
    return contents(tmp_path / "undisturbed")


def test_a_run_cut_off_at_any_step_loses_nothing(inbox, out, tmp_path, monkeypatch, revised):
    old, new = contents(out / "2027-01/a"), contents(tmp_path / "undisturbed/2027-01/a")
    states = []
    with monkeypatch.context() as patch:
        before_each_write(patch, lambda: states.append(contents(out)))
        report(inbox, out, period="2027-01")
    seen = []
    for number, state in enumerate(each for at, each in enumerate(states) if each not in states[:at]):
        left = tmp_path / f"cut {number}"
        for name, data in state.items():
            (left / name).parent.mkdir(parents=True, exist_ok=True)
            (left / name).write_bytes(data)
        seen.append([old, {}, new].index(contents(left / "2027-01/a")))
        with store.Store(left).locked(pytest.fail):  # As a run for any other period would.
            assert contents(left / "2027-01/a") in (old, new)
        assert report(inbox, left, period="2027-01").succeeded
        assert contents(left) == revised
    assert set(seen) == {0, 1, 2}


def test_a_disk_that_fills_at_any_step_loses_nothing(inbox, out, tmp_path, monkeypatch, revised):
    for room in count():
        full, steps = shutil.copytree(out, tmp_path / f"full {room}"), count()

        def use_room(room=room, steps=steps):
            if next(steps) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            before_each_write(patch, use_room, ["fsync", "replace"])
            summary = report(inbox, full, period="2027-01")
        if summary.succeeded:
            break
        assert "No space left" in str(summary)
        if (full / "index.json").exists() and index(full)["2027-01/a"]["status"] == "ok":
            assert threshold(full / "2027-01/a") == "1/2"
        assert report(inbox, full, period="2027-01").succeeded
        assert contents(full) == revised
    assert room > 5


def test_a_file_held_open_leaves_the_old_report_whole_but_not_current(inbox, out, monkeypatch, revised):
    old, real = contents(out / "2027-01/a"), os.replace

    def as_on_windows(source, target):
        if Path(source) == out / "2027-01/a":
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        patch.setattr(store, "_RENAME_PAUSES", (0,))
        (entry,) = report(inbox, out, period="2027-01").entries.values()
    assert (entry.status, "Excel" in entry.remarks[0].text) == ("failed", True)
    assert contents(out / "2027-01/a") == old
    assert index(out)["2027-01/a"]["status"] == list_reports(out)["2027-01"][0].status == "failed"
    assert report(inbox, out, period="2027-01").succeeded
    assert contents(out) == revised


def test_ctrl_c_between_the_renames_leaves_a_report_and_an_honest_index(inbox, out, monkeypatch, revised):
    real = os.replace

    def interrupted(source, target):
        real(source, target)
        if Path(source) == out / "2027-01/a":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted)
        report(inbox, out, period="2027-01")
    assert threshold(out / "2027-01/a") == "1/2"
    assert "stopped" in index(out)["2027-01/a"]["headline"]
    assert report(inbox, out, period="2027-01").unchanged == 1
    assert contents(out) == revised


def test_a_second_run_waits_and_finds_the_work_done(inbox, out):
    put(inbox / "a.xlsx")
    is_waiting, executor, second = threading.Event(), Inline(), []
    with ThreadPoolExecutor(1) as pool:

        def start_second(_):
            if not second:
                second.append(pool.submit(report, inbox, out, executor, lambda news: news.note and is_waiting.set()))
                assert is_waiting.wait(30)

        assert report(inbox, out, progress=start_second).succeeded
    assert (second[0].result().unchanged, executor.built) == (1, [])


def test_a_real_kill_frees_the_lock_and_ends_the_worker(inbox, out, tmp_path):
    put(inbox / "a.xlsx")
    put(inbox / "pause.xlsx")
    script = (
        "import sys; from pathlib import Path; from batch.support import *; from reportgen.batch import Processes;"
        "inbox, out, signals = map(Path, sys.argv[1:]); report(inbox, out, Sabotaged(Processes(1), signals))"
    )
    with subprocess.Popen([sys.executable, "-c", script, inbox, out, tmp_path], cwd=Path(__file__).parents[1]) as first:
        try:
            worker = paused_process(tmp_path)
            wait_until((out / "a").exists)
        finally:
            first.kill()
    summary = report(inbox, out)
    assert (summary.succeeded, summary.unchanged, list(index(out))) == (True, 1, ["a", "pause"])
    wait_until(lambda: has_ended(worker))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_workbook_that_kills_its_worker_or_raises_fails_alone(inbox, out):
    for name in ("a", "crash", "raise", "z"):
        put(inbox / f"{name}.xlsx")
    with Processes(2) as executor:
        summary = report(inbox, out, Sabotaged(executor))
    assert [codes(entry) for entry in summary.entries.values()] == [[], ["worker_died"], ["internal_error"], []]
    assert (threshold(out / "z"), index(out)["crash"]["status"]) == ("1/5", "failed")
    again = report(inbox, out)
    assert (set(statuses(again).values()), again.unchanged) == ({"ok"}, 2)


def test_a_workbook_past_the_time_limit_is_stopped(inbox, out):
    with Processes(1, time_limit=0.3) as executor:
        (entry,) = report(put(inbox / "hang.xlsx"), out, Sabotaged(executor)).entries.values()
        executor.time_limit = 60
        assert report(put(inbox / "next.xlsx"), out, executor).succeeded
    assert (entry.status, codes(entry)) == ("failed", ["time_limit"])


def test_a_worker_stays_warm_and_is_replaced_if_it_dies_idle(inbox):
    job = job_for(put(inbox / "a.xlsx"), Options())
    with Processes(1) as executor:
        first, second = (result_of(executor.submit(process_id, job)) for _ in range(2))
        psutil.Process(first).kill()  # The next job comes before anything has noticed.
        third = result_of(executor.submit(process_id, job))
    assert first == second != third
    assert isinstance(third, int)


def test_a_worker_that_cannot_start_is_not_blamed_on_the_file(inbox, out, monkeypatch):
    def refuse(_):
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(pools, "pool_of_one", refuse)
    with Processes(1) as executor:
        entry = only(report(put(inbox / "a.xlsx"), out, executor))
    assert (codes(entry), "not to blame" in entry.remarks[0].text) == (["no_worker"], True)


def test_a_leftover_that_cannot_be_deleted_blocks_no_run(inbox, out, monkeypatch):
    (out / ".reportgen/staged").mkdir(parents=True)
    (out / ".reportgen/staged/held.xlsx").touch()
    real = os.unlink

    def as_under_onedrive(path, **more):
        if "held" in str(path):
            raise PermissionError(errno.EACCES, "Access is denied")
        real(path, **more)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", as_under_onedrive)
        assert report(put(inbox / "a.xlsx"), out).succeeded
    assert "held.xlsx" in str(contents(out))
    assert (report(inbox, out).unchanged, "held.xlsx" in str(contents(out))) == (1, False)


def test_a_worker_is_replaced_after_many_memos(inbox, monkeypatch):
    monkeypatch.setattr(processes, "_MEMOS_PER_WORKER", 2)
    job = job_for(put(inbox / "a.xlsx"), Options())
    with Processes(1) as executor:
        first, second, third, fourth = (result_of(executor.submit(process_id, job)) for _ in range(4))
    assert first == second != third == fourth


def test_jobs_are_drawn_only_as_workers_come_free(inbox):
    job, executor = job_for(put(inbox / "a.xlsx"), Options()), Inline()
    results = each_result(executor, process_id, ((number, job) for number in range(50)), 2)
    assert max(len(executor.built) - done for done, _ in enumerate(results, 1)) == 2
    assert len(executor.built) == 50


@pytest.mark.parametrize(("megabytes", "jobs"), [([1] * 20, 8), ([50] * 20, 2), ([250, 250], 1), ([1], 1)])
def test_all_cores_are_used_within_the_memory(monkeypatch, megabytes, jobs):
    monkeypatch.setattr(machine, "cores", lambda: 8)
    monkeypatch.setattr(machine, "free_memory", lambda: 4 * 2**30)
    assert Processes().width([size * 2**20 for size in megabytes]) == (jobs, jobs < 8)


def test_a_build_that_fails_leaves_the_files_of_any_refusal(inbox, out):
    paths = [put(inbox / "raise.xlsx"), put_refused(inbox / "bad.xlsx")]
    summary = report(paths, out, Sabotaged(Inline()), outputs=frozenset({"json", "html"}))
    failed, refused = (load(out / name / "results.json") for name in ("raise", "bad"))
    assert list(failed) == list(refused)
    assert (failed["status"], failed["analyses"], failed["lead"], failed["reading"]) == ("refused", [], None, [])
    assert b"<title>Not reported: raise.xlsx</title>" in (out / "raise/report.html").read_bytes()
    assert summary.entries[paths[1]].headline == "1 problem to fix."
