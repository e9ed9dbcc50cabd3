""".xlsx and .xlsm: calamine reads the values, after one pass over each sheet's XML for what it does not tell."""

import re
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from python_calamine import CalamineSheet, CalamineWorkbook

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.sources.formats.grid import Contents, from_calamine
from reportgen.sources.formats.package import Package
from reportgen.sources.formats.xlsx_scan import TRUE, SheetScan, Styles, whole_rows
from reportgen.sources.formats.xlsx_squeeze import Squeezed
from reportgen.sources.limits import MAX_CELLS, MAX_SHEETS, CellBudget, require_within
from reportgen.sources.sheet import Sheet

_FALSE = ("0", "false")
_OTHER_SHEETS = ("chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet")
_DIMENSION = re.compile(rb'<dimension ref="([A-Z0-9:]+)"')
_MISSING_SHEET = re.compile(rb'<(?:\w+:)?sheet\s[^>]*:id=""[^>]*/>')
_LARGE_SHEET_BYTES = 2**24
_BYTES_A_CELL = range(15, 200)

# ECMA-376 part 1, 18.8.30. Dates are left out: each locale shows those its own way.
BUILT_IN_FORMATS = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00"), 9)),
    **dict(enumerate(("h:mm", "h:mm:ss"), 20)),
    **dict(enumerate(("#,##0 ;(#,##0)", "#,##0 ;[Red](#,##0)", "#,##0.00;(#,##0.00)", "#,##0.00;[Red](#,##0.00)"), 37)),
    46: "[h]:mm:ss",
}


def load(package: Package, budget: CellBudget) -> Contents:
    workbook = package.xml(package.main_part)
    listed = workbook.findall("{*}sheets/{*}sheet")
    require_within("sheets", len(listed), MAX_SHEETS)
    parts = _worksheets(package, listed)
    calculation = next((each.attrib for each in workbook.findall("{*}calcPr")), {})
    recalculates = calculation.get("fullCalcOnLoad") in TRUE
    styles, mended = _styles(package), _without_missing_sheets(package)
    loaded = [index for index, element in enumerate(listed) if _link(element)]

    scans, squeezed, planned = {}, {}, CellBudget()
    with ThreadPoolExecutor(1) as background:
        # Calamine releases the GIL, so it reads the shared strings and the large sheets during the pass.
        opening = background.submit(package.workbook, mended)
        early = {
            index: background.submit(lambda index: _values(opening.result(), loaded.index(index)), index)
            for index in _large_and_dense(package, parts)
        }
        for index, part in parts.items():
            scan = SheetScan(partial(_rows_of, package, part), styles, recalculates)
            if not scan.run(planned):
                squeezed[part] = Squeezed(scan.chunks, planned)
                scan = SheetScan(squeezed[part].with_true_addresses, styles, recalculates)
                scan.run(CellBudget(), to_the_end=True)
                early.pop(index, None)
            planned.spend(squeezed[part].cells if part in squeezed else scan.cells)
            scan.markup.hidden = listed[index].get("state", "visible") != "visible"
            scan.markup.may_be_stale |= _may_be_stale(calculation)
            scans[index] = scan
    replaced = {part: each.squeezed() for part, each in squeezed.items()}
    book = package.workbook(mended | replaced) if replaced else opening.result()

    sheets, tables = [], dict[str, Place]()
    for index, part in parts.items():
        source = early.pop(index).result() if index in early else _values(book, loaded.index(index))
        kept = squeezed[part].kept if part in squeezed else None
        sheets.append(from_calamine(source, scans[index].markup, budget, kept))
        _restore_negatives(sheets[-1], scans[index])
        tables |= _tables(package, source.name, part)
    return Contents(sheets, _names(workbook, listed), tables)


def _restore_negatives(sheet: Sheet, scan: SheetScan) -> None:
    """Calamine gives a negative number in a date format as a time of day."""
    is_time = (sheet.kinds == Kind.DATE) & (sheet.numbers < 1)
    for (row, column), number in scan.negatives() if is_time.any() else ():
        at = sheet.rows.searchsorted(row), sheet.columns.searchsorted(column)
        if is_time[at]:
            sheet.kinds[at], sheet.numbers[at] = Kind.NUMBER, number


def _worksheets(package: Package, listed: list[Element]) -> dict[int, str]:
    """The part of each sheet that is not a chart, a dialog or a sheet of macros."""
    targets = package.targets(package.main_part)
    others = {link for kind in _OTHER_SHEETS for link in package.targets(package.main_part, kind)}
    return {index: targets[link] for index, link in enumerate(map(_link, listed)) if link and link not in others}


def _link(sheet: Element) -> str:
    return next((value for key, value in sheet.items() if key.endswith("}id")), "")


def _without_missing_sheets(package: Package) -> dict[str, Iterable[bytes]]:
    """Excel lists a module of Excel 5 macros as a sheet with no part, and calamine then opens nothing."""
    listing, count = _MISSING_SHEET.subn(b"", b"".join(package.chunks(package.main_part)))
    return {package.main_part: [listing]} if count else {}


def _large_and_dense(package: Package, parts: Mapping[int, str]) -> Iterator[int]:
    """The sheets whose stated extent agrees with their size, and so is safe to hold before the pass confirms it."""
    cells = 0
    for index, part in parts.items():
        size = package.parts[part].file_size
        stated = size > _LARGE_SHEET_BYTES and _DIMENSION.search(next(package.chunks(part)))
        if stated and (extent := Place.parse(stated[1].decode())):
            own = (extent.bottom + 1) * (extent.right + 1)
            cells += own
            if size // own in _BYTES_A_CELL and cells <= MAX_CELLS:
                yield index


def _values(book: CalamineWorkbook, index: int) -> CalamineSheet:
    return book.get_sheet_by_index(index, load_merged_cells=False)


def _rows_of(package: Package, part: str) -> Iterator[bytes]:
    return whole_rows(package.chunks(part))


def _may_be_stale(calculation: Mapping[str, str]) -> bool:
    """ECMA-376 part 1, 18.2.2. A `calcId` of 0 says that no version of Excel has calculated the workbook."""
    is_manual = calculation.get("calcMode") == "manual"
    return is_manual or calculation.get("calcCompleted") in _FALSE or calculation.get("calcId") == "0"


def _names(workbook: Element, listed: list[Element]) -> dict[str, str]:
    scopes = {str(index): f"{sheet.get('name')}!" for index, sheet in enumerate(listed)}
    return {
        scopes.get(each.get("localSheetId", ""), "") + each.get("name", ""): f"={each.text}"
        for each in workbook.findall("{*}definedNames/{*}definedName")
        if each.text and not each.get("name", "").startswith("_xlnm.")
    }


def _tables(package: Package, sheet: str, part: str) -> dict[str, Place]:
    tables = (package.xml(each) for each in package.targets(part, "table").values() if each in package.parts)
    return {
        table.get("displayName", ""): replace(
            place, sheet=sheet, bottom=place.bottom - int(table.get("totalsRowCount", 0))
        )
        for table in tables
        if (place := Place.parse(table.get("ref", "")))
    }


def _styles(package: Package) -> Styles:
    if not (part := package.target(package.main_part, "styles")):
        return Styles({}, ())
    root = package.xml(part)
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in root.findall("{*}numFmts/{*}numFmt")}
    codes = {str(number): code for number, code in (BUILT_IN_FORMATS | own).items() if code != "General"}
    struck_fonts = {
        str(index)
        for index, font in enumerate(root.findall("{*}fonts/{*}font"))
        if any(each.get("val") not in _FALSE for each in font.findall("{*}strike"))
    }
    styles = {b"%d" % index: style for index, style in enumerate(root.findall("{*}cellXfs/{*}xf"))}
    return Styles(
        {number: code for number, style in styles.items() if (code := codes.get(style.get("numFmtId", "")))},
        [number for number, style in styles.items() if style.get("fontId") in struck_fonts],
    )
