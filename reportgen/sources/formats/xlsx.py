""".xlsx and .xlsm: calamine reads the values, after one pass over each sheet's XML for what it does not tell."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from reportgen.model.place import Place
from reportgen.sources.formats.grid import Contents, from_calamine
from reportgen.sources.formats.package import Package
from reportgen.sources.formats.xlsx_scan import TRUE, SheetScan, Styles, whole_rows
from reportgen.sources.formats.xlsx_squeeze import Squeezed
from reportgen.sources.limits import MAX_SHEETS, CellBudget, require_within

_FALSE = ("0", "false")

# ECMA-376 part 1, 18.8.30. Dates are left out: each locale shows those its own way.
BUILT_IN_FORMATS = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00"), 9)),
    **dict(enumerate(("h:mm", "h:mm:ss"), 20)),
    **dict(enumerate(("#,##0 ;(#,##0)", "#,##0 ;[Red](#,##0)", "#,##0.00;(#,##0.00)", "#,##0.00;[Red](#,##0.00)"), 37)),
    46: "[h]:mm:ss",
}


def load(package: Package, budget: CellBudget) -> Contents:
    workbook, targets = package.xml(package.main_part), package.targets(package.main_part, "worksheet")
    other_kinds = package.targets(package.main_part).keys() - targets.keys()
    listed = workbook.findall("{*}sheets/{*}sheet")
    require_within("sheets", len(listed), MAX_SHEETS)
    calculation = next((each.attrib for each in workbook.findall("{*}calcPr")), {})
    recalculates = calculation.get("fullCalcOnLoad") in TRUE
    styles = _styles(package)

    scans, squeezed, planned = {}, {}, CellBudget()
    with ThreadPoolExecutor(1) as background:
        # Opening reads the shared strings, which takes about as long as the pass and releases the GIL.
        opening = background.submit(package.workbook)
        for element in listed:
            link = next((value for key, value in element.items() if key.endswith("}id")), "")
            if link in other_kinds or not link:  # a chart, or a sheet of macros
                continue
            part = targets[link]
            scan = SheetScan(partial(_rows_of, package, part), styles, recalculates)
            if not scan.run(planned):
                squeezed[part] = Squeezed(scan.chunks, planned)
                scan = SheetScan(squeezed[part].with_true_addresses, styles, recalculates)
                scan.run(CellBudget(), to_the_end=True)
            planned.spend(squeezed[part].cells if part in squeezed else scan.cells)
            scan.markup.hidden = element.get("state", "visible") != "visible"
            scan.markup.may_be_stale |= _may_be_stale(calculation)
            scans[element.get("name", ""), part] = scan
    book = (
        package.workbook({part: each.squeezed() for part, each in squeezed.items()}) if squeezed else opening.result()
    )

    order = {element.get("name", ""): index for index, element in enumerate(listed)}
    sheets, tables = [], dict[str, Place]()
    for (name, part), scan in scans.items():
        source = book.get_sheet_by_index(order[name], load_merged_cells=False)
        sheets.append(from_calamine(source, scan.markup, budget, squeezed[part].kept if part in squeezed else None))
        tables |= _tables(package, name, part)
    return Contents(sheets, _names(workbook, listed), tables)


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
