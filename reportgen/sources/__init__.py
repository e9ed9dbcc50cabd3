"""A file to sheets of cells with true addresses, formulas and formats. It knows no meaning."""
