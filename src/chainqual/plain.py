"""Values as strict JSON can hold them."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any


def plain(value: Any) -> Any:
    """Python's own numbers, text, lists and dicts, with None for NaN and infinity."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    return plain(value.tolist()) if hasattr(value, "tolist") else value
