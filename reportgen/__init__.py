"""Cost-optimal decisions from Excel workbooks. The library loads on first use, so that the command starts at once."""

from typing import TYPE_CHECKING

from reportgen.model.version import VERSION as __version__

if TYPE_CHECKING:
    from reportgen.library.analyse import Results, analyse
    from reportgen.library.decide import Actions, CostMatrix, decide
    from reportgen.model.finding import Refused

__all__ = ["Actions", "CostMatrix", "Refused", "Results", "__version__", "analyse", "decide"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen import library

    return getattr(library, name)
