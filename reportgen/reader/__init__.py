"""Workbook bytes -> Study: cells with addresses, then tables, then roles, then values."""
