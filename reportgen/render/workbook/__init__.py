"""The results workbook and the starter workbook."""
