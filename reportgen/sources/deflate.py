"""The zlib to use: ISA-L's is over twice as fast as Python's own, but has no build for Windows on ARM."""

import importlib
from importlib.util import find_spec

fast_zlib = importlib.import_module("isal.isal_zlib" if find_spec("isal") else "zlib")
