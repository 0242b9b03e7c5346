"""The only module that reads the time of day."""

import os
from datetime import UTC, datetime

from chainqual.errors import OutputError


def now() -> datetime:
    """The time in UTC to the second, or SOURCE_DATE_EPOCH where it is set."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.now(UTC).replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except ValueError, OverflowError, OSError:
        raise OutputError(
            f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it."
        ) from None
