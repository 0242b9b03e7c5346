"""Many fits under one plan."""

from chainqual.batch.run import FILE_NAMES, run_batch
