"""Many fits under one plan."""

from chainqual.batch.run import FILE_NAMES, run_batch

__all__ = ["FILE_NAMES", "run_batch"]
