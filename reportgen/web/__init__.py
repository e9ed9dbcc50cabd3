"""The page to drop a workbook on."""
