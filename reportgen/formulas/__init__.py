"""Excel formulas: those in a workbook, and those that state an amount."""
