"""House style: how the documents look. It is no part of the plan's fingerprint."""

from pathlib import Path
from typing import Literal

from chainqual.plan.table import Table


class HouseStyle(Table):
    paper: Literal["letter", "a4"] = "letter"
    sponsor: str | None = None
    appendix: str | None = None  # the convergence appendix's number, such as "16.1.9"
    sap_appendix: str | None = None  # the SAP appendix's number
    mark: Literal["draft", "final"] | None = None
    fonts: tuple[Path, ...] = ()  # for characters that the bundled fonts lack
