"""The base of every table in a plan or a run record."""

from pydantic import BaseModel, ConfigDict


class Table(BaseModel):
    """Frozen, and closed to unknown keys, so that a misspelt limit can't fall back to a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
