"""A plan is the settings, complete: the whole reading of a study's files, and where each part of it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.model.settings import SettingValue

# From the weakest to the strongest. An override is `--set`, an answer or a keyword of the library.
Origin = Literal["proposed", "last period", "configuration", "workbook", "override"]


@dataclass(frozen=True)
class Plan:
    """Plain values, as TOML and JSON hold them. Given as a job's settings, `values` read it with nothing inferred."""

    values: Mapping[str, SettingValue] = field(default_factory=dict)
    origins: Mapping[str, Origin] = field(default_factory=dict)
