"""The program's version, and that of the results.json it writes."""

VERSION = "2.0.0"
RESULTS_FORMAT = 1
