"""How a workbook was read, as plain text."""

from reportgen.model.study import Study, TableReading
from reportgen.model.text import clip
from reportgen.render.formats import Show

_MOST_USES = 80


def rows_sentence(table: TableReading, show: Show) -> str:
    """Rows found = used + left out, with the reasons."""
    found, used = table.rows_found, table.rows_used or 0
    text = f"{show.count(found)} rows found = {show.count(used)} used + {show.count(found - used)} left out"
    reasons = []
    for each in table.left_out:
        rows = ", ".join(str(row + 1) for row in each.first_rows) + ", …" * (each.count > len(each.first_rows))
        reasons.append(f"{show.count(each.count)} {each.reason}: row{'s' * (each.count > 1)} {rows}")
    text += f" ({'; '.join(reasons)})." if reasons else "."
    if table.hidden_rows:
        text += f" {show.count(table.hidden_rows)} of those used are hidden or filtered out, and count."
    return text


def reading_text(name: str, study: Study) -> str:
    show = Show(study.settings.locale)
    lines = [f"{name}: {'refused' if study.refused else 'can be run'}"]
    for table in study.tables:
        lines += ["", f"  {table.kind.capitalize()} at {table.place}"]
        rows = [
            (use.place.cell, clip(use.label, 40), clip(use.value, 20), use.role or "ignored")
            for use in table.uses[:_MOST_USES]
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            lines.append(
                "    " + "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True) if width).rstrip()
            )
        if len(table.uses) > _MOST_USES:
            lines.append(f"    and {show.count(len(table.uses) - _MOST_USES)} more")
        if table.rows_used is not None:
            lines.append(f"    {rows_sentence(table, show)}")
    if study.settings.given:
        lines += ["", "  Settings", *(f"    {each.name}: {each.text} ({each.source})" for each in study.settings.given)]
    if study.findings:
        lines += ["", *(f"  {each.severity}: {each.message} {each.fix}".rstrip() for each in study.findings)]
    return "\n".join(lines)
