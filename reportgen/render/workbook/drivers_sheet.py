"""The Drivers sheet: the typed cells that the costs' formulas rest on, as inputs, with what hangs on each."""

from collections.abc import Callable, Mapping, Sequence

from reportgen.model.analysis import Analysis
from reportgen.model.breakdown import Sensitivity, Swing
from reportgen.model.column import Column
from reportgen.model.study import Scenario
from reportgen.render.workbook.book import FIRST_ROW, INPUT, Field, Plain, Sheet, Styles, address
from reportgen.render.workbook.stated import follows_drivers

_VALUE, _AS_REPORTED, _BREAK_EVEN = 1, 2, 3


class DriversSheet:
    def __init__(self, sheet: Sheet, styles: Styles, analyses: Sequence[Analysis], columns: Sequence[Column]) -> None:
        """The first analysis is the lead one."""
        self._styles = styles
        scenarios = list(dict.fromkeys(analysis.scenario for analysis in analyses))
        ranked = {each.driver.place: each for each in analyses[0].drivers}
        # A what-if may give one cell another value in each scenario.
        drivers = {(each.place, each.value): each for each in (found.driver for found in ranked.values())}
        for scenario in scenarios:
            drivers |= {key: each for each in scenario.drivers if (key := (each.place, each.value)) not in drivers}
        rows = {key: row for row, key in enumerate(drivers, FIRST_ROW)}
        fixed = not all(follows_drivers(scenario, columns) for scenario in scenarios if scenario.drivers)
        self.cells: Mapping[Scenario, Mapping[str, str]] = {
            scenario: {
                each.place.address: address(rows[each.place, each.value], _VALUE, sheet.name)
                for each in scenario.drivers
            }
            for scenario in scenarios
            if not fixed
        }
        now, then = (
            f"{address(FIRST_ROW, at, sheet.name)}:{address(max(rows.values()), at)}" for at in (_VALUE, _AS_REPORTED)
        )
        self.changed = f"SUMPRODUCT(--({now}<>{then}))"

        note = "Change a shaded cell, and the costs follow by your own formulas. The other columns stay as reported."
        if fixed:
            note = "The costs do not follow these cells: their formulas could not be carried into this workbook."
        sheet.head(styles, note)
        found = [ranked.get(each.place) for each in drivers.values()]
        sheet.table(
            styles,
            FIRST_ROW - 1,
            [
                Field("Driver", [each.label or each.place.address for each in drivers.values()]),
                Field("Value", [each.value for each in drivers.values()], styles.right),
                Field("As reported", [each.value for each in drivers.values()], styles.right),
                *self._sensitivities(found),
                Field("Source", [str(each.place) for each in drivers.values()]),
            ],
        )
        for row, (driver, sensitivity) in enumerate(zip(drivers.values(), found, strict=True), FIRST_ROW):
            own_format = {"num_format": driver.number_format or "General"}
            sheet.put(row, _VALUE, driver.value, styles.add(own_format | ({} if fixed else INPUT)))
            sheet.put(row, _AS_REPORTED, driver.value, styles.add(own_format))
            if sensitivity and sensitivity.break_even is not None:
                is_share = "%" in (driver.number_format or "")
                sheet.put(row, _BREAK_EVEN, sensitivity.break_even, styles.percent if is_share else styles.fine)

    def _sensitivities(self, found: Sequence[Sensitivity | None]) -> list[Field]:
        def each(figure: Callable[[Sensitivity], Plain]) -> list[Plain]:
            return [figure(one) if one else None for one in found]

        def swung(name: str, side: Callable[[Sensitivity], Swing | None]) -> list[Field]:
            swings = [side(one) if one else None for one in found]
            return [
                Field(
                    f"Forecast saving if 25% {name}",
                    [one.saving if one else None for one in swings],
                    self._styles.money,
                ),
                Field(
                    f"Decisions that change if 25% {name}",
                    [one.changed if one else None for one in swings],
                    self._styles.count,
                ),
            ]

        return [
            Field("Break-even", each(lambda one: one.break_even), self._styles.fine),
            Field("The decisions pay", each(_side)),
            Field("Break-even against not acting at all", each(_break_even_of_acting), self._styles.fine),
            Field("Forecast saving", each(lambda one: one.saving), self._styles.money),
            *swung("lower", lambda one: one.lower),
            *swung("higher", lambda one: one.higher),
        ]


def _break_even_of_acting(sensitivity: Sensitivity) -> float | None:
    return sensitivity.worthwhile.break_even if sensitivity.worthwhile else None


def _side(sensitivity: Sensitivity) -> str | None:
    if sensitivity.break_even is None:
        return None
    return "above it" if sensitivity.pays_above else "below it"
