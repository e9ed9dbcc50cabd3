"""Excel formulas on a workbook's cells and on the columns of its cases. They reach no file, address or code."""
