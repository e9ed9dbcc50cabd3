"""reportgen for notebooks."""

from reportgen.library.analyse import Results, analyse
from reportgen.library.decide import Actions, CostMatrix, decide
from reportgen.model.finding import Refused

__all__ = ["Actions", "CostMatrix", "Refused", "Results", "analyse", "decide"]
