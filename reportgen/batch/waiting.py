"""Files that came before their period. Each waits as a refusal in that period's folder, which keeps its copy."""

from contextlib import suppress
from dataclasses import replace

from reportgen.batch.catalogue import Card, Catalogue
from reportgen.batch.names import folder_in
from reportgen.batch.periods import months_after
from reportgen.batch.preparation import Prepared
from reportgen.batch.record import Built, not_built
from reportgen.model.finding import Finding

EARLY = "early"


def is_waiting(card: Card) -> bool:
    return any(remark.code == EARLY for remark in card.entry.remarks)


def held(prepared: Prepared) -> tuple[Prepared, Built]:
    """The refusal, for the period after the one that the file was read for."""
    task, period = prepared.task, months_after(str(prepared.task.period), 1)
    message = (
        f"{task.name} holds other cases than the report for {task.period}, so it does not take that one's place. "
        f"It will be reported under {period} when the schedule gets there."
    )
    fix = f"If it corrects {task.period} after all, run the file by itself with --period {task.period}."
    job = replace(prepared.job, period=period)
    built = not_built(job, "refused", [Finding(EARLY, "error", message, fix)], f"Waiting for {period}.")
    return replace(prepared, task=replace(task, folder=_shifted(task.folder, task.period, 1)), job=job), built


def tidy_beside(catalogue: Catalogue, card: Card) -> None:
    """Once a file has found its period, what it left in the periods on either side goes."""
    entry, store = card.entry, catalogue.store
    if not entry.period or not card.input_sha256:
        return
    before, after = (catalogue.cards.get(_shifted(entry.folder, entry.period, months)) for months in (-1, 1))
    with suppress(OSError):  # The refusal then stays, and does no harm.
        # It came early and was refused, perhaps while it was half copied, in front of the last period's report.
        if before and before.entry.last_good and (is_waiting(card) or before.input_sha256 == card.input_sha256):
            store.set_aside(before.entry.folder)
            store.reinstate(before.entry.last_good, before.entry.folder)
            catalogue.refresh(before.entry.folder)
        if after and is_waiting(after) and after.input_sha256 == card.input_sha256:
            store.withdraw(
                after.entry.folder, f"It waited for {after.entry.period}, and was filed under {entry.period}."
            )
            catalogue.refresh(after.entry.folder)


def _shifted(folder: str, period: str | None, months: int) -> str:
    return folder_in(months_after(str(period), months), folder.rpartition("/")[2])
