""".xlsx and .xlsm: calamine reads the values, after one pass over each sheet's XML for what it does not tell."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from reportgen.sources.formats.grid import from_calamine
from reportgen.sources.formats.package import Package
from reportgen.sources.formats.xlsx_scan import SheetScan, whole_rows
from reportgen.sources.formats.xlsx_squeeze import Squeezed
from reportgen.sources.limits import MAX_SHEETS, CellBudget, require_within
from reportgen.sources.sheet import Sheet

WORKBOOK = "xl/workbook.xml"
_STYLES = "xl/styles.xml"

# ECMA-376 part 1, 18.8.30. Dates are left out: each locale shows those its own way.
BUILT_IN_FORMATS = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00"), 9)),
    **dict(enumerate(("h:mm", "h:mm:ss"), 20)),
    **dict(enumerate(("#,##0 ;(#,##0)", "#,##0 ;[Red](#,##0)", "#,##0.00;(#,##0.00)", "#,##0.00;[Red](#,##0.00)"), 37)),
    46: "[h]:mm:ss",
}


def load(package: Package, budget: CellBudget) -> Iterator[Sheet]:
    workbook, targets = package.xml(WORKBOOK), package.targets(WORKBOOK)
    listed = workbook.findall("{*}sheets/{*}sheet")
    require_within("sheets", len(listed), MAX_SHEETS)
    recalculates = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.findall("{*}calcPr"))
    formats = _formats_by_style(package)

    scans, squeezed, planned = {}, {}, CellBudget()
    with ThreadPoolExecutor(1) as background:
        # Opening reads the shared strings, which takes about as long as the pass and releases the GIL.
        opening = background.submit(package.workbook)
        for element in listed:
            part = targets[next(value for key, value in element.items() if key.endswith("}id"))]
            if "chartsheet" in part or "macrosheet" in part or "dialogsheet" in part:
                continue
            scan = SheetScan(partial(_rows_of, package, part), formats, recalculates)
            if not scan.run(planned):
                squeezed[part] = Squeezed(scan.chunks, planned)
                scan = SheetScan(squeezed[part].with_true_addresses, formats, recalculates)
                scan.run(CellBudget(), to_the_end=True)
            planned.spend(squeezed[part].cells if part in squeezed else scan.cells)
            scan.markup.hidden = element.get("state", "visible") != "visible"
            scans[element.get("name", ""), part] = scan
    book = (
        package.workbook({part: each.squeezed() for part, each in squeezed.items()}) if squeezed else opening.result()
    )

    order = {element.get("name", ""): index for index, element in enumerate(listed)}
    for (name, part), scan in scans.items():
        source = book.get_sheet_by_index(order[name], load_merged_cells=False)
        yield from_calamine(source, scan.markup, budget, squeezed[part].kept if part in squeezed else None)


def _rows_of(package: Package, part: str) -> Iterator[bytes]:
    return whole_rows(package.chunks(part))


def _formats_by_style(package: Package) -> dict[bytes, str]:
    if _STYLES not in package.parts:
        return {}
    styles = package.xml(_STYLES)
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.findall("{*}numFmts/{*}numFmt")}
    codes = BUILT_IN_FORMATS | own
    ids = (int(style.get("numFmtId", 0)) for style in styles.findall("{*}cellXfs/{*}xf"))
    return {b"%d" % index: codes[each] for index, each in enumerate(ids) if codes.get(each, "General") != "General"}
