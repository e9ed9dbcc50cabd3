"""report.docx: the memo's own HTML as a Word file."""
